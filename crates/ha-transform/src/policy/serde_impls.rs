//! A policy as the `spec` of a `HighAvailability`, in any serde format.

use std::collections::BTreeMap;

use kustomize_krm::{Location, ResourceRef, Severity, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::cluster::Cluster;
use super::layer::Layer;
use super::spec::{RuleLevel, Spec};
use super::{API_VERSION, Entry, KIND, Mode, Policy, Repository};
use crate::report::Rule;

/// With the same leniency, checks and messages as for a file.
impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let document = Value::mapping([("spec", Value::deserialize(deserializer)?)]);
        let spec = Spec::of_document(&document).map_err(de::Error::custom)?;
        let mut resource = ResourceRef::default();
        (resource.api_version, resource.kind) = (API_VERSION.into(), KIND.into());
        Ok(Self::new(spec, &resource, |_| Location::default()))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SpecOf<'p> {
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fail_on: Option<Severity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<bool>,
    defaults: &'p Layer,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    workloads: &'p [Entry],
    #[serde(skip_serializing_if = "Cluster::is_empty")]
    cluster: &'p Cluster,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    rules: &'p BTreeMap<Rule, RuleLevel>,
    #[serde(skip_serializing_if = "Repository::is_empty")]
    repository: &'p Repository,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    mirrors: &'p [String],
}

/// It fails for a policy that has chart maps, which a `spec` has no place for.
impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(map) = self.maps.first() {
            return Err(ser::Error::custom(format!(
                "the map of the chart `{}` is a document of its own, and would be lost",
                map.chart
            )));
        }
        let spec = SpecOf {
            mode: self.mode,
            fail_on: self.fail_on,
            record: self.record,
            defaults: &self.defaults,
            workloads: &self.entries,
            cluster: &self.cluster,
            rules: &self.rules,
            repository: &self.repository,
            mirrors: &self.mirrors,
        };
        spec.serialize(serializer)
    }
}
