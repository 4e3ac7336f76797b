//! One chart, and its renders.

use std::borrow::Cow;
use std::io;
use std::sync::{Arc, OnceLock};

use flate2::Compression;
use kustomize_krm::Value;
use tempfile::{NamedTempFile, TempPath};

use super::package::{Package, pack};
use super::program::Program;
use super::schema::{self, is_schema};
use crate::system::cache::Digest;
use crate::system::memo::Memo;
use crate::{Chart, Request, Schema};

pub(super) struct HelmChart {
    package: Package,
    digest: Digest,
    metadata: Value,
    defaults: OnceLock<Value>,
    defaults_of_subcharts: OnceLock<Value>,
    program: Arc<Program>,
    /// What Helm is given where the chart's own defaults stand.
    archives: Memo<Schema, Result<Arc<TempPath>, String>>,
}

impl HelmChart {
    pub(super) fn new(package: Package, program: Arc<Program>) -> Result<Self, String> {
        let parts = package
            .files()
            .flat_map(|(path, bytes)| [path.as_bytes(), bytes]);
        Ok(Self {
            digest: Digest::of(parts),
            metadata: package.yaml("Chart.yaml")?,
            defaults: OnceLock::new(),
            defaults_of_subcharts: OnceLock::new(),
            package,
            program,
            archives: Memo::default(),
        })
    }

    /// Helm says what is wrong with a file that cannot be read.
    fn yaml(&self, prefix: &str, name: &str) -> Value {
        self.package
            .yaml(&format!("{prefix}{name}"))
            .unwrap_or_default()
    }

    /// Those of the subcharts of the chart in the folder `prefix`.
    fn defaults_below(&self, prefix: &str) -> Value {
        let (metadata, mut all) = (self.yaml(prefix, "Chart.yaml"), Value::mapping([]));
        for folder in self.package.subcharts(prefix) {
            let about = self.yaml(&folder, "Chart.yaml");
            let name = about.text("name").unwrap_or_default();
            let entries = metadata.list("dependencies").iter();
            let entries = entries.filter(|own| own.text("name") == Some(name));
            let mut keys: Vec<_> = entries
                .map(|own| own.text("alias").unwrap_or(name))
                .collect();
            keys.extend(keys.is_empty().then_some(name));
            // A library renders nothing from its own values.
            if about.text("type") != Some("library") {
                let mut own = self.defaults_below(&folder);
                let values = self.yaml(&folder, "values.yaml");
                if values.as_mapping().is_some() {
                    own.merge(values);
                }
                for key in keys {
                    all.set([key], own.clone());
                }
            }
        }
        all
    }

    fn archive(&self, request: &Request) -> Result<Arc<TempPath>, String> {
        let write = || {
            let written = self.write(request).map(Arc::new);
            written.map_err(|error| format!("cannot make a scratch copy: {error}"))
        };
        match request.defaults {
            Some(_) => write(),
            None => self.archives.get_or(request.schema, write),
        }
    }

    fn write(&self, request: &Request) -> io::Result<TempPath> {
        let defaults = request
            .defaults
            .as_ref()
            .map(serde_json::to_vec)
            .transpose()?;
        let own = self.package.files().filter_map(|(path, bytes)| {
            let bytes = match request.schema {
                _ if path == "values.yaml" && defaults.is_some() => return None,
                Schema::Skipped if is_schema(path) => return None,
                Schema::Checked if is_schema(path) && !self.program.may_fetch => {
                    schema::offline(bytes).into()
                }
                _ => Cow::Borrowed(bytes),
            };
            Some((path, bytes))
        });
        let mut files: Vec<_> = own.collect();
        files.extend(defaults.map(|bytes| ("values.yaml", bytes.into())));
        let mut archive = NamedTempFile::with_suffix(".tgz")?;
        let files = files.iter().map(|(path, bytes)| (*path, &**bytes));
        pack(files, Compression::none(), &mut archive)?;
        Ok(archive.into_temp_path())
    }
}

impl Chart for HelmChart {
    fn metadata(&self) -> &Value {
        &self.metadata
    }

    fn defaults(&self) -> &Value {
        self.defaults.get_or_init(|| self.yaml("", "values.yaml"))
    }

    fn defaults_of_subcharts(&self) -> &Value {
        self.defaults_of_subcharts
            .get_or_init(|| self.defaults_below(""))
    }

    fn file(&self, path: &str) -> Option<&str> {
        self.package.text(path)
    }

    fn templates(&self) -> Vec<&str> {
        let own = self
            .package
            .files()
            .filter(|(path, _)| path.starts_with("templates/"));
        own.filter_map(|(_, bytes)| str::from_utf8(bytes).ok())
            .collect()
    }

    fn mentions(&self, text: &str) -> bool {
        let finder = memchr::memmem::Finder::new(text);
        let mut files = self.package.files();
        files.any(|(path, bytes)| {
            path.split('/').any(|own| own == "templates") && finder.find(bytes).is_some()
        })
    }

    fn render(&self, request: &Request) -> Result<Arc<str>, String> {
        self.program
            .render(self.digest, request, || self.archive(request))
    }
}
