use kustomize_krm::{Path, Severity};

use super::{Check, Definition, Report, WorkloadContext};
use crate::kube::network_policy::{Direction, Passage};
use crate::plan::PeerTraffic;
use crate::report::{Basis, Role};
use crate::write::peer_policy_by_hand;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: true,
    summary: "NetworkPolicies keep the members of a quorum from reaching each other",
    documentation: "\
A policy that names only a set's clients also cuts its members off from each other, and the
upgrade still reports success. Policies are evaluated as Kubernetes does: they add up, in both
directions, with named ports, ranges and namespace selectors. An `ipBlock` short of every
address is taken not to hold pods. Where the answer depends on something unseen, such as a
namespace's labels or a network plugin's own policy kinds, this is an info that says so.

For a declared quorum, the fix adds one policy that admits only its own pods, on its own ports,
in the directions that are already restricted. For an inferred one the finding shows that
policy.",
    checks: &[Check::Workload(blocked_peers)],
};

fn blocked_peers<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let subject = &context.plan.subject;
    let foreign = subject
        .inventory
        .network
        .foreign_near(context.workload)
        .filter(|_| subject.judgement.role == Role::Quorum);
    let foreign = foreign.map(|policy| {
        context
            .report(
                Path::new(["metadata", "name"]),
                format!("{policy} may apply to its members, and was not evaluated"),
            )
            .see(policy, &Path::new(["kind"]), "a network plugin's own kind")
            .advise("check that it lets the members reach each other")
            .severity(Severity::Info)
    });
    context
        .plan
        .peer_traffic
        .iter()
        .flat_map(|peer_traffic| blockage(context, peer_traffic))
        .chain(foreign)
        .collect()
}

fn blockage<'m>(
    context: &WorkloadContext<'_, 'm>,
    peer_traffic: &PeerTraffic<'m>,
) -> Vec<Report<'m>> {
    let numbers: Vec<_> = peer_traffic.ports.iter().map(u32::to_string).collect();
    let ports = if numbers.is_empty() {
        "any port".to_owned()
    } else {
        format!("port {}", numbers.join(", "))
    };
    let report = |message: String| {
        context
            .report(Path::new(["spec", "selector"]), message)
            .see(
                peer_traffic.policy,
                &Path::new(["spec", "podSelector"]),
                "restricts them",
            )
    };
    if peer_traffic.passage == Passage::Unknown {
        let message = format!(
            "whether {} lets its members reach each other on {ports} depends on something that is \
             not in the input",
            peer_traffic.policy
        );
        return vec![
            report(message)
                .advise("check in the cluster that the members can connect to each other")
                .severity(Severity::Info),
        ];
    }
    let blocked = || {
        report(format!(
            "its members cannot reach each other on {ports}, because {} restricts them and no \
             policy admits them",
            peer_traffic.policy
        ))
    };
    let reports = match &peer_traffic.remedy {
        Err(why) => vec![
            blocked()
                .advise("admit the members in a NetworkPolicy of your own")
                .note(format!("none is written, because {why}")),
        ],
        Ok(policy) if context.plan.peers.intents().is_empty() => {
            let step = match context.plan.subject.judgement.basis {
                Basis::Declared => "add this NetworkPolicy yourself",
                _ => "declare `role: quorum` to have this added, or add it yourself",
            };
            vec![blocked().advise(format!(
                "{step}: {}",
                peer_policy_by_hand(context.workload, policy)
            ))]
        }
        Ok(_) => context.report_on(&context.plan.peers, blocked),
    };
    let is_egress = peer_traffic
        .remedy
        .as_ref()
        .is_ok_and(|policy| policy.directions.contains(&Direction::Egress));
    let with_note = |report: Report<'m>| {
        if is_egress {
            report.note("members that find each other by name also need egress to DNS")
        } else {
            report
        }
    };
    reports.into_iter().map(with_note).collect()
}
