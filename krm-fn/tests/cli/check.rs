//! `check` and its formats.

use std::path::PathBuf;
use std::process::Command;

use indoc::indoc;
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, deployment, policy};

const BUDGET: &str = indoc! {"
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata:
      name: web
    spec:
      minAvailable: 1 # one is enough
      selector:
        matchLabels: {app: web}
"};

/// A held workload whose budget blocks drains: one info and one warning.
fn blocked() -> Sandbox {
    let held = deployment("web").replace(
        "  selector:",
        "  strategy:\n    type: Recreate\n  selector:",
    );
    Sandbox::new()
        .with("app/web.yaml", held)
        .with("app/my budget.yaml", BUDGET)
}

fn json_of(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(
        &sandbox
            .run(&format!("ha-transform check {arguments}"))
            .exits(1)
            .stdout,
    )
    .unwrap()
}

#[test]
fn text_shows_both_sides_of_a_conflict_and_the_next_step() {
    let expected = indoc! {"
        warning[blocking-budget]: PodDisruptionBudget web: `minAvailable: 1` allows no eviction at 1 replica, so the nodes of Deployment web cannot be drained
         --> app/my budget.yaml:6:3
          |
        6 |   minAvailable: 1 # one is enough
          |   ^^^^^^^^^^^^^^^
          |
         ::: app/web.yaml:6:3
          |
        6 |   replicas: 1
          |   ----------- Deployment web: 1 replica
          |
          = help: use `maxUnavailable: 1` in place of `minAvailable`
          = note: with one replica, a drain then stops it until its new pod is Ready

        info[held-workload]: "};
    let text = blocked().run("ha-transform check app").exits(1).stdout;
    assert!(
        text.ends_with("\n1 workload checked: 1 warning, 1 info\n") && !text.contains('\x1b'),
        "{text}"
    );
    assert_eq!(&text[..expected.len()], expected);
}

#[test]
fn the_exit_code_follows_fail_on_and_a_transform_clears_what_is_fixable() {
    let sandbox = Sandbox::new()
        .with("web.yaml", deployment("web"))
        .with(".ha.yaml", policy("failOn: error"));
    assert!(
        sandbox
            .run("ha-transform check web.yaml")
            .exits(1)
            .stdout
            .ends_with("`ha-transform render` fixes 4\n")
    );
    sandbox
        .run("ha-transform check --config .ha.yaml web.yaml")
        .ok();
    sandbox
        .run("ha-transform --config .ha.yaml check web.yaml")
        .ok();
    sandbox.run("ha-transform render -i web.yaml").ok();
    assert_eq!(
        sandbox
            .pipe(sandbox.read("web.yaml"), "ha-transform check")
            .ok(),
        "1 workload checked: nothing found\n"
    );
    assert_eq!(
        sandbox.pipe("a: [", "ha-transform check").exits(2).stdout,
        ""
    );
}

#[test]
fn a_finding_in_the_policy_shows_the_policys_line() {
    let sandbox = blocked().with(
        "ha.yaml",
        policy("workloads: [{target: {name: wbe}, role: skip}]"),
    );
    let text = sandbox.run("ha-transform check -c ha.yaml app").stdout;
    assert!(
        text.contains("--> ha.yaml:8:1") && text.contains("8 | spec: {workloads:"),
        "{text}"
    );
}

#[test]
fn a_line_that_holds_a_secret_is_not_shown() {
    let web = r#"{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"a"}}"#;
    let list = format!(
        r#"{{"kind":"List","items":[{{"apiVersion":"v1","kind":"Secret","data":{{"k":"aHVudGVyMg=="}}}},{web}]}}"#
    );
    let text = Sandbox::new()
        .pipe(list, "ha-transform check")
        .exits(1)
        .stdout;
    assert!(
        text.contains("--> <stdin>:1") && !text.contains("aHVudGVyMg"),
        "{text}"
    );
}

#[test]
fn json_has_the_documented_fields() {
    let expected = json!({
        "rule": "blocking-budget",
        "severity": "warning",
        "message": "`minAvailable: 1` allows no eviction at 1 replica, so the nodes of Deployment web cannot be drained",
        "fixable": false,
        "remedy": "use `maxUnavailable: 1` in place of `minAvailable`",
        "changes": [],
        "notes": ["with one replica, a drain then stops it until its new pod is Ready"],
        "resource": {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "namespace": null, "name": "web"},
        "field": "spec.minAvailable",
        "file": "app/my budget.yaml",
        "line": 6,
        "related": [{
            "resource": {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": null, "name": "web"},
            "file": "app/web.yaml",
            "line": 6,
            "label": "1 replica",
        }],
    });
    assert_eq!(
        json_of(&blocked(), "--format json app")["findings"][0],
        expected
    );
}

#[test]
fn every_format_carries_the_same_findings() {
    let sandbox = blocked().with("app/api.yaml", deployment("api"));
    let list = |value: &Value| value.as_array().unwrap().clone();
    let findings = list(&json_of(&sandbox, "-f json app")["findings"]);
    let results = list(&json_of(&sandbox, "-f sarif app")["runs"][0]["results"]);
    let commands = sandbox
        .run("ha-transform check -f github app")
        .exits(1)
        .stdout;
    let text = sandbox.run("ha-transform check app").stdout;
    assert_eq!(
        [
            findings.len(),
            results.len(),
            commands.lines().count(),
            findings
                .iter()
                .filter(|own| text.contains(own["message"].as_str().unwrap()))
                .count()
        ],
        [7; 4]
    );

    for (finding, result) in findings.iter().zip(results) {
        let message = finding["message"].as_str().unwrap().replace('%', "%25");
        let command = commands.lines().find(|own| own.contains(&message)).unwrap();
        let [rule, file, message] =
            ["rule", "file", "message"].map(|key| finding[key].as_str().unwrap());
        let place = &result["locations"][0]["physicalLocation"];
        assert_eq!(
            (&result["ruleId"], &place["region"]["startLine"]),
            (&finding["rule"], &finding["line"])
        );
        assert_eq!(place["artifactLocation"]["uri"], file.replace(' ', "%20"));
        assert!(
            command.contains(&format!(
                " file={file},line={},title={rule}::",
                finding["line"]
            )),
            "{command}"
        );
        assert!(text.contains(message));
    }
}

/// The schema that OASIS publishes, from the sources of a crate that ships it.
pub(crate) fn sarif_schema() -> Value {
    // Not `--offline`: this reads the whole workspace's crates, more than `cargo test` downloads.
    let arguments = [
        "metadata",
        "--format-version=1",
        "--locked",
        "--filter-platform=host-tuple",
    ];
    let metadata = Command::new(env!("CARGO"))
        .args(arguments)
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&metadata.stderr);
    assert!(metadata.status.success(), "{complaint}");
    let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let package = metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|package| package["name"] == "serde-sarif");
    let manifest = PathBuf::from(package.unwrap()["manifest_path"].as_str().unwrap());
    serde_json::from_slice(&std::fs::read(manifest.with_file_name("src/schema.json")).unwrap())
        .unwrap()
}

#[test]
fn sarif_is_valid() {
    let schema = sarif_schema();
    let sandbox = blocked();
    let mut log = json_of(&sandbox, "-f sarif app");
    assert_eq!(crate::reference::validate(&schema, &log), Ok(()));
    let from_stdin = sandbox
        .pipe(deployment("web"), "ha-transform check -f sarif")
        .stdout;
    assert_eq!(
        crate::reference::validate(&schema, &serde_json::from_str(&from_stdin).unwrap()),
        Ok(())
    );

    log["runs"][0]["results"][0]["level"] = "info".into();
    assert!(crate::reference::validate(&schema, &log).is_err());
}

#[test]
fn a_name_stays_text_in_every_format() {
    let odd = deployment("web").replacen(
        "name: web",
        "name: \"a\\n::error::b [c](d) {0} 5% \\e[2J\"",
        1,
    );
    let sandbox = Sandbox::new().with("a,b:c.yaml", odd);
    let commands = sandbox.run("ha-transform check -f github .").stdout;
    assert!(
        commands.lines().all(|line| ["::warning", "::notice"]
            .iter()
            .any(|level| line.starts_with(&format!("{level} file=a%2Cb%3Ac.yaml,")))),
        "{commands}"
    );
    assert!(
        commands.contains("a%0A::error::b [c](d) {0} 5%25 \\u{1b}[2J"),
        "{commands}"
    );
    let message =
        json_of(&sandbox, "-f sarif .")["runs"][0]["results"][0]["message"]["text"].clone();
    assert!(
        message.as_str().unwrap().contains("\\[c\\](d) {{0}}"),
        "{message}"
    );
    assert!(
        sandbox
            .run("ha-transform check .")
            .stdout
            .contains("\\u{1b}[2J")
    );
}

#[test]
fn previous_takes_a_folder_and_shows_no_line_of_a_secret() {
    let secret = |data: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\nimmutable: true\ndata: {{k: {data}}}\n"
        )
    };
    let sandbox = Sandbox::new()
        .with("live/gvc.yaml", "kind: gvc\nname: db\n")
        .with("live/secret.yaml", secret("b2xk"))
        .with("next/secret.yaml", secret("bmV3"));
    let text = sandbox
        .run("ha-transform check --previous live next")
        .exits(1)
        .stdout;
    assert!(
        text.contains("error[destructive-upgrade]: gvc db")
            && text.contains("Secret s: `data` cannot be changed"),
        "{text}"
    );
    assert!(!text.contains("b2xk") && !text.contains("bmV3"), "{text}");
}

#[test]
fn no_report_shows_an_argument_or_variable_that_may_be_a_password() {
    let image = deployment("web");
    let image = image.lines().find(|line| line.contains("image:")).unwrap();
    let margin = &image[..image.len() - image.trim_start().len()];
    for more in [
        "args: [--leader-elect=false, -p, hunter2]",
        "command:\n- manager --leader-elect=false -p hunter2",
        "args: -p hunter2",
        "env: [P=hunter2]",
        "env:\n- P=hunter2",
        "args:\n- --auth: hunter2",
        "env: [{name: DATA_DIR, value: /d}, {name: P, value: hunter2}]",
        "env:\n- {name: DB, value: 'sqlite:hunter2'}",
        "env:\n- value: sqlite:hunter2\n  name: DB",
    ] {
        let lines = more.replace('\n', &format!("\n{margin}"));
        let input = deployment("web").replace(image, &format!("{image}\n{margin}{lines}"));
        for command in [
            "check",
            "check -f json",
            "check -f sarif",
            "check -f github",
            "explain",
            "drill",
        ] {
            let finished = Sandbox::new().pipe(&input, &format!("ha-transform {command}"));
            let said = finished.stdout + &finished.stderr;
            assert!(said.contains("web") && !said.contains("hunter2"), "{said}");
        }
        let said = Sandbox::new().pipe(&input, "ha-transform").stderr;
        assert!(
            said.contains("Deployment web") && !said.contains("hunter2"),
            "{said}"
        );
    }
}

#[test]
fn nothing_to_look_at_fails_a_check_and_a_drill_and_passes_the_filter() {
    const LAYER: &str = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps}, spec: {path: ./apps}}\n";
    let sandbox = Sandbox::new();
    for input in ["", LAYER] {
        for command in [
            "check",
            "check -f json",
            "check -f sarif",
            "check -f github",
            "drill",
        ] {
            let said = sandbox
                .pipe(input, &format!("ha-transform {command}"))
                .exits(1)
                .stdout;
            assert!(said.contains("nothing-checked"), "{said}");
        }
        assert_eq!(sandbox.pipe(input, "ha-transform").ok(), input);
    }
    let beside = format!("{LAYER}---\n{}", deployment("web"));
    for command in ["", "check", "drill"] {
        let finished = sandbox.pipe(&beside, format!("ha-transform {command}").trim());
        let said = finished.stdout + &finished.stderr;
        assert!(said.contains("; 1 resource not inspected"), "{said}");
    }

    let repository = (sandbox.with("clusters/prod/apps.yaml", LAYER))
        .with("clusters/prod/kustomization.yaml", "resources: [apps.yaml]")
        .with("apps/kustomization.yaml", "resources: [web.yaml]")
        .with("apps/web.yaml", deployment("web"));
    let of_all = repository.run("ha-transform check .").stdout;
    assert!(
        !of_all.contains("nothing-checked") && !of_all.contains("not inspected"),
        "{of_all}"
    );
    let of_cluster = repository
        .run("ha-transform check clusters/prod")
        .exits(1)
        .stdout;
    assert!(of_cluster.contains("1 workload checked"), "{of_cluster}");
}
