//! The functions that describe the driver and its devices.

use super::*;
use crate::driver::describe::{self, DRIVER, Device, Driver, IMAGE_SIDES, PITCH_ALIGNMENT, TICK};
use crate::driver::timeline::now;

/// With this `stype`, the timer's resolution is in ticks per second.
const DEVICE_PROPERTIES_1_2: u32 = 0x20006;
const INIT_FLAG_GPU_ONLY: u32 = 1;

/// Answers a getter whose value is the same on every device.
fn constant<T: Properties>(gpu: &Gpu, device: Handle, out: Out<T>, value: T) -> Result {
    gpu.objects.get::<Device>(device)?;
    answer(given(out)?, value);
    Ok(())
}

functions! { gpu;
    fn zeInit(flags: u32) {
        let _ = gpu;
        require(flags == 0 || flags & INIT_FLAG_GPU_ONLY != 0, Code::ERROR_UNINITIALIZED)?;
    }

    fn zeInitDrivers(count: Out<u32>, out: *mut Handle, desc: In<ze_init_driver_type_desc_t>) {
        let _ = gpu;
        let is_wanted = given(desc)?.flags.contains(ze_init_driver_type_flags_t::GPU);
        require(is_wanted, Code::ERROR_UNINITIALIZED)?;
        // SAFETY: the caller has room for its count.
        unsafe { list(count, out, &[DRIVER], assign) }?;
    }

    fn zeDriverGet(count: Out<u32>, out: *mut Handle) {
        let _ = gpu;
        // SAFETY: the caller has room for its count.
        unsafe { list(count, out, &[DRIVER], assign) }?;
    }

    fn zeDriverGetApiVersion(driver: Handle, out: Out<ze_api_version_t>) {
        gpu.objects.get::<Driver>(driver)?;
        *given(out)? = ze_api_version_t::new(1, gpu.profile.api_minor);
    }

    fn zeDriverGetProperties(driver: Handle, out: Out<ze_driver_properties_t>) {
        gpu.objects.get::<Driver>(driver)?;
        let out = given(out)?;
        answer(out, gpu.driver_properties());
        // SAFETY: the caller's chain is valid.
        if let Some(free) = unsafe { chained::<ze_driver_memory_free_ext_properties_t>(out.pNext) } {
            free.freePolicies = ze_driver_memory_free_policy_ext_flags_t::BLOCKING_FREE;
        }
    }

    fn zeDriverGetIpcProperties(driver: Handle, out: Out<ze_driver_ipc_properties_t>) {
        gpu.objects.get::<Driver>(driver)?;
        answer(given(out)?, CType::empty());
    }

    fn zeDriverGetExtensionProperties(
        driver: Handle, count: Out<u32>, out: *mut ze_driver_extension_properties_t,
    ) {
        gpu.objects.get::<Driver>(driver)?;
        // SAFETY: the caller has room for its count.
        unsafe { list(count, out, &gpu.extensions(), assign) }?;
    }

    fn zeDriverGetExtensionFunctionAddress(driver: Handle, name: *const c_char, out: Out<*const ()>) {
        gpu.objects.get::<Driver>(driver)?;
        // SAFETY: the name is a C string.
        let (name, out) = (unsafe { string(name) }?, given(out)?);
        *out = tables::extension_function(name, gpu.profile);
        require(!out.is_null(), Code::ERROR_INVALID_ARGUMENT)?;
    }

    fn zeDriverGetLastErrorDescription(driver: Handle, out: Out<*const c_char>) {
        gpu.objects.get::<Driver>(driver)?;
        *given(out)? = c"".as_ptr();
    }

    fn zeDeviceGet(driver: Handle, count: Out<u32>, out: *mut Handle) {
        gpu.objects.get::<Driver>(driver)?;
        // SAFETY: the caller has room for its count.
        unsafe { list(count, out, &gpu.devices_of(driver), assign) }?;
    }

    fn zeDeviceGetSubDevices(device: Handle, count: Out<u32>, out: *mut Handle) {
        gpu.objects.get::<Device>(device)?;
        // SAFETY: the caller has room for its count.
        unsafe { list(count, out, &gpu.devices_of(device), assign) }?;
    }

    fn zeDeviceGetRootDevice(device: Handle, out: Out<Handle>) {
        let is_tile = gpu.objects.get::<Device>(device)?.tile.is_some();
        *given(out)? = if is_tile { gpu.objects.parent(device) } else { Handle::NULL };
    }

    fn zeDeviceGetProperties(device: Handle, out: Out<ze_device_properties_t>) {
        let out = given(out)?;
        answer(out, gpu.device_properties(device)?);
        if out.stype.0 == DEVICE_PROPERTIES_1_2 {
            out.timerResolution = 1_000_000_000 / TICK;
        }
        // SAFETY: the caller's chain is valid.
        if let Some(ip) = unsafe { chained::<ze_device_ip_version_ext_t>(out.pNext) } {
            ip.ipVersion = gpu.profile.ip_version;
        }
        // SAFETY: the caller's chain is valid.
        if let Some(eus) = unsafe { chained::<ze_eu_count_ext_t>(out.pNext) } {
            eus.numTotalEUs = out.numSlices * out.numSubslicesPerSlice * out.numEUsPerSubslice;
        }
    }

    fn zeDeviceGetComputeProperties(device: Handle, out: Out<ze_device_compute_properties_t>) {
        constant(gpu, device, out, describe::compute_properties())?;
    }

    fn zeDeviceGetModuleProperties(device: Handle, out: Out<ze_device_module_properties_t>) {
        constant(gpu, device, out, describe::module_properties())?;
    }

    fn zeDeviceGetCommandQueueGroupProperties(
        device: Handle, count: Out<u32>, out: *mut ze_command_queue_group_properties_t,
    ) {
        gpu.objects.get::<Device>(device)?;
        // SAFETY: the caller has room for its count.
        unsafe { list(count, out, &gpu.queue_groups(), answer) }?;
    }

    fn zeDeviceGetMemoryProperties(
        device: Handle, count: Out<u32>, out: *mut ze_device_memory_properties_t,
    ) {
        // SAFETY: the caller has room for its count.
        unsafe { list(count, out, &[gpu.memory_properties(device)?], answer) }?;
    }

    fn zeDeviceGetMemoryAccessProperties(
        device: Handle, out: Out<ze_device_memory_access_properties_t>,
    ) {
        constant(gpu, device, out, describe::access_properties())?;
    }

    fn zeDeviceGetCacheProperties(
        device: Handle, count: Out<u32>, out: *mut ze_device_cache_properties_t,
    ) {
        gpu.objects.get::<Device>(device)?;
        let cache = ze_device_cache_properties_t { cacheSize: 4 << 20, ..CType::empty() };
        // SAFETY: the caller has room for its count.
        unsafe { list(count, out, &[cache], answer) }?;
    }

    fn zeDeviceGetImageProperties(device: Handle, out: Out<ze_device_image_properties_t>) {
        let out = given(out)?;
        let (next, side) = (out.pNext, IMAGE_SIDES[0] as usize);
        constant(gpu, device, Some(out), gpu.image_limits())?;
        if gpu.profile.has_bindless_images {
            // SAFETY: the caller's chain is valid.
            if let Some(linear) = unsafe { chained::<ze_device_pitched_alloc_exp_properties_t>(next) } {
                (linear.maxImageLinearWidth, linear.maxImageLinearHeight) = (side, side);
            }
            // SAFETY: the caller's chain is valid.
            if let Some(pitch) = unsafe { chained::<ze_pitched_alloc_2dimage_linear_pitch_exp_info_t>(next) } {
                (pitch.pitchAlign, pitch.maxSupportedPitch) = (PITCH_ALIGNMENT, 16 * side);
            }
        }
    }

    fn zeDeviceGetExternalMemoryProperties(
        device: Handle, out: Out<ze_device_external_memory_properties_t>,
    ) {
        constant(gpu, device, out, CType::empty())?;
    }

    fn zeDeviceGetP2PProperties(device: Handle, peer: Handle, out: Out<ze_device_p2p_properties_t>) {
        type Flags = ze_device_p2p_property_flags_t;
        gpu.objects.get::<Device>(peer)?;
        let flags = ze_device_p2p_property_flags_t(Flags::ACCESS.0 | Flags::ATOMICS.0);
        constant(gpu, device, out, ze_device_p2p_properties_t { flags, ..CType::empty() })?;
    }

    fn zeDeviceCanAccessPeer(device: Handle, peer: Handle, out: Out<ze_bool_t>) {
        gpu.objects.get::<Device>(device)?;
        gpu.objects.get::<Device>(peer)?;
        *given(out)? = ze_bool_t(1);
    }

    fn zeDeviceGetStatus(device: Handle) {
        gpu.objects.get::<Device>(device)?;
    }

    fn zeDeviceGetGlobalTimestamps(device: Handle, host: Out<u64>, ticks: Out<u64>) {
        gpu.objects.get::<Device>(device)?;
        let now = now();
        (*given(host)?, *given(ticks)?) = (now, now / TICK);
    }

    fn zeDevicePciGetPropertiesExt(device: Handle, out: Out<ze_pci_ext_properties_t>) {
        answer(given(out)?, gpu.pci_properties(device)?);
    }

    fn zeDeviceSynchronize(device: Handle) {
        gpu.objects.get::<Device>(device)?;
        gpu.synchronize(device, gpu.timeline.users_of(device), u64::MAX)?;
    }
}
