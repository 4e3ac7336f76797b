//! `check` on a repository of many apps in several Flux clusters, beside the same builds.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indoc::formatdoc;

use crate::manifests::{self, kustomization};
use crate::scratch::Scratch;
use crate::verdict;
use crate::watch::{Watched, watch};

pub(crate) const TITLE: &str = "Apps in 5 clusters";
pub(crate) const APPS: usize = 200;
const CLUSTERS: [&str; 5] = ["dev", "staging", "prod-eu", "prod-us", "prod-ap"];
const CHECK: &[&str] = &["check", "."];

const MOST_SHARE_OF_BUILDS: f64 = 0.8;
const LEAST_GAIN_FROM_CACHE: f64 = 10.0;
const MOST_MEGABYTES: f64 = 200.0;

/// A run with a warm cache is short, and so the noisiest.
const CHANGES: usize = 3;

const PATCHED_FIELDS: [&str; 2] = [
    "env: [{name: REGION, value: '${region}'}]",
    "resources: {requests: {cpu: 100m, memory: 128Mi}}",
];

struct Fleet {
    scratch: Scratch,
    apps: Vec<String>,
    /// The folders that Flux would build.
    roots: Vec<String>,
}

pub(crate) fn table(apps: usize) -> Result<()> {
    let fleet = Fleet::new(apps)?;
    println!("| {TITLE}: {apps} apps | Measured | Compared | Target |\n|---|---|---|---|");
    let before = fleet.rows("As written")?;
    ensure!(
        before.contains("too-few-replicas"),
        "nothing was checked: {before}"
    );
    watch(fleet.scratch.command(&["render", "--in-place", "."])?)?;
    let after = fleet.rows("Hardened")?;
    ensure!(
        !after.contains("too-few-replicas"),
        "not all was hardened: {after}"
    );
    println!();
    Ok(())
}

impl Fleet {
    fn new(apps: usize) -> Result<Self> {
        let scratch = Scratch::new()?;
        let apps: Vec<_> = (0..apps).map(|index| format!("app-{index}")).collect();
        let mut roots = Vec::new();
        for app in &apps {
            scratch.write(&format!("apps/{app}/base/app.yaml"), &manifests::app(app))?;
            let base = kustomization(["app.yaml"], "");
            scratch.write(&format!("apps/{app}/base/kustomization.yaml"), &base)?;
        }
        for (shift, cluster) in CLUSTERS.into_iter().enumerate() {
            let overlays = apps.iter().zip(shift..).map(|(app, turn)| {
                // A third of the overlays have a patch.
                let field = (turn % 3 == 0).then(|| PATCHED_FIELDS[turn % 2]);
                write_overlay(&scratch, cluster, app, field)
            });
            let overlays = overlays.collect::<Result<Vec<_>>>()?;
            let entry = format!("clusters/{cluster}");
            let variables = format!("  postBuild:\n    substitute:\n      region: {cluster}\n");
            scratch.write_cluster(&entry, &overlays, &variables)?;
            roots.extend(overlays.into_iter().chain([entry]));
        }
        Ok(Self {
            scratch,
            apps,
            roots,
        })
    }

    /// Gives what the first `check` printed.
    fn rows(&self, state: &str) -> Result<String> {
        let builds = self.build_each_root()?;
        let count = self.roots.len();
        println!("| {state}: `kustomize build` of {count} roots in turn | {builds:.2} s | | |");

        self.scratch.empty_cache()?;
        let first = watch(self.scratch.command(CHECK)?)?;
        let share = first.seconds / builds;
        println!(
            "| {state}: first `check` | {:.2} s | {share:.2} times the builds | at most {MOST_SHARE_OF_BUILDS}: {} |",
            first.seconds,
            verdict(share <= MOST_SHARE_OF_BUILDS)
        );

        let again = self.check_after_a_change()?;
        let gain = first.seconds / again.seconds;
        println!(
            "| {state}: `check` after one app changed | {:.2} s | {gain:.1} times as fast | at least {LEAST_GAIN_FROM_CACHE}: {} |",
            again.seconds,
            verdict(gain >= LEAST_GAIN_FROM_CACHE)
        );

        let peak = first.peak_bytes.max(again.peak_bytes) / 1e6;
        println!(
            "| {state}: our own peak memory | {peak:.0} MB | | at most {MOST_MEGABYTES}: {} |",
            verdict(peak <= MOST_MEGABYTES)
        );
        Ok(first.output)
    }

    /// The wall time, in seconds.
    fn build_each_root(&self) -> Result<f64> {
        let start = Instant::now();
        for root in &self.roots {
            let mut command = Command::new("kustomize");
            let built = command.arg("build").arg(self.scratch.path(root)).output();
            let built = built.context("cannot run `kustomize`")?;
            let stderr = String::from_utf8_lossy(&built.stderr);
            ensure!(built.status.success(), "{root} does not build: {stderr}");
        }
        Ok(start.elapsed().as_secs_f64())
    }

    /// The median of several runs, each after a change to another app's base.
    fn check_after_a_change(&self) -> Result<Watched> {
        let mut runs = Vec::new();
        for app in self.apps.iter().take(CHANGES) {
            let path = self.scratch.path(&format!("apps/{app}/base/app.yaml"));
            let text = fs::read_to_string(&path)?;
            fs::write(path, text.replace("path: /", "path: /new/"))?;
            runs.push(watch(self.scratch.command(CHECK)?)?);
        }
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Ok(runs.swap_remove(runs.len() / 2))
    }
}

/// Gives its folder. With `field` it patches the app's container.
fn write_overlay(
    scratch: &Scratch,
    cluster: &str,
    app: &str,
    field: Option<&str>,
) -> Result<String> {
    let (folder, image) = (format!("apps/{app}/{cluster}"), manifests::image(app));
    let mut more = formatdoc! {"
        namespace: {app}
        images:
        - name: {image}
          newTag: 1.5.0
        labels:
        - pairs:
            cluster: {cluster}
          includeTemplates: true
    "};
    if let Some(field) = field {
        scratch.write(
            &format!("{folder}/patch.yaml"),
            &manifests::patch(app, field),
        )?;
        more.push_str("patches:\n- path: patch.yaml\n");
    }
    scratch.write(
        &format!("{folder}/kustomization.yaml"),
        &kustomization(["../base"], &more),
    )?;
    Ok(folder)
}
