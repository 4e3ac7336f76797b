//! The judgements of all environments as one, with each finding once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem;
use std::rc::Rc;

use gitops_render::{Edits, File, Rendering};
use indexmap::{IndexMap, IndexSet};
use kustomize_krm::{Location, Path, Severity};

use super::Job;
use super::case::Case;
use super::judge::Judgement;
use super::loose::Loose;
use super::policies::{ChosenPolicy, Uses};
use crate::policy::{Mode, Policy};
use crate::report::{Cost, Deployed, Explanation, Finding, PassedOver, Purpose, Rule, Tally};
use crate::rules::{Matches, PolicyContext, judge_policy};
use crate::run::outcome::BuildFolder;
use crate::run::{Outcome, Review};
use crate::source::WorkloadKey;

pub(in crate::run) struct Merged {
    purpose: Purpose,
    edits: Edits,
    findings: IndexMap<Sameness, (Finding, Rc<ChosenPolicy>)>,
    deployed: Vec<Deployed>,
    builds: Vec<BuildFolder>,
    added: Cost,
    /// The number tells identical workloads of one build apart.
    workloads: IndexMap<(Explanation, usize), Explanation>,
    passed_over: IndexSet<PassedOver>,
    not_inspected: BTreeSet<WorkloadKey>,
    /// By the file of each.
    policies: IndexMap<Option<String>, (Rc<ChosenPolicy>, Matches)>,
    uses: Uses,
}

/// What a finding has in common with itself in a build that gives other names.
#[derive(PartialEq, Eq, Hash)]
struct Sameness {
    rule: Rule,
    location: Location,
    field: Path,
    workload: Option<String>,
    fixable: bool,
    fault: String,
}

impl Merged {
    pub(super) fn new(
        job: &Job<'_>,
        cases: Vec<Case<'_>>,
        loose: Option<Loose>,
        edits: Edits,
    ) -> Self {
        let mut merged = Self {
            purpose: job.purpose,
            edits,
            findings: IndexMap::new(),
            deployed: Vec::new(),
            builds: Vec::new(),
            added: Cost::default(),
            workloads: IndexMap::new(),
            passed_over: IndexSet::new(),
            not_inspected: BTreeSet::new(),
            policies: IndexMap::new(),
            uses: Uses::default(),
        };
        for case in cases {
            let environment = case.environment;
            let mut judgement = case.into_judgement();
            let inputs: HashSet<_> = environment
                .builds
                .iter()
                .flat_map(|own| &own.inputs)
                .collect();
            let is_shown = |place: &Location| {
                place.file.as_ref().is_none_or(|file| {
                    let is_outside = !environment.is_given
                        && inputs.contains(file)
                        && !job.repository.is_given(file);
                    !job.is_excluded(file) && !is_outside
                })
            };
            judgement.findings.retain_mut(|(own, _)| {
                // It says why a given file is not edited, though the fault lies elsewhere.
                let is_in_the_way = own.rule == Rule::FailedBuild && !is_shown(&own.location);
                if is_in_the_way {
                    own.severity = Severity::Info;
                }
                is_in_the_way || is_shown(&own.location)
            });
            judgement.workloads.retain(|own| is_shown(&own.location));
            judgement.deployed.retain(|own| is_shown(&own.location));
            judgement.passed_over.retain(|own| is_shown(&own.location));
            judgement
                .not_inspected
                .retain(|own| is_shown(&own.location));
            merged.add(judgement, Some(&environment.name));
            merged.builds.push(BuildFolder {
                name: environment.name.clone(),
                folder: environment.folder.clone(),
                is_given: environment.is_given,
            });
        }
        if let Some(Loose { judgement, edits }) = loose {
            merged.add(judgement, None);
            merged.edits.extend(edits);
        }
        merged.judge_policies(job);
        if !merged.workloads.is_empty() {
            merged
                .findings
                .retain(|own, _| own.rule != Rule::NothingChecked);
        }
        merged
    }

    fn judge_policies(&mut self, job: &Job<'_>) {
        let all = self.policies.values().flat_map(|(chosen, matches)| {
            let (policy, now) = (&chosen.policy, job.now);
            // One above the given paths is for more than lies under them.
            let is_whole = chosen
                .file
                .as_ref()
                .is_none_or(|own| job.is_under_paths(own));
            let findings = judge_policy(&PolicyContext {
                policy,
                matches,
                now,
            })
            .into_iter();
            let findings =
                findings.filter(move |own| is_whole || own.rule != Rule::UnmatchedTarget);
            findings.map(|own| (own, Rc::clone(chosen)))
        });
        self.add_findings(all.collect());
    }

    fn add(&mut self, judgement: Judgement, build: Option<&String>) {
        for (chosen, matches) in judgement.policies {
            self.uses.add(chosen.file.clone(), build);
            let known = self.policies.entry(chosen.file.clone());
            known
                .or_insert((chosen, Matches::default()))
                .1
                .extend(matches);
        }
        for (mut finding, chosen) in judgement.findings {
            finding.builds.extend(build.cloned());
            self.add_finding(finding, chosen);
        }
        let mut turns = HashMap::<_, usize>::new();
        for workload in judgement.workloads {
            let turn = turns.entry(workload.sentences()).or_default();
            *turn += 1;
            let key = (workload.sentences(), *turn);
            let known = self.workloads.entry(key).or_insert(workload);
            add_builds(&mut known.builds, build.cloned());
        }
        for mut workload in judgement.deployed {
            workload.build = build.cloned();
            (self.added).add_pods(
                workload.state.pending_replicas(),
                workload.requests.as_ref(),
            );
            self.deployed.push(workload);
        }
        self.passed_over.extend(judgement.passed_over);
        self.not_inspected.extend(judgement.not_inspected);
    }

    pub(super) fn add_unchanged(&mut self, job: &Job<'_>, rendering: &Rendering) {
        let built = rendering.environments.iter().flat_map(|environment| {
            let files = environment.builds.iter().flat_map(|build| &build.manifests);
            files.filter(|file| environment.is_given || job.repository.is_given(&file.path))
        });
        let files = built
            .chain(&rendering.loose)
            .filter(|file| !job.is_excluded(&file.path));
        let text = |file: &File| {
            self.edits
                .get(&file.path)
                .cloned()
                .unwrap_or(Some(file.text().into()))
        };
        self.edits = files.map(|file| (file.path.clone(), text(file))).collect();
    }

    pub(super) fn add_findings(&mut self, findings: Vec<(Finding, Rc<ChosenPolicy>)>) {
        for (finding, chosen) in findings {
            self.add_finding(finding, chosen);
        }
    }

    /// It keeps the severity and names of the build in which it is worst.
    fn add_finding(&mut self, mut finding: Finding, chosen: Rc<ChosenPolicy>) {
        finding.criteria.fail_on = (chosen.policy).fail_on(chosen.policy.purpose(self.purpose));
        let key = Sameness::of(&finding);
        let Some(known) = self.findings.get_mut(&key) else {
            self.findings.insert(key, (finding, chosen));
            return;
        };
        let mut occurrences = mem::take(&mut known.0.criteria.occurrences);
        if occurrences.is_empty() {
            occurrences = known.0.occurrences();
        }
        occurrences.extend(finding.occurrences());
        let cause = finding.fault_and_obstacle().1.unwrap_or_default();
        let is_told = cause == known.0.fault_and_obstacle().1.unwrap_or_default()
            || known.0.notes.iter().any(|own| own.ends_with(cause));
        if let Some(build) = finding.builds.first().filter(|_| !is_told) {
            known.0.notes.push(format!("in {build}, {cause}"));
        }
        add_builds(&mut known.0.builds, mem::take(&mut finding.builds));
        if finding.severity > known.0.severity {
            finding.builds = mem::take(&mut known.0.builds);
            *known = (finding, chosen);
        }
        known.0.criteria.occurrences = occurrences;
    }

    /// The findings, and whether any of them fails the run. One that fails fixes nothing.
    fn conclude(&mut self) -> (Vec<Finding>, bool) {
        let purpose_of = |chosen: &ChosenPolicy| chosen.policy.purpose(self.purpose);
        let failed =
            (self.findings.values()).any(|(finding, chosen)| finding.fails(purpose_of(chosen)));
        let all = mem::take(&mut self.findings).into_values();
        let open = all.filter(|(finding, chosen)| !failed || finding.is_open(purpose_of(chosen)));
        (open.map(|(finding, _)| finding).collect(), failed)
    }

    pub(in crate::run) fn into_outcome(mut self) -> Outcome<Edits> {
        let (findings, failed) = self.conclude();
        let policies = || self.policies.values().map(|(chosen, _)| &chosen.policy);
        let fail_on = policies()
            .map(|own| own.fail_on(own.purpose(self.purpose)))
            .min();
        let modes = policies().map(Policy::mode);
        let mode = modes
            .min_by_key(|mode| *mode != Mode::Transform)
            .unwrap_or_default();
        Outcome {
            findings,
            routine: Tally::default(),
            added: if failed || mode != Mode::Transform {
                Cost::default()
            } else {
                self.added
            },
            fail_on: fail_on.unwrap_or(Severity::Error),
            failed,
            is_resource_list: false,
            mode,
            not_inspected: self.not_inspected.len(),
            policies: self.uses.into_list(),
            output: if failed { Edits::new() } else { self.edits },
        }
    }

    pub(in crate::run) fn into_review(mut self) -> Review {
        let (findings, failed) = self.conclude();
        Review {
            findings,
            failed,
            policies: self.uses.into_list(),
            not_inspected: self.not_inspected.len(),
            added: self.added,
            deployed: self.deployed,
            builds: self.builds,
            workloads: self.workloads.into_values().collect(),
            passed_over: self.passed_over.into_iter().collect(),
        }
    }
}

/// Environments come one after another, so a repeat is of the last.
fn add_builds(builds: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for build in more {
        if builds.last() != Some(&build) {
            builds.push(build);
        }
    }
}

impl Sameness {
    fn of(finding: &Finding) -> Self {
        // A resource is written as its kind and its name.
        let is_kind = |word: &str| word.starts_with(char::is_uppercase);
        let words: Vec<_> = finding.fault_and_obstacle().0.split(' ').collect();
        let before = [""].into_iter().chain(words.iter().copied());
        let kept = words
            .iter()
            .zip(before)
            .filter(|(_, before)| !is_kind(before));
        Self {
            rule: finding.rule,
            location: finding.location.clone(),
            field: finding.field.clone(),
            workload: finding.workload.clone(),
            fixable: finding.fixable,
            fault: kept.map(|(word, _)| *word).collect(),
        }
    }
}
