//! The binary under the real programs. `tests/run` installs them and runs these.

#![allow(
    clippy::unwrap_used,
    clippy::print_stdout,
    clippy::panic,
    reason = "a test fails by panicking, and prints its figures"
)]

mod charts;
mod container;
mod function;
mod helm;
mod kpt;
mod kubectl;
mod kustomize;
mod manual;
mod pipes;
mod repository;
#[path = "../support/mod.rs"]
mod support;
mod tutorial;
