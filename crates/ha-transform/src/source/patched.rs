//! What post-renderers and a repository leave of a workload to be planned.

use super::patch::Patch;
use super::{Declaration, Scope, WriteBlocker, WriteBlockers};
use crate::kube::{Count, Labels};
use crate::report::Part;
use crate::software::{self, Image};

pub(crate) struct Patched {
    pub(crate) blockers: WriteBlockers,
    /// The count that the last patch gives it.
    pub(crate) replicas: Option<Count>,
}

impl<'m> Declaration<'m> {
    pub(crate) fn patched(self, scope: &Scope<'m>) -> Patched {
        let mut blockers = scope
            .layout
            .map(|own| own.blockers(self))
            .unwrap_or_default();
        blockers.extend(self.own_blockers());

        let pod = || {
            self.deployed()
                .get(&["spec", "template", "spec", "containers"])
        };
        let has_image = |image: &str| {
            let is_it = |own: &str| Image::new(own).name() == Image::new(image).name();
            pod()
                .items()
                .iter()
                .filter_map(|container| container.text("image"))
                .any(is_it)
        };
        let is_other_software = |image: &str| software::is_known(image) && !has_image(image);
        let mut replicas = None;
        for (patch, blocker) in self.patches() {
            let all = Part::ALL
                .into_iter()
                .filter(|_| patch.images().any(|image| is_other_software(&image)));
            blockers.extend(patch.parts().chain(all).map(|part| (part, blocker.clone())));
            replicas = patch.replicas().or(replicas);
        }
        Patched { blockers, replicas }
    }

    /// The labels that its pods gain after its own manifest, and that others may select them by.
    pub(crate) fn gained_labels(self) -> Labels {
        self.patches()
            .flat_map(|(patch, _)| patch.pod_labels())
            .collect()
    }

    fn patches(self) -> impl Iterator<Item = &'m (Patch, WriteBlocker)> {
        let all = self.own_patches().iter();
        all.filter(move |(patch, _)| patch.target.matches_identity(self.deployed()))
    }
}
