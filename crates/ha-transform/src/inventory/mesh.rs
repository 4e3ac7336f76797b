//! The proxy that a service mesh injects, and how long it outlives the deletion of its pod.

use kustomize_krm::{Source, Value};

use super::{Inventory, Workload};

const ISTIO_CONFIG: &str = "proxy.istio.io/config";
const ISTIO_DRAIN: u32 = 5;
const LINKERD_WAIT: &str = "config.alpha.linkerd.io/proxy-wait-before-exit-seconds";

/// A mesh's proxy that is not known to be a native sidecar, which would stop last.
#[derive(Clone, Copy)]
pub(crate) struct InjectedProxy {
    mesh: Mesh,
    /// In seconds. A setting for the whole mesh may lengthen it, and cannot be seen.
    pub(crate) exits_after: u32,
}

#[derive(Clone, Copy)]
enum Mesh {
    Istio,
    Linkerd,
}

impl InjectedProxy {
    pub(crate) fn of<'m>(workload: &Workload<'m>, inventory: &Inventory<'m>) -> Option<Self> {
        if workload.pod.is_on_host_network() {
            return None;
        }
        istio(workload, inventory).or_else(|| linkerd(workload, inventory))
    }

    pub(crate) fn mesh(self) -> &'static str {
        match self.mesh {
            Mesh::Istio => "Istio",
            Mesh::Linkerd => "Linkerd",
        }
    }

    /// The pod annotation that keeps it running for this long.
    pub(crate) fn annotation(self, seconds: u32) -> String {
        match self.mesh {
            Mesh::Istio => format!("{ISTIO_CONFIG}: 'terminationDrainDuration: {seconds}s'"),
            Mesh::Linkerd => format!("{LINKERD_WAIT}: '{seconds}'"),
        }
    }
}

fn istio<'m>(workload: &Workload<'m>, inventory: &Inventory<'m>) -> Option<InjectedProxy> {
    const INJECT: &str = "sidecar.istio.io/inject";
    const REVISION: &str = "istio.io/rev";
    let of_namespace = |key| {
        inventory
            .namespace(workload)?
            .text(&["metadata", "labels", key])
    };
    let of_pod = workload.labels.get(INJECT).map(String::as_str);
    let is_injected = match (
        of_namespace("istio-injection"),
        of_pod.or(workload.pod_annotation(INJECT)),
    ) {
        (Some("disabled"), _) | (_, Some("false")) => false,
        (Some("enabled"), _) | (_, Some("true")) => true,
        _ => workload.labels.contains_key(REVISION) || of_namespace(REVISION).is_some(),
    };
    if !is_injected || workload.pod_annotation("sidecar.istio.io/nativeSidecar") == Some("true") {
        return None;
    }
    let config = workload.pod_annotation(ISTIO_CONFIG).unwrap_or_default();
    let config = Value::parse(Source::new(config)).unwrap_or_default();
    let waits = config.at(["proxyMetadata", "EXIT_ON_ZERO_ACTIVE_CONNECTIONS"]);
    let drain = config.text("terminationDrainDuration").and_then(|text| {
        let duration: jiff::SignedDuration = text.parse().ok()?;
        u32::try_from(duration.as_secs()).ok()
    });
    (waits.and_then(Value::as_text) != Some("true")).then_some(InjectedProxy {
        mesh: Mesh::Istio,
        exits_after: drain.unwrap_or(ISTIO_DRAIN),
    })
}

fn linkerd<'m>(workload: &Workload<'m>, inventory: &Inventory<'m>) -> Option<InjectedProxy> {
    let annotation = |key: &str| {
        (workload.pod_annotation(key)).or_else(|| inventory.namespace(workload)?.annotation(key))
    };
    matches!(annotation("linkerd.io/inject"), Some("enabled" | "ingress")).then_some(())?;
    let is_native = ["config", "config.beta", "config.alpha"]
        .iter()
        .any(|prefix| {
            annotation(&format!("{prefix}.linkerd.io/proxy-enable-native-sidecar")) == Some("true")
        });
    (!is_native).then(|| InjectedProxy {
        mesh: Mesh::Linkerd,
        exits_after: (annotation(LINKERD_WAIT).and_then(|text| text.parse().ok())).unwrap_or(0),
    })
}
