//! `check` and `render` on a cluster of HelmReleases, beside one `helm template` of each.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indoc::formatdoc;

use crate::manifests::kustomization;
use crate::scratch::Scratch;
use crate::verdict;
use crate::watch::watch;

pub(crate) const TITLE: &str = "HelmReleases";
pub(crate) const COUNT: usize = 80;
const CHARTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/charts");
const CHECK: &[&str] = &["check", "--charts", CHARTS, "."];

const MOST_SHARE_OF_RENDERS: f64 = 0.8;
const LEAST_GAIN_FROM_CACHE: f64 = 10.0;
const MOST_RENDERS_EACH: f64 = 6.0;

/// Each a chart and its values. The last is held for its claim.
const KINDS: [(&str, &str); 4] = [
    ("plain", "{image: example/NAME}"),
    (
        "named",
        "{workloads: {NAME: {containers: {app: {image: example/NAME}}}}}",
    ),
    ("quirky", "{}"),
    ("plain", "{persistence: {enabled: true}}"),
];

struct Release {
    name: String,
    chart: &'static str,
}

pub(crate) fn table(count: usize) -> Result<()> {
    let scratch = Scratch::new()?;
    let releases = (0..count).zip(KINDS.into_iter().cycle());
    let releases =
        releases.map(|(index, kind)| write_release(&scratch, format!("app-{index}"), kind));
    let releases = releases.collect::<Result<Vec<_>>>()?;
    let files = releases.iter().map(|own| format!("{}.yaml", own.name));
    scratch.write("apps/kustomization.yaml", &kustomization(files, ""))?;
    scratch.write_cluster("clusters/prod", &["apps".into()], "")?;

    println!("| {count} {TITLE} | Measured | Compared | Target |\n|---|---|---|---|");
    let serial = render_each(&scratch, &releases)?;
    println!("| `helm template` of each, in turn | {serial:.2} s | | |");
    let before = rows(&scratch, "As written", serial)?;
    ensure!(
        before.contains("too-few-replicas"),
        "nothing was checked: {before}"
    );

    let renders = count_renders(&scratch)?;
    let each = f64::from(u32::try_from(renders)?) / f64::from(u32::try_from(count)?);
    println!(
        "| `render --in-place` | {renders} renders | {each:.1} for each | at most {MOST_RENDERS_EACH}: {} |",
        verdict(each <= MOST_RENDERS_EACH)
    );
    let after = rows(&scratch, "Hardened", serial)?;
    ensure!(
        !after.contains("too-few-replicas"),
        "not all was hardened: {after}"
    );
    println!();
    Ok(())
}

fn write_release(
    scratch: &Scratch,
    name: String,
    (chart, values): (&'static str, &str),
) -> Result<Release> {
    let values = values.replace("NAME", &name);
    let text = formatdoc! {"
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata:
          name: {name}
          namespace: {name}
        spec:
          chart:
            spec:
              chart: {chart}
          values: {values}
    "};
    scratch.write(&format!("apps/{name}.yaml"), &text)?;
    scratch.write(&format!(".values/{name}"), &values)?;
    Ok(Release { name, chart })
}

/// The wall time, in seconds.
fn render_each(scratch: &Scratch, releases: &[Release]) -> Result<f64> {
    let start = Instant::now();
    for Release { name, chart } in releases {
        let mut helm = Command::new("helm");
        helm.args(["template", name, &format!("{CHARTS}/{chart}"), "--values"]);
        let rendered = helm.arg(scratch.path(&format!(".values/{name}"))).output();
        let rendered = rendered.context("cannot run `helm`")?;
        let stderr = String::from_utf8_lossy(&rendered.stderr);
        ensure!(
            rendered.status.success(),
            "{name} does not render: {stderr}"
        );
    }
    Ok(start.elapsed().as_secs_f64())
}

/// Gives what the first `check` printed.
fn rows(scratch: &Scratch, state: &str, serial: f64) -> Result<String> {
    scratch.empty_cache()?;
    let first = watch(scratch.command(CHECK)?)?;
    let share = first.seconds / serial;
    println!(
        "| {state}: first `check` | {:.2} s | {share:.2} times the renders | at most {MOST_SHARE_OF_RENDERS}: {} |",
        first.seconds,
        verdict(share <= MOST_SHARE_OF_RENDERS)
    );
    let again = watch(scratch.command(CHECK)?)?;
    let gain = first.seconds / again.seconds;
    println!(
        "| {state}: `check` again | {:.2} s | {gain:.1} times as fast | at least {LEAST_GAIN_FROM_CACHE}: {} |",
        again.seconds,
        verdict(gain >= LEAST_GAIN_FROM_CACHE)
    );
    Ok(first.output)
}

/// Hardens the releases with an empty cache, through a `helm` that logs each call of the real one.
fn count_renders(scratch: &Scratch) -> Result<usize> {
    scratch.empty_cache()?;
    scratch.write(
        ".bin/helm",
        "#!/bin/sh\necho \"$1\" >>\"$0.log\"\nPATH=${PATH#*:} exec helm \"$@\"\n",
    )?;
    fs::set_permissions(scratch.path(".bin/helm"), fs::Permissions::from_mode(0o755))?;
    let mut command = scratch.command(&["render", "--in-place", "--charts", CHARTS, "."])?;
    command.env(
        "PATH",
        format!(
            "{}:{}",
            scratch.path(".bin").display(),
            std::env::var("PATH")?
        ),
    );
    watch(command)?;
    let log = fs::read_to_string(scratch.path(".bin/helm.log"))?;
    Ok(log.lines().filter(|own| *own == "template").count())
}
