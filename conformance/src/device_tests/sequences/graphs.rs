//! A sequence's command buffers: recording, submitting and updating them.

use super::*;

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
}

impl Run<'_> {
    /// Appends every command to one command buffer, and submits that so many times.
    pub(super) fn record(&mut self, submissions: usize) -> Result {
        let all = 0..self.sequence.commands.len();
        self.command_buffer(None)?;
        all.clone().try_for_each(|index| self.append(index))?;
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
                isUpdatable = self.is_updated(graph)
            );
            let buffer = self.trial.command_buffer(self.sites[0].context, desc)?;
            self.graphs.buffers.insert(graph, (buffer, false));
        }
        Ok(self.graphs.buffers[&graph].0)
    }

    fn is_updated(&self, graph: Option<usize>) -> bool {
        self.sequence
            .commands
            .iter()
            .any(|it| it.operation == Operation::Update && it.graph == graph)
    }

    pub(super) fn append(&mut self, index: usize) -> Result {
        let command = &self.sequence.commands[index];
        let buffer = self.command_buffer(command.graph)?;
        let waits = Vec::from_iter(command.waits.iter().map(|wait| self.graphs.sync_points[wait]));
        let call = match command.operation {
            Operation::Kernel | Operation::Compute => self.launch(index)?,
            _ => calls::appended(self.arguments(index), self.sequence.function(index)),
        };
        let call =
            call.with(fields!(numSyncPointsInWaitList = waits.len(), pSyncPointWaitList = waits));
        let outputs = if command.operation == Operation::Compute && self.is_updated(command.graph) {
            // SAFETY: see `Run`.
            let outputs = unsafe { self.trial.append_updatable(buffer, call) }?;
            self.graphs.handles.insert(index, outputs.handle(1)?);
            outputs
        } else {
            self.attempt(index, call.with(fields!(hCommandBuffer = buffer, pSyncPoint = OUT)))?
        };
        self.graphs.sync_points.insert(index, outputs.number(0));
        Ok(())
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
