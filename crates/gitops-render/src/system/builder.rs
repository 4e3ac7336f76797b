//! From a recipe to a build.

use std::sync::Arc;

use kustomize_krm::Value;

use super::cache::Cache;
use super::kustomize::{Remotes, Runner, Stage};
use super::recipe::{Fallback, Recipe};
use super::tree::Tree;
use super::{Options, argo, flux, local_chart};
use crate::allow_list::Object;
use crate::{Build, Method, Root, path};

pub(super) struct Builder {
    remotes: Remotes,
    runner: Arc<Runner>,
}

impl Builder {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            remotes: if options.fetch {
                Remotes::Fetched
            } else {
                Remotes::LeftOut
            },
            runner: Arc::new(Runner::new(options, options.cache.clone().map(Cache::new))),
        }
    }

    /// Without Flux's substitution, which may need what the build gives.
    pub(super) fn build(&self, tree: Tree<'_>, recipe: &Recipe) -> Build {
        let mut build = Build {
            folder: recipe.folder.clone(),
            applier: recipe.applier.clone(),
            default_namespace: recipe.default_namespace.clone(),
            ..Build::default()
        };
        let generated = match (tree.kustomization_in(&recipe.folder), &recipe.otherwise) {
            (_, Fallback::Chart { values }) => {
                local_chart::read(tree, values.as_deref(), &mut build);
                return build;
            }
            (Some(path), _) => {
                build.method = Method::Kustomization(path);
                None
            }
            (None, Fallback::Generate { root, ignore }) => {
                build.method = Method::Generated;
                Some(flux::generate(tree, &recipe.folder, root, ignore))
            }
            (None, Fallback::Directory(directory)) => {
                argo::read_directory(tree, directory, &mut build);
                return build;
            }
        };
        let mut stage = Stage::new(tree, recipe, generated, self.remotes);
        let whole = (!stage.inflations.is_empty()).then(|| Arc::new(stage.clone()));
        stage.drop_orphaned_steps();
        build.manifests = stage.manifests().cloned().collect();
        let result = (stage.refusal.clone().map(Err))
            .or_else(|| self.runner.build(&stage))
            .unwrap_or_else(|| {
                build.is_approximate = true;
                stage.build_offline()
            });
        match result {
            Ok(resources) => build.resources = resources,
            Err(failure) => {
                let objects = build.manifests.iter().flat_map(Object::all_in).flatten();
                build.resources = objects.map(Object::finish).collect();
                build.failure = Some(failure);
            }
        }
        if let Some(whole) = &whole {
            let charts = whole.inflations.iter();
            (build.resources).extend(charts.map(|own| own.resource(whole, &self.runner)));
        }
        describe(build, stage)
    }
}

fn describe(mut build: Build, stage: Stage) -> Build {
    let own = stage.kustomizations.get(&stage.root);
    let folders = match (&build.method, own) {
        (Method::Generated, Some(own)) => {
            let entries = own
                .value
                .list("resources")
                .iter()
                .filter_map(Value::as_text);
            entries
                .filter_map(|entry| path::join(&stage.root, entry))
                .collect()
        }
        (_, Some(own)) if own.value.text("kind") == Some("Component") => {
            build.method = Method::Component(own.file.path.clone());
            Vec::new()
        }
        (_, Some(own)) => {
            build.method = Method::Kustomization(own.file.path.clone());
            vec![stage.root.clone()]
        }
        (_, None) => Vec::new(),
    };
    let root = |folder: String| {
        let own = stage.kustomizations.get(&folder)?;
        let text = |key| own.value.text(key).map(str::to_owned);
        Some(Root {
            kustomization: own.file.path.clone(),
            affixes: ["namePrefix", "nameSuffix"].map(|key| text(key).unwrap_or_default()),
            namespace: text("namespace"),
            inputs: Arc::default(),
            folder,
        })
    };
    build.roots = folders.into_iter().filter_map(root).collect();
    let written = stage.kustomizations.into_values().map(|own| own.file);
    Build {
        kustomizations: written
            .filter(|file| stage.inputs.contains(&file.path))
            .collect(),
        inputs: stage.inputs,
        functions: stage.functions,
        left_out: stage.left_out,
        doubt: stage.doubt,
        ..build
    }
}
