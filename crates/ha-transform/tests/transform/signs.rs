//! General signs against a second copy, each beside what only looks like it.

use ha_transform::Role::{self, Hold};

use crate::fixtures::*;
use crate::harness::{assert_assumed, assert_role, check};

fn named(name: &str) -> Object {
    web().with(&format!("metadata: {{name: {name}}}"))
}

#[test]
fn a_setting_that_keeps_data_in_the_pod_holds() {
    for variable in [
        "SHOP_PERSISTENCE_PROVIDER=in-memory",
        "ACTIVE_STORAGE_SERVICE=local",
        "FILESYSTEM_DISK=local",
        "app.storageBackend=FileSystem",
        "DEFAULT_FILE_STORAGE=django.core.files.storage.FileSystemStorage",
        "UseOnlyInMemoryDatabase=true",
    ] {
        assert_role(&[web_with_env(variable)], Hold, "keeps its data in the pod");
    }
    for variable in ["DATABASE_URL=:memory:", "DATABASE_URL=file:./dev.db"] {
        assert_role(&[web_with_env(variable)], Hold, "an embedded database");
    }
    for (name, text) in [
        ("a.yaml", "store:\n  path: x\n  type: memory"),
        ("a.ini", "[database]\ntype = sqlite3"),
    ] {
        assert_role(
            &web_with_config(name, text),
            Hold,
            "a second copy would not",
        );
    }
    for variable in [
        "ACTIVE_STORAGE_SERVICE=amazon",
        "CACHE_STORE=memory",
        "APP_ENV=local",
        "DB_HOST=local",
        "RESTORE=file",
        "SESSION_STORE=redis.shop.svc.cluster.local",
        "STORAGE=http://minio.local",
        "USE_IN_MEMORY_DB=false",
    ] {
        assert_assumed(&[web_with_env(variable)]);
    }
}

#[test]
fn users_files_in_the_pod_hold() {
    for path in ["/app/media", "/var/www/uploads/", "/srv/user-attachments"] {
        assert_role(
            &[web_mounting_at("emptyDir: {}", path)],
            Hold,
            "users' files",
        );
    }
    assert_role(
        &[web_mounting_at("emptyDir: {}", "/data"), service()],
        Hold,
        "keeps data in `/data`",
    );
    for beside in ["", "S3_ENABLED=false", "RATE_LIMIT_BUCKET_SIZE=50"] {
        let variables = format!("UPLOAD_DIR=/srv/files {beside}");
        assert_role(&[web_with_env(variables.trim())], Hold, "users' files");
    }
    assert_role(
        &[web().container("ports: [{containerPort: 22}]")],
        Hold,
        "file server",
    );

    assert_assumed(&[web_mounting_at("emptyDir: {}", "/data")]);
    for path in ["/tmp/uploads", "/app/static/data", "/var/run/data"] {
        assert_assumed(&[web_mounting_at("emptyDir: {}", path), service()]);
    }
    assert_assumed(&[
        web_mounting_at("emptyDir: {}", "/app/multimedia-sdk"),
        service(),
    ]);
    assert_assumed(&[web_with_env("UPLOAD_DIR=/srv/files S3_BUCKET=shop")]);
    assert_assumed(&[web().container("ports: [{containerPort: 22}, {containerPort: 80}]")]);
}

#[test]
fn sessions_hold_unless_they_are_shared_or_sticky() {
    let servers = [
        web_with_env("SESSION_DRIVER=file"),
        web_with_env("SESSION_TIMEOUT=30"),
        web_with_env("SESSION_TIMEOUT=30 REDIS_ENABLED=false"),
        web().container("command: [uv, run, --no-sync, streamlit, run]"),
        web().container("command: [streamlit, run, app.py]"),
        web().container("ports: [{name: ws, containerPort: 80}]"),
    ];
    let ingress = object("networking.k8s.io/v1", "Ingress", "web")
        .with("metadata: {annotations: {nginx.ingress.kubernetes.io/affinity: cookie}}")
        .spec("defaultBackend: {service: {name: web}}");
    let rule = object("networking.istio.io/v1", "DestinationRule", "web").spec(
        "host: web.shop.svc, trafficPolicy: {loadBalancer: {consistentHash: {useSourceIp: true}}}",
    );
    for server in servers {
        assert_role(&[server.clone(), service()], Hold, "sessions");
        assert_assumed(&[server.clone(), service().spec("sessionAffinity: ClientIP")]);
        assert_assumed(&[server.clone(), service(), ingress.clone()]);
        assert_assumed(&[server, service(), rule.clone()]);
    }
    for variables in ["SESSION_TIMEOUT=30 URL=redis://cache", "JWT_SESSION_TTL=30"] {
        assert_assumed(&[web_with_env(variables), service()]);
    }
    for entries in [
        "service.cilium.io/affinity: local",
        "example.com/service.sticky.cookie: 'false', example.com/service.sticky.cookie.name: id",
    ] {
        let loose = service().with(&format!("metadata: {{annotations: {{{entries}}}}}"));
        assert_role(
            &[web_with_env("SESSION_DRIVER=file"), loose],
            Hold,
            "sessions",
        );
    }
    let sticky = service().spec("sessionAffinity: ClientIP");
    assert_role(
        &[web_with_env("SESSION_DRIVER=file STORAGE=local"), sticky],
        Hold,
        "its data",
    );
}

#[test]
fn what_acts_by_itself_is_held_unless_something_calls_it() {
    let metrics = || service().spec("ports: [{name: http-metrics, port: 9100}]");
    for actor in [
        named("help-bot"),
        named("greetbot"),
        named("load-generator"),
        running("example/order-simulator"),
        web().container("command: [python, -m, queue_exporter]"),
        web_with_env("DISCORD_TOKEN=x"),
    ] {
        assert_role(std::slice::from_ref(&actor), Hold, "nothing calls it");
        assert_role(&[actor.clone(), metrics()], Hold, "nothing calls it");
        assert_assumed(&[actor, service().spec("ports: [{name: http, port: 80}]")]);
    }
    let scraped = service().with("metadata: {annotations: {prometheus.io/scrape: 'true'}}");
    assert_role(
        &[named("queue-exporter"), scraped.clone()],
        Hold,
        "`exporter`",
    );
    let listening = named("queue-exporter").container("ports: [{containerPort: 9100}]");
    assert_role(
        &[listening, service().spec("ports: [{port: 80}]")],
        Hold,
        "`exporter`",
    );

    assert_role(
        &[named("pod-watcher").container("args: [--leader-elect]")],
        Role::Controller,
        "elects",
    );
    assert_assumed(&[named("bot-worker")]);
    assert_assumed(&[named("bottle")]);
    assert_assumed(&[web().pod("containers: [{name: app}, {name: exporter}]")]);
    let beside_nginx = web().pod("containers: [{name: a, image: nginx}, {name: exporter}]");
    assert_role(&[beside_nginx, scraped], Role::Service, "nginx");
}

#[test]
fn an_embedded_scheduler_is_known_in_all_its_spellings() {
    let commands = [
        "celery, -A, shop, worker, -B",
        "celery, worker, -EB",
        "celery, worker, -Bl, info",
        "sh, -c, 'celery -A shop worker -B -l info'",
        "/entrypoint-celery-beat.sh",
        "python, -m, shop.scheduler",
        "npm, run, 'start:cron'",
        "python, manage.py, run_huey",
        "app, --enable-scheduler",
        "app, --mode=scheduler",
        "celery, --app=shop, --quiet, beat",
        "node, --enable-source-maps, dist/scheduler.js",
        "sh, -c, 'cron&&gunicorn shop'",
        "sh, -c, 'crond& exec app'",
        "rq, worker, -s",
    ];
    let commands = commands.map(|words| web().container(&format!("command: [{words}]")));
    let variables = [
        "SCHEDULER_ENABLED=true",
        "RUN_CRON_JOBS=1",
        "ENABLE_SCHEDULED_TASKS=true",
        "APSCHEDULER_ENABLED=true",
        "DISABLE_SCHEDULER=false",
        "CONTAINER_ROLE=celery-beat",
    ];
    let crontab = web_mounting_at("configMap: {name: settings}", "/etc/cron.d");
    for workload in commands
        .into_iter()
        .chain(variables.map(web_with_env))
        .chain([crontab])
    {
        assert_role(&[workload], Hold, "looks like a scheduler");
    }
    let supervised = web_with_config(
        "supervisord.conf",
        "[program:jobs]\ncommand=celery -A shop beat",
    );
    assert_role(&supervised, Hold, "looks like a scheduler");

    for words in [
        "celery, worker, -QB, --without-heartbeat",
        "celery, worker, -Q, scheduler",
        "python, -B, app.py",
        "python, manage.py, run_huey, --no-periodic",
        "app, --disable-scheduler",
        "curl, 'http://scheduler'",
        "./wait-for, 'scheduler:8080'",
    ] {
        assert_assumed(&[web().container(&format!("command: [{words}]"))]);
    }
    for variable in [
        "SCHEDULER_ENABLED=false",
        "SCHEDULER_METRICS_ENABLED=true",
        "CRON=1",
        "HEARTBEAT_ENABLED=true",
    ] {
        assert_assumed(&[web_with_env(variable)]);
    }
}

#[test]
fn a_fixed_address_holds_under_any_network_plugin() {
    let annotated = |entries: &str| web().pod_annotations(entries);
    for entry in [
        r#"k8s.v1.cni.cncf.io/networks: '[{"name": "lan", "ips": ["192.0.2.10/24"]}]'"#,
        r#"v1.multus-cni.io/default-network: '[{"name": "lan", "mac": "02:00:00:00:00:01"}]'"#,
        r#"cni.projectcalico.org/ipAddrs: '["192.0.2.11"]'"#,
        "ovn.kubernetes.io/ip_address: 192.0.2.12",
        "lan.shop.kubernetes.io/mac_address.net1: '02:00:00:00:00:01'",
        "ipam.antrea.io/pod-ips: 192.0.2.13",
    ] {
        assert_role(&[annotated(entry)], Hold, "fixed address");
        check(&[annotated(entry).spec("replicas: 2")])
            .reports("warning[unsafe-replicas]", "fixed address");
    }
    let network = |ipam: &str| {
        object("k8s.cni.cncf.io/v1", "NetworkAttachmentDefinition", "lan")
            .spec(&format!("config: '{{\"ipam\": {ipam}}}'"))
    };
    let attached = || annotated("k8s.v1.cni.cncf.io/networks: 'other, lan@eth1'");
    assert_role(
        &[
            attached(),
            network(r#"{"addresses": [{"address": "192.0.2.1/24"}]}"#),
        ],
        Hold,
        "fixed address",
    );
    assert_assumed(&[attached(), network(r#"{"type": "dhcp"}"#)]);
    assert_assumed(&[annotated(
        r#"k8s.v1.cni.cncf.io/networks: '[{"name": "ships-and-macs"}]'"#,
    )]);
    assert_assumed(&[annotated(
        "ovn.kubernetes.io/ip_pool: '192.0.2.1,192.0.2.2,192.0.2.3'",
    )]);
}

#[test]
fn an_election_in_a_config_file_is_read_by_structure() {
    for (name, text) in [
        (
            "a.yaml",
            "leaderElection:\n  leaseName: x\n  enabled: false",
        ),
        ("a.yaml", "leaderElectionConfig: {enabled: false}"),
        ("a.json", r#"{"manager": {"leader-elect": false}}"#),
        ("a.toml", "[leader_election]\nid = 'x'\nenabled = false"),
        ("a.yaml", "a: {leaderElect: true}\nb: {leaderElect: false}"),
        ("a.yaml", "b: {leaderElect: false}\na: {leaderElect: true}"),
    ] {
        assert_role(&web_with_config(name, text), Hold, "election is off");
    }
    assert_assumed(&web_with_config(
        "a.yaml",
        "leaderElection:\n  leaseName: x\nmetrics:\n  enabled: false",
    ));

    let files = || config_map("manager.yaml: 'leaderElect: true', web.yaml: 'port: 80'");
    let items = "configMap: {name: settings, items: [{key: web.yaml, path: web.yaml}]}";
    assert_assumed(&[web_mounting(items, ""), files()]);
    assert_assumed(&[
        web_mounting("configMap: {name: settings}", "subPath: web.yaml"),
        files(),
    ]);
}

#[test]
fn a_role_is_judged_by_its_rules_and_not_by_its_name() {
    for unseen in ["preview-manager", "thread-pool", "leader-election"] {
        assert_role(&[web(), binding(unseen)], Hold, "not in the input");
    }
    let for_election = |resource: &str| {
        let [role, _] = access(&format!("resources: [{resource}], verbs: [update]"));
        [
            web(),
            role.with("metadata: {name: leader-election}"),
            binding("leader-election"),
        ]
    };
    assert_assumed(&for_election("configmaps"));
    assert_role(&for_election("pods"), Hold, "`pods`");
}
