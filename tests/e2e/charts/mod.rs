//! Releases whose charts the real Helm renders. Each chart is written here, with a real one's traits.

mod argo;
mod day_two;
mod failover;
mod faults;
mod fetch;
mod flux;
mod maps;
mod operators;
mod own_charts;
mod servers;
mod shared_files;
mod traits;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, all_of, budgets, files_in, policy, repository};

const APPLIED: &str = "ha-transform.dev/applied";
const PIPE: &str = "ha-transform --charts charts";

/// A repository with the charts of `tests/charts` in its folder `charts`.
fn with_charts() -> Sandbox {
    let sandbox = Sandbox::new().with(".git/HEAD", "");
    for name in ["named", "plain", "quirky"] {
        copy_chart(&sandbox, name, &format!("charts/{name}"));
    }
    sandbox
}

fn copy_chart(sandbox: &Sandbox, name: &str, folder: &str) {
    for (path, text) in files_in(&repository().join("tests/charts").join(name)) {
        sandbox.write(&format!("{folder}/{path}"), text);
    }
}

/// With the chart `own`, which has these values and this template.
fn with_chart(values: &str, template: &str) -> Sandbox {
    with_charts()
        .with(
            "charts/own/Chart.yaml",
            "{apiVersion: v2, name: own, version: 1.0.0}",
        )
        .with("charts/own/values.yaml", values)
        .with("charts/own/templates/all.yaml", template)
}

/// A Deployment for a template, with one more line for its `spec`, its pod and its container.
fn workload(name: &str, [in_spec, in_pod, in_container]: [&str; 3]) -> String {
    indoc::formatdoc! {"
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: {name}
        spec:
          {in_spec}
          selector:
            matchLabels: {{app: {name}}}
          template:
            metadata:
              labels: {{app: {name}}}
            spec:
              {in_pod}
              containers:
              - name: app
                image: example/app
                readinessProbe: {{tcpSocket: {{port: 80}}}}
                {in_container}
    "}
}

const COUNT: &str = "replicas: {{ .Values.replicas }}";

fn release(chart: &str, spec: &str) -> String {
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: shop\n  namespace: flux\n\
         spec:\n  chart: {{spec: {{chart: {chart}}}}}\n  {spec}\n"
    )
}

/// The `spec` of the first object of this kind.
fn spec_of(kind: &str, manifests: &str) -> Value {
    json!(all_of(kind, manifests)[0]["spec"])
}

/// What Flux would apply: the chart in `folder` with the release's values, through each post-renderer
/// in turn, and the budgets beside the release.
fn deploy(sandbox: &Sandbox, folder: &str, manifests: &str) -> String {
    let spec = spec_of("HelmRelease", manifests);
    let target = spec["targetNamespace"].as_str();
    let composed = target.map_or("shop".into(), |target| format!("{target}-shop"));
    let name = spec["releaseName"].as_str().map_or(composed, str::to_owned);
    sandbox.write(".values.json", spec["values"].to_string());
    let arguments = format!(
        "{name} ./{folder} --namespace {} --values .values.json",
        target.unwrap_or("flux")
    );
    let mut rendered = template(sandbox, &arguments);
    for renderer in spec["postRenderers"].as_array().into_iter().flatten() {
        let mut kustomization = renderer["kustomize"].clone();
        kustomization["resources"] = json!(["rendered.yaml"]);
        let scratch = Sandbox::new().with("rendered.yaml", rendered);
        rendered = scratch
            .with("kustomization.yaml", kustomization.to_string())
            .run("kustomize build")
            .ok();
    }
    let beside = budgets(manifests)
        .into_iter()
        .map(|own| serde_yaml::to_string(&own).unwrap());
    [rendered]
        .into_iter()
        .chain(beside)
        .collect::<Vec<_>>()
        .join("\n---\n")
}

#[track_caller]
fn template(sandbox: &Sandbox, arguments: &str) -> String {
    // A cluster tells Helm of each kind, and some charts fall back to a removed API without that.
    let served = "--api-versions policy/v1/PodDisruptionBudget";
    sandbox
        .run(&format!("helm template {served} {arguments}"))
        .ok()
}

/// What `check` finds that can be fixed, is a warning, or is a budget that misses its pods.
fn faults(sandbox: &Sandbox, deployed: &str) -> Vec<String> {
    let is_fault = |own: &Value| {
        own["fixable"] == true || own["severity"] != "info" || own["rule"] == "unmatched-budget"
    };
    let line = |own: Value| {
        format!(
            "{} {}: {}",
            own["rule"], own["resource"]["name"], own["message"]
        )
    };
    findings(sandbox, deployed, "")
        .into_iter()
        .filter(is_fault)
        .map(line)
        .collect()
}

#[track_caller]
fn assert_sound(sandbox: &Sandbox, deployed: &str) {
    assert!(!all_of("Deployment", deployed).is_empty(), "{deployed}");
    assert_eq!(faults(sandbox, deployed), [""; 0], "{deployed}");
}

/// Those of `check` on standard input, with these arguments.
fn findings(sandbox: &Sandbox, input: &str, arguments: &str) -> Vec<Value> {
    let command = format!("ha-transform check --format json {arguments}");
    sandbox.pipe(input, command.trim_end()).findings()
}

/// The message of the only finding of a rule.
#[track_caller]
fn message(findings: &[Value], rule: &str) -> String {
    let own: Vec<_> = findings.iter().filter(|own| own["rule"] == rule).collect();
    assert_eq!(own.len(), 1, "{findings:#?}");
    own[0]["message"].as_str().unwrap().to_owned()
}

fn write_policies(sandbox: &Sandbox) {
    sandbox.write(".any.yaml", policy(""));
    sandbox.write(".unrecorded.yaml", policy("record: false"));
    sandbox.write(".skip.yaml", policy("defaults: {role: skip}"));
}

/// Pipes `input` through with the charts. A second run changes nothing, and `skip` takes all back.
#[track_caller]
fn harden(sandbox: &Sandbox, input: &str) -> String {
    write_policies(sandbox);
    let output = sandbox.pipe(input, PIPE).ok();
    assert_eq!(sandbox.pipe(&output, PIPE).ok(), output);
    assert_eq!(
        sandbox.pipe(&output, &format!("{PIPE} -c .any.yaml")).ok(),
        output
    );
    assert_eq!(
        sandbox.pipe(&output, &format!("{PIPE} -c .skip.yaml")).ok(),
        input
    );
    let unrecorded = |text: &str| {
        sandbox
            .pipe(text, &format!("{PIPE} -c .unrecorded.yaml"))
            .ok()
    };
    let plain = unrecorded(&output);
    assert!(!plain.contains(APPLIED), "{plain}");
    assert_eq!(unrecorded(&plain), plain);
    output
}

/// Likewise, for the files of the repository, which are left hardened.
#[track_caller]
fn harden_in_place(sandbox: &Sandbox) {
    write_policies(sandbox);
    let run = |more: &str| {
        sandbox
            .run(&format!("ha-transform render --charts charts . {more}"))
            .ok()
    };
    let before = sandbox.files("");
    run("--in-place");
    let hardened = sandbox.files("");
    assert_eq!(run("--diff") + &run("--diff -c .any.yaml"), "");
    let findings = sandbox.findings("--charts charts .");
    assert!(
        findings.iter().all(|own| own["fixable"] == false),
        "{findings:#?}"
    );
    run("--in-place -c .skip.yaml");
    assert_eq!(sandbox.files(""), before);
    run("--in-place -c .unrecorded.yaml");
    assert_eq!(run("--diff -c .unrecorded.yaml"), "");
    for (name, text) in sandbox.files("") {
        assert!(!text.contains(APPLIED), "{name}:\n{text}");
    }
    for (name, text) in hardened {
        sandbox.write(&name, text);
    }
}
