mod editing;
mod linting;
mod matching;
mod properties;
mod reading;

use super::{Document, KnownFailures, LoadError};
use crate::model::Report;
use crate::vocabulary::Vocabulary;
use std::sync::LazyLock;

const GPU: &str = "ur_opencl::0";

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(None, []));

fn read(text: &str) -> Result<Document, LoadError> {
    Document::parse("known.toml", text.as_bytes(), &VOCABULARY)
}

/// An entry for `ur_opencl` with a reason and `keys`, which have `;` between them.
fn entry(keys: &str) -> String {
    format!("[[ur_opencl]]\n{}\nreason = 'why'\n", keys.replace("; ", "\n"))
}

fn known(text: &str) -> KnownFailures {
    KnownFailures::of(read(text).unwrap().entries, |name| (name == "SIMULATE").then(|| "1".into()))
}

fn judged(text: &str, mut report: Report) -> Report {
    known(text).apply(&mut report);
    report
}
