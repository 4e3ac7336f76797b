//! Roles from the whole input.

use ha_transform::Role;

use crate::fixtures::*;
use crate::harness::{assert_assumed, assert_role, check, explain, run};

#[test]
fn election_is_known_in_all_its_spellings() {
    let spellings = [
        "args: [--leader-elect]",
        "args: [--leader-election=TRUE]",
        "args: [-enable-leader-election, --other]",
        "args: [--enableLeaderElection, 'true']",
        "args: [--controllers.leader_elect]",
        "command: [sh, -c, 'exec /manager \"--leader-elect=true\";']",
        "env: [{name: APP_LEADER_ELECTION_ENABLED, value: '1'}]",
        "args: ['--leader-elect=$(ELECT)'], env: [{name: ELECT, value: 'true'}]",
        "args: [--leader-elect], env: [{name: LEADER_ELECT, value: 'false'}]",
    ];
    for container in spellings {
        assert_role(
            &with_access(web().container(container), WRITES_WIDGETS),
            Role::Controller,
            "elects a leader",
        );
    }
}

#[test]
fn a_flag_that_only_tunes_election_proves_nothing() {
    for flag in [
        "--leader-election-namespace=x",
        "--leader-elect-resource-name=x",
        "--election-id=x",
    ] {
        assert_role(
            &with_access(web().container(&format!("args: [{flag}]")), WRITES_WIDGETS),
            Role::Hold,
            "shows no leader election",
        );
    }
}

#[test]
fn the_environment_is_followed_into_config_maps() {
    let by_key = || {
        web().container("env: [{name: ENABLE_LEADER_ELECTION, valueFrom: {configMapKeyRef: {name: settings, key: elect, optional: true}}}]")
    };
    assert_role(
        &[by_key(), config_map("elect: 'true'")],
        Role::Controller,
        "ENABLE_LEADER_ELECTION=true",
    );
    assert_role(
        &[by_key(), config_map("elect: 'false'")],
        Role::Hold,
        "is off",
    );
    assert_role(&[by_key(), config_map("other: x")], Role::Hold, "is unset");
    assert_role(&[by_key()], Role::Hold, "cannot be seen");
    let whole = web().container("envFrom: [{prefix: LEADER_, configMapRef: {name: settings}}]");
    assert_role(
        &[whole, config_map("ELECT: 'false'")],
        Role::Hold,
        "LEADER_ELECT=false",
    );
    let file = web_mounting("configMap: {name: settings}", "")
        .container("args: [--config=/v/manager.yaml]");
    assert_role(
        &[
            file,
            config_map("manager.yaml: \"leaderElection:\\n  leaderElect: true\\n\""),
        ],
        Role::Controller,
        "leaderElect: true",
    );
    for off in [
        "leaderElect: false # for now",
        r#"{\n  \"leaderElect\": false,\n}"#,
    ] {
        let file = web_mounting("configMap: {name: settings}", "")
            .container("args: [--config=/v/manager.yaml]");
        assert_role(
            &[file, config_map(&format!("manager.yaml: \"{off}\""))],
            Role::Hold,
            "is off",
        );
    }
}

#[test]
fn a_plain_secret_is_evidence_and_no_value_is_quoted() {
    let secret = |data: &str| object("v1", "Secret", "settings").with(data);
    let by_key = || {
        web().container(
            "env: [{name: LEADER_ELECT, valueFrom: {secretKeyRef: {name: settings, key: elect}}}]",
        )
    };
    for data in [
        "stringData: {elect: 'true'}, data: {elect: ZmFsc2U=}",
        "data: {elect: dHJ1ZQ==}",
    ] {
        assert_eq!(
            explain(&[by_key(), secret(data)]).evidence,
            ["it elects a leader (`LEADER_ELECT`)"]
        );
    }
    for data in [
        "stringData: {elect: 'true'}, sops: {mac: x}",
        "data: {elect: '?'}",
        "data: {}",
    ] {
        assert_role(&[by_key(), secret(data)], Role::Hold, "cannot be seen");
    }
    let whole = web().container("envFrom: [{secretRef: {name: settings}}]");
    assert_role(
        &[whole, secret("stringData: {FILE_STORAGE: local}")],
        Role::Hold,
        "`FILE_STORAGE`",
    );
    let mounted = [
        web_mounting("secret: {secretName: settings}", ""),
        secret("stringData: {a.yaml: 'hunter2: {storage: memory}'}"),
    ];
    assert_role(&mounted, Role::Hold, "a setting in a Secret keeps its data");
    let expanded = web().container(
        "args: ['$(A)'], env: [{name: A, valueFrom: {secretKeyRef: {name: settings, key: a}}}]",
    );
    assert_assumed(&[expanded, secret("stringData: {a: --hunter2-data-dir}")]);
    let evidence =
        explain(&[web().container("env: [{name: DB, value: 'sqlite:///a.db?password=hunter2'}]")])
            .evidence;
    assert!(
        evidence[0].contains("`DB`") && !evidence[0].contains("hunter2"),
        "{evidence:?}"
    );
}

#[test]
fn write_access_without_election_holds_a_workload() {
    assert_role(
        &with_access(web(), WRITES_WIDGETS),
        Role::Hold,
        "may write `widgets` (ClusterRole `manager`)",
    );
    assert_role(
        &with_access(web(), "resources: ['*'], verbs: ['*']"),
        Role::Hold,
        "any resource",
    );
    assert_role(
        &with_access(web(), "resources: [leases, widgets], verbs: [create]"),
        Role::Hold,
        "`widgets`",
    );
    assert_role(&[web(), binding("edit")], Role::Hold, "any resource");
    assert_role(
        &[web(), binding("elsewhere")],
        Role::Hold,
        "not in the input",
    );
    let group =
        binding("edit").with("subjects: [{kind: Group, name: 'system:serviceaccounts:shop'}]");
    assert_role(&[web().namespace("shop"), group], Role::Hold, "`edit`");
    let everyone =
        binding("cluster-admin").with("subjects: [{kind: Group, name: 'system:serviceaccounts'}]");
    assert_assumed(&[web().namespace("shop"), everyone]);

    let [part, _] = access(WRITES_WIDGETS);
    let whole = object("rbac.authorization.k8s.io/v1", "ClusterRole", "all")
        .with("aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: a}}]}");
    assert_role(
        &[
            web(),
            part.with("metadata: {labels: {part: a}}"),
            whole,
            binding("all"),
        ],
        Role::Hold,
        "`widgets`",
    );

    let related = &check(&with_access(web(), WRITES_WIDGETS)).findings[0].related;
    assert_eq!(related[0].resource.to_string(), "ClusterRole manager");
}

#[test]
fn an_operator_whose_bindings_are_elsewhere_is_held() {
    let operator = || workload("Deployment", "shop-operator");
    assert_role(
        &[operator().pod("serviceAccountName: manager")],
        Role::Hold,
        "named like an operator",
    );
    assert_assumed(&[operator()]);
    assert_assumed(&[web().pod("serviceAccountName: manager")]);
}

#[test]
fn access_that_two_copies_cannot_fight_over_or_that_is_anothers_proves_nothing() {
    assert_assumed(&with_access(
        web(),
        "resources: [widgets], verbs: [get, list, watch]",
    ));
    assert_assumed(&with_access(
        web(),
        "resources: [leases, events, tokenreviews], verbs: [create, update]",
    ));
    assert_assumed(&with_access(
        web().pod("serviceAccountName: other"),
        WRITES_WIDGETS,
    ));
    assert_assumed(&with_access(web().namespace("other"), WRITES_WIDGETS));
    assert_assumed(&with_access(
        web().pod("automountServiceAccountToken: false"),
        WRITES_WIDGETS,
    ));
    assert_assumed(&[web(), binding("view"), binding("system:auth-delegator")]);
}

#[test]
fn signs_of_state_hold_software_that_nobody_listed() {
    let signs = [
        ("ports: [{containerPort: 5432}]", "5432, a datastore's port"),
        (
            "volumeMounts: [{name: v, mountPath: /var/lib/mysql/data}]",
            "/var/lib/mysql/data",
        ),
        ("args: [--data-dir=/tmp/d]", "`--data-dir`"),
        (
            "env: [{name: DB_TYPE, value: SQLite3}]",
            "embedded database",
        ),
        ("env: [{name: STORAGE_TYPE, value: mem}]", "in the pod"),
        (
            "env: [{name: APP_REPLICAS, value: '1'}]",
            "repeats its count",
        ),
        ("args: [--initial-cluster, a=http://a]", "lists the members"),
    ];
    for (container, evidence) in signs {
        assert_role(&[web().container(container)], Role::Hold, evidence);
    }
    assert_role(
        &[web().container("args: [--leader-elect], ports: [{containerPort: 2380}]")],
        Role::Hold,
        "2380",
    );
    for innocent in [
        "ports: [{name: http-metrics, containerPort: 9092}]",
        "env: [{name: INDEX_REPLICAS, value: '0'}]",
        "env: [{name: DB_PORT, value: '5432'}]",
        "volumeMounts: [{name: v, mountPath: /var/lib/mysql-client}]",
    ] {
        assert_assumed(&[web().container(innocent)]);
    }
}

#[test]
fn signs_of_a_scheduler_hold_it_unless_it_elects() {
    let signs = [
        "command: [celery, -A, shop, beat]",
        "command: [/usr/sbin/crond, -f]",
        "command: [python, scheduler.py]",
        "args: [worker, --beat]",
        "args: ['--schedule=0 3 * * *']",
        "env: [{name: BACKUP_CRON, value: '@daily'}]",
        "image: example/report-scheduler:1",
    ];
    for container in signs {
        assert_role(
            &[web().container(container)],
            Role::Hold,
            "looks like a scheduler",
        );
    }
    assert_role(
        &[web().container("command: [scheduler, --leader-elect]")],
        Role::Controller,
        "elects",
    );
    for innocent in [
        "args: [worker, --queue, scheduler]",
        "env: [{name: SCHEDULE_URL, value: 'http://s'}]",
        "env: [{name: SCHEDULER_PORT, value: '80'}]",
    ] {
        assert_assumed(&[web().container(innocent)]);
    }
}

#[test]
fn a_name_counts_for_less_behind_a_service_and_a_config_mount_is_no_data() {
    assert_role(
        &[running("example/cron-connector")],
        Role::Hold,
        "named `cron`",
    );
    assert_assumed(&[running("example/scheduler-api"), service()]);
    assert_assumed(&[web()
        .pod("volumes: [{name: v, secret: {secretName: s}}]")
        .container("volumeMounts: [{name: v, mountPath: /bitnami/key}]")]);
}

#[test]
fn a_collector_is_held_unless_its_config_elects() {
    let with_config = |text| web_with_config("config.yaml", text);
    assert_role(
        &with_config("scrape_configs: []"),
        Role::Hold,
        "collect the same data",
    );
    assert_role(&with_config("leaderElection: {}"), Role::Hold, "is off");
    assert_role(
        &with_config("scrape_configs: []\nleaderElection:\n  enabled: true"),
        Role::Controller,
        "leaderElection.enabled: true",
    );
}

#[test]
fn known_software_is_judged_by_its_image_arguments_and_version() {
    let operator = |workload| with_access(workload, WRITES_WIDGETS);
    let cert_manager =
        || running("mirror.example.com:5000/jetstack/cert-manager-controller@sha256:00");
    assert_role(&operator(cert_manager()), Role::Controller, "by default");
    assert_role(
        &operator(cert_manager().container("args: [--leader-elect=false]")),
        Role::Hold,
        "is off",
    );

    let secrets = || running("ghcr.io/external-secrets/external-secrets:v2.9.0");
    assert_role(
        &[secrets()],
        Role::Hold,
        "only with `--enable-leader-election`",
    );
    assert_role(
        &[secrets().container("args: [--enable-leader-election]")],
        Role::Controller,
        "elects",
    );
    assert_role(
        &operator(secrets().container("args: [webhook]")),
        Role::Service,
        "any copy",
    );
    run("", &[secrets()]).reports("info[held-workload]", "set the chart value `leaderElect`");

    assert_role(&[running("argoproj/argo-rollouts:v1.1.0")], Role::Hold, "");
    assert_role(
        &[running("argoproj/argo-rollouts:v1.8.0")],
        Role::Controller,
        "",
    );
    assert_role(
        &[running("headlamp-k8s/headlamp").container("args: [-oidc-client-id=x]")],
        Role::Hold,
        "OIDC",
    );
    let dex = |storage: &str| {
        let pod = web_mounting("configMap: {name: settings}", "").container("image: dexidp/dex");
        [
            pod,
            config_map(&format!("config.yaml: \"storage:\\n  type: {storage}\\n\"")),
        ]
    };
    assert_role(&dex("memory"), Role::Hold, "Dex");
    assert_role(&dex("postgres"), Role::Service, "Dex");
}

#[test]
fn a_safe_container_does_not_vouch_for_the_one_beside_it() {
    let pair = |first: &str, second: &str| {
        web().pod(&format!(
            "containers: [{{name: a, image: {first}}}, {{name: b, image: {second}}}]"
        ))
    };
    assert_role(
        &with_access(pair("nginx", "example/app"), WRITES_WIDGETS),
        Role::Hold,
        "`widgets`",
    );
    assert_role(&[pair("example/app", "redis")], Role::Hold, "Redis");
    assert_assumed(&[pair("example/app", "oauth2-proxy/oauth2-proxy")]);
    assert_role(
        &[running("pgbouncer").container("ports: [{containerPort: 5432}]")],
        Role::Service,
        "PgBouncer",
    );
}

#[test]
fn several_copies_are_a_warning_only_where_the_harm_is_known() {
    let twice = |workload: Object| check(&[workload.spec("replicas: 2")]);
    twice(running("redis")).reports("warning[unsafe-replicas]", "Redis");
    twice(running("redis").annotated("role: service")).is_silent_on("unsafe-replicas");
    twice(stateful_web().container("image: redis")).is_silent_on("unsafe-replicas");
    twice(web().container("ports: [{containerPort: 6379}]")).is_silent_on("unsafe-replicas");
    twice(running("stakater/reloader").container("envFrom: [{secretRef: {name: s}}]"))
        .is_silent_on("unsafe-replicas");
}
