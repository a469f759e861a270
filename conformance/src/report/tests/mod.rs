//! Reports to test with, and the tests that need a whole one.

mod causes;
mod formats;
pub(crate) mod schema;
mod untested;

use crate::model::{Answer, Device, FORMAT, Finding, Gap, Report, Test, Verdict};
use std::path::{Path, PathBuf};
use ur_conform_expectations::{Check, Severity, Violation};

/// A file of format 1.
pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)
}

pub(crate) fn device(id: &str) -> Device {
    Device {
        id: id.into(),
        backend: id.split("::").next().unwrap().into(),
        name: Some("Acme Graphics".into()),
        device_id: Some(0xff20),
        driver_version: Some("1.3.24595+35".into()),
        spec: "2026.2".into(),
        ..Device::default()
    }
}

/// A query that passed every check. `findings` are as `domain=4`, or `string~1` for a warning.
pub(crate) fn query(device: &str, name: &str, findings: &str) -> Test {
    let finding = |text: &str| {
        let (check, got) = text.split_once(['=', '~']).unwrap();
        let check = *Check::ALL.iter().find(|known| known.name() == check).unwrap();
        let severity = if text.contains('~') { Severity::Warning } else { Severity::Error };
        Finding::from(Violation::error(check, "read", "better", got).at(severity))
    };
    Test {
        id: format!("{device}::memory::{name}"),
        device: Some(device.into()),
        family: "memory".into(),
        query: Some(format!("UR_DEVICE_INFO_{name}")),
        verdict: if findings.contains('=') { Verdict::Fail } else { Verdict::Pass },
        reason: None,
        answer: Some(Answer { size: 1, hex: "01".into(), ..Answer::default() }),
        findings: findings.split_whitespace().map(finding).collect(),
        checked: Check::ALL.to_vec(),
        stale: Vec::new(),
        output: None,
        repeats: None,
        gap: None,
    }
}

/// A query that answers with the bytes in `hex`.
pub(crate) fn answering(device: &str, name: &str, hex: &str) -> Test {
    let answer = Answer { size: hex.len() as u64 / 2, hex: hex.into(), ..Answer::default() };
    Test { answer: Some(answer), ..query(device, name, "") }
}

/// A test of order, with `findings` as for a [`query`].
pub(crate) fn race(device: &str, findings: &str) -> Test {
    let checked = vec![Check::Command, Check::Crash, Check::Timeout];
    Test { query: None, answer: None, checked, ..query(device, "kernel_waits", findings) }
}

/// That test, where it could not provoke its race.
pub(crate) fn unraced(device: &str) -> Test {
    Test { gap: Some(Gap::Unraced), ..race(device, "") }
}

/// A complete run of `tests`, with a device for each id that they have.
pub(crate) fn run(tests: impl IntoIterator<Item = Test>) -> Report {
    let tests: Vec<_> = tests.into_iter().collect();
    let mut devices: Vec<Device> = Vec::new();
    for id in tests.iter().filter_map(|test| test.device.as_deref()) {
        if devices.iter().all(|device| device.id != id) {
            devices.push(device(id));
        }
    }
    let host = "node1".into();
    Report { format: FORMAT, host, complete: true, devices, tests, ..Report::default() }
}
