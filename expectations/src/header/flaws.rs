//! What is wrong with the types that are not sound. Like the types, flaws share their parts, so
//! a faulty record costs one entry however many paths lead to it.

use super::{Cause, HeaderFault, limits};
use std::collections::HashSet;

/// A faulty type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Flaw(usize);

enum Entry {
    Own {
        line: u32,
        cause: Cause,
    },
    /// Faulty members, each with its name.
    Within {
        members: Vec<(String, Flaw)>,
        depth: usize,
    },
}

#[derive(Default)]
pub(super) struct Flaws(Vec<Entry>);

impl Flaws {
    pub fn own(&mut self, line: u32, cause: Cause) -> Flaw {
        self.0.push(Entry::Own { line, cause });
        Flaw(self.0.len() - 1)
    }

    /// The flaw of the record at `line`, which has these faulty `members`.
    pub fn within(&mut self, line: u32, mut members: Vec<(String, Flaw)>) -> Flaw {
        let mut seen = HashSet::new();
        members.retain(|(_, flaw)| seen.insert(*flaw));
        let depth_of = |Flaw(at): Flaw| match self.0[at] {
            Entry::Own { .. } => 0,
            Entry::Within { depth, .. } => depth,
        };
        let depth = 1 + members.iter().map(|(_, flaw)| depth_of(*flaw)).max().unwrap_or(0);
        if depth > limits::DEPTH {
            return self.own(line, Cause::TooDeep);
        }
        self.0.push(Entry::Within { members, depth });
        Flaw(self.0.len() - 1)
    }

    /// Adds each fault beneath `flaw` to `out` once, with the first path that leads to it.
    /// `definition` gives the flaw of a record by its tag, as the end of the file sees it.
    pub fn report(
        &self,
        flaw: Flaw,
        path: String,
        definition: &dyn Fn(&str) -> Option<Flaw>,
        out: &mut Vec<HeaderFault>,
    ) {
        let (mut seen, mut pending) = (HashSet::new(), vec![(flaw, path)]);
        while let Some((flaw, path)) = pending.pop().filter(|_| out.len() < limits::FAULTS) {
            match &self.0[flaw.0] {
                _ if !seen.insert(flaw) => {}
                Entry::Within { members, .. } => {
                    // A member with no name lends its own members to the record.
                    pending.extend(members.iter().rev().map(|(name, flaw)| {
                        (*flaw, [&*path, if name.is_empty() { "" } else { "." }, name].concat())
                    }));
                }
                Entry::Own { line, cause } => {
                    let cause = match cause {
                        Cause::Incomplete(tag) if self.leads_to(tag, flaw, definition) => {
                            Cause::ContainsItself(tag.clone())
                        }
                        cause => cause.clone(),
                    };
                    out.push(HeaderFault { path, ..cause.at(*line) });
                }
            }
        }
    }

    /// Whether the record `tag` holds `target`, a use of itself. The answer only picks the better
    /// of two true messages, so the search may give up.
    fn leads_to(&self, tag: &str, target: Flaw, definition: &dyn Fn(&str) -> Option<Flaw>) -> bool {
        let mut found = Vec::from_iter(definition(tag));
        let mut seen = HashSet::new();
        for at in 0..4 * limits::DEPTH {
            let Some(&flaw) = found.get(at) else { break };
            match &self.0[flaw.0] {
                _ if flaw == target => return true,
                _ if !seen.insert(flaw) => {}
                Entry::Within { members, .. } => {
                    found.extend(members.iter().take(limits::DEPTH).map(|(_, flaw)| *flaw));
                }
                Entry::Own { cause: Cause::Incomplete(tag), .. } => found.extend(definition(tag)),
                Entry::Own { .. } => {}
            }
        }
        false
    }
}
