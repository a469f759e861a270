//! Objects are released in each legal order, and while commands are in flight.
//!
//! The context always goes last, and a buffer or kernel only once its commands are done: UR does
//! not promise that anything else is safe.

use super::{SIZE, read_waits, words_of};
use crate::device_tests::toolkit::*;

const OWN_COUNT: &str = "UR: an object is deleted only when its own reference count reaches zero";

pub(super) fn tests() -> Vec<DeviceTest> {
    let test = |name, statement| test(name, statement).uses(WITH_BUFFER);
    vec![
        test(
            "objects_release_in_any_order",
            "a queue, a buffer, its sub-buffer and an event are released in any order",
        )
        .checks_data()
        .run(any_order),
        test(
            "event_outlives_its_queue",
            "an event stays complete, and can be waited for, once its queue is released",
        )
        .run(event_outlives_its_queue),
        test(
            "timestamp_goes_with_its_queue",
            "a context stays usable once a recorded timestamp and its queue are released",
        )
        .requires(TIMESTAMP_RECORDING_SUPPORT_EXP)
        .checks_data()
        .depends_on("timestamps_are_recorded")
        .run(released_timestamp),
        test(
            "sub_buffer_outlives_its_parent",
            "a sub-buffer keeps its contents once its parent is released",
        )
        .checks_data()
        .run(sub_buffer_outlives_its_parent),
        test("kernel_outlives_its_program", "a kernel runs once its program is released")
            .uses_kernels()
            .checks_data()
            .run(kernel_outlives_its_program),
        test(
            "released_queue_finishes_its_commands",
            "a queue that is released still runs the commands that it was given",
        )
        .checks_data()
        .run(|trial| trial.race(released_queue)),
        test(
            "released_event_keeps_its_order",
            "a command waits for an event that is released meanwhile",
        )
        .uses_kernels()
        .checks_data()
        .run(released_event),
        test(
            "usm_free_waits_for_commands",
            "USM that is freed is not given out again while a kernel writes to it",
        )
        .reads(USM_KINDS)
        .uses_kernels()
        .checks_data()
        .run(|trial| trial.race(usm_free)),
    ]
}

/// The order of `items` that has this `number`, of as many as the factorial of their count.
fn permutation<T>(mut items: Vec<T>, mut number: usize) -> Vec<T> {
    let take = |left| {
        let item = items.remove(number % left);
        number /= left;
        item
    };
    (1..=4).rev().map(take).collect()
}

fn any_order(trial: &Trial) -> Result {
    let in_order = |trial: &Trial, number| {
        let (queue, buffer, data) =
            (trial.new_queue(0)?, trial.new_buffer(SIZE)?, Data::noise(number as u32, 64));
        let part = trial.sub_buffer(buffer, 0, SIZE / 2)?;
        let event = trial.write(queue, part, &data)?;
        let objects =
            vec![("queue", queue), ("buffer", buffer), ("sub-buffer", part), ("event", event)];
        let (names, order): (Vec<_>, Vec<_>) = permutation(objects, number).into_iter().unzip();
        let tried = format!("the order was {}", names.join(", "));
        for (position, object) in order.iter().enumerate() {
            // SAFETY: no command is in flight, and UR gives these objects no order.
            unsafe { trial.release_early(*object) }.citing(OWN_COUNT).trying(&tried)?;
            if order[position + 1..].contains(&buffer) {
                let (release, reader) = (trial.latest_function(), trial.default_queue()?);
                let kept =
                    trial.scoped(|trial| trial.expect_contents(&release, reader, buffer, &data));
                trial.go_on(kept.citing(OWN_COUNT).trying(&tried))?;
            }
        }
        Ok(())
    };
    (0..24).try_for_each(|number| trial.scoped(|trial| in_order(trial, number)))
}

fn event_outlives_its_queue(trial: &Trial) -> Result {
    let queue = trial.new_queue(0)?;
    let event = trial.finished_event(queue)?;
    // SAFETY: the queue is idle.
    unsafe { trial.release_early(queue) }?;
    let later = || {
        trial.wait(&[event])?;
        // SAFETY: the event is live, and of the queue's context.
        unsafe {
            trial.complete(trial.new_queue(0)?, call!(urEnqueueEventsWait {}).after(&[event]))
        }?;
        let query = EVENT_INFO_COMMAND_EXECUTION_STATUS;
        trial.expect_answer("urQueueRelease", event, query, EVENT_STATUS_COMPLETE)
    };
    later().citing(OWN_COUNT)
}

/// An adapter may keep a released event for a later command of its context.
fn released_timestamp(trial: &Trial) -> Result {
    let (context, data) = (trial.context(&[trial.device()])?, Data::noise(1, 64));
    let new_queue = || trial.queue(context, trial.device(), 0);
    let (lasting, buffer) = (new_queue()?, trial.buffer(context, data.size())?);
    // They are made first, so that none takes the place in memory of one that is gone.
    for queue in (0..8).map(|_| new_queue()).collect::<Result<Vec<_>, _>>()? {
        // SAFETY: the queue is live, and idle once its one command is complete.
        unsafe {
            let event = trial.complete(queue, call!(urEnqueueTimestampRecordingExp {}))?;
            trial.release_early(event)?;
            trial.release_early(queue)?;
        }
        trial.write(lasting, buffer, &data)?;
    }
    trial.expect_contents("urEnqueueMemBufferWrite", lasting, buffer, &data).citing(OWN_COUNT)
}

fn sub_buffer_outlives_its_parent(trial: &Trial) -> Result {
    let (queue, parent) = (trial.use_own_queue()?, trial.buffer_with(&Data::noise(1, SIZE))?);
    let part = trial.sub_buffer(parent, 0, SIZE / 2)?;
    // SAFETY: no command is in flight.
    unsafe { trial.release_early(parent) }?;
    // If the parent's memory has gone, one of these is likely to get it.
    for seed in 2..6 {
        trial.buffer_with(&Data::noise(seed, SIZE))?;
    }
    // OpenCL promises this, and UR does not say.
    trial.expect_contents("urMemRelease", queue, part, &Data::noise(1, SIZE / 2)).doubtful()
}

fn kernel_outlives_its_program(trial: &Trial) -> Result {
    let program = trial.unbuilt_program()?;
    trial.build(trial.shared_context()?, program, "")?;
    let kernel = trial.kernel(program, SMALLEST)?;
    // SAFETY: UR gives a kernel and its program no order.
    unsafe { trial.release_early(program) }?;
    trial.expect_to_run("urProgramRelease", kernel).citing(OWN_COUNT)
}

fn released_queue(trial: &Trial) -> Result {
    let (queue, data, copy) = (trial.new_queue(0)?, Data::noise(1, SIZE), trial.host(SIZE));
    let read = Location::from(trial.buffer_with(&data)?).read_call(copy, SIZE, false);
    trial.delay(queue)?;
    // SAFETY: the copy is of the buffer's size, and UR lets a queue go with commands in it.
    let event = unsafe {
        trial.enqueue(queue, read).and_then(|event| trial.release_early(queue).and(Ok(event)))
    }?;
    trial.observe(&[])?;
    let clause = "UR: urQueueRelease flushes a queue, which is deleted once its commands have \
        finished";
    trial.wait(&[event]).citing(clause)?;
    trial.expect_memory("urQueueRelease", copy, &data).citing(clause)
}

fn released_event(trial: &Trial) -> Result {
    read_waits(trial, "urEventRelease", |trial, read, filled| {
        // SAFETY: the read is valid, and the event is live until the call returns.
        unsafe { trial.make(read.after(&[filled])).and_then(|_| trial.release_early(filled)) }?;
        // An adapter that has put the event back in its pool gives it to this write, which ends first.
        trial.finished_event(trial.new_queue(0)?).map(drop)
    })
}

fn usm_free(trial: &Trial) -> Result {
    let (kind, slow, quick) = (trial.any_usm()?, trial.new_queue(0)?, trial.new_queue(0)?);
    // The second keeps an allocator's slab alive, so that an early free gives wrong data and no fault.
    let (freed, neighbour) = (trial.new_memory(kind, SIZE)?, trial.new_memory(kind, SIZE)?);
    // A queue's first command may take longer than the delay.
    trial.write(quick, neighbour, &words_of(2))?;
    trial.fill_late(slow, LateFill { target: freed, size: SIZE, word: 5 })?;
    trial.flush(slow)?;
    // SAFETY: UR has urUSMFree wait for the commands that use the memory.
    unsafe { trial.release_early(freed.handle()) }?;
    let next = trial.new_memory(kind, SIZE)?;
    trial.write(quick, next, &words_of(2))?;
    trial.observe(&[])?;
    trial.finish(slow)?;
    trial
        .expect_contents("urUSMFree", quick, next, &words_of(2))
        .citing("UR: urUSMFree waits for the enqueued commands that may use the memory")
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_order_comes_up() {
        let orders = (0..24).map(|number| super::permutation(vec![1, 2, 3, 4], number));
        assert_eq!(orders.collect::<std::collections::HashSet<_>>().len(), 24);
    }
}
