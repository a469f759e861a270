//! Claims about memory: how much is free, and how it is mapped and shared.

use super::{Claim, Stop, Trial, claim};
use crate::ur::api::Fault;
use crate::ur::api::constants::*;
use crate::ur::make::{Usm, output};
use crate::ur::objects::fixtures::PEER;
use crate::{Handle, Target};
use std::ptr::{null, null_mut};
use ur_conform_expectations::{Breach, Check, ResultCode, Severity};

/// Free memory is watched over this many allocations, each of [`STEP`] bytes at most.
const STEPS: u64 = 3;
const STEP: u64 = 64 << 20;
/// The largest page that hosts have by default.
const PAGE: usize = 64 << 10;
/// The results by which a kind of external handle is refused.
const NO_SUCH_KIND: [ResultCode; 4] = [
    ResultCode::INVALID_VALUE,
    ResultCode::INVALID_ENUMERATION,
    ResultCode::UNSUPPORTED_ENUMERATION,
    ResultCode::UNSUPPORTED_FEATURE,
];
static PATTERN: u32 = 0x5a5a_5a5a;

pub(super) const CLAIMS: &[Claim] = &[
    claim(
        "free_memory_falls",
        "GLOBAL_MEM_FREE falls when memory is allocated and touched",
        &["GLOBAL_MEM_FREE"],
        &["context", "command_queue", "buffer"],
        free_memory_falls,
    ),
    claim(
        "virtual_memory_maps",
        "a device with VIRTUAL_MEMORY_SUPPORT maps physical memory to a reserved range",
        &["VIRTUAL_MEMORY_SUPPORT"],
        &["context"],
        |trial| {
            let context = trial.claimed()?;
            let size = trial.page(context)?;
            trial.mapping(context, trial.physical_memory(context, size)?, size)?;
            Ok(())
        },
    ),
    claim(
        "host_memory_registers",
        "a device with USM_HOST_ALLOC_REGISTER_SUPPORT_EXP registers a page of the host's memory",
        &["USM_HOST_ALLOC_REGISTER_SUPPORT_EXP"],
        &["context"],
        |trial| {
            let context = trial.claimed()?;
            let mut room = vec![1_u8; 2 * PAGE];
            let page = Handle((room.as_mut_ptr() as usize).next_multiple_of(PAGE));
            // SAFETY: the page is inside `room`, which lives until it is unregistered.
            unsafe {
                trial.library.urUSMHostAllocRegisterExp(context, page, PAGE, null())?;
                let released = trial.library.urUSMHostAllocUnregisterExp(context, page);
                Ok(released.inspect_err(|_| std::mem::forget(room))?)
            }
        },
    ),
    claim(
        "memory_has_ipc_handle",
        "a device with IPC_MEMORY_SUPPORT_EXP gives a handle by which to share device USM",
        &["IPC_MEMORY_SUPPORT_EXP"],
        &["context", "usm_alloc"],
        |trial| {
            let context = trial.claimed()?;
            if !trial.has_usm(Usm::Device)? {
                return Err(Stop::unclaimed("the device says that it has no device USM"));
            }
            let memory = trial.usm(context, Usm::Device, Handle::NULL)?;
            // SAFETY: the allocation is live, and both outputs are ours.
            let data = output("urIPCGetMemHandleExp", |out| unsafe {
                trial.library.urIPCGetMemHandleExp(context, memory, out, &mut 0)
            })?;
            // SAFETY: the handle is put back once.
            Ok(unsafe { trial.library.urIPCPutMemHandleExp(context, data) }?)
        },
    ),
    claim(
        "exportable_memory_allocates",
        "a device with MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP allocates memory for export",
        &["MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP"],
        &["context"],
        |trial| {
            let (context, ur, device) = (trial.claimed()?, trial.library, trial.device);
            let allocate = |kind| {
                // SAFETY: the context is live.
                output("urMemoryExportAllocExportableMemoryExp", |out| unsafe {
                    ur.urMemoryExportAllocExportableMemoryExp(context, device, 0, PAGE, kind, out)
                })
            };
            // The query names no kind of handle, so either of Linux's will do.
            let memory =
                allocate(EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD).or_else(|first| match first {
                    Fault::Returned(_, code) if NO_SUCH_KIND.contains(&code) => {
                        allocate(EXP_EXTERNAL_MEM_TYPE_DMA_BUF).map_err(|_| first)
                    }
                    _ => Err(first),
                })?;
            // SAFETY: the memory is freed once.
            Ok(unsafe { ur.urMemoryExportFreeExportableMemoryExp(context, device, memory) }?)
        },
    ),
    claim(
        "peer_access_enables",
        "a device that says it can access a peer's memory is given that access",
        &[],
        &["context"],
        |trial| {
            let (device, peer) = (trial.device, trial.shop.get(&PEER)?);
            let query = "EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT";
            if trial.session.number(Target([device.0, peer.0, 0]), query)? != Some(1) {
                return Err(Stop::unclaimed(format!("the device does not say that {query} is 1")));
            }
            // SAFETY: both devices are live.
            unsafe {
                trial.library.urUsmP2PEnablePeerAccessExp(device, peer)?;
                Ok(trial.library.urUsmP2PDisablePeerAccessExp(device, peer)?)
            }
        },
    ),
];

// Another process may free memory just as the suite takes some, so a step that shows nothing
// is followed by another. Nothing is freed between them, or the driver's cache would serve it.
fn free_memory_falls(trial: &Trial<'_>) -> Result<(), Stop> {
    let free = || {
        let unanswered = || Stop::unclaimed("the device does not answer GLOBAL_MEM_FREE");
        trial.says("GLOBAL_MEM_FREE")?.ok_or_else(unanswered)
    };
    let step = STEP.min(free()? / (4 * STEPS)) & !0xf_ffff;
    if step == 0 {
        return Err(Stop::unclaimed("too little memory is free to take some"));
    }
    let context = trial.shared_context()?;
    let (queue, pattern, size) =
        (trial.queue(context, 0)?, (&raw const PATTERN).cast(), step as usize);
    let mut readings = Vec::new();
    for _ in 0..STEPS {
        let before = free()?;
        let buffer = trial.buffer(context, size)?;
        // SAFETY: the buffer is of this size, and the pattern is static.
        unsafe {
            let ur = trial.library;
            ur.urEnqueueMemBufferFill(queue, buffer, pattern, 4, 0, size, 0, null(), null_mut())
        }?;
        trial.finish(queue)?;
        readings.push((before, free()?));
        if shortfall(step, &readings).is_none() {
            break;
        }
    }
    shortfall(step, &readings).map_or(Ok(()), |breach| Err(breach.into()))
}

/// What is wrong, unless free memory fell by a good part of `step` in one pair of `readings`.
/// It is a warning: UR does not say how fresh the value is, and an operating system may give a
/// constant to a process without the privilege to know.
fn shortfall(step: u64, readings: &[(u64, u64)]) -> Option<Breach> {
    let fall = readings.iter().map(|(before, after)| before.saturating_sub(*after)).max()?;
    let got = match fall {
        0 => "NO_FALL",
        _ if fall < step / 4 => "SMALL_FALL",
        _ => return None,
    };
    let pairs: Vec<_> = readings.iter().map(|(from, to)| format!("{from} to {to}")).collect();
    let expected = format!("a fall of about {step} bytes");
    let detail =
        format!("as each buffer was filled, GLOBAL_MEM_FREE went from {}", pairs.join(", "));
    let breach = Breach::error(Check::Claim, "urDeviceGetInfo", expected, got);
    Some(breach.at(Severity::Warning).because(detail))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::falls(&[(1000, 936)], None)]
    #[case::another_process_frees_meanwhile(&[(1000, 1500), (1500, 1436)], None)]
    #[case::constant(&[(1000, 1000); 3], Some("NO_FALL"))]
    #[case::reports_what_is_used(&[(0, 64), (64, 128), (128, 192)], Some("NO_FALL"))]
    #[case::barely_moves(&[(1000, 999); 3], Some("SMALL_FALL"))]
    fn free_memory_has_to_fall_once(
        #[case] readings: &[(u64, u64)],
        #[case] expected: Option<&str>,
    ) {
        assert_eq!(shortfall(64, readings).map(|breach| breach.got).as_deref(), expected);
    }
}
