//! A drill at a glance: how full the nodes are, a verdict for each workload, and the causes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use ha_transform::drill::{Amounts, Origin, Outcome, Report, Scenario, Start, Verdict};

use super::{UNBUILT, bytes, cores, load, premises, summary};
use crate::report::{some_of, width};
use crate::terminal::printable;

const BAR: u64 = 20;
const MOST_NAMED: usize = 3;
const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();

type Cell = (Style, String);

/// One after another, each under the name of its build.
pub(crate) fn drills(reports: &[Report]) -> String {
    let named = |report: &Report| match &report.build {
        None if reports.len() == 1 => drill(report),
        build => {
            let name = printable(build.as_deref().unwrap_or(UNBUILT));
            format!("{BOLD}{name}{BOLD:#}\n\n{}", drill(report))
        }
    };
    reports.iter().map(named).collect::<Vec<_>>().join("\n")
}

fn drill(report: &Report) -> String {
    let premises = premises(report)
        .into_iter()
        .map(|own| printable(&own) + "\n");
    let sections = [
        nodes(report),
        demand(report),
        verdicts(report),
        causes(report),
        layers(report),
        format!("{BOLD}{}{BOLD:#}\n", summary(report)),
    ];
    let sections: Vec<_> = premises
        .chain(sections)
        .filter(|section| !section.is_empty())
        .collect();
    sections.join("\n")
}

fn nodes(report: &Report) -> String {
    if report.origin == Origin::Assumed {
        return String::new();
    }
    let is_running = report.start == Start::Running;
    let mut drains = BTreeMap::<_, &Outcome>::new();
    for outcome in report
        .outcomes
        .iter()
        .filter(|own| own.scenario == Scenario::Drain)
    {
        let known = drains.entry(&outcome.subject).or_insert(outcome);
        *known = worse(known, outcome);
    }
    let rows = report.nodes.iter().map(|node| {
        let name = node
            .zone
            .as_ref()
            .map_or(node.name.clone(), |zone| format!("{} ({zone})", node.name));
        let cpu = bar(load(
            node.requested.cpu_millis,
            node.allocatable.cpu_millis,
            cores,
        ));
        let memory = bar(load(
            node.requested.memory_bytes,
            node.allocatable.memory_bytes,
            bytes,
        ));
        let drain = drains.get(&node.name).map_or(
            (AnsiColor::Green.on_default(), Verdict::Ok.to_string()),
            |own| verdict(own),
        );
        [(BOLD, name), cpu, memory]
            .into_iter()
            .chain(is_running.then_some(drain))
            .collect()
    });
    let titles = ["NODE", "CPU REQUESTED", "MEMORY REQUESTED", "DRAIN"];
    table(&titles[..3 + usize::from(is_running)], rows)
}

fn worse<'o>(a: &'o Outcome, b: &'o Outcome) -> &'o Outcome {
    std::cmp::max_by_key(a, b, |own| (own.is_failure(), own.verdict))
}

fn bar((percent, amounts): (Option<u64>, String)) -> Cell {
    let Some(percent) = percent else {
        return (Style::new(), amounts);
    };
    let bar: String = (0..BAR)
        .map(|step| {
            if step * 100 / BAR < percent {
                '█'
            } else {
                '░'
            }
        })
        .collect();
    let style = if percent >= 90 {
        AnsiColor::Yellow.on_default()
    } else {
        Style::new()
    };
    (style, format!("{bar} {percent:3}%  {amounts}"))
}

fn demand(report: &Report) -> String {
    let demand = report.demand;
    let parts = [
        ("all pods", demand.total),
        ("from added replicas", demand.added_replicas),
        ("from request floors", demand.request_floors),
    ];
    let parts = parts.into_iter().filter(
        |(
            _,
            Amounts {
                cpu_millis,
                memory_bytes,
                ..
            },
        )| *cpu_millis > 0 || *memory_bytes > 0,
    );
    let rows = parts.map(|(name, amounts)| {
        [
            name.to_owned(),
            cores(amounts.cpu_millis),
            bytes(amounts.memory_bytes),
        ]
        .map(|text| (Style::new(), text))
        .into()
    });
    table(&["DEMAND", "CPU", "MEMORY"], rows)
}

fn verdicts(report: &Report) -> String {
    let scenarios: BTreeSet<_> = report
        .outcomes
        .iter()
        .map(|outcome| outcome.scenario)
        .collect();
    let mut worst = BTreeMap::<_, BTreeMap<Scenario, &Outcome>>::new();
    for outcome in &report.outcomes {
        let resource = &outcome.resource;
        let row = worst
            .entry((&resource.namespace, &resource.name, resource))
            .or_default();
        let cell = row.entry(outcome.scenario).or_insert(outcome);
        *cell = worse(cell, outcome);
    }
    let rows = worst.iter().map(|((.., resource), row)| {
        let cells = scenarios.iter().map(|scenario| {
            row.get(scenario)
                .map_or((DIM, "-".into()), |outcome| verdict(outcome))
        });
        [(BOLD, resource.to_string())]
            .into_iter()
            .chain(cells)
            .collect()
    });
    let titles: Vec<_> = scenarios
        .iter()
        .map(|scenario| scenario.to_string().to_uppercase())
        .collect();
    let titles: Vec<_> = ["WORKLOAD"]
        .into_iter()
        .chain(titles.iter().map(String::as_str))
        .collect();
    table(&titles, rows)
}

fn verdict(outcome: &Outcome) -> Cell {
    let (colour, word) = match outcome.verdict {
        verdict if outcome.accepted => (AnsiColor::Cyan, format!("({verdict})")),
        verdict @ Verdict::Ok => (AnsiColor::Green, verdict.to_string()),
        verdict @ Verdict::Unknown => (AnsiColor::Yellow, verdict.to_string()),
        verdict => (AnsiColor::Red, verdict.to_string()),
    };
    (colour.on_default(), word)
}

/// The outcomes that are worth a line, in sets that share one.
///
/// Manifests may be placed anywhere, so each workload's worst verdict in a scenario says it all.
/// Each running node has troubles of its own, and those with one remedy are alike.
fn troubles(report: &Report) -> Vec<Vec<&Outcome>> {
    let is_running = report.start == Start::Running;
    let mut by_cell = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for outcome in (report.outcomes.iter()).filter(|own| own.verdict != Verdict::Ok) {
        let remedy = outcome.remedy.as_ref().filter(|_| is_running);
        let cell = by_cell
            .entry((&outcome.resource, outcome.scenario))
            .or_default();
        cell.entry((outcome.verdict, remedy))
            .or_default()
            .push(outcome);
    }
    let most = if is_running { usize::MAX } else { 1 };
    let cells = by_cell.into_values();
    cells
        .flat_map(|cell| cell.into_values().rev().take(most))
        .collect()
}

/// The briefest cause of each trouble. The worst come last, where a terminal leaves them in view.
fn causes(report: &Report) -> String {
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for chosen in troubles(report) {
        let by_length = |own: &&&Outcome| own.cause.as_ref().map(String::len);
        let Some(&briefest) = chosen.iter().min_by_key(by_length) else {
            continue;
        };
        let scenario = briefest.scenario;
        let subjects: Vec<_> = chosen.iter().map(|outcome| &outcome.subject).collect();
        let event = match scenario {
            Scenario::Fit | Scenario::Rollout => scenario.to_string(),
            Scenario::ZoneLoss if report.origin == Origin::Unlisted => scenario.to_string(),
            _ if subjects.len() == report.nodes.len() && scenario != Scenario::ZoneLoss => {
                format!("{scenario} of any node")
            }
            _ => format!("{scenario} of {}", some_of(subjects.iter(), MOST_NAMED)),
        };
        let line = format!("{event}: {}", briefest.cause.as_deref().unwrap_or_default());
        let order = (briefest.is_failure(), briefest.verdict, scenario);
        let resources = alike.entry((order, line, verdict(briefest))).or_default();
        resources.push(&briefest.resource);
    }
    let mut text = String::new();
    for ((_, line, (style, verdict)), resources) in alike {
        let _ = writeln!(text, "{style}{verdict}{style:#} in {}", printable(&line));
        let _ = writeln!(
            text,
            "  {BOLD}{}{BOLD:#}",
            printable(&some_of(resources.iter(), MOST_NAMED))
        );
    }
    text
}

fn layers(report: &Report) -> String {
    let rows = report.blocked_layers.iter().map(|layer| {
        vec![
            (BOLD, layer.resource.to_string()),
            (Style::new(), layer.waits_for.to_string()),
            (Style::new(), layer.through.to_string()),
        ]
    });
    table(&["BLOCKED FLUX LAYER", "WAITS FOR", "THROUGH"], rows)
}

/// Empty if there are no rows.
fn table(titles: &[&str], rows: impl Iterator<Item = Vec<Cell>>) -> String {
    let titles = titles
        .iter()
        .map(|title| (DIM, (*title).to_owned()))
        .collect();
    let mut rows: Vec<Vec<Cell>> = [titles].into_iter().chain(rows).collect();
    rows.iter_mut()
        .flatten()
        .for_each(|(_, text)| *text = printable(text));
    let widest = |column: usize| width(rows.iter().map(|row| &row[column].1));
    let mut widths: Vec<_> = (0..rows[0].len() - 1).map(widest).collect();
    widths.push(0);
    let line = |row: &Vec<Cell>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|((style, text), width)| format!("{style}{text:width$}{style:#}"));
        cells.collect::<Vec<_>>().join("  ") + "\n"
    };
    rows.iter().filter(|_| rows.len() > 1).map(line).collect()
}
