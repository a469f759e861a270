//! What is wrong with a file of exemptions, and where.

use crate::file::ReadError;
use crate::text::{clipped, nearest, printable};
use std::fmt;

/// More problems than this are counted: they are seldom more than one mistake repeated.
const MOST_SHOWN: usize = 20;

/// Why a file of exemptions cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    #[error("{}: {cause}", printable(.file))]
    Unreadable { file: String, cause: ReadError },
    #[error("{}", list(.0))]
    Invalid(Vec<Problem>),
}

/// A fault on one line.
#[derive(Debug)]
pub(crate) struct Problem {
    pub file: String,
    pub line: usize,
    pub cause: String,
    /// The line itself.
    pub excerpt: String,
    pub hint: Option<String>,
}

/// A fault at an offset in a file's text.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub at: usize,
    pub cause: String,
    pub hint: Option<String>,
}

/// A file's name and text, with the start of each line.
pub(super) struct Lines<'a> {
    pub file: &'a str,
    pub text: &'a str,
    starts: Vec<usize>,
}

impl Fault {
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
    pub fn unknown(at: usize, kind: &str, typed: &str, known: &[&str]) -> Self {
        let fault = Self::new(at, format!("unknown {kind} `{}`", clipped(typed)));
        match nearest(typed, known.iter().copied()) {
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

    pub fn locate(&self, Fault { at, cause, hint }: Fault) -> Problem {
        let excerpt = clipped(self.line(at).trim());
        Problem { file: self.file.to_owned(), line: self.number(at), cause, excerpt, hint }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", printable(&self.file), self.line, printable(&self.cause))?;
        if !self.excerpt.is_empty() {
            write!(f, "\n  | {}", printable(&self.excerpt))?;
        }
        self.hint.iter().try_for_each(|hint| write!(f, "\n  hint: {}", printable(hint)))
    }
}

/// Whether `c` shows as nothing, or as a space though it is none.
pub(super) fn is_invisible(c: char) -> bool {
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

fn list(problems: &[Problem]) -> String {
    let mut shown: Vec<_> = problems.iter().take(MOST_SHOWN).map(Problem::to_string).collect();
    if problems.len() > MOST_SHOWN {
        shown.push("and more problems, which are not shown".to_owned());
    }
    shown.join("\n")
}

/// Whether there are more `faults` than will be shown, so that reading on would only cost time.
pub(super) fn enough(faults: &[Fault]) -> bool {
    faults.len() > MOST_SHOWN
}
