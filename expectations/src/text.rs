//! The text of the files that a user gives (exemptions, reports, headers): reading it, and
//! showing it safely in an error.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Why a file gives no text. The caller names the file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum ReadError {
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("is larger than the limit of {0} MiB")]
    TooLarge(u64),
    #[error("holds a NUL byte: it is binary, or UTF-16 with no byte order mark; save it as UTF-8")]
    Nul,
    #[error("line {0} is not valid UTF-8 or UTF-16; save the file as UTF-8")]
    Damaged(usize),
}

/// The bytes of a file of at most `limit_mib`.
pub fn load(path: &Path, limit_mib: u64) -> Result<Vec<u8>, ReadError> {
    let (file, limit, mut bytes) = (File::open(path)?, limit_mib << 20, Vec::new());
    // A pipe or a device has no size, and may have no end.
    if file.metadata()?.len() > limit
        || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit
    {
        return Err(ReadError::TooLarge(limit_mib));
    }
    Ok(bytes)
}

/// UTF-8, or what the byte order mark says, and whether anything had to be replaced by U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> Result<(Cow<'_, str>, bool), ReadError> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') { Err(ReadError::Nul) } else { Ok((text, damaged)) }
}

/// The same, for a file of which every character matters.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    match decode_lossy(bytes)? {
        (text, false) => Ok(text),
        (text, true) => {
            let sound = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            Err(ReadError::Damaged(sound.split('\n').count()))
        }
    }
}

/// `text` with every character that could steer a terminal, or break a line, written as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    // With no early exit this is vectorised, and a fleet's reports hold gigabytes of such text.
    let plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if plain || !text.contains(steers) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// Line `number` of a file, with a mark at the offset `at` and a `hint` beside that.
pub fn excerpt(number: usize, line: &str, at: usize, hint: Option<&str>) -> String {
    const SIDE: usize = 80;
    let (before, after) = line.split_at_checked(at).unwrap_or((line, ""));
    let start = before.char_indices().nth_back(SIDE).map_or(0, |(start, _)| start);
    let after: String = after.chars().take(SIDE).collect();
    let show = |text: &str| printable(&text.replace('\t', " ")).into_owned();
    let before = show(&before[start..]);
    let mark = AnnotationKind::Primary.span(before.len()..before.len()).label(hint.map(printable));
    let snippet = Snippet::source(before + &show(after.trim_end())).line_start(number);
    Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet.annotation(mark))])
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::utf_8(b"a\xc3\xa9", "aé")]
    #[case::marked_utf_8(b"\xef\xbb\xbfa\xc3\xa9", "aé")]
    #[case::little_endian(b"\xff\xfea\0\xe9\0", "aé")]
    #[case::big_endian(b"\xfe\xff\0a\0\xe9", "aé")]
    fn what_editors_save_is_read(#[case] bytes: &[u8], #[case] text: &str) {
        assert_eq!(decode(bytes).unwrap(), text);
    }

    #[rstest]
    #[case::latin_1(b"a\n\xe9\n", "line 2 is not valid")]
    #[case::lone_surrogate(b"\xff\xfe\n\0\0\xd8", "line 2 is not valid")]
    #[case::half_a_unit(b"\xff\xfe\n\0a", "line 2 is not valid")]
    #[case::unmarked_little_endian(b"a\0\xe9\0", "UTF-16 with no byte order mark")]
    #[case::unmarked_big_endian(b"\0a\0b", "UTF-16 with no byte order mark")]
    fn other_bytes_are_refused_with_the_cause(#[case] bytes: &[u8], #[case] cause: &str) {
        assert!(decode(bytes).unwrap_err().to_string().contains(cause));
    }

    #[test]
    fn a_file_without_an_end_is_refused() {
        assert!(matches!(load(Path::new("/dev/zero"), 1), Err(ReadError::TooLarge(1))));
    }
}
