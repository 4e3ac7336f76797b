//! How many members a workload's own settings say that it has.

use std::collections::HashSet;

use kustomize_krm::Path;

use crate::software::{Parameter, Process, SIGNS};

#[derive(Debug)]
pub(crate) struct Membership {
    /// As a report shows it.
    pub(crate) setting: String,
    /// `None` if a script or something unseen makes the list.
    pub(crate) count: Option<u32>,
    pub(crate) counted: Counted,
    pub(crate) field: Path,
}

/// Whom the setting counts.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Counted {
    /// All who vote, whether they run or not.
    Voters,
    /// Those who must meet before the set forms. Whoever joins later votes too.
    Founders,
}

pub(super) fn find(process: &Process<'_>, parameters: &[Parameter<'_>]) -> Option<Membership> {
    parameters.iter().rev().find_map(|parameter| {
        let value = parameter.plain_value().unwrap_or_default();
        let (counted, count) = if parameter.ends_with_any(&SIGNS.voter_counts) {
            (Counted::Founders, founders(value))
        } else if parameter.ends_with_any(&SIGNS.voter_lists) && !parameter.is_in_a_file() {
            (Counted::Voters, voters(value))
        } else {
            return None;
        };
        Some(Membership {
            setting: parameter.to_string(),
            count,
            counted,
            field: process.field_of(parameter.item),
        })
    })
}

/// Zero turns the setting off.
fn founders(count: &str) -> Option<u32> {
    count.parse().ok().filter(|count| *count > 0)
}

fn voters(list: &str) -> Option<u32> {
    let mut names = HashSet::new();
    for entry in list
        .split([',', ' ', '\n'])
        .filter(|entry| !entry.is_empty())
    {
        // A member may be named with a variable, but a variable may stand for several.
        if !entry.contains(':') || entry.starts_with('$') {
            return None;
        }
        // etcd lists a member once for each of its addresses.
        names.extend(entry.split('=').next());
    }
    u32::try_from(names.len()).ok().filter(|count| *count > 0)
}
