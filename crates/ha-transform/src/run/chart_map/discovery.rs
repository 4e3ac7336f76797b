//! The experiments, in order, and what they show of each workload.

use std::collections::BTreeMap;

use kustomize_krm::{Source, Value};

use super::prober::{self, Key, Prober, join, last, parent};
use super::{budget, confirm, describe, renaming, unholdable};
use crate::kube::Count;
use crate::policy::chart_map::{ChartAutoscaler, ChartField, Condition, ValuePath, WorkloadMap};
use crate::report::{Basis, Error, Explanation, Role};
use crate::run::Transformer;
use crate::run::charts::{Probe, Render, Sought, name_of, text};

#[derive(Default)]
pub(super) struct Discovered {
    /// With its values, budget and autoscaler.
    pub(super) map: WorkloadMap,
    pub(super) companion: Option<Key>,
    pub(super) explanation: Option<Explanation>,
    pub(super) when: Vec<Condition>,
    pub(super) hold_if: Vec<Condition>,
}

pub(super) struct Discovery {
    /// With the values that were given.
    pub(super) plain: Render,
    /// With every workload at two replicas, and its companion.
    pub(super) scaled: Render,
    /// By the name that each is rendered with.
    pub(super) workloads: BTreeMap<String, Discovered>,
    /// Counts that had no effect, perhaps because their workloads are off.
    pub(super) idle_counts: Vec<Key>,
    pub(super) renamed_by: Vec<ValuePath>,
}

impl Discovered {
    fn count(&self) -> Option<Key> {
        self.map
            .values
            .get(&ChartField::Replicas)
            .map(ToString::to_string)
    }
}

/// `plain` is the render of the values that were given.
pub(super) fn run(
    mut prober: Prober<'_>,
    plain: Render,
    mut progress: impl FnMut(&str),
) -> Result<Discovery, Error> {
    let names =
        prober::workloads(&plain).map(|own| (name_of(own).to_owned(), Discovered::default()));
    let mut workloads: BTreeMap<_, _> = names.collect();
    if workloads.is_empty() {
        let message =
            "the chart renders no Deployment or StatefulSet; switch them on with `--values`";
        return Err(Error::Unmappable(message.into()));
    }

    progress("replicas, leader election and the other likely values");
    let scaled = scale(&mut prober, &plain, &mut workloads)?;
    let counts: Vec<_> = workloads.values().filter_map(Discovered::count).collect();
    for (name, found) in &mut workloads {
        progress(&format!("the values, budget and autoscaler of {name}"));
        confirm::run(&mut found.map, &prober, &scaled);
        let budget = budget::describe(
            &prober,
            &scaled,
            name,
            found.map.budget.as_ref(),
            found.count().as_ref(),
        );
        found.map.budget = budget.map_err(unholdable)?;
        found.map.autoscaler = autoscaler(&prober, name);
    }
    progress("names and selectors");
    let renamed_by = renaming::find(&prober, &scaled);
    progress("switches");
    flip_switches(&prober, &scaled, &counts, &mut workloads);
    let idle_counts = prober.keys(|key, default| {
        ["replicas", "replicacount"].contains(&last(key)) && default.as_mapping().is_none()
    });
    let idle_counts = idle_counts
        .into_iter()
        .filter(|key| !counts.contains(key))
        .collect();
    Ok(Discovery {
        plain,
        scaled,
        workloads,
        idle_counts,
        renamed_by,
    })
}

/// Finds each workload's values, and the switch without which its count is ignored or elects no leader.
/// From then on the prober has the counts and those switches set.
fn scale(
    prober: &mut Prober<'_>,
    plain: &Render,
    workloads: &mut BTreeMap<String, Discovered>,
) -> Result<Render, Error> {
    let is_election = |key: &str| {
        key.contains("leaderelect")
            || ["enableha", "ha.enabled", "highavailability.enabled"]
                .iter()
                .any(|end| key.ends_with(end))
    };
    let switches = prober.keys(|key, default| *default == false.into() && is_election(key));
    for switch in [None].into_iter().chain(switches.iter().map(Some)) {
        if workloads.values().all(|own| own.count().is_some()) {
            break;
        }
        let given = switch.map(|own| (own.clone().into(), true.into()));
        let mut probe = Probe::new(prober.renderer, plain, Vec::from_iter(given));
        for sought in [Sought::Stated, Sought::Guessed, Sought::Read] {
            probe.search(sought, |_, _| true);
        }
        for map in probe.maps {
            let is_better = switch.is_none() || map.values.contains_key(&ChartField::Replicas);
            if let Some(found) = workloads
                .get_mut(&map.name)
                .filter(|own| is_better && own.count().is_none())
            {
                (found.map, found.companion) = (map, switch.cloned());
            }
        }
    }
    for found in workloads.values_mut() {
        // A chart that takes no second replica has no count to offer.
        let at_two = found.count().map(|key| (key, 2.into()));
        let with_companion = found.companion.clone().map(|key| (key, true.into()));
        if prober
            .try_with(at_two.clone().into_iter().chain(with_companion))
            .is_none()
        {
            found.map.values.remove(&ChartField::Replicas);
        } else {
            prober
                .given
                .extend(at_two.map(|(key, count)| (key.into(), count)));
        }
    }
    let unaided = explanations(&prober.render_given()?);
    for switch in &switches {
        let aided = prober
            .try_with([(switch.clone(), true.into())])
            .map(|render| explanations(&render))
            .unwrap_or_default();
        for (name, found) in workloads
            .iter_mut()
            .filter(|(_, found)| found.companion.is_none())
        {
            let is_lifted = role(&unaided, name) == Some(Role::Hold)
                && role(&aided, name) == Some(Role::Controller);
            found.companion = is_lifted.then(|| switch.clone());
        }
    }
    for companion in workloads
        .values()
        .filter_map(|found| found.companion.as_ref())
    {
        prober.given.push((companion.clone().into(), true.into()));
    }
    let scaled = prober.render_given()?;
    for (name, explanation) in explanations(&scaled) {
        workloads.entry(name).and_modify(|found| {
            found.explanation =
                Some(explanation).filter(|explanation| explanation.basis != Basis::Assumed);
        });
    }
    Ok(scaled)
}

fn explanations(render: &Render) -> BTreeMap<String, Explanation> {
    let documents: Vec<_> = render.objects.iter().map(Value::to_yaml).collect();
    let review = Transformer::new().review([Source::new(documents.join("\n---\n"))]);
    review
        .into_iter()
        .flat_map(|review| review.workloads)
        .map(|workload| (workload.resource.name.clone(), workload))
        .collect()
}

fn role(explanations: &BTreeMap<String, Explanation>, name: &str) -> Option<Role> {
    explanations.get(name).map(|explanation| explanation.role)
}

fn autoscaler(prober: &Prober<'_>, name: &str) -> Option<ChartAutoscaler> {
    prober
        .named(&["autoscaling", "hpa", "autoscaler"])
        .into_iter()
        .find_map(|key| {
            let default = |field| prober.default_of(&join(&key, field)).cloned();
            let enabled = default("enabled")?;
            // Where the values leave a bound empty, the template may have a default of its own.
            let bound = |field| {
                let rendered = || {
                    let render = prober.try_with([(join(&key, "enabled"), true.into())])?;
                    let mut all = render.of_kind(&["HorizontalPodAutoscaler"]);
                    let own =
                        all.find(|hpa| text(hpa, &["spec", "scaleTargetRef", "name"]) == name)?;
                    own.at(["spec", field]).cloned()
                };
                let count = |value: Value| value.read().ok().map(Count::Fixed);
                let stated = count(default(field)?);
                Some(
                    stated
                        .or_else(|| count(rendered()?))
                        .unwrap_or(Count::Fixed(1)),
                )
            };
            let (floor, ceiling) = (bound("minReplicas")?, bound("maxReplicas")?);
            let changes = [
                ("enabled", true.into()),
                ("minReplicas", 7.into()),
                ("maxReplicas", 9.into()),
            ];
            let render =
                prober.try_with(changes.map(|(field, value)| (join(&key, field), value)))?;
            let is_its_own = |hpa: &Value| {
                text(hpa, &["spec", "scaleTargetRef", "name"]) == name
                    && text(hpa, &["spec", "minReplicas"]) == "7"
            };

            render
                .of_kind(&["HorizontalPodAutoscaler"])
                .any(is_its_own)
                .then(|| ChartAutoscaler {
                    value: key.clone().into(),
                    floor: None,
                    enabled: enabled.read().unwrap_or_default(),
                    min_replicas: floor,
                    max_replicas: ceiling,
                })
        })
}

/// Flips each likely switch alone, to see whether it removes a workload, puts it on the host's
/// network, or makes a second copy unsafe.
fn flip_switches(
    prober: &Prober<'_>,
    scaled: &Render,
    counts: &[Key],
    workloads: &mut BTreeMap<String, Discovered>,
) {
    let is_above_a_count = |key: &str| {
        counts.iter().any(|count| {
            parent(key).is_empty()
                || count
                    .to_lowercase()
                    .starts_with(&format!("{}.", parent(key)))
        })
    };
    let switches = prober.keys(|key, default| {
        let enables =
            (last(key).starts_with("create") || last(key) == "enabled") && is_above_a_count(key);
        default.read::<bool>().is_ok()
            && *default != Value::Null
            && (enables
                || ["hostnetwork", "persist", "networking.enabled"]
                    .iter()
                    .any(|word| key.contains(word)))
    });
    let before = explanations(scaled);
    for key in switches {
        let default = prober.default_of(&key).cloned().unwrap_or_default();
        let was_on = prober.is_on(&key);

        let condition = |is_met_when_on: bool| Condition {
            value: key.clone().into(),
            default: Some(default.clone())
                .filter(|own| *own == true.into())
                .unwrap_or_default(),
            among: Vec::new(),
            contains: None,
            not: !is_met_when_on,
            because: None,
        };
        let Some(render) = prober.try_with([(key.clone(), (!was_on).into())]) else {
            // Another workload depends on this one, so it cannot be switched off alone.
            let is_inside = |found: &&mut Discovered| {
                found
                    .count()
                    .is_some_and(|count| count.starts_with(&format!("{}.", parent(&key))))
            };
            for found in workloads
                .values_mut()
                .filter(is_inside)
                .filter(|_| was_on && last(&key) == "enabled")
            {
                found.when.push(condition(true));
            }
            continue;
        };
        let after = explanations(&render);
        for (name, found) in workloads.iter_mut() {
            let on_host = |render: &Render| {
                prober::workload(render, name)
                    .and_then(|workload| describe::read(ChartField::HostNetwork, workload))
                    == Some(&true.into())
            };
            if prober::workload(&render, name).is_none() {
                found.when.push(condition(was_on));
            } else if role(&after, name) == Some(Role::Hold)
                && role(&before, name) != Some(Role::Hold)
            {
                let mut condition = condition(!was_on);
                let fact = after
                    .get(name)
                    .and_then(|explanation| explanation.evidence.first())
                    .cloned()
                    .unwrap_or_default();
                condition.because = Some(format!("with `{key}: {}` {fact}", !was_on));
                found.hold_if.push(condition);
            } else if on_host(&render) != was_on && on_host(scaled) == was_on {
                found
                    .map
                    .values
                    .entry(ChartField::HostNetwork)
                    .or_insert(key.clone().into());
            }
        }
    }
}
