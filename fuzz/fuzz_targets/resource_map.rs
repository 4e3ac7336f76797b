#![no_main]

use ha_transform_fuzz::apply_policy;

// A map, and after `---` the resource that it is tried on.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let (map, resource) = text.split_once("\n---\n").unwrap_or((text, ""));
    apply_policy(map, resource);
});
