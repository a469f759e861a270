//! A sequence in a command buffer.

use super::Run;
use crate::device_tests::Stop;
use ur_conform_adapters::log::OUT;
use ur_conform_adapters::{call, fields};

impl Run<'_> {
    /// Appends each command to a command buffer, and submits that so many times.
    pub(super) fn record(&mut self, submissions: usize) -> Result<(), Stop> {
        let (trial, sequence) = (self.trial, self.sequence);
        let in_order = sequence.is_in_order(0);
        let create = call!(urCommandBufferCreateExp {
            hContext: self.context,
            hDevice: trial.device(),
            pCommandBufferDesc: fields! { isInOrder: in_order },
            phCommandBuffer: OUT,
        });
        // SAFETY: the context is live, and that function releases a command buffer.
        let buffer = unsafe { trial.make(create, "urCommandBufferReleaseExp") }?;
        let mut sync_points = Vec::new();
        for (index, command) in sequence.commands.iter().enumerate() {
            let waits: Vec<u64> = command.waits.iter().map(|wait| sync_points[*wait]).collect();
            let call = self.arguments(index).with("hCommandBuffer", buffer).with("pSyncPoint", OUT);
            let call =
                call.with("numSyncPointsInWaitList", waits.len()).with("pSyncPointWaitList", waits);
            sync_points.push(self.attempt(call)?.number(0));
        }
        trial.finalize(buffer)?;
        let submit = trial.submit_call(buffer).with("hQueue", self.queues[0]);
        for submission in 0..submissions {
            // Only later releases say that submissions may overlap, and in which order they run.
            if submission > 0 {
                trial.finish(self.queues[0])?;
                self.renew()?;
            }
            self.call(submit.clone())?;
            (0..sequence.commands.len()).for_each(|index| self.apply(index));
        }
        Ok(())
    }
}
