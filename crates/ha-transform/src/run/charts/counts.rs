//! Settling each workload's count before anything else, since a chart renders much by that.

use gitops_render::{Request, Schema};
use kustomize_krm::Value;

use super::probe::CountObstacle;
use super::render::{Id, Render, name_of};
use super::renderer::{Changes, SEVERAL};
use super::study::{Study, Subject};
use super::wishes::{CountWish, Wish, Wishes};
use crate::kube::{Limit, Variable};
use crate::policy::chart_map::{ChartField, ValuePath};
use crate::report::Part;

/// A count other than the author's that a workload is rendered with.
#[derive(Clone, PartialEq)]
pub(super) struct Scaling {
    count: u32,
    purpose: Purpose,
    changes: Changes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// The plan has that count.
    Planned,
    /// It is held, and may be safe at that count.
    Trial,
    /// It stays at one, but a variable or a person may raise it, and then it must not get two budgets.
    Supposed,
}

pub(super) fn limit_of(budget: &Value) -> Option<Limit> {
    let amount = |key| budget.at(["spec", key])?.read().ok();
    Limit::stated(amount("maxUnavailable"), amount("minAvailable"))
}

impl Study<'_> {
    /// Gives whether anything has changed.
    pub(super) fn settle_counts(&mut self, wishes: &Wishes) -> bool {
        let state = |own: &Subject| (own.scaling.clone(), own.fixed_count.clone());
        let before: Vec<_> = self.subjects.iter().map(state).collect();
        for wish in &wishes.workloads {
            self.settle_count(wish);
        }
        if self.subjects.iter().map(state).eq(before) {
            return false;
        }
        while let Err(faults) = self.rescale() {
            for (position, fact) in faults {
                self.subjects[position].give_up_count(&fact);
            }
        }
        self.update_manifests();
        true
    }

    /// What the counts that are being tried set.
    pub(super) fn scalings(&self) -> Changes {
        self.changes_of(|_| true)
    }

    /// What the counts set that are only supposed, and never written.
    pub(super) fn supposed(&self) -> Changes {
        self.changes_of(|own| own.purpose == Purpose::Supposed)
    }

    fn changes_of(&self, is_wanted: impl Fn(&Scaling) -> bool) -> Changes {
        let scalings = self.subjects.iter().filter_map(|own| own.scaling.as_ref());
        scalings
            .filter(|own| is_wanted(own))
            .flat_map(|own| own.changes.clone())
            .collect()
    }

    /// The value that sets its count or, if it has an autoscaler, that one's floor.
    fn count_value(&self, subject: &Subject) -> Option<ValuePath> {
        if self.base.is_autoscaled(&subject.id) {
            return subject.map.floor_value();
        }
        subject.map.values.get(&ChartField::Replicas).cloned()
    }

    fn settle_count(&mut self, wish: &Wish) {
        let value = self.count_value(&self.subjects[wish.position]);
        let user = self.renderer.user_values();
        let stated = value.as_ref().and_then(|own| own.get(&user)?.as_text());
        let is_variable = stated.and_then(Variable::parse).is_some();
        let subject = &mut self.subjects[wish.position];
        let floor = self.base.floor_of(&subject.id);
        let scaling = |count: u32, purpose| {
            let companions = wish.companions.iter().filter(|_| count > 1).cloned();
            let changes = companions.chain([(value.clone()?, count.into())]).collect();
            Some(Scaling {
                count,
                purpose,
                changes,
            })
        };
        let tried = subject.scaling.as_ref().map(|own| (own.purpose, own.count));
        match (&wish.count, tried) {
            (CountWish::Set(_), _) if value.is_none() && self.base.is_autoscaled(&subject.id) => {
                subject.fixed_count =
                    Some("its chart has no value for its autoscaler's minimum".into());
            }
            (CountWish::Set(_), _) if value.is_none() => {
                subject.fix_count(floor, &self.renderer.request);
            }
            (CountWish::Set(count), _) => subject.scaling = scaling(*count, Purpose::Planned),
            (CountWish::Held(fact, _), Some((Purpose::Planned, count))) => {
                subject.give_up_count(&format!("at {count} replicas {fact}"));
            }
            (other, Some((Purpose::Planned, _))) => {
                (subject.scaling, subject.was_tried) = (None, true);
                subject.fixed_count = Some(match other {
                    CountWish::Blocked(cause) => cause.clone(),
                    _ => "what its chart renders at that count would not run".into(),
                });
            }
            (_, Some((Purpose::Trial, _))) => (subject.scaling, subject.was_tried) = (None, true),

            (_, None) if subject.was_tried => {}
            (CountWish::Held(_, Some(count)), None) => {
                subject.scaling = scaling(*count, Purpose::Trial);
            }
            (CountWish::Blocked(_) | CountWish::Stays, None)
                if floor == Some(1) && (is_variable || wish.parts.contains(&Part::Budget)) =>
            {
                subject.scaling = scaling(SEVERAL, Purpose::Supposed);
            }
            _ => {}
        }
    }

    /// Fails with the workloads whose counts are to be given up, each with why.
    fn rescale(&mut self) -> Result<(), Vec<(usize, String)>> {
        let scaled = || {
            self.subjects
                .iter()
                .enumerate()
                .filter_map(|(position, own)| Some((position, own, own.scaling.as_ref()?)))
        };
        if scaled().next().is_none() {
            self.scaled = None;
            return Ok(());
        }
        let refusal =
            |own: &Scaling, message| format!("its chart refuses {} replicas: {message}", own.count);
        let render = self
            .renderer
            .render(&self.scalings(), Schema::Checked)
            .map_err(|message| {
                let alone = scaled().filter_map(|(position, _, own)| {
                    Some((
                        position,
                        refusal(
                            own,
                            self.renderer.render(&own.changes, Schema::Checked).err()?,
                        ),
                    ))
                });
                let alone: Vec<_> = alone.collect();
                let last = scaled().next_back().filter(|_| alone.is_empty());
                alone
                    .into_iter()
                    .chain(last.map(|(position, _, own)| (position, refusal(own, message))))
                    .collect::<Vec<_>>()
            })?;
        let faults = scaled().filter_map(|(position, subject, own)| {
            Some((position, self.fault_of(&subject.id, own.count, &render)?))
        });
        let mut faults: Vec<_> = faults.collect();
        if faults.is_empty() && render.workloads != self.base.workloads {
            let fact = "at another count its chart renders other workloads";
            faults.extend(
                scaled()
                    .next_back()
                    .map(|(position, ..)| (position, fact.to_owned())),
            );
        }
        if !faults.is_empty() {
            return Err(faults);
        }
        self.scaled = Some(render);
        Ok(())
    }

    fn fault_of(&self, id: &Id, count: u32, render: &Render) -> Option<String> {
        let Some(workload) = render
            .get(id)
            .filter(|_| render.floor_of(id) == Some(count))
        else {
            return Some(format!("its chart does not take a count of {count}"));
        };
        let mut new = render
            .budgets_of(workload)
            .filter(|own| self.base.get(&Id::of(own)).is_none());
        let blocking = new.find(|own| {
            limit_of(own).is_none_or(|limit| limit.evictions_allowed(count) == Some(0))
        })?;
        Some(format!(
            "at {count} replicas its chart adds the budget `{}`, which allows no eviction",
            name_of(blocking)
        ))
    }
}

impl Subject {
    /// It has no value of its own for its count, which is `floor`.
    fn fix_count(&mut self, floor: Option<u32>, request: &Request) {
        let or_a_step = if request.post_renderers.is_empty() {
            ""
        } else {
            " or its build"
        };
        let fact = match &self.count_obstacle {
            Some(CountObstacle::Shared(value)) => {
                self.hold_reason = None;
                self.fixed_count = Some(format!("`{value}` is also the count of another workload"));
                return;
            }
            Some(CountObstacle::Refused(message)) => {
                format!("its chart refuses another replica: {message}")
            }
            None => format!(
                "its chart{or_a_step} fixes its count at {}, and no value changes it",
                floor.unwrap_or(1)
            ),
        };
        self.hold_reason = (floor == Some(1)).then(|| fact.clone());
        self.fixed_count = Some(fact);
    }

    fn give_up_count(&mut self, fact: &str) {
        self.was_tried = true;
        match self.scaling.take() {
            Some(Scaling {
                purpose: Purpose::Supposed,
                ..
            })
            | None => {}
            Some(Scaling { count, .. }) => {
                self.fixed_count = Some(fact.to_owned());
                self.hold_reason = (count > 1).then(|| fact.to_owned());
            }
        }
    }
}
