//! The file of `--baseline` and `--write-baseline`.

use std::path::Path;

use anyhow::{Context, ensure};
use gitops_render::TextFile;
use ha_transform::{Baseline, Review};

use crate::files::{self, Change};
use crate::terminal;

pub(crate) fn read(path: &Path) -> anyhow::Result<Baseline> {
    ensure!(
        path.exists(),
        "there is no baseline at {0}; `ha-transform check --write-baseline {0}` makes one",
        path.display()
    );
    Ok(Baseline::from_source(TextFile::read(path)?.source())?)
}

/// The file that is there now, if any. A slip on the command line must not replace a manifest.
pub(crate) fn replaceable(path: &Path) -> anyhow::Result<Option<TextFile>> {
    ensure!(
        !path.is_dir(),
        "{} is a folder; `--write-baseline` takes the name of a file, before the paths to check",
        path.display()
    );
    let old = path.exists().then(|| TextFile::read(path)).transpose()?;
    if let Some(old) = old.as_ref().filter(|own| !own.text.trim().is_empty()) {
        Baseline::from_source(old.source()).with_context(|| {
            format!("{} is left as it is; if it is a baseline with a merge conflict, delete it and run this again", old.name)
        })?;
    }
    Ok(old)
}

/// A file that already says the same keeps its layout and comments.
pub(crate) fn write(
    path: &Path,
    old: Option<&TextFile>,
    review: &Review,
) -> anyhow::Result<Baseline> {
    let (baseline, name) = (Baseline::of(review), path.display().to_string());
    if old.is_some_and(|own| Baseline::from_source(own.source()).is_ok_and(|own| own == baseline)) {
        terminal::note(&format!("{name} is up to date"));
        return Ok(baseline);
    }
    let new = Some(baseline.to_string());
    let change = match old {
        Some(old) => Change::of(old, new),
        None => Change {
            path: Some(std::path::absolute(path).with_context(|| format!("cannot write {name}"))?),
            name: name.clone(),
            old: None,
            new,
        },
    };
    files::commit(&[change])?;
    terminal::note(&format!(
        "wrote {name}; commit it, and check with `--baseline {name}`"
    ));
    Ok(baseline)
}
