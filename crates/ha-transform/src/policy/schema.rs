//! The JSON Schema of the policy, for the types that cannot derive theirs.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::Policy;
use super::layer::Level;
use super::spec::{Document, RuleLevel, Spec};
use super::structural::make_structural;
use super::toggle::Toggle;
use crate::kube::{Count, IntOrPercent, Quantity};
use crate::report::Rule;

pub(crate) fn of_document() -> Schema {
    for_editors::<Document>()
}

pub(crate) fn of_resource_map() -> Schema {
    for_editors::<super::resource_map::Document>()
}

/// In draft 7, which is the latest that editors' YAML support knows well.
fn for_editors<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07()
        .with_transform(RecursiveTransform(drop_null_default))
        .into_generator()
        .into_root_schema_for::<T>()
}

fn drop_null_default(schema: &mut Schema) {
    if schema
        .get("default")
        .is_some_and(serde_json::Value::is_null)
    {
        schema.remove("default");
    }
}

/// That of the `spec`, in the structural form that a CustomResourceDefinition needs.
impl JsonSchema for Policy {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "HighAvailabilitySpec".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let settings = SchemaSettings::draft07().with(|own| own.inline_subschemas = true);
        let mut schema = settings.into_generator().subschema_for::<Spec>();
        RecursiveTransform(make_structural).transform(&mut schema);
        schema
    }
}

pub(super) fn rules(generator: &mut SchemaGenerator) -> Schema {
    let level = generator.subschema_for::<RuleLevel>();
    let rule = |rule: &Rule| {
        (
            rule.name().to_owned(),
            serde_json::json!({"allOf": [level]}),
        )
    };
    let properties: serde_json::Map<_, _> = Rule::all().iter().map(rule).collect();
    json_schema!({"type": "object", "properties": properties, "additionalProperties": false})
}

impl<T: JsonSchema> JsonSchema for Toggle<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}OrFalse", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<T>(), {"type": "boolean"}]})
    }
}

macro_rules! fixed_schema {
    ($type:ty, $name:literal, $schema:tt) => {
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                $name.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

fixed_schema!(Level, "Level", {"enum": ["soft", "hard", false]});
fixed_schema!(Quantity, "Quantity", {"type": ["number", "string"]});
fixed_schema!(IntOrPercent, "Amount", {"type": ["integer", "string"], "minimum": 0, "pattern": "^[0-9]+%?$"});
fixed_schema!(Count, "Count", {"type": ["integer", "string"], "minimum": 1, "pattern": "^[0-9]+$|\\$"});
