//! One diagnostic as a compiler shows it: the place, the line, the other side and the next step.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use ha_transform::{Finding, Location, ResourceRef, Severity};

use super::source_line::may_show;
use crate::report::Excerpts;
use crate::report::groups::Group;
use crate::terminal::printable;

const WIDTH: usize = 200;

pub(super) fn render(group: &Group<'_>, excerpts: &Excerpts) -> String {
    let lead = group.lead;
    let level = match lead.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let mut elements = excerpts.places(lead);
    let line = |label: &'static str, words: &str| -> Element<'_> {
        Level::NOTE
            .with_name(label)
            .message(printable(words))
            .into()
    };
    let title = if let [only] = group.all[..] {
        let title = printable(&format!("{}: {}", only.subject(), only.message));
        level.primary_title(title).id(only.rule.name())
    } else {
        let gaps = group.all.iter();
        elements.extend(gaps.map(|own| line(own.rule.name(), own.fault_and_obstacle().0)));
        elements.extend(group.obstacles().iter().map(|own| line("not fixed", own)));
        let title = format!(
            "{}: {} gaps in its availability",
            lead.subject(),
            group.all.len()
        );
        level.primary_title(printable(&title))
    };
    elements.push(line(
        if lead.fixable { "fix" } else { "help" },
        &group.remedy(),
    ));
    elements.extend(group.notes().iter().map(|own| line("note", own)));
    elements.extend(super::builds(lead).map(|own| line("in", &own)));
    (Renderer::styled().term_width(WIDTH)).render(&[title.elements(elements)])
}

impl Excerpts {
    fn places(&self, finding: &Finding) -> Vec<Element<'static>> {
        let mut elements = Vec::from_iter(self.place(
            finding,
            &finding.resource,
            &finding.location,
            AnnotationKind::Primary,
            None,
        ));
        for related in &finding.related {
            let label = if related.resource == finding.resource {
                related.label.clone()
            } else {
                format!("{}: {}", related.resource, related.label)
            };
            elements.extend(self.place(
                finding,
                &related.resource,
                &related.location,
                AnnotationKind::Context,
                Some(printable(&label)),
            ));
        }
        elements
    }

    fn place(
        &self,
        finding: &Finding,
        resource: &ResourceRef,
        location: &Location,
        kind: AnnotationKind,
        label: Option<String>,
    ) -> Option<Element<'static>> {
        let file = location.file.as_deref()?;
        let line = location.line.and_then(|number| self.line(file, number));
        let line = line.filter(|line| resource.kind != "Secret" && may_show(line, finding));
        let origin = Origin::path(printable(file));
        Some(match (location.line, line) {
            (Some(number), Some(line)) => {
                let line = printable(&line.replace('\t', " ").replace('\u{feff}', ""));
                let annotation = kind.span(content(&line)).label(label);
                Snippet::source(line)
                    .path(printable(file))
                    .line_start(number)
                    .annotation(annotation)
                    .into()
            }
            (Some(number), None) => origin.line(number).into(),
            (None, _) => origin.into(),
        })
    }
}

/// The line without its indentation, dash and comment.
fn content(line: &str) -> Range<usize> {
    let rest = line.trim_start();
    let start = line.len() - rest.strip_prefix("- ").unwrap_or(rest).trim_start().len();
    start
        ..start
            + line[start..]
                .split(" #")
                .next()
                .unwrap_or_default()
                .trim_end()
                .len()
}
