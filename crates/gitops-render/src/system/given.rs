//! The manifests that the given paths stand for.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use super::kustomize::NAMES;
use super::text_file::read_up_to_limit;
use super::tree::{Disk, is_data};
use crate::{Error, File, TextFile, path};

/// What lies under the paths and is not taken for manifests, by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skipped {
    /// The folder of a chart's templates.
    ChartTemplates(String),
    /// A file that is not YAML because of its template tags.
    Template(String),
    /// A file among the paths that a kustomization uses as a patch or as data.
    Fragment(String),
    /// A symbolic link that leads out of the repository.
    Link(String),
    /// A file that is neither UTF-8 nor marked as UTF-16.
    NotText(String),
    /// All the other files, which have no Kubernetes manifests.
    Others(Vec<String>),
}

#[derive(Default)]
pub(super) struct Given {
    /// As they were given, from the top.
    pub(super) paths: Vec<String>,
    pub(super) files: Vec<Arc<File>>,
    /// The files and folders under the paths that are neither hidden nor ignored.
    pub(super) visible: HashSet<String>,
    /// The files that are paths themselves.
    pub(super) named: HashSet<String>,
    /// The files that may be manifests and cannot be read, by path.
    pub(super) unreadable: Vec<(String, Error)>,
    /// Each with its path.
    skipped: Vec<(String, Skipped)>,
}

impl Given {
    pub(super) fn read(disk: &Disk, paths: &[PathBuf]) -> Result<Self, Error> {
        let mut given = Self::default();
        for path in paths {
            if path.is_dir() {
                given.paths.extend(disk.path_of(&path.canonicalize()?));
                given.walk(disk, path)?;
            } else if is_kustomization(path) && path.is_file() {
                let folder = path.parent().filter(|own| *own != Path::new(""));
                let folder = folder.unwrap_or(Path::new("."));
                given.paths.extend(disk.path_of(&folder.canonicalize()?));
                given.walk(disk, folder)?;
            } else {
                let file = disk.adopt(TextFile::read(path)?);
                given.paths.push(file.path.clone());
                given.named.insert(file.path.clone());
                given.add(file);
            }
        }
        Ok(given)
    }

    pub(super) fn is_empty(&self) -> bool {
        let is_kustomization = |path: &String| NAMES.contains(&path::name(path));
        self.files.is_empty()
            && self.unreadable.is_empty()
            && !self.visible.iter().any(is_kustomization)
    }

    /// What was skipped among the paths that `is_left` chooses, and the named files that are fragments.
    pub(super) fn passed_over(
        &self,
        is_left: impl Fn(&str) -> bool,
        is_fragment: impl Fn(&str) -> bool,
    ) -> Vec<Skipped> {
        let named = self
            .files
            .iter()
            .filter(|file| self.named.contains(&file.path));
        let fragments = named.filter(|file| is_fragment(&file.path));
        let mut all: Vec<_> = fragments
            .map(|own| Skipped::Fragment(own.content.name.clone()))
            .collect();
        let mut others = Vec::new();
        for (_, skipped) in self.skipped.iter().filter(|(path, _)| is_left(path)) {
            match skipped {
                Skipped::Others(more) => others.extend_from_slice(more),
                one => all.push(one.clone()),
            }
        }
        all.extend((!others.is_empty()).then_some(Skipped::Others(others)));
        all
    }

    pub(super) fn skipped_paths(&self) -> impl Iterator<Item = &String> {
        self.skipped.iter().map(|(path, _)| path)
    }

    fn add(&mut self, file: Arc<File>) {
        if self.visible.insert(file.path.clone()) {
            self.files.push(file);
        }
    }

    /// In order of name, without hidden and ignored files or the insides of Helm charts.
    fn walk(&mut self, disk: &Disk, folder: &Path) -> Result<(), Error> {
        let mut walk = ignore::WalkBuilder::new(folder);
        // In a repository, a `.gitignore` above it does not count.
        let real = folder.canonicalize()?;
        walk.require_git(real.ancestors().any(|dir| dir.join(".git").exists()));
        walk.add_custom_ignore_filename(".krmignore")
            .add_custom_ignore_filename(".sourceignore");
        let (sender, templates) = mpsc::channel();
        walk.sort_by_file_name(Ord::cmp).filter_entry(move |entry| {
            let is_skipped = is_chart_templates(entry.path());
            if is_skipped {
                _ = sender.send(entry.path().to_owned());
            }
            !is_skipped
        });
        let path_of = |found: &Path| disk.path_of(&found.canonicalize().ok()?);
        for entry in walk.build() {
            let failure =
                |error| Error::Read(folder.display().to_string(), io::Error::other(error));
            let found = entry.map_err(failure)?.into_path();
            let may_hold_manifests =
                is_data(&found.to_string_lossy()) || found.ends_with("Kptfile");
            if found.is_dir() || is_kustomization(&found) {
                self.visible.extend(path_of(&found));
            } else if may_hold_manifests && found.is_file() {
                if let Some(path) = path_of(&found) {
                    self.take(disk, &found, path);
                } else {
                    let name = found.display().to_string();
                    self.skipped.push((name.clone(), Skipped::Link(name)));
                }
            }
        }
        for found in templates.try_iter() {
            let skipped = Skipped::ChartTemplates(found.display().to_string());
            self.skipped
                .push((path_of(&found).unwrap_or_default(), skipped));
        }
        Ok(())
    }

    fn take(&mut self, disk: &Disk, found: &Path, path: String) {
        let name = found.display().to_string();
        match TextFile::read(found) {
            Err(error) if !is_no_manifest(found) => self.unreadable.push((path, error)),
            Ok(file) if file.is_template() => self.skipped.push((path, Skipped::Template(name))),
            Ok(file) if may_be_manifests(&file.text) => self.add(disk.adopt(file)),
            // UTF-16 without its mark passes for UTF-8 that is full of nulls.
            Ok(file) if !file.text.contains('\0') => {
                // It may hold a chart's values.
                self.visible.insert(path.clone());
                self.skipped.push((path, Skipped::Others(vec![name])));
            }
            _ => self.skipped.push((path, Skipped::NotText(name))),
        }
    }
}

pub(super) fn is_chart_templates(folder: &Path) -> bool {
    folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file()
}

fn is_kustomization(path: &Path) -> bool {
    NAMES.iter().any(|name| path.ends_with(name))
}

/// Control Plane's objects have a kind but no API version.
pub(super) fn may_be_manifests(text: &str) -> bool {
    text.contains("apiVersion") || text.lines().any(|line| line.starts_with("kind:"))
}

/// For a file that is not even text.
fn is_no_manifest(path: &Path) -> bool {
    std::fs::File::open(path)
        .and_then(read_up_to_limit)
        .is_ok_and(|bytes| !may_be_manifests(&String::from_utf8_lossy(&bytes)))
}
