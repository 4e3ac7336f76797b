//! Values that are worked out on first use, and shared between threads.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// Two threads may work out the same value at the same time.
pub(super) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub(super) fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.lock().get(key).cloned()
    }

    pub(super) fn get_or(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = work_out();
            self.lock().entry(key).or_insert(value).clone()
        })
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// For slow work: a second thread waits for the value of the first.
pub(super) type OnceMemo<K, V> = Memo<K, Arc<OnceLock<V>>>;

impl<K: Eq + Hash, V: Clone> OnceMemo<K, V> {
    pub(super) fn once(&self, key: K, work_out: impl FnOnce() -> V) -> V {
        self.get_or(key, Arc::default).get_or_init(work_out).clone()
    }
}
