//! The slow command that gives a missed wait the time to show, and the proof that it did.
//!
//! Once a test has enqueued all its commands, it asks whether the slow one is still running. If
//! so, a command that does not wait has had its chance. If not, either a call has rightly held the
//! host until then, or the slow command was too short. So the test runs again with a longer one.
//! The clock decides only that: a finding always rests on the data.

use super::clock::thread_clock;
use super::*;
use std::sync::{MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use ur_conform_virtual_gpu::Profile;

/// The steps of the kernel in the shortest delay, which take about 2 ms. One work-item is far
/// slower on a GPU.
const STEPS_ON_CPU: u32 = 800_000;
const STEPS: u32 = 160_000;
/// The bytes of each fill that passes the time on a device with no kernel.
const SCRATCH: usize = 32 << 20;
/// Each delay, as a multiple of the shortest. Only fills on a GPU get as far as the last two.
const LENGTHS: [u32; 6] = [1, 4, 16, 64, 256, 1024];
/// The time that a command which does not wait is given to run.
const HEAD_START: Duration = Duration::from_micros(500);

/// A slow command that ends by filling `size` bytes of `target` with a word.
#[derive(Clone, Copy)]
pub struct LateFill {
    pub target: Location,
    pub size: usize,
    pub word: u32,
}

/// The delay of one attempt, and what has been seen of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Delay {
    length: Option<u32>,
    began: Option<Instant>,
    /// The slow command's queue, and its event unless that queue discards them.
    command: Option<(Handle, Option<Handle>)>,
    /// How long the host took to enqueue the slow command, and then to enqueue the others.
    spent: [Duration; 2],
    /// Whether it was still running after all that, if the driver tells.
    was_running: Option<bool>,
}

impl Trial<'_> {
    /// Runs `attempt` with ever longer delays, until it finds a fault or has truly raced. It calls
    /// [`delay`](Self::delay), enqueues its commands, and calls [`observe`](Self::observe).
    pub fn race(&self, attempt: impl Fn(&Trial<'_>) -> Result) -> Result {
        let (mismatches, mut before) = (self.outcome().mismatches.len(), None::<Delay>);
        for length in LENGTHS {
            let (now, took) = self.scoped(|trial| {
                trial.delay_state().length = Some(length);
                attempt(trial)?;
                let now = *trial.delay_state();
                Ok((now, now.began.map_or(Duration::MAX, |began| thread_clock() - began)))
            })?;
            // Its schedules make the race, and no clock may change what it finds.
            if self.is_on_virtual_gpu()? {
                return Ok(());
            }
            let [runs_at_once, held_the_host] = [0, 1].map(|part| {
                before.is_some_and(|before| follows(before.spent[part], now.spent[part]))
            });
            let is_last = is_longest(length, took);
            if now.was_running == Some(true)
                || held_the_host
                || is_last && now.spent[1] > took / 2
                || self.outcome().mismatches.len() > mismatches
            {
                return Ok(());
            }
            if now.was_running.is_none() || runs_at_once || is_last {
                break;
            }
            before = Some(now);
        }
        self.missed_the_race();
        Ok(())
    }

    /// Keeps the in-order `queue` busy for a while.
    pub fn delay(&self, queue: Handle) -> Result {
        self.fill_late(queue, LateFill { target: self.new_buffer(4)?.into(), size: 4, word: 1 })
    }

    /// Keeps it busy with `fill`.
    pub fn fill_late(&self, queue: Handle, fill: LateFill) -> Result {
        let (command, waits) = self.slow_call(queue, fill, true, false)?;
        // SAFETY: UR refuses a size that a buffer lacks, and an address has been checked.
        let event = unsafe { self.enqueue(queue, command.after(&waits)) }?;
        self.delay_began(queue, Some(event));
        Ok(())
    }

    /// The arguments with which one item of `late_fill` does `fill` after `length` times the
    /// shortest delay.
    pub fn late_fill_args(&self, fill: LateFill, length: u32) -> Result<[Arg; 4]> {
        let steps = length * if self.is_cpu()? { STEPS_ON_CPU } else { STEPS };
        Ok([fill.target.arg(), (fill.size as u32 / 4).into(), fill.word.into(), steps.into()])
    }

    /// The length of the delay in this attempt of a race.
    pub fn delay_length(&self) -> u32 {
        self.delay_state().length.expect("it is in a race")
    }

    /// Notes that the slow command is about to be given.
    pub fn delay_begins(&self) {
        self.delay_state().began = Some(thread_clock());
    }

    /// The slow command for `queue`, and the events that it has to wait for. With no kernel, it is
    /// a quick one behind some large fills. Where a fill is under test, it is to be a copy.
    pub fn slow_call(
        &self,
        queue: Handle,
        fill: LateFill,
        has_events: bool,
        is_copy: bool,
    ) -> Result<(Call, Vec<Handle>)> {
        let LateFill { target, size, word } = fill;
        self.checked_location(target, size);
        let (length, pattern) = (self.delay_length(), word.to_ne_bytes());
        // A kernel that cannot be made fails a test of its own.
        if let Ok(kernel) = self.kernel_named("late_fill") {
            let launch = self.launch_call(
                kernel,
                Range::one_group([1; 3]),
                &self.late_fill_args(fill, length)?,
            )?;
            self.delay_begins();
            return Ok((launch, Vec::new()));
        }
        let data = Data::Repeated { pattern: pattern.into(), size };
        let last = match target {
            _ if !is_copy => target.fill_call(size).with_pattern(&pattern),
            Location::Address(_) => {
                let source = self.new_memory(self.any_usm()?, size)?;
                self.write(self.default_queue()?, source, &data)?;
                target.write_call(source.handle(), size, false)
            }
            _ => call!(urEnqueueMemBufferCopy {
                hBufferSrc: self.buffer_with(&data)?,
                hBufferDst: target.handle(),
                size
            }),
        };
        let bulk = if self.is_on_virtual_gpu()? { pattern.len() } else { SCRATCH };
        let scratch = Location::from(self.new_buffer(bulk)?);
        let (large, mut waits) = (scratch.fill_call(bulk).with_pattern(&pattern), Vec::new());
        self.delay_begins();
        for _ in 0..length {
            if has_events {
                // SAFETY: the region is the whole buffer.
                waits = vec![unsafe { self.enqueue(queue, large.clone().after(&waits)) }?];
            } else {
                // SAFETY: so it is here.
                unsafe { self.call(large.clone().with(fields!(hQueue = queue))) }?;
            }
        }
        Ok((last, waits))
    }

    /// Notes that the [slow command](Self::slow_call) has been given to `queue`.
    pub fn delay_began(&self, queue: Handle, event: Option<Handle>) {
        let mut delay = self.delay_state();
        delay.command = Some((queue, event));
        delay.spent[0] = thread_clock() - delay.began.expect("its call was prepared");
    }

    /// Flushes `queues`, the last one first, and asks whether the slow command is still running.
    /// Asking may submit a batch and hide a fault, so all else is enqueued by now. Only the first
    /// call asks.
    pub fn observe(&self, queues: &[Handle]) -> Result {
        let mut delay = self.delay_state();
        let (Some(began), Some((queue, event))) = (delay.began, delay.command.take()) else {
            return Ok(());
        };
        queues.iter().rev().try_for_each(|queue| self.flush(*queue))?;
        delay.spent[1] = (thread_clock() - began).saturating_sub(delay.spent[0]);
        if !self.is_on_virtual_gpu()? {
            pause(HEAD_START);
        }
        let (object, query, done) = match event {
            Some(event) => (event, EVENT_INFO_COMMAND_EXECUTION_STATUS, EVENT_STATUS_COMPLETE),
            None => (queue, QUEUE_INFO_EMPTY, 1),
        };
        // An answer that is not sound fails a test of its own.
        let answer = self.session.number(object, query).ok().flatten();
        delay.was_running = answer.map(|answer| answer != u64::from(done));
        Ok(())
    }

    /// A worker on the virtual GPU may have other devices too.
    fn is_on_virtual_gpu(&self) -> Result<bool> {
        let name = || self.session.text(self.device(), NAME).map(Option::unwrap_or_default);
        Ok(crate::virtual_gpu::is_attached() && name()?.starts_with(Profile::DEVICE_NAME_PREFIX))
    }

    fn delay_state(&self) -> MutexGuard<'_, Delay> {
        self.delay.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether a time that went from `before` to `now` has followed the delay, which grew fourfold.
fn follows(before: Duration, now: Duration) -> bool {
    before >= Duration::from_micros(500) && (2 * before..8 * before).contains(&now)
}

/// Whether the delay after one of `length` that `took` so long would be well past 100 ms. On a
/// busy machine a short one may take tens of milliseconds too.
fn is_longest(length: u32, took: Duration) -> bool {
    took > Duration::from_millis(if length < 16 { 200 } else { 40 })
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::held(2000, 8100, true)]
    #[case::quick_calls(90, 300, false)]
    #[case::constant(5000, 5200, false)]
    #[case::one_stall(600, 30_000, false)]
    fn only_a_time_that_grows_with_the_delay_shows_a_wait(
        #[case] before: u64,
        #[case] now: u64,
        #[case] expected: bool,
    ) {
        assert_eq!(follows(Duration::from_micros(before), Duration::from_micros(now)), expected);
    }
}
