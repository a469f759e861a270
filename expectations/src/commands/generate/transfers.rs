//! Sequences that move data, with every size, offset, pitch and flag varied.

use super::Draw;
use crate::commands::operation::End;
use crate::commands::sequence::GUARD;
use crate::commands::{Command, Mode, Operation, Place, Sequence, Shape, Storage, Usm};
use crate::constants::*;

/// Round a word, a vector, a page, and the sizes at which drivers change their way of copying.
const SIZES: &[usize] = &[1, 2, 3, 4, 7, 16, 17, 63, 256, 1025, 4095, 4096, 4099, 65537, 262_147];
const OFFSETS: &[usize] = &[0, 1, 2, 3, 4, 8, 61, 128, 4093];
const WIDTHS: &[usize] = &[1, 2, 3, 4, 7, 16, 33, 64, 257];
const PATTERNS: &[usize] = &[1, 1, 1, 2, 4, 8, 16, 32, 64, 128];
/// The number of flags of advice, which are the lowest bits.
pub(in crate::commands) const ADVICE: usize =
    USM_ADVICE_FLAG_CLEAR_NON_COHERENT_MEMORY.ilog2() as usize + 1;
const USM: [Storage; 3] =
    [Storage::Usm(Usm::Device), Storage::Usm(Usm::Host), Storage::Usm(Usm::Shared)];

/// The memory that a test is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::commands) enum Focus {
    /// Plain buffers, any USM and any image.
    Any,
    /// The same, with buffers of every kind.
    AnyBuffer,
    /// A buffer that is made as a copy of the host's memory.
    Copied,
    SubBuffer,
    HostPointer,
    HostAllocated,
    /// The same, made as a copy of the host's memory.
    HostAllocatedCopy,
    Usm(Usm),
    /// Images of so many dimensions.
    Image(usize),
}

/// What a test varies beyond the usual. Adapters have separate code for each, or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::commands) enum Twist {
    None,
    /// Nothing: a small, aligned command, for a test that is about something else.
    Plain,
    /// Patterns wider than OpenCL's 128 bytes.
    WidePattern,
    /// A fill of USM with a pattern whose size is no power of 2.
    OddPattern,
    /// A fill of USM at an address that is no multiple of the pattern's size.
    Unaligned,
    /// Padding between the rows of an image's host memory.
    Pitched,
}

/// A memory that is only given its bytes and read back, which every other test relies on.
pub(in crate::commands) fn round_trip(draw: &mut Draw, focus: Focus) -> Sequence {
    let mut sequence = Sequence::on(&[0]);
    let (storage, spare) = match focus {
        Focus::Usm(kind) => (Storage::Usm(kind), draw.number(SIZES)),
        Focus::Image(_) => (image(draw, focus), draw.number(&[2, 3, 16, 21])),
        _ => (buffer(draw, focus), draw.number(SIZES)),
    };
    sequence.allocate(storage, spare);
    sequence
}

/// One command of a kind, or when exploring a few on the same memory.
pub(in crate::commands) fn transfer(
    draw: &mut Draw,
    operation: Operation,
    focus: Focus,
    twist: Twist,
) -> Sequence {
    let mut sequence = Sequence::on(&[0]);
    let ends = memories(draw, &mut sequence, operation, focus, twist);
    let count = if draw.explores { draw.pick(&[2, 3]) } else { 1 };
    let is_hosts = |memory: &usize| sequence.memories[*memory].storage == Storage::Host;
    let fills_host = ends[1].as_ref().is_some_and(is_hosts);
    let mut open_maps = 0;
    for _ in 0..count {
        let mut command = command(draw, &sequence, operation, ends, twist);
        command.blocking = operation.can_block() && draw.flip();
        command.event = draw.flip();
        // Mappings that are open together lie side by side.
        if let Some(to) = command.to.as_mut().filter(|_| open_maps > 0) {
            to.origin[0] += sequence.extent(to.memory)[0];
        }
        // The device gives the region new bytes first, so that a stale copy on the host shows.
        if operation == Operation::Map && open_maps == 0 {
            let from = Some(Place::start_of(sequence.allocate(Storage::BUFFER, GUARD)));
            let (to, region) = (command.to, command.region);
            sequence.push(Command { from, to, region, ..Command::new(Operation::Copy) });
        }
        let is_blocking = command.blocking;
        let index = sequence.push(command);
        if !is_blocking && (fills_host || operation == Operation::Map) {
            sequence.push(Command { waits: vec![index], ..Command::new(Operation::Wait) });
        }
        open_maps += usize::from(operation == Operation::Map);
        if open_maps > 0 && draw.flip() {
            sequence.push(unmap(&sequence.commands[index]));
            open_maps -= 1;
        }
    }
    for _ in 0..open_maps {
        sequence.push(unmap(&sequence.commands[0]));
    }
    sequence
}

/// One command of a kind in a command buffer.
pub(in crate::commands) fn recorded(draw: &mut Draw, operation: Operation) -> Sequence {
    let mut sequence = Sequence::on(&[draw.pick(&[0, QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE])]);
    let ends = memories(draw, &mut sequence, operation, Focus::Any, Twist::None);
    let command = command(draw, &sequence, operation, ends, Twist::None);
    sequence.push(Command { event: draw.flip(), ..command });
    Sequence { mode: Mode::Recorded(draw.pick(&[1, 1, 2])), ..sequence }
}

/// The unmap of the buffer that `map` maps.
pub(super) fn unmap(map: &Command) -> Command {
    let to = map.to.map(|to| Place::start_of(to.memory));
    Command { to, queue: map.queue, ..Command::new(Operation::Unmap) }
}

/// Adds a source and a destination for `operation`, where it has them.
pub(super) fn memories(
    draw: &mut Draw,
    sequence: &mut Sequence,
    operation: Operation,
    focus: Focus,
    twist: Twist,
) -> [Option<usize>; 2] {
    let is_plain = twist == Twist::Plain;
    let usm = if let Focus::Usm(kind) = focus { Storage::Usm(kind) } else { draw.pick(&USM) };
    let mut kinds = operation.ends().map(|end| match end {
        End::Nothing => None,
        End::Buffer if !is_plain => Some(buffer(draw, focus)),
        End::Buffer => Some(Storage::BUFFER),
        End::Global | End::Argument => Some(draw.pick(&[Storage::BUFFER, usm])),
        End::Image => Some(image(draw, focus)),
        End::Usm | End::Pointer => Some(usm),
        End::Host if is_plain => Some(Storage::Host),
        End::Host => Some(draw.pick(&[Storage::Host, Storage::Host, USM[1], USM[2]])),
    });
    let mut within = false;
    match operation {
        Operation::ImageCopy => kinds[1] = kinds[0],
        Operation::UsmCopy | Operation::UsmCopy2d => {
            // Each other kind at each end, and then one allocation at both.
            let way = draw.pick(&[0, 1, 2, 3, 4, 5, 6, 7, 8]);
            kinds[way % 2] = Some([Storage::Host, USM[0], USM[1], USM[2], usm][way / 2]);
            within = way == 8;
        }
        Operation::Copy | Operation::CopyRect => {
            if let Some(end) = draw.pick(&[Some(0), Some(1), None]) {
                kinds[end] = Some(Storage::BUFFER);
            }
        }
        _ => {}
    }
    let mut allocate = |storage| {
        let spare = match storage {
            Storage::Image { .. } => draw.pick(&[1, 2, 5]),
            _ if is_plain => GUARD,
            _ => draw.pick(&[GUARD, GUARD, GUARD + 3, 0]),
        };
        sequence.allocate(storage, spare)
    };
    match within && !is_plain && operation.shape() == Shape::Flat {
        true => [kinds[0].map(allocate); 2],
        false => kinds.map(|kind| kind.map(&mut allocate)),
    }
}

fn buffer(draw: &mut Draw, focus: Focus) -> Storage {
    // The access flags bind only kernels.
    let access = draw.pick(&[MEM_FLAG_READ_WRITE, MEM_FLAG_READ_ONLY, MEM_FLAG_WRITE_ONLY]);
    match focus {
        Focus::AnyBuffer => {
            let focus = draw.pick(&[
                Focus::Any,
                Focus::SubBuffer,
                Focus::HostPointer,
                Focus::HostAllocated,
            ]);
            buffer(draw, focus)
        }
        Focus::SubBuffer => Storage::SubBuffer(draw.pick(&[0, 512, 4096, 12288])),
        Focus::HostPointer => Storage::HostPointer(draw.pick(&[0, 0, 128, 3968])),
        Focus::HostAllocated => Storage::Buffer(access | MEM_FLAG_ALLOC_HOST_POINTER),
        Focus::HostAllocatedCopy => {
            Storage::Buffer(access | MEM_FLAG_ALLOC_HOST_POINTER | MEM_FLAG_ALLOC_COPY_HOST_POINTER)
        }
        Focus::Copied => Storage::Buffer(access | MEM_FLAG_ALLOC_COPY_HOST_POINTER),
        _ => Storage::Buffer(access),
    }
}

fn image(draw: &mut Draw, focus: Focus) -> Storage {
    Storage::Image {
        dimensions: if let Focus::Image(dimensions) = focus {
            dimensions
        } else {
            draw.pick(&[2, 3])
        },
        pixel: draw.pick(&[4, 8, 16]),
        flags: MEM_FLAG_READ_WRITE | draw.pick(&[0, 0, MEM_FLAG_ALLOC_COPY_HOST_POINTER]),
    }
}

/// A command between the memories `ends`, which does not block and waits for nothing.
pub(super) fn command(
    draw: &mut Draw,
    sequence: &Sequence,
    operation: Operation,
    ends: [Option<usize>; 2],
    twist: Twist,
) -> Command {
    let storages = ends.iter().flatten().map(|memory| sequence.memories[*memory].storage);
    let image = storages.clone().find(|storage| matches!(storage, Storage::Image { .. }));
    let dimensions = match (image, operation.shape()) {
        (Some(Storage::Image { dimensions, .. }), _) => dimensions,
        (_, Shape::Rect) => draw.pick(&[2, 3, 3, 3]),
        (_, Shape::Rows) => 2,
        _ => 1,
    };
    let pattern = match twist {
        _ if !operation.fills() => 1,
        Twist::Plain => 4,
        _ if operation == Operation::Kernel => 4,
        Twist::WidePattern => draw.pick(&[256, 512, 1024]),
        Twist::OddPattern => draw.pick(&[3, 6, 12, 20, 129]),
        Twist::Unaligned => draw.pick(&[2, 4, 8, 16, 128]),
        _ => draw.pick(PATTERNS),
    };
    let unit = image.map_or(pattern, Storage::pixel);
    let width = match operation.shape() {
        _ if twist == Twist::Plain || operation == Operation::Kernel => 64,
        Shape::Flat => match draw.number(SIZES) {
            count @ ..=256 => count * unit,
            bytes => bytes.next_multiple_of(unit),
        },
        _ => draw.number(WIDTHS) * unit,
    };
    let height = if dimensions > 1 { draw.number(&[1, 2, 3, 4, 17]) } else { 1 };
    let depth = if dimensions > 2 { draw.number(&[1, 2, 3, 5]) } else { 1 };
    let mut command =
        Command { region: [width, height, depth], pattern, ..Command::new(operation) };
    let layout = Layout { command: &command, dimensions, unit, twist };
    let [from, mut to] = [0, 1].map(|end| {
        draw.end = end;
        let memory = ends[end]?;
        Some(Place { memory, ..layout.place(draw, sequence.memories[memory].storage) })
    });
    draw.end = 0;
    if let (Some(from), Some(to)) = (from, &mut to)
        && from.memory == to.memory
    {
        to.origin[0] += from.origin[0] + width;
    }
    (command.from, command.to, command.flags) = (from, to, flags(draw, operation));
    command
}

fn flags(draw: &mut Draw, operation: Operation) -> u32 {
    match operation {
        Operation::Map => draw.pick(&[
            MAP_FLAG_READ,
            MAP_FLAG_WRITE,
            MAP_FLAG_READ | MAP_FLAG_WRITE,
            MAP_FLAG_WRITE_INVALIDATE_REGION,
        ]),
        Operation::Prefetch => {
            draw.pick(&[USM_MIGRATION_FLAG_HOST_TO_DEVICE, USM_MIGRATION_FLAG_DEVICE_TO_HOST])
        }
        Operation::Advise => 1 << draw.pick(&std::array::from_fn::<_, ADVICE, _>(|bit| bit)),
        Operation::BarrierExt => draw.pick(&[0, EXP_ENQUEUE_EXT_FLAG_LOW_POWER_EVENTS]),
        _ => 0,
    }
}

/// What decides where a command's region may lie.
struct Layout<'a> {
    command: &'a Command,
    dimensions: usize,
    /// The bytes of a pattern or a pixel.
    unit: usize,
    twist: Twist,
}

impl Layout<'_> {
    fn place(&self, draw: &mut Draw, storage: Storage) -> Place {
        let (operation, unit) = (self.command.operation, self.unit);
        let [width, height, depth] = self.command.region;
        let mut place = Place::default();
        if self.twist == Twist::Plain || operation == Operation::Kernel {
            place.pitch = if operation.shape() == Shape::Rows { width } else { 0 };
            return place;
        }
        let [x, y, z] =
            [0, 1, 2].map(|axis| if axis < self.dimensions { draw.number(&[0, 1, 3]) } else { 0 });
        match (storage, operation.shape()) {
            (Storage::Image { .. }, _) => place.origin = [x * unit, y, z],
            (_, Shape::Flat) if self.twist == Twist::Unaligned => {
                place.origin[0] = x * unit + 1 + draw.below(unit - 1)
            }
            (_, Shape::Flat) => place.origin[0] = draw.number(OFFSETS).next_multiple_of(unit),
            (_, Shape::Rows) => {
                place.origin[0] = x * unit;
                place.pitch = width + draw.number(&[0, 1, 3, 16, 61]) * unit;
            }
            (_, Shape::Rect) => {
                let (has_pitch, has_rows) = draw.pick(&[
                    (false, false),
                    (false, true),
                    (true, false),
                    (true, true),
                    (true, true),
                ]);
                let y = if has_rows || z + depth == 1 { y } else { 0 };
                place.origin = [if has_pitch { x } else { 0 }, y, z];
                place.pitch = if has_pitch { x + width + draw.number(&[0, 1, 5, 64]) } else { 0 };
                place.rows = if has_rows { y + height + draw.number(&[0, 1, 2]) } else { 0 };
            }
            (_, Shape::Pixels) => {
                let padding = usize::from(self.twist == Twist::Pitched);
                let is_given = padding > 0 || draw.flip();
                place.origin[0] = x * unit;
                place.pitch =
                    if is_given { width + padding * draw.number(&[1, 3, 16]) * unit } else { 0 };
                if self.dimensions == 3 && is_given && draw.flip() {
                    place.rows = height + padding * draw.number(&[0, 1, 2]);
                }
            }
        }
        place
    }
}
