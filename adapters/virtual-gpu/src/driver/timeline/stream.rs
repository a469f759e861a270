//! The order that a queue or an immediate list gives to its commands.
//!
//! By "Execution Barriers" in the specification, commands start in order and end in any. So a
//! wait holds back all that follows it, and work holds back nothing.

use super::{Command, Goal, Id, Timeline};
use std::mem::take;

/// How a command stands to the others of its stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// It may overlap with its neighbours.
    #[default]
    Free,
    /// Later commands wait for it.
    Gate,
    /// A gate at which Intel's driver also waits for earlier commands, though it need not.
    Stall,
    /// A gate that waits for earlier commands.
    Barrier,
}

#[derive(Default)]
pub struct Stream {
    /// The latest command that holds back those after it.
    gate: Option<Id>,
    /// The free commands since the latest barrier.
    since_barrier: Vec<Id>,
    /// Those of them that came after the latest stall.
    since_stall: Vec<Id>,
    /// The latest command of the in-order list that is being submitted.
    previous: Option<Id>,
}

impl Stream {
    /// Says that the next command belongs to another list.
    pub fn start_list(&mut self) {
        self.previous = None;
    }

    pub fn submit(
        &mut self,
        timeline: &mut Timeline,
        mut command: Command,
        order: Order,
        is_in_order: bool,
    ) {
        if order == Order::Free && !command.waits.is_empty() {
            let (origin, uses, waits) =
                (command.origin, command.uses.clone(), take(&mut command.waits));
            let wait = Command { origin, uses, waits, ..Command::default() };
            self.submit(timeline, wait, Order::Gate, is_in_order);
        }
        let previous = self.previous.filter(|_| is_in_order);
        for open in [&mut self.since_barrier, &mut self.since_stall] {
            open.retain(|id| Some(*id) != previous && timeline.nodes.contains_key(id));
        }
        let mut after = Vec::from_iter(self.gate.into_iter().chain(previous));
        let mut usually_after = Vec::new();
        match order {
            Order::Free | Order::Gate => {}
            Order::Stall => usually_after = take(&mut self.since_stall),
            Order::Barrier => {
                after.append(&mut self.since_barrier);
                self.since_stall.clear();
            }
        }
        let id = timeline.add(command, after, usually_after);
        self.previous = Some(id);
        if order == Order::Free {
            self.since_barrier.push(id);
            self.since_stall.push(id);
        } else {
            self.gate = Some(id);
        }
    }

    /// The end of all that was submitted.
    pub fn end(&self) -> Goal {
        Goal::Commands(self.since_barrier.iter().copied().chain(self.gate).collect())
    }
}
