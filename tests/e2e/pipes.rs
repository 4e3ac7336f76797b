//! The binary between other programs, and at a terminal.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, budgets, deployment};

#[test]
#[ignore = "needs helm"]
fn helm_template_pipes_through() {
    let sandbox = Sandbox::new()
        .with(
            "chart/Chart.yaml",
            "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
        )
        .with(
            "chart/templates/web.yaml",
            deployment("{{ .Release.Name }}"),
        );
    let rendered = sandbox.run("helm template shop chart").ok();
    let output = sandbox.pipe(rendered, "ha-transform").ok();
    assert!(
        output.starts_with("---\n# Source: chart/templates/web.yaml\n"),
        "{output}"
    );
    assert_eq!(budgets(&output)[0]["metadata"]["name"], "shop");
}

#[test]
#[ignore = "needs git"]
fn git_applies_the_diff_to_give_what_in_place_gives() {
    let [patched, rewritten] = [(); 2].map(|()| Sandbox::copy_of("examples/singleton"));
    patched
        .pipe(
            patched.run("ha-transform render --diff .").ok(),
            "git apply",
        )
        .ok();
    rewritten.run("ha-transform render --in-place .").ok();
    assert_eq!(patched.files(""), rewritten.files(""));
}

#[test]
#[ignore = "needs git"]
fn git_applies_the_diff_however_the_paths_are_given() {
    for (folder, paths, applied_in) in [
        (".", "./app", "."),
        (".", "./app/../app/web.yaml", "."),
        (".", "$PWD/app", "."),
        (".", "file.yaml", "."),
        (".", "folder", "."),
        ("app", ".", "app"),
        ("app", "../app", "app"),
        ("other", "../app", "."),
    ] {
        let sandbox = Sandbox::new().with("app/web.yaml", crate::support::deployment("web"));
        let script = format!(
            "set -eo pipefail; git init --quiet; mkdir other; ln -s app folder; ln -s app/web.yaml file.yaml
             (cd {folder}; ha-transform render --diff {paths}) | (cd {applied_in}; git apply)"
        );
        sandbox.shell(&script).ok();
        assert_eq!(budgets(&sandbox.read("app/web.yaml")).len(), 1, "{paths}");
        assert!(sandbox.path("file.yaml").is_symlink());
    }
}

#[test]
#[ignore = "needs root, or a second group"]
fn in_place_keeps_a_files_group() {
    let sandbox = Sandbox::new().with("web.yaml", crate::support::deployment("web"));
    let script = r#"set -e
        group=$(id -G | tr ' ' '\n' | grep -vx "$(id -g)" | head -1)
        chgrp "${group:=4242}" web.yaml
        ha-transform render --in-place .
        test "$(stat --format %g web.yaml)" = "$group""#;
    sandbox.shell(script).ok();
    assert_eq!(budgets(&sandbox.read("web.yaml")).len(), 1);
}

#[test]
#[ignore = "needs script"]
fn at_a_terminal_with_no_input_it_prints_help_instead_of_waiting() {
    let shown = Sandbox::new()
        .run("script --quiet --return --command ha-transform /dev/null")
        .exits(2)
        .stdout;
    assert!(shown.contains("Usage:"), "{shown}");
}

#[test]
#[ignore = "needs script"]
fn colour_shows_at_a_terminal_unless_no_color_is_set() {
    let sandbox = Sandbox::new().with("web.yaml", deployment("web"));
    for command in ["check", "explain", "render --diff"] {
        sandbox.write("run", format!("ha-transform {command} web.yaml"));
        let has_colour = |variables: &str| {
            let shown = sandbox.pipe("sh run; exit\n", &format!("env -u NO_COLOR -u CI TERM=xterm {variables} script --quiet --command sh /dev/null"));
            assert!(shown.stdout.contains("replicas"), "{}", shown.stdout);
            shown.stdout.contains("\x1b[0m")
        };
        assert!(has_colour("A=1") && !has_colour("NO_COLOR=1"), "{command}");
    }
}
