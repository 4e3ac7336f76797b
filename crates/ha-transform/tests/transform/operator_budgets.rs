//! The budgets of custom resources: their operators', their authors' and ours.

use ha_transform::drill::Scenario::Drain;
use ha_transform::drill::Verdict::Blocked;
use ha_transform::{Rule, Transformer};
use pretty_assertions::assert_eq;

use crate::drill::drill;
use crate::fixtures::*;
use crate::harness::{check, run, run_text};
use crate::operators::{ENVOY, node_sets};

fn budget(selector: &str) -> Object {
    let spec = format!("maxUnavailable: 1, selector: {{matchLabels: {{{selector}}}}}");
    object("policy/v1", "PodDisruptionBudget", "own")
        .namespace("shop")
        .spec(&spec)
}

#[test]
fn a_budget_is_added_only_where_the_operator_makes_none() {
    let result = run("", &several_customs());
    let names = result
        .budgets()
        .into_iter()
        .map(|own| own["metadata"]["name"].as_str().unwrap());
    assert_eq!(
        names.collect::<Vec<_>>(),
        [
            "pg-pool",
            "metrics",
            "alerts",
            "rules",
            "queue",
            "kibana",
            "acid-pooler",
            "login",
            "hello",
            "legacy",
            "clones"
        ]
    );
}

#[test]
fn an_operators_budget_that_blocks_drains_is_reported_and_drilled() {
    let lone_data = node_sets(
        "{name: m, count: 3, config: {node.roles: [master]}}, {name: d, count: 1, config: {node.roles: [data]}}",
    );
    let frozen =
        several("events").spec("kafka: {template: {podDisruptionBudget: {maxUnavailable: 0}}}");
    for (objects, head) in [
        (vec![lone("pg")], "Cluster shop/pg"),
        (vec![lone_data], "Elasticsearch shop/search (d)"),
        (
            vec![frozen, several("controllers"), several("brokers")],
            "Kafka shop/events",
        ),
    ] {
        let found = check(&objects);
        found.reports(
            &format!("warning[blocking-budget] {head}:"),
            "cannot be drained",
        );
        assert_eq!(
            found
                .findings
                .iter()
                .filter(|own| own.rule == Rule::BlockingBudget)
                .count(),
            1
        );
        drill("", &objects).has(Drain, Blocked, "budget");
    }
    for free in [
        lone("pg").spec("enablePDB: false"),
        lone("pg").with("metadata: {annotations: {cnpg.io/hibernation: 'on'}}"),
        lone("pg").spec("nodeMaintenanceWindow: {inProgress: true}"),
        lone("search"),
    ] {
        check(&[free]).is_silent_on("blocking-budget");
    }
}

#[test]
fn a_budget_that_is_switched_off_is_reported_and_not_replaced() {
    for (object, advice) in [
        (several("pg").spec("enablePDB: false"), "enablePDB"),
        (
            several("search").spec("podDisruptionBudget: {}"),
            "podDisruptionBudget",
        ),
        (
            several("search").spec("podDisruptionBudget: {spec: {maxUnavailable: 1}}"),
            "`selector`",
        ),
        (
            several("ceph").spec("disruptionManagement: null"),
            "managePodBudgets",
        ),
    ] {
        run("", &[object])
            .is_unchanged()
            .reports("warning[missing-budget]", advice);
    }
}

#[test]
fn an_authors_budget_is_never_joined_by_a_second() {
    let labelled = several("alerts").spec("podMetadata: {labels: {team: a}}");
    run("", &[labelled, budget("alertmanager: alerts, team: a")])
        .has_budgets(1)
        .has_no_warning();

    let of_gateway = budget("gateway.envoyproxy.io/owning-gateway-name: public").namespace("envoy");
    run("", &[lone("edge"), of_gateway])
        .lacks(&format!("{ENVOY}.envoyPDB"))
        .is_silent_on("unmatched-budget");

    check(&[several("pg"), budget("cnpg.io/cluster: pg")]).reports(
        "warning[overlapping-budgets] PodDisruptionBudget shop/own",
        "their operator's own budget",
    );
}

#[test]
fn two_proxies_do_not_share_their_budgets() {
    let other = lone("edge").with("metadata: {name: other}");
    let hardened = run("", &[lone("edge"), other]);
    hardened.has_no_warning();
    run_text(&Transformer::new(), &hardened.text)
        .is_unchanged()
        .has_no_warning();
}

#[test]
fn a_label_that_is_not_known_may_be_selected_only_by_how_it_starts() {
    run("", &[several("hello"), budget("app: hello-00001")])
        .has_budgets(1)
        .is_silent_on("unmatched-budget");
    run("", &[several("hello"), budget("app: other")])
        .has_budgets(2)
        .reports("info[unmatched-budget]", "");
}
