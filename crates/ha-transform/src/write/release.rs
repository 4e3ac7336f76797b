//! Carries the plans of a release's workloads into its values and post-renderers.

use std::collections::BTreeSet;

use kustomize_krm::{Error, Value};

use super::{Rewrite, Written, fields, manifest};
use crate::inventory::Workload;
use crate::kube::{Limit, Selector};
use crate::plan::{Intent, Plan};
use crate::policy::chart_map::{ChartBudget, ChartField, ValuePath};
use crate::policy::{Method, SINGLETONS};
use crate::record::{Draft, ManagedField, OUR_PATCH, Recorded, WriteEffect};
use crate::report::Role;
use crate::source::Declaration;
use crate::source::helm::{InRelease, Release};

/// One for each plan. The first has the edit to the release itself.
pub(super) fn write<'m>(
    release: &Release<'m>,
    plans: &[Plan<'_, 'm>],
) -> Result<Vec<Written<'m>>, Error> {
    let (resource, no_selector) = (release.resource, Selector::default());
    let mut draft = Draft::open(resource, release.recorded, &no_selector)
        .map_err(|error| resource.locate(&error))?;
    let patch_effect = if draft
        .set_aside()
        .any(|field| *field == ManagedField::PostRenderer)
    {
        WriteEffect::Repeat
    } else {
        WriteEffect::New
    };
    let (mut all, mut patches) = (Vec::new(), Vec::new());
    let mut singletons: BTreeSet<_> = release.singletons().map(str::to_owned).collect();
    for plan in plans {
        let workload = plan.subject.workload;
        let Declaration::HelmValues(in_release) = workload.declaration else {
            continue;
        };
        let mut writer = ValuesWriter {
            in_release,
            workload,
            draft: &mut draft,
            patch: Value::Null,
            patch_effect,
        };
        let (own, others): (Vec<_>, Vec<_>) =
            plan.intents().partition(|intent| writer.takes(intent));
        let end_state = end_state(workload, &own);
        let mut written = manifest::write(plan, others)?;
        for intent in own {
            let effect = match intent {
                Intent::Pin if singletons.insert(in_release.workload.name.clone()) => {
                    WriteEffect::New
                }
                intent => writer.write_intent(intent, &end_state),
            };
            written
                .new
                .extend((effect == WriteEffect::New).then(|| intent.clone()));
        }
        patches.extend(writer.into_patch());
        all.push(written);
    }
    if !patches.is_empty() {
        draft.set(
            ManagedField::PostRenderer,
            Some(Value::mapping([(
                "kustomize",
                Value::mapping([("patches", patches.into())]),
            )])),
        );
    }
    if singletons.len() > release.singletons().count() {
        draft.annotate(SINGLETONS, Vec::from_iter(singletons).join(","));
    }
    if release.recorded == Recorded::SET_ASIDE
        && plans
            .iter()
            .all(|plan| plan.subject.judgement.role == Role::Skip)
    {
        draft.forget();
    }
    if let Some(first) = all.first_mut() {
        first.revisions.extend(
            draft
                .revisions()
                .into_iter()
                .map(|revision| (resource, revision)),
        );
        first
            .rewrites
            .push(Rewrite::Replace(resource, draft.into_value()));
    }
    Ok(all)
}

/// The synthetic manifest as it would be after these intents.
fn end_state(workload: &Workload<'_>, intents: &[&Intent<'_>]) -> Value {
    let mut draft = Draft::new(workload.resource.value(), &workload.selector);
    for intent in intents.iter().filter(|intent| field_of(intent).is_some()) {
        for (field, value) in fields::assignments(intent, workload, &draft) {
            draft.set(field, value);
        }
    }
    draft.value().clone()
}

fn field_of(intent: &Intent<'_>) -> Option<ChartField> {
    Some(match intent {
        Intent::SetReplicas(_) => ChartField::Replicas,
        Intent::Recreate | Intent::Roll(_) | Intent::FreePods(_) => ChartField::Strategy,
        Intent::Spread(spread) if spread.method == Method::AntiAffinity => ChartField::AntiAffinity,
        Intent::Spread(_) | Intent::SetSpreadStrength(..) | Intent::SpreadByRevision(..) => {
            ChartField::Spread
        }
        Intent::Sleep { .. } => ChartField::Lifecycle,
        Intent::SetGracePeriod(_) => ChartField::GracePeriod,
        Intent::SetFloor(_)
        | Intent::RemoveAutoscaler(_)
        | Intent::Pin
        | Intent::GenerateBudget(_)
        | Intent::SetLimit(..)
        | Intent::RemoveBudget(_)
        | Intent::AdmitPeers(_) => return None,
    })
}

struct ValuesWriter<'a, 'd, 'm> {
    in_release: InRelease<'m>,
    workload: &'a Workload<'m>,
    draft: &'a mut Draft<'d>,
    /// What no value carries, as a strategic merge patch.
    patch: Value,
    patch_effect: WriteEffect,
}

impl<'m> ValuesWriter<'_, '_, 'm> {
    /// The rest are for resources beside the release.
    fn takes(&self, intent: &Intent<'m>) -> bool {
        let resource = match intent {
            Intent::GenerateBudget(_) => return self.budget().is_some(),
            Intent::AdmitPeers(_) => return false,
            Intent::RemoveAutoscaler(resource) | Intent::RemoveBudget(resource) => *resource,
            other => fields::edited_resource(other, self.workload),
        };
        self.in_release.workload.deploys(resource)
    }

    fn budget(&self) -> Option<(&'m ChartBudget, &'m ValuePath)> {
        let budget = self.in_release.workload.map.budget.as_ref()?;
        Some((budget, budget.writable()?))
    }

    fn write_intent(&mut self, intent: &Intent<'_>, end_state: &Value) -> WriteEffect {
        let map = &self.in_release.workload.map;
        let autoscaler = |key| {
            map.autoscaler
                .iter()
                .map(move |autoscaler| autoscaler.value.join(key))
        };
        let mut values: Vec<(ValuePath, Option<Value>)> = match intent {
            Intent::SetFloor(count) => autoscaler("minReplicas")
                .map(|path| (path, Some(count.to_value())))
                .collect(),
            Intent::RemoveAutoscaler(_) => autoscaler("enabled")
                .map(|path| (path, Some(false.into())))
                .collect(),
            Intent::GenerateBudget(new) => {
                self.budget_values(&new.limit, new.evicts_unhealthy.then_some("AlwaysAllow"))
            }
            Intent::SetLimit(_, limit) => self.budget_values(limit, None),
            _ => Vec::new(),
        };
        if let Intent::SetReplicas(count) | Intent::SetFloor(count) = intent {
            let companions = map.companions.iter().filter(|_| count.fixed() != Some(1));
            values.extend(companions.map(|(path, value)| (path.clone(), Some(value.clone()))));
        }
        let effect = field_of(intent).map(|setting| self.set_field(setting, intent, end_state));
        let effects = values
            .into_iter()
            .map(|(path, value)| self.draft.set(ManagedField::Value(path), value));
        effects.chain(effect).max().unwrap_or(WriteEffect::Repeat)
    }

    fn set_field(
        &mut self,
        setting: ChartField,
        intent: &Intent<'_>,
        end_state: &Value,
    ) -> WriteEffect {
        let chart_workload = self.in_release.workload;
        let mut value = end_state.at(setting.keys()).cloned().unwrap_or_default();
        // A null in a HelmRelease is lost if an overlay patches that, but one in a patch is text.
        let needs_null =
            *intent == Intent::Recreate && self.workload.strategy.rolling_update.is_some();
        if needs_null {
            value.set(["rollingUpdate"], Value::Null);
        }
        if setting == ChartField::Lifecycle {
            let main = |key| {
                value
                    .items()
                    .first()
                    .and_then(|main| main.get(key))
                    .cloned()
                    .unwrap_or_default()
            };
            value = match chart_workload.map.values.get(&setting) {
                Some(_) => main("lifecycle"),
                None => vec![Value::mapping([
                    ("name", main("name")),
                    ("lifecycle", main("lifecycle")),
                ])]
                .into(),
            };
        }
        if let Some(path) = chart_workload
            .map
            .values
            .get(&setting)
            .filter(|_| !needs_null || !chart_workload.is_patchable)
        {
            let field = ManagedField::Value(path.clone());
            // Several intents may share a setting, and are as new as the first.
            let is_again = self.draft.get(&field) == Some(&value) && self.draft.is_new(&field);
            return if is_again {
                WriteEffect::New
            } else {
                self.draft.set(field, Some(value))
            };
        }
        self.patch.set(setting.keys(), value);
        self.patch_effect
    }

    fn budget_values(
        &self,
        limit: &Limit,
        unhealthy: Option<&str>,
    ) -> Vec<(ValuePath, Option<Value>)> {
        let Some((budget, path)) = self.budget() else {
            return Vec::new();
        };
        let other = if limit.key() == "minAvailable" {
            "maxUnavailable"
        } else {
            "minAvailable"
        };
        let unhealthy = unhealthy.zip(
            budget
                .takes
                .iter()
                .find(|key| *key == "unhealthyPodEvictionPolicy"),
        );
        let entries = [
            budget
                .switch
                .as_deref()
                .map(|switch| (switch, Some(true.into()))),
            Some((limit.key(), Some(limit.amount().to_value()))),
            Some((
                other,
                budget.unset.clone().filter(|_| budget.has_default(other)),
            )),
            unhealthy.map(|(policy, key)| (key.as_str(), Some(policy.into()))),
        ];
        entries
            .into_iter()
            .flatten()
            .map(|(key, value)| (path.join(key), value))
            .collect()
    }

    fn into_patch(self) -> Option<Value> {
        let spec = self.patch.get("spec")?.clone();
        let (kind, name) = (self.workload.resource.kind(), self.workload.resource.name());
        let body = Value::mapping([
            ("apiVersion", "apps/v1".into()),
            ("kind", kind.into()),
            ("metadata", Value::mapping([("name", name.into())])),
            ("spec", spec),
        ]);
        // With a target, a workload that the chart no longer has is no error.
        let target = Value::mapping([("kind", kind.into()), ("name", as_pattern(name).into())]);
        Some(Value::mapping([
            ("target", target),
            ("patch", format!("{OUR_PATCH}\n{}", body.to_yaml()).into()),
        ]))
    }
}

/// kustomize takes the name in a target for a regular expression.
fn as_pattern(name: &str) -> String {
    // Flux has to find a variable as it is written.
    if name.contains("${") {
        return name.to_owned();
    }
    let literal = |c: char| match c {
        '-' => c.to_string(),
        // Unlike a backslash, this means nothing to Flux's substitution.
        '.' => "[.]".to_owned(),
        _ => regex::escape(&c.to_string()),
    };
    name.chars().map(literal).collect()
}
