//! The model of order: which commands are certain to be complete before which.
//!
//! It claims only what the specification promises. If two commands that it cannot order use the
//! same memory, and one of them writes, the result is open and the sequence is refused.

use super::validity::{self, require};
use super::{Command, Mode, Operation, Sequence, Storage, Usm};

/// Commands, as one bit each.
type Set = u64;

/// What the host may look at once a call has returned.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settled {
    /// The maps that are now complete.
    pub maps: Vec<usize>,
    /// The host's memory that commands have just finished with.
    pub memories: Vec<usize>,
    /// The commands whose events the call has waited for, and which nothing later names.
    pub events: Vec<usize>,
}

/// What each command of `sequence` settles, or why its result is not fixed.
pub fn schedule(sequence: &Sequence) -> Result<Vec<Settled>, &'static str> {
    require(sequence.commands.len() < Set::BITS as usize, "there are too many commands")?;
    let mut order = Order { sequence, after: Vec::new(), complete: 0, open_maps: Vec::new() };
    let settled =
        (0..sequence.commands.len()).map(|at| order.give(at)).collect::<Result<_, _>>()?;
    require(order.open_maps.is_empty(), "a buffer is left mapped")?;
    Ok(settled)
}

struct Order<'a> {
    sequence: &'a Sequence,
    /// For each command, all that are complete once it is, with itself.
    after: Vec<Set>,
    /// What the host knows to be complete.
    complete: Set,
    open_maps: Vec<usize>,
}

impl Order<'_> {
    fn give(&mut self, index: usize) -> Result<Settled, &'static str> {
        validity::check(self.sequence, index)?;
        let command = &self.sequence.commands[index];
        let before = self.predecessors(command);
        self.check_races(command, before)?;
        self.track_maps(index)?;
        self.after.push(before | 1 << index);
        if !self.host_waits(command) {
            return Ok(Settled::default());
        }
        let fresh = self.after[index] & !self.complete;
        self.complete |= fresh;
        Ok(self.settled(index, fresh))
    }

    /// The commands so far that are on a queue.
    fn enqueued(&self) -> impl Iterator<Item = (usize, &Command)> {
        let given = self.sequence.commands[..self.after.len()].iter().enumerate();
        given.filter(|(_, command)| command.operation.command_type().is_some())
    }

    fn predecessors(&self, command: &Command) -> Set {
        let operation = command.operation;
        let awaits_queue = operation == Operation::Finish
            || command.waits.is_empty()
                && (operation == Operation::Marker || operation.is_barrier());
        let awaits_all = awaits_queue || self.sequence.is_in_order(command.queue);
        let awaits = |(at, earlier): &(usize, &Command)| {
            let shares_queue = earlier.queue == command.queue
                && !matches!(operation, Operation::Wait | Operation::Poll);
            command.waits.contains(at)
                || shares_queue && (awaits_all || earlier.operation.is_barrier())
        };
        self.enqueued().filter(awaits).fold(self.complete, |set, (at, _)| set | self.after[at])
    }

    fn check_races(&self, command: &Command, before: Set) -> Result<(), &'static str> {
        let writes = |command: &Command, memory| command.to.is_some_and(|to| to.memory == memory);
        for place in command.places() {
            // A driver may take the host's own memory as it is when the call is made.
            let is_hosts = self.sequence.storage(place) == Storage::Host;
            let ordered = if is_hosts { self.complete } else { before };
            for (at, earlier) in self.enqueued().filter(|(_, earlier)| earlier.uses(place.memory)) {
                let conflict = writes(earlier, place.memory) || writes(command, place.memory);
                require(!conflict || has(ordered, at), "two commands race")?;
            }
        }
        Ok(())
    }

    fn track_maps(&mut self, index: usize) -> Result<(), &'static str> {
        let commands = &self.sequence.commands;
        let command = &commands[index];
        if command.operation == Operation::Unmap {
            let map = self.sequence.map_of(index).ok_or("nothing is mapped")?;
            self.open_maps.retain(|open| *open != map);
            return require(has(self.complete, map), "the host has not seen the mapping");
        }
        for map in self.open_maps.iter().map(|open| &commands[*open]) {
            let (Some(mapped), Some(to)) = (map.to, command.to) else { continue };
            let [a, b] = [mapped.origin[0], to.origin[0]];
            let apart = a + map.region[0] <= b || b + command.region[0] <= a;
            let allowed = command.operation == Operation::Map && apart;
            require(allowed || !command.uses(mapped.memory), "the buffer is mapped")?;
        }
        if command.operation == Operation::Map {
            self.open_maps.push(index);
        }
        Ok(())
    }

    /// Whether the command is complete when its call returns. A blocking write may only have
    /// taken its source, so blocking counts where it delivers to the host.
    fn host_waits(&self, command: &Command) -> bool {
        let delivers = command.operation == Operation::Map
            || command.to.is_some_and(|to| is_visible(self.sequence.storage(&to)));
        command.operation.command_type().is_none() || command.blocking && delivers
    }

    fn settled(&self, index: usize, fresh: Set) -> Settled {
        let Sequence { commands, memories, mode, .. } = self.sequence;
        let is_settled = |memory: &usize| {
            let users = self.enqueued().filter(|(_, command)| command.uses(*memory));
            let users = users.fold(0, |set, (at, _)| set | 1 << at);
            is_visible(memories[*memory].storage)
                && users & fresh != 0
                && users & !self.complete == 0
        };
        let is_spent = |at: &usize| {
            let named = commands[index + 1..].iter().any(|later| later.waits.contains(at));
            commands[index].operation == Operation::Wait && !named
        };
        let judged_by_data = *mode != Mode::Events;
        Settled {
            maps: self.open_maps.iter().copied().filter(|map| has(fresh, *map)).collect(),
            memories: (0..memories.len()).filter(|at| judged_by_data && is_settled(at)).collect(),
            events: commands[index].waits.iter().copied().filter(is_spent).collect(),
        }
    }
}

fn has(set: Set, command: usize) -> bool {
    set >> command & 1 == 1
}

/// Whether the host may read it while the device is busy elsewhere. Some devices forbid that
/// for shared USM.
fn is_visible(storage: Storage) -> bool {
    matches!(storage, Storage::Host | Storage::Usm(Usm::Host))
}
