//! The way in: the `Transformer`, and the engine that takes its input through the layers below.

mod baseline;
mod build;
mod chart_map;
mod charts;
mod comparison;
mod deployed;
mod engine;
mod explain;
mod object_plan;
mod objects;
mod outcome;
mod repository;
mod starting_policy;
mod transformer;

pub use self::baseline::{Baseline, BaselineUse};
pub use self::build::Build;
pub use self::chart_map::{ChartMapper, MappedChart};
pub use self::comparison::{Comparison, WorkloadChange};
pub use self::object_plan::ObjectPlan;
pub use self::outcome::{Outcome, Review};
pub use self::repository::{Drills, PolicyUse, Writing};
pub use self::starting_policy::StartingPolicy;
pub use self::transformer::Transformer;
