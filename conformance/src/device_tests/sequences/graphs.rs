//! A sequence's command buffers: recording, submitting and updating them.

use super::*;

const EVENT: &str = "ur_event_handle_t";

/// What has been recorded so far.
#[derive(Clone, Default)]
pub(super) struct Graphs {
    /// Each command buffer, and whether it is finalized.
    buffers: BTreeMap<Option<usize>, (Handle, bool)>,
    /// By the position of each command, its sync point, and its handle if it is to be updated.
    sync_points: BTreeMap<usize, u64>,
    handles: BTreeMap<usize, Handle>,
    /// The updates of the batch that is being gathered.
    batch: Vec<(Handle, Struct)>,
    /// The queues on which the events of tied commands meet those of the sequence.
    pub side_queues: Vec<Handle>,
}

impl Run<'_> {
    /// Appends every command to one command buffer, and submits that so many times.
    pub(super) fn record(&mut self, submissions: usize) -> Result {
        let all = 0..self.sequence.commands.len();
        self.command_buffer(None)?;
        all.clone().try_for_each(|index| self.append(index, None).map(drop))?;
        let submit = self.submit_call(None)?.with(fields!(hQueue = self.queues[0]));
        for submission in 0..submissions {
            // Only later releases say that submissions may overlap, and in which order they run.
            if submission > 0 {
                self.trial.finish(self.queues[0])?;
                self.renew()?;
            }
            self.call(submit.clone())?;
            self.backlog.extend(all.clone());
        }
        Ok(())
    }

    /// The command buffer of `graph`, or else that of a whole sequence which is recorded.
    fn command_buffer(&mut self, graph: Option<usize>) -> Result<Handle> {
        if !self.graphs.buffers.contains_key(&graph) {
            let sequence = self.sequence;
            let desc = fields!(
                isInOrder =
                    graph.map_or(sequence.is_in_order(0), |at| sequence.graphs[at].in_order),
                isUpdatable = self.is_updated(graph),
                enableProfiling = sequence.is_profiled(0)
            );
            let buffer = self.trial.command_buffer(self.sites[0].context, desc)?;
            self.graphs.buffers.insert(graph, (buffer, false));
        }
        Ok(self.graphs.buffers[&graph].0)
    }

    fn is_updated(&self, graph: Option<usize>) -> bool {
        let mut commands = self.sequence.commands.iter();
        commands.any(|it| it.operation == Operation::Update && it.graph == graph)
            || self.has(Habit::TiesNodes) && self.sequence.is_resubmitted()
    }

    /// Appends the command at `index`. If it is to wait for a `gate`, gives its own event.
    pub(super) fn append(&mut self, index: usize, gate: Option<Handle>) -> Result<Option<Handle>> {
        let command = &self.sequence.commands[index];
        let buffer = self.command_buffer(command.graph)?;
        let waits = Vec::from_iter(command.waits.iter().map(|wait| self.graphs.sync_points[wait]));
        let call = match command.operation {
            Operation::Kernel | Operation::Compute => self.launch(index)?,
            _ => calls::appended(self.arguments(index), self.sequence.function(index)),
        };
        let call = call.after(gate.as_slice()).with(fields!(
            numSyncPointsInWaitList = waits.len(),
            pSyncPointWaitList = waits,
            phEvent = gate.map(|_| OUT)
        ));
        let is_named = self.is_updated(command.graph)
            && (command.operation == Operation::Compute || gate.is_some());
        let has_point = is_named || gate.is_some() || self.sequence.signals(index);
        let outputs = if is_named {
            // SAFETY: see `Run`.
            let outputs =
                self.trial.optional(unsafe { self.trial.append_updatable(buffer, call) })?;
            self.graphs.handles.insert(index, outputs.handle(outputs.values.len() - 1)?);
            outputs
        } else {
            let point = has_point.then_some(OUT);
            self.attempt(index, call.with(fields!(hCommandBuffer = buffer, pSyncPoint = point)))?
        };
        self.graphs.sync_points.extend(has_point.then(|| (index, outputs.number(0))));
        // SAFETY: the event is new.
        gate.map(|_| Ok(unsafe { self.trial.own(outputs.handle(1)?, EVENT) })).transpose()
    }

    /// Makes the submission at `index` with no event of its own. Each of its commands waits for
    /// `waits` instead. Gives a command and its queue, which complete when all of them have.
    pub(super) fn submit_tied(&mut self, index: usize, waits: &[Handle]) -> Result<(Call, Handle)> {
        let (trial, commands) = (self.trial, &self.sequence.commands);
        let (graph, marker) = (commands[index].graph, call!(urEnqueueEventsWait {}));
        let side = trial.new_queue(0)?;
        (0..self.queues.len()).try_for_each(|queue| self.flush(queue))?;
        // An update cannot change how many events a command waits for, so they are made one.
        // SAFETY: see `Run`.
        let gate = unsafe { trial.enqueue(side, marker.clone().after(waits)) }?;
        trial.flush(side)?;
        let mut events = Vec::new();
        for node in (0..index).filter(|at| commands[*at].is_node() && commands[*at].graph == graph)
        {
            let Some(&command) = self.graphs.handles.get(&node) else {
                events.extend(self.append(node, Some(gate))?);
                continue;
            };
            self.call(
                call!(urCommandBufferUpdateWaitEventsExp { hCommand: command }).after(&[gate]),
            )?;
            let renew = call!(urCommandBufferUpdateSignalEventExp {
                hCommand: command,
                phSignalEvent: OUT
            });
            // SAFETY: see `Run`.
            events.push(unsafe { trial.make(renew) }?);
        }
        let submit = self.submission(index, self.starts_delay(index))?;
        self.call(submit.with(fields!(hQueue = self.queues[commands[index].queue])))?;
        self.flush(commands[index].queue)?;
        self.graphs.side_queues.push(side);
        Ok((marker.after(&events), side))
    }

    /// The call for the submission at `index`, less its queue and its events.
    pub(super) fn submission(&mut self, index: usize, is_slow: bool) -> Result<Call> {
        let call = self.submit_call(self.sequence.commands[index].graph)?;
        if is_slow {
            self.trial.delay_begins();
        }
        Ok(call)
    }

    fn submit_call(&mut self, graph: Option<usize>) -> Result<Call> {
        let (buffer, is_final) = self.graphs.buffers.get_mut(&graph).expect("it has commands");
        if !std::mem::replace(is_final, true) {
            self.trial.finalize(*buffer)?;
        }
        Ok(self.trial.submit_call(*buffer))
    }

    /// Adds the update at `index` to its batch, and makes the call if it is the last of that.
    pub(super) fn update(&mut self, index: usize) -> Result {
        let commands = &self.sequence.commands;
        let (command, node) = (&commands[index], commands[index].waits[0]);
        let before = self.sequence.latest(node, index);
        let (mut values, mut objects, mut pointers) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (new, old)) in self.args(index).into_iter().zip(self.args(before)).enumerate() {
            let arg = fields!(argIndex = at);
            match new {
                _ if new == old && command.flags != 0 => {}
                Arg::Value(bytes) => {
                    values.push(arg.with(fields!(argSize = bytes.len(), pNewValueArg = &bytes[..])))
                }
                Arg::Local(size) => values.push(arg.with(fields!(argSize = size))),
                Arg::Object(buffer, flags) => objects.push(arg.with(fields!(
                    hNewMemObjArg = buffer,
                    pProperties = fields!(memoryAccess = flags)
                ))),
                Arg::Pointer(pointer) => {
                    pointers.push(arg.with(fields!(pNewPointerArg = [pointer])))
                }
                other => unreachable!("no signature has {other:?}"),
            }
        }
        let range = kernels::range(command.launch.shape);
        let is_resized = command.launch.shape != commands[before].launch.shape;
        let update = fields!(
            newWorkDim = range.dimensions,
            pNewGlobalWorkSize = is_resized.then(|| range.global[..range.dimensions].to_vec()),
            pNewLocalWorkSize =
                range.local.filter(|_| is_resized).map(|local| local[..range.dimensions].to_vec()),
            numNewValueArgs = values.len(),
            pNewValueArgList = values,
            numNewMemObjArgs = objects.len(),
            pNewMemObjArgList = objects,
            numNewPointerArgs = pointers.len(),
            pNewPointerArgList = pointers
        );
        self.graphs.batch.push((self.graphs.handles[&node], update));
        let is_next = |next: &&commands::Command| {
            next.operation == Operation::Update && next.graph == command.graph
        };
        let next =
            commands.get(index + 1).filter(is_next).map(|next| self.graphs.handles[&next.waits[0]]);
        // UR does not say what a batch does that names a command twice.
        if next.is_some_and(|next| self.graphs.batch.iter().all(|(named, _)| *named != next)) {
            return Ok(());
        }
        let (buffer, batch) =
            (self.command_buffer(command.graph)?, std::mem::take(&mut self.graphs.batch));
        // SAFETY: see `Run`.
        Ok(unsafe { self.trial.update_launches(buffer, batch) }?)
    }
}
