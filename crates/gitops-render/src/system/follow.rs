//! From an entry, through the Flux Kustomizations and Applications of each render, to all that is
//! deployed. They are taken from renders, since parents patch them and fill in their paths.

use std::collections::{BTreeMap, HashSet};

use kustomize_krm::{ResourceRef, Value};
use rayon::prelude::*;

use super::argo::releases::Destined;
use super::builder::Builder;
use super::entries::Entry;
use super::objects::Objects;
use super::recipe::Recipe;
use super::remotes::RemoteNames;
use super::tree::Tree;
use super::{argo, flux, local_chart, readers};
use crate::{Applier, Build, Environment, Rendered, Settings, path};

/// Each of a chain of Applications may make the next, under a new name.
const DEEPEST: usize = 32;

/// Whether it has a controller deploy something else.
pub(super) fn is_applier(resource: &ResourceRef) -> bool {
    let group = resource.api_version.split('/').next().unwrap_or_default();
    matches!(
        (group, resource.kind.as_str()),
        ("kustomize.toolkit.fluxcd.io", "Kustomization")
            | ("argoproj.io", "Application" | "ApplicationSet")
    )
}

/// What following needs of a checkout.
#[derive(Clone, Copy)]
pub(super) struct Context<'c> {
    pub(super) tree: Tree<'c>,
    pub(super) builder: &'c Builder,
    pub(super) settings: &'c Settings<'c>,
    pub(super) names: &'c RemoteNames,
}

/// What is known of a cluster so far.
pub(super) struct Cluster<'c> {
    pub(super) tree: Tree<'c>,
    pub(super) settings: &'c Settings<'c>,
    pub(super) names: RemoteNames,
    pub(super) entry: &'c str,
    objects: Objects,
}

/// What an applier has built, and in which cluster. `None` is that of the entry.
pub(super) type Target = (Recipe, Option<String>);

/// The builds of an applier, and why there are no more.
#[derive(Default)]
pub(super) struct Targets {
    pub(super) found: Vec<Target>,
    pub(super) unfollowed: Option<String>,
}

/// An applier that has yet to be followed.
struct Pending {
    applier: Applier,
    value: Value,
    /// The cluster that it is in.
    home: Option<String>,
    /// The folders of the builds that led to it.
    trail: Vec<String>,
    doubt: Option<String>,
}

struct Follower<'c> {
    context: Context<'c>,
    cluster: Cluster<'c>,
    environments: BTreeMap<Option<String>, Environment>,
    pending: Vec<Pending>,
    seen: HashSet<(Option<String>, ResourceRef)>,
}

/// The entry's own cluster, and then those that it manages.
pub(super) fn follow(context: Context<'_>, entry: &Entry, position: usize) -> Vec<Environment> {
    let start = |recipe: &Recipe| {
        let mut follower = Follower::new(context, &entry.recipe.folder);
        let build = context.builder.build(context.tree, recipe);
        follower.add(recipe, build, None, None);
        follower
    };
    let mut follower = start(&entry.recipe);
    // Flux manages its entry with a Kustomization that is in it, whose variables it may need.
    if let Some(recipe) = follower.own_recipe() {
        let names = follower.cluster.names;
        follower = start(&recipe);
        follower.cluster.names = names;
    }
    while !follower.pending.is_empty() {
        follower.advance();
    }
    let named = |(cluster, own): (Option<String>, Environment)| Environment {
        name: cluster.map_or(entry.name.clone(), |own| format!("{} ({own})", entry.name)),
        folder: entry.recipe.folder.clone(),
        entry: position,
        ..own
    };
    follower.environments.into_iter().map(named).collect()
}

impl<'c> Follower<'c> {
    fn new(context: Context<'c>, entry: &'c str) -> Self {
        Self {
            context,
            cluster: Cluster {
                tree: context.tree,
                settings: context.settings,
                names: context.names.clone(),
                entry,
                objects: Objects::default(),
            },
            environments: BTreeMap::new(),
            pending: Vec::new(),
            seen: HashSet::new(),
        }
    }

    fn own_recipe(&mut self) -> Option<Recipe> {
        (self.pending.iter().filter(|own| own.applier.is_of_flux()))
            .find_map(|own| flux::of_entry(&mut self.cluster, &own.applier, &own.value))
    }

    /// Follows the appliers that lack the least, since the others' builds may supply the rest.
    fn advance(&mut self) {
        let lacks = |own: &Pending| flux::lacking(&self.cluster, &own.applier, &own.value);
        let least = self.pending.iter().map(lacks).min();
        let (ready, later): (Vec<_>, _) = (std::mem::take(&mut self.pending).into_iter())
            .partition(|own| Some(lacks(own)) == least);
        self.pending = later;

        let mut wanted = Vec::new();
        for own in &ready {
            let mut targets = match own.applier.reference.kind.as_str() {
                _ if own.trail.len() > DEEPEST => Targets::none("it is part of a cycle"),
                "Kustomization" => flux::targets(&self.cluster, &own.applier, &own.value),
                _ => argo::targets(&self.cluster, &own.applier, &own.value),
            };
            for (recipe, cluster) in targets.found {
                let cluster = cluster.or(own.home.clone().filter(|_| own.applier.is_of_flux()));
                if (self.context.settings.is_excluded)(&recipe.folder) {
                    continue;
                }
                match own.trail.iter().position(|folder| *folder == recipe.folder) {
                    None => wanted.push((own, recipe, cluster)),
                    // What manages itself has been built already.
                    Some(at) if at + 1 == own.trail.len() => {}
                    Some(_) => {
                        let folder = path::shown(&recipe.folder);
                        targets.unfollowed = Some(format!("it leads back to {folder}, in a cycle"));
                    }
                }
            }
            let home = self.environments.entry(own.home.clone()).or_default();
            let reference = own.applier.reference.clone();
            if targets.unfollowed.is_some() {
                home.readers
                    .extend(readers::of_unfollowed(&reference, &own.value.to_yaml()));
            }
            home.unfollowed
                .extend(targets.unfollowed.map(|why| (reference, why)));
        }
        let Context { builder, tree, .. } = self.context;
        let builds = wanted
            .par_iter()
            .map(|(_, recipe, _)| builder.build(tree, recipe));
        for (build, (by, recipe, cluster)) in builds.collect::<Vec<_>>().into_iter().zip(wanted) {
            self.add(&recipe, build, cluster, Some(by));
        }
    }

    fn add(
        &mut self,
        recipe: &Recipe,
        mut build: Build,
        home: Option<String>,
        by: Option<&Pending>,
    ) {
        build.doubt = build.doubt.take().or(by.and_then(|by| by.doubt.clone()));
        recipe.post_build.apply(&self.cluster.objects, &mut build);
        let before = by.map_or(&[][..], |by| &by.trail);
        let trail = [before, std::slice::from_ref(&build.folder)].concat();
        let mut by_cluster = BTreeMap::<_, Vec<_>>::new();
        for resource in std::mem::take(&mut build.resources) {
            self.cluster.learn(&resource);
            let destined = self.with_releases(resource, home.as_ref(), &mut build);
            // An Application goes with its releases.
            if let Some((resource, cluster)) = destined.first() {
                let reference = &resource.reference;
                if is_applier(reference) && self.seen.insert((home.clone(), reference.clone())) {
                    self.pending.push(Pending {
                        applier: Applier {
                            reference: reference.clone(),
                            origin: resource.origin.clone(),
                        },
                        value: resource.value(),
                        home: cluster.clone(),
                        trail: trail.clone(),
                        doubt: doubt_about(resource, &build),
                    });
                }
            }
            for (resource, cluster) in destined {
                by_cluster.entry(cluster).or_default().push(resource);
            }
        }
        let resources = by_cluster.remove(&home).unwrap_or_default();
        for (cluster, resources) in by_cluster.into_iter().filter(|_| build.failure.is_none()) {
            let part = Build {
                resources,
                functions: Vec::new(),
                left_out: Vec::new(),
                ..build.clone()
            };
            self.environments
                .entry(cluster)
                .or_default()
                .builds
                .push(part);
        }
        let home = self.environments.entry(home).or_default();
        home.builds.push(Build { resources, ..build });
    }

    /// The resource and those that it generates, each with its releases and the cluster that those
    /// are for. The files that they read become inputs of their `build`.
    fn with_releases(
        &self,
        resource: Rendered,
        home: Option<&String>,
        build: &mut Build,
    ) -> Vec<Destined> {
        let kind =
            Some(resource.reference.kind.as_str()).filter(|_| is_applier(&resource.reference));
        let (own, generated) = match kind {
            Some("Application") => (
                argo::releases::of_application(&self.cluster, &resource),
                Vec::new(),
            ),
            Some("ApplicationSet") => (None, argo::releases::of_set(&self.cluster, &resource)),
            _ => (None, Vec::new()),
        };
        if ["HelmRelease", "HelmChart"].contains(&resource.reference.kind.as_str()) {
            let folders = local_chart::named_by_flux(&resource.text).into_iter();
            let files = folders.flat_map(|own| {
                [local_chart::METADATA, local_chart::DEFAULTS].map(|name| path::child(&own, name))
            });
            build
                .inputs
                .extend(files.filter(|own| self.context.tree.file(own).is_some()));
        }
        let all: Vec<_> = [own.unwrap_or((resource, home.cloned()))]
            .into_iter()
            .chain(generated)
            .collect();
        let releases = all.iter().flat_map(|(own, _)| &own.releases);
        build.inputs.extend(releases.flat_map(local_chart::inputs));
        all
    }
}

/// Why what an applier deploys may be other than it seems.
fn doubt_about(applier: &Rendered, build: &Build) -> Option<String> {
    let (applier, doubt) = (&applier.reference, &applier.doubt);
    let failure = (build.failure.as_ref()).map(|_| format!("the build that has {applier} fails"));
    let step = (doubt.as_ref()).map(|by| format!("a step of {by} could change {applier}"));
    failure.or(step).or(build.doubt.clone())
}

impl Targets {
    pub(super) fn none(why: impl Into<String>) -> Self {
        Self {
            found: Vec::new(),
            unfollowed: Some(why.into()),
        }
    }
}

impl Cluster<'_> {
    fn learn(&mut self, resource: &Rendered) {
        self.objects.add(resource);
        let ResourceRef { kind, name, .. } = &resource.reference;
        if (kind.as_str(), name.as_str()) == ("GitRepository", flux::OWN_SOURCE)
            && let Some(url) = resource
                .value()
                .at(["spec", "url"])
                .and_then(Value::as_text)
        {
            self.names.add(url);
        }
    }

    pub(super) fn objects(&self) -> &Objects {
        &self.objects
    }
}
