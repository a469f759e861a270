//! Queues, events and command buffers, in each release's form.

use super::ObjectScope;
use crate::log::{Call, OUT, Struct};
use crate::ur::Outputs;
use crate::ur::ledger::Held;
use crate::{FailedCall, Handle, call, fields};

impl ObjectScope<'_> {
    /// A queue of `device` with `flags`.
    pub fn queue(&self, context: Handle, device: Handle, flags: u32) -> Result<Handle, FailedCall> {
        self.create(call!(urQueueCreate {
            hContext: context,
            hDevice: device,
            pProperties: fields!(flags),
            phQueue: OUT
        }))
    }

    /// Has `queue` start its commands.
    pub fn flush(&self, queue: Handle) -> Result<(), FailedCall> {
        self.checked(call!(urQueueFlush { hQueue: queue })).map(drop)
    }

    /// Returns once `events` are complete.
    pub fn wait(&self, events: &[Handle]) -> Result<(), FailedCall> {
        let wait = call!(urEventWait { numEvents: events.len(), phEventWaitList: events.to_vec() });
        self.checked(wait).map(drop)
    }

    /// Returns once all that `queue` was given is done.
    pub fn finish(&self, queue: Handle) -> Result<(), FailedCall> {
        self.checked(call!(urQueueFinish { hQueue: queue })).map(drop)
    }

    /// Gives `queue` the `command`, and gives its event without waiting.
    ///
    /// # Safety
    ///
    /// The command's sizes fit its memory, and it has no other output.
    pub unsafe fn enqueue(&self, queue: Handle, command: Call) -> Result<Handle, FailedCall> {
        self.create(command.with(fields!(hQueue = queue, phEvent = OUT)))
    }

    /// Gives `queue` the `command`, and gives its event once that is complete and the queue empty.
    ///
    /// # Safety
    ///
    /// As for [`enqueue`](Self::enqueue).
    pub unsafe fn complete(&self, queue: Handle, command: Call) -> Result<Handle, FailedCall> {
        // SAFETY: the caller's promise.
        let event = unsafe { self.enqueue(queue, command) }?;
        self.flush(queue)?;
        self.wait(&[event])?;
        self.finish(queue).map(|()| event)
    }

    /// An empty command buffer, with these members of its description.
    pub fn command_buffer(&self, context: Handle, desc: Struct) -> Result<Handle, FailedCall> {
        self.create(call!(urCommandBufferCreateExp {
            hContext: context,
            hDevice: self.device,
            pCommandBufferDesc: desc,
            phCommandBuffer: OUT
        }))
    }

    /// Closes a command buffer.
    pub fn finalize(&self, buffer: Handle) -> Result<(), FailedCall> {
        self.checked(call!(urCommandBufferFinalizeExp { hCommandBuffer: buffer })).map(drop)
    }

    /// Appends a command to an updatable `buffer`, and gives its sync point, any event that it
    /// asks for, and its handle.
    ///
    /// # Safety
    ///
    /// `append` lacks only its command buffer and its outputs, and its sizes fit its memory.
    pub unsafe fn append_updatable(
        &self,
        buffer: Handle,
        append: Call,
    ) -> Result<Outputs, FailedCall> {
        let append =
            append.with(fields!(hCommandBuffer = buffer, pSyncPoint = OUT, phCommand = OUT));
        let outputs = self.checked(append)?;
        let command = outputs.handle(outputs.values.len() - 1)?;
        // Since 2025.2 a command belongs to its buffer, and there is no such function.
        let release = call!(urCommandBufferReleaseCommandExp { hCommand: command });
        let undo = self.session.owes(&release.function).then_some(release);
        let held = Held::Object("ur_exp_command_buffer_command_handle_t");
        // SAFETY: the command is new, and its buffer is released after it.
        unsafe { self.hold(command, held, undo) };
        Ok(outputs)
    }

    /// The call that submits a finalized command buffer, less its queue and events.
    pub fn submit_call(&self, buffer: Handle) -> Call {
        self.session.library.either(
            call!(urEnqueueCommandBufferExp { hCommandBuffer: buffer }),
            call!(urCommandBufferEnqueueExp { hCommandBuffer: buffer }),
        )
    }

    /// Updates each command of `buffer` by its members, which may name a new kernel. That is one
    /// call in the releases that take a list.
    ///
    /// # Safety
    ///
    /// The members are valid for their commands.
    pub unsafe fn update_launches(
        &self,
        buffer: Handle,
        updates: Vec<(Handle, Struct)>,
    ) -> Result<(), FailedCall> {
        let list = updates
            .iter()
            .map(|(command, update)| update.clone().with(fields!(hCommand = *command)));
        let all = call!(urCommandBufferUpdateKernelLaunchExp {
            hCommandBuffer: buffer,
            numKernelUpdates: updates.len(),
            pUpdateKernelLaunch: Vec::from_iter(list)
        });
        if self.session.library.takes(&all) {
            return self.checked(all).map(drop);
        }
        updates.into_iter().try_for_each(|(command, update)| {
            let one = call!(urCommandBufferUpdateKernelLaunchExp {
                hCommand: command,
                pUpdateKernelLaunch: update
            });
            self.checked(one).map(drop)
        })
    }
}
