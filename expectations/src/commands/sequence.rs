//! A sequence of commands, as data. It names no device, so a seed means the same everywhere.

use super::{Devices, Graph, Habit, Launch, Making, Operation, Shape, Usm};
use crate::constants::*;
use serde::{Deserialize, Serialize};

/// The bytes that usually follow the last one that a command names, where an overrun shows.
pub(super) const GUARD: usize = 64;

/// Commands, with the queues and the memory that they use. Each is named by its position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sequence {
    /// The `ur_queue_flags_t` of each queue.
    pub queues: Vec<u32>,
    /// Where the queues are.
    pub devices: Devices,
    /// The [site](Self::site) of each queue, where there are several.
    pub sites: Vec<usize>,
    /// The command buffers that its commands name.
    pub graphs: Vec<Graph>,
    /// What else the host does.
    pub habits: Vec<Habit>,
    /// Each starts with bytes of its own.
    pub memories: Vec<Memory>,
    /// In the order in which the host gives them.
    pub commands: Vec<Command>,
    /// How they are run and judged.
    pub mode: Mode,
    /// Varies the bytes, so that what another sequence left behind is never right.
    pub salt: u32,
}

/// How a sequence is run and judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mode {
    /// It is enqueued, and judged by its data.
    #[default]
    Direct,
    /// So many threads each run it at once, with queues and memory of their own.
    Threads(usize),
    /// The same, where the threads share the queues.
    SharedQueues(usize),
    /// It is enqueued over and over, and judged by what the process gains.
    Repeated,
    /// Each of its bytes stands for a [`BLOCK`](super::BLOCK) of equal ones.
    Huge,
    /// It is appended to a command buffer, which is submitted so many times. The buffer is in
    /// order if the one queue is, and wait lists are lists of sync points.
    Recorded(usize),
    /// It is enqueued, and judged by the events that it asks for.
    Events,
}

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Storage {
    /// The host's own.
    Host,
    /// An allocation of USM.
    Usm(Usm),
    /// A buffer with these `ur_mem_flags_t`.
    Buffer(u32),
    /// A buffer that uses host memory, which starts so many bytes into a page.
    HostPointer(usize),
    /// A sub-buffer, which starts so many bytes into a parent that goes on beyond it.
    SubBuffer(usize),
    /// An RGBA image.
    Image {
        /// 1, 2 or 3.
        dimensions: usize,
        /// The bytes of a pixel: 4, 8 or 16.
        pixel: usize,
        /// Its `ur_mem_flags_t`.
        flags: u32,
    },
}

impl Storage {
    pub(super) const BUFFER: Self = Self::Buffer(MEM_FLAG_READ_WRITE);

    /// The bytes of a pixel, or else 1.
    pub fn pixel(self) -> usize {
        if let Self::Image { pixel, .. } = self { pixel } else { 1 }
    }

    /// The bytes of a sub-buffer's parent that lie before it and after it.
    pub fn margins(self) -> [usize; 2] {
        if let Self::SubBuffer(origin) = self { [origin, GUARD] } else { [0, 0] }
    }
}

/// One allocation. Its size follows from the commands, so none of them can exceed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Memory {
    /// Its kind.
    pub storage: Storage,
    /// How far it goes on beyond what the commands name: in bytes, or in pixels each way.
    pub spare: usize,
    /// How it is made.
    pub making: Making,
}

impl Memory {
    /// Whether a kernel can be given it to write to, or else to read from.
    pub(super) fn suits_kernel(&self, writes: bool) -> bool {
        let access = match (self.storage, self.making) {
            (Storage::Host | Storage::Image { .. }, _) => return false,
            (Storage::Buffer(flags), _) | (_, Making::Access(flags)) => flags,
            _ => MEM_FLAG_READ_WRITE,
        };
        access & if writes { MEM_FLAG_READ_ONLY } else { MEM_FLAG_WRITE_ONLY } == 0
    }
}

/// Where a command's region lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    /// In which memory.
    pub memory: usize,
    /// In bytes, rows and slices.
    pub origin: [usize; 3],
    /// The row pitch in bytes. 0 is tightly packed.
    pub pitch: usize,
    /// The slice pitch in rows. 0 is tightly packed.
    pub rows: usize,
}

impl Place {
    pub(super) fn start_of(memory: usize) -> Self {
        Self { memory, ..Self::default() }
    }

    /// The row and slice pitches, as they are passed.
    pub fn pitches(&self, region: [usize; 3]) -> [usize; 2] {
        [self.pitch, self.rows * self.strides(region)[0]]
    }

    /// The bytes from one row to the next, and from one slice to the next.
    pub fn strides(&self, [width, height, _]: [usize; 3]) -> [usize; 2] {
        let row = if self.pitch == 0 { width } else { self.pitch };
        [row, row * if self.rows == 0 { height } else { self.rows }]
    }
}

/// One call that enqueues a command, or in which the host waits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Command {
    /// What it does. An unmap ends the oldest mapping of its buffer.
    pub operation: Operation,
    /// On which queue.
    pub queue: usize,
    /// Its source.
    pub from: Option<Place>,
    /// Its destination, or what it maps or gives a hint about.
    pub to: Option<Place>,
    /// In bytes, rows and slices.
    pub region: [usize; 3],
    /// The bytes of a fill's pattern, or of the seed of a kernel's values.
    pub pattern: usize,
    /// The flags of a map, a prefetch, an advice or a barrier. A kernel is slow unless it has one,
    /// a release that has one does not wait for the commands that use its memory, an enqueued
    /// allocation that has one has properties, and such an update names only what changes.
    pub flags: u32,
    /// Whether the call is to block.
    pub blocking: bool,
    /// The graph that it is appended to, submits or updates.
    pub graph: Option<usize>,
    /// What it launches, if it computes or updates.
    pub launch: Launch,
    /// The earlier commands whose events or sync points it waits for, or the one that it updates.
    pub waits: Vec<usize>,
    /// Whether it asks for an event, even if nothing waits for it.
    pub event: bool,
    /// The `ur_execution_info_t` of each callback that is set on its event.
    pub callbacks: Vec<u32>,
}

impl Command {
    /// The least command of its kind, with no memory yet.
    pub(super) fn new(operation: Operation) -> Self {
        Self {
            operation,
            queue: 0,
            from: None,
            to: None,
            region: [1; 3],
            pattern: 1,
            flags: 0,
            blocking: false,
            graph: None,
            launch: Launch::default(),
            waits: Vec::new(),
            event: false,
            callbacks: Vec::new(),
        }
    }

    /// Whether it is a kernel that takes its time before it writes.
    pub fn is_slow(&self) -> bool {
        self.operation == Operation::Kernel && self.flags == 0
    }

    /// Its source and its destination, where it has them.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.from.iter().chain(&self.to)
    }

    pub(super) fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        self.from.iter_mut().chain(&mut self.to)
    }

    /// Whether it names `memory`.
    pub fn uses(&self, memory: usize) -> bool {
        self.places().any(|place| place.memory == memory)
    }
}

impl Sequence {
    /// The size of a memory in bytes, rows and slices. Only an image has more than one row.
    pub fn extent(&self, memory: usize) -> [usize; 3] {
        let Memory { storage, spare, .. } = self.memories[memory];
        let mut extent = [0; 3];
        for command in &self.commands {
            for place in command.places().filter(|place| place.memory == memory) {
                let reach = reach(command, place, storage);
                extent = [0, 1, 2].map(|axis| extent[axis].max(reach[axis]));
            }
        }
        let dimensions =
            if let Storage::Image { dimensions, .. } = storage { dimensions } else { 1 };
        let units = [storage.pixel(), 1, 1];
        [0, 1, 2].map(|axis| match axis < dimensions {
            true => (extent[axis] + spare * units[axis]).max(units[axis]),
            false => 1,
        })
    }

    /// The bytes of a memory, or of a sub-buffer's parent.
    pub fn size(&self, memory: usize) -> usize {
        let [before, after] = self.memories[memory].storage.margins();
        before + self.extent(memory).iter().product::<usize>() + after
    }

    /// Whether the command at `index` has to give an event, or a sync point.
    pub fn signals(&self, index: usize) -> bool {
        let command = &self.commands[index];
        let awaited = self.commands.iter().any(|later| later.waits.contains(&index));
        command.event
            || awaited
            || !command.callbacks.is_empty()
            || command.operation == Operation::Timestamp
    }

    /// The position of the slow command that later commands or its own callbacks race, if any.
    pub fn slow_command(&self) -> Option<usize> {
        let (_, racers) = self.commands.split_last()?;
        let races = |command: &Command| self.mode == Mode::Direct || !command.callbacks.is_empty();
        racers.iter().position(|command| command.is_slow() && races(command))
    }

    /// Whether the commands of `queue` can give events.
    pub fn has_events(&self, queue: usize) -> bool {
        self.queues[queue] & QUEUE_FLAG_DISCARD_EVENTS == 0
    }

    /// Whether the events of `queue` have times.
    pub fn is_profiled(&self, queue: usize) -> bool {
        self.queues[queue] & QUEUE_FLAG_PROFILING_ENABLE != 0
    }

    /// Whether a queue keeps the order of its commands by itself.
    pub fn is_in_order(&self, queue: usize) -> bool {
        self.queues[queue] & QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    /// The map that the unmap at `index` ends.
    pub fn map_of(&self, index: usize) -> Option<usize> {
        let memory = self.commands[index].to?.memory;
        let earlier = |operation| {
            let is_it = move |at: &usize| {
                self.commands[*at].operation == operation && self.commands[*at].uses(memory)
            };
            (0..index).filter(is_it)
        };
        earlier(Operation::Map).nth(earlier(Operation::Unmap).count())
    }

    pub(super) fn storage(&self, place: &Place) -> Storage {
        self.memories[place.memory].storage
    }
}

/// How much memory `command` needs at `place`. It is given whole rows and slices, since UR
/// bounds a 2D command by its pitch times its height.
fn reach(command: &Command, place: &Place, storage: Storage) -> [usize; 3] {
    let [x, y, z] = [0, 1, 2].map(|axis| place.origin[axis] + command.region[axis]);
    let [row, slice] = place.strides(command.region);
    match (storage, command.operation.shape()) {
        (Storage::Image { .. }, _) | (_, Shape::Flat) => [x, y, z],
        (_, Shape::Rect) => [(z * slice).max(y * row), 1, 1],
        (_, Shape::Rows | Shape::Pixels) => [place.origin[0] + z * slice, 1, 1],
    }
}
