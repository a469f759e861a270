//! What a test had in one run and lacks in the next: a capability, or a check that ran.

use super::Side;
use crate::model::{Test, Verdict};
use crate::vocabulary::key;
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

/// What `old` said yes to and `new` does not, in words: a boolean, flags, or items of a list.
pub(super) fn capability(old: Side<'_>, new: Side<'_>) -> Option<String> {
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
pub(super) fn checks(old: &Test, new: &Test, same_suite: bool) -> Vec<Check> {
    let is_rule = old.query.is_none() && old.checked == [Check::Rule];
    // Another version may hold that a rule does not apply, and so may a live value.
    if is_rule && (!same_suite || (new.verdict == Verdict::Unsupported && reads_live(old))) {
        return Vec::new();
    }
    // What the device never had is not lost, however few calls it now takes to learn that.
    if old.verdict == Verdict::Unsupported && new.verdict != Verdict::Blocked {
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
