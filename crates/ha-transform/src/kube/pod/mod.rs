//! The parts of a pod template that affect availability. Other fields are passed over.

mod device;
mod placement;

use indexmap::IndexMap;
use kustomize_krm::{Path, Value};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use self::device::Device;
pub(crate) use self::device::is_a_device;
pub(crate) use self::placement::node_terms;
use super::node::Toleration;
use super::{Count, Labels, Selector, network_policy};

pub(crate) const DEFAULT_GRACE_PERIOD: u32 = 30;

/// Where a workload keeps its pod spec.
pub(crate) fn spec_path() -> Path {
    Path::new(["spec", "template", "spec"])
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PodSpec {
    pub(crate) containers: Vec<Container>,
    pub(crate) init_containers: Vec<Container>,
    pub(crate) volumes: Vec<Volume>,
    pub(crate) topology_spread_constraints: Vec<SpreadConstraint>,
    pub(crate) termination_grace_period_seconds: Option<Count>,
    affinity: Option<Box<Affinity>>,
    host_network: Flag,
    service_account_name: String,
    /// The old name of the field above.
    service_account: String,
    automount_service_account_token: Option<Flag>,
    resource_claims: Vec<Value>,
    pub(crate) readiness_gates: Vec<IgnoredAny>,
    node_name: String,
    node_selector: Labels,
    pub(super) tolerations: Vec<Toleration>,
}

/// A boolean that may be a variable, in which case it may be true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Flag {
    #[default]
    False,
    True,
    Variable,
}

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        if value.as_text().is_some_and(|text| text.contains('$')) {
            return Ok(Self::Variable);
        }
        let is_true = value.read().map_err(serde::de::Error::custom)?;
        Ok(if is_true { Self::True } else { Self::False })
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Container {
    pub(crate) name: String,
    pub(crate) image: String,
    pub(crate) command: Vec<String>,
    pub(crate) args: Vec<String>,
    pub(crate) env: Vec<EnvVar>,
    pub(crate) env_from: Vec<Value>,
    pub(crate) ports: Vec<Port>,
    readiness_probe: Option<IgnoredAny>,
    pub(crate) volume_mounts: Vec<Mount>,
    volume_devices: Vec<Mount>,
    restart_policy: String,
    lifecycle: Lifecycle,
    resources: Device,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct EnvVar {
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) value_from: Option<Value>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Port {
    pub(crate) name: String,
    #[serde(rename = "containerPort")]
    pub(crate) number: Option<Count>,
    #[serde(rename = "hostPort")]
    on_host: Option<Count>,
    protocol: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Mount {
    pub(crate) name: String,
    #[serde(rename = "mountPath")]
    pub(crate) path: String,
    pub(crate) sub_path: String,
    read_only: Flag,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Lifecycle {
    pre_stop: IndexMap<String, Value>,
}

/// A volume: its name, and its source under whichever key names the kind of source.
#[derive(Debug, Deserialize)]
pub(crate) struct Volume(IndexMap<String, Value>);

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SpreadConstraint {
    pub(crate) topology_key: String,
    when_unsatisfiable: String,
    pub(crate) label_selector: Option<Selector>,
    pub(crate) match_label_keys: Vec<String>,
    pub(crate) node_taints_policy: String,
    pub(crate) node_affinity_policy: String,
    pub(crate) max_skew: Option<Count>,
    pub(crate) min_domains: Option<Count>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[expect(clippy::struct_field_names, reason = "the API names them")]
struct Affinity {
    node_affinity: Value,
    pod_affinity: Value,
    pod_anti_affinity: AntiAffinity,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct AntiAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    required: Vec<AffinityTerm>,
    #[serde(rename = "preferredDuringSchedulingIgnoredDuringExecution")]
    preferred: Vec<WeightedTerm>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WeightedTerm {
    pod_affinity_term: AffinityTerm,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct AffinityTerm {
    pub(crate) topology_key: String,
    pub(crate) label_selector: Option<Selector>,
    pub(crate) match_label_keys: Vec<String>,
    pub(crate) namespaces: Vec<String>,
    pub(crate) mismatch_label_keys: Vec<String>,
    pub(crate) namespace_selector: Option<Value>,
}

/// Whether the scheduler must obey, or only tries to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// `ScheduleAnyway`, or preferred.
    Soft,
    /// `DoNotSchedule`, or required.
    Hard,
}

impl PodSpec {
    /// The containers that run as long as the pod does, native sidecars included, with their paths.
    pub(crate) fn running(&self) -> impl Iterator<Item = (Path, &Container)> {
        let path = |list, index| Path::new(["spec", "template", "spec", list]).index(index);
        let main = self.containers.iter().enumerate();
        let sidecars = self.init_containers.iter().enumerate();
        let sidecars = sidecars.filter(|(_, container)| container.is_sidecar());
        (main.map(move |(index, c)| (path("containers", index), c)))
            .chain(sidecars.map(move |(index, c)| (path("initContainers", index), c)))
    }

    /// As `running`, without the paths.
    pub(crate) fn running_containers(&self) -> impl Iterator<Item = &Container> {
        let sidecars = self.init_containers.iter().filter(|c| c.is_sidecar());
        self.containers.iter().chain(sidecars)
    }

    /// The account that it acts as, unless it has no token to act with.
    pub(crate) fn service_account(&self) -> Option<&str> {
        let projects =
            |volume: &Volume| volume.source().is_some_and(|(kind, _)| kind == "projected");
        let has_token = self.automount_service_account_token != Some(Flag::False)
            || self.volumes.iter().any(projects);
        let names = [
            self.service_account_name.as_str(),
            &self.service_account,
            "default",
        ];
        names.into_iter().find(|name| has_token && !name.is_empty())
    }

    pub(crate) fn grace_period(&self) -> Option<u32> {
        self.termination_grace_period_seconds
            .as_ref()
            .map_or(Some(DEFAULT_GRACE_PERIOD), Count::fixed)
    }

    pub(crate) fn has_readiness_probe(&self) -> bool {
        self.running_containers()
            .any(Container::has_readiness_probe)
    }

    pub(crate) fn is_on_host_network(&self) -> bool {
        self.host_network != Flag::False
    }

    pub(crate) fn ports(&self) -> impl Iterator<Item = network_policy::Port> {
        let ports = self.running_containers().flat_map(|c| &c.ports);
        ports.filter_map(|port| {
            Some(network_policy::Port::new(
                port.number.as_ref()?.fixed()?,
                &port.protocol,
                &port.name,
            ))
        })
    }

    pub(crate) fn all_containers(&self) -> impl Iterator<Item = &Container> {
        self.containers.iter().chain(&self.init_containers)
    }

    /// Whether the scheduler keeps two of these pods off one node, because of a port.
    pub(crate) fn declares_host_ports(&self) -> bool {
        let is_bound = |port: &Port| {
            self.is_on_host_network() || port.on_host.as_ref().is_some_and(|p| p.fixed() != Some(0))
        };
        self.all_containers().flat_map(|c| &c.ports).any(is_bound)
    }

    /// The number and protocol of each port that the scheduler keeps free for it.
    pub(crate) fn host_ports(&self) -> impl Iterator<Item = (u32, String)> {
        let ports = self.running_containers().flat_map(|c| &c.ports);
        ports.filter_map(|port| {
            let on_network = port.number.as_ref().filter(|_| self.is_on_host_network());
            let number = on_network
                .or(port.on_host.as_ref())?
                .resolved()
                .filter(|number| *number > 0)?;
            Some((number, network_policy::or_tcp(&port.protocol).to_owned()))
        })
    }

    /// On the host's network even an undeclared port clashes, though the scheduler cannot know.
    pub(crate) fn uses_host_ports(&self) -> bool {
        self.is_on_host_network() || self.declares_host_ports()
    }

    /// The kind of the volume behind a mount. `None` for a StatefulSet's claim template.
    pub(crate) fn kind_behind(&self, mount: &Mount) -> Option<&str> {
        let volume = self.volumes.iter().find(|v| v.name() == mount.name)?;
        // The API server makes an emptyDir of a volume with no source.
        Some(volume.source().map_or("emptyDir", |(kind, _)| kind))
    }

    /// Whether a mount holds data, as opposed to configuration.
    pub(crate) fn holds_data(&self, mount: &Mount) -> bool {
        let is_config = |kind| ["configMap", "secret", "projected", "downwardAPI"].contains(&kind);
        mount.is_writable() && !self.kind_behind(mount).is_some_and(is_config)
    }

    /// Where its containers mount the volume or claim template of this name.
    pub(crate) fn mount_paths(&self, name: &str) -> impl Iterator<Item = &str> {
        let mounts = self.running_containers().flat_map(|c| &c.volume_mounts);
        (mounts.filter(move |mount| mount.name == name)).map(|mount| mount.path.as_str())
    }

    /// A volume that nothing mounts is judged as it is declared.
    pub(crate) fn is_writable(&self, volume: &Volume) -> bool {
        let is_read_only = volume
            .source()
            .and_then(|(_, source)| source.get("readOnly"));
        let containers = self.all_containers();
        let mounts = containers.flat_map(|c| c.volume_mounts.iter().chain(&c.volume_devices));
        let mut mounts = mounts
            .filter(|mount| mount.name == volume.name())
            .peekable();
        is_read_only.is_none_or(|flag| flag.read() != Ok(true))
            && (mounts.peek().is_none() || mounts.any(Mount::is_writable))
    }

    pub(crate) fn anti_affinity(&self) -> impl Iterator<Item = (Strength, &AffinityTerm)> {
        self.affinity.iter().flat_map(|affinity| {
            let AntiAffinity {
                required,
                preferred,
            } = &affinity.pod_anti_affinity;
            let preferred = preferred
                .iter()
                .map(|w| (Strength::Soft, &w.pod_affinity_term));
            required
                .iter()
                .map(|term| (Strength::Hard, term))
                .chain(preferred)
        })
    }
}

impl Container {
    /// For an init container: whether it is a native sidecar, which runs on beside the others.
    fn is_sidecar(&self) -> bool {
        self.restart_policy == "Always"
    }

    pub(crate) fn mounts(&self, volume: &Volume) -> impl Iterator<Item = &Mount> {
        (self.volume_mounts.iter()).filter(|mount| mount.name == volume.name())
    }

    pub(crate) fn has_readiness_probe(&self) -> bool {
        self.readiness_probe.is_some()
    }

    /// The kinds of handler in its preStop hook. The API allows at most one.
    pub(crate) fn pre_stop_handlers(&self) -> impl Iterator<Item = &str> {
        let handlers = self.lifecycle.pre_stop.iter();
        handlers
            .filter(|(_, handler)| **handler != Value::Null)
            .map(|(kind, _)| kind.as_str())
    }

    /// How long an `exec` hook sleeps, if its command is or starts with a plain `sleep`.
    fn exec_sleep_seconds(&self) -> Option<u32> {
        let command = self.lifecycle.pre_stop.get("exec")?.get("command")?.items();
        let words = command
            .iter()
            .filter_map(Value::as_text)
            .flat_map(|part| part.split([' ', ';']));
        let mut words = words.skip_while(|word| word.ends_with("sh") || *word == "-c");
        words
            .next()
            .filter(|program| program.rsplit('/').next() == Some("sleep"))?;
        words.next()?.trim_end_matches('s').parse().ok()
    }

    /// How long its preStop hook sleeps, natively or by `exec`.
    pub(crate) fn any_sleep_seconds(&self) -> Option<u32> {
        let native = self.sleep_seconds().and_then(|seconds| seconds.resolved());
        native.or_else(|| self.exec_sleep_seconds())
    }

    pub(crate) fn sleep_seconds(&self) -> Option<Count> {
        self.lifecycle
            .pre_stop
            .get("sleep")?
            .get("seconds")?
            .read()
            .ok()
    }
}

impl Mount {
    pub(crate) fn is_writable(&self) -> bool {
        self.read_only != Flag::True
    }
}

impl Volume {
    pub(crate) fn name(&self) -> &str {
        self.0
            .get("name")
            .and_then(Value::as_text)
            .unwrap_or_default()
    }

    /// The kind of source, such as `hostPath`, and its fields.
    pub(crate) fn source(&self) -> Option<(&str, &Value)> {
        let mut sources = self
            .0
            .iter()
            .filter(|(_, source)| source.as_mapping().is_some());
        sources.next().map(|(kind, source)| (kind.as_str(), source))
    }
}

impl SpreadConstraint {
    pub(crate) fn strength(&self) -> Strength {
        match self.when_unsatisfiable.as_str() {
            "ScheduleAnyway" => Strength::Soft,
            _ => Strength::Hard,
        }
    }
}
