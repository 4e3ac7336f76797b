//! Finding the policy in the input.

use gitops_render::Function;
use kustomize_krm::{Location, Manifests, Path, Resource, Value};

use super::{Policy, is_ours};

/// Whether this is a Kptfile whose pipeline runs this function with a config.
pub(crate) fn configures_us(resource: Resource<'_>) -> bool {
    let is_us = |step: &Value| {
        let program = step.get("exec").or(step.get("image"));
        let has = |key| step.get(key).is_some_and(|config| !config.is_blank());
        let program = program.and_then(Value::as_text).unwrap_or_default();
        program.contains("ha-transform") && (has("configPath") || has("configMap"))
    };
    resource.kind() == "Kptfile"
        && resource
            .get(&["pipeline", "mutators"])
            .items()
            .iter()
            .any(is_us)
}

/// Whether a kustomization's plugin is this function, by its type or by the program that it names.
pub(crate) fn runs_us(function: &Function) -> bool {
    is_ours(&function.reference)
        || function
            .runner
            .as_ref()
            .is_some_and(|own| own.contains("ha-transform"))
}

pub(crate) fn find_policy(
    manifests: &Manifests<'_>,
    in_input: &[Resource<'_>],
) -> Result<Option<Policy>, kustomize_krm::Error> {
    if let Some(policy) = manifests
        .function_config()
        .map(Policy::read)
        .transpose()?
        .flatten()
    {
        return Ok(Some(policy));
    }
    match in_input {
        [] => Ok(None),
        [only] => Policy::read(*only),
        [first, second, ..] => {
            let [first, second] = [first, second].map(|own| own.location(&Path::default()));
            Err(more_than_one(&first, second))
        }
    }
}

pub(crate) fn more_than_one(first: &Location, second: Location) -> kustomize_krm::Error {
    let message = format!(
        "the input has more than one policy (another is at {first}); choose with `--config`"
    );
    kustomize_krm::Error::new(second, message)
}
