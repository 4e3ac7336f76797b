//! One kustomization, and as much of what it builds as the next step must know to be valid.

use std::mem;

use serde_json::{Map, Value, json};

use super::{Draft, patches, plain, references, transformers, yaml};

/// Adds something to a kustomization. `None` means that it did not fit, and added nothing.
pub(super) type Step = fn(&mut Layer) -> Option<()>;

#[derive(Clone)]
pub(super) struct Workload {
    /// Its name in its own file, and the value of its `app` label.
    pub(super) app: &'static str,
    pub(super) kind: &'static str,
    /// Its name and namespace as the kustomization takes it in.
    pub(super) name: String,
    pub(super) namespace: Option<String>,
    /// What its file says, or null once a step may have changed that.
    pub(super) manifest: Value,
    /// The field and the entry that generate its settings.
    pub(super) generator: Option<(&'static str, Value)>,
    /// Something else has its name, so a target with no kind would reach that too.
    pub(super) has_namesake: bool,
    pub(super) has_copy: bool,
}

impl Workload {
    /// What a target or a replacement needs to select this one alone.
    pub(super) fn id(&self) -> Value {
        let mut id = self.metadata(&self.name);
        id["kind"] = json!(self.kind);
        id
    }

    /// For an object called `name` in the same namespace.
    pub(super) fn metadata(&self, name: &str) -> Value {
        match &self.namespace {
            Some(namespace) => json!({"name": name, "namespace": namespace}),
            None => json!({"name": name}),
        }
    }
}

/// What a finished kustomization hands to those that take it in.
pub(super) struct Output {
    pub(super) folder: String,
    pub(super) workloads: Vec<Workload>,
    /// In another namespace its objects would collide with their copies.
    pub(super) needs_its_namespace: bool,
}

pub(super) struct Layer<'a> {
    pub(super) draft: &'a mut Draft,
    pub(super) workloads: Vec<Workload>,
    pub(super) keeps_namespaces: bool,
    folder: String,
    fields: Map<String, Value>,
    /// The apps that a step is aimed at. With one step each, none can undo what another needs.
    taken: Vec<&'static str>,
}

impl<'a> Layer<'a> {
    pub(super) fn new(draft: &'a mut Draft, folder: &str) -> Self {
        Self {
            draft,
            workloads: Vec::new(),
            keeps_namespaces: false,
            folder: folder.to_owned(),
            fields: Map::new(),
            taken: Vec::new(),
        }
    }

    pub(super) fn set(&mut self, field: &str, value: Value) {
        self.fields.insert(field.to_owned(), value);
    }

    pub(super) fn push(&mut self, field: &str, entry: Value) {
        let list = self.fields.entry(field).or_insert_with(|| json!([]));
        list.as_array_mut().unwrap().push(entry);
    }

    pub(super) fn write(&mut self, name: &str, text: String) {
        let path = format!("{}/{name}", self.folder);
        self.draft.files.insert(path, text);
    }

    /// Writes `content` to a new file, and returns its name.
    pub(super) fn file(&mut self, stem: &str, content: &Value) -> Value {
        let name = format!("{}.yaml", self.draft.unique(stem));
        self.write(&name, yaml(content));
        json!(name)
    }

    pub(super) fn add_resource(&mut self, object: &Value) {
        let file = self.file(&object["kind"].as_str().unwrap().to_lowercase(), object);
        self.push("resources", file);
    }

    pub(super) fn take_in(&mut self, field: &str, input: &Output) {
        self.push(field, self.path_to(&input.folder));
        self.keeps_namespaces |= input.needs_its_namespace;
        for mut workload in input.workloads.iter().cloned() {
            for other in self.copies_of(workload.app) {
                (other.has_copy, workload.has_copy) = (true, true);
            }
            self.workloads.push(workload);
        }
    }

    /// Must come before this kustomization's own steps, as it does in a build.
    pub(super) fn add_component(&mut self) {
        let is_shared = self.draft.one_in(3);
        let folder = if is_shared {
            "components/logging".to_owned()
        } else {
            self.draft.unique("components/feature")
        };
        self.push("components", self.path_to(&folder));

        let mut component = Layer::new(self.draft, &folder);
        component.set("apiVersion", json!("kustomize.config.k8s.io/v1alpha1"));
        component.set("kind", json!("Component"));
        // kustomize refuses one that is empty, as it would be if no step fitted.
        component.set("metadata", json!({"name": "feature"}));
        component.workloads = mem::take(&mut self.workloads);
        component.keeps_namespaces = self.keeps_namespaces;
        if is_shared {
            patches::sidecar_for_all(&mut component);
        } else {
            component.take_steps(2);
        }
        self.workloads = component.finish().workloads;
    }

    pub(super) fn take_steps(&mut self, count: usize) {
        for _ in 0..count {
            let steps = match self.draft.rng.u32(..10) {
                _ if self.draft.is_plain => plain::STEPS,
                0..3 => plain::STEPS,
                3..7 => patches::STEPS,
                7 => references::STEPS,
                _ => transformers::STEPS,
            };
            self.take_one_of(steps);
        }
    }

    pub(super) fn take_one_of(&mut self, steps: &[Step]) {
        let mut steps = steps.to_vec();
        self.draft.rng.shuffle(&mut steps);
        steps.iter().find_map(|step| step(self));
    }

    pub(super) fn pick(&mut self) -> Option<Workload> {
        self.pick_where(|_| true)
    }

    /// A workload for one step to have to itself.
    pub(super) fn pick_where(&mut self, fits: impl Fn(&Workload) -> bool) -> Option<Workload> {
        let is_free = |workload: &&Workload| !self.taken.contains(&workload.app) && fits(workload);
        let free: Vec<_> = self.workloads.iter().filter(is_free).collect();
        let picked = self.draft.rng.choice(free)?.clone();
        self.taken.push(picked.app);
        for copy in self.copies_of(picked.app) {
            copy.manifest = Value::Null;
        }
        Some(picked)
    }

    pub(super) fn copies_of(&mut self, app: &str) -> impl Iterator<Item = &mut Workload> {
        self.workloads.iter_mut().filter(move |it| it.app == app)
    }

    /// Keeps later steps away from a workload that is gone, or changed beyond what is tracked.
    pub(super) fn retire(&mut self, workload: &Workload) {
        self.workloads.retain(|other| other.app != workload.app);
    }

    pub(super) fn finish(mut self) -> Output {
        let text = |field| self.fields.get(field).and_then(Value::as_str);
        let [prefix, suffix] = ["namePrefix", "nameSuffix"].map(|it| text(it).unwrap_or_default());
        for workload in &mut self.workloads {
            workload.name = format!("{prefix}{}{suffix}", workload.name);
            if let Some(namespace) = text("namespace") {
                workload.namespace = Some(namespace.to_owned());
            }
        }

        // Entries get added to and taken from these files, so they come in both styles.
        let kustomization = if self.draft.one_in(5) {
            let line = |(field, value)| format!("{field}: {value}\n");
            self.fields.iter().map(line).collect::<Vec<_>>().concat()
        } else {
            yaml(&json!(self.fields))
        };
        self.write("kustomization.yaml", kustomization);
        Output {
            folder: self.folder,
            workloads: self.workloads,
            needs_its_namespace: self.keeps_namespaces,
        }
    }

    fn path_to(&self, folder: &str) -> Value {
        json!("../".repeat(self.folder.split('/').count()) + folder)
    }
}
