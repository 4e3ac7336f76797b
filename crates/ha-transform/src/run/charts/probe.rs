//! Which value sets what: every likely one gets a number of its own, and one render shows where each lands.

use gitops_render::Schema;
use kustomize_krm::Value;

use super::candidates::{Finder, Sought};
use super::control::Control;
use super::render::{Id, Render, text, with_template};
use super::renderer::{Changes, Renderer, SEVERAL};
use crate::kube::{Count, WorkloadKind};
use crate::policy::chart_map::{ChartAutoscaler, ChartBudget, ChartField, WorkloadMap};
use crate::report::Part;

/// Low for a count, since a chart may make something for each replica.
const FIRST_COUNT: u32 = 11;
const FIRST_MARK: u32 = 1001;
/// How many counts are tried singly for a workload that none reached.
const MOST_RETRIES: usize = 4;

type Marked = (Control, u32);

pub(in crate::run) struct Probe<'p> {
    renderer: &'p Renderer<'p>,
    finder: Finder<'p>,
    base: &'p Render,
    /// What each trial starts from.
    given: Changes,
    /// For each of the base's workloads.
    pub(in crate::run) maps: Vec<WorkloadMap>,
    /// Likewise, why its count has no value of its own, where the chart has shown that.
    pub(super) count_obstacles: Vec<Option<CountObstacle>>,
}

#[derive(Clone)]
pub(super) enum CountObstacle {
    /// This value is also another workload's count.
    Shared(String),
    /// With the chart's message.
    Refused(String),
}

/// What a workload's map has before anything is tried.
pub(super) fn blank_map(id: &Id, render: &Render) -> WorkloadMap {
    let kind = match render.get(id).and_then(|own| own.text("kind")) {
        Some("StatefulSet") => WorkloadKind::StatefulSet,
        Some("Rollout") => WorkloadKind::Rollout,
        _ => WorkloadKind::Deployment,
    };
    WorkloadMap {
        name: id.name().to_owned(),
        kind,
        ..WorkloadMap::default()
    }
}

impl<'p> Probe<'p> {
    pub(in crate::run) fn new(
        renderer: &'p Renderer<'p>,
        base: &'p Render,
        given: Changes,
    ) -> Self {
        Self {
            renderer,
            finder: Finder::new(renderer),
            base,
            given,
            maps: base
                .workloads
                .iter()
                .map(|own| blank_map(own, base))
                .collect(),
            count_obstacles: vec![None; base.workloads.len()],
        }
    }

    /// Looks for the values that are `sought`. Guesses are only for what a workload `needs` and lacks.
    pub(in crate::run) fn search(&mut self, sought: Sought, needs: impl Fn(usize, Part) -> bool) {
        let is_lacking = |part| {
            (self.maps.iter().zip(0..)).any(|(map, own)| needs(own, part) && !has_values(map, part))
        };
        let mut controls = self.finder.controls(sought);
        controls.retain(|own| sought != Sought::Guessed || own.part().is_some_and(is_lacking));
        let (mut counts, mut others) = (FIRST_COUNT.., (FIRST_MARK..).step_by(2));
        let mark = |own: Control| {
            let mark = if own.part() == Some(Part::Replicas) {
                counts.next()
            } else {
                others.next()
            };
            Some((own, mark?))
        };
        let marked: Vec<_> = controls.into_iter().filter_map(mark).collect();
        self.try_all(&marked, &self.with_counts_raised(&self.given));
        if sought == Sought::Stated {
            (0..self.maps.len())
                .filter(|own| needs(*own, Part::Replicas))
                .for_each(|own| self.retry_count(own, &marked));
        }
    }

    /// A chart leaves the count out for as long as its autoscaler is on.
    pub(super) fn search_without_autoscaler(&mut self, position: usize) {
        let map = &self.maps[position];
        let Some(autoscaler) = map
            .autoscaler
            .as_ref()
            .filter(|_| !map.has_value(ChartField::Replicas))
        else {
            return;
        };
        let off = (autoscaler.value.join("enabled"), false.into());
        let given = [self.given.clone(), vec![off]].concat();
        let controls = self.finder.controls(Sought::Stated).into_iter();
        let counts = controls.filter(|own| matches!(own, Control::Field(ChartField::Replicas, _)));
        let marked: Vec<_> = counts.zip(FIRST_COUNT..).collect();
        self.try_all(&marked, &given);
    }

    /// Some budgets are rendered only for several replicas.
    fn with_counts_raised(&self, given: &Changes) -> Changes {
        let counts = self.maps.iter().flat_map(WorkloadMap::counts);
        let raised = counts.map(|own| (own, SEVERAL.into()));
        given.iter().cloned().chain(raised).collect()
    }

    /// It halves any batch that the chart refuses.
    fn try_all(&mut self, marked: &[Marked], given: &Changes) {
        if marked.is_empty() {
            return;
        }
        let changes = marked
            .iter()
            .flat_map(|(control, mark)| control.changes(*mark));
        let changes: Changes = given.iter().cloned().chain(changes).collect();
        match self.renderer.render(&changes, Schema::Skipped) {
            Ok(render) => marked.iter().for_each(|own| self.note(own, &render)),
            Err(_) if marked.len() == 1 => {}
            Err(_) => {
                // It is most often a count that is refused.
                let counts = marked.partition_point(|(own, _)| own.part() == Some(Part::Replicas));
                let is_mixed = (1..marked.len()).contains(&counts);
                let middle = if is_mixed { counts } else { marked.len() / 2 };
                let (first, second) = marked.split_at(middle);
                self.try_all(first, given);
                if is_mixed {
                    self.try_all(second, &self.with_counts_raised(given));
                } else {
                    self.try_all(second, given);
                }
            }
        }
    }

    /// A chart may cap a count, or refuse a large one, and take one more replica all the same.
    fn retry_count(&mut self, position: usize, tried: &[Marked]) {
        let Some(count) = self.base.floor_of(&self.base.workloads[position]) else {
            return;
        };
        let Some(one_more) = count.checked_add(1) else {
            return;
        };
        let is_open = |own: &Control| {
            let is_taken = self
                .maps
                .iter()
                .flat_map(WorkloadMap::counts)
                .any(|path| path == own.path());
            matches!(own, Control::Field(ChartField::Replicas, path) if !is_taken && self.finder.value(path).as_text() == Some(&count.to_string()))
        };
        let open = tried.iter().map(|(own, _)| own).filter(|own| is_open(own));
        for control in open.take(MOST_RETRIES).cloned().collect::<Vec<_>>() {
            if has_values(&self.maps[position], Part::Replicas)
                || self.count_obstacles[position].is_some()
            {
                return;
            }
            let changes = [self.given.clone(), control.changes(one_more)].concat();
            match self.renderer.render(&changes, Schema::Skipped) {
                Ok(render) => self.note(&(control, one_more), &render),
                Err(message) => {
                    self.count_obstacles[position] = Some(CountObstacle::Refused(message));
                }
            }
        }
    }

    /// A value is a workload's if it reaches that alone.
    fn note(&mut self, (control, mark): &Marked, render: &Render) {
        let is_new = |object: &&Value| {
            self.base
                .get(&Id::of(object))
                .is_none_or(|own| !lands(control, *mark, own, self.base))
        };
        let reached = render
            .pod_runners()
            .filter(|own| lands(control, *mark, own, render))
            .filter(is_new);
        let reached: Vec<_> = reached.collect();
        let position = |object: &Value| self.base.workloads.iter().position(|own| own.is(object));
        match reached[..] {
            [only] => {
                if let Some(position) = position(only) {
                    adopt(&mut self.maps[position], control, *mark, only, render);
                }
            }
            _ if control.part() == Some(Part::Replicas) => {
                for position in reached.into_iter().filter_map(position) {
                    self.count_obstacles[position] =
                        Some(CountObstacle::Shared(control.path().to_string()));
                }
            }
            _ => {}
        }
    }
}

pub(super) fn has_values(map: &WorkloadMap, part: Part) -> bool {
    let has = |field| map.has_value(field);
    match part {
        Part::Replicas => map.counts().next().is_some(),
        Part::Spread => has(ChartField::Spread),
        Part::Rollout => has(ChartField::Strategy),
        Part::Budget => map.can_set_budget(),
        Part::Failover => has(ChartField::Tolerations),
        Part::Shutdown => has(ChartField::Lifecycle) && has(ChartField::GracePeriod),
    }
}

fn has_mark(value: &Value, mark: u32) -> bool {
    let inside = value
        .items()
        .iter()
        .chain(value.entries().map(|(_, own)| own));
    let text = value.as_text().map(|own| own.trim_start_matches("probe"));
    text == Some(&mark.to_string()) || inside.into_iter().any(|own| has_mark(own, mark))
}

/// The containers whose lifecycle has the mark, by position and name.
fn marked_containers(object: &Value, mark: u32) -> Vec<(usize, &str)> {
    let containers = with_template(object)
        .at(ChartField::Lifecycle.keys())
        .into_iter()
        .flat_map(Value::items);
    let marked = containers
        .enumerate()
        .filter(|(_, own)| own.get("lifecycle").is_some_and(|own| has_mark(own, mark)));
    marked
        .map(|(position, own)| (position, text(own, &["name"])))
        .collect()
}

fn marked_budget<'r>(object: &'r Value, mark: u32, render: &'r Render) -> Option<&'r Value> {
    let mut specs = render.budgets_of(object).filter_map(|own| own.get("spec"));
    specs.find(|own| {
        own.get("maxUnavailable")
            .is_some_and(|own| has_mark(own, mark))
    })
}

fn is_marked(field: ChartField, mark: u32, object: &Value) -> bool {
    with_template(object)
        .at(field.keys())
        .is_some_and(|own| has_mark(own, mark))
}

fn is_floor(mark: u32, object: &Value, render: &Render) -> bool {
    (render.autoscalers_of(object))
        .any(|(own, key)| own.at(["spec", key]).is_some_and(|own| has_mark(own, mark)))
}

fn lands(control: &Control, mark: u32, object: &Value, render: &Render) -> bool {
    match control {
        Control::Field(ChartField::Strategy, _) | Control::Apart { .. } => {
            is_marked(ChartField::MaxSurge, mark, object)
                && is_marked(ChartField::MaxUnavailable, mark.saturating_add(1), object)
        }
        Control::Field(ChartField::Lifecycle, _) => !marked_containers(object, mark).is_empty(),
        Control::Field(ChartField::Replicas, _) if is_floor(mark, object, render) => true,
        Control::Field(field, _) => is_marked(*field, mark, object),
        Control::Floor(_) => is_floor(mark, object, render),
        Control::Budget(_) => marked_budget(object, mark, render).is_some(),
    }
}

/// The first value that is found for a field stays.
fn adopt(map: &mut WorkloadMap, control: &Control, mark: u32, object: &Value, render: &Render) {
    let has_rollout = has_values(map, Part::Rollout);
    match control.clone() {
        Control::Field(ChartField::Lifecycle, path) => match marked_containers(object, mark)[..] {
            [(0, _)] => _ = map.values.entry(ChartField::Lifecycle).or_insert(path),
            [(_, name)] => _ = map.lifecycles.entry(name.to_owned()).or_insert(path),
            _ => {}
        },
        Control::Field(ChartField::Strategy, _) | Control::Apart { .. } if has_rollout => {}
        Control::Field(ChartField::Replicas, path) => {
            if is_floor(mark, object, render) {
                map.count_as_floor.get_or_insert(path.clone());
            }
            if is_marked(ChartField::Replicas, mark, object) {
                map.values.entry(ChartField::Replicas).or_insert(path);
            }
        }
        Control::Field(field, path) => _ = map.values.entry(field).or_insert(path),
        Control::Apart {
            kind,
            surge,
            unavailable,
        } => {
            let paths =
                ChartField::STRATEGY_APART
                    .into_iter()
                    .zip([kind, Some(surge), Some(unavailable)]);
            map.values
                .extend(paths.filter_map(|(field, path)| Some((field, path?))));
        }
        Control::Floor(path) => {
            map.autoscaler.get_or_insert(ChartAutoscaler {
                value: path.parent(),
                floor: Some(path.last().to_owned()).filter(|own| own != "minReplicas"),
                enabled: true,
                min_replicas: Count::Fixed(1),
                max_replicas: Count::Fixed(1),
            });
        }
        Control::Budget(mut budget) => {
            let passes = marked_budget(object, mark, render)
                .is_some_and(|own| own.get(ChartBudget::UNHEALTHY).is_some());
            budget
                .takes
                .retain(|own| passes || own != ChartBudget::UNHEALTHY);
            map.budget.get_or_insert(budget);
        }
    }
}
