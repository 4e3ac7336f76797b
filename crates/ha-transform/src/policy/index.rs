//! The entries that may be for a workload, found without trying them all.
//!
//! Each entry is filed under one thing that its target asks for, such as a name that starts with
//! `web`. The index only rules entries out: the target still decides.

use std::collections::BTreeSet;

use foldhash::HashMap;
use kustomize_krm::{Path, Resource};

use super::target::{self, Target};

/// Something of a resource that a target can ask about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Facet {
    Name,
    Namespace,
    Release,
    File,
    Label(String),
    Annotation(String),
}

/// What targets may know a workload by.
pub(crate) struct Identity<'a, 'm> {
    pub(crate) resources: &'a [Resource<'m>],
    /// The name that Helm has for its release, where no label need show that.
    pub(crate) release_name: Option<&'m str>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    by_facet: HashMap<Facet, ByStem>,
    /// The positions of the targets that nothing rules out at a glance.
    unfiled: Vec<usize>,
}

/// The positions of targets, by how a text must start to match them.
#[derive(Clone, Debug, Default)]
struct ByStem {
    positions: HashMap<String, Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl Index {
    pub(super) fn new<'t>(targets: impl Iterator<Item = &'t Target> + Clone) -> Self {
        let mut popularity = HashMap::<_, usize>::default();
        for demand in targets.clone().flat_map(Target::stems) {
            *popularity.entry(demand).or_default() += 1;
        }
        let mut index = Self::default();
        for (position, target) in targets.enumerate() {
            // Of one name in many namespaces, it is the namespace that tells entries apart.
            let rarest = target.stems().min_by_key(|demand| popularity.get(demand));
            match rarest {
                Some((facet, stem)) => index.by_facet.entry(facet).or_default().add(stem, position),
                None => index.unfiled.push(position),
            }
        }
        index
    }

    /// In order, the positions of all the targets that match, and maybe of others.
    pub(super) fn candidates(&self, identity: &Identity<'_, '_>) -> Vec<usize> {
        let mut positions = self.unfiled.clone();
        for (facet, by_stem) in &self.by_facet {
            let mut look_up = |text: &str| positions.extend(by_stem.find(text));
            for &resource in identity.resources {
                facet.each_text(resource, &mut look_up);
            }
            if let (Facet::Release, Some(name)) = (facet, identity.release_name) {
                look_up(name);
            }
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

impl Facet {
    fn each_text(&self, resource: Resource<'_>, mut visit: impl FnMut(&str)) {
        let in_map = |map, key| resource.text(&["metadata", map, key]).unwrap_or_default();
        match self {
            Self::Name => target::names(resource).for_each(visit),
            Self::Namespace => target::namespaces(resource).for_each(visit),
            Self::Release => target::releases(resource).for_each(visit),
            Self::Label(key) => visit(in_map("labels", key)),
            Self::Annotation(key) => visit(in_map("annotations", key)),
            Self::File => {
                let file = resource.location(&Path::default()).file.unwrap_or_default();
                // On Windows a glob's `/` matches either separator.
                visit(&file.trim_start_matches("./").replace('\\', "/"));
            }
        }
    }
}

impl ByStem {
    fn add(&mut self, stem: &str, position: usize) {
        self.lengths.insert(stem.len());
        let positions = self.positions.entry(stem.to_owned()).or_default();
        positions.push(position);
    }

    fn find(&self, text: &str) -> impl Iterator<Item = usize> {
        let stems = self.lengths.iter().filter_map(|&length| text.get(..length));
        let found = stems.filter_map(|stem| self.positions.get(stem));
        found.flatten().copied()
    }
}

#[cfg(test)]
mod tests {
    use kustomize_krm::{Manifests, Source};

    use super::*;

    const WEB: &str = "
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prod-web
  namespace: shop
  labels: {app: web, release: store}
  annotations:
    team: checkout
    internal.config.kubernetes.io/previousNames: web
    internal.config.kubernetes.io/previousNamespaces: default
";

    /// Those that the index offers for `WEB`, among which must be all that match it.
    fn candidates(targets: &[&str]) -> Vec<usize> {
        let read = |text: &&str| serde_yaml::from_str::<Target>(text).unwrap();
        let targets: Vec<_> = targets.iter().map(read).collect();
        let manifests = Manifests::parse([Source::named("./apps/web/all.yaml", WEB)]).unwrap();
        let resources: Vec<_> = manifests.resources().collect();
        let found = Index::new(targets.iter()).candidates(&Identity {
            resources: &resources,
            release_name: None,
        });
        for (position, target) in targets.iter().enumerate() {
            assert!(found.contains(&position) || !target.matches(resources[0]));
        }
        found
    }

    #[test]
    fn each_facet_rules_out_the_entries_for_others() {
        for pair in [
            ["name: prod-web", "name: prod-api"],
            ["name: web", "name: api"],
            ["name: prod-.*", "name: test-.*"],
            ["namespace: shop", "namespace: blog"],
            ["namespace: default", "namespace: blog"],
            ["release: store", "release: blog"],
            ["path: apps/web", "path: apps/api"],
            ["path: /apps/w*/**", "path: apps/a*/**"],
            ["labelSelector: app=web", "labelSelector: app=api"],
            [
                "annotationSelector: team=checkout",
                "annotationSelector: team=search",
            ],
        ] {
            assert_eq!(candidates(&pair), [0], "{pair:?}");
        }
    }

    #[test]
    fn what_has_no_stem_is_always_offered() {
        let targets = [
            "{}",
            "name: .*web",
            "path: '**/web'",
            "labelSelector: app!=api",
            "labelSelector: 'app in (api, web)'",
        ];
        assert_eq!(candidates(&targets), [0, 1, 2, 3, 4]);
    }

    #[test]
    fn an_entry_is_filed_under_what_tells_it_from_the_others() {
        let by_namespace = [
            "{name: web, namespace: blog}",
            "{name: web, namespace: shop}",
        ];
        assert_eq!(candidates(&by_namespace), [1]);
        let by_name = [
            "{name: api, namespace: shop}",
            "{name: web, namespace: shop}",
        ];
        assert_eq!(candidates(&by_name), [1]);
    }
}
