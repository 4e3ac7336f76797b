//! The ways in which an input can grow.

use anyhow::Result;

use crate::manifests::{self, kustomization, lines};
use crate::scratch::Scratch;

pub(crate) struct Shape {
    pub(crate) title: &'static str,
    /// The smaller size. At ten times that, kustomize should still be done in half a minute.
    pub(crate) size: usize,
    pub(crate) write: Write,
    pub(crate) arguments: &'static [&'static str],
    /// What the output has if the workloads were reached.
    pub(crate) sign: &'static str,
}

pub(crate) const ALL: &[Shape] = &[
    check("tenants that share a base in one root", 100, tenants),
    check("`images` entries, one for each app", 40, images),
    check("patches, one for each app", 100, patches),
    check("Flux sources, one for each app", 100, flux_sources),
    check("policy entries, one for each workload", 100, entries),
    Shape {
        arguments: &["check"],
        ..check("policy entries, piped", 1_000, piped_entries)
    },
    drill("drill's nodes, with DaemonSets", 500, daemon_sets),
    drill("drill's nodes, with required anti-affinity", 500, apart),
    drill(
        "drill's nodes, and replicas with required anti-affinity",
        200,
        apart_everywhere,
    ),
];

type Write = fn(&Scratch, usize) -> Result<()>;

const fn check(title: &'static str, size: usize, write: Write) -> Shape {
    Shape {
        title,
        size,
        write,
        arguments: &["check", "."],
        sign: "too-few-replicas",
    }
}

const fn drill(title: &'static str, size: usize, write: Write) -> Shape {
    Shape {
        title,
        size,
        write,
        arguments: &["drill"],
        sign: "the drill passed",
    }
}

fn names(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|index| format!("app-{index}"))
}

fn tenants(scratch: &Scratch, count: usize) -> Result<()> {
    scratch.write("base/web.yaml", &manifests::app("web"))?;
    scratch.write("base/kustomization.yaml", &kustomization(["web.yaml"], ""))?;
    for name in names(count) {
        let tenant = kustomization(["../../base"], &format!("namespace: {name}\n"));
        scratch.write(&format!("tenants/{name}/kustomization.yaml"), &tenant)?;
    }
    scratch.write(
        "tenants/kustomization.yaml",
        &kustomization(names(count), ""),
    )
}

/// A base with all the apps, and an overlay of it that also has `more`.
fn overlay(scratch: &Scratch, count: usize, more: &str) -> Result<()> {
    for name in names(count) {
        scratch.write(&format!("base/{name}.yaml"), &manifests::app(&name))?;
    }
    let files = names(count).map(|name| format!("{name}.yaml"));
    scratch.write("base/kustomization.yaml", &kustomization(files, ""))?;
    scratch.write("prod/kustomization.yaml", &kustomization(["../base"], more))
}

fn images(scratch: &Scratch, count: usize) -> Result<()> {
    let entry = |name: String| format!("- name: {}\n  newTag: 1.5.0\n", manifests::image(&name));
    overlay(
        scratch,
        count,
        &format!("images:\n{}", lines(names(count), entry)),
    )
}

fn patches(scratch: &Scratch, count: usize) -> Result<()> {
    for name in names(count) {
        let patch = manifests::patch(&name, "env: [{name: STAGE, value: prod}]");
        scratch.write(&format!("prod/{name}.yaml"), &patch)?;
    }
    let entries = lines(names(count), |name| format!("- path: {name}.yaml\n"));
    overlay(scratch, count, &format!("patches:\n{entries}"))
}

/// One cluster, which applies a root for each app and the folders `others`.
fn cluster(
    scratch: &Scratch,
    count: usize,
    app: fn(&str) -> String,
    others: &[&str],
) -> Result<()> {
    for name in names(count) {
        scratch.write(&format!("apps/{name}/app.yaml"), &app(&name))?;
        let root = kustomization(["app.yaml"], "");
        scratch.write(&format!("apps/{name}/kustomization.yaml"), &root)?;
    }
    let apps = names(count).map(|name| format!("apps/{name}"));
    let folders: Vec<_> = apps
        .chain(others.iter().map(|&own| own.to_owned()))
        .collect();
    scratch.write_cluster("clusters/prod", &folders, "")
}

fn flux_sources(scratch: &Scratch, count: usize) -> Result<()> {
    for name in names(count) {
        scratch.write(
            &format!("sources/{name}.yaml"),
            &manifests::helm_repository(&name),
        )?;
    }
    let files = names(count).map(|name| format!("{name}.yaml"));
    scratch.write("sources/kustomization.yaml", &kustomization(files, ""))?;
    cluster(scratch, count, manifests::helm_release, &["sources"])
}

fn set_entries(scratch: &Scratch, count: usize) -> Result<()> {
    let entry = |name| format!("  - target: {{name: {name}}}\n    minReplicas: 3\n");
    scratch.set_policy(&format!("  workloads:\n{}", lines(names(count), entry)))
}

fn entries(scratch: &Scratch, count: usize) -> Result<()> {
    set_entries(scratch, count)?;
    cluster(scratch, count, manifests::app, &[])
}

fn piped_entries(scratch: &Scratch, count: usize) -> Result<()> {
    set_entries(scratch, count)?;
    scratch.set_input(&lines(names(count), |name| manifests::app(&name)))
}

fn set_nodes(scratch: &Scratch, count: usize) -> Result<()> {
    let pool = format!("{{name: worker, count: {count}, cpu: 8, memory: 32Gi, zones: [a, b, c]}}");
    scratch.set_policy(&format!("  cluster:\n    nodes: [{pool}]\n"))
}

fn daemon_sets(scratch: &Scratch, nodes: usize) -> Result<()> {
    set_nodes(scratch, nodes)?;
    scratch.set_input(&lines(names(5), |name| {
        manifests::sized("DaemonSet", &name, "", "")
    }))
}

/// A Deployment whose pods must each have a node of their own.
fn one_to_a_node(name: &str, replicas: usize) -> String {
    let selector = format!("labelSelector: {{matchLabels: {{app: {name}}}}}");
    let term = format!("{{topologyKey: kubernetes.io/hostname, {selector}}}");
    let required = format!("requiredDuringSchedulingIgnoredDuringExecution: [{term}]");
    let affinity = format!("affinity: {{podAntiAffinity: {{{required}}}}}");
    manifests::sized(
        "Deployment",
        name,
        &format!("replicas: {replicas}"),
        &affinity,
    )
}

fn apart(scratch: &Scratch, nodes: usize) -> Result<()> {
    set_nodes(scratch, nodes)?;
    scratch.set_input(&lines(names(20), |name| one_to_a_node(&name, 3)))
}

/// One node is left for the surge of a rollout.
fn apart_everywhere(scratch: &Scratch, nodes: usize) -> Result<()> {
    set_nodes(scratch, nodes)?;
    scratch.set_input(&one_to_a_node("ingress", nodes - 1))
}
