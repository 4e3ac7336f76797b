use std::collections::BTreeSet;

use kustomize_krm::{Path, Severity};

use super::{Check, Definition, InputContext, Report, WorkloadContext};
use crate::inventory::Restarts;
use crate::kube::node::Node;
use crate::kube::pod::{self, Strength};
use crate::kube::{Count, HOSTNAME, ZONE, majority};
use crate::report::{Basis, Role};
use crate::role::Counted;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A quorum survives fewer failures than it seems to",
    documentation: "\
A set of two members, or of three in two zones, forms and looks healthy, and stops at the first
failure. This reports fewer than three members, an even count, a member list that disagrees with
`replicas`, too few nodes or zones in `cluster.nodes`, members tied to a zone that it lacks, and
a rollout that does not wait for each member. `podManagementPolicy: Parallel`, which rolls on while a member
is down, is an info.

A declared quorum that cannot survive one failure on the described nodes is an error, so that it
is never installed like that. It is a warning when `--previous` shows that it already runs. The
member count is never changed for you. If a single member is all that you need, declare `role: hold`.

The node pools of a custom resource count together, and an even count is an info there. Its map may
name settings that have the same effect, such as a broker that needs every replica in sync.",
    checks: &[Check::Workload(fragile_quorum), Check::Input(weak_settings)],
};

fn fragile_quorum<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let judgement = &context.plan.subject.judgement;
    let Some(members) = context
        .plan
        .scale
        .floor
        .resolved()
        .filter(|members| judgement.role == Role::Quorum && *members > 0)
    else {
        return Vec::new();
    };
    // Some sets are several workloads behind one Service, and then this one's count says little.
    let listed = judgement
        .membership
        .as_ref()
        .and_then(|membership| membership.count);
    let all = members.saturating_add(context.workload.service_mates);
    let is_part_of_a_set = all > members && listed.is_none_or(|listed| listed == all);
    let reports = if context.workload.peers.pods > 0 {
        let all = context.workload.members(members);
        vec![size(context, all).filter(|_| context.workload.is_first_of_its_set())]
    } else if is_part_of_a_set {
        // Not all the others need vote, and each may be tied to a zone of its own.
        vec![size(context, all).filter(|_| all < 3)]
    } else {
        vec![
            size(context, members),
            member_list(context, members),
            placement(context, members),
        ]
    };
    reports
        .into_iter()
        .flatten()
        .chain(restarts(context, members))
        .collect()
}

fn weak_settings<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let all = input.inventory.sources.weaknesses();
    all.filter(|(resource, ..)| !input.policy.skips(*resource))
        .map(|(resource, field, own)| {
            Report::new(resource, field.clone(), &own.because).advise(&own.advice)
        })
        .collect()
}

/// How many domains may fail, if `placed` of `members` run and are spread as evenly as can be.
fn failures_survived(members: u32, placed: u32, domains: u32) -> u32 {
    let domains = domains.clamp(1, placed.max(1));
    let sizes = (0..domains).map(|index| placed / domains + u32::from(index < placed % domains));
    let left = sizes.scan(placed, |left, size| {
        *left -= size;
        Some(*left)
    });
    left.take_while(|left| *left >= majority(members))
        .map(|_| 1)
        .sum()
}

/// A new, declared quorum that the described cluster cannot protect must not be installed.
fn as_error_if_new<'m>(context: &WorkloadContext<'_, 'm>, report: Report<'m>) -> Report<'m> {
    let subject = &context.plan.subject;
    let is_refused = subject.judgement.basis == Basis::Declared
        && !subject.all_nodes().is_empty()
        && context.live.is_none()
        && subject.inventory.listed_nodes.is_empty();
    if is_refused {
        report.severity(Severity::Error)
    } else {
        report
    }
}

fn size<'m>(context: &WorkloadContext<'_, 'm>, members: u32) -> Option<Report<'m>> {
    let survived = members - majority(members);
    if members < 3 {
        let plural = if members == 1 { "" } else { "s" };
        let report = context.report_count(format!(
            "with {members} member{plural} it survives 0 node failures and 0 zone failures"
        ));
        let own = context
            .workload
            .declaration
            .operated()
            .and_then(|own| own.outline().map.advice.as_deref());
        let usual = "run three members, adding one at a time as the software requires";
        let mut report = report.advise(own.unwrap_or(usual));
        if context.workload.declaration.operated().is_none() {
            report = report.note("each must be set up to join the others, or it runs on its own");
            if members == 1 && context.plan.subject.judgement.basis != Basis::Declared {
                report
                    .remedy
                    .push_str(", or declare `role: hold` if one is enough");
            }
        }
        return Some(as_error_if_new(context, report));
    }
    members.is_multiple_of(2).then(|| {
        let (fewer, more) = (members - 1, members + 1);
        let message = format!(
            "its {members} members survive the loss of {survived}, no more than {fewer} would"
        );
        let report = match context.workload.declaration.operated() {
            // Some software takes a vote from one member, and so never splits evenly.
            Some(_) => context.report_count(message).severity(Severity::Info),
            None => context.report_count(message + ", and an even split stops it"),
        };
        report.advise(format!("run {fewer} or {more} members"))
    })
}

fn member_list<'m>(context: &WorkloadContext<'_, 'm>, members: u32) -> Option<Report<'m>> {
    let membership = context.plan.subject.judgement.membership.as_ref()?;
    let listed = membership.count.filter(|listed| *listed != members)?;
    let survived = match membership.counted {
        Counted::Voters => members.min(listed).checked_sub(majority(listed)),
        Counted::Founders => (members > listed).then(|| members - majority(members)),
    };
    let outcome = survived.map_or("it never has a majority".to_owned(), |count| {
        format!("it survives the loss of {count}")
    });
    let message = format!(
        "{} gives {listed} members but it runs {members}, so {outcome}",
        membership.setting
    );
    let report = context
        .report(membership.field.clone(), message)
        .see_count(context)
        .advise("give the setting and `replicas` the same odd count");
    Some(if survived > Some(0) {
        report
    } else {
        as_error_if_new(context, report)
    })
}

fn placement<'m>(context: &WorkloadContext<'_, 'm>, members: u32) -> Option<Report<'m>> {
    let (workload, all) = (context.workload, context.plan.subject.all_nodes());
    let eligible = context
        .plan
        .subject
        .usable_nodes()
        .filter(|_| members >= 3)?;
    let all_zones: BTreeSet<_> = all.iter().filter_map(Node::zone).collect();
    let zones: BTreeSet<_> = eligible.iter().filter_map(|node| node.zone()).collect();
    let [node_count, zone_count] =
        [eligible.len(), zones.len()].map(|count| u32::try_from(count).unwrap_or(u32::MAX));
    let mut missing = workload.pod.required_values(ZONE);
    missing.retain(|zone| !all_zones.is_empty() && !all_zones.contains(zone.as_str()));

    let schedulable = |key: &str, domains: u32| {
        let excludes = workload
            .self_avoidance()
            .any(|(strength, term)| strength == Strength::Hard && term.topology_key == key);
        let mut constraints = workload
            .pod
            .topology_spread_constraints
            .iter()
            .filter(|c| c.topology_key == key);
        let wants_more =
            constraints.any(|c| c.min_domains.as_ref().and_then(Count::resolved) > Some(domains));
        if excludes || wants_more || context.plan.adds_required_anti_affinity(key) {
            domains
        } else {
            members
        }
    };
    let in_zones = if all_zones.is_empty() {
        members
    } else {
        schedulable(ZONE, zone_count)
    };
    let placed = members
        .min(schedulable(HOSTNAME, node_count))
        .min(in_zones)
        .min(node_count.saturating_mul(members));
    let (by_node, by_zone) = (
        failures_survived(members, placed, node_count),
        failures_survived(members, placed, zone_count),
    );
    // The loss of a cluster's only zone is not a failure that any set could survive.
    let is_fragile = by_node == 0 || (by_zone == 0 && all_zones.len() > 1);
    (is_fragile || placed < members || !missing.is_empty()).then_some(())?;

    let pending = if placed < members {
        format!("only {placed} of its {members} members can be placed, and ")
    } else {
        String::new()
    };
    let [domains, failures] = [(node_count, zone_count, ""), (by_node, by_zone, " failure")].map(
        |(nodes, zones, noun)| {
            let counted = |count: u32, domain: &str| {
                format!(
                    "{count} {domain}{noun}{}",
                    if count == 1 { "" } else { "s" }
                )
            };
            let zones = (!all_zones.is_empty()).then(|| format!(" and {}", counted(zones, "zone")));
            counted(nodes, "node") + &zones.unwrap_or_default()
        },
    );
    let message = format!("with the {domains} that it can use, {pending}it survives {failures}");
    let lacking = if by_node == 0 && node_count < 3 {
        "nodes"
    } else {
        "zones"
    };
    let mut report = context
        .report(pod::spec_path().key("affinity"), message)
        .advise(format!("give it at least three {lacking} that exist"));
    if !missing.is_empty() {
        report.message = format!(
            "it is tied to the zone `{}`, which `cluster.nodes` lacks; {}",
            missing.join("`, `"),
            report.message
        );
    }
    Some(if is_fragile {
        as_error_if_new(context, report)
    } else {
        report
    })
}

fn restarts<'m>(context: &WorkloadContext<'_, 'm>, members: u32) -> Option<Report<'m>> {
    let workload = context.workload;
    let is_parallel = workload.resource.text(&["spec", "podManagementPolicy"]) == Some("Parallel");
    let report = match workload.restarts(members) {
        _ if members < 3 => return None,
        Restarts::Unprobed => {
            let message = "nothing serialises its restarts: with no readiness probe, the next \
                           member stops before the last has rejoined";
            context
                .report(pod::spec_path().key("containers").index(0), message)
                .advise("add a `readinessProbe` that passes once the member has caught up")
        }
        Restarts::Wholesale(field) => context
            .report(
                field,
                "its rollout may stop the majority of its members at once",
            )
            .advise("set `maxUnavailable: 1`"),
        Restarts::Paced if is_parallel => context
            .report(
                Path::new(["spec", "podManagementPolicy"]),
                "with `Parallel`, a rollout goes on while a member is down, and can take a second",
            )
            .advise("check that every member is Ready before you roll it; the field is immutable")
            .severity(Severity::Info),
        Restarts::Paced | Restarts::ByHand => return None,
    };
    Some(report)
}

#[cfg(test)]
mod tests {
    use super::failures_survived;

    #[test]
    fn the_largest_domains_fail_first() {
        let cases = [
            ((3, 3, 3), 1),
            ((3, 3, 9), 1),
            ((3, 3, 2), 0),
            ((3, 2, 2), 0),
            ((5, 5, 5), 2),
            ((5, 5, 3), 1),
            ((5, 5, 4), 1),
            ((4, 4, 2), 0),
            ((3, 0, 0), 0),
        ];
        for ((members, placed, domains), expected) in cases {
            assert_eq!(
                failures_survived(members, placed, domains),
                expected,
                "{members} {placed} {domains}"
            );
        }
    }
}
