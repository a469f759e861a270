//! A stand-in for `libcuda.so.1` and `libnvidia-ml.so.1`, for the error paths that a real GPU
//! cannot be made to take. It answers as an H100 does, and has no call that makes a context.
//! It also serves as a `libOpenCL.so.1` with one device of OpenCL 1.0, whose numbers are all
//! four bytes of 0.
//!
//! `STAND_IN_NVIDIA` holds changes, as `NAME=NUMBER` with spaces between them:
//!
//! | Name | The number is |
//! |---|---|
//! | a function's | what that function returns |
//! | `attribute:N` | the value of attribute N |
//! | `fail:N` | what asking for attribute N returns |
//! | `abort:N` | 1 if asking for attribute N, or for OpenCL's parameter N, aborts |
//! | `count`, `version`, `reasons` | the devices, the CUDA version, the mask of throttle reasons |
//! | `mig` | 1 if the device is a MIG instance |

#![allow(non_snake_case, reason = "each function is named as in C")]

mod h100;

use std::ffi::{CStr, c_char};

const UUID: [u8; 16] = *b"\x01\x23\x45\x67\x89\xab\xcd\xef\x00\x11\x22\x33\x44\x55\x66\x77";
const UUID_TEXT: &str = "01234567-89ab-cdef-0011-223344556677";
const BOARD: usize = 0x10;
const INSTANCE: usize = 0x20;
const CUDA_ERROR_INVALID_VALUE: i32 = 1;
const CUDA_ERROR_INVALID_DEVICE: i32 = 101;
const CL_INVALID_VALUE: i32 = -30;
const CL_DEVICE_VERSION: i32 = 0x102f;
const NVML_ERROR_INVALID_ARGUMENT: i32 = 2;
const NVML_ERROR_NOT_FOUND: i32 = 6;

fn setting(name: &str) -> Option<i32> {
    let settings = std::env::var("STAND_IN_NVIDIA").ok()?;
    let value = |word: &str| Some(word.strip_prefix(name)?.strip_prefix('=')?.parse().unwrap());
    settings.split(' ').find_map(value)
}

/// Exports functions which return what the settings say, or else run their bodies.
macro_rules! exports {
    ($(fn $name:ident($($argument:tt: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) -> i32 {
            setting(stringify!($name)).unwrap_or_else(|| $body)
        }
    )*};
}

fn give<T>(place: &mut T, value: T) -> i32 {
    *place = value;
    0
}

/// The shim lends 256 bytes for each text.
fn give_text(place: &mut [u8; 64], text: &str) -> i32 {
    place.fill(0);
    place[..text.len()].copy_from_slice(text.as_bytes());
    0
}

fn abort_if_told(number: i32) {
    if setting(&format!("abort:{number}")) == Some(1) {
        std::process::abort();
    }
}

/// Lists one handle, as OpenCL does.
fn give_one(handle: Option<&mut usize>, count: Option<&mut u32>) -> i32 {
    handle.map_or(0, |handle| give(handle, BOARD)) + count.map_or(0, |count| give(count, 1))
}

fn of_board(device: usize, status: i32) -> i32 {
    if device == BOARD { status } else { NVML_ERROR_INVALID_ARGUMENT }
}

exports! {
    fn cuInit(_: u32) { 0 }
    fn cuDriverGetVersion(version: &mut i32) { give(version, setting("version").unwrap_or(13000)) }
    fn cuDeviceGetCount(count: &mut i32) { give(count, setting("count").unwrap_or(1)) }
    fn cuDeviceGet(device: &mut i32, ordinal: i32) { give(device, ordinal) }
    fn cuDeviceGetName(name: &mut [u8; 64], _: i32, _: i32) { give_text(name, "Stand-in H100") }
    fn cuDeviceGetPCIBusId(id: &mut [u8; 64], _: i32, _: i32) { give_text(id, "0000:4B:00.0") }
    fn cuDeviceGetUuid_v2(uuid: &mut [u8; 16], _: i32) { give(uuid, UUID) }
    fn cuDeviceTotalMem_v2(bytes: &mut usize, _: i32) { give(bytes, h100::MEMORY) }
    fn cuDeviceGetAttribute(value: &mut i32, attribute: i32, device: i32) {
        abort_if_told(attribute);
        let recorded = h100::ATTRIBUTES.get(attribute as usize).copied();
        match setting(&format!("attribute:{attribute}")).or(recorded) {
            _ if device >= setting("count").unwrap_or(1) => CUDA_ERROR_INVALID_DEVICE,
            Some(known) => setting(&format!("fail:{attribute}")).unwrap_or(give(value, known)),
            None => CUDA_ERROR_INVALID_VALUE,
        }
    }

    fn clGetPlatformIDs(_: u32, id: Option<&mut usize>, count: Option<&mut u32>) { give_one(id, count) }
    fn clGetDeviceIDs(_: usize, _: u64, _: u32, id: Option<&mut usize>, count: Option<&mut u32>) {
        give_one(id, count)
    }
    fn clGetDeviceInfo(_: usize, name: i32, size: usize, value: *mut u8, size_ret: Option<&mut usize>) {
        abort_if_told(name);
        let answer: &[u8] = if name == CL_DEVICE_VERSION { b"OpenCL 1.0\0" } else { &[0; 4] };
        if !value.is_null() {
            if size < answer.len() {
                return CL_INVALID_VALUE;
            }
            // SAFETY: the caller lends `size` bytes.
            unsafe { value.copy_from(answer.as_ptr(), answer.len()) };
        }
        size_ret.map_or(0, |size| give(size, answer.len()))
    }
    fn clGetPlatformInfo() { CL_INVALID_VALUE }
    fn clCreateSubDevices() { CL_INVALID_VALUE }
    fn clReleaseDevice() { 0 }

    fn nvmlInit_v2() { 0 }
    fn nvmlShutdown() { 0 }
    fn nvmlSystemGetDriverVersion(text: &mut [u8; 64], _: u32) { give_text(text, "580.1.2") }
    fn nvmlDeviceGetHandleByUUID(uuid: *const c_char, device: &mut usize) {
        let (kind, handle) = if setting("mig") == Some(1) { ("MIG", INSTANCE) } else { ("GPU", BOARD) };
        // SAFETY: the caller passes a C string.
        let found = unsafe { CStr::from_ptr(uuid) }.to_str() == Ok(&format!("{kind}-{UUID_TEXT}"));
        if found { give(device, handle) } else { NVML_ERROR_NOT_FOUND }
    }
    fn nvmlDeviceGetDeviceHandleFromMigDeviceHandle(_: usize, board: &mut usize) { give(board, BOARD) }
    fn nvmlDeviceGetPciInfo_v3(device: usize, info: &mut [u32; 17]) {
        of_board(device, give(&mut info[7], 0x2330_10de))
    }
    fn nvmlDeviceGetMemoryInfo(device: usize, memory: &mut [usize; 3]) {
        let free = if device == INSTANCE { 9 << 30 } else { 70 << 30 };
        give(memory, [h100::MEMORY, free, h100::MEMORY - free])
    }
    fn nvmlDeviceGetFanSpeed(device: usize, speed: &mut u32) { of_board(device, give(speed, 30)) }
    fn nvmlDeviceGetPowerManagementLimitConstraints(device: usize, least: &mut u32, most: &mut u32) {
        *least = 200_000;
        of_board(device, give(most, 700_000))
    }
    fn nvmlDeviceGetCurrentClocksThrottleReasons(device: usize, mask: &mut u64) {
        of_board(device, give(mask, setting("reasons").unwrap_or(1) as u64))
    }
}
