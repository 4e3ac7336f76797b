//! `init`.

use indoc::indoc;
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, deployment, policy};

/// Saves the policy as `ha.yaml`, and gives its `spec`.
#[track_caller]
fn init(sandbox: &Sandbox) -> Value {
    // A shell makes the file before the command runs.
    sandbox.write("ha.yaml", "");
    sandbox.write("ha.yaml", sandbox.run("ha-transform init .").ok());
    let findings = sandbox.findings(".");
    assert!(
        findings.iter().all(|own| own["rule"] != "unmatched-target"),
        "{findings:#?}"
    );
    serde_yaml::from_str::<Value>(&sandbox.read("ha.yaml")).unwrap()["spec"].clone()
}

fn targets(spec: &Value) -> Value {
    let entries = spec["workloads"].as_array().into_iter().flatten();
    entries.map(|own| own["target"].clone()).collect()
}

fn root(sandbox: Sandbox, folder: &str, kustomization: &str) -> Sandbox {
    sandbox.with(&format!("{folder}/kustomization.yaml"), kustomization)
}

fn app(sandbox: Sandbox, folder: &str, manifest: &str) -> Sandbox {
    root(sandbox, folder, "resources: [app.yaml]\n").with(&format!("{folder}/app.yaml"), manifest)
}

#[test]
fn nothing_is_raised_until_one_word_confirms_it() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {selector: {app: web}, ports: [{port: 80}]}\n";
    let sandbox = Sandbox::new()
        .with("web.yaml", format!("{}---\n{service}", deployment("web")))
        .with("worker.yaml", deployment("worker"))
        .with(
            "wide.yaml",
            deployment("wide").replace("replicas: 1", "replicas: 0"),
        );
    init(&sandbox);
    let expected = indoc! {"
          workloads:
          # Can any pod of web answer any request, with no sessions or data of its own?
          - target: {kind: Deployment, name: web}
            role: hold
          # Can two pods of worker run at once without doing the same work twice?
          - target: {kind: Deployment, name: worker}
            role: hold
    "};
    let text = sandbox.read("ha.yaml").replace("\n  ", "\n");
    assert_eq!(&text[text.find("workloads:").unwrap()..], expected);
    assert_eq!(sandbox.run("ha-transform render --diff .").ok(), "");

    sandbox.edit("ha.yaml", "role: hold", "role: service");
    sandbox.run("ha-transform render --in-place .").ok();
    assert!(sandbox.read("web.yaml").contains("replicas: 2"));
    assert_eq!(sandbox.read("worker.yaml"), deployment("worker"));
}

#[test]
fn one_entry_serves_every_overlay_and_reaches_no_namesake() {
    let database = deployment("api").replace("example/app", "postgres:17");
    let mut sandbox = app(Sandbox::new(), "base", &deployment("web"));
    sandbox = root(sandbox, "dev", "namePrefix: dev-\nresources: [../base]\n");
    sandbox = root(sandbox, "prod", "namePrefix: prod-\nresources: [../base]\n");
    sandbox = app(app(sandbox, "shop", &deployment("api")), "store", &database);
    assert_eq!(
        targets(&init(&sandbox)),
        json!([{"kind": "Deployment", "name": "web"}, {"kind": "Deployment", "name": "api", "path": "shop/app.yaml"}])
    );
    sandbox.write(
        "ha.yaml",
        sandbox
            .read("ha.yaml")
            .replace("role: hold", "role: service"),
    );
    sandbox.run("ha-transform render --in-place .").ok();
    assert!(sandbox.read("shop/app.yaml").contains("replicas: 2"));
    assert_eq!(sandbox.read("store/app.yaml"), database);
}

#[test]
fn an_overlay_may_rename_the_image_and_one_that_holds_it_is_spared_or_named() {
    let overlay = |more: &str| format!("resources: [../base]\n{more}\n");
    let database = "images: [{name: example/app, newName: postgres}]";
    let mut sandbox = app(Sandbox::new(), "base", &deployment("web"));
    sandbox = root(sandbox, "a", &overlay("namespace: a"));
    sandbox = root(
        sandbox,
        "b",
        &overlay("namespace: b\nimages: [{name: example/app, newName: mirror/app}]"),
    );
    assert_eq!(
        targets(&init(&sandbox)),
        json!([{"kind": "Deployment", "name": "web"}])
    );

    sandbox = root(sandbox, "c", &overlay(&format!("namespace: c\n{database}")));
    let in_namespace = |own| json!({"kind": "Deployment", "namespace": own, "name": "web"});
    assert_eq!(
        targets(&init(&sandbox)),
        json!([in_namespace("a"), in_namespace("b")])
    );

    sandbox = root(sandbox, "c", &overlay(&format!("namespace: a\n{database}")));
    assert_eq!(
        targets(&init(&sandbox)),
        json!([{"kind": "Deployment", "name": "web"}])
    );
    assert!(
        sandbox
            .read("ha.yaml")
            .contains("In another build it is held, because PostgreSQL")
    );
}

#[test]
fn a_base_alone_is_read_through_the_overlays_that_use_it() {
    let sandbox = app(
        Sandbox::new().with(".git/HEAD", ""),
        "base",
        &deployment("web"),
    );
    let sandbox = root(sandbox, "prod", "resources: [../base, own.yaml]\n")
        .with("prod/own.yaml", deployment("own"));
    for path in ["base", "base/app.yaml"] {
        let text = sandbox
            .run(&format!("ha-transform init {path}"))
            .says("1 workload read")
            .ok();
        assert!(
            text.contains("name: web}") && !text.contains("name: own}"),
            "{text}"
        );
    }
}

#[test]
fn a_name_stays_text() {
    for name in ["a.b", "true", "a, b: {c}\n  # d", "${tenant}-web"] {
        let named = deployment("web").replacen("web", &json!(name).to_string(), 1);
        assert_eq!(
            targets(&init(&Sandbox::new().with("web.yaml", named)))
                .as_array()
                .unwrap()
                .len(),
            1
        );
    }
}

#[test]
fn fixtures_are_excluded_and_an_environment_named_test_is_not() {
    let mut sandbox = app(Sandbox::new(), "base", &deployment("web"));
    sandbox = root(
        sandbox,
        "overlays/test",
        "resources: [../../base, ../../samples/used]\n",
    );
    sandbox = app(sandbox, "samples/used", &deployment("used"));
    sandbox = app(sandbox, "tests/e2e/one", &deployment("fixture"));
    let spec = init(&sandbox.with("docs/examples/broken.yaml", "apiVersion: v1\nkind: [\n"));
    assert_eq!(spec["repository"], json!({"exclude": ["docs", "tests"]}));
    assert_eq!(
        targets(&spec),
        json!([{"kind": "Deployment", "name": "web"}, {"kind": "Deployment", "name": "used"}])
    );

    let apps = app(
        app(Sandbox::new(), "apps/web", &deployment("web")),
        "apps/docs",
        &deployment("docs"),
    );
    assert_eq!(init(&apps)["repository"], Value::Null);
    let only_examples = app(Sandbox::new(), "examples/web", &deployment("web"));
    assert_eq!(init(&only_examples)["repository"], Value::Null);
}

#[test]
fn clusters_are_named_and_build_as_they_did() {
    let layer = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n\
                 spec: {path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}}\n";
    let sandbox = app(Sandbox::new(), "apps", &deployment("web"))
        .with(".git/HEAD", "")
        .with("clusters/prod/apps.yaml", layer)
        .with("clusters/test/apps.yaml", layer);
    assert_eq!(
        init(&sandbox)["repository"],
        json!({"clusters": {"prod": "clusters/prod", "test": "clusters/test"}})
    );
    sandbox.edit("ha.yaml", "role: hold", "role: service");
    assert_eq!(sandbox.findings(".")[0]["builds"], json!(["prod", "test"]));

    // The change that adds the policy renames each build.
    let mut files = sandbox.files("");
    files.insert(
        "ha.yaml".into(),
        policy("workloads: [{target: {}, role: service}]"),
    );
    let before = files
        .iter()
        .fold(Sandbox::new(), |own, (name, text)| own.with(name, text));
    let command = format!(
        "ha-transform check -f markdown --previous {} .",
        before.path("").display()
    );
    assert!(
        sandbox
            .run(&command)
            .exits(1)
            .stdout
            .contains("No finding, role or count changes")
    );
    sandbox.write(
        "apps/app.yaml",
        deployment("web").replace("app: web", "app: other"),
    );
    assert!(sandbox.run(&command).stdout.contains("destructive-upgrade"));
}

#[test]
fn it_starts_from_the_defaults_and_warns_of_a_raise_that_it_would_take_back() {
    let sandbox = Sandbox::new().with("web.yaml", deployment("web"));
    sandbox.run("ha-transform render --in-place .").ok();
    sandbox.write("ha.yaml", policy("defaults: {role: skip}"));
    assert!(
        sandbox
            .run("ha-transform init .")
            .says("there is a policy in ./ha.yaml already")
            .ok()
            .contains("An earlier run raised it")
    );
}

#[test]
fn nodes_become_pools_with_the_labels_that_pods_ask_for() {
    let node = |name: &str, zone: &str, version: &str, more: Value| {
        let mut node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": {"topology.kubernetes.io/zone": zone, "rack": name}},
            "status": {"allocatable": {"cpu": "3920m", "memory": "15000000Ki", "pods": "57500m", "hugepages-2Mi": "0"}, "nodeInfo": {"kubeletVersion": version}}});
        json_patch::merge(&mut node, &more);
        format!("{node}\n---\n")
    };
    let gpu = json!({"metadata": {"labels": {"eks.amazonaws.com/nodegroup": "gpu", "disk": "ssd"}}, "status": {"allocatable": {"nvidia.com/gpu": "1"}},
        "spec": {"taints": [{"key": "gpu", "value": "true", "effect": "NoSchedule"}]}});
    let listing = [
        node("a", "b", "v1.33.2-eks-1", json!({})),
        node(
            "b",
            "a",
            "v1.30.9-eks-1",
            json!({"spec": {"unschedulable": true}}),
        ),
        node(
            "c",
            "b",
            "v1.33.2-eks-1",
            json!({"status": {"allocatable": {"memory": "15000900Ki"}}}),
        ),
        node("d", "a", "v1.33.2-eks-1", gpu),
        deployment("web") + "      nodeSelector: {disk: ssd}\n",
    ];
    let sandbox = Sandbox::new();
    let text = sandbox.pipe(listing.concat(), "ha-transform init").ok();
    let cluster = json!({"kubernetesVersion": "1.30", "nodes": [
        {"name": "gpu", "count": 1, "zones": ["a"], "cpu": "3920m", "memory": "14648Mi", "pods": 58, "resources": {"nvidia.com/gpu": 1},
            "labels": {"disk": "ssd"}, "taints": [{"key": "gpu", "value": "true", "effect": "NoSchedule"}]},
        {"name": "node", "count": 3, "zones": ["b", "a"], "cpu": "3920m", "memory": "14648Mi", "pods": 58},
    ]});
    assert_eq!(
        serde_yaml::from_str::<Value>(&text).unwrap()["spec"]["cluster"],
        cluster
    );
    sandbox
        .with("ha.yaml", text)
        .pipe(deployment("web"), "ha-transform -c ha.yaml")
        .ok();
}
