//! Exemptions: judging a run against `known_failures.toml`.
//!
//! `read` gives the entries, and the files beside this one match them. `editor` and `lint` serve
//! the `known-failures` command, and a run uses neither.

pub(crate) mod editor;
mod entry;
mod index;
pub(crate) mod lint;
mod matcher;
mod range;
mod read;
mod scope;
mod wildcards;

#[cfg(test)]
mod tests;

pub(crate) use entry::token;
pub(crate) use read::{BLAMES, Document, LoadError, Source};
pub(crate) use scope::uuid_digits;

use crate::model::{Citation, Device, Report};
use crate::vocabulary::Vocabulary;
use index::Index;
use scope::Variables;
use std::collections::BTreeSet;
use ur_conform_expectations::Violation;

/// The entries of every file that a run was given.
#[derive(Debug, Default)]
pub(crate) struct KnownFailures {
    all: Index,
    /// Those with `skip`, which are few and are looked for before every call.
    skips: Index,
    /// Those that entries ask about, and that are set.
    variables: Variables,
    /// The backend and the query of each answer that an entry asks about.
    answers: BTreeSet<(String, String)>,
}

impl KnownFailures {
    /// Reads and validates every source.
    pub fn load(sources: &[Source], vocabulary: &Vocabulary) -> Result<Self, LoadError> {
        let mut entries = Vec::new();
        for source in sources {
            entries.extend(source.read(vocabulary)?.entries);
        }
        Ok(Self::of(entries, |name| Some(std::env::var_os(name)?.to_string_lossy().into())))
    }

    fn of(entries: Vec<entry::Entry>, variable: impl Fn(&str) -> Option<String>) -> Self {
        let names = entries.iter().flat_map(|entry| entry.scope.env.keys());
        let variables = names.filter_map(|name| Some((name.clone(), variable(name)?))).collect();
        let in_force = entries.iter().filter(|entry| entry.scope.holds_under(&variables));
        let skips = Index::new(in_force.clone().filter(|entry| entry.skip).cloned().collect());
        let answers = in_force
            .flat_map(|e| e.scope.answers.keys().map(|query| (e.backend.clone(), query.clone())))
            .collect();
        Self { all: Index::new(entries), skips, variables, answers }
    }

    /// The queries whose answers decide which entries select a device of `backend`.
    pub fn deciding_queries(&self, backend: &str) -> impl Iterator<Item = &str> {
        let asked = self.answers.iter();
        let own = asked.filter(move |(table, _)| entry::tables(backend).any(|own| own == table));
        own.map(|(_, query)| query.as_str())
    }

    /// Whether any entry of `backend` has `skip` for the test `name`, on whatever device.
    pub fn may_skip(&self, backend: &str, name: &str) -> bool {
        !self.skips.named(backend, name).is_empty()
    }

    /// The entry that forbids calling the test `name` on `device`.
    pub fn skip(&self, device: &Device, name: &str) -> Option<Citation> {
        let mut named = self.skips.named(&device.backend, name).into_iter();
        let (_, entry) = named.find(|(_, entry)| entry.scope.selects(device))?;
        Some(entry.citation.clone())
    }

    /// Whether an entry that names the test `name` lists what it has `found` on `device`.
    pub fn lists(&self, device: &Device, name: &str, found: &Violation) -> bool {
        self.all.named(&device.backend, name).into_iter().any(|(_, entry)| {
            entry.scope.selects(device)
                && entry.scope.holds_under(&self.variables)
                && entry.is_for(found.check, found.severity, &found.got, &found.call)
        })
    }

    /// Cites the exemptions in `report` and settles each verdict. Tests come in as `pass`,
    /// `unsupported` or `blocked`, which stands unless a finding or a stale entry overrules it.
    ///
    /// Whatever left a test out of the run must show in the report's `selection` or `complete`,
    /// or an entry for `"*"` may be taken for stale.
    pub fn apply(&self, report: &mut Report) {
        report.variables.extend(self.variables.clone());
        matcher::apply(&self.all, report);
    }
}
