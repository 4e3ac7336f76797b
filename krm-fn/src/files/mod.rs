//! The user's files: which a command works on, and writing them back.

mod change;
mod commit;
mod selection;

pub(crate) use self::change::Change;
pub(crate) use self::commit::commit;
pub(crate) use self::selection::Selection;
