//! Claims about memory: how much is free, and how it is mapped and shared.

use super::read_back::Memory;
use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::log::{Data, OUT, PAGE};
use ur_conform_adapters::ur::objects::PEER;
use ur_conform_adapters::ur::{Held, UrError, Usm};
use ur_conform_adapters::{Handle, Target, call};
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
        "a device with VIRTUAL_MEMORY_SUPPORT maps physical memory to a reserved range, which keeps what is copied to it",
        &["VIRTUAL_MEMORY_SUPPORT"],
        &["context"],
        virtual_memory_maps,
    )
    .checking_results(),
    claim(
        "host_memory_registers",
        "a device with USM_HOST_ALLOC_REGISTER_SUPPORT_EXP registers a page of the host's memory, which copies can use",
        &["USM_HOST_ALLOC_REGISTER_SUPPORT_EXP"],
        &["context"],
        host_memory_registers,
    )
    .checking_results(),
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
        "a device with MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP allocates memory for export, which keeps what is copied to it",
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
                    UrError::Returned(_, code) if NO_SUCH_KIND.contains(&code) => {
                        allocate(EXP_EXTERNAL_MEM_TYPE_DMA_BUF).map_err(|_| first)
                    }
                    _ => Err(first),
                })?;
            let free = call!(urMemoryExportFreeExportableMemoryExp {
                hContext: context,
                hDevice: device,
                pMem: memory
            });
            // SAFETY: it is of this size, and is freed once.
            unsafe {
                trial.hold(memory, Held::DeviceMemory(PAGE), Some(free));
                keeps_data(trial, context, memory, PAGE)
            }
        },
    )
    .checking_results(),
    claim(
        "peer_access_enables",
        "a device that says it can access a peer's memory is given that access, and reads and writes that memory",
        &[],
        &["context"],
        peer_access,
    )
    .trying(&["EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT"])
    .checking_results(),
];

/// Holds memory to keeping what is copied to it.
///
/// # Safety
///
/// The device may copy from and to `size` bytes at `start` in `context`.
unsafe fn keeps_data(
    trial: &Trial<'_>,
    context: Handle,
    start: Handle,
    size: usize,
) -> Result<(), Stop> {
    let queue = trial.queue(context, 0)?;
    // SAFETY: the caller's promise.
    unsafe { Memory::at(trial, queue, start, size) }.expect_to_keep()
}

fn virtual_memory_maps(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.claimed()?;
    let page = trial.page(context)?;
    let physical = trial.physical_memory(context, page)?;
    let start = trial.mapping(context, physical, page)?;
    // The end of the page, since a page may be large.
    let (queue, data) = (trial.queue(context, 0)?, Data::noise(8, SMALL.min(page)));
    // SAFETY: it is used only while its range is mapped.
    let end = |start: Handle| unsafe {
        Memory::at(trial, queue, Handle(start.0 + page - data.size()), data.size())
    };
    end(start).put(&data)?.expect("urEnqueueUSMMemcpy", &data)?;
    // SAFETY: nothing uses the mapping any more. Its range stays reserved, so the next is another.
    unsafe { trial.release_early(start) }?;
    let moved = end(trial.mapping(context, physical, page)?).expect("urVirtualMemMap", &data);
    // CUDA and Level Zero keep the data in the physical memory. UR does not say.
    moved.map_err(|stop| {
        stop.trying("the memory was unmapped, and mapped to another range".into()).doubtful()
    })
}

fn host_memory_registers(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, page) = (trial.claimed()?, trial.host_with(&Data::filled(1, PAGE)));
    let unregister = call!(urUSMHostAllocUnregisterExp { hContext: context, pHostMem: page });
    // SAFETY: the page lives until it is unregistered.
    unsafe {
        trial.call(call!(urUSMHostAllocRegisterExp {
            hContext: context,
            pHostMem: page,
            size: PAGE
        }))?;
        trial.hold(page, Held::HostMemory(PAGE), Some(unregister));
        keeps_data(trial, context, page, PAGE)
    }
}

// It only copies, and only a little: the peer may be a device that the run has not selected.
fn peer_access(trial: &Trial<'_>) -> Result<(), Stop> {
    let (device, peer) = (trial.device(), trial.fixtures.get(&PEER)?);
    let query = "EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT";
    if trial.session.number(Target([device.0, peer.0, 0]), query)? != Some(1) {
        return Err(Stop::unsupported(format!("the device does not say that {query} is 1")));
    }
    let disable = call!(urUsmP2PDisablePeerAccessExp { commandDevice: device, peerDevice: peer });
    // SAFETY: both devices are live until access is disabled.
    unsafe {
        trial
            .call(call!(urUsmP2PEnablePeerAccessExp { commandDevice: device, peerDevice: peer }))?;
        trial.hold(peer, Held::Object("ur_device_handle_t".into()), Some(disable));
    }
    if !trial.nested(peer).has_usm(Usm::Device)? {
        return Ok(());
    }
    let create =
        call!(urContextCreate { DeviceCount: 2, phDevices: [device, peer], phContext: OUT });
    // SAFETY: both devices are of one platform.
    let (context, there) = (unsafe { trial.make(create, "urContextRelease") }?, trial.nested(peer));
    let start = there.usm(context, Usm::Device, SMALL)?;
    let queues = [trial.queue(context, 0)?, there.queue(context, 0)?];
    // SAFETY: the memory is the peer's, and the device has access to it.
    let [near, far] = queues.map(|queue| unsafe { Memory::at(trial, queue, start, SMALL) });
    for (seed, writer, reader, what) in [(9, near, far, "wrote"), (10, far, near, "read")] {
        let data = Data::noise(seed, SMALL);
        let seen = writer.put(&data).and_then(|_| reader.expect("urEnqueueUSMMemcpy", &data));
        seen.map_err(|stop| stop.trying(format!("the device {what} the peer's memory")))?;
    }
    Ok(())
}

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
