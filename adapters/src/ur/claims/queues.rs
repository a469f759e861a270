//! Claims about queues, events and what can be enqueued.

use super::{Claim, Stop, Trial, claim};
use crate::ur::api::constants::*;
use crate::ur::api::structs::Flagged;
use crate::ur::make::output;
use crate::ur::objects::fixtures::{BUFFER, DEVICE_QUEUE_FLAGS};
use crate::{Handle, Missing};
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering};

const ON_DEVICE: u32 = QUEUE_FLAG_ON_DEVICE | QUEUE_FLAG_ON_DEVICE_DEFAULT;

pub(super) const CLAIMS: &[Claim] = &[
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
            if trial.shop.require("QUEUE_PROPERTIES")? as u32 & QUEUE_FLAG_PROFILING_ENABLE == 0 {
                return Err(Stop::unclaimed("QUEUE_PROPERTIES lack PROFILING_ENABLE"));
            }
            let queue = trial.queue(trial.shared_context()?, QUEUE_FLAG_PROFILING_ENABLE)?;
            has_end_time(trial, trial.write(queue, trial.shop.get(&BUFFER)?)?)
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
            let event = trial.completed(queue, "urEnqueueTimestampRecordingExp", |out| unsafe {
                trial.library.urEnqueueTimestampRecordingExp(queue, false, 0, null(), out)
            })?;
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
            trial.shop.require(trial.inputs[1])?;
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
            Ok(unsafe { trial.library.apply("urDeviceWaitExp", trial.device) }?)
        },
    ),
    claim(
        "host_task_runs",
        "a device with ENQUEUE_HOST_TASK_SUPPORT_EXP calls a host function from a queue",
        &["ENQUEUE_HOST_TASK_SUPPORT_EXP"],
        &["context", "command_queue"],
        |trial| {
            // SAFETY: the queue is live, and `flag` is what `raise` takes.
            calls_back(trial, "urEnqueueHostTaskExp", |queue, flag| unsafe {
                trial.library.urEnqueueHostTaskExp(
                    queue,
                    raise,
                    flag,
                    null(),
                    0,
                    null(),
                    null_mut(),
                )
            })
        },
    ),
    claim(
        "native_command_runs",
        "a device with ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP calls the function that enqueues one",
        &["ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP"],
        &["context", "command_queue"],
        |trial| {
            let (ur, function) = (trial.library, "urEnqueueNativeCommandExp");
            calls_back(trial, function, |queue, flag| {
                // SAFETY: the queue is live, and `flag` is what `raise_on` takes.
                let enqueued = trial.completed(queue, function, |out| unsafe {
                    ur.urEnqueueNativeCommandExp(
                        queue,
                        raise_on,
                        flag,
                        0,
                        null(),
                        null(),
                        0,
                        null(),
                        out,
                    )
                });
                enqueued.map(drop)
            })
        },
    ),
];

fn flags_are_accepted(trial: &Trial<'_>) -> Result<(), Stop> {
    let listed = (trial.flags(trial.inputs[0])? | trial.flags(trial.inputs[1])?) & !ON_DEVICE;
    if listed == 0 {
        return Err(Stop::unclaimed("the device lists no flag for a queue on the host"));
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
                return Err(Stop::unclaimed("the queue does not answer QUEUE_INFO_EMPTY"));
            }
            Some(0) => return Err(Stop::doubtful("urQueueGetInfo", 1, 0)),
            Some(_) => {}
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
            Err(Stop::doubtful("urEventGetProfilingInfo", "SUCCESS", "UNSUPPORTED_ENUMERATION"))
        }
        Err(Missing::Blocked { error, .. }) => Err(Missing::Failed(error).into()),
        Err(missing) => Err(missing.into()),
    }
}

fn reusable_event(trial: &Trial<'_>, flags: u32) -> Result<(), Stop> {
    let (context, desc) = (trial.claimed()?, Flagged::new(STRUCTURE_TYPE_EXP_EVENT_DESC, flags));
    // SAFETY: the context is live.
    let event = output("urEventCreateExp", |out| unsafe {
        trial.library.urEventCreateExp(context, trial.device, &desc, out)
    })?;
    trial.finally("urEventRelease", event);
    Ok(())
}

/// Has `enqueue` pass a flag to `function`, and sees that it is raised once the queue is done.
fn calls_back(
    trial: &Trial<'_>,
    function: &str,
    enqueue: impl FnOnce(Handle, *mut c_void) -> Result<(), crate::ur::api::Fault>,
) -> Result<(), Stop> {
    let queue = trial.queue(trial.claimed()?, 0)?;
    // The byte is never freed, since a faulty driver may call at any later time.
    let flag: &AtomicBool = Box::leak(Box::default());
    enqueue(queue, std::ptr::from_ref(flag).cast_mut().cast())?;
    trial.finish(queue)?;
    let uncalled = || Stop::broken(function, "a call of the function given", "NOT_CALLED");
    flag.load(Ordering::SeqCst).then_some(()).ok_or_else(uncalled)
}

extern "C" fn raise(flag: *mut c_void) {
    // SAFETY: it is the flag that `calls_back` leaked.
    if let Some(flag) = unsafe { flag.cast::<AtomicBool>().as_ref() } {
        flag.store(true, Ordering::SeqCst);
    }
}

extern "C" fn raise_on(_queue: Handle, flag: *mut c_void) {
    raise(flag);
}
