//! A sequence in words, as a finding shows it.

use super::launch::SHAPES;
use super::{
    BLOCK, Command, Devices, Habit, Launch, Making, Mode, Operation, Place, Program, Sequence,
    Shape, Storage, Usm,
};
use crate::constants::*;
use std::fmt::{self, Display, Formatter};

const QUEUE_FLAGS: &[(u32, &str)] = &[
    (QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE, "OUT_OF_ORDER_EXEC_MODE_ENABLE"),
    (QUEUE_FLAG_PROFILING_ENABLE, "PROFILING_ENABLE"),
    (QUEUE_FLAG_DISCARD_EVENTS, "DISCARD_EVENTS"),
    (QUEUE_FLAG_PRIORITY_LOW, "PRIORITY_LOW"),
    (QUEUE_FLAG_PRIORITY_HIGH, "PRIORITY_HIGH"),
    (QUEUE_FLAG_SUBMISSION_BATCHED, "SUBMISSION_BATCHED"),
    (QUEUE_FLAG_SUBMISSION_IMMEDIATE, "SUBMISSION_IMMEDIATE"),
    (QUEUE_FLAG_USE_DEFAULT_STREAM, "USE_DEFAULT_STREAM"),
    (QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM, "SYNC_WITH_DEFAULT_STREAM"),
    (QUEUE_FLAG_LOW_POWER_EVENTS_EXP, "LOW_POWER_EVENTS"),
];
const MEM_FLAGS: &[(u32, &str)] = &[
    (MEM_FLAG_WRITE_ONLY, "WRITE_ONLY"),
    (MEM_FLAG_READ_ONLY, "READ_ONLY"),
    (MEM_FLAG_ALLOC_HOST_POINTER, "ALLOC_HOST_POINTER"),
    (MEM_FLAG_ALLOC_COPY_HOST_POINTER, "ALLOC_COPY_HOST_POINTER"),
];
const MAP_FLAGS: &[(u32, &str)] = &[
    (MAP_FLAG_READ, "READ"),
    (MAP_FLAG_WRITE, "WRITE"),
    (MAP_FLAG_WRITE_INVALIDATE_REGION, "WRITE_INVALIDATE_REGION"),
];

/// The flags of a queue that a test of their own tries, each with its name.
pub(super) fn queue_flags() -> &'static [(u32, &'static str)] {
    &QUEUE_FLAGS[1..]
}

/// ` (A | B)`, or nothing.
fn named(flags: u32, names: &[(u32, &str)]) -> String {
    let set: Vec<_> = names.iter().filter(|(flag, _)| flags & flag != 0).map(|set| set.1).collect();
    if set.is_empty() { String::new() } else { format!(" ({})", set.join(" | ")) }
}

/// `1 byte`, `4x2 bytes`
fn bytes(sides: &[usize]) -> String {
    let unit = if sides == [1] { "byte" } else { "bytes" };
    format!("{} {unit}", joined(sides.iter().copied(), "x"))
}

fn joined(numbers: impl IntoIterator<Item = usize>, separator: &str) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(separator)
}

/// One line for the objects, and a numbered line for each command.
impl Display for Sequence {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let memories = (0..self.memories.len()).map(|at| format!("m{at} is {}", self.memory(at)));
        let queues = self.queues.iter().enumerate().filter(|(_, flags)| **flags != 0);
        let queues =
            queues.map(|(at, flags)| format!("q{at} has flags{}", named(*flags, QUEUE_FLAGS)));
        let mode = match self.mode {
            Mode::Threads(threads) => Some(format!("{threads} threads each have all this")),
            Mode::Recorded(times) => Some(format!("in a command buffer; submissions: {times}")),
            Mode::SharedQueues(threads) => {
                Some(format!("{threads} threads share the queues, and each has the rest"))
            }
            Mode::Repeated => Some("over and over".into()),
            Mode::Huge => Some(format!("each byte here stands for {BLOCK}")),
            Mode::Direct | Mode::Events => None,
        };
        let sites = (0..self.queues.len()).filter_map(|queue| {
            let place = match (self.devices, self.site(queue)) {
                (Devices::One, _) => return None,
                (Devices::Contexts, site) => format!("in context {site}"),
                (_, 0) => "on the device".into(),
                (Devices::Peers, _) => "on its peer".into(),
                (Devices::SubDevices, site) => format!("on its sub-device {}", site - 1),
            };
            Some(format!("q{queue} is {place}"))
        });
        let in_order = self.graphs.iter().enumerate().filter(|(_, graph)| graph.in_order);
        let graphs = in_order.map(|(at, _)| format!("g{at} is in order"));
        let habits = self.habits.iter().map(|habit| habit.words().into());
        let objects = memories
            .chain(queues)
            .chain(sites)
            .chain(graphs)
            .chain(habits)
            .chain(mode)
            .collect::<Vec<_>>()
            .join("; ");
        f.write_str(if objects.is_empty() { "q0 has no flags" } else { &objects })?;
        for (index, command) in self.commands.iter().enumerate() {
            write!(
                f,
                "\n{}. {}: {}",
                index + 1,
                self.function(index),
                self.arguments(command).join(", ")
            )?;
        }
        Ok(())
    }
}

impl Sequence {
    /// The function that the command at `index` is given with.
    pub fn function(&self, index: usize) -> &'static str {
        use Operation::*;
        let command = &self.commands[index];
        let is_appended = command.is_node() || matches!(self.mode, Mode::Recorded(_));
        let is_bindless =
            command.places().any(|at| self.memories[at.memory].making == Making::Bindless);
        match (command.operation, command.to.map(|to| self.storage(&to))) {
            (Kernel | Compute, _) if is_appended => "urCommandBufferAppendKernelLaunchWithArgsExp",
            (operation, _) if is_appended => operation.appended().unwrap_or(operation.function()),
            _ if is_bindless => "urBindlessImagesImageCopyExp",
            (Allocate, Some(Storage::Usm(kind))) => kind.function(),
            (Allocate, _) => "urMemBufferCreate",
            (Release, Some(Storage::BUFFER)) => "urMemRelease",
            (EnqueuedAllocate, Some(Storage::Usm(Usm::Host))) => "urEnqueueUSMHostAllocExp",
            (EnqueuedAllocate, Some(Storage::Usm(Usm::Shared))) => "urEnqueueUSMSharedAllocExp",
            (operation, _) => operation.function(),
        }
    }

    fn memory(&self, memory: usize) -> String {
        let [width, height, depth] = self.extent(memory);
        let making = match self.memories[memory].making {
            Making::Plain => String::new(),
            Making::Access(flags) => named(flags, MEM_FLAGS),
            Making::Pooled => " from a pool".into(),
            Making::Bindless => " (bindless)".into(),
        };
        let kind = match self.memories[memory].storage {
            Storage::Host => "host memory".into(),
            Storage::Usm(Usm::Host) => "host USM".into(),
            Storage::Usm(Usm::Device) => "device USM".into(),
            Storage::Usm(Usm::Shared) => "shared USM".into(),
            Storage::Buffer(flags) => format!("a buffer{}", named(flags, MEM_FLAGS)),
            Storage::HostPointer(skew) => {
                format!("a buffer (USE_HOST_POINTER, at a page + {skew})")
            }
            Storage::SubBuffer(origin) => format!("a sub-buffer at {origin}"),
            Storage::Image { dimensions, pixel, flags } => {
                let size = joined([width / pixel, height, depth].into_iter().take(dimensions), "x");
                return format!(
                    "an image{}{making} of {size} {pixel}-byte pixels",
                    named(flags, MEM_FLAGS)
                );
            }
        };
        format!("{kind}{making} of {}", bytes(&[width]))
    }

    fn arguments(&self, command: &Command) -> Vec<String> {
        let operation = command.operation;
        let axes = match operation.shape() {
            Shape::Flat => 1,
            Shape::Rows => 2,
            Shape::Rect | Shape::Pixels => 3,
        };
        let size = bytes(&command.region[..axes]);
        let moved = match (command.from, command.to) {
            (_, None) => None,
            (_, Some(to)) if operation == Operation::Unmap || !command.leaves_data() => {
                Some(format!("m{}", to.memory))
            }
            (None, Some(to)) => Some(format!("{size} at {}", self.place(command, to))),
            (Some(from), Some(to)) => {
                let [from, to] = [from, to].map(|place| self.place(command, place));
                Some(format!("{size} from {from} to {to}"))
            }
        };
        let detail = match operation {
            Operation::Kernel => command.is_slow().then(|| "slowly".into()),
            Operation::Release => (command.flags != 0).then(|| "at once".into()),
            _ if operation.computes() => Some(command.launch.to_string()),
            Operation::Map => Some(format!("flags{}", named(command.flags, MAP_FLAGS))),
            _ if operation.fills() => Some(format!("{}-byte pattern", command.pattern)),
            _ => (command.flags != 0).then(|| format!("flags {:#x}", command.flags)),
        };
        let waits = joined(command.waits.iter().map(|wait| wait + 1), " and ");
        let has_queue = command.is_enqueued()
            || matches!(operation, Operation::Finish | Operation::ReleaseQueue);
        let verb = match (operation, command.flags) {
            (Operation::Update, 0) => "updates each argument of",
            (Operation::Update, _) => "updates what differs from",
            _ => "waits for",
        };
        let words = [
            has_queue.then(|| format!("q{}", command.queue)),
            command.graph.map(|graph| format!("g{graph}")),
            moved,
            detail,
            command.blocking.then(|| "blocking".into()),
            (!waits.is_empty()).then(|| format!("{verb} {waits}")),
            command.event.then(|| "with an event".into()),
        ];
        let callbacks = command.callbacks.iter().map(|status| match *status {
            EXECUTION_INFO_SUBMITTED => "callback at SUBMITTED".into(),
            EXECUTION_INFO_RUNNING => "callback at RUNNING".into(),
            _ => "callback at COMPLETE".into(),
        });
        words.into_iter().flatten().chain(callbacks).collect()
    }

    fn place(&self, command: &Command, place: Place) -> String {
        let Place { memory, origin: [x, y, z], .. } = place;
        let [row, slice] = place.pitches(command.region);
        match (self.storage(&place), command.operation.shape()) {
            (Storage::Image { .. }, _) => format!("m{memory}[{x},{y},{z}]"),
            (_, Shape::Flat) => format!("m{memory}[{x}]"),
            (_, Shape::Rows) => format!("m{memory}[{x}] (pitch {row})"),
            (_, Shape::Rect) => format!("m{memory}[{x},{y},{z}] (pitches {row} and {slice})"),
            (_, Shape::Pixels) => format!("m{memory}[{x}] (pitches {row} and {slice})"),
        }
    }
}

impl Habit {
    fn words(self) -> &'static str {
        match self {
            Self::ReleasesEvents => "each event is released once no later call names it",
            Self::ReleasesKernels => "each kernel is released once it is launched",
            Self::ChecksTypes => "each event is asked for its type",
            Self::ChecksStatus => "each event is asked for its status",
            Self::ChecksTimes => "each event is asked for its times",
            Self::AsksForGroups => "the driver is asked to suggest work-groups",
            Self::ReadsWriteMaps => "a mapping for writing is read too",
            Self::TiesNodes => "a submission's wait list and event are its commands' own",
            Self::ReusesSources => "the source of each copied buffer is overwritten",
            Self::NewThreads => "each call is made by a new thread",
        }
    }
}

impl Display for Launch {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (global, local) = SHAPES[self.shape];
        let program = match self.program {
            Program::Built => "",
            Program::Linked => " of a linked program",
            Program::Reloaded => " of a reloaded program",
        };
        write!(f, "{}{program} over {} items", self.kernel(), joined(global.iter().copied(), "x"))?;
        if let Some(local) = local {
            write!(f, " in groups of {}", joined(local.into_iter().take(global.len()), "x"))?;
        }
        if self.has_locals() {
            write!(
                f,
                ", local arguments of {} elements",
                joined(self.extra.map(|it| it + 1), "/")
            )?;
        }
        if self.order > 0 {
            write!(f, ", arguments in the order {}", joined(self.positions(), " "))?;
        }
        Ok(())
    }
}
