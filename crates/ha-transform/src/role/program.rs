//! What a container's command and names say that it is for.

use crate::inventory::Workload;
use crate::software::{Image, Process, SIGNS, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ProgramKind {
    /// It runs a program that takes jobs from a queue.
    QueueWorker,
    /// Its command starts a server, and a Service brings it requests.
    Server,
    /// The same, by its name alone.
    NamedServer,
    Unknown,
}

impl ProgramKind {
    pub(super) fn of(process: &Process<'_>, workload: &Workload<'_>) -> Self {
        let runs = |programs| commands(process).any(|(_, command)| is_among(command, programs));
        let last_word = workload.resource.name().rsplit(SEPARATORS).next();
        if runs(&SIGNS.queue_workers) {
            Self::QueueWorker
        } else if runs(&SIGNS.server_commands) && workload.is_called() {
            Self::Server
        } else if last_word.is_some_and(|word| is_among(word, &SIGNS.server_names))
            && workload.is_called()
        {
            Self::NamedServer
        } else {
            Self::Unknown
        }
    }
}

pub(super) const SEPARATORS: [char; 4] = ['-', '_', '.', ':'];

pub(super) fn is_among(word: &str, known: &[String]) -> bool {
    known.iter().any(|known| known == word)
}

/// The workload's name, the container's and the image's.
pub(super) fn names<'a>(process: &Process<'a>, workload: &'a Workload<'_>) -> [&'a str; 3] {
    [
        workload.resource.name(),
        &process.container.name,
        Image::new(&process.container.image).name(),
    ]
}

/// Each program, script, subcommand and bare flag, without its folder. An address is none, nor is
/// the value of a flag: `--queue scheduler` names something else.
pub(super) fn commands<'p>(process: &'p Process<'_>) -> impl Iterator<Item = (&'p Word, &'p str)> {
    let mut follows_a_flag = false;
    process.words.iter().filter_map(move |word| {
        let text = word.text.as_str();
        let is_a_value = follows_a_flag && !text.starts_with('-');
        follows_a_flag = takes_a_value(text);
        let has_port = (text.rsplit_once(':')).is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let is_command = !is_a_value && !has_port && !text.contains('=') && !text.contains("://");
        Some((word, text.rsplit('/').next().filter(|_| is_command)?))
    })
}

fn takes_a_value(word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(flag) => {
            let first = flag.split('-').next().unwrap_or_default();
            !first.is_empty() && !flag.contains('=') && !is_among(first, &SIGNS.bare_flags)
        }
        None => ["-Q", "-q", "-A"].contains(&word),
    }
}
