//! Helm charts, and what installs them. Nothing here runs a program.

mod application;
mod chart;
mod reference;
mod release;

#[cfg(feature = "system")]
pub(crate) use self::application::{Files, LocalChart, is_chart, is_glob, name_of};
pub(crate) use self::application::{NoFiles, releases_of};
pub use self::chart::{
    Chart, Charts, Inflator, Parameter, PostRenderer, Request, Schema, Task, Unavailable,
};
pub use self::reference::{ChartRef, ChartSource, GitSource, Revision};
pub use self::release::{Layer, Release};
