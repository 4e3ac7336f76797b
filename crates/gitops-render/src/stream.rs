//! Manifests that come from no repository.

use std::sync::Arc;

use crate::{Edits, Environment, File, Reach, Rendering, Repository, Settings, TextFile};

/// A [`Repository`] of one text that nothing builds, such as standard input.
#[derive(Clone, Debug)]
pub struct Stream(Arc<File>);

impl Stream {
    /// Its name stands for its path.
    pub fn new(content: TextFile) -> Self {
        let path = content.name.clone();
        Self(Arc::new(File::at(path, content)))
    }

    /// What it was made of.
    pub fn content(&self) -> &TextFile {
        &self.0.content
    }
}

impl Repository for Stream {
    fn render(&self, _: &Settings<'_>, _: Reach, _: &Edits) -> Rendering {
        Rendering {
            loose: self.given_files().to_vec(),
            ..Rendering::default()
        }
    }

    fn render_again(&self, _: &Settings<'_>, _: &[&Environment], _: &Edits) -> Vec<Environment> {
        Vec::new()
    }

    fn given_files(&self) -> &[Arc<File>] {
        std::slice::from_ref(&self.0)
    }

    fn file(&self, path: &str) -> Option<Arc<File>> {
        (self.0.path == path).then(|| Arc::clone(&self.0))
    }
}
