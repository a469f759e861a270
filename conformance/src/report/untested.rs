//! What a run did not test, and why. Every form of report takes its reasons from here.

use super::matrix::{Column, Matrix};
use crate::model::{Gap, Test, Verdict};
use crate::text::clipped_to;
use crate::vocabulary::key;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

/// A reason with this many tests is never folded into those like it.
const MAIN: usize = 10;
/// Of a reason in a line of text.
const MOST_CHARACTERS: usize = 90;

/// Why a test proves less than it was meant to. The order is that of the reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// What the tests need failed first, or they are listed with `skip`.
    Blocked,
    /// The suite lacks the means to try the tests on this device.
    Untried,
    /// The tests found nothing, but their race could not be provoked.
    Unraced,
    /// The device lacks what the tests are about.
    Lacking,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Blocked, Self::Untried, Self::Unraced, Self::Lacking];

    /// None for a test that was judged in full.
    pub fn of(test: &Test) -> Option<Self> {
        // Reports from before `gap` tell of the suite's own limits only in words.
        let is_ours = |reason: &String| {
            reason.starts_with("the suite ")
                || ["--kernels", "names no SPIR-V", "--exclusive"]
                    .iter()
                    .any(|words| reason.contains(words))
        };
        match (test.verdict, test.gap) {
            (Verdict::Fail | Verdict::UnexpectedPass, _) => None,
            (Verdict::Blocked, _) => Some(Self::Blocked),
            (_, Some(Gap::Untried)) => Some(Self::Untried),
            (_, Some(Gap::Unraced)) => Some(Self::Unraced),
            (Verdict::Unsupported, None) if test.reason.iter().any(is_ours) => Some(Self::Untried),
            (Verdict::Unsupported, None) => Some(Self::Lacking),
            (Verdict::Pass | Verdict::KnownFailure, None) => None,
        }
    }

    /// What follows a count of tests.
    pub fn label(self) -> &'static str {
        match self {
            Self::Blocked => "blocked",
            Self::Untried => "not tried by the suite",
            Self::Unraced => "not raced",
            Self::Lacking => "lacking in the device",
        }
    }
}

/// The tests that went untested for one reason, or for several that differ in a name or a number.
#[derive(Debug, PartialEq)]
pub(crate) struct Reason<'a> {
    pub kind: Kind,
    pub text: String,
    pub count: usize,
    /// Each wording that the tests have.
    wordings: Vec<&'a str>,
}

/// The reasons of some tests: by kind, and within a kind the commonest first.
#[derive(Debug, PartialEq)]
pub(crate) struct Untested<'a>(Vec<Reason<'a>>);

impl<'a> Untested<'a> {
    /// Of one device or library.
    pub fn of(matrix: &'a Matrix<'_>, column: &'a Column) -> Self {
        Self::counting(matrix.tests(column).map(|test| (test, 1)))
    }

    /// Of several columns together. A folded column counts once for each of its devices.
    pub fn across(matrix: &'a Matrix<'_>, columns: impl IntoIterator<Item = &'a Column>) -> Self {
        let weighted = |column| matrix.tests(column).map(move |test| (test, matrix.weight(column)));
        Self::counting(columns.into_iter().flat_map(weighted))
    }

    fn counting(tests: impl Iterator<Item = (&'a Test, usize)>) -> Self {
        let mut counts = HashMap::<_, usize>::new();
        for (test, times) in tests {
            if let Some(kind) = Kind::of(test) {
                *counts.entry((kind, wording(test))).or_default() += times;
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&((_, text), count)| (Reverse(count), text));

        let mut groups = BTreeMap::new();
        for ((kind, text), count) in counts {
            let likeness = if count >= MAIN { text.to_owned() } else { pattern(text) };
            let first = || Reason { kind, text: text.to_owned(), count: 0, wordings: Vec::new() };
            let reason = groups.entry((kind, likeness)).or_insert_with(first);
            reason.count += count;
            reason.wordings.push(text);
            if reason.wordings.len() == 2 {
                reason.text += ", or the like";
            }
        }
        let mut reasons = Vec::from_iter(groups.into_values());
        reasons.sort_by_key(|reason| (reason.kind, Reverse(reason.count)));
        Self(reasons)
    }

    pub fn reasons(&self) -> &[Reason<'a>] {
        &self.0
    }

    /// The reason that counts `test`, if it is one of these tests and went untested.
    pub fn reason_of(&self, test: &Test) -> Option<&Reason<'a>> {
        self.of_kind(Kind::of(test)?).find(|reason| reason.wordings.contains(&wording(test)))
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Reason<'a>> {
        self.0.iter().filter(move |reason| reason.kind == kind)
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.of_kind(kind).map(|reason| reason.count).sum()
    }

    /// The kinds that occur.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        Kind::ALL.into_iter().filter(|&kind| self.count(kind) > 0)
    }

    /// The kinds that occur, of those that may hide a fault. What a device lacks hides none.
    pub fn doubtful_kinds(&self) -> impl Iterator<Item = Kind> {
        self.kinds().filter(|&kind| kind != Kind::Lacking)
    }

    /// How many tests are of those kinds.
    pub fn doubtful(&self) -> usize {
        self.doubtful_kinds().map(|kind| self.count(kind)).sum()
    }

    /// `create_queue failed (249); UUID gave no sound value, or the like (12); other reasons (3)`
    ///
    /// It has the commonest reason of `kind`, and as many more as fit in `room` characters. With
    /// no room at all, the others are not even counted.
    pub fn main_reasons(&self, kind: Kind, room: usize) -> String {
        let (mut parts, mut used, mut rest) = (Vec::new(), 0, self.count(kind));
        for Reason { text, count, .. } in self.of_kind(kind) {
            let part = format!("{} ({count})", clipped_to(text, MOST_CHARACTERS));
            used += part.chars().count();
            if used > room && !parts.is_empty() {
                parts.extend((room > 0).then(|| format!("other reasons ({rest})")));
                break;
            }
            parts.push(part);
            rest -= count;
        }
        parts.join("; ")
    }

    /// `287 blocked: `, and then the main reasons.
    pub fn line(&self, kind: Kind, room: usize) -> String {
        format!("{} {}: {}", self.count(kind), kind.label(), self.main_reasons(kind, room))
    }
}

/// `Not tested: 541 blocked, 118 not tried by the suite.` Nothing if no kind is doubtful.
pub(crate) fn headline(matrix: &Matrix<'_>) -> Option<String> {
    let all = Untested::across(matrix, &matrix.columns);
    let counts = all.doubtful_kinds().map(|kind| format!("{} {}", all.count(kind), kind.label()));
    let counts = Vec::from_iter(counts);
    (!counts.is_empty()).then(|| format!("Not tested: {}.", counts.join(", ")))
}

/// For each blocked test whose reason names a test with findings: its id, and the id of that test.
pub(crate) fn blockers(matrix: &Matrix<'_>) -> HashMap<String, String> {
    let faulty: HashMap<_, _> = (matrix.cells())
        .filter(|(_, test)| !test.findings.is_empty())
        .map(|(column, test)| ((column.id.as_str(), key(test.name())), column.test_id(test)))
        .collect();
    let blocked = matrix.cells().filter(|(_, test)| test.verdict == Verdict::Blocked);
    let blocker = |(column, test): (&Column, &Test)| {
        let reason = test.reason.as_deref().filter(|reason| !reason.starts_with("skipped "))?;
        let parent = matrix.device(column).and_then(|device| device.parent.as_deref());
        let own = (!reason.contains("the parent's ")).then_some(column.id.as_str());
        let names = || words(reason).filter(|word| is_name(word));
        let mut candidates =
            own.into_iter().chain(parent).flat_map(|id| names().map(move |name| (id, key(name))));
        let id = candidates.find_map(|candidate| faulty.get(&candidate))?;
        Some((column.test_id(test), id.clone()))
    };
    blocked.filter_map(blocker).collect()
}

/// A test's reason, in words that make sense away from the test.
fn wording(test: &Test) -> &str {
    match test.reason.as_deref() {
        Some("UNSUPPORTED_ENUMERATION") => "the query gives UNSUPPORTED_ENUMERATION",
        Some(reason) if reason.starts_with("it applies only to ") => "the rule does not apply",
        Some(reason) => reason,
        None if test.gap == Some(Gap::Unraced) => "the slow command was over too soon",
        None => "no reason is given",
    }
}

/// What reasons have in common that differ only in names, numbers, or details after a colon.
fn pattern(reason: &str) -> String {
    let head = reason.split(": ").next().unwrap_or_default();
    Vec::from_iter(words(head).map(|word| if is_name(word) { "*" } else { word })).join(" ")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether `word` is an identifier or a number, and no word of prose.
fn is_name(word: &str) -> bool {
    !word.chars().all(char::is_lowercase)
}
