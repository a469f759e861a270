//! What a test had in one run and lacks in the next: an answer, a capability, or a check that ran.

use super::Side;
use super::change::comes_and_goes;
use crate::model::{Gap, Test, Variant, Verdict};
use crate::report::describe;
use crate::text::clipped;
use crate::vocabulary::key;
use std::borrow::Cow;
use ur_conform_adapters::BACKENDS;
use ur_conform_expectations::rules::{self, Input};
use ur_conform_expectations::{Check, Release, Table, Value};

/// The queries whose answers list what a device can do.
const LISTS: &[&str] = &[
    "EXTENSIONS",
    "PLATFORM_INFO_EXTENSIONS",
    "IL_VERSION",
    "SUB_GROUP_SIZES_INTEL",
    "SUPPORTED_PARTITIONS",
];

/// The checks whose errors mean that a value was wrong, so that taking it back loses nothing.
const OF_THE_VALUE: [Check; 5] =
    [Check::Size, Check::Written, Check::Stable, Check::Rule, Check::Native];

/// What one test has lost.
pub(super) enum Loss<'a> {
    /// Its answer, something in that, or its support, in words.
    Told(String),
    /// These checks did not run in the test as it is given here. That may be the suite's doing.
    Checks(Box<Cow<'a, Test>>, Vec<Check>),
}

/// What `new` lacks in any of its rounds, of what `old` had in all of its own.
pub(super) fn between<'a>(old: Side<'_>, new: Side<'a>, same_suite: bool) -> Option<Loss<'a>> {
    let earlier = Vec::from_iter(rounds(old.test));
    rounds(new.test).find_map(|(round, now)| {
        let mut losses = earlier.iter().map(|(_, was)| {
            let (old, side) = (Side { test: was, ..old }, Side { test: &now, ..new });
            let told = answer(old, side).or_else(|| support(was, &now, same_suite));
            let Some(text) = told else {
                let checks = checks(was, &now, same_suite);
                return (!checks.is_empty()).then(|| Loss::Checks(now.clone().into(), checks));
            };
            let when = round.map(|round| format!(" in round {round}"));
            Some(Loss::Told(text + &when.unwrap_or_default()))
        });
        let first = losses.next()??;
        losses.all(|loss| loss.is_some()).then_some(first)
    })
}

/// `test` as it is shown, and then as it went in each round of `--repeat` that differs.
fn rounds(test: &Test) -> impl Iterator<Item = (Option<u32>, Cow<'_, Test>)> {
    let variants = test.repeats.iter().flat_map(|repeats| &repeats.variants);
    let others = variants.cloned().map(|Variant { round, verdict, reason, answer, checked }| {
        let (findings, repeats) = (Vec::new(), None);
        let went = Test { verdict, reason, answer, checked, findings, repeats, ..test.clone() };
        (Some(round), Cow::Owned(went))
    });
    std::iter::once((None, Cow::Borrowed(test))).chain(others)
}

/// The loss of an answer, or of something in it, in words.
pub(super) fn answer(old: Side<'_>, new: Side<'_>) -> Option<String> {
    let was = old.test.answer.as_ref()?;
    let Some(now) = &new.test.answer else {
        let (was, now) = (clipped(&describe::answer(was)), describe::verdict(new.test.verdict));
        return Some(format!("was {was}; now no answer: {now}{}", reason(new.test)));
    };
    let is_changed = !old.test.is_live() && !new.test.is_live() && !was.same_value(now);
    is_changed.then(|| capability(old, new))?
}

/// That a test which used the device is now unsupported, whatever checks it got through first.
fn support(old: &Test, new: &Test, same_suite: bool) -> Option<String> {
    let uses_device =
        old.checked.iter().any(|check| matches!(check, Check::Claim | Check::Command));
    let ran = uses_device && !matches!(old.verdict, Verdict::Unsupported | Verdict::Blocked);
    let is_lost = ran && new.verdict == Verdict::Unsupported && !is_retold(old, new, same_suite);
    is_lost.then(|| format!("was tested; now unsupported{}", reason(new)))
}

/// Whether another version of the suite calls `new` unsupported, for no change of the driver's.
fn is_retold(old: &Test, new: &Test, same_suite: bool) -> bool {
    let was_refused = old.findings.iter().any(|found| found.got.starts_with("UNSUPPORTED"));
    !same_suite
        && new.verdict == Verdict::Unsupported
        && (was_refused || new.gap == Some(Gap::Untried))
}

fn reason(test: &Test) -> String {
    test.reason.as_ref().map(|why| format!(" ({why})")).unwrap_or_default()
}

/// What `old` said yes to and `new` does not, in words: a boolean, flags, or items of a list.
fn capability(old: Side<'_>, new: Side<'_>) -> Option<String> {
    if old
        .test
        .findings
        .iter()
        .any(|found| found.fails(false) && OF_THE_VALUE.contains(&found.check))
    {
        return None;
    }
    let listed = LISTS.contains(&key(old.test.name()).as_str());
    let words = |text: String| {
        text.split([' ', ',']).filter(|word| !word.is_empty()).map(Into::into).collect()
    };
    let items = |list: Vec<Value>| list.iter().map(Value::to_string).collect();
    let (had, has): (Vec<String>, Vec<String>) = match (value(old), value(new)) {
        (Some(Value::Bool(true)), Some(Value::Bool(false))) => {
            return Some("was true; now false".into());
        }
        // A release may give a bit another name, or a name another bit.
        (Some(Value::Flags { raw: was, names: had }), Some(Value::Flags { raw, names }))
            if was & !raw != 0 =>
        {
            (had, names)
        }
        (Some(Value::Text(had)), Some(Value::Text(has))) if listed => (words(had), words(has)),
        (Some(Value::List(had)), Some(Value::List(has))) if listed => (items(had), items(has)),
        (None, None) => return untyped(old.test, new.test),
        _ => return None,
    };
    missing(had.iter().map(String::as_str), &has)
}

fn value(side: Side<'_>) -> Option<Value> {
    let table = Table::builtin(Release::parse(side.spec)?);
    table
        .find(&key(side.test.name()))?
        .ty
        .decode(&hex::decode(&side.test.answer.as_ref()?.hex).ok()?)
}

/// The same for a query of a vendor's header, whose type only its text shows.
fn untyped(old: &Test, new: &Test) -> Option<String> {
    let [was, now] = [old, new].map(|test| test.answer.as_ref()?.text.as_deref());
    let flags = |text: &str| text == "none" || (text.contains(" | ") && !text.starts_with('"'));
    match (was?, now?) {
        ("true", "false") => Some("was true; now false".into()),
        (was, now) if flags(was) || flags(now) => {
            let names = was.split(' ').filter(|word| word.starts_with(char::is_uppercase));
            missing(names, &now.split(' ').map(Into::into).collect::<Vec<_>>())
        }
        _ => None,
    }
}

fn missing<'a>(had: impl Iterator<Item = &'a str>, has: &[String]) -> Option<String> {
    let has: std::collections::HashSet<&str> = has.iter().map(String::as_str).collect();
    let gone: Vec<&str> = had.filter(|name| !has.contains(name)).collect();
    (!gone.is_empty()).then(|| format!("no longer has {}", crate::text::some_of(&gone, 8)))
}

/// The checks that ran in `old`, and not in `new`. `same_suite` tells that one version made both.
fn checks(old: &Test, new: &Test, same_suite: bool) -> Vec<Check> {
    let is_rule = old.query.is_none() && old.checked == [Check::Rule];
    // Another version may hold that a rule does not apply, and so may a live value.
    if is_rule && (!same_suite || (new.verdict == Verdict::Unsupported && reads_live(old))) {
        return Vec::new();
    }
    // What the device never had is not lost, however few calls it now takes to learn that.
    if old.verdict == Verdict::Unsupported && new.verdict != Verdict::Blocked {
        return Vec::new();
    }
    // A fault that comes and goes cuts its own test short now and then.
    let is_cut_short = new.findings.iter().any(|it| it.fails(false) && comes_and_goes(new, it));
    if new.is_unraced() || is_cut_short || is_retold(old, new, same_suite) {
        return Vec::new();
    }
    let size = |test: &Test| test.answer.as_ref().map(|answer| answer.size);
    let lost = |check: &&Check| {
        !new.checked.contains(check)
            && old.findings.iter().all(|found| found.check != **check)
            // A short answer has no shorter buffer.
            && (**check != Check::ShortBuffer || size(old) == size(new))
    };
    old.checked.iter().filter(lost).copied().collect()
}

fn reads_live(test: &Test) -> bool {
    let table = Table::builtin(Release::LATEST);
    let live =
        |(Input::Own(name) | Input::Parent(name))| table.find(name).is_some_and(|query| query.live);
    rules::all().any(|rule| rule.name == test.name() && rule.inputs().into_iter().any(live))
}

/// Whether the answer in `old` may be the suite's own, which another version may have withdrawn:
/// any of the `cpu` backend, or a shim's 0 or "no" for what its driver cannot be asked.
pub(super) fn may_be_ours(old: &Test) -> bool {
    let is_shim = BACKENDS.iter().any(|backend| backend.name == old.backend());
    old.answer.as_ref().is_some_and(|answer| {
        old.backend() == "cpu" || (is_shim && answer.hex.bytes().all(|digit| digit == b'0'))
    })
}
