//! The resource maps that come with the tool. Those of a group are read when they are first needed.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use kustomize_krm::{Error, Manifests, Source, Value};

use crate::policy::resource_map::ResourceMap;

#[derive(Default)]
struct Group {
    documents: Vec<Value>,
    maps: OnceLock<Vec<ResourceMap>>,
}

/// A test checks that each of them loads.
pub(super) fn maps_of(group: &str) -> &'static [ResourceMap] {
    static GROUPS: LazyLock<HashMap<String, Group>> =
        LazyLock::new(|| by_group().unwrap_or_default());
    GROUPS.get(group).map_or(&[], |group| {
        group.maps.get_or_init(|| {
            let documents = group.documents.iter();
            documents
                .filter_map(|own| ResourceMap::of_document(own).ok())
                .collect()
        })
    })
}

/// Whether the operator of this kind moves the leader off a cordoned node, and lifts its own budget
/// for that, as long as another member is left.
pub(crate) fn hands_over(group: &str, kind: &str) -> bool {
    let maps = maps_of(group).iter().filter(|own| own.kind == kind);
    let mut budgets = maps
        .flat_map(|own| &own.workloads)
        .flat_map(|own| &own.budget);
    budgets.any(|own| own.keeps_last)
}

fn by_group() -> Result<HashMap<String, Group>, Error> {
    let mut groups = HashMap::<_, Group>::new();
    for map in Manifests::parse([Source::new(include_str!("maps.yaml"))])?.resources() {
        let name = map.text(&["spec", "group"]).unwrap_or_default();
        groups
            .entry(name.to_owned())
            .or_default()
            .documents
            .push(map.value());
    }
    Ok(groups)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_map_loads_and_says_why() {
        let groups = by_group().unwrap();
        assert!(!groups.is_empty());
        for document in groups.values().flat_map(|group| &group.documents) {
            let map = ResourceMap::of_document(document).unwrap();
            for workload in &map.workloads {
                let mut rows = workload.cases.iter().chain([workload]);
                assert!(
                    rows.all(|own| own.copy.is_none() || own.because.is_some()),
                    "{}",
                    map.kind
                );
                assert!(
                    workload.source.as_ref().unwrap().starts_with("https://"),
                    "{}",
                    map.kind
                );
            }
        }
    }
}
