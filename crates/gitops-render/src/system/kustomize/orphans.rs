//! Patches for a remote resource that was left out. kustomize fails on a patch that has no target of
//! its own and matches nothing, which would hide all the rest of the build.

use std::collections::HashMap;

use kustomize_krm::{Manifests, Resource, Source, Value};

use super::Stage;
use super::entries::is_inline;
use super::stage::Staged;
use crate::{Omission, path};

/// What shows that a step may give a resource a name that has nothing of its first.
const RENAMING: [&str; 4] = ["/metadata/name", "metadata.name", "/kind", "Change"];

/// By kind, the names of the resources that are in the repository.
struct Local(HashMap<String, Vec<String>>);

impl Stage {
    pub(super) fn drop_orphaned_patches(&mut self) {
        if !self
            .left_out
            .iter()
            .any(|own| own.cause == Omission::Remote)
        {
            return;
        }
        let local = self.local();
        let mut kustomizations = std::mem::take(&mut self.kustomizations);
        let steps = self.files.values().filter_map(|staged| match staged {
            Staged::Text(file) => Some(file.text().to_owned()),
            Staged::Manifests(_) | Staged::Binary(_) => None,
        });
        let steps: Vec<_> = steps
            .chain(kustomizations.values().map(|own| own.value.to_yaml()))
            .collect();
        for (folder, own) in &mut kustomizations {
            let rest_of = |entry: &str| {
                let file = path::join(folder, entry).and_then(|path| self.text_at(&path));
                let text = file
                    .map(|own| own.text())
                    .or(Some(entry).filter(|own| is_inline(own)))?;
                local.without_orphans(text, &steps)
            };
            if let Some(Value::Sequence(entries)) = own.value.get_mut("patchesStrategicMerge") {
                entries.retain_mut(|entry| {
                    let rest = entry.as_text().and_then(rest_of);
                    replace(entry, rest, Value::from)
                });
            }
            if let Some(Value::Sequence(entries)) = own.value.get_mut("patches") {
                entries.retain_mut(|entry| {
                    let own = entry.text("path").or(entry.text("patch"));
                    let rest = own
                        .filter(|_| entry.get("target").is_none())
                        .and_then(rest_of);
                    replace(entry, rest, |rest| Value::mapping([("patch", rest.into())]))
                });
            }
        }
        self.kustomizations = kustomizations;
    }

    fn local(&self) -> Local {
        let mut local = Local(HashMap::new());
        let mut add =
            |kind: &str, name: &str| local.0.entry(kind.into()).or_default().push(name.into());
        for manifests in self
            .manifests()
            .flat_map(|file| Manifests::parse([file.source()]))
        {
            manifests
                .resources()
                .for_each(|own| add(own.kind(), own.name()));
        }
        for (list, kind) in [
            ("configMapGenerator", "ConfigMap"),
            ("secretGenerator", "Secret"),
        ] {
            let generators = self
                .kustomizations
                .values()
                .flat_map(|own| own.value.list(list));
            generators.for_each(|own| add(kind, own.text("name").unwrap_or_default()));
        }
        local
    }
}

impl Local {
    /// `None` if it has none. A patch is no orphan if a prefix, a suffix or one of the `steps` could
    /// have given a local resource its name.
    fn without_orphans(&self, patches: &str, steps: &[String]) -> Option<String> {
        let is_orphan = |patch: &Resource<'_>| {
            let mut names = self.0.get(patch.kind()).into_iter().flatten();
            let renames_to = |step: &String| {
                step.contains(patch.name()) && RENAMING.iter().any(|own| step.contains(own))
            };
            !names.any(|own| patch.name().contains(own)) && !steps.iter().any(renames_to)
        };
        let manifests = Manifests::parse([Source::new(patches)]).ok()?;
        let (orphans, rest): (Vec<_>, Vec<_>) = manifests.resources().partition(is_orphan);
        let rest: Vec<_> = rest
            .into_iter()
            .map(|own| own.value().to_yaml() + "\n")
            .collect();
        (!orphans.is_empty()).then(|| rest.join("---\n"))
    }
}

/// Gives whether the entry stays.
fn replace(entry: &mut Value, rest: Option<String>, inline: impl FnOnce(String) -> Value) -> bool {
    match rest {
        Some(rest) if rest.is_empty() => return false,
        Some(rest) => *entry = inline(rest),
        None => {}
    }
    true
}
