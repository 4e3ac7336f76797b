//! The rows of `probes.yaml`, and whether one fits a container.

use std::sync::LazyLock;

use kustomize_krm::{Source, Value};
use serde::Deserialize;

use super::conditions::{Conditions, Match, Pattern};
use super::{Image, Process};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Row {
    images: Vec<String>,
    #[serde(default)]
    when: Conditions,
    unless: Option<Conditions>,
    unless_runs: Option<Pattern>,
    probe: Pattern,
    except: Option<Pattern>,
    source: String,
}

/// A test checks that the file loads.
static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let rows = Value::parse(Source::new(include_str!("probes.yaml"))).unwrap_or_default();
    rows.read().unwrap_or_default()
});

/// The key of a probe that passes only with other members up, and where that is shown. `process` is
/// that of the container at `position` in `pod`.
pub(crate) fn probe_needing_peers(
    process: &Process<'_>,
    pod: &Value,
    position: usize,
) -> Option<(&'static str, &'static str)> {
    let container = pod.list("containers").get(position)?;
    let is_run = |pattern: &Pattern| {
        let containers = pod.list("initContainers").iter().chain([container]);
        let words = containers.flat_map(|own| own.list("command").iter().chain(own.list("args")));
        words
            .filter_map(Value::as_text)
            .any(|own| pattern.matches(own))
    };
    let image = Image::new(&process.container.image);
    let is_met = |own: &Conditions| own.test(process, image) == Match::Yes;
    let rows = ROWS.iter().filter(|row| {
        row.images.iter().any(|own| image.is(own))
            && is_met(&row.when)
            && !row.unless.as_ref().is_some_and(is_met)
            && !row.unless_runs.as_ref().is_some_and(is_run)
    });
    ["readinessProbe", "startupProbe"]
        .into_iter()
        .find_map(|key| {
            let action = describe(container.get(key)?, process)?;
            let is_excepted =
                |row: &Row| row.except.as_ref().is_some_and(|own| own.matches(&action));
            let row = rows
                .clone()
                .find(|row| row.probe.matches(&action) && !is_excepted(row))?;
            Some((key, row.source.as_str()))
        })
}

/// `GET /path`, `TCP 5672`, or a command followed by the scripts that it names.
fn describe(probe: &Value, process: &Process<'_>) -> Option<String> {
    if let Some(request) = probe.get("httpGet") {
        return Some(format!(
            "GET /{}",
            request.text("path")?.trim_start_matches('/')
        ));
    }
    if let Some(port) = probe.at(["tcpSocket", "port"]).and_then(Value::as_text) {
        let named = process.container.ports.iter().find(|own| own.name == port);
        return Some(match named.and_then(|own| own.number.as_ref()) {
            Some(number) => format!("TCP {number}"),
            None => format!("TCP {port}"),
        });
    }
    let words = probe
        .get("exec")?
        .list("command")
        .iter()
        .filter_map(Value::as_text);
    let command = words.collect::<Vec<_>>().join(" ");
    let scripts = process
        .files
        .iter()
        .filter(|own| command.contains(&format!("/{}", own.name)));
    let texts: Vec<_> = [command.as_str()]
        .into_iter()
        .chain(scripts.map(|own| own.text()))
        .collect();
    let lines = texts
        .iter()
        .flat_map(|own| own.lines())
        .filter(|own| !own.trim_start().starts_with('#'));
    Some(lines.collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_loads_and_its_patterns_compile() {
        assert!(!ROWS.is_empty());
        for row in ROWS.iter() {
            let conditions = row
                .unless
                .iter()
                .chain([&row.when])
                .flat_map(Conditions::patterns);
            for pattern in conditions.chain(
                row.except
                    .iter()
                    .chain(&row.unless_runs)
                    .chain([&row.probe])
                    .map(Pattern::text),
            ) {
                regex::Regex::new(pattern).unwrap();
            }
        }
    }
}
