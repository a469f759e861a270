//! What is wrong with a file of exemptions, and where.

use crate::text::{clipped, nearest, printable};
use ur_conform_expectations::text::excerpt;

/// More problems than this are counted: they are seldom more than one mistake repeated.
pub(super) const MOST_SHOWN: usize = 20;

/// Why a file of exemptions cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct LoadError(pub(super) String);

/// A fault at an offset in a file's text.
#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    pub at: usize,
    pub cause: String,
    pub hint: Option<String>,
}

/// A file's name and text, with the start of each line.
pub(crate) struct Lines<'a> {
    pub file: &'a str,
    pub text: &'a str,
    starts: Vec<usize>,
}

impl Mistake {
    pub fn new(at: usize, cause: impl Into<String>) -> Self {
        Self { at, cause: cause.into(), hint: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// The same fault, in a text that has `by` more bytes before it.
    pub fn moved(self, by: usize) -> Self {
        Self { at: self.at + by, ..self }
    }

    /// `typed` is none of the `known` names of its `kind`. The hint is the nearest, or else all.
    pub fn unknown(at: usize, kind: &str, typed: &str, known: &[impl ToString]) -> Self {
        let known: Vec<_> = known.iter().map(ToString::to_string).collect();
        let fault = Self::new(at, format!("unknown {kind} `{}`", clipped(typed)));
        match nearest(typed, known.iter().map(String::as_str)) {
            Some(near) => fault.hint(format!("did you mean `{near}`?")),
            None => fault.hint(format!("it is one of {}", known.join(", "))),
        }
    }
}

impl<'a> Lines<'a> {
    pub fn new(file: &'a str, text: &'a str) -> Self {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
        Self { file, text, starts: starts.collect() }
    }

    /// The line that holds the offset `at`, from 1.
    pub fn number(&self, at: usize) -> usize {
        self.starts.partition_point(|&start| start <= at)
    }

    /// The text of that line.
    pub fn line(&self, at: usize) -> &'a str {
        let number = self.number(at);
        let end = self.starts.get(number).copied().unwrap_or(self.text.len());
        &self.text[self.starts[number - 1]..end]
    }

    /// `fault` as a message with its place, its line and its hint.
    pub fn show(&self, Mistake { at, cause, hint }: &Mistake) -> String {
        let number = self.number(*at);
        let excerpt =
            excerpt(number, self.line(*at), at - self.starts[number - 1], hint.as_deref());
        format!("{}:{number}: {}\n{excerpt}", printable(self.file), printable(cause))
    }

    /// The error of a file that has `faults`. What cannot be seen is the likeliest cause of each.
    pub fn error(&self, faults: impl IntoIterator<Item = Mistake>) -> LoadError {
        let show = |(count, fault): (usize, Mistake)| {
            let mut text = fault.cause.chars().chain(self.line(fault.at).chars());
            let unseen = text.find(|&c| !c.is_ascii() && is_invisible(c));
            let hint = unseen.map(|c| format!("the line has the {}", invisible(c)));
            match count {
                MOST_SHOWN => "and more problems, which are not shown".to_owned(),
                _ => self.show(&Mistake { hint: hint.or(fault.hint), ..fault }),
            }
        };
        LoadError(faults.into_iter().enumerate().map(show).collect::<Vec<_>>().join("\n"))
    }
}

/// Whether `c` shows as nothing, or as a space though it is none.
pub(crate) fn is_invisible(c: char) -> bool {
    // The standard library escapes the characters that have no glyph, but for these few.
    let fillers = matches!(
        c,
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{fe00}'
            ..='\u{fe0f}' | '\u{ffa0}'
    );
    c.is_control() || !c.is_ascii() && (fillers || format!(" {c}").escape_debug().count() > 2)
}

/// The name of such a character, in a sentence.
pub(super) fn invisible(c: char) -> String {
    format!("invisible character U+{:04X}", u32::from(c))
}
