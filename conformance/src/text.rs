//! Text from drivers and users, made safe to show.

use anstyle::{AnsiColor, Style};
use textwrap::{Options, WordSplitter};

pub(crate) use ur_conform_expectations::text::printable;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default().bold();

/// Of a value or a list in a line of prose.
const MOST_CHARACTERS: usize = 200;

/// `text` with a backslash in whatever a CI service would take for a command in its log:
/// `##[error]`, `##vso[…]` or `##teamcity[…]` anywhere, and `::error::` at the start of a line.
pub(crate) fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start();
        shown += &line[..line.len() - rest.len()];
        if rest.starts_with("::") {
            shown.push('\\');
        }
        for part in rest.split_inclusive('[') {
            let before = part.strip_suffix('[').filter(|before| {
                before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with("##")
            });
            shown.extend(before.map_or([part, ""], |before| [before, "\\["]));
        }
    }
    shown
}

/// `text`, which starts at `column`, broken at spaces into lines that start there too.
pub(crate) fn hanging(text: &str, column: usize) -> String {
    let room = 100_usize.saturating_sub(column).max(40);
    let options = Options::new(room).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).join(&format!("\n{:column$}", ""))
}

/// `word` as one printable word of a shell command.
pub(crate) fn shell_word(word: &str) -> String {
    shlex::try_quote(&printable(word)).expect("printable text has no NUL").into_owned()
}

/// `1 device`, `2 devices`
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `most` of `names`, and how many more there are.
pub(crate) fn some_of<S: AsRef<str>>(names: &[S], most: usize) -> String {
    let first: Vec<_> = names.iter().take(most).map(AsRef::as_ref).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// The start of `text`, if it is too long for a line of prose.
pub(crate) fn clipped(text: &str) -> String {
    clipped_to(text, MOST_CHARACTERS)
}

/// `text`, or its first `most` characters and an ellipsis.
pub(crate) fn clipped_to(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `bytes` in hex, and in the groups of a UUID if there are 16.
pub(crate) fn identifier(bytes: &[u8]) -> String {
    match bytes.len() {
        16 => [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex::encode(&bytes[group])).join("-"),
        _ => hex::encode(bytes),
    }
}

/// The candidate that `typed` is most likely a slip for.
pub(crate) fn nearest<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let fold = ur_conform_expectations::names::fold;
    let typed = fold(&typed.chars().take(200).collect::<String>());
    candidates
        .into_iter()
        .map(|candidate| {
            (strsim::normalized_damerau_levenshtein(&typed, &fold(candidate)), candidate)
        })
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
