//! Why a part of the pattern cannot be written for a workload, though it may need it.

use std::collections::BTreeMap;
use std::fmt;

use crate::report::Part;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum WriteBlocker {
    /// A step of its build that was not carried out could change it, as this says.
    InDoubt(String),
    /// By a post-renderer of the author's.
    PostRendered,
    /// The change cannot be made in a repository's source, or would not come out of it as meant.
    Refused { cause: String, remedy: &'static str },
    /// A release has no safe way to carry it, for this reason.
    Unwritable(String),
    /// What is put beside its release would land in another namespace or cluster.
    Misplaced,
    /// Helm creates the namespace of its release, so nothing can be applied there before.
    NamespaceMissing,
}

pub(crate) type WriteBlockers = BTreeMap<Part, WriteBlocker>;

impl WriteBlocker {
    /// For a release that can be given neither a post-renderer nor a resource beside it.
    pub(crate) fn no_value() -> Self {
        Self::no_value_for("this")
    }

    pub(crate) fn no_value_for(what: &str) -> Self {
        Self::Refused {
            cause: format!("its chart has no value for {what}"),
            remedy: "give the chart a value for it, or add it by hand",
        }
    }

    /// What a person can do instead. `None` if the patch in the way may well have the part right.
    pub(crate) fn remedy(&self) -> Option<&'static str> {
        match self {
            Self::Refused { remedy, .. } => Some(remedy),
            Self::Misplaced => Some("add it by hand, in the pods' namespace"),
            Self::NamespaceMissing => Some("put the Namespace beside the release"),
            Self::InDoubt(_) | Self::PostRendered | Self::Unwritable(_) => None,
        }
    }

    /// As [`remedy`](Self::remedy), for a count that is known to be wrong.
    pub(crate) fn remedy_for_count(&self) -> &'static str {
        match self {
            Self::Unwritable(_) | Self::PostRendered => "set it in the release's values by hand",
            _ => self.remedy().unwrap_or("make the change there"),
        }
    }
}

impl fmt::Display for WriteBlocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PostRendered => f.write_str("a post-renderer patches it"),
            Self::Misplaced => {
                f.write_str("a budget beside the release would not land where its pods do")
            }
            Self::NamespaceMissing => f.write_str(
                "Helm has yet to create its namespace, and Flux applies nothing if a budget there \
                 fails its dry run",
            ),
            Self::InDoubt(why) | Self::Refused { cause: why, .. } | Self::Unwritable(why) => {
                f.write_str(why)
            }
        }
    }
}
