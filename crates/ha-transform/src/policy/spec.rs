//! The policy as it is written.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use kustomize_krm::{FieldError, Path, Severity, Value};
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use super::date::LastDay;
use super::layer::{Budget, DeclaredRole, Failover, Layer, Rollout, Shutdown, Spread};
use super::repository::Repository;
use super::target::Target;
use super::toggle::Toggle;
use crate::kube::Count;
use crate::report::Rule;

/// A policy for ha-transform.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "HighAvailability", extend("required" = ["apiVersion", "kind"]))]
pub(super) struct Document {
    #[serde(rename = "apiVersion")]
    #[schemars(with = "String", extend("const" = super::API_VERSION))]
    _api_version: IgnoredAny,
    #[serde(rename = "kind")]
    #[schemars(with = "String", extend("const" = super::KIND))]
    _kind: IgnoredAny,
    #[serde(rename = "metadata")]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    _metadata: IgnoredAny,
    pub(super) spec: Spec,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Spec {
    pub(super) mode: Option<Mode>,
    /// The severity at which a run fails. Unset: error when transforming, warning when checking.
    #[schemars(with = "Option<String>", extend("enum" = ["info", "warning", "error"]))]
    pub(super) fail_on: Option<Severity>,
    /// `false` writes no `ha-transform.dev/applied` annotation, so no later run can take a change back.
    pub(super) record: Option<bool>,
    pub(super) defaults: Defaults,
    /// Settings for particular workloads. Later entries win, field by field.
    pub(super) workloads: Vec<WorkloadEntry>,
    pub(super) cluster: Cluster,
    /// The severity of rules, by name. Ignoring a rule also stops its fix.
    #[schemars(schema_with = "super::schema::rules")]
    pub(super) rules: BTreeMap<Rule, RuleLevel>,
    pub(super) repository: Repository,
    /// The URLs of chart repositories and registries that mirror others, so that a chart from there is
    /// taken for the one of its name that has a map.
    pub(super) mirrors: Vec<String>,
}

/// What the function does with its input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// Fixes what it can.
    #[default]
    Transform,
    /// Reports, and returns the input unchanged.
    Check,
    /// Reports, and returns no items, as kustomize requires of a validator.
    KustomizeValidator,
}

/// Settings for every workload. They never overwrite what an author chose.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Defaults {
    role: Option<DefaultRole>,
    /// Whether a Deployment with no evidence against a second copy may be scaled. Default: true.
    assume_stateless: Option<bool>,
    /// A count or an autoscaler's floor below this is raised to it. Default: 2.
    min_replicas: Option<NonZeroU32>,
    budget: Option<Toggle<Budget>>,
    spread: Option<Toggle<Spread>>,
    rollout: Option<Toggle<Rollout>>,
    shutdown: Option<Toggle<Shutdown>>,
    failover: Option<Toggle<Failover>>,
}

// Any other role is a claim about one piece of software, and needs a target.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum DefaultRole {
    /// Infer each workload's role.
    Auto,
    /// Touch only workloads that have an entry or an annotation.
    Skip,
}

/// Settings for the workloads that a target matches. They overwrite what they name.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct WorkloadEntry {
    #[serde(deserialize_with = "super::target::stated")]
    pub(super) target: Target,
    role: Option<DeclaredRole>,
    /// Why, for `explain`.
    reason: Option<String>,
    /// The last day of a temporary override. It is still applied after that, with a warning.
    #[schemars(with = "Option<String>")]
    until: Option<LastDay>,
    /// The exact count, or an autoscaler's floor. It may be a variable such as `${name:=2}`.
    replicas: Option<Count>,
    /// Whether a Deployment with no evidence against a second copy may be scaled.
    assume_stateless: Option<bool>,
    /// A count or an autoscaler's floor below this is raised to it.
    min_replicas: Option<NonZeroU32>,
    budget: Option<Toggle<Budget>>,
    spread: Option<Toggle<Spread>>,
    rollout: Option<Toggle<Rollout>>,
    shutdown: Option<Toggle<Shutdown>>,
    failover: Option<Toggle<Failover>>,
    /// The severity of rules for what the target matches, which may also be a budget or a Service.
    #[serde(default)]
    #[schemars(schema_with = "super::schema::rules")]
    rules: BTreeMap<Rule, RuleLevel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RuleLevel {
    Ignore,
    Info,
    Warning,
    Error,
}

impl RuleLevel {
    pub(crate) fn severity(self) -> Option<Severity> {
        match self {
            Self::Ignore => None,
            Self::Info => Some(Severity::Info),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

impl Spec {
    pub(super) fn of_document(document: &Value) -> Result<Self, FieldError> {
        let spec = document.read::<Document>()?.spec;
        spec.validate()?;
        spec.cluster.validate()?;
        spec.repository.validate()?;
        Ok(spec)
    }

    /// Finds what is wrong only in combination, such as a sleep longer than the grace period.
    pub(super) fn validate(&self) -> Result<(), FieldError> {
        let defaults = self.defaults.layer();
        defaults.validate(Path::new(["spec", "defaults"]))?;
        for (index, entry) in self.workloads.iter().enumerate() {
            let path = Path::new(["spec", "workloads"]).index(index);
            defaults.clone().under(&entry.layer()).validate(path)?;
        }
        Ok(())
    }
}

impl Defaults {
    pub(super) fn layer(&self) -> Layer {
        Layer {
            role: self.role.map(|role| match role {
                DefaultRole::Auto => DeclaredRole::Auto,
                DefaultRole::Skip => DeclaredRole::Skip,
            }),
            assume_stateless: self.assume_stateless,
            min_replicas: self.min_replicas,
            budget: self.budget.clone(),
            spread: self.spread.clone(),
            rollout: self.rollout.clone(),
            shutdown: self.shutdown.clone(),
            failover: self.failover.clone(),
            ..Layer::default()
        }
    }
}

impl WorkloadEntry {
    pub(super) fn layer(&self) -> Layer {
        Layer {
            role: self.role,
            reason: self.reason.clone(),
            until: self.until,
            replicas: self.replicas.clone(),
            assume_stateless: self.assume_stateless,
            min_replicas: self.min_replicas,
            budget: self.budget.clone(),
            spread: self.spread.clone(),
            rollout: self.rollout.clone(),
            shutdown: self.shutdown.clone(),
            failover: self.failover.clone(),
            rules: self.rules.clone(),
        }
    }
}
