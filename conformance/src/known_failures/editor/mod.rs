//! Changing a file's text where its entries are, and nowhere else.
//!
//! `toml_edit` is given one entry at a time. It would take gigabytes for a fleet's whole file, and
//! would drop a section's heading together with the entry below it.

mod add;
mod draft;
mod flaky;
mod prune;

pub(crate) use add::add;
pub(crate) use draft::Remarks;
pub(crate) use prune::prune;

use super::entry::Entry;
use super::read::{Document, LoadError};
use crate::text::printable;
use crate::vocabulary::Vocabulary;
use std::ops::Range;
use toml_edit::{Array, DocumentMut, RawString, Table};
use ur_conform_expectations::names::fold;

/// A change to a file that has not been saved.
#[derive(Debug)]
pub(crate) struct Edit {
    name: String,
    before: String,
    /// The new file, which is written as UTF-8.
    pub after: String,
    /// What was done, for people.
    pub done: Vec<String>,
    /// How many of those are changes to old entries, which come last, where `add` made the edit.
    pub updated: usize,
    /// What is left for the user to see to.
    pub notes: Vec<String>,
}

/// Why a file was left as it is.
#[derive(Debug, thiserror::Error)]
pub(crate) enum EditError {
    #[error("{}:{line}: only entries with a [[backend]] header can be edited", printable(.file))]
    Inline { file: String, line: usize },
    #[error("nothing was changed, since the file would not have been valid:\n{0}")]
    Invalid(#[from] LoadError),
}

/// New text for a part of the old.
type Splice = (Range<usize>, String);

impl Edit {
    /// Makes the `splices`, which are in order, with the file's own line ends. Then it reads the
    /// result as a run would.
    fn new(
        Document { name, text, marked, .. }: &Document,
        splices: Vec<Splice>,
        vocabulary: &Vocabulary,
    ) -> Result<Self, EditError> {
        let mark = if *marked { "\u{feff}" } else { "" };
        let newline = if text[..line_end(text, 0)].ends_with("\r\n") { "\r\n" } else { "\n" };
        let (mut after, mut copied) = (mark.to_owned(), 0);
        for (range, new) in splices {
            after += &text[copied..range.start.max(copied)];
            after += &new.replace("\r\n", "\n").replace('\n', newline);
            copied = range.end;
        }
        after += &text[copied..];
        Document::parse(name, after.as_bytes(), vocabulary)?;
        let before = format!("{mark}{text}");
        Ok(Self {
            name: name.clone(),
            before,
            after,
            done: Vec::new(),
            updated: 0,
            notes: Vec::new(),
        })
    }

    /// Whether the file would stay as it is.
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    /// The change as a unified diff that is safe to print.
    pub fn preview(&self) -> String {
        let diff = similar::TextDiff::from_lines(&self.before, &self.after);
        let diff = diff.unified_diff().header(&self.name, &self.name).to_string();
        diff.lines().map(|line| format!("{}\n", printable(line))).collect()
    }
}

/// The whole lines of `entry`.
fn lines_of(
    Document { name, text, .. }: &Document,
    entry: &Entry,
) -> Result<Range<usize>, EditError> {
    let Range { start, end } = entry.span;
    if !text[start..].starts_with("[[") {
        return Err(EditError::Inline { file: name.clone(), line: entry.citation.line });
    }
    Ok(text[..start].rfind('\n').map_or(0, |end| end + 1)..line_end(text, end))
}

/// The `lines` of one entry after a `change` to its table.
fn changed(lines: &str, change: impl FnOnce(&mut Table)) -> String {
    let mut document: DocumentMut = lines.parse().expect("the entry has been read");
    let tables = document.iter_mut().filter_map(|(_, item)| item.as_array_of_tables_mut());
    tables.flat_map(|tables| tables.iter_mut()).next().map(change);
    document.to_string()
}

/// Takes each item that is `gone` out of the list under `key`, however that is spelt.
fn remove(table: &mut Table, key: &str, gone: impl Iterator<Item = bool>) {
    let value = table.iter_mut().find(|(name, _)| fold(name) == key);
    if let Some(list) = value.and_then(|(_, value)| value.as_array_mut()) {
        let gone = gone.enumerate().filter(|&(_, gone)| gone).enumerate();
        gone.for_each(|(removed, (index, _))| remove_item(list, index - removed));
    }
}

/// Takes an item out of `list`, and its line if it has one to itself. `toml_edit` gives the comment
/// that follows an item to the next one, so the space between them is mended here.
fn remove_item(list: &mut Array, index: usize) {
    let raw = |text: Option<&RawString>| text.and_then(RawString::as_str).unwrap_or("").to_owned();
    let item = list.remove(index);
    let (before, suffix) = (raw(item.decor().prefix()), raw(item.decor().suffix()));
    let next = list.get(index).map_or(Some(list.trailing()), |next| next.decor().prefix());
    let after = suffix + &raw(next);
    if index == list.len() && before.contains('\n') {
        list.set_trailing_comma(true);
    }
    let between = match (before.rfind('\n'), after.find('\n')) {
        (Some(start), Some(end)) => [&before[..start], &after[end..]].concat(),
        (None, _) if after.contains('\n') || index == list.len() => after,
        _ => before,
    };
    match list.get_mut(index) {
        Some(next) => next.decor_mut().set_prefix(between),
        None => list.set_trailing(between),
    }
}

/// Where to put an entry that is to follow the one that ends at `end`: past the comments that close
/// that one, but before any that introduce the next.
fn after_remarks(text: &str, end: usize) -> usize {
    let following = text[end..].split_inclusive('\n');
    let past = end + following.take_while(|line| is_comment(line)).map(str::len).sum::<usize>();
    if is_blank(text, past) { past } else { end }
}

/// The `lines` of an entry with one blank line beside them, so that no gap is left. A comment above
/// keeps its distance from the next entry, which it is not about.
fn with_gap(text: &str, lines: Range<usize>) -> Range<usize> {
    let above = text[..lines.start].split_inclusive('\n').next_back();
    let gap = above.filter(|above| above.trim().is_empty() && is_blank(text, lines.end));
    lines.start - gap.map_or(0, str::len)..lines.end
}

fn is_blank(text: &str, line: usize) -> bool {
    text[line..line_end(text, line)].trim().is_empty()
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}
