//! The generated folders that a repository has, and which of them a run may generate again.
//!
//! A folder is made afresh from its root's build without it. Where that build cannot be seen whole,
//! less would come out than is there, so the folder is kept as it is.

use std::collections::{BTreeMap, BTreeSet};

use gitops_render::{Edits, Omission, Reach, Rendering, path};

use super::{against, folder, users_of_roots};
use crate::report::Error;
use crate::run::repository::Job;
use crate::run::repository::case::Refusal;
use crate::run::repository::view::View;

/// By the folders of their kustomizations.
#[derive(Default)]
pub(in crate::run::repository) struct Existing {
    /// Those that are generated again.
    pub(super) open: BTreeSet<String>,
    /// Those of roots that stay as they are, with why.
    pub(super) kept: BTreeMap<String, Refusal>,
    /// Those that stay because another kustomization has come to take theirs in.
    pub(super) in_bases: BTreeSet<String>,
}

impl Existing {
    pub(in crate::run::repository) fn find(job: &Job<'_>, rendering: &Rendering) -> Self {
        let builds = rendering.environments.iter().flat_map(|own| &own.builds);
        let files = builds.flat_map(|build| &build.kustomizations);
        let folders: BTreeSet<_> = files.map(|file| path::parent(&file.path)).collect();
        let roots = users_of_roots(&rendering.environments);
        let (open, in_bases) = (folders.into_iter())
            .filter(|own| folder::exists(job, own))
            .map(str::to_owned)
            .partition(|own| roots.contains_key(own.as_str()));
        Self {
            open,
            in_bases,
            kept: BTreeMap::new(),
        }
    }

    pub(in crate::run::repository) fn is_empty(&self) -> bool {
        self.open.is_empty() && self.in_bases.is_empty()
    }

    /// Renders the repository without the folders that can be generated again.
    pub(in crate::run::repository) fn take_out(
        mut self,
        job: &Job<'_>,
        reach: Reach,
    ) -> Result<(Self, Rendering), Error> {
        let mut rendering = job.render(reach, &self.removal(job));
        self.kept = self.to_keep(job, &rendering)?;
        if !self.kept.is_empty() {
            self.open.retain(|own| !self.kept.contains_key(own));
            rendering = job.render(reach, &self.removal(job));
        }
        Ok((self, rendering))
    }

    pub(super) fn removal(&self, job: &Job<'_>) -> Edits {
        folder::removal(job, &self.open)
    }

    fn to_keep(
        &self,
        job: &Job<'_>,
        rendering: &Rendering,
    ) -> Result<BTreeMap<String, Refusal>, Error> {
        let mut kept = BTreeMap::new();
        if self.open.is_empty() {
            return Ok(kept);
        }
        job.policies.learn(rendering);
        for environment in &rendering.environments {
            for document in View::new(job, environment)?.documents {
                let Some((_, why)) = document.doubt else {
                    continue;
                };
                let roots = environment.builds[document.build].roots.iter();
                kept.extend(roots.map(|root| (root.folder.clone(), Refusal::new(&why))));
            }
        }
        for (root, users) in users_of_roots(&rendering.environments) {
            let mut left_out = users.iter().flat_map(|build| &build.left_out);
            let lacks_remotes = left_out.any(|own| own.cause == Omission::Remote);
            let unfetched = (lacks_remotes && folder::covers_remotes(job, root)).then(|| {
                Refusal::new("its root's patches are for remote resources too")
                    .advise("give `--fetch`")
            });
            let refusal = unfetched.or_else(|| against(job, root, &users));
            kept.extend(refusal.map(|own| (root.to_owned(), own)));
        }
        kept.retain(|root, _| self.open.contains(root));
        Ok(kept)
    }
}
