//! Claims about queues, events and what can be enqueued.

use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::objects::DEVICE_QUEUE_FLAGS;

const ON_DEVICE: u32 = QUEUE_FLAG_ON_DEVICE | QUEUE_FLAG_ON_DEVICE_DEFAULT;
const LISTS: &[QueryName] = &[QUEUE_PROPERTIES, QUEUE_ON_HOST_PROPERTIES];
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
/// The bytes that each queue moves.
const SIZE: usize = 1024;

pub(super) fn tests() -> Vec<DeviceTest> {
    let everywhere = |name, statement| test(name, statement).on_sub_devices();
    vec![
        everywhere(
            "queue_flags_are_accepted",
            "a queue can be made with each flag in QUEUE_PROPERTIES and \
             QUEUE_ON_HOST_PROPERTIES, and moves data",
        )
        .reads(LISTS)
        .checks_data()
        .run(flags_are_accepted),
        test(
            "unlisted_queue_flags",
            "a queue with a flag that the device does not list is refused or moves data, and a \
             property that works is listed",
        )
        .reads(LISTS)
        .uses(WITH_BUFFER)
        .checks_data()
        .run(unlisted_flags),
        test(
            "queues_take_blocking_calls",
            "a blocking write and read move data on a queue with any flag that the device accepts",
        )
        .uses(WITH_BUFFER)
        .checks_data()
        .run(blocking_calls),
        everywhere(
            "idle_queue_is_empty",
            "a queue that was given nothing to do says so, however often QUEUE_INFO_EMPTY is \
             asked",
        )
        .uses(&["command_queue", "event"])
        .run(idle_queue_is_empty),
        everywhere(
            "device_queue_is_made",
            "a device with QUEUE_ON_DEVICE_PROPERTIES makes a queue on the device",
        )
        .requires(QUEUE_ON_DEVICE_PROPERTIES)
        .uses(&["command_queue"])
        .run(|trial| trial.new_queue(DEVICE_QUEUE_FLAGS).map(drop)),
        everywhere(
            "commands_are_profiled",
            "a device whose QUEUE_PROPERTIES have PROFILING_ENABLE tells when a command ended",
        )
        .requires_flag(QUEUE_PROPERTIES, QUEUE_FLAG_PROFILING_ENABLE)
        .uses(&["buffer", "event"])
        .run(|trial| {
            has_end_time(
                trial,
                trial.finished_event(trial.new_queue(QUEUE_FLAG_PROFILING_ENABLE)?)?,
            )
        }),
        everywhere(
            "timestamps_are_recorded",
            "a device with TIMESTAMP_RECORDING_SUPPORT_EXP records a time on a queue without \
             profiling",
        )
        .requires(TIMESTAMP_RECORDING_SUPPORT_EXP)
        .uses(&["command_queue"])
        .run(|trial| has_end_time(trial, timestamps(trial)?()?)),
        everywhere(
            "reusable_event_is_made",
            "a device with REUSABLE_EVENTS_SUPPORT_EXP makes an event that belongs to no command",
        )
        .requires(REUSABLE_EVENTS_SUPPORT_EXP)
        .run(|trial| reusable_event(trial, 0).map(drop)),
        test(
            "reusable_event_is_signalled",
            "a reusable event completes with each barrier that is given it, and no sooner",
        )
        .requires(REUSABLE_EVENTS_SUPPORT_EXP)
        .requires_usm(Usm::Host)
        .depends_on("reusable_event_is_made")
        .needs_kernel_results()
        .run(reusable_event_is_signalled),
        test(
            "event_has_ipc_handle",
            "a device with IPC_EVENT_SUPPORT_EXP gives a handle by which to share an event that \
             was made for that",
        )
        .requires(IPC_EVENT_SUPPORT_EXP)
        .requires(REUSABLE_EVENTS_SUPPORT_EXP)
        .run(event_has_ipc_handle),
        everywhere(
            "profiled_event_is_made",
            "a device with PER_EVENT_PROFILING_SUPPORT_EXP makes an event that is profiled by \
             itself",
        )
        .requires(PER_EVENT_PROFILING_SUPPORT_EXP)
        // Only a reusable event can be asked to be profiled.
        .requires(REUSABLE_EVENTS_SUPPORT_EXP)
        .run(|trial| reusable_event(trial, EXP_EVENT_FLAG_ENABLE_PROFILING).map(drop)),
        everywhere(
            "device_waits",
            "on a device with DEVICE_WAIT_SUPPORT_EXP, a wait for the whole device ends after \
             its commands",
        )
        .requires(DEVICE_WAIT_SUPPORT_EXP)
        .checks_data()
        .run(device_waits),
        everywhere(
            "host_task_runs",
            "a device with ENQUEUE_HOST_TASK_SUPPORT_EXP calls a host function from a queue",
        )
        .requires(ENQUEUE_HOST_TASK_SUPPORT_EXP)
        .uses(&["command_queue"])
        .run(|trial| {
            calls_back(
                trial,
                call!(urEnqueueHostTaskExp { pfnHostTask: Argument::Counter(1) }),
                false,
            )
        }),
        everywhere(
            "native_command_runs",
            "a device with ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP calls the function that enqueues \
             one",
        )
        .requires(ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP)
        .uses(&["command_queue"])
        .run(|trial| {
            calls_back(
                trial,
                call!(urEnqueueNativeCommandExp { pfnNativeEnqueue: Argument::Counter(2) }),
                true,
            )
        }),
    ]
}

fn listed_flags(trial: &Trial) -> Result<u32> {
    Ok(trial.flags(LISTS[0])? | trial.flags(LISTS[1])?)
}

fn flags_are_accepted(trial: &Trial) -> Result {
    let listed = listed_flags(trial)? & !ON_DEVICE;
    if listed == 0 {
        return unsupported("the device lists no flag for a queue on the host");
    }
    let moves_data =
        |flag| trial.expect_to_keep(trial.new_queue(flag)?, trial.new_buffer(SIZE)?, SIZE);
    trial.each((0..u32::BITS).map(|bit| 1 << bit).filter(|flag| listed & flag != 0), |flag| {
        moves_data(flag).trying(format!("the flag was {flag:#x}, of the listed {listed:#x}"))
    })
}

/// A queue with `flag`, unless the device refuses that.
fn queue_if_accepted(trial: &Trial, flag: u32) -> Result<Option<Handle>> {
    match trial.new_queue(flag) {
        Err(stop) if flag != 0 && stop.refusal().is_some() => Ok(None),
        made => made.map(Some),
    }
}

fn unlisted_flags(trial: &Trial) -> Result {
    let listed = listed_flags(trial)?;
    trial.each(HOST_FLAGS.into_iter().filter(|(flag, _)| listed & flag == 0), |(flag, name)| {
        let Some(queue) = queue_if_accepted(trial, flag)? else { return Ok(()) };
        let tried = format!("the flag was {name}, which the device does not list");
        if flag == QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE {
            // Any order is right in such a queue, so one that is made works.
            trial.go_on(trial.expect_refusal(Result::<_>::Ok(queue), &[], &tried))?;
        }
        trial.expect_to_keep(queue, trial.new_buffer(SIZE)?, SIZE).trying(&tried)?;
        if flag == QUEUE_FLAG_PROFILING_ENABLE
            && let Ok(Some(1..)) =
                trial.session.number(trial.finished_event(queue)?, PROFILING_INFO_COMMAND_END)
        {
            let times = trial.expect_refusal(Result::<_>::Ok(()), &[], &tried);
            return times.changing(|mismatch| mismatch.function = "urEventGetProfilingInfo".into());
        }
        Ok(())
    })
}

fn blocking_calls(trial: &Trial) -> Result {
    let round_trip = |flag| {
        let Some(queue) = queue_if_accepted(trial, flag)? else { return Ok(()) };
        let (buffer, data) = (Location::from(trial.new_buffer(SIZE)?), Data::noise(flag, SIZE));
        let (from, to, on_queue) =
            (trial.host_with(&data), trial.host(SIZE), || fields!(hQueue = queue));
        // SAFETY: each memory is of this size.
        unsafe {
            trial.call(buffer.write_call(from, SIZE, true).with(on_queue()))?;
            // A blocking write need only be done with its source, and the queue may keep no order.
            trial.finish(queue)?;
            trial.call(buffer.read_call(to, SIZE, true).with(on_queue()))?;
        }
        trial.expect_memory(&buffer.reader(), to, &data)
    };
    trial.each([(0, "none")].into_iter().chain(HOST_FLAGS), |(flag, name)| {
        round_trip(flag).trying(format!("the queue's flag was {name}"))
    })
}

fn device_waits(trial: &Trial) -> Result {
    let wait = call!(urDeviceWaitExp { hDevice: trial.device() });
    // SAFETY: the device is live.
    unsafe { trial.call(wait.clone()) }?;
    if !trial.has_usm(Usm::Host)? {
        return untried("the device has no host USM in which to see a command end");
    }
    trial.race(|trial| {
        let (queue, target) = (trial.new_queue(0)?, trial.new_memory(Usm::Host, 64)?);
        trial.store(target.handle(), &Data::filled(0, 64));
        trial.fill_late(queue, LateFill { target, size: 64, word: 0x5a5a_5a5a })?;
        trial.flush(queue)?;
        // SAFETY: as above.
        let waited = unsafe { trial.call(wait.clone()) }.map_err(Stop::from);
        trial.go_on(waited.and_then(|_| {
            trial.expect_memory(&wait.function, target.handle(), &Data::filled(0x5a, 64))
        }))?;
        trial.observe(&[])?;
        Ok(trial.finish(queue)?)
    })
}

/// An adapter may put work of its own into a queue, such as a marker by which to find out whether
/// it is empty. So a "no" is only doubtful, and comes and goes with a race.
fn idle_queue_is_empty(trial: &Trial) -> Result {
    let queue = trial.new_queue(0)?;
    (0..100).try_for_each(|_| match trial.session.number(queue, QUEUE_INFO_EMPTY)? {
        None => unsupported("the queue does not answer QUEUE_INFO_EMPTY"),
        Some(empty) => trial.expect_output("urQueueGetInfo", empty, 1..=1).doubtful(),
    })
}

/// A function that records a timestamp, and gives its event. An adapter may keep such events for
/// reuse in their context, so they have one of their own, and harm no other test.
pub(super) fn timestamps(trial: &Trial) -> Result<impl Fn() -> Result<Handle>> {
    let queue = trial.queue(trial.context(&[trial.device()])?, trial.device(), 0)?;
    // SAFETY: the queue is live.
    Ok(move || Ok(unsafe { trial.complete(queue, call!(urEnqueueTimestampRecordingExp {})) }?))
}

/// The time itself is left to the rules, and to the tests of clocks.
fn has_end_time(trial: &Trial, event: Handle) -> Result {
    let unanswered =
        FailedCall::new("urEventGetProfilingInfo", ResultCode::UNSUPPORTED_ENUMERATION);
    match trial.session.number(event, PROFILING_INFO_COMMAND_END) {
        // UR makes each time optional, even where there is profiling.
        Ok(time) => time.map(drop).ok_or(unanswered).doubtful(),
        Err(Missing::Blocked { error, .. }) => Err(error.into()),
        Err(missing) => Err(missing.into()),
    }
}

pub(super) fn reusable_event(trial: &Trial, flags: u32) -> Result<Handle> {
    let create = call!(urEventCreateExp {
        hContext: trial.shared_context()?,
        hDevice: trial.device(),
        pEventDesc: fields!(flags),
        phEvent: OUT
    });
    // SAFETY: the context is live.
    Ok(unsafe { trial.make(create) }?)
}

fn reusable_event_is_signalled(trial: &Trial) -> Result {
    let event = reusable_event(trial, 0)?;
    let (queue, target) = (trial.new_queue(0)?, trial.new_memory(Usm::Host, 64)?);
    let signal = call!(urEnqueueEventsWaitWithBarrierExt { hQueue: queue, phEvent: [event] });
    [0x5a, 0xa5].into_iter().try_for_each(|byte| {
        trial.race(|trial| {
            trial.store(target.handle(), &Data::filled(0, 64));
            let word = u32::from_ne_bytes([byte; 4]);
            trial.fill_late(queue, LateFill { target, size: 64, word })?;
            // SAFETY: the event is reusable, and no command is yet to signal it.
            unsafe { trial.call(signal.clone()) }?;
            trial.flush(queue)?;
            trial.observe(&[])?;
            trial.wait(&[event])?;
            let filled = Data::filled(byte, 64);
            trial.go_on(trial.expect_memory(&signal.function, target.handle(), &filled))?;
            Ok(trial.finish(queue)?)
        })
    })
}

fn event_has_ipc_handle(trial: &Trial) -> Result {
    let get = call!(urIPCGetEventHandleExp {
        hEvent: reusable_event(trial, EXP_EVENT_FLAG_IPC_EXP)?,
        ppIPCEventHandleData: OUT,
        pIPCEventHandleDataSizeRet: OUT
    });
    let put = call!(urIPCPutEventHandleExp { hContext: trial.shared_context()? });
    // SAFETY: the event is live, and the handle is put back once.
    unsafe { trial.call(put.with(fields!(pIPCEventHandleData = trial.output(get)?))) }?;
    Ok(())
}

/// Holds `command` to calling the function that it is given.
fn calls_back(trial: &Trial, command: Call, has_event: bool) -> Result {
    let (queue, counter, function) =
        (trial.new_queue(0)?, trial.counter(), command.function.clone());
    let command = command.with(fields!(hQueue = queue, data = counter));
    // SAFETY: the queue is live, and the counter is kept.
    unsafe {
        match has_event {
            true => trial.complete(queue, command).map(drop),
            false => trial.call(command).and_then(|_| trial.finish(queue)),
        }
    }?;
    let called = trial.expect_number(&function, counter, 4, 1..=u64::MAX);
    called.or_else(|_| Stop::mismatch(function, "a call of the function given", Got::NOT_CALLED))
}
