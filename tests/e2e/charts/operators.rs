//! Custom resources that a chart renders.

use super::{COUNT, findings, harden, message, release, with_chart, workload};

const ALERTMANAGER: &str = "\
---
apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata: {name: alerts}
spec: {replicas: {{ .Values.alerts }}}
";

#[test]
#[ignore = "needs Helm"]
fn they_are_judged_and_left_to_the_releases_values() {
    let sandbox = with_chart(
        "{replicas: 1, alerts: 1}",
        &(workload("web", [COUNT, "", ""]) + ALERTMANAGER),
    );
    let hardened = harden(&sandbox, &release("own", "values: {}"));
    assert!(
        hardened.contains("replicas: 2") && !hardened.contains("alerts"),
        "{hardened}"
    );
    let found = findings(&sandbox, &hardened, "--charts charts");
    assert!(message(&found, "too-few-replicas").ends_with("a chart renders it"));
    assert_eq!(found[0]["workload"], "Alertmanager alerts");

    let several = harden(&sandbox, &release("own", "values: {alerts: 2}"));
    let found = findings(&sandbox, &several, "--charts charts");
    assert!(message(&found, "missing-budget").ends_with("a chart renders it"));
    assert!(
        sandbox
            .pipe(&several, "ha-transform drill --charts charts")
            .stdout
            .contains("Alertmanager")
    );
}
