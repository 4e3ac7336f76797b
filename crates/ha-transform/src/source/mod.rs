//! Where each workload is declared, and what can be written there.
//!
//! The later layers see every workload as a manifest. What else they need to know about its
//! source they ask its [`Declaration`], or [`Sources`] if it is about the whole input.

mod blocker;
mod declaration;
pub(crate) mod helm;
mod layout;
mod operator;
mod patch;
mod patched;
mod scope;

use kustomize_krm::{Manifests, Resource};

pub(crate) use self::blocker::{WriteBlocker, WriteBlockers};
pub(crate) use self::declaration::{Declaration, Place, WorkloadKey, split_owner_mark};
use self::helm::{Inspection, Release, Releases, Status};
pub(crate) use self::layout::{Blocked, Instance, Layout};
use self::operator::Operated;
pub(crate) use self::operator::{InResource, Outline, hands_over, open_record, record_selector};
pub(crate) use self::scope::{Records, Scope};
use crate::kube::is_release;
use crate::report::Error;

pub(crate) const INSIDE_A_CHART: &str = "its workloads are inside a chart, which is not rendered";

/// How many of the workloads that a resource declares were looked into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    Whole,
    Partial,
    /// For this reason.
    None(&'static str),
}

/// The input, with manifests for the workloads that it declares in other forms.
pub(crate) struct Sources<'m> {
    pub(crate) manifests: &'m Manifests<'m>,
    releases: Releases<'m>,
    operated: Operated<'m>,
}

impl<'m> Sources<'m> {
    /// `inspections` are of the releases in order, as far as their charts have been looked for.
    pub(crate) fn read(
        manifests: &'m Manifests<'m>,
        scope: &Scope<'m>,
        inspections: &[Inspection],
    ) -> Result<Self, Error> {
        let releases = Releases::read(manifests, scope, inspections)?;
        Ok(Self {
            manifests,
            operated: Operated::read(manifests, &releases, scope)?,
            releases,
        })
    }

    /// All that would reach the cluster, as far as it is known.
    pub(crate) fn deployed(&'m self) -> impl Iterator<Item = Resource<'m>> {
        let written = self.manifests.resources().filter(|r| !r.is_local_config());
        (written.chain(self.releases.manifests())).chain(self.operated.manifests())
    }

    pub(crate) fn declaration(&'m self, resource: Resource<'m>) -> Declaration<'m> {
        let in_release = self.releases.find(resource).map(Declaration::HelmValues);
        in_release
            .or_else(|| self.in_resource(resource).map(Declaration::CustomResource))
            .unwrap_or(Declaration::Manifest(resource))
    }

    /// Each resource that declares workloads, with whether those were all looked into.
    pub(crate) fn declaring(&'m self) -> impl Iterator<Item = (Resource<'m>, Coverage)> {
        let by_resource = self.releases().chunk_by(|a, b| a.resource == b.resource);
        let releases = by_resource.filter_map(|all| {
            let coverage = if all.iter().all(Release::is_opened) {
                Coverage::Whole
            } else {
                Coverage::Partial
            };
            Some((all.first()?.resource, coverage))
        });
        releases.chain(self.declaring_by_map())
    }

    /// Whether it installs charts without being a HelmRelease, and none is known to be broken.
    pub(crate) fn only_points(&self, resource: Resource<'m>) -> bool {
        let own = || {
            self.releases()
                .iter()
                .filter(|own| own.resource == resource)
        };
        !is_release(resource) && own().next().is_some() && !own().any(Release::is_broken)
    }

    /// The releases and custom resources that cannot be read, each with why.
    pub(crate) fn unreadable(
        &'m self,
    ) -> impl Iterator<Item = (Resource<'m>, &'m kustomize_krm::Error)> {
        let releases = self.releases().iter().filter_map(|own| match &own.status {
            Status::Unreadable(cause) => Some((own.resource, cause)),
            _ => None,
        });
        releases.chain(self.unreadable_by_map())
    }

    /// The resources whose workloads are known only in outline, each with why.
    pub(crate) fn outlined(&'m self) -> impl Iterator<Item = (Resource<'m>, String)> {
        let all = self.releases().iter();
        let mapped = all.filter(|own| !own.workloads.is_empty() && !own.is_rendered());
        let why = "its chart's map does not say what its pods request";
        (mapped.map(|release| (release.resource, why.to_owned()))).chain(self.outlined_by_map())
    }

    /// Only for rendering charts, and for the rules about those.
    pub(crate) fn releases(&self) -> &[Release<'m>] {
        &self.releases.all
    }
}
