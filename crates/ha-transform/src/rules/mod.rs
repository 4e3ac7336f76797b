//! The rules: one file each, named for the fault, and listed in the table below.

mod commands;
mod context;
mod matches;
mod report;
mod schema;
mod similar_names;

use kustomize_krm::Severity;

pub(crate) use self::context::{InputContext, PolicyContext, WorkloadContext};
pub(crate) use self::matches::Matches;
pub(crate) use self::report::Report;
use self::report::Site;
pub(crate) use self::stale_change::{stale_patches, stranded_patches};
pub(crate) use self::unseen_resources::unjudged_upgrade;
use crate::inventory::Inventory;
use crate::policy::{Policy, RuleLevel};
use crate::report::{ClusterKind, Finding, Part, Purpose, Role, Rule};
use crate::source::Place;

struct Definition {
    severity: Severity,
    is_fixable: bool,
    summary: &'static str,
    documentation: &'static str,
    checks: &'static [Check],
}

enum Check {
    /// Judges one workload's plan.
    Workload(for<'m> fn(&WorkloadContext<'_, 'm>) -> Vec<Report<'m>>),
    /// Judges what belongs to no one workload.
    Input(for<'m> fn(&InputContext<'_, 'm>) -> Vec<Report<'m>>),
    /// Judges the policy's entries.
    Policy(fn(&PolicyContext<'_>) -> Vec<Report<'static>>),
}

mod abrupt_shutdown;
mod assumed_stateless;
mod autoscaler_without_requests;
mod blocked_peers;
mod blocking_budget;
mod budget_selects_others;
mod co_located_replicas;
mod concurrent_migration;
mod conflicting_fields;
mod destructive_upgrade;
mod disruptive_rollout;
mod early_volume_binding;
mod evicting_vpa;
mod expired_override;
mod failed_build;
mod fragile_quorum;
mod held_workload;
mod ineffective_budget;
mod lone_webhook;
mod loose_quorum_budget;
mod missing_budget;
mod missing_spread;
mod no_readiness_probe;
mod node_local_storage;
mod nothing_checked;
mod over_capacity;
mod overlapping_budgets;
mod overlong_prestop;
mod overridden_replicas;
mod patched_field;
mod quorum_cold_start;
mod replicas_under_autoscaler;
mod rigid_spread;
mod self_blocking_webhook;
mod service_selects_others;
mod shared_claim;
mod single_failure_domain;
mod slow_failover;
mod spread_counts_old_pods;
mod stale_change;
mod stuck_rollout;
mod tolerates_drain;
mod too_few_replicas;
mod unapplied_setting;
mod unevictable_pod;
mod uninspected_chart;
mod uninspected_workload;
mod unmatched_autoscaler;
mod unmatched_budget;
mod unmatched_spread;
mod unmatched_target;
mod unpinned_singleton;
mod unreadable_workload;
mod unready_endpoints;
mod unsafe_replicas;
mod unseen_resources;
mod untrusted_chart_map;
mod versioned_selector;
mod zero_grace_period;

fn definition(rule: Rule) -> &'static Definition {
    match rule {
        Rule::TooFewReplicas => &too_few_replicas::RULE,
        Rule::OverriddenReplicas => &overridden_replicas::RULE,
        Rule::UnpinnedSingleton => &unpinned_singleton::RULE,
        Rule::MissingSpread => &missing_spread::RULE,
        Rule::SpreadCountsOldPods => &spread_counts_old_pods::RULE,
        Rule::DisruptiveRollout => &disruptive_rollout::RULE,
        Rule::MissingBudget => &missing_budget::RULE,
        Rule::AbruptShutdown => &abrupt_shutdown::RULE,
        Rule::StaleChange => &stale_change::RULE,
        Rule::BlockedPeers => &blocked_peers::RULE,
        Rule::DestructiveUpgrade => &destructive_upgrade::RULE,
        Rule::FragileQuorum => &fragile_quorum::RULE,
        Rule::LooseQuorumBudget => &loose_quorum_budget::RULE,
        Rule::LoneWebhook => &lone_webhook::RULE,
        Rule::UnsafeReplicas => &unsafe_replicas::RULE,
        Rule::ReplicasUnderAutoscaler => &replicas_under_autoscaler::RULE,
        Rule::OverCapacity => &over_capacity::RULE,
        Rule::BlockingBudget => &blocking_budget::RULE,
        Rule::OverlappingBudgets => &overlapping_budgets::RULE,
        Rule::BudgetSelectsOthers => &budget_selects_others::RULE,
        Rule::UnmatchedSpread => &unmatched_spread::RULE,
        Rule::NodeLocalStorage => &node_local_storage::RULE,
        Rule::SharedClaim => &shared_claim::RULE,
        Rule::EvictingVpa => &evicting_vpa::RULE,
        Rule::OverlongPrestop => &overlong_prestop::RULE,
        Rule::ConflictingFields => &conflicting_fields::RULE,
        Rule::UnmatchedTarget => &unmatched_target::RULE,
        Rule::ExpiredOverride => &expired_override::RULE,
        Rule::UnappliedSetting => &unapplied_setting::RULE,
        Rule::UnreadableWorkload => &unreadable_workload::RULE,
        Rule::HeldWorkload => &held_workload::RULE,
        Rule::UnmatchedBudget => &unmatched_budget::RULE,
        Rule::StuckRollout => &stuck_rollout::RULE,
        Rule::RigidSpread => &rigid_spread::RULE,
        Rule::NoReadinessProbe => &no_readiness_probe::RULE,
        Rule::EarlyVolumeBinding => &early_volume_binding::RULE,
        Rule::UninspectedWorkload => &uninspected_workload::RULE,
        Rule::UninspectedChart => &uninspected_chart::RULE,
        Rule::UntrustedChartMap => &untrusted_chart_map::RULE,
        Rule::PatchedField => &patched_field::RULE,
        Rule::UnseenResources => &unseen_resources::RULE,
        Rule::IneffectiveBudget => &ineffective_budget::RULE,
        Rule::NothingChecked => &nothing_checked::RULE,
        Rule::AssumedStateless => &assumed_stateless::RULE,
        Rule::ConcurrentMigration => &concurrent_migration::RULE,
        Rule::FailedBuild => &failed_build::RULE,
        Rule::SlowFailover => &slow_failover::RULE,
        Rule::UnmatchedAutoscaler => &unmatched_autoscaler::RULE,
        Rule::AutoscalerWithoutRequests => &autoscaler_without_requests::RULE,
        Rule::SelfBlockingWebhook => &self_blocking_webhook::RULE,
        Rule::ToleratesDrain => &tolerates_drain::RULE,
        Rule::UnevictablePod => &unevictable_pod::RULE,
        Rule::UnreadyEndpoints => &unready_endpoints::RULE,
        Rule::VersionedSelector => &versioned_selector::RULE,
        Rule::ServiceSelectsOthers => &service_selects_others::RULE,
        Rule::QuorumColdStart => &quorum_cold_start::RULE,
        Rule::ZeroGracePeriod => &zero_grace_period::RULE,
        Rule::SingleFailureDomain => &single_failure_domain::RULE,
        Rule::CoLocatedReplicas => &co_located_replicas::RULE,
    }
}

impl Rule {
    /// The usual severity. A finding may have another where the input shows more or less harm.
    pub fn severity(self) -> Severity {
        definition(self).severity
    }

    /// Whether transforming can fix what it finds, at least in some cases.
    pub fn is_fixable(self) -> bool {
        definition(self).is_fixable
    }

    /// The fault, in one line.
    pub fn summary(self) -> &'static str {
        definition(self).summary
    }

    /// Why it is a fault and what to do about it, in Markdown.
    pub fn documentation(self) -> &'static str {
        definition(self).documentation
    }

    /// Whether its fix is part of the default pattern, which any workload may get.
    pub fn is_routine(self) -> bool {
        Part::ALL
            .into_iter()
            .any(|part| reporting(part).contains(&self))
    }

    fn applies_to(self, context: &WorkloadContext<'_, '_>) -> bool {
        let is_judged = match (
            context.plan.subject.judgement.role,
            context.workload.off_limits,
        ) {
            // It cannot be changed here, but the budgets and autoscalers around it can. Nor can a
            // subpackage's own run see its parent's.
            (Role::Skip, Some(_)) => matches!(
                self,
                Self::BlockingBudget
                    | Self::CoLocatedReplicas
                    | Self::IneffectiveBudget
                    | Self::OverlappingBudgets
                    | Self::ReplicasUnderAutoscaler
                    | Self::UnappliedSetting
            ),
            (Role::Skip, None) => matches!(self, Self::StaleChange | Self::DestructiveUpgrade),
            _ => true,
        };
        let subject = &context.plan.subject;
        is_judged && !subject.settings.ignores(self) && self.can_be_judged(subject.inventory)
    }

    /// A rule that finds something missing cannot tell that from what could not be listed.
    fn can_be_judged(self, inventory: &Inventory<'_>) -> bool {
        use ClusterKind as Kind;
        let needs: &[_] = match self {
            Self::MissingBudget => &[Kind::PodDisruptionBudget],
            Self::TooFewReplicas => &[Kind::HorizontalPodAutoscaler, Kind::ScaledObject],
            Self::UnmatchedAutoscaler => &[Kind::Deployment, Kind::StatefulSet, Kind::Rollout],
            Self::UnmatchedBudget => &[Kind::Pod],
            _ => &[],
        };
        !needs.iter().any(|kind| inventory.lacks(*kind))
    }
}

/// The rules that report the usual changes to a part. No change may be made without a finding.
fn reporting(part: Part) -> &'static [Rule] {
    match part {
        Part::Replicas => &[Rule::TooFewReplicas],
        Part::Spread => &[Rule::MissingSpread, Rule::SpreadCountsOldPods],
        Part::Rollout => &[Rule::DisruptiveRollout],
        Part::Budget => &[Rule::MissingBudget],
        Part::Shutdown => &[Rule::AbruptShutdown],
        Part::Failover => &[Rule::SlowFailover],
    }
}

pub(crate) fn judge_workload<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<(Rule, Report<'m>)> {
    let mut reports = run(
        |rule| rule.applies_to(context),
        |check| match check {
            Check::Workload(check) => check(context),
            Check::Input(_) | Check::Policy(_) => Vec::new(),
        },
    );
    let subject = &context.plan.subject;
    reports.retain_mut(|(rule, report)| {
        let is_elsewhere = report.site.resource() != Some(context.workload.resource);
        let named = is_elsewhere
            .then(|| named_level(*rule, report, subject.inventory, subject.settings.policy));
        report.level = named.flatten().or(subject.settings.level(*rule));
        // A fix is made whatever another resource ignores, so it is always reported.
        report.is_fix() || report.level != Some(RuleLevel::Ignore)
    });
    reports
}

pub(crate) fn judge_input<'m>(input: &InputContext<'_, 'm>) -> Vec<(Rule, Report<'m>)> {
    let mut reports = run(
        |rule| !input.policy.ignores(rule) && rule.can_be_judged(input.inventory),
        |check| match check {
            Check::Input(check) => check(input),
            Check::Policy(check) => input.entries.as_ref().map(check).unwrap_or_default(),
            Check::Workload(_) => Vec::new(),
        },
    );
    reports.retain_mut(|(rule, report)| {
        let named = named_level(*rule, report, input.inventory, input.policy);
        report.level = named.or(input.policy.level(*rule));
        report.level != Some(RuleLevel::Ignore)
    });
    reports
}

/// What [`judge_input`] leaves out where several inputs share a policy.
pub(crate) fn judge_policy(context: &PolicyContext<'_>) -> Vec<Finding> {
    let reports = run(
        |rule| context.policy.level(rule) != Some(RuleLevel::Ignore),
        |check| match check {
            Check::Policy(check) => check(context),
            Check::Workload(_) | Check::Input(_) => Vec::new(),
        },
    );
    let findings = reports.into_iter().map(|(rule, mut report)| {
        report.level = context.policy.level(rule);
        report.placed_by(Place::in_manifest, rule, Purpose::Review)
    });
    findings.collect()
}

fn run<'m>(
    applies: impl Fn(Rule) -> bool,
    judge: impl Fn(&Check) -> Vec<Report<'m>>,
) -> Vec<(Rule, Report<'m>)> {
    let mut reports = Vec::new();
    for &rule in Rule::ALL.iter().filter(|rule| applies(**rule)) {
        for check in definition(rule).checks {
            for report in judge(check) {
                reports.push((rule, report));
            }
        }
    }
    reports
}

/// Entries and the `ignore` annotation also work on whatever else a finding is about, such as a budget.
fn named_level<'m>(
    rule: Rule,
    report: &Report<'m>,
    inventory: &Inventory<'m>,
    policy: &Policy,
) -> Option<RuleLevel> {
    policy.named_level(rule, report.site.resource(), |target| match &report.site {
        Site::Field(own, _) | Site::Placed(Some(own), _) => {
            inventory.sources.declaration(*own).is_target(target)
        }
        Site::Placed(None, place) => {
            (place.location.file.as_ref()).is_some_and(|file| target.matches_only_file(file))
        }
    })
}
