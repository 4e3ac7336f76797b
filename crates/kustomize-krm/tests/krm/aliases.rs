//! An edit never leaks through an anchor, an alias or a merge key.

use indoc::indoc;
use pretty_assertions::assert_eq;

use crate::{HEAD, assert_edit, named, parse, set, try_edit, value};

#[test]
fn an_edit_elsewhere_leaves_anchors_and_aliases_as_they_are() {
    assert_edit(
        "a: &x {k: v}\nb: *x\nc: 1\n",
        &[("c", "2")],
        "a: &x {k: v}\nb: *x\nc: 2\n",
    );
}

#[test]
fn the_aliases_of_a_changed_anchor_keep_the_old_value() {
    assert_edit(
        "a: &x\n  mode: 0644\n  k: v\nb: *x # same\nc: [*x]\n",
        &[("a.k", "w")],
        "a: &x\n  mode: 0644\n  k: w\nb: # same\n  mode: 0644\n  k: v\nc: [{mode: 0644, k: v}]\n",
    );
    assert_edit("a: &n 1\nb: *n\n", &[("a", "2")], "a: 2\nb: 1\n");
    assert_edit("a: {b: &n 1}\nc: *n\n", &[("a", "-")], "c: 1\n");
}

#[test]
fn an_edit_through_an_alias_goes_to_a_copy() {
    assert_edit(
        "a: &x {k: v}\nb: *x\nc: *x\n",
        &[("b.l", "w")],
        "a: &x {k: v}\nb:\n  k: v\n  l: w\nc: *x\n",
    );
}

#[test]
fn a_merged_key_is_overridden_after_the_merge() {
    assert_edit(
        "a: &x {k: 1, l: 1}\nb:\n  m: 1\n  <<: *x\n",
        &[("b", "{k: 2, m: 1, l: 1}")],
        "a: &x {k: 1, l: 1}\nb:\n  m: 1\n  <<: *x\n  k: 2\n",
    );
}

#[test]
fn a_merge_is_written_out_when_its_source_changes_or_one_of_its_keys_goes() {
    let body = "a: &x {k: 1, l: 1}\nb:\n  <<: *x\n  m: 1\n";
    assert_edit(
        body,
        &[("a.k", "2")],
        "a: &x {k: 2, l: 1}\nb:\n  k: 1\n  l: 1\n  m: 1\n",
    );
    assert_edit(
        body,
        &[("b.k", "-")],
        "a: &x {k: 1, l: 1}\nb:\n  l: 1\n  m: 1\n",
    );
    assert_edit(
        "a: &x {k: 1}\nb:\n  <<: *x\n",
        &[("a.k", "2")],
        "a: &x {k: 2}\nb:\n  k: 1\n",
    );
}

#[test]
fn a_key_that_a_later_merge_also_sets_is_read_as_kubernetes_does_and_not_edited() {
    let text = format!("{HEAD}a: &x {{k: 1}}\nb:\n  k: 2\n  <<: *x\n");
    let manifests = parse(&text);
    assert_eq!(
        manifests.resources().next().unwrap().get(&["b"]),
        value("{k: 1}")
    );
    let error = try_edit(&text, &[("b.k", "3")]).unwrap_err();
    assert_eq!(error.location.line, Some(5));
    assert!(error.message.contains("move `<<` to the top"), "{error}");
}

#[test]
fn of_several_merged_mappings_the_first_wins() {
    let text =
        format!("{HEAD}a: &a {{k: 1}}\nb: &b {{k: 2, l: 2}}\nc: {{!!merge <<: [*a, *b], m: 3}}\n");
    let manifests = parse(&text);
    let resource = manifests.resources().next().unwrap();
    assert_eq!(resource.get(&["c"]), value("{k: 1, l: 2, m: 3}"));
    assert_eq!(resource.text(&["c", "k"]), Some("1"));
}

#[test]
fn a_reused_anchor_name_means_the_latest() {
    let text = format!("{HEAD}a: [{{x: &a 1}}, {{x: &a 2, z: *a}}, {{x: &b 3}}]\n");
    let read = parse(&text).resources().next().unwrap().get(&["a"]);
    assert_eq!(read, value("[{x: 1}, {x: 2, z: 2}, {x: 3}]"));
}

#[test]
fn a_tagged_value_is_not_copied_without_its_tag() {
    let text = format!("{HEAD}a: &x {{k: !!binary aGk=}}\nb: *x\n");
    let error = try_edit(&text, &[("b.l", "1")]).unwrap_err();
    assert!(error.message.contains("tagged"), "{error}");
}

const SHARING: &str = indoc! {"
    apiVersion: v1
    kind: List
    items:
    - apiVersion: v1
      kind: Thing
      metadata: {name: a}
      spec: &spec {replicas: 1}
    - apiVersion: v1
      kind: Thing
      metadata: {name: b}
      spec: *spec
"};

#[test]
fn an_edit_does_not_leak_into_another_item() {
    let expected = SHARING
        .replace("{replicas: 1}", "{replicas: 2}")
        .replace(" *spec", "\n    replicas: 1");
    assert_eq!(
        try_edit(SHARING, &[("spec.replicas", "2")]).unwrap(),
        expected
    );
}

#[test]
fn an_item_that_borrows_an_anchor_is_edited_alone() {
    let manifests = parse(SHARING);
    let b = named(&manifests, "b");
    let mut target = b.value();
    set(&mut target, "spec.replicas", "2");
    let output = manifests.render([b.replace(target).unwrap()], []).unwrap();
    assert_eq!(output, [SHARING.replace(" *spec", "\n    replicas: 2")]);
}

#[test]
fn removing_an_item_leaves_no_alias_dangling() {
    let manifests = parse(SHARING);
    let output = manifests.render([named(&manifests, "a").remove().unwrap()], []);
    let expected = "{apiVersion: v1, kind: Thing, metadata: {name: b}, spec: {replicas: 1}}";
    let output = output.unwrap().remove(0);
    let left: Vec<_> = parse(&output)
        .resources()
        .map(kustomize_krm::Resource::value)
        .collect();
    assert_eq!(left, [value(expected)]);
}

#[test]
fn an_alias_outside_the_items_stops_the_edit() {
    let error = try_edit(
        &format!("{SHARING}extra: *spec\n"),
        &[("spec.replicas", "2")],
    );
    assert_eq!(error.unwrap_err().location.line, Some(12));
}

#[test]
fn an_orchestrators_annotations_do_not_leak_through_an_alias() {
    assert_edit(
        "metadata:\n  annotations: &a\n    team: x\n    internal.config.kubernetes.io/id: '1'\ntemplate:\n  annotations: *a\n",
        &[("metadata.annotations.mine", "z")],
        "metadata:\n  annotations: &a\n    team: x\n    internal.config.kubernetes.io/id: '1'\n    mine: z\ntemplate:\n  annotations:\n    team: x\n",
    );
}

#[test]
fn an_annotation_of_the_authors_stays_whatever_else_is_aliased() {
    let text = "apiVersion: v1\nkind: A\nmetadata: {labels: &l {a: b}}\nspec:\n  labels: *l\n  annotations: {config.kubernetes.io/path: mine}\n  n: 1\n";
    let manifests = parse(text);
    let resource = manifests.resources().next().unwrap();
    let mut value = resource.value();
    value.set(["spec", "n"], 2.into());
    let edit = resource.replace(value).unwrap();
    assert_eq!(
        manifests.render([edit], []).unwrap(),
        [text.replace("n: 1", "n: 2")]
    );
}
