//! GPUs and other devices, of which a cluster seldom has one to spare.

use kustomize_krm::Value;
use serde::{Deserialize, Deserializer};

use super::PodSpec;

/// The first extended resource that a container's `resources` ask for.
#[derive(Debug, Default)]
pub(super) struct Device(Option<Box<str>>);

impl<'de> Deserialize<'de> for Device {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let resources = Value::deserialize(deserializer)?;
        let sides = ["limits", "requests"].map(|side| resources.get(side));
        let mut amounts = sides.into_iter().flatten().flat_map(Value::entries);
        let device = amounts.find(|(name, amount)| {
            is_a_device(name) && amount.as_text().is_some_and(|amount| amount != "0")
        });
        Ok(Self(device.map(|(name, _)| name.into())))
    }
}

/// Kubernetes' own domain has no extended resources, and AWS counts a pod's addresses as one.
pub(crate) fn is_a_device(resource: &str) -> bool {
    let domain = resource.split_once('/').map(|(domain, _)| domain);
    domain.is_some_and(|own| !own.ends_with("kubernetes.io") && own != "vpc.amazonaws.com")
}

impl PodSpec {
    /// An extended resource that it requests, or else its claim for dynamic resource allocation.
    pub(crate) fn device(&self) -> Option<&str> {
        let extended = self.all_containers().find_map(|c| c.resources.0.as_deref());
        extended.or_else(|| self.resource_claims.first()?.text("name"))
    }
}
