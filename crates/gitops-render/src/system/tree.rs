//! The files of a checkout, each read once, and a view of them with edits in place.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use kustomize_krm::Value;

use super::kustomize::NAMES;
use super::memo::Memo;
use crate::{Edits, File, TextFile, path};

pub(super) struct Disk {
    top: PathBuf,
    /// The current folder, from which files are named.
    here: PathBuf,
    /// What the `.gitattributes` of each folder calls generated.
    generated: Memo<String, Arc<Gitignore>>,
    places: Memo<String, Place>,
    files: Memo<String, Result<Arc<File>, String>>,
}

/// What a path leads to. A file or folder comes with its real path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Place {
    File(String),
    Folder(String),
    Missing,
    Outside,
}

#[derive(Clone, Copy)]
pub(super) struct Tree<'t> {
    pub(super) disk: &'t Disk,
    pub(super) edits: &'t Edits,
}

impl Disk {
    pub(super) fn new(top: PathBuf, here: PathBuf) -> Self {
        Self {
            generated: Memo::default(),
            top,
            here,
            places: Memo::default(),
            files: Memo::default(),
        }
    }

    pub(super) fn on_disk(&self, path: &str) -> PathBuf {
        self.top.join(path)
    }

    /// `None` if the real path is outside the repository.
    pub(super) fn path_of(&self, real: &Path) -> Option<String> {
        let parts = real.strip_prefix(&self.top).ok()?.iter();
        let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
        Some(parts.join("/"))
    }

    /// From the current folder, if it lies under that.
    pub(super) fn name_of(&self, path: &str) -> PathBuf {
        let full = self.on_disk(path);
        full.strip_prefix(&self.here).unwrap_or(&full).to_owned()
    }

    /// Takes a file that was read under the name that the user gave it.
    pub(super) fn adopt(&self, content: TextFile) -> Arc<File> {
        let path = content
            .real_path
            .as_deref()
            .and_then(|real| self.path_of(real));
        let path = path.unwrap_or_else(|| content.name.clone());
        let file = self.file(path, content);
        let known = (self.files).get_or(file.path.clone(), || Ok(Arc::clone(&file)));
        known.unwrap_or(file)
    }

    /// A file that has been read, even from outside the repository.
    pub(super) fn known(&self, path: &str) -> Option<Arc<File>> {
        self.files.get(path)?.ok()
    }

    fn place(&self, path: &str) -> Place {
        self.places.get_or(path.to_owned(), || {
            let Ok(real) = self.on_disk(path).canonicalize() else {
                return Place::Missing;
            };
            match self.path_of(&real) {
                None => Place::Outside,
                Some(path) if real.is_dir() => Place::Folder(path),
                Some(path) if real.is_file() => Place::File(path),
                Some(_) => Place::Missing,
            }
        })
    }

    fn read(&self, path: &str) -> Result<Arc<File>, String> {
        self.files.get_or(path.to_owned(), || {
            let content = TextFile::read(&self.name_of(path)).map_err(|error| error.to_string())?;
            Ok(self.file(path.to_owned(), content))
        })
    }

    fn file(&self, path: String, content: TextFile) -> Arc<File> {
        let nearest = path::ancestors(path::parent(&path)).find_map(|folder| {
            let read = || Arc::new(listed_as_generated(&self.on_disk(folder)));
            let patterns = self.generated.get_or(folder.to_owned(), read);
            let found = patterns.matched(format!("/{}", path::relative(&path, folder)), false);
            (!found.is_none()).then(|| found.is_ignore())
        });
        Arc::new(File {
            is_listed_as_generated: nearest == Some(true),
            ..File::at(path, content)
        })
    }
}

impl Tree<'_> {
    /// Where `entry` leads from `folder`.
    pub(super) fn resolve(self, folder: &str, entry: &str) -> Place {
        path::join(folder, entry).map_or(Place::Outside, |path| self.place(&path))
    }

    /// Whether an entry of a list leads nowhere from `folder`.
    pub(super) fn lacks(self, folder: &str, entry: &Value) -> bool {
        self.resolve(folder, entry.as_text().unwrap_or_default()) == Place::Missing
    }

    pub(super) fn place(self, path: &str) -> Place {
        match self.disk.place(path) {
            Place::File(real) if self.edits.get(&real) == Some(&None) => Place::Missing,
            Place::Missing if matches!(self.edits.get(path), Some(Some(_))) => {
                Place::File(path.to_owned())
            }
            Place::Missing if self.created_in(path).next().is_some() => {
                Place::Folder(path.to_owned())
            }
            place => place,
        }
    }

    pub(super) fn folder(self, path: &str) -> Option<String> {
        match self.place(path) {
            Place::Folder(real) => Some(real),
            _ => None,
        }
    }

    /// Takes a real path.
    pub(super) fn read(self, path: &str) -> Result<Arc<File>, String> {
        match self.edits.get(path) {
            Some(Some(text)) => Ok(Arc::new(File::new(path, text))),
            _ => self.disk.read(path),
        }
    }

    /// `None` unless the path leads to a text file.
    pub(super) fn file(self, path: &str) -> Option<Arc<File>> {
        match self.place(path) {
            Place::File(real) => self.read(&real).ok(),
            _ => None,
        }
    }

    /// The file, if its text is of interest. Any other is not kept in memory.
    pub(super) fn peek(
        self,
        path: &str,
        is_of_interest: impl Fn(&str) -> bool,
    ) -> Option<Arc<File>> {
        let Place::File(real) = self.place(path) else {
            return None;
        };
        let text = TextFile::read(&self.disk.on_disk(&real)).ok()?.text;
        is_of_interest(&text).then(|| self.read(&real).ok())?
    }

    /// The path of the folder's kustomization.
    pub(super) fn kustomization_in(self, folder: &str) -> Option<String> {
        let mut paths = NAMES.iter().map(|name| path::child(folder, name));
        paths.find(|path| matches!(self.place(path), Place::File(_) | Place::Outside))
    }

    /// The paths of what is directly in a folder, in order, each with what it leads to.
    pub(super) fn list(self, folder: &str) -> BTreeMap<String, Place> {
        let on_disk = fs::read_dir(self.disk.on_disk(folder)).into_iter();
        let on_disk = on_disk.flatten().flatten();
        let names = on_disk.filter_map(|entry| entry.file_name().into_string().ok());
        let created = self
            .created_in(folder)
            .filter_map(|rest| rest.split('/').next());
        let paths =
            (names.chain(created.map(str::to_owned))).map(|name| path::child(folder, &name));
        paths
            .map(|path| (path.clone(), self.place(&path)))
            .collect()
    }

    /// The paths of the files at any depth below a folder, in order. No link to a folder is followed.
    pub(super) fn files_below(self, folder: &str) -> Vec<String> {
        let each = self
            .list(folder)
            .into_iter()
            .flat_map(|(path, place)| match place {
                Place::Folder(real) if real == path && path::name(&path) != ".git" => {
                    self.files_below(&path)
                }
                Place::File(_) => vec![path],
                _ => Vec::new(),
            });
        let mut all: Vec<_> = each.collect();
        all.sort();
        all
    }

    /// The files below a folder that edits give a text, by their way from it.
    fn created_in(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = path::child(folder, "");
        let later = self.edits.range(prefix.clone()..);
        let below = later.map_while(move |(path, text)| Some((path.strip_prefix(&prefix)?, text)));
        below.filter_map(|(rest, text)| text.as_ref().map(|_| rest))
    }
}

/// The patterns of attributes are those of ignore files.
fn listed_as_generated(folder: &Path) -> Gitignore {
    let attributes = fs::read_to_string(folder.join(".gitattributes")).unwrap_or_default();
    let mut patterns = GitignoreBuilder::new("/");
    for line in attributes.lines() {
        let mut words = line.split_whitespace();
        let pattern = words.next().unwrap_or_default();
        let sign = words.find_map(|word| match word {
            "linguist-generated" | "linguist-generated=true" => Some(""),
            "-linguist-generated" | "linguist-generated=false" => Some("!"),
            _ => None,
        });
        if let Some(sign) = sign {
            _ = patterns.add_line(None, &format!("{sign}{pattern}"));
        }
    }
    patterns.build().unwrap_or_else(|_| Gitignore::empty())
}

pub(super) fn is_yaml(path: &str) -> bool {
    has_extension(path, &["yaml", "yml"])
}

pub(super) fn is_data(path: &str) -> bool {
    has_extension(path, &["yaml", "yml", "json"])
}

pub(super) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.contains(&own))
}
