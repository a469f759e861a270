//! Listing adapters, platforms, devices and sub-devices, with no trust in what is listed.

use super::api::Outputs;
use super::session::Session;
use crate::log::{Argument, Call, OUT};
use crate::{FailedCall, Handle, Listed, Missing, call, fields};
use ur_conform_expectations::constants::*;
use ur_conform_expectations::queries::*;
use ur_conform_expectations::{Got, QueryName, ResultCode, Value};

/// The most handles that one call may list.
const MOST: u64 = 1 << 16;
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
pub struct Root {
    /// The device, with its platform and backend.
    pub listed: Listed,
    /// Its adapter.
    pub adapter: Handle,
}

/// The adapters that the loader found. Each is the caller's to release.
pub(super) fn adapters(session: &Session) -> Result<Vec<Handle>, FailedCall> {
    let adapters = listed(session, |room, list, count| {
        call!(urAdapterGet { NumEntries: room, phAdapters: list, pNumAdapters: count })
    })?;
    session.adopt(adapters.clone(), "ur_adapter_handle_t");
    Ok(adapters)
}

/// The root devices of `adapters`. Each is the caller's to release. A call that fails and
/// leaves a device's backend unknown is added to `failures`.
pub(super) fn roots(
    session: &Session,
    adapters: &[Handle],
    failures: &mut Vec<FailedCall>,
) -> Result<Vec<Root>, FailedCall> {
    let mut roots = Vec::new();
    for &adapter in adapters {
        let call = session.platforms_call(adapter);
        let platforms = listed(session, |room, list, count| {
            call.clone().with(fields!(NumEntries = room, phPlatforms = list, pNumPlatforms = count))
        })?;
        for platform in platforms {
            session.adopt([platform], "ur_platform_handle_t");
            let devices = listed(session, |room, list, count| {
                let get = call!(urDeviceGet { hPlatform: platform, DeviceType: DEVICE_TYPE_ALL });
                get.with(fields!(NumEntries = room, phDevices = list, pNumDevices = count))
            })?;
            session.adopt(devices.clone(), "ur_device_handle_t");
            let backend = backend(session, adapter, platform, failures);
            let root = |device| Root { listed: Listed::new(&backend, platform, device), adapter };
            roots.extend(devices.into_iter().map(root));
        }
    }
    Ok(roots)
}

impl Session {
    /// The call that lists the platforms of `adapter`, less its list.
    pub fn platforms_call(&self, adapter: Handle) -> Call {
        self.library.either(
            call!(urPlatformGet { phAdapters: [adapter], NumAdapters: 1 }),
            call!(urPlatformGet { hAdapter: adapter }),
        )
    }

    /// The root devices of `adapter`, as a second user of UR in this process would find them. That
    /// user takes references of its own, and gives them back.
    pub fn list_again(&self, adapter: Handle) -> Result<Vec<Listed>, FailedCall> {
        let adapters = adapters(self)?;
        let own = Vec::from_iter(adapters.iter().copied().filter(|each| *each == adapter));
        let roots = roots(self, &own, &mut Vec::new());
        for adapter in adapters {
            // SAFETY: the reference is new, and the session's own keeps the adapter alive.
            unsafe { self.library.call(&Call::on("urAdapterRelease", adapter)) }?;
        }
        Ok(roots?.into_iter().map(|root| root.listed).collect())
    }
}

/// Splits `device` in the `way` that `value` gives the size or domain of. Each sub-device is the
/// caller's to release.
pub(super) fn split(
    session: &Session,
    device: Handle,
    way: u32,
    value: u32,
) -> Result<Vec<Handle>, FailedCall> {
    let call = split_call(device, way, value);
    listed(session, |room, list, count| {
        call.clone().with(fields!(NumDevices = room, phSubDevices = list, pNumDevicesRet = count))
    })
}

/// The call that makes such a split, less its list.
pub fn split_call(device: Handle, way: u32, value: u32) -> Call {
    let properties = fields!(pProperties = fields!(r#type = way, value), PropCount = 1);
    call!(urDevicePartition { hDevice: device, pProperties: properties })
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
        match split(session, device, way, value) {
            Ok(parts) if !parts.is_empty() => return Ok(parts),
            Ok(_) => {
                refusals.push((way, FailedCall::new("urDevicePartition", Got::NO_SUB_DEVICES)))
            }
            Err(fault) if has_one_domain(way, &fault) => {}
            Err(fault) if fault.returned(&REFUSALS) => refusals.push((way, fault)),
            Err(fault) => return Err(session.missing(fault.into())),
        }
    }
    let listed = session.numbers(device, SUPPORTED_PARTITIONS)?;
    for (way, fault) in refusals.into_iter().filter(|(way, _)| listed.contains(&(*way).into())) {
        let domains = || session.number(device, PARTITION_AFFINITY_DOMAIN);
        if way == DEVICE_PARTITION_EQUALLY || domains()?.unwrap_or(0) as u32 & next != 0 {
            return Err(fault.into());
        }
    }
    Ok(Vec::new())
}

/// Whether a split of the kind `way` failed as it may where the hardware is all one domain.
pub fn has_one_domain(way: u32, fault: &FailedCall) -> bool {
    way == DEVICE_PARTITION_BY_AFFINITY_DOMAIN
        && fault.returned(&[ResultCode::DEVICE_PARTITION_FAILED])
}

/// The start of the ids of a platform's devices.
fn backend(
    session: &Session,
    adapter: Handle,
    platform: Handle,
    failures: &mut Vec<FailedCall>,
) -> String {
    // Either object can tell. A failure of one alone is left for that query's own test. The
    // platform is asked first: adapters have shipped that name another's backend.
    let mut either = |names: [QueryName; 2]| {
        let mut first_failure = None;
        for (handle, name) in [platform, adapter].into_iter().zip(names) {
            let Some(query) = session.table.find(&name) else { continue };
            match session.read(handle.into(), query) {
                Ok(bytes) => return query.ty.decode(&bytes),
                Err(fault) => first_failure = first_failure.or(session.blame(fault)),
            }
        }
        failures.extend(first_failure);
        None
    };
    match either([PLATFORM_INFO_BACKEND, ADAPTER_INFO_BACKEND]) {
        Some(Value::Enum { name: Some(name), .. }) if name == "LEVEL_ZERO" => {
            let is_second = match either([PLATFORM_INFO_NAME, ADAPTER_INFO_VERSION]) {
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

/// `the adapter for OPENCL`, as far as `adapter` tells.
pub(super) fn adapter_name(session: &Session, adapter: Handle) -> String {
    let query = session.table.find("ADAPTER_INFO_BACKEND");
    let backend =
        query.and_then(|query| query.ty.decode(&session.read(adapter.into(), query).ok()?));
    backend.map_or("an adapter".into(), |backend| format!("the adapter for {backend}"))
}

/// The handles that a function lists. `call` gives it the room, the list and the count.
fn listed(
    session: &Session,
    call: impl Fn(u64, Argument, Argument) -> Call,
) -> Result<Vec<Handle>, FailedCall> {
    list(|room| {
        let call = match room as usize {
            0 => call(0, Argument::Number(0), OUT),
            most => call(room, Argument::Output(most + SPARE, 0), Argument::Output(1, 0xff)),
        };
        // SAFETY: the objects are held, and the list has the room that is stated.
        unsafe { session.prepare_checked(&call)?.invoke() }
    })
}

/// UR's two calls for a list: one with no room, for the count, and one for the handles.
fn list(call: impl Fn(u64) -> Result<Outputs, FailedCall>) -> Result<Vec<Handle>, FailedCall> {
    let counted = match call(0) {
        // This is how an adapter may say that there is no hardware for it.
        Err(failure)
            if failure.returned(&[ResultCode::DEVICE_NOT_FOUND])
                && matches!(&*failure.function, "urPlatformGet" | "urDeviceGet") =>
        {
            return Ok(Vec::new());
        }
        other => other?,
    };
    let (count, gave) = (counted.number(0), |got| FailedCall::new(counted.function.clone(), got));
    if count == 0 {
        return Ok(Vec::new());
    }
    if count > MOST {
        return Err(gave(Got::ABSURD_COUNT));
    }
    let outputs = call(count)?;
    // The count need not be written a second time, and then keeps its fill.
    let (mut handles, again) = (outputs.handles(0), outputs.number(1));
    if ![u32::MAX.into(), count].contains(&again)
        || handles.drain(count as usize..).any(|spare| spare != Handle::NULL)
    {
        return Err(gave(Got::CHANGED_COUNT));
    }
    if handles.contains(&Handle::NULL) {
        return Err(gave(Got::NULL_HANDLE));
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
    #[case::absurd(u32::MAX, 0, &[], Err(Got::ABSURD_COUNT))]
    #[case::shrinks(2, 1, &[7], Err(Got::CHANGED_COUNT))]
    #[case::grows(1, 2, &[7], Err(Got::CHANGED_COUNT))]
    #[case::overruns(1, 1, &[7, 8], Err(Got::CHANGED_COUNT))]
    #[case::null(2, 2, &[7, 0], Err(Got::NULL_HANDLE))]
    fn a_list_is_taken_only_if_it_is_consistent(
        #[case] first: u32,
        #[case] second: u32,
        #[case] written: &[usize],
        #[case] expected: Result<Vec<Handle>, Got>,
    ) {
        let listed = list(|room| {
            let mut handles: Vec<u8> =
                written.iter().flat_map(|handle| handle.to_ne_bytes()).collect();
            handles.resize(8 * SPARE, 0);
            let values = if room == 0 {
                vec![first.to_le_bytes().into()]
            } else {
                vec![handles, second.to_le_bytes().into()]
            };
            Ok(Outputs { function: "urDeviceGet".into(), values })
        });
        assert_eq!(listed, expected.map_err(|what| FailedCall::new("urDeviceGet", what)));
    }
}
