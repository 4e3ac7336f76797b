//! Only the lines that must change do, and new lines look like the old.

use indoc::indoc;
use kustomize_krm::{Source, Value, rewrite};
use pretty_assertions::assert_eq;

use crate::{HEAD, assert_edit, parse, set, try_edit};

#[test]
fn a_scalar_changes_in_place_and_keeps_its_quotes() {
    assert_edit(
        "a:   1   # one\nb: 'x'\nc: \"x\"\nd: !!str 5\né: ü\n",
        &[
            ("a", "2"),
            ("b", "it's"),
            ("c", "z"),
            ("d", "6"),
            ("é", "o"),
        ],
        "a:   2   # one\nb: 'it''s'\nc: \"z\"\nd: 6\né: o\n",
    );
}

#[test]
fn null_and_empty_values_are_ordinary() {
    assert_edit(
        "a:\nb:  # why\nc: {} # empty\nd: null\ne: ~\nf: []\ng:\n",
        &[
            ("a", "2"),
            ("b", "3"),
            ("c", "{k: v}"),
            ("d", "{k: v}"),
            ("e", "[1]"),
            ("f", "[{k: v, l: w}]"),
            ("g", "{k: v}"),
        ],
        "a: 2\nb: 3  # why\nc: # empty\n  k: v\nd:\n  k: v\ne:\n- 1\nf:\n- k: v\n  l: w\ng:\n  k: v\n",
    );
    assert_edit(
        "a: {b, c: , d: 1}\n",
        &[("a.b", "1"), ("a.c", "2")],
        "a: {b: 1, c: 2 , d: 1}\n",
    );
    assert_edit(
        "a:\n-\n- # none\n",
        &[("a", "[1, 2]")],
        "a:\n- 1\n- 2 # none\n",
    );
}

#[test]
fn a_collection_can_become_empty_again() {
    assert_edit(
        "a: # why\n  k: v\nb:\n- 1\nc: 1\n",
        &[("a", "{}"), ("b", "null")],
        "a: {} # why\nb: null\nc: 1\n",
    );
}

#[test]
fn new_lines_follow_the_indentation_of_the_file() {
    assert_edit(
        "a:\n    b:\n        -   x: 1\n",
        &[("a.c", "{d: [{e: 1, f: 2}]}")],
        "a:\n    b:\n        -   x: 1\n    c:\n        d:\n            -   e: 1\n                f: 2\n",
    );
}

#[test]
fn a_resource_that_shows_no_style_takes_that_of_its_file() {
    let other = format!("---\n{HEAD}x:\n    - y:\n          z: 1\n");
    let edited = try_edit(&format!("{HEAD}{other}"), &[("a", "{b: [1]}")]);
    assert_eq!(
        edited.unwrap(),
        format!("{HEAD}a:\n    b:\n        - 1\n{other}")
    );
}

#[test]
fn a_sequence_at_the_column_of_its_key_grows_and_shrinks() {
    let list = "a:\n- 1 # one\n# about two\n- 2\nb: 1\n";
    assert_edit(
        list,
        &[("a", "[1, 2, 3]")],
        "a:\n- 1 # one\n# about two\n- 2\n- 3\nb: 1\n",
    );
    assert_edit(
        list,
        &[("a", "[0, 1, 2]")],
        "a:\n- 0\n- 1 # one\n# about two\n- 2\nb: 1\n",
    );
    assert_edit(
        "a:\n- 1\n- 2 # two\n- 3\n",
        &[("a", "[2, 3]")],
        "a:\n- 2 # two\n- 3\n",
    );
}

#[test]
fn a_new_key_leaves_comments_with_what_they_describe() {
    assert_edit(
        "a:\n  b:\n    c: 1\n    # d: 2\n\n# about e\ne: 1\n",
        &[("a.f", "3")],
        "a:\n  b:\n    c: 1\n    # d: 2\n  f: 3\n\n# about e\ne: 1\n",
    );
    assert_edit(
        "a:\n  # about b\n  b: 1\n",
        &[("a", "{z: 0, b: 1}")],
        "a:\n  # about b\n  b: 1\n  z: 0\n",
    );
    assert_edit(
        "a:\n  b: 1\n",
        &[("a", "{z: 0, b: 1}")],
        "a:\n  z: 0\n  b: 1\n",
    );
}

#[test]
fn the_comments_of_a_removed_key_stay() {
    assert_edit(
        "a:\n  b: 1\n  c: # one\n    # two\n    d: '# no' # three\n  e: 1\n",
        &[("a.c", "-")],
        "a:\n  b: 1\n  # one\n  # two\n  # three\n  e: 1\n",
    );
    assert_edit("a:\n- b: 1\n  c: 2\n", &[("a.0.b", "-")], "a:\n- c: 2\n");
}

#[test]
fn a_long_run_of_comments_is_no_error() {
    let comments = "  # note\n".repeat(2000);
    let body = |n| format!("a:\n{comments}  - {n}\n");
    assert_edit(&body(1), &[("a", "[2]")], &body(2));
}

#[test]
fn flow_style_stays_flow_style() {
    assert_edit(
        "a: {b: 1} # c\n",
        &[("a.c", "{d: [1, x y]}")],
        "a: {b: 1, c: {d: [1, \"x y\"]}} # c\n",
    );
    assert_edit(
        "a: { b: 1, c: 2, d: 3 }\n",
        &[("a.b", "-"), ("a.d", "-")],
        "a: { c: 2 }\n",
    );
    assert_edit(
        "a: [x: 1, z]\n",
        &[("a", "[{x: 2}, z, w]")],
        "a: [x: 2, z, w]\n",
    );
    assert_edit(
        "a: {\n  b: 1, # one\n  c: 2 # two\n}\n",
        &[("a.d", "3")],
        "a: {\n  b: 1, # one\n  c: 2, # two\n  d: 3\n}\n",
    );
    assert_edit(
        "a: [\n  1,\n]\n",
        &[("a", "[1, 2]")],
        "a: [\n  1,\n  2,\n]\n",
    );
}

#[test]
fn block_scalars_survive_what_is_written_next_to_them() {
    assert_edit(
        "a:\n  b: | # why\n    text\n    # text too\n\nc: 1\n",
        &[("a.d", "1")],
        "a:\n  b: | # why\n    text\n    # text too\n  d: 1\n\nc: 1\n",
    );
    assert_edit(
        "a: >-\n  one\n  two\nb: 1\n",
        &[("a", "three")],
        "a: three\nb: 1\n",
    );
    assert_edit(
        "a: |2\n    deep\nb: |\nc: 1\n",
        &[("c", "-"), ("d", "1")],
        "a: |2\n    deep\nb: |\nd: 1\n",
    );
}

#[test]
fn a_literal_block_keeps_its_header_and_its_margin() {
    let edited = |text: &str, new: &str| {
        rewrite(Source::new(text), |own| own.set(["a"], new.into())).unwrap()
    };
    assert_eq!(
        edited("a: | # why\n     x\n\nb: 1\n", "y\n\n  z\n"),
        "a: | # why\n     y\n\n       z\n\nb: 1\n"
    );
    assert_eq!(edited("a: |-\r\n x\r\n", "x\ny"), "a: |-\r\n x\r\n y\r\n");
    assert_eq!(edited("a: |\n  x\n", " y\n"), "a: \" y\\n\"\n");
}

#[test]
fn a_new_key_goes_below_the_blank_lines_that_a_block_scalar_keeps() {
    assert_edit(
        "a:\n  b: |+\n    text\n\n\nc: 1\n",
        &[("a.d", "1")],
        "a:\n  b: |+\n    text\n\n\n  d: 1\nc: 1\n",
    );
}

#[test]
fn a_new_key_goes_above_a_block_scalar_that_ends_the_file() {
    assert_edit(
        "a:\n  b: |\n    text",
        &[("a.c", "1"), ("d", "2")],
        "d: 2\na:\n  c: 1\n  b: |\n    text",
    );
    assert_edit("a: |\n  text\nb: 1", &[("b", "-")], "a: |\n  text\n");
}

#[test]
fn an_edit_that_would_change_something_else_is_refused() {
    let text = format!("{HEAD}a:\n- |\n  text");
    let error = try_edit(&text, &[("a", "[text, more]")]).unwrap_err();
    assert!(error.message.contains("cannot be edited"), "{error}");
}

#[test]
fn a_missing_final_line_break_stays_missing() {
    assert_edit("a: 1", &[("b", "2")], "a: 1\nb: 2");
    assert_edit("a: 1\nb: 2", &[("b", "-")], "a: 1");
}

#[test]
fn a_byte_order_mark_stays() {
    let edited = try_edit(&format!("\u{feff}{HEAD}a: 1\n"), &[("b", "{c: 1}")]);
    assert_eq!(edited.unwrap(), format!("\u{feff}{HEAD}a: 1\nb:\n  c: 1\n"));
}

#[test]
fn untouched_scalars_keep_their_spelling() {
    let body = "a: [\"yes\", 'on', y, 0644, 1e3, \"1_000\", 2001-01-02, !!binary aGk=, 123456789012345678901234567890]\n8080: x\n";
    assert_edit(body, &[("b", "1")], &format!("{body}b: 1\n"));
}

#[test]
fn a_new_string_is_quoted_if_any_reader_could_take_it_for_something_else() {
    let written = |text: &str| {
        let manifests = parse(HEAD);
        let resource = manifests.resources().next().unwrap();
        let mut target = resource.value();
        target.as_mapping_mut().unwrap().insert("a", text.into());
        let output = manifests.render([resource.replace(target).unwrap()], []);
        output.unwrap()[0][HEAD.len() + "a: ".len()..]
            .trim_end()
            .to_owned()
    };
    let ambiguous = [
        "y",
        "N",
        "yes",
        "No",
        "on",
        "OFF",
        "true",
        "null",
        "~",
        "",
        "0644",
        "089",
        "0x1F",
        "1e3",
        "1.10",
        "1_000",
        "12:30",
        "2001-01-02",
        ".inf",
        "<<",
        "=",
        "a: b",
        "a #b",
        "-",
        "*x",
        " x",
        "${name}",
    ];
    for text in ambiguous {
        assert_eq!(written(text), format!("\"{text}\""));
    }
    for text in [
        "web",
        "25%",
        "128Mi",
        "kubernetes.io/hostname",
        "nginx:1.27",
        "${count:=2}",
    ] {
        assert_eq!(written(text), text);
    }
    assert_eq!(written(r#"{"a":1}"#), r#"'{"a":1}'"#);
    assert_eq!(
        written("a\nb\u{85}\u{2028}\x1b"),
        r#""a\nb\u0085\u2028\u001b""#
    );
}

#[test]
fn json_stays_json() {
    let tall = indoc! {r#"
        {
            "apiVersion": "v1",
            "kind": "Thing",
            "a": {},
            "b": "\ud83d\ude00"
        }
    "#};
    let expected = indoc! {r#"
        {
            "apiVersion": "v1",
            "kind": "Thing",
            "a": {
                "k": [
                    "v"
                ]
            },
            "b": "\ud83d\ude00",
            "c": 1
        }
    "#};
    let changes = [("a", "{k: [v]}"), ("c", "1")];
    assert_eq!(try_edit(tall, &changes).unwrap(), expected);
    let compact = |text: &str| text.replace([' ', '\n'], "");
    assert_eq!(
        try_edit(&compact(tall), &changes).unwrap(),
        compact(expected)
    );
}

#[test]
fn a_file_with_no_kind_can_be_rewritten() {
    let text = "# shop\nresources:\n  - a.yaml\n  - b.yaml\n";
    let change = |value: &mut Value| set(value, "resources", "[a.yaml]");
    let output = rewrite(Source::new(text), change).unwrap();
    assert_eq!(output, "# shop\nresources:\n  - a.yaml\n");
}

#[test]
fn tabs_may_indent_a_flow_collection_and_nothing_else() {
    assert_edit(
        "spec:\n  a: {b: 1,\n\tc: [2,\n\t\t3]}\n",
        &[("spec.a.b", "4"), ("spec.d", "5")],
        "spec:\n  a: {b: 4,\n\tc: [2,\n\t\t3]}\n  d: 5\n",
    );
    for body in [
        "spec:\n  a: 1\n\tb: 2\n",
        "spec:\n  a: [1,\n\t2]\n\t b: 2\n",
        "spec:\n  a:\n  \tb: 2\n",
    ] {
        let text = format!("{HEAD}{body}");
        let error = kustomize_krm::Manifests::parse([kustomize_krm::Source::new(&text)]).err();
        assert!(
            error.is_some_and(|error| error.message.contains("tab")),
            "{body}"
        );
    }
}

#[test]
fn a_block_scalars_header_may_stand_under_its_key() {
    let body = "data:\n  a: # note\n  |\n    text\n  list:\n  - b:\n    >-\n      more\n";
    assert_edit(body, &[("data.c", "d")], &format!("{body}  c: d\n"));
    let text = format!("{HEAD}{body}");
    let data = parse(&text).resources().next().unwrap().get(&["data"]);
    assert_eq!(data, crate::value("{a: \"text\\n\", list: [{b: more}]}"));
}
