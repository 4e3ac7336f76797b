//! A custom resource as its author left it, read through its map.

use kustomize_krm::{Error, FieldError, Manifests, Path, Resource, Source, Value};

use super::outline::Outline;
use super::reading::{Knowledge, Reading, in_namespace};
use super::record::{open, record_selector};
use super::{Locator, manifests};
use crate::policy::resource_map::Weakness;
use crate::policy::{APPLIED, Annotations, REPLICAS, ROLE, SETTINGS};
use crate::record::{ManagedField, Recorded};
use crate::source::Scope;

pub(super) struct Custom<'m> {
    pub(super) at: Locator<'m>,
    pub(super) parent: Option<Locator<'m>>,
    pub(super) status: Status,
    pub(super) recorded: Recorded,
    pub(super) outlines: Vec<Outline>,
    /// For each outline, what an earlier run wrote for it and stays, as the fields of a manifest.
    pub(super) kept: Vec<Vec<ManagedField>>,
    /// The fields that an earlier run wrote and that stay, though its map would not write them now.
    pub(super) outdated: Vec<Path>,
    pub(super) omits: Option<String>,
    pub(super) weaknesses: Vec<(Path, Weakness)>,
    manifests: Option<Manifests<'static>>,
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

impl<'m> Custom<'m> {
    pub(super) fn read(own: &Placed<'_, 'm>, known: Knowledge<'_, 'm>, scope: &Scope<'m>) -> Self {
        let why = match known.maps.iter().find(|map| map.is_for(own.resource)) {
            None => "an earlier run wrote to it by a map that is not given now",
            Some(map) if map.workloads.is_empty() => "its map lists no workloads",
            Some(_) => "the map of its kind does not fit its version or its settings",
        };
        let (mut custom, resource) = (Self::new(own.at, Status::Unseen(why)), own.resource);
        let read = resource.check_unambiguous().and_then(|()| {
            let read = custom.look_into(own, known, scope);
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
            outdated: Vec::new(),
            omits: None,
            weaknesses: Vec::new(),
            manifests: None,
            owners: Vec::new(),
        }
    }

    fn look_into(
        &mut self,
        own: &Placed<'_, 'm>,
        known: Knowledge<'_, 'm>,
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
            if self.recorded == Recorded::Keep && resource.annotation(APPLIED).is_some() {
                self.outdated = outdated(resource, known).unwrap_or_default();
            }
        }
        let draft = open(resource, self.recorded, &selector)?;
        if let Some(reading) = Reading::of(resource, draft.value(), known)? {
            self.status = reading.status(known);
            self.omits = reading
                .map
                .omits
                .clone()
                .filter(|_| !reading.outlines.is_empty());
            (self.outlines, self.weaknesses) = (reading.outlines, reading.weaknesses);
        }
        // What was written for a workload that is gone may now be rejected.
        if draft.set_aside().next().is_some()
            && !self.outlines.iter().any(Outline::is_counted)
            && (matches!(self.status, Status::Mapped) || scope.policy.skips(resource))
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
        self.parent = known.parent.map(|own| own.at);
        self.make_manifests(&in_namespace(draft.value().clone(), resource), own.release)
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

/// The fields of an earlier run that the resource, as its author has it now, would not be given.
fn outdated(resource: Resource<'_>, known: Knowledge<'_, '_>) -> Option<Vec<Path>> {
    let selector = record_selector(resource);
    let draft = open(resource, Recorded::SET_ASIDE, &selector).ok()?;
    let outlines = Reading::of(resource, draft.value(), known).ok()??.outlines;
    let is_outdated = |field: &&ManagedField| {
        field.part().is_some() && !outlines.iter().any(|own| own.still_takes(field))
    };
    let value = resource.value();
    Some(
        draft
            .set_aside()
            .filter(is_outdated)
            .map(|field| field.path_in(&value))
            .collect(),
    )
}
