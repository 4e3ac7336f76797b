//! Whether a resource that no map reads has pods of its own.

use kustomize_krm::{Resource, Value};

use crate::kube::{is_rollout, may_share_namespace};
use crate::software::OWNERS;

const GATEWAY_API: &str = "gateway.networking.k8s.io";
/// Fields by which a resource shows that it stands for pods.
const SIGNS: [&[&str]; 8] = [
    &["spec", "replicas"],
    &["spec", "instances"],
    &["spec", "members"],
    &["spec", "replicaCount"],
    &["spec", "nodeSets"],
    &["spec", "podTemplate"],
    &["spec", "podSpec"],
    &["spec", "template", "spec", "containers"],
];
/// How many keys below `spec` a template is looked for.
const DEPTH: usize = 4;
/// The endings of kinds whose templates are patterns for other resources.
const PATTERNS: [&str; 5] = ["Class", "Composition", "Definition", "Policy", "Template"];

/// `is_mapped` tells the resources of the input whose pods are looked at.
pub(super) fn owns_pods<'m>(
    resource: Resource<'m>,
    input: &[Resource<'m>],
    is_mapped: impl Fn(Resource<'m>) -> bool,
) -> bool {
    let (group, kind) = (resource.group(), resource.kind());
    if (group, kind) == (GATEWAY_API, "Gateway") {
        return has_unseen_proxies(resource, input, is_mapped);
    }
    if resource.has(&["spec", "scaleTargetRef"]) || OWNERS.has_no_pods(group, kind) {
        return false;
    }
    let is_custom = group.contains('.') && !group.ends_with(".k8s.io");
    let shows_pods = || {
        let spec = resource.get(&["spec"]);
        !PATTERNS.iter().any(|own| kind.ends_with(own))
            && (has_counted_part(&spec) || has_template(&spec, DEPTH))
    };
    is_rollout(resource)
        || SIGNS.iter().any(|keys| resource.has(keys))
        || (is_custom && (OWNERS.has_pods(group, kind) || shows_pods()))
}

/// What Crossplane has under `forProvider` runs in a cloud.
fn has_counted_part(spec: &Value) -> bool {
    let mut parts = spec.entries().filter(|(key, _)| !key.ends_with("Provider"));
    parts.any(|(_, part)| {
        ["replicas", "replicaCount", "minReplicas"]
            .iter()
            .any(|key| part.text(key).is_some())
    })
}

fn has_template(value: &Value, depth: usize) -> bool {
    let lists_containers = |pod: &Value| {
        pod.list("containers")
            .iter()
            .any(|own| own.get("image").is_some())
    };
    let mut inner = value.entries().filter(|_| depth > 0);
    lists_containers(value)
        || value.get("spec").is_some_and(lists_containers)
        || value.items().iter().any(|item| has_template(item, depth))
        || inner.any(|(_, own)| has_template(own, depth - 1))
}

/// A Gateway's proxies are described by the parameters that it, or else its class, refers to.
fn has_unseen_proxies<'m>(
    gateway: Resource<'m>,
    input: &[Resource<'m>],
    is_mapped: impl Fn(Resource<'m>) -> bool,
) -> bool {
    let name = gateway
        .text(&["spec", "gatewayClassName"])
        .unwrap_or_default();
    let class = (input.iter())
        .find(|own| (own.group(), own.kind(), own.name()) == (GATEWAY_API, "GatewayClass", name));
    let controller = class.and_then(|own| own.text(&["spec", "controllerName"]));
    let own = gateway.get(&["spec", "infrastructure", "parametersRef"]);
    let (parameters, namespace) = match class.filter(|_| own.is_blank()) {
        Some(class) => (
            class.get(&["spec", "parametersRef"]),
            class.text(&["spec", "parametersRef", "namespace"]),
        ),
        None => (own, gateway.namespace()),
    };
    let are_they = |own: &&Resource<'m>| {
        ["group", "kind", "name"].map(|key| parameters.text(key))
            == [own.group(), own.kind(), own.name()].map(Some)
            && may_share_namespace(namespace, own.namespace())
    };
    !OWNERS.shares_proxies(controller.unwrap_or(name))
        && !input.iter().filter(are_they).any(|own| is_mapped(*own))
}
