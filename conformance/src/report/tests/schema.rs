//! The JSON Schemas under `docs/`, held against the types and against files.

use super::fixture;
use crate::model::Report;
use crate::report::{Matrix, json};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// A schema in the few keywords that ours use.
pub(crate) struct Schema(pub Value);

impl Schema {
    fn path(name: &str) -> String {
        format!("{}/../docs/{name}.schema.json", env!("CARGO_MANIFEST_DIR"))
    }

    pub fn open(name: &str) -> Self {
        Self(serde_json::from_str(&std::fs::read_to_string(Self::path(name)).unwrap()).unwrap())
    }

    /// The names of the properties of the object at `pointer`.
    pub fn properties(&self, pointer: &str) -> BTreeSet<&str> {
        let properties = self.0.pointer(pointer).unwrap()["properties"].as_object().unwrap();
        properties.keys().map(String::as_str).collect()
    }

    pub fn accepts(&self, value: &Value) -> bool {
        self.holds(&self.0, value)
    }

    fn holds(&self, schema: &Value, value: &Value) -> bool {
        let kind = match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "integer",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        let Some(keywords) = schema.as_object() else { return *schema != false };
        let fields = || value.as_object().into_iter().flatten();
        keywords.iter().all(|(keyword, rule)| {
            let mut listed = rule.as_array().into_iter().flatten();
            match keyword.as_str() {
                "$schema" | "title" | "description" | "definitions" | "default" | "format" => true,
                "minimum" => value.as_i64().is_none_or(|number| Some(number) >= rule.as_i64()),
                "const" => rule == value,
                "allOf" => listed.all(|schema| self.holds(schema, value)),
                "$ref" => self.holds(self.0.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value),
                "type" => rule == kind || listed.any(|allowed| allowed == kind),
                "enum" => listed.any(|allowed| allowed == value),
                "anyOf" | "oneOf" => listed.any(|schema| self.holds(schema, value)),
                "items" => value.as_array().into_iter().flatten().all(|v| self.holds(rule, v)),
                "required" => listed.all(|name| value.get(name.as_str().unwrap()).is_some()),
                "properties" => fields().all(|(name, v)| self.holds(&rule[name], v)),
                "additionalProperties" => fields().all(|(name, v)| {
                    schema["properties"].get(name).is_some() || self.holds(rule, v)
                }),
                other => panic!("the keyword {other} is not understood"),
            }
        })
    }
}

/// The file's schema: that of the types, and what the writer adds to them.
fn generated() -> Value {
    let mut schema =
        json!(SchemaSettings::draft07().into_generator().into_root_schema_for::<Report>());
    schema["title"] = json!("A report of ur-conform");
    schema["description"] =
        json!("Format 1. Later releases may add fields; none is renamed or removed.");
    let part = |schema: schemars::Schema| {
        let mut part = json!(schema);
        let kept = ["type", "description", "properties", "required"];
        part.as_object_mut().unwrap().retain(|key, _| kept.contains(&&**key));
        part
    };
    let generator = || SchemaSettings::draft07().into_generator();
    schema["definitions"]["Test"] = part(generator().into_root_schema_for::<json::Hosted>());
    let cause = part(generator().into_root_schema_for::<json::Cause>());
    schema["properties"]["causes"] =
        json!({"description": "The worst first.", "type": "array", "items": cause});
    let reason = part(generator().into_root_schema_for::<json::Reason>());
    let about = "For each device, by kind, the commonest first.";
    schema["properties"]["untested"] =
        json!({"description": about, "type": "array", "items": reason});
    for list in ["devices", "tests"] {
        schema["properties"][list].as_object_mut().unwrap().remove("writeOnly");
    }
    schema
}

#[test]
fn the_schema_is_that_of_the_types() {
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(Schema::path("report"), format!("{:#}\n", generated())).unwrap();
    }
    let same = Schema::open("report").0 == generated();
    assert!(
        same,
        "docs/report.schema.json is out of date: UPDATE_SCHEMA=1 cargo test --lib schema"
    );
}

#[test]
fn the_schema_accepts_reports_and_refuses_damaged_ones() {
    let schema = Schema(generated());
    for name in ["minimal.json", "full.json"] {
        let mut saved: Value =
            serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap();
        let mut written = Vec::new();
        json::write(&Matrix::of(&Report::open(&fixture(name)).unwrap()), &mut written).unwrap();
        assert!(
            schema.accepts(&saved) && schema.accepts(&serde_json::from_slice(&written).unwrap()),
            "{name}"
        );
        saved["tests"][0]["findings"][0]["got"] = json!(4);
        assert!(!schema.accepts(&saved), "{name}");
    }
}
