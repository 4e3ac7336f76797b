//! The values that change a workload's name or selector, with which a map's own no longer hold.

use kustomize_krm::Value;

use super::prober::{Key, Prober, last, workloads};
use crate::policy::chart_map::ValuePath;
use crate::run::charts::{Render, name_of};

/// Every release is checked for these.
const USUAL: [&str; 5] = [
    "nameoverride",
    "fullnameoverride",
    "namespace",
    "namespaceoverride",
    "selectorlabels",
];

pub(super) fn find(prober: &Prober<'_>, scaled: &Render) -> Vec<ValuePath> {
    let is_likely = |key: &str, default: &Value| {
        let is_unset = default.is_blank() || ["", "false"].map(Some).contains(&default.as_text());
        let is_usual = USUAL[..2].contains(&last(key)) || USUAL.contains(&key);
        is_unset
            && !is_usual
            && ["override", "label", "selector"]
                .iter()
                .any(|word| last(key).contains(word))
            && !key.ends_with("nodeselector")
    };
    let identities = |render: &Render| -> Vec<_> {
        workloads(render)
            .map(|own| {
                (
                    name_of(own).to_owned(),
                    own.at(["spec", "selector"]).cloned(),
                )
            })
            .collect()
    };
    let renames = |keys: &[Key]| {
        let changes = keys
            .iter()
            .map(|key| (key.clone(), sample(key, prober.default_of(key))));
        prober
            .try_with(changes)
            .map(|render| identities(&render) != identities(scaled))
    };
    let (mut keys, mut found) = (prober.keys(is_likely), Vec::new());
    let unlisted = prober.unlisted_keys().into_iter();
    keys.extend(unlisted.filter(|own| is_likely(&own.to_lowercase(), &Value::Null)));
    halve(&keys, &renames, &mut found);
    found
}

fn sample(key: &str, default: Option<&Value>) -> Value {
    match default {
        Some(Value::Literal(_)) => true.into(),
        Some(Value::Mapping(_)) => Value::mapping([("probe", "probe".into())]),
        Some(Value::Null) | None if key.ends_with("abels") => {
            Value::mapping([("probe", "probe".into())])
        }
        _ => "probe".into(),
    }
}

/// `renames` gives `None` for a batch that the chart refuses.
fn halve(keys: &[Key], renames: &dyn Fn(&[Key]) -> Option<bool>, found: &mut Vec<ValuePath>) {
    match (keys, (!keys.is_empty()).then(|| renames(keys))) {
        (_, None | Some(Some(false))) | ([_], Some(None)) => {}
        ([only], _) => found.push(only.clone().into()),
        _ => {
            let (first, second) = keys.split_at(keys.len() / 2);
            halve(first, renames, found);
            halve(second, renames, found);
        }
    }
}
