mod deletions;
mod immutable;
mod operated;
mod transitions;

use kustomize_krm::Severity;

use super::{Check, Definition};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Error,
    is_fixable: false,
    summary: "Going from the live render to this one destroys data, or fails on the way",
    documentation: "\
Only `check --previous` reports this. It is an error when pruning would delete a Namespace,
claim, volume, CustomResourceDefinition, StatefulSet or Control Plane `gvc`, or a custom resource
whose map shows that it holds data. A rename is a deletion, and a new API version is not. Objects that are marked in the live render for Helm,
Flux, Argo CD or kpt to keep are not counted; a mark that arrives with the upgrade comes too
late.

It is a warning when an immutable field changes, the default StorageClass changes, a quorum is
resized by more than one member, a scale-down deletes claims, `replicas` is dropped, or a
Deployment switches to `Recreate` in a way that server-side apply rejects. The last two give the
command to run first. It is also a warning when such a custom resource loses members, a node set
or a claim, or when one of its claims shrinks or changes its class.",
    checks: &[
        Check::Input(deletions::deletions),
        Check::Input(immutable::immutable_fields),
        Check::Input(transitions::default_class),
        Check::Workload(transitions::transitions),
        Check::Input(operated::dropped_sets),
        Check::Workload(operated::shrinking),
    ],
};
