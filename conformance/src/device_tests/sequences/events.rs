//! What a command's event says of it, and its callbacks.

use super::Run;
use crate::device_tests::toolkit::*;
use std::time::Duration;
use ur_conform_adapters::ur::Outputs;
use ur_conform_expectations::commands::Mode;

const STATUS: QueryName = EVENT_INFO_COMMAND_EXECUTION_STATUS;

impl Run<'_> {
    /// Takes the event among the `outputs` that the command at `index` has just given.
    pub(super) fn signalled(&mut self, index: usize, outputs: &Outputs) -> Result {
        let Ok(event) = outputs.handle(0) else {
            let logged = self.trial.expect_output(&outputs.function, 0, 1..=u64::MAX);
            return logged
                .or_else(|_| Stop::mismatch(&*outputs.function, "an event", Got::NO_EVENT))
                .citing("UR: a command that is given phEvent returns an event for itself there");
        };
        // SAFETY: the event is new.
        self.events.insert(index, unsafe { self.trial.own(event, "ur_event_handle_t") });
        for &status in &self.sequence.commands[index].callbacks {
            let counter = self.trial.counter();
            self.trial.optional(self.call(call!(urEventSetCallback {
                hEvent: event,
                execStatus: status,
                pfnNotify: Argument::Counter(3),
                pUserData: counter
            })))?;
            self.counters.push(counter);
        }
        Ok(())
    }

    /// Asks for the status of `event` until it is complete.
    pub(super) fn poll(&self, event: Handle) -> Result {
        unreproducible("the host asks for a status until it changes");
        if eventually(|| Ok(self.info(event, STATUS)? == u64::from(EVENT_STATUS_COMPLETE)))? {
            return Ok(());
        }
        // UR sets no time, and the device may be busy with the work of others.
        Stop::mismatch("urQueueFlush", "the command to complete", Got::STILL_INCOMPLETE)
            .doubtful()
            .trying("a second after the flush, the event is not COMPLETE")
    }

    /// Checks the event of a command that the host has waited for, and releases it.
    pub(super) fn retire(&mut self, index: usize) -> Result {
        let (command, event) = (&self.sequence.commands[index], self.events[&index]);
        if self.sequence.mode == Mode::Events && command.event {
            // Each fault is to be a finding of one test, so the one on times looks at nothing else.
            if self.sequence.queues[command.queue] & QUEUE_FLAG_PROFILING_ENABLE != 0 {
                self.trial.go_on(self.check_times(event))?;
            } else {
                let ty = command.operation.command_type().unwrap_or_default();
                self.trial.go_on(self.expect_constant(event, EVENT_INFO_COMMAND_TYPE, ty))?;
                self.trial.go_on(self.expect_constant(event, STATUS, EVENT_STATUS_COMPLETE))?;
            }
        }
        // The slow command's event is yet to be asked whether it raced.
        if command.callbacks.is_empty() && self.sequence.slow_command() != Some(index) {
            self.events.remove(&index);
            // SAFETY: its command is complete, and nothing later names it.
            unsafe { self.trial.release_early(event) }?;
        }
        Ok(())
    }

    fn expect_constant(&self, event: Handle, query: QueryName, expected: u32) -> Result {
        let got = match self.info(event, query) {
            // The query's own test sees only the event of a write, so this fault is the command's.
            Err(Stop::Missing(Missing::Blocked { error, .. }))
                if error.got == Got::UNDEFINED_VALUE =>
            {
                u32::MAX
            }
            got => got? as u32,
        };
        let (function, ty) = ("urEventGetInfo", &self.trial.query(query)?.ty.name);
        let name = |value| {
            self.trial.session.table.constant(ty, value).map_or(Got::UNDEFINED_VALUE, Got::Named)
        };
        self.trial
            .expect_output(function, got.into(), expected.into()..=expected.into())
            .or_else(|_| Stop::mismatch(function, name(expected).to_string(), name(got)))
            .trying(format!("{query}, after urEventWait"))
    }

    fn check_times(&mut self, event: Handle) -> Result {
        let start = self.info(event, PROFILING_INFO_COMMAND_START)?;
        let end = self.info(event, PROFILING_INFO_COMMAND_END)?;
        let (got, how) = match std::mem::replace(&mut self.last_end, end) {
            _ if end < start => (Got::ENDS_BEFORE_START, format!("and ends at {end}")),
            earlier if start < earlier => {
                (Got::STALE_TIMES, format!("though it was given after one that ended at {earlier}"))
            }
            _ => return Ok(()),
        };
        unreproducible("the times differ in each run");
        Stop::mismatch("urEventGetProfilingInfo", "times that rise", got)
            .citing(
                "UR: COMMAND_START and COMMAND_END are the device's counter when the command \
                 starts and ends",
            )
            .trying(format!("the command starts at {start} ns, {how}"))
    }

    /// What `event` answers to `query`. A malformed answer is left to the query's own test.
    fn info(&self, event: Handle, query: QueryName) -> Result<u64> {
        let answer = self.trial.session.number(event, query)?;
        answer.map_or_else(|| unsupported(format!("an event does not answer {query}")), Ok)
    }

    /// Requires one call of each callback, now that every command is complete.
    pub(super) fn count_callbacks(&self) -> Result {
        if self.counters.is_empty() {
            return Ok(());
        }
        let (trial, function) = (self.trial, "urEventSetCallback");
        let are_called =
            eventually(|| Ok(self.counters.iter().all(|at| trial.number_at(*at, 4) > 0)))?;
        // Time for a second call, which a reproducer needs for the first too.
        pause(Duration::from_millis(2));
        let got = if are_called { Got::CALLED_AGAIN } else { Got::NEVER_CALLED };
        let counted =
            self.counters.iter().try_for_each(|at| trial.expect_number(function, *at, 4, 1..=1));
        counted.or_else(|_| Stop::mismatch(function, "one call of the callback", got))
    }
}
