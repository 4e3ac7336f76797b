//! The annotations through which kustomize, kpt and Helm keep track of resources.

use std::collections::HashMap;

use crate::manifests::{File, Manifests};
use crate::resource::Resource;
use crate::value::Value;

const PATH: [&str; 2] = [
    "config.kubernetes.io/path",
    "internal.config.kubernetes.io/path",
];
const INDEX: [&str; 2] = [
    "config.kubernetes.io/index",
    "internal.config.kubernetes.io/index",
];
const PACKAGE_PATH: &str = "internal.config.kubernetes.io/package-path";
const SEQUENCE_INDENT: &str = "internal.config.kubernetes.io/seqindent";
const KPT_SELECTION_ID: &str = "internal.config.k8s.io/kpt-resource-id";
const HELM_FILE: &str = "postrenderer.helm.sh/postrender-filename";
/// What a new resource takes from its sibling, besides a place in its file.
const INHERITED: [&str; 3] = [PACKAGE_PATH, SEQUENCE_INDENT, HELM_FILE];

/// Whether an orchestrator adds this annotation on the way in and removes it on the way out.
fn is_bookkeeping(key: &str) -> bool {
    key.starts_with("internal.config.kubernetes.io/")
        || [PATH[0], INDEX[0], KPT_SELECTION_ID, HELM_FILE].contains(&key)
        || ["config.k8s.io/id", "kustomize.config.k8s.io/id"].contains(&key)
}

impl Manifests<'_> {
    /// Whether kpt sent this. It writes the answer over the user's files.
    pub fn is_from_kpt(&self) -> bool {
        let is_marked =
            |r: Resource<'_>| r.annotation(SEQUENCE_INDENT).or(r.package_path()).is_some();
        self.is_resource_list() && self.resources().any(is_marked)
    }

    /// Whether kpt sent only the resources that its `selectors`, `exclude` or `--match-*` chose.
    pub fn is_kpt_selection(&self) -> bool {
        let is_selected = |r: Resource<'_>| r.annotation(KPT_SELECTION_ID).is_some();
        self.is_resource_list() && self.resources().any(is_selected)
    }
}

impl<'m> Resource<'m> {
    /// Whether this configures a tool and never reaches a cluster.
    pub fn is_local_config(self) -> bool {
        let mark = self.annotation("config.kubernetes.io/local-config");
        mark.is_some_and(|value| value != "false")
    }

    /// The file that kpt read this from, within its package.
    pub(crate) fn orchestrator_path(self) -> Option<&'m str> {
        PATH.iter().rev().find_map(|key| self.annotation(key))
    }

    fn orchestrator_index(self) -> Option<u32> {
        let index = INDEX.iter().rev().find_map(|key| self.annotation(key));
        index?.parse().ok()
    }

    /// Under `kpt fn render`, the folder of the package that `orchestrator_path` starts from.
    pub(crate) fn package_path(self) -> Option<&'m str> {
        self.annotation(PACKAGE_PATH)
    }

    /// Whether an orchestrator needs to be told where a sibling goes.
    pub(crate) fn is_tracked(self) -> bool {
        self.orchestrator_path().is_some()
            || INHERITED.iter().any(|key| self.annotation(key).is_some())
    }

    /// One of the lists in which kustomize records renames, oldest first.
    pub(crate) fn history(self, list: &str) -> impl Iterator<Item = &'m str> + use<'m> {
        let list = self
            .item
            .annotations
            .and_then(|_| self.annotation(&format!("internal.config.kubernetes.io/{list}")));
        list.into_iter().flat_map(|list| list.split(','))
    }

    /// The names that the object had before kustomize renamed it, oldest first.
    pub fn previous_names(self) -> impl Iterator<Item = &'m str> {
        self.history("previousNames")
    }

    /// The namespaces that the object was in before kustomize moved it, oldest first.
    pub fn previous_namespaces(self) -> impl Iterator<Item = &'m str> {
        let written = self
            .given_namespace()
            .map(|_| self.stated_namespace().unwrap_or("default"));
        self.history("previousNamespaces").chain(written)
    }
}

/// Removes bookkeeping that an alias to `metadata.annotations` has carried elsewhere, such as
/// into a pod template. The orchestrator would not find a copy there, so it would stay for good.
pub(crate) fn scrub_aliased_bookkeeping(resource: &mut Value) {
    let metadata = resource.get("metadata").cloned();
    scrub(resource);
    if let Some(metadata) = metadata {
        resource.set(["metadata"], metadata);
    }
}

fn scrub(value: &mut Value) {
    match value {
        Value::Sequence(items) => items.iter_mut().for_each(scrub),
        Value::Mapping(mapping) => mapping.retain(|key, value| {
            let was_blank = value.is_blank();
            scrub(value);
            let was_emptied = !was_blank && value.is_blank() && key == "annotations";
            !is_bookkeeping(key) && !was_emptied
        }),
        _ => {}
    }
}

/// Tells the orchestrator which file each new resource goes in.
pub(crate) struct Placement<'m> {
    /// By package and path.
    next_index: HashMap<(Option<&'m str>, String), u32>,
}

impl<'m> Placement<'m> {
    pub(crate) fn new(file: &'m File<'m>) -> Self {
        let mut next_index = HashMap::new();
        for resource in file.resources() {
            if let Some(path) = resource.orchestrator_path() {
                let key = (resource.package_path(), path.to_owned());
                let after = resource.orchestrator_index().unwrap_or(0).saturating_add(1);
                let next: &mut u32 = next_index.entry(key).or_default();
                *next = after.max(*next);
            }
        }
        Self { next_index }
    }

    /// Puts `new` at the end of the file that holds `sibling`. Of the sibling's annotations it
    /// gets no id: with one, kpt would give it the sibling's comments or drop it.
    pub(crate) fn place(&mut self, new: &mut Value, sibling: Resource<'m>) {
        let mut placed: Vec<(&str, String)> = Vec::new();
        if let Some(path) = sibling.orchestrator_path() {
            // A JSON file holds one object.
            let json = path.strip_suffix(".json");
            let path = json.map_or_else(|| path.to_owned(), |stem| format!("{stem}.yaml"));
            let key = (sibling.package_path(), path.clone());
            let index = self.next_index.entry(key).or_default();
            placed.extend(PATH.map(|key| (key, path.clone())));
            placed.extend(INDEX.map(|key| (key, index.to_string())));
            *index = index.saturating_add(1);
        }
        for key in INHERITED {
            placed.extend(sibling.annotation(key).map(|value| (key, value.to_owned())));
        }
        for (key, value) in placed {
            new.set(["metadata", "annotations", key], value.into());
        }
    }
}
