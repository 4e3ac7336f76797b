//! Input means what it means to Kubernetes, or is refused with its line.

use std::fmt::Write;

use kustomize_krm::{Error, Manifests, Path, Source, Value};
use serde::Deserialize;

use crate::{HEAD, assert_edit, named, parse, try_edit, value};

fn refusal(text: &str) -> Error {
    Manifests::parse([Source::named("in.yaml", text)]).unwrap_err()
}

fn read(yaml: &str) -> serde_json::Value {
    let text = format!("{HEAD}a: {yaml}");
    let value = parse(&text).resources().next().unwrap().get(&["a"]);
    serde_json::to_value(value).unwrap()
}

#[test]
fn plain_scalars_are_typed_as_kubectl_types_them() {
    let expected = serde_json::json!([
        true,
        false,
        true,
        420,
        89,
        420,
        31,
        3,
        1,
        1000,
        1.1,
        1000,
        -5,
        null,
        "12:30",
        "=",
        "2001-01-02",
        "on",
        "on",
        3,
        "1e999",
        "0x",
        "+-1",
        "."
    ]);
    let yaml = "[yes, off, y, 0644, 089, 0o644, 0x1F, 0b11, +1, 1e3, 1.10, 1_000, -5, ~, 12:30, =, \
                2001-01-02, 'on', !!str on, !!int '3', 1e999, 0x, +-1, .]";
    assert_eq!(read(yaml), expected);
}

#[test]
fn a_block_scalar_that_ends_the_file_has_no_final_line_break() {
    assert_eq!(read("|\n  text"), "text");
    assert_eq!(read("|\n  text\n"), "text\n");
}

#[test]
fn what_kubernetes_accepts_beyond_the_standard_is_accepted() {
    assert_edit(
        "a: [\n1,\n2\n]\nb: \"x\ny\"\nc: 1\n",
        &[("c", "2")],
        "a: [\n1,\n2\n]\nb: \"x\ny\"\nc: 2\n",
    );
    assert_edit(
        "a: \"x\"# c\nb: [1]# d\n",
        &[("a", "z"), ("c", "1")],
        "a: \"z\"# c\nb: [1]# d\nc: 1\n",
    );
}

#[test]
fn a_kind_inside_a_quoted_string_fools_nothing() {
    let text = "apiVersion: v1\nnote: \"\nkind: CustomResourceDefinition\n\"\nkind: Deployment\n";
    assert_eq!(parse(text).resources().next().unwrap().kind(), "Deployment");
}

#[test]
fn the_last_of_two_equal_keys_counts_and_the_resource_is_not_edited() {
    assert_eq!(read("{k: 1, k: 2}"), serde_json::json!({"k": 2}));
    let error = try_edit(&format!("{HEAD}a: 1\na: 2\n"), &[("b", "1")]).unwrap_err();
    assert_eq!(error.to_string(), "line 4: the key `a` is given twice");
    let error = try_edit(&format!("{HEAD}mm: 1\nmm: 2\na: 1\na: 2\n"), &[("b", "1")]).unwrap_err();
    assert_eq!(error.to_string(), "line 4: the key `mm` is given twice");
}

#[test]
fn an_unrendered_template_is_named_as_one() {
    let error = try_edit(&format!("{HEAD}a: {{{{ x }}}}\n"), &[("b", "1")]).unwrap_err();
    assert!(error.message.contains("template"), "{error}");
}

#[test]
fn bad_yaml_is_refused_with_its_file_and_line() {
    let error = refusal("a: 1\nb: é\nc: *nowhere\n");
    assert!(
        error.to_string().starts_with("in.yaml:3: invalid YAML"),
        "{error}"
    );
}

#[test]
fn deep_nesting_is_refused() {
    for deep in ["[".repeat(100_000), "- ".repeat(100_000)] {
        assert!(
            refusal(&deep).message.contains("limit"),
            "{}",
            refusal(&deep)
        );
    }
    let mut chain = "a0: &a0 x\n".to_owned();
    for level in 1..200 {
        writeln!(chain, "a{level}: &a{level} [*a{}]", level - 1).unwrap();
    }
    assert!(refusal(&chain).message.contains("128 levels"));
}

#[test]
fn alias_bombs_and_cycles_are_refused() {
    let mut bomb = "a0: &a0 [x, x]\n".to_owned();
    for level in 1..60 {
        writeln!(bomb, "a{level}: &a{level} [*a{0}, *a{0}]", level - 1).unwrap();
    }
    assert!(refusal(&bomb).message.contains("16 MiB"));
    assert!(refusal("a: &a [*a]").message.contains("inside the node"));
}

#[test]
fn a_field_has_a_line_and_may_have_a_comment() {
    let text = format!("{HEAD}spec:\n  list:\n  - a: 1 # kpt-set: ${{a}}\n  - a: 2\n");
    let manifests = parse(&text);
    let resource = manifests.resources().next().unwrap();
    let field = |index| Path::new(["spec", "list"]).index(index).key("a");
    assert_eq!(resource.location(&field(1)).line, Some(6));
    assert_eq!(resource.location(&field(2)).line, Some(4));
    assert_eq!(resource.comment(&field(0)), Some("kpt-set: ${a}"));
    assert_eq!(resource.comment(&field(1)), None);
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Config {
    min_replicas: u32,
    version: String,
    children: Vec<Config>,
}

#[test]
fn a_typed_read_takes_null_for_empty_and_a_number_for_text() {
    let value = Value::mapping([("version", Value::plain("1.30")), ("children", Value::Null)]);
    let version = "1.30".to_owned();
    assert_eq!(
        value.read(),
        Ok(Config {
            version,
            ..Config::default()
        })
    );
}

#[test]
fn a_typed_read_names_the_field_and_the_near_miss() {
    let error = |yaml| value(yaml).read::<Config>().unwrap_err().to_string();
    assert_eq!(
        error("children: [{}, {minReplica: 1}]"),
        "children[1].minReplica: unknown field `minReplica`; did you mean `minReplicas`?"
    );
    assert_eq!(
        error("minReplicas: two"),
        "minReplicas: expected a whole number, 0 or more, found string \"two\""
    );
    assert_eq!(
        error("children: [[1]]"),
        "children[0]: expected a mapping, found a list"
    );
    assert!(error("zzz: 1").ends_with("expected one of `minReplicas`, `version`, `children`"));
}

#[test]
fn what_pasting_leaves_is_named() {
    assert!(
        refusal("a:\u{a0}b\nc: d\n")
            .message
            .contains("no-break space")
    );
    assert!(
        refusal("```yaml\na: b\n```\n")
            .message
            .contains("Markdown fence")
    );
}

#[test]
fn a_resource_with_bare_carriage_returns_is_neither_changed_nor_removed_nor_added_to() {
    let manifests = parse("apiVersion: v1\rkind: A\r# gone?\r---\r{apiVersion: v1, kind: B}");
    assert_eq!(manifests.resources().count(), 2);
    for resource in manifests.resources() {
        let other = || Value::mapping([("a", 1.into())]);
        for edit in [
            resource.remove(),
            resource.add_beside(other()),
            resource.replace(other()),
        ] {
            assert!(edit.unwrap_err().message.contains("carriage return"));
        }
    }
}

#[test]
fn resources_of_different_manifests_are_never_equal() {
    let text = format!("{HEAD}metadata: {{name: a}}\n");
    let (first, second) = (parse(&text), parse(&text));
    let (earlier, later) = (named(&first, "a"), named(&second, "a"));
    assert_eq!(earlier, named(&first, "a"));
    assert_ne!(earlier, later);
    assert!(earlier < later);
    assert_eq!(std::collections::HashSet::from([earlier, later]).len(), 2);
    let error = first.render([later.remove().unwrap()], []).unwrap_err();
    assert_eq!(error.message, "Thing a is not among these manifests");
}

#[test]
fn a_built_resource_has_the_places_of_its_origin() {
    let written = "# The shop\napiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: app\n    image: app\n";
    let built =
        "{apiVersion: v1, kind: Pod, spec: {containers: [{name: proxy}, {name: app, image: app}]}}";
    let files = Manifests::parse([Source::named("pod.yaml", written)]).unwrap();
    let origin = files.resources().next().unwrap();
    let render = Manifests::parse([Source::new(built).built_from(origin)]).unwrap();
    let pod = render.resources().next().unwrap();

    let image = |container| {
        Path::new(["spec", "containers"])
            .index(container)
            .key("image")
    };
    assert_eq!(pod.origin(), Some(origin));
    assert_eq!(pod.location(&image(1)).to_string(), "pod.yaml:7");
    assert_eq!(pod.location(&image(0)).to_string(), "pod.yaml:5");
}
