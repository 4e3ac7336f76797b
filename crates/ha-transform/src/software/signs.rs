//! The lists in `signs.yaml`, which says what each is for.

use std::error::Error;
use std::sync::LazyLock;

use kustomize_krm::{Source, Value};
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Signs {
    pub(super) election_switches: Vec<String>,
    pub(super) inverse_election_switches: Vec<String>,
    pub(super) election_words: Vec<String>,
    pub(super) credential_mounts: Vec<String>,
    pub(crate) bare_flags: Vec<String>,
    pub(crate) operator_names: Vec<String>,
    pub(crate) server_commands: Vec<String>,
    pub(crate) server_names: Vec<String>,
    pub(crate) queue_workers: Vec<String>,
    pub(crate) worker_names: Vec<String>,
    pub(crate) datastore_ports: Vec<u32>,
    side_port_names: Vec<String>,
    pub(crate) data_directories: Vec<String>,
    pub(crate) data_settings: Vec<String>,
    pub(crate) stores: Vec<String>,
    pub(crate) store_choices: Vec<String>,
    pub(crate) local_stores: Vec<String>,
    pub(crate) transient_stores: Vec<String>,
    pub(crate) embedded_databases: Vec<String>,
    pub(crate) member_counts: Vec<String>,
    pub(crate) member_lists: Vec<String>,
    pub(crate) collector_sections: Vec<String>,
    pub(crate) user_files: Vec<String>,
    pub(crate) data_files: Vec<String>,
    pub(crate) rebuilt_files: Vec<String>,
    pub(crate) path_settings: Vec<String>,
    pub(crate) scratch_directories: Vec<String>,
    pub(crate) log_directories: Vec<String>,
    pub(crate) file_server_ports: Vec<u32>,
    pub(crate) file_server_port_names: Vec<String>,
    pub(crate) session_settings: Vec<String>,
    pub(crate) other_sessions: Vec<String>,
    pub(crate) session_servers: Vec<String>,
    pub(crate) session_port_names: Vec<String>,
    pub(crate) session_stores: Vec<String>,
    pub(crate) file_stores: Vec<String>,
    pub(crate) sticky_annotations: Vec<String>,
    pub(crate) actor_names: Vec<String>,
    pub(crate) bot_settings: Vec<String>,
    pub(crate) scheduler_commands: Vec<String>,
    pub(crate) scheduler_names: Vec<String>,
    pub(crate) scheduler_switches: Vec<String>,
    pub(crate) role_settings: Vec<String>,
    pub(crate) schedule_settings: Vec<String>,
    pub(crate) voter_counts: Vec<String>,
    pub(crate) voter_lists: Vec<String>,
    pub(crate) peer_addresses: Vec<String>,
    pub(crate) peer_ports: Vec<u32>,
    pub(crate) peer_port_names: Vec<String>,
    pub(crate) member_service_names: Vec<String>,
    pub(crate) spot_labels: Vec<(String, String)>,
    pub(crate) local_provisioners: Vec<String>,
    pub(crate) local_classes: Vec<String>,
    pub(crate) share_provisioners: Vec<String>,
    pub(crate) migrations: Vec<Vec<String>>,
    pub(crate) harmless_migration_flags: Vec<String>,
    pub(crate) fixed_address_annotations: Vec<String>,
}

pub(crate) static SIGNS: LazyLock<Signs> = LazyLock::new(|| load().unwrap_or_default());

fn load() -> Result<Signs, Box<dyn Error>> {
    Ok(Value::parse(Source::new(include_str!("signs.yaml")))?.read()?)
}

impl Signs {
    /// Whether a port or container of this name is for metrics or the like.
    pub(crate) fn is_side_name(&self, name: &str) -> bool {
        self.side_port_names.iter().any(|part| name.contains(part))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_signs_load() {
        super::load().unwrap();
    }
}
