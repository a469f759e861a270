//! One finding in plain words. They are not yet escaped.

use crate::model::{Finding, Test, UNWRITTEN_GOT};
use crate::text::{clipped_to, counted};
use crate::vocabulary::key;
use ur_conform_expectations::{Check, Release, ResultCode, Table, Value, rules};

/// Of a value in a title.
const MOST_CHARACTERS: usize = 100;

/// `short_buffer: INVALID_VALUE instead of INVALID_SIZE`, `domain: expected 0 or 1, got 4`. Where
/// the two values would say nothing alone, it goes on with what they are of.
pub(crate) fn title(test: &Test, finding: &Finding) -> String {
    let Finding { check, expected, got, .. } = finding;
    let is_result = |text: &str| {
        let word =
            |word: &str| word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase);
        text.split(" or ").all(|part| word(part) && !part.contains(' '))
    };
    let [expected, got] =
        [expected, got].map(|token| clipped_to(&value(test, finding, token), MOST_CHARACTERS));
    let place = place(test, finding);
    let from = place.replacen(" in ", " from ", 1);
    let difference = match is_result(&finding.expected) && is_result(&finding.got) {
        true => format!("{check}: {got} instead of {expected}"),
        false => format!("{check}: expected {expected}, got {got}"),
    };
    let is_number = finding.got.parse::<i128>().is_ok();
    match check {
        Check::Crash if got.starts_with("SIG") => format!("crash: {got}{place}"),
        Check::Crash => format!("crash: exit status {got}{place}"),
        Check::Timeout => format!("timeout: no return{from}"),
        Check::Sanitizer | Check::Hazard | Check::Usage => format!("{check}: {got}{place}"),
        Check::Size | Check::Read
            if test.query.is_some() && (is_number || got == UNWRITTEN_GOT) =>
        {
            format!("{difference} as the size of an answer")
        }
        // The `got` is a member, and the detail says of which structure.
        Check::Written if test.query.is_none() && !is_number => {
            let member = finding.detail.as_deref().filter(|detail| detail.starts_with(&got));
            let member = clipped_to(member.unwrap_or(&got), MOST_CHARACTERS);
            format!("written: {member} is left unwritten{place}")
        }
        // These are grouped by query, and the others across queries.
        Check::Rule | Check::Native | Check::Handle if test.query.is_some() => {
            format!("{difference} for {}", test.name())
        }
        _ if test.query.is_some() || matches!(check, Check::Rule | Check::Arguments) => difference,
        _ if ResultCode::named(&finding.got).is_some() && !is_number => difference + &from,
        // What a sequence expects is plain if it is in words, and its detail lists its commands.
        Check::Command if expected.contains(' ') && !is_result(&expected) => difference + &from,
        _ => {
            let claim = finding.clause.as_deref().filter(|_| is_number);
            let claim = claim.map(|clause| clause.split_once(": ").map_or(clause, |(_, it)| it));
            let about =
                finding.detail.as_deref().and_then(|detail| detail.lines().next()).or(claim);
            let about = about.map(|about| format!(" ({})", clipped_to(about, MOST_CHARACTERS)));
            difference + &from + &about.unwrap_or_default()
        }
    }
}

/// ` in urDeviceGetInfo`, if the function is known.
fn place(test: &Test, finding: &Finding) -> String {
    let calls = [Some(&finding.call), finding.calls.last()].into_iter().flatten();
    let mut functions = calls.filter_map(|call| call.split('(').next());
    let named = functions.find(|name| name.contains(char::is_uppercase) && !name.contains(' '));
    let getter = || {
        let table = Table::builtin(Release::LATEST);
        attempt(test, finding)
            .and(table.find(&key(test.name())).map(|query| query.getter.function()))
    };
    named.or_else(getter).map(|function| format!(" in {function}")).unwrap_or_default()
}

/// `token`, which is what `finding` expected or got, with the name of its enumerator or flags.
pub(crate) fn value(test: &Test, finding: &Finding, token: &str) -> String {
    let named = || {
        // The `got` of a list or a struct is its numbers alone.
        if finding.check == Check::Native && token == finding.got && token.contains(',') {
            return test.answer.as_ref()?.text.clone();
        }
        let number: u32 = token.parse().ok()?;
        let rule = rules::all().find(|rule| rule.name == test.name());
        let name = rule.map_or_else(|| key(test.name()), |rule| rule.main().into());
        let table = Table::builtin(Release::LATEST);
        let ty = &table.find(&name)?.ty;
        match ty.decode(number.to_ne_bytes().get(..ty.size()?)?)? {
            Value::Bool(_) if number > 1 => None,
            value @ Value::Bool(_) => Some(value.to_string()),
            value @ (Value::Enum { name: Some(_), .. } | Value::Flags { .. }) => {
                Some(format!("{value} ({number})"))
            }
            _ => None,
        }
    };
    // The other checks count bytes, or give a value that has no name.
    match matches!(finding.check, Check::Rule | Check::Native).then(named).flatten() {
        Some(named) => named,
        None if token.is_empty() => "\"\"".into(),
        None => token.into(),
    }
}

/// What was tried, where a query was called: `reading NAME into a buffer that is one byte short`.
fn attempt(test: &Test, finding: &Finding) -> Option<String> {
    let query = if test.query.is_some() { test.name() } else { "a query" };
    let how = match finding.call.as_str() {
        "size" => return Some(format!("asking for the size of {query}")),
        "null_handle" => return Some("asking with a null handle".into()),
        "unknown_query" => return Some("asking for a query that does not exist".into()),
        "zero_size" => return Some("asking with a buffer and a size of 0".into()),
        "no_buffer" => return Some("asking with a size and no buffer".into()),
        "no_output" => return Some("asking with neither a buffer nor a size pointer".into()),
        "read" if test.query.is_some() => "",
        "read_larger" => " into a buffer that is larger than the answer",
        "read_no_size_pointer" => " with no size pointer",
        "read_larger_no_size_pointer" => " into a larger buffer, with no size pointer",
        "read_short" => " into a buffer that is one byte short",
        "read_short_no_size_pointer" => " into a short buffer, with no size pointer",
        "read_again" => " again, after the other queries",
        "read_threaded" => " from several threads at once",
        "read_after_retain" => " after retaining the object",
        "read_after_release" => " after retaining and releasing the object",
        _ => return None,
    };
    Some(format!("reading {query}{how}"))
}

/// What was tried and what was seen, if the title leaves anything to say, a line at a time.
pub(crate) fn story(test: &Test, finding: &Finding) -> Vec<String> {
    let called = finding.calls.is_empty()
        && finding.call.contains(char::is_uppercase)
        && !matches!(finding.check, Check::Crash | Check::Timeout | Check::Sanitizer);
    let tried =
        attempt(test, finding).or_else(|| called.then(|| format!("calling {}", finding.call)));
    let story = match (tried, &finding.detail) {
        (Some(tried), Some(detail)) => Some(format!("{tried}: {detail}")),
        (tried, detail) => tried.or_else(|| detail.clone()),
    };
    story.iter().flat_map(|story| story.lines()).map(Into::into).collect()
}

/// Under `--repeat`, in how many rounds it showed.
pub(crate) fn frequency(test: &Test, finding: &Finding) -> Option<String> {
    let (repeats, seen) = (test.repeats.as_ref()?, finding.occurrences?);
    let text = format!("failed in {seen} of {}", counted(repeats.runs as usize, "run"));
    Some(match repeats.unraced {
        0 => text,
        unraced => format!("{text}; {unraced} could not provoke the race"),
    })
}

/// Its stacks, each cut to its `most` innermost frames. A sanitizer's have headings between them.
pub(crate) fn stacks(finding: &Finding, most: usize) -> Vec<String> {
    let mut depth = 0;
    let line = |line: &String| {
        depth = if line.ends_with(':') { 0 } else { depth + 1 };
        (depth <= most)
            .then(|| if depth == 0 { line.clone() } else { format!("  #{} {line}", depth - 1) })
    };
    finding.backtrace.iter().filter_map(line).collect()
}

/// All that is known of `finding` but its title, a line at a time.
pub(crate) fn lines(test: &Test, finding: &Finding) -> Vec<String> {
    let told = [finding.clause.clone(), frequency(test, finding)];
    [
        finding.calls.clone(),
        story(test, finding),
        told.into_iter().flatten().collect(),
        stacks(finding, usize::MAX),
    ]
    .concat()
}
