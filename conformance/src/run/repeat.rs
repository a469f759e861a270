//! `--repeat`: the reports of several rounds as one, with how often each test failed.

use crate::model::{Device, Finding, Repeats, Report, Test, Variant, Verdict};
use std::collections::HashMap;

/// Adds `round` to `total`, which holds so many `earlier` rounds. Neither has its exemptions yet.
pub(super) fn add(total: &mut Report, round: Report, earlier: u32) {
    if earlier > 0 && round.complete && total.complete {
        let mut errors = unlike_devices(&total.devices, &round.devices, earlier + 1);
        total.errors.append(&mut errors);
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
            let repeats = Some(Repeats { runs: earlier, ..Repeats::default() });
            total.tests.push(Test { findings: Vec::new(), repeats, ..test.clone() });
            total.tests.len() - 1
        });
        note_variant(&mut total.tests[position], &test, earlier + 1);
        count(&mut total.tests[position], test, total.selection.strict);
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

/// Ends the `total` of the rounds that `ran` to their end, of those that were `wanted`.
pub(super) fn finish(total: &mut Report, ran: u32, wanted: u32) {
    total.notes.push(format!("{ran} of {wanted} rounds ran"));
    for test in &mut total.tests {
        let shown = variant(test, 0);
        if let Some(repeats) = &mut test.repeats
            && repeats.variants.iter().all(|other| are_alike(other, &shown))
        {
            repeats.variants.clear();
        }
    }
}

/// An error for each device that the rounds `before` and the round of this `number` do not share.
fn unlike_devices(before: &[Device], now: &[Device], number: u32) -> Vec<String> {
    let find = |all: &[Device], id: &str| all.iter().position(|device| device.id == id);
    let mut errors = Vec::new();
    for device in before {
        let id = &device.id;
        match find(now, id).map(|position| (&device.uuid, &now[position].uuid)) {
            None => errors.push(format!("{id} was missing in round {number}")),
            Some((Some(was), Some(is))) if was != is => {
                errors.push(format!("{id} was another device in round {number}"));
            }
            Some(_) => {}
        }
    }
    let late = now.iter().filter(|device| find(before, &device.id).is_none());
    errors.extend(late.map(|device| format!("{} was missing before round {number}", device.id)));
    errors
}

/// Keeps what a baseline has to know of `round`, which the best of all rounds would hide.
fn note_variant(total: &mut Test, round: &Test, number: u32) {
    if round.is_unraced() || round.findings.iter().any(|finding| finding.fails(false)) {
        return;
    }
    let (variants, new) =
        (&mut total.repeats.get_or_insert_default().variants, variant(round, number));
    if !variants.iter().any(|known| are_alike(known, &new)) {
        variants.push(new);
    }
}

fn variant(test: &Test, round: u32) -> Variant {
    let (reason, answer, checked) =
        (test.reason.clone(), test.answer.clone(), test.checked.clone());
    Variant { round, verdict: test.verdict, reason, answer, checked }
}

fn are_alike(one: &Variant, other: &Variant) -> bool {
    let same_answer = match (&one.answer, &other.answer) {
        (Some(one), Some(other)) => one.live || one.same_value(other),
        (one, other) => one == other,
    };
    same_answer && (one.verdict, &one.checked) == (other.verdict, &other.checked)
}

fn count(total: &mut Test, round: Test, strict: bool) {
    if round.verdict == Verdict::Blocked && round.findings.is_empty() {
        return;
    }
    let repeats = total.repeats.get_or_insert_default();
    repeats.runs += 1;
    repeats.failed += u32::from(round.findings.iter().any(|finding| finding.fails(strict)));
    repeats.unraced += u32::from(round.is_unraced());
    // The test shows the round that got furthest: one that raced, else one that ran at all.
    let has_raced = round.verdict == Verdict::Pass && !round.is_unraced();
    if total.verdict != Verdict::Pass || total.is_unraced() && has_raced {
        (total.verdict, total.reason, total.gap) = (round.verdict, round.reason, round.gap);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::tests::{race, run, unraced};
    use rstest::rstest;

    /// In `rounds`, `u` is one that did not race, `p` one that passed and `f` one that failed.
    #[rstest]
    #[case("uu", true, false)]
    #[case("up", false, false)]
    #[case("pu", false, false)]
    #[case("ufu", false, false)]
    #[case("ufp", false, true)]
    fn a_round_that_did_not_race_is_no_evidence(
        #[case] rounds: &str,
        #[case] is_unraced: bool,
        #[case] is_intermittent: bool,
    ) {
        let mut total = run([]);
        for (earlier, round) in (0..).zip(rounds.chars()) {
            let test = match round {
                'u' => unraced("cpu::0"),
                'p' => race("cpu::0", ""),
                _ => Test { verdict: Verdict::Pass, ..race("cpu::0", "command=WRONG_DATA") },
            };
            add(&mut total, run([test]), earlier);
        }
        let test = &total.tests[0];
        assert_eq!(test.is_unraced(), is_unraced);
        assert_eq!(test.findings.iter().any(|found| test.is_intermittent(found)), is_intermittent);
    }
}
