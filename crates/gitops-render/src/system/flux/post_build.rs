//! What Flux does to each resource after the build: variables, and then `commonMetadata`.

use std::collections::BTreeMap;
use std::sync::Arc;

use kustomize_krm::{Manifests, ResourceRef, Source, Value};

use super::substitute::{Allowance, Lookup, TooLarge, substitute};
use crate::system::objects::Objects;
use crate::values::document;
use crate::{Build, Rendered};

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";

#[derive(Clone, Debug, Default)]
pub(in crate::system) struct PostBuild {
    settings: Value,
    common_metadata: Value,
    /// That of the Kustomization, in which its ConfigMaps and Secrets are.
    namespace: Option<String>,
}

#[derive(Default)]
struct Variables {
    /// `None` for a Secret's, whose value would end up in reports.
    values: BTreeMap<String, Option<String>>,
    /// Whether some come from an object that is not in the repository.
    has_unseen: bool,
}

impl PostBuild {
    pub(super) fn of(spec: &Value, user: &ResourceRef) -> Self {
        let own = |key| spec.get(key).cloned().unwrap_or_default();
        Self {
            settings: own("postBuild"),
            common_metadata: own("commonMetadata"),
            namespace: user.namespace.clone(),
        }
    }

    /// The kind and name of each object that has variables. Later ones win.
    fn holders(&self) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.settings.list("substituteFrom").iter();
        entries.filter_map(|own| own.text("kind").zip(own.text("name")))
    }

    pub(super) fn lacking(&self, objects: &Objects) -> usize {
        let namespace = self.namespace.as_deref();
        let holders = self.holders();
        holders
            .filter(|(kind, name)| objects.text(kind, namespace, name).is_none())
            .count()
    }

    pub(in crate::system) fn apply(&self, objects: &Objects, build: &mut Build) {
        let variables = self.variables(objects, build);
        let mut is_on = variables.has_unseen
            || !variables.values.is_empty()
            || self.settings.text("substituteStrategy") == Some("Always");
        let mut allowance = Allowance::full();
        for resource in &mut build.resources {
            if is_on
                && resource.text.contains('$')
                && !opts_out(resource)
                && let Err(why) = variables.substitute_in(resource, &mut allowance)
            {
                build
                    .failure
                    .get_or_insert(format!("{why}, at {}", resource.reference));
                is_on = false;
            }
            if !self.common_metadata.is_blank() {
                resource.text = self.with_common_metadata(&resource.text);
                resource.template =
                    (resource.template.as_ref()).map(|own| self.with_common_metadata(own));
            }
        }
        let values = variables.values.into_iter();
        build.variables = values
            .filter_map(|(name, value)| Some((name, value?)))
            .collect();
    }

    /// Once it has been applied, a build may be the one that supplies its own variables.
    fn variables(&self, objects: &Objects, build: &Build) -> Variables {
        let mut own = Objects::default();
        if self.lacking(objects) > 0 {
            build
                .resources
                .iter()
                .for_each(|resource| own.add(resource));
        }
        let on_one_line =
            |value: &Value| Some(value.as_text().unwrap_or_default().replace('\n', ""));
        let mut variables = Variables::default();
        for (kind, name) in self.holders() {
            let find = |objects: &Objects| objects.get(kind, self.namespace.as_deref(), name);
            let Some(holder) = find(objects).or_else(|| find(&own)) else {
                variables.has_unseen = true;
                continue;
            };
            let is_readable = kind == "ConfigMap" && holder.get("sops").is_none();
            let data = ["data", "stringData"]
                .into_iter()
                .filter_map(|key| holder.get(key));
            variables
                .values
                .extend(data.flat_map(Value::entries).map(|(name, value)| {
                    (name.to_owned(), on_one_line(value).filter(|_| is_readable))
                }));
        }
        let inline = self
            .settings
            .get("substitute")
            .into_iter()
            .flat_map(Value::entries);
        (variables.values)
            .extend(inline.map(|(name, value)| (name.to_owned(), on_one_line(value))));
        variables
    }

    fn with_common_metadata(&self, text: &Arc<str>) -> Arc<str> {
        let Ok(mut value) = Value::parse(Source::new(&**text)) else {
            return Arc::clone(text);
        };
        for (map, pairs) in self.common_metadata.entries() {
            for (key, own) in pairs.entries() {
                value.set(["metadata", map, key], own.clone());
            }
        }
        document(&value).into()
    }
}

impl Variables {
    fn look_up(&self, name: &str) -> Lookup<'_> {
        match self.values.get(name) {
            Some(Some(value)) => Lookup::Set(value),
            None if !self.has_unseen => Lookup::Unset,
            Some(None) | None => Lookup::Unknown,
        }
    }

    /// A resource that would not be YAML afterwards stays as it is.
    fn substitute_in(
        &self,
        resource: &mut Rendered,
        allowance: &mut Allowance,
    ) -> Result<(), TooLarge> {
        let text = substitute(&resource.text, &|name| self.look_up(name), allowance)?;
        if text == *resource.text {
            return Ok(());
        }
        let parsed = Manifests::parse([Source::new(text.as_str())]).ok();
        if let Some(new) = parsed.as_ref().and_then(|own| own.resources().next()) {
            resource.reference = new.reference();
            resource.template = Some(std::mem::replace(&mut resource.text, text.as_str().into()));
        }
        Ok(())
    }
}

fn opts_out(resource: &Rendered) -> bool {
    // Few have the key, and the rest need not be parsed.
    resource.text.contains(OPT_OUT) && {
        let value = resource.value();
        let setting = |map| value.at(["metadata", map, OPT_OUT])?.as_text();
        ["labels", "annotations"]
            .map(setting)
            .contains(&Some("disabled"))
    }
}
