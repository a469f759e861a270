//! What a user can get wrong on the command line. All of it is exit 2.

use crate::text::{nearest, printable};
use crate::worker::Resource;
use ur_conform_expectations::Release;

/// Any error that ends a command with exit 2.
pub(crate) type Failure = Box<dyn std::error::Error>;

/// A flag or variable that cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("unknown {kind} `{}`{}\n  known: {}", printable(typed), suggestion(typed, known), known.join(", "))]
    UnknownName { kind: &'static str, typed: String, known: Vec<String> },
    #[error(
        "no table is built in for release `{}`; give that release's ur_api.h instead\n  built in: {}",
        printable(.0),
        Release::ALL.iter().map(Release::to_string).collect::<Vec<_>>().join(", ")
    )]
    UnknownRelease(String),
    #[error("cannot start a worker process: {0}")]
    Worker(#[source] std::io::Error),
    #[error("{0}")]
    Exhausted(Resource),
    #[error("cannot write to the terminal: {0}")]
    Terminal(#[source] std::io::Error),
}

impl Error {
    /// A worker, or the thread that waits for it, could not be started.
    pub fn starting(error: std::io::Error) -> Self {
        Resource::of_error(&error).map_or(Self::Worker(error), Self::Exhausted)
    }
}

fn suggestion(typed: &str, known: &[String]) -> String {
    nearest(typed, known.iter().map(String::as_str))
        .map(|name| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}
