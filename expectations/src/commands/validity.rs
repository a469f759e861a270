//! Whether one command is a valid call, whose result the specification fixes.

use super::launch::ITEMS;
use super::operation::End;
use super::{Command, Devices, Making, Mode, Operation, Place, Sequence, Shape, Storage, Usm};

/// `Err(why)` unless `holds`.
pub(super) fn require(holds: bool, why: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(why) }
}

/// Checks the arguments of the command at `index`, without regard to the other commands.
pub(super) fn check(sequence: &Sequence, index: usize) -> Result<(), &'static str> {
    let command = &sequence.commands[index];
    let (operation, [width, height, depth]) = (command.operation, command.region);
    require(width * height * depth > 0, "the region is empty")?;
    require(height == 1 || operation.shape() != Shape::Flat, "a flat region has rows")?;
    require(depth == 1 || operation.shape() != Shape::Rows, "a 2D region has slices")?;
    require(depth == 1 || operation.shape() != Shape::Flat, "a flat region has slices")?;
    require(!command.blocking || operation.can_block(), "the command cannot block")?;
    for (end, place) in operation.ends().into_iter().zip([command.from, command.to]) {
        require(takes(end, place.map(|place| sequence.storage(&place))), "wrong kind of memory")?;
    }
    for place in command.places() {
        check_place(sequence, command, place)?;
    }
    match (command.from, command.to) {
        (Some(from), Some(to)) if operation.computes() => {
            check_launch(sequence, command, from, to)?
        }
        (Some(from), Some(to)) => check_copy(sequence, command, from, to)?,
        _ => {}
    }
    if let Some(to) = command.to.filter(|_| operation.fills()) {
        let divides = |bytes: usize| bytes.is_multiple_of(command.pattern);
        let is_allowed = command.pattern.is_power_of_two() || operation == Operation::UsmFill;
        require(is_allowed && command.pattern > 0 && divides(width), "the pattern does not fit")?;
        match operation {
            Operation::Fill => require(divides(to.origin[0]), "a buffer's fill is unaligned")?,
            Operation::UsmFill2d => {
                require(divides(to.origin[0] | to.pitch), "a row is unaligned")?
            }
            Operation::Kernel => {
                require(command.pattern == 4 && to.origin[0] == 0, "a kernel writes whole words")?;
                require(sequence.devices == Devices::One, "the slow command is of one context")?;
            }
            _ => {}
        }
    }
    require(command.waits.iter().all(|wait| *wait < index), "it waits for a later command")?;
    check_graph(sequence, index)?;
    check_events(sequence, index)
}

fn takes(end: End, storage: Option<Storage>) -> bool {
    use Storage::{Buffer, HostPointer, SubBuffer};
    match end {
        End::Nothing => storage.is_none(),
        End::Buffer => matches!(storage, Some(Buffer(_) | HostPointer(_) | SubBuffer(_))),
        End::Image => matches!(storage, Some(Storage::Image { .. })),
        End::Usm => matches!(storage, Some(Storage::Usm(_))),
        End::Host => matches!(storage, Some(Storage::Host | Storage::Usm(Usm::Host | Usm::Shared))),
        End::Pointer => matches!(storage, Some(Storage::Host | Storage::Usm(_))),
        End::Argument => storage.is_some(),
        End::Global => matches!(storage, Some(Storage::BUFFER | Storage::Usm(_))),
    }
}

fn check_place(sequence: &Sequence, command: &Command, place: &Place) -> Result<(), &'static str> {
    let ([x, y, z], [width, height, depth]) = (place.origin, command.region);
    let [row, slice] = place.strides(command.region);
    let packed = place.pitch == 0 && place.rows == 0;
    require(row >= width && slice >= row * height, "rows or slices overlap")?;
    if let Storage::Image { dimensions, pixel, .. } = sequence.storage(place) {
        require(packed && (x | width).is_multiple_of(pixel), "an image has whole pixels")?;
        let beyond = [y + height, z + depth];
        return require(beyond[dimensions - 1..].iter().all(|end| *end == 1), "no such dimension");
    }
    match command.operation.shape() {
        Shape::Flat => require(packed && y + z == 0, "a flat region has a pitch"),
        Shape::Rows => require(place.pitch > 0 && place.rows + y + z == 0, "2D needs one pitch"),
        // Adapters differ on a region that starts in one row or slice and runs into the next.
        Shape::Rect => {
            let one_slice = place.rows == 0 && z + depth == 1;
            require(x + width <= row, "the region wraps round a row")?;
            require(one_slice || (y + height) * row <= slice, "the region wraps round a slice")
        }
        Shape::Pixels => {
            let (dimensions, pixel) = image_of(sequence, command).unwrap_or((1, 1));
            require(y + z == 0 && (x | row).is_multiple_of(pixel), "the host has whole pixels")?;
            require(place.rows == 0 || dimensions == 3, "only a 3D image has a slice pitch")
        }
    }
}

/// The dimensions and the pixel size of the image that `command` uses first.
fn image_of(sequence: &Sequence, command: &Command) -> Option<(usize, usize)> {
    command.places().find_map(|place| format(sequence.storage(place)))
}

fn format(storage: Storage) -> Option<(usize, usize)> {
    let Storage::Image { dimensions, pixel, .. } = storage else { return None };
    Some((dimensions, pixel))
}

fn check_launch(
    sequence: &Sequence,
    command: &Command,
    from: Place,
    to: Place,
) -> Result<(), &'static str> {
    let size = command.region[0];
    require(
        command.pattern == 4 && size.is_multiple_of(4) && size <= 4 * ITEMS,
        "an item has one word",
    )?;
    require(from.memory != to.memory || from == to, "the input may overlap the output")?;
    [(from, false), (to, true)].into_iter().try_for_each(|(place, writes)| {
        let is_pointer = matches!(sequence.storage(&place), Storage::Usm(_));
        require(sequence.memories[place.memory].suits_kernel(writes), "a kernel cannot take it")?;
        require(
            place.origin[0] == 0 || is_pointer && place.origin[0].is_multiple_of(4),
            "no such offset",
        )
    })
}

fn check_graph(sequence: &Sequence, index: usize) -> Result<(), &'static str> {
    let (command, earlier) = (&sequence.commands[index], &sequence.commands[..index]);
    let operation = command.operation;
    let is_sibling = |other: &Command| other.is_node() && other.graph == command.graph;
    let mut awaited = command.waits.iter().map(|wait| earlier.get(*wait));
    if command.is_node() || operation == Operation::Update {
        require(
            awaited.all(|other| other.is_some_and(is_sibling)),
            "it names no command of its graph",
        )?;
        require(
            command.queue == 0 && !command.blocking && !command.event,
            "a graph cannot hold it",
        )?;
    } else {
        require(
            awaited.all(|other| other.is_some_and(Command::is_enqueued)),
            "it waits for no event",
        )?;
    }
    let was_submitted =
        earlier.iter().any(|it| it.operation == Operation::Submit && it.graph == command.graph);
    let fits = match (operation, &command.waits[..]) {
        _ if command.graph.is_none() => return Ok(()),
        (Operation::Submit, _) => earlier.iter().any(is_sibling),
        (Operation::Update, &[node]) => {
            let (old, is_usm) = (&earlier[node], |place: &Place| {
                matches!(sequence.storage(place), Storage::Usm(_))
            });
            let dimensions = |of: &Command| super::launch::SHAPES[of.launch.shape].0.len();
            was_submitted
                && old.operation == Operation::Compute
                && (old.launch.signature, old.launch.program)
                    == (command.launch.signature, command.launch.program)
                && dimensions(old) == dimensions(command)
                && old.places().map(is_usm).eq(command.places().map(is_usm))
        }
        _ => {
            operation.appended().is_some()
                || matches!(operation, Operation::Kernel | Operation::Compute)
        }
    };
    require(fits && sequence.devices == Devices::One, "the graph cannot take it")
}

fn check_copy(
    sequence: &Sequence,
    command: &Command,
    from: Place,
    to: Place,
) -> Result<(), &'static str> {
    let ends = [sequence.storage(&from), sequence.storage(&to)];
    // UR copies from one buffer to "another", and says nothing of a copy within one.
    let apart = command.operation == Operation::UsmCopy
        && from.origin[0].abs_diff(to.origin[0]) >= command.region[0];
    require(from.memory != to.memory || apart, "the source may overlap the destination")?;
    require(ends != [Storage::Host; 2], "a copy of USM has no USM")?;
    let alike = command.operation != Operation::ImageCopy || format(ends[0]) == format(ends[1]);
    let [one, other] =
        [from, to].map(|place| sequence.memories[place.memory].making == Making::Bindless);
    require(
        alike && (one == other || command.operation != Operation::ImageCopy),
        "the images differ in kind",
    )
}

fn check_events(sequence: &Sequence, index: usize) -> Result<(), &'static str> {
    let command = &sequence.commands[index];
    let (operation, signals) = (command.operation, sequence.signals(index));
    require(!signals || operation.command_type().is_some(), "the host's wait has no event")?;
    require(
        !signals || command.is_node() || sequence.has_events(command.queue),
        "the queue discards events",
    )?;
    let is_near = |wait: &usize| {
        sequence.site(sequence.commands[*wait].queue) == sequence.site(command.queue)
    };
    let may_cross = operation == Operation::Wait || sequence.devices != Devices::Contexts;
    require(may_cross || command.waits.iter().all(is_near), "an event is of another context")?;
    let recorded = matches!(sequence.mode, Mode::Recorded(_));
    let appendable = operation.appended().is_some() && command.queue == 0 && !command.blocking;
    require(!recorded || appendable, "a command buffer cannot hold it")?;
    let fits = match operation {
        Operation::Wait => !command.waits.is_empty(),
        Operation::Poll => command.waits.len() == 1,
        Operation::Update => true,
        _ if operation.command_type().is_none() => command.waits.is_empty(),
        Operation::Advise => recorded || command.waits.is_empty(),
        _ => true,
    };
    require(fits, "the function takes no such wait list")
}
