#![no_main]

use ha_transform::{Baseline, Source, Transformer};
use ha_transform_fuzz::{WEB, quoted};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(baseline) = Baseline::from_source(Source::new(text)) {
        let again = Baseline::from_source(Source::new(baseline.to_string()));
        assert_eq!(again.expect("what it prints parses"), baseline);
    }
    // Any name must come back as it was written.
    let name = text.lines().next().unwrap_or_default();
    let named = WEB.replacen("name: web", &format!("name: {}", quoted(name)), 1);
    if let Ok(mut review) = Transformer::new().review([Source::new(named)]) {
        let written = Baseline::of(&review).to_string();
        let baseline = Baseline::from_source(Source::new(written)).expect("what it prints parses");
        assert_eq!(baseline.apply(&mut review).unneeded, 0);
        assert!(!review.failed, "its own baseline accepts a review");
    }
});
