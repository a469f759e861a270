//! Devices that answer unlike the others of their model and driver.

use crate::model::{Test, Verdict};
use crate::report::{Matrix, describe};
use crate::text::{clipped, counted, printable, some_of};
use serde::Serialize;
use std::collections::HashMap;
use std::fmt;

/// Of the outliers, and of the differences of each, in the terminal. The files hold them all.
const MOST_SHOWN: usize = 20;

/// A column that stands out.
#[derive(Debug)]
pub(crate) struct Outlier {
    column: usize,
    differences: Vec<Difference>,
}

#[derive(Debug)]
struct Difference {
    own: u32,
    /// The commonest other result, and how many devices have it.
    usual: Vote,
}

#[derive(Clone, Copy, Debug)]
struct Vote {
    cell: u32,
    devices: usize,
}

/// `context` and what the driver did in `test`, whatever was exempted, as bytes that are equal just
/// when those are. A value that is not expected to be alike is left out.
pub(super) fn behaviour(test: &Test, context: impl Serialize) -> Vec<u8> {
    let alike = !test.varies();
    let answer = test.answer.as_ref().map(|a| alike.then_some((a.size, &a.hex, &a.handles)));
    let findings = test.findings.iter().map(|f| (f.check, f.severity, alike.then_some(&f.got)));
    postcard::to_stdvec(&(context, answer, Vec::from_iter(findings))).expect("the data is plain")
}

/// Finds the columns that are outvoted in some test by others of their group, and notes those
/// tests in their devices. Where the vote is even, both sides stand out.
pub(super) fn mark(matrix: &mut Matrix, groups: &[u32]) -> Vec<Outlier> {
    let tests = &matrix.report.tests;
    let mut weights = vec![(0, 0); tests.len()];
    for (column, &group) in matrix.columns.iter().zip(groups) {
        let members = matrix.device(column).map_or(0, |device| device.members.len());
        for &cell in &column.cells {
            weights[cell as usize] = (group, weights[cell as usize].1 + members);
        }
    }

    // A test that was blocked says nothing of the device.
    let mut polls = HashMap::<_, HashMap<Vec<u8>, (usize, Vec<u32>)>>::new();
    for ((cell, test), (group, devices)) in (0..).zip(tests).zip(weights) {
        if devices > 0 && test.verdict != Verdict::Blocked {
            let side = polls
                .entry((group, test.name()))
                .or_default()
                .entry(behaviour(test, ()))
                .or_default();
            side.0 += devices;
            side.1.push(cell);
        }
    }
    let mut outvoted = vec![None; tests.len()];
    for poll in polls.into_values().filter(|poll| poll.len() > 1) {
        let mut sides: Vec<_> = poll.into_values().collect();
        sides.sort_by_key(|(devices, cells)| (std::cmp::Reverse(*devices), cells[0]));
        for (rank, (devices, cells)) in sides.iter().enumerate() {
            let (most, rivals) = &sides[usize::from(rank == 0)];
            let usual = (most >= devices).then_some(Vote { cell: rivals[0], devices: *most });
            cells.iter().for_each(|&cell| outvoted[cell as usize] = usual);
        }
    }

    let mut outliers = Vec::new();
    let report = matrix.report.to_mut();
    for (position, column) in matrix.columns.iter().enumerate() {
        let lost = |&own: &u32| Some(Difference { own, usual: outvoted[own as usize]? });
        let differences: Vec<_> = column.cells.iter().filter_map(lost).collect();
        if let Some(device) = column.device.filter(|_| !differences.is_empty()) {
            let name = |lost: &Difference| report.tests[lost.own as usize].name().to_owned();
            report.devices[device].differs = differences.iter().map(name).collect();
            outliers.push(Outlier { column: position, differences });
        }
    }
    outliers
}

/// Tells people what stands out.
pub(super) fn write(
    matrix: &Matrix,
    outliers: &[Outlier],
    out: &mut fmt::Formatter,
) -> fmt::Result {
    for Outlier { column, differences } in outliers.iter().take(MOST_SHOWN) {
        let column = &matrix.columns[*column];
        let hosts = some_of(&matrix.hosts(column), 8);
        let line = format!("{hosts} ({}) differs from others of its model and driver:", column.id);
        writeln!(out, "\n{}", printable(&line))?;
        for Difference { own, usual } in differences.iter().take(MOST_SHOWN) {
            let [own, other] = [*own, usual.cell].map(|cell| &matrix.report.tests[cell as usize]);
            let (name, devices) = (own.name(), counted(usual.devices, "device"));
            let line = format!("{name}: {}, against {} on {devices}", result(own), result(other));
            writeln!(out, "  {}", printable(&line))?;
        }
        if differences.len() > MOST_SHOWN {
            writeln!(out, "  and {} more", differences.len() - MOST_SHOWN)?;
        }
    }
    if outliers.len() > MOST_SHOWN {
        let more = outliers.len() - MOST_SHOWN;
        writeln!(out, "\n{more} more differ; --html and --json list them all")?;
    }
    Ok(())
}

fn result(test: &Test) -> String {
    let value = test.answer.as_ref().map(|answer| clipped(&describe::answer(answer)));
    let found = test.findings.iter().map(|f| format!("[{}: got {}]", f.check, clipped(&f.got)));
    let parts: Vec<_> = value.into_iter().chain(found).collect();
    if parts.is_empty() { describe::verdict(test.verdict).to_owned() } else { parts.join(" ") }
}
