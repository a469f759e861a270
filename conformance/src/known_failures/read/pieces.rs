//! From the text of a file to the tables of its entries.

use super::field::Field;
use super::keys::{KEYS, entry};
use super::problem::{Lines, LoadError, MOST_SHOWN, Mistake};
use crate::known_failures::entry::Entry;
use crate::vocabulary::Vocabulary;
use std::ops::Range as Span;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use ur_conform_expectations::names::fold;

/// The newest format that this build reads.
const FORMAT: u32 = 1;

/// The parser takes up to some hundred times the memory of its text, so it is given pieces of
/// about the first size, and of at most the second.
const PIECE: usize = 64 << 10;
const LARGEST_PIECE: usize = 2 << 20;

/// The entries of a file in their order, or the first fault of each bad one.
pub(super) fn parse(lines: &Lines, vocabulary: &Vocabulary) -> Result<Vec<Entry>, LoadError> {
    let (mut entries, mut faults, mut start) = (Vec::new(), Vec::new(), 0);
    while start < lines.text.len() && faults.len() <= MOST_SHOWN {
        let (root, end) = piece(lines, start).map_err(|fault| lines.error([fault.moved(start)]))?;
        let (formats, backends): (Vec<_>, Vec<_>) =
            root.iter().partition(|(name, _)| fold(name.get_ref()) == "format");
        // A newer file's other faults would only mislead.
        for (_, value) in formats {
            format(Field { key: "format", value }).map_err(|f| lines.error([f.moved(start)]))?;
        }
        let piece = Piece { lines, start, vocabulary };
        let found = backends.into_iter().flat_map(|(name, value)| {
            let tables = tables(name.get_ref(), name.span().start, value, vocabulary);
            let (backend, piece) = (fold(name.get_ref()), &piece);
            let unusable = tables.as_ref().err().cloned().map(Err);
            let tables = tables.into_iter().flatten();
            tables.map(move |(header, table)| entry(&backend, header, table, piece)).chain(unusable)
        });
        for entry in found {
            entries.extend(entry.map_err(|fault| faults.push(fault.moved(start))));
            if faults.len() > MOST_SHOWN {
                break;
            }
        }
        start = end;
    }
    faults.sort_by_key(|fault| fault.at);
    entries.sort_by_key(|entry| entry.span.start);
    if faults.is_empty() { Ok(entries) } else { Err(lines.error(faults)) }
}

/// The whole entries that follow `start`, and where they end.
fn piece<'a>(lines: &Lines<'a>, start: usize) -> Result<(DeTable<'a>, usize), Mistake> {
    let rest = &lines.text[start..];
    let mut fault = Mistake::new(0, format!("an entry is larger than {} MiB", LARGEST_PIECE >> 20))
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
pub(super) struct Piece<'a> {
    pub lines: &'a Lines<'a>,
    pub start: usize,
    pub vocabulary: &'a Vocabulary,
}

fn syntax(lines: &Lines, start: usize, error: &toml::de::Error) -> Mistake {
    let at = error.span().map_or(0, |span| span.start);
    let fault = Mistake::new(at, format!("not valid TOML: {}", error.message()));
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

fn format(field: Field) -> Result<(), Mistake> {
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
) -> Result<Vec<(Span<usize>, &'a DeTable<'a>)>, Mistake> {
    let backend = fold(name);
    if KEYS.contains(&backend.as_str()) {
        return Err(Mistake::new(at, format!("`{backend}` is outside any entry"))
            .hint("an entry starts with its backend, such as [[ur_level_zero]]"));
    }
    if !vocabulary.backends.contains(&backend) {
        let is_plain = !value.get_ref().is_array() && !value.get_ref().is_table();
        return Err(if is_plain {
            Mistake::unknown(at, "key", name, &["format"])
        } else {
            Mistake::unknown(at, "backend", name, &Vec::from_iter(&vocabulary.backends))
        });
    }
    let table = |item: &'a Spanned<DeValue>| Some((item.span(), item.get_ref().as_table()?));
    let tables = value.get_ref().as_array().and_then(|items| items.iter().map(table).collect());
    tables.ok_or_else(|| {
        Mistake::new(at, format!("`{backend}` is not a list of entries"))
            .hint(format!("an entry's header has double brackets: [[{backend}]]"))
    })
}
