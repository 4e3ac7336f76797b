//! The CPU time and peak memory of a command.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// A slow command is run fewer times, since its own length evens out the noise.
const ROUNDS: usize = 9;
const ENOUGH_SECONDS: f64 = 15.0;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    /// User plus system.
    pub(crate) seconds: f64,
    pub(crate) peak_bytes: f64,
    pub(crate) output_bytes: f64,
}

/// Runs the commands in turn, so that a slow spell of the machine falls on all of them alike,
/// and gives the median run of each.
pub(crate) fn compare<const N: usize>(jobs: [(&[&str], &Path); N]) -> Result<[Cost; N]> {
    let mut runs: [Vec<Cost>; N] = std::array::from_fn(|_| Vec::new());
    for _ in 0..ROUNDS {
        for ((command, input), runs) in jobs.iter().zip(&mut runs) {
            if runs.iter().map(|run| run.seconds).sum::<f64>() < ENOUGH_SECONDS {
                runs.push(run(command, input)?);
            }
        }
    }
    Ok(runs.map(|mut runs| {
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        runs[runs.len() / 2]
    }))
}

fn run(command: &[&str], input: &Path) -> Result<Cost> {
    // yq takes /dev/null for a terminal, and spends a third of its time on colours.
    let output = tempfile::NamedTempFile::new()?;
    // GNU time counts in hundredths of a second, which is too coarse, so bash times it.
    let script = r#"TIMEFORMAT='%3U %3S'; time command time -f %M "$@""#;
    let finished = Command::new("bash")
        .args(["-c", script, "bash"])
        .args(command)
        .env("LC_ALL", "C")
        .stdin(File::open(input)?)
        .stdout(output.reopen()?)
        .output()?;
    let stderr = String::from_utf8_lossy(&finished.stderr);
    ensure!(finished.status.success(), "{} failed: {stderr}", command[0]);
    let mut figures = stderr.split_whitespace().rev().map(str::parse::<f64>);
    let mut next = || anyhow::Ok(figures.next().context("`time` printed nothing")??);
    Ok(Cost {
        seconds: next()? + next()?,
        peak_bytes: next()? * 1024.0,
        output_bytes: size(output.path())?,
    })
}

pub(crate) fn size(file: &Path) -> Result<f64> {
    Ok(u32::try_from(file.metadata()?.len())?.into())
}
