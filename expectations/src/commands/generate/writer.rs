//! Writes a long sequence one command at a time, with whatever each needs to come in order.

use super::Draw;
use crate::commands::order::Order;
use crate::commands::sequence::GUARD;
use crate::commands::{Command, Launch, Operation, Place, Sequence, Storage, Usm};
use crate::constants::*;
use Operation::*;

pub(super) const OUT_OF_ORDER: u32 = QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE;
pub(super) const BATCHED: u32 = QUEUE_FLAG_SUBMISSION_BATCHED;
pub(super) const DEVICE_USM: Storage = Storage::Usm(Usm::Device);
pub(super) const HOST_USM: Storage = Storage::Usm(Usm::Host);
pub(super) const SHARED_USM: Storage = Storage::Usm(Usm::Shared);
/// Kinds of memory that go together. A device that lacks one kind still runs the others.
pub(super) const BUFFERS: &[Storage] = &[Storage::BUFFER];
pub(super) const USM: &[Storage] = &[DEVICE_USM, HOST_USM, DEVICE_USM, SHARED_USM];
const BOTH: &[Storage] = &[Storage::BUFFER, DEVICE_USM, Storage::BUFFER, HOST_USM];

/// A way to keep a command behind its rivals.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::commands) enum Tie {
    WaitList,
    /// This barrier or marker, which has a wait list only if it needs one.
    Between(Operation),
    HostWait,
    HostFinish,
}

pub(super) struct Writer<'a> {
    pub draw: &'a mut Draw,
    pub sequence: Sequence,
    order: Order,
    /// The memories and the queues that commands may use at present.
    pub pool: Vec<usize>,
    pub queues: Vec<usize>,
    pub ties: &'static [Tie],
    /// The signatures of the kernels that are launched, if any are.
    pub signatures: &'static [usize],
    /// Whether commands move data from and to the host's own memory.
    pub uses_host: bool,
}

impl<'a> Writer<'a> {
    /// One for `queues`, with a few memories of `kinds`.
    pub fn new(draw: &'a mut Draw, queues: &[u32], kinds: &[Storage]) -> Self {
        let mut sequence = Sequence::on(queues);
        let pool =
            kinds.iter().cycle().take(4).map(|kind| sequence.allocate(*kind, GUARD)).collect();
        let signatures = draw.pick(&[&[0][..], &[0], &[]]);
        let (order, queues) = (Order::default(), (0..queues.len()).collect());
        Self {
            draw,
            sequence,
            order,
            pool,
            queues,
            ties: &[Tie::WaitList],
            signatures,
            uses_host: true,
        }
    }

    /// One with queues of either order, and any memory.
    pub fn any(draw: &'a mut Draw) -> Self {
        let kinds = draw.pick(&[BUFFERS, USM, BOTH]);
        Self::with(draw, kinds)
    }

    /// The same, with memories of `kinds`.
    pub fn with(draw: &'a mut Draw, kinds: &[Storage]) -> Self {
        let queues = draw.pick(&[&[0, 0][..], &[OUT_OF_ORDER], &[0, OUT_OF_ORDER, 0], &[0]]);
        Self::new(draw, queues, kinds).often_batched()
    }

    /// An adapter may have another kind of queue for batches, with its own code for each command.
    pub fn often_batched(mut self) -> Self {
        let flag = self.draw.pick(&[0, 0, BATCHED]);
        self.sequence.queues.iter_mut().for_each(|flags| *flags |= flag);
        self
    }

    pub fn one_of<T: std::marker::Copy>(&mut self, choices: &[T]) -> T {
        choices[self.draw.below(choices.len())]
    }

    pub fn queue(&mut self) -> usize {
        self.one_of(&self.queues.clone())
    }

    pub fn storage(&self, memory: usize) -> Storage {
        self.sequence.memories[memory].storage
    }

    /// A small, aligned command on the pool, of one of the kinds that every adapter has.
    pub fn plain(&mut self) -> Command {
        let memory = self.one_of(&self.pool.clone());
        self.on(memory)
    }

    /// The same, which writes to `memory`, or reads it to the host.
    pub fn on(&mut self, memory: usize) -> Command {
        let is_usm = |memory: usize| matches!(self.storage(memory), Storage::Usm(_));
        let alike = Vec::from_iter(
            self.pool
                .iter()
                .copied()
                .filter(|other| *other != memory && is_usm(*other) == is_usm(memory)),
        );
        let [fill, copy, write, read] = if is_usm(memory) {
            [UsmFill, UsmCopy, UsmCopy, UsmCopy]
        } else {
            [Fill, Copy, Write, Read]
        };
        let (operation, from, to) = match self.draw.pick(&[0, 1, 1, 2, 3, 3, 4, 4, 4]) {
            4 if !self.signatures.is_empty()
                && self.sequence.memories[memory].suits_kernel(true) =>
            {
                return self.compute(memory);
            }
            3 if self.uses_host => {
                (read, Some(memory), self.sequence.allocate(Storage::Host, GUARD))
            }
            2 if self.uses_host => {
                (write, Some(self.sequence.allocate(Storage::Host, GUARD)), memory)
            }
            1.. if !alike.is_empty() => (copy, Some(self.one_of(&alike)), memory),
            _ => (fill, None, memory),
        };
        let mut place =
            |memory| Place { origin: [4 * self.draw.below(32), 0, 0], ..Place::start_of(memory) };
        let (from, to) = (from.map(&mut place), Some(place(to)));
        let (region, pattern) =
            ([4 + 4 * self.draw.below(48), 1, 1], if operation.fills() { 4 } else { 1 });
        Command { from, to, region, pattern, queue: self.queue(), ..Command::new(operation) }
    }

    /// A launch that writes to `memory` what it makes of that or another.
    pub fn compute(&mut self, memory: usize) -> Command {
        let readable = |at: &usize| self.sequence.memories[*at].suits_kernel(false);
        let sources = Vec::from_iter(self.pool.iter().copied().filter(readable));
        let (source, signature) = (self.one_of(&sources), self.one_of(self.signatures));
        let mut place = |memory| {
            let is_pointer = matches!(self.storage(memory), Storage::Usm(_));
            Place {
                origin: [if is_pointer { 4 * self.draw.below(8) } else { 0 }, 0, 0],
                ..Place::start_of(memory)
            }
        };
        let to = place(memory);
        let from = if source == memory { to } else { place(source) };
        let mut launch = Launch {
            signature,
            shape: self.draw.below(if signature == 0 { 4 } else { 2 }),
            ..Launch::default()
        };
        if launch.has_locals() {
            launch.extra = [(); 3].map(|()| self.one_of(&[0, 0, 2, 4, 6, 16]));
        }
        let region = [4 * self.one_of(&[64, 64, 37, 1]), 1, 1];
        Command {
            from: Some(from),
            to: Some(to),
            region,
            pattern: 4,
            launch,
            queue: self.queue(),
            ..Command::new(Compute)
        }
    }

    /// The slow command, which writes to the first memory of the pool.
    pub fn slow(&mut self) -> Command {
        let to = Some(Place::start_of(self.pool[0]));
        Command { to, region: [256, 1, 1], pattern: 4, queue: self.queue(), ..Command::new(Kernel) }
    }

    /// Adds that command, so that all that rests on it is pending at once.
    pub fn delayed(mut self) -> Self {
        let slow = self.slow();
        self.add(slow);
        self
    }

    /// Adds `count` plain commands.
    pub fn mix(&mut self, count: usize) {
        for _ in 0..count {
            let command = self.plain();
            self.add(command);
        }
    }

    /// Adds `command`, behind all that it would race with. Gives its position.
    pub fn add(&mut self, mut command: Command) -> usize {
        loop {
            let rivals = self.order.rivals(&self.sequence, &command);
            let by_host = rivals.iter().any(|(_, by_host)| *by_host);
            let rivals = Vec::from_iter(
                rivals.iter().filter(|rival| rival.1 == by_host).map(|rival| rival.0),
            );
            if rivals.is_empty() {
                return self.push(command);
            }
            let tie = if by_host {
                self.one_of(&[Tie::HostWait, Tie::HostFinish])
            } else {
                self.one_of(self.ties)
            };
            self.tie(&mut command, tie, rivals);
        }
    }

    /// Keeps `command` behind `rivals` in the way of `tie`, or in another if that cannot be.
    fn tie(&mut self, command: &mut Command, tie: Tie, mut rivals: Vec<usize>) {
        // Beyond a few, a wait list leaves out the events that the others imply.
        if rivals.len() > 3 {
            let all = rivals.clone();
            rivals.retain(|rival| {
                !all.iter().any(|other| other != rival && self.order.implies(*other, *rival))
            });
        }
        if self.draw.flip() {
            rivals.reverse();
        }
        let (queue, queues) = (
            command.queue,
            Vec::from_iter(rivals.iter().map(|at| self.sequence.commands[*at].queue)),
        );
        let signal = queues.iter().all(|queue| self.sequence.has_events(*queue));
        let are_near = queues.iter().all(|other| *other == queue);
        let are_held = queues.iter().all(|queue| self.queues.contains(queue));
        match tie {
            Tie::WaitList if signal => command.waits.extend(rivals),
            Tie::Between(operation)
                if (signal || are_near)
                    && (operation.is_barrier() || self.sequence.has_events(queue)) =>
            {
                let waits =
                    if are_near && (!signal || self.draw.flip()) { Vec::new() } else { rivals };
                let between = self.push(Command { queue, waits, ..Command::new(operation) });
                command.waits.extend((!operation.is_barrier()).then_some(between));
            }
            _ if !are_held || tie == Tie::HostWait && signal => self.wait(rivals),
            _ => drop(self.push(Command { queue: queues[0], ..Command::new(Finish) })),
        }
    }

    /// Has the host wait for the events of `commands`.
    pub fn wait(&mut self, commands: Vec<usize>) {
        self.push(Command { waits: commands, ..Command::new(Wait) });
    }

    /// Adds `node` to `graph`, behind the nodes that it conflicts with.
    pub fn append(&mut self, graph: usize, mut node: Command) -> usize {
        (node.graph, node.queue) = (Some(graph), 0);
        let earlier = self.sequence.commands.iter().enumerate().rev();
        let rivals = earlier
            .filter(|(_, it)| it.is_node() && it.graph == node.graph && it.conflicts_with(&node));
        for at in Vec::from_iter(rivals.map(|(at, _)| at)) {
            if !self.sequence.graphs[graph].in_order
                && !node.waits.iter().any(|wait| self.order.implies(*wait, at))
            {
                node.waits.push(at);
            }
        }
        self.push(node)
    }

    /// Adds `command`, which races with nothing.
    pub fn push(&mut self, command: Command) -> usize {
        let index = self.sequence.push(command);
        if let Err(why) = self.order.give(&self.sequence) {
            panic!("{why}: {}", self.sequence);
        }
        index
    }

    /// The sequence, at whose end nothing is running on a queue that is gone.
    pub fn end(mut self) -> Sequence {
        let unawaited = self.order.unawaited(&self.sequence);
        if !unawaited.is_empty() {
            self.wait(unawaited);
        }
        self.sequence
    }
}
