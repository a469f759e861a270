//! The line that sums up what a device can do.

use crate::api::lists_bfloat16;
use ur_conform_expectations::Value;

/// Each feature, with the queries of which one that is not zero shows it.
const FEATURES: &[(&str, &[&str])] = &[
    ("fp16", &["HALF_FP_CONFIG"]),
    ("fp64", &["DOUBLE_FP_CONFIG"]),
    ("bfloat16", &["BFLOAT16_CONVERSIONS_NATIVE", "BFLOAT16"]),
    ("atomic64", &["ATOMIC_64"]),
    ("images", &["IMAGE_SUPPORT"]),
    ("bindless-images", &["BINDLESS_IMAGES_SUPPORT_EXP"]),
    ("usm-host", &["USM_HOST_SUPPORT"]),
    ("usm-device", &["USM_DEVICE_SUPPORT"]),
    ("usm-shared", &["USM_SINGLE_SHARED_SUPPORT"]),
    ("usm-system", &["USM_SYSTEM_SHARED_SUPPORT"]),
    ("usm-pools", &["USM_POOL_SUPPORT"]),
    ("virtual-memory", &["VIRTUAL_MEMORY_SUPPORT"]),
    ("ecc", &["ERROR_CORRECTION_SUPPORT"]),
    ("command-buffers", &["COMMAND_BUFFER_SUPPORT_EXP"]),
    ("timestamps", &["TIMESTAMP_RECORDING_SUPPORT_EXP"]),
    ("compiler", &["COMPILER_AVAILABLE"]),
    ("esimd", &["ESIMD_SUPPORT"]),
];

/// The features that the device's answers claim.
pub(super) fn supported<'a>(value: &dyn Fn(&str) -> Option<&'a Value>) -> Vec<&'static str> {
    let claims =
        |query: &&str| value(query).and_then(Value::number).is_some_and(|number| number != 0);
    // The same fallback as `Device::capabilities` has, for releases before that query.
    let extension = value("BFLOAT16_CONVERSIONS_NATIVE").is_none()
        && matches!(value("EXTENSIONS"), Some(Value::Text(all)) if lists_bfloat16(all));
    let has = |(name, queries): &&(&str, &[&str])| {
        queries.iter().any(claims) || *name == "bfloat16" && extension
    };
    FEATURES.iter().filter(has).map(|(name, _)| *name).collect()
}
