//! Whole programs. Each function mixes plain commands with one thing more.

use super::transfers::{self, unmap};
use super::writer::*;
use super::{Draw, Focus, Twist};
use crate::commands::sequence::GUARD;
use crate::commands::*;
use crate::constants::*;
use Operation::*;

const ALL_TIES: &[Tie] =
    &[Tie::WaitList, Tie::WaitList, Tie::WaitList, Tie::HostWait, Tie::HostFinish];

/// Has `writer` add `count` commands, every third of them or so by `step`.
fn interleave(
    mut writer: Writer<'_>,
    count: usize,
    mut step: impl FnMut(&mut Writer<'_>),
) -> Sequence {
    for _ in 0..count / 3 {
        step(&mut writer);
        let plain = writer.draw.below(4);
        writer.mix(plain);
    }
    writer.end()
}

/// Plain commands behind a slow one, or with blocking calls and waits of the host between them.
pub fn mixed(draw: &mut Draw) -> Sequence {
    let mut writer = Writer::any(draw);
    if writer.draw.flip() {
        return interleave(writer.delayed(), 24, |writer| writer.mix(1));
    }
    writer.ties = ALL_TIES;
    interleave(writer, 45, |writer| {
        let command = writer.plain();
        let (blocking, event) =
            (command.operation.can_block() && writer.draw.flip(), writer.draw.flip());
        writer.add(Command { blocking, event, ..command });
    })
}

/// The same, on queues that have no flag but for their order.
pub fn plain(draw: &mut Draw) -> Sequence {
    let mut sequence = mixed(draw);
    sequence.queues.iter_mut().for_each(|flags| *flags &= OUT_OF_ORDER);
    sequence
}

/// The same, by a host that has `habit`.
pub fn with_habit(draw: &mut Draw, habit: Habit) -> Sequence {
    let mut sequence = mixed(draw);
    let enqueued = sequence.commands.iter_mut().filter(|command| command.is_enqueued());
    enqueued.for_each(|command| command.event = true);
    Sequence { habits: vec![habit], ..sequence }
}

/// Hundreds of commands with no wait of the host. Those on one queue in order may ask for no event.
pub fn long_run(draw: &mut Draw) -> Sequence {
    let (queues, events) = draw.pick(&[
        (&[0][..], false),
        (&[BATCHED], false),
        (&[BATCHED, BATCHED], true),
        (&[OUT_OF_ORDER, 0], true),
    ]);
    let kinds = draw.pick(&[BUFFERS, USM]);
    let mut writer = Writer::new(draw, queues, kinds);
    for index in 0..360 {
        writer.uses_host = index % 4 == 0;
        let command = writer.plain();
        writer.add(Command { event: events && index % 2 == 0, ..command });
    }
    Sequence { habits: vec![Habit::ReleasesEvents], ..writer.end() }
}

/// Commands that are kept in order by barriers or markers, many of which have nothing to wait for.
pub fn tied(draw: &mut Draw, ties: &'static [Tie]) -> Sequence {
    let (mut writer, releases) = (Writer::any(draw).delayed(), [Habit::ReleasesEvents]);
    writer.ties = ties;
    writer.sequence.habits = writer.draw.pick(&[&releases[..], &[]]).into();
    interleave(writer, 45, |writer| {
        if let Tie::Between(operation) = writer.one_of(ties) {
            let (queue, event) = (writer.queue(), writer.draw.flip());
            let earlier = writer.draw.below(writer.sequence.commands.len());
            let waits = Vec::from_iter(writer.draw.flip().then_some(earlier));
            writer.add(Command { queue, event, waits, ..Command::new(operation) });
        }
    })
}

/// Queues with one flag of each group that exclude each other.
pub fn flagged(draw: &mut Draw) -> Sequence {
    let mut flags = || {
        draw.pick(&[0, OUT_OF_ORDER])
            | draw.pick(&[
                0,
                QUEUE_FLAG_PROFILING_ENABLE,
                0,
                QUEUE_FLAG_PROFILING_ENABLE,
                QUEUE_FLAG_DISCARD_EVENTS,
            ])
            | draw.pick(&[0, QUEUE_FLAG_PRIORITY_LOW, QUEUE_FLAG_PRIORITY_HIGH])
            | draw.pick(&[0, QUEUE_FLAG_SUBMISSION_BATCHED, QUEUE_FLAG_SUBMISSION_IMMEDIATE])
            | draw.pick(&[
                0,
                0,
                0,
                QUEUE_FLAG_USE_DEFAULT_STREAM,
                QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM,
            ])
    };
    let (queues, kinds) = ([flags(), flags()], draw.pick(&[BUFFERS, USM]));
    interleave(Writer::new(draw, &queues, kinds).delayed(), 21, |writer| writer.mix(1))
}

/// Commands or else a graph on profiled queues with other flags, whose events are asked for their
/// times.
pub fn profiled(draw: &mut Draw, is_recorded: bool) -> Sequence {
    let mut sequence = match is_recorded {
        true => super::graphs::repeated(draw),
        false => interleave(Writer::any(draw), 15, |writer| writer.mix(1)),
    };
    let flag = draw.pick(&[0, BATCHED, QUEUE_FLAG_SUBMISSION_IMMEDIATE, BATCHED]);
    for flags in &mut sequence.queues {
        *flags = *flags & OUT_OF_ORDER | QUEUE_FLAG_PROFILING_ENABLE | flag;
    }
    sequence.commands.iter_mut().for_each(|command| command.event = command.is_enqueued());
    Sequence { mode: Mode::Direct, habits: vec![Habit::ChecksTimes], ..sequence }
}

/// Queues that are released one after another, while later commands wait for theirs.
pub fn released_queues(draw: &mut Draw) -> Sequence {
    let (queues, kinds) =
        ([(); 4].map(|()| draw.pick(&[0, OUT_OF_ORDER])), draw.pick(&[BUFFERS, USM]));
    let mut writer = Writer::new(draw, &queues, kinds).delayed();
    while writer.queues.len() > 1 {
        writer.mix(7);
        let queue = writer.queues.pop().expect("there are two");
        writer.push(Command { queue, ..Command::new(ReleaseQueue) });
    }
    interleave(writer, 6, |writer| writer.mix(1))
}

/// Commands of these `operations` on the same few memories, with any size, offset and pitch.
pub fn varied(draw: &mut Draw, operations: &[Operation], kinds: &[Storage]) -> Sequence {
    interleave(Writer::with(draw, kinds), 15, |writer| {
        let operation = writer.draw.pick(operations);
        let first = writer.draw.below(4);
        let mut shared = [first, (first + 1) % 4].map(|at| writer.pool[at]).into_iter();
        let ends = operation.ends().map(|end| match end {
            End::Nothing => None,
            End::Host => Some(writer.sequence.allocate(Storage::Host, GUARD)),
            _ => shared.next(),
        });
        let (queue, command) = (
            writer.queue(),
            transfers::command(writer.draw, &writer.sequence, operation, ends, Twist::None),
        );
        writer.add(Command { queue, ..command });
    })
}

/// Images of one kind, which are written, copied and read.
pub fn images(draw: &mut Draw, making: Making) -> Sequence {
    let dimensions = draw.pick(&[2, 1, 3, 2]);
    let kind =
        Storage::Image { dimensions, pixel: draw.pick(&[4, 8, 16]), flags: MEM_FLAG_READ_WRITE };
    let mut writer = Writer::with(draw, BUFFERS);
    let images = [(); 2].map(|()| writer.sequence.allocate(kind, 2));
    images.iter().for_each(|image| writer.sequence.memories[*image].making = making);
    // Only a bindless copy can be given a pitch in every adapter.
    let twist =
        if making == Making::Bindless && dimensions > 1 { Twist::Pitched } else { Twist::None };
    writer.sequence.habits.extend((making == Making::Bindless).then_some(Habit::ChecksStatus));
    interleave(writer, 18, |writer| {
        let (first, operation) =
            (writer.draw.below(2), writer.draw.pick(&[ImageWrite, ImageCopy, ImageRead]));
        let mut images = [first, 1 - first].map(|at| images[at]).into_iter();
        let ends = operation.ends().map(|end| match end {
            End::Image => images.next(),
            _ => Some(writer.sequence.allocate(Storage::Host, GUARD)),
        });
        let (queue, command) = (
            writer.queue(),
            transfers::command(writer.draw, &writer.sequence, operation, ends, twist),
        );
        writer.add(Command { queue, event: true, ..command });
    })
}

/// Maps a part of a buffer, goes on with the others, and unmaps it.
fn map_and_unmap(writer: &mut Writer<'_>) {
    let memory = writer.pool.remove(writer.draw.below(writer.pool.len()));
    let flags = writer.draw.pick(&[
        MAP_FLAG_READ,
        MAP_FLAG_READ | MAP_FLAG_WRITE,
        MAP_FLAG_WRITE,
        MAP_FLAG_WRITE_INVALIDATE_REGION,
    ]);
    let to =
        Some(Place { origin: [writer.draw.pick(&[0, 0, 4, 68]), 0, 0], ..Place::start_of(memory) });
    let (queue, blocking, region) =
        (writer.queue(), writer.draw.flip(), [writer.draw.pick(&[256, 4, 100]), 1, 1]);
    let map = Command { to, queue, blocking, region, flags, ..Command::new(Map) };
    let index = writer.add(map.clone());
    writer.mix(1);
    if !blocking {
        writer.wait(vec![index]);
    }
    writer.add(unmap(&map));
    writer.pool.push(memory);
}

/// Maps of buffers of the kind `focus`.
pub fn mappings(draw: &mut Draw, focus: Focus) -> Sequence {
    let kind = match focus {
        Focus::HostPointer => Storage::HostPointer(draw.pick(&[0, 128])),
        Focus::HostAllocated => Storage::Buffer(MEM_FLAG_READ_WRITE | MEM_FLAG_ALLOC_HOST_POINTER),
        Focus::Copied => Storage::Buffer(MEM_FLAG_READ_WRITE | MEM_FLAG_ALLOC_COPY_HOST_POINTER),
        _ => Storage::BUFFER,
    };
    let mut writer = Writer::with(draw, &[kind, Storage::BUFFER, kind]);
    writer.sequence.habits.extend((focus == Focus::Copied).then_some(Habit::ReusesSources));
    interleave(writer, 18, map_and_unmap)
}

/// A map for writing alone, which the host reads and only partly writes.
pub fn write_map(draw: &mut Draw) -> Sequence {
    let mut sequence = transfers::transfer(draw, Map, Focus::Any, Twist::Plain);
    let maps = sequence.commands.iter_mut().filter(|command| command.operation == Map);
    maps.for_each(|map| map.flags = MAP_FLAG_WRITE);
    Sequence { habits: vec![Habit::ReadsWriteMaps], ..sequence }
}

/// Sub-buffers with each access, which kernels use too.
pub fn sub_buffers(draw: &mut Draw) -> Sequence {
    let kinds = [(); 4].map(|()| Storage::SubBuffer(draw.pick(&[0, 512, 4096])));
    let mut writer = Writer::with(draw, &kinds);
    for (memory, access) in [(1, MEM_FLAG_READ_ONLY), (2, MEM_FLAG_WRITE_ONLY)] {
        if writer.draw.pick(&[true, true, false]) {
            writer.sequence.memories[memory].making = Making::Access(access);
        }
    }
    interleave(writer, 24, |writer| writer.mix(1))
}

/// Launches of the kernels with these `signatures`, each as `vary` leaves it.
pub fn launches(
    draw: &mut Draw,
    signatures: &'static [usize],
    vary: fn(&mut Draw, &mut Launch),
) -> Sequence {
    let mut writer = Writer::any(draw);
    writer.signatures = signatures;
    launched(writer, vary)
}

fn launched(mut writer: Writer<'_>, vary: fn(&mut Draw, &mut Launch)) -> Sequence {
    for _ in 0..16 {
        let memory = writer.one_of(&writer.pool.clone());
        let mut command = writer.compute(memory);
        vary(writer.draw, &mut command.launch);
        writer.add(command);
    }
    writer.end()
}

/// Memory that is allocated, used and freed while other commands run. `ends` are the commands that
/// do so, and `in_flight` says whether it may be freed before its commands are known to be done.
pub fn allocations(
    draw: &mut Draw,
    kinds: &[Storage],
    making: Making,
    ends: [Operation; 2],
    in_flight: bool,
) -> Sequence {
    let mut writer = Writer::with(draw, kinds);
    if in_flight {
        writer = writer.delayed();
    }
    let lasting = writer.pool.len();
    let free = |writer: &mut Writer<'_>| {
        let memory = writer.pool.remove(lasting);
        // Its last bytes are kept by a copy, since nothing reads it back.
        let (from, to) = (Some(Place::start_of(memory)), Some(Place::start_of(writer.pool[0])));
        let copy = if writer.storage(memory) == Storage::BUFFER { Copy } else { UsmCopy };
        let queues = [writer.queue(), writer.queue()];
        writer.add(Command {
            from,
            to,
            region: [256, 1, 1],
            queue: queues[0],
            ..Command::new(copy)
        });
        let queue = if ends[1] == Release { 0 } else { queues[1] };
        writer.add(Command { to: from, queue, flags: in_flight.into(), ..Command::new(ends[1]) });
    };
    for _ in 0..6 {
        let kind = writer.one_of(kinds);
        let memory = writer.sequence.allocate(kind, 0);
        writer.sequence.memories[memory].making = making;
        let (to, size) =
            (Some(Place::start_of(memory)), writer.draw.pick(&[512, 512, 4096, 1 << 20]));
        let (queue, fill) = (writer.queue(), if kind == Storage::BUFFER { Fill } else { UsmFill });
        let allocate = Command { to, ..Command::new(ends[0]) };
        let latest = writer.sequence.commands.iter().rposition(Command::is_enqueued);
        let waits = Vec::from_iter(latest.filter(|_| writer.draw.flip()));
        let flags = writer.draw.flip().into();
        writer.add(match ends[0] {
            Allocate => allocate,
            _ => Command { queue, waits, flags, ..allocate },
        });
        writer.add(Command { to, queue, region: [size, 1, 1], pattern: 4, ..Command::new(fill) });
        writer.pool.push(memory);
        writer.mix(2);
        if writer.draw.pick(&[true, true, false]) {
            free(&mut writer);
        }
    }
    while writer.pool.len() > lasting {
        free(&mut writer);
    }
    writer.end()
}

/// The same, where the allocations and the frees are enqueued.
pub fn enqueued_allocations(draw: &mut Draw) -> Sequence {
    let (kind, making) = draw.pick(&[
        (DEVICE_USM, Making::Plain),
        (DEVICE_USM, Making::Pooled),
        (HOST_USM, Making::Plain),
        (SHARED_USM, Making::Plain),
        (HOST_USM, Making::Pooled),
        (SHARED_USM, Making::Pooled),
    ]);
    allocations(draw, &[kind], making, [EnqueuedAllocate, EnqueuedFree], true)
}

/// Queues of several devices that share a context, with `only_kernels` or with any plain command.
pub fn on_devices(draw: &mut Draw, devices: Devices, only_kernels: bool) -> Sequence {
    let kinds = draw.pick(&[BUFFERS, BUFFERS, &[Storage::BUFFER, HOST_USM]]);
    let queues = [(); 3].map(|()| draw.pick(&[0, 0, OUT_OF_ORDER]));
    let mut writer = Writer::new(draw, &queues, kinds);
    writer.sequence.sites = if devices == Devices::Peers { vec![0, 1, 1] } else { vec![0, 1, 2] };
    writer.sequence.devices = devices;
    if only_kernels {
        writer.signatures = &[0];
        return launched(writer, |_, _| ());
    }
    interleave(writer, 24, |writer| writer.mix(1))
}

/// Two contexts, for whose events the host waits in one call.
pub fn in_contexts(draw: &mut Draw) -> Sequence {
    let (queues, kinds) =
        ([(); 2].map(|()| draw.pick(&[0, OUT_OF_ORDER])), draw.pick(&[BUFFERS, USM]));
    let mut writer = Writer::new(draw, &queues, kinds);
    (writer.sequence.devices, writer.sequence.sites) = (Devices::Contexts, vec![0, 1]);
    let pools = [writer.pool[..2].to_vec(), writer.pool[2..].to_vec()];
    for _ in 0..4 {
        let mut last = Vec::new();
        for site in writer.draw.pick(&[[0, 1], [1, 0]]) {
            (writer.pool, writer.queues) = (pools[site].clone(), vec![site]);
            writer.mix(3);
            last.push(writer.sequence.commands.len() - 1);
        }
        writer.queues = vec![0, 1];
        writer.wait(last);
    }
    writer.end()
}

/// Several threads at once, in `mode`.
pub fn threaded(draw: &mut Draw, mode: Mode) -> Sequence {
    // A race within a queue is rare on a busy machine.
    if draw.case < if let Mode::SharedQueues(_) = mode { 4 } else { 1 } {
        return Sequence { mode, ..fills_and_finishes(draw) };
    }
    let mut writer = Writer::any(draw);
    writer.ties = ALL_TIES;
    writer.sequence.habits.extend(writer.draw.flip().then_some(Habit::ReleasesEvents));
    Sequence { mode, ..interleave(writer, 60, |writer| writer.mix(1)) }
}

/// Many fills, which have events and nothing to wait for. If more than that hangs a driver, these still
/// show whether its queue is safe.
fn fills_and_finishes(draw: &mut Draw) -> Sequence {
    let mut writer = Writer::new(draw, &[0], BUFFERS);
    for index in 0..240 {
        let fill = Command { operation: Fill, event: true, ..writer.slow() };
        writer.add(if index % 16 == 15 { Command::new(Finish) } else { fill });
    }
    writer.end()
}

/// Commands of a kind that moves no data, through whose events the others wait.
pub fn relayed(draw: &mut Draw, operation: Operation) -> Sequence {
    let mut writer = Writer::any(draw).delayed();
    writer.sequence.habits = vec![Habit::ChecksStatus];
    let mut leader = 0;
    interleave(writer, 12, |writer| {
        let queue = writer.queue();
        let blocking = operation.can_block() && writer.draw.pick(&[false, false, false, true]);
        let relay = Command { queue, blocking, waits: vec![leader], ..Command::new(operation) };
        let relay = writer.add(relay);
        let command = writer.on(writer.pool[0]);
        leader = writer.add(Command { waits: vec![relay], ..command });
    })
}

/// Waits for the whole device, after each of which the host looks at its memory.
pub fn device_waits(draw: &mut Draw) -> Sequence {
    interleave(Writer::any(draw).delayed(), 9, |writer| {
        writer.mix(5);
        writer.push(Command::new(DeviceWait));
    })
}

/// A few commands of `size` bytes or nearly, each of which takes on what the last one wrote.
pub fn chain(draw: &mut Draw, steps: &[(Operation, Storage)], size: usize, mode: Mode) -> Sequence {
    let queue = draw.pick(&[0, OUT_OF_ORDER]);
    let mut writer = Writer::new(draw, &[queue], &[]);
    let (mut from, is_huge) = (None, mode == Mode::Huge);
    for &(operation, storage) in steps {
        let memory = writer.sequence.allocate(storage, if is_huge { 1 } else { GUARD });
        let origin =
            [if is_huge { writer.draw.below(2) } else { writer.draw.pick(&[0, 4, 4100]) }, 0, 0];
        let to = Some(Place { origin, ..Place::start_of(memory) });
        let pattern = if operation.fills() && !is_huge { 4 } else { 1 };
        if operation.ends()[0] != End::Nothing && from.is_none() {
            from = Some(Place::start_of(
                writer
                    .sequence
                    .allocate(if operation == Write { Storage::Host } else { storage }, 0),
            ));
        }
        writer.add(Command { from, to, region: [size, 1, 1], pattern, ..Command::new(operation) });
        if !is_huge && storage != Storage::Host {
            take_tail(&mut writer);
        }
        from = to;
    }
    Sequence { mode, ..writer.end() }
}

/// Copies the last bytes that the last command writes. One that read them all would start at the
/// front, and so never catch up with a command that it had not waited for.
fn take_tail(writer: &mut Writer<'_>) {
    let last = writer.sequence.commands.last().expect("there is one");
    let (mut from, size) = (last.to.unwrap_or_default(), last.region[0]);
    from.origin[0] += size - 256;
    let storage = writer.storage(from.memory);
    let to = Some(Place::start_of(writer.sequence.allocate(storage, GUARD)));
    let copy = if storage == Storage::BUFFER { Copy } else { UsmCopy };
    writer.add(Command { from: Some(from), to, region: [256, 1, 1], ..Command::new(copy) });
}

/// Context copies of `size` bytes to and fro, which pile up if their calls return too soon.
pub fn context_copies(draw: &mut Draw, size: usize, other: Storage) -> Sequence {
    let mut writer = Writer::new(draw, &[0], &[]);
    let mut ends = [DEVICE_USM, other].map(|kind| writer.sequence.allocate(kind, GUARD));
    for _ in 0..5 {
        // Each moves the bytes along, so that none is right beforehand.
        let (from, to) =
            (Place::start_of(ends[0]), Place { origin: [4, 0, 0], ..Place::start_of(ends[1]) });
        writer.add(Command {
            from: Some(from),
            to: Some(to),
            region: [size, 1, 1],
            ..Command::new(ContextCopy)
        });
        ends.reverse();
    }
    take_tail(&mut writer);
    writer.end()
}

/// A few commands, or a few maps, to be done over and over. `events` says whether all ask for one.
pub fn repeated(draw: &mut Draw, events: bool, maps: bool) -> Sequence {
    let (queue, kinds) =
        (if events { draw.pick(&[0, OUT_OF_ORDER]) } else { 0 }, draw.pick(&[BUFFERS, USM]));
    let mut writer = Writer::new(draw, &[queue], if maps { BUFFERS } else { kinds });
    writer.mix(if maps { 0 } else { 5 });
    if maps {
        map_and_unmap(&mut writer);
    } else {
        writer.add(Command::new(Barrier));
    }
    let enqueued = writer.sequence.commands.iter_mut().filter(|command| command.is_enqueued());
    enqueued.for_each(|command| command.event = events);
    Sequence { mode: Mode::Repeated, ..writer.end() }
}
