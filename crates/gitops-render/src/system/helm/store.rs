//! Finding a chart and its dependencies: in the repository, in a folder of charts, or at their source.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use flate2::Compression;
use kustomize_krm::Value;
use tempfile::NamedTempFile;

use super::fetch::Fetcher;
use super::package::{Package, pack};
use super::versions;
use crate::system::Options;
use crate::system::cache::Digest;
use crate::{ChartRef, ChartSource, Revision, Unavailable};

/// Marks a folder whose charts are those of one source, since two may have charts of the same name.
const FETCHED_MARK: &str = ".fetched";
/// How far below a folder of charts one may lie.
const DEEPEST_FOLDER: usize = 3;
const DEEPEST_DEPENDENCY: usize = 16;

pub(super) struct Store {
    folders: Vec<PathBuf>,
    fetcher: Fetcher,
    may_fetch: bool,
    listing: OnceLock<Vec<Listed>>,
}

struct Listed {
    name: String,
    version: String,
    path: PathBuf,
}

/// Where a chart lies unpacked, for its `file://` dependencies.
#[derive(Clone, Copy)]
struct Home<'h> {
    folder: &'h Path,
    /// The real path of what no link or dependency may lead out of.
    boundary: &'h Path,
}

fn failed(cause: impl std::fmt::Display) -> Unavailable {
    Unavailable::Failed(cause.to_string())
}

impl Store {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            folders: options.charts.clone(),
            fetcher: Fetcher::new(options.time_limit),
            may_fetch: options.fetch,
            listing: OnceLock::new(),
        }
    }

    pub(super) fn find(&self, chart: &ChartRef) -> Result<Package, Unavailable> {
        self.find_at(chart, 0)
    }

    /// The user named it, so its links may lead anywhere.
    pub(super) fn open(&self, path: &Path) -> Result<Package, Unavailable> {
        self.read_given(path, 0)
    }

    pub(super) fn pull(
        &self,
        reference: &OsStr,
        version: Option<&str>,
    ) -> Result<Package, Unavailable> {
        let pulled = self
            .fetcher
            .pull(reference, version.unwrap_or_default(), &[]);
        self.read_given(&pulled.map_err(failed)?.archive, 0)
    }

    fn read_given(&self, folder: &Path, depth: usize) -> Result<Package, Unavailable> {
        let boundary = Path::new("");
        self.read(Home { folder, boundary }, depth)
    }

    fn find_at(&self, chart: &ChartRef, depth: usize) -> Result<Package, Unavailable> {
        if let ChartSource::Folder { top, path } = &chart.source {
            let (folder, boundary) = (&top.join(path), top);
            return self.read(Home { folder, boundary }, depth);
        }
        let is_pinned = match &chart.source {
            ChartSource::Git(git) => {
                matches!(&git.revision, Revision::Named(own) if is_commit(own))
            }
            _ => versions::is_pinned(&chart.version),
        };
        let can_fetch = self.may_fetch && chart.url().is_some();
        match self.stored(chart).filter(|_| is_pinned || !can_fetch) {
            Some(path) => self.read_given(&path, depth),
            None if can_fetch => self.fetch(chart, depth),
            None => Err(Unavailable::Missing),
        }
    }

    /// What was fetched from its own source, or else the chart of its name and version.
    fn stored(&self, chart: &ChartRef) -> Option<PathBuf> {
        let mut fetched = Vec::new();
        for folder in &self.folders {
            list(&folder.join(folder_of(chart)), 1, &mut fetched);
        }
        let has_no_version =
            matches!(chart.source, ChartSource::Git(_)) || chart.version.starts_with("sha256:");
        let best = |all: &mut dyn Iterator<Item = &Listed>| {
            versions::highest(&chart.version, all.map(|own| (&*own.version, &own.path))).cloned()
        };
        let own = if has_no_version {
            fetched.first().map(|own| own.path.clone())
        } else {
            best(&mut fetched.iter())
        };
        own.or_else(|| best(&mut self.listing().iter().filter(|own| own.name == chart.name)))
    }

    fn listing(&self) -> &[Listed] {
        self.listing.get_or_init(|| {
            let mut all = Vec::new();
            for folder in &self.folders {
                list(folder, DEEPEST_FOLDER, &mut all);
            }
            all
        })
    }

    fn fetch(&self, chart: &ChartRef, depth: usize) -> Result<Package, Unavailable> {
        let cannot = |why| failed(format!("it cannot be fetched: {why}"));
        let (package, name) = if let ChartSource::Git(git) = &chart.source {
            let checkout = self.fetcher.check_out(git).map_err(cannot)?;
            let top = checkout.path().canonicalize().map_err(failed)?;
            let folder = within(&top, &git.path, &top)?;
            let home = Home {
                folder: &folder,
                boundary: &top,
            };
            (self.read(home, depth)?, "chart.tgz".into())
        } else {
            let pulled = self.fetcher.pull_from_source(chart).map_err(cannot)?;
            let name = pulled.archive.file_name().unwrap_or_default().to_owned();
            (self.read_given(&pulled.archive, depth)?, name)
        };
        if let Some(folder) = self.folders.first() {
            let saved = save(&package, &folder.join(folder_of(chart)), &name);
            saved.map_err(|error| {
                failed(format!("cannot keep it in {}: {error}", folder.display()))
            })?;
        }
        Ok(package)
    }

    /// With each dependency that it lacks, as `helm dependency build` would add it.
    fn read(&self, home: Home<'_>, depth: usize) -> Result<Package, Unavailable> {
        if depth > DEEPEST_DEPENDENCY {
            return Err(failed("its dependencies lead back to it"));
        }
        let mut package = Package::read(home.folder, home.boundary).map_err(failed)?;
        let dependencies = |names: [&str; 2]| -> Result<Vec<Value>, Unavailable> {
            let [new, old] = names.map(|name| package.yaml(name).map_err(failed));
            Ok([new?.list("dependencies"), old?.list("dependencies")].concat())
        };
        let wanted = dependencies(["Chart.yaml", "requirements.yaml"])?;
        let locked = dependencies(["Chart.lock", "requirements.lock"])?;
        let subcharts = package.subcharts("").into_iter();
        let present = subcharts.filter_map(|own| package.yaml(&format!("{own}Chart.yaml")).ok());
        let present: Vec<_> = present.collect();
        let lacking = wanted.iter().filter(|own| {
            present
                .iter()
                .all(|other| other.get("name") != own.get("name"))
        });
        for dependency in lacking {
            let subchart = self.dependency(dependency, &locked, home, depth + 1)?;
            let about = subchart.yaml("Chart.yaml").map_err(failed)?;
            let identity =
                ["name", "version"].map(|key| plain(about.text(key).unwrap_or_default()));
            package.add_subchart(&identity.join("-"), subchart);
        }
        Ok(package)
    }

    fn dependency(
        &self,
        entry: &Value,
        locked: &[Value],
        home: Home<'_>,
        depth: usize,
    ) -> Result<Package, Unavailable> {
        let [name, range, url] =
            ["name", "version", "repository"].map(|key| entry.text(key).unwrap_or_default());
        let found = if let Some(path) = url.strip_prefix("file://") {
            within(home.folder, path, home.boundary).and_then(|folder| {
                self.read(
                    Home {
                        folder: &folder,
                        ..home
                    },
                    depth,
                )
            })
        } else {
            let locks = locked.iter().filter(|own| own.text("name") == Some(name));
            let locks = locks.filter_map(|own| own.text("version"));
            let version = versions::highest(range, locks.map(|own| (own, own))).unwrap_or(range);
            self.find_at(&ChartRef::in_repository(url, name, version), depth)
        };
        found.map_err(|why| match why {
            Unavailable::Missing => Unavailable::MissingDependency(format!("{name} {range}")),
            Unavailable::Failed(why) if depth == 1 => {
                failed(format!("its dependency `{name}` fails: {why}"))
            }
            other => other,
        })
    }
}

fn is_commit(revision: &str) -> bool {
    revision.len() >= 40 && revision.chars().all(|own| own.is_ascii_hexdigit())
}

/// The real path that `path` leads to from `folder`.
fn within(folder: &Path, path: &str, boundary: &Path) -> Result<PathBuf, Unavailable> {
    match folder.join(path).canonicalize() {
        Ok(real) if real.starts_with(boundary) => Ok(real),
        Ok(_) => Err(failed(format!("`{path}` leads out of the repository"))),
        Err(error) => Err(failed(format!("`{path}` cannot be read: {error}"))),
    }
}

/// The name of the folder for what is fetched from a chart's source. It shows nothing of the URL,
/// which may have a password.
fn folder_of(chart: &ChartRef) -> String {
    let rest = match &chart.source {
        ChartSource::Git(git) => match &git.revision {
            Revision::Named(own) | Revision::Range(own) => format!("{own} {}", git.path),
        },
        _ if chart.version.starts_with("sha256:") => chart.version.clone(),
        _ => String::new(),
    };
    let url = chart.url().unwrap_or_default();
    let digest = Digest::of([url, &chart.name, &rest].map(str::as_bytes)).hex();
    format!("{}-{}", plain(&chart.name), &digest[..12])
}

/// A name that is safe for one folder.
fn plain(name: &str) -> String {
    let is_safe = |own: char| own.is_ascii_alphanumeric() || own == '-' || own == '.';
    name.replace(|own| !is_safe(own), "-")
        .trim_start_matches('.')
        .to_owned()
}

fn save(package: &Package, folder: &Path, name: &OsStr) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join(FETCHED_MARK), "")?;
    let mut archive = NamedTempFile::new_in(folder)?;
    pack(package.files(), Compression::default(), &mut archive)?;
    #[cfg(unix)]
    archive
        .as_file()
        .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
    archive.persist(folder.join(name))?;
    Ok(())
}

/// Adds the chart at `path`, or those down to `depth` levels below it.
fn list(path: &Path, depth: usize, all: &mut Vec<Listed>) {
    let is_archive = [".tgz", ".tar.gz"]
        .iter()
        .any(|end| path.to_string_lossy().ends_with(end));
    if is_archive || path.join("Chart.yaml").is_file() {
        let about = Package::peek(path).unwrap_or_default();
        let [name, version] =
            ["name", "version"].map(|key| about.text(key).unwrap_or_default().to_owned());
        let path = path.to_owned();
        return all.push(Listed {
            name,
            version,
            path,
        });
    }
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let mut below: Vec<_> = entries
        .filter(|_| depth > 0)
        .map(|own| own.path())
        .collect();
    below.sort();
    for own in below.iter().filter(|own| !own.join(FETCHED_MARK).exists()) {
        list(own, depth - 1, all);
    }
}
