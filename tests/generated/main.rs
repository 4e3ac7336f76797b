//! Repositories drawn from seeds, hardened in each way, and judged by what real kustomize builds.
//!
//! `GENERATED_COUNT` and `GENERATED_SEED` choose how many, and the first seed. `GENERATED_WAY` keeps
//! the ways whose name contains it. `--nocapture` shows how much was hardened.

#![allow(
    clippy::unwrap_used,
    clippy::print_stdout,
    clippy::panic,
    reason = "a test fails by panicking, and prints its figures"
)]

mod generator;
mod judge;
mod known_edits;
mod render;
#[path = "../support/mod.rs"]
mod support;
mod way;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::Path;
use std::sync::Mutex;
use std::{env, fs, thread};

use crate::generator::Repository;
use crate::judge::{Judge, Verdict, Workloads};
use crate::way::{WAYS, Way};

const DEFAULT_COUNT: u64 = 24;

#[test]
#[ignore = "needs kustomize"]
fn no_root_breaks_or_gets_what_its_own_render_would_be_denied() {
    let first = number_from("GENERATED_SEED").unwrap_or(0);
    let count = number_from("GENERATED_COUNT").unwrap_or(DEFAULT_COUNT);
    let wanted = env::var("GENERATED_WAY").unwrap_or_default();
    let ways: Vec<_> = WAYS.iter().filter(|it| it.name.contains(&wanted)).collect();
    assert!(!ways.is_empty(), "no way is called `{wanted}`");

    let seeds = Mutex::new(first..first + count);
    let next_seed = || seeds.lock().unwrap().next();
    let tallies = Mutex::new(vec![Tally::default(); ways.len()]);
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                while let Some(seed) = next_seed() {
                    let verdicts = try_seed(seed, &ways);
                    for (tally, verdict) in tallies.lock().unwrap().iter_mut().zip(&verdicts) {
                        tally.add(seed, verdict);
                    }
                }
            });
        }
    });

    let tallies = tallies.into_inner().unwrap();
    for (way, tally) in ways.iter().zip(&tallies) {
        println!("{}: {}", way.name, tally.summary(count));
    }
    for (way, tally) in ways.iter().zip(tallies) {
        let Tally {
            mut wrong,
            workloads,
            ..
        } = tally;
        wrong.sort_unstable();
        assert!(wrong.is_empty(), "{}: seeds {wrong:?} went wrong", way.name);
        // Doing nothing breaks nothing. In a handful of repositories that may be right.
        let is_enough = workloads.changed * 100 >= workloads.changed_by_pipe * way.floor;
        assert!(
            is_enough || count < DEFAULT_COUNT,
            "{}: under {}% of the workloads were hardened",
            way.name,
            way.floor
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn rare_repositories_come_out_right() {
    // A budget that loses its mark, a shared annotation, a deleted tenant and a budget of two tenants.
    for seed in [326, 578, 933, 1597] {
        let verdicts = try_seed(seed, &WAYS.each_ref());
        assert!(verdicts.iter().all(|it| it.faults.is_empty()), "{seed}");
    }
}

fn number_from(variable: &str) -> Option<u64> {
    env::var(variable).ok().map(|text| text.parse().unwrap())
}

/// A verdict for each way. A repository that goes wrong is kept, as it was before any run.
fn try_seed(seed: u64, ways: &[&Way]) -> Vec<Verdict> {
    let repository = Repository::generate(seed);
    let verdicts = try_ways(&repository, ways).unwrap_or_else(|failure| {
        let verdict = Verdict {
            faults: vec![format!("the generator is at fault: {failure}")],
            ..Verdict::default()
        };
        vec![verdict; ways.len()]
    });

    let mut lines = Vec::new();
    for (way, verdict) in ways.iter().zip(&verdicts) {
        let line = |fault| format!("seed {seed}, {}: {fault}", way.name);
        lines.extend(verdict.faults.iter().map(line));
    }
    if !lines.is_empty() {
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated/{seed}"));
        if kept.exists() {
            fs::remove_dir_all(&kept).unwrap();
        }
        repository.write_to(&kept);
        println!(
            "{}\nseed {seed} is in {}\n",
            lines.join("\n"),
            kept.display()
        );
    }
    verdicts
}

fn try_ways(repository: &Repository, ways: &[&Way]) -> Result<Vec<Verdict>, String> {
    let judge = Judge::new(repository)?;
    // Builds are the cost, and ways often leave the same files.
    let mut judged = BTreeMap::from([(repository.files.clone(), judge.untouched())]);
    let try_way = |way: &&Way| {
        let sandbox = repository.sandbox();
        let rendered = way.render(&sandbox);
        let files = sandbox.files("");
        let verdict = judged.entry(files.clone());
        let mut verdict = verdict.or_insert_with(|| judge.judge(&sandbox)).clone();
        verdict.faults.extend(way.stray_files(repository, &files));
        match rendered.and_then(|()| way.loose_ends(&sandbox, &files)) {
            Ok(loose_ends) => verdict.faults.extend(loose_ends),
            Err(failure) => verdict.faults.push(failure),
        }
        verdict
    };
    Ok(ways.iter().map(try_way).collect())
}

/// The verdicts on one way, summed over repositories.
#[derive(Clone, Default)]
struct Tally {
    wrong: Vec<u64>,
    changed_by_pipe: usize,
    hardened: usize,
    workloads: Workloads,
}

impl Tally {
    fn add(&mut self, seed: u64, verdict: &Verdict) {
        if !verdict.faults.is_empty() {
            self.wrong.push(seed);
        }
        self.changed_by_pipe += usize::from(verdict.workloads.changed_by_pipe > 0);
        self.hardened += usize::from(verdict.workloads.changed > 0);
        self.workloads += verdict.workloads;
    }

    fn summary(&self, count: u64) -> String {
        format!(
            "{} of {count} repositories wrong. Of what the pipe changes, hardened {} of {} \
             repositories and {} of {} workloads, {} of them in full.",
            self.wrong.len(),
            self.hardened,
            self.changed_by_pipe,
            self.workloads.changed,
            self.workloads.changed_by_pipe,
            self.workloads.complete,
        )
    }
}
