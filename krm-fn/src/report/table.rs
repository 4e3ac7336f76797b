//! `explain`, for the terminal and for a pull request.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use ha_transform::{Explanation, Review, Role};

use super::markdown::cell;
use crate::terminal::printable;

pub(crate) fn text(review: &Review) -> String {
    let heads: Vec<_> = review
        .workloads
        .iter()
        .map(|w| [printable(&w.subject()), role(w), printable(&replicas(w))])
        .collect();
    let titles = ["WORKLOAD", "ROLE", "REPLICAS"].map(str::to_owned);
    let width =
        |column: usize| super::width(heads.iter().chain([&titles]).map(|head| &head[column]));
    let (names, roles) = (width(0), width(1));
    let (bold, dim) = (Style::new().bold(), Style::new().dimmed());

    let mut text = String::new();
    let [name, role, replicas] = &titles;
    let _ = writeln!(text, "{dim}{name:names$}  {role:roles$}  {replicas}{dim:#}");
    for (workload, [name, role, replicas]) in review.workloads.iter().zip(&heads) {
        let colour = match workload.role {
            Role::Service | Role::Controller => AnsiColor::Green.on_default(),
            Role::Hold => AnsiColor::Yellow.on_default(),
            _ => AnsiColor::Cyan.on_default(),
        };
        let _ = writeln!(
            text,
            "\n{bold}{name:names$}{bold:#}  {colour}{role:roles$}{colour:#}  {replicas}"
        );
        let sections = [
            ("in", Vec::from_iter(builds(workload))),
            ("why", why(workload)),
            ("changes", workload.changes.clone()),
            ("in place", workload.in_place.clone()),
            ("left alone", left_alone(workload)),
        ];
        for (label, lines) in sections {
            let labels = std::iter::once(label).chain(std::iter::repeat(""));
            for (label, line) in labels.zip(lines) {
                let _ = writeln!(text, "  {dim}{label:10}{dim:#}  {}", printable(&line));
            }
        }
    }
    if !review.passed_over.is_empty() {
        let _ = writeln!(text, "\n{dim}PASSED OVER{dim:#}");
    }
    for other in &review.passed_over {
        let _ = writeln!(
            text,
            "{}",
            printable(&format!("{}: {}", other.resource, other.why))
        );
    }
    text
}

pub(crate) fn markdown(review: &Review) -> String {
    let mut table = "| Workload | Role | Replicas | Why | Changes | Left alone \
                     |\n|---|---|---|---|---|---|\n"
        .to_owned();
    let mut row = |cells: [Vec<String>; 6]| {
        let cells = cells.map(|lines| {
            lines
                .iter()
                .map(|line| cell(line))
                .collect::<Vec<_>>()
                .join("<br>")
        });
        let _ = writeln!(table, "| {} |", cells.join(" | "));
    };
    for w in &review.workloads {
        let in_place = w
            .in_place
            .iter()
            .map(|change| format!("{change} (in place)"));
        let changes = w.changes.iter().cloned().chain(in_place).collect();
        row([
            [w.subject()]
                .into_iter()
                .chain(builds(w).map(|own| format!("in {own}")))
                .collect(),
            vec![role(w)],
            vec![replicas(w)],
            why(w),
            changes,
            left_alone(w),
        ]);
    }
    for other in &review.passed_over {
        row([
            vec![other.resource.to_string()],
            vec!["passed over".into()],
            vec![],
            vec![other.why.clone()],
            vec![],
            vec![],
        ]);
    }
    table
}

fn builds(workload: &Explanation) -> Option<String> {
    const MOST: usize = 5;
    (!workload.builds.is_empty()).then(|| super::some_of(workload.builds.iter(), MOST))
}

fn role(workload: &Explanation) -> String {
    format!("{} ({})", workload.role, workload.basis)
}

fn replicas(workload: &Explanation) -> String {
    let (before, after) = (&workload.replicas_before, &workload.replicas_after);
    if before == after {
        after.clone()
    } else {
        format!("{before} → {after}")
    }
}

fn why(workload: &Explanation) -> Vec<String> {
    let reason = workload
        .reason
        .iter()
        .map(|reason| format!("reason given: {reason}"));
    let until = workload
        .until
        .iter()
        .map(|day| format!("a temporary override, until {day}"));
    reason
        .chain(until)
        .chain(workload.evidence.iter().cloned())
        .collect()
}

/// Parts that are left alone for one reason share a line.
fn left_alone(workload: &Explanation) -> Vec<String> {
    let mut reasons: Vec<(&str, Vec<&str>)> = Vec::new();
    for left in &workload.left_alone {
        match reasons.iter_mut().find(|(why, _)| *why == left.why) {
            Some((_, parts)) => parts.push(left.part.name()),
            None => reasons.push((&left.why, vec![left.part.name()])),
        }
    }
    reasons
        .iter()
        .map(|(why, parts)| format!("{}: {why}", parts.join(", ")))
        .collect()
}
