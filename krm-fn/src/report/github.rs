//! Findings as workflow commands, which GitHub Actions shows on the lines of a pull request.

use ha_transform::{Finding, Severity};

use super::{Checked, path_of};
use crate::terminal::printable;

pub(crate) fn github(checked: &Checked) -> String {
    // GitHub shows only the first ten of each severity.
    let mut findings: Vec<_> = checked.open_findings().collect();
    findings.sort_by_key(|own| own.fixable);
    findings.into_iter().map(command).collect()
}

fn command(finding: &Finding) -> String {
    let name = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let file = path_of(&finding.location);
    let line = finding.location.line.filter(|_| file.is_some());
    let properties = [
        ("file", file),
        ("line", line.map(|line| line.to_string())),
        ("title", Some(finding.rule.to_string())),
    ];
    let properties = properties.into_iter().filter_map(|(key, value)| {
        Some(format!(
            "{key}={}",
            data(&value?).replace(':', "%3A").replace(',', "%2C")
        ))
    });
    let properties = properties.collect::<Vec<_>>().join(",");
    format!(
        "::{name} {properties}::{}\n",
        data(&format!("{}: {}", finding.subject(), finding.text()))
    )
}

/// A line break would let a name start a command of its own.
fn data(text: &str) -> String {
    printable(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
}
