//! The policy as flat text, as in `kpt fn eval -- minReplicas=3 spread.zone=hard`.

use kustomize_krm::{FieldError, Path, Value, near_miss};

use super::spec::{Document, Spec};

/// Each key, and the part of `spec` that it belongs in.
const KEYS: &[(&str, &[&str])] = &[
    ("mode", &[]),
    ("failOn", &[]),
    ("record", &[]),
    ("kubernetesVersion", &["cluster"]),
    ("role", DEFAULTS),
    ("assumeStateless", DEFAULTS),
    ("minReplicas", DEFAULTS),
    ("budget", DEFAULTS),
    ("budget.maxUnavailable", DEFAULTS),
    ("budget.minAvailable", DEFAULTS),
    ("spread", DEFAULTS),
    ("spread.hostname", DEFAULTS),
    ("spread.zone", DEFAULTS),
    ("spread.method", DEFAULTS),
    ("rollout", DEFAULTS),
    ("rollout.maxSurge", DEFAULTS),
    ("rollout.maxUnavailable", DEFAULTS),
    ("shutdown", DEFAULTS),
    ("shutdown.sleepSeconds", DEFAULTS),
    ("shutdown.gracePeriodSeconds", DEFAULTS),
    ("failover", DEFAULTS),
    ("failover.afterSeconds", DEFAULTS),
];
const DEFAULTS: &[&str] = &["defaults"];

pub(super) fn read(data: &Value) -> Result<Option<Spec>, FieldError> {
    let at = |key: &str, message| FieldError::new(Path::new(["data", key]), message);
    let data = data.read::<indexmap::IndexMap<&str, &str>>();
    let data = data.map_err(|error| FieldError::new(Path::new(["data"]), error.to_string()))?;
    let (mut document, mut spec) = (Value::Null, None);
    for (key, text) in data {
        let Some((_, parents)) = KEYS.iter().find(|(known, _)| *known == key) else {
            return Err(at(key, unknown(key)));
        };
        let path = ["spec"]
            .iter()
            .chain(*parents)
            .copied()
            .chain(key.split('.'));
        let conflict = || {
            at(
                key,
                "another key switches this part on or off as a whole".into(),
            )
        };
        *place(&mut document, path).ok_or_else(conflict)? = Value::plain(text.trim());
        // Reading after each key tells which of them a mistake is in.
        let read = document.read::<Document>();
        spec = Some(read.map_err(|error| at(key, error.message))?.spec);
    }
    let invalid = spec.as_ref().and_then(|spec| spec.validate().err());
    invalid.map_or(Ok(spec), |error| {
        Err(FieldError::new(Path::new(["data"]), error.message))
    })
}

fn place<'v, 'k>(
    mut value: &'v mut Value,
    path: impl Iterator<Item = &'k str>,
) -> Option<&'v mut Value> {
    for key in path {
        if *value == Value::Null {
            *value = Value::mapping([]);
        }
        value = value.as_mapping_mut()?.entry(key);
    }
    (*value == Value::Null).then_some(value)
}

fn unknown(key: &str) -> String {
    let known = || KEYS.iter().map(|(key, _)| *key);
    match near_miss(key, known()) {
        Some(near) => format!("unknown key `{key}`; did you mean `{near}`?"),
        None => format!(
            "unknown key `{key}`; expected one of `{}`",
            known().collect::<Vec<_>>().join("`, `")
        ),
    }
}
