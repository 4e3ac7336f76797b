//! Renders on disk, by the content of their inputs.
//!
//! It is only ever a shortcut: what cannot be read or written is built again. A chart's render
//! may hold Secrets, so each entry is encrypted with the digest of its inputs: only someone who could
//! render it can read it, and one that a crash has cut short does not open.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit};
use sha2::{Digest as _, Sha256};

/// Changes with the way in which anything is built or stored.
const FORMAT: &[u8] = b"2";
const MOST_BYTES: u64 = 256 << 20;
const NONCE_BYTES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Digest([u8; 32]);

pub(super) struct Cache {
    folder: PathBuf,
    most_bytes: u64,
    has_grown: AtomicBool,
}

impl Digest {
    pub(super) fn of<'p>(parts: impl IntoIterator<Item = &'p [u8]>) -> Self {
        let mut hasher = Sha256::new_with_prefix(FORMAT);
        for part in parts {
            hasher.update(part.len().to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }

    pub(super) fn hex(self) -> String {
        self.0.map(|byte| format!("{byte:02x}")).concat()
    }

    fn cipher(self) -> ChaCha20Poly1305 {
        ChaCha20Poly1305::new(&self.0.into())
    }
}

impl Cache {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            most_bytes: MOST_BYTES,
            has_grown: AtomicBool::new(false),
        }
    }

    /// The name does not give the key away.
    fn path(&self, key: Digest) -> PathBuf {
        self.folder.join(Digest::of([&key.0[..]]).hex())
    }

    pub(super) fn get(&self, key: Digest) -> Option<String> {
        let (mut file, mut entry) = (File::open(self.path(key)).ok()?, Vec::new());
        file.read_to_end(&mut entry).ok()?;
        let (nonce, sealed) = entry.split_first_chunk::<NONCE_BYTES>()?;
        let text = key.cipher().decrypt(nonce.into(), sealed).ok()?;
        _ = file.set_modified(SystemTime::now());
        String::from_utf8(text).ok()
    }

    pub(super) fn put(&self, key: Digest, text: &str) {
        _ = self.write(key, text);
        self.has_grown.store(true, Ordering::Relaxed);
    }

    fn write(&self, key: Digest, text: &str) -> io::Result<()> {
        // A chart may render another text from the same inputs, which must not share a nonce.
        let mut nonce = [0; NONCE_BYTES];
        nonce.copy_from_slice(&Digest::of([&key.0[..], text.as_bytes()]).0[..NONCE_BYTES]);
        let sealed = key.cipher().encrypt(&nonce.into(), text.as_bytes());
        let sealed = sealed.map_err(|_| io::ErrorKind::InvalidData)?;
        let mut folders = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&self.folder)?;
        // Only its owner can read a temporary file.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&[&nonce[..], &sealed].concat())?;
        file.persist(self.path(key))?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entries_that_were_used_longest_ago_go_first() {
        let folder = tempfile::tempdir().unwrap();
        let cache = || {
            let mut cache = Cache::new(folder.path().to_owned());
            cache.most_bytes = 2 * BLOCK;
            cache
        };
        let keys = [1, 2, 3].map(|byte| Digest([byte; 32]));
        let first_run = cache();
        for key in &keys[..2] {
            first_run.put(*key, "web");
            let file = File::open(first_run.path(*key)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        assert!(first_run.get(keys[0]).is_some());
        first_run.put(keys[2], "api");
        drop(first_run);
        assert_eq!(
            keys.map(|key| cache().get(key).is_some()),
            [true, false, true]
        );
    }

    #[test]
    fn an_entry_that_is_cut_short_is_not_used() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::new(folder.path().to_owned()), Digest([0; 32]));
        cache.put(key, "web");
        let file = File::options().write(true).open(cache.path(key)).unwrap();
        file.set_len(file.metadata().unwrap().len() - 2).unwrap();
        assert!(cache.get(key).is_none());
    }
}
