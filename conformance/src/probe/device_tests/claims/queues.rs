//! Claims about queues, events and what can be enqueued.

use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::log::{Argument, Call, Data, OUT};
use ur_conform_adapters::ur::objects::{BUFFER, DEVICE_QUEUE_FLAGS};
use ur_conform_adapters::{Handle, Missing, call, record};
use ur_conform_expectations::constants::*;

const ON_DEVICE: u32 = QUEUE_FLAG_ON_DEVICE | QUEUE_FLAG_ON_DEVICE_DEFAULT;

pub(super) const TESTS: &[DeviceTest] = &[
    claim(
        "queue_flags_are_accepted",
        "a queue can be made with each flag in QUEUE_PROPERTIES and QUEUE_ON_HOST_PROPERTIES",
        &["QUEUE_PROPERTIES", "QUEUE_ON_HOST_PROPERTIES"],
        &["context"],
        flags_are_accepted,
    ),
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
            let queue = trial.queue(trial.claimed()?, 0)?;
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
        |trial| reusable_event(trial, 0),
    ),
    claim(
        "profiled_event_is_made",
        "a device with PER_EVENT_PROFILING_SUPPORT_EXP makes an event that is profiled by itself",
        &["PER_EVENT_PROFILING_SUPPORT_EXP", "REUSABLE_EVENTS_SUPPORT_EXP"],
        &["context"],
        |trial| {
            // Only a reusable event can be asked to be profiled.
            trial.require(trial.inputs[1])?;
            reusable_event(trial, EXP_EVENT_FLAG_ENABLE_PROFILING)
        },
    ),
    claim(
        "device_waits",
        "a device with DEVICE_WAIT_SUPPORT_EXP can be waited for as a whole",
        &["DEVICE_WAIT_SUPPORT_EXP"],
        &["context"],
        |trial| {
            trial.claimed()?;
            // SAFETY: the device is live.
            unsafe { trial.call(Call::on("urDeviceWaitExp", trial.device())) }?;
            Ok(())
        },
    ),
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
    for flag in (0..u32::BITS).map(|bit| 1 << bit).filter(|flag| listed & flag != 0) {
        trial.queue(context, flag).map_err(|fault| {
            Stop::from(fault).trying(format!("the flag was {flag:#x}, of the listed {listed:#x}"))
        })?;
    }
    Ok(())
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

/// The time itself is left to the rules, and to the tests of the `profiling` family.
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

fn reusable_event(trial: &Trial<'_>, flags: u32) -> Result<(), Stop> {
    let create = call!(urEventCreateExp {
        hContext: trial.claimed()?,
        hDevice: trial.device(),
        pEventDesc: record! { flags },
        phEvent: OUT
    });
    // SAFETY: the context is live.
    unsafe { trial.make(create, "urEventRelease") }?;
    Ok(())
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
