//! A chart that goes wrong is one finding, and the other releases go on.

use pretty_assertions::assert_eq;

use super::*;

/// The message for the chart `own`, after checking that only the release beside it is hardened.
#[track_caller]
fn failure(sandbox: &Sandbox, more: &str) -> String {
    let bad = release("own", "interval: 1h").replace("name: shop", "name: bad");
    let input = format!("{bad}---\n{}", release("plain", "interval: 1h"));
    let output = sandbox.pipe(&input, format!("{PIPE} {more}").trim_end());
    let line = output
        .stderr
        .lines()
        .find(|own| own.starts_with("warning[failed-build] HelmRelease flux/bad"));
    let line = line
        .unwrap_or_else(|| panic!("{}", output.stderr))
        .to_owned();
    let output = output.ok();
    assert_eq!(output.get(..bad.len()), Some(&*bad));
    assert!(output.contains("replicaCount: 2"), "{output}");
    line
}

#[test]
#[ignore = "needs helm"]
fn one_that_fails_has_helms_message() {
    let sandbox = with_chart("", "{{ required \"a licence key is needed\" .Values.key }}");
    assert!(failure(&sandbox, "").contains("a licence key is needed"));
}

#[test]
#[ignore = "needs helm"]
fn one_that_hangs_is_stopped() {
    let endless = "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}";
    assert!(
        failure(&with_chart("", endless), "--build-timeout 5").contains("it was stopped after 5 s")
    );
}

#[test]
#[ignore = "needs helm"]
fn one_that_renders_too_much_is_refused() {
    let bytes = kustomize_krm::Source::MAX_BYTES + 1;
    let large = format!("kind: Note\n# {{{{ repeat {bytes} \"x\" }}}}");
    assert!(failure(&with_chart("", &large), "").contains("larger than the limit"));
}

#[test]
#[ignore = "needs helm"]
fn a_link_out_of_the_repository_is_not_followed() {
    let (outside, sandbox) = (
        Sandbox::new().with("secret", "hush"),
        Sandbox::new().with(".git/HEAD", ""),
    );
    copy_chart(&sandbox, "plain", "deploy");
    std::os::unix::fs::symlink(outside.path("secret"), sandbox.path("deploy/secret")).unwrap();
    assert!(
        message(&sandbox.findings("."), "failed-build")
            .contains("its link `secret` leads out of the repository")
    );
}

#[test]
#[ignore = "needs helm"]
fn a_repeat_runs_helm_only_for_its_version_and_the_cache_shows_no_secret() {
    let logging = "#!/bin/sh\necho \"$1\" >>\"$LOG\"\nexec \"$HELM\" \"$@\"\n";
    let sandbox = with_charts()
        .with("bin/helm", logging)
        .with("in.yaml", release("plain", "values: {image: example/hush}"));
    let run = || {
        let script = format!(
            "chmod +x bin/helm; : >log; HELM=$(command -v helm) LOG=$PWD/log XDG_CACHE_HOME=$PWD/cache PATH=$PWD/bin:$PATH {PIPE} <in.yaml"
        );
        (sandbox.shell(&script).ok(), sandbox.read("log"))
    };
    let ((first, renders), (second, again)) = (run(), run());
    assert!(renders.contains("template"));
    assert_eq!((second, again.as_str()), (first, "version\n"));
    sandbox
        .shell("grep -r -l -e hush -e password cache")
        .exits(1);
}

#[test]
#[ignore = "needs helm"]
fn the_drill_fails_for_a_release_that_does_and_names_a_chart_that_may_lack_values() {
    let sandbox = with_chart("", "{{ fail \"no\" }}");
    let application = argo::with_helm("releaseName: bad").replace("plain", "own");
    let input = format!("{application}---\n{}", release("plain", "interval: 1h"));
    let finished = sandbox
        .pipe(input, "ha-transform drill --charts charts")
        .exits(1);
    assert!(
        finished.stdout.contains("Application shop"),
        "{}",
        finished.stdout
    );
    sandbox
        .run("ha-transform drill charts/own charts/plain")
        .says("not rehearsed: Chart own")
        .ok();
}
