//! Workloads that an operator makes of a custom resource.
//!
//! A resource map says where the resource keeps what a Deployment would have. Roles, plans and rules
//! see manifests that are made from that, and `write::custom` carries the plan back.

mod built_in;
mod claims;
mod custom;
mod definition;
mod in_resource;
mod manifests;
mod outline;
mod reader;
mod reading;
mod record;
mod types;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use kustomize_krm::{Manifests, Path, Resource, Value};

pub(crate) use self::built_in::hands_over;
use self::custom::{Custom, Placed, Status};
use self::definition::Definition;
pub(crate) use self::in_resource::InResource;
pub(crate) use self::outline::Outline;
use self::reader::Reader;
use self::reading::{Knowledge, Reading};
use self::record::was_written_by_a_map;
pub(crate) use self::record::{open as open_record, record_selector};
use super::helm::Releases;
use super::{Coverage, Scope, Sources};
use crate::kube::may_share_namespace;
use crate::policy::resource_map::{ResourceMap, Weakness, is_resource_map};
use crate::report::Error;

/// Finds a resource again that may belong to a release's render, and so cannot be held.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Locator<'m> {
    Input(Resource<'m>),
    Rendered { release: usize, position: usize },
}

impl<'m> Locator<'m> {
    fn is_off_limits(self, scope: &Scope<'m>) -> bool {
        matches!(self, Self::Input(own) if scope.protection(own).is_some())
    }
}

pub(super) struct Operated<'m> {
    own_maps: Vec<ResourceMap>,
    all: Vec<Custom<'m>>,
    /// The positions of those that have manifests.
    opened: Vec<usize>,
}

impl<'m> Operated<'m> {
    pub(super) fn read(
        manifests: &'m Manifests<'m>,
        releases: &Releases<'m>,
        scope: &Scope<'m>,
    ) -> Result<Self, Error> {
        let in_input = manifests.resources().filter(|own| is_resource_map(*own));
        let own_maps: Result<Vec<_>, _> = in_input.map(ResourceMap::read).collect();
        let mut own_maps = own_maps.map_err(Error::Policy)?;
        own_maps.extend_from_slice(scope.policy.resource_maps());

        let all = read_all(everything(manifests, releases), &own_maps, scope);
        let opened = (0..all.len()).filter(|&own| all[own].resources().next().is_some());
        Ok(Self {
            opened: opened.collect(),
            all,
            own_maps,
        })
    }

    pub(super) fn manifests(&self) -> impl Iterator<Item = Resource<'_>> {
        self.all.iter().flat_map(Custom::resources)
    }
}

/// What is in the input, and what its charts render.
fn everything<'r, 'm: 'r>(
    manifests: &'m Manifests<'m>,
    releases: &'r Releases<'m>,
) -> impl Iterator<Item = Placed<'r, 'm>> {
    let written = manifests.resources().map(|resource| Placed {
        at: Locator::Input(resource),
        resource,
        release: None,
    });
    let rendered = releases.all.iter().enumerate().flat_map(|(release, own)| {
        own.resources()
            .enumerate()
            .map(move |(position, resource)| Placed {
                at: Locator::Rendered { release, position },
                resource,
                release: Some(own.resource),
            })
    });
    written.chain(rendered)
}

fn read_all<'r, 'm>(
    resources: impl Iterator<Item = Placed<'r, 'm>>,
    own_maps: &[ResourceMap],
    scope: &Scope<'m>,
) -> Vec<Custom<'m>> {
    let (mut maps, mut definitions, mut placed) = (HashMap::new(), HashMap::new(), Vec::new());
    for own in resources.filter(|own| is_custom(own.resource)) {
        let (resource, group) = (own.resource, own.resource.group());
        definitions
            .extend(Definition::subject(resource).map(|kind| (kind, (resource, OnceCell::new()))));
        let of_group = maps
            .entry(group)
            .or_insert_with(|| maps_of(group, own_maps));
        if of_group.iter().any(|map| map.is_for(resource)) || was_written_by_a_map(resource) {
            placed.push(own);
        }
    }
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for own in &placed {
        let resource = own.resource;
        (by_name
            .entry((
                resource.group(),
                resource.kind().to_owned(),
                resource.name().to_owned(),
            ))
            .or_default())
        .push(own);
    }
    let maps_for = |resource: Resource<'_>| maps.get(resource.group()).map_or(&[][..], |all| all);
    let parent_of = |own: &Placed<'_, '_>| {
        let resource = own.resource;
        let mut maps = maps_for(resource).iter().filter(|map| map.is_for(resource));
        let link = maps.find_map(|map| map.parent.as_ref())?;
        let name = Reader::new(&resource.value(), &Value::Null)
            .text(&link.name)
            .ok()?;
        let named = by_name
            .get(&(resource.group(), link.kind.clone(), name))?
            .iter();
        let mut near = named
            .filter(|other| may_share_namespace(other.resource.namespace(), resource.namespace()));
        near.next().copied().filter(|_| near.next().is_none())
    };
    let parents: Vec<_> = placed.iter().map(parent_of).collect();
    let with_children: HashSet<_> = parents.iter().flatten().map(|own| own.at).collect();
    let read = placed.iter().zip(parents).map(|(own, parent)| {
        let resource = own.resource;
        let definition = definitions.get(&(resource.group(), resource.kind()));
        let known = Knowledge {
            maps: maps_for(resource),
            schema: definition.and_then(|(own, read)| {
                read.get_or_init(|| Definition::read(*own))
                    .schema_of(resource)
            }),
            parent,
            has_children: with_children.contains(&own.at),
        };
        Custom::read(own, known, scope)
    });
    read.collect()
}

/// Most input is of Kubernetes' oldest groups, which have no dot.
fn is_custom(resource: Resource<'_>) -> bool {
    resource.group().contains('.')
        && !resource.is_local_config()
        && resource.annotation("helm.sh/hook").is_none()
}

/// The user's maps of a kind take the place of the built-in ones.
fn maps_of<'a>(group: &str, own: &'a [ResourceMap]) -> Vec<&'a ResourceMap> {
    let own = own.iter().filter(|map| map.group == group);
    let built_in = built_in::maps_of(group).iter();
    let built_in = built_in.filter(|map| own.clone().all(|own| own.kind != map.kind));
    own.clone().chain(built_in).collect()
}

/// Custom resources.
impl<'m> Sources<'m> {
    fn resolve(&'m self, at: Locator<'m>) -> Option<Resource<'m>> {
        match at {
            Locator::Input(resource) => Some(resource),
            Locator::Rendered { release, position } => {
                self.releases().get(release)?.resources().nth(position)
            }
        }
    }

    fn customs(&'m self) -> impl Iterator<Item = (Resource<'m>, &'m Custom<'m>)> {
        (self.operated.all.iter()).filter_map(|own| Some((self.resolve(own.at)?, own)))
    }

    pub(super) fn in_resource(&'m self, resource: Resource<'m>) -> Option<InResource<'m>> {
        let Operated { all, opened, .. } = &self.operated;
        // Resources sort in the order in which they were parsed.
        let starts_by_then = |&own: &usize| all[own].resources().next() <= Some(resource);
        let custom = &all[*opened[..opened.partition_point(starts_by_then)].last()?];
        let position = custom.resources().position(|own| own == resource)?;
        Some(InResource {
            resource,
            holder: self.resolve(custom.at)?,
            custom,
            position: *custom.owners.get(position)?,
            sources: self,
        })
    }

    pub(super) fn declaring_by_map(&'m self) -> impl Iterator<Item = (Resource<'m>, Coverage)> {
        self.customs().map(|(resource, own)| match own.status {
            Status::Unseen(why) => (resource, Coverage::None(why)),
            Status::Mapped | Status::Unreadable(_) => (resource, Coverage::Whole),
        })
    }

    pub(super) fn unreadable_by_map(
        &'m self,
    ) -> impl Iterator<Item = (Resource<'m>, &'m kustomize_krm::Error)> {
        self.customs()
            .filter_map(|(resource, own)| match &own.status {
                Status::Unreadable(cause) => Some((resource, cause)),
                Status::Mapped | Status::Unseen(_) => None,
            })
    }

    pub(super) fn outlined_by_map(&'m self) -> impl Iterator<Item = (Resource<'m>, String)> {
        self.customs().filter_map(|(resource, own)| {
            Some((
                resource,
                format!("its map does not say what {} request", own.omits.as_ref()?),
            ))
        })
    }

    /// The settings with which a custom resource survives fewer failures than its counts suggest.
    pub(crate) fn weaknesses(
        &'m self,
    ) -> impl Iterator<Item = (Resource<'m>, &'m Path, &'m Weakness)> {
        self.customs().flat_map(|(resource, own)| {
            own.weaknesses
                .iter()
                .map(move |(path, weakness)| (resource, path, weakness))
        })
    }

    /// The workloads of any custom resource just as it stands. `None` if no map reads it.
    pub(crate) fn outlines_of(&self, resource: Resource<'_>) -> Option<Vec<Outline>> {
        is_custom(resource).then_some(())?;
        let maps = maps_of(resource.group(), &self.operated.own_maps);
        maps.iter().find(|map| map.is_for(resource))?;
        let known = Knowledge {
            maps: &maps,
            ..Knowledge::default()
        };
        Some(
            Reading::of(resource, &resource.value(), known)
                .ok()??
                .outlines,
        )
    }

    /// What an earlier run wrote and stays, though the resource would not be given it now.
    pub(crate) fn outdated(&'m self) -> impl Iterator<Item = (Resource<'m>, &'m [Path])> {
        self.customs()
            .map(|(resource, own)| (resource, &own.outdated[..]))
    }

    /// The names that operators give their budgets, each with its namespace.
    pub(crate) fn reserved_budget_names(
        &'m self,
    ) -> impl Iterator<Item = (&'m str, Option<&'m str>)> {
        self.customs().flat_map(|(resource, own)| {
            let names = own.outlines.iter().flat_map(|own| &own.budget_names);
            names.map(move |name| (name.as_str(), resource.namespace()))
        })
    }
}
