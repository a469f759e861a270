//! What a whole program has beyond queues, memories and commands.

use super::{Command, Operation, Sequence, Storage, Usm};
use crate::constants::*;
use serde::{Deserialize, Serialize};

/// The real bytes that each byte of a huge sequence stands for. It is no power of 2.
pub const BLOCK: usize = (1 << 28) + 256;

/// Where the queues are. Each has a *site*, which is one of these devices or contexts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Devices {
    /// The device, in the context that its tests share.
    #[default]
    One,
    /// The device and another of its platform, in one context.
    Peers,
    /// The device and two of its sub-devices, in one context.
    SubDevices,
    /// The device, in each of two contexts.
    Contexts,
}

impl Devices {
    /// Whether they are several in one context, between which buffers migrate.
    pub fn share_a_context(self) -> bool {
        matches!(self, Self::Peers | Self::SubDevices)
    }
}

/// What the host does besides giving the commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Habit {
    /// It releases each event as soon as no later call names it.
    ReleasesEvents,
    /// It makes a kernel for each launch, and releases that at once.
    ReleasesKernels,
    /// It asks for the type of each event that a command asks for by itself.
    ChecksTypes,
    /// It asks each event for its status: when all is enqueued, and when all is finished.
    ChecksStatus,
    /// It asks each event of a command on memory for its times, when all is finished.
    ChecksTimes,
    /// It launches in the work-groups that the driver suggests, where a launch has none of its own.
    AsksForGroups,
    /// It reads a mapping that is for writing alone, and writes only half of it.
    ReadsWriteMaps,
    /// It ties each command of a graph to the queues by events of its own, and not the submission.
    TiesNodes,
    /// It overwrites the memory that a buffer was copied from, which must then stay as it is.
    ReusesSources,
    /// It makes each call from a new thread.
    NewThreads,
}

/// How a memory is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Making {
    /// In the usual way.
    Plain,
    /// A sub-buffer with this `ur_mem_flags_t`.
    Access(u32),
    /// USM from a pool of the sequence's own.
    Pooled,
    /// The memory of a bindless image.
    Bindless,
}

/// A command buffer. It is finalized when it is first submitted or updated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Graph {
    /// Whether it keeps the order of its commands by itself.
    pub in_order: bool,
}

/// Where a command that takes effect comes from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// Its own position.
    pub node: usize,
    /// The same, or that of its latest update. Its data follows from this.
    pub latest: usize,
}

impl Command {
    /// Whether it is appended to a graph.
    pub fn is_node(&self) -> bool {
        self.graph.is_some() && !matches!(self.operation, Operation::Submit | Operation::Update)
    }

    /// Whether it is given to a queue.
    pub fn is_enqueued(&self) -> bool {
        self.operation.command_type().is_some() && !self.is_node()
    }

    /// Whether its destination holds known bytes after it.
    pub fn leaves_data(&self) -> bool {
        use Operation::*;
        !matches!(self.operation, Allocate | Release | EnqueuedAllocate | EnqueuedFree)
    }

    /// Each memory that it uses, and whether it writes to that.
    pub fn accesses(&self) -> impl Iterator<Item = (usize, bool)> + use<> {
        (self.from.map(|from| (from.memory, false)).into_iter())
            .chain(self.to.map(|to| (to.memory, true)))
    }

    /// Whether the result depends on which of the two runs first.
    pub(super) fn conflicts_with(&self, other: &Self) -> bool {
        let overwrites = |one: &Self, other: &Self| one.to.is_some_and(|to| other.uses(to.memory));
        overwrites(self, other) || overwrites(other, self)
    }
}

impl Sequence {
    /// What runs for `command` at the position `index`: itself, or for a submission the commands of
    /// its graph as they are by then. Nothing runs for what is only recorded.
    pub fn effects<'a>(&'a self, index: usize, command: &'a Command) -> Vec<(Origin, &'a Command)> {
        let earlier = &self.commands[..index];
        match (command.graph, command.operation) {
            (None, _) => vec![(Origin { node: index, latest: index }, command)],
            (_, Operation::Submit) => {
                let nodes = (0..index)
                    .filter(|at| earlier[*at].is_node() && earlier[*at].graph == command.graph);
                let origins = nodes.map(|node| Origin { node, latest: self.latest(node, index) });
                origins.map(|origin| (origin, &earlier[origin.latest])).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether it submits more often than it has graphs.
    pub fn is_resubmitted(&self) -> bool {
        let submissions = self.commands.iter().filter(|it| it.operation == Operation::Submit);
        submissions.count() > self.graphs.len()
    }

    /// The `ur_command_t` of the event of the command at `index`.
    pub fn command_type(&self, index: usize) -> Option<u32> {
        let command = &self.commands[index];
        match (command.operation, command.to.map(|to| self.storage(&to))) {
            (Operation::EnqueuedAllocate, Some(Storage::Usm(Usm::Host))) => {
                Some(COMMAND_ENQUEUE_USM_HOST_ALLOC_EXP)
            }
            (Operation::EnqueuedAllocate, Some(Storage::Usm(Usm::Shared))) => {
                Some(COMMAND_ENQUEUE_USM_SHARED_ALLOC_EXP)
            }
            (operation, _) => operation.command_type(),
        }
    }

    /// The position of the last update of `node` before `index`, or else its own.
    pub fn latest(&self, node: usize, index: usize) -> usize {
        let updates = |it: &Command| it.operation == Operation::Update && it.waits == [node];
        self.commands[..index].iter().rposition(updates).unwrap_or(node)
    }

    /// The position of the device or context of `queue` among the [`Devices`].
    pub fn site(&self, queue: usize) -> usize {
        self.sites.get(queue).copied().filter(|_| self.devices != Devices::One).unwrap_or(0)
    }

    /// The site at which `memory` is made, given its bytes and read back.
    pub fn home(&self, memory: usize) -> usize {
        let first = self.commands.iter().find(|command| command.uses(memory));
        self.site(
            first.filter(|_| self.devices == Devices::Contexts).map_or(0, |first| first.queue),
        )
    }

    /// The command that allocates `memory`, unless that is there from the start.
    pub fn maker(&self, memory: usize) -> Option<Operation> {
        let first = self.commands.iter().find(|command| command.uses(memory))?.operation;
        matches!(first, Operation::Allocate | Operation::EnqueuedAllocate).then_some(first)
    }

    /// Whether a pool for `memory` is the device's own kind, which is for enqueued allocations.
    pub fn has_device_pool(&self, memory: usize) -> bool {
        self.maker(memory) == Some(Operation::EnqueuedAllocate)
            && self.memories[memory].storage == Storage::Usm(Usm::Device)
    }

    /// Whether `memory` is still there at the end.
    pub fn keeps(&self, memory: usize) -> bool {
        self.commands.iter().rfind(|command| command.uses(memory)).is_none_or(Command::leaves_data)
    }

    /// The sequence with its real sizes, if it is [huge](super::Mode::Huge).
    pub fn enlarged(&self) -> Self {
        let mut real = self.clone();
        real.memories.iter_mut().for_each(|memory| memory.spare *= BLOCK);
        for command in &mut real.commands {
            command.region[0] *= BLOCK;
            command.places_mut().for_each(|place| place.origin[0] *= BLOCK);
        }
        real
    }
}
