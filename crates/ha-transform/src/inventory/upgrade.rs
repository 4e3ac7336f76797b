//! The render that is live, beside the one that is to replace it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::is_separator;

use kustomize_krm::{Manifests, Resource};

pub(crate) struct Upgrade<'m> {
    pub(crate) live: Render<'m>,
    pub(crate) next: Render<'m>,
}

pub(crate) struct Render<'m> {
    pub(crate) manifests: &'m Manifests<'m>,
    pub(crate) resources: Vec<Resource<'m>>,
    /// By kind, name and namespace. The namespace `None` also lists those of every namespace.
    index: HashMap<(&'m str, &'m str, Option<&'m str>), Vec<Resource<'m>>>,
}

impl<'m> Upgrade<'m> {
    pub(crate) fn new(live: &'m Manifests<'m>, next: &'m Manifests<'m>) -> Self {
        Self {
            live: Render::new(live),
            next: Render::new(next),
        }
    }
}

impl<'m> Render<'m> {
    fn new(manifests: &'m Manifests<'m>) -> Self {
        let resources: Vec<_> = manifests
            .resources()
            .filter(|resource| !resource.is_local_config())
            .collect();
        let mut index = HashMap::<_, Vec<_>>::new();
        for &resource in &resources {
            for namespace in [None].into_iter().chain(resource.namespace().map(Some)) {
                index
                    .entry((resource.kind(), resource.name(), namespace))
                    .or_default()
                    .push(resource);
            }
        }
        Self {
            manifests,
            resources,
            index,
        }
    }

    /// The same object in this render. Its API version may differ, and its namespace may be left
    /// to the one who applies it.
    pub(crate) fn counterpart(&self, other: Resource<'m>) -> Option<Resource<'m>> {
        let is_same_group = |own: &Resource<'_>| {
            own.group() == other.group() || [own.group(), other.group()].contains(&"extensions")
        };
        let listed = |namespace| {
            self.index
                .get(&(other.kind(), other.name(), namespace))
                .into_iter()
                .flatten()
                .copied()
                .filter(is_same_group)
        };
        // Plain files may hold several variants of one object.
        let distance = |own: &Resource<'_>| Reverse(shared_ending(*own, other));
        let exact = listed(other.namespace()).filter(|own| own.namespace() == other.namespace());
        exact.min_by_key(distance).or_else(|| {
            let open =
                listed(None).filter(|own| own.namespace().is_none() || other.namespace().is_none());
            open.min_by_key(distance)
        })
    }
}

/// How many of the last parts of their files' paths are the same. Each checkout has a folder of its own.
fn shared_ending(a: Resource<'_>, b: Resource<'_>) -> usize {
    let [a, b] = [a, b].map(|own| own.source_name().unwrap_or_default().rsplit(is_separator));
    a.zip(b).take_while(|(a, b)| a == b).count()
}
