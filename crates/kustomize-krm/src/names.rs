//! Following references by name in the middle of a kustomize build.

use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;

use crate::resource::Resource;

/// A reference as a manifest writes it, such as an autoscaler's `scaleTargetRef`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reference<'a> {
    /// The kind referred to.
    pub kind: &'a str,
    /// The namespace: usually the referrer's own, and `None` if that has none.
    pub namespace: Option<&'a str>,
    /// The name.
    pub name: &'a str,
}

impl<'a> Reference<'a> {
    /// A reference with these parts.
    pub fn new(kind: &'a str, namespace: Option<&'a str>, name: &'a str) -> Self {
        Self {
            kind,
            namespace,
            name,
        }
    }
}

/// Resources by every name that they have had.
///
/// kustomize updates references only at the very end of a build. A function therefore sees
/// Deployment `prod-web` beside an autoscaler whose target is still `web`.
#[derive(Debug, Default)]
pub struct NameIndex<'m> {
    /// By kind and name, and then in the order of their namespaces.
    by_name: HashMap<(&'m str, &'m str), SmallVec<[Named<'m>; 1]>>,
    /// Those that share a name within a namespace, as the copies of one base do, by their affixes.
    namesakes: HashMap<Namesake<'m>, Vec<Resource<'m>>>,
}

/// A kind, a name, a namespace and affixes.
type Namesake<'m> = (&'m str, &'m str, Option<&'m str>, Affixes<'m>);

/// A resource with its namespace.
type Named<'m> = (Option<&'m str>, Resource<'m>);

impl<'m> NameIndex<'m> {
    /// Indexes the resources that may be referred to.
    pub fn new(resources: impl IntoIterator<Item = Resource<'m>>) -> Self {
        let resources = resources.into_iter();
        let mut by_name = HashMap::<_, SmallVec<_>>::with_capacity(resources.size_hint().0);
        for resource in resources {
            for name in resource.previous_names().chain([resource.name()]) {
                let named = by_name.entry((resource.kind(), name)).or_default();
                if named.last().is_none_or(|(_, last)| *last != resource) {
                    named.push((resource.namespace(), resource));
                }
            }
        }
        let mut namesakes = HashMap::<_, Vec<_>>::new();
        for (&(kind, name), named) in &mut by_name {
            named.sort_by_key(|(namespace, _)| *namespace);
            let shared = named
                .chunk_by(|a, b| a.0 == b.0)
                .filter(|all| all.len() > 1);
            for &(namespace, resource) in shared.flatten() {
                let key = (kind, name, namespace, Affixes::of(resource));
                namesakes.entry(key).or_default().push(resource);
            }
        }
        Self { by_name, namesakes }
    }

    /// What `referrer` means by `reference`: nothing, one resource, or several if it is ambiguous.
    /// Failing a match in the same namespace, a missing namespace may equal any.
    pub fn resolve(&self, referrer: Resource<'_>, reference: Reference<'_>) -> Vec<Resource<'m>> {
        let Reference {
            kind,
            namespace,
            name,
        } = reference;
        let by_name: &HashMap<(&str, &str), _> = &self.by_name;
        let named = by_name.get(&(kind, name)).map_or(&[][..], |named| named);
        let in_namespace = |namespace| {
            let from = &named[named.partition_point(|(own, _)| *own < namespace)..];
            let there = from.iter().take_while(|(own, _)| *own == namespace);
            Some(there.map(|(_, resource)| *resource).collect::<Vec<_>>())
                .filter(|all| !all.is_empty())
        };
        let anywhere = || named.iter().map(|(_, resource)| *resource);
        // Only a reference that states its namespace can be left behind by a move.
        let moved = || {
            let stated = namespace.filter(|_| namespace != referrer.namespace())?;
            let was_there = |r: &Resource<'_>| r.previous_namespaces().any(|n| n == stated);
            Some(anywhere().filter(was_there).collect::<Vec<_>>()).filter(|all| !all.is_empty())
        };
        // These outrank all the others, which then need not be looked at.
        let from_same_base = || {
            let namesakes: &HashMap<Namesake<'_>, Vec<Resource<'m>>> = &self.namesakes;
            let affixes = (named.len() > 1).then(|| Affixes::of(referrer))?;
            namesakes.get(&(kind, name, namespace, affixes)).cloned()
        };
        let mut candidates = from_same_base()
            .or_else(|| in_namespace(namespace))
            .or_else(moved)
            .or_else(|| {
                namespace.map_or_else(|| Some(anywhere().collect()), |_| in_namespace(None))
            })
            .unwrap_or_default();

        if candidates.len() > 1 {
            let affixes = Affixes::of(referrer);
            let rank = |candidate: &Resource<'_>| {
                let theirs = Affixes::of(*candidate);
                let is_current = candidate.name() == name;
                (theirs == affixes, is_current, theirs.shared_with(&affixes))
            };
            let best = candidates.iter().map(rank).max();
            candidates.retain(|candidate| Some(rank(candidate)) == best);
        }
        candidates
    }
}

/// The prefixes and suffixes that a resource was given, innermost first. Resources from one base
/// have the same ones.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Affixes<'m>([Vec<&'m str>; 2]);

impl<'m> Affixes<'m> {
    fn of(resource: Resource<'m>) -> Self {
        Self(["prefixes", "suffixes"].map(|list| resource.history(list).collect()))
    }

    /// How many of the outermost affixes both were given.
    fn shared_with(&self, other: &Self) -> usize {
        let lists = self.0.iter().zip(&other.0);
        let outermost = lists.map(|(a, b)| a.iter().rev().zip(b.iter().rev()));
        outermost
            .map(|o| o.take_while(|(a, b)| a == b).count())
            .sum()
    }
}
