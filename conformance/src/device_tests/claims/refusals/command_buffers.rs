//! What a command buffer must refuse: the updates and events that its device lacks.

use super::{INVALID, UNSUPPORTED};
use crate::device_tests::claims::updates::{
    self, ARGUMENTS, GLOBAL, HANDLE, LOCAL, Launch, OFFSET,
};
use crate::device_tests::toolkit::*;

const EVENTS: u32 = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS;

pub(super) fn absent_updates(trial: &Trial) -> Result {
    let release = trial.session.table.release;
    let is_recent = release >= Release(2025, 2);
    let absent = match updates::abilities(trial)? {
        None => return unsupported("the device does not say what it can update"),
        Some(0) => {
            let when = "it is to be updatable on a device that updates nothing";
            return trial.expect_refusal(
                trial.new_command_buffer(true),
                if is_recent { UNSUPPORTED } else { INVALID },
                when,
            );
        }
        Some(_) if release < Release(2025, 1) => {
            return unsupported(format!("UR {release} has no such clause"));
        }
        Some(able) if is_recent => !able & (EVENTS | ARGUMENTS | OFFSET | GLOBAL | LOCAL | HANDLE),
        Some(able) => !able & EVENTS,
    };
    if absent == 0 {
        return unsupported("the device says that it can update everything");
    }
    // A refused update leaves its command in no known state, so each has a launch of its own.
    let new_launch = || Launch::new(trial, trial.new_buffer(updates::SIZE)?.into(), None);
    let flags = [ARGUMENTS, OFFSET, GLOBAL, LOCAL, HANDLE];
    trial.each(flags.into_iter().filter(|flag| absent & flag != 0), |flag| {
        let launch = new_launch()?;
        let Range { global, local, .. } = launch.range;
        let sizes = |local| fields!(pNewGlobalWorkSize = global, pNewLocalWorkSize = local);
        let (name, members) = match flag {
            ARGUMENTS => (
                "KERNEL_ARGUMENTS",
                fields!(numNewValueArgs = 1, pNewValueArgList = updates::value(1, 1)),
            ),
            OFFSET => ("GLOBAL_WORK_OFFSET", fields!(pNewGlobalWorkOffset = [1, 0, 0])),
            GLOBAL => ("GLOBAL_WORK_SIZE", sizes(local)),
            LOCAL => ("LOCAL_WORK_SIZE", sizes(Some([1; 3]))),
            _ => ("KERNEL_HANDLE", fields!(hNewKernel = launch.kernel)),
        };
        let when = format!("an update needs {name} and the device lacks it");
        // SAFETY: the command is never submitted.
        trial.expect_refusal(unsafe { launch.update(members) }, UNSUPPORTED, &when)
    })?;
    if absent & EVENTS == 0 {
        return Ok(());
    }
    let command = new_launch()?.command;
    let waits = call!(urCommandBufferUpdateWaitEventsExp { hCommand: command });
    let signal =
        call!(urCommandBufferUpdateSignalEventExp { hCommand: command, phSignalEvent: OUT });
    // The command has no event to replace, and the header has a code for that too.
    let codes = [ResultCode::UNSUPPORTED_FEATURE, ResultCode::INVALID_OPERATION];
    trial.each([waits, signal], |update| {
        // SAFETY: the command is live.
        trial.expect_refusal(
            unsafe { trial.call(update) },
            &codes,
            "the device cannot update events",
        )
    })
}

pub(super) fn absent_events(trial: &Trial) -> Result {
    let (event, mut appends) = (trial.finished_event(trial.new_queue(0)?)?, memory_appends(trial)?);
    if let Some(kernel) = trial.kernel_if_any("empty")? {
        appends.insert(0, trial.append_call(kernel, Range::one_group([1; 3]), &[])?);
    }
    let mut results = Vec::new();
    for append in appends {
        let append = append
            .with(fields!(hCommandBuffer = trial.new_command_buffer(false)?, pSyncPoint = OUT));
        let (waiting, signalling) =
            (append.clone().after(&[event]), append.with(fields!(phEvent = OUT)));
        for (call, what) in [(waiting, "waits for an event"), (signalling, "signals an event")] {
            // SAFETY: each command stays inside its memory, and none is submitted.
            let appended = unsafe { trial.call(call) };
            if let Ok(outputs) = &appended
                && outputs.values.len() > 1
                && let Ok(event) = outputs.handle(1)
            {
                // SAFETY: an event that is given all the same is new.
                unsafe { trial.own(event, "ur_event_handle_t") };
            }
            // An adapter tends to treat all its commands alike, so each result is judged once.
            let result = appended.as_ref().err().map(|failure| failure.got.clone());
            if !results.contains(&result) {
                results.push(result);
                let when =
                    format!("the command {what} and COMMAND_BUFFER_EVENT_SUPPORT_EXP is false");
                trial.go_on(trial.expect_refusal(appended, UNSUPPORTED, &when))?;
            }
        }
    }
    Ok(())
}

/// A call for each command that moves or touches memory, less its command buffer and its outputs.
fn memory_appends(trial: &Trial) -> Result<Vec<Call>> {
    let (size, pattern) = (64_usize, &[0x5a_u8; 4]);
    let (first, second, host) =
        (trial.new_buffer(size)?, trial.new_buffer(size)?, trial.host(size));
    let region = || fields!(region = fields!(width = size, height = 1, depth = 1));
    let rect = region().with(fields!(
        hBuffer = first,
        bufferRowPitch = size,
        bufferSlicePitch = size,
        hostRowPitch = size,
        hostSlicePitch = size
    ));
    let pitches =
        fields!(srcRowPitch = size, srcSlicePitch = size, dstRowPitch = size, dstSlicePitch = size);
    let mut appends = vec![
        call!(urCommandBufferAppendMemBufferFillExp { hBuffer: first, size }).with_pattern(pattern),
        call!(urCommandBufferAppendMemBufferCopyExp { hSrcMem: first, hDstMem: second, size }),
        call!(urCommandBufferAppendMemBufferReadExp { hBuffer: first, size, pDst: host }),
        call!(urCommandBufferAppendMemBufferWriteExp { hBuffer: first, size, pSrc: host }),
        call!(urCommandBufferAppendMemBufferReadRectExp { pDst: host }).with(rect.clone()),
        call!(urCommandBufferAppendMemBufferWriteRectExp { pSrc: host }).with(rect),
        call!(urCommandBufferAppendMemBufferCopyRectExp { hSrcMem: first, hDstMem: second })
            .with(region().with(pitches)),
    ];
    if let Some(kind) = trial.usm_kinds()?.pop() {
        let (to, from) =
            (trial.new_memory(kind, size)?.handle(), trial.new_memory(kind, size)?.handle());
        let (flags, advice) = (USM_MIGRATION_FLAG_HOST_TO_DEVICE, USM_ADVICE_FLAG_DEFAULT);
        appends.extend([
            call!(urCommandBufferAppendUSMMemcpyExp { pDst: to, pSrc: from, size }),
            call!(urCommandBufferAppendUSMFillExp { pMemory: to, size }).with_pattern(pattern),
            call!(urCommandBufferAppendUSMPrefetchExp { pMemory: to, size, flags }),
            call!(urCommandBufferAppendUSMAdviseExp { pMemory: to, size, advice }),
        ]);
    }
    Ok(appends)
}
