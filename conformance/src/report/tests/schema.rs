//! The JSON Schemas under `docs/`, held against the types and against files.

use super::fixture;
use crate::report::describe::VERDICTS;
use crate::report::{
    Answer, Citation, Device, Finding, Fleet, Member, Report, Selection, Test, json,
};
use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use ur_conform_adapters::libraries::LoadedLibrary;
use ur_conform_expectations::Check;

/// A schema in the few keywords that ours use.
pub(crate) struct Schema(pub Value);

impl Schema {
    pub fn open(name: &str) -> Self {
        let path = format!("{}/../docs/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
        Self(serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap())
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
                "$schema" | "title" | "description" | "definitions" => true,
                "$ref" => self.holds(self.0.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value),
                "type" => rule == kind || listed.any(|allowed| allowed == kind),
                "enum" => listed.any(|allowed| allowed == value),
                "anyOf" => listed.any(|schema| self.holds(schema, value)),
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

/// The names that serde has for the fields of `T`.
fn fields<T: DeserializeOwned>() -> BTreeSet<&'static str> {
    struct Names<'a>(&'a mut BTreeSet<&'static str>);
    impl<'de> Deserializer<'de> for Names<'_> {
        type Error = serde::de::value::Error;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(serde::de::Error::custom("only the names are wanted"))
        }

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &str,
            names: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            self.0.extend(names);
            self.deserialize_any(visitor)
        }

        forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
            unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }
    let mut names = BTreeSet::new();
    let _ = T::deserialize(Names(&mut names));
    names
}

#[test]
fn the_schema_has_every_field_and_no_other() {
    let schema = Schema::open("report");
    for (pointer, fields) in [
        ("", fields::<Report>()),
        ("/properties/selection", fields::<Selection>()),
        ("/definitions/library", fields::<LoadedLibrary>()),
        ("/definitions/device", fields::<Device>()),
        ("/definitions/member", fields::<Member>()),
        ("/definitions/test", &fields::<Test>() | &["hosts"].into()),
        ("/definitions/answer", fields::<Answer>()),
        ("/definitions/finding", fields::<Finding>()),
        ("/definitions/exemption", fields::<Citation>()),
    ] {
        assert_eq!(schema.properties(pointer), fields, "docs/report.schema.json#{pointer}");
    }
    let definitions = &schema.0["definitions"];
    assert_eq!(definitions["check"]["enum"], json!(Check::ALL));
    assert_eq!(definitions["test"]["properties"]["verdict"]["enum"], json!(VERDICTS));
}

#[test]
fn the_schema_accepts_reports_and_refuses_damaged_ones() {
    let schema = Schema::open("report");
    let mut fleet = Fleet::default();
    for name in ["minimal.json", "full.json"] {
        let mut saved: Value =
            serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap();
        let report = Report::open(&fixture(name)).unwrap();
        assert!(schema.accepts(&saved) && schema.accepts(&json!(report)), "{name}");
        saved["tests"][0]["findings"][0]["got"] = json!(4);
        assert!(!schema.accepts(&saved), "{name}");
        fleet.add(name, &report);
    }
    let mut merged = Vec::new();
    json::write_matrix(&fleet.finish().0, &mut merged).unwrap();
    assert!(schema.accepts(&serde_json::from_slice(&merged).unwrap()));
}
