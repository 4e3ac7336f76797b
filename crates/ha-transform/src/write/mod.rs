//! Turns a plan's intents into edits, with one writer for each kind of source.

mod custom;
mod fields;
mod generated;
mod manifest;
mod release;
pub(crate) mod step;
mod values;

use std::fmt;

use kustomize_krm::{Edit, Error, Path, Resource, Value};

pub(crate) use self::generated::peer_policy_by_hand;
pub(crate) use self::release::in_release;
pub(crate) use self::values::{Carried, budget_entries};
use crate::plan::{Intent, Plan};
use crate::policy::{APPLIED, Policy};
use crate::record::{self, Revision};
use crate::report::Change;
use crate::source::Declaration;
use crate::source::helm::ValuesFile;

/// All the edits for one workload. They are made together or not at all.
#[derive(Default)]
pub(crate) struct Written<'m> {
    pub(crate) rewrites: Vec<Rewrite<'m>>,
    /// The intents that no earlier run has carried out.
    pub(crate) new: Vec<Intent<'m>>,
    pub(crate) revisions: Vec<(Resource<'m>, Revision)>,
    /// What an earlier run generated and this one changes or removes.
    pub(crate) stale: Vec<(Resource<'m>, StaleFix)>,
    /// For a workload of a rendered release.
    pub(crate) carried: Option<Box<Carried>>,
}

/// What a resource is to become, before that is fitted into any text.
pub(crate) enum Rewrite<'m> {
    Replace(Resource<'m>, Value),
    Remove(Resource<'m>),
    AddBeside(Resource<'m>, Value),
    /// The values of the resource's release, as they are in a file and as they are to be.
    Values(Resource<'m>, ValuesFile, [Value; 2]),
}

impl<'m> Rewrite<'m> {
    pub(crate) fn into_edit(self, policy: &Policy) -> Result<Edit<'m>, Error> {
        // The record goes only now, since a repository's steps are read from it.
        let finished = |value| {
            if policy.records() {
                value
            } else {
                record::disowned(value)
            }
        };
        match self {
            Self::Replace(resource, value) => resource.replace(finished(value)),
            Self::Remove(resource) => resource.remove(),
            Self::AddBeside(resource, value) => resource.add_beside(finished(value)),
            Self::Values(resource, file, _) => {
                let message = format!(
                    "its values are in {}, which is not in the input",
                    file.file.path
                );
                Err(Error::new(resource.location(&Path::default()), message))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StaleFix {
    Updated,
    /// Only its labels change.
    Relabelled,
    Removed,
    /// It loses its record, and is its author's from now on.
    Disowned,
}

impl StaleFix {
    pub(crate) fn change(self, resource: Resource<'_>) -> Change {
        let resource = resource.reference().into();
        match self {
            Self::Updated | Self::Relabelled => Change::Regenerate { resource },
            Self::Removed => Change::Remove { resource },
            Self::Disowned => Change::Revise {
                resource,
                field: Path::new(["metadata", "annotations", APPLIED]),
                value: None,
            },
        }
    }
}

impl fmt::Display for StaleFix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Updated => "rewrite",
            Self::Relabelled => "relabel",
            Self::Removed => "remove",
            Self::Disowned => "remove the record of",
        })
    }
}

/// Takes the plans of the workloads that one resource declares, and gives the edits for each.
pub(crate) fn write<'m>(plans: &[Plan<'_, 'm>]) -> Result<Vec<Written<'m>>, Error> {
    let first = plans.first().map(|plan| plan.subject.workload);
    let Some(first) = first.filter(|workload| workload.off_limits.is_none()) else {
        return Ok(plans.iter().map(|_| Written::default()).collect());
    };
    let mut all = match first.declaration {
        Declaration::Manifest(_) => plans
            .iter()
            .map(|plan| manifest::write(plan, plan.intents()))
            .collect(),
        Declaration::CustomResource(own) => custom::write(own, plans),
        Declaration::HelmValues(own) => release::write(own.release.resource, plans),
    }?;
    if plans.iter().any(Plan::disowns) {
        all.iter_mut().for_each(Written::note_disowned);
    }
    Ok(all)
}

impl Written<'_> {
    /// To drop a record is a change, even where nothing else changes.
    fn note_disowned(&mut self) {
        for rewrite in &self.rewrites {
            let resource = match rewrite {
                Rewrite::Replace(own, _) if own.annotation(APPLIED).is_some() => own,
                Rewrite::Values(own, _, [old, _]) if record::is_in(old) => own,
                _ => continue,
            };
            self.stale.push((*resource, StaleFix::Disowned));
        }
    }
}
