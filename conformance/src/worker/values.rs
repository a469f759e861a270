//! Keeps the values that a run passes to UR, for the test that counts them.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::sync::{LazyLock, Mutex};
use ur_conform_adapters::log::{Step, values};
use ur_conform_expectations::{Release, Table};

/// A file, and the lines that this run has given it.
type Lines = (File, BTreeSet<String>);

static KEPT: LazyLock<Option<Mutex<Lines>>> = LazyLock::new(|| {
    let file = File::options().append(true).create(true).open(std::env::var_os(values::FILE)?);
    Some(Mutex::new((file.expect("the file of values opens"), BTreeSet::new())))
});

/// Adds the new values of `steps` to the file.
pub(super) fn keep(steps: &[Step]) {
    let Some(kept) = &*KEPT else { return };
    let (file, known) = &mut *kept.lock().expect("no thread panics with it");
    for value in values::passed(&Table::builtin(Release::LATEST), steps) {
        if known.insert(value.clone()) {
            writeln!(file, "{value}").expect("the file of values takes a line");
        }
    }
}
