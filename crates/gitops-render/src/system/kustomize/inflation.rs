//! The entries of a kustomization's `helmCharts`, as releases whose manifests go through the build.

use std::fmt;
use std::sync::Arc;

use kustomize_krm::{Manifests, Source, Value};

use super::runner::NO_PROGRAM;
use super::stage::Staged;
use super::{Output, Runner, Stage};
use crate::system::local_chart;
use crate::system::tree::Tree;
use crate::values::{document, stated};
use crate::{ChartRef, File, Inflator, Layer, Release, Rendered, path};

const API_VERSION: &str = "kustomize.config.k8s.io/v1beta1";

/// One entry, with the folder of its kustomization.
#[derive(Clone)]
pub(in crate::system) struct Inflation {
    folder: String,
    /// The path of its file.
    pub(super) kustomization: String,
    pub(super) release: Release,
}

impl Inflation {
    /// Those of a kustomization, which is `file` and has this `value`. `namespace` is its own, or else
    /// that of the nearest one that takes it in.
    pub(super) fn all_in(
        tree: Tree<'_>,
        folder: &str,
        file: &Arc<File>,
        value: &Value,
        namespace: Option<&str>,
    ) -> Vec<Self> {
        let home = value
            .at(["helmGlobals", "chartHome"])
            .and_then(Value::as_text);
        let home = path::join(folder, home.unwrap_or("charts"));
        let read = |(position, entry): (usize, &Value)| {
            let text = |key| stated(entry, key);
            let (name, version) = (text("name")?, text("version").unwrap_or_default());
            // kustomize keeps what it has pulled in a folder for that version.
            let pulled = text("repo").filter(|_| !version.is_empty());
            let inside = pulled.map_or(name.to_owned(), |_| format!("{name}-{version}/{name}"));
            let local = home
                .as_ref()
                .and_then(|home| local_chart::at(tree, &path::join(home, &inside)?));
            let mut chart =
                ChartRef::in_repository(text("repo").unwrap_or_default(), name, version);
            let mut layers = Vec::new();
            if let Some((own, defaults)) = local {
                chart = own;
                layers.push(Layer::Defaults(defaults));
            }
            layers.extend(values_of(
                tree,
                folder,
                entry,
                Layer::Inline(Arc::clone(file), position),
            ));
            let served = entry.list("apiVersions").iter().filter_map(Value::as_text);
            let release = Release {
                chart,
                name: (text("releaseName").or(Some(Release::UNNAMED)))
                    .filter(|_| text("nameTemplate").is_none())
                    .map(str::to_owned),
                namespace: text("namespace").or(namespace).map(str::to_owned),
                layers,
                kube_version: text("kubeVersion").map(str::to_owned),
                api_versions: served.map(str::to_owned).collect(),
                ..Release::default()
            };
            Some(Self {
                folder: folder.to_owned(),
                kustomization: file.path.clone(),
                release,
            })
        };
        value
            .list("helmCharts")
            .iter()
            .enumerate()
            .filter_map(read)
            .collect()
    }

    /// What stands for it among the resources of the build of `stage`, which has all its patches.
    pub(in crate::system) fn resource(&self, stage: &Arc<Stage>, runner: &Arc<Runner>) -> Rendered {
        let mut release = self.release.clone();
        release.inflator = Some(Arc::new(Placeholder {
            stage: Arc::clone(stage),
            folder: self.folder.clone(),
            runner: Arc::clone(runner),
        }));
        let name = release.name.clone().filter(|own| own != Release::UNNAMED);
        let name = name.unwrap_or(release.chart.name.clone());
        local_chart::synthetic_resource([API_VERSION, "HelmChart"], &name, &stage.root, release)
    }
}

/// Lowest first. An entry with no values gets `valuesInline`.
fn values_of(tree: Tree<'_>, folder: &str, entry: &Value, inline: Layer) -> Vec<Layer> {
    let file = |name: &str| {
        let found = path::join(folder, name).and_then(|path| tree.file(&path));
        found.map_or(
            Layer::Unseen("a values file that is not in the repository".into()),
            Layer::File,
        )
    };
    let main = entry.text("valuesFile").map(file);
    let more = entry
        .list("additionalValuesFiles")
        .iter()
        .filter_map(Value::as_text);
    let more: Vec<_> = more.map(file).collect();
    let has_inline = entry.get("valuesInline").is_some_and(|own| !own.is_blank());
    let own = match entry.text("valuesMerge") {
        Some("replace") if has_inline => vec![inline],
        // The file wins, and without one the chart's own does.
        Some("merge") if main.is_none() => {
            let path = "values.yaml".to_owned();
            vec![
                inline,
                Layer::InChart {
                    path,
                    is_optional: true,
                },
            ]
        }
        Some("merge") => [inline].into_iter().chain(main).collect(),
        _ if has_inline || (main.is_none() && more.is_empty()) => {
            main.into_iter().chain([inline]).collect()
        }
        _ => Vec::from_iter(main),
    };
    [own, more].concat()
}

/// With the annotation by which kustomize knows to leave the namespaces of a chart's resources alone.
fn marked(manifests: &str) -> Result<String, String> {
    const MARK: [&str; 3] = [
        "metadata",
        "annotations",
        "internal.config.kubernetes.io/helm-generated",
    ];
    let manifests = Manifests::parse([Source::new(manifests)])
        .map_err(|error| format!("its render is not YAML: {}", error.message))?;
    let documents = manifests.resources().map(|own| {
        let mut value = own.value();
        value.set(MARK, "true".into());
        document(&value)
    });
    Ok(documents.collect::<Vec<_>>().join("---\n"))
}

struct Placeholder {
    stage: Arc<Stage>,
    folder: String,
    runner: Arc<Runner>,
}

impl Inflator for Placeholder {
    fn fingerprint(&self) -> String {
        let digest = self.stage.digest(self.runner.version().unwrap_or_default());
        format!("{} {}", digest.hex(), self.folder)
    }

    fn build(&self, manifests: &str) -> Result<String, String> {
        const NAME: &str = ".inflated.yaml";
        let (mut stage, path) = (Stage::clone(&self.stage), path::child(&self.folder, NAME));
        let file = Arc::new(File::new(&path, marked(manifests)?));
        stage.files.insert(path.clone(), Staged::Manifests(file));
        if let Some(own) = stage.kustomizations.get_mut(&self.folder) {
            let resources = [own.value.list("resources"), &[NAME.into()]].concat();
            own.value.set(["resources"], resources.into());
        }
        stage.drop_orphaned_steps();
        let printed = self.runner.program().ok_or(NO_PROGRAM)?.build(&stage)?;
        let resources = Output::parse(&printed)?.resources(&stage);
        let own = resources
            .iter()
            .filter(|own| own.origin.as_ref().is_some_and(|at| at.file.path == path));
        Ok(own.map(|own| &*own.text).collect::<Vec<_>>().join("---\n"))
    }
}

impl fmt::Debug for Placeholder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the build of {}", path::shown(&self.stage.root))
    }
}
