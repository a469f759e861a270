//! The page of one query.

use super::{Page, history};
use crate::device_tests::DeviceTest;
use std::collections::HashSet;
use std::sync::Arc;
use ur_conform_expectations::rules::{self, Input, Rule};
use ur_conform_expectations::{Kind, Query, Release, Table, Type, Unit, native};

/// The query `name` as `table` has it, or else the newest release that does.
pub(super) fn newest(name: &str, table: &Table) -> Option<(Query, String)> {
    let from = |table: &Table| Some((table.find(name)?.clone(), history::title(table)));
    from(table)
        .or_else(|| Release::ALL.iter().rev().find_map(|release| from(&Table::builtin(*release))))
}

pub(super) fn page(name: &str, table: &Table) -> Option<Page> {
    let (query, source) = newest(name, table)?;
    let mut page = Page::new(&query.symbol);
    let lacking =
        table.find(name).is_none().then(|| format!("; {} lacks this query", history::title(table)));
    page.add("spec", [source + &lacking.unwrap_or_default()]);
    page.add(
        "number",
        [format!("{} in {}", history::number(query.number), query.getter.function())],
    );
    page.add("type", [&*query.ty.name]);
    page.add("size", [size(&query)]);
    page.add("unit", query.unit.and_then(Unit::name));
    let mut parts = Vec::new();
    describe(&query.ty, "", &mut HashSet::new(), &mut parts);
    page.add("holds", parts);
    page.add("family", [query.family]);
    page.add("marks", marks(&query));
    page.add("releases", history::lines(name, table));

    let reads =
        |input: &Input| matches!(input, Input::Own(read) | Input::Parent(read) if *read == name);
    let rules = Vec::from_iter(rules::all().filter(|rule| rule.inputs().iter().any(reads)));
    let alike = rules.chunk_by(|a, b| (a.statement, a.severity) == (b.statement, b.severity));
    let paragraph = |alike: &[&Rule]| {
        let names = Vec::from_iter(alike.iter().map(|rule| rule.name)).join(", ");
        [format!("{names} ({})", alike[0].severity), format!("  {}", alike[0].statement)]
    };
    page.add("rules", alike.flat_map(paragraph));
    let tests = DeviceTest::all().filter(|test| test.queries().any(|query| query == name));
    page.add(
        "tried by",
        tests.flat_map(|found| [found.name.clone(), format!("  {}", found.statement)]),
    );
    page.add("native", native::describe(name));
    Some(page)
}

fn bytes(count: usize) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

fn size(query: &Query) -> String {
    let least = if query.may_be_empty { "there may be none" } else { "there is at least one" };
    match (query.ty.size(), &*query.ty.kind) {
        (Some(size), _) => bytes(size),
        (None, Kind::Text) => "the text and its closing NUL".into(),
        (None, _) => format!("{} for each element; {least}", bytes(query.ty.stride())),
    }
}

fn marks(query: &Query) -> Vec<&'static str> {
    let all = [
        (query.optional, "optional: it may answer UNSUPPORTED_ENUMERATION"),
        (
            query.deprecated,
            "deprecated: it may answer UNSUPPORTED_ENUMERATION or INVALID_ENUMERATION",
        ),
        (query.experimental, "experimental: to be unsupported is a warning at most"),
        (!query.optional && !query.deprecated && !query.experimental, "required"),
        (query.live, "live: its value may change between two calls"),
    ];
    all.into_iter().filter_map(|(has, mark)| has.then_some(mark)).collect()
}

/// Adds the constants and fields of `ty` to `lines`. Each type is spelled out once.
fn describe(ty: &Type, indent: &str, seen: &mut HashSet<*const Kind>, lines: &mut Vec<String>) {
    match &*ty.kind {
        _ if !seen.insert(Arc::as_ptr(&ty.kind)) => {}
        Kind::Array { element, .. } => describe(element, indent, seen, lines),
        Kind::Enum(constants) => {
            lines.extend(
                constants
                    .iter()
                    .map(|c| format!("{indent}{} = {}", c.name, history::number(c.value))),
            );
        }
        Kind::Flags(bits) => {
            lines.extend(bits.iter().map(|bit| format!("{indent}{} = {:#x}", bit.name, bit.value)))
        }
        Kind::Record { fields, .. } => {
            for field in fields {
                let tag =
                    field.tag.as_ref().map(|tag| format!(", as {tag} says")).unwrap_or_default();
                lines.push(format!(
                    "{indent}{}: {} at byte {}{tag}",
                    field.name, field.ty.name, field.offset
                ));
                describe(&field.ty, &format!("{indent}  "), seen, lines);
            }
        }
        _ => {}
    }
}
