//! Which chart a release installs.

use std::path::PathBuf;

/// A chart by its name, version and source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ChartRef {
    /// Empty if it is not known. For a chart in git it is that of its folder.
    pub name: String,
    /// A version, a range, or the `sha256:` digest of an OCI artifact. Empty means the latest.
    pub version: String,
    /// Where it comes from.
    pub source: ChartSource,
}

/// Where a chart comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum ChartSource {
    /// The input does not say.
    #[default]
    Unknown,
    /// A chart repository, or a path in an OCI registry.
    Repository {
        /// Without the chart's name.
        url: String,
        /// Whether the registry speaks plain HTTP.
        is_insecure: bool,
    },
    /// A folder in a git repository, which may be the one at hand.
    Git(GitSource),
    /// A folder of the repository at hand.
    Folder {
        /// Where the repository is. No link or dependency may lead out of it.
        top: PathBuf,
        /// From there.
        path: String,
    },
}

/// A folder in a git repository.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GitSource {
    /// `None` if the object that has it is not in the input.
    pub url: Option<String>,
    /// That object, as `KIND/NAMESPACE/NAME`.
    pub object: Option<String>,
    /// What is checked out.
    pub revision: Revision,
    /// From the top.
    pub path: String,
}

/// What is checked out of a git repository.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Revision {
    /// A branch, tag, commit or other ref.
    Named(String),
    /// The highest tag in this range.
    Range(String),
}

impl Default for Revision {
    fn default() -> Self {
        Self::Named("HEAD".into())
    }
}

impl ChartRef {
    /// One in a chart repository or an OCI registry. An empty URL is not known.
    pub(crate) fn in_repository(url: &str, name: &str, version: &str) -> Self {
        Self {
            name: name.to_owned(),
            version: version.to_owned(),
            source: match url.trim_end_matches('/') {
                "" => ChartSource::Unknown,
                url => ChartSource::Repository {
                    url: url.to_owned(),
                    is_insecure: false,
                },
            },
        }
    }

    /// One in a git repository.
    pub fn in_git(source: GitSource) -> Self {
        Self {
            name: crate::path::name(source.path.trim_end_matches('/')).to_owned(),
            version: String::new(),
            source: ChartSource::Git(source),
        }
    }

    /// The URL of its source, if that is known.
    pub fn url(&self) -> Option<&str> {
        match &self.source {
            ChartSource::Repository { url, .. } => Some(url),
            ChartSource::Git(git) => git.url.as_deref(),
            ChartSource::Unknown | ChartSource::Folder { .. } => None,
        }
    }
}
