//! Finding the steps that break a build, or change what they are not about, by building with some
//! of them.

use std::collections::BTreeSet;

use super::case::Refusal;
use super::compare::Trial;
use super::proposals::{ChosenStep, Key};
use crate::report::Error;

/// What is written in the files that an environment reads. Faults tend to be of one part, so each
/// part's are together.
pub(super) fn suspects(trial: Trial<'_>) -> Vec<ChosenStep<'_>> {
    let builds = trial.case().environment.builds.iter();
    let inputs: BTreeSet<_> = builds.flat_map(|build| &build.inputs).collect();
    let mut all = trial.proposals.chosen(trial.cases);
    all.retain(|own| inputs.contains(&own.key.0.path));
    all.sort_by_key(|own| (own.step.part(), &own.key.0));
    all
}

/// The `suspects` are known to do harm together, so at least one of them is refused.
pub(super) fn run<'t>(
    trial: Trial<'t>,
    suspects: &[ChosenStep<'t>],
) -> Result<Vec<(Key, Refusal)>, Error> {
    // The steps of one part of one resource make sense only together.
    let is_one = |a: &ChosenStep<'_>, b: &ChosenStep<'_>| {
        (a.step.part(), &a.key.0) == (b.step.part(), &b.key.0)
    };
    let groups: Vec<_> = suspects.chunk_by(is_one).collect();
    let (mut harmless, mut guilty) = (Vec::new(), Vec::new());
    let mut open = vec![&groups[..]];
    while let Some(some) = open.pop() {
        let tried = [harmless.clone(), some.concat()].concat();
        match (harm(trial, tried.clone())?, some) {
            (None, _) => harmless = tried,
            (Some(why), [only]) => {
                guilty.extend(only.iter().map(|own| (own.key.clone(), Refusal::new(&why))));
            }
            (Some(_), []) => {}
            (Some(_), _) => {
                let (first, second) = some.split_at(some.len() / 2);
                open.extend([second, first]);
            }
        }
    }
    if guilty.is_empty() {
        let refusal = Refusal::new("its build does not give the same result twice");
        guilty.extend(
            suspects
                .iter()
                .map(|own| (own.key.clone(), refusal.clone())),
        );
    }
    Ok(guilty)
}

fn harm(trial: Trial<'_>, mut steps: Vec<ChosenStep<'_>>) -> Result<Option<String>, Error> {
    steps.sort_by_key(|own| (&own.key.0, own.id));
    let edits = match trial.writer.write(&steps) {
        Ok(edits) => edits,
        Err(mut refused) => return Ok(refused.pop().map(|(_, refusal)| refusal.cause)),
    };
    let after = trial.job.render_again(&[trial.case().environment], &edits);
    Ok(trial.compare(after.first())?.unexplained)
}
