//! Telling the caller how far the programs are.

use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Options;

/// How far the builds, or the renders of charts, are.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'p> {
    /// How many have ended.
    pub done: usize,
    /// How many are running.
    pub running: usize,
    /// The folder or the release of the latest to start or end.
    pub subject: &'p str,
}

/// What is told of [`Progress`], from any thread.
pub type Listener = Arc<dyn Fn(Progress<'_>) + Send + Sync + RefUnwindSafe>;

pub(super) struct Counter {
    listener: Listener,
    started: AtomicUsize,
    done: AtomicUsize,
}

impl Counter {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            listener: Arc::clone(&options.on_progress),
            started: AtomicUsize::new(0),
            done: AtomicUsize::new(0),
        }
    }

    pub(super) fn during<T>(&self, subject: &str, work: impl FnOnce() -> T) -> T {
        self.count(&self.started, subject);
        let result = work();
        self.count(&self.done, subject);
        result
    }

    fn count(&self, counter: &AtomicUsize, subject: &str) {
        counter.fetch_add(1, Relaxed);
        let done = self.done.load(Relaxed);
        (self.listener)(Progress {
            done,
            running: self.started.load(Relaxed).saturating_sub(done),
            subject,
        });
    }
}
