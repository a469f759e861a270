//! Queues, events, launches and command buffers, in each release's form.

use super::{Maker, output};
use crate::Handle;
use crate::ur::api::Fault;
use crate::ur::api::constants::*;
use crate::ur::api::structs::*;
use std::ptr::{from_ref, null, null_mut};
use ur_conform_expectations::Release;

/// What is written to a buffer. It outlives any command, however late the driver reads it.
static SOURCE: [u8; 256] = [0x5a; 256];

/// The three dimensions of a launch.
#[derive(Clone, Copy, Debug)]
pub(in crate::ur) struct Range {
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: [usize; 3],
}

impl Range {
    pub fn one_group(size: [usize; 3]) -> Self {
        Self { offset: [0; 3], global: size, local: size }
    }

    fn pointers(&self) -> [*const usize; 3] {
        [self.offset.as_ptr(), self.global.as_ptr(), self.local.as_ptr()]
    }
}

impl Maker<'_> {
    pub fn queue(&self, context: Handle, flags: u32) -> Result<Handle, Fault> {
        let properties = Flagged::new(STRUCTURE_TYPE_QUEUE_PROPERTIES, flags);
        // SAFETY: the context is live.
        let queue = output("urQueueCreate", |out| unsafe {
            self.library.urQueueCreate(context, self.device, &properties, out)
        })?;
        Ok(self.finally("urQueueRelease", queue))
    }

    /// Returns once all that `queue` was given is done.
    pub fn finish(&self, queue: Handle) -> Result<(), Fault> {
        // SAFETY: the queue is live.
        unsafe { self.library.apply("urQueueFinish", queue) }
    }

    /// The event that `enqueue` of `function` gives, once it is complete and `queue` is empty.
    pub fn completed(
        &self,
        queue: Handle,
        function: &'static str,
        enqueue: impl FnOnce(&mut Handle) -> Result<(), Fault>,
    ) -> Result<Handle, Fault> {
        let event = self.finally("urEventRelease", output(function, enqueue)?);
        // SAFETY: the queue is live, and the list is of one live event.
        unsafe {
            self.library.apply("urQueueFlush", queue)?;
            self.library.urEventWait(1, &event)?;
        }
        self.finish(queue).map(|()| event)
    }

    /// The event of a finished write to `buffer`, which is [`SMALL`](super::SMALL) or larger.
    pub fn write(&self, queue: Handle, buffer: Handle) -> Result<Handle, Fault> {
        let (from, size) = (SOURCE.as_ptr().cast(), SOURCE.len());
        // SAFETY: both are live, and the buffer is larger than the source.
        self.completed(queue, "urEnqueueMemBufferWrite", |out| unsafe {
            self.library.urEnqueueMemBufferWrite(
                queue,
                buffer,
                false,
                0,
                size,
                from,
                0,
                null(),
                out,
            )
        })
    }

    /// The event of a finished launch of `kernel`, which has no arguments.
    pub fn launch(&self, queue: Handle, kernel: Handle, range: &Range) -> Result<Handle, Fault> {
        let (ur, [offset, global, local]) = (self.library, range.pointers());
        let (old, new) = ("urEnqueueKernelLaunch", "urEnqueueKernelLaunchWithArgsExp");
        let function = if ur.has_parameter(new, "pArgs") { new } else { old };
        // SAFETY: both are live, and each array has three sizes.
        self.completed(queue, function, |event| unsafe {
            if function == new {
                ur.urEnqueueKernelLaunchWithArgsExp(
                    queue,
                    kernel,
                    3,
                    offset,
                    global,
                    local,
                    0,
                    null(),
                    null(),
                    0,
                    null(),
                    event,
                )
            } else if ur.has_parameter(old, "launchPropList") {
                ur.urEnqueueKernelLaunch_2025_3(
                    queue,
                    kernel,
                    3,
                    offset,
                    global,
                    local,
                    0,
                    null(),
                    0,
                    null(),
                    event,
                )
            } else {
                ur.urEnqueueKernelLaunch_2025_0(
                    queue,
                    kernel,
                    3,
                    offset,
                    global,
                    local,
                    0,
                    null(),
                    event,
                )
            }
        })
    }

    pub fn command_buffer(&self, context: Handle, updatable: bool) -> Result<Handle, Fault> {
        let stype = STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC;
        let desc = CommandBufferDesc { stype, isUpdatable: updatable, ..Default::default() };
        // SAFETY: the context is live.
        let buffer = output("urCommandBufferCreateExp", |out| unsafe {
            self.library.urCommandBufferCreateExp(context, self.device, &desc, out)
        })?;
        Ok(self.finally("urCommandBufferReleaseExp", buffer))
    }

    pub fn finalize(&self, buffer: Handle) -> Result<(), Fault> {
        // SAFETY: the command buffer is live.
        unsafe { self.library.apply("urCommandBufferFinalizeExp", buffer) }
    }

    /// Appends `kernel`, which has no arguments. The handles that are asked for are written.
    pub fn append_launch(
        &self,
        buffer: Handle,
        kernel: Handle,
        range: &Range,
        event: Option<&mut Handle>,
        command: Option<&mut Handle>,
    ) -> Result<(), Fault> {
        let (ur, [offset, global, local]) = (self.library, range.pointers());
        let [event, command] =
            [event, command].map(|out| out.map_or(null_mut(), std::ptr::from_mut));
        // SAFETY: both are live, each array has three sizes, and each output is null or ours.
        unsafe {
            if ur.has_parameter("urCommandBufferAppendKernelLaunchExp", "phEvent") {
                ur.urCommandBufferAppendKernelLaunchExp(
                    buffer,
                    kernel,
                    3,
                    offset,
                    global,
                    local,
                    0,
                    null_mut(),
                    0,
                    null(),
                    0,
                    null(),
                    &mut 0,
                    event,
                    command,
                )
            } else {
                ur.urCommandBufferAppendKernelLaunchExp_2025_0(
                    buffer,
                    kernel,
                    3,
                    offset,
                    global,
                    local,
                    0,
                    null(),
                    &mut 0,
                    command,
                )
            }
        }
    }

    /// Updates a `command` to launch `kernel`, or the same one if that is null. Of the offset,
    /// global size and local size, those that `changed` marks are taken from `range`.
    pub fn update_launch(
        &self,
        buffer: Handle,
        command: Handle,
        kernel: Handle,
        mut range: Range,
        changed: [bool; 3],
    ) -> Result<(), Fault> {
        let pick =
            |sizes: &mut [usize; 3], wanted| if wanted { sizes.as_mut_ptr() } else { null_mut() };
        macro_rules! desc {
            ($form:ident $(, $field:ident: $value:expr)*) => {
                from_ref(&$form {
                    stype: STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC,
                    newWorkDim: 3,
                    pNewGlobalWorkOffset: pick(&mut range.offset, changed[0]),
                    pNewGlobalWorkSize: pick(&mut range.global, changed[1]),
                    pNewLocalWorkSize: pick(&mut range.local, changed[2]),
                    $($field: $value,)*
                    ..Default::default()
                })
                .cast()
            };
        }
        let ur = self.library;
        // SAFETY: all three are live, and the description is in the release's own form.
        unsafe {
            if ur.has_parameter("urCommandBufferUpdateKernelLaunchExp", "numKernelUpdates") {
                ur.urCommandBufferUpdateKernelLaunchExp(
                    buffer,
                    1,
                    desc!(LaunchUpdate, hCommand: command, hNewKernel: kernel),
                )
            } else if self.session.table.release >= Release(2025, 1) {
                ur.urCommandBufferUpdateKernelLaunchExp_2025_0(
                    command,
                    desc!(LaunchUpdate2025_1, hNewKernel: kernel),
                )
            } else {
                ur.urCommandBufferUpdateKernelLaunchExp_2025_0(command, desc!(LaunchUpdate2025_0))
            }
        }
    }
}
