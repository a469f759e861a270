//! Runs one sequence of commands on the device, beside the model.

mod bindless;
mod calls;
mod events;
mod give;
mod graphs;
mod huge;
mod kernels;
mod memory;
mod requirements;
mod sites;

use super::toolkit::*;
use memory::Allocation;
use sites::Site;
use std::collections::BTreeMap;
use std::sync::Barrier;
use ur_conform_adapters::ur::Outputs;
use ur_conform_expectations::commands::{
    self, Contents, Habit, Mode, Operation, Sequence, Settled, schedule,
};
use ur_conform_expectations::family;

/// The tests of `transfers`, `ordering` and `workloads`.
pub(super) fn tests() -> Vec<DeviceTest> {
    let define = |source: &'static commands::Test| {
        let mut test = test(&source.name, &source.statement).uses(WITH_BUFFER);
        if source.family == family::TRANSFERS && source.controls.is_empty() {
            // Memory can come back right on a device that runs no command, such as a simulator.
            test = test.depends_on(KERNELS_RUN);
        } else if source.is_long {
            test = test.strict();
        }
        source
            .controls
            .iter()
            .map(String::as_str)
            .fold(test, Definition::depends_on)
            .run_each(source, run)
    };
    commands::tests().iter().map(define).collect()
}

fn run(trial: &Trial, model: &Sequence) -> Result {
    let schedule = &schedule(model).expect("the harness sends only valid sequences");
    let real = &if model.mode == Mode::Huge { model.enlarged() } else { model.clone() };
    requirements::check(trial, real)?;
    let once = |trial: &Trial| Run::new(trial, [model, real], 0, None)?.perform(schedule);
    let threads = match model.mode {
        Mode::Threads(threads) | Mode::SharedQueues(threads) => threads,
        Mode::Repeated => {
            let first = Run::new(trial, [model, real], 0, None)?;
            return trial.expect_no_leak("workload", FEW, |trial| {
                Run { trial, ..first.clone() }.perform(schedule)
            });
        }
        _ if model.slow_command().is_some() => return trial.race(once),
        _ => return once(trial),
    };
    // UR lets threads share no handle, so all that takes the context is done here.
    let mut runs: Vec<Run<'_>> = Vec::new();
    for thread in 0..threads as u32 {
        let shared = runs.first().filter(|_| matches!(model.mode, Mode::SharedQueues(_)));
        runs.push(Run::new(trial, [model, real], thread, shared)?);
    }
    unreproducible("the commands come from several threads");
    let start = &Barrier::new(threads);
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
#[derive(Clone)]
struct Run<'a> {
    trial: &'a Trial<'a>,
    /// With its real sizes.
    sequence: &'a Sequence,
    /// The bytes of each memory.
    sizes: Vec<usize>,
    salt: u32,
    contents: Contents<'a>,
    /// The commands that the model is yet to do. It would give a driver time between two calls.
    backlog: Vec<usize>,
    sites: Vec<Site>,
    /// Null once it is released.
    queues: Vec<Handle>,
    memories: Vec<Allocation>,
    /// The pool of the memories that are from one.
    pool: Handle,
    /// By the position of its command, each event that is held, each open mapping, and the kernel
    /// of each launch.
    events: BTreeMap<usize, Handle>,
    mappings: BTreeMap<usize, Handle>,
    kernels: BTreeMap<usize, Handle>,
    graphs: graphs::Graphs,
    /// What each callback adds 1 to, with the function that was given the callback.
    counters: Vec<(Handle, &'static str)>,
    /// When the latest command ended of those that the host has waited for, on the device's clock.
    last_end: u64,
    /// Wrong bytes spread to all that copies them, so only the first are a finding.
    has_differed: bool,
}

impl<'a> Run<'a> {
    /// Makes the objects for one `thread`, which may use the queues of the `first` one.
    fn new(
        trial: &'a Trial<'a>,
        [model, sequence]: [&'a Sequence; 2],
        thread: u32,
        first: Option<&Self>,
    ) -> Result<Self> {
        let salt = sequence.salt.wrapping_add(thread << 16);
        let sites = sites::of(trial, sequence.devices)?;
        if sequence.habits.contains(&Habit::NewThreads) {
            unreproducible("each call comes from a new thread");
            trial.call_from_new_threads();
        }
        let (queues, memories, events, mappings, kernels, graphs, counters) = Default::default();
        let mut run = Self {
            trial,
            sequence,
            sizes: (0..sequence.memories.len()).map(|memory| sequence.size(memory)).collect(),
            salt,
            contents: Contents::new(model, |memory, size| {
                memory::initial(salt, memory, size).bytes()
            }),
            backlog: Vec::new(),
            sites,
            queues,
            memories,
            pool: Handle::NULL,
            events,
            mappings,
            kernels,
            graphs,
            counters,
            last_end: 0,
            has_differed: false,
        };
        run.queues = match first {
            Some(first) => first.queues.clone(),
            None => (0..sequence.queues.len())
                .map(|queue| run.new_queue(queue))
                .collect::<Result<_>>()?,
        };
        run.allocate()?;
        run.make_kernels()?;
        Ok(run)
    }

    fn perform(&mut self, schedule: &[Settled]) -> Result {
        let given = match self.sequence.mode {
            Mode::Recorded(submissions) => self.record(submissions),
            _ => schedule.iter().enumerate().try_for_each(|(index, settled)| {
                self.give(index)?;
                self.look(index, settled)
            }),
        };
        let observed = given.and_then(|()| self.trial.observe(&self.held_queues()));
        observed.and_then(|()| self.check_none_is_early()).and(self.drain())?;
        self.check_all_are_complete()?;
        self.check_all_have_times()?;
        self.count_callbacks()?;
        if self.compares() { self.read_back() } else { Ok(()) }
    }

    /// Whether its memory is compared with the model. Wrong bytes would hide a wrong type.
    fn compares(&self) -> bool {
        !matches!(self.sequence.mode, Mode::Events | Mode::Repeated)
            && !self.has(Habit::ChecksTypes)
    }

    fn has(&self, habit: Habit) -> bool {
        self.sequence.habits.contains(&habit)
    }

    /// Looks at what the call at `index` has settled, at once, while a missed wait still shows.
    fn look(&mut self, index: usize, settled: &Settled) -> Result {
        if self.compares() {
            settled.memories.iter().try_for_each(|memory| self.compare_in_place(*memory))?;
            settled.maps.iter().try_for_each(|map| self.use_mapping(*map))?;
        }
        settled.events.iter().try_for_each(|command| self.retire(*command))?;
        self.release_unnamed_events(index)
    }

    fn held_queues(&self) -> Vec<Handle> {
        let all = self.queues.iter().chain(&self.graphs.side_queues);
        all.copied().filter(|queue| *queue != Handle::NULL).collect()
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
        Ok(self.held_queues().into_iter().try_for_each(|queue| self.trial.finish(queue))?)
    }

    /// The pattern or seed of the command at `index`, or what the host writes into its mapping.
    fn data(&self, index: usize, size: usize) -> Data {
        data(self.salt, index, size)
    }

    /// Has the model do the commands that have been given.
    fn catch_up(&mut self) {
        for index in self.backlog.drain(..) {
            self.contents.run(index, |at, size| data(self.salt, at, size).bytes());
        }
    }

    fn call(&self, call: Call) -> Result<Outputs, FailedCall> {
        // SAFETY: see `Run`.
        unsafe { self.trial.call(call) }
    }

    fn release(&self, object: Handle) -> Result {
        // SAFETY: see `Run`. The model lets nothing name an object once it is released.
        Ok(unsafe { self.trial.release_early(object) }?)
    }
}

fn data(salt: u32, index: usize, size: usize) -> Data {
    Data::noise(salt.wrapping_add((1 << 8) + index as u32), size)
}
