//! The file `FAULTY_UR_JOURNAL`, from which a test learns what the library was asked and did.

use crate::{lock, variable};
use std::collections::BTreeSet;
use std::io::Write;
use std::sync::{LazyLock, Mutex};

static PATH: LazyLock<Option<String>> = LazyLock::new(|| variable("FAULTY_UR_JOURNAL"));

pub fn is_kept() -> bool {
    PATH.is_some()
}

/// Notes that this process has loaded the library, and counts those that did before it.
pub fn start() -> usize {
    // Workers may start side by side, so the order is that of their lines.
    let own = format!("start {}", std::process::id());
    note(own.clone());
    let all = PATH.as_ref().and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
    let starts = Vec::from_iter(all.lines().filter(|line| line.starts_with("start ")));
    starts.iter().rposition(|line| *line == own).unwrap_or(0)
}

/// Appends `line`, unless this process has done so already.
pub fn note(line: String) {
    static NOTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let Some(path) = &*PATH else { return };
    let mut noted = lock(&NOTED);
    if !noted.contains(&line) {
        // The file is opened afresh, since a fault may have closed any descriptor.
        let file = std::fs::File::options().append(true).create(true).open(path);
        let _ = file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()));
        noted.insert(line);
    }
}
