//! Settings that travel with a workload.

use kustomize_krm::{FieldError, Path, Resource, Value, near_miss};

use super::RuleLevel;
use super::layer::{DeclaredRole, Layer, count_problem};
use crate::kube::Count;
use crate::report::Rule;

pub(crate) const ROLE: &str = "ha-transform.dev/role";

pub(crate) const REPLICAS: &str = "ha-transform.dev/replicas";
const REASON: &str = "ha-transform.dev/reason";
const IGNORE: &str = "ha-transform.dev/ignore";

/// The record of what a run wrote.
pub(crate) const APPLIED: &str = "ha-transform.dev/applied";
/// On a generated budget: the kind and name of its workload.
pub(crate) const GENERATED_FOR: &str = "ha-transform.dev/generated-for";
/// On a release: the names of the workloads in it that are pinned.
pub(crate) const SINGLETONS: &str = "ha-transform.dev/singletons";
/// Those that people write.
pub(crate) const SETTINGS: [&str; 4] = [ROLE, REPLICAS, REASON, IGNORE];

#[derive(Debug, Default)]
pub(crate) struct Annotations {
    pub(super) layer: Layer,
}

impl Annotations {
    /// A mistake is an error, because the misspelled word may be `skip`.
    pub(crate) fn read(resource: Resource<'_>) -> Result<Self, FieldError> {
        let all = resource.get(&["metadata", "annotations"]);
        let path = || Path::new(["metadata", "annotations"]);
        if all.as_mapping().is_none() && all != Value::Null {
            return Err(FieldError::new(path(), "expected a mapping"));
        }
        let template = ["spec", "template", "metadata", "annotations"];
        let misplaced = resource.get(&template);
        if let Some(key) = [ROLE, REPLICAS, IGNORE]
            .into_iter()
            .find(|key| misplaced.get(key).is_some() && all.get(key).is_none())
        {
            let message = "this belongs in the annotations of the workload, not of its pods";
            return Err(FieldError::new(Path::new(template).key(key), message));
        }
        let mut annotations = Self::default();
        for (key, value) in all.entries() {
            let read = annotations.take(key, value);
            read.map_err(|message| FieldError::new(path().key(key), message))?;
        }
        Ok(annotations)
    }

    fn take(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let text = || value.read::<&str>().map_err(|error| error.message);
        match key {
            ROLE => self.layer.role = Some(value.read().map_err(|error| error.message)?),
            REASON => self.layer.reason = Some(text()?.to_owned()),
            REPLICAS => {
                let count: Count = value.read().map_err(|error| error.message)?;
                count_problem(&count).map_or(Ok(()), Err)?;
                self.layer.replicas = Some(count);
            }
            IGNORE => {
                let names = text()?
                    .split([',', ' ', '\n'])
                    .filter(|name| !name.is_empty());
                for name in names {
                    let rule = name.parse::<Rule>().map_err(|own| own.to_string())?;
                    self.layer.rules.insert(rule, RuleLevel::Ignore);
                }
            }
            APPLIED | GENERATED_FOR | SINGLETONS => {}
            _ => {
                let (prefix, name) = key.rsplit_once('/').unwrap_or(("", key));
                if near_miss(prefix, [super::GROUP]).is_some() && prefix.starts_with("ha") {
                    let names = ["role", "replicas", "reason", "ignore"];
                    return Err(match near_miss(name, names) {
                        Some(near) => format!(
                            "unknown annotation; did you mean `{}/{near}`?",
                            super::GROUP
                        ),
                        None => format!(
                            "unknown annotation; expected one of `{}`",
                            names.join("`, `")
                        ),
                    });
                }
            }
        }
        Ok(())
    }

    pub(crate) fn under(self, stronger: &Self) -> Self {
        Self {
            layer: self.layer.under(&stronger.layer),
        }
    }

    pub(crate) fn role(&self) -> Option<DeclaredRole> {
        self.layer.role
    }
}
