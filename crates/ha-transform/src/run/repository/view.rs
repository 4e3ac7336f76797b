//! An environment's resources as they are judged.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use gitops_render::{Build, Environment, FunctionKind, Rendered};
use kustomize_krm::{Source, Value, is_namespaced};

use super::policies::{self, ChosenPolicy};
use super::{Job, Writing, judge, variables};
use crate::policy::{Mode, is_ours, runs_us};
use crate::report::{Error, Part};

/// A change to one of these bears on other workloads only through the labels of its pods.
pub(super) const RUN_PODS: [&str; 8] = [
    "CronJob",
    "DaemonSet",
    "Deployment",
    "HelmRelease",
    "Job",
    "Pod",
    "ReplicaSet",
    "StatefulSet",
];
/// No decision rests on these, and what a Kustomization or an Application deploys is in doubt itself.
const INERT: [&str; 8] = [
    "Application",
    "ApplicationSet",
    "Certificate",
    "ExternalSecret",
    "Kustomization",
    "PrometheusRule",
    "ServiceAccount",
    "ServiceMonitor",
];

pub(super) struct View {
    pub(super) documents: Vec<Document>,
    /// For each build.
    pub(super) policies: Vec<Rc<ChosenPolicy>>,
    pub(super) counts: BTreeMap<String, String>,
}

#[derive(Clone)]
pub(super) struct Document {
    /// Its position among the environment's builds.
    pub(super) build: usize,
    /// As the build gives it, but in the namespace that it is applied to.
    pub(super) rendered: Rendered,
    /// What is judged.
    pub(super) text: Arc<str>,
    /// The parts of the pattern that a step which was not carried out could bear on, and why.
    pub(super) doubt: Option<(&'static [Part], String)>,
    /// Whether its build runs this tool.
    pub(super) is_wired: bool,
}

impl View {
    pub(super) fn new(job: &Job<'_>, environment: &Environment) -> Result<Self, Error> {
        let policies = environment
            .builds
            .iter()
            .map(|build| job.policies.of_build(environment, build));
        let mut view = Self {
            documents: Vec::new(),
            policies: policies.collect::<Result<_, _>>()?,
            counts: variables::counts_of(environment),
        };
        // Two layers may apply the very same resource.
        let mut seen = HashSet::new();
        let builds = environment.builds.iter().enumerate();
        for (position, build) in builds.filter(|(_, build)| build.failure.is_none()) {
            let resources = build
                .resources
                .iter()
                .filter(|own| !is_ours(&own.reference));
            let documents = resources.map(|own| Document::new(position, build, own, &view.counts));
            let mut documents: Vec<_> = documents.collect();
            mark_doubts(build, &mut documents);
            if job.writing != Writing::Preview && !build.is_by_flux() {
                run_wired(build, &mut documents)?;
            }
            documents
                .retain(|own| seen.insert((own.rendered.reference.clone(), Arc::clone(&own.text))));
            view.documents.extend(documents);
        }
        Ok(view)
    }

    /// That of the first build comes first.
    pub(super) fn distinct_policies(&self) -> impl Iterator<Item = &Rc<ChosenPolicy>> {
        let mut seen = HashSet::new();
        self.policies
            .iter()
            .filter(move |own| seen.insert(Rc::as_ptr(own)))
    }
}

impl Document {
    fn new(
        position: usize,
        build: &Build,
        resource: &Rendered,
        counts: &BTreeMap<String, String>,
    ) -> Self {
        let mut document = Self {
            build: position,
            rendered: resource.clone(),
            text: Arc::clone(&resource.text),
            doubt: None,
            is_wired: false,
        };
        let reference = &mut document.rendered.reference;
        if reference.namespace.is_none() && is_namespaced(&reference.kind) {
            reference.namespace.clone_from(&build.default_namespace);
        }
        if let Some(value) = variables::restore(resource, counts) {
            document.set(&value);
        }
        document
    }

    pub(super) fn value(&self) -> Value {
        Value::parse(Source::new(&*self.text)).unwrap_or_default()
    }

    pub(super) fn set(&mut self, value: &Value) {
        self.text = value.to_yaml().into();
    }
}

fn mark_doubts(build: &Build, documents: &mut [Document]) {
    let mut plugins = build.functions.iter();
    let plugin = plugins.find(|own| own.kind == FunctionKind::Transformer && !runs_us(own));
    let of_plugin =
        plugin.map(|own| format!("{}, which is not run, could change it", own.reference));
    let reached = |has_kind: &dyn Fn(&str) -> bool| {
        let mut all = documents
            .iter()
            .map(|own| &own.rendered)
            .filter(|own| has_kind(&own.reference.kind));
        all.find_map(could_change)
    };
    let of_other = reached(&|kind| !RUN_PODS.contains(&kind) && !INERT.contains(&kind));
    let of_all = build.doubt.clone().or(of_plugin).or(of_other);
    let of_pods = reached(&|kind| RUN_PODS.contains(&kind));
    // If a step deletes one tenant's copy, kustomize points the references to it at another's.
    let place = |own: &Rendered| {
        own.origin
            .as_ref()
            .map(|at| (at.file.path.clone(), at.index))
    };
    let of_copies: HashMap<_, _> = (documents.iter().map(|own| &own.rendered))
        .filter_map(|own| Some((place(own)?, could_change(own)?)))
        .collect();
    for document in documents {
        let own =
            (document.rendered.doubt.as_ref()).map(|by| format!("a step of {by} could change it"));
        let of_copy = || of_copies.get(&place(&document.rendered)?).cloned();
        let whole = own
            .or_else(of_copy)
            .or(of_all.clone())
            .map(|why| (&Part::ALL[..], why));
        let has_pods = RUN_PODS.contains(&&*document.rendered.reference.kind);
        let of_neighbours = of_pods.clone().filter(|_| has_pods);
        document.doubt = whole.or(of_neighbours.map(|why| (&[Part::Budget][..], why)));
    }
}

fn could_change(resource: &Rendered) -> Option<String> {
    let by = resource.doubt.as_ref()?;
    Some(format!(
        "a step of {by} could change {}",
        resource.reference
    ))
}

/// One that a base or a Component lists runs on the finished build too, which is all there is.
fn run_wired(build: &Build, documents: &mut Vec<Document>) -> Result<(), Error> {
    let transformers = build
        .functions
        .iter()
        .filter(|own| own.kind == FunctionKind::Transformer);
    for function in transformers.filter(|own| runs_us(own)) {
        let policy = policies::of_function(function)?;
        if let Some(policy) = policy.filter(|own| own.mode() == Mode::Transform) {
            *documents = judge::transformed(build, std::mem::take(documents), &policy)?;
            for document in &mut *documents {
                document.is_wired = true;
            }
        }
    }
    Ok(())
}
