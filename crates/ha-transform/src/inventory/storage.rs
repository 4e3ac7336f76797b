//! StorageClasses and PersistentVolumes, and where a claim's data would lie.

use std::collections::HashMap;

use kustomize_krm::{Path, Resource, Value};

use crate::software::SIGNS;

const DEFAULT_MARKS: [&str; 2] = [
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
];

#[derive(Default)]
pub(crate) struct StorageIndex<'m> {
    pub(crate) claims: Vec<Resource<'m>>,
    pub(crate) classes: Vec<Resource<'m>>,
    volumes: HashMap<&'m str, Resource<'m>>,
    /// By the name of the claim that they are reserved for.
    reserved: HashMap<&'m str, Resource<'m>>,
    /// By the name of their class.
    volumes_by_class: HashMap<&'m str, Vec<Resource<'m>>>,
}

/// Why a claim's data lies on one node's own disk.
pub(crate) struct NodeLocal<'m> {
    /// "the default class `local-path`"
    pub(crate) source: String,
    /// Where the input shows that.
    pub(crate) shown_by: Option<(Resource<'m>, Path)>,
}

pub(crate) fn is_local_class(class: Resource<'_>) -> bool {
    let provisioner = class.text(&["provisioner"]).unwrap_or_default();
    SIGNS
        .local_provisioners
        .iter()
        .any(|part| provisioner.contains(part))
}

pub(crate) fn binds_late(class: Resource<'_>) -> bool {
    class.text(&["volumeBindingMode"]) == Some("WaitForFirstConsumer")
}

pub(crate) fn is_default_class(class: Resource<'_>) -> bool {
    DEFAULT_MARKS
        .iter()
        .any(|mark| class.annotation(mark) == Some("true"))
}

impl<'m> StorageIndex<'m> {
    pub(super) fn new(deployed: &[Resource<'m>]) -> Self {
        let mut index = Self::default();
        for &resource in deployed {
            match (resource.group(), resource.kind()) {
                ("", "PersistentVolumeClaim") => index.claims.push(resource),
                ("storage.k8s.io", "StorageClass") => index.classes.push(resource),
                ("", "PersistentVolume") => {
                    index.volumes.insert(resource.name(), resource);
                    index
                        .reserved
                        .extend(reserved_for(resource).map(|claim| (claim, resource)));
                    let class = resource
                        .text(&["spec", "storageClassName"])
                        .unwrap_or_default();
                    index
                        .volumes_by_class
                        .entry(class)
                        .or_default()
                        .push(resource);
                }
                _ => {}
            }
        }
        index
    }

    /// The class of a claim or claim template, if that is in the input. An empty name means none,
    /// and a missing one the default.
    fn class_of(&self, claim: &Value) -> Option<Resource<'m>> {
        let mut classes = self.classes.iter().copied();
        match class_name(claim) {
            Some(name) => classes.find(|class| {
                class.name() == name || class.previous_names().any(|old| old == name)
            }),
            None => classes.rfind(|class| is_default_class(*class)),
        }
    }

    /// The volume that a claim is bound to, if that is in the input.
    pub(crate) fn bound_to(&self, claim: Resource<'_>) -> Option<Resource<'m>> {
        self.volumes
            .get(claim.text(&["spec", "volumeName"])?)
            .copied()
    }

    /// The volumes in the input that a claim is bound to or has to choose from. There are none if
    /// its class makes them on demand.
    pub(crate) fn existing_volumes(&self, claim: &Value) -> Vec<Resource<'m>> {
        let bound = claim.get("spec").and_then(|spec| spec.text("volumeName"));
        let own_name = claim
            .get("metadata")
            .and_then(|m| m.text("name"))
            .unwrap_or_default();
        if let Some(volume) = bound.map_or_else(
            || self.reserved.get(own_name),
            |name| self.volumes.get(name),
        ) {
            return vec![*volume];
        }
        let class = self.class_of(claim);
        let is_static = class.is_none_or(|class| {
            class.text(&["provisioner"]) == Some("kubernetes.io/no-provisioner")
        });
        let name = class
            .map(Resource::name)
            .or(class_name(claim))
            .filter(|_| is_static);
        let volumes = name
            .and_then(|name| self.volumes_by_class.get(name))
            .into_iter()
            .flatten();
        // The claims of a template begin with its name.
        volumes
            .copied()
            .filter(|volume| reserved_for(*volume).is_none_or(|claim| claim.starts_with(own_name)))
            .collect()
    }

    pub(crate) fn node_local(&self, claim: &Value) -> Option<NodeLocal<'m>> {
        let local_volume = |volume: Resource<'m>| {
            let key = ["local", "hostPath"]
                .into_iter()
                .find(|key| volume.has(&["spec", key]))?;
            let source = format!("the `{key}` volume `{}`", volume.name());
            Some(NodeLocal {
                source,
                shown_by: Some((volume, Path::new(["spec", key]))),
            })
        };
        let volumes = self.existing_volumes(claim);
        if !volumes.is_empty() {
            return volumes
                .into_iter()
                .map(local_volume)
                .collect::<Option<Vec<_>>>()?
                .pop();
        }
        let class = self.class_of(claim);
        let name = class.map(Resource::name).or(class_name(claim))?;
        let is_local = class.map_or_else(
            || SIGNS.local_classes.iter().any(|part| name.contains(part)),
            is_local_class,
        );
        is_local.then(|| NodeLocal {
            source: format!(
                "the {}class `{name}`",
                class_name(claim).map_or("default ", |_| "")
            ),
            shown_by: class.map(|class| (class, Path::new(["provisioner"]))),
        })
    }

    /// A class whose volumes can follow a pod to another node.
    pub(crate) fn better_class(&self) -> Option<Resource<'m>> {
        let movable = self
            .classes
            .iter()
            .copied()
            .filter(|class| !is_local_class(*class));
        movable.min_by_key(|class| !binds_late(*class))
    }
}

fn reserved_for(volume: Resource<'_>) -> Option<&str> {
    volume.text(&["spec", "claimRef", "name"])
}

fn class_name(claim: &Value) -> Option<&str> {
    let beta = claim.get("metadata").and_then(|m| {
        m.get("annotations")?
            .get("volume.beta.kubernetes.io/storage-class")
    });
    beta.or_else(|| claim.get("spec")?.get("storageClassName"))?
        .as_text()
}
