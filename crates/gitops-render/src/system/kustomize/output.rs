//! Telling where each resource of a build came from.
//!
//! In the scratch copy every resource has one more field at its top, which kustomize carries along.
//! Its own origin annotations name no document, are lost to a patch that replaces the annotations,
//! and let a patch that needs annotations succeed where the real build fails.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use kustomize_krm::{Manifests, Resource, ResourceRef, Source, Value};

use super::Stage;
use crate::values::document;
use crate::{File, Origin, Rendered};

const STAMP: &str = "gitopsRenderOrigin";

/// What the program printed, by resource.
pub(super) struct Output(Vec<Document>);

struct Document {
    reference: ResourceRef,
    text: Arc<str>,
    stamp: Option<String>,
    /// Whether it is a Secret whose data is not encrypted.
    is_secret: bool,
}

/// The text of `file` with its resources stamped, as far as they can be.
pub(super) fn stamped(file: &File) -> Option<String> {
    let manifests = Manifests::parse([file.source()]).ok()?;
    let edits = manifests
        .resources()
        .enumerate()
        .filter_map(|(index, own)| {
            let mut value = own.value();
            value.set([STAMP], format!("{}-{index}", mark(file)).into());
            own.replace(value).ok()
        });
    manifests.render(edits.collect::<Vec<_>>(), []).ok()?.pop()
}

/// Short and plain, whatever the path is, so that the stamp stays on one line.
pub(super) fn mark(file: &File) -> String {
    let mut hasher = DefaultHasher::new();
    file.path.hash(&mut hasher);
    format!("f{:016x}", hasher.finish())
}

impl Output {
    /// kustomize indents whatever is inside a document, so what is at the margin divides them.
    pub(super) fn parse(printed: &str) -> Result<Self, String> {
        let mut documents = Vec::new();
        for document in printed.split_inclusive("\n---\n") {
            let document = document.strip_suffix("---\n").unwrap_or(document);
            let (text, stamp) = match document.split_once(&format!("\n{STAMP}: ")) {
                Some((before, rest)) => {
                    let (stamp, after) = rest.split_once('\n').unwrap_or((rest, ""));
                    (format!("{before}\n{after}"), Some(stamp.to_owned()))
                }
                None => (document.to_owned(), None),
            };
            let manifests = Manifests::parse([Source::new(text.as_str())]);
            let manifests =
                manifests.map_err(|error| format!("its output is not YAML: {error}"))?;
            let Some(resource) = manifests.resources().next() else {
                continue;
            };
            let has_data = |key: &&str| !resource.get(&[key]).is_blank();
            let holds_data = resource.kind() == "Secret" && DATA.iter().any(has_data);
            let is_encrypted = holds_data && resource.has(&["sops"]);
            documents.push(Document {
                reference: resource.reference(),
                text: if is_encrypted {
                    keys_of(resource)
                } else {
                    text.clone()
                }
                .into(),
                stamp,
                is_secret: holds_data && !is_encrypted,
            });
        }
        Ok(Self(documents))
    }

    /// What [`parse`](Self::parse) reads back. `None` if that would have a Secret's data.
    pub(super) fn without_secrets(&self) -> Option<String> {
        let print = |own: &Document| {
            let stamp = own
                .stamp
                .as_ref()
                .map(|stamp| format!("{STAMP}: {stamp}\n"));
            (!own.is_secret).then(|| format!("{}{}", own.text, stamp.unwrap_or_default()))
        };
        let documents: Option<Vec<_>> = self.0.iter().map(print).collect();
        Some(documents?.join("---\n"))
    }

    pub(super) fn resources(&self, stage: &Stage) -> Vec<Rendered> {
        let files: HashMap<_, _> = stage.manifests().map(|file| (mark(file), file)).collect();
        let origin = |stamp: &str| {
            let (mark, index) = stamp.split_once('-')?;
            Some(Origin {
                file: Arc::clone(files.get(mark)?),
                index: index.parse().ok()?,
            })
        };
        let resources = self.0.iter().map(|own| Rendered {
            origin: own.stamp.as_deref().and_then(origin),
            ..Rendered::new(own.reference.clone(), Arc::clone(&own.text))
        });
        resources.collect()
    }
}

const DATA: [&str; 2] = ["data", "stringData"];

/// An encrypted Secret with its keys alone, which are all that can be read of it.
fn keys_of(secret: Resource<'_>) -> String {
    let mut value = secret.value();
    for key in DATA {
        if let Some(data) = value.get_mut(key).and_then(Value::as_mapping_mut) {
            data.retain(|_, entry| {
                *entry = "".into();
                true
            });
        }
    }
    document(&value)
}
