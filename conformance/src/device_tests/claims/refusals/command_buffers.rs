//! What a command buffer must refuse: the updates and events that its device lacks.

use super::{INVALID, Stop, Trial, UNSUPPORTED, denied, finished_event, refused, refuses, since};
use crate::device_tests::claims::read_back::usm_kinds;
use crate::device_tests::claims::updates::{
    self, ARGUMENTS, GLOBAL, HANDLE, LOCAL, Launch, OFFSET,
};
use std::collections::BTreeSet;
use ur_conform_adapters::log::{Call, OUT};
use ur_conform_adapters::ur::{Range, UrError};
use ur_conform_adapters::{Handle, Missing, call, fields};
use ur_conform_expectations::constants::*;
use ur_conform_expectations::{Release, ResultCode};

pub(super) fn absent_updates(trial: &Trial<'_>) -> Result<(), Stop> {
    trial.require(trial.inputs[1])?;
    let is_recent = since(trial, Release(2025, 2)).is_ok();
    let abilities = match updates::abilities(trial)? {
        None => return Err(Stop::unsupported("the device does not say what it can update")),
        Some(0) => {
            let (made, codes) = (
                trial.command_buffer(trial.shared_context()?, true),
                if is_recent { UNSUPPORTED } else { INVALID },
            );
            return refused(
                trial,
                "urCommandBufferCreateExp",
                made,
                codes,
                "it is to be updatable on a device that updates nothing",
            );
        }
        Some(abilities) => abilities,
    };
    since(trial, Release(2025, 1))?;
    let events = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS;
    let absent = !abilities
        & if is_recent { events | ARGUMENTS | OFFSET | GLOBAL | LOCAL | HANDLE } else { events };
    if absent == 0 {
        return Err(Stop::unsupported("the device says that it can update everything"));
    }
    // A refused update leaves its command in no known state, so each has a launch of its own.
    for flag in
        [ARGUMENTS, OFFSET, GLOBAL, LOCAL, HANDLE].into_iter().filter(|flag| absent & flag != 0)
    {
        let launch = Launch::new(trial)?;
        let Range { global, local, .. } = launch.range;
        let (name, members) = match flag {
            ARGUMENTS => (
                "KERNEL_ARGUMENTS",
                fields! { numNewValueArgs: 1, pNewValueArgList: updates::value(1, 1) },
            ),
            OFFSET => ("GLOBAL_WORK_OFFSET", fields! { pNewGlobalWorkOffset: [1, 0, 0] }),
            GLOBAL => (
                "GLOBAL_WORK_SIZE",
                fields! { pNewGlobalWorkSize: global, pNewLocalWorkSize: local },
            ),
            LOCAL => (
                "LOCAL_WORK_SIZE",
                fields! { pNewGlobalWorkSize: global, pNewLocalWorkSize: [1; 3] },
            ),
            _ => ("KERNEL_HANDLE", fields! { hNewKernel: launch.kernel }),
        };
        let when = format!("an update needs {name} and the device lacks it");
        refused(
            trial,
            "urCommandBufferUpdateKernelLaunchExp",
            // SAFETY: the command is never submitted.
            unsafe { launch.update(members) },
            UNSUPPORTED,
            &when,
        )?;
    }
    if absent & events == 0 {
        return Ok(());
    }
    let (command, when) = (Launch::new(trial)?.command, "the device cannot update events");
    // The command has no event to replace, and the header has a code for that too.
    let codes = [ResultCode::UNSUPPORTED_FEATURE, ResultCode::INVALID_OPERATION];
    // SAFETY: the command is live.
    unsafe {
        refuses(
            trial,
            call!(urCommandBufferUpdateWaitEventsExp { hCommand: command }),
            &codes,
            when,
        )?;
        refuses(
            trial,
            call!(urCommandBufferUpdateSignalEventExp { hCommand: command, phSignalEvent: OUT }),
            &codes,
            when,
        )
    }
}

pub(super) fn absent_events(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = denied(trial, Release(2025, 1))?;
    trial.require(trial.inputs[1])?;
    let (event, mut appends) = (finished_event(trial)?, memory_appends(trial, context)?);
    match trial.kernel_named("empty") {
        Err(Stop::Missing(Missing::Unsupported(_), _)) => {}
        kernel => appends.insert(0, trial.append_call(kernel?, Range::one_group([1; 3]), &[])?),
    }
    let mut results = BTreeSet::new();
    for append in appends {
        let function = append.function.clone();
        let append = append
            .with("hCommandBuffer", trial.command_buffer(context, false)?)
            .with("pSyncPoint", OUT);
        let waiting =
            append.clone().with("numEventsInWaitList", 1).with("phEventWaitList", [event]);
        for (call, what) in
            [(waiting, "waits for an event"), (append.with("phEvent", OUT), "signals an event")]
        {
            // SAFETY: each command stays inside its memory, and none is submitted.
            let appended = unsafe { trial.call(call) };
            let given = appended
                .as_ref()
                .ok()
                .filter(|outputs| outputs.0.len() > 1)
                .and_then(|outputs| outputs.handle(1, "").ok());
            if let Some(event) = given {
                // SAFETY: an event that is given all the same is new.
                unsafe { trial.own(event, "urEventRelease") };
            }
            // An adapter tends to treat all its commands alike, so each result is judged once.
            if results.insert(appended.as_ref().err().map(|fault| match fault {
                UrError::Returned(_, code) => code.0,
                _ => u32::MAX,
            })) {
                let when =
                    format!("the command {what} and COMMAND_BUFFER_EVENT_SUPPORT_EXP is false");
                refused(trial, &function, appended, UNSUPPORTED, &when)?;
            }
        }
    }
    Ok(())
}

/// A call for each command that moves or touches memory, less its command buffer and its outputs.
fn memory_appends(trial: &Trial<'_>, context: Handle) -> Result<Vec<Call>, Stop> {
    let (size, pattern) = (64_usize, &[0x5a_u8; 4][..]);
    let (first, second, host) =
        (trial.buffer(context, size)?, trial.buffer(context, size)?, trial.host(size));
    let (origin, region) = (|| fields! {}, || fields! { width: size, height: 1, depth: 1 });
    let rect = |call: Call| {
        let call =
            call.with("hBuffer", first).with("bufferOffset", origin()).with("hostOffset", origin());
        let pitches = ["bufferRowPitch", "bufferSlicePitch", "hostRowPitch", "hostSlicePitch"];
        pitches
            .into_iter()
            .fold(call.with("region", region()), |call, pitch| call.with(pitch, size))
    };
    let mut appends = vec![
        call!(urCommandBufferAppendMemBufferFillExp {
            hBuffer: first,
            pPattern: pattern,
            patternSize: 4,
            size
        }),
        call!(urCommandBufferAppendMemBufferCopyExp { hSrcMem: first, hDstMem: second, size }),
        call!(urCommandBufferAppendMemBufferReadExp { hBuffer: first, size, pDst: host }),
        call!(urCommandBufferAppendMemBufferWriteExp { hBuffer: first, size, pSrc: host }),
        rect(call!(urCommandBufferAppendMemBufferReadRectExp { pDst: host })),
        rect(call!(urCommandBufferAppendMemBufferWriteRectExp { pSrc: host })),
        call!(urCommandBufferAppendMemBufferCopyRectExp {
            hSrcMem: first,
            hDstMem: second,
            srcOrigin: origin(),
            dstOrigin: origin(),
            region: region(),
            srcRowPitch: size,
            srcSlicePitch: size,
            dstRowPitch: size,
            dstSlicePitch: size
        }),
    ];
    if let Some(kind) = usm_kinds(trial)?.pop() {
        let (to, from) = (trial.usm(context, kind, size)?, trial.usm(context, kind, size)?);
        appends.extend([
            call!(urCommandBufferAppendUSMMemcpyExp { pDst: to, pSrc: from, size }),
            call!(urCommandBufferAppendUSMFillExp {
                pMemory: to,
                pPattern: pattern,
                patternSize: 4,
                size
            }),
            call!(urCommandBufferAppendUSMPrefetchExp {
                pMemory: to,
                size,
                flags: USM_MIGRATION_FLAG_HOST_TO_DEVICE
            }),
            call!(urCommandBufferAppendUSMAdviseExp {
                pMemory: to,
                size,
                advice: USM_ADVICE_FLAG_DEFAULT
            }),
        ]);
    }
    Ok(appends)
}
