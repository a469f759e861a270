//! What only Sysman knows. Without it, each of these is unsupported.

use super::{ELSEWHERE, ZeDevice, flags, said_if};
use crate::shim::ur_values::throttle;
use crate::shim::{Reply, Signed};
use level_zero_sys::zes_freq_throttle_reason_flags_t as Reason;

pub fn answer(device: &ZeDevice, query: &str) -> Reply {
    let limit = |which| device.sysman()?.power_limit(which).map(Signed);
    match query {
        "CURRENT_CLOCK_THROTTLE_REASONS" => said_if(
            device.sysman().and_then(|it| it.throttle_reasons()).map(reasons),
            "zesFrequencyGetState.throttleReasons",
        ),
        "FAN_SPEED" => {
            said_if(device.sysman().and_then(|it| it.fan_speed()).map(Signed), "zesFanGetState")
        }
        "MIN_POWER_LIMIT" => said_if(limit(|it| it.minLimit), "zesPowerGetProperties.minLimit"),
        "MAX_POWER_LIMIT" => said_if(limit(|it| it.maxLimit), "zesPowerGetProperties.maxLimit"),
        _ => ELSEWHERE,
    }
}

fn reasons(theirs: Reason) -> u32 {
    let pairs = [
        (Reason::AVE_PWR_CAP.0, throttle::POWER_CAP),
        (Reason::BURST_PWR_CAP.0, throttle::POWER_CAP),
        (Reason::POWER.0, throttle::POWER_CAP),
        (Reason::CURRENT_LIMIT.0, throttle::CURRENT_LIMIT),
        (Reason::THERMAL_LIMIT.0, throttle::THERMAL_LIMIT),
        (Reason::THERMAL.0, throttle::THERMAL_LIMIT),
        (Reason::PSU_ALERT.0, throttle::PSU_ALERT),
        (Reason::SW_RANGE.0, throttle::SW_RANGE),
        (Reason::HW_RANGE.0, throttle::HW_RANGE),
    ];
    let others = pairs.iter().fold(theirs.0, |rest, (named, _)| rest & !named);
    flags(theirs.0, &pairs) | if others == 0 { 0 } else { throttle::OTHER }
}
