//! The policy's schema, with the summary of each rule for editors to show.

use crate::policy::{Policy, schema};
use crate::report::Rule;

impl Policy {
    /// The JSON Schema of a `HighAvailability` document, for editors and validators.
    pub fn json_schema() -> String {
        let mut schema = schema::of_document().to_value();
        for rule in Rule::all() {
            schema["definitions"]["Spec"]["properties"]["rules"]["properties"][rule.name()]["description"] =
                rule.summary().into();
        }
        format!("{schema:#}\n")
    }

    /// The JSON Schema of a `ResourceMap` document.
    pub fn resource_map_schema() -> String {
        format!("{:#}\n", schema::of_resource_map().to_value())
    }
}
