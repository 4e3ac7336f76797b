//! The files that one root kustomization brings together.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gitops_render::{Assembly, File, Layered, Repository};
use kustomize_krm::{Location, Manifests, Source, Value};

use crate::report::Error;

/// The files that one root kustomization brings together, for
/// [`transform_builds`](crate::Transformer::transform_builds). A file is known by its name, and may
/// be in several builds.
#[derive(Clone, Debug)]
pub struct Build<'t> {
    name: String,
    files: Vec<BuildFile<'t>>,
    unseen: Vec<(String, Location)>,
}

#[derive(Clone, Debug)]
struct BuildFile<'t> {
    source: Source<'t>,
    overlays: Vec<Source<'t>>,
    access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Access {
    Editable,
    Context,
}

impl<'t> Build<'t> {
    /// One with no files yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            files: Vec::new(),
            unseen: Vec::new(),
        }
    }

    /// Adds a [named](Source::named) file with the kustomizations that act on it, innermost first.
    /// They must hold their patches inline, since nothing is read from disk.
    pub fn add(&mut self, source: Source<'t>, overlays: Vec<Source<'t>>) {
        self.add_as(Access::Editable, source, overlays);
    }

    /// Like [`add`](Self::add), for a file that affects the others but is not to be changed or judged.
    pub fn add_context(&mut self, source: Source<'t>, overlays: Vec<Source<'t>>) {
        self.add_as(Access::Context, source, overlays);
    }

    /// Notes an entry that could not be followed, such as a URL.
    pub fn add_unseen(&mut self, entry: impl Into<String>, place: Location) {
        self.unseen.push((entry.into(), place));
    }

    fn add_as(&mut self, access: Access, source: Source<'t>, overlays: Vec<Source<'t>>) {
        self.files.push(BuildFile {
            source,
            overlays,
            access,
        });
    }
}

/// The builds as a repository, and the names of the files that all of them have only as context.
pub(super) fn assemble(builds: &[Build<'_>]) -> Result<(Assembly, HashSet<String>), Error> {
    let (mut assembly, mut context) = (Assembly::default(), HashSet::new());
    // Most files have the same ones.
    let mut overlays = HashMap::new();
    let mut read = |text: &Source<'_>| {
        let name = text.name().unwrap_or("a kustomization").to_owned();
        let key = (name.clone(), text.text().to_owned());
        let parse = || Ok(Arc::new((name, Value::parse(text.clone())?)));
        overlays
            .entry(key)
            .or_insert_with(parse)
            .clone()
            .map_err(Error::Input)
    };
    for build in builds {
        let mut files = Vec::new();
        for BuildFile {
            source,
            overlays,
            access,
        } in &build.files
        {
            let Some(name) = source.name() else {
                let message = format!("a source in the build `{}` has no name", build.name);
                return Err(Error::Input(kustomize_krm::Error::new(
                    Location::default(),
                    message,
                )));
            };
            Manifests::parse([source.clone()]).map_err(Error::Input)?;
            let file = Arc::new(File::new(name, source.text()));
            match access {
                Access::Editable => assembly.give(Arc::clone(&file)),
                Access::Context => _ = context.insert(name.to_owned()),
            }
            let kustomizations = overlays.iter().map(&mut read).collect::<Result<_, _>>()?;
            files.push(Layered {
                file,
                kustomizations,
            });
        }
        assembly.add_root(build.name.clone(), files, &build.unseen);
    }
    context.retain(|name| !assembly.is_given(name));
    Ok((assembly, context))
}
