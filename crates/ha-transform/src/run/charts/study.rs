//! All that the experiments on one release have shown so far, and the next one to make.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gitops_render::{Chart, Schema};
use kustomize_krm::Value;

use super::candidates::{Sought, is_count, likely};
use super::counts::Scaling;
use super::probe::{CountObstacle, Probe, blank_map};
use super::render::{Id, Render};
use super::renderer::Renderer;
use super::wishes::{CountWish, Wishes};
use super::{dead_values, view};
use crate::kube::Variable;
use crate::policy::Policy;
use crate::policy::chart_map::{ValuePath, WorkloadMap};
use crate::record::ManagedField;
use crate::report::Part;
use crate::source::helm::{Inspection, Release, Seen, SeenWorkload, Stated, Store};
use crate::source::{WriteBlocker, WriteBlockers};

/// What Helm is told where a release states no namespace.
pub(super) const NO_NAMESPACE: &str = "default";

pub(super) struct Study<'p> {
    pub(super) renderer: Renderer<'p>,
    /// The annotations by which its author says what is wanted of its workloads.
    pub(super) annotations: Vec<(&'static str, Value)>,
    pub(super) has_namespace: bool,
    pub(super) store: Store,
    /// The fields of an earlier run that stay as they are.
    kept: Vec<ManagedField>,
    /// As its author wrote it.
    pub(super) base: Render,
    /// At the counts that are being tried, if any are.
    pub(super) scaled: Option<Render>,
    pub(super) subjects: Vec<Subject>,
    failure: Option<String>,
    is_probed: bool,
    /// The last values that did what was meant.
    pub(super) verified: Option<Stated>,
    pub(super) seen: Seen,
}

/// One workload.
pub(super) struct Subject {
    pub(super) id: Id,
    pub(super) map: WorkloadMap,
    pub(super) scaling: Option<Scaling>,
    /// Whether another count has been tried and given up.
    pub(super) was_tried: bool,
    pub(super) count_obstacle: Option<CountObstacle>,
    pub(super) hold_reason: Option<String>,
    pub(super) fixed_count: Option<String>,
    pub(super) blockers: WriteBlockers,
}

impl<'p> Study<'p> {
    /// `served` has the kinds of each custom API of the cluster.
    pub(super) fn prepare(
        release: &Release<'_>,
        chart: Arc<dyn Chart>,
        policy: &'p Policy,
        served: &BTreeMap<String, BTreeSet<&str>>,
    ) -> Self {
        let installation = &release.installation;
        let mut request = installation.request.clone();
        let name = Some(release.name()).filter(|own| !own.contains('$'));
        name.unwrap_or(gitops_render::Release::UNNAMED)
            .clone_into(&mut request.release);
        request.namespace = installation
            .namespace
            .clone()
            .unwrap_or(NO_NAMESPACE.into());
        let stated_version = policy.stated_version().map(|own| format!("{own}.0"));
        request.kube_version = request.kube_version.or(stated_version);
        // The rest would only keep clusters from sharing a render.
        for (api, kinds) in served
            .iter()
            .filter(|(api, _)| chart.mentions(&format!("\"{api}")))
        {
            request.api_versions.push(api.clone());
            request
                .api_versions
                .extend(kinds.iter().map(|kind| format!("{api}/{kind}")));
        }
        Self {
            renderer: Renderer::new(
                chart,
                policy,
                request,
                installation.layers.clone(),
                release.stated.clone(),
            ),
            annotations: release.annotations_for(""),
            has_namespace: installation.namespace.is_some(),
            store: installation.store.clone(),
            kept: release.kept.clone(),
            base: Render::default(),
            scaled: None,
            subjects: Vec::new(),
            failure: None,
            is_probed: false,
            verified: None,
            seen: Seen::default(),
        }
    }

    pub(super) fn start(mut self) -> Self {
        let (unresolved, defaults) = (self.renderer.unresolved(), self.renderer.defaults());
        let is_a_switch = |path: &&ValuePath| {
            path.last() == "enabled"
                || path
                    .get(&defaults)
                    .is_some_and(|own| *own == true.into() || *own == false.into())
        };
        self.seen.doubt = (unresolved.iter().find(is_a_switch))
            .map(|own| format!("`{own}` is a switch whose value cannot be seen"));
        let mut rendered = self.renderer.render_first(Schema::Checked);
        let has_unseen = self.renderer.layers.unseen.is_some()
            || self.renderer.user_values().to_yaml().contains("${");
        if let Some(message) = rendered.as_ref().err().filter(|_| has_unseen) {
            self.seen.doubt = Some(format!(
                "its values cannot all be seen, and without them the chart says: {message}"
            ));
            self.renderer.request.schema = Schema::Skipped;
            rendered = self.renderer.render_first(Schema::Skipped);
        }
        match rendered {
            Ok(base) => self.base = base,
            Err(message) => self.failure = Some(message),
        }
        if self.kept.contains(&ManagedField::PostRenderer) {
            self.seen.lost_container = self.base.container_without_image();
        }
        let subject = |id: &Id| Subject {
            id: id.clone(),
            map: blank_map(id, &self.base),
            scaling: None,
            was_tried: false,
            count_obstacle: None,
            hold_reason: None,
            fixed_count: None,
            blockers: WriteBlockers::new(),
        };
        self.subjects = self.base.workloads.iter().map(subject).collect();
        self.update_manifests();
        self
    }

    pub(super) fn inspection(&self) -> Inspection {
        let chart = Arc::clone(&self.renderer.chart);
        if let Some(message) = &self.failure {
            return Inspection::Failed(chart, message.clone());
        }
        let mut seen = self.seen.clone();
        for (own, subject) in seen.workloads.iter_mut().zip(&self.subjects) {
            *own = SeenWorkload {
                map: Arc::new(subject.map.clone()),
                is_probed: self.is_probed,
                positions: std::mem::take(&mut own.positions),
                hold_reason: subject.hold_reason.clone(),
                fixed_count: subject.fixed_count.clone(),
                blockers: subject.blockers.clone(),
            };
        }
        Inspection::Rendered(chart, Arc::new(seen))
    }

    /// Gives whether it has learnt anything that the plans must be made again for.
    pub(super) fn advance(&mut self, wishes: &Wishes) -> bool {
        if self.failure.is_some() {
            return false;
        }
        if self.is_probed {
            return self.settle_counts(wishes) || self.verify(wishes);
        }
        let is_called_for = wishes.are_any()
            || self.may_have_raised_a_held_one(wishes)
            || self.has_variable_counts()
            || dead_values::are_likely(&self.renderer, &self.base);
        if is_called_for {
            self.probe(wishes);
        }
        is_called_for
    }

    /// Leaves it as it is, unless its edits have been verified.
    pub(super) fn give_up(&mut self, wishes: &Wishes) -> bool {
        if !self.advance(wishes) {
            return false;
        }
        self.seen.doubt = Some("no values were found that do just what is meant".into());
        true
    }

    fn may_have_raised_a_held_one(&self, wishes: &Wishes) -> bool {
        let mut held = wishes
            .workloads
            .iter()
            .filter(|own| matches!(own.count, CountWish::Held(..)));
        !self.kept.is_empty()
            && held.any(|own| self.base.floor_of(&self.subjects[own.position].id) > Some(1))
    }

    fn has_variable_counts(&self) -> bool {
        let values = self.renderer.user_values();
        let mut all = likely(&values).into_iter();
        all.any(|(path, value)| {
            is_count(path.last()) && value.as_text().and_then(Variable::parse).is_some()
        })
    }

    fn probe(&mut self, wishes: &Wishes) {
        let companions = wishes
            .workloads
            .iter()
            .flat_map(|own| own.companions.clone());
        let mut probe = Probe::new(&self.renderer, &self.base, companions.collect());
        for sought in [Sought::Stated, Sought::Guessed] {
            probe.search(sought, |position, part| wishes.needs(position, part));
        }
        for own in wishes
            .workloads
            .iter()
            .filter(|own| own.count == CountWish::Pin)
        {
            probe.search_without_autoscaler(own.position);
        }
        self.seen.dead_values = dead_values::find(&self.renderer, &self.base, &probe.maps);
        let found = probe.maps.into_iter().zip(probe.count_obstacles);
        for (subject, (map, count_obstacle)) in self.subjects.iter_mut().zip(found) {
            (subject.map, subject.count_obstacle) = (map, count_obstacle);
            // What is written under such a value would not be read.
            let budget = subject.map.budget.iter().flat_map(|own| {
                own.value.iter().flat_map(|path| {
                    own.switch
                        .iter()
                        .chain(&own.takes)
                        .map(|key| (Part::Budget, path.join(key)))
                })
            });
            let fields = subject
                .map
                .values
                .iter()
                .filter_map(|(field, path)| Some((field.part()?, path.clone())));
            let counts = subject.map.counts().map(|own| (Part::Replicas, own));
            for (part, path) in fields.chain(counts).chain(budget).collect::<Vec<_>>() {
                if let Some(holder) = self.renderer.layers.overrider(&path) {
                    let (cause, remedy) = (format!("{holder} sets `{path}`"), "change it there");
                    subject
                        .blockers
                        .insert(part, WriteBlocker::Refused { cause, remedy });
                }
            }
        }
        self.is_probed = true;
        self.update_manifests();
    }

    /// Rebuilds the manifests that are judged.
    pub(super) fn update_manifests(&mut self) {
        let (manifests, positions) = view::of(self);
        let workload = |positions| SeenWorkload {
            positions,
            ..SeenWorkload::default()
        };
        self.seen.manifests = manifests;
        self.seen.workloads = positions.into_iter().map(workload).collect();
    }
}
