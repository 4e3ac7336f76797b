//! Makes Kubernetes manifests highly available at build time, and says what is unsafe.
//!
//! A [`Transformer`] sets replicas, disruption budgets, topology spread, rollouts and graceful
//! shutdown where that is safe, and gives a [`Finding`] for each change and each refusal. It does
//! no I/O and reads neither the clock nor the environment.
//!
//! YAML text keeps its comments and layout:
//!
//! ```
//! use ha_transform::{Policy, Rule, Transformer};
//!
//! let policy: Policy = "
//! apiVersion: ha-transform.dev/v1
//! kind: HighAvailability
//! spec:
//!   defaults: {minReplicas: 3}
//! ".parse()?;
//!
//! let outcome = Transformer::with_policy(policy).transform("
//! apiVersion: apps/v1
//! kind: Deployment
//! metadata: {name: web}
//! spec:
//!   replicas: 1 # for now
//!   selector: {matchLabels: {app: web}}
//!   template:
//!     metadata: {labels: {app: web}}
//!     spec:
//!       containers: [{name: web, image: example/web}]
//! ")?.into_result()?;
//!
//! assert!(outcome.output.contains("replicas: 3 # for now"));
//! assert!(outcome.output.contains("kind: PodDisruptionBudget"));
//! assert_eq!(outcome.findings[0].rule, Rule::TooFewReplicas);
//! # Ok::<(), ha_transform::Error>(())
//! ```
//!
//! Objects of any serde type go through [`Transformer::transform_objects`]. An operator or a webhook
//! gets patches for them from [`Transformer::plan_objects`].

// Each module imports only from those above it. `tests/layers.rs` holds that, and
// `docs/architecture.md` follows one Deployment through them.
mod kube;

mod report;

mod policy;

mod record;

mod software;

mod source;

mod inventory;

mod role;

mod plan;

mod simulation;

mod write;

mod rules;

mod run;

pub use kube::pod::Strength;
pub use kube::{IntOrPercent, Limit};
pub use kustomize_krm::{Error as SourceError, Location, Path, ResourceRef, Severity, Source};
pub use policy::{Mode, Policy};
pub use report::{
    Basis, Change, ClusterKind, Cost, Error, Explanation, Finding, LeftAlone, Part, PassedOver,
    Related, Replicas, Role, Rule, Tally, UnknownRule, WorkloadState,
};
pub use run::{
    Baseline, BaselineUse, Build, ChartMapper, Comparison, Drills, MappedChart, ObjectPlan,
    Outcome, PolicyUse, Review, StartingPolicy, Transformer, WorkloadChange, Writing,
};
pub use simulation::drill;
