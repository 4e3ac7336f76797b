//! Values that look like they make a workload available, and that the chart does not read.

use super::values::Values;
use crate::policy::chart_map::{ChartField, ChartMap, ValuePath};

const COUNT_KEYS: [&str; 2] = ["replicaCount", "replicas"];

#[derive(Clone)]
pub(crate) struct DeadValue {
    pub(crate) value: ValuePath,
    /// The values that do what it seems meant to.
    pub(crate) instead: Vec<ValuePath>,
}

/// The counts that a map shows to be unread. Only keys on the way to a real count are looked at,
/// since any other may be a subchart's.
pub(super) fn dead_counts(map: &ChartMap, values: &Values) -> Vec<DeadValue> {
    let counts = map
        .workloads
        .iter()
        .map(|own| own.values.get(&ChartField::Replicas));
    // What a map has not found may be the count of a workload.
    let Some(counts) = counts.collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let dead = values.leaves().into_iter().filter_map(|leaf| {
        let (key, parents) = leaf.path.split_last()?;
        let value = ValuePath::from(leaf.path.join("."));
        let is_below = |count: &&&ValuePath| {
            count.keys().count() > parents.len() && count.keys().zip(parents).all(|(a, b)| a == b)
        };
        let instead: Vec<_> = counts
            .iter()
            .filter(is_below)
            .map(|own| (*own).clone())
            .collect();
        (COUNT_KEYS.contains(&key.as_str())
            && leaf.value.as_text().is_some()
            && !counts.contains(&&value)
            && !instead.is_empty())
        .then_some(DeadValue { value, instead })
    });
    dead.collect()
}
