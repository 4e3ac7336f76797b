//! What the policy's entries are held against, which for a repository is all of its builds.

use std::collections::BTreeSet;

use crate::inventory::{Inventory, Uninspected, Unreadable, Workload};
use crate::policy::Policy;

/// What the entries of one policy have met. It grows with the workloads, and not with the entries.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matches {
    /// The positions of those that match something.
    pub(super) entries: BTreeSet<usize>,
    /// Of all that an entry could have matched.
    pub(super) names: Vec<String>,
    /// The name and kind of each that only an entry with its kind may declare a role for.
    pub(super) guarded: Vec<(String, String)>,
}

impl Matches {
    pub(crate) fn new(inventory: &Inventory<'_>, policy: &Policy) -> Self {
        if policy.entries().is_empty() {
            return Self::default();
        }
        let unreadable = inventory.unreadable.iter().map(Unreadable::resource);
        // A `skip` for these says that they are known, and lets a drill go on without them.
        let hidden = (inventory.uninspected.iter())
            .filter(|(resource, kind)| *kind != Uninspected::NoReplicas && policy.skips(*resource));
        let others = unreadable.chain(hidden.map(|(resource, _)| *resource));
        let workloads = inventory.workloads.iter();
        let entries = (workloads.clone().flat_map(|own| own.entries(policy)))
            .chain(others.clone().flat_map(|own| policy.entries_for(own)));
        let sources = inventory.sources;
        let charts = (inventory.uninspected.iter()).filter(|(_, kind)| *kind == Uninspected::Chart);
        let may_match = policy.entries().iter().enumerate().filter(|(_, entry)| {
            let is_target = |own| sources.declaration(own).is_target(&entry.target);
            // `rules` are also for what is no workload, such as a budget or a kustomization.
            let is_for_others = entry.sets_rules() && sources.deployed().any(is_target);
            is_for_others
                || (!entry.singles_out() && entry.target.is_only_a_path())
                || charts
                    .clone()
                    .any(|(own, _)| entry.target.names_release(*own))
        });
        let entries = entries.chain(may_match);
        let operated = workloads
            .clone()
            .filter_map(|own| own.declaration.operated());
        let guarded = operated
            .filter(|own| own.outline().is_guarded())
            .map(|own| own.holder);
        let all = workloads.flat_map(Workload::identities).chain(others);
        Self {
            entries: entries.map(|(position, _)| position).collect(),
            guarded: guarded
                .map(|own| (own.name().into(), own.kind().into()))
                .collect(),
            names: all.map(|resource| resource.name().to_owned()).collect(),
        }
    }

    /// Adds what the same policy has met in another build.
    pub(crate) fn extend(&mut self, other: Self) {
        self.entries.extend(other.entries);
        self.names.extend(other.names);
        self.guarded.extend(other.guarded);
    }
}

#[cfg(test)]
mod tests {
    use kustomize_krm::{Manifests, Source};

    use super::*;
    use crate::rules::{PolicyContext, judge_policy};
    use crate::source::{Scope, Sources};

    fn of_build(name: &str, policy: &Policy) -> Matches {
        let text = format!("apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}");
        let manifests = Manifests::parse([Source::new(text)]).unwrap();
        let scope = Scope::new(&manifests, Some(policy)).unwrap();
        let sources = Sources::read(&manifests, &scope, &[]).unwrap();
        Matches::new(&Inventory::new(&sources, &scope), policy)
    }

    #[test]
    fn an_entry_is_unmatched_only_if_no_build_has_its_target() {
        let entries =
            ["web", "search", "serch"].map(|name| format!("{{target: {{name: {name}}}}}"));
        let policy: Policy =
            serde_yaml::from_str(&format!("workloads: [{}]", entries.join(","))).unwrap();
        let mut matches = of_build("search", &policy);
        matches.extend(of_build("web", &policy));
        let findings = judge_policy(&PolicyContext {
            policy: &policy,
            matches: &matches,
            now: None,
        });
        let remedies: Vec<_> = findings.iter().map(|finding| &finding.remedy).collect();
        assert_eq!(remedies, ["check the name, which is close to `search`"]);
    }
}
