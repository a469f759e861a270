//! Sequences in which a slow kernel writes what a later command uses, so that a missed wait
//! shows in the data; and sequences that are about their events.

use super::transfers::{command, memories, unmap};
use super::{Draw, Focus, Twist};
use crate::commands::sequence::GUARD;
use crate::commands::{Command, Mode, Operation, Place, Sequence, Storage, Usm};
use crate::constants::*;

const OUT_OF_ORDER: u32 = QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE;

/// The one thing that keeps a command behind the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::commands) enum Link {
    InOrder,
    /// Its wait list, on their queue, which is out of order.
    WaitList,
    /// Its wait list, on another queue.
    OtherQueue,
    /// A marker or barrier with no wait list.
    Whole(Operation),
    /// A marker or barrier with a wait list.
    Listed(Operation),
    /// The event of a barrier on their queue, in its wait list on another.
    EventOf(Operation),
    /// The host, in this call.
    Host(Operation),
    /// Their queue's order; and the call blocks, so the host looks at once.
    Blocking,
}

/// A sequence that grows by one linked command at a time.
struct Chain<'a> {
    draw: &'a mut Draw,
    sequence: Sequence,
    link: Link,
    /// The commands that the next one has to follow, and their queue.
    leaders: Vec<usize>,
    queue: usize,
}

/// A command of a kind behind a slow kernel, on queues with `flags`.
pub(in crate::commands) fn linked(
    draw: &mut Draw,
    link: Link,
    operation: Operation,
    flags: u32,
) -> Sequence {
    let mut either = || draw.pick(&[0, OUT_OF_ORDER]) | flags;
    let queues = match link {
        Link::InOrder | Link::Blocking => vec![flags],
        Link::WaitList | Link::Whole(_) => vec![OUT_OF_ORDER | flags],
        Link::EventOf(_) => vec![OUT_OF_ORDER | flags, either()],
        // What follows a hint must not be on the slow command's queue, which may keep it behind.
        Link::OtherQueue if operation == Operation::Prefetch => vec![either(), either(), either()],
        Link::OtherQueue | Link::Host(_) => vec![either(), either()],
        Link::Listed(_) => {
            let queues = [OUT_OF_ORDER | flags, either()];
            queues[..draw.pick(&[1, 2, 2])].into()
        }
    };
    let mut chain =
        Chain { draw, sequence: Sequence::on(&queues), link, leaders: Vec::new(), queue: 0 };
    chain.race(operation);
    chain.sequence
}

impl Chain<'_> {
    /// Adds a command of a kind, what it has to wait for, and what has to wait for it.
    fn race(&mut self, operation: Operation) {
        let mut subject = match operation {
            Operation::Unmap => {
                let map = self.plain(Operation::Map);
                self.sequence.push(Command { blocking: true, ..map.clone() });
                unmap(&map)
            }
            _ => self.plain(operation),
        };
        subject.blocking = self.link == Link::Blocking;
        // A kernel that does not wait has to write before the slow one does.
        subject.flags |= u32::from(operation == Operation::Kernel);
        let is_shared = |place: &&Place| self.sequence.storage(place) != Storage::Host;
        let shared: Vec<Place> = subject.places().filter(is_shared).copied().collect();
        // A command that moves nothing is seen to wait only by what waits for it in turn. So is
        // a write to an image, which could otherwise race only another such write that is as early.
        let is_relay = matches!(operation, Operation::Unmap | Operation::Prefetch)
            || operation == Operation::ImageWrite && self.draw.flip();
        let contested = match is_relay {
            true => self.sequence.allocate(Storage::BUFFER, GUARD),
            false => self.draw.pick(&shared).memory,
        };
        self.produce(contested, &subject);
        let index = self.follow(subject.clone());
        if operation == Operation::Map {
            if !subject.blocking {
                let operation = if self.link == Link::Host(Operation::Finish) {
                    Operation::Finish
                } else {
                    Operation::Wait
                };
                let waits = if operation == Operation::Wait { vec![index] } else { Vec::new() };
                self.sequence.push(Command { waits, queue: self.queue, ..Command::new(operation) });
            }
            self.leaders =
                vec![self.sequence.push(Command { queue: self.queue, ..unmap(&subject) })];
        }
        let written = subject.to.filter(|to| self.sequence.storage(to) != Storage::Host);
        if is_relay {
            self.read(contested, [64, 1, 1]);
        } else if let Some(to) = written.filter(|_| self.draw.flip()) {
            self.read(to.memory, subject.region);
        }
    }

    fn plain(&mut self, operation: Operation) -> Command {
        let ends = memories(self.draw, &mut self.sequence, operation, Focus::Any, Twist::Plain);
        command(self.draw, &self.sequence, operation, ends, Twist::Plain)
    }

    /// Has `memory` written late, among quick commands that a wait list also names.
    fn produce(&mut self, memory: usize, subject: &Command) {
        let is_image = matches!(self.sequence.memories[memory].storage, Storage::Image { .. });
        let target = if is_image { self.sequence.allocate(Storage::BUFFER, GUARD) } else { memory };
        let slow = command(
            self.draw,
            &self.sequence,
            Operation::Kernel,
            [None, Some(target)],
            Twist::Plain,
        );
        let (count, position) = match self.link {
            Link::Host(Operation::Poll) => (1, 0),
            Link::InOrder | Link::Blocking => self.draw.pick(&[(1, 0), (1, 0), (2, 0)]),
            _ => self.draw.pick(&[(2, 0), (2, 1), (3, 1), (3, 2)]),
        };
        for at in 0..count {
            let command = if at == position { slow.clone() } else { self.plain(Operation::Fill) };
            self.leaders.push(self.sequence.push(command));
        }
        // On an in-order queue the last event of a list implies the others, so vary its place.
        if self.draw.flip() {
            self.leaders.reverse();
        }
        if is_image {
            let from = Some(Place::start_of(self.sequence.allocate(Storage::Host, GUARD)));
            let (to, region) = (Some(Place::start_of(memory)), subject.region);
            self.follow(Command { from, to, region, ..Command::new(Operation::ImageWrite) });
        }
    }

    /// Adds a command that reads the start of `memory` back to the host.
    fn read(&mut self, memory: usize, region: [usize; 3]) {
        let flat = [region.iter().product(), 1, 1];
        let (operation, region) = match self.sequence.memories[memory].storage {
            Storage::Image { .. } => (Operation::ImageRead, region),
            Storage::Usm(_) => (Operation::UsmCopy, flat),
            _ => (Operation::Read, flat),
        };
        let to = Some(Place::start_of(self.sequence.allocate(Storage::Host, GUARD)));
        let (from, blocking) = (Some(Place::start_of(memory)), self.link == Link::Blocking);
        self.follow(Command { from, to, region, blocking, ..Command::new(operation) });
    }

    /// Adds `command` behind the leaders, and makes it the one leader.
    fn follow(&mut self, command: Command) -> usize {
        let (earlier, leaders) = (self.queue, std::mem::take(&mut self.leaders));
        let queue = (earlier + 1) % self.sequence.queues.len();
        let waits = match self.link {
            Link::InOrder | Link::Blocking => Vec::new(),
            Link::WaitList | Link::OtherQueue => leaders,
            Link::Whole(operation) | Link::Listed(operation) => {
                let waits = if self.link == Link::Whole(operation) { Vec::new() } else { leaders };
                // A driver that batches copies has a batch open by the second, and the barrier
                // must hold back what joins that batch later.
                let has_bystanders = operation.is_barrier() && !waits.is_empty();
                for _ in 0..if has_bystanders { 2 } else { 0 } {
                    let bystander = Command { queue, ..self.plain(Operation::Write) };
                    self.sequence.push(bystander);
                }
                let between = Command { queue, waits, ..self.plain(operation) };
                let index = self.sequence.push(between);
                if operation.is_barrier() { Vec::new() } else { vec![index] }
            }
            Link::EventOf(operation) => {
                // With a list or without one, it comes after all the leaders.
                let waits = if self.draw.flip() { Vec::new() } else { leaders };
                let barrier = Command { queue: earlier, waits, ..self.plain(operation) };
                vec![self.sequence.push(barrier)]
            }
            Link::Host(operation) => {
                let waits = if operation == Operation::Finish { Vec::new() } else { leaders };
                self.sequence.push(Command { queue: earlier, waits, ..Command::new(operation) });
                Vec::new()
            }
        };
        let index = self.sequence.push(Command { queue, waits, ..command });
        (self.queue, self.leaders) = (queue, vec![index]);
        index
    }
}

/// A fill, and then copies that each take on what the one before wrote.
fn relay(draw: &mut Draw, flags: u32, length: usize, size: usize) -> Sequence {
    let mut sequence = Sequence::on(&[flags]);
    let (storage, fill, copy) = draw.pick(&[
        (Storage::BUFFER, Operation::Fill, Operation::Copy),
        (Storage::Usm(Usm::Device), Operation::UsmFill, Operation::UsmCopy),
    ]);
    let places = [(); 3].map(|()| Some(Place::start_of(sequence.allocate(storage, GUARD))));
    let region = [size, 1, 1];
    for index in 0..length {
        let waits = index.checked_sub(1).filter(|_| flags == OUT_OF_ORDER).into_iter().collect();
        let command = match index % 3 {
            0 => Command { pattern: 4, ..Command::new(fill) },
            at => Command { from: places[at - 1], ..Command::new(copy) },
        };
        sequence.push(Command {
            to: places[index % 3],
            region,
            waits,
            event: draw.flip(),
            ..command
        });
    }
    sequence
}

/// Commands that depend on each other in a command buffer. They are large, to be slow.
pub(in crate::commands) fn sync_points(draw: &mut Draw, in_order: bool) -> Sequence {
    let length = draw.pick(&[3, 4, 5]);
    let mut sequence = relay(draw, if in_order { 0 } else { OUT_OF_ORDER }, length, 1 << 20);
    sequence.commands.iter_mut().for_each(|command| command.event = false);
    Sequence { mode: Mode::Recorded(draw.pick(&[1, 2])), ..sequence }
}

/// Many quick commands from each of several threads.
pub(in crate::commands) fn threads(draw: &mut Draw) -> Sequence {
    let (flags, length) = (draw.pick(&[0, OUT_OF_ORDER]), draw.number(&[12, 30, 60]));
    Sequence { mode: Mode::Threads(4), ..relay(draw, flags, length, 4096) }
}

/// Adds a command of a kind that asks for an event, and the host's wait for it.
fn awaited(draw: &mut Draw, sequence: &mut Sequence, operation: Operation, twist: Twist) -> usize {
    let is_unmap = operation == Operation::Unmap;
    let first = if is_unmap { Operation::Map } else { operation };
    let focus = if first == Operation::Map { Focus::AnyBuffer } else { Focus::Any };
    let ends = memories(draw, sequence, first, focus, twist);
    let mut subject = command(draw, sequence, first, ends, twist);
    subject.blocking = first.can_block() && draw.flip();
    if is_unmap {
        sequence.push(Command { blocking: true, ..subject.clone() });
        subject = unmap(&subject);
    }
    let index = sequence.push(Command { event: true, ..subject.clone() });
    sequence.push(Command { waits: vec![index], ..Command::new(Operation::Wait) });
    if operation == Operation::Map {
        sequence.push(unmap(&subject));
    }
    index
}

/// One command of a kind, to be judged by its event.
pub(in crate::commands) fn event(draw: &mut Draw, operation: Operation) -> Sequence {
    let mut sequence = Sequence::on(&[draw.pick(&[0, OUT_OF_ORDER])]);
    let twist = match operation {
        Operation::Fill | Operation::UsmFill => {
            draw.pick(&[Twist::Plain, Twist::None, Twist::WidePattern])
        }
        _ => Twist::None,
    };
    awaited(draw, &mut sequence, operation, twist);
    Sequence { mode: Mode::Events, ..sequence }
}

/// Commands one after another on a queue that profiles, each event released before the next is made.
pub(in crate::commands) fn timed(draw: &mut Draw) -> Sequence {
    let mut sequence = Sequence::on(&[QUEUE_FLAG_PROFILING_ENABLE | draw.pick(&[0, OUT_OF_ORDER])]);
    let first = draw.pick(&[Operation::Kernel, Operation::Fill, Operation::Copy]);
    let second = draw.pick(&Vec::from_iter(Operation::enqueued()));
    for operation in [first, second, Operation::Fill] {
        awaited(draw, &mut sequence, operation, Twist::Plain);
    }
    Sequence { mode: Mode::Events, ..sequence }
}

/// A command with a callback at each of `statuses`, set while it runs or after it.
pub(in crate::commands) fn callbacks(draw: &mut Draw, statuses: &[u32]) -> Sequence {
    let mut sequence = Sequence::on(&[draw.pick(&[0, OUT_OF_ORDER])]);
    let operation =
        draw.pick(&[Operation::Kernel, Operation::Kernel, Operation::Read, Operation::Fill]);
    let index = awaited(draw, &mut sequence, operation, Twist::Plain);
    let command = &mut sequence.commands[index];
    (command.event, command.callbacks) = (false, statuses.into());
    Sequence { mode: Mode::Events, ..sequence }
}
