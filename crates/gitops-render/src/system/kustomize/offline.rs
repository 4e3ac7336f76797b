//! A stage built from the allow-list.

use std::collections::HashSet;

use kustomize_krm::Value;

use super::Stage;
use crate::allow_list::{Kustomization, Object};
use crate::{Rendered, path};

/// Folders that each take the next in twice would otherwise have no end.
const MOST_STEPS: usize = 100_000;

impl Stage {
    pub(in crate::system) fn build_offline(&self) -> Result<Vec<Rendered>, String> {
        let mut objects = Vec::new();
        self.accumulate(&self.root, &mut objects, &mut 0)?;
        let mut seen = HashSet::new();
        let resources: Vec<_> = objects.into_iter().map(Object::finish).collect();
        let mut certain = resources.iter().filter(|own| own.doubt.is_none());
        match certain.find(|own| !seen.insert(&own.reference)) {
            Some(second) => Err(format!("it has {} twice", second.reference)),
            None => Ok(resources),
        }
    }

    /// A component starts with the `objects` of the kustomization that lists it.
    fn accumulate(
        &self,
        folder: &str,
        objects: &mut Vec<Object>,
        steps: &mut usize,
    ) -> Result<(), String> {
        *steps += 1;
        if *steps > MOST_STEPS {
            return Err(format!("it takes in more than {MOST_STEPS} folders"));
        }
        let missing = || {
            format!(
                "{} is neither a file nor a kustomization",
                path::shown(folder)
            )
        };
        let own = self.kustomizations.get(folder).ok_or_else(missing)?;
        let entries = |keys: &'static [&str]| {
            let entries = keys.iter().flat_map(|key| own.value.list(key));
            entries
                .filter_map(Value::as_text)
                .filter_map(|entry| path::join(folder, entry))
        };
        for path in entries(&["resources", "bases"]) {
            if let Some(file) = self.text_at(&path) {
                objects.extend(Object::all_in(file)?);
            } else {
                let mut inner = Vec::new();
                self.accumulate(&path, &mut inner, steps)?;
                objects.append(&mut inner);
            }
        }
        let kustomization = Kustomization {
            name: &own.file.path,
            value: &own.value,
            read: &|entry| Some(self.text_at(&path::join(folder, entry)?)?.text().to_owned()),
        };
        kustomization.generate(objects);
        for path in entries(&["components"]) {
            self.accumulate(&path, objects, steps)?;
        }
        kustomization.transform(objects);
        Ok(())
    }
}
