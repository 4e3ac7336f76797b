//! `check` as a comment on a pull request.

use std::fmt::Write;

use ha_transform::{Comparison, Cost, Finding, Replicas, WorkloadChange, WorkloadState};

use super::checked::tally;
use super::groups::Group;
use super::markdown::{cell, code};
use super::{Checked, counted, place, some_of};

/// GitHub takes 65,536 characters. The rest is for headings, and for what a pipeline adds.
const MOST_BYTES: usize = 60_000;
/// No name in a cluster comes near it.
const LONGEST_ROW: usize = 4_000;
const MOST_BUILDS: usize = 3;

/// With a `comparison` it has only what has changed.
pub(crate) fn comment(checked: &Checked, comparison: Option<&Comparison>) -> String {
    let verdict = if checked.review.failed {
        "fails"
    } else {
        "passes"
    };
    let mut comment = format!("### ha-transform: the check {verdict}\n\n");
    let (sentences, tables) = match comparison {
        Some(comparison) => of_changes(checked, comparison),
        None => of_everything(checked),
    };
    for sentence in sentences {
        let _ = write!(comment, "{}.\n\n", cell(&sentence));
    }
    let mut tables: Vec<_> = tables
        .into_iter()
        .filter(|own| !own.rows.is_empty())
        .collect();
    // The first tables matter most, but each of the others keeps a share.
    while !tables.is_empty() {
        let table = tables.remove(0);
        let kept: usize = tables
            .iter()
            .map(|own| own.size().min(MOST_BYTES / 8))
            .sum();
        let room = MOST_BYTES.saturating_sub(comment.len() + kept);
        comment.push_str(&table.within(room));
    }
    comment.truncate(comment.trim_end().len());
    comment + "\n"
}

fn of_everything(checked: &Checked) -> (Vec<String>, Vec<Table>) {
    let cost = Some(&checked.review.added).filter(|own| own.replicas > 0);
    let cost = cost.map(|own| format!("`ha-transform render` would add {own}"));
    let (fixable, others) = checked
        .open_findings()
        .partition::<Vec<_>, _>(|own| own.fixable);
    let tables = vec![
        Table::of_findings("Needs a person", "Next step", others),
        Table::of_findings("Fixed by `ha-transform render`", "Fix", fixable),
    ];
    (
        [checked.summary()].into_iter().chain(cost).collect(),
        tables,
    )
}

fn of_changes(checked: &Checked, comparison: &Comparison) -> (Vec<String>, Vec<Table>) {
    let new = comparison.new.iter().filter(|own| !own.accepted);
    let mut sentences = vec![match (tally(new.clone()), comparison.cured.len()) {
        (None, 0) if comparison.workloads.is_empty() => "No finding, role or count changes".into(),
        (new, cured) => format!(
            "New: {}. Cured: {}",
            new.as_deref().unwrap_or("nothing"),
            if cured == 0 {
                "nothing".into()
            } else {
                counted(cured, "finding")
            }
        ),
    }];
    let costs = [
        ("This adds", &comparison.added),
        ("It removes", &comparison.removed),
        (
            "`ha-transform render` would add a further",
            &comparison.pending,
        ),
    ];
    let of_cost =
        |(lead, cost): (&str, &Cost)| (cost.replicas > 0).then(|| format!("{lead} {cost}"));
    sentences.extend(costs.into_iter().filter_map(of_cost));
    sentences.push(format!("In all, {}", checked.summary()));

    let (fixable, others) = new.partition::<Vec<_>, _>(|own| own.fixable);
    let tables = vec![
        Table::of_findings("New, and needs a person", "Next step", others),
        Table::of_workloads(&comparison.workloads),
        Table::of_findings("New, and fixed by `ha-transform render`", "Fix", fixable),
        Table::of_cured(&comparison.cured),
    ];
    (sentences, tables)
}

struct Table {
    head: String,
    rows: Vec<String>,
}

impl Table {
    fn new<const N: usize>(
        title: &str,
        columns: [&str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> Self {
        let (columns, rule) = (columns.join(" | "), "---|".repeat(N));
        Self {
            head: format!("#### {title}\n\n| {columns} |\n|{rule}\n"),
            rows: rows
                .map(|own| format!("| {} |\n", own.join(" | ")))
                .collect(),
        }
    }

    fn of_findings(title: &str, remedy: &str, findings: Vec<&Finding>) -> Self {
        let row = |group: Group<'_>| {
            let faults = group
                .all
                .iter()
                .map(|own| format!("`{}`: {}", own.rule, cell(own.fault_and_obstacle().0)));
            let obstacles = group
                .obstacles()
                .into_iter()
                .map(|own| format!("Not fixed: {}", cell(own)));
            let notes = group
                .notes()
                .into_iter()
                .map(|own| format!("Note: {}", cell(own)));
            [
                group.lead.severity.to_string(),
                subject(group.lead),
                lines(faults.chain(obstacles)),
                lines([cell(&group.remedy())].into_iter().chain(notes)),
            ]
        };
        let rows = Group::all_of(findings).into_iter().map(row);
        Self::new(title, ["Severity", "Resource", "Finding", remedy], rows)
    }

    fn of_cured(findings: &[Finding]) -> Self {
        let row = |group: Group<'_>| {
            let rules = group.rules().into_iter().map(code).collect::<Vec<_>>();
            [
                in_builds(&group.lead.subject(), &group.lead.builds),
                rules.join(", "),
            ]
        };
        Self::new(
            "Cured",
            ["Resource", "Rules"],
            Group::all_of(findings).into_iter().map(row),
        )
    }

    fn of_workloads(changes: &[WorkloadChange]) -> Self {
        let row = |change: &WorkloadChange| {
            let (mut before, after) = (change.before, change.after);
            // Once the count has changed, what was planned for it is of no interest.
            if let Some(own) = before
                .as_mut()
                .filter(|own| Some(own.replicas) != after.map(|own| own.replicas))
            {
                own.planned = own.replicas;
            }
            let both = |words: fn(WorkloadState) -> String| {
                transition(before.map(words), after.map(words))
            };
            [
                in_builds(&change.subject, change.build.as_slice()),
                both(|own| own.role.to_string()),
                both(counts),
            ]
        };
        Self::new(
            "Roles and counts",
            ["Workload", "Role", "Replicas"],
            changes.iter().map(row),
        )
    }

    fn size(&self) -> usize {
        self.head.len() + self.rows.iter().map(String::len).sum::<usize>()
    }

    /// With as many of its first rows as fit in so many bytes.
    fn within(self, room: usize) -> String {
        let (mut text, mut left_out) = (self.head, self.rows.len());
        for row in self.rows.iter().filter(|own| own.len() <= LONGEST_ROW) {
            if text.len() + row.len() > room {
                break;
            }
            text.push_str(row);
            left_out -= 1;
        }
        if left_out > 0 {
            let _ = writeln!(
                text,
                "\nAnd {left_out} more, which `ha-transform check --all` shows."
            );
        }
        text + "\n"
    }
}

fn subject(finding: &Finding) -> String {
    let place = place(&finding.location).filter(|own| !own.starts_with('<'));
    let name = in_builds(&finding.subject(), &finding.builds);
    lines([name].into_iter().chain(place.as_deref().map(code)))
}

fn in_builds(subject: &str, builds: &[String]) -> String {
    if builds.is_empty() {
        return code(subject);
    }
    let builds = some_of(builds.iter().map(|own| code(own)), MOST_BUILDS);
    format!("{} in {builds}", code(subject))
}

fn lines(each: impl Iterator<Item = String>) -> String {
    each.collect::<Vec<_>>().join("<br>")
}

fn transition(before: Option<String>, after: Option<String>) -> String {
    match (before, after) {
        (Some(before), Some(after)) if before == after => after,
        (Some(before), Some(after)) => format!("{before} → {after}"),
        (None, after) => format!("new: {}", after.unwrap_or_default()),
        (Some(before), None) => format!("gone: {before}"),
    }
}

fn counts(state: WorkloadState) -> String {
    let range = |replicas: Replicas| match (replicas.min, replicas.max) {
        (Some(min), Some(max)) if min == max => min.to_string(),
        (Some(min), Some(max)) => format!("{min} to {max}"),
        (Some(min), None) => format!("{min} or more"),
        (None, _) => "unknown".to_owned(),
    };
    if state.planned == state.replicas {
        range(state.replicas)
    } else {
        format!(
            "{} ({} once fixed)",
            range(state.replicas),
            range(state.planned)
        )
    }
}
