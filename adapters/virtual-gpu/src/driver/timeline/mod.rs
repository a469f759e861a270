//! Submitted commands: what orders them, when they run, and what the host knows of them.
//!
//! Three things are kept apart. *Order* is a graph of commands, which the caller builds. The
//! *schedule* picks one way through that graph. *Knowledge* is what the host has seen end, by a
//! wait or a query. Findings rest on order and knowledge alone, so no schedule hides one.

mod hazard;
mod schedule;
mod signal;
mod stream;
#[cfg(test)]
mod tests;

pub use hazard::Access;
pub use signal::{Signal, now};
pub use stream::{Order, Stream};

use super::Handle;
use crate::{Finding, Schedule};
use signal::{Raised, since};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::rc::Rc;

/// A command's place in the order of submission.
pub type Id = u64;

/// How many times the host has learnt that something has ended.
type Epoch = u64;

/// The most commands that are remembered. Older ones count as ended, so they accuse nobody.
const MOST_REMEMBERED: usize = 2048;

/// The call that appended a command, and the list or the queue that it was given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin(pub &'static str, pub Handle);

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.0, self.1)
    }
}

/// One thing for the device to do.
#[derive(Clone, Default)]
pub struct Command {
    pub origin: Origin,
    /// What it does to memory. A barrier, a wait or a signal has nothing here.
    pub work: Option<Rc<dyn Fn()>>,
    pub accesses: Vec<Access>,
    /// The objects that must last until it ends.
    pub uses: Vec<Handle>,
    pub waits: Vec<Signal>,
    pub raises: Option<Signal>,
    pub resets: Option<Signal>,
}

struct Node {
    id: Id,
    command: Command,
    /// The commands that end before it starts, by the specification.
    after: Vec<Id>,
    /// Those that Intel's driver also waits for. The schedule does too.
    usually_after: Vec<Id>,
    /// How many of both kinds have yet to run.
    blockers: usize,
    /// The commands that count it among their blockers.
    blocked: Vec<Id>,
    /// It starts after all that the host knew at this time.
    epoch: Epoch,
    /// When the host learnt of its end.
    known_at: Option<Epoch>,
    /// Whether it has run, and the first query will say so.
    is_shown: bool,
    priority: u64,
}

impl Node {
    fn predecessors(&self) -> impl Iterator<Item = Id> {
        self.after.iter().chain(&self.usually_after).copied()
    }
}

/// What the host can wait for.
#[derive(Clone)]
pub enum Goal {
    Signal(Signal),
    Commands(Vec<Id>),
}

pub struct Timeline {
    nodes: BTreeMap<Id, Node>,
    /// The commands that have not run.
    pending: BTreeSet<Id>,
    /// Those of them that have no blocker, and so wait at most for a signal.
    unblocked: BTreeSet<Id>,
    /// The commands that have run, in that order. They are forgotten in the same, so no link
    /// between two remembered commands is lost.
    ran: VecDeque<Id>,
    next: Id,
    epoch: Epoch,
    schedule: Schedule,
    seed: u32,
    /// The commands with work since the schedule started.
    submitted: u64,
    /// How often each object was asked about in vain since the host last appended something.
    polls: BTreeMap<Handle, u32>,
    pub hazards: Vec<Finding>,
    /// The commands that have run, if a trace is wanted.
    pub trace: Option<Vec<Origin>>,
}

impl Timeline {
    pub fn new(schedule: Schedule, seed: u32) -> Self {
        let (nodes, pending, unblocked, ran, polls, hazards, trace) = Default::default();
        let (next, epoch, submitted) = (0, 0, 0);
        Self {
            nodes,
            pending,
            unblocked,
            ran,
            next,
            epoch,
            schedule,
            seed,
            submitted,
            polls,
            hazards,
            trace,
        }
    }

    fn add(&mut self, command: Command, after: Vec<Id>, usually_after: Vec<Id>) -> Id {
        let (id, epoch, priority) = (self.next, self.epoch, self.priority(&command));
        self.next += 1;
        command.raises.iter().for_each(|signal| signal.promise(id));
        let mut blockers = 0;
        for before in after.iter().chain(&usually_after).filter(|id| self.pending.contains(id)) {
            self.nodes.entry(*before).and_modify(|before| before.blocked.push(id));
            blockers += 1;
        }
        self.unblocked.extend((blockers == 0).then_some(id));
        let (blocked, known_at, is_shown) = Default::default();
        let node = Node {
            id,
            command,
            after,
            usually_after,
            blockers,
            blocked,
            epoch,
            known_at,
            is_shown,
            priority,
        };
        self.nodes.insert(id, node);
        self.pending.insert(id);
        self.on_submission(id);
        while self.nodes.len() > MOST_REMEMBERED
            && let Some(oldest) = self.ran.pop_front()
        {
            self.nodes.remove(&oldest);
        }
        id
    }

    fn is_ready(&self, id: Id) -> bool {
        let node = &self.nodes[&id];
        node.blockers == 0 && node.command.waits.iter().all(|signal| signal.raised().is_some())
    }

    /// Runs a command that is ready.
    fn run(&mut self, id: Id) {
        self.pending.remove(&id);
        let mut node = self.nodes.remove(&id).expect("a pending command is remembered");
        self.unblocked.remove(&id);
        for next in node.blocked.drain(..) {
            let blockers = &mut self.nodes.get_mut(&next).expect("it is pending").blockers;
            *blockers -= 1;
            self.unblocked.extend((*blockers == 0).then_some(next));
        }
        // Only now is it settled which signal of an event the command has waited for.
        for raised in node.command.waits.drain(..).filter_map(|signal| signal.raised()) {
            node.after.extend(raised.by);
            node.epoch = node.epoch.max(raised.epoch);
        }
        let inherited = node.predecessors().filter_map(|id| Some(self.nodes.get(&id)?.epoch));
        node.epoch = inherited.fold(node.epoch, Epoch::max);
        self.hazards.extend(hazard::find(&self.nodes, &self.pending, &node));
        self.trace.iter_mut().for_each(|trace| trace.push(node.command.origin));

        let start = now();
        node.command.work.take().inspect(|work| work());
        node.command.resets.take().inspect(Signal::reset);
        if let Some(signal) = node.command.raises.take() {
            signal.raise(Raised { by: Some(id), epoch: node.epoch, times: since(start) });
        }
        node.is_shown = self.schedule == Schedule::Early;
        self.nodes.insert(id, node);
        self.ran.push_back(id);
    }

    /// Raises a signal from the host. Whatever waits for it follows all that the host knows.
    pub fn raise(&mut self, signal: &Signal) {
        signal.raise(Raised { by: None, epoch: self.epoch, times: since(now()) });
        self.on_host_signal();
    }

    /// The commands whose end shows that `goal` is reached, once it is.
    fn witnesses(&self, goal: &Goal) -> Option<Vec<Id>> {
        match goal {
            Goal::Signal(signal) => signal.raised().map(|raised| Vec::from_iter(raised.by)),
            Goal::Commands(all) => {
                all.iter().all(|id| !self.pending.contains(id)).then(|| all.clone())
            }
        }
    }

    /// Notes that the host has seen these commands end, and so all that came before them.
    fn learn(&mut self, mut ended: Vec<Id>) {
        self.epoch += 1;
        while let Some(id) = ended.pop() {
            if let Some(node) = self.nodes.get_mut(&id).filter(|node| node.known_at.is_none()) {
                (node.known_at, node.is_shown) = (Some(self.epoch), true);
                ended.extend(node.predecessors());
            }
        }
        // What was known before any pending command was submitted can race with nothing.
        let horizon = self.pending.first().map_or(self.epoch, |id| self.nodes[id].epoch);
        self.ran.retain(|id| {
            let is_past = self.nodes[id].known_at.is_some_and(|known_at| known_at <= horizon);
            if is_past {
                self.nodes.remove(id);
            }
            !is_past
        });
    }

    fn in_flight(&self, handle: Handle) -> impl Iterator<Item = (&Id, &Node)> {
        let nodes = self.nodes.iter();
        nodes
            .filter(move |(_, node)| node.known_at.is_none() && node.command.uses.contains(&handle))
    }

    /// A command that uses `handle`, and whose end the host has not seen. Work is named first.
    pub fn user_of(&self, handle: Handle) -> Option<Origin> {
        let users = self.in_flight(handle).map(|(_, node)| node);
        users.min_by_key(|node| node.priority == u64::MAX).map(|node| node.command.origin)
    }

    /// The end of every command that uses `handle`.
    pub fn users_of(&self, handle: Handle) -> Goal {
        Goal::Commands(self.in_flight(handle).map(|(id, _)| *id).collect())
    }
}
