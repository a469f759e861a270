//! What changed between two runs, for `diff` and for `--baseline`.

mod change;
mod loss;
mod pairing;

use crate::model::{Device, Report, Test, Verdict};
use crate::plan::selection::Selection;
use crate::report::causes::{self, Case};
use crate::report::{Column, Matrix, describe, terminal};
use crate::text::{counted, printable, some_of};
use crate::vocabulary::{INCIDENTAL, key};
use change::ChangeKind;
use loss::Loss;
use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use ur_conform_expectations::Check;

/// The differences between an old run and a new one.
#[derive(Debug, Default)]
pub(crate) struct Diff {
    /// The causes of the new findings, a line each.
    causes: String,
    /// The devices that were paired.
    devices: Vec<String>,
    /// Each with the id of its test or device.
    changes: Vec<(ChangeKind, String, String)>,
    /// The new findings that no exemption lists, and that fail no test: warnings.
    warnings: Vec<String>,
    /// The old run did not come to its end.
    is_old_incomplete: bool,
    /// Tests that one run's selectors left out, or that the old run did not have.
    uncompared: usize,
    /// Tests that both runs have.
    compared: usize,
}

/// A test, and the release that it was judged by.
#[derive(Clone, Copy)]
struct Side<'a> {
    test: &'a Test,
    spec: &'a str,
}

/// What the new run can be held to.
struct Terms {
    selection: Selection,
    /// One version made both reports. Another may have other tests, and other checks in them.
    same_suite: bool,
    /// Every device that was tested is tested again. One is the second opinion of another.
    same_company: bool,
    /// The new run only named its tests.
    listed: bool,
}

/// Where a check may rightly have left some tests, it is lost once it has left all, and this many.
const WHOLESALE: usize = 10;

/// More changes than this that read the same are shown in one line.
const MOST_ALIKE: usize = 12;

const SECTIONS: [(ChangeKind, &str); 5] = [
    (ChangeKind::Broke, "Broke"),
    (ChangeKind::Lost, "Lost"),
    (ChangeKind::Fixed, "Fixed"),
    (ChangeKind::Changed, "Changed"),
    (ChangeKind::Gained, "Gained"),
];

impl Diff {
    /// Compares each device of `new` with the same one in `old`, wherever it came.
    /// `new` is held only to what it selected.
    pub fn between(old: &Report, new: &Report) -> Self {
        Self::of(old, new, false)
    }

    /// The same where `new` only names its tests.
    pub fn of_lists(old: &Report, new: &Report) -> Self {
        Self::of(old, new, true)
    }

    fn of(old: &Report, new: &Report, listed: bool) -> Self {
        let partners = pairing::pair(old, new);
        let (before, after) = (Matrix::of(old), Matrix::of(new));
        let tested = |matrix: &Matrix, at: usize| !matrix.columns[at].cells.is_empty();
        let again = partners
            .iter()
            .enumerate()
            .filter(|(at, was)| was.is_some_and(|was| tested(&before, was)) && tested(&after, *at));
        let terms = Terms {
            selection: Selection::stored(&new.selection),
            same_suite: (&old.version, old.left_out.is_some())
                == (&new.version, new.left_out.is_some()),
            same_company: again.count()
                == (0..old.devices.len()).filter(|at| tested(&before, *at)).count(),
            listed,
        };

        let (mut diff, mut broken) = (Self::default(), Vec::new());
        let mut left: Vec<Option<&Column>> = before.columns.iter().map(Some).collect();
        for column in &after.columns {
            let partner = match column.device {
                Some(device) => partners[device],
                None => before.columns.iter().position(|c| c.device.is_none() && c.id == column.id),
            };
            let partner = partner.and_then(|position| left[position].take());
            if let Some(device) = after.device(column) {
                diff.introduce(device, partner.and_then(|partner| before.device(partner)));
            }
            let earlier = partner.map(|partner| sides(&before, partner)).unwrap_or_default();
            broken.extend(diff.compare(column, &earlier, &sides(&after, column), &terms));
        }
        let is_warning =
            |case: &&Case| !case.test.verdict.fails() && case.finding.exemption.is_none();
        let told =
            |case: &Case| format!("{}: a new {}", case.test.id, describe::finding(case.finding));
        diff.warnings = broken.iter().filter(is_warning).map(told).collect();
        diff.is_old_incomplete = !old.complete;
        diff.causes = terminal::headings(&after, &causes::group(broken));
        for column in left.into_iter().flatten() {
            let Some(device) = before.device(column) else { continue };
            let selects = |test: &Test| {
                terms.selection.has_family(&test.family) && terms.selection.has_id(&test.id)
            };
            if before.tests(column).any(selects)
                && is_due(device, old, new, &partners, &terms.selection)
            {
                let text = format!("the device is gone: {}", describe::device(device));
                diff.changes.push((ChangeKind::Lost, device.id.clone(), text));
            } else {
                diff.uncompared += column.cells.len();
            }
        }
        diff
    }

    /// Whether there is a new finding, or a loss.
    pub fn is_worse(&self) -> bool {
        self.changes.iter().any(|(kind, ..)| matches!(kind, ChangeKind::Broke | ChangeKind::Lost))
    }

    /// Each way in which the new run [is worse](Self::is_worse), in words, but for the findings
    /// that its own verdicts and exemptions have settled.
    pub fn losses(&self) -> impl Iterator<Item = String> {
        let lost = self.changes.iter().filter(|(kind, ..)| *kind == ChangeKind::Lost);
        lost.map(|(_, id, text)| format!("{id}: {text}")).chain(self.warnings.iter().cloned())
    }

    /// Why it would prove nothing that the new run is no worse.
    pub fn flaw(&self) -> Option<&'static str> {
        if self.compared == 0 {
            return Some("the runs have no test in common");
        }
        self.is_old_incomplete.then_some("the earlier run is incomplete")
    }

    fn introduce(&mut self, now: &Device, was: Option<&Device>) {
        let Some(was) = was else {
            let text = format!("a new device: {}", describe::device(now));
            return self.changes.push((ChangeKind::Gained, now.id.clone(), text));
        };
        let driver =
            was.driver_version.as_ref().filter(|_| was.driver_version != now.driver_version);
        let earlier: Vec<_> = [
            (was.id != now.id).then(|| was.id.clone()),
            driver.map(|version| format!("driver {version}")),
            (was.spec != now.spec).then(|| format!("judged by {}, now by {}", was.spec, now.spec)),
        ]
        .into_iter()
        .flatten()
        .collect();
        let mut line = format!("{}  {}", now.id, describe::device(now));
        if !earlier.is_empty() {
            line += &format!(" (was {})", earlier.join(", "));
        }
        self.devices.push(line);
    }

    /// Compares the tests of one device or library, which is `column` in the new run, and gives
    /// the findings that are new.
    fn compare<'a>(
        &mut self,
        column: &'a Column,
        old: &[Side<'_>],
        new: &[Side<'a>],
        terms: &Terms,
    ) -> Vec<Case<'a>> {
        let mut left: HashMap<_, _> =
            old.iter().map(|&side| (key(side.test.name()), side)).collect();
        let (mut unchecked, mut cases) = (Vec::new(), Vec::new());
        for &side in new {
            let mut broken = Vec::new();
            let changes = match left.remove(&key(side.test.name())) {
                Some(_) if terms.listed => {
                    self.compared += 1;
                    continue;
                }
                Some(earlier) => {
                    self.compared += 1;
                    let mut changes = change::between(earlier, side, terms, &mut broken);
                    let is_ours = !terms.same_suite && loss::may_be_ours(earlier.test);
                    match loss::between(earlier, side, terms.same_suite) {
                        Some(Loss::Told(text)) if is_ours => {
                            changes.push((ChangeKind::Changed, text))
                        }
                        Some(Loss::Told(text)) => changes.push((ChangeKind::Lost, text)),
                        _ if is_ours => {}
                        Some(Loss::Checks(test, checks)) => unchecked.push((*test, checks)),
                        None => unchecked.push((Cow::Borrowed(side.test), Vec::new())),
                    }
                    changes
                }
                None => {
                    let broke = change::appeared(side.test, &mut broken);
                    self.uncompared += usize::from(broke.is_none());
                    broke.into_iter().collect()
                }
            };
            cases.extend(broken.into_iter().map(|finding| Case {
                column,
                test: side.test,
                finding,
            }));
            self.changes
                .extend(changes.into_iter().map(|(kind, text)| (kind, side.test.id.clone(), text)));
        }
        self.note_unchecked(column, &unchecked, terms);

        let same_spec = |side: &Side<'_>| new.first().is_none_or(|now| now.spec == side.spec);
        for side @ Side { test, .. } in
            old.iter().filter(|side| left.contains_key(&key(side.test.name())))
        {
            let selected = terms.selection.has_family(&test.family)
                && terms.selection.has_id(&column.test_id(test));
            let ran = terms.same_suite
                && same_spec(side)
                && test.verdict != Verdict::Unsupported
                && !test.checked.is_empty()
                && !INCIDENTAL.contains(&test.name());
            if selected && (test.answer.is_some() || ran) {
                let was = if test.answer.is_some() { "answered" } else { "checked" };
                let text = format!("was {was}; the new run has no such test");
                self.changes.push((ChangeKind::Lost, test.id.clone(), text));
            } else {
                self.uncompared += 1;
            }
        }
        cases
    }

    /// `tests` are those of `column` in the new run, each with the checks that no longer ran.
    fn note_unchecked(
        &mut self,
        column: &Column,
        tests: &[(Cow<'_, Test>, Vec<Check>)],
        terms: &Terms,
    ) {
        let wholesale = |check: &&Check| {
            tests.iter().all(|(test, _)| !test.checked.contains(check))
                && tests.iter().filter(|(_, lost)| lost.contains(check)).count() >= WHOLESALE
        };
        let counts = |check: &&Check| match **check {
            // A shim has no native API beneath it, and is compared only with other devices.
            Check::Native if !terms.same_company => {
                column.id.starts_with("ur_") && wholesale(check)
            }
            _ => terms.same_suite || wholesale(check),
        };
        let counted: Vec<&Check> = Check::ALL.iter().filter(counts).collect();
        for (test, lost) in tests {
            let lost =
                lost.iter().filter(|check| test.checked.is_empty() || counted.contains(check));
            let names: Vec<&str> = lost.map(|check| check.name()).collect();
            if !names.is_empty() {
                let why = test
                    .reason
                    .as_ref()
                    .map(|why| format!(" ({}: {why})", describe::verdict(test.verdict)));
                let text =
                    format!("no longer checked: {}{}", names.join(", "), why.unwrap_or_default());
                self.changes.push((ChangeKind::Lost, test.id.clone(), text));
            }
        }
    }
}

fn sides<'a>(matrix: &'a Matrix<'_>, column: &'a Column) -> Vec<Side<'a>> {
    let spec = matrix.device(column).map_or("", |device| &device.spec);
    matrix.tests(column).map(|test| Side { test, spec }).collect()
}

/// Whether `selection` would have had `device` of `old`, were it still there.
fn is_due(
    device: &Device,
    old: &Report,
    new: &Report,
    partners: &[Option<usize>],
    selection: &Selection,
) -> bool {
    let position = old.devices.iter().position(|other| Some(&*other.id) == device.parent_id());
    let parent = position.map(|at| &old.devices[at]);
    // An id selects whatever comes at its place, which may now be another of the old devices.
    let place = parent.unwrap_or(device);
    let taken = new
        .devices
        .iter()
        .zip(partners)
        .any(|(now, was)| was.is_some() && (now.id == place.id || now.id == device.id));
    selection.has_backend(&device.backend)
        && (selection.has_device_anywhere(device, parent)
            || position.is_some() && partners.contains(&position)
            || selection.has_device(device, parent) && !taken)
}

impl fmt::Display for Diff {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.causes.is_empty() {
            writeln!(out, "{}", self.causes)?;
        }
        self.devices.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
        let mut totals = Vec::new();
        for (section, title) in SECTIONS {
            let changes: Vec<_> =
                self.changes.iter().filter(|(kind, ..)| *kind == section).collect();
            if !changes.is_empty() {
                writeln!(out, "\n{title}:")?;
                totals.push(format!("{} {}", changes.len(), title.to_lowercase()));
            }
            let mut alike = HashMap::<&str, Vec<&str>>::new();
            changes.iter().for_each(|(_, id, text)| alike.entry(text).or_default().push(id));
            for (_, id, text) in changes {
                match &alike[text.as_str()] {
                    ids if ids.len() <= MOST_ALIKE => {
                        writeln!(out, "  {}  {}", printable(id), printable(text))?
                    }
                    ids if ids[0] == id => {
                        writeln!(out, "  {}  {}", printable(&some_of(ids, 2)), printable(text))?
                    }
                    _ => {}
                }
            }
        }
        let none = if self.compared == 0 { "Nothing was compared" } else { "No differences" };
        let totals = if totals.is_empty() { none.to_owned() } else { totals.join(", ") };
        writeln!(out, "\n{totals}.")?;
        if self.uncompared > 0 {
            let tests = counted(self.uncompared, "test");
            writeln!(out, "Not compared: {tests} that only one of the runs has.")?;
        }
        Ok(())
    }
}
