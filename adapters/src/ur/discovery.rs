//! Listing adapters, platforms, devices and sub-devices, with no trust in what is listed.

use super::api::Fault;
use super::api::constants::*;
use super::api::structs::{PartitionProperties, PartitionProperty};
use super::session::Session;
use crate::{CallError, Handle, Listed, Missing};
use std::ptr::{null, null_mut};
use ur_conform_expectations::{ResultCode, Value};

/// The most handles that one call may list.
const MOST: u32 = 1 << 16;
/// Room for the handles that a library writes beyond the count that it was given.
const SPARE: usize = 256;
/// The results by which adapters refuse a kind of partition that the device does not have.
const REFUSALS: [ResultCode; 5] = [
    ResultCode::DEVICE_PARTITION_FAILED,
    ResultCode::INVALID_DEVICE_PARTITION_COUNT,
    ResultCode::INVALID_VALUE,
    ResultCode::INVALID_ENUMERATION,
    ResultCode::UNSUPPORTED_FEATURE,
];

/// A root device, and the adapter that it came through.
pub(super) struct Root {
    pub listed: Listed,
    pub adapter: Handle,
}

/// The adapters that the loader found. Each is the caller's to release.
pub(super) fn adapters(session: &Session) -> Result<Vec<Handle>, Fault> {
    // SAFETY: `list` passes room for `room` handles, or none.
    list("urAdapterGet", |room, out, count| unsafe {
        session.library.urAdapterGet(room, out, count)
    })
}

/// The root devices of `adapters`. Each is the caller's to release. A call that fails and
/// leaves a device's backend unknown is added to `failures`.
pub(super) fn roots(
    session: &Session,
    adapters: &[Handle],
    failures: &mut Vec<CallError>,
) -> Result<Vec<Root>, Fault> {
    let (library, mut roots) = (&session.library, Vec::new());
    let takes_array = library.has_parameter("urPlatformGet", "NumAdapters");
    for &adapter in adapters {
        // SAFETY: the adapter is live, and `list` passes room for `room` handles, or none.
        let platforms = list("urPlatformGet", |room, out, count| unsafe {
            if takes_array {
                library.urPlatformGet_2025_0(&adapter, 1, room, out, count)
            } else {
                library.urPlatformGet(adapter, room, out, count)
            }
        })?;
        for platform in platforms {
            // SAFETY: the platform is live, and `list` passes room for `room` handles, or none.
            let devices = list("urDeviceGet", |room, out, count| unsafe {
                library.urDeviceGet(platform, DEVICE_TYPE_ALL, room, out, count)
            })?;
            let backend = backend(session, adapter, platform, failures);
            let root = |device| Root { listed: Listed::new(&backend, platform, device), adapter };
            roots.extend(devices.into_iter().map(root));
        }
    }
    Ok(roots)
}

/// Splits `device` as `properties` say. Each sub-device is the caller's to release.
pub(super) fn split(
    session: &Session,
    device: Handle,
    properties: &[PartitionProperty],
) -> Result<Vec<Handle>, Fault> {
    let properties = PartitionProperties {
        stype: STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES,
        pNext: null(),
        pProperties: properties.as_ptr(),
        PropCount: properties.len(),
    };
    // SAFETY: the device is live, and `list` passes room for `room` handles, or none.
    list("urDevicePartition", |room, out, count| unsafe {
        session.library.urDevicePartition(device, &properties, room, out, count)
    })
}

/// A few sub-devices of a root device that says it has some: its tiles, else two equal halves.
/// Each is the caller's to release.
///
/// The device is asked how it splits only once it has refused, so that a fault in that query
/// costs no other test.
pub(super) fn sub_devices(
    session: &Session,
    device: Handle,
    compute_units: u32,
) -> Result<Vec<Handle>, Missing> {
    let next = DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE;
    let ways = [
        (DEVICE_PARTITION_BY_AFFINITY_DOMAIN, next),
        (DEVICE_PARTITION_EQUALLY, compute_units / 2),
    ];
    let mut refusals = Vec::new();
    for (way, value) in ways.into_iter().filter(|(_, value)| *value > 0) {
        match split(session, device, &[PartitionProperty { r#type: way, value }]) {
            Ok(parts) if !parts.is_empty() => return Ok(parts),
            Ok(_) => refusals.push((way, Fault::Gave("urDevicePartition", "NO_SUB_DEVICES"))),
            Err(fault) if has_one_domain(way, &fault) => {}
            Err(fault @ Fault::Returned(_, code)) if REFUSALS.contains(&code) => {
                refusals.push((way, fault))
            }
            Err(fault) => return Err(session.missing(fault.into())),
        }
    }
    let listed = session.numbers(device, "SUPPORTED_PARTITIONS")?;
    for (way, fault) in refusals.into_iter().filter(|(way, _)| listed.contains(&(*way).into())) {
        let domains = || session.number(device, "PARTITION_AFFINITY_DOMAIN");
        if way == DEVICE_PARTITION_EQUALLY || domains()?.unwrap_or(0) as u32 & next != 0 {
            return Err(fault.into());
        }
    }
    Ok(Vec::new())
}

/// Whether a split of the kind `way` failed as it may where the hardware is all one domain.
pub(super) fn has_one_domain(way: u32, fault: &Fault) -> bool {
    way == DEVICE_PARTITION_BY_AFFINITY_DOMAIN
        && matches!(fault, Fault::Returned(_, ResultCode::DEVICE_PARTITION_FAILED))
}

/// The start of the ids of a platform's devices.
fn backend(
    session: &Session,
    adapter: Handle,
    platform: Handle,
    failures: &mut Vec<CallError>,
) -> String {
    // Either object can tell. A failure of one alone is left for that query's own test. The
    // platform is asked first: adapters have shipped that name another's backend.
    let mut either = |names: [&str; 2]| {
        let mut first_failure = None;
        for (handle, name) in [platform, adapter].into_iter().zip(names) {
            let Some(query) = session.table.find(name) else { continue };
            match session.read(handle.into(), query) {
                Ok(bytes) => return query.ty.decode(&bytes),
                Err(fault) => first_failure = first_failure.or(session.blame(fault)),
            }
        }
        failures.extend(first_failure);
        None
    };
    match either(["PLATFORM_INFO_BACKEND", "ADAPTER_INFO_BACKEND"]) {
        Some(Value::Enum { name: Some(name), .. }) if name == "LEVEL_ZERO" => {
            let is_second = match either(["PLATFORM_INFO_NAME", "ADAPTER_INFO_VERSION"]) {
                Some(Value::Text(name)) => name.split_whitespace().any(|word| word == "V2"),
                version => version == Some(Value::Int(2)),
            };
            if is_second { "ur_level_zero_v2" } else { "ur_level_zero" }.into()
        }
        Some(Value::Enum { name: Some(name), .. }) => format!("ur_{}", name.to_ascii_lowercase()),
        Some(Value::Enum { raw, .. }) => format!("ur_backend_{raw}"),
        _ => "ur_unknown".into(),
    }
}

/// UR's two calls for a list: one for the count, and one for the handles.
fn list(
    function: &'static str,
    mut call: impl FnMut(u32, *mut Handle, *mut u32) -> Result<(), Fault>,
) -> Result<Vec<Handle>, Fault> {
    let mut count = 0;
    match call(0, null_mut(), &mut count) {
        // This is how an adapter may say that there is no hardware for it.
        Err(Fault::Returned("urPlatformGet" | "urDeviceGet", ResultCode::DEVICE_NOT_FOUND)) => {
            return Ok(Vec::new());
        }
        other => other?,
    }
    if count == 0 {
        return Ok(Vec::new());
    }
    if count > MOST {
        return Err(Fault::Gave(function, "ABSURD_COUNT"));
    }
    let (mut handles, mut again) = (vec![Handle::NULL; count as usize + SPARE], count);
    call(count, handles.as_mut_ptr(), &mut again)?;
    if again != count || handles.drain(count as usize..).any(|spare| spare != Handle::NULL) {
        return Err(Fault::Gave(function, "CHANGED_COUNT"));
    }
    if handles.contains(&Handle::NULL) {
        return Err(Fault::Gave(function, "NULL_HANDLE"));
    }
    Ok(handles)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case::honest(2, 2, &[7, 8], Ok(vec![Handle(7), Handle(8)]))]
    #[case::none(0, 0, &[], Ok(vec![]))]
    #[case::absurd(u32::MAX, 0, &[], Err("ABSURD_COUNT"))]
    #[case::shrinks(2, 1, &[7], Err("CHANGED_COUNT"))]
    #[case::grows(1, 2, &[7], Err("CHANGED_COUNT"))]
    #[case::overruns(1, 1, &[7, 8], Err("CHANGED_COUNT"))]
    #[case::null(2, 2, &[7, 0], Err("NULL_HANDLE"))]
    fn a_list_is_taken_only_if_it_is_consistent(
        #[case] first: u32,
        #[case] second: u32,
        #[case] written: &[usize],
        #[case] expected: Result<Vec<Handle>, &'static str>,
    ) {
        // SAFETY: `list` gives a count to write, and room for more handles than any case has.
        let listed = list("urDeviceGet", |_, out, count| unsafe {
            *count = if out.is_null() { first } else { second };
            if !out.is_null() {
                out.cast::<usize>().copy_from(written.as_ptr(), written.len());
            }
            Ok(())
        });
        assert_eq!(listed, expected.map_err(|what| Fault::Gave("urDeviceGet", what)));
    }
}
