#![no_main]

use gitops_render::{Stream, TextFile};
use ha_transform::drill::Setup;
use ha_transform::{Policy, Source, Transformer};

// A listing of a running cluster.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let transformer = Transformer::new();
    _ = transformer.drill([Source::new(text)], Setup::new().as_written());
    let listing = Stream::new(TextFile::new("<stdin>", text));
    if let Ok(start) = transformer.starting_policy(&listing, Some(Source::new(text))) {
        let text = start.to_string();
        assert!(text.parse::<Policy>().is_ok(), "this is no policy:\n{text}");
    }
});
