//! Claims about queues, events and what can be enqueued.

use super::read_back::{each, expect_to_move_data};
use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::log::{Argument, Call, Data, OUT};
use ur_conform_adapters::ur::objects::{BUFFER, DEVICE_QUEUE_FLAGS};
use ur_conform_adapters::ur::{UrError, Usm};
use ur_conform_adapters::{Handle, Missing, call, fields};
use ur_conform_expectations::constants::*;

const ON_DEVICE: u32 = QUEUE_FLAG_ON_DEVICE | QUEUE_FLAG_ON_DEVICE_DEFAULT;
/// The two properties of a queue on the host, and then its hints, which a driver may ignore.
const HOST_FLAGS: [(u32, &str); 8] = [
    (QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE, "OUT_OF_ORDER_EXEC_MODE_ENABLE"),
    (QUEUE_FLAG_PROFILING_ENABLE, "PROFILING_ENABLE"),
    (QUEUE_FLAG_PRIORITY_LOW, "PRIORITY_LOW"),
    (QUEUE_FLAG_PRIORITY_HIGH, "PRIORITY_HIGH"),
    (QUEUE_FLAG_SUBMISSION_BATCHED, "SUBMISSION_BATCHED"),
    (QUEUE_FLAG_SUBMISSION_IMMEDIATE, "SUBMISSION_IMMEDIATE"),
    (QUEUE_FLAG_USE_DEFAULT_STREAM, "USE_DEFAULT_STREAM"),
    (QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM, "SYNC_WITH_DEFAULT_STREAM"),
];

pub(super) const TESTS: &[DeviceTest] = &[
    claim(
        "queue_flags_are_accepted",
        "a queue can be made with each flag in QUEUE_PROPERTIES and QUEUE_ON_HOST_PROPERTIES, and moves data",
        &["QUEUE_PROPERTIES", "QUEUE_ON_HOST_PROPERTIES"],
        &["context"],
        flags_are_accepted,
    )
    .checking_results(),
    DeviceTest {
        on_sub_devices: false,
        ..claim(
            "unlisted_queue_flags",
            "a queue with a flag that the device does not list is refused or moves data, and a property that works is listed",
            &["QUEUE_PROPERTIES", "QUEUE_ON_HOST_PROPERTIES"],
            &["context", "command_queue", "buffer", "event"],
            unlisted_flags,
        )
        .checking_results()
    },
    DeviceTest {
        on_sub_devices: false,
        ..claim(
            "queues_take_blocking_calls",
            "a blocking write and read move data on a queue with any flag that the device accepts",
            &[],
            &["context", "command_queue", "buffer", "event"],
            blocking_calls,
        )
        .checking_results()
    },
    claim(
        "idle_queue_is_empty",
        "a queue that was given nothing to do says so, however often QUEUE_INFO_EMPTY is asked",
        &[],
        &["context", "command_queue", "event"],
        idle_queue_is_empty,
    ),
    claim(
        "device_queue_is_made",
        "a device with QUEUE_ON_DEVICE_PROPERTIES makes a queue on the device",
        &["QUEUE_ON_DEVICE_PROPERTIES"],
        &["context", "command_queue"],
        |trial| {
            trial.queue(trial.claimed()?, DEVICE_QUEUE_FLAGS)?;
            Ok(())
        },
    ),
    claim(
        "commands_are_profiled",
        "a device whose QUEUE_PROPERTIES have PROFILING_ENABLE tells when a command ended",
        &["QUEUE_PROPERTIES"],
        &["context", "buffer", "event"],
        |trial| {
            if trial.require("QUEUE_PROPERTIES")? as u32 & QUEUE_FLAG_PROFILING_ENABLE == 0 {
                return Err(Stop::unsupported("QUEUE_PROPERTIES lack PROFILING_ENABLE"));
            }
            let queue = trial.queue(trial.shared_context()?, QUEUE_FLAG_PROFILING_ENABLE)?;
            has_end_time(
                trial,
                trial.write(queue, trial.fixtures.get(&BUFFER)?, &Data::filled(0x5a, 256))?,
            )
        },
    ),
    claim(
        "timestamps_are_recorded",
        "a device with TIMESTAMP_RECORDING_SUPPORT_EXP records a time on a queue without profiling",
        &["TIMESTAMP_RECORDING_SUPPORT_EXP"],
        &["context", "command_queue"],
        |trial| {
            let queue = recording_queue(trial)?;
            // SAFETY: the queue is live.
            let event = unsafe { trial.complete(queue, call!(urEnqueueTimestampRecordingExp {})) }?;
            has_end_time(trial, event)
        },
    ),
    claim(
        "reusable_event_is_made",
        "a device with REUSABLE_EVENTS_SUPPORT_EXP makes an event that belongs to no command",
        &["REUSABLE_EVENTS_SUPPORT_EXP"],
        &["context"],
        |trial| Ok(reusable_event(trial, trial.claimed()?, 0).map(drop)?),
    ),
    claim(
        "profiled_event_is_made",
        "a device with PER_EVENT_PROFILING_SUPPORT_EXP makes an event that is profiled by itself",
        &["PER_EVENT_PROFILING_SUPPORT_EXP", "REUSABLE_EVENTS_SUPPORT_EXP"],
        &["context"],
        |trial| {
            // Only a reusable event can be asked to be profiled.
            trial.require(trial.inputs[1])?;
            reusable_event(trial, trial.claimed()?, EXP_EVENT_FLAG_ENABLE_PROFILING)?;
            Ok(())
        },
    ),
    claim(
        "device_waits",
        "on a device with DEVICE_WAIT_SUPPORT_EXP, a wait for the whole device ends after its commands",
        &["DEVICE_WAIT_SUPPORT_EXP"],
        &["context"],
        device_waits,
    )
    .checking_results(),
    claim(
        "host_task_runs",
        "a device with ENQUEUE_HOST_TASK_SUPPORT_EXP calls a host function from a queue",
        &["ENQUEUE_HOST_TASK_SUPPORT_EXP"],
        &["context", "command_queue"],
        |trial| {
            let (queue, counter) = queue_and_counter(trial)?;
            let task = call!(urEnqueueHostTaskExp {
                hQueue: queue,
                pfnHostTask: Argument::Counter(1),
                data: counter
            });
            // SAFETY: the queue is live, and the counter is kept.
            unsafe { trial.call(task) }?;
            trial.finish(queue)?;
            was_called(trial, "urEnqueueHostTaskExp", counter)
        },
    ),
    claim(
        "native_command_runs",
        "a device with ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP calls the function that enqueues one",
        &["ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP"],
        &["context", "command_queue"],
        |trial| {
            let (queue, counter) = queue_and_counter(trial)?;
            let command = call!(urEnqueueNativeCommandExp {
                pfnNativeEnqueue: Argument::Counter(2),
                data: counter
            });
            // SAFETY: the counter is kept.
            unsafe { trial.complete(queue, command) }?;
            was_called(trial, "urEnqueueNativeCommandExp", counter)
        },
    ),
];

fn flags_are_accepted(trial: &Trial<'_>) -> Result<(), Stop> {
    let listed = (trial.flags(trial.inputs[0])? | trial.flags(trial.inputs[1])?) & !ON_DEVICE;
    if listed == 0 {
        return Err(Stop::unsupported("the device lists no flag for a queue on the host"));
    }
    let context = trial.shared_context()?;
    each(trial, (0..u32::BITS).map(|bit| 1 << bit).filter(|flag| listed & flag != 0), |flag| {
        let tried =
            |stop: Stop| stop.trying(format!("the flag was {flag:#x}, of the listed {listed:#x}"));
        let queue = trial.queue(context, flag).map_err(|fault| tried(fault.into()))?;
        expect_to_move_data(trial, queue).map_err(tried)
    })
}

fn unlisted_flags(trial: &Trial<'_>) -> Result<(), Stop> {
    let (listed, context) =
        (trial.flags(trial.inputs[0])? | trial.flags(trial.inputs[1])?, trial.shared_context()?);
    each(trial, HOST_FLAGS.into_iter().filter(|(flag, _)| listed & flag == 0), |(flag, name)| {
        let tried = |stop: Stop| {
            stop.trying(format!("the flag was {name}, which the device does not list"))
        };
        let queue = match trial.queue(context, flag) {
            Err(UrError::Returned(..)) => return Ok(()),
            made => made?,
        };
        if flag == QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE {
            // Any order is right in such a queue, so one that is made works.
            trial.note(
                tried(trial.expect_refusal("urQueueCreate", Ok(queue), &[]).unwrap_err())
                    .doubtful(),
            );
        }
        expect_to_move_data(trial, queue).map_err(tried)?;
        if flag == QUEUE_FLAG_PROFILING_ENABLE {
            let event =
                trial.write(queue, trial.fixtures.get(&BUFFER)?, &Data::filled(0x5a, 256))?;
            if let Ok(Some(time @ 1..)) = trial.session.number(event, "PROFILING_INFO_COMMAND_END")
            {
                let function = "urEventGetProfilingInfo";
                trial.note(
                    tried(trial.expect_refusal(function, Ok(time), &[]).unwrap_err()).doubtful(),
                );
            }
        }
        Ok(())
    })
}

fn blocking_calls(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, size) = (trial.shared_context()?, 512);
    each(trial, [(0, "none")].into_iter().chain(HOST_FLAGS), |(flag, name)| {
        let queue = match trial.queue(context, flag) {
            Err(UrError::Returned(..)) if flag != 0 => return Ok(()),
            made => made?,
        };
        let round_trip = || {
            let (buffer, data) = (trial.buffer(context, size)?, Data::noise(flag, size));
            let (from, to) = (trial.host_with(&data), trial.host(size));
            let write = call!(urEnqueueMemBufferWrite { blockingWrite: true, pSrc: from });
            let read = call!(urEnqueueMemBufferRead { blockingRead: true, pDst: to });
            let on_buffer =
                |call: Call| call.with("hQueue", queue).with("hBuffer", buffer).with("size", size);
            // SAFETY: each memory is of this size.
            unsafe { trial.call(on_buffer(write)) }?;
            // A blocking write need only be done with its source, and the queue may keep no order.
            trial.finish(queue)?;
            // SAFETY: as above.
            unsafe { trial.call(on_buffer(read)) }?;
            trial.expect_memory("urEnqueueMemBufferRead", to, &data)
        };
        round_trip().map_err(|stop| stop.trying(format!("the queue's flag was {name}")))
    })
}

fn device_waits(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, function) = (trial.claimed()?, "urDeviceWaitExp");
    // SAFETY: the device is live.
    let wait = || unsafe { trial.call(Call::on(function, trial.device())) };
    wait()?;
    if !trial.has_usm(Usm::Host)? {
        return Ok(());
    }
    // It is long enough to be under way still, if the wait waits for nothing.
    let (size, queue) = (8 << 20, trial.queue(context, 0)?);
    let (memory, pattern) = (trial.usm(context, Usm::Host, size)?, &[0x5a; 4][..]);
    let end = Handle(memory.0 + size - 64);
    trial.store(end, &Data::filled(0, 64));
    // SAFETY: the allocation is of this size, and the queue is finished before it is freed.
    unsafe {
        trial.call(call!(urEnqueueUSMFill {
            hQueue: queue,
            pMem: memory,
            patternSize: 4,
            pPattern: pattern,
            size
        }))?;
    }
    trial.flush(queue)?;
    let seen = wait()
        .map_err(Stop::from)
        .and_then(|_| trial.expect_memory(function, end, &Data::filled(0x5a, 64)));
    trial.finish(queue)?;
    seen
}

// An adapter may put work of its own into a queue, such as a marker by which to find out whether
// it is empty. So a "no" is only implausible, and comes and goes with a race.
fn idle_queue_is_empty(trial: &Trial<'_>) -> Result<(), Stop> {
    let queue = trial.queue(trial.shared_context()?, 0)?;
    for _ in 0..100 {
        match trial.session.number(queue, "QUEUE_INFO_EMPTY")? {
            None => {
                return Err(Stop::unsupported("the queue does not answer QUEUE_INFO_EMPTY"));
            }
            Some(empty) => {
                trial.expect_output("urQueueGetInfo", empty, 1..=1).map_err(Stop::doubtful)?
            }
        }
    }
    Ok(())
}

/// A queue for timestamps. An adapter may keep their events for reuse in the context, so it has
/// a context of its own, and what they leave behind is never blamed on another test.
pub(super) fn recording_queue(trial: &Trial<'_>) -> Result<Handle, Stop> {
    trial.require(trial.inputs[0])?;
    Ok(trial.queue(trial.context()?, 0)?)
}

/// The time itself is left to the rules, and to the tests of clocks.
fn has_end_time(trial: &Trial<'_>, event: Handle) -> Result<(), Stop> {
    match trial.session.number(event, "PROFILING_INFO_COMMAND_END") {
        Ok(Some(_)) => Ok(()),
        // UR makes each time optional, even where there is profiling.
        Ok(None) => {
            Err(Stop::mismatch("urEventGetProfilingInfo", "SUCCESS", "UNSUPPORTED_ENUMERATION")
                .doubtful())
        }
        Err(Missing::Blocked { error, .. }) => Err(Missing::Failed(error).into()),
        Err(missing) => Err(missing.into()),
    }
}

pub(super) fn reusable_event(
    trial: &Trial<'_>,
    context: Handle,
    flags: u32,
) -> Result<Handle, UrError> {
    let create = call!(urEventCreateExp {
        hContext: context,
        hDevice: trial.device(),
        pEventDesc: fields! { flags },
        phEvent: OUT
    });
    // SAFETY: the context is live.
    unsafe { trial.make(create, "urEventRelease") }
}

/// The counter is kept for good, since a faulty driver may call back at any later time.
fn queue_and_counter(trial: &Trial<'_>) -> Result<(Handle, Handle), Stop> {
    let (queue, counter) = (trial.queue(trial.claimed()?, 0)?, trial.host(4));
    trial.keep_host_memory();
    Ok((queue, counter))
}

fn was_called(trial: &Trial<'_>, function: &str, counter: Handle) -> Result<(), Stop> {
    let uncalled = |_| Stop::mismatch(function, "a call of the function given", "NOT_CALLED");
    trial.expect_number(function, counter, 4, 1..=u64::MAX).map_err(uncalled)
}
