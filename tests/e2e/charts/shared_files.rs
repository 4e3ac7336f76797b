//! A file of values gets only what suits all that read it.

use pretty_assertions::assert_eq;

use super::argo::{URL, application, in_repository, with_files};
use super::*;

const PERSISTENT: &str = "persistence: {enabled: true}";

/// The message for the count that stays, after checking that no run changes these files.
#[track_caller]
fn refusal(sandbox: &Sandbox, paths: &str) -> String {
    let before = sandbox.files("");
    let arguments = format!("--charts charts {paths}");
    sandbox
        .run(&format!("ha-transform render --in-place {arguments}"))
        .ok();
    assert_eq!(sandbox.files(""), before);
    message(&sandbox.findings(&arguments), "too-few-replicas")
}

fn two_readers(dev: &str) -> Sandbox {
    let applications = [
        with_files("prod", "$values/all.yaml", "prod"),
        with_files("dev", "$values/all.yaml, $values/dev.yaml", "dev"),
    ];
    in_repository()
        .with("argo/all.yaml", applications.join("---\n"))
        .with("all.yaml", "image: a\n")
        .with("dev.yaml", dev)
}

#[test]
#[ignore = "needs helm"]
fn a_release_that_is_held_keeps_a_count_out_of_it() {
    let said = refusal(&two_readers(PERSISTENT), ".");
    assert!(
        said.contains("Application dev in argo (dev) takes values from all.yaml too"),
        "{said}"
    );
}

#[test]
#[ignore = "needs helm"]
fn what_one_run_writes_for_a_reader_does_not_free_it_for_the_next() {
    let sandbox = two_readers("image: b\n");
    harden_in_place(&sandbox);
    assert_eq!(sandbox.read("all.yaml"), "image: a\n");
    assert!(sandbox.read("dev.yaml").contains("replicaCount: 2"));
}

#[test]
#[ignore = "needs helm"]
fn nor_does_what_it_writes_in_a_readers_text() {
    let dev = with_files("dev", "$values/all.yaml", "dev")
        .replace("valueFiles:", r#"values: "image: b\n", valueFiles:"#);
    let prod = with_files("prod", "$values/all.yaml", "prod");
    let sandbox = in_repository()
        .with("argo/all.yaml", [prod, dev].join("---\n"))
        .with("all.yaml", "image: a\n");
    harden_in_place(&sandbox);
    assert!(sandbox.read("argo/all.yaml").contains("replicaCount: 2"));
}

#[test]
#[ignore = "needs helm"]
fn releases_that_want_the_same_get_it() {
    let applications = ["eu", "us"].map(|own| with_files(own, "$values/all.yaml", own));
    let sandbox = in_repository()
        .with("all.yaml", "image: a\n")
        .with("argo/all.yaml", applications.join("---\n"));
    harden_in_place(&sandbox);
    assert_sound(
        &sandbox,
        &template(&sandbox, "shop charts/plain -f all.yaml"),
    );
}

#[test]
#[ignore = "needs helm"]
fn the_last_policy_decides_though_some_parts_are_refused() {
    let named =
        |own| with_files(own, "$values/all.yaml", "in-cluster").replace("releaseName: shop, ", "");
    let after = |policies: &[&str]| {
        let sandbox = in_repository()
            .with("all.yaml", "image: a\n")
            .with("argo/all.yaml", ["a", "b"].map(named).join("---\n"));
        for own in policies {
            sandbox.write(".ha.yaml", policy(own));
            sandbox
                .run("ha-transform render --in-place --charts charts . -c .ha.yaml")
                .ok();
        }
        sandbox.read("all.yaml")
    };
    let (three, single) = (
        "defaults: {minReplicas: 3}",
        "workloads: [{target: {kind: Deployment}, role: singleton}]",
    );
    assert!(after(&[three]).contains("replicaCount: 3"));
    assert_eq!(after(&["", three]), after(&[three]));
    assert_eq!(after(&[three, ""]), after(&[""]));
    assert_eq!(after(&[single, single]), after(&[single]));
}

#[test]
#[ignore = "needs helm"]
fn all_is_taken_back_though_another_release_has_come_to_read_it() {
    let sandbox = two_readers("image: b\n");
    let both = sandbox.read("argo/all.yaml");
    sandbox.write(
        "argo/all.yaml",
        with_files("prod", "$values/all.yaml", "prod"),
    );
    harden_in_place(&sandbox);
    sandbox.write("argo/all.yaml", both);
    sandbox
        .run("ha-transform render --in-place --charts charts . -c .skip.yaml")
        .ok();
    assert_eq!(sandbox.read("all.yaml"), "image: a\n");
}

fn of_own_chart(helm: &str) -> String {
    application(
        "web",
        &format!("source: {{repoURL: '{URL}', path: deploy/web{helm}}}"),
        "in-cluster",
    )
}

fn with_own_chart() -> Sandbox {
    let sandbox = in_repository();
    copy_chart(&sandbox, "plain", "deploy/web");
    sandbox
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_charts_defaults_stay_if_a_chart_or_a_helm_release_takes_it_in() {
    let installed = || with_own_chart().with("argo/web.yaml", of_own_chart(""));
    let about = "{apiVersion: v2, name: all, version: 0.0.0, dependencies: [{name: plain, version: 1.0.0, repository: 'file://../web'}]}";
    let umbrella = installed()
        .with("deploy/all/Chart.yaml", about)
        .with("deploy/all/values.yaml", format!("plain: {{{PERSISTENT}}}"));
    assert!(refusal(&umbrella, ".").contains("the chart in deploy/all"));

    let source = "./deploy/web, sourceRef: {kind: GitRepository, name: flux-system}";
    let flux = installed().with(
        "flux/shop.yaml",
        release(source, &format!("values: {{{PERSISTENT}}}")),
    );
    assert!(refusal(&flux, ".").contains("flux/shop.yaml"));
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_file_that_a_kustomization_puts_in_a_config_map_stays() {
    let sandbox = in_repository()
        .with(
            "argo/shop.yaml",
            with_files("shop", "$values/flux/values.yaml", "in-cluster"),
        )
        .with("flux/values.yaml", "image: a\n")
        .with(
            "flux/kustomization.yaml",
            "configMapGenerator: [{name: values, files: [values.yaml]}]\n",
        );
    assert!(refusal(&sandbox, ".").contains("the kustomization in flux"));
}

#[test]
#[ignore = "needs helm"]
fn a_chart_stays_if_an_application_that_is_not_followed_may_give_it_values() {
    let with_values = of_own_chart(&format!(", helm: {{valuesObject: {{{PERSISTENT}}}}}"));
    let app_of_apps = |template: &str| {
        with_own_chart()
            .with(
                "apps/Chart.yaml",
                "{apiVersion: v2, name: apps, version: 0.0.0}",
            )
            .with("apps/values.yaml", "name: web\n")
            .with("apps/templates/web.yaml", template)
    };
    let computed = with_values.replace("deploy/web", "'deploy/{{ .Values.name }}'");
    for template in [&with_values, &computed] {
        for paths in [".", "deploy/web"] {
            assert!(refusal(&app_of_apps(template), paths).contains("apps/templates/web.yaml"));
        }
    }
    let set = format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {{name: all}}, spec: {{generators: [{{list: {{elements: [{{}}]}}}}], \
         templatePatch: 'spec: {{source: {{helm: {{valuesObject: {{{PERSISTENT}}}}}}}}}', template: {{spec: {{source: {{repoURL: '{URL}', path: deploy/web}}}}}}}}}}"
    );
    assert!(
        refusal(&with_own_chart().with("argo/all.yaml", set), ".").contains("ApplicationSet all")
    );

    for harmless in [
        of_own_chart(""),
        with_values.replace("deploy/web", "deploy/webhook"),
    ] {
        let sandbox = app_of_apps(&harmless);
        harden_in_place(&sandbox);
        assert!(
            sandbox
                .read("deploy/web/values.yaml")
                .contains("replicaCount: 2")
        );
    }
}

#[test]
#[ignore = "needs helm"]
fn a_charts_defaults_must_suit_the_other_files_of_values_in_it() {
    for name in ["values-prod.yaml", "env/prod.yaml"] {
        let sandbox = with_own_chart().with(&format!("deploy/web/{name}"), PERSISTENT);
        assert!(refusal(&sandbox, "deploy").contains(name));
    }
}
