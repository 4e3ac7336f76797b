//! Running another program within a time limit.

use std::fs::File;
use std::io::{self, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use super::text_file::read_up_to_limit;

/// Nothing can listen on this port.
const NO_PROXY_THERE: &str = "http://127.0.0.1:0";
const LONGEST_MESSAGE: usize = 600;

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// The program ended with this message, and would do so again.
    #[error("{0}")]
    Refused(String),
    /// It could not start, took too long or printed too much.
    #[error("{0}")]
    Stopped(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Stopped(error.to_string())
    }
}

impl Failure {
    pub(super) fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        match self {
            Self::Refused(message) => Self::Refused(reword(&message)),
            Self::Stopped(_) => self,
        }
    }
}

/// What it prints. That goes to files, so that it never waits for a reader.
pub(super) fn run(command: &mut Command, time_limit: Duration) -> Result<String, Failure> {
    let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null());
    command
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?);
    let mut child = command.spawn()?;
    let Some(status) = child.wait_timeout(time_limit)? else {
        child.kill()?;
        child.wait()?;
        let seconds = time_limit.as_secs();
        return Err(Failure::Stopped(format!(
            "it was stopped after {seconds} s"
        )));
    };
    if status.success() {
        return Ok(text_of(output)?);
    }
    let errors = text_of(errors)?;
    // kustomize's warnings about deprecated fields come first, as comments.
    let lines = errors
        .lines()
        .filter(|line| !line.starts_with("# Warning:"));
    let message = lines.collect::<Vec<_>>().join("\n");
    Err(match status.code() {
        Some(_) if !message.trim().is_empty() => Failure::Refused(message),
        _ => Failure::Stopped(status.to_string()),
    })
}

fn text_of(mut file: File) -> io::Result<String> {
    file.rewind()?;
    String::from_utf8(read_up_to_limit(file)?).map_err(io::Error::other)
}

/// Staging cannot remove a URL that only the build makes, as when a patch gives one to a plugin.
pub(super) fn cut_off_network(command: &mut Command) {
    command.env("GIT_ALLOW_PROTOCOL", "none");
    command.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, NO_PROXY_THERE)));
    command.env_remove("NO_PROXY").env_remove("no_proxy");
}

pub(super) fn scratch_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.tempdir()
}

/// A message on one line. Of a long one it keeps the end, where the cause is.
pub(super) fn one_line(message: &str) -> String {
    let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth_back(LONGEST_MESSAGE) {
        Some((start, _)) => format!("…{}", &line[start..]),
        None => line,
    }
}
