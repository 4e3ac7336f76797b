//! The places in a kustomization, and in a built-in plugin's configuration, that name a file or a
//! folder. kustomize would fetch a URL from any of them, and reads their keys in any case.

use kustomize_krm::Value;

use crate::FunctionKind;

/// Keys with the name of a file, or a list of them.
const FILES: [&str; 9] = [
    "configurations",
    "crds",
    "env",
    "envs",
    "files",
    "patchesstrategicmerge",
    "path",
    "paths",
    "targetfilepath",
];
/// Keys with a mapping, or a list of them, that has more of those.
const HOLDERS: [&str; 6] = [
    "configmapgenerator",
    "openapi",
    "patches",
    "patchesjson6902",
    "replacements",
    "secretgenerator",
];

/// A list of a kustomization whose entries may be folders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum List {
    Resources,
    Components,
    Plugins(FunctionKind),
}

impl List {
    pub(super) fn of(key: &str) -> Option<Self> {
        Some(match fold(key).as_str() {
            "resources" | "bases" => Self::Resources,
            "components" => Self::Components,
            "generators" => Self::Plugins(FunctionKind::Generator),
            "transformers" => Self::Plugins(FunctionKind::Transformer),
            "validators" => Self::Plugins(FunctionKind::Validator),
            _ => return None,
        })
    }
}

/// As Go compares the keys of JSON.
pub(super) fn fold(key: &str) -> String {
    key.to_uppercase().to_lowercase()
}

/// Whether an entry is YAML itself.
pub(super) fn is_inline(entry: &str) -> bool {
    entry.contains('\n') || entry.trim_start().starts_with(['{', '['])
}

/// Whether kustomize would take an entry for a URL, or for a git repository.
pub(super) fn is_remote(entry: &str) -> bool {
    let entry = entry.to_lowercase();
    let entry = entry.trim_start_matches("git::");
    let has_user = entry.split_once('@').is_some_and(|(user, _)| {
        user.starts_with(|c: char| c.is_ascii_alphabetic())
            && user.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    });
    let starts = ["http:", "https:", "ssh://", "github.com/", "github.com:"];
    has_user || starts.iter().any(|start| entry.starts_with(start))
}

/// Asks `keep` about each file of data that `holder` names, and takes out those that it refuses.
/// Gives whether `holder` still has a use.
pub(super) fn retain_files(holder: &mut Value, keep: &mut impl FnMut(&str) -> bool) -> bool {
    let Some(fields) = holder.as_mapping_mut() else {
        return true;
    };
    let mut is_whole = true;
    fields.retain(|key, value| {
        let key = fold(key);
        let mut keeps = |entry: &Value| {
            let entry = entry.as_text().filter(|entry| !is_inline(entry));
            // A generator's entry may begin with its key.
            let keyed = entry
                .filter(|_| key == "files")
                .and_then(|e| e.split_once('='));
            keyed.map(|(_, file)| file).or(entry).is_none_or(&mut *keep)
        };
        match value {
            Value::Sequence(items) if FILES.contains(&key.as_str()) => items.retain(keeps),
            one if FILES.contains(&key.as_str()) => is_whole &= keeps(one),
            _ if !HOLDERS.contains(&key.as_str()) => {}
            Value::Sequence(items) => items.retain_mut(|item| retain_files(item, keep)),
            one => return retain_files(one, keep),
        }
        true
    });
    is_whole
}

/// All the entries of a kustomization.
pub(in crate::system) fn named_in(mut kustomization: Value) -> Vec<String> {
    let lists = kustomization
        .entries()
        .filter(|(key, _)| List::of(key).is_some());
    let entries = lists.flat_map(|(_, list)| list.items());
    let mut named: Vec<_> = entries
        .filter_map(Value::as_text)
        .map(str::to_owned)
        .collect();
    retain_files(&mut kustomization, &mut |file| {
        named.push(file.to_owned());
        true
    });
    named
}
