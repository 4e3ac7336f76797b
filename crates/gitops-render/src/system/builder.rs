//! From a recipe to a build.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kustomize_krm::Value;

use super::kustomize::{Cache, Digest, Output, Program, Remotes, Stage};
use super::recipe::{Fallback, Recipe};
use super::tree::{Memo, Tree};
use super::{argo, flux};
use crate::allow_list::Object;
use crate::{Build, Method, Rendered, Root, path};

const MOST_CACHED_BYTES: u64 = 256 << 20;

/// How a checkout's builds are run.
#[non_exhaustive]
pub struct Options {
    /// Whether kustomize may fetch remote entries.
    pub fetch: bool,
    /// A folder in which to keep renders between runs, up to 256 MiB of them.
    pub cache: Option<PathBuf>,
    /// How long one build may take.
    pub time_limit: Duration,
    /// Is told whenever the program starts or ends a build, from any thread.
    pub on_progress: Box<dyn Fn(Progress<'_>) + Send + Sync>,
}

/// How far the builds are.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'p> {
    /// How many have ended.
    pub done: usize,
    /// How many are running.
    pub running: usize,
    /// The folder of the latest to start or end.
    pub folder: &'p str,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fetch: false,
            cache: None,
            time_limit: Duration::from_secs(120),
            on_progress: Box::new(|_| {}),
        }
    }
}

pub(super) struct Builder {
    options: Options,
    program: OnceLock<Option<Program>>,
    cache: Option<Cache>,
    /// Clusters share builds, and a second thread waits for the first to end one.
    outputs: Memo<Digest, Arc<OnceLock<Result<Output, String>>>>,
    started: AtomicUsize,
    done: AtomicUsize,
}

impl Builder {
    pub(super) fn new(options: Options) -> Self {
        let cache = options.cache.clone();
        Self {
            cache: cache.map(|folder| Cache::new(folder, MOST_CACHED_BYTES)),
            options,
            program: OnceLock::new(),
            outputs: Memo::default(),
            started: AtomicUsize::new(0),
            done: AtomicUsize::new(0),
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
        let remotes = if self.options.fetch {
            Remotes::Fetched
        } else {
            Remotes::LeftOut
        };
        let stage = Stage::new(tree, recipe, generated, remotes);
        build.manifests = stage.manifests().cloned().collect();
        let result = match (&stage.refusal, self.program()) {
            (Some(why), _) => Err(why.clone()),
            (None, Some(program)) => self.run(program, &stage),
            (None, None) => {
                build.is_approximate = true;
                stage.build_offline()
            }
        };
        match result {
            Ok(resources) => build.resources = resources,
            Err(failure) => {
                let objects = build.manifests.iter().flat_map(Object::all_in).flatten();
                build.resources = objects.map(Object::finish).collect();
                build.failure = Some(failure);
            }
        }
        describe(build, stage)
    }

    fn program(&self) -> Option<&Program> {
        let find = || Program::find(self.options.time_limit);
        self.program.get_or_init(find).as_ref()
    }

    fn run(&self, program: &Program, stage: &Stage) -> Result<Vec<Rendered>, String> {
        let key = Digest::new(stage, &program.version);
        // What a URL gives may change at any time.
        let cache = self.cache.as_ref().filter(|_| !stage.fetches);
        let slot = self.outputs.get_or(key, Arc::default);
        let output = slot.get_or_init(|| {
            if let Some(output) = cache.and_then(|cache| cache.get(key)) {
                return Ok(output);
            }
            self.count(&self.started, stage);
            let printed = program.build(stage);
            self.count(&self.done, stage);
            let output = Output::parse(&printed?)?;
            cache.inspect(|cache| cache.put(key, &output));
            Ok(output)
        });
        (output.as_ref())
            .map(|output| output.resources(stage))
            .map_err(Clone::clone)
    }

    fn count(&self, counter: &AtomicUsize, stage: &Stage) {
        counter.fetch_add(1, Relaxed);
        let done = self.done.load(Relaxed);
        (self.options.on_progress)(Progress {
            done,
            running: self.started.load(Relaxed).saturating_sub(done),
            folder: &stage.root,
        });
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
