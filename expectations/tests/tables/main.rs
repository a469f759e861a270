//! The size tables: the built-in ones, the header reader, and the decoding of answers.

mod builtin;
mod compiler;
mod deep;
mod fuzz;
mod headers;
mod reading;
mod synthetic;
mod values;

use std::path::Path;
use ur_conform_expectations::{HeaderError, Table};

const SAMPLE: &str = include_str!("sample.h");

fn parse(header: impl AsRef<[u8]>) -> Result<Table, HeaderError> {
    Table::parse(Path::new("ur_api.h"), header.as_ref())
}

/// The messages, without the lines of the header that they show.
fn refusal(header: impl AsRef<[u8]>) -> String {
    let mut error = parse(header).map(|table| table.queries.len()).unwrap_err();
    error.faults.iter_mut().for_each(|fault| fault.excerpt = None);
    error.to_string()
}

/// Seeded, so that a failure comes back on every run.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
