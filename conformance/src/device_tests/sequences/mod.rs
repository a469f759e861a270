//! Runs one sequence of commands on the device, beside the model.

mod calls;
mod delay;
mod events;
mod memory;
mod recorded;

use super::kernels::KERNELS_RUN;
use super::{DeviceTest, Stop, Trial, Work};
use crate::model::Reply;
use delay::Delay;
use memory::Allocation;
use std::collections::BTreeMap;
use std::sync::{Barrier, LazyLock};
use ur_conform_adapters::log::{self, Call, Data, OUT, Step};
use ur_conform_adapters::ur::{Fixtures, Outputs, UrError};
use ur_conform_adapters::{Handle, call};
use ur_conform_expectations::commands::{
    self, Contents, Mode, Operation, Sequence, Settled, schedule,
};
use ur_conform_expectations::{ResultCode, family};

/// The tests of `transfers` and `ordering`.
pub(super) static TESTS: LazyLock<Vec<DeviceTest>> = LazyLock::new(|| {
    let device_test = |test: &'static commands::Test| DeviceTest {
        name: &test.name,
        family: test.family,
        statement: &test.statement,
        inputs: &[],
        tries: &[],
        needs: &["context", "command_queue", "buffer", "event"],
        controls: match &test.control {
            Some(control) => vec![control.as_str()].leak(),
            // Memory can come back right on a device that runs no command, such as a simulator.
            None if test.family == family::TRANSFERS => &[KERNELS_RUN],
            None => &[],
        },
        checks_calls: false,
        on_sub_devices: test.is_for_sub_devices(),
        work: Work::Sequences(test),
    };
    commands::tests().iter().map(device_test).collect()
});

/// Runs `sequence` on the device of `fixtures`.
pub(crate) fn run(fixtures: &Fixtures<'_>, sequence: &Sequence) -> Reply {
    Trial::run(fixtures, &[], |trial| {
        let schedule = schedule(sequence).expect("the harness sends only valid sequences");
        let context = trial.shared_context()?;
        memory::require(trial, sequence)?;
        let threads = if let Mode::Threads(threads) = sequence.mode { threads } else { 1 };
        // UR lets threads share no handle, so all that takes the context is done here.
        let runs = (0..threads).map(|thread| Run::new(trial, context, sequence, thread as u32));
        let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
        if let [run] = &mut runs[..] {
            return run.perform(&schedule);
        }
        log::record(|| Step::Unreproducible("the commands come from several threads".into()));
        let start = Barrier::new(threads);
        std::thread::scope(|scope| {
            let (start, schedule) = (&start, &schedule);
            let mut threads = Vec::new();
            for mut run in runs {
                threads.push(scope.spawn(move || {
                    start.wait();
                    run.perform(schedule)
                }));
            }
            threads.into_iter().try_for_each(|thread| thread.join().expect("a test does not panic"))
        })
    })
}

/// A sequence, part of the way through, with its objects.
///
/// Every call that it makes is valid, since the model has accepted the sequence and each
/// allocation has the size that the model gives it.
struct Run<'a> {
    trial: &'a Trial<'a>,
    context: Handle,
    sequence: &'a Sequence,
    salt: u32,
    contents: Contents<'a>,
    queues: Vec<Handle>,
    memories: Vec<Allocation>,
    delay: Option<Delay>,
    /// By the position of its command, each event that is held and each open mapping.
    events: BTreeMap<usize, Handle>,
    mappings: BTreeMap<usize, Handle>,
    /// What each callback adds 1 to.
    counters: Vec<Handle>,
    /// When the latest command ended of those that the host has waited for, on the device's clock.
    last_end: u64,
    /// Wrong bytes spread to all that copies them, so only the first are a finding.
    has_differed: bool,
}

impl<'a> Run<'a> {
    fn new(
        trial: &'a Trial<'a>,
        context: Handle,
        sequence: &'a Sequence,
        thread: u32,
    ) -> Result<Self, Stop> {
        let salt = sequence.salt.wrapping_add(thread << 16);
        let has_kernel =
            sequence.commands.iter().any(|command| command.operation == Operation::Kernel);
        let mut run = Self {
            trial,
            context,
            sequence,
            salt,
            delay: has_kernel.then(|| Delay::new(trial, context, sequence)).transpose()?,
            contents: Contents::new(sequence, |memory, size| {
                memory::initial(salt, memory, size).bytes()
            }),
            queues: Vec::new(),
            memories: Vec::new(),
            events: BTreeMap::new(),
            mappings: BTreeMap::new(),
            counters: Vec::new(),
            last_end: 0,
            has_differed: false,
        };
        for flags in &sequence.queues {
            run.queues.push(run.queue(*flags)?);
        }
        run.allocate()?;
        Ok(run)
    }

    /// A queue with `flags`, which the device need have only if it lists them.
    fn queue(&self, flags: u32) -> Result<Handle, Stop> {
        use ResultCode as R;
        let mut each =
            (0..u32::BITS).map(|bit| u64::from(flags & 1 << bit)).filter(|flag| *flag != 0);
        if let Some(flag) = each.find(|flag| self.constant("ur_queue_flags_t", *flag).is_none()) {
            let release = self.trial.session.table.release;
            return Err(Stop::unsupported(format!("{release} has no queue flag {flag:#x}")));
        }
        match self.trial.queue(self.context, flags) {
            Err(UrError::Returned(
                _,
                R::INVALID_QUEUE_PROPERTIES | R::INVALID_VALUE | R::UNSUPPORTED_FEATURE,
            )) if flags & !self.trial.flags("QUEUE_PROPERTIES")? != 0 => {
                Err(Stop::unsupported(format!("the device has no queue with the flags {flags:#x}")))
            }
            queue => Ok(queue?),
        }
    }

    fn perform(&mut self, schedule: &[Settled]) -> Result<(), Stop> {
        let given = match self.sequence.mode {
            Mode::Recorded(submissions) => self.record(submissions),
            _ => schedule.iter().enumerate().try_for_each(|(index, settled)| {
                self.give(index)?;
                self.look(settled)
            }),
        };
        let drained = self.drain();
        given.and(drained)?;
        self.count_callbacks()?;
        if self.sequence.mode == Mode::Events { Ok(()) } else { self.read_back() }
    }

    /// Makes the call of the command at `index`.
    fn give(&mut self, index: usize) -> Result<(), Stop> {
        let command = &self.sequence.commands[index];
        let (operation, queue) = (command.operation, self.queues[command.queue]);
        let mut waits: Vec<Handle> = command.waits.iter().map(|wait| self.events[wait]).collect();
        // OpenCL, for one, does not issue a command just because another queue waits for it.
        for producer in command.waits.iter().map(|wait| self.sequence.commands[*wait].queue) {
            if operation == Operation::Poll
                || producer != command.queue && operation != Operation::Wait
            {
                self.trial.flush(self.queues[producer])?;
            }
        }
        let call = match (operation, self.delay) {
            (Operation::Finish, _) => return Ok(self.trial.finish(queue)?),
            (Operation::Wait, _) => return Ok(self.trial.wait(&waits)?),
            (Operation::Poll, _) => return self.poll(waits[0]),
            (Operation::Kernel, Some(delay)) => delay.call(self, index, &mut waits)?,
            _ => self.arguments(index),
        };
        let mut call = call.with("hQueue", queue);
        if !waits.is_empty() {
            call = call.with("numEventsInWaitList", waits.len()).with("phEventWaitList", waits);
        }
        let (function, signals) = (call.function.clone(), self.sequence.signals(index));
        let outputs = self.attempt(call.with("phEvent", signals.then_some(OUT)))?;
        match operation {
            Operation::Map => self.mapped(index, outputs.handle(signals.into(), function.clone())?),
            Operation::Unmap => self.unmapped(index)?,
            _ => self.apply(index),
        }
        if signals { self.signalled(index, &function, outputs.number(0)) } else { Ok(()) }
    }

    /// Looks at what the latest call has settled, at once, while a missed wait still shows.
    fn look(&mut self, settled: &Settled) -> Result<(), Stop> {
        for memory in &settled.memories {
            self.compare_in_place(*memory);
        }
        for map in settled.maps.iter().filter(|_| self.sequence.mode != Mode::Events) {
            self.use_mapping(*map);
        }
        settled.events.iter().try_for_each(|command| self.retire(*command))
    }

    /// Leaves nothing mapped or running, however far the sequence got.
    fn drain(&mut self) -> Result<(), Stop> {
        for (map, pointer) in std::mem::take(&mut self.mappings) {
            let command = &self.sequence.commands[map];
            let (queue, buffer) = (self.queues[command.queue], self.handle(command.to));
            self.trial.finish(queue)?;
            self.call(call!(urEnqueueMemUnmap {
                hQueue: queue,
                hMem: buffer,
                pMappedPtr: pointer
            }))?;
        }
        Ok(self.queues.iter().try_for_each(|queue| self.trial.finish(*queue))?)
    }

    /// The pattern of the command at `index`, or what the host writes into its mapping.
    fn data(&self, index: usize, size: usize) -> Data {
        Data::noise(self.salt.wrapping_add(1 << 8 | index as u32), size)
    }

    /// Has the model do the command at `index`.
    fn apply(&mut self, index: usize) {
        let command = &self.sequence.commands[index];
        self.contents.apply(command, &self.data(index, command.pattern).bytes());
    }

    fn call(&self, call: Call) -> Result<Outputs, UrError> {
        // SAFETY: see `Run`. Nothing is released while a command may still use it.
        unsafe { self.trial.call(call) }
    }

    /// Makes a call that an adapter might not have. It may refuse where the header says so and
    /// the device has not claimed otherwise. A refusal that the header does not list is a warning.
    fn attempt(&self, call: Call) -> Result<Outputs, Stop> {
        let refusal = ResultCode::UNSUPPORTED_FEATURE;
        let function = match self.call(call) {
            Err(UrError::Returned(function, result)) if result == refusal => function,
            other => return Ok(other?),
        };
        let claim = match &*function {
            "urEnqueueUSMFill2D" => {
                self.trial.session.number(self.context, "CONTEXT_INFO_USM_FILL2D_SUPPORT")?
            }
            "urEnqueueUSMMemcpy2D" => {
                self.trial.session.number(self.context, "CONTEXT_INFO_USM_MEMCPY2D_SUPPORT")?
            }
            _ if function.starts_with("urEnqueueMemImage") => self.trial.says("IMAGE_SUPPORT")?,
            _ => None,
        };
        let declared = self.trial.session.table.function(&function);
        Err(match declared.is_some_and(|declared| declared.results.contains(&refusal)) {
            _ if claim > Some(0) => UrError::Returned(function, refusal).into(),
            true => Stop::unsupported(format!("{function} returns {refusal}")),
            false => Stop::mismatch(&function, "SUCCESS", refusal).doubtful().trying(format!(
                "{function} is refused with a result that the header does not list for it"
            )),
        })
    }
}
