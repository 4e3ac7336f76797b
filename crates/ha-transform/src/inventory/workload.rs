//! A workload as its author left it.

use std::borrow::Cow;

use foldhash::HashSet;
use kustomize_krm::{FieldError, Path, Resource, Value};
use serde::Deserialize;
use smallvec::SmallVec;

use super::peers::Peers;
use super::pods::PodController;
use super::{
    ApiAccess, ApiExtension, Autoscaler, Delegate, Generated, Routing, SharedVolume,
    VerticalAutoscaler, brings_requests, with_setter,
};
use crate::kube::pod::{self, AffinityTerm, PodSpec, Strength};
use crate::kube::{
    Count, Label, Labels, REVISION, ROLLOUT_REVISION, Scale, Selector, Strategy, WorkloadKind,
    network_policy, served,
};
use crate::policy::{Annotations, Entry, Identity, Policy, Settings};
use crate::record::{Draft, ManagedField, Recorded};
use crate::source::{Declaration, Scope, WriteBlockers};

pub(crate) struct Workload<'m> {
    /// As it would be deployed.
    pub(crate) resource: Resource<'m>,
    pub(crate) kind: WorkloadKind,
    pub(crate) delegate: Option<Delegate<'m>>,
    pub(crate) declaration: Declaration<'m>,
    pub(crate) blockers: WriteBlockers,
    pub(crate) annotations: Annotations,
    /// Why it must not be changed, if that is so.
    pub(crate) off_limits: Option<&'static str>,
    pub(crate) recorded: Recorded,
    /// The fields of an earlier run that stay as they are.
    kept: Vec<ManagedField>,
    /// The fields of an earlier run that are put back as the author had them.
    pub(crate) set_aside: Vec<ManagedField>,

    pub(crate) replicas: Option<Count>,
    pub(crate) selector: Selector,
    pub(crate) strategy: Strategy,
    pub(crate) labels: Labels,
    pub(crate) pod: PodSpec,

    pub(crate) autoscalers: Vec<Autoscaler<'m>>,
    /// One that misses its target, and was probably meant for this workload.
    pub(crate) stray_autoscaler: Option<Resource<'m>>,
    /// The Rollout whose `replicas` stands in for its own.
    pub(crate) count_owner: Option<Autoscaler<'m>>,
    /// Positions in the inventory's budgets.
    pub(super) budgets: Vec<usize>,
    pub(crate) generated_budget: Option<Generated<'m>>,
    /// A generated one that must go, since an operator overwrites or deletes whatever has its name.
    pub(crate) displaced_budget: Option<Resource<'m>>,
    /// The name that a budget generated for it has, or would have.
    pub(crate) budget_name: String,
    /// The NetworkPolicy that an earlier run generated for it, unless a person has edited that.
    pub(crate) peer_policy: Option<Resource<'m>>,
    pub(crate) peer_policy_name: String,
    pub(crate) services: Vec<Resource<'m>>,
    /// How many pods of other workloads with the same image stand behind one of its Services.
    pub(crate) service_mates: u32,
    pub(crate) peers: Peers<'m>,
    pub(crate) api_extensions: Vec<ApiExtension<'m>>,
    pub(crate) routing: Routing<'m>,
    pub(crate) volumes: Vec<SharedVolume<'m>>,
    pub(crate) vertical_autoscaler: Option<VerticalAutoscaler<'m>>,
    /// A VerticalPodAutoscaler that sets its requests, whether or not it evicts.
    pub(crate) resizer: Option<Resource<'m>>,
    pub(crate) api_access: Option<Box<ApiAccess<'m>>>,
    /// Whether it has a ServiceAccount of its own that nothing in the input binds.
    pub(crate) has_unseen_access: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    replicas: Option<Count>,
    strategy: Strategy,
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template {
    metadata: Metadata,
    spec: PodSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    labels: Labels,
}

fn authored<'v>(resource: Resource<'_>, manifest: &'v Value) -> Cow<'v, Value> {
    let mut manifest = Cow::Borrowed(manifest);
    if served::is_served(resource) {
        served::drop_defaults(resource, manifest.to_mut());
    }
    manifest
}

impl<'m> Workload<'m> {
    pub(super) fn read(
        declaration: Declaration<'m>,
        kind: WorkloadKind,
        delegate: Option<Delegate<'m>>,
        scope: &Scope<'m>,
    ) -> Result<Self, FieldError> {
        let resource = declaration.deployed();
        let mut annotations = Annotations::read(resource)?;
        if let Some(Delegate::Rollout(rollout)) = delegate {
            let elsewhere =
                |error: FieldError| FieldError::new(Path::default(), format!("{rollout}: {error}"));
            annotations = annotations.under(&Annotations::read(rollout).map_err(elsewhere)?);
        }
        let selector_path = Path::new(["spec", "selector"]);
        let selector: Selector = (resource.get(&["spec", "selector"]).read())
            .map_err(|error| FieldError::new(selector_path.clone(), error.to_string()))?;

        let off_limits = declaration.off_limits(scope);
        let patched = declaration.patched(scope);
        let recorded = match off_limits {
            Some(_) => Recorded::Keep,
            None => declaration.recorded(&annotations, &selector, &patched.blockers, scope),
        };
        let draft = Draft::open(resource, recorded, &selector)?;
        let Spec {
            replicas,
            strategy,
            template,
        } = authored(resource, draft.value()).read::<Manifest>()?.spec;
        let replicas_path = Path::new(["spec", "replicas"]);
        if let (Some(Count::Fixed(_)), Some(Value::String(text))) =
            (&replicas, draft.get(&ManagedField::Replicas))
        {
            return Err(FieldError::new(
                replicas_path,
                format!("\"{text}\" is a string; remove its quotes"),
            ));
        }
        let workload = Self {
            resource,
            kind,
            delegate,
            declaration,
            blockers: patched.blockers,
            annotations,
            off_limits,
            recorded,
            kept: draft
                .kept()
                .chain(declaration.kept_elsewhere())
                .cloned()
                .collect(),
            set_aside: draft.set_aside().cloned().collect(),
            replicas: patched
                .replicas
                .or(replicas)
                .map(|count| with_setter(scope.policy.resolve(count), declaration, &replicas_path)),
            selector,
            strategy,
            labels: template.metadata.labels,
            pod: template.spec,
            autoscalers: Vec::new(),
            stray_autoscaler: None,
            count_owner: None,
            budgets: Vec::new(),
            generated_budget: None,
            displaced_budget: None,
            budget_name: String::new(),
            peer_policy: None,
            peer_policy_name: String::new(),
            services: Vec::new(),
            service_mates: 0,
            peers: Peers::default(),
            api_extensions: Vec::new(),
            routing: Routing::default(),
            volumes: Vec::new(),
            vertical_autoscaler: None,
            resizer: None,
            api_access: None,
            has_unseen_access: false,
        };
        workload.validate(selector_path)?;
        Ok(workload)
    }

    /// A fragment, such as a kustomize patch, fails here.
    fn validate(&self, selector: Path) -> Result<(), FieldError> {
        let containers = pod::spec_path().key("containers");
        let mut names = HashSet::default();
        let (path, message) = if self.resource.name().is_empty() {
            (Path::new(["metadata", "name"]), "missing")
        } else if self.selector.is_empty() {
            (selector, "missing or empty")
        } else if !self.is_selected_by(&self.selector) {
            (selector, "it does not match the labels of the pod template")
        } else if self.pod.containers.is_empty() {
            (containers, "missing or empty")
        } else if !self
            .pod
            .containers
            .iter()
            .all(|c| !c.name.is_empty() && names.insert(&c.name))
        {
            (containers, "each container needs a name of its own")
        } else {
            return Ok(());
        };
        Err(FieldError::new(path, message))
    }

    pub(crate) fn is_selected_by(&self, selector: &Selector) -> bool {
        let open = |key: &str| self.declaration.operated()?.open_label(key);
        let added = |key: &str| {
            Some(PodController::of(self.declaration, self.delegate)?.label(self.resource, key))
        };
        selector.matches(|key| match self.labels.get(key) {
            Some(value) => Label::Is(value),
            None => open(key).or_else(|| added(key)).unwrap_or(Label::Absent),
        })
    }

    /// The Rollout that runs its pods: itself, or one that refers to it.
    pub(crate) fn rollout(&self) -> Option<Resource<'m>> {
        match (self.kind, self.delegate) {
            (WorkloadKind::Rollout, _) => Some(self.resource),
            (_, Some(Delegate::Rollout(rollout))) => Some(rollout),
            _ => None,
        }
    }

    pub(crate) fn settings<'a>(&'a self, policy: &'a Policy) -> Settings<'a> {
        let entries = self.entries(policy).into_iter().map(|(_, entry)| entry);
        Settings::new(policy, &self.annotations, entries)
    }

    /// The entries whose targets match it, in order and with their positions.
    pub(crate) fn entries<'p>(&self, policy: &'p Policy) -> Vec<(usize, &'p Entry)> {
        let (written, rollout) = (self.declaration.written(), self.rollout());
        let mut resources: SmallVec<[_; 3]> = self.identities().collect();
        let applied = self.declaration.applied();
        resources.extend(
            [applied, written]
                .into_iter()
                .filter(|own| *own != self.resource),
        );
        let identity = Identity {
            resources: &resources,
            release_name: self.declaration.release_name(),
        };
        let mut entries = policy.matching_entries(&identity, |target| {
            self.declaration.is_target(target) || rollout.is_some_and(|own| target.matches(own))
        });
        // A database often has its application's name, and what is declared for that is not for it.
        if self
            .declaration
            .operated()
            .is_some_and(|own| own.outline().is_guarded())
        {
            entries.retain(|(_, own)| !own.declares_copies() || own.target.names_type_of(applied));
        }
        entries
    }

    /// What targets and references may know it by.
    pub(crate) fn identities(&self) -> impl Iterator<Item = Resource<'m>> + Clone + use<'m> {
        let rollout = self.rollout().filter(|rollout| *rollout != self.resource);
        [self.resource].into_iter().chain(rollout)
    }

    /// The label that tells the pods of one revision from those of another. A StatefulSet replaces
    /// each pod in place: its old and new pods are members alike, and telling them apart would let
    /// a new one join an old one on its node.
    pub(crate) fn revision_label(&self) -> Option<&'static str> {
        match self.kind {
            WorkloadKind::StatefulSet | WorkloadKind::Custom => None,
            _ => Some(self.rollout().map_or(REVISION, |_| ROLLOUT_REVISION)),
        }
    }

    /// The replicas that it runs as its author wrote it.
    pub(crate) fn scale(&self) -> Scale {
        let owned = self
            .count_owner
            .as_ref()
            .map(|owner| owner.scale.floor.clone());
        let stated = owned.or(self.replicas.clone()).unwrap_or(Count::Fixed(1));
        match self.autoscalers.as_slice() {
            [] => Scale::exactly(stated),
            [only] if stated.resolved() == Some(0) && !only.kind.starts_from_zero() => {
                Scale::exactly(stated)
            }
            [only] => only.scale.clone(),
            _ => Scale::unknown(),
        }
    }

    /// In a running cluster, the count that it has now, whoever set that.
    pub(crate) fn present_count(&self) -> Option<u32> {
        let holder = self.rollout().unwrap_or(self.resource);
        holder.text(&["spec", "replicas"])?.parse().ok()
    }

    /// The terms of its anti-affinity that are against its own pods.
    pub(crate) fn self_avoidance(&self) -> impl Iterator<Item = (Strength, &AffinityTerm)> {
        self.pod.anti_affinity().filter(|(_, term)| {
            let is_here =
                |namespace: &String| self.resource.namespace().is_none_or(|own| own == namespace);
            let covers_namespace = term.namespaces.is_empty()
                || term.namespace_selector.is_some()
                || term.namespaces.iter().any(is_here);
            covers_namespace
                && term
                    .label_selector
                    .as_ref()
                    .is_some_and(|s| self.is_selected_by(s))
        })
    }

    /// Whether an earlier run made it a singleton.
    pub(crate) fn is_pinned(&self) -> bool {
        self.set_aside.contains(&ManagedField::Role)
    }

    /// The ports on its pods that its Services name by number.
    pub(crate) fn service_ports(&self) -> impl Iterator<Item = network_policy::Port> {
        let ports = self
            .services
            .iter()
            .flat_map(|service| service.get(&["spec", "ports"]).items().to_vec());
        ports.filter_map(|port| {
            let text = |key| port.text(key);
            let number = text("targetPort").or(text("port"))?.parse().ok()?;
            Some(network_policy::Port::new(
                number,
                text("protocol").unwrap_or_default(),
                text("name").unwrap_or_default(),
            ))
        })
    }

    /// Whether a Service brings it requests other than those for its metrics and health.
    pub(crate) fn is_called(&self) -> bool {
        (self.services.iter()).any(|service| brings_requests(*service, &self.pod))
    }

    /// What to call its autoscaler or its budget. An operator's own has no name that is known.
    pub(crate) fn name_for(&self, resource: Resource<'m>) -> String {
        match (self.declaration.operated(), resource.kind()) {
            (Some(own), "PodDisruptionBudget") if own.is_made_by_operator(resource) => {
                "its operator's budget".into()
            }
            (Some(own), _) if own.is_made_by_operator(resource) => "its own autoscaler".into(),
            _ => resource.to_string(),
        }
    }

    pub(crate) fn pod_annotation(&self, key: &str) -> Option<&'m str> {
        (self.resource).text(&["spec", "template", "metadata", "annotations", key])
    }

    pub(crate) fn keeps(&self, is_concerned: impl Fn(&ManagedField) -> bool) -> bool {
        self.kept.iter().any(is_concerned)
    }

    /// Whether its count is one that an earlier run wrote, and that stays.
    pub(crate) fn keeps_count(&self) -> bool {
        let mut owners = self.autoscalers.iter().chain(&self.count_owner);
        self.kept.contains(&ManagedField::Replicas) || owners.any(|owner| owner.keeps_floor)
    }

    /// Whether a `# kpt-set:` comment controls this field.
    pub(crate) fn has_setter(&self, field: &Path) -> bool {
        self.declaration.has_setter(field)
    }
}
