//! Argo CD Applications, as its repo-server builds them.

mod application_set;
mod directory;
pub(super) mod releases;
mod template;

use globset::Glob;
use kustomize_krm::Value;

pub(super) use self::directory::read_directory;
use super::follow::{Cluster, Target, Targets};
use super::recipe::{Directory, Fallback, Recipe};
use super::tree::{Place, Tree};
use crate::helm::{is_chart, name_of};
use crate::values::{is_true, stated};
use crate::{Applier, path};

const OWN_CLUSTER: [&str; 2] = ["https://kubernetes.default.svc", "in-cluster"];
/// The fields of `kustomize` that are a kustomization's too.
const PASSED_ON: [&str; 6] = [
    "namePrefix",
    "nameSuffix",
    "namespace",
    "replicas",
    "patches",
    "commonAnnotations",
];

pub(super) fn targets(cluster: &Cluster<'_>, applier: &Applier, object: &Value) -> Targets {
    let mut targets = Targets::default();
    let applications = match applier.reference.kind.as_str() {
        "ApplicationSet" => application_set::expand(cluster, object),
        _ => vec![Ok(object.clone())],
    };
    for application in applications {
        let results = match application {
            Ok(application) => of_application(cluster, applier, &application),
            Err(why) => vec![Err(why)],
        };
        for result in results {
            match result {
                Ok(target) => targets.found.push(target),
                Err(why) => _ = targets.unfollowed.get_or_insert(why),
            }
        }
    }
    targets
}

fn of_application(
    cluster: &Cluster<'_>,
    applier: &Applier,
    application: &Value,
) -> Vec<Result<Target, String>> {
    let spec = application.get("spec").unwrap_or(&Value::Null);
    let name = name_of(application).unwrap_or_default();
    // `sources` takes the place of `source`, and one with only a `ref` lends its files to another.
    let sources = match spec.list("sources") {
        [] => Vec::from_iter(spec.get("source")),
        all => (all.iter())
            .filter(|own| own.get("ref").is_none() || own.get("path").is_some())
            .collect(),
    };
    let target = |source: &Value| {
        let recipe = Recipe {
            applier: Some(applier.clone()),
            default_namespace: in_destination(application, "namespace").map(str::to_owned),
            ..recipe(cluster, source, name)?
        };
        Ok((recipe, destination_of(application)))
    };
    let others = sources
        .into_iter()
        .filter(|own| !is_chart(own, name, cluster));
    others.map(target).collect()
}

fn in_destination<'v>(application: &'v Value, key: &str) -> Option<&'v str> {
    stated(application.at(["spec", "destination"])?, key)
}

/// `None` is the cluster that Argo CD runs in.
fn destination_of(application: &Value) -> Option<String> {
    let destination =
        in_destination(application, "name").or(in_destination(application, "server"))?;
    (!OWN_CLUSTER.contains(&destination.trim_end_matches('/'))).then(|| destination.to_owned())
}

/// What the files in a source's folder lay over it.
fn source_overrides(tree: Tree<'_>, folder: &str, application: &str) -> Value {
    let mut all = Value::mapping([]);
    for name in [
        ".argocd-source.yaml".to_owned(),
        format!(".argocd-source-{application}.yaml"),
    ] {
        let file = tree.file(&path::child(folder, &name));
        let more = file.and_then(|file| Value::parse(file.source()).ok());
        all.merge(
            more.filter(|own| !own.is_blank())
                .unwrap_or(Value::mapping([])),
        );
    }
    all
}

fn recipe(cluster: &Cluster<'_>, source: &Value, name: &str) -> Result<Recipe, String> {
    let (folder, mut source) = (locate(cluster, source)?, source.clone());
    source.merge(source_overrides(cluster.tree, &folder, name));
    let shown = path::shown(&folder);
    if source.get("plugin").is_some() {
        return Err(format!("a plugin builds {shown}"));
    }
    let options = |key| source.get(key).unwrap_or(&Value::Null);
    let glob = |key| {
        let glob = stated(options("directory"), key).map(Glob::new).transpose();
        let glob = glob.map_err(|error| format!("its `{key}` cannot be read: {error}"))?;
        Ok::<_, String>(glob.map(|glob| glob.compile_matcher()))
    };
    Ok(Recipe {
        otherwise: Fallback::Directory(Directory {
            recurse: is_true(options("directory"), "recurse"),
            include: glob("include")?,
            exclude: glob("exclude")?,
        }),
        overrides: overrides(cluster, &folder, options("kustomize")),
        ..Recipe::of(&folder)
    })
}

/// The folder that is the root of a source, if that may be this repository.
fn root_of(cluster: &Cluster<'_>, source: &Value) -> Result<String, String> {
    let url = source.text("repoURL").unwrap_or_default();
    match cluster.settings.sources.get(url) {
        Some(root) => Ok(root.trim_start_matches('/').to_owned()),
        None if cluster.names.has(url) == Some(false) => Err(ELSEWHERE.into()),
        None => Ok(String::new()),
    }
}

const ELSEWHERE: &str = "its `repoURL` is not known to be this repository";

fn locate(cluster: &Cluster<'_>, source: &Value) -> Result<String, String> {
    let root = root_of(cluster, source)?;
    let path = source.text("path").unwrap_or_default();
    let url = source.text("repoURL").unwrap_or_default();
    let is_sure = cluster.settings.sources.contains_key(url) || cluster.names.has(url).is_some();
    match cluster.tree.resolve(&root, path) {
        // Any repository has a top.
        Place::Folder(folder) if is_sure || !folder.is_empty() => Ok(folder),
        Place::Outside => Err(format!("its path `{path}` leaves the repository")),
        _ if is_sure => Err(format!(
            "its path `{path}` is not a folder of this repository"
        )),
        _ => Err(ELSEWHERE.into()),
    }
}

fn overrides(cluster: &Cluster<'_>, folder: &str, options: &Value) -> Value {
    let own = |key| Some((key, options.get(key)?.clone()));
    let mut overrides = Value::mapping(PASSED_ON.into_iter().filter_map(own));
    // A count may be given as text.
    if let Some(Value::Sequence(entries)) = overrides.get_mut("replicas") {
        for count in entries
            .iter_mut()
            .filter_map(|entry| entry.get_mut("count"))
        {
            *count = Value::plain(count.as_text().unwrap_or_default());
        }
    }
    let images = options.list("images").iter().filter_map(Value::as_text);
    overrides.set(["images"], Value::Sequence(images.map(image).collect()));
    let mut components = options.list("components").to_vec();
    if is_true(options, "ignoreMissingComponents") {
        components.retain(|entry| !cluster.tree.lacks(folder, entry));
    }
    overrides.set(["components"], components.into());
    match options.get("commonLabels").cloned() {
        Some(pairs) if is_true(options, "labelWithoutSelector") => {
            let in_templates = is_true(options, "labelIncludeTemplates").into();
            let entry = Value::mapping([("pairs", pairs), ("includeTemplates", in_templates)]);
            overrides.set(["labels"], vec![entry].into());
        }
        pairs => overrides.set(["commonLabels"], pairs.unwrap_or_default()),
    }
    overrides
}

/// From an argument of `kustomize edit set image`: `[OLD=]NAME[:TAG][@DIGEST]`.
fn image(argument: &str) -> Value {
    let (old, new) = (argument.split_once('=')).map_or((None, argument), |(a, b)| (Some(a), b));
    let (new, digest) = new
        .split_once('@')
        .map_or((new, None), |(a, b)| (a, Some(b)));
    let tagged = new.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (name, tag) = tagged.map_or((new, None), |(a, b)| (a, Some(b)));
    let fields = [
        ("name", old.or(Some(name))),
        ("newName", old.and(Some(name))),
        ("newTag", tag),
        ("digest", digest),
    ];
    let stated =
        |(key, text): (_, Option<&str>)| Some((key, text.filter(|own| *own != "*")?.into()));
    Value::mapping(fields.into_iter().filter_map(stated))
}
