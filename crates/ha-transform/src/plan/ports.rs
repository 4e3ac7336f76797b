//! The ports that the members of a quorum listen on.

use super::Subject;
use crate::kube::network_policy::Port;
use crate::software::{Parameter, SIGNS};

pub(super) struct Ports {
    /// Those that its containers, Services and settings name, without metrics and the like.
    pub(super) all: Vec<Port>,
    /// The numbers of those that are known to be for the members.
    for_peers: Vec<u32>,
}

impl Ports {
    pub(super) fn of(subject: &Subject<'_, '_>) -> Self {
        let workload = subject.workload;
        let mut ports = Self {
            all: Vec::new(),
            for_peers: in_settings(subject),
        };
        for port in workload.pod.ports() {
            ports.add(&port.name.clone(), port);
        }
        for mut port in workload.service_ports() {
            // A NetworkPolicy knows only the names that containers give.
            let name = std::mem::take(&mut port.name);
            ports.add(&name, port);
        }
        for number in ports.for_peers.clone() {
            if ports.all.iter().all(|known| known.number != number) {
                ports.all.push(Port::new(number, "TCP", ""));
            }
        }
        ports
    }

    fn add(&mut self, name: &str, port: Port) {
        let is_same =
            |known: &Port| (known.number, &known.protocol) == (port.number, &port.protocol);
        let is_well_known = SIGNS.peer_ports.contains(&port.number);
        if self.all.iter().any(is_same) || (SIGNS.is_side_name(name) && !is_well_known) {
            return;
        }
        if is_well_known || SIGNS.peer_port_names.iter().any(|part| name.contains(part)) {
            self.for_peers.push(port.number);
        }
        self.all.push(port);
    }

    /// Where none is known to be for the members, any may be.
    pub(super) fn between_members(&self) -> impl Iterator<Item = &Port> {
        self.all
            .iter()
            .filter(|port| self.for_peers.is_empty() || self.for_peers.contains(&port.number))
    }
}

/// The ports of the addresses in a member list or a peer URL. No container has to declare them.
fn in_settings(subject: &Subject<'_, '_>) -> Vec<u32> {
    let mut numbers = Vec::new();
    for process in subject.inventory.processes(subject.workload) {
        let parameters = process.parameters();
        let addresses = parameters
            .iter()
            .filter(|parameter| {
                parameter.ends_with_any(&SIGNS.voter_lists)
                    || parameter.ends_with_any(&SIGNS.peer_addresses)
            })
            .filter_map(Parameter::plain_value);
        let ports = addresses
            .flat_map(|addresses| addresses.split([',', ' ', '\n', ';']))
            // What stands in brackets is an IPv6 address.
            .filter_map(|address| address.rsplit(']').next())
            // Bitnami's ZooKeeper puts the member's id after `::`.
            .filter_map(|address| address.split("::").next())
            .flat_map(|address| address.split(':').skip(1))
            .filter_map(|port| port.trim_end_matches('/').parse::<u16>().ok());
        numbers.extend(ports.map(u32::from));
    }
    numbers
}
