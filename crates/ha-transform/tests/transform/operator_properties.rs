//! Generated custom resources under generated policies, in generated layouts.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_yaml::Value;
use yaml_layouts::{Form, comments, read, seeded, write};

use crate::fixtures::*;
use crate::harness::{run_text, transformer};
use crate::properties::{ANY_ROLE, REVERSIBLE, policy, sorted};

/// What an author may have added to the `spec` of the resource of a name.
const VARIANTS: [(&str, &str); 27] = [
    ("pg", "affinity: {enablePodAntiAffinity: false}"),
    ("pg", "enablePDB: false"),
    ("pg-pool", "template: {}"),
    ("pg-pool", "template: {spec: {containers: []}}"),
    (
        "pg-pool",
        "template: {spec: {containers: null, affinity: {}}}",
    ),
    ("pg-pool", "instances: null"),
    (
        "pg-pool",
        "deploymentStrategy: {rollingUpdate: {maxUnavailable: 1}}",
    ),
    ("alerts", "replicas: '${n:=2}'"),
    ("alerts", "topologySpreadConstraints: []"),
    (
        "metrics",
        "topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, minDomains: 2}]",
    ),
    ("brokers", "template: {pod: {}}"),
    ("queue", "affinity: null"),
    (
        "search",
        "nodeSets: [{name: a.b, count: 3}, {name: c, count: 1, config: {node.roles: [data]}, podTemplate: {spec: {affinity: {}}}}]",
    ),
    ("kibana", "podTemplate: {spec: null}"),
    (
        "acid",
        "connectionPooler: {}, enableReplicaConnectionPooler: true",
    ),
    ("acid", "enableReplicaConnectionPooler: true"),
    ("maria", "affinity: {antiAffinityEnabled: true}"),
    ("edge", "provider: {}"),
    (
        "edge",
        "provider: {type: Kubernetes, kubernetes: {envoyHpa: {maxReplicas: 3}}}",
    ),
    (
        "edge",
        "provider: {type: Kubernetes, kubernetes: {envoyPDB: {minAvailable: 1}}}",
    ),
    (
        "edge",
        "provider: {type: Kubernetes, kubernetes: {envoyDaemonSet: {}}}",
    ),
    ("traces", "autoscaler: {maxReplicas: 4}"),
    ("traces", "mode: statefulset"),
    (
        "hello",
        "template: {metadata: {annotations: {autoscaling.knative.dev/max-scale: '3'}}}",
    ),
    ("ceph", "mgr: {}"),
    ("legacy", "strategy: {type: Recreate}"),
    ("clones", "updateStrategy: {type: InPlaceOnly}"),
];

pub(crate) fn manifests() -> impl Strategy<Value = String> {
    let chosen = prop_oneof![
        subsequence(lone_customs(), 1..7),
        subsequence(several_customs(), 1..7)
    ];
    (
        chosen,
        subsequence(&VARIANTS[..], 0..VARIANTS.len()),
        select(Form::ALL),
        any::<u64>(),
    )
        .prop_map(|(objects, variants, form, seed)| {
            let vary = |object: Object| {
                let own = variants
                    .iter()
                    .find(|(name, _)| object.0["metadata"]["name"] == *name);
                object.spec(own.map_or("", |(_, spec)| spec)).0
            };
            write(
                &objects.into_iter().map(vary).collect::<Vec<Value>>(),
                form,
                seed,
            )
        })
}

/// Its entry is for every kind by name, so that it also lifts the holds.
pub(crate) fn any_policy(roles: &[&str]) -> impl Strategy<Value = String> + use<> {
    policy(roles).prop_map(|spec| spec.replace("{name: web}", "{kind: .+}"))
}

proptest! {
    #![proptest_config(seeded(400))]

    /// The harness adds that a second run changes nothing and untouched documents keep their bytes.
    #[test]
    fn the_result_is_settled_with_or_without_its_policy(input in manifests(), spec in any_policy(ANY_ROLE)) {
        let result = run_text(&transformer(&spec), &input);
        result.is_silent_on("unreadable-workload");
        run_text(&ha_transform::Transformer::new(), &result.text);
    }

    #[test]
    fn one_policy_and_then_another_gives_what_the_second_gives_alone(input in manifests(), first in any_policy(ANY_ROLE), second in any_policy(ANY_ROLE)) {
        let both = run_text(&transformer(&first), &input).then(&second);
        let alone = run_text(&transformer(&second), &input);
        pretty_assertions::assert_eq!(sorted(both.objects), sorted(alone.objects), "from:\n{}", input);
    }

    #[test]
    fn skip_gives_back_what_the_author_wrote(input in manifests(), spec in any_policy(REVERSIBLE)) {
        let back = run_text(&transformer(&spec), &input).then("defaults: {role: skip}");
        prop_assert_eq!(back.objects, read(&input));
        prop_assert_eq!(comments(&back.text), comments(&input));
    }
}
