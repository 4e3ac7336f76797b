//! What is to be built, and how.

use globset::GlobMatcher;
use kustomize_krm::Value;

use super::flux::PostBuild;
use crate::Applier;

#[derive(Clone, Debug, Default)]
pub(super) struct Recipe {
    pub(super) folder: String,
    /// What is built if the folder has no kustomization.
    pub(super) otherwise: Fallback,
    /// Fields of a kustomization that a controller sets in the folder's own.
    pub(super) overrides: Value,
    pub(super) applier: Option<Applier>,
    pub(super) default_namespace: Option<String>,
    pub(super) post_build: PostBuild,
}

#[derive(Clone, Debug)]
pub(super) enum Fallback {
    /// A kustomization as Flux generates it, without what these rules of a source ignore.
    Generate {
        root: String,
        ignore: String,
    },
    Directory(Directory),
    /// The chart in the folder, whatever else is there, with the file of values at this path.
    Chart {
        values: Option<String>,
    },
}

/// Plain manifests, as Argo CD chooses them.
#[derive(Clone, Debug, Default)]
pub(super) struct Directory {
    pub(super) recurse: bool,
    pub(super) include: Option<GlobMatcher>,
    pub(super) exclude: Option<GlobMatcher>,
}

impl Default for Fallback {
    fn default() -> Self {
        Self::Directory(Directory::default())
    }
}

impl Recipe {
    /// Of a folder as it is.
    pub(super) fn of(folder: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            ..Self::default()
        }
    }

    /// Both controllers edit the kustomization, which a wrapper around it would not equal: their
    /// prefix replaces its own, and its `replicas` beat their patches.
    pub(super) fn customise(&self, kustomization: &mut Value) {
        for (key, new) in self.overrides.entries().filter(|(_, new)| !new.is_blank()) {
            let mut own = kustomization.get(key).cloned().unwrap_or_default();
            match (key, &mut own, new) {
                ("images" | "replicas", Value::Sequence(items), Value::Sequence(more)) => {
                    for item in more {
                        merge_by_name(items, item);
                    }
                }
                (_, Value::Sequence(items), Value::Sequence(more)) => items.extend_from_slice(more),
                _ => own.merge(new.clone()),
            }
            kustomization.set([key], own);
        }
    }
}

/// As kustomize-controller 1.9 does. Earlier ones replace the whole entry.
fn merge_by_name(items: &mut Vec<Value>, new: &Value) {
    const VERSION: [&str; 2] = ["newTag", "digest"];
    let Some(own) = items
        .iter_mut()
        .find(|own| own.get("name") == new.get("name"))
    else {
        return items.push(new.clone());
    };
    if let Some(fields) = own.as_mapping_mut()
        && VERSION.iter().any(|key| new.get(key).is_some())
    {
        fields.retain(|key, _| !VERSION.contains(&key));
    }
    own.merge(new.clone());
}
