//! The one type that knows what kind of source a workload has.
//!
//! Only this module and the choice of a writer in `write` match on it, so a new kind of source is a
//! new variant, and the compiler lists the questions that it has to answer.

use kustomize_krm::{Error, Location, Path, Resource, ResourceRef};

use super::helm::{ChartWorkload, Hints, InRelease};
use super::patch::Patch;
use super::{InResource, Instance, Scope, WriteBlocker, WriteBlockers};
use crate::kube::{Selector, WorkloadKind};
use crate::policy::resource_map::Writable;
use crate::policy::{Annotations, Target};
use crate::record::{ManagedField, Recorded};
use crate::report::{ByPart, Part};

/// Starts the owner mark of what is generated for a release, so that a run which sees only the
/// release's render does not take that over.
const IN_RELEASE: &str = "HelmRelease/";

/// Where a workload, or a resource that comes with it, is declared.
#[derive(Clone, Copy)]
pub(crate) enum Declaration<'m> {
    /// It is in the input as it is deployed.
    Manifest(Resource<'m>),
    /// A chart makes it from the values of a release.
    HelmValues(InRelease<'m>),
    /// An operator makes it of a custom resource.
    CustomResource(InResource<'m>),
}

/// A field, in the terms of the files that the user wrote.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) resource: ResourceRef,
    /// The workload's name, if that resource may declare several.
    pub(crate) workload: Option<String>,
    pub(crate) field: Path,
    pub(crate) location: Location,
}

impl Place {
    pub(crate) fn in_manifest(resource: Resource<'_>, field: Path) -> Self {
        Declaration::Manifest(resource).place(field)
    }
}

/// Tells a workload from any other, whichever build it is in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WorkloadKey {
    pub(crate) location: Location,
    pub(crate) workload: Option<String>,
}

/// Locations and names.
impl<'m> Declaration<'m> {
    /// The resource as it would be deployed, which is what gets judged.
    pub(crate) fn deployed(self) -> Resource<'m> {
        match self {
            Self::Manifest(resource) => resource,
            Self::HelmValues(own) => own.resource,
            Self::CustomResource(own) => own.resource,
        }
    }

    /// The resource that the user wrote, which is what gets edited.
    pub(crate) fn written(self) -> Resource<'m> {
        match self {
            Self::Manifest(resource) => resource,
            Self::HelmValues(own) => own.release.resource,
            Self::CustomResource(own) => own.outer().written(),
        }
    }

    /// The resource that the cluster gets, which for a custom resource is not the one that is judged.
    pub(crate) fn applied(self) -> Resource<'m> {
        self.operated().map_or(self.deployed(), |own| own.holder)
    }

    /// Whether one writer takes the plans of both.
    pub(crate) fn is_written_with(self, other: Self) -> bool {
        let holder = |own: Self| own.operated().map(|own| own.holder);
        self.written() == other.written() && holder(self) == holder(other)
    }

    /// Where the user would set a field of the deployed resource.
    pub(crate) fn place(self, field: Path) -> Place {
        match self {
            Self::Manifest(resource) => Place {
                resource: resource.reference(),
                workload: None,
                location: resource.location(&field),
                field,
            },
            Self::HelmValues(own) => own.place(&field),
            Self::CustomResource(own) => own.place(&field),
        }
    }

    /// Where the user would correct a fault that was found in the deployed resource.
    pub(crate) fn place_of(self, fault: &Error) -> Place {
        let place = self.place(Path::default());
        match self {
            Self::Manifest(_) => Place {
                location: fault.location.clone(),
                ..place
            },
            Self::HelmValues(_) | Self::CustomResource(_) => place,
        }
    }

    pub(crate) fn key(self) -> WorkloadKey {
        WorkloadKey {
            location: self.written().location(&Path::default()),
            workload: self.inner_name(),
        }
    }

    pub(crate) fn instance(self) -> Instance {
        (self.written().reference(), self.inner_name())
    }

    fn inner_name(self) -> Option<String> {
        match self {
            Self::Manifest(_) => None,
            Self::HelmValues(own) => Some(own.name()),
            Self::CustomResource(own) => own.name(),
        }
    }

    pub(crate) fn is_target(self, target: &Target) -> bool {
        match self {
            Self::Manifest(resource) => target.matches(resource),
            Self::HelmValues(InRelease {
                resource, release, ..
            }) => target.matches_in_release(resource, release.resource, release.name()),
            Self::CustomResource(own) => own.is_target(target),
        }
    }

    /// The name that Helm has for its release, which a target may give.
    pub(crate) fn release_name(self) -> Option<&'m str> {
        match self {
            Self::Manifest(_) => None,
            Self::HelmValues(InRelease { release, .. }) => Some(release.name()),
            Self::CustomResource(own) => own.outer().release_name(),
        }
    }

    /// What the `generated-for` annotation has before the workload's kind and name.
    pub(crate) fn owner_prefix(self) -> &'static str {
        match self {
            Self::Manifest(_) | Self::CustomResource(_) => "",
            Self::HelmValues(_) => IN_RELEASE,
        }
    }

    /// What to tell the author of another workload that has this one's name.
    pub(crate) fn describe_clash(self) -> String {
        let (written, at) = (self.written(), self.key().location);
        match self {
            Self::Manifest(_) => {
                format!("it is defined again at {at}; give the tool one build at a time")
            }
            Self::CustomResource(own) => own.outer().describe_clash(),
            Self::HelmValues(_) if written.kind() == "Application" => format!(
                "{written} at {at} installs a workload of the same name; if it is for another cluster, give the files as paths"
            ),
            Self::HelmValues(_) => {
                format!("{written} at {at} installs a workload of the same name")
            }
        }
    }
}

/// What is known of the workload.
impl<'m> Declaration<'m> {
    /// `None` if the deployed resource is no workload.
    pub(crate) fn kind(self) -> Option<WorkloadKind> {
        match self {
            Self::Manifest(_) | Self::HelmValues(_) => WorkloadKind::of(self.deployed()),
            Self::CustomResource(own) => own.kind(),
        }
    }

    /// The kind that the deployed resource behaves as.
    pub(crate) fn controller_kind(self) -> &'m str {
        self.operated()
            .map_or(self.deployed().kind(), InResource::controller_kind)
    }

    /// What a resource map says of it.
    pub(crate) fn operated(self) -> Option<InResource<'m>> {
        match self {
            Self::Manifest(_) | Self::HelmValues(_) => None,
            Self::CustomResource(own) => Some(own),
        }
    }

    /// Whether a `# kpt-set:` comment controls a field of the deployed resource.
    pub(crate) fn has_setter(self, field: &Path) -> bool {
        let comment = match self {
            Self::Manifest(_) | Self::HelmValues(_) => self.deployed().comment(field),
            Self::CustomResource(own) => own
                .site(field)
                .and_then(|(holder, path)| holder.comment(&path)),
        };
        comment.is_some_and(|comment| comment.starts_with("kpt-set:"))
    }

    /// Whether the deployed resource has the real pod spec, with its ports, arguments and requests.
    pub(crate) fn shows_whole_pod(self) -> bool {
        match self {
            Self::Manifest(_) => true,
            Self::CustomResource(own) => own.shows_whole_pod(),
            Self::HelmValues(own) => own.release.is_rendered(),
        }
    }

    /// Whether the deployed resource is one that a chart was seen to render.
    pub(crate) fn is_in_a_render(self) -> bool {
        match self {
            Self::Manifest(_) | Self::CustomResource(_) => false,
            Self::HelmValues(own) => own.release.is_rendered(),
        }
    }

    pub(crate) fn role_hints(self) -> Option<&'m Hints> {
        match self {
            Self::Manifest(_) | Self::CustomResource(_) => None,
            Self::HelmValues(own) => Some(&own.workload?.hints),
        }
    }

    /// The other workloads that writing its plan restarts.
    pub(crate) fn also_restarts(self) -> &'m [String] {
        match self {
            Self::Manifest(_) | Self::CustomResource(_) => &[],
            Self::HelmValues(own) => &own.release.restarted,
        }
    }

    /// Whether its pods go through the same build as a resource that is generated beside it, so
    /// that both get the same common labels, and any other pods that it has are in the input.
    pub(crate) fn is_built_with_its_neighbours(self) -> bool {
        match self {
            Self::Manifest(_) => true,
            Self::HelmValues(_) | Self::CustomResource(_) => false,
        }
    }

    /// Whether `other` comes from the same declaration, as a chart's own budget does.
    pub(crate) fn also_deploys(self, other: Resource<'_>) -> bool {
        match self {
            Self::Manifest(_) => false,
            Self::CustomResource(own) => own.siblings().any(|own| own == other),
            Self::HelmValues(own) => own.release.resources().any(|own| own == other),
        }
    }

    /// The patches that the declaration itself applies to the workload.
    pub(super) fn own_patches(self) -> &'m [(Patch, WriteBlocker)] {
        match self {
            Self::Manifest(_) | Self::CustomResource(_) => &[],
            Self::HelmValues(own) => &own.release.patches,
        }
    }
}

/// What can be written.
impl<'m> Declaration<'m> {
    /// The parts of the pattern that this kind of source has no safe way to carry.
    pub(super) fn own_blockers(self) -> WriteBlockers {
        match self {
            Self::Manifest(_) => WriteBlockers::new(),
            Self::CustomResource(own) => own.blockers(),
            Self::HelmValues(own) => own
                .workload
                .map(|own| own.blockers.clone())
                .unwrap_or_default(),
        }
    }

    /// Why it must not be changed, if that is so.
    pub(crate) fn off_limits(self, scope: &Scope<'m>) -> Option<&'static str> {
        match self {
            Self::Manifest(_) | Self::HelmValues(_) => scope.off_limits(self.written()),
            Self::CustomResource(_) => scope.protection(self.written()),
        }
    }

    /// Whether there is a field for this, and its operator takes what is written there.
    pub(crate) fn has_field(self, what: Writable) -> bool {
        self.operated().is_none_or(|own| own.can_write(what))
    }

    /// Whether a budget is set in the declaration, and not as a resource beside it.
    pub(crate) fn can_set_budget(self) -> bool {
        match self {
            Self::Manifest(_) => false,
            Self::CustomResource(own) => own.can_write(Writable::Budget),
            Self::HelmValues(own) => own.workload.is_some_and(ChartWorkload::can_set_budget),
        }
    }

    /// Why its count cannot be changed, if that is so.
    pub(crate) fn fixed_count(self) -> Option<&'m str> {
        match self {
            Self::Manifest(_) => None,
            Self::CustomResource(own) => own.fixed_count(),
            Self::HelmValues(own) => own.workload?.fixed_count.as_deref(),
        }
    }

    /// What becomes of the fields that an earlier run wrote.
    pub(crate) fn recorded(
        self,
        annotations: &Annotations,
        selector: &Selector,
        blockers: &WriteBlockers,
        scope: &Scope<'_>,
    ) -> Recorded {
        match self {
            Self::Manifest(resource) => scope
                .recorded(resource, annotations, selector)
                .except(ByPart::new(|part| blockers.contains_key(&part))),
            Self::CustomResource(own) => own.recorded(),
            Self::HelmValues(own) => own.release.recorded,
        }
    }

    /// The fields of the deployed resource that stay as an earlier run set them, by a record that
    /// is not in that resource.
    pub(crate) fn kept_elsewhere(self) -> &'m [ManagedField] {
        match self {
            Self::Manifest(_) => &[],
            Self::CustomResource(own) => own.kept(),
            Self::HelmValues(own) => own.workload.map_or(&[], |own| &own.kept),
        }
    }

    /// The part of the pattern that a field of the record is known to carry for this workload.
    pub(crate) fn part_of(self, field: &ManagedField) -> Option<Part> {
        match (self, field) {
            (Self::HelmValues(own), _) if field.value_path().is_some() => own
                .workload?
                .map
                .part_of(own.release.installation.store.value_of(field)?),
            (Self::CustomResource(own), _) => field.part().filter(|_| own.outline().has(field)),
            (_, ManagedField::Role) => Some(Part::Replicas),
            (Self::Manifest(_) | Self::HelmValues(_), _) => field.part(),
        }
    }

    /// Whether a field of the record sets how many pods run.
    pub(crate) fn is_count(self, field: &ManagedField) -> bool {
        match (self, field.value_path()) {
            (Self::HelmValues(own), Some(path)) => own.release.is_count(path),
            (Self::Manifest(_) | Self::HelmValues(_) | Self::CustomResource(_), _) => {
                field.is_count()
            }
        }
    }
}

/// A `generated-for` annotation as its [prefix](Declaration::owner_prefix) and the rest.
pub(crate) fn split_owner_mark(mark: &str) -> (&str, &str) {
    mark.strip_prefix(IN_RELEASE)
        .map_or(("", mark), |rest| (IN_RELEASE, rest))
}
