//! NetworkPolicies between the members of a quorum.

use proptest::prelude::*;
use proptest::sample::select;
use serde_yaml::Value;
use yaml_layouts::seeded;

use crate::fixtures::*;
use crate::harness::{Run, check, run};

const MEMBERS: &str = "{podSelector: {matchLabels: {app: web}}}";
const DENY_ALL: &str = "podSelector: {}, policyTypes: [Ingress, Egress]";

fn policy(name: &str, spec: &str) -> Object {
    object("networking.k8s.io/v1", "NetworkPolicy", name)
        .namespace("db")
        .spec(spec)
}

fn members() -> Object {
    quorum(3).namespace("db")
}

fn generated(result: &Run) -> Option<&Value> {
    result
        .all("NetworkPolicy")
        .into_iter()
        .find(|policy| policy["metadata"]["name"] == "web-peers")
}

fn admitting(rule: &str) -> Run {
    let namespace = object("v1", "Namespace", "db").with("metadata: {labels: {team: data}}");
    run(
        "",
        &[
            members(),
            policy("own", &format!("podSelector: {{}}, ingress: [{{{rule}}}]")),
            namespace,
        ],
    )
}

#[test]
fn a_policy_that_names_only_clients_gets_one_for_the_members_and_nothing_else() {
    let result = admitting("from: [{podSelector: {matchLabels: {app: shop}}}]");
    let ports = "[{port: 2379, protocol: TCP}, {port: 2380, protocol: TCP}]";
    let expected = format!(
        "{{podSelector: {{matchLabels: {{app: web}}}}, policyTypes: [Ingress], ingress: [{{from: [{MEMBERS}], ports: {ports}}}]}}"
    );
    assert_eq!(generated(&result).unwrap()["spec"], yaml(&expected));
    assert_eq!(generated(&result).unwrap()["metadata"]["namespace"], "db");
    result
        .reports(
            "info[blocked-peers]",
            "on port 2380, because NetworkPolicy db/own restricts them",
        )
        .has_no_warning();
}

#[test]
fn the_peer_port_is_opened_wherever_it_is_named() {
    let client = "{containerPort: 2379}";
    for container in [
        format!("ports: [{client}], args: ['--listen-peer-urls=http://[fd00:1::2]:2380']"),
        format!("ports: [{client}], args: ['--initial-cluster=a=a:2380,b=b:2380,c=c:2380']"),
        format!("ports: [{client}, {{name: monitor, containerPort: 2380}}]"),
    ] {
        let result = run(
            "",
            &[members().container(&container), policy("own", DENY_ALL)],
        );
        assert_eq!(
            generated(&result).unwrap()["spec"]["ingress"][0]["ports"],
            yaml("[{port: 2379, protocol: TCP}, {port: 2380, protocol: TCP}]"),
            "{container}"
        );
    }
}

#[test]
fn the_name_of_a_services_port_admits_nothing() {
    check(&[
        members().container("ports: []"),
        service()
            .namespace("db")
            .spec("ports: [{name: peer, port: 7000}]"),
        policy("own", "podSelector: {}, ingress: [{ports: [{port: peer}]}]"),
    ])
    .reports("warning[blocked-peers]", "on port 7000");
}

#[test]
fn a_set_of_several_workloads_is_reported_and_gets_no_policy_that_admits_only_a_part() {
    let other = members()
        .with("metadata: {name: other}")
        .pod_labels("app: other")
        .spec("selector: {matchLabels: {app: other}}");
    let headless = object("v1", "Service", "set").spec("selector: {set: a}");
    let objects = [
        members().pod_labels("set: a"),
        other.pod_labels("set: a"),
        headless.namespace("db"),
        policy("own", DENY_ALL),
    ];
    let result = run("", &objects);
    assert_eq!(result.all("NetworkPolicy").len(), 1);
    result.reports(
        "warning[blocked-peers] StatefulSet db/web",
        "cannot reach each other",
    );
}

#[test]
fn a_namespace_that_is_a_variable_may_be_the_members_own() {
    let selector = "{matchLabels: {kubernetes.io/metadata.name: '${namespace}'}}";
    let result = admitting(&format!("from: [{{namespaceSelector: {selector}}}]"));
    assert_eq!(generated(&result), None);
    result.reports("info[blocked-peers]", "not in the input");
}

#[test]
fn rules_are_evaluated_as_kubernetes_evaluates_them() {
    let open = [
        "",
        "from: []",
        "from: [{podSelector: {}}]",
        "ports: [{port: 2380}]",
        "ports: [{port: peer}]",
        "ports: [{port: 2000, endPort: 2380}]",
        "ports: [{protocol: TCP}]",
        "from: [{namespaceSelector: {}}]",
        "from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: db, team: data}}}]",
        "from: [{podSelector: {matchLabels: {app: shop}}}, {namespaceSelector: {matchLabels: {team: data}}}]",
        "from: [{ipBlock: {cidr: 0.0.0.0/0}}]",
    ];
    for rule in open {
        admitting(rule).is_silent_on("blocked-peers");
    }
    let closed = [
        "ports: [{port: 2379}]",
        "ports: [{port: client}]",
        "ports: [{port: 2000, endPort: 2379}]",
        "ports: [{port: 2380, protocol: UDP}]",
        "from: [{namespaceSelector: {matchLabels: {team: shop}}}]",
        "from: [{podSelector: {matchLabels: {app: shop}}, namespaceSelector: {matchLabels: {team: data}}}]",
        "from: [{ipBlock: {cidr: 203.0.113.0/24}}]",
    ];
    for rule in closed {
        assert!(generated(&admitting(rule)).is_some(), "{rule}");
    }
}

#[test]
fn policies_add_up_and_each_direction_counts() {
    let ingress = || {
        policy(
            "in",
            &format!("podSelector: {{}}, ingress: [{{from: [{MEMBERS}]}}]"),
        )
    };
    let egress = || {
        policy(
            "out",
            &format!("podSelector: {{}}, policyTypes: [Egress], egress: [{{to: [{MEMBERS}]}}]"),
        )
    };
    let types = |objects: &[Object]| {
        generated(&run("", objects)).map(|policy| policy["spec"]["policyTypes"].clone())
    };
    assert_eq!(
        types(&[members(), policy("deny", DENY_ALL)]),
        Some(yaml("[Ingress, Egress]"))
    );
    assert_eq!(
        types(&[members(), policy("deny", DENY_ALL), ingress()]),
        Some(yaml("[Egress]"))
    );
    assert_eq!(
        types(&[members(), policy("deny", DENY_ALL), ingress(), egress()]),
        None
    );
    assert_eq!(
        types(&[members(), policy("deny", DENY_ALL).namespace("other")]),
        None
    );
    assert_eq!(
        types(&[
            members(),
            policy("other", "podSelector: {matchLabels: {app: shop}}")
        ]),
        None
    );
    assert_eq!(
        types(&[members().pod("hostNetwork: true"), policy("deny", DENY_ALL)]),
        None
    );
}

#[test]
fn an_inferred_quorum_is_shown_the_policy_and_not_given_it() {
    let etcd = || {
        stateful_web()
            .namespace("db")
            .spec("replicas: 3")
            .container("image: etcd, ports: [{containerPort: 2380}]")
    };
    let result = run("", &[etcd(), policy("deny", DENY_ALL)]);
    assert!(generated(&result).is_none());
    let remedy = &result
        .reports("warning[blocked-peers]", "DNS")
        .findings
        .iter()
        .find(|f| f.rule.name() == "blocked-peers")
        .unwrap()
        .remedy;
    let shown = Object(yaml(&remedy[remedy.find('{').unwrap()..]));
    check(&[etcd(), policy("deny", DENY_ALL), shown]).is_silent_on("blocked-peers");
}

#[test]
fn what_cannot_be_seen_is_said_and_never_fixed() {
    let by_label = policy(
        "own",
        "podSelector: {}, ingress: [{from: [{namespaceSelector: {matchLabels: {team: data}}}]}]",
    );
    let one_member = policy(
        "own",
        "podSelector: {matchLabels: {statefulset.kubernetes.io/pod-name: web-0}}",
    );
    let foreign = object("cilium.io/v2", "CiliumNetworkPolicy", "own").namespace("db");
    let cases = [
        (vec![members(), by_label], "info", "not in the input"),
        (vec![members(), one_member], "info", "not in the input"),
        (vec![members(), foreign], "info", "was not evaluated"),
        (
            vec![quorum(3), policy("deny", DENY_ALL)],
            "warning",
            "states a namespace",
        ),
        (
            vec![members().container("ports: []"), policy("deny", DENY_ALL)],
            "warning",
            "declares no ports",
        ),
    ];
    for (objects, severity, words) in cases {
        assert!(
            generated(run("", &objects).reports(&format!("{severity}[blocked-peers]"), words))
                .is_none()
        );
    }
}

#[test]
fn the_policy_goes_when_nothing_restricts_the_members_any_more() {
    let fixed = run("", &[members(), policy("deny", DENY_ALL)]);
    assert!(generated(&fixed).is_some());
    let moved = fixed.edited(
        "name: deny\n  namespace: db",
        "name: deny\n  namespace: other",
    );
    assert!(generated(&moved.then("")).is_none());
}

/// A pod of the model below: its namespace and its labels.
type Pod = (&'static str, &'static [(&'static str, &'static str)]);

const PODS: [Pod; 5] = [
    (
        "db",
        &[
            ("app", "web"),
            ("role", "member"),
            ("statefulset.kubernetes.io/pod-name", "web-0"),
        ],
    ),
    (
        "db",
        &[
            ("app", "web"),
            ("role", "member"),
            ("statefulset.kubernetes.io/pod-name", "web-1"),
        ],
    ),
    ("db", &[("app", "web"), ("job-name", "web")]),
    ("db", &[("app", "shop")]),
    ("other", &[("app", "web"), ("role", "member")]),
];

fn selects(selector: &Value, labels: &[(&str, &str)]) -> bool {
    let has = |key: &Value| {
        labels
            .iter()
            .find(|(own, _)| key == own)
            .map(|(_, value)| *value)
    };
    selector["matchLabels"]
        .as_mapping()
        .into_iter()
        .flatten()
        .all(|(key, value)| has(key) == value.as_str())
        && selector["matchExpressions"]
            .as_sequence()
            .into_iter()
            .flatten()
            .all(|e| e["operator"] == "Exists" && has(&e["key"]).is_some())
}

/// NetworkPolicy's rules, written again from its specification.
fn connects(policies: &[&Value], from: Pod, to: Pod, port: u64) -> bool {
    [
        ("Ingress", "ingress", "from", to, from),
        ("Egress", "egress", "to", from, to),
    ]
    .into_iter()
    .all(|(kind, rules, peers, own, other)| {
        let list = |value: &Value| value.as_sequence().cloned().unwrap_or_default();
        let restricts = |spec: &&Value| {
            list(&spec["policyTypes"]).contains(&kind.into())
                && own.0 == "db"
                && selects(&spec["podSelector"], own.1)
        };
        let specs: Vec<_> = policies
            .iter()
            .map(|policy| &policy["spec"])
            .filter(restricts)
            .collect();
        let is_other = |peer: &Value| {
            let namespace = &peer["namespaceSelector"];
            let is_there = if namespace.is_null() {
                other.0 == "db"
            } else {
                selects(namespace, &[("kubernetes.io/metadata.name", other.0)])
            };
            is_there && selects(&peer["podSelector"], other.1)
        };
        let admits = |rule: Value| {
            let (peers, ports) = (list(&rule[peers]), list(&rule["ports"]));
            (peers.is_empty() || peers.iter().any(is_other))
                && (ports.is_empty() || ports.iter().any(|p| p["port"] == port))
        };
        specs.is_empty() || specs.iter().flat_map(|spec| list(&spec[rules])).any(admits)
    })
}

fn any_policy() -> impl Strategy<Value = String> {
    let selector = || {
        select(vec![
            "{}",
            "{matchLabels: {app: web}}",
            "{matchLabels: {app: shop}}",
            "{matchLabels: {role: member}}",
        ])
    };
    let namespace = select(vec![
        "",
        ", namespaceSelector: {}",
        ", namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: other}}",
    ]);
    let peer = (selector(), namespace)
        .prop_map(|(pods, namespace)| format!("{{podSelector: {pods}{namespace}}}"));
    let rule = (
        prop::collection::vec(peer, 0..3),
        select(vec!["", "{port: 2379}", "{port: 2380}"]),
    );
    let rules = prop::collection::vec(
        rule.prop_map(|(peers, ports)| {
            format!("{{PEERS: [{}], ports: [{ports}]}}", peers.join(", "))
        }),
        0..2,
    );
    (selector(), select(vec!["Ingress", "Egress", "Ingress, Egress"]), rules.clone(), rules).prop_map(|(pods, types, ingress, egress)| {
        let (ingress, egress) = (ingress.concat().replace("PEERS", "from"), egress.concat().replace("PEERS", "to"));
        format!("podSelector: {pods}, policyTypes: [{types}], ingress: [{ingress}], egress: [{egress}]")
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_peer_policy_changes_the_verdict_of_no_connection_but_member_to_member(specs in prop::collection::vec(any_policy(), 1..4)) {
        let policies: Vec<_> = specs.iter().enumerate().map(|(index, spec)| policy(&format!("own{index}"), spec)).collect();
        let result = run("", &[vec![members().pod_labels("role: member"), job().namespace("db")], policies.clone()].concat());
        let (before, after) = (policies.iter().map(|policy| &policy.0).collect::<Vec<_>>(), result.all("NetworkPolicy"));
        prop_assert!(connects(&after, PODS[0], PODS[1], 2380), "{}", result.text);
        prop_assert_eq!(after.len(), before.len() + usize::from(!connects(&before, PODS[0], PODS[1], 2380)));
        for (from, to) in (0..PODS.len()).flat_map(|from| (0..PODS.len()).map(move |to| (from, to))) {
            for port in [2379, 2380, 9100] {
                let [was, is] = [&before, &after].map(|policies| connects(policies, PODS[from], PODS[to], port));
                prop_assert!(was == is || (is && from < 2 && to < 2 && port != 9100), "{} to {} on {} in:\n{}", from, to, port, result.text);
            }
        }
    }
}
