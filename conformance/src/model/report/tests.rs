//! For the schema: the report's types that belong to other crates.

#![allow(dead_code, reason = "only their shapes are used")]

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use std::borrow::Cow;
use ur_conform_adapters::libraries::LoadedLibrary;

pub(in crate::model) struct Check;

impl JsonSchema for Check {
    fn schema_name() -> Cow<'static, str> {
        "Check".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"description": "See checks.md.", "enum": ur_conform_expectations::Check::ALL})
    }
}

/// A warning fails a run only under `--strict`.
#[derive(JsonSchema)]
#[schemars(rename_all = "snake_case")]
pub(in crate::model) enum Severity {
    Warning,
    Error,
}

/// A file whose code was loaded.
#[derive(JsonSchema)]
pub(in crate::model) struct Library {
    /// `loader`, `adapter`, `driver` or `dependency`.
    role: String,
    /// Absolute, with every link followed.
    path: String,
    /// Its GNU build id in hex, if it has one.
    build_id: Option<String>,
}

/// Stops compiling when the real type gains a field.
impl From<LoadedLibrary> for Library {
    fn from(LoadedLibrary { role, path, build_id }: LoadedLibrary) -> Self {
        Self { role: format!("{role:?}"), path, build_id }
    }
}
