//! A repository that its caller has read, as files with the kustomizations that act on each.

use std::sync::Arc;

use kustomize_krm::{Location, Value};

use crate::allow_list::{self, Object};
use crate::{
    Build, Edits, Environment, File, LeftOut, Omission, Reach, Rendering, Repository, Settings,
};

/// Roots that are put together in memory, and built from the allow-list.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    roots: Vec<Root>,
    given: Vec<Arc<File>>,
}

/// A file of manifests in a root of an [`Assembly`].
#[derive(Clone, Debug)]
pub struct Layered {
    /// The file.
    pub file: Arc<File>,
    /// What acts on it, innermost first: kustomizations by name, with their patches inline.
    pub kustomizations: Vec<Arc<(String, Value)>>,
}

#[derive(Clone, Debug)]
struct Root {
    name: String,
    files: Vec<Layered>,
    left_out: Vec<LeftOut>,
}

impl Assembly {
    /// Adds a root, with the entries of it that the caller could not follow.
    pub fn add_root(&mut self, name: String, files: Vec<Layered>, unseen: &[(String, Location)]) {
        let left_out = unseen.iter().map(|(entry, place)| LeftOut {
            entry: entry.clone(),
            place: place.clone(),
            cause: Omission::NotManifests,
        });
        self.roots.push(Root {
            name,
            files,
            left_out: left_out.collect(),
        });
    }

    /// Counts a file among the given ones.
    pub fn give(&mut self, file: Arc<File>) {
        if let Err(place) = self.position(&file.path) {
            self.given.insert(place, file);
        }
    }

    fn position(&self, path: &str) -> Result<usize, usize> {
        (self.given).binary_search_by(|own| own.path.as_str().cmp(path))
    }

    fn environment(&self, entry: usize, edits: &Edits) -> Environment {
        let root = &self.roots[entry];
        let edited = |own: &Layered| {
            let file = match edits.get(&own.file.path) {
                Some(text) => Arc::new(File::new(&own.file.path, text.as_deref()?)),
                None => Arc::clone(&own.file),
            };
            Some(Layered {
                file,
                ..own.clone()
            })
        };
        let files: Vec<_> = root.files.iter().filter_map(edited).collect();
        let mut build = Build {
            is_approximate: true,
            inputs: files.iter().map(|own| own.file.path.clone()).collect(),
            manifests: files.iter().map(|own| Arc::clone(&own.file)).collect(),
            left_out: root.left_out.clone(),
            ..Build::default()
        };
        match assemble(&files.iter().collect::<Vec<_>>(), 0) {
            Ok(objects) => build.resources = objects.into_iter().map(Object::finish).collect(),
            Err(failure) => build.failure = Some(failure),
        }
        Environment {
            name: root.name.clone(),
            is_given: true,
            builds: vec![build],
            entry,
            ..Environment::default()
        }
    }
}

/// The `files` share their `depth` outermost kustomizations. Each of the next is applied once, to
/// all the files that it acts on.
fn assemble(files: &[&Layered], depth: usize) -> Result<Vec<Object>, String> {
    let next = |own: &Layered| own.kustomizations.iter().rev().nth(depth).cloned();
    let (mut objects, mut groups) = (Vec::new(), Vec::<(_, Vec<_>)>::new());
    for &own in files {
        let Some(next) = next(own) else {
            objects.extend(Object::all_in(&own.file)?);
            continue;
        };
        match groups.iter_mut().rfind(|(known, _)| *known == next) {
            Some((_, members)) => members.push(own),
            None => groups.push((next, vec![own])),
        }
    }
    for (kustomization, members) in groups {
        let step = allow_list::Kustomization {
            name: &kustomization.0,
            value: &kustomization.1,
            read: &|_| None,
        };
        let mut inner = assemble(&members, depth + 1)?;
        step.generate(&mut inner);
        step.transform(&mut inner);
        objects.extend(inner);
    }
    Ok(objects)
}

impl Repository for Assembly {
    fn render(&self, _: &Settings<'_>, _: Reach, edits: &Edits) -> Rendering {
        let environments = (0..self.roots.len()).map(|entry| self.environment(entry, edits));
        Rendering {
            environments: environments.collect(),
            ..Rendering::default()
        }
    }

    fn render_again(
        &self,
        _: &Settings<'_>,
        environments: &[&Environment],
        edits: &Edits,
    ) -> Vec<Environment> {
        let again = |own: &&Environment| self.environment(own.entry, edits);
        environments.iter().map(again).collect()
    }

    fn given_files(&self) -> &[Arc<File>] {
        &self.given
    }

    fn file(&self, path: &str) -> Option<Arc<File>> {
        Some(Arc::clone(&self.given[self.position(path).ok()?]))
    }
}
