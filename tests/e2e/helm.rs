//! The binary as Helm's post-renderer.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, all_of, budgets, policy, read, repository};

fn with_chart() -> Sandbox {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(
        repository().join("tests/charts/quirky"),
        sandbox.path("chart"),
    )
    .unwrap();
    sandbox
}

#[test]
#[ignore = "needs helm"]
fn helm_4_runs_the_plugin_and_the_log_shows_what_it_hides() {
    let sandbox = with_chart()
        .with("plugin/plugin.yaml", read("helm-plugin/plugin.yaml"))
        .with("bad.yaml", policy("default: {}"));
    let helm = |arguments: &str| {
        sandbox.run(&format!(
            "env HELM_DATA_HOME={} helm {arguments}",
            sandbox.path("helm").display()
        ))
    };
    helm("plugin install plugin").ok();
    let template =
        "template shop chart --post-renderer ha-transform --post-renderer-args --log=ha.log";
    let output = helm(template).ok();
    assert_eq!(budgets(&output)[0]["metadata"]["name"], "shop-quirky-api");
    assert!(!output.contains("postrender-filename"), "{output}");
    assert!(
        sandbox
            .read("ha.log")
            .contains("info[held-workload] Deployment shop-operator")
    );

    helm(&format!(
        "{template} --post-renderer-args --config=bad.yaml"
    ))
    .exits(1);
    assert!(sandbox.read("ha.log").contains("did you mean `defaults`?"));
}

#[test]
#[ignore = "needs helm 3"]
fn helm_3_runs_the_binary_as_its_post_renderer() {
    let sandbox = with_chart().with("ha.yaml", policy("defaults: {minReplicas: 3}"));
    assert!(sandbox.run("helm3 version --short").ok().starts_with("v3."));
    let output = sandbox.run("helm3 template shop chart --post-renderer ha-transform --post-renderer-args --config=ha.yaml").ok();
    assert_eq!(all_of("Deployment", &output)[0]["spec"]["replicas"], 3);
    assert_eq!(budgets(&output).len(), 1);
}
