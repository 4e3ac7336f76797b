//! What one pod takes, once admission has filled in defaults and applied floors.

use std::collections::HashMap;

use kustomize_krm::{Resource, Value};

use crate::inventory::{Inventory, Workload, vertical};
use crate::kube::{CPU, MEMORY, PODS, Quantity, Resources, may_share_namespace};
use crate::policy::Policy;

#[derive(Debug, Default)]
pub(super) struct Demand {
    pub(super) requests: Resources,
    /// The part of `requests` that only floors account for.
    pub(super) from_floors: Resources,
    pub(super) limits: Resources,
    /// As a quota names them, such as `limits.cpu`: what some container does not state.
    pub(super) unstated: Vec<String>,
    /// Why the API would not create the pod.
    pub(super) refusal: Option<String>,
}

/// What changes a pod between its template and the scheduler.
pub(crate) struct Admission<'a, 'm> {
    inventory: &'a Inventory<'m>,
    policy: &'a Policy,
    /// By their targets, those that set requests.
    vertical: HashMap<Resource<'m>, Resource<'m>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Init,
    Sidecar,
    Main,
}

struct Container {
    phase: Phase,
    stated: Resources,
    floored: Resources,
    limits: Resources,
}

impl<'a, 'm> Admission<'a, 'm> {
    pub(crate) fn new(inventory: &'a Inventory<'m>, policy: &'a Policy) -> Self {
        let mut vertical = HashMap::new();
        for autoscaler in inventory.all("autoscaling.k8s.io", "VerticalPodAutoscaler") {
            if !is_off(autoscaler.text(&["spec", "updatePolicy", "updateMode"])) {
                let targets = inventory
                    .names
                    .resolve(autoscaler, vertical::target(autoscaler));
                vertical.extend(targets.into_iter().map(|target| (target, autoscaler)));
            }
        }
        Self {
            inventory,
            policy,
            vertical,
        }
    }

    /// What one more pod of a workload requests. `None` if that cannot be known.
    pub(crate) fn requests_of(&self, workload: &Workload<'m>) -> Option<Resources> {
        let owners: Vec<_> = workload.identities().collect();
        let pod = workload.resource.get(&["spec", "template", "spec"]);
        let requests = self.demand(&owners, &pod).ok()?.requests;
        // A map may not say where the requests are, or its operator may have defaults.
        let has_any = requests.iter().any(|(name, _)| name != PODS);
        (has_any || workload.declaration.shows_whole_pod()).then_some(requests)
    }

    /// Fails with the reason if the size of the pod cannot be known.
    pub(super) fn demand(&self, owners: &[Resource<'m>], pod: &Value) -> Result<Demand, String> {
        let mut demand = Demand::default();
        let ranges = self.limit_ranges(owners.first().and_then(|owner| owner.namespace()));
        let vertical = owners.iter().find_map(|owner| self.vertical.get(owner));
        let mut containers = Vec::new();
        for list in ["initContainers", "containers"] {
            for manifest in pod.list(list) {
                let phase = match (list, manifest.text("restartPolicy")) {
                    ("containers", _) => Phase::Main,
                    (_, Some("Always")) => Phase::Sidecar,
                    _ => Phase::Init,
                };
                let (mut stated, mut limits) = self.requirements(manifest)?;
                stated.default_to(&limits);
                for (range, item) in ranges
                    .iter()
                    .filter(|(_, item)| item.text("type") == Some("Container"))
                {
                    let refusal = self.apply_range(item, &mut stated, &mut limits)?;
                    demand.refusal = demand
                        .refusal
                        .or(refusal.map(|why| format!("{range} refuses its pods: {why}")));
                }
                let inverted = limits
                    .iter()
                    .find(|(name, limit)| stated.amount(name) > *limit);
                let inverted = inverted.map(|(name, _)| {
                    format!(
                        "the API refuses its pods: a container requests more {name} than its limit"
                    )
                });
                demand.refusal = demand.refusal.or(inverted);
                let mut floored = stated.clone();
                floored.raise_to(&self.policy.request_floor());
                if let Some(vertical) = vertical.filter(|_| phase == Phase::Main) {
                    floored.raise_to(&self.vertical_floor(*vertical, manifest, &limits)?);
                }
                containers.push(Container {
                    phase,
                    stated,
                    floored,
                    limits,
                });
            }
        }
        let (whole_requests, whole_limits) = self.of_whole_pod(pod, &containers)?;
        // A quota asks nothing of the containers once the pod states any resource of its own.
        let is_stated_whole = whole_requests.iter().next().is_some();
        for (side, amounts) in containers
            .iter()
            .filter(|_| !is_stated_whole)
            .flat_map(|c| [("requests", &c.floored), ("limits", &c.limits)])
        {
            let unstated = [CPU, MEMORY]
                .into_iter()
                .filter(|name| amounts.get(name).is_none());
            demand
                .unstated
                .extend(unstated.map(|name| format!("{side}.{name}")));
        }

        let needed = peak(&containers, |container| &container.stated);
        let exceeded = (whole_requests.iter()).find(|(name, whole)| needed.amount(name) > *whole);
        demand.refusal = demand.refusal.or(exceeded.map(|(name, _)| {
            format!("the API refuses its pods: the containers request more {name} than the pod")
        }));
        let overhead = self.overhead(pod)?;
        let total = |whole: &Resources, part: fn(&Container) -> &Resources| {
            let mut total = whole.clone();
            total.default_to(&peak(&containers, part));
            total.add(&overhead);
            total
        };
        demand.limits = total(&whole_limits, |container| &container.limits);
        demand.requests = total(&whole_requests, |container| &container.floored);
        demand.from_floors = demand.requests.clone();
        demand
            .from_floors
            .subtract(&total(&whole_requests, |container| &container.stated));
        for (range, item) in ranges
            .iter()
            .filter(|(_, item)| item.text("type") == Some("Pod"))
        {
            let refusal = self.broken_bound(item, &demand.requests, &demand.limits)?;
            demand.refusal = demand
                .refusal
                .or(refusal.map(|why| format!("{range} refuses its pods: {why}")));
        }
        demand.requests.set(PODS, Quantity::whole(1));
        Ok(demand)
    }

    /// The pod's own requests and limits. If it has limits, the API server takes a missing request
    /// from the containers, and from the limit only where none of them requests that resource.
    fn of_whole_pod(
        &self,
        pod: &Value,
        containers: &[Container],
    ) -> Result<(Resources, Resources), String> {
        let (mut requests, limits) = self.requirements(pod)?;
        let of_containers = peak(containers, |container| &container.stated);
        let defaults =
            (limits.iter()).map(|(name, limit)| (name, of_containers.get(name).unwrap_or(limit)));
        requests.default_to(&defaults.collect());
        Ok((requests, limits))
    }

    /// The requests and the limits that a pod or a container states.
    fn requirements(&self, holder: &Value) -> Result<(Resources, Resources), String> {
        let resources = holder.get("resources").unwrap_or(&Value::Null);
        let requests = self.amounts(resources, "requests")?;
        Ok((requests, self.amounts(resources, "limits")?))
    }

    fn amounts(&self, holder: &Value, key: &str) -> Result<Resources, String> {
        let entries = holder.get(key).into_iter().flat_map(Value::entries);
        let stated = entries.filter_map(|(name, amount)| Some((name, amount.as_text()?)));
        stated
            .map(
                |(name, text)| match self.policy.value_of(text).and_then(Quantity::parse) {
                    Some(amount) => Ok((name, amount)),
                    None => Err(format!("`{name}: {text}` is not a known quantity")),
                },
            )
            .collect()
    }

    fn limit_ranges(&self, namespace: Option<&str>) -> Vec<(Resource<'m>, Value)> {
        let ranges = self.inventory.all("", "LimitRange");
        let ranges = ranges.filter(|range| may_share_namespace(range.namespace(), namespace));
        let items = |range: Resource<'m>| {
            range
                .get(&["spec", "limits"])
                .items()
                .to_vec()
                .into_iter()
                .map(move |item| (range, item))
        };
        ranges.flat_map(items).collect()
    }

    /// Fills in the defaults, and gives the bound that the container then breaks.
    fn apply_range(
        &self,
        item: &Value,
        requests: &mut Resources,
        limits: &mut Resources,
    ) -> Result<Option<String>, String> {
        let (min, max) = (self.amounts(item, "min")?, self.amounts(item, "max")?);
        let mut default_limits = self.amounts(item, "default")?;
        default_limits.default_to(&max);
        limits.default_to(&default_limits);
        for defaults in [
            &self.amounts(item, "defaultRequest")?,
            &default_limits,
            &min,
        ] {
            requests.default_to(defaults);
        }
        self.broken_bound(item, requests, limits)
    }

    fn broken_bound(
        &self,
        item: &Value,
        requests: &Resources,
        limits: &Resources,
    ) -> Result<Option<String>, String> {
        let (min, max) = (self.amounts(item, "min")?, self.amounts(item, "max")?);
        let below = min.iter().find(|(name, min)| requests.amount(name) < *min);
        let above = max
            .iter()
            .find(|(name, max)| limits.get(name).is_none_or(|limit| limit > *max));
        let broken = [
            (below, "request is below"),
            (above, "limit is missing or above"),
        ];
        Ok(broken.into_iter().find_map(|(bound, words)| {
            let (name, amount) = bound?;
            Some(format!("its {name} {words} {}", amount.of(name)))
        }))
    }

    fn vertical_floor(
        &self,
        autoscaler: Resource<'_>,
        container: &Value,
        limits: &Resources,
    ) -> Result<Resources, String> {
        let policies = autoscaler.get(&["spec", "resourcePolicy", "containerPolicies"]);
        let named = |name| {
            policies
                .items()
                .iter()
                .find(|policy| policy.text("containerName") == name)
        };
        let policy = named(container.text("name")).or(named(Some("*")));
        let Some(policy) = policy.filter(|policy| !is_off(policy.text("mode"))) else {
            return Ok(Resources::default());
        };
        let is_controlled = |name: &str| {
            policy
                .get("controlledResources")
                .is_none_or(|names| names.items().contains(&name.into()))
        };
        // Unless it may raise a limit too, the limit caps it.
        let cap = |name: &str| {
            limits
                .get(name)
                .filter(|_| policy.text("controlledValues") == Some("RequestsOnly"))
        };
        let floors = self.amounts(policy, "minAllowed")?;
        let floors = floors.iter().filter(|(name, _)| is_controlled(name));
        Ok(floors
            .map(|(name, floor)| (name, floor.min(cap(name).unwrap_or(floor))))
            .collect())
    }

    fn overhead(&self, pod: &Value) -> Result<Resources, String> {
        let name = pod
            .text("runtimeClassName")
            .filter(|_| pod.get("overhead").is_none());
        let Some(name) = name.filter(|name| !name.is_empty()) else {
            return self.amounts(pod, "overhead");
        };
        let class = self
            .inventory
            .all("node.k8s.io", "RuntimeClass")
            .find(|class| class.name() == name);
        match class {
            Some(class) if !class.has(&["scheduling"]) => {
                self.amounts(&class.get(&["overhead"]), "podFixed")
            }
            Some(class) => Err(format!(
                "{class} restricts its nodes, which is not modelled"
            )),
            None => Err(format!(
                "its RuntimeClass `{name}` may add overhead, and is not in the input"
            )),
        }
    }
}

/// The most that a pod needs at once. Each init container runs beside the sidecars before it.
fn peak(containers: &[Container], part: fn(&Container) -> &Resources) -> Resources {
    let (mut running, mut peak) = (Resources::default(), Resources::default());
    for container in containers {
        let mut now = running.clone();
        now.add(part(container));
        peak.raise_to(&now);
        if container.phase != Phase::Init {
            running = now;
        }
    }
    peak
}

fn is_off(mode: Option<&str>) -> bool {
    mode == Some("Off")
}
