//! Flux Kustomizations, as kustomize-controller builds them.

mod generate;
mod post_build;
mod source;
mod substitute;

use kustomize_krm::Value;

pub(super) use self::generate::generate;
pub(super) use self::post_build::PostBuild;
pub(super) use self::source::OWN_SOURCE;
use self::source::{Located, SourceRef};
use super::follow::{Cluster, Targets};
use super::recipe::{Fallback, Recipe};
use crate::values::is_true;
use crate::{Applier, path};

/// Each field of the `spec`, and the field of the kustomization that it sets.
const OVERRIDES: [(&str, &str); 5] = [
    ("targetNamespace", "namespace"),
    ("namePrefix", "namePrefix"),
    ("nameSuffix", "nameSuffix"),
    ("patches", "patches"),
    ("images", "images"),
];

pub(super) fn targets(cluster: &Cluster<'_>, applier: &Applier, object: &Value) -> Targets {
    let spec = object.get("spec").unwrap_or(&Value::Null);
    let source = SourceRef::of(spec, &applier.reference);
    match source.locate(cluster, &path_in(spec)) {
        Ok(located) => {
            let remote = spec.get("kubeConfig").map(Value::entries);
            let remote = remote.and_then(|mut refs| refs.find_map(|(_, own)| own.text("name")));
            let recipe = recipe(cluster, applier, spec, located);
            Targets {
                found: vec![(recipe, remote.map(str::to_owned))],
                unfollowed: None,
            }
        }
        Err(why) => Targets::none(why),
    }
}

/// The recipe of the entry, if this is the Kustomization that applies it. Its source is then this
/// repository, whatever that is called.
pub(super) fn of_entry(
    cluster: &mut Cluster<'_>,
    applier: &Applier,
    object: &Value,
) -> Option<Recipe> {
    let spec = object.get("spec")?;
    let folder = cluster.tree.folder(&path::join("", &path_in(spec))?)?;
    let source = SourceRef::of(spec, &applier.reference);
    // A Kustomization for another repository often has the top as its path too.
    if folder != cluster.entry || (folder.is_empty() && !source.is_flux_system()) {
        return None;
    }
    if let Some(url) = source.url(cluster) {
        cluster.names.add(&url);
    }
    let root = String::new();
    Some(recipe(cluster, applier, spec, Located { root, folder }))
}

/// How many of the objects that a Kustomization refers to have not been seen.
pub(super) fn lacking(cluster: &Cluster<'_>, applier: &Applier, object: &Value) -> usize {
    let spec = object.get("spec");
    let Some(spec) = spec.filter(|_| applier.is_of_flux()) else {
        return 0;
    };
    let source = SourceRef::of(spec, &applier.reference);
    let variables = PostBuild::of(spec, &applier.reference).lacking(cluster.objects());
    variables + usize::from(!source.is_known(cluster))
}

/// With the default of any variable that is left in it.
fn path_in(spec: &Value) -> String {
    let path = spec.text("path").unwrap_or_default();
    substitute::with_defaults(path)
        .trim_start_matches('/')
        .to_owned()
}

fn recipe(cluster: &Cluster<'_>, applier: &Applier, spec: &Value, at: Located) -> Recipe {
    let own = |(from, to)| Some((to, spec.get(from)?.clone()));
    let mut overrides = Value::mapping(OVERRIDES.into_iter().filter_map(own));
    let mut components = spec.list("components").to_vec();
    if is_true(spec, "ignoreMissingComponents") {
        components.retain(|entry| !cluster.tree.lacks(&at.folder, entry));
    }
    overrides.set(["components"], components.into());
    Recipe {
        folder: at.folder,
        otherwise: Fallback::Generate {
            root: at.root,
            ignore: SourceRef::of(spec, &applier.reference).ignore(cluster),
        },
        overrides,
        applier: Some(applier.clone()),
        default_namespace: None,
        post_build: PostBuild::of(spec, &applier.reference),
    }
}
