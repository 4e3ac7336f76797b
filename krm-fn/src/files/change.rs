//! What becomes of one file.

use std::path::{Path, PathBuf};

use gitops_render::{Checkout, Edits, Repository, TextFile};

pub(crate) struct Change {
    /// What the user calls it.
    pub(crate) name: String,
    /// With links resolved. Standard input has none.
    pub(crate) path: Option<PathBuf>,
    /// `None` if it is to be created.
    pub(crate) old: Option<TextFile>,
    /// `None` if it is to be deleted.
    pub(crate) new: Option<String>,
}

impl Change {
    pub(crate) fn of(file: &TextFile, new: Option<String>) -> Self {
        // Removing a link's target would leave the link.
        let stays = Path::new(&file.name).is_symlink().then(String::new);
        Self {
            name: file.name.clone(),
            path: file.real_path.clone(),
            old: Some(file.clone()),
            new: new.or(stays),
        }
    }

    pub(crate) fn all(checkout: &Checkout, edits: Edits) -> Vec<Self> {
        let change = |(path, new): (String, _)| match checkout.file(&path) {
            Some(file) => Self::of(&file.content, new),
            None => Self {
                name: checkout.name_of(&path),
                path: Some(checkout.on_disk(&path)),
                old: None,
                new,
            },
        };
        edits.into_iter().map(change).collect()
    }
}
