//! The binary as a plugin of kubectl.

use pretty_assertions::assert_eq;

use crate::support::{BINARY, Sandbox, budgets, deployment};

#[test]
#[ignore = "needs kubectl"]
fn kubectl_passes_on_the_plugins_input_output_and_exit_code() {
    let sandbox = Sandbox::new().with("web.yaml", deployment("web"));
    std::os::unix::fs::symlink(BINARY, sandbox.path("kubectl-ha")).unwrap();
    let plugin =
        |arguments: &str| sandbox.shell(&format!("PATH=$PWD:$PATH kubectl ha {arguments}"));

    // kubectl also exits 1 when it finds no plugin.
    let report = plugin("check web.yaml").exits(1).stdout;
    assert!(report.contains("too-few-replicas"), "{report}");
    plugin("check absent.yaml").exits(2).says("absent.yaml");

    let hardened = plugin("< web.yaml").ok();
    assert_eq!(budgets(&hardened).len(), 1);
    sandbox.write("web.yaml", hardened);
    plugin("check web.yaml").ok();
}
