use kustomize_krm::{Path, Resource, Severity, Value};

use super::{Check, Definition, InputContext, Report, WorkloadContext};
use crate::inventory::{ApiExtension, Inventory};
use crate::kube::{Label, Selector};

pub(super) const RULE: Definition = Definition {
    severity: Severity::Warning,
    is_fixable: false,
    summary: "A webhook that fails closed gates the creation of its own pods",
    documentation: "\
Once all its pods are down, as after a power cut, the API server cannot ask it about their replacements and
refuses them, along with every other pod that it matches. More replicas only make that rarer.

Leave its own namespace out with a `namespaceSelector` on `kubernetes.io/metadata.name`. If the webhook must see
other pods there, leave out only its own with an `objectSelector`. It is an info where
`matchConditions` may leave the pods out, or a label of a Namespace that is not in the input.",
    checks: &[Check::Workload(of_workload), Check::Input(of_daemon_sets)],
};

const NAME: &str = "kubernetes.io/metadata.name";

fn of_workload<'m>(context: &WorkloadContext<'_, 'm>) -> Vec<Report<'m>> {
    let (workload, inventory) = (context.workload, context.plan.subject.inventory);
    let extensions = (workload.api_extensions.iter()).filter(|_| !context.plan.scale.is_zero());
    let reports = extensions.filter_map(|own| {
        report(inventory, own, workload.resource, |selector| {
            workload.is_selected_by(selector)
        })
    });
    worst(reports).into_iter().collect()
}

fn of_daemon_sets<'m>(input: &InputContext<'_, 'm>) -> Vec<Report<'m>> {
    let by_daemon_set = input
        .inventory
        .daemon_extensions
        .chunk_by(|a, b| a.0 == b.0);
    let reports = by_daemon_set
        .filter(|all| !input.policy.skips(all[0].0))
        .filter_map(|all| {
            let label = |key: &str| {
                all[0]
                    .0
                    .text(&["spec", "template", "metadata", "labels", key])
                    .into()
            };
            worst(all.iter().filter_map(|(server, own)| {
                report(input.inventory, own, *server, |selector| {
                    selector.matches(label)
                })
            }))
        });
    reports.collect()
}

fn worst<'m>(reports: impl Iterator<Item = Report<'m>>) -> Option<Report<'m>> {
    reports.min_by_key(|own| own.severity.is_some())
}

fn report<'m>(
    inventory: &Inventory<'m>,
    extension: &ApiExtension<'m>,
    server: Resource<'m>,
    selects_its_pods: impl Fn(&Selector) -> bool,
) -> Option<Report<'m>> {
    let position = extension.webhook.filter(|_| extension.fails_closed)?;
    let webhooks = extension.resource.get(&["webhooks"]);
    let webhook = webhooks.items().get(position)?;
    let selector = |key| {
        webhook
            .get(key)
            .unwrap_or(&Value::Null)
            .read::<Selector>()
            .ok()
    };
    let (namespaces, objects) = (selector("namespaceSelector")?, selector("objectSelector")?);
    (webhook.list("rules").iter().any(covers_new_pods) && selects_its_pods(&objects))
        .then_some(())?;

    // Its Service is in the same namespace.
    let name = (server.namespace()).or(webhook
        .at(["clientConfig", "service", "namespace"])?
        .as_text())?;
    let namespace = inventory.namespace_named(name);
    let label = |key: &str| match key {
        NAME => Label::Is(name),
        _ => namespace
            .and_then(|own| own.text(&["metadata", "labels", key]))
            .into(),
    };
    namespaces.matches(label).then_some(())?;

    let message = format!(
        "it fails closed on new pods, those of {server} included, which cannot come back once all are down"
    );
    let report = Report::new(
        extension.resource,
        Path::new(["webhooks"]).index(position).key("rules"),
        message,
    )
    .see(server, &Path::new(["metadata", "name"]), "serves it")
    .advise(format!(
        "leave the namespace `{name}` out with a `namespaceSelector` on `{NAME}`, or \
         only those pods with an `objectSelector`"
    ));
    let mut keys = namespaces.match_expressions.iter().map(|own| &own.key);
    let doubt = match keys.find(|key| *key != NAME && namespace.is_none()) {
        Some(key) => {
            format!("its Namespace is not in the input, and may be left out by the label `{key}`")
        }
        None if webhook.list("matchConditions").is_empty() => return Some(report),
        None => "its `matchConditions` are not evaluated, and may leave them out".to_owned(),
    };
    Some(report.note(doubt).severity(Severity::Info))
}

fn covers_new_pods(rule: &Value) -> bool {
    let lists = |key, wanted: &[&str]| {
        let mut items = rule.list(key).iter().filter_map(Value::as_text);
        items.any(|own| own == "*" || wanted.contains(&own))
    };
    lists("operations", &["CREATE"])
        && lists("apiGroups", &[""])
        && lists("apiVersions", &["v1"])
        && lists("resources", &["pods", "pods/*", "*/*"])
        && rule.text("scope") != Some("Cluster")
}
