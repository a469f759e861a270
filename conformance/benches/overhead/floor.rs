//! The least that any suite must do: start UR with validation on, list its devices, shut down.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

type Handle = *mut c_void;
const DEVICE_TYPE_ALL: u32 = 2;

/// Needs UR 2025.3 or later, whose `urPlatformGet` takes one adapter.
pub fn run() {
    // SAFETY: each function is called with the signature that UR's header gives it, and each
    // array has the length that its call is told.
    unsafe {
        let library =
            libloading::Library::new("libur_loader.so.0").expect("run under scripts/with-drivers");
        macro_rules! call {
            ($name:ident($($argument:expr => $type:ty),*)) => {{
                let function = library.get::<unsafe extern "C" fn($($type),*) -> u32>(stringify!($name).as_bytes());
                assert_eq!(function.unwrap()($($argument),*), 0, stringify!($name));
            }};
        }
        macro_rules! list {
            ($name:ident($($argument:expr => $type:ty),*)) => {{
                let mut count = 0_u32;
                call!($name($($argument => $type,)* 0 => u32, null_mut() => *mut Handle, &raw mut count => *mut u32));
                let mut handles: Vec<Handle> = vec![null_mut(); count as usize];
                if count > 0 {
                    call!($name($($argument => $type,)* count => u32, handles.as_mut_ptr() => *mut Handle, null_mut() => *mut u32));
                }
                handles
            }};
        }
        let mut config: Handle = null_mut();
        call!(urLoaderConfigCreate(&raw mut config => *mut Handle));
        for layer in [c"UR_LAYER_PARAMETER_VALIDATION", c"UR_LAYER_BOUNDS_CHECKING"] {
            call!(urLoaderConfigEnableLayer(config => Handle, layer.as_ptr() => *const c_char));
        }
        call!(urLoaderInit(0 => u32, config => Handle));
        let adapters = list!(urAdapterGet());
        let mut devices = 0;
        for &adapter in &adapters {
            for platform in list!(urPlatformGet(adapter => Handle)) {
                devices += list!(urDeviceGet(platform => Handle, DEVICE_TYPE_ALL => u32)).len();
            }
        }
        assert!(devices > 0, "UR lists no device");
        for adapter in adapters {
            call!(urAdapterRelease(adapter => Handle));
        }
        call!(urLoaderConfigRelease(config => Handle));
        call!(urLoaderTearDown());
        std::mem::forget(library);
    }
}
