//! The next best way to write a part that did not come out as meant: its value spelled otherwise,
//! then no value but a post-renderer or a budget beside the release, and then not at all.

use kustomize_krm::Value;

use super::probe;
use super::study::Study;
use super::verify::Piece;
use crate::kube::IntOrPercent;
use crate::policy::chart_map::{ChartBudget, ChartField, Quirk, WorkloadMap};
use crate::report::Part;
use crate::source::WriteBlocker;
use crate::source::helm::Store;

impl Study<'_> {
    pub(super) fn fall_back(&mut self, (wish, part): Piece<'_>, cause: String) {
        let subject = &mut self.subjects[wish.position];
        let has_values = wish.carried.values.iter().any(|(own, _)| *own == part);
        let last_resort = self.store.keeps_nulls().then_some(Value::Null);
        let has_another_way = has_values
            && weaken(&mut subject.map, part, last_resort)
            && (matches!(self.store, Store::Release) || probe::has_values(&subject.map, part));
        if !has_another_way {
            let remedy = "make the change by hand";
            subject
                .blockers
                .insert(part, WriteBlocker::Refused { cause, remedy });
        }
    }

    /// Gives whether the part was not blocked before.
    pub(super) fn block_for_want_of_a_value(&mut self, (wish, part): Piece<'_>) -> bool {
        let lacking = wish.carried.dropped.iter().filter(|own| own.0 == part);
        let blocker = match lacking.map(|(_, field)| field).collect::<Vec<_>>()[..] {
            [Some(ChartField::AntiAffinity)] => WriteBlocker::no_value_for("`affinity`"),
            [Some(ChartField::GracePeriod)] => {
                WriteBlocker::no_value_for("the grace period, which a sleep would use up")
            }
            _ => WriteBlocker::no_value(),
        };
        self.subjects[wish.position]
            .blockers
            .insert(part, blocker)
            .is_none()
    }
}

/// Gives whether the map had another way to offer, even if that is to do without a value.
/// `last_resort` is one more thing to try in place of a budget's default limit.
pub(in crate::run) fn weaken(
    map: &mut WorkloadMap,
    part: Part,
    last_resort: Option<Value>,
) -> bool {
    let has = |field| map.values.contains_key(&field);
    let quirk = match part {
        Part::Spread => has(ChartField::Spread).then_some(Quirk::OwnSelector),
        Part::Rollout => has(ChartField::MaxSurge).then_some(Quirk::ZeroAsText),
        Part::Budget => {
            map.budget = map
                .budget
                .take()
                .and_then(|own| weaker_budget(own, last_resort));
            return true;
        }
        Part::Replicas => return false,
        Part::Shutdown | Part::Failover => None,
    };
    if quirk.is_some_and(|own| map.quirks.insert(own)) {
        return true;
    }
    map.quirks.retain(|own| Some(*own) != quirk);
    map.values.retain(|field, _| field.part() != Some(part));
    map.lifecycles.retain(|_, _| part != Part::Shutdown);
    true
}

fn weaker_budget(mut budget: ChartBudget, last_resort: Option<Value>) -> Option<ChartBudget> {
    if let Some(position) = budget
        .takes
        .iter()
        .position(|own| own == ChartBudget::UNHEALTHY)
    {
        budget.takes.remove(position);
        return Some(budget);
    }
    let blanks: Vec<_> = ["".into(), 0.into()]
        .into_iter()
        .chain(last_resort)
        .collect();
    let next = blanks
        .iter()
        .position(|own| Some(own) == budget.unset.as_ref())
        .map_or(0, |own| own + 1);
    budget.unset = Some(blanks.get(next)?.clone());
    // A template may have a default that the values do not list.
    budget
        .default
        .min_available
        .get_or_insert(IntOrPercent::Int(1));
    Some(budget)
}
