//! The `lifetime` family: objects live as long as they must, come back from native handles, leak
//! nothing, and refuse what their state does not allow.
//!
//! An adapter counts references in the same way for a sub-device, so these are for root devices.

mod contexts;
mod inputs;
mod kernels;
mod last_error;
mod leaks;
mod links;
mod mappings;
mod native_handles;
mod options;
mod programs;
mod refusals;
mod releases;
mod startup;

pub(super) use programs::binary_of_smallest;

use super::toolkit::*;
use ur_conform_expectations::family;

/// The bytes of each buffer and allocation.
const SIZE: usize = 16 << 10;
const WAIT_LIST: &str = "UR: the events of a wait list are complete before the command runs";

pub(super) fn tests() -> Vec<DeviceTest> {
    // A leak stays in the process, and a misuse may harm it, so those tests come last.
    let files = [
        releases::tests(),
        inputs::tests(),
        native_handles::tests(),
        contexts::tests(),
        mappings::tests(),
        options::tests(),
        programs::tests(),
        links::tests(),
        kernels::tests(),
        leaks::tests(),
        refusals::tests(),
        last_error::tests(),
        startup::tests(),
    ];
    in_family(family::LIFETIME, files)
}

/// [`SIZE`] bytes of the `uint32_t` `value`.
fn words_of(value: u32) -> Data {
    Data::Repeated { pattern: value.to_ne_bytes().into(), size: SIZE }
}

/// Holds a read to waiting for a fill that is late on another queue, or else blames `function`.
/// `enqueue` gets the read, less its wait list, and the event of the fill.
fn read_waits(
    trial: &Trial,
    function: &str,
    enqueue: impl Fn(&Trial, Call, Handle) -> Result,
) -> Result {
    trial.race(|trial| {
        let (producer, consumer, copy) =
            (trial.new_queue(0)?, trial.new_queue(0)?, trial.host(SIZE));
        let buffer = Location::from(trial.new_buffer(SIZE)?);
        // A queue's first command may take longer than the delay.
        trial.write(consumer, buffer, &words_of(0))?;
        trial.delay(producer)?;
        // SAFETY: the buffer is of this size.
        let filled =
            unsafe { trial.enqueue(producer, buffer.fill_call(SIZE).with_pattern(&[5; 4])) }?;
        trial.flush(producer)?;
        enqueue(
            trial,
            buffer.read_call(copy, SIZE, false).with(fields!(hQueue = consumer, phEvent = OUT)),
            filled,
        )?;
        trial.observe(&[consumer])?;
        trial.finish(consumer)?;
        trial.finish(producer)?;
        trial.expect_memory(function, copy, &Data::filled(5, SIZE)).citing(WAIT_LIST)
    })
}

/// A program whose code, in `format`, is a few lines of English.
fn program_of_text(trial: &Trial, format: Format) -> Result<Handle> {
    let text = [&b"This is not a program. ".repeat(11)[..], &[0; 3]].concat();
    let create = trial.program_call(trial.shared_context()?, format, text[..].into(), text.len());
    // SAFETY: the context is live, and the text is of this size.
    Ok(unsafe { trial.make(create) }?)
}
