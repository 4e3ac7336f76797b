use crate::fixtures::*;
use crate::harness::{entry, run};

const HOOK: &str = "pod.containers.0.lifecycle.preStop";
const GRACE: &str = "pod.terminationGracePeriodSeconds";
const TEN_SECONDS: &str = "{sleep: {seconds: 10}}";

#[test]
fn every_container_behind_a_service_sleeps_and_keeps_its_time() {
    let pod = "containers: [{name: app, lifecycle: {postStart: {exec: {command: [x]}}}}, {name: proxy}], initContainers: [{name: init}]";
    run("", &[web().pod(pod), service()])
        .has(HOOK, TEN_SECONDS)
        .has("pod.containers.1.lifecycle.preStop", TEN_SECONDS)
        .has("pod.initContainers", "[{name: init}]")
        .has(GRACE, "40");
    run(
        "",
        &[web().pod("terminationGracePeriodSeconds: 5"), service()],
    )
    .has(GRACE, "15");
}

#[test]
fn without_a_service_that_selects_the_pods_nothing_sleeps() {
    let services = [
        service().spec("selector: {app: api}"),
        service().spec("selector: {}"),
        service().spec("type: ExternalName"),
        service().namespace("other"),
    ];
    for service in services {
        run("", &[web().namespace("shop"), service])
            .lacks(HOOK)
            .lacks(GRACE);
    }
}

#[test]
fn a_hook_on_one_container_does_not_excuse_the_others() {
    let beside = |hook: &str| {
        let pod =
            format!("containers: [{{name: app}}, {{name: other, lifecycle: {{preStop: {hook}}}}}]");
        [web().pod(&pod), service()]
    };
    let script = "{exec: {command: [drain]}}";
    run("", &beside(script))
        .has(HOOK, TEN_SECONDS)
        .has("pod.containers.1.lifecycle.preStop", script)
        .has(GRACE, "40");
    run(&entry("shutdown: {sleepSeconds: 5}"), &beside(script)).has(HOOK, "{sleep: {seconds: 5}}");
    for longer in ["{sleep: {seconds: 20}}", "{exec: {command: [sleep, '20']}}"] {
        run("", &beside(longer))
            .has(HOOK, "{sleep: {seconds: 20}}")
            .has(GRACE, "50");
    }
    let alone = web().container(&format!("lifecycle: {{preStop: {script}}}"));
    run("", &[alone, service()]).has(HOOK, script).lacks(GRACE);
}

#[test]
fn coredns_drains_itself_only_with_lameduck() {
    let with_health = |options: &str| {
        let pod = web_mounting("configMap: {name: settings}", "")
            .container("image: 'mirror.example.com:5000/k8s/coredns@sha256:00'");
        let corefile = config_map(&format!(
            "Corefile: \".:53 {{\\n health {{\\n{options}\\n}}\\n}}\""
        ));
        run("", &[pod, service(), corefile])
    };
    with_health("lameduck 5s").lacks(HOOK);
    for options in ["", "# lameduck 5s", "lameduck 0s"] {
        with_health(options).has(HOOK, TEN_SECONDS);
    }
}

#[test]
fn the_grace_period_outlasts_a_native_sidecars_sleep() {
    let sidecar = |seconds| {
        format!(
            "initContainers: [{{name: proxy, restartPolicy: Always, lifecycle: {{preStop: {{sleep: {{seconds: {seconds}}}}}}}}}]"
        )
    };
    let objects = [web().pod(&sidecar(25)), service()];
    run(&entry("shutdown: {gracePeriodSeconds: 20}"), &objects)
        .lacks(GRACE)
        .reports("warning[abrupt-shutdown]", "25 s");
    run("defaults: {shutdown: {gracePeriodSeconds: 20}}", &objects).has(GRACE, "40");
    run("", &objects)
        .edited("seconds: 25", "seconds: 35")
        .then("defaults: {shutdown: false}")
        .has(GRACE, "40");
}

#[test]
fn an_injected_proxy_that_would_exit_first_is_reported() {
    let annotated = |entries: &str| web().pod_annotations(entries);
    let injected = |entries: &str| annotated(entries).pod_labels("sidecar.istio.io/inject: 'true'");
    let mesh =
        object("v1", "Namespace", "shop").with("metadata: {labels: {istio-injection: enabled}}");
    for objects in [
        vec![injected(""), service()],
        vec![web().namespace("shop"), service(), mesh.clone()],
        vec![
            injected("proxy.istio.io/config: 'terminationDrainDuration: 8s'"),
            service(),
        ],
    ] {
        run("", &objects)
            .has(HOOK, TEN_SECONDS)
            .reports("info[abrupt-shutdown]", "terminationDrainDuration: 20s");
    }
    run("", &[annotated("linkerd.io/inject: enabled"), service()]).reports(
        "info[abrupt-shutdown]",
        "proxy-wait-before-exit-seconds: '20'",
    );
    for workload in [
        injected("sidecar.istio.io/nativeSidecar: 'true'"),
        injected("proxy.istio.io/config: '{\"terminationDrainDuration\": \"1m\"}'"),
        web().pod_labels("sidecar.istio.io/inject: 'false'"),
    ] {
        let run = run("", &[workload, service(), mesh.clone()]);
        assert!(
            run.findings
                .iter()
                .all(|finding| !finding.message.contains("proxy")),
            "{:?}",
            run.findings
        );
    }
}

#[test]
fn a_cloud_load_balancer_with_pod_targets_gets_a_longer_sleep() {
    let annotations = |entries: &str| format!("metadata: {{annotations: {{{entries}}}}}");
    let ingress = || {
        object("networking.k8s.io/v1", "Ingress", "web")
            .spec("rules: [{http: {paths: [{backend: {service: {name: web}}}]}}]")
    };
    let alb = |targets| {
        ingress().with(&annotations(&format!(
            "alb.ingress.kubernetes.io/target-type: {targets}"
        )))
    };
    let binding = object("elbv2.k8s.aws/v1beta1", "TargetGroupBinding", "web")
        .spec("serviceRef: {name: web}, targetType: ip");
    for (objects, seconds) in [
        (vec![service(), alb("ip")], 30),
        (vec![service(), alb("instance")], 10),
        (vec![service(), binding], 30),
        (
            vec![service().with(&annotations(
                "service.beta.kubernetes.io/aws-load-balancer-nlb-target-type: ip",
            ))],
            30,
        ),
        (
            vec![
                service(),
                ingress().spec("ingressClassName: azure-application-gateway"),
            ],
            90,
        ),
        (
            vec![service().with(&annotations("cloud.google.com/neg: '{\"ingress\": true}'"))],
            120,
        ),
        (
            vec![service().with(&annotations("cloud.google.com/neg: '{\"ingress\": false}'"))],
            10,
        ),
    ] {
        run("", &[vec![web()], objects].concat())
            .has(HOOK, &format!("{{sleep: {{seconds: {seconds}}}}}"))
            .has(GRACE, &(seconds + 30).to_string());
    }
    let behind_alb = [web(), service(), alb("ip")];
    run("defaults: {shutdown: {sleepSeconds: 5}}", &behind_alb)
        .has(HOOK, "{sleep: {seconds: 5}}")
        .reports("info[abrupt-shutdown]", "`shutdown.sleepSeconds` to 30")
        .reports("info[disruptive-rollout]", "pod-readiness-gate-inject");
    let hasty = web().pod(
        "containers: [{name: app, lifecycle: {preStop: {sleep: {seconds: 5}}}}, {name: other}]",
    );
    run("", &[hasty, service(), alb("ip")]).reports("info[abrupt-shutdown]", "sleep of 5 s");
    let gated = object("v1", "Namespace", "shop")
        .with("metadata: {labels: {elbv2.k8s.aws/pod-readiness-gate-inject: enabled}}");
    run("", &[&behind_alb[..], &[gated]].concat())
        .then("")
        .is_silent_on("disruptive-rollout");
}

#[test]
fn a_controller_sleeps_only_behind_a_webhook_or_api_service() {
    let controller = || web().namespace("shop").container("args: [--leader-elect]");
    let api = object("apiregistration.k8s.io/v1", "APIService", "v1.example.com")
        .spec("service: {name: web, namespace: shop}");
    run("", &[controller(), service()]).lacks(HOOK);
    run("", &[controller(), service(), webhook()]).has(HOOK, TEN_SECONDS);
    run("", &[controller(), service(), api]).has(HOOK, TEN_SECONDS);
}

#[test]
fn the_policy_may_set_the_grace_period_but_only_an_entry_shortens_the_authors() {
    let thirty = "shutdown: {sleepSeconds: 5, gracePeriodSeconds: 30}";
    let patient = || [web().pod("terminationGracePeriodSeconds: 300"), service()];
    run(&format!("defaults: {{{thirty}}}"), &[web(), service()])
        .has(GRACE, "30")
        .has(HOOK, "{sleep: {seconds: 5}}");
    run(&format!("defaults: {{{thirty}}}"), &patient()).has(GRACE, "300");
    run(&entry(thirty), &patient()).has(GRACE, "30");
}

#[test]
fn an_entry_reaches_pods_with_no_service_and_an_authors_sleep() {
    let asked = entry("shutdown: {sleepSeconds: 20}");
    run(&asked, &[web()])
        .has(HOOK, "{sleep: {seconds: 20}}")
        .has(GRACE, "50");
    run(
        &asked,
        &[web().container("lifecycle: {preStop: {sleep: {seconds: 5}}}")],
    )
    .has(HOOK, "{sleep: {seconds: 20}}")
    .has(GRACE, "45");
}

#[test]
fn the_sleep_never_outlasts_the_grace_period() {
    run(
        "",
        &[
            web().pod("terminationGracePeriodSeconds: '${grace:=30}'"),
            service(),
        ],
    )
    .lacks(HOOK)
    .reports("warning[abrupt-shutdown]", "variable");
    let sleeper = web().container("lifecycle: {preStop: {sleep: {seconds: 25}}}");
    run(
        &entry("shutdown: {gracePeriodSeconds: 20}"),
        &[sleeper, service()],
    )
    .lacks(GRACE)
    .reports("warning[abrupt-shutdown]", "25 s");
}

#[test]
fn an_old_cluster_gets_no_sleep_and_never_an_exec_hook() {
    run("cluster: {kubernetesVersion: v1.29.4}", &[web(), service()])
        .lacks(HOOK)
        .lacks(GRACE);
    run("cluster: {kubernetesVersion: 1.30}", &[web(), service()]).has(HOOK, TEN_SECONDS);
    run("defaults: {shutdown: false}", &[web(), service()]).lacks(HOOK);
}
