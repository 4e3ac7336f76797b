//! Disruption budgets, and whose pods each selects.

use std::collections::HashSet;

use kustomize_krm::{Path, Resource, Value};
use serde::Deserialize;

use super::{Catalog, OwnerKind, Running, Workload, generated};
use crate::kube::{Feature, IntOrPercent, Limit, Selector, Version};
use crate::policy::GENERATED_FOR;
use crate::record::Draft;
use crate::source::{InResource, Scope};

pub(crate) struct Budget<'m> {
    pub(crate) resource: Resource<'m>,
    /// `None` if it states no limit, or cannot be read.
    pub(crate) limit: Option<Limit>,
    /// `None` if it selects nothing.
    pub(crate) selector: Option<Selector>,
    /// Everything in the input whose pods it selects.
    pub(crate) selected: Vec<Resource<'m>>,
    /// The positions of the workloads among those.
    pub(super) covered: Vec<usize>,
    /// Whether it is for one workload alone, and may be rewritten for it.
    pub(crate) is_editable: bool,
    /// Whether an operator makes it, so that `resource` only stands for it.
    pub(crate) is_operators: bool,
    pub(crate) off_limits: Option<&'static str>,
    /// Whether in the running cluster it selects only some of an owner's pods.
    leaves_pods_out: bool,
    /// Why the API would not accept it.
    pub(crate) rejection: Option<Rejection>,
}

pub(crate) struct Rejection {
    pub(crate) field: Path,
    pub(crate) cause: String,
    pub(crate) remedy: &'static str,
}

impl Budget<'_> {
    /// Whether it picks members of a StatefulSet by name or index, or is seen to pick only some pods.
    pub(crate) fn is_for_some_members(&self) -> bool {
        self.leaves_pods_out || self.selector.as_ref().is_some_and(Selector::picks_members)
    }
}

/// A budget that an earlier run generated and nobody has edited.
pub(crate) struct Generated<'m> {
    pub(crate) resource: Resource<'m>,
    pub(crate) limit: Option<Limit>,
    pub(crate) evicts_unhealthy: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Spec {
    max_unavailable: Option<IntOrPercent>,
    min_available: Option<IntOrPercent>,
    unhealthy_pod_eviction_policy: String,
}

impl Spec {
    pub(super) fn of(budget: &Value) -> Self {
        let spec = budget.get("spec").and_then(|spec| spec.read().ok());
        spec.unwrap_or_default()
    }

    pub(super) fn evicts_unhealthy(&self) -> bool {
        self.unhealthy_pod_eviction_policy == "AlwaysAllow"
    }

    pub(super) fn limit(&self) -> Option<Limit> {
        Limit::stated(self.max_unavailable.clone(), self.min_available.clone())
    }
}

pub(super) fn relate<'m>(
    catalog: &Catalog<'m>,
    scope: &Scope<'m>,
    running: &Running<'m>,
    workloads: &mut [Workload<'m>],
) -> Vec<Budget<'m>> {
    let (mut budgets, mut shared) = (Vec::new(), HashSet::new());
    for resource in catalog.all("policy", "PodDisruptionBudget") {
        let selector = selector(resource);
        let selected = selector
            .as_ref()
            .map(|s| catalog.pods.select(resource.namespace(), s));
        let operated = catalog.sources.declaration(resource).operated();
        let mut selected: Vec<_> = match operated.and_then(InResource::only_one_under_budget) {
            Some(only) => vec![only],
            None => selected
                .iter()
                .flatten()
                .map(|group| group.resource)
                .collect(),
        };
        // Pods may have labels that their template lacks, such as their role.
        let status = running.status_of(resource);
        let mut known: HashSet<_> = selected.iter().copied().collect();
        for (set, _) in status.iter().flat_map(|own| running.under(own)) {
            if set.owner_kind == OwnerKind::Workload && known.insert(set.resource) {
                selected.push(set.resource);
            }
        }
        // Each workload under an operator's shared budget has a manifest for it.
        if operated.is_some() && !selected.is_empty() && !shared.insert(selected.clone()) {
            continue;
        }

        let owner = generated::reclaimable(catalog, scope, workloads, resource, &selected);
        if let Some(owner) = owner
            .and_then(|position| workloads.get_mut(position))
            .filter(|owner| owner.generated_budget.is_none())
        {
            let spec = Spec::of(&resource.value());
            owner.generated_budget = Some(Generated {
                resource,
                limit: spec.limit(),
                evicts_unhealthy: spec.evicts_unhealthy(),
            });
            continue;
        }

        let covered: Vec<_> = selected
            .iter()
            .filter_map(|r| catalog.position(*r))
            .collect();
        let sole = match (covered.as_slice(), selected.len()) {
            ([position], 1) if scope.is_changeable(resource) => {
                Some(&workloads[*position]).filter(|sole| {
                    !catalog.is_foreign(resource, sole)
                        && (!sole.declaration.also_deploys(resource)
                            || sole.declaration.can_set_budget())
                })
            }
            _ => None,
        };
        let draft = sole.and_then(|sole| Draft::open(resource, sole.recorded, &sole.selector).ok());
        let draft = draft.filter(|_| resource.annotation(GENERATED_FOR).is_none());
        let spec = draft
            .as_ref()
            .map_or_else(|| Spec::of(&resource.value()), |d| Spec::of(d.value()));
        let is_editable = draft.is_some();
        let stated = draft.as_ref().and_then(|draft| draft.value().get("spec"));
        let version = scope.policy.version();
        let rejection = match stated {
            Some(spec) => rejection(resource, spec, version),
            // SOPS leaves no number readable.
            None if resource.has(&["sops"]) => None,
            None => rejection(resource, &resource.get(&["spec"]), version),
        };
        for &position in &covered {
            workloads[position].budgets.push(budgets.len());
        }
        budgets.push(Budget {
            resource,
            leaves_pods_out: status.is_some_and(|own| own.leaves_pods_out),
            limit: spec.limit(),
            selector,
            selected,
            covered,
            is_editable,
            is_operators: operated.is_some(),
            off_limits: scope.off_limits(resource),
            rejection,
        });
    }
    budgets
}

fn rejection(budget: Resource<'_>, spec: &Value, version: Version) -> Option<Rejection> {
    let rejection = |keys: &[&str], cause, remedy| {
        let field = Path::new(keys.iter().copied());
        Some(Rejection {
            field,
            cause,
            remedy,
        })
    };
    let stated = |key| spec.get(key).filter(|value| **value != Value::Null);
    let is_valid = |limit: &Value| match limit.read() {
        Ok(IntOrPercent::Percent(percent)) => percent <= 100,
        Ok(IntOrPercent::Int(_)) => !matches!(limit, Value::String(_)),
        Ok(IntOrPercent::Variable(_)) => true,
        Err(_) => false,
    };
    let policy = "unhealthyPodEvictionPolicy";
    let is_a_policy =
        |text: &str| ["IfHealthyBudget", "AlwaysAllow"].contains(&text) || text.contains('$');
    if budget.api_version() == "policy/v1beta1" && version.has(Feature::BetaBudgetsRemoved) {
        let since = Feature::BetaBudgetsRemoved.since();
        let cause = format!("Kubernetes {since} removed `policy/v1beta1`");
        rejection(&["apiVersion"], cause, "use `policy/v1`")
    } else if Limit::KEYS.into_iter().all(|key| stated(key).is_some()) {
        rejection(&["spec"], "it has both limits".into(), "keep one")
    } else if let Some(key) =
        (Limit::KEYS.into_iter()).find(|key| stated(key).is_some_and(|v| !is_valid(v)))
    {
        let cause = format!("`{key}` is neither a bare whole number nor a percentage up to 100");
        rejection(
            &["spec", key],
            cause,
            "use `maxUnavailable: 1`, without quotes",
        )
    } else {
        spec.text(policy).filter(|text| !is_a_policy(text))?;
        let cause = format!("its `{policy}` is unknown");
        rejection(
            &["spec", policy],
            cause,
            "use `AlwaysAllow` or `IfHealthyBudget`",
        )
    }
}

/// `None` if it selects nothing. One that cannot be read may select anything.
pub(super) fn selector(budget: Resource<'_>) -> Option<Selector> {
    let selector = budget.get(&["spec", "selector"]).read::<Option<Selector>>();
    let is_beta = budget.api_version().ends_with("v1beta1");
    selector.map_or(Some(Selector::default()), |s| {
        s.filter(|s| !(is_beta && s.is_empty()))
    })
}
