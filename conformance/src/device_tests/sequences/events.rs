//! What a command's event says of it, and its callbacks.

use super::*;
use std::time::Duration;

const STATUS: QueryName = EVENT_INFO_COMMAND_EXECUTION_STATUS;
const PROFILING: &str = "urEventGetProfilingInfo";
const TIMES: &str =
    "UR: COMMAND_START and COMMAND_END are the device's counter when the command starts and ends";

impl Run<'_> {
    /// Takes the event that the command at `index` has just given, at `position` in its `outputs`.
    pub(super) fn signalled(&mut self, index: usize, outputs: &Outputs, position: usize) -> Result {
        let command = &self.sequence.commands[index];
        let Ok(event) = outputs.handle(position) else {
            let logged = self.trial.expect_output(&outputs.function, 0, 1..=u64::MAX);
            return logged
                .or_else(|_| Stop::mismatch(&*outputs.function, "an event", Got::NO_EVENT))
                .citing("UR: a command that is given phEvent returns an event for itself there");
        };
        // SAFETY: the event is new.
        self.events.insert(index, unsafe { self.trial.own(event, "ur_event_handle_t") });
        if self.sequence.devices.share_a_context() {
            command
                .places()
                .for_each(|at| self.memories[at.memory].latest = Some((command.queue, event)));
        }
        // On a device with no kernel, the slow one is a fill or a copy.
        let is_delay = command.is_slow() && self.starts_delay(index);
        if self.has(Habit::ChecksTypes) && command.event && !is_delay {
            let (operation, ty) =
                (command.operation, self.sequence.command_type(index).unwrap_or_default());
            let typed = self.expect_constant(event, EVENT_INFO_COMMAND_TYPE, ty);
            // One test has all the others, and a type that was never set differs each time.
            self.trial.go_on(typed.changing(|it| {
                if !operation.is_basic() && operation != Operation::Compute {
                    it.tried = Some(format!("EVENT_INFO_COMMAND_TYPE is {}", it.got));
                    (it.function, it.got) = (self.sequence.function(index).into(), Got::OTHER_TYPE);
                }
            }))?;
        }
        for &status in &command.callbacks {
            let counter = self.trial.counter();
            self.trial.optional(self.call(call!(urEventSetCallback {
                hEvent: event,
                execStatus: status,
                pfnNotify: Argument::Counter(3),
                pUserData: counter
            })))?;
            self.counters.push((counter, "urEventSetCallback"));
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
            if self.sequence.is_profiled(command.queue) {
                self.trial.go_on(self.check_times(event))?;
            } else {
                let ty = command.operation.command_type().unwrap_or_default();
                self.trial.go_on(self.expect_constant(event, EVENT_INFO_COMMAND_TYPE, ty))?;
                self.trial.go_on(self.expect_constant(event, STATUS, EVENT_STATUS_COMPLETE))?;
            }
        }
        if self.has(Habit::ChecksStatus) {
            self.trial.go_on(self.expect_constant(event, STATUS, EVENT_STATUS_COMPLETE))?;
        }
        self.release_event(index)
    }

    /// Releases the event of the command at `index`, unless the run has further use for it.
    fn release_event(&mut self, index: usize) -> Result {
        let is_needed = !self.sequence.commands[index].callbacks.is_empty()
            || self.sequence.devices.share_a_context()
            || self.starts_delay(index);
        let event = (!is_needed).then(|| self.events.remove(&index)).flatten();
        event.map_or(Ok(()), |event| self.release(event))
    }

    /// Releases the events that the command at `index` was the last to name, if that is the habit.
    pub(super) fn release_unnamed_events(&mut self, index: usize) -> Result {
        let Some((command, later)) = self.sequence.commands[index..]
            .split_first()
            .filter(|_| self.has(Habit::ReleasesEvents))
        else {
            return Ok(());
        };
        let mut unnamed = command
            .waits
            .iter()
            .chain([&index])
            .filter(|at| later.iter().all(|it| !it.waits.contains(at)));
        unnamed.try_for_each(|at| self.release_event(*at))
    }

    /// Warns of an event that is complete while one of its wait list is not. Each is asked before
    /// those, so no progress in between can make it seem so. UR lets a status lag.
    pub(super) fn check_none_is_early(&self) -> Result {
        let is_complete = |event: &Handle| {
            Ok::<_, Stop>(self.info(*event, STATUS)? == u64::from(EVENT_STATUS_COMPLETE))
        };
        for (index, event) in self.events.iter().rev().filter(|_| self.has(Habit::ChecksStatus)) {
            let waits = self.sequence.commands[*index].waits.iter();
            for (wait, awaited) in waits.filter_map(|wait| self.events.get_key_value(wait)) {
                if is_complete(event)? && !is_complete(awaited)? {
                    let logged = self.trial.expect_output("urEventGetInfo", 1, 0..=0);
                    let early = logged.or_else(|_| {
                        Stop::mismatch(
                            "urEventGetInfo",
                            "a status behind that of its wait list",
                            Got::COMPLETE_EARLY,
                        )
                    });
                    let tried =
                        format!("command {} is complete, and {} is not", index + 1, wait + 1);
                    return self.trial.go_on(early.doubtful().trying(tried)).map(drop);
                }
            }
        }
        Ok(())
    }

    /// Holds each event to being complete, now that every queue is finished.
    pub(super) fn check_all_are_complete(&self) -> Result {
        self.trial.each(
            self.events.iter().filter(|_| self.has(Habit::ChecksStatus)),
            |(index, event)| {
                self.expect_constant(*event, STATUS, EVENT_STATUS_COMPLETE)
                    .trying(format!("command {}", index + 1))
            },
        )
    }

    /// Holds the events of commands that move data to having times, which rise along a wait list.
    pub(super) fn check_all_have_times(&self) -> Result {
        let commands = &self.sequence.commands;
        let has_times = |at: &usize| commands[*at].to.is_some() || commands[*at].graph.is_some();
        let timed = self.events.clone().into_iter().filter(|(at, _)| has_times(at));
        let mut starts = BTreeMap::new();
        for (index, event) in timed.filter(|_| self.sequence.habits.contains(&Habit::ChecksTimes)) {
            // Engines may overlap the ends of two commands, and their clocks may differ a little.
            let awaited = commands[index].waits.iter().filter_map(|wait| starts.get(wait));
            let times = self.times(event).trying(format!("command {}", index + 1))?;
            let is_early = awaited.max().is_some_and(|start| times[1] < *start);
            if times[1] == 0 || is_early {
                unreproducible("the times differ in each run");
                let got = if is_early { Got::STALE_TIMES } else { Got::STOPPED };
                let wrong = Stop::mismatch(PROFILING, "times that rise", got);
                let wrong = wrong.trying(format!("command {} ends at {} ns", index + 1, times[1]));
                if times[1] == 0 {
                    return wrong.citing(TIMES);
                }
                self.trial.go_on(wrong.doubtful())?;
            }
            starts.insert(index, times[0]);
        }
        Ok(())
    }

    /// When the command of `event` started and ended.
    fn times(&self, event: Handle) -> Result<[u64; 2]> {
        let time = |query| match self.info(event, query) {
            // The query's own test sees only a plain queue, so this fault is the workload's.
            Err(Stop::Missing(Missing::Blocked { error, .. })) if self.has(Habit::ChecksTimes) => {
                Err(error.into())
            }
            time => time,
        };
        let [start, end] = [time(PROFILING_INFO_COMMAND_START)?, time(PROFILING_INFO_COMMAND_END)?];
        if end < start {
            unreproducible("the times differ in each run");
            Stop::mismatch(PROFILING, "times that rise", Got::ENDS_BEFORE_START)
                .citing(TIMES)
                .trying(format!("the command starts at {start} ns, and ends at {end}"))?;
        }
        Ok([start, end])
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
            .trying(query)
    }

    fn check_times(&mut self, event: Handle) -> Result {
        let [start, end] = self.times(event)?;
        let earlier = std::mem::replace(&mut self.last_end, end);
        if start >= earlier {
            return Ok(());
        }
        unreproducible("the times differ in each run");
        Stop::mismatch(PROFILING, "times that rise", Got::STALE_TIMES).citing(TIMES).trying(format!(
            "the command starts at {start} ns, though it was given after one that ended at {earlier}"
        ))
    }

    /// What `event` answers to `query`. A malformed answer is left to the query's own test.
    fn info(&self, event: Handle, query: QueryName) -> Result<u64> {
        let session = self.trial.session;
        let answer = self.trial.on_a_thread(|| session.number(event, query))?;
        answer.map_or_else(|| unsupported(format!("an event does not answer {query}")), Ok)
    }

    /// Requires one call of each callback, now that every command is complete.
    pub(super) fn count_callbacks(&self) -> Result {
        if self.counters.is_empty() {
            return Ok(());
        }
        let trial = self.trial;
        let are_called =
            eventually(|| Ok(self.counters.iter().all(|(at, _)| trial.number_at(*at, 4) > 0)))?;
        // Time for a second call, which a reproducer needs for the first too.
        pause(Duration::from_millis(2));
        let got = if are_called { Got::CALLED_AGAIN } else { Got::NEVER_CALLED };
        self.counters.iter().try_for_each(|&(at, function)| {
            let counted = trial.expect_number(function, at, 4, 1..=1);
            counted.or_else(|_| Stop::mismatch(function, "one call of the callback", got.clone()))
        })
    }
}
