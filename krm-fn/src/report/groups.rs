//! Findings in the order in which a person should read them, with each workload's routine gaps as one.

use std::cmp::Reverse;
use std::collections::HashMap;

use ha_transform::{Finding, Rule, Severity};

/// One finding, or the routine gaps of one workload that have the same way out.
pub(super) struct Group<'f> {
    /// The worst, and of those the first.
    pub(super) lead: &'f Finding,
    pub(super) all: Vec<&'f Finding>,
}

/// What alike groups have in common. It sorts what needs a person first, and then the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Topic<'f> {
    is_fixable: bool,
    severity: Reverse<Severity>,
    kind: Kind<'f>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind<'f> {
    Fault(Rule),
    /// With the next step, unless they are fixable.
    Gaps(Option<&'f str>),
}

impl<'f> Group<'f> {
    pub(super) fn all_of(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<Self> {
        let (mut groups, mut positions) = (Vec::<Self>::new(), HashMap::new());
        for finding in findings {
            let mut position = groups.len();
            if finding.rule.is_routine() {
                let workload = (&finding.resource, &finding.workload, &finding.location.file);
                let key = (workload, &finding.builds, next_step(finding));
                position = *positions.entry(key).or_insert(position);
            }
            match groups.get_mut(position) {
                Some(group) => group.add(finding),
                None => groups.push(Self {
                    lead: finding,
                    all: vec![finding],
                }),
            }
        }
        groups.sort_by_key(Self::topic);
        groups
    }

    fn add(&mut self, finding: &'f Finding) {
        if finding.severity > self.lead.severity {
            self.lead = finding;
        }
        self.all.push(finding);
    }

    pub(super) fn topic(&self) -> Topic<'f> {
        let lead = self.lead;
        Topic {
            is_fixable: lead.fixable,
            severity: Reverse(lead.severity),
            kind: if self.is_routine() {
                Kind::Gaps(next_step(lead))
            } else {
                Kind::Fault(lead.rule)
            },
        }
    }

    pub(super) fn is_routine(&self) -> bool {
        self.lead.rule.is_routine()
    }

    pub(super) fn rules(&self) -> Vec<&'static str> {
        distinct(self.all.iter().map(|own| own.rule.name()))
    }

    pub(super) fn remedy(&self) -> String {
        distinct(self.all.iter().map(|own| own.remedy.as_str())).join("; ")
    }

    /// What keeps its gaps from being fixed.
    pub(super) fn obstacles(&self) -> Vec<&'f str> {
        distinct(self.all.iter().filter_map(|own| own.fault_and_obstacle().1))
    }

    pub(super) fn notes(&self) -> Vec<&'f str> {
        distinct(
            self.all
                .iter()
                .flat_map(|own| &own.notes)
                .map(String::as_str),
        )
    }
}

fn next_step(finding: &Finding) -> Option<&str> {
    (!finding.fixable).then_some(&finding.remedy)
}

fn distinct<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<&'t str> {
    let mut all = Vec::new();
    for text in texts {
        all.extend((!all.contains(&text)).then_some(text));
    }
    all
}
