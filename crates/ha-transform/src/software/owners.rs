//! The lists in `owners.yaml`, which says what each is for.

use std::collections::HashMap;
use std::error::Error;
use std::sync::LazyLock;

use kustomize_krm::{Source, Value};
use serde::Deserialize;

type KindsByGroup = HashMap<String, Vec<String>>;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Owners {
    with_pods: KindsByGroup,
    without_pods: KindsByGroup,
    shared_gateways: Vec<String>,
}

pub(crate) static OWNERS: LazyLock<Owners> = LazyLock::new(|| load().unwrap_or_default());

fn load() -> Result<Owners, Box<dyn Error>> {
    Ok(Value::parse(Source::new(include_str!("owners.yaml")))?.read()?)
}

fn lists(all: &KindsByGroup, group: &str, kind: &str) -> bool {
    all.get(group)
        .is_some_and(|kinds| kinds.iter().any(|own| own == kind))
}

impl Owners {
    pub(crate) fn has_pods(&self, group: &str, kind: &str) -> bool {
        lists(&self.with_pods, group, kind)
    }

    pub(crate) fn has_no_pods(&self, group: &str, kind: &str) -> bool {
        lists(&self.without_pods, group, kind)
    }

    /// Whether a Gateway of this controller, or class, gets no pods of its own.
    pub(crate) fn shares_proxies(&self, name: &str) -> bool {
        self.shared_gateways.iter().any(|part| name.contains(part))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_lists_load() {
        super::load().unwrap();
    }
}
