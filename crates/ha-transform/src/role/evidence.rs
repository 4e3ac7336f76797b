//! One observation about a workload.

use kustomize_krm::{Path, Resource};

use crate::software::words;

/// What an observation says about a second copy, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EvidenceKind {
    /// Another controller runs the pods.
    Delegated,
    /// Two copies are known to go wrong.
    Harmful,
    /// Two copies may well go wrong.
    Doubtful,
    /// As `Doubtful`, but from the workload's kind alone.
    Wary,
    Elects,
    Serves,
}

impl EvidenceKind {
    pub(super) fn is_hold_reason(self) -> bool {
        self <= Self::Wary
    }
}

/// What speaks for a second copy, and answers some of the signs against one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Assurance {
    Election,
    /// Its author lets an autoscaler run several.
    Autoscaler,
    /// It is known software of which any number of copies can serve.
    Software,
    /// Each client keeps to one pod.
    Stickiness,
}

#[derive(Debug)]
pub(crate) struct Evidence<'m> {
    pub(crate) kind: EvidenceKind,
    /// A clause about the workload: "it writes to the claim `data`".
    pub(crate) fact: String,
    /// How to make a second copy safe.
    pub(crate) remedy: Option<String>,
    pub(crate) field: Path,
    /// The other side, where the fact spans two resources, and what it says.
    pub(crate) elsewhere: Option<(Resource<'m>, Path, &'static str)>,
    /// Upstream's word, where the fact is known of the software and not seen in the input.
    pub(crate) source: Option<&'m str>,
    /// Any of these sets it aside.
    pub(super) answers: &'static [Assurance],
    /// The position of the container that it is about, unless it is about the whole pod.
    pub(super) container: Option<usize>,
    /// Whether the fact is the state of its leader election.
    pub(super) is_of_election: bool,
}

impl<'m> Evidence<'m> {
    pub(super) fn new(kind: EvidenceKind, fact: impl Into<String>, field: Path) -> Self {
        Self {
            kind,
            fact: fact.into(),
            remedy: None,
            field,
            elsewhere: None,
            source: None,
            answers: &[],
            container: None,
            is_of_election: false,
        }
    }

    /// A map has only its author's words to show what a fact is about.
    pub(super) fn from_map(kind: EvidenceKind, fact: &str, field: Path) -> Self {
        const ELECTING: [&str; 5] = ["elect", "elects", "elected", "election", "leaderelection"];
        Self {
            is_of_election: words(fact)
                .iter()
                .any(|word| ELECTING.contains(&word.as_str())),
            ..Self::new(kind, fact, field)
        }
    }

    /// Whether leader election may answer it, or it is about how known software is set up.
    pub(crate) fn is_about_election(&self) -> bool {
        self.answers.contains(&Assurance::Election) || self.source.is_some() || self.is_of_election
    }

    pub(super) fn unless(self, answers: &'static [Assurance]) -> Self {
        Self { answers, ..self }
    }

    pub(super) fn remedy(self, remedy: impl Into<String>) -> Self {
        let remedy = Some(remedy.into());
        Self { remedy, ..self }
    }

    pub(super) fn see(self, resource: Resource<'m>, field: Path, label: &'static str) -> Self {
        let elsewhere = Some((resource, field, label));
        Self { elsewhere, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::EvidenceKind::Harmful;
    use super::*;

    #[test]
    fn a_name_in_a_fact_does_not_make_it_about_election() {
        for claim in ["selected-data", "election-results"] {
            let fact = format!("it writes to the claim `{claim}`");
            assert!(!Evidence::new(Harmful, fact, Path::default()).is_about_election());
        }
    }

    #[test]
    fn a_map_speaks_of_election_in_whole_words() {
        let is_about =
            |fact| Evidence::from_map(Harmful, fact, Path::default()).is_about_election();
        assert!(is_about("several copies need `leaderElect` to be true"));
        assert!(is_about("it has no leader election"));
        assert!(!is_about("`nodeSelector` makes a second copy unsafe"));
    }
}
