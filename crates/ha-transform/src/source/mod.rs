//! Where each workload is declared, and what can be written there.
//!
//! The later layers see every workload as a manifest. What else they need to know about its
//! source they ask its [`Declaration`], or [`Sources`] if it is about the whole input.

mod blocker;
mod declaration;
pub(crate) mod helm;
mod layout;
mod patch;
mod patched;
mod scope;

use kustomize_krm::{Manifests, Resource};

pub(crate) use self::blocker::{WriteBlocker, WriteBlockers};
pub(crate) use self::declaration::{Declaration, Place, RoleHints, WorkloadKey, split_owner_mark};
use self::helm::{DeadCount, Release, Releases};
pub(crate) use self::layout::{Blocked, Instance, Layout};
pub(crate) use self::scope::{Records, Scope};
use crate::report::Error;

pub(crate) const INSIDE_A_CHART: &str = "its workloads are inside a chart, which is not rendered";

/// The input, with manifests for the workloads that it declares in other forms.
pub(crate) struct Sources<'m> {
    pub(crate) manifests: &'m Manifests<'m>,
    releases: Releases<'m>,
}

impl<'m> Sources<'m> {
    pub(crate) fn read(manifests: &'m Manifests<'m>, scope: &Scope<'m>) -> Result<Self, Error> {
        let releases = Releases::read(manifests, scope)?;
        Ok(Self {
            manifests,
            releases,
        })
    }

    /// All that would reach the cluster, as far as it is known.
    pub(crate) fn deployed(&'m self) -> impl Iterator<Item = Resource<'m>> {
        let written = self.manifests.resources().filter(|r| !r.is_local_config());
        written.chain(self.releases.synthetic_manifests())
    }

    pub(crate) fn declaration(&'m self, resource: Resource<'m>) -> Declaration<'m> {
        let in_release = self.releases.find(resource);
        in_release.map_or(Declaration::Manifest(resource), Declaration::HelmValues)
    }

    /// The resources that declare workloads and were looked into, each with why that failed.
    pub(crate) fn opened(
        &self,
    ) -> impl Iterator<Item = (Resource<'m>, Option<&kustomize_krm::Error>)> {
        self.releases().iter().filter_map(Release::opened)
    }

    /// The resources whose workloads are known only in outline, each with why.
    pub(crate) fn outlined(&self) -> impl Iterator<Item = (Resource<'m>, &'static str)> {
        let mapped = self
            .releases()
            .iter()
            .filter(|own| !own.workloads.is_empty());
        mapped.map(|release| (release.resource, INSIDE_A_CHART))
    }

    /// The counts that are set where nothing reads them.
    pub(crate) fn dead_counts(&self) -> impl Iterator<Item = (Resource<'m>, &DeadCount)> {
        self.releases().iter().flat_map(|release| {
            let counts = release.dead_counts.iter();
            counts.map(|count| (release.resource, count))
        })
    }

    /// Only for the rules about charts and their maps.
    pub(crate) fn releases(&self) -> &[Release<'m>] {
        &self.releases.all
    }
}
