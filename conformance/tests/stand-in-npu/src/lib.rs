//! A stand-in for `libze_loader.so.1` on a machine whose one device is an NPU. As with Intel's
//! driver for Core Ultra, every compute, image and memory limit is 0. It has no call for modules,
//! caches or contexts, and no Sysman.
//!
//! `STAND_IN_NPU=gpu` makes the same device call itself a GPU.

#![allow(non_snake_case, reason = "each function is named as in C")]

use level_zero_sys::*;

/// Exports functions that succeed.
macro_rules! exports {
    ($(fn $name:ident($($argument:tt: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) -> ze_result_t {
            $body;
            ze_result_t::SUCCESS
        }
    )*};
}

/// Gives a structure these members, and 0 for the others that are outputs.
macro_rules! fill {
    ($out:ident $(, $member:ident: $value:expr)* $(,)?) => {{
        let inputs = ($out.stype, $out.pNext);
        *$out = CType::empty();
        ($out.stype, $out.pNext) = inputs;
        $($out.$member = $value;)*
    }};
}

/// The element of a list of one, if the caller has room for it.
fn only<'a, T>(count: &mut u32, out: Option<&'a mut T>) -> Option<&'a mut T> {
    let room = std::mem::replace(count, 1);
    out.filter(|_| room > 0)
}

fn text<const N: usize>(text: &str) -> Text<N> {
    Text(std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0)))
}

exports! {
    fn zeInit(_: u32) {}
    fn zeDriverGet(count: &mut u32, out: Option<&mut usize>) {
        if let Some(out) = only(count, out) { *out = 1 }
    }
    fn zeDriverGetApiVersion(_: usize, out: &mut ze_api_version_t) { *out = ze_api_version_t::new(1, 13) }
    fn zeDriverGetProperties(_: usize, out: &mut ze_driver_properties_t) { fill!(out, driverVersion: 1) }
    fn zeDriverGetExtensionProperties(_: usize, count: &mut u32, _: usize) { *count = 0 }
    fn zeDeviceGet(_: usize, count: &mut u32, out: Option<&mut usize>) {
        if let Some(out) = only(count, out) { *out = 2 }
    }
    fn zeDeviceGetSubDevices(_: usize, count: &mut u32, _: usize) { *count = 0 }
    fn zeDeviceGetStatus(_: usize) {}
    fn zeDeviceGetProperties(_: usize, out: &mut ze_device_properties_t) {
        let is_gpu = std::env::var_os("STAND_IN_NPU").is_some_and(|kind| kind == "gpu");
        fill!(out,
            r#type: if is_gpu { ze_device_type_t::GPU } else { ze_device_type_t::VPU },
            vendorId: 0x8086, deviceId: 0x7d1d, flags: ze_device_property_flags_t::INTEGRATED,
            coreClockRate: 1400, maxMemAllocSize: 32 << 30, numThreadsPerEU: 1,
            physicalEUSimdWidth: 2048, numEUsPerSubslice: 1, numSubslicesPerSlice: 1, numSlices: 2,
            timerResolution: 26, timestampValidBits: 64, uuid: ze_device_uuid_t { id: [7; 16] },
            name: text("Stand-in NPU"),
        )
    }
    fn zeDeviceGetComputeProperties(_: usize, out: &mut ze_device_compute_properties_t) { fill!(out) }
    fn zeDeviceGetImageProperties(_: usize, out: &mut ze_device_image_properties_t) { fill!(out) }
    fn zeDeviceGetMemoryProperties(_: usize, count: &mut u32, out: Option<&mut ze_device_memory_properties_t>) {
        if let Some(out) = only(count, out) { fill!(out, name: text("DDR")) }
    }
    fn zeDeviceGetCommandQueueGroupProperties(_: usize, count: &mut u32, out: Option<&mut ze_command_queue_group_properties_t>) {
        // Compute and copy.
        let flags = ze_command_queue_group_property_flags_t(1 | 2);
        if let Some(out) = only(count, out) { fill!(out, flags: flags, numQueues: 1, maxMemoryFillPatternSize: 4) }
    }
    fn zeDeviceGetMemoryAccessProperties(_: usize, out: &mut ze_device_memory_access_properties_t) {
        // Plain and atomic access.
        let access = ze_memory_access_cap_flags_t(1 | 2);
        fill!(out, hostAllocCapabilities: access, deviceAllocCapabilities: access)
    }
    fn zeDeviceGetExternalMemoryProperties(_: usize, out: &mut ze_device_external_memory_properties_t) {
        let kind = ze_external_memory_type_flags_t::DMA_BUF;
        fill!(out, memoryAllocationImportTypes: kind, memoryAllocationExportTypes: kind)
    }
}
