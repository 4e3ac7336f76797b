//! What a release's values say against a second copy of one of its workloads.

use std::sync::Arc;

use super::values::Values;
use crate::kube::Count;
use crate::policy::Policy;
use crate::policy::chart_map::{ChartField, MappedRole, ValuePath, WorkloadMap};
use crate::software::{ConfigEntry, Election};

pub(crate) struct HoldReason {
    pub(crate) fact: String,
    pub(crate) remedy: Option<String>,
    pub(crate) value: Option<ValuePath>,
}

pub(super) fn hold_reasons(
    map: &WorkloadMap,
    neighbours: &[Arc<WorkloadMap>],
    values: &Values,
    policy: &Policy,
) -> Vec<HoldReason> {
    let held = map
        .hold_if
        .iter()
        .filter(|condition| values.meet(condition, policy) != Some(false));
    let mut hold_reasons: Vec<_> = held
        .map(|condition| HoldReason {
            fact: condition
                .because
                .clone()
                .unwrap_or_else(|| format!("`{}` makes a second copy unsafe", condition.value)),
            remedy: None,
            value: Some(condition.value.clone()),
        })
        .collect();

    hold_reasons.dedup_by(|a, b| a.fact == b.fact);

    // A companion is written along with a count, but never over the author's own word.
    let count = map
        .values
        .get(&ChartField::Replicas)
        .and_then(|path| values.get(path)?.read::<Count>().ok());
    let runs_several = count.is_some_and(|count| policy.resolve(count).resolved() != Some(1));
    for (path, needed) in &map.companions {
        if values.get(path).map_or(runs_several, |own| own != needed) {
            let needed = needed.as_text().unwrap_or("its setting");
            let fact = format!("several copies need `{path}` to be {needed}");
            hold_reasons.push(HoldReason {
                fact,
                remedy: Some(format!("set `{path}` to {needed}")),
                value: Some(path.clone()),
            });
        }
    }

    if map.role == Some(MappedRole::Controller) {
        hold_reasons.extend(
            election_off(map, values, neighbours).map(|value| HoldReason {
                fact: format!("`{value}` switches leader election off"),
                remedy: Some("switch it on".into()),
                value: Some(value),
            }),
        );
    }
    hold_reasons
}

/// Values under the key of another workload say nothing of this one.
fn election_off(
    map: &WorkloadMap,
    values: &Values,
    neighbours: &[Arc<WorkloadMap>],
) -> Option<ValuePath> {
    let section = |map: &WorkloadMap| {
        let mut keys = map.values.get(&ChartField::Replicas)?.keys();
        keys.next()
            .filter(|_| keys.next().is_some())
            .map(str::to_owned)
    };
    let others = neighbours.iter().filter_map(|other| section(other));
    let others: Vec<_> = others
        .filter(|other| Some(other) != section(map).as_ref())
        .collect();
    // The top level is that of the workload which has no key.
    let has_own_key = section(map).filter(|_| {
        neighbours
            .iter()
            .any(|own| own.values.contains_key(&ChartField::Replicas) && section(own).is_none())
    });
    let is_its_own = |key: &String| match &has_own_key {
        Some(own) => key == own || key == "global",
        None => !others.contains(key),
    };
    let mut leaves = values.leaves().into_iter();
    let off = leaves.find(|leaf| {
        let mut settings = Vec::new();
        ConfigEntry::flatten(&leaf.path.join("."), &leaf.value, &mut settings);
        // Unlike a program's config, an empty mapping leaves the chart's defaults.
        !leaf.value.is_blank()
            && leaf.path.first().is_some_and(is_its_own)
            && (settings.iter()).any(|own| Election::of(&own.as_parameter()) == Some(Election::Off))
    })?;
    Some(off.path.join(".").into())
}
