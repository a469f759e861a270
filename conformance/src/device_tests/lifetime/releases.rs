//! Objects are released in each legal order, and while commands are in flight.
//!
//! The context always goes last, and a buffer or kernel only once its commands are done: UR does
//! not promise that anything else is safe.

use super::steps::*;
use super::{DeviceTest, Stop, Trial, test};
use crate::device_tests::kernels::{KERNELS_RUN, WITH_KERNELS};
use ur_conform_adapters::log::Data;
use ur_conform_adapters::ur::{Arg, Usm};
use ur_conform_adapters::{Handle, call};
use ur_conform_expectations::constants::*;

#[rustfmt::skip]
pub(super) const TESTS: &[DeviceTest] = &[
    test("objects_release_in_any_order", "a queue, a buffer, its sub-buffer and an event are released in any order", WITH_BUFFER, any_order),
    test("event_outlives_its_queue", "an event stays complete, and can be waited for, once its queue is released", WITH_BUFFER, event_outlives_its_queue),
    DeviceTest {
        controls: &[KERNELS_RUN, "timestamps_are_recorded"],
        ..test("timestamp_goes_with_its_queue", "a context stays usable once a recorded timestamp and its queue are released", WITH_BUFFER, released_timestamp)
            .asking(&["TIMESTAMP_RECORDING_SUPPORT_EXP"]).checking_results()
    },
    test("sub_buffer_outlives_its_parent", "a sub-buffer keeps its contents once its parent is released", WITH_BUFFER, sub_buffer_outlives_its_parent)
        .checking_results(),
    test("kernel_outlives_its_program", "a kernel runs once its program is released", WITH_KERNELS, kernel_outlives_its_program)
        .checking_results(),
    test("released_queue_finishes_its_commands", "a queue that is released still runs the commands that it was given", WITH_BUFFER, released_queue)
        .checking_results(),
    test("released_event_keeps_its_order", "a command waits for an event that is released meanwhile", WITH_KERNELS, released_event)
        .checking_results(),
    test("usm_free_waits_for_commands", "USM that is freed is not given out again while a kernel writes to it", WITH_KERNELS, usm_free)
        .asking(&[Usm::Device.query(), Usm::Shared.query(), Usm::Host.query()]).checking_results(),
];

const OWN_COUNT: &str = "UR: an object is deleted only when its own reference count reaches zero";

/// The order of `items` that has this `number`, of as many as the factorial of their count.
fn permutation<T>(mut items: Vec<T>, mut number: usize) -> Vec<T> {
    let take = |left| {
        let item = items.remove(number % left);
        number /= left;
        item
    };
    (1..=4).rev().map(take).collect()
}

fn any_order(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.shared_context()?;
    for number in 0..24 {
        let scope = trial.nested(trial.device());
        let (queue, buffer) = (scope.queue(context, 0)?, scope.buffer(context, SIZE)?);
        let part = scope.sub_buffer(buffer, 0, SIZE / 2)?;
        let event = scope.write(queue, part, &Data::noise(1, 64))?;
        let objects =
            vec![("queue", queue), ("buffer", buffer), ("sub-buffer", part), ("event", event)];
        let (names, order): (Vec<_>, Vec<_>) = permutation(objects, number).into_iter().unzip();
        for object in order {
            // SAFETY: no command is in flight, and UR gives these objects no order.
            unsafe { scope.release_early(object) }.map_err(|fault| {
                by(OWN_COUNT)(fault.into()).trying(format!("the order was {}", names.join(", ")))
            })?;
        }
    }
    Ok(())
}

fn event_outlives_its_queue(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.shared_context()?;
    let (queue, buffer) = (trial.queue(context, 0)?, trial.buffer(context, SIZE)?);
    let event = trial.write(queue, buffer, &Data::noise(1, 64))?;
    // SAFETY: the queue is idle.
    unsafe { trial.release_early(queue) }?;
    let later = || {
        trial.wait(&[event])?;
        let marker =
            call!(urEnqueueEventsWait { numEventsInWaitList: 1, phEventWaitList: [event] });
        // SAFETY: the event is live, and of the queue's context.
        unsafe { trial.complete(trial.queue(context, 0)?, marker) }?;
        let query = "EVENT_INFO_COMMAND_EXECUTION_STATUS";
        expect_answer(trial, "urQueueRelease", event, query, EVENT_STATUS_COMPLETE)
    };
    later().map_err(by(OWN_COUNT))
}

/// An adapter may keep a released event for a later command of its context.
fn released_timestamp(trial: &Trial<'_>) -> Result<(), Stop> {
    trial.require(trial.inputs[0])?;
    let (context, data) = (trial.context()?, Data::noise(1, 64));
    let (lasting, buffer) = (trial.queue(context, 0)?, trial.buffer(context, data.size())?);
    // They are made first, so that none takes the place in memory of one that is gone.
    let queues: Vec<Handle> = (0..8).map(|_| trial.queue(context, 0)).collect::<Result<_, _>>()?;
    for queue in queues {
        // SAFETY: the queue is live, and idle once its one command is complete.
        unsafe {
            trial
                .release_early(trial.complete(queue, call!(urEnqueueTimestampRecordingExp {}))?)?;
            trial.release_early(queue)?;
        }
        trial.write(lasting, buffer, &data)?;
    }
    expect_buffer(trial, "urEnqueueMemBufferWrite", [lasting, buffer], &data).map_err(by(OWN_COUNT))
}

fn sub_buffer_outlives_its_parent(trial: &Trial<'_>) -> Result<(), Stop> {
    let queue = trial.queue(trial.shared_context()?, 0)?;
    let parent = buffer_with(trial, queue, &Data::noise(1, SIZE))?;
    let part = trial.sub_buffer(parent, 0, SIZE / 2)?;
    // SAFETY: no command is in flight.
    unsafe { trial.release_early(parent) }?;
    // If the parent's memory has gone, one of these is likely to get it.
    for seed in 2..6 {
        buffer_with(trial, queue, &Data::noise(seed, SIZE))?;
    }
    // OpenCL promises this, and UR does not say.
    expect_buffer(trial, "urMemRelease", [queue, part], &Data::noise(1, SIZE / 2))
        .map_err(Stop::doubtful)
}

fn kernel_outlives_its_program(trial: &Trial<'_>) -> Result<(), Stop> {
    let program = unbuilt(trial, SMALLEST)?;
    trial.build(trial.shared_context()?, program, "")?;
    let kernel = trial.kernel(program, SMALLEST)?;
    // SAFETY: UR gives a kernel and its program no order.
    unsafe { trial.release_early(program) }?;
    expect_to_run(trial, "urProgramRelease", kernel).map_err(by(OWN_COUNT))
}

fn released_queue(trial: &Trial<'_>) -> Result<(), Stop> {
    let (queue, data) = (trial.queue(trial.shared_context()?, 0)?, Data::noise(1, SIZE));
    let (read, copy) = read(trial, buffer_with(trial, queue, &data)?, SIZE);
    delay(trial, queue)?;
    // SAFETY: the copy is of the buffer's size, and UR lets a queue go with commands in it.
    let event = unsafe {
        enqueue(trial, queue, read).and_then(|event| trial.release_early(queue).map(|()| event))
    }?;
    (trial.wait(&[event]).map_err(Stop::from))
        .and_then(|()| trial.expect_memory("urQueueRelease", copy, &data))
        .map_err(by(
            "UR: urQueueRelease flushes a queue, which is deleted once its commands have finished",
        ))
}

fn released_event(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.shared_context()?;
    let (producer, consumer) = (trial.queue(context, 0)?, trial.queue(context, 0)?);
    let buffer = buffer_with(trial, producer, &words_of(0))?;
    let (read, copy) = read(trial, buffer, SIZE);
    let filled = fill_late(trial, producer, Arg::Buffer(buffer))?;
    trial.flush(producer)?;
    // SAFETY: the copy is of the buffer's size, and the event is live until the call returns.
    unsafe {
        enqueue(
            trial,
            consumer,
            read.with("numEventsInWaitList", 1).with("phEventWaitList", [filled]),
        )?;
        trial.release_early(filled)?;
    }
    // An adapter that has put the event back in its pool gives it to this command, which ends first.
    buffer_with(trial, trial.queue(context, 0)?, &Data::words([0]))?;
    trial.finish(consumer)?;
    trial.finish(producer)?;
    (trial.expect_memory("urEventRelease", copy, &words_of(LATE)))
        .map_err(by("UR: the events of a wait list are complete before the command runs"))
}

fn usm_free(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, kind) = (trial.shared_context()?, trial.any_usm()?);
    let (slow, quick) = (trial.queue(context, 0)?, trial.queue(context, 0)?);
    let (source, copy) = (trial.host_with(&words_of(2)), trial.host(SIZE));
    let move_bytes = |to: Handle, from: Handle| {
        // SAFETY: all the memory here is of this size.
        unsafe {
            trial.complete(quick, call!(urEnqueueUSMMemcpy { pDst: to, pSrc: from, size: SIZE }))
        }
    };
    // The second keeps an allocator's slab alive, so that an early free gives wrong data and no fault.
    let (freed, neighbour) = (trial.usm(context, kind, SIZE)?, trial.usm(context, kind, SIZE)?);
    // A queue's first command takes longer than the kernel does.
    move_bytes(neighbour, source)?;
    for _ in 0..4 {
        fill_late(trial, slow, Arg::Pointer(freed))?;
    }
    trial.flush(slow)?;
    // SAFETY: UR has urUSMFree wait for the commands that use the memory.
    unsafe { trial.release_early(freed) }?;
    let next = trial.usm(context, kind, SIZE)?;
    move_bytes(next, source)?;
    trial.finish(slow)?;
    move_bytes(copy, next)?;
    (trial.expect_memory("urUSMFree", copy, &words_of(2)))
        .map_err(by("UR: urUSMFree waits for the enqueued commands that may use the memory"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_order_comes_up() {
        let orders = (0..24).map(|number| super::permutation(vec![1, 2, 3, 4], number));
        assert_eq!(orders.collect::<std::collections::HashSet<_>>().len(), 24);
    }
}
