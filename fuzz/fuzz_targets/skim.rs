#![no_main]

use kustomize_krm::{Manifests, Source};

// With debug assertions on, the parser checks every text that is skimmed.
libfuzzer_sys::fuzz_target!(|text: &str| drop(Manifests::parse([Source::new(text)])));
