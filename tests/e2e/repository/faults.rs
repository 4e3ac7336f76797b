//! Builds that fail, hang, fetch, run programs or leave the repository.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use pretty_assertions::assert_eq;

use super::{BUDGET, layer, overlays, render, replicas};
use crate::support::{Sandbox, autoscaler, budgets, deployment};

/// The URL of a server that gives `body` for anything, or never answers, and the requests to it.
fn serve(body: Option<String>) -> (String, mpsc::Receiver<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (sender, requests)) = (
        format!("http://{}", listener.local_addr().unwrap()),
        mpsc::channel(),
    );
    std::thread::spawn(move || {
        let mut waiting = Vec::new();
        for mut stream in listener.incoming().flatten() {
            _ = (sender.send(()), stream.read(&mut [0; 4096]));
            match &body {
                Some(body) => _ = write!(stream, "HTTP/1.0 200 OK\r\n\r\n{body}"),
                None => waiting.push(stream),
            }
        }
    });
    (url, requests)
}

/// With one more root, `c`, that shares no file.
fn with_a_third_root(sandbox: Sandbox) -> Sandbox {
    sandbox
        .with("c/kustomization.yaml", "resources: [api.yaml]")
        .with("c/api.yaml", deployment("api"))
}

#[test]
#[ignore = "needs kustomize"]
fn a_failed_build_keeps_its_files_and_the_other_roots_go_on() {
    for (fault, words) in [
        ("- missing.yaml", "no such file or directory"),
        ("unknownKey: 1", "unknown field \"unknownKey\""),
        ("- ../b", "leads back to it"),
        ("- ../../outside", "leaves the repository"),
        ("- /etc/hostname", "leaves the repository"),
        ("- link.yaml", "leaves the repository"),
        (
            "configMapGenerator: [{name: a, files: [link.yaml]}]",
            "leaves the repository",
        ),
        ("- latin.yaml", "b/latin.yaml:1: this is not UTF-8"),
    ] {
        let elsewhere = Sandbox::new().with("secret.yaml", "password: hunter2");
        let sandbox = with_a_third_root(overlays(fault)).with("b/latin.yaml", b"# caf\xe9\n");
        std::os::unix::fs::symlink(elsewhere.path("secret.yaml"), sandbox.path("b/link.yaml"))
            .unwrap();
        sandbox
            .run("ha-transform render -i .")
            .says("warning[failed-build]")
            .says(words)
            .ok();
        assert_eq!(sandbox.read("base/web.yaml"), deployment("web"), "{fault}");
        assert_eq!(replicas(&sandbox, "c"), 2);
        assert!(
            !sandbox
                .run("ha-transform check b")
                .exits(1)
                .stdout
                .contains("/tmp/")
        );
        assert!(
            sandbox
                .run("ha-transform drill b")
                .exits(1)
                .stdout
                .contains("Not built: b")
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_build_that_hangs_is_stopped() {
    let (url, _requests) = serve(None);
    let sandbox = with_a_third_root(overlays(&format!("- {url}/a.yaml")));
    sandbox
        .run("ha-transform render -i --fetch --build-timeout 5 .")
        .says("it was stopped after 5 s")
        .ok();
    assert_eq!(replicas(&sandbox, "c"), 2);
}

#[test]
#[ignore = "needs kustomize"]
fn nothing_is_fetched_from_wherever_a_url_stands() {
    let (url, requests) = serve(Some(deployment("remote")));
    let plugin = format!(
        "{{apiVersion: builtin, kind: PatchTransformer, metadata: {{name: t}}, path: \"{url}/a\"}}"
    );
    for entry in [
        "- URL/a.yaml\n- URL/org/repo.git//b",
        "Components: [URL/a]",
        "patches: [{path: URL/a}]",
        "patchesStrategicMerge: [URL/a]",
        "patchesJson6902: [{path: URL/a, target: {name: web}}]",
        "configMapGenerator: [{name: a, files: [key=URL/a], envs: [URL/b]}]",
        "replacements: [{path: URL/a}]",
        "transformers: [URL/a]",
        "transformers: [plugin.yaml]",
        &format!("transformers: ['{plugin}']"),
        "crds: [URL/a]",
        "configurations: [URL/a]",
        "openapi: {path: URL/a}",
    ] {
        let sandbox = overlays(&entry.replace("URL", &url)).with("b/plugin.yaml", &plugin);
        let messages = sandbox.messages("b");
        let unseen = messages
            .iter()
            .filter(|own| own.starts_with("unseen-resources"));
        assert_eq!(unseen.count(), 1, "{entry}: {messages:#?}");
        assert!(
            !messages.join("\n").contains("failed-build"),
            "{entry}: {messages:#?}"
        );
        assert_eq!(requests.try_iter().count(), 0, "{entry}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_remote_workload_is_left_out_with_its_patch_or_fetched_and_patched() {
    let (url, requests) = serve(Some(deployment("remote")));
    let patch = "patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: remote, labels: {a: b}}}'}]";
    let sandbox = overlays(&format!("- {url}/a.yaml\n{patch}"));
    render(&sandbox, ".");
    assert!(sandbox.read("base/web.yaml").contains("replicas: 2"));
    assert_eq!(requests.try_iter().count(), 0);

    render(&sandbox, "--patches --fetch b");
    assert_eq!(replicas(&sandbox, "b"), 2);
    assert!(
        sandbox
            .read("b/ha-transform/patches.yaml")
            .contains("name: remote")
    );
    let fetched = sandbox.files("b");
    render(&sandbox, "--patches b");
    assert_eq!(sandbox.files("b"), fetched);
}

#[test]
#[ignore = "needs kustomize"]
fn a_users_function_does_not_run_and_what_it_could_change_is_left_alone() {
    let function = "{apiVersion: example.com/v1, kind: Touch, metadata: {name: t, annotations: {config.kubernetes.io/function: 'exec: {path: ./touch}'}}}";
    let sandbox = overlays("transformers: [function.yaml]").with("b/function.yaml", function);
    render(&sandbox, ".");
    assert_eq!(sandbox.read("base/web.yaml"), deployment("web"));
    assert!(
        sandbox
            .messages("b")
            .join("\n")
            .contains("Touch t, which is not run, could change it")
    );

    sandbox.edit("b/kustomization.yaml", "transformers", "generators");
    render(&sandbox, ".");
    assert_eq!(replicas(&sandbox, "a"), 2);
}

#[test]
#[ignore = "needs kustomize"]
fn odd_names_and_links_within_the_repository_build() {
    let sandbox = overlays("- ../link");
    sandbox.edit("b/kustomization.yaml", "- ../base\n", "");
    std::os::unix::fs::symlink("base", sandbox.path("link")).unwrap();
    std::fs::rename(sandbox.path("a"), sandbox.path("--enable-exec é")).unwrap();
    render(&sandbox, ".");
    assert_eq!(replicas(&sandbox, "b"), 2);
    assert_eq!(sandbox.messages("."), [""; 0]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_for_a_charts_resource_fails_no_build() {
    let sandbox = overlays(
        "helmCharts: [{name: redis}]\n\
         patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: redis}}'}]",
    );
    render(&sandbox, ".");
    assert_eq!(replicas(&sandbox, "a"), 2);
}

#[test]
#[ignore = "needs kustomize"]
fn the_message_of_a_failed_build_quotes_no_secret() {
    for fault in [
        "secretGenerator: [{name: a, literals: [A=hunter2, B]}]",
        "secretGenerator: [{name: a, literals: [hunter2]}]",
        "patches: [{patch: '{apiVersion: v1, kind: Secret, stringData: {a: hunter2}}'}]",
        "patchesStrategicMerge: ['{apiVersion: v1, kind: Secret, stringData: {a: hunter2}}']",
        "transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, patch: hunter2}']",
        "- secret.yaml",
    ] {
        let secret = "{apiVersion: v1, kind: Secret, metadata: {annotations: {a: hunter2}}, stringData: {a: hunter2}}";
        let sandbox = overlays(fault).with("b/secret.yaml", secret);
        let messages = sandbox.messages("b").join("\n");
        assert!(
            messages.contains("failed-build") && !messages.contains("hunter2"),
            "{messages}"
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn the_autoscaler_and_budget_of_a_layer_that_fails_still_count() {
    let sandbox = overlays("")
        .with("clusters/prod/apps.yaml", layer("apps", "path: ./a"))
        .with(
            "clusters/prod/scaling.yaml",
            layer("scaling", "path: ./scaling"),
        )
        .with(
            "scaling/kustomization.yaml",
            "namespace: a\nresources: [hpa.yaml, budget.yaml, typo.yaml]",
        )
        .with("scaling/hpa.yaml", autoscaler("web", 2))
        .with("scaling/budget.yaml", BUDGET);
    render(&sandbox, ".");
    let web = sandbox.read("base/web.yaml");
    assert!(
        web.contains("replicas: 1") && budgets(&web).is_empty(),
        "{web}"
    );
}

#[test]
fn a_link_out_of_the_repository_is_not_followed() {
    let elsewhere = Sandbox::new().with("web.yaml", deployment("web"));
    let sandbox = Sandbox::new().with("api.yaml", deployment("api"));
    std::os::unix::fs::symlink(elsewhere.path("web.yaml"), sandbox.path("web.yaml")).unwrap();
    let finished = sandbox.run("ha-transform render -i .");
    finished.says("a link that leaves the repository").ok();
    assert_eq!(elsewhere.read("web.yaml"), deployment("web"));
}
