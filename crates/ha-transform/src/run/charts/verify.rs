//! Whether the values that were written render to what was meant, and to nothing else.

use gitops_render::Schema;
use kustomize_krm::Value;

use super::counts::limit_of;
use super::render::{AUTOSCALERS, BUDGET, Id, Render, differences, protects, selects};
use super::renderer::Changes;
use super::study::Study;
use super::wishes::{CountWish, Wish, Wishes};
use crate::kube::Limit;
use crate::policy::chart_map::ChartField;
use crate::report::Part;
use crate::source::helm::Stated;

const DISTORTED: &str = "it would not come out of the chart as meant";

/// One part of one workload's plan.
pub(super) type Piece<'w> = (&'w Wish, Part);

impl Study<'_> {
    /// Gives whether anything has changed.
    pub(super) fn verify(&mut self, wishes: &Wishes) -> bool {
        let dropped = wishes.workloads.iter().flat_map(|own| {
            own.carried
                .dropped
                .iter()
                .map(move |(part, _)| (own, *part))
        });
        let newly_blocked = dropped.filter(|piece| self.block_for_want_of_a_value(*piece));
        if newly_blocked.count() > 0 {
            return true;
        }
        if wishes.wanted == wishes.present || self.verified.as_ref() == Some(&wishes.wanted) {
            return false;
        }
        match self.try_out(wishes) {
            Ok(render) => {
                self.verified = Some(wishes.wanted.clone());
                let restarted = self.restarted(wishes, &render);
                std::mem::replace(&mut self.seen.restarted, restarted) != self.seen.restarted
            }
            Err(faults) if faults.is_empty() => self
                .seen
                .doubt
                .replace("taking an earlier run's values back breaks its chart".into())
                .is_none(),
            Err(faults) => {
                for (piece, cause) in faults {
                    self.fall_back(piece, cause);
                }
                true
            }
        }
    }

    /// Fails with the pieces that went wrong, each with how.
    fn try_out<'w>(&self, wishes: &'w Wishes) -> Result<Render, Vec<(Piece<'w>, String)>> {
        let pieces = wishes.workloads.iter().flat_map(|own| {
            Part::ALL
                .into_iter()
                .filter(|part| own.is_carried(*part))
                .map(move |part| (own, part))
        });
        let pieces: Vec<_> = pieces.collect();
        let pins = pieces
            .iter()
            .filter(|(own, part)| own.count == CountWish::Pin && *part == Part::Replicas);
        let pinned = pins
            .clone()
            .flat_map(|piece| values_of(*piece, &wishes.wanted));
        let counts: Changes = self.scalings().into_iter().chain(pinned).collect();
        let expected = self.renderer.render(&counts, Schema::Checked);
        let expected = expected.map_err(|message| {
            pins.map(|own| (*own, refusal(&message)))
                .collect::<Vec<_>>()
        })?;

        let (supposed, wanted) = (self.supposed(), &wishes.wanted);
        let rendered = self
            .renderer
            .render_stated(wanted, &supposed, Schema::Checked);
        let missed = pieces.iter().filter(|piece| {
            rendered
                .as_ref()
                .is_ok_and(|own| !self.is_met(**piece, &expected, own))
        });
        let missed: Vec<_> = missed.map(|own| (*own, DISTORTED.to_owned())).collect();
        if !missed.is_empty() {
            return Err(missed);
        }
        let judge = |stated: &Stated| {
            let render = self
                .renderer
                .render_stated(stated, &supposed, Schema::Checked)
                .map_err(|own| refusal(&own))?;
            self.side_effect(wishes, &expected, &render)
                .map_or(Ok(()), Err)?;
            self.renderer
                .render_stated(stated, &[], Schema::Checked)
                .map_err(|own| refusal(&own))
        };
        judge(wanted).map_err(|cause| {
            let guilty = blame(&pieces, &cause, &|some| {
                judge(&self.with_only(some, wishes)).is_err()
            });
            guilty.into_iter().map(|own| (own, cause.clone())).collect()
        })
    }

    /// What the store would hold with the counts, and of the rest only these pieces.
    fn with_only(&self, pieces: &[Piece<'_>], wishes: &Wishes) -> Stated {
        let mut stated = self.renderer.stated.clone();
        let counts = wishes.workloads.iter().map(|own| (own, Part::Replicas));
        for (path, value) in counts
            .chain(pieces.iter().copied())
            .flat_map(|own| values_of(own, &wishes.wanted))
        {
            if value != Value::Null || path.get(&stated.values).is_some() {
                stated.values.set(path.keys(), value);
            }
        }
        if pieces
            .iter()
            .any(|(own, part)| own.carried.patched.contains(part))
        {
            stated
                .post_renderers
                .clone_from(&wishes.wanted.post_renderers);
        }
        stated
    }

    fn is_met(&self, (wish, part): Piece<'_>, expected: &Render, render: &Render) -> bool {
        let id = &self.subjects[wish.position].id;
        let Some(workload) = render.get(id) else {
            return false;
        };
        match (part, &wish.count) {
            (Part::Replicas, CountWish::Pin) => {
                render.floor_of(id) <= Some(1) && render.autoscalers_of(workload).next().is_none()
            }
            (Part::Replicas, _) => render.floor_of(id) == expected.floor_of(id),
            (Part::Budget, _) => has_sound_budget(workload, wish.carried.limit.as_ref(), render),
            _ => differences(
                &meaning(part, &wish.carried.end_state),
                &meaning(part, workload),
            )
            .is_empty(),
        }
    }

    /// What else has changed from the render that was `expected`. A checksum on a pod does not count.
    fn side_effect(&self, wishes: &Wishes, expected: &Render, render: &Render) -> Option<String> {
        let parts_of = |object: &Value| {
            let own = wishes
                .workloads
                .iter()
                .find(|own| self.subjects[own.position].id.is(object));
            Part::ALL
                .into_iter()
                .filter(move |part| own.is_some_and(|own| own.is_carried(*part)))
        };
        let is_planned = |object: &Value, within: &Render| match object.text("kind") {
            Some(BUDGET) => within
                .pod_runners()
                .any(|own| protects(object, own) && parts_of(own).any(|part| part == Part::Budget)),
            _ => false,
        };
        let is_changed = |before: &Value| {
            let id = Id::of(before);
            let Some(after) = render.get(&id) else {
                return true;
            };
            let is_judged = expected.pod_runners().any(|own| id.is(own))
                || [BUDGET, AUTOSCALERS[0].0, AUTOSCALERS[1].0]
                    .contains(&before.text("kind").unwrap_or_default());
            let is_of_note = |way: &str| {
                way.starts_with("/spec")
                    && !way.contains("/metadata/annotations")
                    && !parts_of(before).any(|part| is_of_part(way, part))
            };
            (is_judged && self.renderer.differ(&id, [before, after], is_of_note))
                || (render.ambiguous.contains(&id) && !expected.ambiguous.contains(&id))
        };
        let changed = expected
            .objects
            .iter()
            .filter(|own| !is_planned(own, expected))
            .find(|own| is_changed(own));
        let added = render
            .objects
            .iter()
            .find(|own| expected.get(&Id::of(own)).is_none() && !is_planned(own, render));
        let object = changed.or(added)?;
        Some(format!(
            "it would also change {} {}",
            object.text("kind")?,
            super::name_of(object)
        ))
    }

    /// The workloads whose pods the edits replace, though nothing in those was planned.
    fn restarted(&self, wishes: &Wishes, after: &Render) -> Vec<String> {
        let before = self
            .renderer
            .render_stated(&wishes.present, &[], Schema::Checked)
            .unwrap_or_default();
        let is_planned = |object: &Value| {
            let mut own = wishes
                .workloads
                .iter()
                .filter(|own| self.subjects[own.position].id.is(object));
            own.any(|own| {
                [Part::Replicas, Part::Spread, Part::Shutdown, Part::Failover]
                    .into_iter()
                    .any(|part| own.is_carried(part))
            })
        };
        // What is only taken back was once planned.
        let is_of_note = |way: &str| {
            way.starts_with("/spec/template")
                && ![Part::Spread, Part::Shutdown, Part::Failover]
                    .into_iter()
                    .any(|part| is_of_part(way, part))
        };
        let restarted = before
            .of_kind(&["DaemonSet", "Deployment", "Rollout", "StatefulSet"])
            .filter(|own| {
                let id = Id::of(own);
                !is_planned(own)
                    && after
                        .get(&id)
                        .is_some_and(|new| self.renderer.differ(&id, [own, new], is_of_note))
            });
        restarted
            .map(|own| super::name_of(own).to_owned())
            .collect()
    }
}

impl Wish {
    /// Whether it goes into the values or the post-renderer.
    fn is_carried(&self, part: Part) -> bool {
        self.carried.patched.contains(&part)
            || self.carried.values.iter().any(|(own, _)| *own == part)
    }
}

fn refusal(message: &str) -> String {
    format!("its chart refuses that: {message}")
}

/// Null stands for a value that is taken out.
fn values_of((wish, part): Piece<'_>, stated: &Stated) -> Changes {
    let own = wish.carried.values.iter().filter(|(own, _)| *own == part);
    own.map(|(_, path)| {
        (
            path.clone(),
            path.get(&stated.values).cloned().unwrap_or_default(),
        )
    })
    .collect()
}

/// The pieces that a message names, or else those that fail by themselves, or else the last.
fn blame<'w>(
    pieces: &[Piece<'w>],
    message: &str,
    fails: &dyn Fn(&[Piece<'w>]) -> bool,
) -> Vec<Piece<'w>> {
    fn halve<'w>(pieces: &[Piece<'w>], fails: &dyn Fn(&[Piece<'w>]) -> bool) -> Vec<Piece<'w>> {
        if pieces.len() < 2 {
            return pieces.to_vec();
        }
        let (first, second) = pieces.split_at(pieces.len() / 2);
        let guilty = if fails(first) { first } else { second };
        halve(guilty, fails)
    }
    let is_named = |(wish, part): &&Piece<'_>| {
        let mut values = wish.carried.values.iter().filter(|(own, _)| own == part);
        values.any(|(_, path)| {
            let pointer = |own: &crate::policy::chart_map::ValuePath| {
                format!("'/{}", own.keys().collect::<Vec<_>>().join("/"))
            };
            message.contains(&pointer(path))
                || (message.contains(&format!(
                    "{}'",
                    pointer(&path.parent()).trim_end_matches('/')
                )) && message.contains(&format!("'{}'", path.last())))
        })
    };
    let named: Vec<_> = pieces.iter().filter(is_named).copied().collect();
    let others: Vec<_> = pieces
        .iter()
        .filter(|(_, part)| *part != Part::Replicas)
        .copied()
        .collect();
    match (named.is_empty(), others.is_empty()) {
        (false, _) => named,
        (true, false) => halve(&others, fails),
        (true, true) => pieces.to_vec(),
    }
}

fn is_of_part(way: &str, part: Part) -> bool {
    let in_pod = way.strip_prefix("/spec/template/spec/").unwrap_or_default();
    match part {
        Part::Replicas => way == "/spec/replicas",
        Part::Spread => {
            in_pod.starts_with("topologySpreadConstraints") || in_pod.starts_with("affinity")
        }
        Part::Rollout => way.starts_with("/spec/strategy"),
        Part::Budget => false,
        Part::Failover => in_pod.starts_with("tolerations"),
        Part::Shutdown => {
            in_pod == "terminationGracePeriodSeconds"
                || (in_pod.starts_with("containers") && in_pod.contains("/lifecycle"))
        }
    }
}

/// The fields of a part, with each selector as whether it picks the workload's own pods.
pub(in crate::run) fn meaning(part: Part, workload: &Value) -> Value {
    fn judge_selectors(value: &mut Value, workload: &Value) {
        match value {
            Value::Mapping(fields) => fields.retain(|key, own| {
                if key == "labelSelector" {
                    *own = (!own.is_blank()
                        && own.entries().any(|(_, own)| !own.is_blank())
                        && selects(own, workload))
                    .into();
                }
                judge_selectors(own, workload);
                true
            }),
            Value::Sequence(items) => items
                .iter_mut()
                .for_each(|own| judge_selectors(own, workload)),
            _ => {}
        }
    }
    let field = |field: ChartField| workload.at(field.keys()).cloned().unwrap_or_default();
    let mut fields = match part {
        Part::Spread => {
            let mut constraints = field(ChartField::Spread).items().to_vec();
            constraints.sort_by_key(|own| own.text("topologyKey").map(str::to_owned));
            let affinity = workload.at(["spec", "template", "spec", "affinity"]);
            vec![constraints.into(), affinity.cloned().unwrap_or_default()]
        }
        Part::Rollout => {
            let is_recreate = field(ChartField::StrategyType) == "Recreate".into();
            vec![
                is_recreate.into(),
                field(ChartField::MaxSurge),
                field(ChartField::MaxUnavailable),
            ]
        }
        Part::Shutdown => {
            let hooks = field(ChartField::Lifecycle)
                .items()
                .iter()
                .map(|own| own.get("lifecycle").cloned().unwrap_or_default())
                .collect();
            vec![Value::Sequence(hooks), field(ChartField::GracePeriod)]
        }
        Part::Failover => field(ChartField::Tolerations).items().to_vec(),
        Part::Replicas | Part::Budget => Vec::new(),
    }
    .into();
    judge_selectors(&mut fields, workload);
    fields
}

/// Whether the workload has one budget, with this limit alone, which selects no other pods.
fn has_sound_budget(workload: &Value, limit: Option<&Limit>, render: &Render) -> bool {
    let [budget] = render.budgets_of(workload).collect::<Vec<_>>()[..] else {
        return false;
    };
    let stated = Limit::KEYS
        .into_iter()
        .filter_map(|key| budget.at(["spec", key]).filter(|own| **own != Value::Null));
    let as_rendered = limit.map(|own| own.amount().to_value());
    limit_of(budget).as_ref() == limit
        && stated.eq(as_rendered.iter())
        && budget.text("apiVersion") == Some("policy/v1")
        && render
            .pod_runners()
            .filter(|own| protects(budget, own))
            .count()
            == 1
}
