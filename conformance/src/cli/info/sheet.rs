//! What is shown of one device, in either form.

use super::{features, units};
use crate::judge::Reading;
use crate::judge::{DeviceResult, TestResult};
use crate::model::{Device, Finding, Verdict};
use serde::Serialize;
use serde_json::{Value as Json, json};
use ur_conform_expectations::{Check, Query, Severity, Value};

#[derive(Debug, Serialize)]
pub(super) struct Sheet {
    #[serde(flatten)]
    pub device: Device,
    /// None if only some queries were asked, since a short list would then mislead.
    pub features: Option<Vec<&'static str>>,
    /// By family.
    pub properties: Vec<Property>,
}

#[derive(Debug, Serialize)]
pub(super) struct Property {
    /// As in a test's id.
    pub name: String,
    pub query: String,
    pub family: &'static str,
    pub status: Status,
    /// In `unit`, unscaled. A query that failed may have one all the same.
    pub value: Json,
    pub unit: Option<&'static str>,
    /// The value, for people.
    pub text: Option<String>,
    /// What went wrong, or why it was not asked.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Ok,
    Unsupported,
    /// It returned an error, or an answer that breaks the contract.
    Failed,
    Crashed,
    TimedOut,
    NotAsked,
}

impl Sheet {
    /// `whole` says that every device query was asked.
    pub fn of(device: &DeviceResult, whole: bool) -> Self {
        let queries = || {
            let row = |result: &TestResult| result.query.map(|at| &device.table.queries[at]);
            device.tests.iter().filter_map(move |result| Some((row(result)?, result)))
        };
        let value = |name: &str| queries().find(|(query, _)| query.name == name)?.1.reading.value();
        Self {
            device: device.device.clone(),
            features: whole.then(|| features::supported(&value)),
            properties: queries().map(|(query, result)| Property::of(query, result)).collect(),
        }
    }
}

impl Property {
    fn of(query: &Query, TestResult { test, reading, .. }: &TestResult) -> Self {
        let errors = || test.findings.iter().filter(|finding| finding.severity == Severity::Error);
        let first = |check| errors().find(|finding| finding.check == check);
        let (status, reason) = if let Some(crash) = first(Check::Crash) {
            (Status::Crashed, Some(crash.got.clone()))
        } else if first(Check::Timeout).is_some() {
            (Status::TimedOut, None)
        } else if test.verdict == Verdict::Blocked {
            (Status::NotAsked, test.reason.clone())
        } else if *reading == Reading::Unsupported {
            (Status::Unsupported, None)
        } else {
            // A wrong error for a short buffer, say, takes nothing from the value that was read.
            let spoils = errors().next().filter(|_| reading.is_failure());
            spoils.map_or((Status::Ok, None), |finding| (Status::Failed, Some(brief(finding))))
        };
        // An address means nothing outside the worker, so a handle goes by its object's name.
        let handles = test.answer.as_ref().map(|answer| &answer.handles[..]).unwrap_or_default();
        let shown = reading.value().map(|value| match (value, handles) {
            (Value::Pointer(_), [name]) => (json!(name), name.clone()),
            (Value::List(_), [_, ..]) => (json!(handles), handles.join(", ")),
            _ => {
                let text = units::show(value, query.unit);
                (
                    if units::is_identifier(value, query.unit) {
                        json!(text)
                    } else {
                        plain(value)
                    },
                    text,
                )
            }
        });
        let (value, text) = shown.unzip();
        Self {
            name: query.label().into(),
            query: query.symbol.clone(),
            family: query.family,
            status,
            value: value.unwrap_or_default(),
            unit: query.unit.and_then(|unit| unit.name()),
            text,
            reason,
        }
    }
}

fn brief(Finding { check, expected, got, .. }: &Finding) -> String {
    match check {
        Check::Supported => got.clone(),
        _ => format!("{check}: expected {expected}, got {got}"),
    }
}

fn plain(value: &Value) -> Json {
    match value {
        Value::Bool(value) => json!(value),
        Value::Int(number) => json!(number),
        Value::Float(number) => json!(number),
        Value::Enum { raw, name } => name.as_ref().map_or(json!(raw), |name| json!(name)),
        Value::Flags { names, .. } => json!(names),
        Value::Pointer(address) => json!(if *address == 0 { "null" } else { "unknown" }),
        Value::Text(text) => json!(text),
        Value::List(items) => items.iter().map(plain).collect(),
        Value::Record(fields) => {
            fields.iter().map(|(name, value)| (name.clone(), plain(value))).collect()
        }
    }
}
