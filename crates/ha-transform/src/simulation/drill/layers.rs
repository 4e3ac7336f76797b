//! The Flux Kustomizations that a workload which never becomes ready holds up.

use std::collections::{HashSet, VecDeque};

use kustomize_krm::{Path, Resource, Value};

use super::{BlockedLayer, Tie};
use crate::inventory::Inventory;
use crate::kube::may_share_namespace;
use crate::source::Layout;

const KUSTOMIZE: &str = "kustomize.toolkit.fluxcd.io";
const HELM: &str = "helm.toolkit.fluxcd.io";

pub(super) fn blocked<'m>(
    inventory: &Inventory<'m>,
    layout: Option<&Layout<'m>>,
    never_ready: impl Iterator<Item = Resource<'m>>,
) -> Vec<BlockedLayer> {
    let layers: Vec<_> = inventory.all(KUSTOMIZE, "Kustomization").collect();
    let mut unready: VecDeque<_> = never_ready.filter(|_| !layers.is_empty()).collect();
    let (mut seen, mut blocked) = (HashSet::new(), Vec::new());
    while let Some(cause) = unready.pop_front() {
        // Helm waits for a release's workloads, and Flux for the release.
        let release = inventory
            .all(HELM, "HelmRelease")
            .find(|release| is_labelled_by(cause, *release));
        let applied = release.unwrap_or(inventory.sources.declaration(cause).written());
        let owner = match layout.filter(|own| own.is_of_render) {
            Some(layout) => {
                let known = layout.appliers.get(&applied).copied();
                layers
                    .iter()
                    .find(|layer| **layer != applied && Some(&layer.reference()) == known)
            }
            None => (layers.iter().find(|layer| is_labelled_by(applied, **layer)))
                .or_else(|| by_folder(applied, &layers)),
        };
        for &layer in &layers {
            let lists = |key, resource| {
                layer
                    .get(&["spec", key])
                    .items()
                    .iter()
                    .any(|item| names(item, layer, resource))
            };
            let waits = layer.text(&["spec", "wait"]) == Some("true");
            let ties = [
                (Tie::Wait, waits && owner == Some(&layer)),
                // `wait` takes the place of `healthChecks`.
                (
                    Tie::HealthChecks,
                    !waits && (lists("healthChecks", applied) || lists("healthChecks", cause)),
                ),
                (Tie::DependsOn, lists("dependsOn", cause)),
            ];
            if let Some((through, _)) = ties.into_iter().find(|(_, applies)| *applies)
                && seen.insert(layer)
            {
                blocked.push(BlockedLayer {
                    resource: layer.reference(),
                    waits_for: cause.reference(),
                    through,
                });
                unready.push_back(layer);
            }
        }
    }
    blocked
}

/// Flux labels what it applies with the name of the Kustomization or HelmRelease.
fn is_labelled_by(resource: Resource<'_>, owner: Resource<'_>) -> bool {
    let label = |key| resource.text(&["metadata", "labels", &format!("{}/{key}", owner.group())]);
    label("name") == Some(owner.name())
        && may_share_namespace(label("namespace"), owner.namespace())
}

/// The layer with the longest `path` that the resource's file lies under.
fn by_folder<'l, 'm>(
    resource: Resource<'m>,
    layers: &'l [Resource<'m>],
) -> Option<&'l Resource<'m>> {
    let file = format!(
        "/{}",
        resource.location(&Path::default()).file?.replace('\\', "/")
    );
    let folder = |layer: &Resource<'m>| {
        layer
            .text(&["spec", "path"])
            .unwrap_or_default()
            .trim_start_matches("./")
            .trim_matches('/')
            .trim_end_matches('.')
    };
    let holders = layers.iter().filter(|layer| {
        **layer != resource
            && (folder(layer).is_empty() || file.contains(&format!("/{}/", folder(layer))))
    });
    holders.max_by_key(|layer| folder(layer).len())
}

/// Whether an item of `dependsOn` or `healthChecks` names the resource.
fn names(item: &Value, layer: Resource<'_>, resource: Resource<'_>) -> bool {
    let text = |key| item.text(key);
    text("name") == Some(resource.name())
        && text("kind").unwrap_or(layer.kind()) == resource.kind()
        && may_share_namespace(
            text("namespace").or(layer.namespace()),
            resource.namespace(),
        )
}
