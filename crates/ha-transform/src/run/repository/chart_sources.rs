//! The sources of charts. A root often has a release whose source is in another.

use std::collections::{HashMap, HashSet};

use gitops_render::Repository;
use kustomize_krm::Manifests;

use super::view::Document;

/// Those among the given files, by kind and name.
#[derive(Default)]
pub(super) struct ChartSources(HashMap<(String, String), Vec<String>>);

impl ChartSources {
    const GROUP: &str = "source.toolkit.fluxcd.io";

    pub(super) fn new(repository: &dyn Repository) -> Self {
        let mut all = Self::default();
        let files = repository.given_files().iter();
        for file in files.filter(|file| file.text().contains(Self::GROUP)) {
            let manifests = Manifests::parse([file.source()]);
            let resources = manifests.iter().flat_map(Manifests::resources);
            for source in resources.filter(|own| own.group() == Self::GROUP) {
                let key = (source.kind().to_owned(), source.name().to_owned());
                all.0.entry(key).or_default().push(source.value().to_yaml());
            }
        }
        all
    }

    /// The texts of those that the releases name, and that are not among the documents.
    pub(super) fn lacking(&self, documents: &[Document]) -> Vec<&str> {
        let references = documents.iter().map(|own| &own.rendered.reference);
        let mut present: HashSet<_> = references
            .map(|own| (own.kind.clone(), own.name.clone()))
            .collect();
        let releases = documents
            .iter()
            .filter(|own| own.rendered.reference.kind == "HelmRelease");
        let named = releases
            .filter(|_| !self.0.is_empty())
            .filter_map(|release| {
                let release = release.value();
                let source = (release.at(["spec", "chartRef"])).or(release.at([
                    "spec",
                    "chart",
                    "spec",
                    "sourceRef",
                ]))?;
                Some((
                    source.text("kind")?.to_owned(),
                    source.text("name")?.to_owned(),
                ))
            });
        let lacking = named.filter(|key| present.insert(key.clone()));
        lacking
            .filter_map(|key| self.0.get(&key))
            .flatten()
            .map(String::as_str)
            .collect()
    }
}
