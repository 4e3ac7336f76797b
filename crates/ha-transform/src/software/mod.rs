//! What a container runs: its settings as a process sees them, what is known of particular software
//! (`known.yaml`, `probes.yaml`), the signs that give away software which nobody listed
//! (`signs.yaml`), and the custom resources that have pods (`owners.yaml`).

mod conditions;
mod config_file;
mod election;
mod image;
mod known;
mod owners;
mod parameter;
mod probes;
mod process;
mod signs;

use heck::ToSnakeCase;

pub(crate) use self::conditions::Unseen;
pub(crate) use self::config_file::{ConfigEntry, ConfigFile};
pub(crate) use self::election::{Election, names_an_election};
pub(crate) use self::image::Image;
pub(crate) use self::known::{Identified, Software, SoftwareClass, identify, is_known};
pub(crate) use self::owners::OWNERS;
use self::parameter::Form;
pub(crate) use self::parameter::{Content, Item, Parameter};
pub(crate) use self::probes::probe_needing_peers;
pub(crate) use self::process::{Process, Word};
pub(crate) use self::signs::SIGNS;

/// The words of a name in lower case, however it joins them.
pub(crate) fn words(name: &str) -> Vec<String> {
    let joined = name.to_snake_case();
    joined.split('_').map(str::to_owned).collect()
}
