//! The steps that this family's tests share.

use super::{Stop, Trial};
use crate::model::{Basis, Reply};
use ur_conform_adapters::log::{Call, Data, OUT};
use ur_conform_adapters::ur::kernels::Format;
use ur_conform_adapters::ur::{Arg, Range, UrError};
use ur_conform_adapters::{CallError, Handle, Missing, Target, call};
use ur_conform_expectations::ResultCode;
use ur_conform_expectations::constants::*;

/// The bytes of each buffer and allocation.
pub(super) const SIZE: usize = 16 << 10;
/// The word that a slow kernel fills its memory with.
pub(super) const LATE: u32 = 0x0505_0505;
/// The kernel of the smallest module, for the tests that need a program of their own. It writes 1.
pub(super) const SMALLEST: &str = "specialized";
/// The objects that a test needs to write to a buffer.
pub(super) const WITH_BUFFER: &[&str] = &["context", "command_queue", "buffer", "event"];

/// Has a finding rest on `clause`, which states UR's rule with its source first.
pub(super) fn by(clause: &'static str) -> impl Fn(Stop) -> Stop {
    move |stop| stop.resting_on(Basis::Clause(clause.into()))
}

/// `fault`, for a function that UR lets an adapter do without.
pub(super) fn optional(fault: UrError) -> Stop {
    match fault {
        UrError::Returned(_, ResultCode::UNSUPPORTED_FEATURE) => {
            Stop::unsupported(fault.to_string())
        }
        _ => fault.into(),
    }
}

/// A buffer that holds `data`.
pub(super) fn buffer_with(trial: &Trial<'_>, queue: Handle, data: &Data) -> Result<Handle, Stop> {
    let buffer = trial.buffer(trial.shared_context()?, data.size())?;
    trial.write(queue, buffer, data)?;
    Ok(buffer)
}

/// The command that reads `size` bytes of `buffer`, and where to.
pub(super) fn read(trial: &Trial<'_>, buffer: Handle, size: usize) -> (Call, Handle) {
    let copy = trial.host(size);
    (call!(urEnqueueMemBufferRead { hBuffer: buffer, size, pDst: copy }), copy)
}

/// Holds the start of `buffer` to `data`, and blames `function` for a difference.
pub(super) fn expect_buffer(
    trial: &Trial<'_>,
    function: &str,
    [queue, buffer]: [Handle; 2],
    data: &Data,
) -> Result<(), Stop> {
    let (read, copy) = read(trial, buffer, data.size());
    // SAFETY: the copy is of this size, and UR refuses a size that the buffer lacks.
    unsafe { trial.complete(queue, read) }?;
    trial.expect_memory(function, copy, data)
}

/// Holds the answer to `query` about `target`, which is one number or enum, to `expected`.
pub(super) fn expect_answer(
    trial: &Trial<'_>,
    function: &str,
    target: impl Into<Target>,
    query: &str,
    expected: u32,
) -> Result<(), Stop> {
    let Some(answer) = trial.session.number(target, query)? else { return Ok(()) };
    (trial.expect_output(function, answer, expected.into()..=expected.into()))
        .map_err(|stop| stop.trying(format!("the answer is to {query}")))
}

/// Gives `queue` the `command`, and gives its event without waiting.
///
/// # Safety
///
/// The command's other arguments are valid, and it has no other output.
pub(super) unsafe fn enqueue(
    trial: &Trial<'_>,
    queue: Handle,
    command: Call,
) -> Result<Handle, UrError> {
    // SAFETY: the caller's promise.
    unsafe { trial.make(command.with("hQueue", queue).with("phEvent", OUT), "urEventRelease") }
}

/// Has `queue` fill `SIZE` bytes of `memory` with `LATE`, but only after some milliseconds of
/// work, so that the host's next steps find the command in flight. Gives its event.
pub(super) fn fill_late(trial: &Trial<'_>, queue: Handle, memory: Arg) -> Result<Handle, Stop> {
    // One work-item of a GPU is over ten times as slow as a processor's core.
    let rounds: u32 =
        if trial.says("TYPE")? == Some(DEVICE_TYPE_CPU.into()) { 1 << 22 } else { 1 << 19 };
    let args = [memory, (SIZE as u32 / 4).into(), LATE.into(), rounds.into()];
    let launch = trial.launch_call(trial.kernel_named("late_fill")?, Range::items(1), &args)?;
    // SAFETY: these are the kernel's arguments, and the callers' memory is of that size.
    Ok(unsafe { enqueue(trial, queue, launch) }?)
}

/// Keeps `queue` busy for some milliseconds, if the device can be given a kernel.
pub(super) fn delay(trial: &Trial<'_>, queue: Handle) -> Result<(), Stop> {
    match fill_late(trial, queue, Arg::Buffer(trial.buffer(trial.shared_context()?, SIZE)?)) {
        Ok(_) | Err(Stop::Missing(Missing::Unsupported(_), _)) => Ok(()),
        Err(stop) => Err(stop),
    }
}

/// `SIZE` bytes of the `uint32_t` `value`.
pub(super) fn words_of(value: u32) -> Data {
    Data::Repeated { pattern: value.to_ne_bytes().into(), size: SIZE }
}

/// Runs `kernel`, which is a `SMALLEST`, and blames `function` unless it does its work.
pub(super) fn expect_to_run(trial: &Trial<'_>, function: &str, kernel: Handle) -> Result<(), Stop> {
    let queue = trial.queue(trial.shared_context()?, 0)?;
    let out = buffer_with(trial, queue, &Data::words([0]))?;
    // SAFETY: the kernel writes one word.
    unsafe { trial.launch(queue, kernel, Range::items(1), &[Arg::Buffer(out)]) }?;
    expect_buffer(trial, function, [queue, out], &Data::words([1]))
}

/// A program that has `kernel`, and is not built yet.
pub(super) fn unbuilt(trial: &Trial<'_>, kernel: &str) -> Result<Handle, Stop> {
    Ok(trial.program(trial.shared_context()?, &trial.fixtures.code(kernel)?)?)
}

/// A program whose code, in `format`, is a few lines of English.
pub(super) fn program_of_text(
    trial: &Trial<'_>,
    context: Handle,
    format: Format,
) -> Result<Handle, UrError> {
    let text = [&b"This is not a program. ".repeat(11)[..], &[0; 3]].concat();
    // SAFETY: the callers hold the context, and the text is of this size.
    unsafe {
        trial.make(
            trial.program_call(context, format, text[..].into(), text.len()),
            "urProgramRelease",
        )
    }
}

/// Does `body`, and releases what it made.
pub(super) fn scoped(
    trial: &Trial<'_>,
    body: impl FnOnce(&Trial<'_>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut result = Ok(());
    let reply = Trial::run(trial.fixtures, trial.inputs, |inner| {
        result = body(inner).inspect_err(|_| inner.keep_host_memory());
        Ok(())
    });
    let Reply::Tested(outcome) = reply else { return result };
    result.and(released(outcome.failed_releases))
}

/// Succeeds if there are no `failures` of releases.
pub(super) fn released(failures: Vec<CallError>) -> Result<(), Stop> {
    failures.into_iter().next().map_or(Ok(()), |error| Err(Missing::Failed(error).into()))
}
