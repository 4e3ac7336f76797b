//! Charts that are in the repository.

use std::collections::HashSet;
use std::sync::Arc;

use kustomize_krm::{Manifests, ResourceRef, Value};

use super::tree::{Tree, is_yaml};
use crate::values::document;
use crate::{Build, ChartRef, ChartSource, File, Layer, Release, Rendered, path};

pub(super) const METADATA: &str = "Chart.yaml";
pub(super) const DEFAULTS: &str = "values.yaml";
/// What a chart has that is not the values of any installation.
const NO_VALUES: [&str; 8] = [
    DEFAULTS,
    "charts",
    "ci",
    "crds",
    "examples",
    "files",
    "templates",
    "tests",
];

/// The chart in a folder, and its `values.yaml`, which is empty if it has none.
pub(super) fn at(tree: Tree<'_>, folder: &str) -> Option<(ChartRef, Arc<File>)> {
    let folder = tree.folder(folder)?;
    let about = yaml(tree, &folder, METADATA)?;
    let defaults = path::child(&folder, DEFAULTS);
    let chart = ChartRef {
        name: about.text("name").unwrap_or(path::name(&folder)).to_owned(),
        version: about.text("version").unwrap_or_default().to_owned(),
        source: ChartSource::Folder {
            top: tree.disk.on_disk(""),
            path: folder,
        },
    };
    let missing = || Arc::new(File::new(&defaults, ""));
    Some((chart, tree.file(&defaults).unwrap_or_else(missing)))
}

/// `None` if the file is missing, and null if it is not YAML.
fn yaml(tree: Tree<'_>, folder: &str, name: &str) -> Option<Value> {
    let file = tree.file(&path::child(folder, name))?;
    Some(Value::parse(file.source()).unwrap_or_default())
}

/// The paths of the files that a release reads in the repository.
pub(super) fn inputs(release: &Release) -> impl Iterator<Item = String> {
    let metadata = match &release.chart.source {
        ChartSource::Folder { path, .. } => Some(path::child(path, METADATA)),
        _ => None,
    };
    release
        .files()
        .map(|file| file.path.clone())
        .chain(metadata)
}

/// The folders that a HelmRelease or HelmChart in a text would take its chart from, if
/// its source were this repository.
pub(super) fn named_by_flux(text: &str) -> Vec<String> {
    let may_name_one = text.contains("GitRepository") && text.contains("helm");
    let manifests = may_name_one.then(|| Manifests::parse([kustomize_krm::Source::new(text)]).ok());
    let resources = manifests.iter().flatten().flat_map(Manifests::resources);
    let named = resources.filter_map(|own| match own.kind() {
        "HelmRelease" => own.text(&["spec", "chart", "spec", "chart"]),
        "HelmChart" => own.text(&["spec", "chart"]),
        _ => None,
    });
    named.filter_map(|own| path::join("", own)).collect()
}

/// The folders of the charts that the one in `folder` takes in.
pub(super) fn parts(tree: Tree<'_>, folder: &str) -> Vec<String> {
    let lists =
        [METADATA, "requirements.yaml"].map(|name| yaml(tree, folder, name).unwrap_or_default());
    let urls = lists
        .iter()
        .flat_map(|own| own.list("dependencies"))
        .filter_map(|own| own.text("repository"));
    let linked = urls.filter_map(|url| path::join(folder, url.strip_prefix("file://")?));
    let inside = tree.list(&path::child(folder, "charts")).into_keys();
    linked
        .chain(inside)
        .filter_map(|own| tree.folder(&own))
        .collect()
}

/// Those of the charts in these folders that may be installed by themselves: no library, and no
/// part of another.
pub(super) fn installable(tree: Tree<'_>, folders: &[String]) -> Vec<String> {
    let parts: HashSet<_> = folders.iter().flat_map(|own| parts(tree, own)).collect();
    let is_whole = |folder: &&String| {
        yaml(tree, folder, METADATA).is_some_and(|about| about.text("type") != Some("library"))
            && !path::ancestors(folder).any(|own| parts.contains(own))
    };
    folders.iter().filter(is_whole).cloned().collect()
}

/// The paths of the files in a chart that it is likely to be installed with: those that are named
/// as values are, and those that set something of its defaults.
pub(super) fn other_values(tree: Tree<'_>, folder: &str) -> Vec<String> {
    let defaults = yaml(tree, folder, DEFAULTS).unwrap_or_default();
    let is_values = |path: &String| {
        let inside = path::relative(path, folder);
        let top = inside.split('/').next().unwrap_or_default();
        let fits = || {
            let values = yaml(tree, folder, &inside).unwrap_or_default();
            values.get("apiVersion").is_none()
                && values.entries().any(|(key, _)| defaults.get(key).is_some())
        };
        is_yaml(path)
            && !NO_VALUES.contains(&top)
            && !top.starts_with('.')
            && (top.contains("values") || fits())
    };
    tree.files_below(folder)
        .into_iter()
        .filter(is_values)
        .collect()
}

/// Fills in the build of a chart that nothing in the repository installs, with a file of `values`.
pub(super) fn read(tree: Tree<'_>, values: Option<&str>, build: &mut Build) {
    let Some((chart, defaults)) = at(tree, &build.folder) else {
        return;
    };
    let above = values.map(|path| {
        let parsed = tree
            .file(path)
            .and_then(|file| Value::parse(file.source()).ok());
        let holder = path.to_owned();
        match parsed.filter(|own| own.get("sops").is_none()) {
            Some(values) => Layer::Fixed { values, holder },
            None => Layer::Unseen(holder),
        }
    });
    let name = chart.name.clone();
    let release = Release {
        chart,
        layers: [Layer::Defaults(defaults)]
            .into_iter()
            .chain(above)
            .collect(),
        ..Release::default()
    };
    build
        .inputs
        .extend(inputs(&release).chain(values.map(str::to_owned)));
    build.resources.push(synthetic_resource(
        ["v2", "Chart"],
        &name,
        &build.folder,
        release,
    ));
}

/// A resource for a release that has none. `folder` tells it from the same release in another build.
pub(super) fn synthetic_resource(
    [api_version, kind]: [&str; 2],
    name: &str,
    folder: &str,
    release: Release,
) -> Rendered {
    let mut reference = ResourceRef::default();
    (reference.api_version, reference.kind) = (api_version.into(), kind.into());
    (reference.name, reference.namespace) = (name.into(), release.namespace.clone());
    let mut value = Value::mapping([("apiVersion", api_version.into()), ("kind", kind.into())]);
    value.set(["metadata", "name"], name.into());
    if let Some(namespace) = &release.namespace {
        value.set(["metadata", "namespace"], namespace.as_str().into());
    }
    value.set(["spec", "build"], folder.into());
    Rendered {
        releases: vec![release],
        ..Rendered::new(reference, document(&value).into())
    }
}
