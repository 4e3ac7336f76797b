//! The binary as its users run it. These tests need nothing but Rust.

#![allow(
    clippy::unwrap_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod baseline;
mod check;
mod drill;
mod examples;
mod explain;
#[cfg(target_os = "linux")]
mod faults;
mod filter;
mod init;
mod reference;
mod released;
mod render;
mod reports;
mod repository;
#[path = "../../../tests/support/mod.rs"]
mod support;
