//! Generated workloads and policies in generated layouts, judged by another YAML reader.

use std::collections::BTreeSet;

use ha_transform::{Severity, Source};
use proptest::prelude::*;
use proptest::sample::select;
use serde_yaml::Value;
use yaml_layouts::{Form, comments, read, seeded, write};

use crate::fixtures::*;
use crate::harness::{at, run_text, transformer};

/// One of the options, or as often none.
fn maybe(options: &[&str]) -> impl Strategy<Value = String> + use<> {
    let options: Vec<String> = options.iter().map(ToString::to_string).collect();
    prop_oneof![Just(String::new()), select(options)]
}

fn rarely(options: &[&str]) -> impl Strategy<Value = String> + use<> {
    prop_oneof![3 => Just(String::new()), 2 => maybe(options)]
}

fn joined(parts: &[String]) -> String {
    let parts = parts.iter().filter(|part| !part.is_empty());
    parts.cloned().collect::<Vec<_>>().join(", ")
}

fn workload() -> impl Strategy<Value = Object> {
    let constraints = |extra| format!("topologySpreadConstraints: [{}]", constraint(HOST, extra));
    let spec = (
        maybe(&[
            "replicas: null",
            "replicas: 0",
            "replicas: 1",
            "replicas: 2",
            "replicas: 5",
            "replicas: '${n:=2}'",
            "replicas: '${n}'",
        ]),
        maybe(&[
            "strategy: {}",
            "strategy: null",
            "strategy: {type: Recreate}",
            "strategy: {rollingUpdate: {}}",
            "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}",
            "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 100%}}",
        ]),
    );
    let pod = (
        maybe(&[
            "topologySpreadConstraints: []",
            "topologySpreadConstraints: null",
            &constraints(""),
            &constraints("whenUnsatisfiable: DoNotSchedule, minDomains: 2, matchLabelKeys: []"),
        ]),
        maybe(&[
            "affinity: {}",
            "affinity: {podAntiAffinity: null}",
            &one_per_node("web"),
            &one_per_node("db"),
        ]),
        maybe(&[
            "terminationGracePeriodSeconds: 0",
            "terminationGracePeriodSeconds: 60",
            "terminationGracePeriodSeconds: null",
        ]),
        rarely(&[
            "hostNetwork: true",
            "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]",
            "containers: [{name: app}, {name: side, lifecycle: {}}]",
        ]),
    );
    let container = maybe(&[
        "lifecycle: null",
        "lifecycle: {preStop: {}}",
        "args: [--leader-elect]",
        "ports: [{containerPort: 7000}]",
        "args: [--leader-elect=false]",
        "lifecycle: {preStop: {exec: {command: [x]}}}",
        "command: [sh, -c, \"a\\n# b\\n\"]",
    ]);
    let metadata = maybe(&[
        "metadata: {annotations: {}}",
        "metadata: {annotations: null}",
        "metadata: {labels: {app: web}}",
        "metadata: {annotations: {ha-transform.dev/replicas: '3'}}",
        "metadata: {annotations: {ha-transform.dev/role: service}}",
    ]);
    (prop::bool::weighted(0.2), spec, pod, container, metadata).prop_map(
        |(is_stateful, spec, pod, container, metadata)| {
            let base = if is_stateful {
                stateful_web().spec(&spec.0)
            } else {
                web().spec(&spec.0).spec(&spec.1)
            };
            base.pod(&joined(&[pod.0, pod.1, pod.2, pod.3]))
                .container(&container)
                .with(&metadata)
        },
    )
}

/// A workload and what surrounds it, under the name and label `name`.
fn app(name: &'static str) -> impl Strategy<Value = Vec<Value>> {
    let around = vec![
        hpa("maxReplicas: 3"),
        hpa("minReplicas: 3, maxReplicas: 9"),
        keda("minReplicaCount: 1"),
        pdb("minAvailable: 1"),
        pdb("maxUnavailable: 1"),
        job(),
        claim("ReadWriteMany"),
        claim("ReadWriteOnce"),
        pdb("minAvailable: 2"),
        webhook(),
        object("networking.k8s.io/v1", "NetworkPolicy", "own").spec("podSelector: {}"),
        vpa(""),
        rollout_for_web("replicas: 1"),
    ];
    (
        workload(),
        prop::option::weighted(0.7, Just(service())),
        prop::option::of(select(around)),
    )
        .prop_map(move |(workload, service, other)| {
            let objects = [Some(workload), service, other].into_iter().flatten();
            let renamed = |object: Object| {
                serde_json::to_string(&object.0)
                    .unwrap()
                    .replace("web", name)
                    .replace("\"own\"", &format!("\"own-{name}\""))
            };
            objects.map(|object| yaml(&renamed(object))).collect()
        })
}

pub(crate) fn manifests() -> impl Strategy<Value = String> {
    (
        app("web"),
        prop::option::of(app("api")),
        select(Form::ALL),
        any::<u64>(),
    )
        .prop_map(|(web, api, form, seed)| {
            write(&[web, api.unwrap_or_default()].concat(), form, seed)
        })
}

fn pattern() -> impl Strategy<Value = String> {
    (
        rarely(&["minReplicas: 1", "minReplicas: 3", "minReplicas: 4"]),
        rarely(&[
            "budget: false",
            "budget: {minAvailable: 1}",
            "budget: {minAvailable: 60%}",
            "budget: {maxUnavailable: 2}",
        ]),
        rarely(&[
            "spread: false",
            "spread: {hostname: hard}",
            "spread: {hostname: soft, zone: soft}",
            "spread: {zone: false}",
            "spread: {method: antiAffinity, hostname: hard, zone: soft}",
        ]),
        rarely(&[
            "rollout: false",
            "rollout: {maxSurge: 50%}",
            "rollout: {maxSurge: 0, maxUnavailable: 1}",
        ]),
        rarely(&[
            "shutdown: false",
            "shutdown: {sleepSeconds: 5}",
            "shutdown: {gracePeriodSeconds: 25}",
        ]),
        maybe(&[
            "failover: false",
            "failover: true",
            "failover: {afterSeconds: 5}",
        ]),
    )
        .prop_map(|parts| joined(&<[String; 6]>::from(parts)))
}

pub(crate) fn policy(roles: &[&str]) -> impl Strategy<Value = String> + use<> {
    let entry = (
        pattern(),
        maybe(roles),
        rarely(&["replicas: 1", "replicas: 6", "replicas: '${m:=2}'"]),
    )
        .prop_map(|parts| crate::harness::entry(&joined(&<[String; 3]>::from(parts))));
    let rest = rarely(&[
        "cluster: {kubernetesVersion: '1.26'}",
        "cluster: {kubernetesVersion: '1.30'}",
        "cluster: {nodes: [{name: a, count: 2}], variables: {n: 1}}",
        "cluster: {nodes: [{name: a, count: 4, zones: [x, z, w]}]}",
        "rules: {too-few-replicas: ignore}",
        "rules: {missing-budget: ignore}",
    ]);
    (
        pattern(),
        rarely(&["role: skip", "assumeStateless: false"]),
        prop::option::of(entry),
        rest,
    )
        .prop_map(|(pattern, role, entry, rest)| {
            // A run that fails changes nothing, which would prove little.
            let never_fails = if rest.contains("nodes") {
                "rules: {fragile-quorum: warning}"
            } else {
                ""
            };
            joined(&[
                never_fails.to_owned(),
                format!("defaults: {{{}}}", joined(&[pattern, role])),
                entry.unwrap_or_default(),
                rest,
            ])
        })
}

pub(crate) const REVERSIBLE: &[&str] = &[
    "role: service",
    "role: controller",
    "role: skip",
    "role: hold",
    "role: quorum",
];
pub(crate) const ANY_ROLE: &[&str] = &[
    "role: service",
    "role: controller",
    "role: skip",
    "role: singleton",
    "role: quorum",
];

pub(crate) fn sorted(mut objects: Vec<Value>) -> Vec<Value> {
    objects.sort_by_key(|object| format!("{:?}{:?}", object["kind"], object["metadata"]["name"]));
    objects
}

/// The pairs of fields that the API server rejects.
fn check_valid(object: &Value) -> Result<(), TestCaseError> {
    let is_zero = |path| [Value::from(0), "0%".into()].contains(at(object, path));
    prop_assert!(
        !(is_zero("spec.strategy.rollingUpdate.maxSurge")
            && is_zero("spec.strategy.rollingUpdate.maxUnavailable"))
    );
    prop_assert!(
        at(object, "spec.strategy.type") != "Recreate"
            || at(object, "spec.strategy.rollingUpdate").is_null()
    );
    prop_assert!(
        at(object, "spec.minAvailable").is_null() || at(object, "spec.maxUnavailable").is_null()
    );
    let number = |path| at(object, path).as_u64();
    prop_assert!(number("spec.minReplicas") <= number("spec.maxReplicas"));
    prop_assert!(
        number("pod.containers.0.lifecycle.preStop.sleep.seconds").unwrap_or(0)
            <= number("pod.terminationGracePeriodSeconds").unwrap_or(30)
    );
    prop_assert!(
        at(object, "pod.containers.0.lifecycle.preStop")
            .as_mapping()
            .is_none_or(|hook| hook.len() <= 1)
    );
    let constraints = at(object, "pod.topologySpreadConstraints")
        .as_sequence()
        .cloned()
        .unwrap_or_default();
    prop_assert!(
        constraints
            .iter()
            .filter(|constraint| constraint["topologyKey"] == HOST)
            .count()
            <= 1
    );
    prop_assert!(
        constraints
            .iter()
            .all(|c| c["minDomains"].is_null() || c["whenUnsatisfiable"] == "DoNotSchedule")
    );
    Ok(())
}

proptest! {
    #![proptest_config(seeded(400))]

    /// The harness adds that a second run changes nothing and untouched documents keep their bytes.
    #[test]
    fn the_result_is_settled_valid_and_the_same_in_any_layout(input in manifests(), spec in policy(ANY_ROLE)) {
        let transformer = transformer(&spec);
        let result = run_text(&transformer, &input);
        result.is_silent_on("unreadable-workload");
        result.objects.iter().try_for_each(check_valid)?;
        let plain: Vec<_> = read(&input).into_iter().map(Object).collect();
        prop_assert_eq!(sorted(result.objects.clone()), sorted(run_text(&transformer, &stream(&plain)).objects));
        if !spec.contains("singleton") {
            prop_assert_eq!(comments(&result.text), comments(&input));
        }
    }

    #[test]
    fn one_policy_and_then_another_gives_what_the_second_gives_alone(input in manifests(), first in policy(REVERSIBLE), second in policy(ANY_ROLE)) {
        let both = run_text(&transformer(&first), &input).then(&second);
        let alone = run_text(&transformer(&second), &input);
        pretty_assertions::assert_eq!(sorted(both.objects), sorted(alone.objects), "from:\n{}", input);
    }

    #[test]
    fn skip_gives_back_what_the_author_wrote(input in manifests(), spec in policy(REVERSIBLE)) {
        let back = run_text(&transformer(&spec), &input).then("workloads: [{target: {name: .*}, role: skip}]");
        prop_assert_eq!(back.objects, read(&input));
        prop_assert_eq!(comments(&back.text), comments(&input));
    }

    #[test]
    fn after_a_transform_check_finds_nothing_fixable(input in manifests(), spec in policy(ANY_ROLE)) {
        let transformer = transformer(&spec);
        let output = transformer.transform(&input).unwrap().output;
        let mut findings = transformer.review([Source::new(&output)]).unwrap().findings;
        findings.retain(|finding| finding.fixable);
        prop_assert_eq!(findings, []);
    }

    /// Both sides are judged as they are written, by a policy that plans no change, and without
    /// the record, so that what the run wrote counts as the author's.
    #[test]
    fn the_default_policy_introduces_no_warning(input in manifests()) {
        // A declared role may well ask for what is unsafe.
        let input = input.replace("ha-transform.dev/role", "was-role");
        let judge = transformer("defaults: {minReplicas: 1, budget: false, spread: false, rollout: false, shutdown: false}, rules: {overridden-replicas: ignore, unapplied-setting: ignore}");
        let warnings = |text: &str| {
            let unrecorded = text.replace("ha-transform.dev/applied", "was-applied").replace("ha-transform.dev/generated", "was-generated");
            let findings = judge.review([Source::new(unrecorded)]).unwrap().findings.into_iter();
            findings.filter(|f| f.severity > Severity::Info).map(|f| (f.rule, f.resource)).collect::<BTreeSet<_>>()
        };
        let (before, after) = (warnings(&input), warnings(&transformer("").transform(&input).unwrap().output));
        prop_assert!(after.is_subset(&before), "{:?}", after.difference(&before));
    }

    #[test]
    fn a_run_with_no_policy_is_settled_after_any_other(input in manifests(), spec in policy(ANY_ROLE)) {
        let earlier = run_text(&transformer(&spec), &input);
        run_text(&ha_transform::Transformer::new(), &earlier.text).objects.iter().try_for_each(check_valid)?;
    }
}
