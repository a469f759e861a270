//! A sequence in a command buffer.

use super::Run;
use crate::device_tests::toolkit::*;

impl Run<'_> {
    /// Appends each command to a command buffer, and submits that so many times.
    pub(super) fn record(&mut self, submissions: usize) -> Result {
        let (trial, sequence) = (self.trial, self.sequence);
        let desc = fields!(isInOrder = sequence.is_in_order(0));
        let buffer = trial.command_buffer(trial.shared_context()?, desc)?;
        let mut sync_points = Vec::new();
        for (index, command) in sequence.commands.iter().enumerate() {
            let waits: Vec<u64> = command.waits.iter().map(|wait| sync_points[*wait]).collect();
            let call = self.arguments(index).with(fields!(
                hCommandBuffer = buffer,
                numSyncPointsInWaitList = waits.len(),
                pSyncPointWaitList = waits,
                pSyncPoint = OUT
            ));
            sync_points.push(self.attempt(command.operation, call)?.number(0));
        }
        trial.finalize(buffer)?;
        let submit = trial.submit_call(buffer).with(fields!(hQueue = self.queues[0]));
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
