//! What a number of replicas asks of a cluster.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::kube::{CPU, MEMORY, PODS, Resources};

/// Some replicas, and what their pods request in all. It prints as `3 replicas, which request 300m of
/// CPU and 1.5Gi of memory`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cost {
    /// How many. An autoscaled workload counts at its minimum.
    pub replicas: u32,
    /// How many of them have requests that are not known, as in a chart that is not rendered.
    pub unknown_replicas: u32,
    #[serde(serialize_with = "as_quantities")]
    requests: Resources,
}

impl Cost {
    /// The sum for each resource, as a quantity of Kubernetes: `("cpu", "1500m")`.
    pub fn requests(&self) -> impl Iterator<Item = (&str, String)> {
        quantities(&self.requests)
    }

    pub(crate) fn add_pods(&mut self, count: u32, requests: Option<&Resources>) {
        self.replicas = self.replicas.saturating_add(count);
        let Some(requests) = requests else {
            self.unknown_replicas = self.unknown_replicas.saturating_add(count);
            return;
        };
        let all = requests.iter().map(|(name, own)| (name, own.times(count)));
        let all = all.filter(|(name, amount)| *name != PODS && amount.thousandths() > 0);
        self.requests.add(&all.collect());
    }

    /// CPU and memory come first.
    fn amounts(&self) -> Vec<String> {
        let cpu = self.requests.get(CPU).map(|own| own.of(CPU) + " of CPU");
        let memory = self.requests.get(MEMORY);
        let memory = memory.map(|own| rounded_up(own.units()) + " of memory");
        let others = self
            .requests()
            .filter(|(name, _)| ![CPU, MEMORY].contains(name));
        let others = others.map(|(name, amount)| format!("{amount} of {name}"));
        cpu.into_iter().chain(memory).chain(others).collect()
    }
}

fn quantities(requests: &Resources) -> impl Iterator<Item = (&str, String)> {
    requests.iter().map(|(name, own)| (name, own.of(name)))
}

fn as_quantities<S: Serializer>(requests: &Resources, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(quantities(requests))
}

/// A sum of `Mi` and `M` is exact only in bytes, which nobody reads.
fn rounded_up(bytes: u64) -> String {
    let mebibytes = bytes.div_ceil(1 << 20);
    match (mebibytes * 10).div_ceil(1024) {
        _ if mebibytes < 1024 => format!("{mebibytes}Mi"),
        tenths if tenths % 10 == 0 => format!("{}Gi", tenths / 10),
        tenths => format!("{}.{}Gi", tenths / 10, tenths % 10),
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, unknown) = (self.replicas, self.unknown_replicas);
        let (noun, verb) = if count == 1 {
            ("replica", "requests")
        } else {
            ("replicas", "request")
        };
        write!(f, "{count} {noun}")?;
        match &self.amounts()[..] {
            [] if unknown > 0 => return f.write_str(", whose requests are not known"),
            [] => f.write_str(", with no `resources.requests`")?,
            [only] => write!(f, ", which {verb} {only}")?,
            [first @ .., last] => write!(f, ", which {verb} {} and {last}", first.join(", "))?,
        }
        if unknown > 0 {
            write!(f, ", not counting {unknown} of unknown size")?;
        }
        Ok(())
    }
}
