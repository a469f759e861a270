//! Cuts a failing sequence down to the fewest and smallest commands that still fail.

use super::sequence::GUARD;
use super::{Command, Memory, Mode, Operation, Sequence, Storage, schedule};
use crate::constants::*;
use std::collections::HashSet;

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
        let mut candidates: Vec<_> = simpler(&sequence).into_iter().enumerate().collect();
        let start = resume.min(candidates.len());
        candidates.rotate_left(start);
        for (position, candidate) in candidates {
            if schedule(&candidate).is_err() || !tried.insert(candidate.clone()) {
                continue;
            }
            match fails(&candidate) {
                Some(false) => {}
                Some(true) => {
                    let is_shorter = candidate.commands.len() < sequence.commands.len();
                    resume = if is_shorter { 0 } else { position };
                    sequence = candidate;
                    continue 'search;
                }
                None => break,
            }
        }
        return sequence;
    }
}

/// The sequences that are one step simpler, the boldest steps first. Some are not valid.
fn simpler(sequence: &Sequence) -> Vec<Sequence> {
    let mut all = Vec::new();
    let mut add = |change: &dyn Fn(&mut Sequence)| {
        let mut changed = sequence.clone();
        change(&mut changed);
        all.push(tidy(changed));
    };
    let count = sequence.commands.len();
    for kept in 0..count {
        add(&|changed| {
            (0..count).rev().filter(|at| *at != kept).for_each(|at| remove(changed, at))
        });
    }
    for index in (0..count).rev() {
        add(&|changed| {
            let unmap = (index..count).find(|at| {
                sequence.commands[*at].operation == Operation::Unmap
                    && sequence.map_of(*at) == Some(index)
            });
            unmap.into_iter().chain([index]).for_each(|at| remove(changed, at));
        });
    }
    match sequence.mode {
        Mode::Threads(_) => add(&|changed| changed.mode = Mode::Direct),
        Mode::Recorded(_) => add(&|changed| changed.mode = Mode::Recorded(1)),
        Mode::Direct | Mode::Events => {}
    }
    for (queue, flags) in sequence.queues.iter().enumerate() {
        for flag in (0..u32::BITS).map(|bit| 1 << bit).filter(|flag| flags & flag != 0) {
            add(&|changed| changed.queues[queue] &= !flag);
        }
    }
    for (index, command) in sequence.commands.iter().enumerate() {
        for command in simpler_commands(command) {
            add(&|changed| changed.commands[index] = command.clone());
        }
    }
    for (index, memory) in sequence.memories.iter().enumerate() {
        for memory in simpler_memories(*memory, count == 0) {
            add(&|changed| changed.memories[index] = memory);
        }
        if count == 0 && sequence.memories.len() > 1 {
            add(&|changed| _ = changed.memories.remove(index));
        }
    }
    all
}

fn simpler_commands(command: &Command) -> Vec<Command> {
    let mut all = vec![
        Command { queue: 0, ..command.clone() },
        Command { blocking: false, ..command.clone() },
        Command { event: false, ..command.clone() },
    ];
    for index in 0..command.waits.len() {
        all.push(command.clone());
        all.last_mut().map(|changed| changed.waits.remove(index));
    }
    for index in 0..command.callbacks.len() {
        all.push(command.clone());
        all.last_mut().map(|changed| changed.callbacks.remove(index));
    }
    for (index, value) in numbers(&mut command.clone()).into_iter().enumerate() {
        for smaller in below(*value) {
            let mut changed = command.clone();
            *numbers(&mut changed)[index] = smaller;
            all.push(changed);
        }
    }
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
    [Memory { storage, ..memory }].into_iter().chain(resized).collect()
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

/// Drops the waits for nothing, and the queues and memories that no command uses.
fn tidy(mut sequence: Sequence) -> Sequence {
    let is_idle = |command: &Command| {
        matches!(command.operation, Operation::Wait | Operation::Poll) && command.waits.is_empty()
    };
    while let Some(index) = sequence.commands.iter().position(is_idle) {
        remove(&mut sequence, index);
    }
    let Sequence { queues, memories, commands, .. } = &mut sequence;
    for queue in (0..queues.len()).rev() {
        if queues.len() > 1 && commands.iter().all(|command| command.queue != queue) {
            queues.remove(queue);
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
