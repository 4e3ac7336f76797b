//! An entry for each workload that would be raised on a guess.
//!
//! Whoever changes its `hold` to `service` lifts the hold of all that it matches, so a target is the
//! shortest that reaches no other application.

use std::collections::HashMap;

use indexmap::IndexMap;
use kustomize_krm::Value;

use super::profile::{Profile, Support};
use crate::policy;

#[derive(Debug)]
pub(super) struct Guess {
    pub(super) comments: Vec<String>,
    pub(super) target: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Target<'p> {
    release: Option<&'p str>,
    kind: &'p str,
    namespace: Option<&'p str>,
    name: &'p str,
    path: Option<&'p str>,
}

pub(super) fn among(profiles: &[Profile]) -> Vec<Guess> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for profile in profiles {
        for name in &profile.names {
            by_name.entry(name.as_str()).or_default().push(profile);
        }
    }
    let reached = |target: Target<'_>| -> Vec<&Profile> {
        let namesakes = by_name.get(target.name).into_iter().flatten().copied();
        namesakes.filter(|own| target.matches(own)).collect()
    };
    let mut guesses = IndexMap::new();
    let is_guess =
        |own: &&Profile| matches!(own.support, Support::WouldBeRaised | Support::WasRaised);
    for profile in profiles.iter().filter(is_guess) {
        let is_other = |other: &&Profile| {
            other.support == Support::Known || other.application() != profile.application()
        };
        let targets = Target::all_for(profile, &|own| reached(own));
        let exact = (targets.iter()).find(|own| !reached(**own).iter().any(is_other));
        let Some(target) = exact.or(targets.last()) else {
            continue;
        };
        guesses.entry(*target).or_insert_with(|| {
            let mut comments = vec![question(profile)];
            comments.extend((profile.support == Support::WasRaised).then(|| {
                "An earlier run raised it, and `hold` takes that back.".to_owned()
            }));
            comments.extend(exact.is_none().then(|| {
                "This also matches a workload that is known to differ; see `ha-transform explain` first.".to_owned()
            }));
            Guess { comments, target: target.to_value() }
        });
    }
    guesses.into_values().collect()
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

    /// Of a profile that has its name. It errs towards matching.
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
