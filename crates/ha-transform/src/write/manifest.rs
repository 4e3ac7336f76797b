//! The writer for a workload that is in the input as a manifest.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use kustomize_krm::{Error, Resource, Value};

use super::{Rewrite, StaleFix, Written, fields, generated};
use crate::plan::{Intent, Plan};
use crate::policy::APPLIED;
use crate::record::{Draft, Recorded, WriteEffect};

/// Other writers call it too, with the intents that are for the resources beside their own.
pub(super) fn write<'i, 'm: 'i>(
    plan: &Plan<'_, 'm>,
    intents: impl IntoIterator<Item = &'i Intent<'m>>,
) -> Result<Written<'m>, Error> {
    let workload = plan.subject.workload;
    let mut written = Written::default();
    let mut drafts = Drafts {
        plan,
        open: BTreeMap::new(),
    };
    // What has a record is rewritten even if nothing is wanted of it now.
    let autoscalers = workload
        .autoscalers
        .iter()
        .chain(&workload.count_owner)
        .filter(|a| a.off_limits.is_none())
        .map(|a| a.resource);
    let budgets = plan
        .subject
        .inventory
        .budgets_of(workload)
        .filter(|b| b.is_editable)
        .map(|b| b.resource);
    for resource in [workload.resource]
        .into_iter()
        .chain(autoscalers)
        .chain(budgets)
    {
        if resource.annotation(APPLIED).is_some() {
            drafts.of(resource)?;
        }
    }

    let (mut budget, mut peers) = (
        workload
            .generated_budget
            .as_ref()
            .map(|budget| budget.resource),
        workload.peer_policy,
    );
    for intent in intents {
        let effect = match intent {
            Intent::RemoveAutoscaler(resource) | Intent::RemoveBudget(resource) => {
                drafts.open.remove(resource);
                written.rewrites.push(Rewrite::Remove(*resource));
                WriteEffect::New
            }
            Intent::GenerateBudget(new) => written.generate(
                generated::budget(workload, new),
                budget.take(),
                workload.declaration.written(),
            ),
            Intent::AdmitPeers(new) => written.generate(
                generated::peer_policy(workload, new),
                peers.take(),
                workload.declaration.written(),
            ),
            _ => {
                let draft = drafts.of(fields::edited_resource(intent, workload))?;
                let assignments = fields::assignments(intent, workload, draft.value());
                let effects = assignments
                    .into_iter()
                    .map(|(field, value)| draft.set(field, value));
                effects.max().unwrap_or(WriteEffect::Repeat)
            }
        };
        written
            .new
            .extend((effect == WriteEffect::New).then(|| intent.clone()));
    }
    for unwanted in budget
        .into_iter()
        .chain(peers)
        .chain(workload.displaced_budget)
    {
        written.rewrites.push(Rewrite::Remove(unwanted));
        written.stale.push((unwanted, StaleFix::Removed));
    }

    // One that is just as planned has no rewrite yet.
    let generated =
        (workload.generated_budget.iter().map(|own| own.resource)).chain(workload.peer_policy);
    for resource in generated.filter(|_| plan.disowns()) {
        if written.stale.iter().all(|(own, _)| *own != resource) && !written.removes(resource) {
            written
                .rewrites
                .push(Rewrite::Replace(resource, resource.value()));
        }
    }

    let is_given_up = plan.is_skipped() && workload.recorded == Recorded::SET_ASIDE;
    for (resource, mut draft) in drafts.open {
        if is_given_up {
            draft.forget();
        }
        written.revisions.extend(
            draft
                .revisions()
                .into_iter()
                .map(|revision| (resource, revision)),
        );
        written
            .rewrites
            .push(Rewrite::Replace(resource, draft.into_value()));
    }
    Ok(written)
}

impl<'m> Written<'m> {
    fn removes(&self, resource: Resource<'m>) -> bool {
        (self.rewrites.iter()).any(|own| matches!(own, Rewrite::Remove(own) if *own == resource))
    }

    fn generate(
        &mut self,
        manifest: Value,
        existing: Option<Resource<'m>>,
        workload: Resource<'m>,
    ) -> WriteEffect {
        let Some(existing) = existing else {
            self.rewrites.push(Rewrite::AddBeside(workload, manifest));
            return WriteEffect::New;
        };
        let is_same =
            |keys: &[&str]| manifest.at(keys.iter().copied()) == Some(&existing.get(keys));
        let fix = if is_same(&["spec"]) && is_same(&["metadata", "annotations"]) {
            StaleFix::Relabelled
        } else {
            StaleFix::Updated
        };
        if existing.value() != manifest {
            self.stale.push((existing, fix));
            self.rewrites.push(Rewrite::Replace(existing, manifest));
        }
        WriteEffect::Repeat
    }
}

struct Drafts<'p, 'm> {
    plan: &'p Plan<'p, 'm>,
    open: BTreeMap<Resource<'m>, Draft<'p>>,
}

impl<'p, 'm> Drafts<'p, 'm> {
    fn of(&mut self, resource: Resource<'m>) -> Result<&mut Draft<'p>, Error> {
        let workload = self.plan.subject.workload;
        Ok(match self.open.entry(resource) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(closed) => {
                let draft = Draft::open(resource, workload.recorded, &workload.selector);
                closed.insert(draft.map_err(|error| resource.locate(&error))?)
            }
        })
    }
}
