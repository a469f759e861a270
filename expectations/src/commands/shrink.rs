//! Cuts a failing sequence down to the fewest and smallest commands that still fail.

use super::sequence::GUARD;
use super::{
    Command, Devices, Graph, Launch, Making, Memory, Mode, Operation, Program, Sequence, Storage,
    schedule,
};
use crate::constants::*;
use std::collections::HashSet;

/// The sizes and offsets of a sequence are made smaller once it has so few commands.
const FEW: usize = 12;

type Change = dyn Fn(&mut Sequence);

/// The simplest form of `sequence` that `fails` holds for. Only valid sequences are tried, and
/// each once. When `fails` gives no answer the search ends, with the best so far.
pub fn shrink(
    mut sequence: Sequence,
    mut fails: impl FnMut(&Sequence) -> Option<bool>,
) -> Sequence {
    let mut tried = HashSet::from([sequence.clone()]);
    // Going on from where the last step succeeded spares retrying what has just been refused.
    let mut resume = 0;
    'search: loop {
        let mut candidates: Vec<_> = changes(&sequence).into_iter().enumerate().collect();
        let start = resume.min(candidates.len());
        candidates.rotate_left(start);
        for (position, change) in candidates {
            let mut candidate = sequence.clone();
            change(&mut candidate);
            let candidate = tidy(candidate);
            if !tried.insert(candidate.clone()) || schedule(&candidate).is_err() {
                continue;
            }
            match fails(&candidate) {
                Some(false) => {}
                Some(true) => {
                    let is_shorter = candidate.commands.len() < sequence.commands.len();
                    // Each attempt on a long sequence is dear, so it does not start again.
                    resume =
                        if is_shorter && candidate.commands.len() <= FEW { 0 } else { position };
                    sequence = candidate;
                    continue 'search;
                }
                None => break,
            }
        }
        return sequence;
    }
}

/// Each way to make `sequence` one step simpler, the boldest first. Some make it invalid.
fn changes(sequence: &Sequence) -> Vec<Box<Change>> {
    let mut all = changes_of_setting(sequence);
    let count = sequence.commands.len();
    let mut without = |mut gone: Vec<usize>| {
        let unmaps = (0..count).filter(|at| sequence.commands[*at].operation == Operation::Unmap);
        gone.extend(Vec::from_iter(
            unmaps.filter(|at| sequence.map_of(*at).is_some_and(|map| gone.contains(&map))),
        ));
        gone.sort_unstable();
        gone.dedup();
        all.push(Box::new(move |it| gone.iter().rev().for_each(|at| remove(it, *at))));
    };
    if count <= FEW {
        (0..count).for_each(|kept| without((0..count).filter(|at| *at != kept).collect()));
    }
    // Halves, quarters and so on, each from the end: a fault rests only on what came before it.
    for length in (1..usize::BITS).map(|bits| count >> bits).take_while(|length| *length > 1) {
        (0..count)
            .step_by(length)
            .rev()
            .for_each(|start| without((start..count.min(start + length)).collect()));
    }
    (0..count).rev().for_each(|index| without(vec![index]));
    for memory in (0..sequence.memories.len()).filter(|memory| !sequence.keeps(*memory)) {
        without((0..count).filter(|at| sequence.commands[*at].uses(memory)).collect());
    }
    // A leak takes long to see, and hardly ever depends on a size.
    if sequence.mode == Mode::Repeated {
        return all;
    }
    for (index, command) in sequence.commands.iter().enumerate() {
        for command in simpler_commands(command, count <= FEW) {
            all.push(Box::new(move |it| it.commands[index] = command.clone()));
        }
    }
    for (index, memory) in sequence.memories.iter().enumerate().filter(|_| count <= FEW) {
        for memory in simpler_memories(*memory, count == 0) {
            all.push(Box::new(move |it| it.memories[index] = memory));
        }
        if count == 0 && sequence.memories.len() > 1 {
            all.push(Box::new(move |it| _ = it.memories.remove(index)));
        }
    }
    all
}

/// Those that leave the commands as they are. They come first, since they soon tell whether a fault
/// is another test's.
fn changes_of_setting(sequence: &Sequence) -> Vec<Box<Change>> {
    let mut all: Vec<Box<Change>> = Vec::new();
    for index in 0..sequence.habits.len() {
        all.push(Box::new(move |it| _ = it.habits.remove(index)));
    }
    all.push(Box::new(|it| it.devices = Devices::One));
    if !sequence.graphs.is_empty() {
        all.push(Box::new(|it| {
            it.graphs.fill(Graph { in_order: true });
            it.queues.fill(0);
        }));
    }
    match sequence.mode {
        Mode::Threads(_) | Mode::SharedQueues(_) | Mode::Huge => {
            all.push(Box::new(|it| it.mode = Mode::Direct))
        }
        Mode::Recorded(_) => all.push(Box::new(|it| it.mode = Mode::Recorded(1))),
        Mode::Repeated => return all,
        Mode::Direct | Mode::Events => {}
    }
    for (queue, flags) in sequence.queues.iter().enumerate() {
        for flag in (0..u32::BITS).map(|bit| 1 << bit).filter(|flag| flags & flag != 0) {
            all.push(Box::new(move |it| it.queues[queue] &= !flag));
        }
    }
    all.push(Box::new(|it| {
        for memory in &mut it.memories {
            memory.making = Making::Plain;
            if let Storage::Buffer(_) | Storage::HostPointer(_) | Storage::SubBuffer(_) =
                memory.storage
            {
                memory.storage = Storage::BUFFER;
            }
        }
    }));
    all
}

fn simpler_commands(command: &Command, with_numbers: bool) -> Vec<Command> {
    let mut all = vec![
        Command { queue: 0, ..command.clone() },
        Command { blocking: false, ..command.clone() },
        Command { event: false, ..command.clone() },
    ];
    if command.operation == Operation::Update {
        all.push(Command { flags: 0, ..command.clone() });
    }
    let launch = command.launch;
    let launches = [
        Launch { signature: 0, extra: [0; 3], ..launch },
        Launch { program: Program::Built, ..launch },
        Launch { order: 0, ..launch },
        Launch { shape: 0, ..launch },
        Launch { extra: [0; 3], ..launch },
    ];
    all.extend(launches.map(|launch| Command { launch, ..command.clone() }));
    for index in 0..command.waits.len() {
        all.push(command.clone());
        all.last_mut().map(|changed| changed.waits.remove(index));
    }
    for index in 0..command.callbacks.len() {
        all.push(command.clone());
        all.last_mut().map(|changed| changed.callbacks.remove(index));
    }
    for (index, value) in
        numbers(&mut command.clone()).into_iter().enumerate().filter(|_| with_numbers)
    {
        for smaller in below(*value) {
            let mut changed = command.clone();
            *numbers(&mut changed)[index] = smaller;
            all.push(changed);
        }
    }
    all.retain(|simpler| simpler != command);
    all
}

/// The numbers of a command, each before those that it constrains.
fn numbers(command: &mut Command) -> Vec<&mut usize> {
    let Command { from, to, region, pattern, .. } = command;
    let places = from.iter_mut().chain(to);
    let placed = places.flat_map(|at| at.origin.iter_mut().chain([&mut at.pitch, &mut at.rows]));
    [pattern].into_iter().chain(region.iter_mut().rev()).chain(placed).collect()
}

/// Numbers below `value`, rising: the small ones, and those round each power of two.
fn below(value: usize) -> impl Iterator<Item = usize> {
    let large = (3..usize::BITS).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]);
    (0..7).chain(large).take_while(move |smaller| *smaller < value)
}

/// If there are commands, the spare bytes become a guard and no less, to keep an overrun in view.
fn simpler_memories(memory: Memory, is_unused: bool) -> Vec<Memory> {
    let flags = MEM_FLAG_READ_WRITE;
    let (storage, guard) = match memory.storage {
        Storage::Buffer(_) | Storage::HostPointer(0) | Storage::SubBuffer(0) => {
            (Storage::BUFFER, GUARD)
        }
        Storage::HostPointer(_) => (Storage::HostPointer(0), GUARD),
        Storage::SubBuffer(_) => (Storage::SubBuffer(0), GUARD),
        Storage::Image { dimensions, pixel, .. } => {
            (Storage::Image { dimensions, pixel, flags }, 1)
        }
        Storage::Host | Storage::Usm(_) => (Storage::Host, GUARD),
    };
    let spares = if is_unused { below(memory.spare).collect() } else { vec![guard] };
    let resized = spares.into_iter().map(|spare| Memory { spare, ..memory });
    [Memory { making: Making::Plain, ..memory }, Memory { storage, ..memory }]
        .into_iter()
        .chain(resized)
        .collect()
}

/// Takes a command out. Those that waited for it wait for what it waited for.
fn remove(sequence: &mut Sequence, index: usize) {
    let removed = sequence.commands.remove(index);
    for command in &mut sequence.commands {
        let mut waits = Vec::new();
        for wait in &command.waits {
            let replaced = if *wait == index { &removed.waits[..] } else { &[*wait] };
            for wait in replaced.iter().map(|wait| wait - usize::from(*wait > index)) {
                if !waits.contains(&wait) {
                    waits.push(wait);
                }
            }
        }
        command.waits = waits;
    }
}

/// Drops the waits for nothing, and the graphs, queues and memories that no command uses.
fn tidy(mut sequence: Sequence) -> Sequence {
    let is_idle = |command: &Command| {
        matches!(command.operation, Operation::Wait | Operation::Poll) && command.waits.is_empty()
    };
    while let Some(index) = sequence.commands.iter().position(is_idle) {
        remove(&mut sequence, index);
    }
    let Sequence { queues, sites, graphs, memories, commands, .. } = &mut sequence;
    for graph in (0..graphs.len()).rev() {
        if commands.iter().all(|command| command.graph != Some(graph)) {
            graphs.remove(graph);
            let named = commands.iter_mut().filter_map(|command| command.graph.as_mut());
            named.for_each(|other| *other -= usize::from(*other > graph));
        }
    }
    for queue in (0..queues.len()).rev() {
        if queues.len() > 1 && commands.iter().all(|command| command.queue != queue) {
            queues.remove(queue);
            if queue < sites.len() {
                sites.remove(queue);
            }
            commands
                .iter_mut()
                .for_each(|command| command.queue -= usize::from(command.queue > queue));
        }
    }
    for memory in (0..memories.len()).rev() {
        if !commands.is_empty() && !commands.iter().any(|command| command.uses(memory)) {
            memories.remove(memory);
            for place in commands.iter_mut().flat_map(Command::places_mut) {
                place.memory -= usize::from(place.memory > memory);
            }
        }
    }
    sequence
}
