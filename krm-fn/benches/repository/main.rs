//! The time and memory of `check` on generated repositories, and how they grow with size.
//!
//! Run it with `tests/with-tools cargo bench --bench repository`. It needs Linux, `bash` and GNU
//! `time`. After `--`, a word picks the rows whose titles have it, such as `Flux` or `drill`, and
//! `--small` shrinks every input, which only shows that the benchmark works.

#![allow(clippy::print_stdout, reason = "the tables are the point")]

mod fleet;
mod growth;
mod manifests;
#[expect(dead_code, reason = "its peak memory includes that of children")]
#[path = "../support/meter.rs"]
mod meter;
mod releases;
mod scratch;
mod shapes;
mod watch;

use std::env;

use anyhow::{Result, ensure};

const SHRUNK_BY: usize = 25;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let filter = arguments.iter().find(|own| !own.starts_with('-'));
    let is_wanted = |title: &str| filter.is_none_or(|word| title.contains(word));
    let is_small = arguments.iter().any(|own| own == "--small");
    let sized = |size: usize| {
        if is_small {
            size.div_ceil(SHRUNK_BY).max(3)
        } else {
            size
        }
    };

    let shapes: Vec<_> = (shapes::ALL.iter())
        .filter(|shape| is_wanted(shape.title))
        .collect();
    ensure!(
        is_wanted(fleet::TITLE) || is_wanted(releases::TITLE) || !shapes.is_empty(),
        "no title has that word"
    );
    if is_wanted(fleet::TITLE) {
        fleet::table(sized(fleet::APPS))?;
    }
    if is_wanted(releases::TITLE) {
        releases::table(sized(releases::COUNT))?;
    }
    if !shapes.is_empty() {
        println!("{}", growth::HEADER);
    }
    for shape in shapes {
        growth::row(shape, sized(shape.size))?;
    }
    Ok(())
}

/// For the last column of a row.
fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "**missed**" }
}
