//! How the members of a StatefulSet start and stop.

use crate::fixtures::*;
use crate::harness::check;

const COLD: &str = "warning[quorum-cold-start]";
/// What `RabbitMQ` needs to form a cluster of pods.
const LONG_NAMES: &str = "{name: RABBITMQ_USE_LONGNAME, value: 'true'}";

fn members(image: &str, probe: &str) -> Object {
    let set = stateful_web().spec("replicas: 3, serviceName: web");
    set.container(&format!(
        "image: '{image}', readinessProbe: {{tcpSocket: null}}"
    ))
    .container(probe)
}

fn get(path: &str) -> String {
    format!("readinessProbe: {{httpGet: {{path: '{path}', port: 80}}}}")
}

fn exec(command: &str) -> String {
    format!("readinessProbe: {{exec: {{command: [sh, -c, '{command}']}}}}")
}

fn mounting(set: Object, file: &str, text: &str) -> Vec<Object> {
    let set = set
        .pod("volumes: [{name: v, configMap: {name: settings}}]")
        .container("volumeMounts: [{name: v, mountPath: /v}]");
    vec![set, config_map(&format!("{file}: '{text}'"))]
}

fn nats(version: &str, probe: &str) -> Vec<Object> {
    mounting(
        members(&format!("nats:{version}"), probe),
        "nats.conf",
        "jetstream {} cluster { routes: [a] }",
    )
}

#[test]
fn members_that_are_ready_only_together_must_start_together() {
    let amqp =
        "ports: [{name: amqp, containerPort: 5672}], readinessProbe: {tcpSocket: {port: amqp}}";
    for mut objects in [
        vec![members("etcd:v3.6.4", &get("/readyz"))],
        vec![members("etcd:v3.6.4", &exec("etcdctl endpoint health"))],
        vec![members(
            "etcd:v3.6.4",
            &get("/health").replace("readiness", "startup"),
        )],
        mounting(
            members("rabbitmq:4", amqp),
            "rabbitmq.conf",
            "cluster_formation.peer_discovery_backend = k8s",
        ),
        vec![
            members("rabbitmq:3.8", &exec("rabbitmqctl node_health_check"))
                .container(&format!("env: [{LONG_NAMES}]")),
        ],
        vec![members("cockroach:v24", &get("/health?ready=1"))],
        mounting(
            members("zookeeper:3.9", &exec("/v/ready.sh")),
            "ready.sh",
            "zkServer.sh status",
        ),
        nats("2.11.4", &get("/healthz")),
        nats("2.10.22", &get("/healthz?js-server-only=true")),
    ] {
        check(&objects).reports(COLD, "`OrderedReady`");
        objects[0] = objects[0].clone().spec("podManagementPolicy: Parallel");
        check(&objects).is_silent_on("quorum-cold-start");
    }
}

#[test]
fn a_probe_of_the_member_alone_or_of_unknown_software_is_no_fault() {
    for objects in [
        vec![members("etcd:v3.6.4", &get("/health?serializable=true"))],
        vec![members("etcd:v3.6.4", &get("/readyz")).spec("replicas: 1")],
        vec![members(
            "zookeeper:3.9",
            &exec("echo ruok | nc localhost 2181 | grep imok"),
        )],
        vec![members("rabbitmq:4", &exec("rabbitmq-diagnostics ping")).container(&format!("env: [{LONG_NAMES}]"))],
vec![members("rabbitmq:4", &exec("rabbitmq-diagnostics check_running"))],
        vec![
            members("rabbitmq:4", &exec("rabbitmq-diagnostics check_running"))
                .container(&format!("env: [{LONG_NAMES}, {{name: RABBITMQ_FORCE_BOOT, value: 'yes'}}]")),
        ],
        vec![
            members("rabbitmq:3.8", &exec("rabbitmqctl node_health_check")).container(&format!("env: [{LONG_NAMES}]")).pod(
                "initContainers: [{name: init, image: busybox, args: [touch /data/force_load]}]",
            ),
        ],
        vec![members("nats:2.10.22", &get("/healthz"))],
        nats("2.10.22", &get("/healthz?js-enabled-only=true")),
        nats("2.11.4", &get("/healthz?js-server-only=true")),
        vec![members("example/store", &get("/readyz")).annotated("role: quorum")],
    ] {
        check(&objects).is_silent_on("quorum-cold-start");
    }
}

#[test]
fn they_need_their_names_before_they_are_ready() {
    let etcd = || members("etcd:v3.6.4", &get("/readyz")).spec("podManagementPolicy: Parallel");
    let by_name = || {
        etcd().container("args: ['--initial-cluster=a=http://web-0.web:2380,b=http://web-1.web:2380,c=http://web-2.web:2380']")
    };
    let headless = || service().spec("clusterIP: None");
    check(&[by_name(), headless()]).reports(
        &format!("{COLD} Service web"),
        "`publishNotReadyAddresses: true`",
    );
    check(&[etcd(), headless()]).reports("info[quorum-cold-start]", "find each other otherwise");
    check(&[by_name(), headless().spec("publishNotReadyAddresses: true")])
        .is_silent_on("quorum-cold-start");
}

#[test]
fn a_member_needs_a_grace_period() {
    let with = |workload: Object, seconds: u32| {
        check(&[workload.pod(&format!("terminationGracePeriodSeconds: {seconds}"))])
    };
    with(stateful_web(), 0).reports("warning[zero-grace-period]", "two copies");
    for run in [
        with(stateful_web(), 1),
        with(web(), 0),
        with(stateful_web().spec("replicas: 0"), 0),
    ] {
        run.is_silent_on("zero-grace-period");
    }
}
