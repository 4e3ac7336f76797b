//! The examples that need no other program.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, all_of, assert_expected, budgets, policy, read, repository, run_in};

#[test]
fn the_diff_in_the_readme_is_part_of_the_real_one() {
    let (readme, web) = (read("README.md"), "examples/kustomize/base/web.yaml");
    let (_, shown) = readme.split_once("```diff\n").unwrap();
    let real = Sandbox::new()
        .pipe(read(web), "ha-transform render --diff")
        .ok();
    let mut real = real.lines();
    for line in shown.lines().take_while(|line| *line != "```") {
        assert!(real.any(|real| real == line), "{line}");
    }
}

#[test]
fn platform_is_hardened_and_says_what_is_left_alone() {
    assert_prints("platform", "explain .", 0, "explain.txt");
    assert_prints("platform", "render --diff .", 0, "base.diff");
    let platform = Sandbox::copy_of("examples/platform");
    platform.run("ha-transform render --in-place .").ok();
    platform.run("ha-transform check .").ok();
}

#[test]
fn a_policy_can_ask_for_min_available_and_a_fixed_grace_period() {
    let literal = policy(
        "defaults: {budget: {minAvailable: 1}, shutdown: {sleepSeconds: 10, gracePeriodSeconds: 30}}",
    );
    let platform = Sandbox::copy_of("examples/platform").with("ha.yaml", literal);
    let render =
        "ha-transform render -c ha.yaml base/apps/auth-proxy.yaml base/operators/coredns.yaml";
    let output = platform.run(render).ok();

    let proxy = &all_of("Deployment", &output)[0]["spec"];
    assert_eq!(proxy["replicas"], "${auth_proxy_replicas:=2}");
    assert_eq!(
        proxy["template"]["spec"]["terminationGracePeriodSeconds"],
        30
    );
    assert_eq!(
        proxy["template"]["spec"]["containers"][0]["lifecycle"]["preStop"]["sleep"]["seconds"],
        10
    );
    let [proxy, dns] = &budgets(&output)[..] else {
        panic!("{output}")
    };
    assert_eq!(dns["spec"]["minAvailable"], 1);
    // A cluster may set the proxy's variable to 1, where `minAvailable: 1` blocks every drain.
    assert_eq!(proxy["spec"]["maxUnavailable"], 1);

    platform.edit(
        "base/apps/auth-proxy.yaml",
        "${auth_proxy_replicas:=2}",
        "2",
    );
    assert_eq!(
        budgets(&platform.run(render).ok())[0]["spec"]["minAvailable"],
        1
    );
}

#[test]
fn singleton_is_pinned_and_its_owner_told_what_that_does_not_cover() {
    let finished = run_in(
        &repository(),
        "ha-transform render --diff examples/singleton",
        b"",
    );
    let diff = finished
        .says("kubectl patch deployment puppetserver-master")
        .says("not during a drain")
        .ok();
    assert_expected("examples/singleton/expected.diff", &diff);
}

#[test]
fn singleton_is_reported_and_not_scaled_when_undeclared() {
    let undeclared = Sandbox::copy_of("examples/singleton")
        .with("ha.yaml", policy("defaults: {minReplicas: 3}"));
    let diff = undeclared
        .run("ha-transform render --diff .")
        .says("warning[unsafe-replicas] Deployment puppet/puppetserver-master")
        .ok();
    assert!(
        diff.contains("compiler.yaml") && !diff.contains("master"),
        "{diff}"
    );
}

/// Runs a command in an example's folder, and compares what it prints with a file there.
#[track_caller]
fn assert_prints(example: &str, arguments: &str, code: i32, expected: &str) {
    assert!(
        read(&format!("examples/{example}/README.md"))
            .contains(&format!("ha-transform {arguments}"))
    );
    let output = Sandbox::copy_of(&format!("examples/{example}"))
        .run(&format!("ha-transform {arguments}"))
        .exits(code)
        .stdout;
    assert_expected(&format!("examples/{example}/expected/{expected}"), &output);
}

#[test]
fn quorum_refuses_a_fresh_install_in_two_zones() {
    assert_prints(
        "quorum",
        "check -c two-zones.yaml repaired",
        1,
        "two-zones.txt",
    );
    let example = Sandbox::copy_of("examples/quorum");
    assert_eq!(
        example
            .run("ha-transform render -c two-zones.yaml repaired")
            .exits(1)
            .says("error[fragile-quorum]")
            .stdout,
        ""
    );
    let running = example
        .run("ha-transform check -c two-zones.yaml --previous repaired repaired")
        .stdout;
    assert!(
        running.contains("warning[fragile-quorum]") && !running.contains("error["),
        "{running}"
    );
}

#[test]
fn quorum_catches_the_upgrade_that_looked_healthy() {
    assert_prints(
        "quorum",
        "check -c ha.yaml --previous repaired broken",
        1,
        "upgrade.txt",
    );
}

#[test]
fn running_shows_which_node_cannot_be_drained_now() {
    assert_prints("running", "drill --as-written cluster.yaml", 1, "drill.txt");
}

#[test]
fn quorum_gets_its_members_admitted() {
    assert_prints(
        "quorum",
        "render -c ha.yaml --diff broken",
        0,
        "broken.diff",
    );
}

#[test]
fn quorum_is_clean_once_repaired() {
    let text = Sandbox::copy_of("examples/quorum")
        .run("ha-transform check -c ha.yaml --previous repaired repaired")
        .ok();
    assert!(
        text.starts_with("info[fragile-quorum]")
            && text.contains("with `Parallel`")
            && text.ends_with("1 info\n"),
        "{text}"
    );
}

#[test]
fn storage_catches_a_database_that_cannot_move() {
    assert_prints("storage", "check broken", 1, "broken.txt");
    assert_eq!(
        Sandbox::copy_of("examples/storage")
            .run("ha-transform render --diff broken")
            .ok(),
        ""
    );
}

#[test]
fn storage_catches_a_new_default_class() {
    assert_prints(
        "storage",
        "check --previous repaired new-default",
        1,
        "new-default.txt",
    );
}

#[test]
fn storage_is_clean_once_repaired() {
    let text = Sandbox::copy_of("examples/storage")
        .run("ha-transform check repaired")
        .ok();
    assert_eq!(text, "2 workloads checked: nothing found\n");
}

#[test]
fn capacity_fails_the_drill_until_a_count_is_cut_or_the_floor_lowered() {
    assert_prints("capacity", "drill -c ha.yaml .", 1, "full.txt");
    assert_prints(
        "capacity",
        "drill -c ha.yaml -c temporary-cut.yaml .",
        0,
        "temporary-cut.txt",
    );
    assert_prints(
        "capacity",
        "drill -c ha.yaml -c lower-floor.yaml .",
        0,
        "lower-floor.txt",
    );
    let example = Sandbox::copy_of("examples/capacity");
    example
        .run("ha-transform render -c ha.yaml .")
        .says("warning[over-capacity] DaemonSet backup/backup-agent")
        .ok();
    example
        .run("ha-transform render -c ha.yaml -c temporary-cut.yaml .")
        .says("warning[lone-webhook]")
        .ok();
}
