//! `render` on files and folders.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, all_of, autoscaler, budgets, deployment, policy};

#[test]
fn a_folder_with_no_kustomization_is_one_set_of_manifests() {
    let sandbox = Sandbox::new()
        .with("app/web.yaml", deployment("web").trim_end())
        .with("app/scaling/hpa.yml", autoscaler("web", 1))
        .with("app/ha.yaml", policy("defaults: {minReplicas: 3}"))
        .with("app/values.json", "// not a manifest\n{{{")
        .with("app/README.md", "apiVersion: [");
    let before = sandbox.files("");
    let output = sandbox.run("ha-transform render app").ok();
    let kinds: Vec<_> = yaml_layouts::read(&output)
        .iter()
        .map(|object| object["kind"].clone())
        .collect();
    assert_eq!(
        kinds,
        [
            "HorizontalPodAutoscaler",
            "Deployment",
            "PodDisruptionBudget"
        ]
    );
    assert_eq!(
        all_of("HorizontalPodAutoscaler", &output)[0]["spec"]["minReplicas"],
        3
    );
    assert_eq!(sandbox.files(""), before);
}

#[test]
fn in_place_writes_what_render_prints_and_then_nothing() {
    let sandbox = Sandbox::new().with("web.yaml", deployment("web").replace('\n', "\r\n"));
    let printed = sandbox.run("ha-transform render web.yaml").ok();
    assert_eq!(
        sandbox
            .run("ha-transform render --in-place web.yaml . ./web.yaml")
            .ok(),
        ""
    );
    assert_eq!(
        sandbox.files("").into_iter().collect::<Vec<_>>(),
        [("web.yaml".to_owned(), printed)]
    );
    assert_eq!(
        sandbox
            .run("ha-transform render --diff .")
            .says("nothing to change")
            .ok(),
        ""
    );
}

#[test]
fn a_diff_of_standard_input() {
    let diff = Sandbox::new()
        .pipe(deployment("web"), "ha-transform render --diff")
        .ok();
    assert!(
        diff.contains("\n-  replicas: 1\n+  replicas: 2\n"),
        "{diff}"
    );
    Sandbox::new()
        .pipe(deployment("web"), "ha-transform render --in-place")
        .exits(2);
    Sandbox::new()
        .pipe(deployment("web"), "ha-transform render --in-place -")
        .exits(2);
}

#[test]
fn a_file_that_a_kustomization_uses_as_a_patch_is_never_edited() {
    let uses = [
        "patches: [{path: ../common/web.yaml}]",
        "patchesStrategicMerge: [../common/web.yaml]",
        "patchesJson6902: [{path: ../common/./web.yaml}]",
        "transformers: ['{apiVersion: builtin, kind: PatchTransformer, path: ../common/web.yaml}']",
        "configMapGenerator: [{name: c, files: [key=../common/web.yaml]}]",
    ];
    for kustomization in uses {
        let sandbox = Sandbox::new()
            .with(".git/HEAD", "")
            .with(".overlay/kustomization.yaml", kustomization)
            .with("common/web.yaml", deployment("web"))
            .with("common/api.yaml", deployment("api"));
        sandbox
            .run("ha-transform render --in-place common/web.yaml")
            .says("passed over common/web.yaml")
            .ok();
        sandbox.run("ha-transform render --in-place common").ok();
        assert_eq!(sandbox.read("common/web.yaml"), deployment("web"));
        assert_eq!(budgets(&sandbox.read("common/api.yaml")).len(), 1);
    }
}

#[test]
fn a_patch_beside_its_kustomization_is_known_outside_a_repository_too() {
    let sandbox = Sandbox::new()
        .with("kustomization.yml", "patches: [{path: p/web.yaml}]")
        .with("p/web.yaml", deployment("web"));
    sandbox.run("ha-transform render -i p/web.yaml").ok();
    assert_eq!(sandbox.read("p/web.yaml"), deployment("web"));
}

#[test]
fn an_emptied_file_goes_with_its_entry() {
    let sandbox = Sandbox::copy_of("examples/singleton");
    sandbox.run("ha-transform render --in-place .").ok();
    assert!(!sandbox.path("master-hpa.yaml").exists());
    assert!(
        sandbox
            .read("kustomization.yaml")
            .ends_with("  - master.yaml\n  - master-vpa.yaml\n  - compiler.yaml\n")
    );
}

#[test]
fn an_emptied_file_stays_for_its_comments() {
    let sandbox = Sandbox::copy_of("examples/singleton");
    sandbox.edit(
        "master-hpa.yaml",
        "apiVersion",
        "# Licensed under Apache-2.0.\napiVersion",
    );
    sandbox.run("ha-transform render --in-place .").ok();
    assert_eq!(
        sandbox.read("master-hpa.yaml"),
        "# Licensed under Apache-2.0.\n"
    );
    assert!(!sandbox.read("kustomization.yaml").contains("master-hpa"));
}

#[test]
fn one_bad_file_or_a_failing_finding_means_that_no_file_is_written() {
    let held = deployment("db").replace("Deployment", "StatefulSet");
    let cases = [
        ("apiVersion: [\n".to_owned(), 2, "z.yaml:1"),
        (
            format!("{held}---\n{}", policy("failOn: info")),
            1,
            "held-workload",
        ),
    ];
    for (other, code, message) in cases {
        let sandbox = Sandbox::new()
            .with("a.yaml", deployment("web"))
            .with("z.yaml", other);
        let before = sandbox.files("");
        for flags in ["", " --diff", " --in-place"] {
            assert_eq!(
                sandbox
                    .run(&format!("ha-transform render{flags} ."))
                    .exits(code)
                    .says(message)
                    .stdout,
                ""
            );
        }
        assert_eq!(sandbox.files(""), before);
    }
}

#[test]
fn templates_and_ignored_files_are_passed_over() {
    let sandbox = Sandbox::new()
        .with("chart/Chart.yaml", "name: chart\n")
        .with("chart/templates/web.yaml", deployment("web"))
        .with("web.j2.yaml", "apiVersion: v1\n{% if x %}\nkind: A\n")
        .with("notes.yml", b"caf\xe9")
        .with(".ignore", "vendor\n")
        .with("vendor/db.yaml", deployment("db"))
        .with("api.yaml", deployment("api"));
    let output = sandbox
        .run("ha-transform render .")
        .says("the chart in chart is not rendered, because there is no `helm` on the PATH")
        .says("web.j2.yaml: it is a template")
        .ok();
    assert_eq!(all_of("Deployment", &output).len(), 1);
    Sandbox::new()
        .run("ha-transform render .")
        .exits(2)
        .says("found no manifests");
}

#[test]
fn in_place_keeps_the_encoding() {
    let utf_16 = |text: &str| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>()
    };
    let sandbox = Sandbox::new().with("web.yaml", utf_16(&deployment("web")));
    let expected = utf_16(&sandbox.pipe(deployment("web"), "ha-transform").ok());
    sandbox.run("ha-transform render -i web.yaml").ok();
    assert_eq!(std::fs::read(sandbox.path("web.yaml")).unwrap(), expected);
}

#[cfg(unix)]
#[test]
fn in_place_keeps_modes_and_links() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new().with("real/web.yaml", deployment("web"));
    fs::set_permissions(
        sandbox.path("real/web.yaml"),
        fs::Permissions::from_mode(0o640),
    )
    .unwrap();
    symlink("real/web.yaml", sandbox.path("link.yaml")).unwrap();
    sandbox.run("ha-transform render -i .").ok();
    assert!(sandbox.path("link.yaml").is_symlink());
    assert_eq!(budgets(&sandbox.read("real/web.yaml")).len(), 1);
    assert_eq!(
        fs::metadata(sandbox.path("link.yaml"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
}

#[test]
fn an_emptied_file_loses_its_entry_under_bases_too() {
    let sandbox = Sandbox::copy_of("examples/singleton");
    sandbox.edit("kustomization.yaml", "resources:", "bases:");
    sandbox.run("ha-transform render --in-place .").ok();
    assert!(!sandbox.read("kustomization.yaml").contains("master-hpa"));
}

#[cfg(unix)]
#[test]
fn a_file_that_is_emptied_through_a_link_loses_its_resource() {
    let sandbox = Sandbox::copy_of("examples/singleton");
    std::os::unix::fs::symlink("master-hpa.yaml", sandbox.path("a-link.yaml")).unwrap();
    sandbox.run("ha-transform render --in-place .").ok();
    assert_eq!(sandbox.read("a-link.yaml"), "");
}

#[test]
fn any_files_join_into_one_stream() {
    let objects = r#"{"apiVersion":"v1","kind":"ConfigMap"}"#.repeat(2);
    let sandbox = Sandbox::new().with("a.json", objects).with(
        "b.yaml",
        format!("# Licensed.\n%YAML 1.1\n---\n{}", deployment("web")),
    );
    let output = sandbox.run("ha-transform render a.json b.yaml").ok();
    assert_eq!(yaml_layouts::read(&output).len(), 4);
}

#[cfg(unix)]
#[test]
fn a_files_name_stays_on_its_line_of_a_diff() {
    let sandbox = Sandbox::new().with("a\n::error::b.yaml", deployment("web"));
    let diff = sandbox.run("ha-transform render --diff .").ok();
    assert!(
        diff.starts_with("--- \"a/a\\012::error::b.yaml\"\n"),
        "{diff}"
    );
}

#[test]
fn a_manifest_in_utf_16_without_its_mark_is_not_taken_for_another_file() {
    let bytes: Vec<_> = deployment("db")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let sandbox = Sandbox::new()
        .with("db.yaml", bytes)
        .with("web.yaml", deployment("web"));
    sandbox
        .run("ha-transform render .")
        .says("passed over ./db.yaml: if it holds manifests, save it as UTF-8");
}

#[test]
fn every_tools_ignore_file_is_honoured_and_other_files_get_one_note() {
    for name in [".gitignore", ".ignore", ".krmignore", ".sourceignore"] {
        let sandbox = Sandbox::new()
            .with(name, "vendor/\n")
            .with("vendor/db.yaml", deployment("db"))
            .with("package.json", "{}")
            .with("values.yaml", "a: [")
            .with("web.yaml", deployment("web"));
        sandbox
            .run("ha-transform render --in-place .")
            .says("other files, with nothing to check: ./package.json, ./values.yaml")
            .ok();
        assert_eq!(sandbox.read("vendor/db.yaml"), deployment("db"), "{name}");
    }
}

#[test]
fn braces_in_a_string_do_not_make_a_broken_manifest_a_template() {
    let alert = "# {{ $labels.pod }}\n".to_owned() + &deployment("web");
    let sandbox = Sandbox::new().with("web.yaml", alert.replace("replicas: 1", "replicas: [1"));
    sandbox
        .run("ha-transform check .")
        .exits(2)
        .says("invalid YAML");
}

#[test]
fn a_diff_names_files_from_the_current_folder() {
    let sandbox = Sandbox::new().with("web.yaml", deployment("web"));
    let path = sandbox.path("web.yaml").canonicalize().unwrap();
    let diff = sandbox
        .run(&format!("ha-transform render --diff {}", path.display()))
        .ok();
    assert!(diff.starts_with("--- a/web.yaml\n"), "{diff}");
}
