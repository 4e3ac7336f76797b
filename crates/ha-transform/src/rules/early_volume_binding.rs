use kustomize_krm::{Path, Severity};

use super::{Check, Definition, InputContext, Report};
use crate::inventory::{binds_late, is_local_class};
use crate::kube::node::span_zones;
use crate::software::SIGNS;

pub(super) const RULE: Definition = Definition {
    severity: Severity::Info,
    is_fixable: false,
    summary: "A StorageClass creates volumes before their pods are placed",
    documentation: "\
With `Immediate`, the default, a volume lands in some zone and its pod must follow, whatever the
spread asks for. The members of a set can so end up in one zone, or be unable to start. It is a
warning when `cluster.nodes` spans zones. File shares, which every zone can reach, are not
reported.

Set `volumeBindingMode: WaitForFirstConsumer`. The field is immutable, so the class must be
replaced; its volumes are not affected.",
    checks: &[Check::Input(early_volume_binding)],
};

fn early_volume_binding<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let classes = input
        .inventory
        .storage
        .classes
        .iter()
        .copied()
        .filter(|class| {
            let provisioner = class.text(&["provisioner"]).unwrap_or_default();
            !binds_late(*class)
                && !is_local_class(*class)
                && !SIGNS
                    .share_provisioners
                    .iter()
                    .any(|part| provisioner.contains(part))
        });
    let severity = if span_zones(input.inventory.nodes(input.policy)) {
        Severity::Warning
    } else {
        Severity::Info
    };
    let message = "it binds volumes at once, before the scheduler has chosen a zone for their pods";
    classes
        .map(|class| {
            Report::new(class, Path::new(["volumeBindingMode"]), message)
                .advise("use `volumeBindingMode: WaitForFirstConsumer`")
                .note("the field is immutable: delete a live class first, which keeps its volumes")
                .severity(severity)
        })
        .collect()
}
