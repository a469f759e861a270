//! What a call only reads is the caller's again once the call returns.
//!
//! Each test overwrites such an input at once, while the queue is still busy with earlier work.

use super::steps::*;
use super::{DeviceTest, Stop, Trial, test};
use crate::device_tests::kernels::WITH_KERNELS;
use ur_conform_adapters::log::{self, Data, OUT, Step};
use ur_conform_adapters::ur::kernels::Format;
use ur_conform_adapters::ur::{Arg, Range, Usm};
use ur_conform_adapters::{Handle, call, fields};
use ur_conform_expectations::constants::*;

#[rustfmt::skip]
pub(super) const TESTS: &[DeviceTest] = &[
    test("buffer_fill_copies_its_pattern", "the pattern of a buffer's fill may be overwritten after the call", WITH_BUFFER, buffer_fill)
        .checking_results(),
    test("usm_fill_copies_its_pattern", "the pattern of a fill of USM may be overwritten after the call", WITH_BUFFER, usm_fill)
        .asking(&[Usm::Device.query(), Usm::Shared.query(), Usm::Host.query()]).checking_results(),
    test("blocking_write_is_done_with_its_source", "the source of a blocking write may be overwritten after the call", WITH_BUFFER, blocking_write)
        .checking_results(),
    test("new_buffer_copies_its_source", "the memory that a new buffer copies may be overwritten after the call", WITH_BUFFER, new_buffer)
        .checking_results(),
    test("launch_copies_its_arguments", "a launch's values and sizes may be overwritten after the call", WITH_KERNELS, launch)
        .checking_results(),
    test("command_copies_its_wait_list", "a wait list may be overwritten after the call", WITH_KERNELS, wait_list)
        .checking_results(),
    test("program_copies_its_code", "the code of a program may be overwritten before it is built", WITH_KERNELS, code)
        .checking_results(),
];

/// Adapters pass short patterns by value, and have another way for long ones.
const PATTERNS: [usize; 3] = [1, 4, 128];
const PATTERN: &str = "UR: a fill cannot block, and is the analogue of clEnqueueFillBuffer, whose pattern may be reused on return";

fn overwrite(trial: &Trial<'_>, memory: Handle, size: usize) {
    trial.store(memory, &Data::filled(0, size));
}

/// Has `queue` do `fill` with each size of pattern, and `expect` the result of each.
fn fill_with_each_pattern(
    trial: &Trial<'_>,
    queue: Handle,
    fill: &log::Call,
    expect: impl Fn(&Data) -> Result<(), Stop>,
) -> Result<(), Stop> {
    for size in PATTERNS {
        let pattern = Data::noise(size as u32, size);
        let input = trial.host_with(&pattern);
        delay(trial, queue)?;
        let fill =
            fill.clone().with("pPattern", input).with("patternSize", size).with("size", SIZE);
        // SAFETY: the callers' memory is of this size.
        unsafe { enqueue(trial, queue, fill) }?;
        overwrite(trial, input, size);
        expect(&Data::Repeated { pattern: pattern.bytes(), size: SIZE }).map_err(by(PATTERN))?;
    }
    Ok(())
}

fn buffer_fill(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.shared_context()?;
    let (queue, buffer) = (trial.queue(context, 0)?, trial.buffer(context, SIZE)?);
    let fill = call!(urEnqueueMemBufferFill { hBuffer: buffer });
    fill_with_each_pattern(trial, queue, &fill, |data| {
        expect_buffer(trial, &fill.function, [queue, buffer], data)
    })
}

fn usm_fill(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.shared_context()?;
    let (memory, queue) = (trial.usm(context, trial.any_usm()?, SIZE)?, trial.queue(context, 0)?);
    let (fill, copy) = (call!(urEnqueueUSMFill { pMem: memory }), trial.host(SIZE));
    fill_with_each_pattern(trial, queue, &fill, |data| {
        // SAFETY: both are of this size.
        unsafe {
            trial
                .complete(queue, call!(urEnqueueUSMMemcpy { pDst: copy, pSrc: memory, size: SIZE }))
        }?;
        trial.expect_memory(&fill.function, copy, data)
    })
}

fn blocking_write(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, data) = (trial.shared_context()?, Data::noise(1, SIZE));
    let (queue, buffer, source) =
        (trial.queue(context, 0)?, trial.buffer(context, SIZE)?, trial.host_with(&data));
    delay(trial, queue)?;
    let write = call!(urEnqueueMemBufferWrite {
        hBuffer: buffer,
        blockingWrite: true,
        size: SIZE,
        pSrc: source
    });
    // SAFETY: both are of this size.
    unsafe { enqueue(trial, queue, write) }?;
    overwrite(trial, source, SIZE);
    expect_buffer(trial, "urEnqueueMemBufferWrite", [queue, buffer], &data)
        .map_err(by("UR: urEnqueueMemBufferWrite blocks if blockingWrite is true"))
}

fn new_buffer(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, data) = (trial.shared_context()?, Data::noise(1, SIZE));
    let (queue, source) = (trial.queue(context, 0)?, trial.host_with(&data));
    let create = call!(urMemBufferCreate {
        hContext: context,
        flags: MEM_FLAG_READ_WRITE | MEM_FLAG_ALLOC_COPY_HOST_POINTER,
        size: SIZE,
        pProperties: fields! { pHost: source },
        phBuffer: OUT
    });
    // SAFETY: the source is of this size.
    let buffer = unsafe { trial.make(create, "urMemRelease") }?;
    overwrite(trial, source, SIZE);
    expect_buffer(trial, "urMemBufferCreate", [queue, buffer], &data)
        .map_err(by("UR: with ALLOC_COPY_HOST_POINTER, urMemBufferCreate allocates memory and copies the host's data to it"))
}

fn launch(trial: &Trial<'_>) -> Result<(), Stop> {
    let (queue, count) = (trial.queue(trial.shared_context()?, 0)?, SIZE / 4);
    let (kernel, out) = (trial.kernel_named("count_up")?, buffer_with(trial, queue, &words_of(0))?);
    // The validation of some releases reads three sizes, whatever the dimensions.
    let size_of = |items: usize| Data::Bytes([items, 1, 1].map(usize::to_ne_bytes).concat());
    let (first, items) = (trial.host_with(&Data::words([5])), trial.host_with(&size_of(count)));
    delay(trial, queue)?;
    let args = [Arg::Buffer(out), (count as u32).into(), Arg::ValueAt(first, 4), 3_u32.into()];
    let launch =
        trial.launch_call(kernel, Range::items(count), &args)?.with("pGlobalWorkSize", items);
    let function = launch.function.clone();
    // SAFETY: these are the kernel's arguments, and the buffer has that many words.
    unsafe { enqueue(trial, queue, launch) }?;
    overwrite(trial, first, 4);
    trial.store(items, &size_of(1));
    expect_buffer(trial, &function, [queue, out], &Data::Counting { first: 5, step: 3, size: SIZE })
        .map_err(by("UR: the data of a kernel's argument is copied, and may be reused on return"))
}

fn wait_list(trial: &Trial<'_>) -> Result<(), Stop> {
    log::record(|| Step::Unreproducible("it keeps events' handles in the host's memory".into()));
    let context = trial.shared_context()?;
    let (producer, consumer) = (trial.queue(context, 0)?, trial.queue(context, 0)?);
    let buffer = trial.buffer(context, SIZE)?;
    let done = trial.write(consumer, buffer, &words_of(0))?;
    let ((read, copy), list) = (read(trial, buffer, SIZE), trial.host(size_of::<usize>()));
    let name = |event: Handle| trial.store(list, &Data::Bytes(event.0.to_ne_bytes().into()));
    name(fill_late(trial, producer, Arg::Buffer(buffer))?);
    trial.flush(producer)?;
    // SAFETY: the copy is of the buffer's size, and the list names a live event at all times.
    unsafe {
        enqueue(trial, consumer, read.with("numEventsInWaitList", 1).with("phEventWaitList", list))
    }?;
    name(done);
    trial.finish(consumer)?;
    trial.finish(producer)?;
    (trial.expect_memory("urEnqueueMemBufferRead", copy, &words_of(LATE)))
        .map_err(by("UR: the events of a wait list are complete before the command runs"))
}

fn code(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, code) = (trial.shared_context()?, trial.fixtures.code(SMALLEST)?);
    if code.format() == Format::HostFunctions {
        return Err(Stop::unsupported(
            "the adapter's programs are tables of the caller's functions",
        ));
    }
    let (size, source) = (code.bytes().len(), trial.host_with(&Data::Bytes(code.bytes().into())));
    // SAFETY: the source is of this size.
    let program = unsafe {
        trial.make(
            trial.program_call(context, code.format(), source.into(), size),
            "urProgramRelease",
        )
    }?;
    overwrite(trial, source, size);
    let run = || {
        trial.build(context, program, "")?;
        expect_to_run(trial, "urProgramBuild", trial.kernel(program, SMALLEST)?)
    };
    // OpenCL promises this, and UR does not say.
    run().map_err(Stop::doubtful)
}
