//! Writing changes so that no file is ever half written.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, ensure};
use gitops_render::TextFile;
use tempfile::NamedTempFile;

use super::Change;
use crate::terminal;

/// Every new text is on disk before the first file is replaced.
pub(crate) fn commit(changes: &[Change]) -> anyhow::Result<()> {
    let mut staged = Vec::new();
    for change in changes {
        let failure = || format!("cannot write {}", change.name);
        let path = change.path.as_deref().with_context(failure)?;
        let new = match (&change.old, &change.new) {
            (Some(old), new) => check_replaceable(old, path).and_then(|()| {
                let new = new
                    .as_ref()
                    .map(|text| stage_replacement(path, &old.encode(text)));
                new.transpose()
            }),
            (None, new) => stage_new(path, new.as_deref().unwrap_or_default()).map(Some),
        };
        let new = new.with_context(failure)?;
        staged.push((change, path, new.map(NamedTempFile::into_temp_path)));
    }
    // New files first and deletions last, so that no kustomization ever names a file that is missing.
    staged.sort_by_key(|(change, _, new)| (new.is_none(), change.old.is_some()));
    for (done, (change, path, new)) in staged.into_iter().enumerate() {
        let result = match new {
            Some(new) => new.persist(path).map_err(|error| error.error),
            None => fs::remove_file(path).inspect(|()| {
                terminal::note(&format!("deleted {}, which is left empty", change.name));
                // Only the folder of generated patches goes with its last file.
                let generated = path.parent().filter(|own| own.ends_with("ha-transform"));
                generated.map(fs::remove_dir);
            }),
        };
        result.with_context(|| {
            format!(
                "cannot replace {}, after {done} of {} files",
                change.name,
                changes.len()
            )
        })?;
    }
    Ok(())
}

fn check_replaceable(file: &TextFile, path: &Path) -> anyhow::Result<()> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    ensure!(
        TextFile::read(path)?.text == file.text,
        "it has changed since it was read"
    );
    Ok(())
}

fn stage_replacement(path: &Path, bytes: &[u8]) -> anyhow::Result<NamedTempFile> {
    let metadata = fs::metadata(path)?;
    let mut new = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    new.write_all(bytes)?;
    // Only root may give a file away, but anyone may give it a group that they are in.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(new.as_file(), None, Some(metadata.gid()));
        let _ = fchown(new.as_file(), Some(metadata.uid()), None);
    }
    new.as_file().set_permissions(metadata.permissions())?;
    new.as_file().sync_all()?;
    Ok(new)
}

fn stage_new(path: &Path, text: &str) -> anyhow::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    ensure!(path.symlink_metadata().is_err(), "something else is there");
    ensure!(!folder.is_symlink(), "its folder is a link");
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // As for any new file, less the umask.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut new = builder.tempfile_in(folder)?;
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    Ok(new)
}
