//! What NVML knows of a CUDA device. It gives free memory without a context, which would take
//! hundreds of MiB of a GPU that others may be using.

use super::nvml_sys::*;
use crate::shim::bindings::{flags, read_text};
use crate::shim::ur_values::throttle;
use std::ffi::CString;
use ur_conform_expectations::ResultCode;

const REASONS: &[(u64, u32)] = &[
    // A clock that is low for lack of work is not throttled.
    (nvmlClocksEventReasonGpuIdle, 0),
    (nvmlClocksEventReasonApplicationsClocksSetting, throttle::SW_RANGE),
    (nvmlClocksEventReasonSwPowerCap, throttle::POWER_CAP),
    (nvmlClocksEventReasonSwThermalSlowdown, throttle::THERMAL_LIMIT),
    (nvmlClocksThrottleReasonHwThermalSlowdown, throttle::THERMAL_LIMIT),
    (nvmlClocksThrottleReasonHwPowerBrakeSlowdown, throttle::PSU_ALERT),
];

/// One use of NVML, which counts its users.
struct Started(Nvml);

impl Drop for Started {
    fn drop(&mut self) {
        // SAFETY: it pairs with the `nvmlInit_v2` that succeeded.
        let _ = unsafe { (self.0.nvmlShutdown)() };
    }
}

/// A device in NVML.
pub(super) struct Monitor {
    nvml: Started,
    /// The whole GPU, which has the fan and the power limits.
    board: DeviceId,
    /// What has the memory: the board, or one of its MIG instances.
    instance: DeviceId,
}

impl Monitor {
    /// Starts NVML and finds the device, by UUID since the two libraries number devices apart.
    /// There is none where NVML is missing, cannot start, or does not list the device.
    pub(super) fn open(uuid: [u8; 16]) -> Option<Self> {
        let api = Nvml::load().ok()?;
        // SAFETY: it takes no argument.
        unsafe { (api.nvmlInit_v2)() }.ok().ok()?;
        let nvml = Started(api);
        let find = |prefix| {
            let name = CString::new(format!("{prefix}-{}", hyphenated(uuid))).ok()?;
            // SAFETY: the name ends in a NUL, and `out` lends a handle.
            out(|id| unsafe { (api.nvmlDeviceGetHandleByUUID)(name.as_ptr(), id) }).ok()
        };
        let (board, instance) = match find("GPU") {
            Some(board) => (board, board),
            None => {
                let instance = find("MIG")?;
                // SAFETY: NVML gave the instance, and `out` lends a handle.
                let board = out(|id| unsafe {
                    (api.nvmlDeviceGetDeviceHandleFromMigDeviceHandle)(instance, id)
                });
                (board.ok()?, instance)
            }
        };
        Some(Self { nvml, board, instance })
    }

    pub(super) fn driver_version(&self) -> Result<String, ResultCode> {
        let get = self.nvml.0.nvmlSystemGetDriverVersion;
        // SAFETY: `read_text` lends `size` bytes.
        read_text(|text, size| unsafe { get(text, size.into()) }.ok())
    }

    /// The PCI product id. CUDA's own "PCI device id" is the slot in the bus address.
    pub(super) fn product_id(&self) -> Result<u32, ResultCode> {
        let get = self.nvml.0.nvmlDeviceGetPciInfo_v3;
        // SAFETY: the board is live, and `out` lends the record.
        Ok(out(|info| unsafe { get(self.board, info) })?.ids >> 16)
    }

    /// The least and the most that the power limit can be set to, in milliwatts.
    pub(super) fn power_limits(&self) -> Result<[u32; 2], ResultCode> {
        let get = self.nvml.0.nvmlDeviceGetPowerManagementLimitConstraints;
        let (mut least, mut most) = (0, 0);
        // SAFETY: the board is live, and both pointers are to locals.
        unsafe { get(self.board, &mut least, &mut most) }.ok()?;
        Ok([least, most])
    }

    pub(super) fn free_memory(&self) -> Result<u64, ResultCode> {
        let get = self.nvml.0.nvmlDeviceGetMemoryInfo;
        // SAFETY: the instance is live, and `out` lends the record.
        Ok(out(|memory| unsafe { get(self.instance, memory) })?.free)
    }

    pub(super) fn fan_speed(&self) -> Result<u32, ResultCode> {
        // SAFETY: the board is live, and `out` lends the number.
        out(|speed| unsafe { (self.nvml.0.nvmlDeviceGetFanSpeed)(self.board, speed) })
    }

    /// As UR's flags.
    pub(super) fn throttle_reasons(&self) -> Result<u32, ResultCode> {
        let get = self.nvml.0.nvmlDeviceGetCurrentClocksThrottleReasons;
        // SAFETY: the board is live, and `out` lends the mask.
        let mask = out(|mask| unsafe { get(self.board, mask) })?;
        let others = REASONS.iter().fold(mask, |rest, (bit, _)| rest & !bit);
        let named = REASONS.iter().map(|(bit, flag)| (mask & bit != 0, *flag));
        Ok(flags(named.chain([(others != 0, throttle::OTHER)])))
    }
}

/// The value that `call` writes.
fn out<T: Default>(call: impl FnOnce(*mut T) -> Status) -> Result<T, ResultCode> {
    let mut value = T::default();
    call(&mut value).ok()?;
    Ok(value)
}

fn hyphenated(uuid: [u8; 16]) -> String {
    let hex = format!("{:032x}", u128::from_be_bytes(uuid));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
