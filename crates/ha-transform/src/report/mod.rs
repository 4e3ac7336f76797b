//! What a run tells its caller, and the names that it uses: rules, roles and parts of the pattern.

/// An enum with the names that policies and reports know it by, and a list of its variants that
/// cannot miss one.
macro_rules! named_enum {
    ($(#[$doc:meta])* $type:ident { $($(#[$own:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$own])* #[doc = concat!("Its name is `", $name, "`.")] $variant,)*
        }

        impl $type {
            pub(crate) const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// As policies and reports spell it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    };
}

mod change;
mod cluster_kind;
mod cost;
mod deployed;
mod error;
mod explanation;
mod finding;
mod part;
mod role;
mod rule;

pub use self::change::{Change, Replicas};
pub use self::cluster_kind::ClusterKind;
pub(crate) use self::cluster_kind::Unlisted;
pub use self::cost::Cost;
pub(crate) use self::deployed::Deployed;
pub use self::deployed::WorkloadState;
pub use self::error::Error;
pub use self::explanation::{Explanation, LeftAlone, PassedOver};
pub(crate) use self::finding::{
    FailCriteria, FindingKey, Occurrence, Purpose, subject, without_credentials,
};
pub use self::finding::{Finding, Related, Tally};
pub(crate) use self::part::ByPart;
pub use self::part::Part;
pub use self::role::{Basis, Role};
pub use self::rule::{Rule, UnknownRule};
