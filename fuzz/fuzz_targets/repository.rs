#![no_main]

use std::fs;

use gitops_render::{Checkout, Options};
use ha_transform::{Transformer, Writing};

/// The input is these files in turn, with a line of `===` between two.
const FILES: [&str; 5] = [
    "clusters/prod/apps.yaml",
    "apps/web/web.yaml",
    "apps/web/kustomization.yaml",
    ".git/config",
    ".gitattributes",
];

// Flux's substitution, Argo CD's templates and the allow-list. Run it with no kustomize on the `PATH`.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let top = tempfile::tempdir().expect("a folder can be made");
    for (name, text) in FILES.iter().zip(text.split("\n===\n")) {
        let path = top.path().join(name);
        fs::create_dir_all(path.parent().expect("it is in the folder")).expect("it can be made");
        fs::write(path, text).expect("it can be written");
    }
    if let Ok(checkout) = Checkout::open(&[top.path().to_owned()], &Options::default()) {
        _ = Transformer::new().transform_repository(&checkout, Writing::InPlace);
    }
});
