//! Answers that are known, because the suite made the object.

use super::glimpse;
use crate::model::{GetterCall, Observation, Record};
use ur_conform_expectations::objects::Expected;
use ur_conform_expectations::{Check, Query, Value, Violation, objects};

/// The check that holds an answer to `known`.
pub(super) fn check(known: &Expected) -> Check {
    if matches!(known, Expected::Handles(_)) { Check::Handle } else { Check::Rule }
}

pub(super) fn judge(
    query: &Query,
    known: &Expected,
    read: &Observation,
    value: &Value,
    record: &Record,
) -> Option<Violation> {
    let basis = objects::basis(&query.name);
    let is_larger = matches!(known, Expected::Numbers(numbers)
        if value.number() > numbers.first().map(|number| (*number).into()));
    let severity = if is_larger { basis.if_larger } else { basis.severity };
    Some(compare(query, known, read, value, record)?.at(severity).citing(basis.clause))
}

fn compare(
    query: &Query,
    known: &Expected,
    read: &Observation,
    value: &Value,
    record: &Record,
) -> Option<Violation> {
    let number = value.number();
    let is = |wanted: &u64| number == Some((*wanted).into());
    let text = if let Value::Text(text) = value { text.as_str() } else { "" };
    let list = |numbers: &[u64], joint: &str| {
        numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(joint)
    };
    let mut got = value.token();
    let (holds, expected) = match known {
        Expected::Numbers(numbers) => (got == list(numbers, ","), list(numbers, ",")),
        Expected::AtLeast(least) => {
            let items =
                if let Value::List(items) = value { items } else { std::slice::from_ref(value) };
            let enough = |item: &Value| item.number() >= Some((*least).into());
            (items.iter().all(enough), format!("at least {least}"))
        }
        Expected::OneOf(numbers) => (numbers.iter().any(is), list(numbers, " or ")),
        Expected::Text(wanted) => (text == wanted, format!("{wanted:?}")),
        Expected::Contains(part) => (text.contains(part), format!("text that holds {part:?}")),
        Expected::Bytes(wanted) => {
            let bytes = read.bytes(read.size.unwrap_or(read.lent));
            got = bytes.len().to_string();
            let violation = Violation::error(
                Check::Rule,
                read.call.name(),
                format!("the {} bytes that it was made with", wanted.len()),
                got,
            );
            return (bytes != *wanted).then(|| violation.because(glimpse(&bytes)));
        }
        Expected::Handles(names) => {
            got = if read.handles.is_empty() { "none".into() } else { read.handles.join(",") };
            (read.handles == *names, names.join(","))
        }
        Expected::Fields(fields) => {
            let Value::Record(members) = value else { return None };
            let member = |name: &str| members.iter().find(|member| member.0 == name)?.1.number();
            let (name, wanted) = fields.iter().find(|(name, wanted)| {
                member(name).is_some_and(|found| found != (*wanted).into())
            })?;
            got = member(name)?.to_string();
            (false, format!("{wanted} in {name}"))
        }
        Expected::Counted => return counted(query, number?, record),
        Expected::Refused(_) => return None,
    };
    let detail = match (known, value) {
        (Expected::Handles(_), _) | (_, Value::Int(_) | Value::Text(_) | Value::Record(_)) => {
            "known from how the object was made".into()
        }
        _ => format!("it says {value}; the right answer is known from how the object was made"),
    };
    (!holds)
        .then(|| Violation::error(check(known), read.call.name(), expected, got).because(detail))
}

/// The token is the change, since the count itself depends on what else has been made.
fn counted(query: &Query, count: i128, record: &Record) -> Option<Violation> {
    if count < 1 {
        return Some(Violation::error(
            Check::Rule,
            GetterCall::Read.name(),
            "at least 1 reference to a live object",
            count,
        ));
    }
    let after = |call| {
        query
            .ty
            .decode(&record.saw(call).filter(|read| read.succeeded())?.bytes(query.ty.stride()))?
            .number()
    };
    let (before, retained, released) = (
        after(GetterCall::ReadLargerNoSize)?,
        after(GetterCall::Retained)?,
        after(GetterCall::Released)?,
    );
    let violation = if retained <= before {
        Violation::error(
            Check::Rule,
            GetterCall::Retained.name(),
            "a rise of the count",
            retained - before,
        )
    } else if released >= retained {
        Violation::error(
            Check::Rule,
            GetterCall::Released.name(),
            "a fall of the count",
            released - retained,
        )
    } else {
        return None;
    };
    Some(violation.because(format!(
        "{before} at first, {retained} after a retain, {released} after a release"
    )))
}
