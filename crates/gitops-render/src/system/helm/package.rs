//! A chart's files in memory, with every subchart unpacked.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Component, Path};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use ignore::gitignore::Gitignore;
use kustomize_krm::{Source, Value};

use crate::TextFile;

/// Helm's own limit on a chart once it is unpacked.
const MOST_BYTES: u64 = 100 << 20;
/// Far more than any chart needs.
const DEEPEST: usize = 16;

/// By the path of each file.
#[derive(Default)]
pub(super) struct Package(BTreeMap<String, Vec<u8>>);

/// How much more may be read.
struct Allowance(u64);

impl Allowance {
    fn read(&mut self, input: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        input.take(self.0 + 1).read_to_end(&mut bytes)?;
        let left = self.0.checked_sub(bytes.len() as u64);
        let too_large = || format!("it is larger than the limit of {} MiB", MOST_BYTES >> 20);
        self.0 = left.ok_or_else(|| io::Error::other(too_large()))?;
        Ok(bytes)
    }
}

impl Package {
    /// A folder or an archive. No link may lead out of `boundary`, which is a real path.
    pub(super) fn read(path: &Path, boundary: &Path) -> io::Result<Self> {
        let (mut package, mut allowance) = (Self::default(), Allowance(MOST_BYTES));
        if path.is_dir() {
            package.add_folder(path, boundary, &mut allowance)?;
        } else {
            package.add_archive("", fs::File::open(path)?, &mut allowance)?;
        }
        if !package.0.contains_key("Chart.yaml") {
            return Err(io::Error::other("it has no Chart.yaml"));
        }
        Ok(package)
    }

    /// The `Chart.yaml` of a folder or an archive, without reading the rest.
    pub(super) fn peek(path: &Path) -> Option<Value> {
        if path.is_dir() {
            return Value::parse(TextFile::read(&path.join("Chart.yaml")).ok()?.source()).ok();
        }
        let mut archive = tar::Archive::new(GzDecoder::new(fs::File::open(path).ok()?));
        let mut entries = archive.entries().ok()?.map_while(Result::ok);
        let is_it = |path: &Path| inside(path).as_deref() == Some("Chart.yaml");
        let entry = entries.find(|own| own.path().is_ok_and(|path| is_it(&path)))?;
        parse(&Allowance(MOST_BYTES).read(entry).ok()?).ok()
    }

    fn add_folder(
        &mut self,
        folder: &Path,
        boundary: &Path,
        allowance: &mut Allowance,
    ) -> io::Result<()> {
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false).follow_links(true);
        // Helm does not read a subchart's `.helmignore`.
        let (ignored, _) = Gitignore::new(folder.join(".helmignore"));
        walk.filter_entry(move |entry| {
            entry.file_name() != ".git"
                && !ignored
                    .matched(entry.path(), entry.path().is_dir())
                    .is_ignore()
        });
        for entry in walk.build() {
            let entry = entry.map_err(io::Error::other)?;
            let path = entry
                .path()
                .strip_prefix(folder)
                .map_err(io::Error::other)?;
            let name = path.to_string_lossy().replace('\\', "/");
            if entry.path_is_symlink() && !entry.path().canonicalize()?.starts_with(boundary) {
                return Err(io::Error::other(format!(
                    "its link `{name}` leads out of the repository"
                )));
            }
            // Helm passes over an editor's hidden files among the templates.
            if entry.path().is_file() && !name.starts_with("templates/.") {
                let bytes = allowance.read(fs::File::open(entry.path())?)?;
                self.add_file(name, bytes, allowance)?;
            }
        }
        Ok(())
    }

    fn add_archive(
        &mut self,
        prefix: &str,
        input: impl Read,
        allowance: &mut Allowance,
    ) -> io::Result<()> {
        for entry in tar::Archive::new(GzDecoder::new(input)).entries()? {
            let entry = entry?;
            let name = inside(&entry.path()?).filter(|_| entry.header().entry_type().is_file());
            if let Some(name) = name {
                let bytes = allowance.read(entry)?;
                self.add_file(format!("{prefix}{name}"), bytes, allowance)?;
            }
        }
        Ok(())
    }

    fn add_file(
        &mut self,
        path: String,
        bytes: Vec<u8>,
        allowance: &mut Allowance,
    ) -> io::Result<()> {
        let is_subchart = |stem: &&str| {
            let folders: Vec<_> = stem.split('/').collect();
            folders.len() % 2 == 0 && folders.iter().step_by(2).all(|own| *own == "charts")
        };
        match path.strip_suffix(".tgz").filter(is_subchart) {
            Some(stem) if stem.split('/').count() > 2 * DEEPEST => {
                Err(io::Error::other("its subcharts are nested too deeply"))
            }
            Some(stem) => self.add_archive(&format!("{stem}/"), bytes.as_slice(), allowance),
            None => {
                self.0.insert(path, bytes);
                Ok(())
            }
        }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        (self.0.iter()).map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
    }

    pub(super) fn text(&self, path: &str) -> Option<&str> {
        str::from_utf8(self.0.get(path)?).ok()
    }

    /// Null if the file is missing.
    pub(super) fn yaml(&self, path: &str) -> Result<Value, String> {
        let parsed = self.0.get(path).map(|bytes| parse(bytes)).transpose();
        Ok(parsed
            .map_err(|why| format!("its {path} cannot be read: {why}"))?
            .unwrap_or_default())
    }

    /// The folders of the subcharts of the chart at `prefix`, each with a slash at its end.
    pub(super) fn subcharts(&self, prefix: &str) -> BTreeSet<String> {
        let below = format!("{prefix}charts/");
        let names = self
            .0
            .keys()
            .filter_map(|path| path.strip_prefix(&below)?.strip_suffix("/Chart.yaml"));
        let names = names.filter(|name| !name.contains('/') && !name.starts_with(['_', '.']));
        names.map(|name| format!("{below}{name}/")).collect()
    }

    pub(super) fn add_subchart(&mut self, name: &str, subchart: Self) {
        let files = subchart.0.into_iter();
        (self.0).extend(files.map(|(path, bytes)| (format!("charts/{name}/{path}"), bytes)));
    }
}

/// Writes these files as a chart's archive.
pub(super) fn pack<'f>(
    files: impl Iterator<Item = (&'f str, &'f [u8])>,
    compression: Compression,
    output: impl Write,
) -> io::Result<()> {
    let mut archive = tar::Builder::new(GzEncoder::new(io::BufWriter::new(output), compression));
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, format!("chart/{path}"), bytes)?;
    }
    archive.into_inner()?.finish()?.flush()
}

/// The way to an archive's entry from the one folder at its top. `None` if it leads anywhere else.
fn inside(path: &Path) -> Option<String> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let names = parts.map(|part| match part {
        Component::Normal(name) => name.to_str(),
        _ => None,
    });
    let names: Vec<_> = names.collect::<Option<_>>()?;
    Some(names.get(1..)?.join("/")).filter(|own| !own.is_empty())
}

fn parse(bytes: &[u8]) -> Result<Value, kustomize_krm::Error> {
    Value::parse(Source::new(String::from_utf8_lossy(bytes)))
}
