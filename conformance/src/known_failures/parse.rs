//! From the text of a file to its entries.

use super::entry::{Entry, Place, token};
use super::field::Field;
use super::problem::{Fault, Lines, LoadError, enough, invisible, is_invisible};
use super::range::Range;
use super::scope::{Scope, uuid_digits};
use crate::model::Citation;
use crate::text::{clipped, nearest};
use crate::vocabulary::{Vocabulary, key};
use std::ops::Range as Span;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use ur_conform_expectations::names::fold;
use ur_conform_expectations::{Check, Getter, Kind, Query, Release, Severity, Table};
use wildmatch::WildMatch;

/// The newest format that this build reads.
const FORMAT: u32 = 1;

/// The parser takes up to some hundred times the memory of its text, so it is given pieces of
/// about the first size, and of at most the second.
const PIECE: usize = 64 << 10;
const LARGEST_PIECE: usize = 2 << 20;

/// Every key of an entry.
pub(super) const KEYS: &[&str] = &[
    "query",
    "check",
    "reason",
    "got",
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

/// The entries of a file in their order, or the first fault of each bad one.
pub(super) fn parse(lines: &Lines, vocabulary: &Vocabulary) -> Result<Vec<Entry>, LoadError> {
    let (mut entries, mut faults, mut start) = (Vec::new(), Vec::new(), 0);
    while start < lines.text.len() && !enough(&faults) {
        let read = piece(lines, start).and_then(|(root, end)| {
            let (found, bad) = Piece { lines, start, vocabulary }.entries(&root)?;
            entries.extend(found);
            faults.extend(bad.into_iter().map(|fault| fault.moved(start)));
            Ok(end)
        });
        start = read.unwrap_or_else(|fault| {
            faults.push(fault.moved(start));
            lines.text.len()
        });
    }
    if faults.is_empty() {
        entries.sort_by_key(|entry| entry.place.whole.start);
        return Ok(entries);
    }
    faults.sort_by_key(|fault| fault.at);
    let explain = |fault: Fault| {
        let line = lines.line(fault.at).chars().filter(|c| !c.is_ascii());
        let unseen = fault.cause.chars().chain(line).find(|&c| !c.is_ascii() && is_invisible(c));
        let hint = unseen.map(|c| format!("the line has the {}", invisible(c)));
        lines.locate(Fault { hint: hint.or(fault.hint), ..fault })
    };
    Err(LoadError::Invalid(faults.into_iter().map(explain).collect()))
}

/// The whole entries that follow `start`, and where they end.
fn piece<'a>(lines: &Lines<'a>, start: usize) -> Result<(DeTable<'a>, usize), Fault> {
    let rest = &lines.text[start..];
    let mut fault = Fault::new(0, format!("an entry is larger than {} MiB", LARGEST_PIECE >> 20))
        .hint("give each entry a header of its own, such as [[ur_level_zero]]");
    let (mut end, mut size, mut least) = (0, 0, PIECE);
    for line in rest.split_inclusive('\n').chain([""]) {
        if line.is_empty() || end >= least && line.trim_start().starts_with("[[") {
            match DeTable::parse(&rest[..end]) {
                Ok(root) => return Ok((root.into_inner(), start + end)),
                // What looked like a header may be a line of a long string.
                Err(error) => (fault, least) = (syntax(lines, start, &error), end * 2),
            }
        }
        end += line.len();
        // A comment costs the parser no more than one character does.
        size += if line.trim_start().starts_with('#') { 1 } else { line.len() };
        if size > LARGEST_PIECE {
            break;
        }
    }
    Err(fault)
}

/// A part of a file, from whose `start` its spans and its faults are counted.
struct Piece<'a> {
    lines: &'a Lines<'a>,
    start: usize,
    vocabulary: &'a Vocabulary,
}

impl Piece<'_> {
    fn entries(&self, root: &DeTable) -> Result<(Vec<Entry>, Vec<Fault>), Fault> {
        let (formats, backends): (Vec<_>, Vec<_>) =
            root.iter().partition(|(name, _)| fold(name.get_ref()) == "format");
        // A newer file's other faults would only mislead.
        formats.into_iter().try_for_each(|(_, value)| format(Field { key: "format", value }))?;

        let (mut entries, mut faults) = (Vec::new(), Vec::new());
        for (name, value) in backends {
            let tables = tables(name.get_ref(), name.span().start, value, self.vocabulary);
            for (header, table) in tables.map_err(|fault| faults.push(fault)).unwrap_or_default() {
                if !enough(&faults) {
                    let entry = entry(&fold(name.get_ref()), header, table, self);
                    entries.extend(entry.map_err(|fault| faults.push(fault)));
                }
            }
            if enough(&faults) {
                break;
            }
        }
        Ok((entries, faults))
    }
}

fn syntax(lines: &Lines, start: usize, error: &toml::de::Error) -> Fault {
    let at = error.span().map_or(0, |span| span.start);
    let fault = Fault::new(at, format!("not valid TOML: {}", error.message()));
    let line = lines.line(start + at);
    if line.contains(['“', '”', '‘', '’', '„']) {
        fault.hint("the line has curly quotes; TOML needs straight ones")
    } else if line.trim_end().contains('\r') {
        fault.hint("its lines end in CR alone; save it with LF or CRLF")
    } else if line.starts_with("```") {
        fault.hint("this is the fence of a Markdown code block")
    } else if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark)) {
        fault.hint("this is a merge conflict's marker")
    } else if error.message().contains("duplicate key") {
        fault.hint("each entry starts with a header of its own, in double brackets: [[backend]]")
    } else {
        fault
    }
}

fn format(field: Field) -> Result<(), Fault> {
    match field.number("1")? {
        0 => Err(field.fault("there is no format 0").hint("write format = 1")),
        1..=FORMAT => Ok(()),
        newer => Err(field
            .fault(format!("format {newer} is newer than format {FORMAT}, which this build reads"))
            .hint("upgrade ur-conform")),
    }
}

/// The entries under one top-level key, each with the place of its header.
fn tables<'a>(
    name: &str,
    at: usize,
    value: &'a Spanned<DeValue<'a>>,
    vocabulary: &Vocabulary,
) -> Result<Vec<(Span<usize>, &'a DeTable<'a>)>, Fault> {
    let backend = fold(name);
    if KEYS.contains(&backend.as_str()) {
        return Err(Fault::new(at, format!("`{backend}` is outside any entry"))
            .hint("an entry starts with its backend, such as [[ur_level_zero]]"));
    }
    if !vocabulary.backends.contains(&backend) {
        let is_plain = !value.get_ref().is_array() && !value.get_ref().is_table();
        let known: Vec<_> = vocabulary.backends.iter().map(String::as_str).collect();
        return Err(if is_plain {
            Fault::unknown(at, "key", name, &["format"])
        } else {
            Fault::unknown(at, "backend", name, &known)
        });
    }
    let table = |item: &'a Spanned<DeValue>| Some((item.span(), item.get_ref().as_table()?));
    let tables = value.get_ref().as_array().and_then(|items| items.iter().map(table).collect());
    tables.ok_or_else(|| {
        Fault::new(at, format!("`{backend}` is not a list of entries"))
            .hint(format!("an entry's header has double brackets: [[{backend}]]"))
    })
}

/// An entry's values by the proper names of their keys.
struct Fields<'a>(Vec<Field<'a>>);

impl<'a> Fields<'a> {
    fn of(table: &'a DeTable<'a>) -> Result<Self, Fault> {
        let mut fields = Self(Vec::with_capacity(table.len()));
        for (name, value) in table {
            let (at, folded) = (name.span().start, fold(name.get_ref()));
            let Some(&key) = KEYS.iter().find(|&&key| key == folded) else {
                let fault = Fault::unknown(at, "key", name.get_ref(), KEYS);
                let misplaced = folded == "format";
                return Err(if misplaced {
                    fault.hint("it goes above the entries")
                } else {
                    fault
                });
            };
            if fields.get(key).is_some() {
                return Err(Fault::new(at, format!("`{key}` is given twice")));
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
        read: impl FnOnce(Field<'a>) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        self.get(key).map(read).transpose()
    }
}

fn entry(
    backend: &str,
    header: Span<usize>,
    table: &DeTable,
    &Piece { lines, start, vocabulary }: &Piece,
) -> Result<Entry, Fault> {
    let fields = Fields::of(table)?;
    let required = |key| {
        fields.get(key).ok_or_else(|| Fault::new(header.start, format!("the entry has no `{key}`")))
    };
    let got = fields.read("got", Field::text)?.map(|got| token(&got));
    let skip = fields.read("skip", Field::boolean)?.unwrap_or_default();
    fields.read("blame", blame)?;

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

    let end = fields.0.iter().map(|field| field.end()).fold(header.end, usize::max);
    let moved = |span: Span<usize>| start + span.start..start + span.end;
    let spans = |items: &[Field]| items.iter().map(|item| moved(item.span())).collect();
    let slip = |field: &Field| match field.key {
        "device" | "platform" | "ticket" => field.slip(None),
        "got" => field.slip(Some(&lines.text[moved(field.span())])),
        _ => None,
    };
    Ok(Entry {
        backend: backend.to_owned(),
        queries,
        checks: checks.iter().copied().map(check).collect::<Result<_, _>>()?,
        got,
        severity: fields.read("severity", severity)?,
        scope: scope(&fields, vocabulary)?,
        expires: fields.read("expires", Field::date)?,
        flaky: fields.read("flaky", Field::boolean)?.unwrap_or_default(),
        skip,
        citation: Citation {
            file: lines.file.to_owned(),
            line: lines.number(start + header.start),
            reason: required("reason")?.text()?.replace("\r\n", "\n"),
            ticket: fields.read("ticket", Field::text)?.filter(|t| !t.is_empty()).map(Into::into),
        },
        place: Place {
            whole: moved(header.start..end),
            queries: spans(&names),
            checks: spans(&checks),
        },
        slips: fields.0.iter().filter_map(slip).map(|fault| fault.moved(start)).collect(),
    })
}

fn scope(fields: &Fields, vocabulary: &Vocabulary) -> Result<Scope, Fault> {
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

fn uuid(field: Field) -> Result<String, Fault> {
    let typed = field.name()?;
    uuid_digits(&typed).ok_or_else(|| {
        field.fault(format!("`{}` is not a UUID", clipped(&typed))).hint("a UUID has 32 hex digits")
    })
}

/// Only a device's own queries can be asked before its tests begin.
fn answer(name: &str, field: Field, vocabulary: &Vocabulary) -> Result<(String, Range), Fault> {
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
    if !known.unwrap_or(vocabulary.tests.contains(&query)) {
        let fault = field.fault(format!("`{}` is no device query for a number", clipped(name)));
        let numbers = table.queries.iter().filter(|query| is_number(query));
        let near = nearest(name, numbers.map(|query| query.name.as_str()));
        return Err(Fault { hint: near.map(|near| format!("did you mean `{near}`?")), ..fault });
    }
    let hint = format!("for example, answers = {{ {query} = \">=2\" }}");
    Ok((query, field.range(1, "").map_err(|fault| fault.hint(hint))?))
}

fn variable((name, field): (&str, Field)) -> Result<(String, Option<WildMatch>), Fault> {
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

fn severity(field: Field) -> Result<Severity, Fault> {
    match fold(&field.text()?).as_str() {
        "error" => Ok(Severity::Error),
        "warning" => Ok(Severity::Warning),
        other => Err(Fault::unknown(field.span().start, "severity", other, &["error", "warning"])),
    }
}

fn test(field: Field, vocabulary: &Vocabulary) -> Result<String, Fault> {
    let typed = field.name()?;
    let name = key(&typed);
    if vocabulary.tests.contains(&name) {
        return Ok(name);
    }
    let fault = field.fault(format!("unknown query `{}`", clipped(&typed)));
    let last = name.rsplit("::").next().unwrap_or_default();
    Err(if typed.contains('*') {
        fault.hint("\"*\" stands alone, for every query; there are no other patterns")
    } else if let Some(near) = nearest(last, vocabulary.tests.iter().map(String::as_str)) {
        fault.hint(format!("did you mean `{near}`?"))
    } else {
        fault.hint("`ur-conform list` names the tests; a header's own queries need its --spec")
    })
}

fn check(field: Field) -> Result<Check, Fault> {
    let typed = field.name()?;
    let folded = fold(&typed);
    Check::ALL.iter().copied().find(|check| check.name() == folded).ok_or_else(|| {
        let known: Vec<_> = Check::ALL.iter().map(|check| check.name()).collect();
        Fault::unknown(field.span().start, "check", &typed, &known)
    })
}

fn blame(field: Field) -> Result<(), Fault> {
    let typed = field.text()?;
    if BLAMES.contains(&fold(&typed).as_str()) {
        return Ok(());
    }
    Err(Fault::unknown(field.span().start, "blame", &typed, BLAMES))
}
