//! Steps for a remote resource or a chart that was left out. kustomize fails on a patch, a count or
//! a replacement that names nothing in its build, which would hide all the rest of that.

use std::collections::{HashMap, HashSet};

use kustomize_krm::{Manifests, Resource, Source, Value};

use super::entries::is_inline;
use super::stage::Staged;
use super::{Stage, named_in};
use crate::allow_list::COUNTED;
use crate::path;
use crate::values::document;

/// A step with one of these words may give a resource a wholly new name or kind.
const RENAMING: [&str; 4] = ["/metadata/name", "metadata.name", "/kind", "Change"];

/// What the patches of one kustomization can reach in the repository.
#[derive(Default)]
struct Local {
    /// By kind.
    names: HashMap<String, Vec<String>>,
    /// The texts of the steps that may rename a resource.
    renamings: Vec<String>,
    is_incomplete: bool,
}

impl Stage {
    pub(in crate::system) fn drop_orphaned_steps(&mut self) {
        let incomplete: HashSet<_> = (self.left_out.iter())
            .filter_map(|own| own.place.file.as_deref())
            .chain(self.inflations.iter().map(|own| own.kustomization.as_str()))
            .collect();
        let all = self
            .kustomizations
            .iter()
            .filter(|_| !incomplete.is_empty());
        let changed = all.filter_map(|(folder, own)| {
            let steps = [
                "patches",
                "patchesStrategicMerge",
                "replicas",
                "replacements",
            ];
            steps.iter().find(|key| !own.value.list(key).is_empty())?;
            // A Component patches whatever lists it.
            let is_component = own.value.text("kind") == Some("Component");
            let local = self.local(if is_component { &self.root } else { folder }, &incomplete);
            local.is_incomplete.then(|| (folder.clone(), local))
        });
        for (folder, local) in changed.collect::<Vec<_>>() {
            let Some(mut own) = self.kustomizations.remove(&folder) else {
                continue;
            };
            own.value = self.without_orphans(&folder, own.value, &local);
            if self.drop_replacements(&folder, &mut own.value, &local) {
                let doubt = format!(
                    "a replacement of {} takes its value from what was not built",
                    own.file.path
                );
                self.doubt.get_or_insert(doubt);
            }
            self.kustomizations.insert(folder, own);
        }
    }

    fn without_orphans(&self, folder: &str, mut kustomization: Value, local: &Local) -> Value {
        let rest_of = |entry: &str| {
            let file = path::join(folder, entry).and_then(|path| self.text_at(&path));
            let inline = Some(entry).filter(|own| is_inline(own));
            local.without_orphans(file.map(|own| own.text()).or(inline)?)
        };
        if let Some(Value::Sequence(entries)) = kustomization.get_mut("patchesStrategicMerge") {
            entries.retain_mut(|entry| {
                let rest = entry.as_text().and_then(rest_of);
                replace(entry, rest, Value::from)
            });
        }
        if let Some(Value::Sequence(entries)) = kustomization.get_mut("patches") {
            entries.retain_mut(|entry| {
                let own = entry.text("path").or(entry.text("patch"));
                let rest = own
                    .filter(|_| entry.get("target").is_none())
                    .and_then(rest_of);
                replace(entry, rest, |rest| Value::mapping([("patch", rest.into())]))
            });
        }
        if let Some(Value::Sequence(entries)) = kustomization.get_mut("replicas") {
            entries.retain(|own| {
                COUNTED
                    .iter()
                    .any(|kind| local.may_have(Some(kind), own.text("name")))
            });
        }
        kustomization
    }

    /// Gives whether a dropped replacement could have changed a resource that stays.
    fn drop_replacements(&self, folder: &str, kustomization: &mut Value, local: &Local) -> bool {
        let Some(Value::Sequence(entries)) = kustomization.get_mut("replacements") else {
            return false;
        };
        let inlined = |entry: &Value| {
            let file = entry
                .text("path")
                .and_then(|own| self.text_at(&path::join(folder, own)?));
            match file.and_then(|own| Value::parse(own.source()).ok()) {
                Some(Value::Sequence(all)) => all,
                other => vec![other.unwrap_or(entry.clone())],
            }
        };
        let may_select = |selector: Option<&Value>| {
            selector.is_none_or(|own| local.may_have(own.text("kind"), own.text("name")))
        };
        let (kept, dropped): (Vec<_>, Vec<_>) = entries
            .iter()
            .flat_map(inlined)
            .partition(|own| may_select(own.get("source")));
        if !dropped.is_empty() {
            *entries = kept;
        }
        let mut targets = dropped.iter().flat_map(|own| own.list("targets"));
        targets.any(|own| may_select(own.get("select")))
    }

    /// `incomplete` are the paths of the files that have lost an entry.
    fn local(&self, folder: &str, incomplete: &HashSet<&str>) -> Local {
        let (mut local, mut seen) = (Local::default(), HashSet::new());
        let mut open = vec![folder.to_owned()];
        while let Some(path) = open.pop() {
            match (self.kustomizations.get(&path), self.files.get(&path)) {
                _ if !seen.insert(path.clone()) => {}
                (Some(own), _) => {
                    local.is_incomplete |= incomplete.contains(own.file.path.as_str());
                    local.add_kustomization(&own.value);
                    let entries = named_in(own.value.clone()).into_iter();
                    open.extend(entries.filter_map(|entry| path::join(&path, &entry)));
                }
                (_, Some(Staged::Manifests(file))) => {
                    let manifests = Manifests::parse([file.source()]);
                    for own in manifests.iter().flat_map(Manifests::resources) {
                        local.add(own.kind(), own.name());
                    }
                }
                (_, Some(Staged::Text(file))) => {
                    local.is_incomplete |= incomplete.contains(file.path.as_str());
                    local.add_step(file.text());
                }
                _ => {}
            }
        }
        local
    }
}

impl Local {
    fn add(&mut self, kind: &str, name: &str) {
        self.names.entry(kind.into()).or_default().push(name.into());
    }

    fn add_step(&mut self, text: &str) {
        let may_rename = RENAMING.iter().any(|own| text.contains(own));
        self.renamings.extend(may_rename.then(|| text.to_owned()));
    }

    fn add_kustomization(&mut self, kustomization: &Value) {
        self.add_step(&kustomization.to_yaml());
        for (list, kind) in [
            ("configMapGenerator", "ConfigMap"),
            ("secretGenerator", "Secret"),
        ] {
            for generator in kustomization.list(list) {
                self.add(kind, generator.text("name").unwrap_or_default());
            }
        }
    }

    /// A prefix, a suffix or another step could have given a local resource the name.
    fn may_have(&self, kind: Option<&str>, name: Option<&str>) -> bool {
        let of_kind = self
            .names
            .iter()
            .filter(|(own, _)| kind.is_none_or(|kind| *own == kind));
        let mut names = of_kind.flat_map(|(_, all)| all);
        names.any(|own| name.is_none_or(|name| name.contains(own)))
            || name.is_some_and(|name| self.renamings.iter().any(|own| own.contains(name)))
    }

    /// `None` if no patch is an orphan.
    fn without_orphans(&self, patches: &str) -> Option<String> {
        let is_orphan =
            |patch: &Resource<'_>| !self.may_have(Some(patch.kind()), Some(patch.name()));
        let manifests = Manifests::parse([Source::new(patches)]).ok()?;
        let (orphans, rest): (Vec<_>, Vec<_>) = manifests.resources().partition(is_orphan);
        let rest: Vec<_> = rest.into_iter().map(|own| document(&own.value())).collect();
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
