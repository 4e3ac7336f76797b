//! Building each stage once.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kustomize_krm::Value;

use super::output::mark;
use super::stage::{Kustomization, Staged};
use super::{NAMES, Output, Program, Stage};
use crate::system::Options;
use crate::system::cache::{Cache, Digest};
use crate::system::memo::OnceMemo;
use crate::system::progress::Counter;
use crate::{File, Rendered};

pub(super) const NO_PROGRAM: &str = "there is no `kustomize` or `kubectl` on the PATH";

pub(in crate::system) struct Runner {
    time_limit: Duration,
    program: OnceLock<Option<Program>>,
    cache: Option<Cache>,
    /// Clusters share builds.
    outputs: OnceMemo<Digest, Result<Arc<Output>, String>>,
    counter: Counter,
}

impl Runner {
    pub(in crate::system) fn new(options: &Options, cache: Option<Cache>) -> Self {
        Self {
            time_limit: options.time_limit,
            program: OnceLock::new(),
            cache,
            outputs: OnceMemo::default(),
            counter: Counter::new(options),
        }
    }

    pub(super) fn program(&self) -> Option<&Program> {
        self.program
            .get_or_init(|| Program::find(self.time_limit))
            .as_ref()
    }

    /// `None` if there is no program.
    pub(in crate::system) fn version(&self) -> Option<&str> {
        Some(&self.program()?.version)
    }

    /// `None` if there is no program.
    pub(in crate::system) fn build(&self, stage: &Stage) -> Option<Result<Vec<Rendered>, String>> {
        let program = self.program()?;
        let key = stage.digest(&program.version);
        // What a URL gives may change at any time.
        let cache = self.cache.as_ref().filter(|_| !stage.fetches);
        let output = self.outputs.once(key, || {
            if let Some(output) = cache.and_then(|cache| Output::parse(&cache.get(key)?).ok()) {
                return Ok(Arc::new(output));
            }
            let output =
                Output::parse(&self.counter.during(&stage.root, || program.build(stage))?)?;
            if let Some(cache) = cache
                && let Some(text) = output.without_secrets()
            {
                cache.put(key, &text);
            }
            Ok(Arc::new(output))
        });
        Some(output.map(|own| own.resources(stage)))
    }

    /// What a HelmRelease's post-renderer makes of a chart's manifests.
    pub(in crate::system) fn post_render(
        &self,
        manifests: &str,
        steps: &Value,
    ) -> Result<String, String> {
        const RENDERED: &str = "rendered.yaml";
        // Only what Flux's API has, so that no patch can name a file or a URL.
        let patch = |target: Option<&Value>, text: String| {
            Value::mapping(
                [("patch", text.into())]
                    .into_iter()
                    .chain(target.map(|own| ("target", own.clone()))),
            )
        };
        let with_text = (steps.list("patches").iter()).map(|own| {
            patch(
                own.get("target"),
                own.text("patch").unwrap_or_default().to_owned(),
            )
        });
        let merges =
            (steps.list("patchesStrategicMerge").iter()).map(|own| patch(None, own.to_yaml()));
        let operations = (steps.list("patchesJson6902").iter())
            .filter_map(|own| Some(patch(own.get("target"), own.get("patch")?.to_yaml())));
        let value = Value::mapping([
            ("resources", vec![RENDERED.into()].into()),
            (
                "patches",
                Value::Sequence(merges.chain(with_text).chain(operations).collect()),
            ),
            ("images", steps.list("images").to_vec().into()),
        ]);
        let (mut stage, file) = (Stage::default(), Arc::new(File::new(NAMES[0], "")));
        stage
            .kustomizations
            .insert(String::new(), Kustomization { file, value });
        stage.files.insert(
            RENDERED.into(),
            Staged::Text(Arc::new(File::new(RENDERED, manifests))),
        );
        let built = self
            .program()
            .ok_or(NO_PROGRAM.to_owned())
            .and_then(|own| own.build(&stage));
        built.map_err(|why| format!("a post-renderer fails: {why}"))
    }
}

impl Stage {
    /// A digest of all that decides the output of this `version` of the program.
    pub(super) fn digest(&self, version: &str) -> Digest {
        let kustomizations: Vec<_> = (self.kustomizations.iter())
            .flat_map(|(folder, own)| [folder.clone(), own.value.to_yaml()])
            .collect();
        let marks: Vec<_> = self.manifests().map(|file| mark(file)).collect();
        let files = self.files.iter().flat_map(|(path, staged)| {
            let (kind, content) = match staged {
                Staged::Manifests(file) => ("manifests", file.text().as_bytes()),
                Staged::Text(file) => ("", file.text().as_bytes()),
                Staged::Binary(bytes) => ("", bytes.as_slice()),
            };
            [path.as_bytes(), kind.as_bytes(), content]
        });
        let texts = kustomizations.iter().chain(&marks).map(String::as_bytes);
        Digest::of(
            [version, &self.root]
                .map(str::as_bytes)
                .into_iter()
                .chain(texts)
                .chain(files),
        )
    }
}
