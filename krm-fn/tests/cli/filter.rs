//! Standard input to standard output.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, all_of, budgets, deployment, policy};

fn resource_list(item: &str) -> String {
    let item = item.trim_end().replace('\n', "\n  ");
    format!("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n- {item}\n")
}

fn held() -> String {
    deployment("db").replace("Deployment", "StatefulSet")
}

#[test]
fn with_no_policy_it_applies_the_defaults_and_sums_up() {
    let finished = Sandbox::new().pipe(deployment("web"), "ha-transform");
    assert_eq!(
        finished.stderr,
        "ha-transform: 4 changes for 1 resource; 1 workload raised on a guess\n\
         ha-transform: this adds 1 replica, with no `resources.requests`\n\
         info[assumed-stateless] raised on a guess: Deployment web. Confirm each with `role: service`, or keep \
         its count with `role: hold`, in the policy or as the annotation `ha-transform.dev/role`\n"
    );
    let output = finished.ok();
    assert_eq!(all_of("Deployment", &output)[0]["spec"]["replicas"], 2);
    assert_eq!(budgets(&output).len(), 1);
}

#[test]
fn it_answers_in_the_form_that_it_was_given() {
    let list = Sandbox::new()
        .pipe(resource_list(&deployment("web")), "ha-transform")
        .ok();
    assert!(
        list.starts_with("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n")
            && list.contains("\nresults:\n")
    );

    let json = serde_json::to_string_pretty(&all_of("Deployment", &deployment("web"))[0]).unwrap();
    let output: serde_json::Value =
        serde_json::from_str(&Sandbox::new().pipe(json, "ha-transform").ok()).unwrap();
    assert_eq!(output["items"][1]["kind"], "PodDisruptionBudget");

    for nothing in ["", "# only a comment\n"] {
        assert_eq!(Sandbox::new().pipe(nothing, "ha-transform").ok(), nothing);
    }
}

#[test]
fn later_configs_win() {
    let sandbox = Sandbox::new()
        .with(
            "a.yaml",
            policy("defaults: {minReplicas: 3, budget: false}"),
        )
        .with("b.yaml", policy("defaults: {minReplicas: 4}"));
    let output = sandbox
        .pipe(
            deployment("web"),
            "ha-transform --config a.yaml --config=b.yaml",
        )
        .ok();
    assert!(
        output.contains("replicas: 4") && budgets(&output).is_empty(),
        "{output}"
    );
}

#[test]
fn bad_input_exits_2_with_its_line_and_no_manifests() {
    let sandbox = Sandbox::new().with("ha.yaml", policy("defaults: {minReplica: 3}"));
    let web = deployment("web").into_bytes();
    let cases: [(&[u8], _, _); 5] = [
        (b"a: 1\nb: [\n", "", "error: <stdin>:2: invalid YAML"),
        (
            b"a: 1\nb: caf\xe9\n",
            "",
            "error: <stdin>:2: this is not UTF-8 text",
        ),
        (
            &web,
            " --config ha.yaml",
            "error: ha.yaml:8: spec.defaults.minReplica: unknown field",
        ),
        (
            &web,
            " --config missing.yaml",
            "error: cannot read missing.yaml",
        ),
        (&web, " --confg ha.yaml", "--config"),
    ];
    for (stdin, arguments, message) in cases {
        let finished = sandbox.pipe(stdin, &format!("ha-transform{arguments}"));
        assert_eq!(finished.exits(2).says(message).stdout, "");
    }
}

#[test]
fn a_finding_at_fail_on_exits_1_and_only_a_resource_list_comes_back() {
    let sandbox = Sandbox::new().with("ha.yaml", policy("failOn: info"));
    let stream = format!("{}---\n{}", held(), deployment("web"));
    let finished = sandbox.pipe(stream, "ha-transform -c ha.yaml").exits(1);
    assert_eq!(
        finished
            .says("changed nothing")
            .says("info[held-workload] StatefulSet db")
            .stdout,
        ""
    );

    let list = resource_list(&held().replace("replicas: 1", "replicas: 1 # mine"));
    let output = sandbox
        .pipe(&list, "ha-transform -c ha.yaml")
        .exits(1)
        .stdout;
    assert!(output.starts_with(&format!("{list}results:\n")), "{output}");
}

#[test]
fn utf_16_gives_what_utf_8_gives() {
    let utf_16: Vec<u8> = format!("\u{feff}{}", deployment("web"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.pipe(utf_16, "ha-transform").ok(),
        sandbox.pipe(deployment("web"), "ha-transform").ok()
    );
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let input = held().replacen("name: db", "name: \"a\\e[2J\\nb\"", 1);
    let stderr = Sandbox::new()
        .pipe(input, "ha-transform")
        .says("StatefulSet a\\u{1b}[2J\\nb:")
        .stderr;
    assert!(!stderr.contains('\x1b'));
}

#[test]
fn help_shows_examples_and_exit_codes() {
    let help = Sandbox::new().run("ha-transform --help").ok();
    assert!(
        help.contains("kustomize build") && help.contains("Exit status"),
        "{help}"
    );
}

#[test]
fn it_says_when_it_lowers_a_count_that_it_had_raised() {
    let sandbox = Sandbox::new().with("strict.yaml", policy("defaults: {assumeStateless: false}"));
    let raised = sandbox.pipe(deployment("web"), "ha-transform").ok();
    sandbox
        .pipe(raised, "ha-transform -c strict.yaml")
        .says("lowers the count from 2 to 1")
        .ok();
}
