//! What the function says on standard error. kpt shows only four lines and kustomize drops
//! `results`, so the summary comes first and then what matters most.

use std::cmp::Reverse;
use std::collections::HashSet;

use anstyle::Style;
use ha_transform::{Finding, Mode, Outcome, Rule, Severity};

use super::counted;
use crate::terminal::{self, style_of, tell};

const MOST_URGENT: usize = 20;
const MOST_HELD: usize = 3;

pub(crate) fn brief<T>(outcome: &Outcome<T>) {
    let is_transform = outcome.mode == Mode::Transform;
    let (fixed, open): (Vec<&Finding>, Vec<_>) = outcome
        .findings
        .iter()
        .partition(|f| f.fixable && is_transform);
    let (mut urgent, minor): (Vec<&Finding>, Vec<_>) = open
        .iter()
        .partition(|f| f.severity >= outcome.fail_on.min(Severity::Warning));
    urgent.sort_by_key(|finding| Reverse(finding.severity));
    let of_rules = |rules: &[Rule]| {
        minor
            .iter()
            .filter(|f| rules.contains(&f.rule))
            .collect::<Vec<_>>()
    };
    let held = of_rules(&[Rule::HeldWorkload]);
    let hidden = of_rules(&[
        Rule::UninspectedWorkload,
        Rule::UninspectedChart,
        Rule::UnseenResources,
    ]);
    let left = of_rules(&[
        Rule::UntrustedChartMap,
        Rule::PatchedField,
        Rule::UnseenResources,
    ]);

    let resources: HashSet<_> = fixed.iter().map(|finding| &finding.resource).collect();
    let changes = fixed.len() + outcome.routine.fixes;
    let verdict = match (outcome.failed, is_transform, changes) {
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
        (held.len(), "workload", "held"),
        (hidden.len(), "resource", "not inspected"),
        (urgent.len(), "finding", "to attend to"),
    ];
    let tallies = tallies.iter().filter(|(count, ..)| *count > 0);
    let summary = tallies.fold(verdict, |all, (count, noun, state)| {
        format!("{all}; {} {state}", counted(*count, noun))
    });
    tell(Style::new().bold(), "ha-transform:", &summary);

    for finding in urgent.iter().take(MOST_URGENT) {
        line(finding, &finding.text());
    }
    // These delete something, open the network or restart a quorum.
    let is_weighty = |finding: &&&Finding| match finding.rule {
        Rule::UnpinnedSingleton | Rule::BlockedPeers => true,
        rule => rule == Rule::MissingSpread && !finding.notes.is_empty(),
    };
    for finding in fixed.iter().filter(is_weighty) {
        line(finding, &finding.remedy);
        for note in &finding.notes {
            terminal::note(note);
        }
    }
    for finding in [&held, &left]
        .into_iter()
        .flat_map(|findings| findings.iter().take(MOST_HELD))
    {
        line(finding, &finding.message);
    }
    if let Some((first, text)) = super::uninspected_charts(minor.iter().copied()) {
        tell(
            style_of(first.severity),
            &format!("{}[{}]", first.severity, first.rule),
            &text,
        );
    }
    let more = urgent.len().saturating_sub(MOST_URGENT)
        + held.len().saturating_sub(MOST_HELD)
        + left.len().saturating_sub(MOST_HELD);
    if more > 0 {
        tell(
            Style::new().bold(),
            "ha-transform:",
            &format!("and {more} more, which `ha-transform check` shows"),
        );
    }
}

fn line(finding: &Finding, text: &str) {
    let label = format!("{}[{}]", finding.severity, finding.rule);
    tell(
        style_of(finding.severity),
        &label,
        &format!("{}: {text}", finding.subject()),
    );
}
