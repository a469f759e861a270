//! From one table to its entry.

use super::field::Field;
use super::pieces::Piece;
use super::problem::Mistake;
use crate::known_failures::entry::{Entry, token};
use crate::known_failures::range::Range;
use crate::known_failures::scope::{Scope, uuid_digits};
use crate::model::Citation;
use crate::text::{clipped, nearest};
use crate::vocabulary::{Vocabulary, key};
use std::ops::Range as Span;
use toml::de::DeTable;
use ur_conform_expectations::names::fold;
use ur_conform_expectations::{Check, Getter, Kind, Query, Release, Severity, Table};
use wildmatch::WildMatch;

/// Every key of an entry.
pub(crate) const KEYS: &[&str] = &[
    "query",
    "check",
    "reason",
    "got",
    "call",
    "severity",
    "device",
    "platform",
    "device_id",
    "uuid",
    "sub_device",
    "driver",
    "spec",
    "answers",
    "env",
    "blame",
    "ticket",
    "expires",
    "flaky",
    "skip",
];

/// The values of `blame`.
pub(crate) const BLAMES: &[&str] = &["driver", "adapter", "spec", "suite", "environment"];

/// An entry's values by the proper names of their keys.
struct Fields<'a>(Vec<Field<'a>>);

impl<'a> Fields<'a> {
    fn of(table: &'a DeTable<'a>) -> Result<Self, Mistake> {
        let mut fields = Self(Vec::with_capacity(table.len()));
        for (name, value) in table {
            let (at, folded) = (name.span().start, fold(name.get_ref()));
            let Some(&key) = KEYS.iter().find(|&&key| key == folded) else {
                let fault = Mistake::unknown(at, "key", name.get_ref(), KEYS);
                return Err(if folded == "format" {
                    fault.hint("it goes above the entries")
                } else {
                    fault
                });
            };
            if fields.get(key).is_some() {
                return Err(Mistake::new(at, format!("`{key}` is given twice")));
            }
            fields.0.push(Field { key, value });
        }
        Ok(fields)
    }

    fn get(&self, key: &str) -> Option<Field<'a>> {
        self.0.iter().copied().find(|field| field.key == key)
    }

    fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(Field<'a>) -> Result<T, Mistake>,
    ) -> Result<Option<T>, Mistake> {
        self.get(key).map(read).transpose()
    }
}

pub(super) fn entry(
    backend: &str,
    header: Span<usize>,
    table: &DeTable,
    &Piece { lines, start, vocabulary }: &Piece,
) -> Result<Entry, Mistake> {
    let fields = Fields::of(table)?;
    let required = |key| {
        fields
            .get(key)
            .ok_or_else(|| Mistake::new(header.start, format!("the entry has no `{key}`")))
    };
    let got = fields.read("got", Field::text)?.map(|got| token(&got));
    let skip = fields.read("skip", Field::boolean)?.unwrap_or_default();
    let blame = fields.read("blame", |field| field.one_of(BLAMES))?;

    let query = required("query")?;
    let names = query.items()?;
    let queries = match names[..] {
        [only] if only.text()? == "*" => None,
        _ => Some(names.iter().map(|&name| test(name, vocabulary)).collect::<Result<_, _>>()?),
    };
    if queries.is_none() && skip {
        return Err(query.fault("\"*\" cannot be skipped").hint("name the queries to leave out"));
    }
    if queries.is_none() && got.is_none() {
        return Err(query
            .fault("\"*\" needs `got`, or it would hide every finding of its check")
            .hint("pin the wrong answer, as in got = \"INVALID_VALUE\""));
    }
    let checks = match fields.get("check") {
        None if skip => Vec::new(),
        _ => required("check")?.items()?,
    };
    let calls = fields.read("call", Field::items)?.unwrap_or_default();

    let end = fields.0.iter().map(|field| field.end()).fold(header.end, usize::max);
    let moved = |span: Span<usize>| start + span.start..start + span.end;
    let slip = |field: &Field| match field.key {
        "call" | "device" | "platform" | "ticket" => field.slip(None),
        "got" => field.slip(Some(&lines.text[moved(field.span())])),
        _ => None,
    };
    Ok(Entry {
        backend: backend.to_owned(),
        queries,
        checks: checks.iter().map(|field| field.one_of(Check::ALL)).collect::<Result<_, _>>()?,
        got,
        calls: calls.iter().map(|call| Ok(call.name()?.into())).collect::<Result<_, _>>()?,
        severity: fields.read("severity", |f| f.one_of(&[Severity::Error, Severity::Warning]))?,
        scope: scope(&fields, vocabulary)?,
        expires: fields.read("expires", Field::date)?,
        skip,
        citation: Citation {
            flaky: fields.read("flaky", Field::boolean)?.unwrap_or_default(),
            file: lines.file.to_owned(),
            line: lines.number(start + header.start),
            reason: required("reason")?.text()?.replace("\r\n", "\n"),
            ticket: fields.read("ticket", Field::text)?.filter(|t| !t.is_empty()).map(Into::into),
            blame: blame.map(Into::into),
        },
        span: moved(header.start..end),
        slips: fields.0.iter().filter_map(slip).map(|fault| fault.moved(start)).collect(),
    })
}

fn scope(fields: &Fields, vocabulary: &Vocabulary) -> Result<Scope, Mistake> {
    let range = |key, places, example| fields.read(key, |field| field.range(places, example));
    let pairs = |key, example| {
        fields.read(key, |field| field.pairs(example)).map(Option::unwrap_or_default)
    };
    let uuids = fields.read("uuid", Field::items)?.unwrap_or_default();
    let answers = pairs("answers", "{ DOUBLE_FP_CONFIG = 0 }")?.into_iter();
    let answers = answers.map(|(name, field)| answer(name, field, vocabulary));
    let env = pairs("env", "{ ZE_FLAT_DEVICE_HIERARCHY = \"FLAT\" }")?.into_iter();
    Ok(Scope {
        name: fields.read("device", Field::pattern)?,
        platform: fields.read("platform", Field::pattern)?,
        device_id: fields.read("device_id", |field| field.number("0xff20"))?,
        uuids: uuids.into_iter().map(uuid).collect::<Result<_, _>>()?,
        sub_device: fields.read("sub_device", Field::boolean)?,
        driver: range("driver", usize::MAX, ">=1.3, <1.4")?.unwrap_or_default(),
        spec: range("spec", 2, ">=2025.0, <2026.1")?.unwrap_or_default(),
        answers: answers.collect::<Result<_, _>>()?,
        env: env.map(variable).collect::<Result<_, _>>()?,
    })
}

fn uuid(field: Field) -> Result<String, Mistake> {
    let typed = field.name()?;
    uuid_digits(&typed).ok_or_else(|| {
        field.fault(format!("`{}` is not a UUID", clipped(&typed))).hint("a UUID has 32 hex digits")
    })
}

/// Only a device's own queries can be asked before its tests begin.
fn answer(name: &str, field: Field, vocabulary: &Vocabulary) -> Result<(String, Range), Mistake> {
    let query = key(name);
    let table = Table::builtin(Release::LATEST);
    let is_number = |query: &Query| {
        query.getter == Getter::Device
            && matches!(
                *query.ty.kind,
                Kind::Bool | Kind::Int { .. } | Kind::Enum(_) | Kind::Flags(_)
            )
    };
    let known = table.position(&query).map(|position| is_number(&table.queries[position]));
    if !known.unwrap_or(vocabulary.tests().contains(&query)) {
        let fault = field.fault(format!("`{}` is no device query for a number", clipped(name)));
        let numbers = table.queries.iter().filter(|query| is_number(query));
        let near = nearest(name, numbers.map(|query| query.name.as_str()));
        return Err(Mistake { hint: near.map(|near| format!("did you mean `{near}`?")), ..fault });
    }
    let hint = format!("for example, answers = {{ {query} = \">=2\" }}");
    Ok((query, field.range(1, "").map_err(|fault| fault.hint(hint))?))
}

fn variable((name, field): (&str, Field)) -> Result<(String, Option<WildMatch>), Mistake> {
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_graphic() && c != '=') {
        return Err(field.fault(format!("`{}` is not a variable's name", clipped(name))));
    }
    let pattern = match (field.value.get_ref().as_bool(), field.slip(None)) {
        (Some(set), _) => set.then(|| WildMatch::new_case_insensitive("*")),
        (None, Some(slip)) => return Err(slip.hint("false stands for a variable that is not set")),
        (None, None) => Some(field.pattern()?),
    };
    Ok((name.to_owned(), pattern))
}

fn test(field: Field, vocabulary: &Vocabulary) -> Result<String, Mistake> {
    let typed = field.name()?;
    let name = key(&typed);
    if vocabulary.tests().contains(&name) {
        return Ok(name);
    }
    let fault = field.fault(format!("unknown query `{}`", clipped(&typed)));
    let last = name.rsplit("::").next().unwrap_or_default();
    Err(if typed.contains('*') {
        fault.hint("\"*\" stands alone, for every query; there are no other patterns")
    } else if let Some(near) = nearest(last, vocabulary.tests().iter().map(String::as_str)) {
        fault.hint(format!("did you mean `{near}`?"))
    } else {
        fault.hint("`ur-conform list` names the tests; a header's own queries need its --spec")
    })
}
