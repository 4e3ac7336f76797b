//! How programs are run.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::progress::Listener;

/// How builds and charts are rendered.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// Whether remote entries, charts and their schemas may be fetched.
    pub fetch: bool,
    /// Folders of charts, as archives or unpacked. What is fetched is kept in the first.
    pub charts: Vec<PathBuf>,
    /// A folder in which to keep renders between runs, up to 256 MiB of them.
    pub cache: Option<PathBuf>,
    /// How long one run of a program may take.
    pub time_limit: Duration,
    /// Is told whenever a program starts or ends a render.
    pub on_progress: Listener,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fetch: false,
            charts: Vec::new(),
            cache: None,
            time_limit: Duration::from_secs(120),
            on_progress: Arc::new(|_| {}),
        }
    }
}
