//! Which resources the patches, replacements and built-in transformers of a kustomization could
//! reach. It errs towards more: namespaces and selectors rule nothing out.

use std::collections::HashSet;

use kustomize_krm::{Manifests, Source, Value};

use super::{Kustomization, Object};
use crate::values::stated;

/// Kinds, each with a name or for any name.
#[derive(Default)]
pub(super) struct Reachable(HashSet<(String, Option<String>)>);

/// `None` if they could reach anything, even a resource that is added later.
pub(super) fn of_other_steps(kustomization: &Kustomization<'_>) -> Option<Reachable> {
    let (mut reach, own) = (Reachable::default(), kustomization.value);
    let read = |entry: &str| (kustomization.read)(entry);
    let inline_or_read = |entry: &str| read(entry).unwrap_or_else(|| entry.to_owned());
    for entry in own.list("patchesStrategicMerge") {
        reach.add_patch(None, &inline_or_read(entry.as_text()?))?;
    }
    let mut patches = [own.list("patches"), own.list("patchesJson6902")].concat();
    for entry in own.list("transformers") {
        let text = inline_or_read(entry.as_text()?);
        let manifests = Manifests::parse([Source::new(text.as_str())]).ok()?;
        // A folder's name reads as a document that is no resource.
        if manifests.resources().next().is_none() && read(entry.as_text()?).is_none() {
            return None;
        }
        for transformer in manifests.resources() {
            (transformer.kind() == "PatchTransformer")
                .then(|| patches.push(transformer.value()))?;
        }
    }
    for patch in &patches {
        if patch.get("options").is_some_and(|own| !own.is_blank()) {
            return None;
        }
        let inline = patch.text("patch").map(str::to_owned);
        let text = inline.or_else(|| read(patch.text("path")?))?;
        reach.add_patch(patch.get("target"), &text)?;
    }
    for replacement in own.list("replacements") {
        reach.add_target(replacement.get("source")?)?;
        for target in replacement.list("targets") {
            let mut paths = target.list("fieldPaths").iter().filter_map(Value::as_text);
            // With no paths it replaces the name.
            let is_harmless = paths.clone().next().is_some()
                && !paths.any(|path| is_identity(path.trim_start_matches('.').split('.')));
            reach.add_target(target.get("select").filter(|_| is_harmless)?)?;
        }
    }
    Some(reach)
}

impl Reachable {
    pub(super) fn mark(&self, objects: &mut [Object], by: &str) {
        // A budget or a NetworkPolicy may be added beside any workload, and would then be reached.
        let is_for_new = |(kind, _): &(String, _)| {
            ["PodDisruptionBudget", "NetworkPolicy"].contains(&kind.as_str())
        };
        let reaches_all = self.0.iter().any(is_for_new);
        for object in objects.iter_mut().filter(|_| !self.0.is_empty()) {
            let kind = object.kind();
            let is_listed =
                |name: Option<&str>| (self.0).contains(&(kind.to_owned(), name.map(str::to_owned)));
            if reaches_all || object.names().map(Some).chain([None]).any(is_listed) {
                object.doubt(by);
            }
        }
    }

    fn add_patch(&mut self, target: Option<&Value>, text: &str) -> Option<()> {
        let body = Value::parse(Source::new(text)).ok()?;
        let renames = |operation: &Value| {
            let mut paths = ["path", "from"]
                .into_iter()
                .filter_map(|key| operation.text(key));
            paths.any(|path| is_identity(path.split('/').skip(1)))
        };
        if body.items().iter().any(renames) {
            return None;
        }
        if let Some(target) = target.filter(|target| **target != Value::Null) {
            return self.add_target(target);
        }
        let manifests = Manifests::parse([Source::new(text)]).ok()?;
        manifests.resources().next()?;
        let own = manifests.resources();
        (self.0).extend(own.map(|own| (own.kind().to_owned(), Some(own.name().to_owned()))));
        Some(())
    }

    /// Its kind and name are regular expressions, of which only plain words rule anything out.
    fn add_target(&mut self, target: &Value) -> Option<()> {
        let plain = |key| {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-';
            stated(target, key)
                .filter(|text| text.chars().all(is_plain))
                .map(str::to_owned)
        };
        self.0.insert((plain("kind")?, plain("name")));
        Some(())
    }
}

/// Whether setting this field could make a resource another one, which later steps would reach.
fn is_identity<'k>(mut keys: impl Iterator<Item = &'k str>) -> bool {
    matches!(
        (keys.next(), keys.next()),
        (None | Some("" | "kind" | "apiVersion"), _)
            | (Some("metadata"), None | Some("name" | "namespace"))
    )
}
