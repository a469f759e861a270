//! Runs one sequence of commands on the device, beside the model.

mod calls;
mod events;
mod memory;
mod recorded;

use super::toolkit::*;
use memory::Allocation;
use std::collections::BTreeMap;
use std::sync::Barrier;
use ur_conform_adapters::log::{self, Expectation, Step};
use ur_conform_adapters::ur::Outputs;
use ur_conform_expectations::commands::{
    self, Contents, Mode, Operation, Sequence, Settled, schedule,
};
use ur_conform_expectations::family;

/// The tests of `transfers` and `ordering`.
pub(super) fn tests() -> Vec<DeviceTest> {
    let define = |source: &'static commands::Test| {
        // Memory can come back right on a device that runs no command, such as a simulator.
        let control = source
            .control
            .as_deref()
            .or((source.family == family::TRANSFERS).then_some(KERNELS_RUN));
        let test = test(&source.name, &source.statement).uses(WITH_BUFFER);
        control.into_iter().fold(test, Definition::depends_on).run_each(source, run)
    };
    commands::tests().iter().map(define).collect()
}

fn run(trial: &Trial, sequence: &Sequence) -> Result {
    let schedule = &schedule(sequence).expect("the harness sends only valid sequences");
    memory::require(trial, sequence)?;
    let once = |trial: &Trial| Run::new(trial, sequence, 0)?.perform(schedule);
    let Mode::Threads(threads) = sequence.mode else {
        return if sequence.slow_command().is_some() { trial.race(once) } else { once(trial) };
    };
    // UR lets threads share no handle, so all that takes the context is done here.
    let runs = (0..threads).map(|thread| Run::new(trial, sequence, thread as u32));
    let (runs, start) = (runs.collect::<Result<Vec<_>>>()?, &Barrier::new(threads));
    unreproducible("the commands come from several threads");
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(runs.into_iter().map(|mut run| {
            scope.spawn(move || {
                start.wait();
                run.perform(schedule)
            })
        }));
        trial.each(threads, |thread| thread.join().expect("a panic ends the worker"))
    })
}

/// A sequence, part of the way through, with its objects.
///
/// Every call that it makes is valid, since the model has accepted the sequence and each
/// allocation has the size that the model gives it.
struct Run<'a> {
    trial: &'a Trial<'a>,
    sequence: &'a Sequence,
    salt: u32,
    contents: Contents<'a>,
    queues: Vec<Handle>,
    memories: Vec<Allocation>,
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
    fn new(trial: &'a Trial<'a>, sequence: &'a Sequence, thread: u32) -> Result<Self> {
        let salt = sequence.salt.wrapping_add(thread << 16);
        let mut run = Self {
            trial,
            sequence,
            salt,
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
    fn queue(&self, flags: u32) -> Result<Handle> {
        use ResultCode as R;
        let table = &self.trial.session.table;
        let mut each = (0..u32::BITS).map(|bit| flags & 1 << bit).filter(|flag| *flag != 0);
        if let Some(flag) = each.find(|flag| table.constant("ur_queue_flags_t", *flag).is_none()) {
            return unsupported(format!("{} has no queue flag {flag:#x}", table.release));
        }
        let refusals = [R::INVALID_QUEUE_PROPERTIES, R::INVALID_VALUE, R::UNSUPPORTED_FEATURE];
        match self.trial.new_queue(flags) {
            Err(stop)
                if stop.returned(&refusals)
                    && flags & !self.trial.flags(QUEUE_PROPERTIES)? != 0 =>
            {
                unsupported(format!("the device has no queue with the flags {flags:#x}"))
            }
            queue => queue,
        }
    }

    fn perform(&mut self, schedule: &[Settled]) -> Result {
        let given = match self.sequence.mode {
            Mode::Recorded(submissions) => self.record(submissions),
            _ => schedule.iter().enumerate().try_for_each(|(index, settled)| {
                self.give(index)?;
                self.look(settled)
            }),
        };
        let observed = given.and_then(|()| self.trial.observe(&self.queues));
        observed.and(self.drain())?;
        self.count_callbacks()?;
        if self.sequence.mode == Mode::Events { Ok(()) } else { self.read_back() }
    }

    /// Makes the call of the command at `index`.
    fn give(&mut self, index: usize) -> Result {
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
        let is_slow = self.sequence.slow_command() == Some(index);
        let has_events = self.sequence.queues[command.queue] & QUEUE_FLAG_DISCARD_EVENTS == 0;
        let call = match operation {
            Operation::Finish => return Ok(self.trial.finish(queue)?),
            Operation::Wait => return Ok(self.trial.wait(&waits)?),
            Operation::Poll => return self.poll(waits[0]),
            Operation::Kernel if is_slow => {
                let target = command.to.map(|to| to.memory);
                let mut rivals = self.sequence.commands[index + 1..]
                    .iter()
                    .filter(|later| later.operation.fills());
                let is_copy = rivals.any(|later| later.to.map(|to| to.memory) == target);
                let (call, earlier) =
                    self.trial.slow_call(queue, self.late_fill(index), has_events, is_copy)?;
                waits.extend(earlier);
                call
            }
            Operation::Kernel => {
                let (kernel, length) =
                    (self.trial.kernel_named("late_fill")?, u32::from(command.is_slow()));
                self.trial.late_fill_call(kernel, self.late_fill(index), length)?
            }
            _ => self.arguments(index),
        };
        let signals = self.sequence.signals(index) || is_slow && has_events;
        let outputs = self.attempt(
            operation,
            call.after(&waits).with(fields!(hQueue = queue, phEvent = signals.then_some(OUT))),
        )?;
        match operation {
            Operation::Map => self.mapped(index, outputs.handle(signals.into())?),
            Operation::Unmap => self.unmapped(index)?,
            _ => self.apply(index),
        }
        if signals {
            self.signalled(index, &outputs)?;
        }
        if is_slow {
            self.trial.delay_began(queue, self.events.get(&index).copied());
        }
        if !command.callbacks.is_empty() {
            // What races here is the setting of the callbacks.
            self.trial.observe(&[])?;
        }
        Ok(())
    }

    /// Looks at what the latest call has settled, at once, while a missed wait still shows.
    fn look(&mut self, settled: &Settled) -> Result {
        for memory in &settled.memories {
            self.compare_in_place(*memory)?;
        }
        for map in settled.maps.iter().filter(|_| self.sequence.mode != Mode::Events) {
            self.use_mapping(*map)?;
        }
        settled.events.iter().try_for_each(|command| self.retire(*command))
    }

    /// Leaves nothing mapped or running, however far the sequence got.
    fn drain(&mut self) -> Result {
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

    fn call(&self, call: Call) -> Result<Outputs, FailedCall> {
        // SAFETY: see `Run`. Nothing is released while a command may still use it.
        unsafe { self.trial.call(call) }
    }

    /// Makes the call of `operation`, which an adapter may lack.
    fn attempt(&self, operation: Operation, call: Call) -> Result<Outputs> {
        let (is_hint, ignored) = (
            matches!(operation, Operation::Advise | Operation::Prefetch),
            ResultCode::ADAPTER_SPECIFIC,
        );
        match self.call(call) {
            // The header's prose allows this result for a hint that is ignored.
            Err(failure) if is_hint && failure.returned(&[ignored]) => {
                log::record(|| Step::Expect(Expectation::Result(vec![ignored]), true));
                unsupported(format!("the adapter ignores the hint: {failure}"))
            }
            result => self.trial.optional(result),
        }
    }
}
