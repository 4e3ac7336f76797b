//! Running the built binary, and the real programs around it.

#![allow(dead_code, reason = "each test program uses its own part")]

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_ha-transform");

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap()
        .to_owned()
}

pub(crate) fn read(path_in_repository: &str) -> String {
    fs::read_to_string(repository().join(path_in_repository)).unwrap()
}

/// Compares with a committed file. `UPDATE_EXPECTED=1` rewrites the file instead, and fails.
#[track_caller]
pub(crate) fn assert_expected(path_in_repository: &str, actual: &str) {
    let path = repository().join(path_in_repository);
    let expected = fs::read_to_string(&path).unwrap_or_default();
    if env::var_os("UPDATE_EXPECTED").is_some() && expected != actual {
        fs::write(&path, actual).unwrap();
        panic!("rewrote {path_in_repository}; read it before you commit it");
    }
    pretty_assertions::assert_eq!(actual, expected, "{}", path_in_repository);
}

#[derive(Debug)]
pub(crate) struct Finished {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Finished {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(
            self.stderr.contains(words),
            "no `{words}` in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn ok(self) -> String {
        self.exits(0).stdout
    }

    /// Those of a report in JSON.
    #[track_caller]
    pub(crate) fn findings(&self) -> Vec<serde_json::Value> {
        let report = serde_json::from_str::<serde_json::Value>(&self.stdout);
        let report = report.unwrap_or_else(|_| panic!("{}", self.stderr));
        report["findings"].as_array().unwrap().clone()
    }
}

/// Runs `command`, split at spaces, with the built binary first on the `PATH`.
pub(crate) fn run_in(folder: &Path, command: &str, stdin: &[u8]) -> Finished {
    let mut words = command.split(' ');
    let program = words.next().unwrap();
    // The tests that need only Rust must not depend on whether this machine has a kubectl.
    let is_alone = env!("CARGO_CRATE_NAME") == "cli" && program == "ha-transform";
    let inherited = env::var_os("PATH").filter(|_| !is_alone);
    let path = Path::new(BINARY)
        .parent()
        .map(Path::to_owned)
        .into_iter()
        .chain(inherited.iter().flat_map(env::split_paths));
    let mut child = Command::new(program)
        .args(words)
        .current_dir(folder)
        .env("PATH", env::join_paths(path).unwrap())
        .env(
            "XDG_CACHE_HOME",
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"),
        )
        .env_remove("CLICOLOR_FORCE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| {
            panic!("cannot run {program} ({error}); `tests/run` installs what the tests need")
        });
    let mut pipe = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A program that refuses its arguments closes the pipe unread.
        scope.spawn(move || pipe.write_all(stdin).is_ok());
        child.wait_with_output().unwrap()
    });
    output.into()
}

/// A folder of its own for one test.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(
            tempfile::Builder::new()
                .prefix("sandbox")
                .tempdir()
                .unwrap(),
        )
    }

    pub(crate) fn copy_of(folder_in_repository: &str) -> Self {
        let files = files_in(&repository().join(folder_in_repository));
        files.iter().fold(Self::new(), |sandbox, (name, text)| {
            sandbox.with(name, text)
        })
    }

    pub(crate) fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub(crate) fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "no `{from}` in {name}:\n{text}");
        self.write(name, text.replacen(from, to, 1));
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn files(&self, folder: &str) -> BTreeMap<String, String> {
        files_in(&self.path(folder))
    }

    pub(crate) fn run(&self, command: &str) -> Finished {
        self.pipe("", command)
    }

    /// Those of `check` with these arguments, as JSON.
    #[track_caller]
    pub(crate) fn findings(&self, arguments: &str) -> Vec<serde_json::Value> {
        self.run(&format!("ha-transform check --format json {arguments}"))
            .findings()
    }

    /// Each finding's rule and message.
    #[track_caller]
    pub(crate) fn messages(&self, arguments: &str) -> Vec<String> {
        let line = |own: &serde_json::Value| {
            ["rule", "message"]
                .map(|key| own[key].as_str().unwrap())
                .join(" ")
        };
        self.findings(arguments).iter().map(line).collect()
    }

    /// Runs `script` with bash. It is passed as a file, so that standard input stays free.
    pub(crate) fn shell(&self, script: &str) -> Finished {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, script).unwrap();
        self.run(&format!("bash {}", file.path().display()))
    }

    pub(crate) fn pipe(&self, stdin: impl AsRef<[u8]>, command: &str) -> Finished {
        run_in(self.0.path(), command, stdin.as_ref())
    }
}

pub(crate) fn files_in(folder: &Path) -> BTreeMap<String, String> {
    let paths = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build()
        .map(|entry| entry.unwrap().into_path());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().display().to_string();
    paths
        .filter(|path| path.is_file() && path.extension().is_none_or(|own| own != "png"))
        .map(|path| (name(&path), fs::read_to_string(&path).unwrap()))
        .collect()
}

pub(crate) fn deployment(name: &str) -> String {
    indoc::formatdoc! {"
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: {name}
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: {name}
          template:
            metadata:
              labels:
                app: {name}
            spec:
              containers:
              - name: app
                image: example/app
                readinessProbe:
                  tcpSocket:
                    port: 80
    "}
}

/// A base with `web`, under the overlays `a` and `b`.
pub(crate) fn overlays(more_in_b: &str) -> Sandbox {
    Sandbox::new()
        .with(".git/HEAD", "")
        .with("base/kustomization.yaml", "resources: [web.yaml]\n")
        .with("base/web.yaml", deployment("web"))
        .with(
            "a/kustomization.yaml",
            "namespace: a\nresources:\n- ../base\n",
        )
        .with(
            "b/kustomization.yaml",
            format!("namespace: b\nresources:\n- ../base\n{more_in_b}\n"),
        )
}

pub(crate) fn autoscaler(name: &str, floor: u32) -> String {
    indoc::formatdoc! {"
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata:
          name: {name}
        spec:
          scaleTargetRef:
            apiVersion: apps/v1
            kind: Deployment
            name: {name}
          minReplicas: {floor}
          maxReplicas: 9
    "}
}

/// A policy that kustomize can also run as a function.
pub(crate) fn policy(spec: &str) -> String {
    indoc::formatdoc! {r#"
        apiVersion: ha-transform.dev/v1
        kind: HighAvailability
        metadata:
          name: ha
          annotations:
            config.kubernetes.io/local-config: "true"
            config.kubernetes.io/function: "exec: {{path: ha-transform}}"
        spec: {{{spec}}}
    "#}
}

pub(crate) fn all_of(kind: &str, text: &str) -> Vec<serde_yaml::Value> {
    let mut objects = yaml_layouts::read(text);
    objects.retain(|object| object["kind"] == kind);
    objects
}

pub(crate) fn budgets(text: &str) -> Vec<serde_yaml::Value> {
    all_of("PodDisruptionBudget", text)
}
