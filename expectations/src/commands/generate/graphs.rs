//! Programs that record graphs of commands in command buffers, and submit and update those.

use super::writer::*;
use super::{Draw, Twist, transfers};
use crate::commands::sequence::GUARD;
use crate::commands::*;
use crate::constants::*;
use Operation::*;

/// A writer whose graphs hold what every adapter with such memory can record.
fn writer(draw: &mut Draw) -> Writer<'_> {
    let kinds = draw.pick(&[BUFFERS, USM]);
    let (flags, count) = (draw.pick(&[OUT_OF_ORDER, 0, OUT_OF_ORDER]), draw.pick(&[2, 1, 2]));
    let mut writer = Writer::new(draw, &vec![flags; count], kinds).often_batched();
    (writer.uses_host, writer.signatures) = (false, writer.draw.pick(&[&[0, 1, 4][..], &[0], &[]]));
    writer
}

/// Starts a graph that has the order of the queues, and gives its position.
fn new_graph(writer: &mut Writer<'_>) -> usize {
    writer.sequence.graphs.push(Graph { in_order: writer.sequence.is_in_order(0) });
    writer.sequence.graphs.len() - 1
}

/// A graph of `count` plain commands, behind the slow one if it `is_slow` and there are kernels.
fn record(writer: &mut Writer<'_>, count: usize, is_slow: bool) -> usize {
    let graph = new_graph(writer);
    for index in 0..count {
        let node = if is_slow && index == 0 && !writer.signatures.is_empty() {
            writer.slow()
        } else {
            writer.plain()
        };
        writer.append(graph, node);
    }
    graph
}

/// A graph in which many commands wait for one, and then one for all of them.
fn fan(writer: &mut Writer<'_>) -> usize {
    let (graph, source) = (new_graph(writer), writer.pool[0]);
    let (kind, has_kernels) = (writer.storage(source), !writer.signatures.is_empty());
    let [fill, copy] = if kind == Storage::BUFFER { [Fill, Copy] } else { [UsmFill, UsmCopy] };
    // With no kernel, only its size makes the first command slow.
    let first = Command { operation: fill, region: [1 << 20, 1, 1], ..writer.slow() };
    let first = if has_kernels { writer.slow() } else { first };
    writer.append(graph, first.clone());
    for _ in 0..writer.draw.pick(&[9, 5, 17]) {
        let to = Some(Place::start_of(writer.sequence.allocate(kind, GUARD)));
        writer.append(
            graph,
            Command { from: first.to, to, region: [256, 1, 1], ..Command::new(copy) },
        );
    }
    writer.append(graph, Command { operation: fill, region: [256, 1, 1], ..first });
    graph
}

fn submit(writer: &mut Writer<'_>, graph: usize) -> usize {
    let (queue, event) = (writer.queue(), writer.draw.flip());
    writer.add(Command { graph: Some(graph), queue, event, ..Command::new(Submit) })
}

/// Graphs of any shape, each submitted once between other commands.
pub fn shapes(draw: &mut Draw) -> Sequence {
    let mut writer = writer(draw);
    let last = &mut writer.sequence.memories[writer.pool[3]].storage;
    if *last == Storage::BUFFER {
        *last = Storage::Buffer(MEM_FLAG_WRITE_ONLY);
    }
    let first = if writer.draw.flip() { fan(&mut writer) } else { record(&mut writer, 24, true) };
    let second = record(&mut writer, 6, false);
    for graph in [first, second] {
        writer.mix(2);
        submit(&mut writer, graph);
    }
    (writer.uses_host, writer.sequence.habits) = (true, vec![Habit::ChecksStatus]);
    writer.mix(6);
    writer.end()
}

/// Graphs that are submitted again while they are pending, on any queue.
pub fn resubmitted(draw: &mut Draw) -> Sequence {
    let mut writer = writer(draw);
    writer.sequence.habits.extend(writer.draw.flip().then_some(Habit::ReleasesEvents));
    // Only a kernel gives another result when it runs twice, or two of them at once.
    writer.signatures = &[0];
    let graphs = [record(&mut writer, 6, true), record(&mut writer, 3, false)];
    for _ in 0..6 {
        let graph = writer.one_of(&[graphs[0], graphs[0], graphs[1]]);
        submit(&mut writer, graph);
        let between = writer.draw.pick(&[0, 0, 2]);
        writer.mix(between);
    }
    writer.end()
}

/// Graphs that are in order where their queues are not, or the reverse.
pub fn unlike(draw: &mut Draw) -> Sequence {
    loop {
        let mut sequence = if draw.flip() { shapes(draw) } else { resubmitted(draw) };
        // More order keeps it valid.
        if !sequence.is_in_order(0) {
            if draw.pick(&[true, true, false]) {
                sequence.queues.iter_mut().for_each(|flags| *flags &= !OUT_OF_ORDER);
            } else {
                sequence.graphs.fill(Graph { in_order: true });
            }
            return sequence;
        }
    }
}

/// Launches that share their kernels, and are updated in batches between submissions. An update
/// that `is_partial` names only the arguments that change.
pub fn updated(draw: &mut Draw, is_partial: bool) -> Sequence {
    let mut writer = writer(draw);
    writer.signatures = writer.draw.pick(&[&[0][..], &[1, 3], &[4, 5]]);
    let in_order = writer.sequence.is_in_order(0);
    let (graph, mut nodes) = (new_graph(&mut writer), Vec::new());
    for memory in writer.pool.clone() {
        // A chain stays free of races, whatever memory its links are given later.
        let waits = nodes.last().filter(|_| !in_order).into_iter().copied().collect();
        let node = Command { waits, ..writer.compute(memory) };
        nodes.push(writer.append(graph, node));
    }
    let submitted = submit(&mut writer, graph);
    let mut pending = Some(submitted);
    for _ in 0..3 {
        if writer.draw.flip() {
            writer.wait(pending.take().into_iter().collect());
        }
        let first = writer.draw.below(nodes.len());
        for &node in nodes.iter().cycle().skip(first).take(writer.draw.pick(&[2, 1, 4])) {
            let (old, memory) =
                (writer.sequence.commands[node].clone(), writer.one_of(&writer.pool.clone()));
            let mut new = if writer.draw.flip() { writer.compute(memory) } else { old.clone() };
            let shape = if writer.draw.pick(&[true, false, false]) {
                writer.draw.below(2)
            } else {
                old.launch.shape
            };
            new.launch = Launch {
                extra: new.launch.extra,
                shape: if old.launch.shape < 2 { shape } else { old.launch.shape },
                ..old.launch
            };
            writer.push(Command {
                operation: Update,
                flags: is_partial.into(),
                graph: Some(graph),
                queue: 0,
                waits: vec![node],
                ..new
            });
        }
        pending = Some(submit(&mut writer, graph));
    }
    writer.end()
}

/// One command of each kind in turn, which waits for another queue and is waited for by it through
/// events of its own. Each of the `submissions` after the first updates those.
pub fn tied_by_events(draw: &mut Draw, submissions: usize) -> Sequence {
    let appendable = Operation::basic().filter(|operation| operation.appended().is_some());
    let operation = draw.pick(&Vec::from_iter(appendable.chain([Compute])));
    let kind = match operation.ends() {
        ends if ends.contains(&End::Buffer) => Storage::BUFFER,
        _ if matches!(operation, Prefetch | Advise) => SHARED_USM,
        _ => DEVICE_USM,
    };
    let mut writer = Writer::new(draw, &[0, 0], &[kind]);
    (writer.uses_host, writer.signatures, writer.queues) = (false, &[0], vec![1]);
    let (graph, mut pool) = (new_graph(&mut writer), writer.pool.clone().into_iter());
    let ends = operation.ends().map(|end| match end {
        End::Nothing => None,
        End::Host => Some(writer.sequence.allocate(Storage::Host, GUARD)),
        _ => pool.next(),
    });
    let node = match operation {
        Compute => writer.compute(writer.pool[0]),
        _ => transfers::command(writer.draw, &writer.sequence, operation, ends, Twist::Plain),
    };
    writer.append(graph, node);
    for _ in 0..submissions {
        writer = writer.delayed();
        writer.add(Command { graph: Some(graph), ..Command::new(Submit) });
        for memory in [1, 0] {
            let follower = writer.compute(writer.pool[memory]);
            writer.add(follower);
        }
        writer.push(Command::new(Finish));
    }
    Sequence { habits: vec![Habit::TiesNodes], ..writer.end() }
}

/// A small graph, to be recorded, submitted and released over and over.
pub fn repeated(draw: &mut Draw) -> Sequence {
    let mut writer = writer(draw);
    let graph = record(&mut writer, 6, false);
    submit(&mut writer, graph);
    Sequence { mode: Mode::Repeated, ..writer.end() }
}
