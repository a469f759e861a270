//! When commands run. That follows from the seed and the calls since the last restart, and never
//! from addresses or the time.

use super::{Command, Goal, Handle, Id, Origin, Timeline};
use crate::Schedule;
use std::collections::BTreeSet;

/// With more commands pending than this, the oldest runs, as when a real ring buffer is full.
const MOST_PENDING: usize = 512;
/// So many queries of one object in a row are a wait. Fewer are told that it is not ready.
pub const POLLS: u32 = 8;

/// SplitMix64's finalizer.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Timeline {
    /// Runs what is left, and starts `schedule` from its beginning. All then counts as seen,
    /// so one test's missing wait is not held against the next.
    pub fn restart(&mut self, schedule: Schedule, seed: u32) {
        self.drain();
        // The rest waits for a signal that will never come. It ends, and does no work.
        for id in &self.pending {
            let command = &mut self.nodes.get_mut(id).expect("it is remembered").command;
            (command.work, command.accesses, command.waits) = Default::default();
        }
        self.drain();
        self.learn(self.ran.clone().into());
        (self.schedule, self.seed, self.submitted) = (schedule, seed, 0);
        self.polls.clear();
    }

    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    pub fn submitted(&self) -> u64 {
        self.submitted
    }

    /// Of the commands that are ready, a shuffled schedule runs the one of highest priority. Only
    /// work draws one, so a caller's caches of lists and events do not change the draws.
    pub(super) fn priority(&mut self, command: &Command) -> u64 {
        if command.work.is_none() {
            return u64::MAX;
        }
        self.submitted += 1;
        mix(mix(self.seed.into()).wrapping_add(self.submitted)) >> 1
    }

    pub(super) fn on_submission(&mut self, id: Id) {
        self.on_append();
        match self.schedule {
            Schedule::Early => self.drain(),
            // About one submission in four lets the device take a step.
            Schedule::Shuffled if self.nodes[&id].priority.is_multiple_of(4) => {
                while self.run_highest() == Some(u64::MAX) {}
            }
            _ => {}
        }
        if self.pending.len() > MOST_PENDING {
            self.run_oldest();
        }
    }

    pub(super) fn on_host_signal(&mut self) {
        if self.schedule == Schedule::Early {
            self.drain();
        }
    }

    /// A host that gives more work is not waiting.
    pub fn on_append(&mut self) {
        self.polls.clear();
    }

    fn ready(&self) -> impl Iterator<Item = Id> {
        self.unblocked.iter().copied().filter(|id| self.is_ready(*id))
    }

    fn run_oldest(&mut self) -> bool {
        let oldest = self.ready().next();
        oldest.inspect(|id| self.run(*id)).is_some()
    }

    /// Gives the priority of the command that it ran.
    fn run_highest(&mut self) -> Option<u64> {
        let (priority, id) = self.ready().map(|id| (self.nodes[&id].priority, id)).max()?;
        self.run(id);
        Some(priority)
    }

    /// Runs all that can run, and lets the next query see it.
    pub fn drain(&mut self) {
        while self.run_oldest() {}
        if self.schedule != Schedule::Early {
            for (id, node) in &mut self.nodes {
                node.is_shown = !self.pending.contains(id);
            }
        }
    }

    /// Runs `target` and what it needs, newest first, as far as that is possible.
    fn pull(&mut self, target: Id) {
        let (mut path, mut tried) = (vec![target], BTreeSet::from([target]));
        while let Some(&id) = path.last().filter(|id| self.pending.contains(id)) {
            let node = &self.nodes[&id];
            let unraised = node.command.waits.iter().filter(|signal| signal.raised().is_none());
            let needs = node.predecessors().chain(unraised.filter_map(|signal| signal.raiser()));
            match needs.filter(|id| self.pending.contains(id) && !tried.contains(id)).max() {
                Some(needed) => {
                    tried.insert(needed);
                    path.push(needed);
                }
                None => {
                    path.pop();
                    if self.is_ready(id) {
                        self.run(id);
                    }
                }
            }
        }
    }

    /// Runs commands until `goal` is reached. If it cannot be yet, all that can run has run.
    pub fn wait(&mut self, goal: &Goal) -> bool {
        if self.schedule == Schedule::Late {
            let mut targets = match goal {
                Goal::Signal(signal) if signal.raised().is_some() => Vec::new(),
                Goal::Signal(signal) => Vec::from_iter(signal.raiser()),
                Goal::Commands(all) => all.clone(),
            };
            targets.sort_unstable();
            targets.into_iter().rev().for_each(|target| self.pull(target));
        }
        loop {
            if let Some(witnesses) = self.witnesses(goal) {
                self.learn(witnesses);
                return true;
            }
            if self.run_highest().is_none() {
                return false;
            }
        }
    }

    /// Answers a query of `asked`, which stands for `goal`.
    pub fn poll(&mut self, asked: Handle, goal: &Goal) -> bool {
        let is_shown = |id: &Id| self.nodes.get(id).is_none_or(|node| node.is_shown);
        if self.witnesses(goal).is_some_and(|witnesses| witnesses.iter().all(is_shown)) {
            return self.wait(goal);
        }
        let polls = self.polls.entry(asked).or_default();
        *polls = polls.saturating_add(1);
        *polls >= POLLS && self.wait(goal)
    }

    /// The oldest command that waits for an event which no submitted command will signal.
    pub fn stuck(&self) -> Option<Origin> {
        let commands = self.pending.iter().map(|id| &self.nodes[id].command);
        let mut stuck = commands.filter(|it| it.waits.iter().any(|signal| signal.is_unused()));
        stuck.next().map(|command| command.origin)
    }
}
