//! What kustomize and kpt put in annotations. The real programs run in the end-to-end tests.

use kustomize_krm::{NameIndex, Packages, Reference, Value};

use crate::{named, parse, value};

fn item(kind: &str, name: &str, annotations: &[(&str, &str)]) -> String {
    let key = |key: &str| match key {
        "local-config" => format!("config.kubernetes.io/{key}"),
        "kpt-resource-id" => format!("internal.config.k8s.io/{key}"),
        _ => format!("internal.config.kubernetes.io/{key}"),
    };
    let annotations: Vec<_> = annotations
        .iter()
        .map(|(k, v)| format!("{}: '{v}'", key(k)))
        .collect();
    let (namespace, name) = name.split_once('/').unwrap_or(("", name));
    let version = if kind == "Kptfile" {
        "kpt.dev/v1"
    } else {
        "v1"
    };
    format!(
        "- {{apiVersion: {version}, kind: {kind}, metadata: {{name: {name}, namespace: '{namespace}', annotations: {{{}}}}}}}\n",
        annotations.join(", ")
    )
}

fn resource_list(items: &[String]) -> String {
    format!(
        "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{}",
        items.concat()
    )
}

/// What the resource named `referrer` means by a Deployment `web` in `namespace`.
fn resolve(items: &[String], namespace: Option<&str>) -> Vec<String> {
    let text = resource_list(items);
    let manifests = parse(&text);
    let reference = Reference::new("Deployment", namespace, "web");
    let found =
        NameIndex::new(manifests.resources()).resolve(named(&manifests, "referrer"), reference);
    found.iter().map(ToString::to_string).collect()
}

#[test]
fn a_reference_finds_a_renamed_resource() {
    let items = [
        item("Deployment", "p-web", &[("previousNames", "web")]),
        item("Hpa", "referrer", &[]),
    ];
    assert_eq!(resolve(&items, None), ["Deployment p-web"]);
}

#[test]
fn prefixes_tell_apart_two_bases_with_one_old_name() {
    let items = [
        item("Deployment", "web", &[]),
        item(
            "Deployment",
            "t-a-web",
            &[("previousNames", "web,a-web"), ("prefixes", "a-,t-")],
        ),
        item(
            "Deployment",
            "t-b-web",
            &[("previousNames", "web,b-web"), ("prefixes", "b-,t-")],
        ),
        item("Hpa", "referrer", &[("prefixes", "b-,t-")]),
    ];
    assert_eq!(resolve(&items, None), ["Deployment t-b-web"]);
}

#[test]
fn among_copies_of_a_base_the_same_prefixes_win_and_else_the_nearest() {
    let resolved = |prefixes| {
        let copy = |name, prefixes| {
            item(
                "Deployment",
                name,
                &[("previousNames", "web"), ("prefixes", prefixes)],
            )
        };
        let items = [
            copy("x-a-web", "a-,x-"),
            copy("y-a-web", "a-,y-"),
            copy("y-b-web", "b-,y-"),
            item("Hpa", "referrer", &[("prefixes", prefixes)]),
        ];
        resolve(&items, None)
    };
    assert_eq!(resolved("a-,y-"), ["Deployment y-a-web"]);
    assert_eq!(resolved("x-"), ["Deployment x-a-web"]);
    assert_eq!(resolved("y-"), ["Deployment y-a-web", "Deployment y-b-web"]);
}

#[test]
fn a_missing_namespace_may_equal_any_but_an_equal_one_wins() {
    let referrer = item("Hpa", "referrer", &[]);
    let [a, b, none] = ["a/web", "b/web", "web"].map(|name| item("Deployment", name, &[]));
    assert_eq!(
        resolve(&[a.clone(), none.clone(), referrer.clone()], Some("a")),
        ["Deployment a/web"]
    );
    assert_eq!(
        resolve(&[b.clone(), none, referrer.clone()], Some("a")),
        ["Deployment web"]
    );
    assert_eq!(resolve(&[b.clone(), referrer.clone()], Some("a")), [""; 0]);
    assert_eq!(
        resolve(&[a, b, referrer], None),
        ["Deployment a/web", "Deployment b/web"]
    );
}

#[test]
fn a_reference_that_states_its_namespace_follows_a_move() {
    let moved = item("Deployment", "new/web", &[("previousNamespaces", "old")]);
    assert_eq!(
        resolve(&[moved, item("Webhook", "referrer", &[])], Some("old")),
        ["Deployment new/web"]
    );
}

#[test]
fn new_resources_get_their_siblings_file_and_fresh_indexes_but_none_of_its_ids() {
    let place = |index| {
        [
            ("path", "app.yaml"),
            ("index", index),
            ("package-path", "/pkg/sub"),
            ("id", "7"),
        ]
    };
    let text = resource_list(&[
        item("Thing", "a", &place("0")),
        item("Thing", "b", &place("1")),
        item(
            "Thing",
            "c",
            &[
                ("path", "app.yaml"),
                ("index", "9"),
                ("package-path", "/pkg"),
            ],
        ),
    ]);
    let manifests = parse(&text);
    let new = |name| {
        value(&format!(
            "{{apiVersion: v1, kind: Thing, metadata: {{name: {name}}}}}"
        ))
    };
    let edits = ["x", "z"].map(|name| named(&manifests, "a").add_beside(new(name)).unwrap());
    let output = manifests.render(edits, []).unwrap().remove(0);
    let expected = |index: &str| {
        Value::mapping([
            ("config.kubernetes.io/path", "app.yaml".into()),
            ("internal.config.kubernetes.io/path", "app.yaml".into()),
            ("config.kubernetes.io/index", index.into()),
            ("internal.config.kubernetes.io/index", index.into()),
            (
                "internal.config.kubernetes.io/package-path",
                "/pkg/sub".into(),
            ),
        ])
    };
    let output = parse(&output);
    assert_eq!(
        named(&output, "x").get(&["metadata", "annotations"]),
        expected("2")
    );
    assert_eq!(
        named(&output, "z").get(&["metadata", "annotations"]),
        expected("3")
    );
}

#[test]
fn local_configuration_is_never_changed() {
    let text = resource_list(&[
        item("Thing", "local", &[("local-config", "true")]),
        item("Thing", "shipped", &[("local-config", "false")]),
    ]);
    let manifests = parse(&text);
    assert!(named(&manifests, "local").remove().is_err());
    assert!(named(&manifests, "local").replace(value("{a: 1}")).is_err());
    assert!(named(&manifests, "shipped").remove().is_ok());
}

#[test]
fn a_selection_by_kpt_is_recognised() {
    let is_selection =
        |annotations| parse(&resource_list(&[item("Thing", "a", annotations)])).is_kpt_selection();
    assert!(is_selection(&[("kpt-resource-id", "3")]));
    assert!(!is_selection(&[("id", "3")]));
}

#[test]
fn subpackages_are_found_under_render_and_under_eval() {
    let under_render = |folder, file| vec![("package-path", folder), ("path", file)];
    let layouts = [
        [
            under_render("/p", "Kptfile"),
            under_render("/p/s", "Kptfile"),
            under_render("/p", "s2/a.yaml"),
            under_render("/p/s", "d/a.yaml"),
        ],
        ["Kptfile", "s/Kptfile", "s2/a.yaml", "s/d/a.yaml"].map(|path| vec![("path", path)]),
    ];
    for [root, sub, outside, inside] in layouts {
        let text = resource_list(&[
            item("Kptfile", "root", &root),
            item("Kptfile", "sub", &sub),
            item("Thing", "outside", &outside),
            item("Thing", "inside", &inside),
        ]);
        let manifests = parse(&text);
        let packages = Packages::new(&manifests);
        assert_eq!(packages.enclosing(named(&manifests, "outside")), []);
        assert_eq!(
            packages.enclosing(named(&manifests, "inside")),
            [named(&manifests, "sub")]
        );
    }
}
