//! Changes as a unified diff, which `git apply` and `patch -p1` accept.

use std::fmt::Write;
use std::path::{MAIN_SEPARATOR, Path};

use anstyle::{AnsiColor, Style};
use similar::TextDiff;

use crate::files::Change;
use crate::terminal;

pub(crate) fn diff(changes: &[Change]) -> anyhow::Result<()> {
    let (mut patch, here) = (String::new(), std::env::current_dir()?.canonicalize()?);
    let base = base_for(changes, &here);
    if base != here {
        terminal::note(&format!("the diff applies in {}", base.display()));
    }
    for Change {
        name,
        path,
        old,
        new,
    } in changes
    {
        // git patches no file through a link, and takes no `..` or `.` in a path.
        let real = path.as_deref().and_then(|own| own.strip_prefix(base).ok());
        let name = real
            .map_or(name.into(), Path::to_string_lossy)
            .replace(MAIN_SEPARATOR, "/");
        let old = old.as_ref().map(|own| own.text.as_str());
        let header = |side, text: Option<&str>| {
            text.map_or("/dev/null".into(), |_| quoted(format!("{side}/{name}")))
        };
        let diff =
            TextDiff::from_lines(old.unwrap_or_default(), new.as_deref().unwrap_or_default());
        write!(
            patch,
            "{}",
            diff.unified_diff()
                .header(&header("a", old), &header("b", new.as_deref()))
        )?;
    }
    if !terminal::wants_colour() {
        return terminal::emit(&patch);
    }
    let mut coloured = String::new();
    for line in patch.lines() {
        let style = match line.as_bytes() {
            [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] => Style::new().bold(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        writeln!(
            coloured,
            "{style}{}{style:#}",
            terminal::printable(&line.replace('\t', "    "))
        )?;
    }
    terminal::show(&coloured)
}

/// The current folder if all the files are under it. Otherwise the top of their git repository, or
/// else the nearest folder above it that has them all.
fn base_for<'p>(changes: &'p [Change], here: &'p Path) -> &'p Path {
    let paths = || changes.iter().filter_map(|own| own.path.as_deref());
    let has_all = |folder: &&Path| paths().all(|path| path.starts_with(folder));
    let mut above_first = paths().take(1).flat_map(Path::ancestors).filter(has_all);
    let top = || above_first.find(|folder| folder.join(".git").exists());
    let nearest = Some(here).filter(has_all).or_else(top);
    nearest
        .or_else(|| here.ancestors().find(has_all))
        .unwrap_or(here)
}

/// As git quotes a name that has control characters.
fn quoted(name: String) -> String {
    if !name.contains(char::is_control) {
        return name;
    }
    let escaped = name.bytes().map(|byte| match byte {
        b'"' | b'\\' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
