//! `check` for the terminal. A few findings are shown in full, and many as one example of each kind
//! with a line for each of the rest.

mod snippet;
mod source_line;

use std::fmt::Write;

use anstyle::Style;
use ha_transform::{Finding, Severity};

use super::groups::Group;
use super::{Checked, Excerpts, is_plainly_unmapped, place, some_of};
use crate::terminal::{printable, style_of};

/// Up to so many diagnostics are all shown in full.
const FEW: usize = 12;
const MOST_LISTED: usize = 50;
/// Of the workloads that `render` puts right.
const MOST_FIXABLE: usize = 10;
const MOST_BUILDS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Length {
    Short,
    /// Every diagnostic in full, however many.
    Full,
}

pub(crate) fn diagnostics(checked: &Checked, excerpts: &Excerpts, length: Length) -> String {
    let open = checked.open_findings();
    let groups = Group::all_of(open.clone().filter(|own| !is_plainly_unmapped(own)));
    let is_shortened = length == Length::Short && groups.len() > FEW;
    let builds = checked.review.policies.iter().flat_map(|own| &own.builds);
    let mut page = Page {
        text: String::new(),
        excerpts,
        names_builds: builds.count() > 1,
    };
    for alike in groups.chunk_by(|a, b| is_shortened && a.topic() == b.topic()) {
        page.add_alike(alike);
    }
    if let Some((first, line)) = super::uninspected_charts(open) {
        page.add_heading(first.severity, &format!("[{}]", first.rule), &line);
        page.text.push('\n');
    }
    let mut text = page.text;
    if is_shortened {
        text.push_str("`--all` shows each in full.");
        if checked.review.failed && checked.baseline.is_none() {
            text.push_str(" `--write-baseline FILE` accepts them, so that `--baseline FILE` fails only on new ones.");
        }
        text.push('\n');
    }
    let bold = Style::new().bold();
    let _ = writeln!(text, "{bold}{}{bold:#}", checked.summary());
    text
}

struct Page<'p> {
    text: String,
    excerpts: &'p Excerpts,
    names_builds: bool,
}

impl Page<'_> {
    fn add_alike(&mut self, groups: &[Group<'_>]) {
        let [first, rest @ ..] = groups else { return };
        let _ = write!(self.text, "{}\n\n", snippet::render(first, self.excerpts));
        if rest.is_empty() {
            return;
        }
        let rule = (!first.is_routine()).then(|| format!("[{}]", first.lead.rule));
        let more = format!("{} more like that", rest.len());
        self.add_heading(first.lead.severity, &rule.unwrap_or_default(), &more);

        let is_routine_fix = first.is_routine() && first.lead.fixable;
        // The remedy of a routine fix is plain from its rules.
        let remedy = |own: &Group<'_>| (!is_routine_fix).then(|| own.remedy());
        let other_remedy = |own: &Group<'_>| remedy(own).filter(|own| *own != first.remedy());
        let mut rest: Vec<_> = rest.iter().map(|own| (other_remedy(own), own)).collect();
        // A fix with a note restarts or lowers something.
        let is_plain = |own: &Group<'_>| is_routine_fix && own.notes().is_empty();
        rest.sort_by(|a, b| (&a.0, is_plain(a.1)).cmp(&(&b.0, is_plain(b.1))));
        let weighty = rest.iter().filter(|(_, own)| !is_plain(own)).count();
        let most = weighty.clamp(MOST_FIXABLE, MOST_LISTED);
        for run in rest[..most.min(rest.len())].chunk_by(|a, b| a.0 == b.0) {
            if let Some((Some(remedy), group)) = run.first() {
                let label = if group.lead.fixable { "fix" } else { "help" };
                let _ = writeln!(
                    self.text,
                    "  = {label}, for the next: {}",
                    printable(remedy)
                );
            }
            for (_, group) in run {
                self.add_line(group);
            }
        }
        if rest.len() > most {
            let _ = writeln!(self.text, "  and {} more", rest.len() - most);
        }
        self.text.push('\n');
    }

    fn add_heading(&mut self, severity: Severity, rule: &str, words: &str) {
        let style = style_of(severity);
        let _ = writeln!(
            self.text,
            "{style}{severity}{rule}{style:#}: {}",
            printable(words)
        );
    }

    fn add_line(&mut self, group: &Group<'_>) {
        let lead = group.lead;
        let fault = if group.is_routine() {
            let rules = group.rules().join(", ");
            [vec![rules.as_str()], group.obstacles()]
                .concat()
                .join("; ")
        } else {
            lead.message.clone()
        };
        let builds = builds(lead).filter(|_| self.names_builds);
        let names_file = (lead.location.file.as_ref()).is_some_and(|own| fault.contains(own));
        let places = [
            place(&lead.location).filter(|_| !names_file),
            builds.map(|own| format!("in {own}")),
        ];
        let places = places.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let line = printable(&format!("{}: {fault}", lead.subject()));
        let dim = Style::new().dimmed();
        let _ = match places.as_str() {
            "" => writeln!(self.text, "  {line}"),
            _ => writeln!(self.text, "  {line} {dim}({}){dim:#}", printable(&places)),
        };
        for note in group.notes() {
            let _ = writeln!(self.text, "    = note: {}", printable(note));
        }
    }
}

fn builds(finding: &Finding) -> Option<String> {
    (!finding.builds.is_empty()).then(|| some_of(finding.builds.iter(), MOST_BUILDS))
}
