//! Building without kustomize.
//!
//! Only steps whose whole effect is simple are carried out. Any other, and above all a patch, is
//! not imitated: what it could reach is marked as in doubt. References to a renamed resource stay
//! as they are, and the resource has its earlier names, as a function sees it in a real build.

mod generators;
mod images;
mod labels;
mod object;
mod reach;

use std::collections::HashMap;

use kustomize_krm::Value;

pub(crate) use self::object::Object;
use crate::values::stated;

/// The keys that are carried out, or whose reach is known, or that change no resource.
const UNDERSTOOD: [&str; 25] = [
    "apiVersion",
    "bases",
    "buildMetadata",
    "commonAnnotations",
    "commonLabels",
    "components",
    "configMapGenerator",
    "generatorOptions",
    "images",
    "kind",
    "labels",
    "metadata",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "replicas",
    "resources",
    "secretGenerator",
    "sortOptions",
    "transformers",
    "validators",
];
/// The kinds that `replicas` applies to.
pub(crate) const COUNTED: [&str; 4] = [
    "Deployment",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
];

pub(crate) struct Kustomization<'k> {
    /// What a doubt calls it.
    pub(crate) name: &'k str,
    pub(crate) value: &'k Value,
    /// The text of a file that it names.
    pub(crate) read: &'k dyn Fn(&str) -> Option<String>,
}

impl Kustomization<'_> {
    /// Takes the steps that follow its components, in kustomize's order.
    pub(crate) fn transform(&self, objects: &mut [Object]) {
        let text = |key| stated(self.value, key);
        for object in objects.iter_mut() {
            object.move_to(text("namespace"));
            object.rename(text("namePrefix"), text("nameSuffix"));
            labels::apply(self, object);
        }
        self.set_replicas(objects);
        images::apply(self.value.list("images"), objects);
        // Patches run both before and after renaming, so they are matched against all names.
        match reach::of_other_steps(self).filter(|_| self.is_understood()) {
            Some(reach) => reach.mark(objects, self.name),
            None => objects.iter_mut().for_each(|own| own.doubt(self.name)),
        }
    }

    fn is_understood(&self) -> bool {
        let mut keys = self.value.entries().filter(|(_, value)| !value.is_blank());
        keys.all(|(key, _)| UNDERSTOOD.contains(&key))
            && labels::are_plain(self.value)
            && images::are_plain(self.value.list("images"))
    }

    fn set_replicas(&self, objects: &mut [Object]) {
        let entries = self.value.list("replicas").iter().enumerate();
        let counts: HashMap<_, _> = entries
            .filter_map(|(position, entry)| Some((entry.text("name")?, (position, entry))))
            .collect();
        for object in objects.iter_mut().filter(|o| COUNTED.contains(&o.kind())) {
            let entries = object.names().filter_map(|name| counts.get(name));
            if let Some((_, entry)) = entries.max_by_key(|(position, _)| position) {
                let count = entry.get("count").cloned().unwrap_or(0.into());
                object.value.set(["spec", "replicas"], count);
            }
        }
    }
}
