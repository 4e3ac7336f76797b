//! The cache of renders.

use std::os::unix::fs::PermissionsExt;

use pretty_assertions::assert_eq;

use super::overlays;
use crate::support::Sandbox;

/// Runs `check`, and gives how many builds the real kustomize was asked for.
fn builds_for(sandbox: &Sandbox, home: &Sandbox, flags: &str) -> usize {
    let home = home.path("").display().to_string();
    let script = format!(
        r#"real=$(command -v kustomize); : >{home}/calls
        printf '#!/bin/sh\necho $1 >>{home}/calls\n[ $1 != version ] || cat {home}/version\nexec %s "$@"\n' "$real" >{home}/kustomize
        chmod +x {home}/kustomize
        XDG_CACHE_HOME={home}/cache PATH={home}:$PATH ha-transform check {flags} a b >&2
        grep -c build {home}/calls"#
    );
    sandbox.shell(&script).stdout.trim().parse().unwrap()
}

#[test]
#[ignore = "needs kustomize"]
fn a_root_is_built_again_only_if_an_input_or_the_program_has_changed() {
    let sandbox =
        overlays("configMapGenerator: [{name: a, files: [data.txt]}]").with("b/data.txt", "1");
    let home = Sandbox::new().with("version", "");
    assert_eq!(builds_for(&sandbox, &home, "--no-cache"), 2);
    assert!(!home.path("cache").exists());
    assert_eq!([(); 2].map(|()| builds_for(&sandbox, &home, "")), [2, 0]);
    assert_eq!(builds_for(&sandbox, &home, "--no-cache"), 2);
    sandbox.write("b/data.txt", "2");
    assert_eq!(builds_for(&sandbox, &home, ""), 1);
    home.write("version", "next");
    assert_eq!(builds_for(&sandbox, &home, ""), 2);
}

#[test]
#[ignore = "needs kustomize"]
fn it_is_the_users_alone_and_has_no_secrets_data() {
    let encrypted = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: 'ENC[hunter3]'}, sops: {mac: a}}";
    let sandbox = overlays("secretGenerator: [{name: a, literals: [password=hunter2]}]")
        .with("a/secret.yaml", encrypted);
    sandbox.edit(
        "a/kustomization.yaml",
        "- ../base",
        "- ../base\n- secret.yaml",
    );
    let home = Sandbox::new().with("version", "");
    assert_eq!([(); 2].map(|()| builds_for(&sandbox, &home, "")), [2, 1]);

    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    let folder = home.path("cache/ha-transform/renders");
    let entries: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|own| own.unwrap().path())
        .collect();
    assert_eq!(
        (entries.len(), mode(&folder), mode(&entries[0])),
        (1, 0o700, 0o600)
    );
    let bytes = std::fs::read(&entries[0]).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    assert!(
        !text.contains("kind: Secret") && !text.contains("hunter"),
        "{text}"
    );
}

#[test]
#[ignore = "needs kustomize and script"]
fn only_a_terminal_sees_progress() {
    let sandbox = overlays("");
    let on_terminal = sandbox
        .shell("TERM=xterm script --quiet --command 'ha-transform explain --no-cache b' /dev/null");
    assert!(
        on_terminal.stdout.contains("0 rendered; rendering b"),
        "{}",
        on_terminal.stdout
    );
    assert!(
        !sandbox
            .run("ha-transform explain --no-cache b")
            .stderr
            .contains("rendering")
    );
}
