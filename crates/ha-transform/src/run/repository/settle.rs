//! Writing, rendering again and planning again, until each edit does just what was meant.

use std::collections::BTreeSet;

use gitops_render::{Edits, Environment};

use super::case::{Case, Refusal};
use super::compare::{RenderDiff, Trial};
use super::proposals::{Key, Proposals, StepId, Writer};
use super::{Job, bisect, values_files};
use crate::report::Error;
use crate::source::WriteBlocker;

type Refusals = Vec<(StepId, Refusal)>;

/// The `cases` are of a render with `base` in place. They are left with their final judgements.
pub(super) fn run(
    job: &Job<'_>,
    writer: &dyn Writer,
    cases: &mut [Case<'_>],
    base: &Edits,
) -> Result<Edits, Error> {
    loop {
        let mut by_case = values_files::refusals(job, cases);
        let attempted = by_case
            .is_empty()
            .then(|| attempt(job, writer, cases, base));
        let refusals = match attempted.transpose()? {
            Some(Ok(mut edits)) => {
                values_files::write(cases, &mut edits).map_err(Error::Input)?;
                return Ok(edits);
            }
            Some(Err(refusals)) => refusals,
            None => Vec::new(),
        };
        for ((case, step), Refusal { cause, remedy }) in refusals {
            let own = &cases[case];
            let refused = &own.judgement.steps[step];
            let build = &own.environment.builds[own.view.documents[refused.resource].build];
            let remedy = remedy.unwrap_or_else(|| writer.remedy(build, refused));
            by_case
                .entry(case)
                .or_default()
                .push((step, WriteBlocker::Refused { cause, remedy }));
        }
        for (case, refusals) in by_case {
            cases[case].refuse(refusals);
            cases[case].judge(job)?;
        }
    }
}

/// The edits, if all is well with them. Otherwise at least one step is refused.
fn attempt(
    job: &Job<'_>,
    writer: &dyn Writer,
    cases: &[Case<'_>],
    base: &Edits,
) -> Result<Result<Edits, Refusals>, Error> {
    let proposals = match Proposals::gather(writer, cases) {
        Ok(proposals) => proposals,
        Err(refusals) => return Ok(Err(refusals)),
    };
    let trial = |position| Trial {
        job,
        writer,
        cases,
        proposals: &proposals,
        position,
    };
    let to_all_rivals = |refused: Vec<(Key, Refusal)>| -> Refusals {
        let each = refused.iter().flat_map(|(key, refusal)| {
            proposals
                .rivals(key)
                .iter()
                .map(|id| (*id, refusal.clone()))
        });
        each.collect()
    };
    let unwanted: Vec<_> = (0..cases.len())
        .flat_map(|own| trial(own).unwanted_additions())
        .collect();
    let written = if unwanted.is_empty() {
        writer.write(&proposals.chosen(cases))
    } else {
        Err(unwanted)
    };
    let edits = match written {
        Ok(edits) => edits,
        Err(refused) => return Ok(Err(to_all_rivals(refused))),
    };

    let is_affected = |case: &&Case<'_>| {
        let mut inputs = case
            .environment
            .builds
            .iter()
            .flat_map(|build| &build.inputs);
        inputs.any(|path| edits.get(path) != base.get(path))
    };
    let affected: Vec<&Environment> = cases
        .iter()
        .filter(is_affected)
        .map(|case| case.environment)
        .collect();
    let mut again = job.render_again(&affected, &edits).into_iter();
    let mut comparisons = Vec::new();
    for (position, case) in cases.iter().enumerate() {
        let after = is_affected(&case).then(|| again.next()).flatten();
        comparisons.push(trial(position).compare(after.as_ref())?);
    }

    let mut refusals = missed(&comparisons);
    // A rival that is left may write what suits everyone.
    let withdrawn: BTreeSet<_> = refusals.iter().map(|(id, _)| *id).collect();
    let unwanted = comparisons
        .iter()
        .flat_map(|own| own.unwanted.iter().cloned());
    let stands = |(key, _): &(Key, _)| {
        !proposals
            .rivals(key)
            .iter()
            .any(|id| withdrawn.contains(id))
    };
    refusals.extend(to_all_rivals(unwanted.filter(stands).collect()));

    // What no single step explains takes builds to find, and may go away with the rest.
    let mut refused: BTreeSet<_> = refusals.iter().map(|(id, _)| *id).collect();
    for position in (0..cases.len()).filter(|&own| comparisons[own].unexplained.is_some()) {
        let suspects = bisect::suspects(trial(position));
        let is_refused = |key| proposals.rivals(key).iter().any(|id| refused.contains(id));
        if !suspects.iter().any(|own| is_refused(own.key)) {
            let guilty = to_all_rivals(bisect::run(trial(position), &suspects)?);
            refused.extend(guilty.iter().map(|(id, _)| *id));
            refusals.extend(guilty);
        }
    }
    Ok(if refusals.is_empty() {
        Ok(edits)
    } else {
        Err(refusals)
    })
}

fn missed(comparisons: &[RenderDiff]) -> Refusals {
    let each = comparisons.iter().enumerate().flat_map(|(case, own)| {
        own.missed
            .iter()
            .map(move |(step, refusal)| ((case, *step), refusal.clone()))
    });
    each.collect()
}
