//! Recognising the resources that an earlier run generated for a workload.

use kustomize_krm::{Reference, Resource};

use super::{Catalog, Workload};
use crate::kube::Labels;
use crate::policy::GENERATED_FOR;
use crate::record::{Draft, Recorded};
use crate::report::Part;
use crate::source::{Scope, WriteBlocker, split_owner_mark};

impl Workload<'_> {
    /// How a generated resource names it: as its file does, since a build renames no annotation.
    pub(crate) fn owner_mark(&self) -> String {
        format!(
            "{}{}/{}",
            self.declaration.owner_prefix(),
            self.resource.kind(),
            self.resource.origin().unwrap_or(self.resource).name()
        )
    }
}

/// The position of the workload for which `resource` is to be planned afresh: it was generated for
/// that, and nobody has edited it, or it no longer selects that workload's pods at all.
pub(super) fn reclaimable<'m>(
    catalog: &Catalog<'m>,
    scope: &Scope<'m>,
    workloads: &[Workload<'m>],
    resource: Resource<'m>,
    selected: &[Resource<'m>],
) -> Option<usize> {
    let (prefix, mark) = split_owner_mark(resource.annotation(GENERATED_FOR)?);
    let position = owner(catalog, resource, mark, selected)?;
    let owner = workloads.get(position).filter(|owner| {
        owner.off_limits.is_none()
            && owner.declaration.owner_prefix() == prefix
            && (owner.blockers.get(&Part::Budget))
                .is_none_or(|blocker| *blocker == WriteBlocker::NamespaceMissing)
    })?;

    let draft = Draft::open(resource, Recorded::SET_ASIDE, &owner.selector);
    let is_unedited = draft.is_ok_and(|draft| draft.kept().next().is_none());
    (scope.is_changeable(resource) && (is_unedited || !selected.contains(&owner.resource)))
        .then_some(position)
}

/// kustomize renames both but not the annotation, so what it selects counts for more than the name.
fn owner<'m>(
    catalog: &Catalog<'m>,
    generated: Resource<'m>,
    mark: &str,
    selected: &[Resource<'m>],
) -> Option<usize> {
    let (kind, name) = mark.split_once('/')?;
    let namespace = generated.namespace();
    let workloads_named = |name| {
        let mut all = (catalog.names).resolve(generated, Reference::new(kind, namespace, name));
        // A custom resource has the name of the manifest that stands for its workload.
        all.retain(|own| catalog.position(*own).is_some());
        all
    };
    let named = workloads_named(name);
    let of_kind = || selected.iter().filter(|resource| resource.kind() == kind);
    let only = |mut candidates: Vec<&Resource<'m>>| {
        candidates.pop().copied().filter(|_| candidates.is_empty())
    };
    // After a finished build, only the old name within the new one is left of the renaming.
    let is_namesake =
        |resource: &&Resource<'_>| generated.name() != name && resource.name().contains(name);
    let is_written_so = |own: &&Resource<'_>| own.origin().is_some_and(|own| own.name() == name);
    // A render is read alike whether or not it still has the names from the middle of its build.
    let is_named =
        |own: &&Resource<'_>| named.contains(own) && (own.origin().is_none() || own.name() == name);
    let owner = only(of_kind().filter(is_written_so).collect())
        .or_else(|| only(of_kind().filter(is_named).collect()))
        .or_else(|| only(of_kind().filter(is_namesake).collect()))
        // A person has renamed the workload, which still has the selector that this was given. Its
        // record would be no sign, since a first run may write one.
        .or_else(|| {
            let labels = |own: Resource<'_>, key| {
                own.get(&["spec", key, "matchLabels"]).read::<Labels>().ok()
            };
            let key = if generated.kind() == "NetworkPolicy" {
                "podSelector"
            } else {
                "selector"
            };
            let has_its_labels =
                |own: &Resource<'_>| labels(*own, "selector") == labels(generated, key);
            only(of_kind().collect()).filter(|sole| named.is_empty() && has_its_labels(sole))
        })
        .or_else(|| {
            only(
                named
                    .iter()
                    .filter(|r| selected.is_empty() && r.namespace() == namespace)
                    .collect(),
            )
        })
        // A build has renamed both, and with that the labels that an operator gives its pods.
        .or_else(|| {
            let is_stranded = selected.is_empty() && named.is_empty();
            only(workloads_named(generated.name()).iter().collect()).filter(|_| is_stranded)
        })?;
    catalog.position(owner)
}
