//! The wall time of a command, and its peak memory without its children's.
//!
//! What the kernel reports at a process's end includes its children, so this looks while it runs.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

/// Long enough to leave the processors to the command, and short beside its run.
const PAUSE: Duration = Duration::from_millis(1);

pub(crate) struct Watched {
    pub(crate) seconds: f64,
    pub(crate) peak_bytes: f64,
    /// Standard output and standard error.
    pub(crate) output: String,
}

pub(crate) fn watch(mut command: Command) -> Result<Watched> {
    let output = NamedTempFile::new()?;
    let file = output.reopen()?;
    let start = Instant::now();
    let mut child = command.stdout(file.try_clone()?).stderr(file).spawn()?;
    let mut peak_bytes = 0.0;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        peak_bytes = peak_so_far(child.id()).unwrap_or(peak_bytes);
        thread::sleep(PAUSE);
    };
    let seconds = start.elapsed().as_secs_f64();
    let output = fs::read_to_string(output.path())?;
    ensure!(status.success(), "{command:?} failed: {output}");
    Ok(Watched {
        seconds,
        peak_bytes,
        output,
    })
}

fn peak_so_far(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0)
}
