//! Running the user's `kustomize`, or else `kubectl kustomize`.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use super::output::stamped;
use super::stage::Staged;
use super::{NAMES, Stage};
use crate::path;
use crate::system::process::{cut_off_network, one_line, run, scratch_folder};
use crate::values::document;

/// Each program with the arguments for its version, and the one that makes it build.
const PROGRAMS: [(&str, &[&str], &str); 2] = [
    ("kustomize", &["version"], "build"),
    ("kubectl", &["version", "--client"], "kustomize"),
];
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

pub(super) struct Program {
    name: &'static str,
    verb: &'static str,
    pub(super) version: String,
    time_limit: Duration,
}

impl Program {
    /// `None` if neither is on the `PATH`.
    pub(super) fn find(time_limit: Duration) -> Option<Self> {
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
    pub(super) fn build(&self, stage: &Stage) -> Result<String, String> {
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
            cut_off_network(&mut command);
        }
        run(&mut command, self.time_limit).map_err(|failure| {
            let (message, top) = (failure.to_string(), top.display().to_string());
            let message = message.replace(&format!("{top}/"), "").replace(&top, ".");
            format!("{}: {}", self.name, shortened(&message))
        })
    }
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
            document(&own.value).as_bytes(),
        )?;
    }
    Ok(())
}

/// On one line, and without its quotations.
fn shortened(message: &str) -> String {
    // Some versions of kubectl log the message as a quoted field.
    let logged = message.split_once("\"command failed\" err=");
    let logged = logged.and_then(|(_, field)| serde_json::from_str::<String>(field).ok());
    let mut message = logged.unwrap_or_else(|| message.to_owned());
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
    one_line(&words.join(" "))
}
