//! A git repository in a temporary folder, with a cache of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::manifests::{flux_kustomization, flux_sync, kustomization};

const OURS: &str = env!("CARGO_BIN_EXE_ha-transform");

/// A warning then leaves the exit status at 0, so any other status means a spoiled measurement.
const POLICY: &str = "\
apiVersion: ha-transform.dev/v1
kind: HighAvailability
metadata:
  name: policy
spec:
  failOn: error
";

pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Result<Self> {
        let scratch = Self(TempDir::new()?);
        fs::create_dir_all(scratch.path(".git"))?;
        scratch.set_policy("")?;
        scratch.set_input("")?;
        Ok(scratch)
    }

    /// `name` is from the top of the repository.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("repository").join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.path(name);
        fs::create_dir_all(path.parent().context("a file has no folder")?)?;
        Ok(fs::write(path, text)?)
    }

    /// A Flux cluster that applies each of these folders, with `more` in each one's `spec`.
    pub(crate) fn write_cluster(&self, entry: &str, folders: &[String], more: &str) -> Result<()> {
        let mut resources = vec!["flux-system".to_owned()];
        for folder in folders {
            let name = folder.replace('/', "-");
            let layer = flux_kustomization(&name, folder, more);
            self.write(&format!("{entry}/{name}.yaml"), &layer)?;
            resources.push(format!("{name}.yaml"));
        }
        let system = kustomization(["gotk-sync.yaml"], "");
        self.write(&format!("{entry}/flux-system/kustomization.yaml"), &system)?;
        self.write(
            &format!("{entry}/flux-system/gotk-sync.yaml"),
            &flux_sync(entry),
        )?;
        self.write(
            &format!("{entry}/kustomization.yaml"),
            &kustomization(resources, ""),
        )
    }

    /// `more` goes in its `spec`.
    pub(crate) fn set_policy(&self, more: &str) -> Result<()> {
        self.write("ha.yaml", &format!("{POLICY}{more}"))
    }

    /// The file for standard input.
    pub(crate) fn input(&self) -> PathBuf {
        self.0.path().join("input.yaml")
    }

    pub(crate) fn set_input(&self, text: &str) -> Result<()> {
        Ok(fs::write(self.input(), text)?)
    }

    fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    pub(crate) fn empty_cache(&self) -> Result<()> {
        if self.cache().exists() {
            fs::remove_dir_all(self.cache())?;
        }
        Ok(())
    }

    /// The words that run the binary at the top of the repository, with its policy and cache.
    pub(crate) fn words(&self, arguments: &[&str]) -> Vec<String> {
        let surroundings = [
            "env".to_owned(),
            format!("--chdir={}", self.path("").display()),
            format!("XDG_CACHE_HOME={}", self.cache().display()),
        ];
        let command = [&[OURS], arguments, &["--config", "ha.yaml"]].concat();
        let command = command.into_iter().map(str::to_owned);
        surroundings.into_iter().chain(command).collect()
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Result<Command> {
        let words = self.words(arguments);
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(fs::File::open(self.input())?);
        Ok(command)
    }
}
