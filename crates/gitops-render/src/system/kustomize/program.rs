//! Running the user's `kustomize`, or else `kubectl kustomize`.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use super::output::stamped;
use super::stage::Staged;
use super::{NAMES, Stage};
use crate::path;
use crate::system::text_file::read_up_to_limit;

/// Each program with the arguments for its version, and the one that makes it build.
const PROGRAMS: [(&str, &[&str], &str); 2] = [
    ("kustomize", &["version"], "build"),
    ("kubectl", &["version", "--client"], "kustomize"),
];
/// Nothing can listen on this port.
const NO_PROXY_THERE: &str = "http://127.0.0.1:0";
/// What stands before and after the text that kustomize quotes of its input, which may be a Secret's.
const QUOTATIONS: [(&str, &str); 7] = [
    (" with config: `", "`"),
    ("literal source ", ", expected"),
    ("literal sources [", "]"),
    ("[patch: ", "]"),
    ("in object {", "}"),
    ("map[", "]"),
    ("apiVersion: ", ": "),
];
const LONGEST_MESSAGE: usize = 600;

pub(in crate::system) struct Program {
    name: &'static str,
    verb: &'static str,
    pub(in crate::system) version: String,
    time_limit: Duration,
}

impl Program {
    /// `None` if neither is on the `PATH`.
    pub(in crate::system) fn find(time_limit: Duration) -> Option<Self> {
        PROGRAMS.into_iter().find_map(|(name, arguments, verb)| {
            let version = run(Command::new(name).args(arguments), time_limit).ok()?;
            Some(Self {
                name,
                verb,
                version: format!("{name} {version}"),
                time_limit,
            })
        })
    }

    /// What it prints, or else why it failed.
    pub(in crate::system) fn build(&self, stage: &Stage) -> Result<String, String> {
        let unwritable = |error| format!("cannot make a scratch copy: {error}");
        let scratch = scratch_folder().map_err(unwritable)?;
        let top = scratch.path().canonicalize().map_err(unwritable)?;
        write(stage, &top).map_err(unwritable)?;

        let mut command = Command::new(self.name);
        // The path is absolute, so no name in it can be taken for a flag. Flux lifts the
        // restriction too, and the copy holds nothing but what the kustomizations name.
        command.arg(self.verb).arg(top.join(&stage.root));
        command.args(["--load-restrictor", "LoadRestrictionsNone"]);
        // Collecting garbage less often takes up to two fifths off a large build.
        command.env("GOGC", "400");
        if !stage.fetches {
            // For a URL that is not written down, such as one that a patch gives a plugin.
            command.env("GIT_ALLOW_PROTOCOL", "none");
            command.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, NO_PROXY_THERE)));
            command.env_remove("NO_PROXY").env_remove("no_proxy");
        }
        run(&mut command, self.time_limit).map_err(|message| {
            let top = top.display().to_string();
            let message = message.replace(&format!("{top}/"), "").replace(&top, ".");
            format!("{}: {}", self.name, shortened(&message))
        })
    }
}

fn scratch_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.tempdir()
}

fn write(stage: &Stage, top: &Path) -> io::Result<()> {
    let put = |path: &str, bytes: &[u8]| {
        fs::create_dir_all(top.join(path::parent(path)))?;
        fs::write(top.join(path), bytes)
    };
    for (path, staged) in &stage.files {
        match staged {
            Staged::Manifests(file) => {
                put(
                    path,
                    stamped(file).as_deref().unwrap_or(file.text()).as_bytes(),
                )?;
            }
            Staged::Text(file) => put(path, file.text().as_bytes())?,
            Staged::Binary(bytes) => put(path, bytes)?,
        }
    }
    for (folder, own) in &stage.kustomizations {
        put(
            &path::child(folder, NAMES[0]),
            (own.value.to_yaml() + "\n").as_bytes(),
        )?;
    }
    Ok(())
}

/// Its output goes to files, so that it never waits for a reader.
fn run(command: &mut Command, time_limit: Duration) -> Result<String, String> {
    let mut attempt = || {
        let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.stdin(Stdio::null());
        command
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);
        let mut child = command.spawn()?;
        match child.wait_timeout(time_limit)? {
            Some(status) if status.success() => text_of(output),
            Some(status) => {
                let errors = text_of(errors)?;
                // Warnings about deprecated fields come first, as comments.
                let lines = errors
                    .lines()
                    .filter(|line| !line.starts_with("# Warning:"));
                let message = lines.collect::<Vec<_>>().join("\n");
                let is_silent = message.trim().is_empty();
                Err(io::Error::other(if is_silent {
                    status.to_string()
                } else {
                    message
                }))
            }
            None => {
                child.kill()?;
                child.wait()?;
                let seconds = time_limit.as_secs();
                Err(io::Error::other(format!(
                    "it was stopped after {seconds} s"
                )))
            }
        }
    };
    attempt().map_err(|error| error.to_string())
}

fn text_of(mut file: File) -> io::Result<String> {
    file.rewind()?;
    String::from_utf8(read_up_to_limit(file)?).map_err(io::Error::other)
}

/// On one line, and without its quotations. The cause is at the end.
fn shortened(message: &str) -> String {
    // Some versions of kubectl log the message as a quoted field.
    let logged = message.split_once("\"command failed\" err=");
    let logged = logged.and_then(|(_, field)| serde_json::from_str::<String>(field).ok());
    let message = logged.as_deref().unwrap_or(message);
    let mut message = message.to_owned();
    for (open, close) in QUOTATIONS {
        if let Some((before, rest)) = message.split_once(open) {
            let after = rest.rsplit_once(close).map_or("", |(_, after)| after);
            message = format!("{before}{open}…{close}{after}");
        }
    }
    // Each level of kustomization quotes the message of the next, and some have an address in memory.
    let message = message.replace('\\', "");
    let words: Vec<_> = message
        .trim_start_matches("Error: ")
        .trim_start_matches("error: ")
        .split_whitespace()
        .filter(|word| !word.starts_with("&{0x") && *word != "<nil>}:")
        .collect();
    let line = words.join(" ");
    match line.char_indices().nth_back(LONGEST_MESSAGE) {
        Some((start, _)) => format!("…{}", &line[start..]),
        None => line,
    }
}
