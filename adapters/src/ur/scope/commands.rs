//! Queues, events, launches and command buffers, in each release's form.

use super::{ObjectScope, Range};
use crate::log::{Call, Data, OUT};
use crate::ur::api::{Outputs, UrError};
use crate::ur::ledger::Held;
use crate::{Handle, call, fields};

impl ObjectScope<'_> {
    /// A queue with `flags`.
    pub fn queue(&self, context: Handle, flags: u32) -> Result<Handle, UrError> {
        let call = call!(urQueueCreate {
            hContext: context,
            hDevice: self.device,
            pProperties: fields! { flags },
            phQueue: OUT
        });
        self.create(call, "urQueueRelease")
    }

    /// Has `queue` start its commands.
    pub fn flush(&self, queue: Handle) -> Result<(), UrError> {
        self.checked(Call::on("urQueueFlush", queue)).map(drop)
    }

    /// Returns once `events` are complete.
    pub fn wait(&self, events: &[Handle]) -> Result<(), UrError> {
        let wait = call!(urEventWait { numEvents: events.len(), phEventWaitList: events.to_vec() });
        self.checked(wait).map(drop)
    }

    /// Returns once all that `queue` was given is done.
    pub fn finish(&self, queue: Handle) -> Result<(), UrError> {
        self.checked(Call::on("urQueueFinish", queue)).map(drop)
    }

    /// Gives `queue` the `command`, and gives its event once that is complete and the queue empty.
    ///
    /// # Safety
    ///
    /// The command's other arguments are valid, and it has no other output.
    pub unsafe fn complete(&self, queue: Handle, command: Call) -> Result<Handle, UrError> {
        let event =
            self.create(command.with("hQueue", queue).with("phEvent", OUT), "urEventRelease")?;
        self.flush(queue)?;
        self.wait(&[event])?;
        self.finish(queue).map(|()| event)
    }

    /// The event of a finished write of `data` to the start of `buffer`.
    pub fn write(&self, queue: Handle, buffer: Handle, data: &Data) -> Result<Handle, UrError> {
        let write = call!(urEnqueueMemBufferWrite {
            hBuffer: buffer,
            size: data.size(),
            pSrc: self.host_with(data)
        });
        // SAFETY: the source is of this size, and UR refuses a size that the buffer lacks.
        unsafe { self.complete(queue, write) }
    }

    /// An empty command buffer.
    pub fn command_buffer(&self, context: Handle, updatable: bool) -> Result<Handle, UrError> {
        let desc = fields! { isUpdatable: updatable };
        let call = call!(urCommandBufferCreateExp {
            hContext: context,
            hDevice: self.device,
            pCommandBufferDesc: desc,
            phCommandBuffer: OUT
        });
        self.create(call, "urCommandBufferReleaseExp")
    }

    /// Closes a command buffer.
    pub fn finalize(&self, buffer: Handle) -> Result<(), UrError> {
        self.checked(Call::on("urCommandBufferFinalizeExp", buffer)).map(drop)
    }

    /// Appends `kernel`, which has no arguments, and gives the command, by which it is updated.
    pub fn append_updatable(
        &self,
        buffer: Handle,
        kernel: Handle,
        range: Range,
    ) -> Result<Handle, UrError> {
        // SAFETY: a kernel with no arguments touches nothing, and UR refuses one that has some.
        unsafe { self.append_command(buffer, self.append_call(kernel, range, &[])?) }
    }

    /// The same for any `append`, which lacks only its command buffer and its outputs.
    ///
    /// # Safety
    ///
    /// Its other arguments are valid.
    pub unsafe fn append_command(&self, buffer: Handle, append: Call) -> Result<Handle, UrError> {
        let function = append.function.clone();
        let append = append.with("hCommandBuffer", buffer).with("pSyncPoint", OUT);
        let command = self.checked(append.with("phCommand", OUT))?.handle(1, function)?;
        // Since 2025.2 a command belongs to its buffer, and there is no such function.
        let release = "urCommandBufferReleaseCommandExp";
        let undo = self.session.owes(release).then(|| Call::on(release, command));
        // SAFETY: the command is new, and its buffer is released after it.
        Ok(unsafe {
            self.hold(command, Held::Object("ur_exp_command_buffer_command_handle_t".into()), undo)
        })
    }

    /// The call that submits a finalized command buffer, less its queue and events.
    pub fn submit_call(&self, buffer: Handle) -> Call {
        match self.session.table.function("urEnqueueCommandBufferExp") {
            Some(_) => call!(urEnqueueCommandBufferExp { hCommandBuffer: buffer }),
            None => call!(urCommandBufferEnqueueExp { hCommandBuffer: buffer }),
        }
    }

    /// Updates a `command` of `buffer` by the members of `update`, which may name a new kernel.
    ///
    /// # Safety
    ///
    /// The members are valid for that command.
    pub unsafe fn update_launch(
        &self,
        buffer: Handle,
        command: Handle,
        mut update: crate::log::Struct,
    ) -> Result<Outputs, UrError> {
        if self.session.library.has_parameter("urCommandBufferUpdateKernelLaunchExp", "hCommand") {
            return self.checked(call!(urCommandBufferUpdateKernelLaunchExp {
                hCommand: command,
                pUpdateKernelLaunch: update
            }));
        }
        update.members.push(("hCommand".into(), command.into()));
        self.checked(call!(urCommandBufferUpdateKernelLaunchExp {
            hCommandBuffer: buffer,
            numKernelUpdates: 1,
            pUpdateKernelLaunch: update
        }))
    }
}
