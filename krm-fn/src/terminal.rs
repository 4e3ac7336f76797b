//! Standard output and standard error.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;

use anstyle::{AnsiColor, Style};
use anyhow::Context;
use ha_transform::Severity;

static LOG: OnceLock<File> = OnceLock::new();

/// Copies standard error to a file from now on.
pub(crate) fn log_to(path: &Path) -> anyhow::Result<()> {
    let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    LOG.get_or_init(|| file);
    Ok(())
}

/// Writes data, byte for byte.
pub(crate) fn emit(text: &str) -> anyhow::Result<()> {
    write_all(io::stdout().lock(), text)
}

/// Writes text for people. Its colours show only on a terminal, and not under `NO_COLOR`.
pub(crate) fn show(text: &str) -> anyhow::Result<()> {
    write_all(anstream::stdout().lock(), text)
}

pub(crate) fn wants_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

fn write_all(mut stream: impl Write, text: &str) -> anyhow::Result<()> {
    match stream
        .write_all(text.as_bytes())
        .and_then(|()| stream.flush())
    {
        // The reader has all that it wanted, as with `| head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes one line to standard error. If that fails there is nowhere left to say so.
pub(crate) fn tell(style: Style, label: &str, text: &str) {
    let _ = writeln!(
        anstream::stderr(),
        "{style}{label}{style:#} {}",
        printable(text)
    );
    if let Some(mut log) = LOG.get() {
        let _ = writeln!(log, "{label} {}", printable(text));
    }
}

/// Shows a line that the next one replaces, or takes it away. Only a terminal gets it.
pub(crate) fn progress(text: Option<&str>) {
    const WIDEST: usize = 70;
    let mut stream = io::stderr().lock();
    if stream.is_terminal() && std::env::var_os("TERM").is_some_and(|own| own != "dumb") {
        let line: String = printable(text.unwrap_or_default())
            .chars()
            .take(WIDEST)
            .collect();
        let _ = write!(stream, "\r\x1b[2K{line}");
    }
}

pub(crate) fn note(text: &str) {
    tell(style_of(Severity::Info), "note:", text);
}

pub(crate) fn complain(message: &str) {
    tell(style_of(Severity::Error), "error:", message);
}

pub(crate) fn style_of(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Info => AnsiColor::Blue,
    };
    colour.on_default().bold()
}

/// Users' text on one line, with nothing in it that a terminal or GitHub Actions would obey.
pub(crate) fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    printable.extend(text.trim_start().starts_with("::").then_some('\\'));
    for c in text.chars() {
        // Line separators, and what reverses the direction of text.
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            printable.extend(c.escape_default());
        } else {
            printable.push(c);
        }
    }
    printable
}
