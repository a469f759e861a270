//! The slow command that gives a missed wait the time to show.

use super::Run;
use crate::device_tests::{Stop, Trial};
use ur_conform_adapters::log::{Call, OUT};
use ur_conform_adapters::ur::{Arg, Range};
use ur_conform_adapters::{Handle, Missing, call};
use ur_conform_expectations::commands::{Mode, Sequence, Storage};
use ur_conform_expectations::constants::*;

/// The steps in one turn of the kernel, which take about 2 ms. One work-item is far slower on a GPU.
/// With a quarter as many, an H100 is done before the host has enqueued the command that races it.
const ROUNDS_ON_CPU: u32 = 800_000;
const ROUNDS: u32 = 160_000;
/// The bytes that are filled to pass the time, on a device that cannot be given the kernel.
const SCRATCH: usize = 32 << 20;

/// Bounded work on the device, after which a pattern of four bytes is written.
#[derive(Clone, Copy)]
pub(super) enum Delay {
    /// This kernel, with so many steps.
    Kernel(Handle, u32),
    /// The fill of this buffer, which a fill of the destination waits for.
    Fill(Handle),
}

impl Delay {
    pub fn new(trial: &Trial<'_>, context: Handle, sequence: &Sequence) -> Result<Self, Stop> {
        match trial.kernel_named("late_fill") {
            Err(Stop::Missing(Missing::Unsupported(_), _)) if sequence.mode != Mode::Events => {
                Ok(Self::Fill(trial.buffer(context, SCRATCH)?))
            }
            kernel => {
                let is_cpu = trial.says("TYPE")? == Some(DEVICE_TYPE_CPU.into());
                Ok(Self::Kernel(kernel?, if is_cpu { ROUNDS_ON_CPU } else { ROUNDS }))
            }
        }
    }

    /// The call for the command at `index`, less its queue and its events. It may add to `waits`.
    pub fn call(self, run: &Run<'_>, index: usize, waits: &mut Vec<Handle>) -> Result<Call, Stop> {
        let command = &run.sequence.commands[index];
        let (target, size) = (run.handle(command.to), command.region[0]);
        let pattern = run.data(index, command.pattern).bytes();
        let is_usm = command
            .places()
            .any(|to| matches!(run.sequence.memories[to.memory].storage, Storage::Usm(_)));
        let scratch = match self {
            Self::Fill(scratch) => scratch,
            Self::Kernel(kernel, rounds) => {
                let out = if is_usm { Arg::Pointer(target) } else { Arg::Buffer(target) };
                let args = [
                    out,
                    (size as u32 / 4).into(),
                    Arg::Value(pattern),
                    (rounds * (1 + command.flags)).into(),
                ];
                return Ok(run.trial.launch_call(kernel, Range::one_group([1; 3]), &args)?);
            }
        };
        let filling =
            |call: Call| call.with("pPattern", &pattern[..]).with("patternSize", pattern.len());
        let slow = filling(call!(urEnqueueMemBufferFill {
            hQueue: run.queues[command.queue],
            hBuffer: scratch,
            size: SCRATCH
        }));
        if run.sequence.queues[command.queue] & QUEUE_FLAG_DISCARD_EVENTS == 0 {
            // SAFETY: the region is the whole buffer, and that function releases an event.
            waits.push(unsafe { run.trial.make(slow.with("phEvent", OUT), "urEventRelease") }?);
        } else {
            run.call(slow)?;
        }
        Ok(filling(match is_usm {
            true => call!(urEnqueueUSMFill { pMem: target, size }),
            false => call!(urEnqueueMemBufferFill { hBuffer: target, size }),
        }))
    }
}
