//! Giving one command of a sequence: to a queue, or by a call in which the host acts.

use super::*;
use ur_conform_adapters::log::{self, Expectation, Step};

impl Run<'_> {
    /// Makes the call of the command at `index`.
    pub(super) fn give(&mut self, index: usize) -> Result {
        let (trial, commands) = (self.trial, &self.sequence.commands);
        let command = &commands[index];
        let (queue, memory) = (self.queues[command.queue], command.to.unwrap_or_default().memory);
        match command.operation {
            // Its events exist only once it is submitted.
            _ if command.is_node() && self.has(Habit::TiesNodes) => Ok(()),
            _ if command.is_node() => self.append(index, None).map(drop),
            Operation::Update => self.update(index),
            Operation::Finish => Ok(trial.finish(queue)?),
            Operation::Wait => {
                Ok(trial.wait(&Vec::from_iter(command.waits.iter().map(|at| self.events[at])))?)
            }
            Operation::Poll => {
                self.flush(commands[command.waits[0]].queue)?;
                self.poll(self.events[&command.waits[0]])
            }
            Operation::DeviceWait => {
                (0..self.queues.len()).try_for_each(|queue| self.flush(queue))?;
                self.attempt(index, self.arguments(index)).map(drop)
            }
            Operation::ContextCopy => {
                self.backlog.push(index);
                self.attempt(index, self.arguments(index)).map(drop)
            }
            Operation::Allocate => self.make(memory).map(|made| self.memories[memory] = made),
            Operation::Release => self.release(self.handle(command.to)),
            Operation::ReleaseQueue => {
                self.queues[command.queue] = Handle::NULL;
                self.release(queue)
            }
            _ => self.enqueue(index),
        }
    }

    /// Flushes the queue at `position`, unless its release has done so.
    pub(super) fn flush(&self, position: usize) -> Result {
        let queue = self.queues[position];
        if queue == Handle::NULL { Ok(()) } else { Ok(self.trial.flush(queue)?) }
    }

    fn enqueue(&mut self, index: usize) -> Result {
        let (sequence, command) = (self.sequence, &self.sequence.commands[index]);
        let (operation, mut queue) = (command.operation, self.queues[command.queue]);
        let awaited =
            command.waits.iter().map(|wait| (sequence.commands[*wait].queue, self.events[wait]));
        let mut waits = Vec::new();
        for (producer, event) in awaited.chain(self.latest_elsewhere(command)) {
            if !waits.contains(&event) {
                waits.push(event);
                // OpenCL, for one, does not issue a command just because another queue waits for it.
                (producer != command.queue).then(|| self.flush(producer)).transpose()?;
            }
        }
        let (is_slow, has_events) = (self.starts_delay(index), sequence.has_events(command.queue));
        let call = match operation {
            Operation::Kernel if is_slow => {
                let target = command.to.map(|to| to.memory);
                let mut later = sequence.commands[index + 1..].iter();
                let is_copy =
                    later.any(|it| it.operation.fills() && it.to.map(|to| to.memory) == target);
                let (call, earlier) =
                    self.trial.slow_call(queue, self.late_fill(index), has_events, is_copy)?;
                waits.extend(earlier);
                call
            }
            Operation::Kernel | Operation::Compute => self.launch(index)?,
            Operation::Submit if self.has(Habit::TiesNodes) => {
                let join;
                (join, queue) = self.submit_tied(index, &std::mem::take(&mut waits))?;
                join
            }
            Operation::Submit => self.submission(index, is_slow)?,
            Operation::HostTask | Operation::NativeCommand => {
                let counter = self.trial.counter();
                self.counters.push((counter, operation.function()));
                self.arguments(index).with(fields!(data = counter))
            }
            _ => self.arguments(index),
        };
        let signals =
            sequence.signals(index) || is_slow && has_events || sequence.devices.share_a_context();
        let call =
            call.after(&waits).with(fields!(hQueue = queue, phEvent = signals.then_some(OUT)));
        let outputs = self.attempt(index, call)?;
        if self.graphs.side_queues.contains(&queue) {
            self.trial.flush(queue)?;
        }
        match operation {
            Operation::Map => self.mapped(index, outputs.handle(signals.into())?),
            Operation::Unmap => self.unmapped(index)?,
            Operation::EnqueuedAllocate => self.allocated(index, outputs.handle(0)?),
            _ => self.backlog.push(index),
        }
        if signals {
            self.signalled(index, &outputs, usize::from(operation == Operation::EnqueuedAllocate))?;
        }
        if is_slow {
            self.trial.delay_began(queue, self.events.get(&index).copied());
        }
        if !command.callbacks.is_empty() {
            // What races here is the setting of the callbacks.
            self.trial.observe(&[])?;
        }
        self.release_kernel(index)
    }

    /// Whether the command at `index` is the slow one, or first submits the graph that has that.
    pub(super) fn starts_delay(&self, index: usize) -> bool {
        let (commands, Some(slow)) = (&self.sequence.commands, self.sequence.slow_command()) else {
            return false;
        };
        let runs_it =
            |at: &usize| commands[*at].is_enqueued() && commands[*at].graph == commands[slow].graph;
        (slow..=index).find(runs_it) == Some(index)
    }

    /// Makes `call` for the command at `index`, whose function an adapter may lack.
    pub(super) fn attempt(&self, index: usize, call: Call) -> Result<Outputs> {
        let command = &self.sequence.commands[index];
        let is_hint = matches!(command.operation, Operation::Advise | Operation::Prefetch);
        let ignored = ResultCode::ADAPTER_SPECIFIC;
        match self.call(call) {
            // The header's prose allows this result for a hint that is ignored.
            Err(failure) if is_hint && failure.returned(&[ignored]) => {
                log::record(|| Step::Expect(Expectation::Result(vec![ignored]), true));
                unsupported(format!("the adapter ignores the hint: {failure}"))
            }
            Err(failure)
                if command.launch.order > 0
                    && failure.returned(&[ResultCode::INVALID_KERNEL_ARGUMENT_INDEX]) =>
            {
                Err(failure)
                    .doubtful()
                    .trying("UR does not say whether a launch may list its arguments in any order")
            }
            result => self.trial.optional(result),
        }
    }
}
