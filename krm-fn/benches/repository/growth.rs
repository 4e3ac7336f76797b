//! What ten times the size costs our own process.

use anyhow::{Result, ensure};

use crate::meter::compare;
use crate::scratch::Scratch;
use crate::shapes::Shape;
use crate::verdict;
use crate::watch::watch;

const MOST_GROWTH: f64 = 15.0;
/// The least that has anything to rehearse. It costs little more than starting does.
const TINY: usize = 3;
/// The resolution of the meter.
const TICK_SECONDS: f64 = 0.001;

pub(crate) const HEADER: &str = "\
| Ten times the | Sizes | CPU | Times (less start-up) | Peak memory | Times | Output, times | At most 15 |
|---|---|---|---|---|---|---|---|";

/// An input of one size, whose builds are all in the cache.
struct Warm {
    scratch: Scratch,
    words: Vec<String>,
    /// Of our own process, while it filled the cache.
    peak_bytes: f64,
}

pub(crate) fn row(shape: &Shape, size: usize) -> Result<()> {
    let all = [
        Warm::new(shape, TINY)?,
        Warm::new(shape, size)?,
        Warm::new(shape, 10 * size)?,
    ];
    let words = all
        .each_ref()
        .map(|own| own.words.iter().map(String::as_str).collect::<Vec<_>>());
    let inputs = all.each_ref().map(|own| own.scratch.input());
    let [tiny, small, large] = compare([0, 1, 2].map(|own| (&*words[own], &*inputs[own])))?;
    let time = large.seconds / small.seconds;
    let net = (large.seconds - tiny.seconds) / (small.seconds - tiny.seconds).max(TICK_SECONDS);
    let [_, few, many] = all.map(|own| own.peak_bytes);
    let memory = many / few;
    println!(
        "| {} | {size}, {} | {:.3} s, {:.3} s | {time:.1} ({net:.1}) | {:.0} MB, {:.0} MB | {memory:.1} | {:.1} | {} |",
        shape.title,
        10 * size,
        small.seconds,
        large.seconds,
        few / 1e6,
        many / 1e6,
        large.output_bytes / small.output_bytes,
        verdict(time.max(memory) <= MOST_GROWTH),
    );
    Ok(())
}

impl Warm {
    fn new(shape: &Shape, size: usize) -> Result<Self> {
        let scratch = Scratch::new()?;
        (shape.write)(&scratch, size)?;
        let first = watch(scratch.command(shape.arguments)?)?;
        ensure!(
            first.output.contains(shape.sign),
            "{}: the output lacks `{}`: {}",
            shape.title,
            shape.sign,
            first.output
        );
        Ok(Self {
            words: scratch.words(shape.arguments),
            peak_bytes: first.peak_bytes,
            scratch,
        })
    }
}
