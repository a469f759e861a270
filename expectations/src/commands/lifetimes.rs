//! Whether each object of a sequence exists, and is within reach, wherever a command uses it.

use super::validity::require;
use super::{Devices, Habit, Making, Mode, Operation, Sequence, Storage, Usm};

/// The most blocks in a memory of a huge sequence, which come to 5 GiB.
const MOST_BLOCKS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// A later command allocates it.
    Future,
    /// It is allocated, and nothing has been written to it.
    Undefined,
    Defined,
    Gone,
}

pub(super) fn check(sequence: &Sequence) -> Result<(), &'static str> {
    for (index, command) in sequence.commands.iter().enumerate() {
        let mut later = sequence.commands[index + 1..].iter();
        match command.operation {
            Operation::ReleaseQueue => {
                // The first queue reads memory back.
                require(
                    command.queue > 0 && sequence.devices == Devices::One,
                    "the queue is needed",
                )?;
                require(later.all(|later| later.queue != command.queue), "the queue is gone")?;
            }
            Operation::Submit => {
                require(
                    later.all(|later| !later.is_node() || later.graph != command.graph),
                    "the graph is final",
                )?;
            }
            _ => {}
        }
    }
    let are_profiled = (0..sequence.queues.len()).all(|queue| sequence.is_profiled(queue));
    require(are_profiled || !sequence.habits.contains(&Habit::ChecksTimes), "there are no times")?;
    (0..sequence.memories.len()).try_for_each(|memory| check_memory(sequence, memory))
}

fn check_memory(sequence: &Sequence, memory: usize) -> Result<(), &'static str> {
    use Operation::{Allocate, EnqueuedAllocate, EnqueuedFree, Release};
    let (own, size) = (sequence.memories[memory], sequence.size(memory));
    let fits = match (own.making, own.storage) {
        (Making::Plain, _) | (Making::Pooled, Storage::Usm(_)) => true,
        (Making::Access(_), Storage::SubBuffer(_)) => true,
        (Making::Bindless, Storage::Image { flags, .. }) => flags.is_power_of_two(),
        _ => false,
    };
    require(fits, "no such memory can be made")?;
    require(
        sequence.mode != Mode::Huge || size <= MOST_BLOCKS && own.storage != Storage::Host,
        "it is too huge",
    )?;
    let is_shared =
        matches!(own.storage, Storage::Host | Storage::Buffer(_) | Storage::Usm(Usm::Host));
    require(is_shared || !sequence.devices.share_a_context(), "only one device can reach it")?;

    let (maker, home) = (sequence.maker(memory), sequence.home(memory));
    let mut state = maker.map_or(State::Defined, |_| State::Future);
    for command in sequence.commands.iter().filter(|command| command.uses(memory)) {
        let is_near = sequence.site(command.queue) == home || own.storage == Storage::Host;
        require(is_near || sequence.devices != Devices::Contexts, "it is of another context")?;
        let covers =
            command.to.is_some_and(|to| to.memory == memory) && command.region == [size, 1, 1];
        let is_lasting = maker.is_none()
            && sequence.commands.iter().all(|it| it.leaves_data() || !it.uses(memory));
        require(command.graph.is_none() || is_lasting, "a graph's memory may be gone")?;
        state = match (state, command.operation) {
            (State::Future, Allocate | EnqueuedAllocate) => State::Undefined,
            (State::Future | State::Gone, _) | (_, Allocate | EnqueuedAllocate) => {
                return Err("the memory does not exist");
            }
            (_, Release | EnqueuedFree) => {
                let is_paired =
                    (command.operation == EnqueuedFree) == (maker == Some(EnqueuedAllocate));
                require(is_paired, "it is freed in another way than it was allocated")?;
                State::Gone
            }
            (State::Undefined, operation) if operation.fills() && covers => State::Defined,
            (State::Undefined, _) => return Err("the memory holds nothing yet"),
            (State::Defined, _) => State::Defined,
        };
    }
    let ends_well =
        state == State::Gone || state == State::Defined && maker != Some(EnqueuedAllocate);
    require(ends_well, "the memory is neither freed nor fit to read back")?;
    require(
        sequence.mode != Mode::Repeated || maker.is_some() == (state == State::Gone),
        "it cannot be repeated",
    )
}
