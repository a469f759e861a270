//! What a user can get wrong on the command line. All of it is exit 2.

use crate::text::{nearest, printable};

/// Any error that ends a command with exit 2.
pub(crate) type Failure = Box<dyn std::error::Error>;

/// A flag or variable that cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("unknown {kind} `{}`{}\n  known: {}", printable(typed), suggestion(typed, known), known.join(", "))]
    UnknownName { kind: &'static str, typed: String, known: Vec<String> },
    #[error("cannot write to the terminal: {0}")]
    Terminal(#[source] std::io::Error),
}

fn suggestion(typed: &str, known: &[String]) -> String {
    nearest(typed, known.iter().map(String::as_str))
        .map(|name| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}
