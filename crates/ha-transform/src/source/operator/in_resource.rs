//! What the later layers ask about a workload of a custom resource.

use kustomize_krm::{Path, Resource};

use super::custom::Custom;
use super::outline::Outline;
use super::reader::Holder;
use crate::kube::{Label, Selector, WorkloadKind, may_share_namespace};
use crate::policy::Target;
use crate::policy::resource_map::{Field, Makes, SecondCopy, Writable};
use crate::record::{ManagedField, Recorded};
use crate::report::Part;
use crate::source::{Declaration, Place, Sources, WriteBlocker, WriteBlockers};

/// A manifest that stands for something which an operator makes, with where it comes from.
#[derive(Clone, Copy)]
pub(crate) struct InResource<'m> {
    pub(in crate::source) resource: Resource<'m>,
    /// The custom resource.
    pub(crate) holder: Resource<'m>,
    pub(super) custom: &'m Custom<'m>,
    /// The position of its outline.
    pub(super) position: usize,
    pub(super) sources: &'m Sources<'m>,
}

/// Locations and names.
impl<'m> InResource<'m> {
    pub(crate) fn outline(self) -> &'m Outline {
        &self.custom.outlines[self.position]
    }

    /// Where the custom resource itself is declared.
    pub(in crate::source) fn outer(self) -> Declaration<'m> {
        self.sources.declaration(self.holder)
    }

    pub(crate) fn is_rendered(self) -> bool {
        self.outer().written() != self.holder
    }

    /// Whether it is the workload, and not its autoscaler or budget.
    fn is_workload(self) -> bool {
        self.resource.group() == self.holder.group()
    }

    /// The manifests of its workload, autoscaler and budget, in that order.
    pub(in crate::source) fn siblings(self) -> impl Iterator<Item = Resource<'m>> {
        let all = self.custom.resources().zip(&self.custom.owners);
        all.filter_map(move |(resource, owner)| (*owner == self.position).then_some(resource))
    }

    pub(in crate::source) fn name(self) -> Option<String> {
        if self.is_rendered() {
            let workload = self.siblings().next()?;
            return Some(format!("{} {}", workload.kind(), workload.name()));
        }
        self.outline().name.clone()
    }

    /// The resource and the field that stand for a field of this manifest, if the map has one.
    pub(in crate::source) fn site(self, field: &Path) -> Option<(Resource<'m>, Path)> {
        let outline = self.outline();
        let claims = Path::new(["spec", "volumeClaimTemplates"]);
        let is_in_claim = |index: &usize| {
            field
                .rebased(&claims.clone().index(*index), field)
                .is_some()
        };
        if let Some(index) = (0..outline.claims.len()).find(is_in_claim) {
            return Some((self.holder, outline.claims[index].class_path.clone()));
        }
        let is_budget = self.resource.kind() == "PodDisruptionBudget";
        let sites = (outline.sites.iter()).filter(|(own, _)| (**own == Field::Budget) == is_budget);
        let holding = sites.filter_map(|(own, site)| {
            let keys = own.keys();
            Some((
                keys.len(),
                site.holder,
                field.rebased(&Path::new(keys), &site.path)?,
            ))
        });
        match holding.max_by_key(|(depth, ..)| *depth)? {
            (_, Holder::Own, path) => Some((self.holder, path)),
            (_, Holder::Parent, path) => Some((self.sources.resolve(self.custom.parent?)?, path)),
        }
    }

    /// What has no field of its own is placed at the count.
    pub(in crate::source) fn place(self, field: &Path) -> Place {
        let outline = self.outline();
        let (holder, path) = match self.site(field) {
            Some(site) => site,
            None if field.is_empty() => (self.holder, outline.home.clone()),
            None => (self.holder, outline.count_path()),
        };
        Place {
            workload: self
                .name()
                .filter(|_| holder == self.holder || self.is_rendered()),
            ..self.sources.declaration(holder).place(path)
        }
    }

    pub(in crate::source) fn is_target(self, target: &Target) -> bool {
        let outer = self.outer();
        outer.is_target(target)
            || match outer.release_name() {
                Some(release) => target.matches_in_release(self.resource, outer.written(), release),
                None => target.matches_within(self.resource, self.holder),
            }
    }
}

/// What is known of the workload.
impl<'m> InResource<'m> {
    /// The built-in kind whose labels its pods get.
    pub(in crate::source) fn controller_kind(self) -> &'m str {
        match self.outline().map.makes.unwrap_or_default() {
            _ if !self.is_workload() => self.resource.kind(),
            Makes::Pods => "ReplicaSet",
            Makes::Deployment => "Deployment",
            Makes::StatefulSet => "StatefulSet",
            Makes::DaemonSet => "DaemonSet",
        }
    }

    pub(in crate::source) fn kind(self) -> Option<WorkloadKind> {
        match self.outline().map.makes.unwrap_or_default() {
            _ if !self.is_workload() => None,
            Makes::Pods => Some(WorkloadKind::Custom),
            Makes::Deployment => Some(WorkloadKind::Deployment),
            Makes::StatefulSet => Some(WorkloadKind::StatefulSet),
            Makes::DaemonSet => None,
        }
    }

    pub(in crate::source) fn shows_whole_pod(self) -> bool {
        self.is_workload() && self.outline().has_template()
    }

    /// A label of its pods whose value cannot be known.
    pub(crate) fn open_label(self, key: &str) -> Option<Label<'m>> {
        let prefix = self.outline().open_labels.get(key)?;
        Some(Label::Generated { prefix })
    }

    /// Picks the pods that are members of the same set as its own.
    pub(crate) fn peers(self) -> Option<&'m Selector> {
        self.outline().peers.as_ref()
    }

    /// Whether each of several pods has a copy of what the others hold.
    pub(crate) fn replicates_data(self) -> bool {
        self.outline().copy().is_some_and(SecondCopy::holds_data)
    }

    /// Whether a budget for it is the operator's to make, even if that is switched off.
    pub(crate) fn has_own_budget(self) -> bool {
        let map = &self.outline().map;
        map.budget.is_some() || map.fields.contains_key(&Field::Budget)
    }

    /// An operator that has a switch for the budget may run the pods in a namespace of its own.
    pub(crate) fn may_run_in(self, namespace: Option<&str>) -> bool {
        self.can_write(Writable::Budget) || may_share_namespace(namespace, self.holder.namespace())
    }

    /// Whether `other` only stands for what an operator makes, for this workload or another.
    pub(crate) fn is_made_by_operator(self, other: Resource<'m>) -> bool {
        self.sources.in_resource(other).is_some()
    }

    /// The workload that the operator's budget is for, unless it is for several.
    pub(crate) fn only_one_under_budget(self) -> Option<Resource<'m>> {
        self.siblings()
            .next()
            .filter(|_| self.outline().shared_budget().is_none())
    }

    pub(crate) fn budget_keeps_last(self) -> bool {
        self.outline()
            .map
            .budget
            .as_ref()
            .is_some_and(|own| own.keeps_last)
    }

    pub(crate) fn budget_advice(self) -> Option<&'m str> {
        self.outline().map.budget.as_ref()?.advice.as_deref()
    }
}

/// What can be written.
impl<'m> InResource<'m> {
    pub(in crate::source) fn can_write(self, what: Writable) -> bool {
        self.outline().can_write(what)
    }

    pub(in crate::source) fn fixed_count(self) -> Option<&'m str> {
        let outline = self.outline();
        let because = outline
            .map
            .because
            .as_deref()
            .filter(|_| outline.is_guarded());
        (!self.can_write(Writable::Replicas)).then(|| match outline.copy() {
            Some(SecondCopy::Voter) => "a quorum's count is never changed",
            _ if outline.undefined.contains(&Writable::Replicas) => {
                "its CustomResourceDefinition has no field for the count"
            }
            _ => because.unwrap_or("its map does not let the count be written"),
        })
    }

    /// Only a Deployment's or a StatefulSet's fields are looked for in a chart's values.
    pub(in crate::source) fn blockers(self) -> WriteBlockers {
        let cause = "a chart renders it";
        let is_alone = self.outline().count().and_then(|own| own.resolved()) < Some(2);
        let blocker = |part| match part {
            Part::Spread | Part::Budget if is_alone => WriteBlocker::Unwritable(cause.into()),
            Part::Rollout => WriteBlocker::Unwritable(cause.into()),
            _ => WriteBlocker::Refused {
                cause: cause.into(),
                remedy: "set it in the release's values",
            },
        };
        let parts = Part::ALL.into_iter().filter(|_| self.is_rendered());
        parts.map(|part| (part, blocker(part))).collect()
    }

    pub(crate) fn recorded(self) -> Recorded {
        self.custom.recorded
    }

    pub(in crate::source) fn kept(self) -> &'m [ManagedField] {
        &self.custom.kept[self.position]
    }
}
