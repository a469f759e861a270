//! Claims about memory: how much is free, and how it is mapped and shared.

use crate::device_tests::toolkit::*;
use ur_conform_adapters::log::PAGE;
use ur_conform_adapters::ur::objects::PEER;

/// Free memory is watched over this many allocations, each of [`STEP`] bytes at most.
const STEPS: u64 = 3;
const STEP: u64 = 64 << 20;
/// The results by which a kind of external handle is refused.
const NO_SUCH_KIND: &[ResultCode] = &[
    ResultCode::INVALID_VALUE,
    ResultCode::INVALID_ENUMERATION,
    ResultCode::UNSUPPORTED_ENUMERATION,
    ResultCode::UNSUPPORTED_FEATURE,
];

pub(super) fn tests() -> Vec<DeviceTest> {
    let test = |name, statement| test(name, statement).on_sub_devices();
    vec![
        test("free_memory_falls", "GLOBAL_MEM_FREE falls when memory is allocated and touched")
            .reads(&[GLOBAL_MEM_FREE])
            .uses(&["command_queue", "buffer"])
            .run(free_memory_falls),
        test(
            "virtual_memory_maps",
            "a device with VIRTUAL_MEMORY_SUPPORT maps physical memory to a reserved range, \
             which keeps what is copied to it",
        )
        .requires(VIRTUAL_MEMORY_SUPPORT)
        .checks_data()
        .run(virtual_memory_maps),
        test(
            "host_memory_registers",
            "a device with USM_HOST_ALLOC_REGISTER_SUPPORT_EXP registers a page of the host's \
             memory, which copies can use",
        )
        .requires(USM_HOST_ALLOC_REGISTER_SUPPORT_EXP)
        .checks_data()
        .run(host_memory_registers),
        test(
            "memory_has_ipc_handle",
            "a device with IPC_MEMORY_SUPPORT_EXP gives a handle by which to share device USM",
        )
        .requires(IPC_MEMORY_SUPPORT_EXP)
        .requires_usm(Usm::Device)
        .uses(&["usm_alloc"])
        .run(has_ipc_handle),
        test(
            "physical_memory_has_ipc_handle",
            "a device with IPC_PHYSICAL_MEMORY_SUPPORT_EXP gives a handle by which to share \
             physical memory that was made for that, and no other",
        )
        .requires(IPC_PHYSICAL_MEMORY_SUPPORT_EXP)
        .uses(&["physical_memory"])
        .run(physical_memory_has_ipc_handle),
        test(
            "exportable_memory_allocates",
            "a device with MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP allocates memory for export, \
             which keeps what is copied to it",
        )
        .requires(MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP)
        .checks_data()
        .run(exportable),
        test(
            "peer_access_enables",
            "a device that says it can access a peer's memory is given that access, and reads \
             and writes that memory",
        )
        .verifies(&[EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT])
        .uses_peer()
        .checks_data()
        .run(peer_access),
    ]
}

fn virtual_memory_maps(trial: &Trial) -> Result {
    let context = trial.shared_context()?;
    let page = trial.page(context)?;
    let physical = trial.physical_memory(context, page)?;
    let start = trial.mapping(context, physical, page)?;
    // A page may be large, so only its end is used.
    let (queue, data) = (trial.new_queue(0)?, Data::noise(8, SMALL.min(page)));
    let end = |start| Location::Address(start).plus(page - data.size());
    trial.write(queue, end(start), &data)?;
    trial.expect_contents("urEnqueueUSMMemcpy", queue, end(start), &data)?;
    // SAFETY: nothing uses the mapping any more. Its range stays reserved, so the next is another.
    unsafe { trial.release_early(start) }?;
    // CUDA and Level Zero keep the data in the physical memory. UR does not say.
    trial
        .expect_contents(
            "urVirtualMemMap",
            queue,
            end(trial.mapping(context, physical, page)?),
            &data,
        )
        .trying("the memory was unmapped, and mapped to another range")
        .doubtful()
}

fn host_memory_registers(trial: &Trial) -> Result {
    let (context, page) = (trial.shared_context()?, trial.host_with(&Data::filled(1, PAGE)));
    let register =
        call!(urUSMHostAllocRegisterExp { hContext: context, pHostMem: page, size: PAGE });
    let unregister = call!(urUSMHostAllocUnregisterExp { hContext: context, pHostMem: page });
    // SAFETY: the page lives until it is unregistered.
    unsafe {
        trial.call(register)?;
        trial.hold(page, Held::HostMemory(PAGE), Some(unregister));
    }
    trial.expect_to_keep(trial.new_queue(0)?, Location::Address(page), PAGE)
}

fn has_ipc_handle(trial: &Trial) -> Result {
    let context = trial.shared_context()?;
    let get = call!(urIPCGetMemHandleExp {
        hContext: context,
        pMem: trial.usm(context, Usm::Device, SMALL)?,
        ppIPCMemHandleData: OUT,
        pIPCMemHandleDataSizeRet: OUT
    });
    // SAFETY: the allocation is live, and the handle is put back once.
    unsafe {
        let data = trial.output(get)?;
        trial.call(call!(urIPCPutMemHandleExp { hContext: context, pIPCMemHandleData: data }))?;
    }
    Ok(())
}

fn physical_memory_has_ipc_handle(trial: &Trial) -> Result {
    let context = trial.shared_context()?;
    let get = |flags: u32| {
        let create = call!(urPhysicalMemCreate {
            hContext: context,
            hDevice: trial.device(),
            size: trial.page(context)?,
            pProperties: fields!(flags),
            phPhysicalMem: OUT
        });
        Ok::<_, Stop>(call!(urIPCGetPhysMemHandleExp {
            hContext: context,
            // SAFETY: the size is that of a page.
            hPhysMem: unsafe { trial.make(create) }?,
            ppIPCPhysMemHandleData: OUT,
            pIPCPhysMemHandleDataSizeRet: OUT
        }))
    };
    let when = "the memory was made without ENABLE_IPC";
    // SAFETY: the memory is live, and the handle is put back once.
    unsafe {
        let private = trial.call(get(0)?);
        trial.go_on(trial.expect_refusal(private, &[ResultCode::INVALID_ARGUMENT], when))?;
        let data = trial.output(get(PHYSICAL_MEM_FLAG_ENABLE_IPC)?)?;
        let put =
            call!(urIPCPutPhysMemHandleExp { hContext: context, pIPCPhysMemHandleData: data });
        Ok(trial.call(put).map(drop)?)
    }
}

fn exportable(trial: &Trial) -> Result {
    let owner = fields!(hContext = trial.shared_context()?, hDevice = trial.device());
    let allocate = |kind: u32| {
        let call = call!(urMemoryExportAllocExportableMemoryExp {
            size: PAGE,
            handleTypeToExport: kind,
            ppMem: OUT
        });
        // SAFETY: the context is live.
        unsafe { trial.output(call.with(owner.clone())) }
    };
    // The query names no kind of handle, so either of Linux's will do.
    let memory = match allocate(EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD) {
        Err(first) if first.returned(NO_SUCH_KIND) => {
            allocate(EXP_EXTERNAL_MEM_TYPE_DMA_BUF).or(Err(first))
        }
        made => made,
    }?;
    let free = call!(urMemoryExportFreeExportableMemoryExp { pMem: memory }).with(owner);
    // SAFETY: it is of this size, and is freed once.
    unsafe { trial.hold(memory, Held::DeviceMemory(PAGE), Some(free)) };
    trial.expect_to_keep(trial.new_queue(0)?, Location::Address(memory), PAGE)
}

/// It only copies, and only a little: the peer may be a device that the run has not selected.
fn peer_access(trial: &Trial) -> Result {
    let (device, peer) = (trial.device(), trial.fixtures.get(&PEER)?);
    let query = EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT;
    if trial.session.number(Target([device.0, peer.0, 0]), query)? != Some(1) {
        return unsupported(format!("the device does not say that {query} is 1"));
    }
    let enable = call!(urUsmP2PEnablePeerAccessExp { commandDevice: device, peerDevice: peer });
    let disable = call!(urUsmP2PDisablePeerAccessExp { commandDevice: device, peerDevice: peer });
    // SAFETY: both devices are live until access is disabled.
    unsafe {
        trial.call(enable)?;
        trial.hold(peer, Held::Object("ur_device_handle_t"), Some(disable));
    }
    if !trial.nested(peer).has_usm(Usm::Device)? {
        return untried("the peer has no device USM to read and write");
    }
    let context = trial.context(&[device, peer])?;
    trial.scoped_on(peer, |there| {
        let memory = Location::Address(there.usm(context, Usm::Device, SMALL)?);
        let (near, far) = (there.queue(context, device, 0)?, there.queue(context, peer, 0)?);
        there.each(
            [(9, near, far, "wrote"), (10, far, near, "read")],
            |(seed, writer, reader, what)| {
                let (data, tried) =
                    (Data::noise(seed, SMALL), format!("the device {what} the peer's memory"));
                there.write(writer, memory, &data).trying(&tried)?;
                there.expect_contents("urEnqueueUSMMemcpy", reader, memory, &data).trying(tried)
            },
        )
    })
}

/// Another process may free memory just as the suite takes some, so a step that shows nothing
/// is followed by another. Nothing is freed between them, or the driver's cache would serve it.
fn free_memory_falls(trial: &Trial) -> Result {
    let free = || {
        let unanswered = || unsupported("the device does not answer GLOBAL_MEM_FREE");
        trial.says(GLOBAL_MEM_FREE)?.map_or_else(unanswered, Ok)
    };
    let step = STEP.min(free()? / (4 * STEPS)) & !0xf_ffff;
    if step == 0 {
        return untried("too little memory is free to take some");
    }
    let (queue, mut readings) = (trial.new_queue(0)?, Vec::new());
    for _ in 0..STEPS {
        let before = free()?;
        let fill = Location::from(trial.new_buffer(step as usize)?).fill_call(step as usize);
        // SAFETY: the buffer is of this size.
        unsafe { trial.call(fill.with_pattern(&[0x5a; 4]).with(fields!(hQueue = queue))) }?;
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
fn falls(step: u64, readings: &[(u64, u64)]) -> Result {
    let got = match readings.iter().map(|(before, after)| before.saturating_sub(*after)).max() {
        None | Some(0) => Got::NO_FALL,
        Some(fall) if fall < step / 4 => Got::SMALL_FALL,
        Some(_) => return Ok(()),
    };
    let pairs =
        Vec::from_iter(readings.iter().map(|(from, to)| format!("{from} to {to}"))).join(", ");
    Stop::mismatch("urDeviceGetInfo", format!("a fall of about {step} bytes"), got)
        .doubtful()
        .trying(format!("as each buffer was filled, GLOBAL_MEM_FREE went from {pairs}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::falls(&[(1000, 936)], None)]
    #[case::another_process_frees_meanwhile(&[(1000, 1500), (1500, 1436)], None)]
    #[case::constant(&[(1000, 1000); 3], Some(Got::NO_FALL))]
    #[case::reports_what_is_used(&[(0, 64), (64, 128), (128, 192)], Some(Got::NO_FALL))]
    #[case::barely_moves(&[(1000, 999); 3], Some(Got::SMALL_FALL))]
    fn free_memory_has_to_fall_once(
        #[case] readings: &[(u64, u64)],
        #[case] expected: Option<Got>,
    ) {
        let got = falls(64, readings).err().map(|stop| match stop {
            Stop::Mismatch(mismatch) => mismatch.got,
            other => panic!("{other:?}"),
        });
        assert_eq!(got, expected);
    }
}
