//! Charts on disk, which the user's `helm` renders.
//!
//! The `store` finds a chart's `package`, or has `fetch` bring it. Helm sees only an archive that is
//! made of that, with each `schema` cut off from the network.

mod chart;
mod fetch;
mod package;
mod program;
mod schema;
mod store;
mod versions;

use std::ffi::OsStr;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use self::chart::HelmChart;
use self::package::Package;
use self::program::Program;
use self::store::Store;
use super::Options;
use super::memo::OnceMemo;
use crate::{Chart, ChartRef, Charts, Task, Unavailable};

type Found = Result<Arc<dyn Chart>, Unavailable>;

/// The [`Charts`] of a repository, of the [folders](Options::charts) that are given, and of their
/// sources if [fetching](Options::fetch) is allowed.
pub struct Helm {
    options: Options,
    store: Store,
    program: OnceLock<Option<Arc<Program>>>,
    found: OnceMemo<ChartRef, Found>,
}

impl Helm {
    /// Nothing is read or run yet.
    pub fn new(options: Options) -> Self {
        Self {
            store: Store::new(&options),
            options,
            program: OnceLock::new(),
            found: OnceMemo::default(),
        }
    }

    /// Opens a folder or an archive.
    ///
    /// # Errors
    /// If Helm is missing, or that is not a chart.
    pub fn open(&self, path: &Path) -> Found {
        self.chart(self.store.open(path)?)
    }

    /// Pulls `REPO/NAME` or an `oci://` URL, at this version or else the latest.
    ///
    /// # Errors
    /// If Helm is missing, or cannot pull it.
    pub fn pull(&self, reference: &OsStr, version: Option<&str>) -> Found {
        self.program()?;
        self.chart(self.store.pull(reference, version)?)
    }

    fn program(&self) -> Result<&Arc<Program>, Unavailable> {
        let find = || Program::find(&self.options).map(Arc::new);
        (self.program.get_or_init(find).as_ref()).ok_or(Unavailable::NoHelm)
    }

    fn chart(&self, package: Package) -> Found {
        let chart = HelmChart::new(package, Arc::clone(self.program()?));
        Ok(Arc::new(chart.map_err(Unavailable::Failed)?))
    }
}

impl Charts for Helm {
    fn find(&self, reference: &ChartRef) -> Found {
        let find = || {
            if self.options.fetch {
                self.program()?;
            }
            self.chart(self.store.find(reference)?)
        };
        self.found.once(reference.clone(), find)
    }

    fn side_by_side(&self, tasks: Vec<Task<'_>>) {
        // Each task is long, so none waits behind another while a core is idle.
        (tasks.into_par_iter().with_max_len(1)).for_each(|task| task());
    }
}

impl fmt::Debug for Helm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Helm").finish_non_exhaustive()
    }
}
