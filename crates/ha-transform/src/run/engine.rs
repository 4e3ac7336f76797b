//! One run: every workload planned, written and judged. Transforming keeps the edits and checking
//! drops them; there is no other difference.

use std::cell::LazyCell;
use std::mem;
use std::time::SystemTime;

use kustomize_krm::{Edit, Manifests, Resource, Severity};

use super::starting_policy::Profile;
use super::{deployed, explain};
use crate::inventory::{Inventory, Uninspected, Unreadable, Upgrade, Workload};
use crate::plan::Plan;
use crate::report::{Cost, Deployed, Explanation, Finding, Part, PassedOver, Purpose, Rule, Tally};
use crate::rules;
use crate::rules::{InputContext, Matches, PolicyContext, Report, WorkloadContext};
use crate::simulation::{Admission, capacity};
use crate::source::{Scope, Sources, WorkloadKey};
use crate::write::step::{self, Step};
use crate::write::{self, Written};

/// How much a run says of each workload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Detail {
    /// The fixes of one that gets only the default pattern are counted, and not listed.
    Counted,
    #[default]
    Listed,
    /// It also gives a profile, for a starting policy.
    Profiled,
}

/// Options that change a run's findings but not its edits.
#[derive(Clone, Copy)]
pub(super) struct RunOptions<'m> {
    pub(super) purpose: Purpose,
    pub(super) live: Option<&'m Manifests<'m>>,
    pub(super) now: Option<SystemTime>,
    pub(super) detail: Detail,
}

#[derive(Default)]
pub(super) struct Run<'m> {
    /// Each with the resource that declares the workload which it is for.
    pub(super) edits: Vec<(Resource<'m>, Edit<'m>)>,
    /// Likewise, or else with the resource that it is about, if that is in the input.
    pub(super) findings: Vec<(Option<Resource<'m>>, Finding)>,
    pub(super) tally: Tally,
    pub(super) workloads: Vec<Explanation>,
    /// For a review or a repository.
    pub(super) deployed: Vec<Deployed>,
    pub(super) profiles: Vec<Profile>,
    pub(super) added: Cost,
    pub(super) passed_over: Vec<PassedOver>,
    /// Each resource that runs or deploys pods which were not looked at.
    pub(super) not_inspected: Vec<WorkloadKey>,
    /// What the policy's entries have met. Within a repository they are judged once, later.
    pub(super) matches: Matches,
    /// For a repository's render, in place of the edits.
    pub(super) steps: Vec<Step<Resource<'m>>>,
}

impl<'m> Run<'m> {
    /// Whether a finding that stays open reaches `fail_on`. If so the run fixes nothing.
    pub(super) fn conclude(&mut self, purpose: Purpose, fail_on: Severity) -> bool {
        let mut failed = false;
        for (_, finding) in &mut self.findings {
            finding.criteria.fail_on = fail_on;
            failed |= finding.fails(purpose);
        }
        if failed && purpose == Purpose::Transform {
            self.added = Cost::default();
            self.edits.clear();
            self.tally = Tally::default();
            self.findings
                .retain(|(_, finding)| finding.is_open(purpose));
        }
        failed
    }

    /// A transform of one input keeps only the cost, since it may have a great many workloads.
    fn describe(
        &mut self,
        plan: &Plan<'_, 'm>,
        written: &Written<'m>,
        admission: &Admission<'_, 'm>,
        scope: &Scope<'m>,
        options: RunOptions<'_>,
    ) {
        let state = deployed::state(plan, written);
        let added = state.pending_replicas();
        let is_listed = options.purpose == Purpose::Review || scope.layout.is_some();
        if added > 0 || is_listed {
            let requests = admission.requests_of(plan.subject.workload);
            self.added.add_pods(added, requests.as_ref());
            (self.deployed).extend(is_listed.then(|| deployed::workload(plan, state, requests)));
        }
        if options.purpose == Purpose::Review {
            self.workloads.push(explain::workload(plan, written));
        }
        if options.detail == Detail::Profiled {
            self.profiles.push(Profile::of(plan));
        }
    }

    pub(super) fn take_edits(&mut self) -> impl Iterator<Item = Edit<'m>> + use<'m> {
        mem::take(&mut self.edits).into_iter().map(|(_, edit)| edit)
    }

    pub(super) fn take_findings(&mut self) -> Vec<Finding> {
        let findings = mem::take(&mut self.findings).into_iter();
        findings.map(|(_, finding)| finding).collect()
    }
}

pub(super) fn run<'m>(
    sources: &'m Sources<'m>,
    scope: &Scope<'m>,
    options: RunOptions<'m>,
) -> Run<'m> {
    let (policy, purpose) = (&*scope.policy, options.purpose);
    let upgrade = options
        .live
        .map(|live| Upgrade::new(live, sources.manifests));
    let inventory = Inventory::new(sources, scope);
    let capacity = capacity::rehearse(&inventory, policy);
    let admission = Admission::new(&inventory, policy);
    let finding = |(rule, report): (Rule, Report<'m>)| report.into_finding(rule, purpose, sources);

    let (mut run, mut unwritable) = (Run::default(), Vec::new());
    let counts_routine = (purpose, options.detail) == (Purpose::Transform, Detail::Counted);
    if !counts_routine {
        // One for each part and one more. Growing so large a list would leave as much again unused.
        run.findings
            .reserve(inventory.workloads.len() * (Part::ALL.len() + 1));
    }
    let share_a_resource =
        |a: &Workload<'m>, b: &Workload<'m>| a.declaration.is_written_with(b.declaration);
    let is_context = |own: &Workload<'m>| scope.is_context(own.declaration.written());
    let by_resource = inventory.workloads.chunk_by(share_a_resource);
    for workloads in by_resource.filter(|workloads| !workloads.iter().any(is_context)) {
        let plans = workloads
            .iter()
            .map(|workload| Plan::new(workload, &inventory, workload.settings(policy), &capacity));
        let plans: Vec<_> = plans.collect();
        let all_written = write::write(&plans).and_then(|mut all| {
            if scope.layout.is_some_and(|own| own.is_of_render) {
                run.steps.extend(step::of(&plans, &all));
            } else {
                let edits = edits_of(&plans, &mut all)?;
                run.edits
                    .extend(edits.into_iter().filter(|_| purpose == Purpose::Transform));
            }
            Ok(all)
        });
        let all_written = all_written.unwrap_or_else(|fault| {
            let shared = workloads
                .first()
                .map(|own| sources.declaration(own.declaration.written()));
            unwritable.extend(shared.map(|shared| Unreadable::new(shared, fault)));
            Vec::new()
        });

        let mut restarts_noted = Vec::new();
        for (plan, written) in plans.iter().zip(all_written) {
            let workload = plan.subject.workload;
            let resource = workload.declaration.written();
            run.describe(plan, &written, &admission, scope, options);
            let mut reports = rules::judge_workload(&WorkloadContext {
                workload,
                plan,
                written: &written,
                live: upgrade
                    .as_ref()
                    .and_then(|upgrade| upgrade.live.counterpart(workload.declaration.applied())),
            });

            note_restarts(&mut reports, workload, &mut restarts_noted);
            if counts_routine {
                count_routine(&mut reports, resource, &mut run.tally);
            }
            run.findings.extend(
                reports
                    .into_iter()
                    .map(|own| (Some(resource), finding(own))),
            );
        }
    }

    let matches = Matches::new(&inventory, policy);
    let input = InputContext {
        inventory: &inventory,
        unwritable: &unwritable,
        policy,
        capacity: &capacity,
        layout: scope.layout,
        upgrade: upgrade.as_ref(),
        entries: scope.layout.is_none().then_some(PolicyContext {
            policy,
            matches: &matches,
            now: options.now,
        }),
        purpose,
    };
    let reports = judge_input(&input, scope).into_iter();
    (run.findings).extend(reports.map(|(owner, report)| (owner, finding(report))));
    run.findings.sort_by_cached_key(|(resource, _)| *resource);

    run.not_inspected = not_inspected(&input);
    if purpose == Purpose::Review {
        run.passed_over = passed_over(&input);
    }
    run.matches = matches;
    run
}

/// Once for each release, on its first fix.
fn note_restarts<'m>(
    reports: &mut [(Rule, Report<'m>)],
    workload: &Workload<'m>,
    noted: &mut Vec<&'m [String]>,
) {
    let names = workload.declaration.also_restarts();
    let fix = reports.iter_mut().find(|(_, own)| own.is_fix());
    if let Some((_, fix)) = fix.filter(|_| !names.is_empty() && !noted.contains(&names)) {
        fix.notes.push(format!(
            "the release's new values also restart `{}`",
            names.join("`, `")
        ));
        noted.push(names);
    }
}

/// What belongs to no one workload, each with the resource that it counts for.
fn judge_input<'m>(
    input: &InputContext<'_, 'm>,
    scope: &Scope<'m>,
) -> Vec<(Option<Resource<'m>>, (Rule, Report<'m>))> {
    let users = LazyCell::new(|| input.inventory.first_users());
    let written = |resource| input.inventory.sources.declaration(resource).written();
    let reports = rules::judge_input(input)
        .into_iter()
        .filter_map(|(rule, report)| {
            let owner = match report.site.resource() {
                // A fault of the context counts only for a workload that it harms.
                Some(site) if scope.is_context(written(site)) => {
                    let user = users.get(&site)?.declaration.written();
                    Some(Some(user).filter(|user| !scope.is_context(*user))?)
                }
                site => site.map(written),
            };
            Some((owner, (rule, report)))
        });
    reports.collect()
}

/// Each with the resource that declares its workload.
fn edits_of<'m>(
    plans: &[Plan<'_, 'm>],
    all: &mut [Written<'m>],
) -> Result<Vec<(Resource<'m>, Edit<'m>)>, kustomize_krm::Error> {
    let each = plans.iter().zip(all).flat_map(|(plan, written)| {
        let declaring = plan.subject.workload.declaration.written();
        let edits = mem::take(&mut written.rewrites)
            .into_iter()
            .map(|own| own.into_edit(plan.subject.settings.policy));
        edits.map(move |edit| Ok((declaring, edit?)))
    });
    each.collect()
}

fn passed_over(input: &InputContext<'_, '_>) -> Vec<PassedOver> {
    let unreadable = (input.inventory.unreadable.iter())
        .chain(input.unwritable)
        .map(explain::unreadable);
    let uninspected = (input.inventory.uninspected.iter()).map(|&(resource, kind)| {
        explain::uninspected(
            input.inventory.sources.declaration(resource),
            kind,
            input.policy,
        )
    });
    unreadable.chain(uninspected).collect()
}

fn not_inspected(input: &InputContext<'_, '_>) -> Vec<WorkloadKey> {
    let hidden = (input.inventory.uninspected.iter())
        .filter(|(_, kind)| *kind != Uninspected::NoReplicas)
        .map(|(resource, _)| *resource);
    let unreadable = input.inventory.unreadable.iter().map(Unreadable::resource);
    let resources = hidden
        .chain(unreadable)
        .filter(|resource| !input.policy.skips(*resource));
    let unseen = input.unseen_places().map(|location| WorkloadKey {
        location,
        workload: None,
    });
    resources
        .map(|resource| input.inventory.sources.declaration(resource).key())
        .chain(unseen)
        .collect()
}

/// Moves a workload's fixes from its reports to the tally, if all of them are routine and about the
/// `resource` that declares it.
fn count_routine<'m>(
    reports: &mut Vec<(Rule, Report<'m>)>,
    resource: Resource<'m>,
    tally: &mut Tally,
) {
    let is_routine = |(rule, report): &(Rule, Report<'m>)| {
        rule.is_routine() && report.notes.is_empty() && report.site.resource() == Some(resource)
    };
    let fixes = || reports.iter().filter(|(_, report)| report.is_fix());
    if fixes().next().is_some() && fixes().all(is_routine) {
        tally.fixes += fixes().count();
        tally.workloads += 1;
        reports.retain(|(_, report)| !report.is_fix());
    }
}
