//! A small kustomize repository, drawn from a seed.

#![allow(clippy::unnecessary_wraps, reason = "every step has the type `Step`")]

mod app;
mod layer;
mod patches;
mod plain;
mod references;
mod transformers;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use self::layer::{Layer, Output};
use crate::support::Sandbox;

/// The text of each file, by its path.
pub(crate) type Files = BTreeMap<String, String>;

pub(crate) const POLICY: &str = "ha.yaml";

/// None is part of another, or of a prefix or suffix, so `.*NAME.*` finds one under any name.
const APPS: [&str; 5] = ["web", "api", "shop", "cart", "search"];

pub(crate) struct Repository {
    pub(crate) files: Files,
    /// The folders whose kustomization no other takes in.
    pub(crate) roots: Vec<String>,
}

impl Repository {
    pub(crate) fn generate(seed: u64) -> Self {
        let mut draft = Draft::new(seed);
        let mut apps = APPS;
        draft.rng.shuffle(&mut apps);
        let (first, second) = (draft.rng.usize(1..=3), draft.rng.usize(1..=2));

        let main = draft.base("base", &apps[..first]);
        let mut roots = Vec::new();
        if draft.one_in(12) {
            roots.push(main.folder);
        } else {
            let extra = draft
                .one_in(3)
                .then(|| draft.base("platform", &apps[first..first + second]));
            let shared = if draft.one_in(4) {
                draft.overlay("common", &[&main])
            } else {
                main
            };
            let count = draft.any([1, 1, 2, 2, 3]);
            for name in &["prod", "staging", "dev"][..count] {
                let extra = extra.as_ref();
                let extra = extra.filter(|_| roots.is_empty() || draft.one_in(2));
                roots.push(draft.root(name, &shared, extra));
            }
        }

        if roots.len() > 1 && draft.one_in(5) {
            let file = draft.any([".gitignore", ".ignore"]);
            let hidden = draft.any(&roots);
            draft.files.insert(file.into(), format!("{hidden}/\n"));
        }
        // Only a run with a policy takes back what an earlier one wrote.
        if draft.one_in(3) || (draft.was_hardened && draft.one_in(2)) {
            draft.policy(apps[0]);
        }
        Self {
            files: draft.files,
            roots,
        }
    }

    pub(crate) fn has_policy(&self) -> bool {
        self.files.contains_key(POLICY)
    }

    pub(crate) fn sandbox(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        self.write_to(&sandbox.path(""));
        sandbox
    }

    pub(crate) fn write_to(&self, folder: &Path) {
        fs::create_dir_all(folder.join(".git")).unwrap();
        for (name, text) in &self.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }
}

/// A repository while it is being drawn.
struct Draft {
    rng: Rng,
    files: Files,
    /// It has only namespaces, prefixes, labels, images, replicas and generators.
    is_plain: bool,
    /// Its bases were hardened before there was any overlay.
    was_hardened: bool,
    names_given: u32,
}

impl Draft {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            is_plain: rng.u32(..3) == 0,
            was_hardened: rng.u32(..6) == 0,
            rng,
            files: Files::new(),
            names_given: 0,
        }
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    fn any<T>(&mut self, choices: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> T {
        self.rng.choice(choices).unwrap()
    }

    /// A name that nothing else in the repository has.
    fn unique(&mut self, stem: &str) -> String {
        self.names_given += 1;
        format!("{stem}-{}", self.names_given)
    }

    fn base(&mut self, folder: &str, apps: &[&'static str]) -> Output {
        let mut layer = Layer::new(self, folder);
        let namespace = layer.draft.one_in(5).then_some("store");
        for name in apps {
            app::add(&mut layer, name, namespace);
        }
        let count = layer.draft.any([0, 0, 0, 1]);
        layer.take_steps(count);
        layer.finish()
    }

    fn overlay(&mut self, folder: &str, inputs: &[&Output]) -> Output {
        self.layer_over(folder, inputs).finish()
    }

    fn root(&mut self, name: &str, shared: &Output, extra: Option<&Output>) -> String {
        let tenants = self.one_in(7).then(|| self.tenants(name, shared));
        let mut inputs = match &tenants {
            Some(tenants) => tenants.iter().collect(),
            None => vec![shared],
        };
        inputs.extend(extra);
        let mut layer = self.layer_over(&format!("overlays/{name}"), &inputs);
        if !layer.draft.is_plain && layer.draft.one_in(3) {
            layer.take_one_of(references::ROOT_STEPS);
        }
        layer.finish().folder
    }

    fn layer_over(&mut self, folder: &str, inputs: &[&Output]) -> Layer<'_> {
        let mut layer = Layer::new(self, folder);
        let is_legacy = !layer.draft.is_plain && layer.draft.one_in(8);
        for input in inputs {
            layer.take_in(if is_legacy { "bases" } else { "resources" }, input);
        }
        if !layer.draft.is_plain && layer.draft.one_in(4) {
            layer.add_component();
        }
        let count = layer.draft.rng.usize(1..=4);
        layer.take_steps(count);
        layer
    }

    /// Two copies of `shared` for one root, told apart by namespace or by prefix.
    fn tenants(&mut self, root: &str, shared: &Output) -> [Output; 2] {
        let (by_namespace, has_labels) = (self.one_in(2), self.one_in(2));
        ["blue", "green"].map(|tenant| {
            let mut layer = Layer::new(self, &format!("tenants/{root}-{tenant}"));
            layer.take_in("resources", shared);
            if by_namespace {
                layer.set("namespace", json!(tenant));
            } else {
                layer.set("namePrefix", json!(format!("{tenant}-")));
            }
            if has_labels {
                let labels = json!({"pairs": {"tenant": tenant}, "includeSelectors": true});
                layer.push("labels", labels);
            }
            Output {
                needs_its_namespace: by_namespace,
                ..layer.finish()
            }
        })
    }

    fn policy(&mut self, app: &str) {
        let target = json!({"name": format!(".*{app}.*")});
        let spec = self.any([
            json!({}),
            json!({"defaults": {"minReplicas": 3}}),
            json!({"defaults": {"minReplicas": 3, "budget": {"minAvailable": 2}}}),
            json!({"defaults": {"budget": {"minAvailable": 1}}}),
            json!({"defaults": {"spread": {"hostname": "hard", "method": "antiAffinity"}}}),
            json!({"defaults": {"role": "skip"}}),
            json!({"workloads": [{"target": target, "role": "skip"}]}),
            json!({"workloads": [{"target": target, "role": "singleton"}]}),
        ]);
        let policy = json!({
            "apiVersion": "ha-transform.dev/v1",
            "kind": "HighAvailability",
            "metadata": {"name": "ha"},
            "spec": spec,
        });
        self.files.insert(POLICY.into(), yaml(&policy));
    }
}

fn yaml(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap()
}
