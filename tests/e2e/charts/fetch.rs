//! `--fetch`, and that nothing touches the network without it.

use pretty_assertions::assert_eq;

use super::servers::{Daemon, LOGIN, Web};
use super::*;

/// Runs a script with Helm's, git's and our own settings and caches inside the sandbox.
#[track_caller]
fn shell(sandbox: &Sandbox, script: &str) -> crate::support::Finished {
    let homes = "HOME=$PWD/home XDG_CONFIG_HOME=$PWD/home/config XDG_CACHE_HOME=$PWD/home/cache";
    sandbox.shell(&format!(
        "set -e; export {homes} no_proxy=127.0.0.1 NO_PROXY=127.0.0.1; mkdir -p home\n{script}"
    ))
}

/// With the versions 1.0.0, 1.1.0 and 2.0.0 of `plain` in `www/FOLDER`. Each has its own image.
fn published(folder: &str) -> (Sandbox, Web) {
    let sandbox = Sandbox::new();
    copy_chart(&sandbox, "plain", "plain");
    let web = Web::serve(sandbox.path("www"));
    let package = format!(
        "for v in 1.0.0 1.1.0 2.0.0; do sed -i \"s/^replicaCount: .*/replicaCount: $(echo $v | tr -d .)/\" plain/values.yaml\n\
         helm package plain --version $v -d www/{folder}; done; helm repo index www/{folder} --url {}/{folder}",
        web.url
    );
    shell(&sandbox, &package).ok();
    (sandbox, web)
}

fn from_source(kind: &str, source: &str, chart: &str) -> String {
    let source = format!(
        "{{apiVersion: source.toolkit.fluxcd.io/v1, kind: {kind}, metadata: {{name: src, namespace: flux}}, spec: {{{source}}}}}"
    );
    let reference = format!("{{kind: {kind}, name: src}}");
    let own = release(&format!("{chart}, sourceRef: {reference}"), "interval: 1h");
    let own = match kind {
        "OCIRepository" => own.replace(
            own.lines().nth(6).unwrap(),
            &format!("  chartRef: {reference}"),
        ),
        _ => own,
    };
    format!("{own}---\n{source}\n")
}

/// The count of its workload, which tells the chart's version. It is empty if none is rendered.
#[track_caller]
fn count(sandbox: &Sandbox, input: &str, flags: &str) -> String {
    sandbox.write("in.yaml", input);
    let report = shell(
        sandbox,
        &format!("ha-transform explain --format json {flags} <in.yaml"),
    )
    .ok();
    let report: Value = serde_json::from_str(&report).unwrap();
    report["workloads"][0]["replicas"]["before"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

#[test]
#[ignore = "needs helm"]
fn a_chart_repository_is_asked_only_with_fetch_and_once_for_a_pinned_version() {
    let (sandbox, web) = published("public");
    let at = |version| {
        from_source(
            "HelmRepository",
            &format!("url: '{}/public'", web.url),
            &format!("plain, version: '{version}'"),
        )
    };
    sandbox.write("kept/.keep", "");
    assert_eq!(
        (
            count(&sandbox, &at("1.0.0"), "--charts kept"),
            web.take_requests()
        ),
        (String::new(), vec![])
    );

    assert_eq!(
        count(&sandbox, &at("1.0.0"), "--charts kept --fetch"),
        "100"
    );
    assert_eq!(count(&sandbox, &at("1.x"), "--charts kept --fetch"), "110");
    assert_eq!(count(&sandbox, &at("2.0.0"), "--fetch"), "200");
    assert!(!web.take_requests().is_empty());
    assert_eq!(
        count(&sandbox, &at("1.0.0"), "--charts kept --fetch"),
        "100"
    );
    assert_eq!(count(&sandbox, &at("2.0.0"), "--fetch"), "200");
    assert_eq!(count(&sandbox, &at("1.x"), "--charts kept"), "110");
    assert_eq!(web.take_requests(), [""; 0]);

    // Another publisher's chart may have the same name and version.
    assert_eq!(
        count(
            &sandbox,
            &at("1.0.0").replace("/public", "/other"),
            "--charts kept"
        ),
        ""
    );
}

#[test]
#[ignore = "needs helm"]
fn the_login_that_helm_has_for_a_repository_is_used() {
    let (sandbox, web) = published("private");
    let input = from_source(
        "HelmRepository",
        &format!("url: '{}/private/'", web.url),
        "plain, version: 1.1.0",
    );
    sandbox.write("in.yaml", &input);
    assert_eq!(
        shell(&sandbox, "ha-transform --fetch <in.yaml")
            .says("failed-build")
            .says("401")
            .ok(),
        input
    );
    shell(
        &sandbox,
        &format!("helm repo add ours {}/private {LOGIN}", web.url),
    )
    .ok();
    assert_eq!(count(&sandbox, &input, "--fetch"), "110");
}

#[test]
#[ignore = "needs helm and docker-registry"]
fn an_oci_registry_is_asked_with_helms_login() {
    let (sandbox, _) = published("public");
    let registry = Daemon::registry(&sandbox);
    let url = format!("oci://{}/charts", registry.address);
    let push = format!(
        "helm registry login --plain-http {} {LOGIN}; for own in www/public/*.tgz; do helm push --plain-http $own {url}; done",
        registry.address
    );
    shell(&sandbox, &push).ok();
    let artifact = |reference| {
        from_source(
            "OCIRepository",
            &format!("url: '{url}/plain', insecure: true, ref: {{{reference}}}"),
            "any",
        )
    };
    assert_eq!(count(&sandbox, &artifact("tag: 1.0.0"), "--fetch"), "100");
    assert_eq!(count(&sandbox, &artifact("semver: 1.x"), "--fetch"), "110");
    let application = format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: shop}}, spec: {{source: {{repoURL: '{}/charts', chart: plain, targetRevision: 2.0.0}}}}}}",
        registry.address
    );
    assert_eq!(count(&sandbox, &application, "--fetch"), "200");
}

#[test]
#[ignore = "needs helm and git"]
fn a_git_repository_gives_its_chart_at_a_branch_tag_or_commit_with_its_dependencies() {
    let (sandbox, web) = published("public");
    let about = format!(
        "{{apiVersion: v2, name: app, version: 0.1.0, dependencies: [{{name: plain, version: 1.0.0, repository: '{}/public'}}]}}",
        web.url
    );
    sandbox.write("git/apps/stable/app/Chart.yaml", about);
    let history = "cd git/apps; git init -q -b main; commit() { git add -A; git -c user.name=a -c user.email=a@example.com commit -q -m a; }\n\
                   commit; git tag v1.0.0; git rev-parse HEAD; sed -i s/1.0.0/2.0.0/ stable/app/Chart.yaml; commit\n\
                   git clone -q --bare . ../../www/apps.git; git -C ../../www/apps.git update-server-info";
    let first = shell(&sandbox, history).ok();
    let daemon = Daemon::git(&sandbox.path("git"));
    // The second is served as plain files, which allows no shallow fetch.
    for url in [
        format!("git://{}/apps", daemon.address),
        format!("{}/apps.git", web.url),
    ] {
        let at = |reference: &str| {
            from_source(
                "GitRepository",
                &format!("url: '{url}', ref: {{{reference}}}"),
                "./stable/app",
            )
        };
        assert_eq!(
            count(&sandbox, &at("branch: main"), "--charts kept --fetch"),
            "200"
        );
        for reference in [
            "tag: v1.0.0",
            "semver: 1.x",
            &format!("commit: '{}'", first.trim()),
        ] {
            assert_eq!(
                count(&sandbox, &at(reference), "--charts kept --fetch"),
                "100",
                "{reference}"
            );
        }
        web.take_requests();
        assert_eq!(
            (
                count(&sandbox, &at("branch: main"), "--charts kept"),
                web.take_requests()
            ),
            ("200".into(), vec![])
        );
    }
}

#[test]
#[ignore = "needs helm"]
fn a_schemas_reference_is_followed_only_with_fetch() {
    let sandbox = with_chart("replicas: 1", &workload("web", [COUNT, "", ""]))
        .with("www/one.json", r#"{"maximum": 1}"#);
    let web = Web::serve(sandbox.path("www"));
    let schema =
        serde_json::json!({"properties": {"replicas": {"$ref": format!("{}/one.json", web.url)}}});
    sandbox.write("charts/own/values.schema.json", schema.to_string());
    sandbox.write("in.yaml", release("own", "interval: 1h"));
    assert!(
        shell(&sandbox, &format!("{PIPE} <in.yaml"))
            .ok()
            .contains("replicas: 2")
    );
    assert_eq!(web.take_requests(), [""; 0]);

    shell(&sandbox, &format!("{PIPE} --fetch <in.yaml"))
        .says("its chart refuses 2 replicas")
        .ok();
    assert!(web.take_requests().contains(&"/one.json".to_owned()));
}
