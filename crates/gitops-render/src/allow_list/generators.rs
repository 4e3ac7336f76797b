//! `configMapGenerator` and `secretGenerator`. A name gets no hash, since no reference does.

use kustomize_krm::Value;

use super::{Kustomization, Object};
use crate::path;

const GENERATORS: [(&str, &str, &str); 2] = [
    ("configMapGenerator", "ConfigMap", "data"),
    ("secretGenerator", "Secret", "stringData"),
];

impl Kustomization<'_> {
    /// Takes the steps that come before its components.
    pub(crate) fn generate(&self, objects: &mut Vec<Object>) {
        for (list, kind, field) in GENERATORS {
            for generator in self.value.list(list) {
                self.run(generator, kind, field, objects);
            }
        }
    }

    fn run(&self, generator: &Value, kind: &str, field: &str, objects: &mut Vec<Object>) {
        let name = generator.text("name").unwrap_or_default();
        let data = self.data(generator);
        let behavior = generator.text("behavior").unwrap_or("create");
        let is_new = behavior == "create";
        if is_new {
            let metadata = ["name", "namespace"].into_iter();
            let metadata = metadata.filter_map(|key| Some((key, generator.get(key)?.clone())));
            objects.push(Object::generated(Value::mapping([
                ("apiVersion", "v1".into()),
                ("kind", kind.into()),
                ("metadata", Value::mapping(metadata)),
            ])));
        }
        let is_it = |own: &&mut Object| own.kind() == kind && own.names().any(|own| own == name);
        let first = if is_new { objects.len() - 1 } else { 0 };
        let mut targets: Vec<_> = objects[first..].iter_mut().filter(is_it).collect();
        match (&mut targets[..], data) {
            ([only], Some(data)) if behavior == "merge" => {
                only.value.merge(Value::mapping([(field, data)]));
            }
            ([only], Some(data)) => {
                if let Some(entries) = only.value.as_mapping_mut() {
                    entries.remove("data");
                    entries.insert(field, data);
                }
            }
            (all, _) => all.iter_mut().for_each(|own| own.doubt(self.name)),
        }
    }

    /// `None` if a file cannot be read.
    fn data(&self, generator: &Value) -> Option<Value> {
        let texts = |key| generator.list(key).iter().filter_map(Value::as_text);
        let mut data = Value::mapping([]);
        for file in texts("envs").chain(generator.text("env")) {
            let text = (self.read)(file)?;
            let lines = text.trim_start_matches('\u{feff}').lines();
            for line in lines.map(str::trim_start).filter(|l| !l.starts_with('#')) {
                if let Some((key, value)) = line.split_once('=') {
                    data.set([key], value.into());
                }
            }
        }
        for (key, value) in texts("literals").filter_map(|pair| pair.split_once('=')) {
            let unquoted = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
            data.set(
                [key],
                unquoted('"').or(unquoted('\'')).unwrap_or(value).into(),
            );
        }
        for entry in texts("files") {
            let (key, file) = entry.split_once('=').unwrap_or((path::name(entry), entry));
            data.set([key], (self.read)(file)?.into());
        }
        Some(data)
    }
}
