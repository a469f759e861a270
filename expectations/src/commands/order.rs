//! The model of order: which commands are certain to be complete before which.
//!
//! It claims only what the specification promises. If two commands that it cannot order use the
//! same memory, and one of them writes, the result is open and the sequence is refused.

use super::validity::{self, require};
use super::{Command, Mode, Operation, Sequence, Storage, Usm, lifetimes};

/// Commands, as one bit each.
#[derive(Clone, Copy, Default)]
struct Set([u128; 4]);

impl Set {
    const MOST: usize = 512;

    fn has(&self, command: usize) -> bool {
        self.0[command / 128] >> (command % 128) & 1 == 1
    }

    fn with(mut self, command: usize) -> Self {
        self.0[command / 128] |= 1 << (command % 128);
        self
    }

    fn union(self, Self([e, f, g, h]): Self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a | e, b | f, c | g, d | h])
    }
}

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
    require(sequence.commands.len() < Set::MOST, "there are too many commands")?;
    let mut order = Order::default();
    let settled =
        sequence.commands.iter().map(|_| order.give(sequence)).collect::<Result<_, _>>()?;
    require(order.open_maps.is_empty(), "a buffer is left mapped")?;
    require(order.unawaited(sequence).is_empty(), "nothing waits for a released queue's command")?;
    lifetimes::check(sequence).map(|()| settled)
}

/// What is known of the commands so far. Each method takes the sequence that they are from.
#[derive(Default)]
pub(super) struct Order {
    /// For each command, all that are complete once it is, with itself. For a command in a graph
    /// these are of that graph.
    after: Vec<Set>,
    /// For each memory, the commands that use it, and whether they write to it.
    users: Vec<Vec<(usize, bool)>>,
    /// The commands that are on a queue.
    enqueued: Vec<usize>,
    /// What the host knows to be complete.
    complete: Set,
    open_maps: Vec<usize>,
}

impl Order {
    /// Takes the next command.
    pub fn give(&mut self, sequence: &Sequence) -> Result<Settled, &'static str> {
        let index = self.after.len();
        validity::check(sequence, index)?;
        let command = &sequence.commands[index];
        require(self.rivals(sequence, command).is_empty(), "two commands race")?;
        self.after.push(self.predecessors(sequence, command).with(index));
        let effects = sequence.effects(index, command);
        for (position, (_, later)) in effects.iter().enumerate() {
            let node = |position: usize| effects[position].0.node;
            let races = |at: &usize| {
                effects[*at].1.conflicts_with(later) && !self.after[node(position)].has(node(*at))
            };
            require(!(0..position).any(|at| races(&at)), "two commands of a graph race")?;
        }
        self.users.resize(sequence.memories.len(), Vec::new());
        for (memory, writes) in effects.iter().flat_map(|(_, effect)| effect.accesses()) {
            self.users[memory].push((index, writes));
        }
        self.track_maps(sequence, index)?;
        if command.is_enqueued() {
            self.enqueued.push(index);
        }
        if !host_waits(sequence, command) {
            return Ok(Settled::default());
        }
        let known = self.complete;
        self.complete = known.union(self.after[index]);
        Ok(self.settled(sequence, index, known))
    }

    /// The earlier commands that would race with `command` if it came next. It has to be kept
    /// behind each, and by a wait of the host's where that is marked.
    pub fn rivals(&self, sequence: &Sequence, command: &Command) -> Vec<(usize, bool)> {
        let (before, mut rivals) = (self.predecessors(sequence, command), Vec::new());
        if command.operation == Operation::Release && command.flags != 0 {
            return rivals;
        }
        let effects = sequence.effects(self.after.len(), command);
        for (memory, writes) in effects.iter().flat_map(|(_, effect)| effect.accesses()) {
            // A driver may take the host's own memory as it is when the call is made.
            let by_host =
                sequence.memories[memory].storage == Storage::Host || !command.is_enqueued();
            let ordered = if by_host { self.complete } else { before };
            let users = self.users.get(memory).into_iter().flatten();
            let racing = users.filter(|(at, wrote)| (writes || *wrote) && !ordered.has(*at));
            rivals.extend(racing.map(|(at, _)| (*at, by_host)));
        }
        rivals.sort_unstable();
        rivals.dedup();
        rivals
    }

    /// Whether the command `earlier` is complete once `later` is.
    pub fn implies(&self, later: usize, earlier: usize) -> bool {
        self.after[later].has(earlier)
    }

    /// The commands that may still be running once the host has finished each queue that it holds.
    pub fn unawaited(&self, sequence: &Sequence) -> Vec<usize> {
        let releases =
            sequence.commands.iter().filter(|it| it.operation == Operation::ReleaseQueue);
        let gone = Vec::from_iter(releases.map(|release| release.queue));
        let (lost, held): (Vec<usize>, _) =
            self.enqueued.iter().partition(|at| gone.contains(&sequence.commands[**at].queue));
        let ended = held.iter().fold(self.complete, |set, at| set.union(self.after[*at]));
        lost.into_iter().filter(|at| !ended.has(*at)).collect()
    }

    fn predecessors(&self, sequence: &Sequence, command: &Command) -> Set {
        let (operation, commands) = (command.operation, &sequence.commands);
        let add = |set: Set, at: &usize| set.union(self.after[*at]);
        if let Some(graph) = command.graph.filter(|_| command.is_node()) {
            let last = commands[..self.after.len()]
                .iter()
                .rposition(|it| it.is_node() && it.graph == command.graph);
            return command
                .waits
                .iter()
                .chain(&last.filter(|_| sequence.graphs[graph].in_order))
                .fold(Set::default(), add);
        }
        let awaits_queue = operation == Operation::Finish
            || command.waits.is_empty()
                && (operation == Operation::Marker || operation.is_barrier());
        let has_queue = command.is_enqueued() || operation == Operation::Finish;
        let awaits_all = awaits_queue || sequence.is_in_order(command.queue);
        let awaits = |at: &&usize| {
            let earlier = &commands[**at];
            operation == Operation::DeviceWait
                || has_queue && earlier.queue == command.queue && (awaits_all || earlier.operation.is_barrier())
                // A graph's submissions run one after another.
                || operation == Operation::Submit && earlier.graph == command.graph
        };
        let waits = command.waits.iter().filter(|_| operation != Operation::Update);
        self.enqueued.iter().filter(awaits).chain(waits).fold(self.complete, add)
    }

    fn track_maps(&mut self, sequence: &Sequence, index: usize) -> Result<(), &'static str> {
        let commands = &sequence.commands;
        let command = &commands[index];
        if command.operation == Operation::Unmap {
            let map = sequence.map_of(index).ok_or("nothing is mapped")?;
            self.open_maps.retain(|open| *open != map);
            return require(self.complete.has(map), "the host has not seen the mapping");
        }
        for map in self.open_maps.iter().map(|open| &commands[*open]) {
            let Some(mapped) = map.to else { continue };
            let [a, b] = [mapped.origin[0], command.to.unwrap_or_default().origin[0]];
            let apart = a + map.region[0] <= b || b + command.region[0] <= a;
            let is_used = self.users[mapped.memory].last().is_some_and(|(user, _)| *user == index);
            require(
                command.operation == Operation::Map && apart || !is_used,
                "the buffer is mapped",
            )?;
        }
        if command.operation == Operation::Map {
            self.open_maps.push(index);
        }
        Ok(())
    }

    /// What the command at `index` adds to what was `known` to be complete.
    fn settled(&self, sequence: &Sequence, index: usize, known: Set) -> Settled {
        let Sequence { commands, memories, mode, .. } = sequence;
        let is_settled = |memory: &usize| {
            let users = || self.users[*memory].iter().map(|(at, _)| *at);
            is_visible(memories[*memory].storage)
                && users().any(|at| !known.has(at))
                && users().all(|at| self.complete.has(at))
                && users().next_back().is_some_and(|last| commands[last].leaves_data())
        };
        let is_spent = |at: &usize| {
            let named = commands[index + 1..].iter().any(|later| later.waits.contains(at));
            commands[index].operation == Operation::Wait && !named
        };
        let looks = !matches!(mode, Mode::Events | Mode::Repeated | Mode::Huge);
        let is_fresh = |map: &usize| self.complete.has(*map) && !known.has(*map);
        Settled {
            maps: self.open_maps.iter().copied().filter(is_fresh).collect(),
            memories: (0..memories.len()).filter(|at| looks && is_settled(at)).collect(),
            events: commands[index].waits.iter().copied().filter(is_spent).collect(),
        }
    }
}

/// Whether `command` is complete when its call returns. A blocking write may only have taken its
/// source, so blocking counts where it delivers to the host.
fn host_waits(sequence: &Sequence, command: &Command) -> bool {
    let delivers = matches!(command.operation, Operation::Map | Operation::Timestamp)
        || command.to.is_some_and(|to| is_visible(sequence.storage(&to)));
    command.operation.command_type().is_none() && command.graph.is_none()
        || command.blocking && delivers
}

/// Whether the host may read it while the device is busy elsewhere. Some devices forbid that
/// for shared USM.
fn is_visible(storage: Storage) -> bool {
    matches!(storage, Storage::Host | Storage::Usm(Usm::Host))
}
