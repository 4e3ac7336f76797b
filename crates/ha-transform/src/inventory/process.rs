//! Follows a container's variables and mounts into the ConfigMaps and Secrets of the input.

use kustomize_krm::{Path, Value};

use super::config::ConfigKind;
use super::{Inventory, Workload};
use crate::kube::pod::{Container, EnvVar, Volume};
use crate::software::{ConfigFile, Content, Item, Process, Word};

impl<'m> Inventory<'m> {
    /// The containers that run as long as a pod of the workload does, the main one first.
    pub(crate) fn processes<'a>(
        &'a self,
        workload: &'a Workload<'m>,
    ) -> impl Iterator<Item = Process<'a>> {
        workload
            .pod
            .running()
            .map(|(field, container)| self.process(workload, field, container))
    }

    pub(crate) fn process<'a>(
        &'a self,
        workload: &'a Workload<'m>,
        field: Path,
        container: &'a Container,
    ) -> Process<'a> {
        let reader = Reader {
            workload,
            inventory: self,
        };
        let mut process = Process::new(field, container);
        reader.import_variables(&mut process);
        for (index, variable) in container.env.iter().enumerate() {
            let item = Item { list: "env", index };
            process.set(
                variable.name.clone(),
                reader.content(&process, variable),
                item,
            );
        }
        for (list, arguments) in [("command", &container.command), ("args", &container.args)] {
            for (index, argument) in arguments.iter().enumerate() {
                let expanded = process.expand(argument);
                let words = expanded
                    .split_whitespace()
                    .flat_map(|word| word.split("&&"))
                    .map(|word| word.trim_matches(['"', '\'', ';', '&', '\\']));
                let words = words.filter(|word| !word.is_empty());
                process.words.extend(words.map(|text| Word {
                    text: text.to_owned(),
                    item: Item { list, index },
                }));
            }
        }
        for volume in &workload.pod.volumes {
            reader.mount(&mut process, volume);
        }
        process
    }
}

struct Reader<'a, 'm> {
    workload: &'a Workload<'m>,
    inventory: &'a Inventory<'m>,
}

impl<'a> Reader<'a, '_> {
    fn config(&self, kind: ConfigKind, reference: &Value) -> Option<&'a [ConfigFile]> {
        let name = reference.text("name").or(reference.text("secretName"))?;
        let Inventory { configs, names, .. } = self.inventory;
        configs.files(names, self.workload.resource, kind, name)
    }

    fn import_variables(&self, process: &mut Process<'a>) {
        for (index, source) in process.container.env_from.iter().enumerate() {
            let files = ConfigKind::ALL
                .into_iter()
                .find_map(|kind| self.config(kind, source.get(&format!("{}Ref", kind.key()))?));
            process.has_unseen_variables |= files.is_none();
            let prefix = source.text("prefix").unwrap_or_default();
            for file in files.into_iter().flatten() {
                let (name, list) = (format!("{prefix}{}", file.name), "envFrom");
                process.set(name, file.content.clone(), Item { list, index });
            }
        }
    }

    fn content(&self, process: &Process<'_>, variable: &EnvVar) -> Content {
        let Some(source) = &variable.value_from else {
            return Content::Plain(process.expand(&variable.value));
        };
        if source
            .get("fieldRef")
            .or(source.get("resourceFieldRef"))
            .is_some()
        {
            return Content::OfThePod;
        }
        let content = ConfigKind::ALL.into_iter().find_map(|kind| {
            let reference = source.get(&format!("{}KeyRef", kind.key()))?;
            let mut files = self.config(kind, reference)?.iter();
            match files.find(|file| Some(file.name.as_str()) == reference.text("key")) {
                Some(file) => Some(file.content.clone()),
                // A Secret is often applied empty, for something else to fill.
                None => (kind == ConfigKind::ConfigMap).then_some(Content::Unset),
            }
        });
        content.unwrap_or(Content::Unseen)
    }

    /// A volume that no running container mounts counts for all of them: an init container may
    /// copy its files to where they read.
    fn mount(&self, process: &mut Process<'a>, volume: &Volume) {
        let own = || process.container.mounts(volume);
        let is_mounted = |container: &Container| container.mounts(volume).next().is_some();
        if own().next().is_none() && self.workload.pod.running_containers().any(is_mounted) {
            return;
        }
        for (kind, reference) in config_sources(volume) {
            let Some(files) = self.config(kind, reference) else {
                process.unseen_mounts.extend(own());
                continue;
            };
            let items = reference.list("items");
            let is_visible = |file: &&ConfigFile| {
                let item = items.iter().find(|i| i.text("key") == Some(&file.name));
                let path = item.and_then(|item| item.text("path"));
                let path = path.unwrap_or(&file.name);
                (items.is_empty() || item.is_some())
                    && (own().next().is_none() || own().any(|m| path.starts_with(&m.sub_path)))
            };
            process.files.extend(files.iter().filter(is_visible));
        }
    }
}

fn config_sources(volume: &Volume) -> Vec<(ConfigKind, &Value)> {
    let kind_of = |key| ConfigKind::ALL.into_iter().find(|kind| kind.key() == key);
    let sources: Vec<_> = match volume.source() {
        Some(("projected", projected)) => {
            let parts = projected.list("sources").iter();
            parts.flat_map(Value::entries).collect()
        }
        source => source.into_iter().collect(),
    };
    (sources.into_iter())
        .filter_map(|(key, reference)| Some((kind_of(key)?, reference)))
        .collect()
}
