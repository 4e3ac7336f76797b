//! The charts of Applications, with the files that they read in this repository.

use std::sync::Arc;

use globset::GlobBuilder;
use kustomize_krm::Value;

use super::{application_set, destination_of, locate, root_of, source_overrides};
use crate::helm::{Files, LocalChart, is_glob, name_of, releases_of};
use crate::system::follow::Cluster;
use crate::system::local_chart;
use crate::values::{boolean, document};
use crate::{File, Release, Rendered, path};

/// A resource with releases, and the cluster that they are for. `None` is Argo CD's own.
pub(in crate::system) type Destined = (Rendered, Option<String>);

/// An Application with its releases, if it has any.
pub(in crate::system) fn of_application(
    cluster: &Cluster<'_>,
    resource: &Rendered,
) -> Option<Destined> {
    let application = resource.value();
    let releases = Some(releases_of(&application, cluster)).filter(|own| !own.is_empty())?;
    Some((
        Rendered {
            releases,
            ..resource.clone()
        },
        destination_of(&application),
    ))
}

/// The Applications of an ApplicationSet that have releases.
pub(in crate::system) fn of_set(cluster: &Cluster<'_>, set: &Rendered) -> Vec<Destined> {
    let value = set.value();
    let generated = |mut application: Value| {
        let mut releases =
            Some(releases_of(&application, cluster)).filter(|own| !own.is_empty())?;
        for release in &mut releases {
            fix_inline_values(release, &application);
        }
        let mut reference = set.reference.clone();
        "Application".clone_into(&mut reference.kind);
        if let Some(name) = name_of(&application).filter(|own| !own.contains("{{")) {
            name.clone_into(&mut reference.name);
        }
        // The set's own annotations say what is wanted of its releases.
        application.set(["metadata"], value.get("metadata")?.clone());
        application.set(["metadata", "name"], reference.name.as_str().into());
        application.set(["apiVersion"], reference.api_version.as_str().into());
        application.set(["kind"], "Application".into());
        let text = document(&application).into();
        let resource = Rendered {
            reference,
            text,
            template: None,
            releases,
            ..set.clone()
        };
        Some((resource, destination_of(&application)))
    };
    let applications = application_set::expand(cluster, &value)
        .into_iter()
        .flatten();
    applications.filter_map(generated).collect()
}

fn fix_inline_values(release: &mut Release, application: &Value) {
    let spec = application.get("spec").unwrap_or(&Value::Null);
    let is_its_own =
        |own: &&Value| own.text("chart").or(own.text("path")) == release.source.as_deref();
    let source = spec
        .list("sources")
        .iter()
        .find(is_its_own)
        .or(spec.get("source"));
    let helm = source
        .and_then(|own| own.get("helm"))
        .unwrap_or(&Value::Null);
    let layers = std::mem::take(&mut release.layers).into_iter();
    release.layers = layers
        .map(|own| own.fixed(helm, "the template of an ApplicationSet"))
        .collect();
}

impl Files for Cluster<'_> {
    fn root_of(&self, source: &Value) -> Option<String> {
        root_of(self, source).ok()
    }

    fn has_folder(&self, source: &Value) -> bool {
        locate(self, source).is_ok()
    }

    fn chart_of(&self, source: &Value, application: &str) -> Option<LocalChart> {
        let is_a_folder = source.get("chart").is_none() && source.get("path").is_some();
        let folder = locate(self, source).ok().filter(|_| is_a_folder)?;
        let (chart, defaults) = local_chart::at(self.tree, &folder)?;
        let overrides = source_overrides(self.tree, &folder, application);
        // Argo CD drops options that say nothing. With none it prefers a kustomization to a chart.
        let has = |key: &&str| {
            let mut options = [source, &overrides]
                .into_iter()
                .filter_map(|own| own.get(key));
            let says_something = |(_, own): (_, &Value)| {
                !own.is_blank() && own.as_text() != Some("") && boolean(own) != Some(false)
            };
            options.any(|own| {
                own.entries().any(says_something) || (*key == "plugin" && *own != Value::Null)
            })
        };
        let is_for_helm = !["plugin", "kustomize", "directory"].iter().any(has)
            && (has(&"helm") || self.tree.kustomization_in(&folder).is_none());
        is_for_helm.then(|| LocalChart {
            chart,
            defaults,
            overrides: overrides.get("helm").cloned().unwrap_or_default(),
        })
    }

    fn matching(&self, pattern: &str) -> Vec<Arc<File>> {
        let glob = GlobBuilder::new(pattern).literal_separator(true).build();
        let Some(glob) = glob.ok().filter(|_| is_glob(pattern)) else {
            return Vec::from_iter(self.tree.file(pattern));
        };
        let top = path::ancestors(pattern)
            .find(|own| !is_glob(own))
            .unwrap_or_default();
        let (paths, glob) = (self.tree.files_below(top), glob.compile_matcher());
        let found = paths.iter().filter(|own| glob.is_match(own));
        found.filter_map(|path| self.tree.file(path)).collect()
    }
}
