//! What pruning would delete.

use std::collections::{BTreeMap, HashMap};

use kustomize_krm::{Location, Path, Resource, ResourceRef, Value};

use crate::inventory::{Render, Upgrade};
use crate::rules::{InputContext, Report};

const KEEP: &str = "keep it in the render; or first apply it with `helm.sh/resource-policy: \
                    keep`, `kustomize.toolkit.fluxcd.io/prune: disabled` or \
                    `argocd.argoproj.io/sync-options: Prune=false`";

pub(super) fn deletions<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let Some(Upgrade { live, next }) = input.upgrade else {
        return Vec::new();
    };
    // One object that states no namespace can stand for only one of several namesakes.
    let mut successors = HashMap::new();
    let gone = live.resources.iter().copied().filter(|old| {
        next.counterpart(*old)
            .is_none_or(|new| *successors.entry(new).or_insert(old.namespace()) != old.namespace())
    });
    let reports = gone
        .filter(|resource| !is_kept(&resource.get(&["metadata"])))
        .filter_map(|resource| {
            let loss = loss(resource, live).or_else(|| super::operated::loss(resource, input))?;
            Some(report(
                resource.reference(),
                resource.location(&Path::new(["kind"])),
                &loss,
            ))
        });
    reports.chain(virtual_clouds(live, next)).collect()
}

fn report<'m>(resource: ResourceRef, location: Location, loss: &str) -> Report<'m> {
    let message = format!("it is no longer in the render, so pruning deletes it {loss}");
    Report::at(resource, location, Path::default(), message).advise(KEEP)
}

/// Whether the live object tells Helm, Flux, Argo CD or kpt to leave it. Hooks are never pruned.
fn is_kept(metadata: &Value) -> bool {
    let marks = |place| {
        metadata
            .get(place)
            .and_then(Value::as_mapping)
            .into_iter()
            .flatten()
    };
    // Only Flux reads labels too.
    let labels = marks("labels").filter(|(key, _)| key.starts_with("kustomize.toolkit.fluxcd.io/"));
    marks("annotations")
        .chain(marks("tags"))
        .chain(labels)
        .any(
            |(key, value)| match (key, value.as_text().unwrap_or_default()) {
                ("helm.sh/resource-policy" | "cli-utils.sigs.k8s.io/on-remove", "keep")
                | (
                    "kustomize.toolkit.fluxcd.io/prune" | "kustomize.toolkit.fluxcd.io/reconcile",
                    "disabled",
                )
                | ("helm.sh/hook", _) => true,
                ("argocd.argoproj.io/sync-options", options) => options
                    .split(',')
                    .any(|option| option.trim() == "Prune=false"),
                _ => false,
            },
        )
}

/// What goes with it, for the kinds whose deletion destroys data.
fn loss(resource: Resource<'_>, live: &Render<'_>) -> Option<String> {
    let kinds_of = |is_lost: &dyn Fn(Resource<'_>) -> bool| {
        tally(
            live.resources
                .iter()
                .filter(|r| is_lost(**r))
                .map(|r| r.kind()),
        )
    };
    Some(match (resource.group(), resource.kind()) {
        ("", "Namespace") | (_, "gvc") => {
            let is_inside = |other: Resource<'_>| {
                other.namespace().or(other.text(&["gvc"])) == Some(resource.name())
            };
            format!(
                "with everything in it, whatever is marked to be kept{}",
                kinds_of(&is_inside)
            )
        }
        ("", "PersistentVolumeClaim") => {
            "and, unless its volume is retained, the data in it".into()
        }
        ("", "PersistentVolume")
            if resource.text(&["spec", "persistentVolumeReclaimPolicy"]) == Some("Delete") =>
        {
            "and the data in it".into()
        }
        ("", "PersistentVolume") => "and leaves its claim without a volume".into(),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => {
            let (group, kind) = (
                resource.text(&["spec", "group"]),
                resource.text(&["spec", "names", "kind"]),
            );
            let is_instance =
                |other: Resource<'_>| (Some(other.group()), Some(other.kind())) == (group, kind);
            format!(
                "with every {} in the cluster{}",
                kind.unwrap_or("resource of its kind"),
                kinds_of(&is_instance)
            )
        }
        (_, "StatefulSet")
            if resource.text(&[
                "spec",
                "persistentVolumeClaimRetentionPolicy",
                "whenDeleted",
            ]) == Some("Delete") =>
        {
            "with all its members and their claims".into()
        }
        (_, "StatefulSet") => "with all its members; their claims stay, and only a set of the \
                               same name gets them back"
            .into(),
        _ => return None,
    })
}

/// Control Plane's counterpart of a Namespace, in its own form, which has no `apiVersion`.
fn virtual_clouds<'m>(live: &Render<'_>, next: &Render<'_>) -> Vec<Report<'m>> {
    let name_of = |document: &Value| {
        document
            .text("name")
            .filter(|_| document.text("kind") == Some("gvc"))
            .map(str::to_owned)
    };
    let staying: Vec<_> = next
        .manifests
        .other_documents()
        .filter_map(|(document, _)| name_of(&document))
        .collect();
    let documents: Vec<_> = live.manifests.other_documents().collect();
    let reports = documents.iter().filter_map(|(document, location)| {
        let name =
            name_of(document).filter(|name| !staying.contains(name) && !is_kept(document))?;
        let inside = documents
            .iter()
            .filter(|(other, _)| other.text("gvc") == Some(&name));
        let loss = format!(
            "with all its workloads and volumes{}",
            tally(inside.filter_map(|(other, _)| other.text("kind")))
        );
        let mut resource = ResourceRef::default();
        (resource.kind, resource.name) = ("gvc".into(), name);
        Some(report(resource, location.clone(), &loss))
    });
    reports.collect()
}

/// ` (in the live render: 1 Service, 2 StatefulSet)`, or an empty string.
fn tally<'k>(kinds: impl Iterator<Item = &'k str>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    kinds.for_each(|kind| *counts.entry(kind).or_default() += 1);
    let counts: Vec<_> = counts
        .iter()
        .map(|(kind, count)| format!("{count} {kind}"))
        .collect();
    if counts.is_empty() {
        String::new()
    } else {
        format!(" (in the live render: {})", counts.join(", "))
    }
}
