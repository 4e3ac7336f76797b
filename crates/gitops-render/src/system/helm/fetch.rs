//! Bringing a chart from its source, with the user's own `helm` and `git` and their credentials.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tempfile::TempDir;

use super::versions;
use crate::system::memo::OnceMemo;
use crate::system::process::{self, one_line};
use crate::{ChartRef, ChartSource, GitSource, Revision};

/// Not `file` or `ext`, by which a manifest could read this machine or run a program.
const GIT_PROTOCOLS: &str = "https:http:ssh:git";

type Folder = Result<Arc<TempDir>, String>;

pub(super) struct Fetcher {
    time_limit: Duration,
    /// The repositories that the user has added to Helm, each by its name and URL.
    added: OnceLock<Vec<(String, String)>>,
    /// By the name of such a repository, a folder with its present index.
    indexes: OnceMemo<String, Folder>,
    checkouts: OnceMemo<(Option<String>, Revision), Folder>,
}

pub(super) struct Pulled {
    pub(super) archive: PathBuf,
    _scratch: TempDir,
}

impl Fetcher {
    pub(super) fn new(time_limit: Duration) -> Self {
        Self {
            time_limit,
            added: OnceLock::new(),
            indexes: OnceMemo::default(),
            checkouts: OnceMemo::default(),
        }
    }

    pub(super) fn pull_from_source(&self, chart: &ChartRef) -> Result<Pulled, String> {
        let ChartRef {
            name,
            version,
            source,
        } = chart;
        let url = chart.url().unwrap_or_default();
        if url.starts_with("oci://") {
            let is_insecure = matches!(
                source,
                ChartSource::Repository {
                    is_insecure: true,
                    ..
                }
            );
            let (reference, version) = match version.strip_prefix("sha256:") {
                Some(_) => (format!("{url}/{name}@{version}"), String::new()),
                None => (format!("{url}/{name}"), version.replace('_', "+")),
            };
            let pull = |flags: &[OsString]| self.pull(reference.as_ref(), &version, flags);
            let in_plain = || pull(&["--plain-http".into()]);
            // As with Docker, a registry on this machine may speak HTTPS or plain HTTP.
            let is_here = ["oci://localhost:", "oci://127.0.0.1:"]
                .iter()
                .any(|own| url.starts_with(own));
            return if is_insecure {
                in_plain()
            } else {
                pull(&[]).or_else(|why| if is_here { in_plain() } else { Err(why) })
            };
        }
        // Helm uses the credentials of a repository only if it is asked by the name that it has there.
        let Some(alias) = self.alias_of(url) else {
            return self.pull(name.as_ref(), version, &[format!("--repo={url}").into()]);
        };
        let index = self.index_of(alias)?;
        let flags = ["--repository-cache".into(), index.path().into()];
        self.pull(format!("{alias}/{name}").as_ref(), version, &flags)
    }

    pub(super) fn pull(
        &self,
        reference: &OsStr,
        version: &str,
        flags: &[OsString],
    ) -> Result<Pulled, String> {
        let scratch = scratch()?;
        let mut helm = Command::new("helm");
        helm.arg("pull")
            .args(flags)
            .arg("--destination")
            .arg(scratch.path());
        helm.args((!version.is_empty()).then(|| format!("--version={version}")));
        self.run(helm.arg("--").arg(reference))?;
        let mut entries = scratch.path().read_dir().into_iter().flatten().flatten();
        let archive = entries.next().ok_or("Helm pulled no chart")?.path();
        Ok(Pulled {
            archive,
            _scratch: scratch,
        })
    }

    /// A dependency may give it as `@NAME` or `alias:NAME`.
    fn alias_of<'a>(&'a self, url: &'a str) -> Option<&'a str> {
        let added = self.added.get_or_init(|| {
            let listed = self.run(Command::new("helm").args(["repo", "list", "--output=json"]));
            let listed = listed
                .ok()
                .and_then(|own| serde_json::from_str::<Vec<serde_json::Value>>(&own).ok());
            let pair = |own: &serde_json::Value| {
                Some((
                    own["name"].as_str()?.to_owned(),
                    own["url"].as_str()?.to_owned(),
                ))
            };
            listed.iter().flatten().filter_map(pair).collect()
        });
        let named = url.strip_prefix('@').or(url.strip_prefix("alias:"));
        let is_it = |(name, own): &&(String, String)| {
            named == Some(name) || own.trim_end_matches('/') == url
        };
        added.iter().find(is_it).map(|(name, _)| name.as_str())
    }

    /// The user's own copy of the index is left as it is.
    fn index_of(&self, alias: &str) -> Folder {
        let update = || {
            let folder = scratch()?;
            let mut helm = Command::new("helm");
            helm.args(["repo", "update", "--repository-cache"])
                .arg(folder.path());
            self.run(helm.args(["--", alias]))?;
            Ok(Arc::new(folder))
        };
        self.indexes.once(alias.to_owned(), update)
    }

    pub(super) fn check_out(&self, source: &GitSource) -> Folder {
        let check_out = || {
            let (folder, url) = (scratch()?, source.url.as_deref().unwrap_or_default());
            let git = |arguments: &[&str]| {
                let mut git = Command::new("git");
                git.env("GIT_ALLOW_PROTOCOL", GIT_PROTOCOLS)
                    .env("GIT_TERMINAL_PROMPT", "0");
                // In a hook these name the user's own repository.
                git.env_remove("GIT_DIR")
                    .env_remove("GIT_WORK_TREE")
                    .env_remove("GIT_INDEX_FILE");
                self.run(git.current_dir(folder.path()).args(arguments))
            };
            git(&["init", "--quiet", "--template="])?;
            let revision = match &source.revision {
                Revision::Named(name) => name.clone(),
                Revision::Range(range) => {
                    highest_tag(&git(&["ls-remote", "--tags", "--refs", "--", url])?, range)?
                }
            };
            // A server may give neither a shallow history nor a commit by its name.
            let found = if git(&["fetch", "--quiet", "--depth=1", "--", url, &revision]).is_ok() {
                "FETCH_HEAD".to_owned()
            } else {
                git(&[
                    "fetch",
                    "--quiet",
                    "--update-head-ok",
                    "--",
                    url,
                    "+refs/*:refs/*",
                    "+HEAD:refs/default",
                ])?;
                let name = if revision == "HEAD" {
                    "refs/default"
                } else {
                    &revision
                };
                git(&[
                    "rev-parse",
                    "--verify",
                    "--end-of-options",
                    &format!("{name}^{{commit}}"),
                ])
                .map_err(|_| format!("the repository has no `{revision}`"))?
            };
            git(&["checkout", "--quiet", "--detach", found.trim()])?;
            Ok(Arc::new(folder))
        };
        let key = (source.url.clone(), source.revision.clone());
        self.checkouts.once(key, check_out)
    }

    fn run(&self, command: &mut Command) -> Result<String, String> {
        process::run(command, self.time_limit).map_err(|failure| {
            let message = failure.to_string();
            let words = message.trim_start_matches("Error: ").split_whitespace();
            one_line(&words.map(without_password).collect::<Vec<_>>().join(" "))
        })
    }
}

fn scratch() -> Result<TempDir, String> {
    process::scratch_folder().map_err(|error| format!("cannot make a scratch folder: {error}"))
}

fn highest_tag(listing: &str, range: &str) -> Result<String, String> {
    let tags = listing
        .lines()
        .filter_map(|line| Some(line.split_once("refs/tags/")?.1));
    let tag = versions::highest(range, tags.map(|own| (own, own)));
    Ok(format!(
        "refs/tags/{}",
        tag.ok_or(format!("no tag is in the range `{range}`"))?
    ))
}

fn without_password(word: &str) -> String {
    match word.split_once("://") {
        Some((scheme, rest)) => format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or(rest)),
        None => word.to_owned(),
    }
}
