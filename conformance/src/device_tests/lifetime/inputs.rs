//! What a call only reads is the caller's again once the call returns.
//!
//! Each test overwrites such an input at once, while the queue is still busy with earlier work.

use super::{SIZE, read_waits, words_of};
use crate::device_tests::toolkit::*;

pub(super) fn tests() -> Vec<DeviceTest> {
    let test = |name, statement| test(name, statement).uses(WITH_BUFFER).checks_data();
    vec![
        test(
            "buffer_fill_copies_its_pattern",
            "the pattern of a buffer's fill may be overwritten after the call",
        )
        .run(|trial| fill(trial, trial.new_buffer(SIZE)?.into())),
        test(
            "usm_fill_copies_its_pattern",
            "the pattern of a fill of USM may be overwritten after the call",
        )
        .reads(USM_KINDS)
        .run(|trial| fill(trial, trial.new_memory(trial.any_usm()?, SIZE)?)),
        test(
            "blocking_write_is_done_with_its_source",
            "the source of a blocking write may be overwritten after the call",
        )
        .run(blocking_write),
        test(
            "new_buffer_copies_its_source",
            "the memory that a new buffer copies may be overwritten after the call",
        )
        .run(new_buffer),
        test(
            "launch_copies_its_arguments",
            "a launch's values and sizes may be overwritten after the call",
        )
        .uses_kernels()
        .run(launch),
        test("command_copies_its_wait_list", "a wait list may be overwritten after the call")
            .uses_kernels()
            .run(wait_list),
        test(
            "program_copies_its_code",
            "the code of a program may be overwritten before it is built",
        )
        .uses_kernels()
        .run(code),
    ]
}

/// Puts `command` behind a delay, and holds `memory` to `expected` by `clause`. The command gets
/// the address of each of `inputs`, whose second data overwrites its first when the call returns.
///
/// # Safety
///
/// The command is valid, and lacks only its queue and events.
unsafe fn copies_inputs<const N: usize>(
    trial: &Trial,
    inputs: [(Data, Data); N],
    command: impl Fn([Handle; N]) -> Result<Call>,
    (memory, expected): (Location, &Data),
    clause: &'static str,
) -> Result {
    trial.race(|trial| {
        let (queue, addresses) =
            (trial.new_queue(0)?, inputs.each_ref().map(|(input, _)| trial.host_with(input)));
        trial.write(queue, memory, &words_of(0))?;
        trial.delay(queue)?;
        // SAFETY: the caller's promise.
        unsafe { trial.enqueue(queue, command(addresses)?) }?;
        let function = trial.latest_function();
        addresses
            .iter()
            .zip(&inputs)
            .for_each(|(address, (_, later))| trial.store(*address, later));
        trial.observe(&[queue])?;
        trial.expect_contents(&function, queue, memory, expected).citing(clause)
    })
}

fn fill(trial: &Trial, memory: Location) -> Result {
    let clause = "UR: a fill cannot block, and is the analogue of clEnqueueFillBuffer, whose \
        pattern may be reused on return";
    // Adapters pass short patterns by value, and have another way for long ones.
    trial.each([1, 4, 128], |size| {
        let pattern = Data::noise(size as u32, size);
        let expected = Data::Repeated { pattern: pattern.bytes(), size: SIZE };
        let fill = |[input]: [Handle; 1]| {
            Ok(memory.fill_call(SIZE).with(fields!(pPattern = input, patternSize = size)))
        };
        // SAFETY: the memory and the pattern are of these sizes.
        unsafe {
            copies_inputs(
                trial,
                [(pattern, Data::filled(0, size))],
                fill,
                (memory, &expected),
                clause,
            )
        }
    })
}

fn blocking_write(trial: &Trial) -> Result {
    let (buffer, data) = (Location::from(trial.new_buffer(SIZE)?), Data::noise(1, SIZE));
    let write = |[source]: [Handle; 1]| Ok(buffer.write_call(source, SIZE, true));
    let clause = "UR: urEnqueueMemBufferWrite blocks if blockingWrite is true";
    // SAFETY: both ends are of this size.
    unsafe { copies_inputs(trial, [(data.clone(), words_of(0))], write, (buffer, &data), clause) }
}

fn launch(trial: &Trial) -> Result {
    let (kernel, out, count) = (trial.kernel_named("count_up")?, trial.new_buffer(SIZE)?, SIZE / 4);
    // The validation of some releases reads three sizes, whatever the dimensions.
    let sizes = |items: usize| Data::Bytes([items, 1, 1].map(usize::to_ne_bytes).concat());
    let inputs = [(Data::words([FIRST]), Data::words([0])), (sizes(count), sizes(1))];
    let launch = |[first, items]: [Handle; 2]| {
        let args = writing_to(out, &[(count as u32).into(), Arg::ValueAt(first, 4), 1_u32.into()]);
        Ok(trial
            .launch_call(kernel, Range::items(count), &args)?
            .with(fields!(pGlobalWorkSize = items)))
    };
    let clause = "UR: the data of a kernel's argument is copied, and may be reused on return";
    // SAFETY: these are the kernel's arguments, and the buffer has that many words.
    unsafe { copies_inputs(trial, inputs, launch, (out.into(), &counting(count)), clause) }
}

fn new_buffer(trial: &Trial) -> Result {
    let data = Data::noise(1, SIZE);
    let (queue, source) = (trial.new_queue(0)?, trial.host_with(&data));
    let flags = MEM_FLAG_READ_WRITE | MEM_FLAG_ALLOC_COPY_HOST_POINTER;
    // SAFETY: the source is of this size.
    let buffer = unsafe { trial.buffer_from(trial.shared_context()?, flags, SIZE, source) }?;
    trial.store(source, &words_of(0));
    trial.expect_contents("urMemBufferCreate", queue, buffer, &data).citing(
        "UR: with ALLOC_COPY_HOST_POINTER, urMemBufferCreate allocates memory and copies the \
         host's data to it",
    )
}

fn wait_list(trial: &Trial) -> Result {
    unreproducible("it keeps events' handles in the host's memory");
    let (done, list) = (trial.finished_event(trial.new_queue(0)?)?, trial.host(size_of::<usize>()));
    let name = |event: Handle| trial.store(list, &Data::Bytes(event.0.to_ne_bytes().into()));
    read_waits(trial, "urEnqueueMemBufferRead", |trial, read, filled| {
        name(filled);
        // SAFETY: the read is valid, and the list names a live event at all times.
        unsafe { trial.make(read.with(fields!(numEventsInWaitList = 1, phEventWaitList = list))) }?;
        name(done);
        Ok(())
    })
}

fn code(trial: &Trial) -> Result {
    let (context, code) = (trial.shared_context()?, trial.fixtures.code(SMALLEST)?);
    if code.format() == Format::HostFunctions {
        return unsupported("the adapter's programs are tables of the caller's functions");
    }
    let (size, source) = (code.bytes().len(), trial.host_with(&Data::Bytes(code.bytes().into())));
    // SAFETY: the source is of this size.
    let program =
        unsafe { trial.make(trial.program_call(context, code.format(), source.into(), size)) }?;
    trial.store(source, &Data::filled(0, size));
    // OpenCL promises this, and UR does not say.
    let kernel = trial
        .build(context, program, "")
        .and_then(|()| trial.kernel(program, SMALLEST))
        .doubtful()?;
    trial.expect_to_run("urProgramBuild", kernel).doubtful()
}
