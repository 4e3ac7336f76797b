//! `--live`: what it asks for, what it says where it may not, and that a server's defaults change no finding.

use std::collections::BTreeSet;

use ha_transform::{Source, Transformer};
use serde_json::{Value, json};

use crate::harness::{ControlPlane, Ending, READER};
use crate::manifests::{budget, hardened, nodes, pod, workload};

fn json_of(plane: &ControlPlane, arguments: &str) -> Value {
    let output = plane.ha_transform(&format!("{arguments} --live --format json"));
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn texts(report: &Value, list: &str, keys: &[&str]) -> BTreeSet<String> {
    let line = |own: &Value| {
        keys.iter()
            .map(|key| own.pointer(key).unwrap().as_str().unwrap_or_default())
            .collect::<Vec<_>>()
            .join(" ")
    };
    report[list].as_array().unwrap().iter().map(line).collect()
}

fn grant(plane: &ControlPlane, role: &str) {
    plane
        .kubectl(
            &format!(
                "create clusterrolebinding {READER}-{role} --clusterrole={role} --user={READER}"
            ),
            "",
        )
        .unwrap();
}

#[test]
#[ignore = "needs a control plane"]
fn it_only_reads_and_says_what_it_may_not() {
    let plane = ControlPlane::start();
    plane.add_nodes(&nodes(1));
    let namespace = plane.namespace("shop");
    let objects = [
        workload("Deployment", "web", 2),
        budget("web", "minAvailable", 2),
    ];
    assert_eq!(namespace.install(&objects), Ending::Finished);
    plane.add_nodes(&nodes(2)[1..]);
    let as_reader = |command: &str| json_of(&plane, &format!("{command} --context {READER}"));
    let verdicts = || {
        texts(
            &as_reader("drill --as-written"),
            "outcomes",
            &["/scenario", "/subject", "/verdict"],
        )
    };

    let refused = plane.ha_transform(&format!("check --live --context {READER}"));
    assert_eq!(refused.status.code(), Some(2));
    assert!(
        String::from_utf8(refused.stderr)
            .unwrap()
            .contains("nothing could be listed")
    );

    plane
        .kubectl(
            "create clusterrole some --verb=list --resource=pods,deployments,nodes",
            "",
        )
        .unwrap();
    grant(&plane, "some");
    let found = texts(
        &as_reader("check"),
        "findings",
        &["/severity", "/rule", "/resource/name"],
    );
    assert!(
        found.contains("warning unseen-resources poddisruptionbudgets.policy"),
        "{found:#?}"
    );
    assert!(
        found.contains("warning co-located-replicas web")
            && !found.contains("warning missing-budget web"),
        "{found:#?}"
    );
    assert!(!found.iter().any(|own| own.contains("keda")), "{found:#?}");
    assert!(
        verdicts().is_superset(
            &[
                "drain node-1 unknown".into(),
                "node-loss node-1 outage".into()
            ]
            .into()
        )
    );

    grant(&plane, "cluster-admin");
    assert!(verdicts().contains("drain node-1 blocked"));
    assert!(!texts(&as_reader("check"), "findings", &["/rule"]).contains("unseen-resources"));

    // With a path, only the nodes come from the cluster.
    let mailer = concat!(
        " ",
        env!("CARGO_MANIFEST_DIR"),
        "/../../examples/tutorial/base/mailer.yaml"
    );
    for path in ["", mailer] {
        let start = plane.ha_transform(&format!("init --live --context {READER}{path}"));
        let start = String::from_utf8(start.stdout).unwrap();
        assert!(start.contains("- {name: node, count: 2, "), "{start}");
        assert_eq!(start.contains("name: mailer"), path == mailer, "{start}");
        start.parse::<ha_transform::Policy>().unwrap();
    }

    let log = plane.audit_log();
    assert!(
        log.iter()
            .any(|own| own["objectRef"]["resource"] == "configmaps")
    );
    let harmful = log.iter().find(|own| {
        !["get", "list"].contains(&own["verb"].as_str().unwrap())
            || own["objectRef"]["resource"] == "secrets"
    });
    assert_eq!(harmful, None);

    let unknown = plane.ha_transform("explain --live --context=--help");
    assert_eq!(unknown.status.code(), Some(2));
    assert!(
        String::from_utf8(unknown.stderr)
            .unwrap()
            .contains("--help")
    );
}

#[test]
#[ignore = "needs a control plane"]
fn a_cluster_has_the_findings_of_the_manifests_that_it_runs() {
    let plane = ControlPlane::start();
    plane.add_nodes(&nodes(3));
    let mut scaled = workload("Deployment", "scaled", 0);
    scaled["spec"].as_object_mut().unwrap().remove("replicas");
    pod(&mut scaled)["containers"][0]["resources"] = json!({"requests": {"cpu": "100m"}});
    let autoscaler = json!({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "scaled"},
        "spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "scaled"}, "maxReplicas": 3}});
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"selector": {"app": "web"}, "ports": [{"port": 80}]}});
    let plain = vec![
        workload("Deployment", "web", 1),
        service,
        scaled,
        autoscaler,
        workload("StatefulSet", "store", 3),
    ];
    let soon = hardened(&json!({"defaults": {"failover": true}}), &plain);

    for (name, objects) in [("plain", plain), ("hardened", soon)] {
        assert_eq!(plane.namespace(name).install(&objects), Ending::Finished);
        let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
        let written = Transformer::new()
            .review([Source::new(list.to_string())])
            .unwrap()
            .findings;
        let mut live = json_of(&plane, "check");
        live["findings"]
            .as_array_mut()
            .unwrap()
            .retain(|own| own["resource"]["namespace"] == name);
        let lines = |report: &Value| -> Vec<_> {
            let all = texts(
                report,
                "findings",
                &["/rule", "/resource/name", "/message", "/remedy"],
            );
            all.iter()
                .map(|own| own.replace(&format!("{name}/"), ""))
                .collect()
        };
        assert_eq!(written.is_empty(), name == "hardened");
        assert_eq!(lines(&live), lines(&json!({"findings": written})), "{name}");
    }
}
