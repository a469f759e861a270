//! Claims about memory: how much is free, and how it is mapped and shared.

use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::log::{Data, OUT, PAGE};
use ur_conform_adapters::ur::objects::PEER;
use ur_conform_adapters::ur::{Fault, Usm};
use ur_conform_adapters::{Target, call};
use ur_conform_expectations::ResultCode;
use ur_conform_expectations::constants::*;
use ur_conform_expectations::objects::SMALL;

/// Free memory is watched over this many allocations, each of [`STEP`] bytes at most.
const STEPS: u64 = 3;
const STEP: u64 = 64 << 20;
/// The results by which a kind of external handle is refused.
const NO_SUCH_KIND: [ResultCode; 4] = [
    ResultCode::INVALID_VALUE,
    ResultCode::INVALID_ENUMERATION,
    ResultCode::UNSUPPORTED_ENUMERATION,
    ResultCode::UNSUPPORTED_FEATURE,
];

pub(super) const TESTS: &[DeviceTest] = &[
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
            let page = trial.host_with(&Data::filled(1, PAGE));
            // SAFETY: the page lives until it is unregistered.
            unsafe {
                trial.call(call!(urUSMHostAllocRegisterExp {
                    hContext: context,
                    pHostMem: page,
                    size: PAGE
                }))?;
                trial.call(call!(urUSMHostAllocUnregisterExp {
                    hContext: context,
                    pHostMem: page
                }))?;
            }
            Ok(())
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
                return Err(Stop::unsupported("the device says that it has no device USM"));
            }
            let memory = trial.usm(context, Usm::Device, SMALL)?;
            let get = call!(urIPCGetMemHandleExp {
                hContext: context,
                pMem: memory,
                ppIPCMemHandleData: OUT,
                pIPCMemHandleDataSizeRet: OUT
            });
            let put = call!(urIPCPutMemHandleExp { hContext: context });
            // SAFETY: the allocation is live, and the handle is put back once.
            unsafe { trial.call(put.with("pIPCMemHandleData", trial.output(get)?)) }?;
            Ok(())
        },
    ),
    claim(
        "exportable_memory_allocates",
        "a device with MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP allocates memory for export",
        &["MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP"],
        &["context"],
        |trial| {
            let (context, device) = (trial.claimed()?, trial.device());
            let allocate = |kind: u32| {
                let call = call!(urMemoryExportAllocExportableMemoryExp {
                    hContext: context,
                    hDevice: device,
                    size: PAGE,
                    handleTypeToExport: kind,
                    ppMem: OUT
                });
                // SAFETY: the context is live.
                unsafe { trial.output(call) }
            };
            // The query names no kind of handle, so either of Linux's will do.
            let memory =
                allocate(EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD).or_else(|first| match first {
                    Fault::Returned(_, code) if NO_SUCH_KIND.contains(&code) => {
                        allocate(EXP_EXTERNAL_MEM_TYPE_DMA_BUF).map_err(|_| first)
                    }
                    _ => Err(first),
                })?;
            let free = call!(urMemoryExportFreeExportableMemoryExp {
                hContext: context,
                hDevice: device,
                pMem: memory
            });
            // SAFETY: the memory is freed once.
            unsafe { trial.call(free) }?;
            Ok(())
        },
    ),
    claim(
        "peer_access_enables",
        "a device that says it can access a peer's memory is given that access",
        &[],
        &["context"],
        |trial| {
            let (device, peer) = (trial.device(), trial.fixtures.get(&PEER)?);
            let query = "EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT";
            if trial.session.number(Target([device.0, peer.0, 0]), query)? != Some(1) {
                return Err(Stop::unsupported(format!(
                    "the device does not say that {query} is 1"
                )));
            }
            // SAFETY: both devices are live.
            unsafe {
                trial.call(call!(urUsmP2PEnablePeerAccessExp {
                    commandDevice: device,
                    peerDevice: peer
                }))?;
                trial.call(call!(urUsmP2PDisablePeerAccessExp {
                    commandDevice: device,
                    peerDevice: peer
                }))?;
            }
            Ok(())
        },
    ),
];

// Another process may free memory just as the suite takes some, so a step that shows nothing
// is followed by another. Nothing is freed between them, or the driver's cache would serve it.
fn free_memory_falls(trial: &Trial<'_>) -> Result<(), Stop> {
    let free = || {
        let unanswered = || Stop::unsupported("the device does not answer GLOBAL_MEM_FREE");
        trial.says("GLOBAL_MEM_FREE")?.ok_or_else(unanswered)
    };
    let step = STEP.min(free()? / (4 * STEPS)) & !0xf_ffff;
    if step == 0 {
        return Err(Stop::unsupported("too little memory is free to take some"));
    }
    let context = trial.shared_context()?;
    let (queue, size) = (trial.queue(context, 0)?, step as usize);
    let mut readings = Vec::new();
    for _ in 0..STEPS {
        let before = free()?;
        let buffer = trial.buffer(context, size)?;
        let fill = call!(urEnqueueMemBufferFill {
            hQueue: queue,
            hBuffer: buffer,
            pPattern: &[0x5a; 4][..],
            patternSize: 4,
            size
        });
        // SAFETY: the buffer is of this size.
        unsafe { trial.call(fill) }?;
        trial.finish(queue)?;
        readings.push((before, free()?));
        if falls(step, &readings).is_ok() {
            break;
        }
    }
    falls(step, &readings)
}

/// Succeeds if free memory fell by a good part of `step` in one pair of `readings`.
/// A driver may differ: UR does not say how fresh the value is, and an operating system may give
/// a constant to a process without the privilege to know.
fn falls(step: u64, readings: &[(u64, u64)]) -> Result<(), Stop> {
    let fall =
        readings.iter().map(|(before, after)| before.saturating_sub(*after)).max().unwrap_or(0);
    let got = match fall {
        0 => "NO_FALL",
        _ if fall < step / 4 => "SMALL_FALL",
        _ => return Ok(()),
    };
    let pairs: Vec<_> = readings.iter().map(|(from, to)| format!("{from} to {to}")).collect();
    let expected = format!("a fall of about {step} bytes");
    let detail =
        format!("as each buffer was filled, GLOBAL_MEM_FREE went from {}", pairs.join(", "));
    Err(Stop::mismatch("urDeviceGetInfo", expected, got).doubtful().trying(detail))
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
        let got = falls(64, readings).err().map(|stop| match stop {
            Stop::Mismatch(mismatch) => mismatch.got,
            other => panic!("{other:?}"),
        });
        assert_eq!(got.as_deref(), expected);
    }
}
