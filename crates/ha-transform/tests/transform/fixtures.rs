//! Small manifests. Each starts from a plain form, and a test states only how its own differs.

use serde_yaml::Value;

pub(crate) fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

#[derive(Clone, Debug)]
pub(crate) struct Object(pub(crate) Value);

fn merge(target: &mut Value, patch: Value) {
    match patch {
        Value::Mapping(patch) if target.is_mapping() && !patch.is_empty() => {
            for (key, value) in patch {
                merge(&mut target[key], value);
            }
        }
        patch => *target = patch,
    }
}

impl Object {
    /// Merges mappings, and replaces anything else.
    pub(crate) fn with(mut self, entries: &str) -> Self {
        if !entries.is_empty() {
            merge(&mut self.0, yaml(&format!("{{{entries}}}")));
        }
        self
    }

    pub(crate) fn spec(self, entries: &str) -> Self {
        self.under("spec: {%}", entries)
    }

    pub(crate) fn pod(self, entries: &str) -> Self {
        self.under("spec: {template: {spec: {%}}}", entries)
    }

    pub(crate) fn pod_labels(self, entries: &str) -> Self {
        self.under("spec: {template: {metadata: {labels: {%}}}}", entries)
    }

    pub(crate) fn pod_annotations(self, entries: &str) -> Self {
        self.under("spec: {template: {metadata: {annotations: {%}}}}", entries)
    }

    pub(crate) fn container(mut self, entries: &str) -> Self {
        let container = &mut self.0["spec"]["template"]["spec"]["containers"][0];
        *container = Self(container.clone()).with(entries).0;
        self
    }

    pub(crate) fn namespace(self, namespace: &str) -> Self {
        self.under("metadata: {namespace: %}", namespace)
    }

    /// Takes `role: skip` for `ha-transform.dev/role: skip`.
    pub(crate) fn annotated(self, entry: &str) -> Self {
        self.under("metadata: {annotations: {ha-transform.dev/%}}", entry)
    }

    fn under(self, frame: &str, entries: &str) -> Self {
        if entries.is_empty() {
            self
        } else {
            self.with(&frame.replace('%', entries))
        }
    }
}

pub(crate) fn object(api_version: &str, kind: &str, name: &str) -> Object {
    Object(yaml(&format!(
        "{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {name}}}}}"
    )))
}

fn pods(api_version: &str, kind: &str, name: &str) -> Object {
    let container = "{name: app, image: example/app, readinessProbe: {tcpSocket: {port: 80}}}";
    object(api_version, kind, name)
        .pod_labels(&format!("app: {name}"))
        .pod(&format!("containers: [{container}]"))
}

pub(crate) fn workload(kind: &str, name: &str) -> Object {
    pods("apps/v1", kind, name).spec(&format!("selector: {{matchLabels: {{app: {name}}}}}"))
}

pub(crate) fn web() -> Object {
    workload("Deployment", "web")
}

pub(crate) fn two() -> Object {
    web().spec("replicas: 2")
}

pub(crate) fn stateful_web() -> Object {
    workload("StatefulSet", "web")
}

/// A Job whose pods have the labels of `web`.
pub(crate) fn job() -> Object {
    pods("batch/v1", "Job", "web")
}

pub(crate) fn service() -> Object {
    object("v1", "Service", "web").spec("selector: {app: web}")
}

pub(crate) fn hpa(bounds: &str) -> Object {
    let target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}";
    object("autoscaling/v2", "HorizontalPodAutoscaler", "web")
        .spec(target)
        .spec(bounds)
}

pub(crate) fn keda(bounds: &str) -> Object {
    object("keda.sh/v1alpha1", "ScaledObject", "web")
        .spec("scaleTargetRef: {name: web}")
        .spec(bounds)
}

pub(crate) fn pdb(limit: &str) -> Object {
    object("policy/v1", "PodDisruptionBudget", "own")
        .spec("selector: {matchLabels: {app: web}}")
        .spec(limit)
}

pub(crate) fn limit_range(fields: &str) -> Object {
    object("v1", "LimitRange", "team").spec(&format!("limits: [{{type: Container, {fields}}}]"))
}

pub(crate) fn claim(mode: &str) -> Object {
    object("v1", "PersistentVolumeClaim", "data").spec(&format!("accessModes: [{mode}]"))
}

/// `web` with a volume from `source`, mounted with the given extra fields.
pub(crate) fn web_mounting(source: &str, mount: &str) -> Object {
    web()
        .pod(&format!("volumes: [{{name: v, {source}}}]"))
        .container(&format!(
            "volumeMounts: [{{name: v, mountPath: /v, {mount}}}]"
        ))
}

pub(crate) const CLAIM: &str = "persistentVolumeClaim: {claimName: data}";

pub(crate) fn webhook() -> Object {
    object(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
        "web",
    )
    .with(
        "webhooks: [{name: v.example.com, clientConfig: {service: {name: web, namespace: shop}}}]",
    )
}

pub(crate) fn vpa(update_policy: &str) -> Object {
    object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web").spec(&format!(
        "targetRef: {{kind: Deployment, name: web}}, updatePolicy: {{{update_policy}}}"
    ))
}

pub(crate) fn rollout_for_web(spec: &str) -> Object {
    object("argoproj.io/v1alpha1", "Rollout", "web")
        .spec("workloadRef: {kind: Deployment, name: web}")
        .spec(spec)
}

pub(crate) fn canary() -> Object {
    object("flagger.app/v1beta1", "Canary", "web").spec("targetRef: {kind: Deployment, name: web}")
}

pub(crate) fn config_map(data: &str) -> Object {
    object("v1", "ConfigMap", "settings").with(&format!("data: {{{data}}}"))
}

/// A role with one rule, bound to the default ServiceAccount.
pub(crate) fn access(permission: &str) -> [Object; 2] {
    let role = object("rbac.authorization.k8s.io/v1", "ClusterRole", "manager")
        .with(&format!("rules: [{{{permission}}}]"));
    [role, binding("manager")]
}

pub(crate) fn binding(role: &str) -> Object {
    object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "manager").with(&format!(
        "roleRef: {{kind: ClusterRole, name: '{role}'}}, subjects: [{{kind: ServiceAccount, name: default, namespace: shop}}]"
    ))
}

pub(crate) const WRITES_WIDGETS: &str = "resources: [widgets], verbs: [get, update]";

/// A StatefulSet `web` of unlisted software that is declared a quorum.
pub(crate) fn quorum(members: u32) -> Object {
    let ports = "ports: [{name: client, containerPort: 2379}, {name: peer, containerPort: 2380}, {name: metrics, containerPort: 9100}]";
    stateful_web()
        .annotated("role: quorum")
        .spec(&format!("replicas: {members}"))
        .container(ports)
}

pub(crate) fn class(name: &str, provisioner: &str) -> Object {
    object("storage.k8s.io/v1", "StorageClass", name).with(&format!(
        "provisioner: {provisioner}, volumeBindingMode: WaitForFirstConsumer"
    ))
}

pub(crate) const IS_DEFAULT: &str =
    "metadata: {annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}";

/// The spec of a policy that describes one pool of nodes.
pub(crate) fn nodes(pool: &str) -> String {
    format!("cluster: {{nodes: [{{name: worker, {pool}}}]}}")
}

pub(crate) fn running(image: &str) -> Object {
    web().container(&format!("image: '{image}'"))
}

/// A soft constraint on `key` for the pods of `web`, with the given extra fields.
pub(crate) fn constraint(key: &str, extra: &str) -> String {
    let soft = format!(
        "{{topologyKey: {key}, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {{matchLabels: {{app: web}}}}}}"
    );
    serde_json::to_string(&Object(yaml(&soft)).with(extra).0).unwrap()
}

pub(crate) const HOST: &str = "kubernetes.io/hostname";
pub(crate) const ZONE: &str = "topology.kubernetes.io/zone";
pub(crate) const BY_REVISION: &str = "matchLabelKeys: [pod-template-hash]";

/// Required anti-affinity on hosts against the pods with `app: <app>`.
pub(crate) fn one_per_node(app: &str) -> String {
    let term = format!("{{topologyKey: {HOST}, labelSelector: {{matchLabels: {{app: {app}}}}}}}");
    format!(
        "affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}"
    )
}

pub(crate) fn stream(objects: &[Object]) -> String {
    let documents = objects
        .iter()
        .map(|object| serde_yaml::to_string(&object.0).unwrap());
    documents.collect::<Vec<_>>().join("---\n")
}

pub(crate) fn with_access(workload: Object, rule: &str) -> Vec<Object> {
    [vec![workload], access(rule).to_vec()].concat()
}

pub(crate) fn web_with_env(variables: &str) -> Object {
    let items = variables.split(' ').map(|variable| {
        let (name, value) = variable.split_once('=').unwrap();
        format!("{{name: {name}, value: '{value}'}}")
    });
    web().container(&format!("env: [{}]", items.collect::<Vec<_>>().join(", ")))
}

/// `web` with a volume from `source` at `path`.
pub(crate) fn web_mounting_at(source: &str, path: &str) -> Object {
    web_mounting(source, "").container(&format!("volumeMounts: [{{name: v, mountPath: {path}}}]"))
}

/// `web` and the one config file that it mounts.
pub(crate) fn web_with_config(name: &str, text: &str) -> Vec<Object> {
    let file = format!("{name}: {}", serde_json::to_string(text).unwrap());
    vec![
        web_mounting("configMap: {name: settings}", ""),
        config_map(&file),
    ]
}

/// One of each kind that has a built-in resource map, with one copy of everything.
pub(crate) fn lone_customs() -> Vec<Object> {
    objects_in(include_str!("../../../../tests/operators/lone.yaml"))
}

/// The same, with enough copies.
pub(crate) fn several_customs() -> Vec<Object> {
    objects_in(include_str!("../../../../tests/operators/several.yaml"))
}

fn objects_in(text: &str) -> Vec<Object> {
    yaml_layouts::read(text).into_iter().map(Object).collect()
}

fn named(all: Vec<Object>, name: &str) -> Object {
    all.into_iter()
        .find(|own| own.0["metadata"]["name"] == name)
        .unwrap()
}

pub(crate) fn lone(name: &str) -> Object {
    named(lone_customs(), name)
}

pub(crate) fn several(name: &str) -> Object {
    named(several_customs(), name)
}
