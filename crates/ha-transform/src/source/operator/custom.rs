//! A custom resource as its author left it, read through its map.

use kustomize_krm::{Error, FieldError, Manifests, Path, Resource, Source, Value};

use super::outline::Outline;
use super::reader::Reader;
use super::{Locator, manifests};
use crate::kube::Selector;
use crate::policy::resource_map::{Makes, ResourceMap, Weakness};
use crate::policy::{APPLIED, Annotations, REPLICAS, ROLE, SETTINGS};
use crate::record::{Draft, ManagedField, Recorded};
use crate::source::Scope;

pub(crate) struct Custom<'m> {
    pub(super) at: Locator<'m>,
    pub(super) parent: Option<Locator<'m>>,
    pub(super) status: Status,
    pub(crate) recorded: Recorded,
    pub(crate) outlines: Vec<Outline>,
    /// For each outline, what an earlier run wrote for it and stays, as the fields of a manifest.
    pub(super) kept: Vec<Vec<ManagedField>>,
    pub(super) omits: Option<String>,
    pub(super) weaknesses: Vec<(Path, Weakness)>,
    pub(super) manifests: Option<Manifests<'static>>,
    /// For each of those, the position of its outline.
    pub(super) owners: Vec<usize>,
}

pub(super) enum Status {
    Mapped,
    /// Its pods are not looked at, for this reason.
    Unseen(&'static str),
    Unreadable(Error),
}

/// A custom resource among the others.
pub(super) struct Placed<'r, 'm> {
    pub(super) at: Locator<'m>,
    pub(super) resource: Resource<'r>,
    /// The resource whose chart renders it.
    pub(super) release: Option<Resource<'m>>,
}

/// What the input and the policy know of a resource's kind.
#[derive(Clone, Copy)]
pub(super) struct Knowledge<'a> {
    /// Those of its group.
    pub(super) maps: &'a [&'a ResourceMap],
    /// From its definition.
    pub(super) schema: Option<&'a Value>,
}

/// What the checksums in its record are relative to, as in a manifest.
pub(crate) fn record_selector(resource: Resource<'_>) -> Selector {
    let labels = resource.get(&["spec", "selector", "matchLabels"]).read();
    Selector::of_labels(labels.unwrap_or_default())
}

/// The first map that fits the resource, which is `value`.
pub(super) fn choose<'a>(
    maps: &[&'a ResourceMap],
    resource: Resource<'_>,
    value: &Value,
) -> Result<Option<&'a ResourceMap>, FieldError> {
    for map in maps
        .iter()
        .filter(|own| own.is_for(resource) && own.fits_version_of(resource))
    {
        if Reader::new(value, &Value::Null).meets(&map.when)? {
            return Ok(Some(*map).filter(|own| !own.workloads.is_empty()));
        }
    }
    Ok(None)
}

/// With the namespace that it is applied to.
pub(super) fn in_namespace(mut value: Value, resource: Resource<'_>) -> Value {
    if let Some(namespace) = resource.namespace() {
        value.set(["metadata", "namespace"], namespace.into());
    }
    value
}

impl<'m> Custom<'m> {
    /// `find` gives the resource of a kind and name that is beside it.
    pub(super) fn read<'r>(
        own: &Placed<'r, 'm>,
        known: Knowledge<'_>,
        find: impl Fn(&str, &str) -> Option<(Locator<'m>, Resource<'r>)>,
        scope: &Scope<'m>,
    ) -> Self {
        let why = match known.maps.iter().find(|map| map.is_for(own.resource)) {
            None => "an earlier run wrote to it by a map that is not given now",
            Some(map) if map.workloads.is_empty() => "its map lists no workloads",
            Some(_) => "the map of its kind does not fit its version or its settings",
        };
        let mut custom = Self::new(own.at, Status::Unseen(why));
        let resource = own.resource;
        let read = resource.check_unambiguous().and_then(|()| {
            let read = custom.look_into(own, known, find, scope);
            read.map_err(|error| resource.locate(&error))
        });
        match read {
            Ok(()) => custom,
            // What may not be changed need not be understood, and SOPS leaves no number readable.
            Err(_) if own.at.is_off_limits(scope) => {
                Self::new(own.at, Status::Unseen("it cannot be read"))
            }
            Err(cause) => Self::new(own.at, Status::Unreadable(cause)),
        }
    }

    fn new(at: Locator<'m>, status: Status) -> Self {
        Self {
            at,
            parent: None,
            status,
            recorded: Recorded::Keep,
            outlines: Vec::new(),
            kept: Vec::new(),
            omits: None,
            weaknesses: Vec::new(),
            manifests: None,
            owners: Vec::new(),
        }
    }

    fn look_into<'r>(
        &mut self,
        own: &Placed<'r, 'm>,
        known: Knowledge<'_>,
        find: impl Fn(&str, &str) -> Option<(Locator<'m>, Resource<'r>)>,
        scope: &Scope<'m>,
    ) -> Result<(), FieldError> {
        let (resource, selector) = (own.resource, record_selector(own.resource));
        let annotations = Annotations::read(resource)?;
        if resource.name().is_empty() {
            return Err(FieldError::new(Path::new(["metadata", "name"]), "missing"));
        }
        if let Locator::Input(resource) = own.at
            && !own.at.is_off_limits(scope)
        {
            let recorded = scope.recorded(resource, &annotations, &selector);
            self.recorded = recorded.except(scope.blocked_parts(resource));
        }
        let draft = Draft::open(resource, self.recorded, &selector)?;
        let value = in_namespace(draft.value().clone(), resource);
        let map = choose(known.maps, resource, &value)?;
        if let Some(map) = map {
            self.apply(map, &value, find)?;
        }
        if let Some(schema) = known.schema {
            self.outlines.iter_mut().for_each(|own| own.keep_to(schema));
        }
        // What was written for a workload that is gone may now be rejected.
        let is_counted = |own: &Outline| own.map.makes != Some(Makes::DaemonSet);
        if draft.set_aside().next().is_some()
            && !self.outlines.iter().any(is_counted)
            && (map.is_some() || scope.policy.skips(resource))
        {
            self.outlines.push(Outline::retired());
        }
        let kept_for = |outline: &Outline| {
            let own = draft.kept().filter(|field| outline.has(field));
            own.map(|field| match field.in_manifest() {
                ManagedField::MinReplicas => ManagedField::Replicas,
                other => other.clone(),
            })
            .collect()
        };
        self.kept = self.outlines.iter().map(kept_for).collect();
        self.make_manifests(&value, own.release)
    }

    fn apply<'r>(
        &mut self,
        map: &ResourceMap,
        value: &Value,
        find: impl Fn(&str, &str) -> Option<(Locator<'m>, Resource<'r>)>,
    ) -> Result<(), FieldError> {
        let mut parent = Value::Null;
        if let Some(link) = &map.parent
            && let Some((at, found)) =
                find(&link.kind, &Reader::new(value, &parent).text(&link.name)?)
        {
            (self.parent, parent) = (Some(at), found.value());
        }
        let reader = Reader::new(value, &parent);
        for weakness in &map.fragile_if {
            if let Some(first) = weakness.when.first()
                && reader.meets(&weakness.when)?
            {
                self.weaknesses
                    .push((reader.find(&first.field)?.site.path, weakness.clone()));
            }
        }
        self.outlines = Outline::all(map, &reader)?;
        self.omits = map.omits.clone().filter(|_| !self.outlines.is_empty());
        let lacks_list =
            self.outlines.is_empty() && map.workloads.iter().any(|own| own.each.is_some());
        self.status = if lacks_list {
            Status::Unseen("its map finds no workloads in it")
        } else {
            Status::Mapped
        };
        Ok(())
    }

    fn make_manifests(
        &mut self,
        value: &Value,
        release: Option<Resource<'_>>,
    ) -> Result<(), FieldError> {
        let mut documents = Vec::new();
        for (position, outline) in self.outlines.iter().enumerate() {
            let head = head(value, outline, release);
            let own = [
                Some(manifests::workload(&head, outline)),
                manifests::autoscaler(&head, outline),
                manifests::budget(&head, outline),
            ];
            for manifest in own.into_iter().flatten() {
                documents.push(manifest.to_yaml() + "\n");
                self.owners.push(position);
            }
        }
        let parsed = Manifests::parse([Source::new(documents.join("---\n"))]);
        self.manifests =
            Some(parsed.map_err(|error| FieldError::new(Path::new(["spec"]), error.message))?);
        Ok(())
    }

    pub(super) fn resources(&self) -> impl Iterator<Item = Resource<'_>> {
        self.manifests.iter().flat_map(Manifests::resources)
    }
}

/// The type and metadata of the resource, with what its release's author has declared.
fn head(value: &Value, outline: &Outline, release: Option<Resource<'_>>) -> Value {
    let mut head = Value::Null;
    for keys in [
        &["apiVersion"][..],
        &["kind"],
        &["metadata", "name"],
        &["metadata", "namespace"],
        &["metadata", "labels"],
    ] {
        if let Some(own) = value.at(keys.iter().copied()) {
            head.set(keys.iter().copied(), own.clone());
        }
    }
    // A role or a count on a release is meant for its application, and not for the database in it.
    let is_meant = |key: &str, text: &str| {
        !outline.is_guarded()
            || (key != REPLICAS && (key != ROLE || ["skip", "hold"].contains(&text)))
    };
    let declared = SETTINGS
        .into_iter()
        .filter_map(|key| Some((key, release?.annotation(key)?)));
    let declared = declared.filter(|(key, text)| is_meant(key, text));
    let own = value
        .at(["metadata", "annotations"])
        .into_iter()
        .flat_map(Value::entries);
    let own = own
        .filter(|(key, _)| *key != APPLIED)
        .map(|(key, text)| (key, text.clone()));
    for (key, text) in own.chain(declared.map(|(key, text)| (key, text.into()))) {
        head.set(["metadata", "annotations", key], text);
    }
    head
}
