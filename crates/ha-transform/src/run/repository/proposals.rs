//! The steps of all environments, by the place where each would be written.

use std::collections::BTreeMap;

use gitops_render::{Build, Edits};

use super::case::{Case, Refusal};
use super::view::Document;
use crate::write::step::{Slot, Step};

/// A way of writing steps into a repository.
pub(super) trait Writer {
    /// Where the steps for the document at this position go.
    fn site(&self, case: usize, document: usize) -> &Result<Site, Refusal>;

    /// The edits for these steps, from the repository as it is. It fails with those that cannot be
    /// written.
    fn write(&self, steps: &[ChosenStep<'_>]) -> Result<Edits, Vec<(Key, Refusal)>>;

    /// What a person can do where a refusal does not say.
    fn remedy(&self, build: &Build, step: &Step<usize>) -> &'static str;
}

/// One resource in one file, or in one root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    /// That of the file, or of the root's kustomization.
    pub(super) path: String,
    pub(super) resource: Selection,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Selection {
    Position(usize),
    /// The target of a patch.
    Target {
        kind: String,
        name: String,
        namespace: Option<String>,
    },
}

pub(super) type Key = (Site, Slot);

/// A step, by the position of its case and its own there.
pub(super) type StepId = (usize, usize);

/// Of rivals the first is written, and the next render shows whether that suits the others.
#[derive(Default)]
pub(super) struct Proposals(BTreeMap<Key, Vec<StepId>>);

/// The step that is written for a key.
#[derive(Clone, Copy)]
pub(super) struct ChosenStep<'c> {
    pub(super) key: &'c Key,
    pub(super) id: StepId,
    pub(super) step: &'c Step<usize>,
    pub(super) build: &'c Build,
    pub(super) document: &'c Document,
    pub(super) workload: &'c Document,
}

impl Proposals {
    /// Fails with the steps that have no site.
    pub(super) fn gather(
        writer: &dyn Writer,
        cases: &[Case<'_>],
    ) -> Result<Self, Vec<(StepId, Refusal)>> {
        let (mut all, mut refused) = (Self::default(), Vec::new());
        for (position, case) in cases.iter().enumerate() {
            let steps = case.judgement.steps.iter().enumerate();
            for (own, step) in steps.filter(|(_, own)| own.values_file.is_none()) {
                match writer.site(position, step.resource) {
                    Ok(site) => {
                        let rivals = all.0.entry((site.clone(), step.action.slot())).or_default();
                        rivals.push((position, own));
                    }
                    Err(refusal) => refused.push(((position, own), refusal.clone())),
                }
            }
        }
        if refused.is_empty() {
            Ok(all)
        } else {
            Err(refused)
        }
    }

    /// By site, and within one in the order of the plan.
    pub(super) fn chosen<'c>(&'c self, cases: &'c [Case<'_>]) -> Vec<ChosenStep<'c>> {
        let first = |(key, rivals): (&'c Key, &Vec<StepId>)| {
            let id = *rivals.first()?;
            let case = &cases[id.0];
            let step = &case.judgement.steps[id.1];
            let document = &case.view.documents[step.resource];
            Some(ChosenStep {
                key,
                id,
                step,
                build: &case.environment.builds[document.build],
                document,
                workload: case.view.documents.get(step.workload)?,
            })
        };
        let mut all: Vec<_> = self.0.iter().filter_map(first).collect();
        all.sort_by_key(|own| (&own.key.0, own.id));
        all
    }

    pub(super) fn at(&self, site: &Site) -> impl Iterator<Item = &Key> {
        let from = self.0.range((site.clone(), Slot::Whole)..);
        from.map(|(key, _)| key)
            .take_while(move |(own, _)| own == site)
    }

    pub(super) fn rivals(&self, key: &Key) -> &[StepId] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}
