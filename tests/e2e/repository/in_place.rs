//! Edits to a shared base.

use pretty_assertions::assert_eq;

use super::{BUDGET, RECREATE, built, overlays, patching, render, replicas};
use crate::support::{Sandbox, all_of, autoscaler, budgets, deployment, policy};

const SERVICE: &str = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}";

#[test]
#[ignore = "needs kustomize"]
fn a_harmless_patch_stops_nothing_whatever_words_it_has() {
    for operation in [
        "{op: add, path: /spec/template/spec/containers/-, value: {name: proxy, image: example/proxy, args: [--port=1]}}",
        "{op: add, path: /spec/template/spec/containers/0/env, value: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}",
        "{op: add, path: /metadata/annotations, value: {note: no hostPath and no Recreate}}",
    ] {
        let sandbox = overlays(&patching(operation));
        render(&sandbox, ".");
        assert_eq!(replicas(&sandbox, "b"), 2, "{operation}");
        assert_eq!(built(&sandbox, "b", "PodDisruptionBudget").len(), 1);
        assert_eq!(sandbox.messages("."), [""; 0]);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_change_of_role_is_noticed_by_whichever_way_it_comes() {
    let sqlite = "{op: add, path: /spec/template/spec/containers/0/env, value: [{name: DATABASE_URL, value: \"sqlite:///a\"}]}";
    for way in [
        patching(sqlite),
        "components: [../outer]".into(),
        "transformers: [../transformers]".into(),
        "commonAnnotations: {ha-transform.dev/role: hold}".into(),
        "images: [{name: example/app, newName: postgres}]".into(),
        "patches: [{target: {name: web}, options: {allowKindChange: true}, patch: '- {op: replace, path: /kind, value: StatefulSet}'}]".into(),
    ] {
        let sandbox = overlays(&way)
            .with("outer/kustomization.yaml", "kind: Component\ncomponents: [../inner]")
            .with("inner/kustomization.yaml", format!("kind: Component\n{}", patching(RECREATE)))
            .with("transformers/kustomization.yaml", "resources: [patch.yaml]")
            .with("transformers/patch.yaml", format!("{{apiVersion: builtin, kind: PatchTransformer, metadata: {{name: t}}, target: {{kind: Deployment}}, patch: '- {RECREATE}'}}"));
        let build = || sandbox.run("kustomize build b").ok();
        let without_record = |text: String| text.lines().filter(|own| !own.contains("annotations") && !own.contains("ha-transform.dev/applied")).collect::<String>();
        let before = without_record(build());
        render(&sandbox, ".");
        assert_eq!(without_record(build()), before, "{way}");
        let findings = sandbox.findings(".");
        let few = findings.iter().find(|own| own["rule"] == "too-few-replicas").unwrap();
        assert_eq!(few["builds"], serde_json::json!(["a"]));
        assert!(few["remedy"].as_str().unwrap().contains("render --patches"), "{few}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn an_overlays_own_count_stays_and_the_others_get_the_bases() {
    for count in [1, 4] {
        let sandbox = overlays(&format!("replicas: [{{name: web, count: {count}}}]"));
        render(&sandbox, ".");
        assert_eq!(
            [replicas(&sandbox, "a"), replicas(&sandbox, "b")],
            [2, count]
        );
        assert_eq!(built(&sandbox, "b", "PodDisruptionBudget").len(), 1);
        assert_eq!(
            sandbox.messages(".").join("\n").contains("overrides this"),
            count == 1
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_count_that_every_overlay_overrides_is_not_written() {
    let sandbox = overlays("replicas: [{name: web, count: 1}]");
    sandbox.write("a/kustomization.yaml", sandbox.read("b/kustomization.yaml"));
    render(&sandbox, ".");
    assert!(sandbox.read("base/web.yaml").contains("replicas: 1\n"));
}

#[test]
#[ignore = "needs kustomize"]
fn an_ignored_overlay_outside_the_paths_keeps_its_one_budget() {
    for file in [".ignore", ".gitignore", ".krmignore"] {
        let sandbox = overlays("- budget.yaml")
            .with("b/budget.yaml", BUDGET)
            .with(file, "b/\n");
        render(&sandbox, "base");
        assert_eq!(replicas(&sandbox, "b"), 2);
        assert_eq!(built(&sandbox, "b", "PodDisruptionBudget").len(), 1);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn only_the_part_that_breaks_a_build_or_leaks_is_left_out() {
    let copies_count = "configMapGenerator: [{name: size, literals: [n=0]}]\nreplacements: [{source: {kind: Deployment, fieldPath: spec.replicas}, targets: [{select: {kind: ConfigMap}, fieldPaths: [data.n]}]}]";
    let kindless = "patches: [{target: {name: web}, patch: '- {op: add, path: /spec/template/spec/priorityClassName, value: high}'}]";
    let deletes = "patches: [{patch: '{$patch: delete, apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}'}]";
    for (way, count, budget_count, cause) in [
        (
            patching("{op: test, path: /spec/replicas, value: 1}"),
            1,
            1,
            "b would no longer build (kustomize: testing value",
        ),
        (
            copies_count.into(),
            1,
            1,
            "it would also change ConfigMap b/size",
        ),
        (kindless.into(), 2, 0, "b would no longer build"),
        (
            deletes.into(),
            2,
            0,
            "an unplanned PodDisruptionBudget b/web",
        ),
    ] {
        let sandbox = overlays(&way);
        render(&sandbox, ".");
        let base = sandbox.read("base/web.yaml");
        assert_eq!(
            (replicas(&sandbox, "a"), budgets(&base).len()),
            (count.into(), budget_count),
            "{way}"
        );
        assert!(base.contains("topologySpreadConstraints"));
        sandbox.run("kustomize build b").ok();
        let messages = sandbox.messages(".").join("\n");
        assert!(messages.contains(cause), "{messages}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_sleep_is_not_written_for_one_container_of_two() {
    let sidecar = "{op: add, path: /spec/template/spec/containers/0, value: {name: proxy, image: example/proxy}}";
    let sandbox = overlays(&patching(sidecar)).with("base/service.yaml", SERVICE);
    sandbox.edit(
        "base/kustomization.yaml",
        "web.yaml",
        "web.yaml, service.yaml",
    );
    render(&sandbox, ".");
    assert_eq!(replicas(&sandbox, "b"), 2);
    assert!(!sandbox.read("base/web.yaml").contains("preStop"));

    render(&sandbox, "--patches .");
    let containers =
        built(&sandbox, "b", "Deployment")[0]["spec"]["template"]["spec"]["containers"].clone();
    let sleeps = |own: &serde_yaml::Value| {
        (
            own["name"].clone(),
            own["lifecycle"]["preStop"]["sleep"]["seconds"].clone(),
        )
    };
    assert_eq!(
        [0, 1].map(|at| sleeps(&containers[at])),
        ["proxy", "app"].map(|name| (name.into(), 10.into()))
    );
    assert_eq!(sandbox.messages("."), [""; 0]);
}

#[test]
#[ignore = "needs kustomize"]
fn tenants_in_one_root_each_get_a_budget_for_their_own_pods() {
    let sandbox = overlays("").with("kustomization.yaml", "resources: [a, b]");
    for name in ["a", "b"] {
        let tenant = format!(
            "namePrefix: {name}-\nlabels: [{{pairs: {{tenant: {name}}}, includeSelectors: true}}]\nresources: [../base]"
        );
        sandbox.write(&format!("{name}/kustomization.yaml"), tenant);
    }
    let findings = sandbox.findings(".");
    assert_eq!(
        findings
            .iter()
            .filter(|own| own["rule"] == "missing-budget")
            .count(),
        1
    );
    sandbox.write("ha.yaml", policy(""));
    render(&sandbox, ".");
    assert!(!sandbox.read("base/web.yaml").contains("tenant"));
    let tenants: Vec<_> = (built(&sandbox, ".", "PodDisruptionBudget").iter())
        .map(|own| own["spec"]["selector"]["matchLabels"]["tenant"].clone())
        .collect();
    assert_eq!(tenants, ["a", "b"]);
    sandbox.run("ha-transform check .").ok();
}

#[test]
#[ignore = "needs kustomize"]
fn skip_takes_back_all_but_what_a_build_has_come_to_need() {
    let sandbox = overlays("replicas: [{name: web, count: 3}]");
    render(&sandbox, ".");
    let hardened = sandbox.read("base/web.yaml");
    sandbox.write("ha.yaml", policy("defaults: {role: skip}"));
    render(&sandbox, ".");
    assert_eq!(sandbox.read("base/web.yaml"), deployment("web"));

    sandbox.write("base/web.yaml", hardened);
    let needs_surge =
        patching("{op: replace, path: /spec/strategy/rollingUpdate/maxSurge, value: 2}");
    sandbox.write(
        "b/kustomization.yaml",
        format!("resources: [../base]\n{needs_surge}"),
    );
    render(&sandbox, ".");
    assert_eq!(replicas(&sandbox, "b"), 1);
    assert!(sandbox.read("base/web.yaml").contains("rollingUpdate"));
    let findings = sandbox.findings(".");
    let stale = findings.iter().find(|own| own["rule"] == "stale-change");
    assert!(
        stale.unwrap()["remedy"]
            .as_str()
            .unwrap()
            .ends_with("by hand")
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_raise_that_a_later_overlay_makes_unsafe_is_reported_and_a_policy_takes_it_back() {
    let sandbox = overlays("");
    render(&sandbox, ".");
    let claim = "{op: add, path: /spec/template/spec/volumes, value: [{name: a, persistentVolumeClaim: {claimName: a}}]}";
    sandbox.write(
        "c/kustomization.yaml",
        format!("resources: [../base]\n{}", patching(claim)),
    );
    let report = sandbox.run("ha-transform check .").exits(1).stdout;
    assert!(
        report.contains("an earlier run raised it to 2 replicas"),
        "{report}"
    );

    sandbox.write("ha.yaml", policy("defaults: {}"));
    render(&sandbox, "--patches .");
    assert_eq!([replicas(&sandbox, "a"), replicas(&sandbox, "c")], [2, 1]);
}

#[test]
#[ignore = "needs kustomize"]
fn an_autoscaler_that_a_patch_needs_is_not_removed() {
    let patch = "patches: [{patch: '{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 3}}'}]";
    let singleton = |patch| {
        overlays(patch)
            .with("base/kustomization.yaml", "resources: [web.yaml, hpa.yaml]")
            .with("base/hpa.yaml", autoscaler("web", 2))
            .with(
                "ha.yaml",
                policy("workloads: [{target: {name: web}, role: singleton}]"),
            )
    };
    let patched = singleton(patch);
    render(&patched, ".");
    assert_eq!(built(&patched, "b", "HorizontalPodAutoscaler").len(), 1);
    assert!(
        patched
            .messages(".")
            .join("\n")
            .contains("unpinned-singleton")
    );

    let plain = singleton("");
    render(&plain, ".");
    assert_eq!(built(&plain, "b", "HorizontalPodAutoscaler").len(), 0);
    assert!(!plain.path("base/hpa.yaml").exists());
}

#[test]
#[ignore = "needs kustomize"]
fn a_release_is_judged_as_patched_and_an_overlay_keeps_its_count() {
    let head =
        "apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: homepage}";
    let counts = |values: &str| {
        let sandbox = overlays(&format!(
            "patches: [{{patch: '{{{head}, spec: {{values: {values}}}}}'}}]"
        ))
        .with(
            "base/web.yaml",
            format!("{{{head}, spec: {{chart: {{spec: {{chart: homepage}}}}}}}}"),
        );
        render(&sandbox, ".");
        ["a", "b"].map(|root| {
            built(&sandbox, root, "HelmRelease")[0]["spec"]["values"]["replicaCount"].as_u64()
        })
    };
    assert_eq!(counts("{title: b}"), [Some(2), Some(2)]);
    assert_eq!(counts("{replicaCount: 1}"), [Some(2), Some(1)]);
    assert_eq!(
        counts("{volumes: [{name: a, persistentVolumeClaim: {claimName: a}}]}"),
        [None, None]
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_budget_is_judged_as_patched_and_the_finding_points_at_its_source() {
    let patch = "patches: [{patch: '{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 0}}'}]";
    let budget = "# Ours\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\nspec:\n  selector: {matchLabels: {app: web}}\n  maxUnavailable: 1\n";
    let sandbox = overlays(patch)
        .with(
            "base/kustomization.yaml",
            "resources: [web.yaml, budget.yaml]",
        )
        .with("base/budget.yaml", budget);
    let findings = sandbox.findings(".");
    let blocking: Vec<_> = findings
        .iter()
        .filter(|own| own["rule"] == "blocking-budget")
        .collect();
    let [only] = blocking[..] else {
        panic!("{findings:#?}")
    };
    assert_eq!(
        (&only["file"], &only["line"], &only["builds"][0]),
        (&"./base/budget.yaml".into(), &7.into(), &"b".into())
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_wired_policy_is_applied_and_no_function_runs() {
    let sandbox =
        overlays("transformers: [ha.yaml]").with("b/ha.yaml", policy("defaults: {minReplicas: 3}"));
    sandbox.edit(
        "b/ha.yaml",
        "path: ha-transform",
        "path: ./ha-transform-missing",
    );
    sandbox
        .run("ha-transform check b")
        .says("policy: b/ha.yaml")
        .ok();
    render(&sandbox, ".");
    assert_eq!(
        all_of("Deployment", &sandbox.read("base/web.yaml"))[0]["spec"]["replicas"],
        2
    );
    sandbox.run("ha-transform check .").ok();
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_builds_where_there_is_no_kustomize() {
    let sandbox: Sandbox = overlays(&patching(RECREATE));
    let script = "mkdir .bin && ln -s \"$(command -v kubectl)\" \"$(command -v ha-transform)\" .bin && PATH=$PWD/.bin ha-transform explain b";
    assert!(
        sandbox
            .shell(script)
            .ok()
            .contains("its strategy is `Recreate`")
    );
}

#[test]
#[ignore = "needs kustomize"]
fn an_upgrade_is_judged_root_by_root_against_another_checkout() {
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}";
    let previous = overlays("- claim.yaml").with("b/claim.yaml", claim);
    let next = overlays("labels: [{pairs: {team: b}, includeSelectors: true}]");
    let findings = next.findings(&format!("--previous {} .", previous.path("").display()));
    let upgrades: Vec<_> = findings
        .iter()
        .filter(|own| own["rule"] == "destructive-upgrade")
        .collect();
    let kinds: Vec<_> = upgrades
        .iter()
        .map(|own| own["resource"]["kind"].as_str().unwrap())
        .collect();
    assert_eq!(
        kinds
            .iter()
            .copied()
            .collect::<std::collections::BTreeSet<_>>(),
        ["Deployment", "PersistentVolumeClaim"].into()
    );
    assert!(
        upgrades
            .iter()
            .all(|own| own["builds"] == serde_json::json!(["b"]))
    );

    next.write("saved.txt", previous.run("kustomize build b").ok());
    assert!(
        next.messages("--previous saved.txt b")
            .join("\n")
            .contains("destructive-upgrade")
    );
    next.write("saved.txt", deployment("other"));
    next.run("ha-transform check --previous saved.txt .")
        .exits(2)
        .says("has a counterpart");
}

#[test]
#[ignore = "needs kustomize"]
fn no_budget_is_added_that_a_patch_would_strip_of_its_mark() {
    let operation = "{op: add, path: /metadata/annotations, value: {a: b}}";
    let sandbox = overlays(&patching(operation).replace("kind: Deployment", "name: web"));
    render(&sandbox, ".");
    assert_eq!(replicas(&sandbox, "b"), 2);
    assert!(built(&sandbox, "b", "PodDisruptionBudget").is_empty());
}
