//! `--repeat`: the reports of several rounds as one, with how often each test failed.

use crate::model::{Finding, Repeats, Report, Test, Verdict};
use std::collections::HashMap;

/// Adds `round` to `total`, which holds so many `earlier` rounds. Neither has its exemptions yet.
pub(super) fn add(total: &mut Report, round: Report, earlier: u32) {
    let strict = total.selection.strict;
    for device in &total.devices {
        if round.complete && !round.devices.iter().any(|now| now.id == device.id) {
            total.errors.push(format!("{} was missing in round {}", device.id, earlier + 1));
        }
    }
    total.complete &= round.complete;
    unite(&mut total.errors, round.errors, |error| error.clone());
    unite(&mut total.notes, round.notes, |note| note.clone());
    unite(&mut total.devices, round.devices, |device| device.id.clone());

    let positions =
        total.tests.iter().enumerate().map(|(position, test)| (test.id.clone(), position));
    let positions: HashMap<String, usize> = positions.collect();
    for test in round.tests {
        let position = positions.get(&test.id).copied().unwrap_or_else(|| {
            let repeats = Some(Repeats { runs: earlier, failed: 0 });
            total.tests.push(Test { findings: Vec::new(), repeats, ..test.clone() });
            total.tests.len() - 1
        });
        count(&mut total.tests[position], test, strict);
    }
    let order: HashMap<&str, usize> = total
        .devices
        .iter()
        .enumerate()
        .map(|(position, device)| (&*device.id, position))
        .collect();
    total.tests.sort_by_cached_key(|test| {
        test.device.as_deref().map_or(usize::MAX, |device| order[device])
    });
}

fn count(total: &mut Test, round: Test, strict: bool) {
    if round.verdict == Verdict::Blocked && round.findings.is_empty() {
        return;
    }
    let repeats = total.repeats.get_or_insert_default();
    repeats.runs += 1;
    repeats.failed += u32::from(round.findings.iter().any(|finding| finding.fails(strict)));
    if total.verdict != Verdict::Pass {
        (total.verdict, total.reason) = (round.verdict, round.reason);
    }
    let mut counted = Vec::new();
    for finding in round.findings {
        let same = |known: &Finding| {
            (known.check, known.severity, &known.got, &known.call)
                == (finding.check, finding.severity, &finding.got, &finding.call)
        };
        let position = total.findings.iter().position(same).unwrap_or(total.findings.len());
        if position == total.findings.len() {
            total.findings.push(finding);
        }
        if !counted.contains(&position) {
            *total.findings[position].occurrences.get_or_insert(0) += 1;
            counted.push(position);
        }
    }
    total.answer = total.answer.take().or(round.answer);
    total.output = total.output.take().or(round.output);
    unite(&mut total.checked, round.checked, |check| *check);
    total.checked.sort_unstable();
}

/// Adds those of `more` that `all` lacks.
fn unite<T, K: PartialEq>(all: &mut Vec<T>, mut more: Vec<T>, key: impl Fn(&T) -> K) {
    let known: Vec<K> = all.iter().map(&key).collect();
    more.retain(|item| !known.contains(&key(item)));
    all.append(&mut more);
}
