//! The Helm sources of an Argo CD Application, as its repo-server reads them.

use std::collections::HashSet;
use std::sync::Arc;

use kustomize_krm::Value;

use super::{ChartRef, GitSource, Layer, Parameter, Release, Revision, Schema};
use crate::values::{is_true, stated};
use crate::{File, path};

/// What an Application can see of the repository that it is in.
pub(crate) trait Files {
    /// The folder that is the root of a source, if that is this repository.
    fn root_of(&self, source: &Value) -> Option<String>;

    /// Whether a source leads to a folder of this repository.
    fn has_folder(&self, source: &Value) -> bool;

    /// The chart that a source leads to in this repository.
    fn chart_of(&self, source: &Value, application: &str) -> Option<LocalChart>;

    /// The files at a path, which may be a glob, in order.
    fn matching(&self, path: &str) -> Vec<Arc<File>>;
}

pub(crate) struct LocalChart {
    pub(crate) chart: ChartRef,
    pub(crate) defaults: Arc<File>,
    /// What `.argocd-source.yaml` lays over the source's `helm`.
    pub(crate) overrides: Value,
}

pub(crate) struct NoFiles;

impl Files for NoFiles {
    fn root_of(&self, _: &Value) -> Option<String> {
        None
    }

    fn has_folder(&self, _: &Value) -> bool {
        false
    }

    fn chart_of(&self, _: &Value, _: &str) -> Option<LocalChart> {
        None
    }

    fn matching(&self, _: &str) -> Vec<Arc<File>> {
        Vec::new()
    }
}

pub(crate) fn releases_of(application: &Value, files: &dyn Files) -> Vec<Release> {
    let spec = application.get("spec").unwrap_or(&Value::Null);
    let reader = Reader {
        name: name_of(application).unwrap_or_default(),
        spec,
        files,
    };
    // `sources` takes the place of `source`.
    let sources = match spec.list("sources") {
        [] => Vec::from_iter(spec.get("source")),
        all => all.iter().collect(),
    };
    let releases = sources.into_iter().map(|source| reader.release(source));
    releases.flatten().collect()
}

/// Whether a source of the Application of this name is one of its releases.
#[cfg(feature = "system")]
pub(crate) fn is_chart(source: &Value, application: &str, files: &dyn Files) -> bool {
    files.chart_of(source, application).is_some() || remote_chart(source, files).is_some()
}

struct Reader<'r> {
    name: &'r str,
    spec: &'r Value,
    files: &'r dyn Files,
}

pub(crate) fn name_of(application: &Value) -> Option<&str> {
    application.get("metadata")?.text("name")
}

fn key_of(source: &Value) -> Option<&str> {
    stated(source, "chart").or(stated(source, "path"))
}

impl Reader<'_> {
    fn release(&self, source: &Value) -> Option<Release> {
        let local = self.files.chart_of(source, self.name);
        let mut helm = source.get("helm").cloned().unwrap_or_default();
        let overrides = local.as_ref().map_or(&Value::Null, |own| &own.overrides);
        if !overrides.is_blank() {
            helm.merge(overrides.clone());
        }
        let chart = match &local {
            Some(local) => local.chart.clone(),
            None => remote_chart(source, self.files)?,
        };
        let mut layers = Vec::from_iter(
            local
                .as_ref()
                .map(|own| Layer::Defaults(own.defaults.clone())),
        );
        let folder = local.as_ref().map(|own| path::parent(&own.defaults.path));
        let entries = helm.list("valueFiles").iter().filter_map(Value::as_text);
        let found = entries.map(|entry| {
            let found = self.value_files(source, &helm, folder, entry);
            (
                is_glob(entry),
                found.unwrap_or_else(|holder| vec![Layer::Unseen(holder)]),
            )
        });
        add_value_files(&mut layers, found.collect());
        let namesakes = self.spec.list("sources").iter();
        let is_ambiguous = namesakes
            .filter(|own| key_of(own) == key_of(source))
            .count()
            > 1;
        let is_overridden =
            overrides.get("values").is_some() || overrides.get("valuesObject").is_some();
        layers.extend(inline_layer(&helm, &layers).map(|layer| match layer {
            _ if is_overridden => layer.fixed(&helm, "`.argocd-source.yaml`"),
            _ if is_ambiguous => layer.fixed(&helm, "one of several sources of the same chart"),
            _ => layer,
        }));
        if !helm.list("fileParameters").is_empty() {
            layers.push(Layer::Unseen("`fileParameters`".into()));
        }
        let namespace = self
            .spec
            .at(["destination", "namespace"])
            .and_then(Value::as_text);
        let parameters = helm.list("parameters").iter();
        let parameters: Vec<_> = parameters
            .filter_map(|own| self.parameter(own, namespace.unwrap_or_default()))
            .collect();
        // No selector can have the revision, which changes with each commit.
        let is_unknown = |own: &&Parameter| {
            own.value.contains("ARGOCD_") && !own.value.contains("ARGOCD_APP_REVISION")
        };
        let unknown = parameters.iter().find(is_unknown);
        layers.extend(unknown.map(|own| {
            Layer::Unseen(format!(
                "Argo CD's environment, for the parameter `{}`",
                own.name
            ))
        }));
        let texts = helm.list("apiVersions").iter().filter_map(Value::as_text);
        Some(Release {
            chart,
            name: (stated(&helm, "releaseName").or(Some(self.name)))
                .filter(|own| !own.is_empty() && !own.contains("{{"))
                .map(str::to_owned),
            namespace: (stated(&helm, "namespace").or(namespace))
                .filter(|own| !own.is_empty())
                .map(str::to_owned),
            layers,
            parameters,
            source: (key_of(source).filter(|_| !self.spec.list("sources").is_empty()))
                .map(str::to_owned),
            kube_version: stated(&helm, "kubeVersion").map(str::to_owned),
            api_versions: texts.map(str::to_owned).collect(),
            schema: if is_true(&helm, "skipSchemaValidation") {
                Schema::Skipped
            } else {
                Schema::Checked
            },
            inflator: None,
        })
    }

    fn parameter(&self, entry: &Value, namespace: &str) -> Option<Parameter> {
        // The longer name comes first, since it starts with the other.
        let known = [
            ("ARGOCD_APP_NAMESPACE", namespace),
            ("ARGOCD_APP_NAME", self.name),
        ];
        let substituted = |text: &str| {
            known.iter().fold(text.to_owned(), |text, (name, value)| {
                text.replace(&format!("${{{name}}}"), value)
                    .replace(&format!("${name}"), value)
            })
        };
        let pieces = entry.text("value").unwrap_or_default().split("$$");
        Some(Parameter {
            name: stated(entry, "name")?.to_owned(),
            value: pieces.map(substituted).collect::<Vec<_>>().join("$"),
            is_text: is_true(entry, "forceString"),
        })
    }

    /// `folder` is that of a chart in this repository. Fails with what cannot be seen.
    fn value_files(
        &self,
        source: &Value,
        helm: &Value,
        folder: Option<&str>,
        entry: &str,
    ) -> Result<Vec<Layer>, String> {
        let is_optional = is_true(helm, "ignoreMissingValueFiles");
        let unseen = |why: &str| format!("the value file `{}`, which {why}", without_query(entry));
        if entry.contains("://") || entry.contains("$ARGOCD") || entry.contains("${") {
            return Err(unseen("is not in the repository"));
        }
        let lent = entry.strip_prefix('$').and_then(|own| own.split_once('/'));
        let (base, rest) = match (lent, folder) {
            (Some((name, rest)), _) => {
                let mut sources = self.spec.list("sources").iter();
                let lender = sources.find(|own| own.text("ref") == Some(name));
                (lender.and_then(|own| self.files.root_of(own)), rest)
            }
            (None, Some(_)) if entry.starts_with('/') => (self.files.root_of(source), entry),
            (None, Some(folder)) => (Some(folder.to_owned()), entry),
            (None, None) if is_glob(entry) => return Err(unseen("is a pattern inside the chart")),
            (None, None) => {
                let path = entry.to_owned();
                return Ok(vec![Layer::InChart { path, is_optional }]);
            }
        };
        let path = base.and_then(|base| path::join(&base, rest.trim_start_matches('/')));
        let path = path.ok_or_else(|| unseen("is not in the input"))?;
        let found = self.files.matching(&path);
        if found.is_empty() && !is_optional {
            return Err(unseen("is missing"));
        }
        Ok(found.into_iter().map(Layer::File).collect())
    }
}

pub(crate) fn is_glob(entry: &str) -> bool {
    entry.contains(['*', '?', '['])
}

/// `entries` have the files of each of `valueFiles`, with whether it is a glob. A file counts where
/// it is first named, or else where it first matches.
fn add_value_files(layers: &mut Vec<Layer>, entries: Vec<(bool, Vec<Layer>)>) {
    let path_of = |layer: &Layer| match layer {
        Layer::File(file) => Some(file.path.clone()),
        _ => None,
    };
    let named = entries.iter().filter(|(is_glob, _)| !is_glob);
    let named: HashSet<_> = named.flat_map(|(_, all)| all).filter_map(path_of).collect();
    let mut seen = HashSet::new();
    for (is_glob, all) in entries {
        for layer in all {
            let is_new = path_of(&layer)
                .is_none_or(|path| !(is_glob && named.contains(&path)) && seen.insert(path));
            // Listing the chart's own values first changes nothing.
            let repeats_defaults = matches!(
                (&layers[..], &layer),
                ([Layer::Defaults(a)], Layer::File(b)) if a.path == b.path
            );
            layers.extend((is_new && !repeats_defaults).then_some(layer));
        }
    }
}

/// Only a `helm` field shows that a path in another repository is a chart.
fn remote_chart(source: &Value, files: &dyn Files) -> Option<ChartRef> {
    let url = source
        .text("repoURL")
        .unwrap_or_default()
        .trim_end_matches('/');
    let revision = stated(source, "targetRevision");
    if let Some(name) = stated(source, "chart") {
        // An OCI registry is written without a scheme.
        let scheme = if url.contains("://") || url.is_empty() {
            ""
        } else {
            "oci://"
        };
        let version = revision.filter(|own| *own != "HEAD").unwrap_or_default();
        return Some(ChartRef::in_repository(
            &format!("{scheme}{url}"),
            name,
            version,
        ));
    }
    source
        .get("helm")
        .filter(|_| source.get("plugin").is_none() && !files.has_folder(source))?;
    if let Some((url, name)) = url.rsplit_once('/').filter(|_| url.starts_with("oci://")) {
        return Some(ChartRef::in_repository(
            url,
            name,
            revision.unwrap_or_default(),
        ));
    }
    let is_range = |own: &str| own.contains(['*', '^', '~', '<', '>']);
    Some(ChartRef::in_git(GitSource {
        url: Some(url.to_owned()),
        object: None,
        revision: match revision {
            Some(range) if is_range(range) => Revision::Range(range.to_owned()),
            Some(name) => Revision::Named(name.to_owned()),
            None => Revision::default(),
        },
        path: stated(source, "path")?.to_owned(),
    }))
}

/// `valuesObject` takes the place of `values`. A release with nowhere else to write gets one.
fn inline_layer(helm: &Value, below: &[Layer]) -> Option<Layer> {
    let is_in_repository = matches!(below.last(), Some(Layer::Defaults(_) | Layer::File(_)));
    match helm.get("valuesObject").filter(|own| **own != Value::Null) {
        Some(_) => Some(Layer::ValuesObject),
        None if stated(helm, "values").is_some() => Some(Layer::ValuesText),
        None => (!is_in_repository).then_some(Layer::ValuesObject),
    }
}

impl Layer {
    /// An Application's own values, where they cannot be edited. `helm` is the field that has them.
    pub(crate) fn fixed(self, helm: &Value, holder: &str) -> Self {
        let values = match self {
            Self::ValuesObject => Ok(helm.get("valuesObject").cloned().unwrap_or_default()),
            Self::ValuesText => Value::parse(kustomize_krm::Source::new(
                helm.text("values").unwrap_or_default(),
            )),
            other => return other,
        };
        let holder = holder.to_owned();
        match values {
            Ok(values) => Self::Fixed { values, holder },
            Err(_) => Self::Unseen(format!("{holder}, whose `values` are not YAML")),
        }
    }
}

/// A URL may carry a token.
fn without_query(entry: &str) -> &str {
    let bare = entry.split('?').next().unwrap_or_default();
    bare.rsplit('@').next().unwrap_or_default()
}
