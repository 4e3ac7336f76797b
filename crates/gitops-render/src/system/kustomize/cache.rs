//! Renders on disk, by the content of their inputs.
//!
//! It is only ever a shortcut: what cannot be read or written is built again.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use sha2::{Digest as _, Sha256};

use super::output::mark;
use super::stage::Staged;
use super::{Output, Stage};

/// Changes with the way in which a stage is built or stored.
const FORMAT: &str = "1";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::system) struct Digest([u8; 32]);

pub(in crate::system) struct Cache {
    folder: PathBuf,
    most_bytes: u64,
    has_grown: AtomicBool,
}

impl Digest {
    /// Of all that decides what this version of the program makes of a stage.
    pub(in crate::system) fn new(stage: &Stage, version: &str) -> Self {
        let mut hasher = Sha256::new();
        let mut add = |part: &[u8]| {
            hasher.update(part.len().to_le_bytes());
            hasher.update(part);
        };
        for part in [FORMAT, version, &stage.root] {
            add(part.as_bytes());
        }
        for (folder, own) in &stage.kustomizations {
            add(folder.as_bytes());
            add(own.value.to_yaml().as_bytes());
        }
        for (path, staged) in &stage.files {
            let (mark, content) = match staged {
                Staged::Manifests(file) => (mark(file), file.text().as_bytes()),
                Staged::Text(file) => (String::new(), file.text().as_bytes()),
                Staged::Binary(bytes) => (String::new(), bytes.as_slice()),
            };
            for part in [path.as_bytes(), mark.as_bytes(), content] {
                add(part);
            }
        }
        Self(hasher.finalize().into())
    }

    fn hex(self) -> String {
        self.0.map(|byte| format!("{byte:02x}")).concat()
    }
}

impl Cache {
    pub(in crate::system) fn new(folder: PathBuf, most_bytes: u64) -> Self {
        Self {
            folder,
            most_bytes,
            has_grown: AtomicBool::new(false),
        }
    }

    pub(in crate::system) fn get(&self, key: Digest) -> Option<Output> {
        let file = File::open(self.folder.join(key.hex())).ok()?;
        let entry = io::read_to_string(&file).ok()?;
        // An entry that a crash has cut short would read as a build with fewer resources.
        let (_, text) = (entry.split_once('\n')).filter(|(sum, text)| *sum == checksum(text))?;
        _ = file.set_modified(SystemTime::now());
        Output::parse(text).ok()
    }

    /// A render with a Secret's data is not kept.
    pub(in crate::system) fn put(&self, key: Digest, output: &Output) {
        if let Some(text) = output.without_secrets() {
            _ = self.write(key, &text);
            self.has_grown.store(true, Ordering::Relaxed);
        }
    }

    fn write(&self, key: Digest, text: &str) -> io::Result<()> {
        let mut folders = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&self.folder)?;
        // Only its owner can read a temporary file.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(format!("{}\n{text}", checksum(text)).as_bytes())?;
        file.persist(self.folder.join(key.hex()))?;
        Ok(())
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    fn prune(&self) -> io::Result<()> {
        let described = fs::read_dir(&self.folder)?.filter_map(|entry| {
            let (path, metadata) = entry
                .and_then(|own| Ok((own.path(), own.metadata()?)))
                .ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        });
        let mut entries: Vec<_> = described.collect();
        entries.sort();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes.next_multiple_of(BLOCK);
            if total > self.most_bytes {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// The least that a file takes of most disks.
const BLOCK: u64 = 4096;

impl Drop for Cache {
    fn drop(&mut self) {
        if *self.has_grown.get_mut() {
            _ = self.prune();
        }
    }
}

fn checksum(text: &str) -> String {
    Digest(Sha256::digest(text).into()).hex()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(name: &str) -> Output {
        Output::parse(&format!(
            "apiVersion: v1\nkind: Service\nmetadata:\n  name: {name}\n"
        ))
        .unwrap()
    }

    #[test]
    fn the_entries_that_were_used_longest_ago_go_first() {
        let folder = tempfile::tempdir().unwrap();
        let cache = || Cache::new(folder.path().to_owned(), 2 * BLOCK);
        let keys = [1, 2, 3].map(|byte| Digest([byte; 32]));
        let first_run = cache();
        for key in &keys[..2] {
            first_run.put(*key, &output("web"));
            let file = File::open(folder.path().join(key.hex())).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        assert!(first_run.get(keys[0]).is_some());
        first_run.put(keys[2], &output("api"));
        drop(first_run);
        assert_eq!(
            keys.map(|key| cache().get(key).is_some()),
            [true, false, true]
        );
    }

    #[test]
    fn an_entry_that_is_cut_short_is_not_used() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::new(folder.path().to_owned(), BLOCK), Digest([0; 32]));
        cache.put(key, &output("web"));
        let file = File::options()
            .write(true)
            .open(folder.path().join(key.hex()))
            .unwrap();
        file.set_len(file.metadata().unwrap().len() - 2).unwrap();
        assert!(cache.get(key).is_none());
    }
}
