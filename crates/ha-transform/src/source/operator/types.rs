//! Whether a field of a custom resource has the type that a manifest needs.

use kustomize_krm::{FieldError, Path, Value};

use super::reader::Found;
use crate::kube::pod::{PodSpec, Port};
use crate::kube::{Count, IntOrPercent, Labels, Selector, Strategy};
use crate::policy::resource_map::{Field, Type};

/// What is taken from a pod spec that the operator completes. It makes the rest its own way.
const PLACEMENT: [&str; 9] = [
    "affinity",
    "containers",
    "hostNetwork",
    "nodeSelector",
    "priorityClassName",
    "schedulerName",
    "tolerations",
    "topologySpreadConstraints",
    "volumes",
];

/// The field's value, once it is seen to have the type that a manifest needs.
pub(super) fn checked(field: Field, found: &Found<'_>) -> Result<Option<Value>, FieldError> {
    let Some(mut value) = found.value.cloned() else {
        return Ok(None);
    };
    if let (Field::Pod, Some(pod)) = (field, value.as_mapping_mut()) {
        pod.retain(|key, _| PLACEMENT.contains(&key));
    }
    let check = || match field {
        Field::Replicas | Field::MinReplicas | Field::MaxReplicas => {
            match (value.read()?, &value) {
                (Count::Fixed(_), Value::String(text)) if !found.site.way.holds_text() => {
                    let message = format!("\"{text}\" is a string; remove its quotes");
                    Err(FieldError::new(Path::default(), message))
                }
                _ => Ok(()),
            }
        }
        Field::Selector => value.read::<Selector>().map(drop),
        Field::Labels => value.read::<Labels>().map(drop),
        Field::Resources => value.read::<shape::Resources>().map(drop),
        Field::Ports => value.read::<Vec<Port>>().map(drop),
        Field::Strategy => value.read::<Strategy>().map(drop),
        Field::MaxSurge | Field::MaxUnavailable => value.read::<IntOrPercent>().map(drop),
        Field::Budget => value.read::<shape::Budget>().map(drop),
        Field::Template => value.read::<shape::Template>().map(drop),
        Field::PriorityClassName => value.read::<String>().map(drop),
        Field::Pod
        | Field::NodeSelector
        | Field::Tolerations
        | Field::TopologySpreadConstraints
        | Field::Affinity
        | Field::NodeAffinity
        | Field::PodAntiAffinity => check_in_pod(field, &value),
    };
    check().map_err(|error| found.site.fault(error))?;
    Ok(Some(value))
}

/// A variable may stand for any type.
pub(super) fn check(wanted: Type, found: &Found<'_>) -> Result<(), FieldError> {
    let expected = match (wanted, found.value) {
        (_, None)
        | (Type::String, Some(Value::String(_)))
        | (Type::List, Some(Value::Sequence(_)))
        | (Type::Mapping, Some(Value::Mapping(_))) => return Ok(()),
        (_, Some(Value::String(text))) if text.contains('$') => return Ok(()),
        (Type::Boolean, Some(own @ Value::Literal(_))) if own.read::<bool>().is_ok() => {
            return Ok(());
        }
        (Type::Integer, Some(own @ Value::Literal(_))) if own.read::<i64>().is_ok() => {
            return Ok(());
        }
        (Type::Boolean, _) => "expected `true` or `false`",
        (Type::Integer, _) => "expected a whole number",
        (Type::String, _) => "expected a string",
        (Type::List, _) => "expected a list",
        (Type::Mapping, _) => "expected a mapping",
    };
    Err(found.site.fault(FieldError::new(Path::default(), expected)))
}

fn check_in_pod(field: Field, value: &Value) -> Result<(), FieldError> {
    let keys = field.keys().split_off(Field::Pod.keys().len());
    let mut pod = Value::Null;
    pod.set(keys.iter().copied(), value.clone());
    pod.read::<PodSpec>().map(drop).map_err(|error| {
        let path = error.path.rebased(&Path::new(keys), &Path::default());
        FieldError::new(path.unwrap_or_default(), error.message)
    })
}

#[expect(dead_code, reason = "they are read only to be checked")]
mod shape {
    use serde::Deserialize;

    use crate::kube::pod::PodSpec;
    use crate::kube::{IntOrPercent, Labels, Selector};

    #[derive(Deserialize)]
    pub(super) struct Resources {
        requests: Option<Labels>,
        limits: Option<Labels>,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    pub(super) struct Budget {
        max_unavailable: Option<IntOrPercent>,
        min_available: Option<IntOrPercent>,
        selector: Option<Selector>,
    }

    #[derive(Deserialize)]
    pub(super) struct Template {
        metadata: Option<Metadata>,
        spec: Option<PodSpec>,
    }

    #[derive(Deserialize)]
    struct Metadata {
        labels: Option<Labels>,
    }
}
