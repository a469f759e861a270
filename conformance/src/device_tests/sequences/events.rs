//! What a command's event says of it, and its callbacks.

use super::Run;
use crate::device_tests::{Stop, trial::pause};
use crate::model::{Basis, NEVER_CALLED, STILL_INCOMPLETE};
use std::time::Duration;
use ur_conform_adapters::log::{self, Argument, Expectation, Step};
use ur_conform_adapters::{Handle, Missing, call};
use ur_conform_expectations::commands::Mode;
use ur_conform_expectations::constants::*;

/// How long the host goes on asking for something that is due at once.
const PATIENCE: Duration = Duration::from_secs(1);
const UNDEFINED: &str = "UNDEFINED_VALUE";
const STATUS: &str = "EVENT_INFO_COMMAND_EXECUTION_STATUS";

/// Asks `is_so` after ever longer pauses, until it holds or the patience is spent.
fn eventually(mut is_so: impl FnMut() -> Result<bool, Stop>) -> Result<bool, Stop> {
    let (mut next, mut spent) = (Duration::from_micros(100), Duration::ZERO);
    while !is_so()? {
        if spent >= PATIENCE {
            return Ok(false);
        }
        pause(next);
        spent += next;
        next = (next * 2).min(PATIENCE / 10);
    }
    Ok(true)
}

fn clause(words: &str) -> Basis {
    Basis::Clause(format!("UR: {words}"))
}

impl Run<'_> {
    /// Takes the `event` that `function` has just given for the command at `index`.
    pub(super) fn signalled(
        &mut self,
        index: usize,
        function: &str,
        event: u64,
    ) -> Result<(), Stop> {
        let basis = || clause("a command that is given phEvent returns an event for itself there");
        if event == 0 {
            log::record(|| Step::Expect(Expectation::Output([1, u64::MAX]), false));
            return Err(Stop::mismatch(function, "an event", "NO_EVENT").resting_on(basis()));
        }
        // SAFETY: the event is new.
        let event = unsafe { self.trial.own(Handle(event as usize), "urEventRelease") };
        self.events.insert(index, event);
        for &status in &self.sequence.commands[index].callbacks {
            let counter = self.trial.host(size_of::<u32>());
            // A driver may call back at any time, even wrongly.
            self.trial.keep_host_memory();
            self.attempt(call!(urEventSetCallback {
                hEvent: event,
                execStatus: status,
                pfnNotify: Argument::Counter(3),
                pUserData: counter
            }))?;
            self.counters.push(counter);
        }
        Ok(())
    }

    /// Asks for the status of `event` until it is complete.
    pub(super) fn poll(&self, event: Handle) -> Result<(), Stop> {
        log::record(|| Step::Unreproducible("the host asks for a status until it changes".into()));
        let is_complete = || Ok(self.info(event, STATUS)? == u64::from(EVENT_STATUS_COMPLETE));
        if eventually(is_complete)? {
            return Ok(());
        }
        // UR sets no time, and the device may be busy with the work of others.
        let stop =
            Stop::mismatch("urQueueFlush", "the command to complete", STILL_INCOMPLETE).doubtful();
        Err(stop.trying("a second after the flush, the event is not COMPLETE".into()))
    }

    /// Checks the event of a command that the host has waited for, and releases it.
    pub(super) fn retire(&mut self, index: usize) -> Result<(), Stop> {
        let (command, event) = (&self.sequence.commands[index], self.events[&index]);
        if self.sequence.mode == Mode::Events && command.event {
            // Each fault is to be a finding of one test, so the one on times looks at nothing else.
            if self.sequence.queues[command.queue] & QUEUE_FLAG_PROFILING_ENABLE != 0 {
                self.check_times(event)?;
            } else {
                let ty = command.operation.command_type().unwrap_or_default();
                self.expect_constant(event, "EVENT_INFO_COMMAND_TYPE", "ur_command_t", ty)?;
                self.expect_constant(event, STATUS, "ur_event_status_t", EVENT_STATUS_COMPLETE)?;
            }
        }
        if command.callbacks.is_empty() {
            self.events.remove(&index);
            // SAFETY: its command is complete, and nothing later names it.
            unsafe { self.trial.release_early(event) }?;
        }
        Ok(())
    }

    fn expect_constant(
        &self,
        event: Handle,
        query: &str,
        ty: &str,
        expected: u32,
    ) -> Result<(), Stop> {
        let got = match self.info(event, query) {
            // The query's own test sees only the event of a write, so this fault is the command's.
            Err(Stop::Missing(Missing::Blocked { error, .. }, _)) if error.got == UNDEFINED => {
                u64::MAX
            }
            got => got?,
        };
        let expected = u64::from(expected);
        if self.trial.expect_output("urEventGetInfo", got, expected..=expected).is_err() {
            let name = |value| self.constant(ty, value).unwrap_or_else(|| UNDEFINED.into());
            let stop = Stop::mismatch("urEventGetInfo", name(expected), name(got));
            self.trial.note(stop.trying(format!("{query}, after urEventWait")));
        }
        Ok(())
    }

    fn check_times(&mut self, event: Handle) -> Result<(), Stop> {
        let start = self.info(event, "PROFILING_INFO_COMMAND_START")?;
        let end = self.info(event, "PROFILING_INFO_COMMAND_END")?;
        let earlier = std::mem::replace(&mut self.last_end, end);
        let (token, tried) = if end < start {
            ("ENDS_BEFORE_START", format!("the command starts at {start} ns, and ends at {end}"))
        } else if start < earlier {
            (
                "STALE_TIMES",
                format!(
                    "the command starts at {start} ns, though it was given after one that ended at {earlier}"
                ),
            )
        } else {
            return Ok(());
        };
        log::record(|| Step::Unreproducible("the times differ in each run".into()));
        let basis = clause(
            "COMMAND_START and COMMAND_END are the device's counter when the command starts and ends",
        );
        let stop = Stop::mismatch("urEventGetProfilingInfo", "times that rise", token);
        self.trial.note(stop.resting_on(basis).trying(tried));
        Ok(())
    }

    /// What `event` answers to `query`. A malformed answer is left to the query's own test.
    fn info(&self, event: Handle, query: &str) -> Result<u64, Stop> {
        let answer = self.trial.session.number(event, query)?;
        answer.ok_or_else(|| Stop::unsupported(format!("an event does not answer {query}")))
    }

    /// Requires one call of each callback, now that every command is complete.
    pub(super) fn count_callbacks(&self) -> Result<(), Stop> {
        if self.counters.is_empty() {
            return Ok(());
        }
        let is_called = |counter: &Handle| self.trial.load(*counter, 4) != [0; 4];
        let are_called = eventually(|| Ok(self.counters.iter().all(is_called)))?;
        // Time for a second call, which a reproducer needs for the first too.
        pause(Duration::from_millis(2));
        for counter in &self.counters {
            let token = if are_called { "CALLED_AGAIN" } else { NEVER_CALLED };
            let counted = self.trial.expect_number("urEventSetCallback", *counter, 4, 1..=1);
            counted.map_err(|_| {
                Stop::mismatch("urEventSetCallback", "one call of the callback", token)
            })?;
        }
        Ok(())
    }
}
