//! The parts of the pattern that a mapped release has no safe way to carry for one of its workloads.

use kustomize_krm::Value;

use super::release::{Release, Status};
use super::values::{Values, is_truthy};
use crate::kube::Limit;
use crate::policy::chart_map::{ChartField, Several, ValuePath, WorkloadMap};
use crate::report::Part;
use crate::source::patch::UNSEEN;
use crate::source::{WriteBlocker, WriteBlockers};

type Reasons = Vec<(Part, String)>;

/// `no_patch` is why a post-renderer cannot be used. Of several reasons for a part, the last is given.
pub(super) fn blockers(
    map: &WorkloadMap,
    release: &Release<'_>,
    status: &Status,
    no_patch: Option<&WriteBlocker>,
) -> WriteBlockers {
    let reasons = [
        without_a_selector(map, status),
        hook_conflicts(map, &release.values),
        displacing_globals(map, &release.values),
        budget_conflicts(map, release),
        opaque_values(map, &release.values),
        overridden(map, release),
    ];
    let reasons = reasons.into_iter().flatten();
    let mut blockers: WriteBlockers = (without_a_value(map)
        .filter_map(|part| Some((part, no_patch?.clone()))))
    .chain(reasons.map(|(part, why)| (part, WriteBlocker::Unwritable(why))))
    .chain(unknown_tolerations(map, &release.values))
    .collect();
    let installation = &release.installation;
    if let Some(blocker) = installation
        .no_budget_beside
        .clone()
        .filter(|_| !map.can_set_budget())
    {
        blockers.entry(Part::Budget).or_insert(blocker);
    }
    if let Some(blocker) = installation.edit_blocker(&release.stated.values) {
        blockers.extend(Part::ALL.map(|part| (part, blocker.clone())));
    }
    blockers
}

fn without_a_value(map: &WorkloadMap) -> impl Iterator<Item = Part> {
    let has_values = |part| ChartField::of(part).iter().all(|own| map.has_value(*own));
    Part::ALL.into_iter().filter(move |part| !has_values(*part))
}

/// A list that is written replaces the chart's own, unless the release's values already do.
fn unknown_tolerations(map: &WorkloadMap, values: &Values) -> Option<(Part, WriteBlocker)> {
    let field = ChartField::Tolerations;
    let stated = map.values.get(&field).and_then(|path| values.get(path));
    let blocker = WriteBlocker::Refused {
        cause: "its chart's map does not say which tolerations the chart gives it".into(),
        remedy: "give the chart with `--fetch` or `--charts`, or make the map again",
    };
    (!map.defaults.contains_key(&field) && !stated.is_some_and(is_truthy))
        .then_some((Part::Failover, blocker))
}

fn overridden(map: &WorkloadMap, release: &Release<'_>) -> Reasons {
    let reason = |(part, path): (Part, &ValuePath)| {
        let holder = release.installation.layers.overrider(path).filter(|_| {
            !release
                .values
                .get(path)
                .is_some_and(|own| is_opaque(own, part))
        })?;
        Some((part, format!("{holder} sets `{path}`")))
    };
    map.written().filter_map(reason).collect()
}

fn without_a_selector(map: &WorkloadMap, status: &Status) -> Reasons {
    let Status::Renamed(reason) = status else {
        return Vec::new();
    };
    let budget = (!map.can_set_budget()).then_some(Part::Budget);
    let parts = [Part::Spread].into_iter().chain(budget);
    parts.map(|part| (part, reason.cause.clone())).collect()
}

fn hook_conflicts(map: &WorkloadMap, values: &Values) -> Reasons {
    let has_hook = || {
        values
            .leaves()
            .iter()
            .any(|field| field.path.iter().any(|key| key == "preStop"))
    };
    let why = if !map.values.contains_key(&ChartField::Lifecycle) && has_hook() {
        "the values have a preStop hook"
    } else if map.containers.len() > 1 {
        // A patch for a container that the values have switched off would add one.
        "the chart decides which containers it has"
    } else {
        return Vec::new();
    };
    vec![(Part::Shutdown, why.to_owned())]
}

fn displacing_globals(map: &WorkloadMap, values: &Values) -> Reasons {
    let displacing = |(part, path): (Part, &ValuePath)| {
        let mut globals = path
            .keys()
            .map(|key| ValuePath::from(format!("global.{key}")));
        let global = globals.find(|global| values.get(global).is_some_and(is_truthy))?;
        Some((part, format!("`{path}` would take the place of `{global}`")))
    };
    map.written().filter_map(displacing).collect()
}

fn budget_conflicts(map: &WorkloadMap, release: &Release<'_>) -> Reasons {
    let values = &release.values;
    let limits = map
        .budget
        .iter()
        .flat_map(|budget| &budget.value)
        .flat_map(|path| Limit::KEYS.map(|key| path.join(key)));
    let mut stated = limits.filter(|limit| values.get(limit).is_some_and(is_truthy));
    let elsewhere = stated.find(|limit| limit.get(&release.stated.values).is_none());
    let mut reasons = Reasons::from_iter(
        elsewhere.map(|limit| (Part::Budget, format!("`{limit}` comes from elsewhere"))),
    );

    let is_budget = |value: &Value| {
        value.to_yaml().contains("kind: PodDisruptionBudget")
            || *value == "PodDisruptionBudget".into()
    };
    if values.leaves().iter().any(|field| is_budget(&field.value)) {
        reasons.push((Part::Budget, "the values have a budget of their own".into()));
        let comes_with_count = map.budget.as_ref().is_some_and(|budget| {
            budget.several != Several::Ignored && values.render_for_several(budget)
        });
        if comes_with_count {
            let why =
                "a second replica would switch on the chart's budget, beside the one in the values";
            reasons.push((Part::Replicas, why.into()));
        }
    }
    reasons
}

fn opaque_values(map: &WorkloadMap, values: &Values) -> Reasons {
    let is_a_field_of_strategy = |path| {
        ChartField::STRATEGY_APART
            .iter()
            .any(|own| map.values.get(own) == Some(path))
    };
    let opaque = map.written().filter(|(part, path)| {
        values
            .get(path)
            .is_some_and(|value| is_opaque(value, *part) && !is_a_field_of_strategy(*path))
    });
    opaque
        .map(|(part, path)| {
            (
                part,
                format!("`{path}` is a template, or comes from elsewhere"),
            )
        })
        .collect()
}

/// Whether what the chart makes of a value cannot be told from it.
pub(crate) fn is_opaque(value: &Value, part: Part) -> bool {
    let needs_structure = match part {
        Part::Spread | Part::Rollout | Part::Budget | Part::Failover => true,
        Part::Replicas | Part::Shutdown => false,
    };
    let is_text_for_structure =
        needs_structure && matches!(value, Value::String(_)) && is_truthy(value);
    let text = value.to_yaml();
    is_text_for_structure || text.contains("{{") || text.contains(UNSEEN)
}
