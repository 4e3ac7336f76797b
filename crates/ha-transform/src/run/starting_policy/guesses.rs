//! An entry for each workload that would be raised on a guess.
//!
//! Whoever changes its `hold` to `service` lifts the hold of all that it matches, so a target is the
//! shortest that reaches no other application.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ptr;

use kustomize_krm::Value;

use super::profile::{Certainty, Profile};
use crate::policy;

#[derive(Debug)]
pub(super) struct Guess {
    pub(super) comments: Vec<String>,
    pub(super) target: Value,
}

#[derive(Clone, Copy)]
struct Target<'p> {
    release: Option<&'p str>,
    kind: &'p str,
    namespace: Option<&'p str>,
    name: &'p str,
    path: Option<&'p str>,
}

pub(super) fn among<'p>(profiles: &'p [Profile]) -> Vec<Guess> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for profile in profiles {
        for name in &profile.names {
            by_name.entry(name.as_str()).or_default().push(profile);
        }
    }
    let reached = |target: Target<'p>| -> Vec<&'p Profile> {
        let namesakes = by_name.get(target.name).into_iter().flatten().copied();
        namesakes.filter(|own| target.matches(own)).collect()
    };
    let is_guess = |own: &&Profile| {
        own.is_given
            && matches!(
                own.certainty,
                Certainty::WouldBeRaised | Certainty::WasRaised
            )
    };
    let mut choices: Vec<_> = (profiles.iter().filter(is_guess).enumerate())
        .filter_map(|(position, own)| Some((position, own, Target::best_for(own, &reached)?)))
        .collect();
    // The widest first, so that no workload gets two entries.
    choices.sort_by_cached_key(|(_, _, target)| Reverse(reached(*target).len()));
    let mut covered = HashSet::new();
    choices.retain(|(_, profile, target)| {
        let is_new = !covered.contains(&ptr::from_ref(*profile));
        if is_new {
            covered.extend(reached(*target).into_iter().map(ptr::from_ref));
        }
        is_new
    });
    choices.sort_by_key(|(position, ..)| *position);
    let guess = |(_, profile, target): (_, &Profile, Target<'p>)| Guess {
        comments: comments(profile, &reached(target)),
        target: target.to_value(),
    };
    choices.into_iter().map(guess).collect()
}

fn comments(profile: &Profile, reached: &[&Profile]) -> Vec<String> {
    let was_raised = (reached
        .iter()
        .any(|own| own.certainty == Certainty::WasRaised))
    .then(|| "An earlier run raised it, and `hold` takes that back.".to_owned());
    let held = reached.iter().find_map(|own| own.hold_reason.as_ref());
    let held = held.map(|why| {
        format!("In another build it is held, because {why}. `service` lifts that hold too.")
    });
    [question(profile)]
        .into_iter()
        .chain(was_raised)
        .chain(held)
        .collect()
}

fn question(profile: &Profile) -> String {
    let name = profile.names.first().map_or("it", String::as_str);
    if profile.is_called {
        format!("Can any pod of {name} answer any request, with no sessions or data of its own?")
    } else {
        format!("Can two pods of {name} run at once without doing the same work twice?")
    }
}

impl<'p> Target<'p> {
    /// The shortest that reaches only guesses about its application. Failing that, one that spares the
    /// builds in which it is held, or at least other applications.
    fn best_for(profile: &'p Profile, reached: &dyn Fn(Self) -> Vec<&'p Profile>) -> Option<Self> {
        let faults = |target: &Self| {
            let all = reached(*target);
            [
                all.iter().any(|own| !own.is_same_application(profile)),
                all.iter().any(|own| own.hold_reason.is_some()),
                all.iter().any(|own| own.certainty == Certainty::Known),
            ]
        };
        Self::all_for(profile, reached)
            .into_iter()
            .min_by_key(faults)
    }

    /// The shortest first.
    fn all_for(profile: &'p Profile, reached: &dyn Fn(Self) -> Vec<&'p Profile>) -> Vec<Self> {
        let [written, deployed] =
            [profile.names.first(), profile.names.last()].map(|own| own.map_or("", String::as_str));
        let named = |name| Self {
            release: profile.release.as_deref(),
            kind: &profile.kind,
            namespace: None,
            name,
            path: None,
        };
        // Only the deployed name works in a pipe, but the written one serves every overlay.
        let has_one_name =
            (reached(named(written)).iter()).all(|own| own.names.last() == profile.names.last());
        let first = if has_one_name { deployed } else { written };
        let namespace = profile.namespaces.last().map(String::as_str);
        let path = profile.file.as_deref().filter(|own| !own.starts_with('<'));
        vec![
            named(first),
            Self {
                namespace,
                ..named(first)
            },
            Self {
                path,
                ..named(first)
            },
            named(deployed),
            Self {
                namespace,
                ..named(deployed)
            },
            Self {
                namespace,
                path,
                ..named(deployed)
            },
        ]
    }

    /// Whether it matches a profile of the same name. What a profile lacks counts as matching.
    fn matches(self, profile: &Profile) -> bool {
        let agrees = |wanted: Option<&str>, own: &Option<String>| {
            wanted
                .zip(own.as_deref())
                .is_none_or(|(wanted, own)| wanted == own)
        };
        self.kind == profile.kind
            && (self.namespace)
                .is_none_or(|wanted| profile.namespaces.iter().any(|own| own == wanted))
            && agrees(self.release, &profile.release)
            && agrees(self.path, &profile.file)
    }

    fn to_value(self) -> Value {
        let fields = [
            ("release", self.release.map(policy::literal)),
            ("kind", Some(policy::literal(self.kind))),
            ("namespace", self.namespace.map(policy::literal)),
            ("name", Some(policy::literal(self.name))),
            ("path", self.path.map(globset::escape)),
        ];
        Value::mapping(
            fields
                .into_iter()
                .filter_map(|(key, text)| Some((key, text?.into()))),
        )
    }
}
