mod contents;
mod generators;
mod order;
mod shrinking;
mod workloads;

use super::*;

fn test(name: &str) -> &'static Test {
    tests().iter().find(|test| test.name == name).unwrap()
}

/// `commands` on `queues`, with two buffers and some of the host's memory.
fn sequence(queues: &[u32], commands: Vec<Command>) -> Sequence {
    let memories = [Storage::BUFFER, Storage::BUFFER, Storage::Host].map(|storage| Memory {
        storage,
        spare: 2,
        making: Making::Plain,
    });
    Sequence { queues: queues.into(), memories: memories.into(), commands, ..Sequence::default() }
}

fn at(memory: usize, x: usize) -> Option<Place> {
    Some(Place { memory, origin: [x, 0, 0], ..Place::default() })
}
