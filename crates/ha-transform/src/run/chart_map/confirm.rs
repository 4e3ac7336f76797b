//! Trying each value that was found with what a run would really write there. No later render will.

use kustomize_krm::{Source, Value};

use super::prober::{Prober, workload};
use crate::policy::chart_map::{ChartField, Quirk, WorkloadMap};
use crate::report::Part;
use crate::run::charts::{Render, differences, meaning, weaken};

/// Takes out of the map, or spells otherwise, each value that does not come out as it is written.
pub(super) fn run(map: &mut WorkloadMap, prober: &Prober<'_>, scaled: &Render) {
    map.lifecycles.clear();
    let Some(before) = workload(scaled, &map.name) else {
        return;
    };
    // A sleep must reach every container or none.
    if before
        .at(ChartField::Lifecycle.keys())
        .is_some_and(|own| own.items().len() > 1)
    {
        map.values.remove(&ChartField::Lifecycle);
    }
    for field in ChartField::written().filter(|own| *own != ChartField::Replicas) {
        let Some(part) = field.part() else { continue };
        while !comes_out(field, part, map, prober, before) {
            match field {
                ChartField::Spread | ChartField::Strategy => {
                    let other = map.values.get(&ChartField::AntiAffinity).cloned();
                    weaken(map, part, None);
                    map.values
                        .extend(other.map(|own| (ChartField::AntiAffinity, own)));
                }
                _ => _ = map.values.remove(&field),
            }
        }
    }
}

/// Whether the chart renders the field as it is given. True if the map has no value for it.
fn comes_out(
    field: ChartField,
    part: Part,
    map: &WorkloadMap,
    prober: &Prober<'_>,
    before: &Value,
) -> bool {
    let selector = before.at(["spec", "selector"]).unwrap_or(&Value::Null);
    let (value, mut wanted) = (sample(field, selector), before.clone());
    match (
        field,
        wanted.get_mut("spec").and_then(|own| {
            own.get_mut("template")?
                .get_mut("spec")?
                .get_mut("containers")
        }),
    ) {
        (ChartField::Lifecycle, Some(Value::Sequence(all))) => all
            .iter_mut()
            .for_each(|own| own.set(["lifecycle"], value.clone())),
        _ => wanted.set(field.keys(), value.clone()),
    }
    let spelled = |field: ChartField| match wanted.at(field.keys()).cloned().unwrap_or_default() {
        _ if field == ChartField::Lifecycle => value.clone(),
        own if own == 0.into() && map.quirks.contains(&Quirk::ZeroAsText) => "0".into(),
        Value::Sequence(mut all) if map.quirks.contains(&Quirk::OwnSelector) => {
            all.iter_mut()
                .filter_map(Value::as_mapping_mut)
                .for_each(|own| _ = own.remove("labelSelector"));
            all.into()
        }
        own => own,
    };
    let apart = ChartField::STRATEGY_APART
        .into_iter()
        .filter(|_| field == ChartField::Strategy);
    let changes = [field]
        .into_iter()
        .chain(apart)
        .filter_map(|own| Some((map.values.get(&own)?.to_string(), spelled(own))));
    let changes: Vec<_> = changes.collect();
    changes.is_empty()
        || prober.try_with(changes).is_some_and(|render| {
            // A chart may keep its own terms beside those that it is given.
            let is_of_note =
                |way: &String| field != ChartField::AntiAffinity || way.contains("preferred");
            let after = workload(&render, &map.name).filter(|_| render.ambiguous.is_empty());
            after.is_some_and(|own| {
                !differences(&meaning(part, &wanted), &meaning(part, own))
                    .iter()
                    .any(is_of_note)
            })
        })
}

fn sample(field: ChartField, selector: &Value) -> Value {
    let pods = format!(
        "labelSelector: {}, matchLabelKeys: [pod-template-hash]",
        serde_json::to_string(selector).unwrap_or_default()
    );
    let yaml = match field {
        ChartField::Spread => format!(
            "[{{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, {pods}}}]"
        ),
        ChartField::AntiAffinity => format!(
            "preferredDuringSchedulingIgnoredDuringExecution: [{{weight: 100, podAffinityTerm: {{topologyKey: zone, {pods}}}}}]"
        ),
        ChartField::Strategy => {
            "{type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}".into()
        }
        ChartField::Lifecycle => "preStop: {sleep: {seconds: 5}}".into(),
        ChartField::Tolerations => {
            "[{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]".into()
        }
        _ => "45".into(),
    };
    Value::parse(Source::new(yaml)).unwrap_or_default()
}
