//! What a chart would render for one workload, as far as availability goes.

use kustomize_krm::Value;

use super::blockers::is_opaque;
use super::mapped::Names;
use super::release::Release;
use super::values::is_truthy;
use crate::kube::{IntOrPercent, Labels, Limit};
use crate::policy::chart_map::{
    ChartAutoscaler, ChartBudget, ChartField, Several, Traffic, WorkloadMap,
};
use crate::report::Part;

/// The workload, and the autoscaler, Service, webhook and budget that come with it.
pub(super) fn objects(
    release: &Release<'_>,
    names: &Names,
    map: &WorkloadMap,
    name: &str,
) -> impl Iterator<Item = Value> + use<> {
    let synthetic = SyntheticManifest {
        release,
        names,
        map,
        name,
    };
    let autoscaler = map
        .autoscaler
        .as_ref()
        .and_then(|autoscaler| synthetic.autoscaler(autoscaler));
    let mut workload = synthetic.workload();
    if autoscaler.is_some() {
        workload.set(ChartField::Replicas.keys(), Value::Null);
    }
    let service = map.serves.map(|_| {
        synthetic.object(
            "v1",
            "Service",
            Value::mapping([("selector", synthetic.labels(&map.selector))]),
        )
    });
    let webhook = (map.serves == Some(Traffic::Webhook)).then(|| synthetic.webhook());
    let budget = map
        .budget
        .as_ref()
        .and_then(|budget| synthetic.budget(budget));
    [Some(workload), autoscaler, service, webhook, budget]
        .into_iter()
        .flatten()
}

struct SyntheticManifest<'a> {
    release: &'a Release<'a>,
    names: &'a Names,
    map: &'a WorkloadMap,
    name: &'a str,
}

impl SyntheticManifest<'_> {
    fn identity(&self) -> Value {
        let namespace = self
            .release
            .installation
            .namespace
            .as_deref()
            .map(|namespace| ("namespace", namespace.into()));
        Value::mapping([("name", self.name.into())].into_iter().chain(namespace))
    }

    fn object(&self, api_version: &str, kind: &str, spec: Value) -> Value {
        Value::mapping([
            ("apiVersion", api_version.into()),
            ("kind", kind.into()),
            ("metadata", self.identity()),
            ("spec", spec),
        ])
    }

    fn labels(&self, labels: &Labels) -> Value {
        Value::mapping(
            labels
                .iter()
                .map(|(key, value)| (key.as_str(), self.names.expand(value).into())),
        )
    }

    fn selector(&self) -> Value {
        Value::mapping([("matchLabels", self.labels(&self.map.selector))])
    }

    fn expanded(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.names.expand(text).into(),
            Value::Sequence(items) => {
                Value::Sequence(items.iter().map(|item| self.expanded(item)).collect())
            }
            Value::Mapping(entries) => Value::mapping(
                entries
                    .iter()
                    .map(|(key, value)| (key, self.expanded(value))),
            ),
            other => other.clone(),
        }
    }

    /// The chart's default under the release's value.
    fn setting(&self, setting: ChartField) -> Value {
        let map = self.map;
        let mut value = map
            .defaults
            .get(&setting)
            .map(|default| self.expanded(default))
            .unwrap_or_default();
        // Some charts put their own preference in only where `affinity` is empty.
        let affinity = map.values.get(&setting).and_then(|path| {
            path.to_string()
                .strip_suffix(".podAntiAffinity")
                .map(str::to_owned)
        });
        let is_replaced = affinity
            .filter(|key| key.ends_with("affinity"))
            .is_some_and(|key| self.release.values.get(&key.into()).is_some_and(is_truthy));
        if let Some(terms) = value.as_mapping_mut().filter(|_| is_replaced) {
            terms.retain(|list, _| list.starts_with("required"));
        }
        let is_scalar = matches!(
            setting,
            ChartField::Replicas | ChartField::GracePeriod | ChartField::HostNetwork
        ) || ChartField::STRATEGY_APART.contains(&setting);
        let own = map
            .values
            .get(&setting)
            .and_then(|path| self.release.values.get(path));
        if setting == ChartField::Tolerations && own.is_some_and(Value::is_blank) {
            return Value::Null;
        }
        if let Some(own) = own.filter(|own| {
            !own.is_blank() && (is_scalar || (is_truthy(own) && !is_opaque(own, Part::Spread)))
        }) {
            // A template prints a quoted number bare.
            value.merge(
                own.as_text()
                    .filter(|_| is_scalar)
                    .map_or_else(|| own.clone(), Value::plain),
            );
        }
        value
    }

    fn workload(&self) -> Value {
        let map = self.map;
        let mut workload = self.object(
            "apps/v1",
            map.kind.name(),
            Value::mapping([("selector", self.selector())]),
        );
        let mut containers: Vec<_> = map
            .containers
            .iter()
            .map(|container| self.expanded(container))
            .collect();
        let mut labels = self.labels(&map.labels);
        for &setting in map.defaults.keys().chain(map.values.keys()) {
            match (setting, self.setting(setting)) {
                (_, Value::Null) => {}
                (ChartField::PodLabels, more) => labels.merge(more),
                (ChartField::Lifecycle, hooks) => containers
                    .iter_mut()
                    .take(1)
                    .for_each(|main| main.set(["lifecycle"], hooks.clone())),
                // Many charts fill in a selector that is left out.
                (ChartField::Spread, Value::Sequence(mut constraints)) => {
                    for constraint in constraints
                        .iter_mut()
                        .filter(|constraint| constraint.get("labelSelector").is_none())
                    {
                        constraint.set(["labelSelector"], self.selector());
                    }
                    workload.set(setting.keys(), constraints.into());
                }
                (_, value) => workload.set(setting.keys(), value),
            }
        }
        labels.merge(self.labels(&map.selector));
        workload.set(["metadata", "labels"], labels.clone());
        workload.set(ChartField::PodLabels.keys(), labels);
        workload.set(ChartField::Lifecycle.keys(), containers.into());

        for (key, value) in self.release.annotations_for(self.name) {
            workload.set(["metadata", "annotations", key], value);
        }
        workload
    }

    fn autoscaler(&self, autoscaler: &ChartAutoscaler) -> Option<Value> {
        let own = |key| self.release.values.get(&autoscaler.value.join(key));
        let bounds = [
            (
                "minReplicas",
                self.release.values.get(&autoscaler.floor_value()),
                &autoscaler.min_replicas,
            ),
            ("maxReplicas", own("maxReplicas"), &autoscaler.max_replicas),
        ];
        let bounds = bounds
            .map(|(key, stated, default)| (key, stated.cloned().unwrap_or(default.to_value())));
        let target = Value::mapping([
            ("kind", self.map.kind.name().into()),
            ("name", self.name.into()),
        ]);
        let spec = Value::mapping([("scaleTargetRef", target)].into_iter().chain(bounds));
        own("enabled")
            .map_or(autoscaler.enabled, is_truthy)
            .then(|| self.object("autoscaling/v2", "HorizontalPodAutoscaler", spec))
    }

    fn budget(&self, budget: &ChartBudget) -> Option<Value> {
        let own = |key: &str| self.release.values.get(&budget.value.as_ref()?.join(key));
        let amount = |key| {
            own(key)
                .filter(|amount| is_truthy(amount))?
                .read::<IntOrPercent>()
                .ok()
        };
        let stated = Limit::stated(amount("maxUnavailable"), amount("minAvailable"));
        let default = budget.default.clone();
        let default = Limit::stated(default.max_unavailable, default.min_available);
        let is_on = self.release.values.switch_on(budget);
        let is_only_for_several = budget.several == Several::Needed || !is_on;
        let limit = match stated.or(default) {
            // The same at two replicas, and like no budget at one, which is what the chart gives.
            Some(Limit::MinAvailable(IntOrPercent::Int(1))) if is_only_for_several => {
                Some(Limit::ONE_AT_A_TIME)
            }
            limit => limit,
        };
        let limit = limit.map(|limit| (limit.key(), limit.amount().to_value()));
        let spec = Value::mapping([("selector", self.selector())].into_iter().chain(limit));
        self.release
            .values
            .render_for_several(budget)
            .then(|| self.object("policy/v1", "PodDisruptionBudget", spec))
    }

    fn webhook(&self) -> Value {
        let mut configuration = self.object(
            "admissionregistration.k8s.io/v1",
            "ValidatingWebhookConfiguration",
            Value::Null,
        );
        let webhook = Value::mapping([(
            "clientConfig",
            Value::mapping([("service", self.identity())]),
        )]);
        configuration.set(["webhooks"], vec![webhook].into());
        configuration
    }
}
