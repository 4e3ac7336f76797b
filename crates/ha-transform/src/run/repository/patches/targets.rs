//! The root that each rendered resource is patched in, and a target that picks it alone there.

use std::collections::HashMap;

use gitops_render::{Build, Root};
use kustomize_krm::{Manifests, Resource, Source};

use crate::run::repository::case::{Case, Refusal};
use crate::run::repository::judge::originals_of;
use crate::run::repository::proposals::{Selection, Site};
use crate::run::repository::view::Document;

/// kustomize matches a target with a resource's first and its present name and namespace.
struct Identity {
    names: [String; 2],
    namespaces: [Option<String>; 2],
}

/// For each document of a case. `refusals` are by the folder of a root.
pub(super) fn sites(
    case: &Case<'_>,
    refusals: &HashMap<&str, Refusal>,
) -> Vec<Result<Site, Refusal>> {
    let documents = &case.view.documents;
    let originals = originals_of(documents);
    let index = originals.index();
    let identity = |document: &Document| {
        let rendered = &document.rendered;
        let template = rendered
            .template
            .as_deref()
            .and_then(|own| Manifests::parse([Source::new(own)]).ok());
        let template = template.as_ref().and_then(|own| own.resources().next());
        let present = template.map_or(rendered.reference.clone(), Resource::reference);
        let first = index
            .get(rendered.origin.as_ref())
            .map_or(present.clone(), Resource::reference);
        Identity {
            names: [first.name, present.name],
            namespaces: [first.namespace, present.namespace],
        }
    };
    let identities: Vec<_> = documents.iter().map(identity).collect();
    let roots: Vec<_> = documents
        .iter()
        .map(|own| root_of(&case.environment.builds[own.build], own))
        .collect();
    let key = |position: usize, name| {
        let document = &documents[position];
        (
            document.build,
            roots[position].map(|own| &own.folder),
            &document.rendered.reference.kind,
            name,
        )
    };
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    for (position, own) in identities.iter().enumerate() {
        let [first, present] = &own.names;
        for name in [first]
            .into_iter()
            .chain((first != present).then_some(present))
        {
            namesakes.entry(key(position, name)).or_default().push(own);
        }
    }
    let site = |position: usize| {
        let root = roots[position].ok_or_else(|| {
            let remedy = "run `ha-transform render --in-place`, or give it an overlay";
            Refusal::new("it is in no root that could list a patch").advise(remedy)
        })?;
        refusals
            .get(root.folder.as_str())
            .cloned()
            .map_or(Ok(()), Err)?;
        let Identity {
            names: [first, present],
            namespaces: [_, namespace],
        } = &identities[position];
        // The first name outlasts a change of prefix.
        let mut candidates = [
            (first, None),
            (present, None),
            (present, namespace.as_ref()),
        ]
        .into_iter();
        let only = candidates.find(|(name, namespace)| {
            let all = namesakes.get(&key(position, name)).into_iter().flatten();
            all.filter(|own| namespace.is_none_or(|wanted| own.is_in(wanted)))
                .nth(1)
                .is_none()
        });
        let (name, namespace) =
            only.ok_or(Refusal::new("no patch could tell it from a namesake"))?;
        Ok(Site {
            path: root.kustomization.clone(),
            resource: Selection::Target {
                kind: documents[position].rendered.reference.kind.clone(),
                name: name.clone(),
                namespace: namespace.cloned(),
            },
        })
    };
    (0..documents.len()).map(site).collect()
}

impl Identity {
    fn is_in(&self, namespace: &str) -> bool {
        (self.namespaces.iter()).any(|own| own.as_deref().unwrap_or("default") == namespace)
    }
}

/// Several roots in a folder that Flux scans may share a base, and then differ in what they add.
fn root_of<'b>(build: &'b Build, document: &Document) -> Option<&'b Root> {
    if build.kustomization().is_some() {
        return build.roots.first();
    }
    let (file, reference) = (
        &document.rendered.origin.as_ref()?.file,
        &document.rendered.reference,
    );
    let fit = |root: &&Root| {
        let [prefix, suffix] = &root.affixes;
        let has_affixes = reference.name.contains(prefix) && reference.name.contains(suffix);
        (
            root.namespace == reference.namespace,
            has_affixes,
            prefix.len() + suffix.len(),
        )
    };
    let users = build
        .roots
        .iter()
        .filter(|root| root.inputs.contains(&file.path));
    users.max_by_key(fit)
}
