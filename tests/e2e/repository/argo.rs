//! Argo CD's Applications and ApplicationSets, by its documentation. No Argo CD runs here.

use pretty_assertions::assert_eq;
use serde_json::Value;

use super::{BUDGET, RECREATE, layer, patching, render};
use crate::support::{Sandbox, autoscaler, budgets, deployment};

const URL: &str = "https://example.com/org/fleet.git";
const HERE: &str = "server: 'https://kubernetes.default.svc'";

fn application(name: &str, source: &str, destination: &str) -> String {
    format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: {name}}}, spec: {{source: {{repoURL: '{URL}', {source}}}, destination: {{{destination}}}}}}}"
    )
}

fn set(options: &str, generator: &str, path: &str, namespace: &str) -> String {
    format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {{name: all}}, spec: {{{options} generators: [{generator}], template: {{spec: {{source: {{repoURL: '{URL}', path: '{path}'}}, destination: {{{HERE}, namespace: '{namespace}'}}}}}}}}}}"
    )
}

/// `apps/web` with a kustomization, and `apps/api` without.
fn repository(root: &str) -> Sandbox {
    Sandbox::new()
        .with(
            ".git/config",
            format!("[remote \"origin\"]\n\turl = {URL}\n"),
        )
        .with("argo/root.yaml", root)
        .with("apps/web/kustomization.yaml", "resources: [web.yaml]\n")
        .with("apps/web/web.yaml", deployment("web"))
        .with("apps/api/api.yaml", deployment("api"))
        .with("apps/api/values.yaml", "replicas: 2\n")
        .with("apps/api/deep/worker.yaml", deployment("worker"))
}

/// Each workload's namespace, name, count and first build.
fn workloads(sandbox: &Sandbox) -> Vec<String> {
    let report: Value =
        serde_json::from_str(&sandbox.run("ha-transform explain --format json argo").ok()).unwrap();
    let line = |own: &Value| {
        let resource = &own["resource"];
        format!(
            "{}/{} {} {}",
            resource["namespace"], resource["name"], own["replicas"]["before"], own["builds"][0]
        )
        .replace('"', "")
    };
    let mut all: Vec<_> = report["workloads"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect();
    all.sort();
    all
}

#[test]
#[ignore = "needs kustomize"]
fn an_app_of_apps_is_followed_into_each_cluster() {
    let options = "kustomize: {namePrefix: p-, replicas: [{name: web, count: '3'}], images: ['example/app=example/other:2']}";
    let sandbox = repository(&application("root", "path: children", HERE))
        .with(
            "children/self.yaml",
            application("root", "path: children", HERE),
        )
        .with(
            "children/web.yaml",
            application(
                "web",
                &format!("path: apps/web, {options}"),
                "name: edge, namespace: shop",
            ),
        )
        .with(
            "children/api.yaml",
            application("api", "path: apps/api", &format!("{HERE}, namespace: back")),
        );
    assert_eq!(
        workloads(&sandbox),
        ["back/api 1 argo", "shop/p-web 3 argo (edge)"]
    );
    render(&sandbox, ".");
    let api = sandbox.read("apps/api/api.yaml");
    assert!(
        api.contains("replicas: 2") && api.contains("PodDisruptionBudget") && !api.contains("back"),
        "{api}"
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_directory_has_the_files_that_its_options_choose() {
    for (options, names) in [
        ("{recurse: true}", &["api", "worker"][..]),
        ("{recurse: True}", &["api", "worker"]),
        ("{recurse: true, exclude: 'deep/*'}", &["api"]),
        (
            "{recurse: true, include: '{*/worker.yaml,none.yaml}'}",
            &["worker"],
        ),
    ] {
        let sandbox = repository(&application(
            "api",
            &format!("path: apps/api, directory: {options}"),
            HERE,
        ));
        assert_eq!(
            workloads(&sandbox),
            names
                .iter()
                .map(|own| format!("null/{own} 1 argo"))
                .collect::<Vec<_>>()
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_of_the_application_or_of_its_folders_file_counts() {
    let options = format!("kustomize: {{{}}}", patching(RECREATE));
    for sandbox in [
        repository(&application(
            "web",
            &format!("path: apps/web, {options}"),
            HERE,
        )),
        repository(&application("web", "path: apps/web", HERE))
            .with("apps/web/.argocd-source-web.yaml", &options),
    ] {
        render(&sandbox, "apps/web");
        assert_eq!(sandbox.read("apps/web/web.yaml"), deployment("web"));
    }
}

#[test]
#[ignore = "needs kustomize"]
fn list_git_and_matrix_generators_are_run() {
    let list = "{list: {elements: [{app: web, ns: web}, {app: api, ns: api}]}}";
    let folders = format!(
        "{{git: {{repoURL: '{URL}', directories: [{{path: 'apps/*'}}, {{path: apps/old, exclude: true}}]}}}}"
    );
    let files = format!("{{git: {{repoURL: '{URL}', files: [{{path: 'config/*/app.json'}}]}}}}");
    let matrix = format!(
        "{{matrix: {{generators: [{{list: {{elements: [{{top: apps}}]}}}}, {}]}}}}",
        folders.replace("'apps/*'", "'{{.top}}/*'")
    );
    let go = "goTemplate: true,";
    for root in [
        set("", list, "apps/{{app}}", "{{ ns }}"),
        set(
            go,
            list,
            "apps/{{ .app }}",
            "{{ .missing | default .ns | lower }}",
        ),
        set("goTemplate: True,", list, "apps/{{ .app }}", "{{ .ns }}"),
        set("", &folders, "{{path}}", "{{path[1]}}"),
        set(
            go,
            &folders,
            "{{.path.path}}",
            "{{ index .path.segments 1 }}",
        ),
        set("", &files, "{{app.folder}}", "{{path.basename}}"),
        set(
            go,
            &matrix,
            "{{.path.path}}",
            "{{.path.basenameNormalized}}",
        ),
    ] {
        let sandbox = repository(&root)
            .with("apps/old/old.yaml", deployment("old"))
            .with("config/web/app.json", r#"{"app": {"folder": "apps/web"}}"#)
            .with("config/api/app.json", r#"{"app": {"folder": "apps/api"}}"#);
        assert_eq!(
            workloads(&sandbox),
            ["api/api 1 argo", "web/web 1 argo"],
            "{root}"
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn what_cannot_be_followed_is_reported_with_why() {
    let list = "{list: {elements: [{app: web}]}}";
    for (other, why) in [
        (
            application("a", "path: apps/web", HERE).replace("fleet", "other"),
            "its `repoURL` is not known to be this repository",
        ),
        (
            application("a", "path: ../apps", HERE),
            "leaves the repository",
        ),
        (
            application("a", "path: apps/gone", HERE),
            "is not a folder of this repository",
        ),
        (
            application("a", "path: apps/web, plugin: {name: p}", HERE),
            "a plugin builds apps/web",
        ),
        (
            set("", "{clusters: {}}", "apps/{{name}}", "a"),
            "its `clusters` generator cannot be run",
        ),
        (
            set("goTemplate: true,", list, "apps/{{ .app | sha1sum }}", "a"),
            "`{{ .app | sha1sum }}`, which is not understood",
        ),
    ] {
        let sandbox = repository(&other);
        for beside in ["", &application("api", "path: apps/api", HERE)] {
            sandbox.write("argo/api.yaml", beside);
            let messages = sandbox.messages("argo").join("\n");
            assert!(messages.contains(why), "{messages}");
        }
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_counts_from_beside_the_kustomization_and_from_a_set_with_any_generator() {
    let patch = patching(RECREATE);
    let source = format!("path: apps/web, kustomize: {{{patch}}}");
    let of_clusters =
        set("", "{clusters: {}}", "PATH", "{{name}}").replace("path: 'PATH'", &source);
    for (file, text) in [
        ("apps/web/app.yaml", application("web", &source, HERE)),
        (
            "apps/web/app.yaml",
            layer("web", &format!("path: ./apps/web, {patch}")),
        ),
        ("argo/root.yaml", of_clusters),
    ] {
        let sandbox = repository("").with(file, &text);
        render(&sandbox, ".");
        assert_eq!(
            sandbox.read("apps/web/web.yaml"),
            deployment("web"),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn an_autoscaler_and_a_budget_count_from_an_application_in_another_folder() {
    let destination = format!("{HERE}, namespace: shop");
    let sandbox = repository(&application("web", "path: apps/web", &destination))
        .with(
            "platform/app.yaml",
            application("scaling", "path: scaling", &destination),
        )
        .with("scaling/hpa.yaml", autoscaler("web", 2))
        .with("scaling/budget.yaml", BUDGET);
    render(&sandbox, ".");
    let web = sandbox.read("apps/web/web.yaml");
    assert!(
        web.contains("replicas: 1") && budgets(&web).is_empty(),
        "{web}"
    );
}
