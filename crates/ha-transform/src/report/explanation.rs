//! Why each workload is treated as it is.

use kustomize_krm::{Location, ResourceRef};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Basis, Change, Part, Replicas, Role};

/// One workload's role and plan. It serialises as in `explain --format json`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Explanation {
    /// The workload, or the HelmRelease that it is inside.
    pub resource: ResourceRef,
    /// Its name, if it is inside a release.
    pub workload: Option<String>,
    /// Where it is.
    pub location: Location,
    /// Its role.
    pub role: Role,
    /// How it came by that role.
    pub basis: Basis,
    /// The `reason` that its entry or annotation gives.
    pub reason: Option<String>,
    /// The last day of its entry, if that is temporary.
    pub until: Option<String>,
    /// What speaks for or against a second copy, strongest first.
    pub evidence: Vec<String>,
    /// Its replicas as its author wrote them, such as `1` or `2 to 5`.
    pub replicas_before: String,
    /// Its replicas as the policy leaves them.
    pub replicas_after: String,
    /// What transforming would change.
    pub changes: Vec<String>,
    /// What an earlier run has changed, and the policy still calls for.
    pub in_place: Vec<String>,
    /// [`replicas_before`](Self::replicas_before) as numbers.
    pub scale_before: Replicas,
    /// [`replicas_after`](Self::replicas_after) as numbers.
    pub scale_after: Replicas,
    /// [`changes`](Self::changes) as data, in the same order.
    pub pending: Vec<Change>,
    /// [`in_place`](Self::in_place) as data, in the same order.
    pub applied: Vec<Change>,
    /// The parts of the pattern that are left alone.
    pub left_alone: Vec<LeftAlone>,
    /// In a repository, the roots or clusters that it holds for.
    pub builds: Vec<String>,
}

/// A part of the pattern that a workload does not get.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct LeftAlone {
    /// Which.
    pub part: Part,
    /// Why not.
    pub why: String,
}

/// A resource that runs pods, but has no role or plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct PassedOver {
    /// The resource.
    pub resource: ResourceRef,
    /// Where it is.
    #[serde(skip)]
    pub location: Location,
    /// Why it is passed over.
    pub why: String,
}

impl Explanation {
    /// What is the same in builds that differ only in names and in the values of their variables.
    pub(crate) fn sentences(&self) -> Self {
        Self {
            resource: ResourceRef::default(),
            builds: Vec::new(),
            scale_before: Replicas::default(),
            scale_after: Replicas::default(),
            pending: Vec::new(),
            applied: Vec::new(),
            ..self.clone()
        }
    }

    /// As [`Finding::subject`](crate::Finding::subject).
    pub fn subject(&self) -> String {
        super::finding::subject(&self.resource, self.workload.as_deref())
    }
}

impl Serialize for Explanation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = json!({
            "resource": self.resource,
            "file": self.location.file,
            "line": self.location.line,
            "role": self.role,
            "basis": self.basis,
            "reason": self.reason,
            "until": self.until,
            "evidence": self.evidence,
            "replicas": {"before": self.replicas_before, "after": self.replicas_after},
            "changes": self.changes,
            "inPlace": self.in_place,
            "scale": {"before": self.scale_before, "after": self.scale_after},
            "pending": self.pending,
            "applied": self.applied,
            "leftAlone": self.left_alone,
        });
        if let Some(name) = &self.workload {
            object["workload"] = name.as_str().into();
        }
        if !self.builds.is_empty() {
            object["builds"] = json!(self.builds);
        }
        object.serialize(serializer)
    }
}
