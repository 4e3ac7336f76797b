//! What the function says on standard error. kpt shows only four lines and kustomize drops
//! `results`, so the summary comes first and then what matters most.

use std::cmp::Reverse;
use std::collections::HashSet;

use anstyle::Style;
use ha_transform::{Finding, Mode, Outcome, Rule, Severity};

use super::{counted, is_plainly_unmapped, some_of};
use crate::terminal::{self, style_of, tell};

const MOST_URGENT: usize = 20;
const MOST_GUESSES: usize = 50;
const MOST_HELD: usize = 3;

/// The findings of a run, by how the summary treats them.
#[derive(Default)]
struct Groups<'f> {
    fixed: Vec<&'f Finding>,
    urgent: Vec<&'f Finding>,
    guessed: Vec<&'f Finding>,
    held: Vec<&'f Finding>,
    /// What was left alone or undone for some other reason.
    left: Vec<&'f Finding>,
    unmapped: Vec<&'f Finding>,
}

impl<'f> Groups<'f> {
    fn of<T>(outcome: &'f Outcome<T>) -> Self {
        let mut groups = Self::default();
        for finding in &outcome.findings {
            let group = match finding.rule {
                _ if finding.fixable && outcome.mode == Mode::Transform => &mut groups.fixed,
                _ if finding.severity >= outcome.fail_on.min(Severity::Warning) => {
                    &mut groups.urgent
                }
                // A transform that fails has raised nothing.
                Rule::AssumedStateless if !outcome.failed => &mut groups.guessed,
                Rule::HeldWorkload => &mut groups.held,
                _ if is_plainly_unmapped(finding) => &mut groups.unmapped,
                Rule::UntrustedChartMap
                | Rule::UninspectedChart
                | Rule::PatchedField
                | Rule::UnseenResources
                | Rule::FailedBuild
                | Rule::LoneWebhook
                | Rule::AbruptShutdown
                | Rule::ConcurrentMigration => &mut groups.left,
                _ => continue,
            };
            group.push(finding);
        }
        groups
            .urgent
            .sort_by_key(|finding| Reverse(finding.severity));
        groups
    }
}

pub(crate) fn brief<T>(outcome: &Outcome<T>) {
    let groups = Groups::of(outcome);
    tell(
        Style::new().bold(),
        "ha-transform:",
        &summary(outcome, &groups),
    );

    for finding in groups.urgent.iter().take(MOST_URGENT) {
        line(finding, &finding.text());
    }
    if outcome.added.replicas > 0 {
        let cost = format!("this adds {}", outcome.added);
        tell(Style::new().bold(), "ha-transform:", &cost);
    }
    for finding in groups.fixed.iter().filter(|finding| is_weighty(finding)) {
        line(finding, &finding.remedy);
        for note in &finding.notes {
            terminal::note(note);
        }
    }
    if let Some(first) = groups.guessed.first() {
        let subjects = groups.guessed.iter().map(|finding| finding.subject());
        let text = format!(
            "raised on a guess: {}. Confirm each with `role: service`, or keep its count with \
             `role: hold`, in the policy or as the annotation `ha-transform.dev/role`",
            some_of(subjects, MOST_GUESSES)
        );
        under_rule(first, &text);
    }
    for finding in [&groups.held, &groups.left]
        .into_iter()
        .flat_map(|findings| findings.iter().take(MOST_HELD))
    {
        line(finding, &finding.message);
    }
    if let Some((first, text)) = super::uninspected_charts(groups.unmapped) {
        under_rule(first, &text);
    }
    let more = groups.urgent.len().saturating_sub(MOST_URGENT)
        + groups.held.len().saturating_sub(MOST_HELD)
        + groups.left.len().saturating_sub(MOST_HELD);
    if more > 0 {
        tell(
            Style::new().bold(),
            "ha-transform:",
            &format!("and {more} more, which `ha-transform check` shows"),
        );
    }
}

fn summary<T>(outcome: &Outcome<T>, groups: &Groups<'_>) -> String {
    let resources: HashSet<_> = groups.fixed.iter().map(|fix| &fix.resource).collect();
    let changes = groups.fixed.len() + outcome.routine.fixes;
    let verdict = match (outcome.failed, outcome.mode == Mode::Transform, changes) {
        (true, true, _) => "failed, and changed nothing".to_owned(),
        (true, false, _) => "the check failed".to_owned(),
        (false, false, _) => "the check passed".to_owned(),
        (false, true, 0) => "nothing to change".to_owned(),
        (false, true, count) => format!(
            "{} for {}",
            counted(count, "change"),
            counted(resources.len() + outcome.routine.workloads, "resource")
        ),
    };
    let tallies = [
        (groups.guessed.len(), "workload", "raised on a guess"),
        (groups.held.len(), "workload", "held"),
        (outcome.not_inspected, "resource", "not inspected"),
        (groups.urgent.len(), "finding", "to attend to"),
    ];
    let tallies = tallies.iter().filter(|(count, ..)| *count > 0);
    tallies.fold(verdict, |all, (count, noun, state)| {
        format!("{all}; {} {state}", counted(*count, noun))
    })
}

/// These delete something, open the network, restart a quorum or another workload, lower a count or have a caveat.
fn is_weighty(fix: &Finding) -> bool {
    match fix.rule {
        Rule::UnpinnedSingleton | Rule::BlockedPeers => true,
        Rule::MissingSpread | Rule::StaleChange | Rule::TooFewReplicas => !fix.notes.is_empty(),
        _ => fix.notes.iter().any(|own| own.contains("restart")),
    }
}

fn line(finding: &Finding, text: &str) {
    under_rule(finding, &format!("{}: {text}", finding.subject()));
}

fn under_rule(finding: &Finding, text: &str) {
    let label = format!("{}[{}]", finding.severity, finding.rule);
    tell(style_of(finding.severity), &label, text);
}
