//! Evidence in the shape of the workload: its kind, strategy, volumes and placement.

use kustomize_krm::Path;

use super::Assurance::{Autoscaler, Software};
use super::Evidence;
use super::EvidenceKind::{Delegated, Doubtful, Harmful, Serves, Wary};
use super::program::is_among;
use crate::inventory::{Access, AutoscalerKind, Delegate, SharedVolume, Storage, Workload};
use crate::kube::{WorkloadKind, pod};
use crate::policy::Settings;
use crate::software::SIGNS;

pub(super) fn evidence<'m>(workload: &Workload<'m>) -> Vec<Evidence<'m>> {
    let volumes = workload.volumes.iter();
    let mut evidence: Vec<_> = volumes.filter_map(|v| from_volume(v, workload)).collect();
    if let Some(Delegate::Canary(canary)) = workload.delegate {
        let name = workload.resource.name();
        let fact = format!(
            "Flagger runs its pods as `{name}-primary`, under labels that a budget or spread \
             written here would miss"
        );
        evidence.push(
            Evidence::new(Delegated, fact, Path::new(["metadata", "name"]))
                .see(
                    canary,
                    Path::new(["spec", "targetRef"]),
                    "the Canary that takes it over",
                )
                .remedy(
                    "set its count and spread by hand, with a budget that selects the primary's \
                     pods",
                ),
        );
    }
    if workload.strategy.is_recreate() {
        let fact = "its strategy is `Recreate`, which suggests that two copies must not overlap";
        evidence.push(Evidence::new(
            Doubtful,
            fact,
            Path::new(["spec", "strategy", "type"]),
        ));
    }
    if let Some((key, node)) = workload.pod.only_node() {
        let fact =
            format!("it is tied to the node `{node}`, where a second copy would add nothing");
        evidence.push(Evidence::new(Doubtful, fact, pod::spec_path().key(key)));
    }
    if workload.kind == WorkloadKind::StatefulSet && super::operated::copy(workload).is_none() {
        evidence.extend(of_a_stateful_set(workload));
    }
    evidence
}

/// A claim for a cache or for logs only looks like state.
fn of_a_stateful_set<'m>(workload: &Workload<'m>) -> Option<Evidence<'m>> {
    let templates = workload.resource.get(&["spec", "volumeClaimTemplates"]);
    let names = (templates.items().iter()).map(|claim| {
        claim
            .get("metadata")
            .and_then(|m| m.text("name"))
            .unwrap_or_default()
    });
    let is_scratch = |name| is_mounted_only_at(name, &SIGNS.scratch_directories, workload);
    if !templates.items().is_empty() && names.clone().all(is_scratch) {
        return None;
    }
    let fact = "it is a StatefulSet, whose members are seldom mere copies";
    let evidence = Evidence::new(Wary, fact, Path::new(["kind"]));
    // A broker's data are called logs too, so something else has to vouch for it.
    let is_for_logs = |name| is_mounted_only_at(name, &SIGNS.log_directories, workload);
    Some(
        if names
            .clone()
            .all(|name| is_scratch(name) || is_for_logs(name))
        {
            evidence.unless(&[Software, Autoscaler])
        } else {
            evidence
        },
    )
}

fn is_mounted_only_at(volume: &str, folders: &[String], workload: &Workload<'_>) -> bool {
    let mut paths = workload.pod.mount_paths(volume).peekable();
    paths.peek().is_some()
        && paths.all(|path| {
            let last = path.trim_end_matches('/').rsplit('/').next();
            last.is_some_and(|last| is_among(last, folders))
        })
}

/// A ceiling above one is the author's own word that several copies can run.
pub(super) fn of_an_autoscaler<'m>(workload: &Workload<'m>) -> Option<Evidence<'m>> {
    let [autoscaler] = &workload.autoscalers[..] else {
        return None;
    };
    let ceiling = workload.scale().ceiling.fixed().filter(|most| *most > 1);
    let ceiling = ceiling.filter(|_| autoscaler.kind != AutoscalerKind::Other)?;
    let fact = format!(
        "its author lets {} run up to {ceiling} copies",
        workload.name_for(autoscaler.resource)
    );
    Some(Evidence::new(Serves, fact, Path::default()))
}

/// Nobody is given more devices without asking.
pub(super) fn of_a_device<'m>(
    workload: &Workload<'m>,
    settings: &Settings<'_>,
) -> Option<Evidence<'m>> {
    let (device, minimum) = (workload.pod.device()?, settings.min_replicas());
    let is_short = workload.scale().floor.resolved() < Some(minimum.value);
    let is_asked_for = minimum.is_named() || settings.exact_replicas().is_some();
    (is_short && !is_asked_for).then(|| {
        let fact = format!("each copy takes a device (`{device}`), which the cluster may not have");
        Evidence::new(Doubtful, fact, pod::spec_path().key("containers"))
            .remedy("give it `replicas` in an entry of the policy")
    })
}

fn from_volume<'m>(volume: &SharedVolume<'m>, workload: &Workload<'_>) -> Option<Evidence<'m>> {
    let storage = &volume.storage;
    if matches!(storage, Storage::HostPath(_))
        && is_mounted_only_at(&volume.name, &SIGNS.scratch_directories, workload)
    {
        return None;
    }
    let (kind, fact) = match (volume.is_writable, storage.access()) {
        (true, Some(Access::OneNode)) => (Harmful, format!("it writes to {storage}")),
        (true, _) => (Doubtful, format!("it writes to {storage}")),
        (false, Some(Access::OneNode)) => (
            Harmful,
            format!("it reads {storage}, which only one node can attach"),
        ),
        (false, Some(Access::Unknown)) => (
            Doubtful,
            format!("it reads {storage}, which is not in the input and may be ReadWriteOnce"),
        ),
        (false, _) => return None,
    };
    let mut evidence = Evidence::new(kind, fact, volume.field.clone());
    if volume.is_writable && kind == Doubtful {
        evidence = evidence.remedy("mount the volume `readOnly` if it only reads");
    }
    if matches!(storage.access(), None | Some(Access::ManyNodes)) {
        evidence = evidence.unless(&[Autoscaler]);
    }
    Some(match volume.claim.filter(|_| kind == Harmful) {
        Some(claim) => evidence.see(
            claim,
            Path::new(["spec", "accessModes"]),
            "one node at a time",
        ),
        None => evidence,
    })
}
