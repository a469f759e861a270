//! What became of one test.

use super::{Side, Terms, loss};
use crate::known_failures::token;
use crate::model::{Finding, Test, Verdict};
use crate::report::describe;
use crate::text::clipped;
use ur_conform_expectations::Check;

/// The sections of a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ChangeKind {
    Broke,
    Lost,
    Fixed,
    Changed,
    Gained,
}

/// One difference, in words.
pub(super) type Change = (ChangeKind, String);

/// How `after` differs from `before`, but for its losses. Exemptions make no difference: this is
/// about the driver. The findings that are new go to `broken`.
pub(super) fn between<'a>(
    before: Side<'_>,
    after: Side<'a>,
    terms: &Terms,
    broken: &mut Vec<&'a Finding>,
) -> Vec<Change> {
    let (old, new) = (before.test, after.test);
    let live = old.is_live() || new.is_live();
    let same = |a: &Finding, b: &Finding| {
        a.check == b.check && a.severity == b.severity && (live || token(&a.got) == token(&b.got))
    };
    let mut changes = Vec::new();
    for found in new.findings.iter().filter(|now| !old.findings.iter().any(|was| same(was, now))) {
        // An error that is gone may leave a warning of its own check, or of one that it kept from running.
        let eased = |was: &&Finding| {
            was.severity > found.severity
                && (was.check == found.check || !old.checked.contains(&found.check))
                && !new.findings.iter().any(|now| now.check == was.check && now.fails(false))
        };
        if let Some(was) = old.findings.iter().find(eased) {
            let text =
                format!("{}: got {} before; now only a warning", was.check, clipped(&was.got));
            if was.check == found.check {
                changes.push((ChangeKind::Fixed, text));
            } else {
                changes.push((ChangeKind::Changed, describe::finding(found)));
            }
            continue;
        }
        let earlier = old.findings.iter().find(|was| was.check == found.check);
        let earlier = earlier.map(|was| format!(" (was {})", clipped(&was.got)));
        let known = if found.exemption.is_some() { " (a known failure)" } else { "" };
        let text = describe::finding(found) + &earlier.unwrap_or_default() + known;
        if comes_and_goes(new, found) {
            changes.push((ChangeKind::Changed, text + " (it comes and goes)"));
        } else if could_not_show(old, found, terms) {
            changes.push((ChangeKind::Changed, text + " (the earlier run may not have tried it)"));
        } else {
            broken.push(found);
            changes.push((ChangeKind::Broke, text));
        }
    }
    for found in old.findings.iter().filter(|was| is_fixed(was, new)) {
        changes.push((
            ChangeKind::Fixed,
            format!("{}: got {} before", found.check, clipped(&found.got)),
        ));
    }
    let shown = |answer| clipped(&describe::answer(answer));
    match (&old.answer, &new.answer) {
        (None, Some(now)) => {
            changes.push((ChangeKind::Gained, format!("now answers {}", shown(now))))
        }
        (Some(was), Some(now))
            if !live && !was.same_value(now) && loss::answer(before, after).is_none() =>
        {
            let (mut before, mut after) = (shown(was), shown(now));
            if before == after {
                (before, after) = differing(&describe::answer(was), &describe::answer(now))
                    .or_else(|| {
                        differing(&format!("bytes {}", was.hex), &format!("bytes {}", now.hex))
                    })
                    .unwrap_or((before, after));
            }
            changes.push((ChangeKind::Changed, format!("{before} -> {after}")));
        }
        _ => {}
    }
    changes
}

/// A test that only the new run has breaks nothing, unless it fails that run.
pub(super) fn appeared<'a>(new: &'a Test, broken: &mut Vec<&'a Finding>) -> Option<Change> {
    let failing = |found: &&Finding| new.verdict == Verdict::Fail && found.exemption.is_none();
    broken.extend(new.findings.iter().filter(failing));
    (new.verdict == Verdict::Fail)
        .then(|| (ChangeKind::Broke, describe::cause(new) + " (a new test)"))
}

/// Whether another run of the same driver may lack `found`.
pub(super) fn comes_and_goes(test: &Test, found: &Finding) -> bool {
    // A test that uses the device, or reads its clocks, gives a warning where it may have lost a race.
    let is_timed = found.check == Check::Claim || test.family == "profiling";
    test.is_intermittent(found)
        || found.exemption.as_ref().is_some_and(|entry| entry.flaky)
        || is_timed && !found.fails(false)
}

/// Whether the driver may have had the fault `found` already, unseen by the test `old`. An error is
/// taken to be new all the same, unless it needs a race that `old` did not provoke.
fn could_not_show(old: &Test, found: &Finding, terms: &Terms) -> bool {
    if found.fails(false) {
        return old.is_unraced() && found.exemption.is_some();
    }
    let was_not_compared = found.check == Check::Native && !old.checked.contains(&found.check);
    !terms.same_suite || old.is_unraced() || was_not_compared
}

/// A finding that is hidden behind an earlier failure has not been fixed.
fn is_fixed(found: &Finding, new: &Test) -> bool {
    let ran = if new.checked.is_empty() {
        matches!(new.verdict, Verdict::Pass | Verdict::UnexpectedPass)
    } else {
        new.checked.contains(&found.check)
    };
    ran && !new.is_unraced() && !new.findings.iter().any(|now| now.check == found.check)
}

/// Two long texts from a little before their first difference.
fn differing(before: &str, after: &str) -> Option<(String, String)> {
    let alike = before.chars().zip(after.chars()).take_while(|(a, b)| a == b).count();
    let skipped = alike.saturating_sub(40);
    let rest = |text: &str| {
        let cut = (skipped > 0).then_some('…');
        clipped(&cut.into_iter().chain(text.chars().skip(skipped)).collect::<String>())
    };
    (before != after).then(|| (rest(before), rest(after)))
}
