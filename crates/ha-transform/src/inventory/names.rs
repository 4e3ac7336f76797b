//! Names for generated resources.
//!
//! Every workload is given them whether or not it gets the resource, so that no name depends on
//! the policy.

use std::borrow::Cow;

use compact_str::CompactString;
use foldhash::HashMap;
use kustomize_krm::Resource;
use smallvec::SmallVec;

use super::{Generated, Workload};
use crate::kube::may_share_namespace;
use crate::source::Sources;

const LONGEST_NAME: usize = 253;

/// The names that are in use for one kind, each with its namespaces in order.
struct Taken<'m>(HashMap<CompactString, SmallVec<[Option<&'m str>; 1]>>);

impl<'m> Taken<'m> {
    fn of(kind: &str, sources: &'m Sources<'m>) -> Self {
        let mut names = HashMap::<_, SmallVec<_>>::default();
        let local = sources
            .manifests
            .resources()
            .filter(|own| own.is_local_config());
        let all = sources
            .deployed()
            .chain(local)
            .filter(|own| own.kind() == kind);
        for resource in all.filter(|own| sources.declaration(*own).shows_whole_pod()) {
            let namespaces = names.entry(resource.name().into()).or_default();
            namespaces.push(resource.namespace());
        }
        for namespaces in names.values_mut() {
            namespaces.sort_unstable();
        }
        Self(names)
    }

    fn reserve(&mut self, name: &str, namespace: Option<&'m str>) {
        let namespaces = self.0.entry(name.into()).or_default();
        namespaces.push(namespace);
        namespaces.sort_unstable();
    }

    fn has(&self, name: &str, namespace: Option<&str>) -> bool {
        let mut namespaces = self.0.get(name).into_iter().flatten();
        namespaces.any(|own| may_share_namespace(*own, namespace))
    }

    fn claim(&mut self, name: &str, namespace: Option<&'m str>) -> bool {
        let namespaces = self.0.entry(name.into()).or_default();
        // A missing namespace may equal any, and sorts first.
        if namespaces
            .first()
            .is_some_and(|first| first.is_none() || namespace.is_none())
        {
            return false;
        }
        let Err(place) = namespaces.binary_search(&namespace) else {
            return false;
        };
        namespaces.insert(place, namespace);
        true
    }

    /// The workload's name with `suffix`, and then with a number too, until one is free.
    fn claim_suffixed(&mut self, workload: Resource<'m>, suffix: &str) -> String {
        let suffixes = std::iter::once(suffix.to_owned())
            .chain((2..=u32::MAX).map(|n| format!("{suffix}-{n}")));
        let mut names = suffixes.map(|suffix| {
            let name = &*stem_of(workload);
            let excess = name.char_indices().nth(LONGEST_NAME - suffix.len());
            let stem = excess.map_or(name, |(at, _)| &name[..at]);
            [stem.trim_end_matches('.'), &suffix].concat()
        });
        names
            .find(|name| self.claim(name, workload.namespace()))
            .unwrap_or_default()
    }
}

/// One of several workloads in a custom resource has a slash in its name.
fn stem_of(workload: Resource<'_>) -> Cow<'_, str> {
    match workload.name() {
        name if name.contains('/') => name.replace('/', "-").into(),
        name => name.into(),
    }
}

pub(super) fn assign<'m>(sources: &'m Sources<'m>, workloads: &mut [Workload<'m>]) {
    let (mut budgets, mut policies) = (
        Taken::of("PodDisruptionBudget", sources),
        Taken::of("NetworkPolicy", sources),
    );
    let mut reserved = Taken(HashMap::default());
    for (name, namespace) in sources.reserved_budget_names() {
        budgets.reserve(name, namespace);
        reserved.reserve(name, namespace);
    }
    for workload in &mut *workloads {
        let is_displaced =
            |own: &mut Generated<'m>| reserved.has(own.resource.name(), own.resource.namespace());
        workload.displaced_budget = workload
            .generated_budget
            .take_if(is_displaced)
            .map(|own| own.resource);
    }
    let mut workloads: Vec<_> = workloads.iter_mut().collect();
    workloads.sort_by_key(|workload| workload.kind);
    for workload in &mut workloads {
        let (name, namespace) = (&*stem_of(workload.resource), workload.resource.namespace());
        let existing = workload
            .generated_budget
            .as_ref()
            .map(|budget| budget.resource.name());
        let name = existing.or_else(|| budgets.claim(name, namespace).then_some(name));
        name.unwrap_or_default()
            .clone_into(&mut workload.budget_name);
    }
    for workload in workloads {
        if workload.budget_name.is_empty() {
            workload.budget_name = budgets.claim_suffixed(workload.resource, "-ha");
        }
        workload.peer_policy_name = match workload.peer_policy {
            Some(existing) => existing.name().to_owned(),
            None => policies.claim_suffixed(workload.resource, "-peers"),
        };
    }
}
