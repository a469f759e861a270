//! What a run shows of the entries for `"*"`, which only a whole run can prove stale.

use super::entry::Entry;
use super::index::{Devices, Index};
use crate::model::{Finding, Report, Verdict};
use foldhash::{HashMap, HashSet};
use ur_conform_expectations::Check;
use ur_conform_expectations::names::fold;

/// Each entry goes by its position, with one of its checks.
#[derive(Default)]
pub(super) struct Wildcards {
    /// Those that list a finding, even one that another entry is cited for.
    pub matched: HashSet<(usize, Check)>,
    /// Those that matched nothing though every query ran, each with a sound test that ran the check.
    pub gone: HashMap<(usize, Check), usize>,
    /// Those that a test which could not provoke its race may need.
    pub unraced: HashSet<(usize, Check)>,
}

/// What ran on one device.
#[derive(Default)]
struct Coverage {
    blocked: bool,
    /// The checks of the tests that could not provoke their races.
    unraced: HashSet<Check>,
    witnesses: HashMap<Check, usize>,
}

impl Wildcards {
    /// A listed finding matches an entry only if it `counts` for it.
    pub fn weigh(
        index: &Index,
        report: &Report,
        devices: &Devices,
        counts: impl Fn(&Entry, &Finding) -> bool,
    ) -> Self {
        let entries = index.entries.iter().enumerate();
        let wildcards: Vec<_> = entries.filter(|(_, entry)| entry.queries.is_none()).collect();
        let mut weighed = Self::default();
        if wildcards.is_empty() {
            return weighed;
        }
        let mut coverage = HashMap::<&str, Coverage>::default();
        for (position, test) in report.tests.iter().enumerate() {
            for finding in &test.findings {
                let mut listing = index.wildcards(test, finding, devices);
                listing.retain(|(_, entry)| counts(entry, finding));
                weighed.matched.extend(listing.iter().map(|&(entry, _)| (entry, finding.check)));
            }
            let covered = coverage.entry(test.device.as_deref().unwrap_or_default()).or_default();
            covered.blocked |= test.query.is_some() && test.verdict == Verdict::Blocked;
            if test.is_unraced() {
                covered.unraced.extend(test.checked.iter().chain(&[Check::Command]));
            }
            let sound = !test.findings.iter().any(|finding| finding.fails(false));
            for &check in test.checked.iter().filter(|_| sound) {
                covered.witnesses.entry(check).or_insert(position);
            }
        }

        for (position, entry) in wildcards {
            let mut selected: Vec<_> = devices.selected_by(entry).collect();
            selected.retain(|device| entry.scope.is_refuted_by(device));
            selected.sort_by_key(|device| &device.id);
            let selected: Vec<_> =
                (selected.iter()).filter_map(|device| coverage.get(device.id.as_str())).collect();
            let (unraced, tried): (Vec<Check>, Vec<Check>) = (entry.checks.iter())
                .partition(|check| selected.iter().any(|covered| covered.unraced.contains(check)));
            weighed.unraced.extend(unraced.into_iter().map(|check| (position, check)));
            let is_whole = report.is_exhaustive() && has_every_backend(entry, report);
            if !is_whole || selected.iter().any(|covered| covered.blocked) {
                continue;
            }
            for check in tried {
                let witness = selected.iter().find_map(|covered| covered.witnesses.get(&check));
                if let Some(&test) =
                    witness.filter(|_| !weighed.matched.contains(&(position, check)))
                {
                    weighed.gone.insert((position, check), test);
                }
            }
        }
        weighed
    }

    /// The test that carries the verdict, if the entry at `position` is a stale one for `"*"`.
    pub fn witness(&self, position: usize, entry: &Entry) -> Option<usize> {
        let tests = entry.checks.iter().map(|&check| self.gone.get(&(position, check)).copied());
        tests.min().flatten().filter(|_| entry.must_fail())
    }
}

/// An entry under `[[ur]]` may be meant for an adapter that `--backend` left out.
pub(super) fn has_every_backend(entry: &Entry, report: &Report) -> bool {
    let named = &report.selection.backends;
    let whole = named.is_empty() || named.iter().any(|backend| fold(backend) == entry.backend);
    entry.backend != "ur" || whole
}
