//! What is decided about one part of the pattern.

use std::borrow::Cow;

use super::Intent;

#[derive(Debug)]
pub(crate) enum Decision<'m> {
    Change(Vec<Intent<'m>>),
    /// No change is needed, for this reason.
    Leave(Cow<'static, str>),
    /// Something needs doing that cannot be done safely.
    Blocked(Obstacle),
}

#[derive(Debug)]
pub(crate) struct Obstacle {
    pub(crate) cause: String,
    pub(crate) remedy: String,
}

impl<'m> Decision<'m> {
    pub(crate) fn intents(&self) -> &[Intent<'m>] {
        match self {
            Self::Change(intents) => intents,
            Self::Leave(_) | Self::Blocked(_) => &[],
        }
    }

    pub(super) fn leave(reason: impl Into<Cow<'static, str>>) -> Self {
        Self::Leave(reason.into())
    }

    pub(super) fn blocked(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        let (cause, remedy) = (cause.into(), remedy.into());
        Self::Blocked(Obstacle { cause, remedy })
    }

    pub(super) fn change_or(intents: Vec<Intent<'m>>, otherwise: &'static str) -> Self {
        if intents.is_empty() {
            Self::leave(otherwise)
        } else {
            Self::Change(intents)
        }
    }
}

/// A decision either way. `Err` lets a `decide` function return early with `?`.
pub(super) type Decided<'m> = Result<Decision<'m>, Decision<'m>>;
