//! The forms that findings and changes are shown in, one file each.

mod brief;
mod checked;
mod comment;
mod diagnostics;
mod diff;
mod drill;
mod excerpts;
mod github;
mod groups;
pub(crate) mod json;
mod markdown;
pub(crate) mod rules;
mod sarif;
pub(crate) mod table;

use ha_transform::{Finding, Location, Rule};

pub(crate) use self::brief::brief;
pub(crate) use self::checked::Checked;
pub(crate) use self::comment::comment;
pub(crate) use self::diagnostics::{Length, diagnostics};
pub(crate) use self::diff::diff;
pub(crate) use self::drill::{drills, page};
pub(crate) use self::excerpts::{Excerpts, places};
pub(crate) use self::github::github;
pub(crate) use self::sarif::sarif;

/// `1 change`, `2 changes`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b and 3 more`.
pub(crate) fn some_of(mut all: impl ExactSizeIterator<Item: ToString>, most: usize) -> String {
    let named: Vec<_> = all.by_ref().take(most).map(|one| one.to_string()).collect();
    match all.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// What a summary adds for resources whose pods were not looked at.
fn not_inspected(count: usize) -> String {
    if count == 0 {
        String::new()
    } else {
        format!("; {} not inspected", counted(count, "resource"))
    }
}

/// Of a column. A longer cell sticks out.
fn width<'t>(cells: impl Iterator<Item = &'t String>) -> usize {
    cells
        .map(|cell| cell.chars().count().min(200))
        .max()
        .unwrap_or(0)
}

/// Whether it says no more than that a chart is not at hand.
fn is_plainly_unmapped(finding: &Finding) -> bool {
    finding.rule == Rule::UninspectedChart
        && finding.notes.is_empty()
        && finding.remedy.contains("--fetch")
}

/// One line for all the charts that are not at hand, if there are any.
fn uninspected_charts<'f>(
    findings: impl IntoIterator<Item = &'f Finding>,
) -> Option<(&'f Finding, String)> {
    let findings: Vec<_> = findings
        .into_iter()
        .filter(|own| is_plainly_unmapped(own))
        .collect();
    let mut names = Vec::new();
    for finding in &findings {
        let name = match finding.related.len() {
            0 => finding.resource.name.clone(),
            more => format!("{} (and {more} more of its chart)", finding.resource.name),
        };
        names.extend((!names.contains(&name)).then_some(name));
    }
    let line = format!(
        "no chart at hand for {}; run this again with `--fetch`, or with `--charts DIR`",
        names.join(", ")
    );
    Some((findings.first()?, line))
}

/// `web.yaml:6`.
fn place(location: &Location) -> Option<String> {
    location.file.as_ref().map(|_| location.to_string())
}

/// The path of a file that other tools can open, as they expect it. `<stdin>` and `<cluster>` have none.
fn path_of(location: &Location) -> Option<String> {
    let file = location
        .file
        .as_deref()
        .filter(|file| !file.starts_with('<'))?;
    Some(
        file.replace(std::path::MAIN_SEPARATOR, "/")
            .trim_start_matches("./")
            .to_owned(),
    )
}
