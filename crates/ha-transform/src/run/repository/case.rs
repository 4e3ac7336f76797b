//! One environment, with what has been learnt about writing its changes.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use gitops_render::Environment;

use super::Job;
use super::judge::{self, JudgeInput, Judgement};
use super::live::LiveSet;
use super::policies::ChosenPolicy;
use super::strays::Strays;
use super::view::View;
use crate::report::{Error, Explanation, Finding};
use crate::source::{Blocked, Instance, WriteBlocker};
use crate::write::step::{Slot, Step};

pub(super) const GIVE_ITS_PATH: &str =
    "give that path too, or run `ha-transform render --patches --in-place` on its root";
pub(super) const BY_HAND: &str = "make the change by hand";

/// Why a step is not taken, and what a person can do instead.
#[derive(Clone, Debug)]
pub(super) struct Refusal {
    pub(super) cause: String,
    /// `None` if it is best done with patches, where the workload's root can have them.
    pub(super) remedy: Option<&'static str>,
}

pub(super) struct Case<'e> {
    pub(super) environment: &'e Environment,
    pub(super) view: View,
    pub(super) judgement: Judgement,
    live: Option<&'e LiveSet>,
    strays: Strays<'e>,
    blocked: Blocked,
    /// Whether parts have been blocked since the judgement.
    is_outdated: bool,
    /// The steps that are wanted though their parts are blocked, by document.
    dropped: BTreeMap<(usize, Slot), WriteBlocker>,
    /// The findings that were fixable before any part was blocked.
    first_fixes: Vec<(Finding, Rc<ChosenPolicy>)>,
    /// The explanations of that time.
    first_plans: Vec<Explanation>,
}

impl Refusal {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            remedy: None,
        }
    }

    pub(super) fn advise(self, remedy: &'static str) -> Self {
        let remedy = Some(remedy);
        Self { remedy, ..self }
    }
}

impl<'e> Case<'e> {
    pub(super) fn new(
        job: &Job<'_>,
        environment: &'e Environment,
        live: Option<&'e LiveSet>,
        strays: &Strays<'e>,
    ) -> Result<Self, Error> {
        let view = View::new(job, environment)?;
        let mut case = Self {
            environment,
            strays: strays.for_one(environment, &view.documents),
            view,
            judgement: Judgement::default(),
            live,
            blocked: Blocked::default(),
            is_outdated: true,
            dropped: BTreeMap::new(),
            first_fixes: Vec::new(),
            first_plans: Vec::new(),
        };
        case.judge(job)?;
        Ok(case)
    }

    /// Plans again if need be, since the parts that are left may have relied on a blocked one.
    pub(super) fn judge(&mut self, job: &Job<'_>) -> Result<(), Error> {
        if std::mem::take(&mut self.is_outdated) {
            let input = JudgeInput {
                environment: self.environment,
                view: &self.view,
                blocked: &self.blocked,
                live: self.live,
                strays: &self.strays,
            };
            let earlier = std::mem::replace(&mut self.judgement, judge::run(job, input)?);
            if self.first_fixes.is_empty() {
                (self.first_fixes, self.first_plans) = (earlier.findings, earlier.workloads);
                self.first_fixes.retain(|(finding, _)| finding.fixable);
            }
        }
        let is_dropped = |step: &Step<usize>| {
            self.dropped
                .contains_key(&(step.resource, step.action.slot()))
        };
        self.judgement.steps.retain(|step| !is_dropped(step));
        Ok(())
    }

    /// Blocks the parts of the steps at these positions. A step that was wanted all the same is dropped,
    /// so that every round comes closer to the end.
    pub(super) fn refuse(&mut self, refusals: Vec<(usize, WriteBlocker)>) {
        let before = self.blocked.parts.clone();
        for (position, blocker) in refusals {
            let step = &self.judgement.steps[position];
            let was_blocked = |(instance, part): &(Instance, _)| {
                before
                    .get(instance)
                    .is_some_and(|all| all.contains_key(part))
            };
            if step.owners.iter().all(was_blocked) {
                (self.dropped).insert((step.resource, step.action.slot()), blocker.clone());
            }
            for (instance, part) in &step.owners {
                self.blocked
                    .recorded
                    .extend(step.revises.then(|| instance.0.clone()));
                let parts = self.blocked.parts.entry(instance.clone()).or_default();
                parts.entry(*part).or_insert(blocker.clone());
            }
            self.is_outdated = true;
        }
    }

    /// What was fixable and has lost its fix is still wrong, even if the last plan no longer says so.
    pub(super) fn into_judgement(mut self) -> Judgement {
        // In a release the field is a value, which is known only while it is to be written.
        let field = |own: &Finding| own.workload.is_none().then(|| own.field.to_string());
        let subject = |own: &Finding| (own.rule, own.subject(), field(own));
        let reported: BTreeSet<_> = self
            .judgement
            .findings
            .iter()
            .map(|(own, _)| subject(own))
            .collect();
        let mut lost = std::mem::take(&mut self.first_fixes);
        lost.retain(|(finding, _)| !reported.contains(&subject(finding)));

        let reference = |position: usize| &self.view.documents[position].rendered.reference;
        let dropped: BTreeMap<_, _> = (self.dropped.iter())
            .map(|((position, _), blocker)| (reference(*position), blocker))
            .collect();
        let findings = self.judgement.findings.iter_mut();
        let untrue = findings.filter(|(own, _)| own.fixable && dropped.contains_key(&own.resource));
        for (finding, _) in untrue.chain(&mut lost) {
            let instance = (finding.resource.clone(), finding.workload.clone());
            let parts = &self.blocked.parts;
            let only = parts.values().next().filter(|_| parts.len() == 1);
            let of_workload = parts.get(&instance).or(only);
            let blocker = of_workload.and_then(|all| all.values().next());
            let blocker = blocker.or(dropped.get(&finding.resource).copied());
            withdraw_fix(finding, blocker);
        }
        self.judgement.findings.extend(lost);

        // `explain` keeps the first plan where the only blocker is a path that was not given.
        let is_outside = |own: &WriteBlocker| matches!(own, WriteBlocker::Refused { remedy, .. } if *remedy == GIVE_ITS_PATH);
        for (last, first) in self.judgement.workloads.iter_mut().zip(self.first_plans) {
            let blockers = self
                .blocked
                .parts
                .get(&(last.resource.clone(), last.workload.clone()));
            if blockers.is_some_and(|all| all.values().all(is_outside))
                && last.subject() == first.subject()
            {
                *last = first;
            }
        }
        self.judgement
    }
}

pub(super) fn withdraw_fix(finding: &mut Finding, blocker: Option<&WriteBlocker>) {
    finding.fixable = false;
    finding.changes.clear();
    finding.severity = finding.criteria.unfixed;
    finding.remedy = match blocker.and_then(WriteBlocker::remedy) {
        Some(BY_HAND) | None => format!("{} by hand", finding.remedy),
        Some(remedy) => remedy.to_owned(),
    };
    finding.notes = vec![blocker.map_or("this cannot be written here".into(), ToString::to_string)];
}
