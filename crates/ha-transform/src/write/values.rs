//! Carries one workload's intents into its chart's values, or else into a patch for a post-renderer.

use kustomize_krm::Value;

use super::fields;
use super::release::in_release;
use crate::inventory::Workload;
use crate::kube::Limit;
use crate::plan::{Intent, Plan};
use crate::policy::Method;
use crate::policy::chart_map::{ChartBudget, ChartField, Quirk, ValuePath, WorkloadMap};
use crate::record::{Draft, OUR_PATCH, Recorded, WriteEffect};
use crate::report::Part;
use crate::source::helm::{ChartWorkload, Release, Stated};

/// What was written for a workload of a rendered release, which the next render has to bear out.
#[derive(Clone, Default)]
pub(crate) struct Carried {
    /// The workload as it is meant to be.
    pub(crate) end_state: Value,
    /// The limit that the chart's own budget is meant to have.
    pub(crate) limit: Option<Limit>,
    /// Each value that was written or taken out.
    pub(crate) values: Vec<(Part, ValuePath)>,
    /// The parts that went into the post-renderer.
    pub(crate) patched: Vec<Part>,
    /// Those for which there is neither a value nor a post-renderer.
    pub(crate) dropped: Vec<(Part, Option<ChartField>)>,
    /// For the release's first workload, what its store holds in the end.
    pub(crate) stated: Stated,
}

pub(super) struct ValuesWriter<'a, 'd, 'm> {
    release: &'m Release<'m>,
    own: &'m ChartWorkload,
    workload: &'a Workload<'m>,
    draft: &'a mut Draft<'d>,
    /// What no value carries, as a strategic merge patch.
    patch: Value,
    patch_effect: WriteEffect,
    carried: Carried,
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
        Intent::Tolerate { .. } => ChartField::Tolerations,
        Intent::SetFloor(_)
        | Intent::RemoveAutoscaler(_)
        | Intent::Pin
        | Intent::GenerateBudget(_)
        | Intent::SetLimit(..)
        | Intent::RemoveBudget(_)
        | Intent::AdmitPeers(_) => return None,
    })
}

impl<'a, 'd, 'm> ValuesWriter<'a, 'd, 'm> {
    pub(super) fn new(
        plan: &'a Plan<'_, 'm>,
        draft: &'a mut Draft<'d>,
        patch_effect: WriteEffect,
    ) -> Option<Self> {
        let found = in_release(plan)?;
        Some(Self {
            release: found.release,
            own: found.workload?,
            workload: plan.subject.workload,
            draft,
            patch: Value::Null,
            patch_effect,
            carried: Carried::default(),
        })
    }

    fn map(&self) -> &'m WorkloadMap {
        &self.own.map
    }

    /// Whether the intent goes into the values, and not into a resource beside the release.
    pub(super) fn takes(&self, intent: &Intent<'m>) -> bool {
        let is_kept_beside =
            self.workload.generated_budget.is_some() && self.workload.recorded == Recorded::Keep;
        let resource = match intent {
            Intent::GenerateBudget(_) => return self.own.can_set_budget() && !is_kept_beside,
            Intent::AdmitPeers(_) => return false,
            Intent::RemoveAutoscaler(resource) | Intent::RemoveBudget(resource) => *resource,
            other => fields::edited_resource(other, self.workload),
        };
        self.workload.declaration.also_deploys(resource)
    }

    /// Several intents may share a value, which is written as it is after them all.
    pub(super) fn aim_at(&mut self, intents: &[&Intent<'_>]) {
        let mut draft = Draft::new(self.workload.resource.value(), &self.workload.selector);
        for intent in intents.iter().filter(|intent| field_of(intent).is_some()) {
            for (field, value) in fields::assignments(intent, self.workload, draft.value()) {
                draft.set(field, value);
            }
        }
        self.carried.end_state = draft.value().clone();
    }

    pub(super) fn write(&mut self, intent: &Intent<'_>) -> WriteEffect {
        let (map, autoscaler) = (self.map(), self.map().autoscaler.as_ref());
        let own = match (intent, field_of(intent)) {
            (Intent::SetFloor(count), _) => self.set_count(map.floor_value(), count.to_value()),
            (Intent::RemoveAutoscaler(_), _) => self.set_count(
                autoscaler.map(|own| own.value.join("enabled")),
                false.into(),
            ),
            (Intent::GenerateBudget(new), _) => {
                self.set_budget(&new.limit, new.evicts_unhealthy.then_some("AlwaysAllow"))
            }
            (Intent::SetLimit(_, limit), _) => self.set_budget(limit, None),
            (Intent::Sleep { container, .. }, _) => self.set_lifecycle(container),
            (_, Some(ChartField::Strategy)) => self.set_strategy(intent),
            (_, Some(field)) => self.set_field(field),
            (_, None) => WriteEffect::Repeat,
        };
        let is_for_several = matches!(intent, Intent::SetReplicas(count) | Intent::SetFloor(count) if count.fixed() != Some(1));
        let companions = map.companions.iter().filter(|_| is_for_several);
        let effects =
            companions.map(|(path, value)| self.set(Part::Replicas, path, Some(value.clone())));
        effects.fold(own, WriteEffect::max)
    }

    fn wanted(&self, field: ChartField) -> Value {
        self.carried
            .end_state
            .at(field.keys())
            .cloned()
            .unwrap_or_default()
    }

    fn set(&mut self, part: Part, path: &ValuePath, value: Option<Value>) -> WriteEffect {
        self.carried.values.push((part, path.clone()));
        let field = self.release.installation.store.field(path.clone());
        // Several intents may share a value, and are as new as the first.
        if value.is_some() && self.draft.get(&field) == value.as_ref() && self.draft.is_new(&field)
        {
            return WriteEffect::New;
        }
        self.draft.set(field, value)
    }

    fn set_count(&mut self, path: Option<ValuePath>, value: Value) -> WriteEffect {
        match path {
            Some(path) => self.set(Part::Replicas, &path, Some(value)),
            None => self.drop(Part::Replicas, None),
        }
    }

    fn drop(&mut self, part: Part, field: Option<ChartField>) -> WriteEffect {
        self.carried.dropped.push((part, field));
        WriteEffect::New
    }

    fn patch(&mut self, field: ChartField, value: Value) -> WriteEffect {
        let part = field.part().unwrap_or(Part::Replicas);
        if !self.own.is_patchable {
            return self.drop(part, Some(field));
        }
        self.carried.patched.push(part);
        self.patch.set(field.keys(), value);
        self.patch_effect
    }

    fn set_field(&mut self, field: ChartField) -> WriteEffect {
        let mut value = self.wanted(field);
        let Some((path, part)) = self.map().values.get(&field).zip(field.part()) else {
            let is_one_anyway = field == ChartField::Replicas
                && self.workload.replicas.is_none()
                && value == 1.into();
            return if is_one_anyway {
                WriteEffect::Repeat
            } else {
                self.patch(field, value)
            };
        };
        if matches!(field, ChartField::Spread | ChartField::Tolerations)
            && self.release.is_rendered()
        {
            value = self.items(field, path, value.items());
        }
        if self.release.installation.name.is_none() {
            drop_release_name(&mut value);
        }
        self.set(part, path, Some(value))
    }

    /// The author's own are left as they are written, which may not be as they are rendered.
    fn items(&self, field: ChartField, path: &ValuePath, wanted: &[Value]) -> Value {
        let rendered = self.workload.resource.get(&field.keys());
        let written = self
            .release
            .values
            .get(path)
            .map(Value::items)
            .unwrap_or_default();
        let (mut all, new) = match wanted.strip_prefix(rendered.items()) {
            Some(new) if written.len() == rendered.items().len() => (written.to_vec(), new),
            _ => (Vec::new(), wanted),
        };
        all.extend(new.iter().cloned().map(|mut own| {
            let fields = own
                .as_mapping_mut()
                .filter(|_| self.map().quirks.contains(&Quirk::OwnSelector));
            fields.map(|fields| fields.remove("labelSelector"));
            own
        }));
        all.into()
    }

    fn set_strategy(&mut self, intent: &Intent<'_>) -> WriteEffect {
        let (values, mut strategy) = (&self.map().values, self.wanted(ChartField::Strategy));
        // A null in a HelmRelease is lost if an overlay patches that, but one in a patch is text.
        let needs_null =
            *intent == Intent::Recreate && self.workload.strategy.rolling_update.is_some();
        if needs_null {
            strategy.set(["rollingUpdate"], Value::Null);
        }
        if let Some(path) = values
            .get(&ChartField::Strategy)
            .filter(|_| !needs_null || !self.own.is_patchable)
        {
            return self.set(Part::Rollout, path, Some(strategy));
        }
        let rendered = self.workload.resource.value();
        let changes = |field: &ChartField| {
            let is_default = *field == ChartField::StrategyType
                && !self.workload.strategy.is_recreate()
                && *intent != Intent::Recreate;
            let wanted = self.carried.end_state.at(field.keys());
            !is_default && wanted.is_some() && wanted != rendered.at(field.keys())
        };
        let apart = ChartField::STRATEGY_APART.into_iter().filter(changes);
        let apart: Option<Vec<_>> = apart
            .map(|own| Some((self.wanted(own), values.get(&own)?)))
            .collect();
        let Some(apart) = apart.filter(|all| !all.is_empty()) else {
            return self.patch(ChartField::Strategy, strategy);
        };
        let effects = apart.into_iter().map(|(value, path)| {
            let is_text = value == 0.into() && self.map().quirks.contains(&Quirk::ZeroAsText);
            self.set(
                Part::Rollout,
                path,
                Some(if is_text { "0".into() } else { value }),
            )
        });
        effects.max().unwrap_or(WriteEffect::Repeat)
    }

    fn set_lifecycle(&mut self, container: &str) -> WriteEffect {
        let containers = self.wanted(ChartField::Lifecycle);
        let position = containers
            .items()
            .iter()
            .position(|own| own.text("name") == Some(container));
        let hooks = position.and_then(|own| containers.items()[own].get("lifecycle"));
        let hooks = hooks.cloned().unwrap_or_default();
        let of_first = self
            .map()
            .values
            .get(&ChartField::Lifecycle)
            .filter(|_| position == Some(0));
        if let Some(path) = of_first.or(self.map().lifecycles.get(container)) {
            return self.set(Part::Shutdown, path, Some(hooks));
        }
        // A patch would bring back, with no image, a container that the values later switch off.
        if containers.items().len() > 1 {
            return self.drop(Part::Shutdown, Some(ChartField::Lifecycle));
        }
        let only = Value::mapping([("name", container.into()), ("lifecycle", hooks)]);
        self.patch(ChartField::Lifecycle, vec![only].into())
    }

    fn set_budget(&mut self, limit: &Limit, unhealthy: Option<&str>) -> WriteEffect {
        self.carried.limit = Some(limit.clone());
        let budget = self.map().budget.as_ref();
        let Some((budget, path)) = budget.and_then(|own| Some((own, own.writable()?))) else {
            return self.drop(Part::Budget, None);
        };
        let entries = budget_entries(budget, limit, unhealthy).into_iter();
        let effects = entries.map(|(key, value)| self.set(Part::Budget, &path.join(key), value));
        effects.max().unwrap_or(WriteEffect::Repeat)
    }

    /// The item for the post-renderer's `patches`, if anything needs one.
    pub(super) fn finish(self) -> (Option<Value>, Carried) {
        let resource = self.workload.resource;
        let patch = self.patch.get("spec").map(|spec| {
            let body = Value::mapping([
                ("apiVersion", resource.api_version().into()),
                ("kind", resource.kind().into()),
                (
                    "metadata",
                    Value::mapping([("name", resource.name().into())]),
                ),
                ("spec", spec.clone()),
            ]);
            // With a target, a workload that the chart no longer has is no error.
            let target = [
                ("kind", resource.kind().into()),
                ("name", as_pattern(resource.name()).into()),
            ];
            Value::mapping([
                ("target", Value::mapping(target)),
                ("patch", format!("{OUR_PATCH}\n{}", body.to_yaml()).into()),
            ])
        });
        (patch, self.carried)
    }
}

/// Each key of the budget's value, with what it is set to. `None` takes it out.
pub(crate) fn budget_entries<'b>(
    budget: &'b ChartBudget,
    limit: &Limit,
    unhealthy: Option<&str>,
) -> Vec<(&'b str, Option<Value>)> {
    let other = Limit::KEYS.into_iter().filter(|key| *key != limit.key());
    let other = other.map(|key| {
        (
            key,
            budget.unset.clone().filter(|_| budget.has_default(key)),
        )
    });
    let unhealthy =
        unhealthy.filter(|_| budget.takes.iter().any(|own| own == ChartBudget::UNHEALTHY));
    (budget
        .switch
        .as_deref()
        .map(|switch| (switch, Some(true.into()))))
    .into_iter()
    .chain([(limit.key(), Some(limit.amount().to_value()))])
    .chain(other)
    .chain(unhealthy.map(|policy| (ChartBudget::UNHEALTHY, Some(policy.into()))))
    .collect()
}

/// A chart's own defaults are for a release of any name, so no selector in them may have one.
fn drop_release_name(value: &mut Value) {
    match value {
        Value::Mapping(fields) => fields.retain(|_, own| {
            drop_release_name(own);
            own.as_text()
                .is_none_or(|text| !text.contains(gitops_render::Release::UNNAMED))
        }),
        Value::Sequence(items) => items.iter_mut().for_each(drop_release_name),
        _ => {}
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
