//! The functions that list adapters, platforms and devices.

use crate::device_tests::toolkit::*;

const HANDLE: usize = size_of::<usize>();
const ROOM: &str = "UR: a list gets no more handles than it has room for, and the count is of all \
    that there are";

pub(super) fn tests() -> Vec<DeviceTest> {
    let of_room = |stem: &str, what: &str| {
        let statement = format!("a list of {what} keeps to its room, with or without their count");
        test(format!("{stem}_fit_their_list"), statement)
    };
    vec![
        test("devices_are_listed_by_type", "urDeviceGet lists a platform's devices of each type")
            .reads(&[TYPE])
            .run(|trial| by_type(trial, call!(urDeviceGet {}))),
        test(
            "selected_devices_are_listed_by_type",
            "with no selector, urDeviceGetSelected lists a platform's devices of each type",
        )
        .reads(&[TYPE])
        .run(|trial| with_selector(None, || by_type(trial, call!(urDeviceGetSelected {})))),
        of_room("adapters", "adapters").run(|trial| {
            let names = ["NumEntries", "phAdapters", "pNumAdapters"];
            keeps_to_its_room(trial, call!(urAdapterGet {}), names, Some("urAdapterRelease"))
        }),
        of_room("platforms", "platforms").run(|trial| {
            let get = trial.session.platforms_call(trial.fixtures.root.adapter);
            keeps_to_its_room(trial, get, ["NumEntries", "phPlatforms", "pNumPlatforms"], None)
        }),
        of_room("devices", "devices").run(|trial| all_fit(trial, call!(urDeviceGet {}))),
        of_room("selected_devices", "selected devices")
            .run(|trial| with_selector(None, || all_fit(trial, call!(urDeviceGetSelected {})))),
        of_room("sub_devices", "sub-devices").reads(SPLITTING).run(|trial| {
            let names = ["NumDevices", "phSubDevices", "pNumDevicesRet"];
            keeps_to_its_room(trial, splitting(trial)?, names, Some("urDeviceRelease"))
        }),
        test("root_device_is_not_counted", "a retain leaves a root device's count as it is")
            .reads(&[REFERENCE_COUNT])
            .run(is_not_counted),
    ]
}

/// Does `body` while the variable that selects devices is `selector`, or is not set.
pub(super) fn with_selector<T>(selector: Option<&str>, body: impl FnOnce() -> T) -> T {
    ur_conform_adapters::ur::surroundings::with_variable("ONEAPI_DEVICE_SELECTOR", selector, body)
}

/// The root devices of the device's platform, each with its type.
pub(super) fn siblings(trial: &Trial) -> Result<Vec<(Handle, u32)>> {
    let all = trial.fixtures.roots.iter().map(|root| &root.listed);
    all.filter(|other| other.platform == trial.fixtures.root.listed.platform)
        .map(|other| Ok((other.device, trial.nested(other.device).flags(TYPE)?)))
        .collect()
}

/// `get`, for the devices of `ty` on the device's platform.
pub(super) fn of_type(trial: &Trial, get: Call, ty: u32) -> Call {
    get.with(fields!(hPlatform = trial.fixtures.root.listed.platform, DeviceType = ty))
}

/// The number of devices that `get` counts. All its bits are set if the call does not write it.
pub(super) fn count(trial: &Trial, get: &Call) -> Result<u64, FailedCall> {
    // SAFETY: the platform is live, and there is no list.
    match unsafe { trial.call(get.clone().with(fields!(pNumDevices = Argument::Output(1, 0xff)))) }
    {
        Err(failure) if failure.returned(&[ResultCode::DEVICE_NOT_FOUND]) => Ok(0),
        counted => Ok(counted?.number(0)),
    }
}

/// Holds `get` to listing from `least` to all of the `allowed` devices, each once.
pub(super) fn expect_devices(
    trial: &Trial,
    get: &Call,
    allowed: &[Handle],
    least: usize,
) -> Result {
    let count = count(trial, get)?;
    trial.expect_output(&get.function, count, least as u64..=allowed.len() as u64)?;
    if count == 0 {
        return Ok(());
    }
    // Whether it keeps to its room is for another test.
    let list = Argument::Output(trial.fixtures.roots.len(), 0);
    // SAFETY: the list has room for every device.
    let listed =
        unsafe { trial.call(get.clone().with(fields!(NumEntries = count, phDevices = list))) }?;
    let listed = &listed.handles(0)[..count as usize];
    if allowed.iter().filter(|device| listed.contains(device)).count() == listed.len() {
        return Ok(());
    }
    unreproducible("it compares handles");
    Stop::mismatch(&*get.function, "the devices that were asked for", Got::OTHER_DEVICES)
}

fn by_type(trial: &Trial, get: Call) -> Result {
    let (siblings, types) = (siblings(trial)?, trial.constants("ur_device_type_t"));
    // The platform of an accelerator need have no device that a runtime would prefer.
    let has_default = siblings.iter().any(|it| matches!(it.1, DEVICE_TYPE_CPU | DEVICE_TYPE_GPU));
    trial.each(types, |ty| {
        let is_any = matches!(ty.value, DEVICE_TYPE_ALL | DEVICE_TYPE_DEFAULT);
        let fitting = siblings.iter().filter(|(_, own)| is_any || *own == ty.value);
        let allowed = Vec::from_iter(fitting.map(|(device, _)| *device));
        let least =
            if ty.value == DEVICE_TYPE_DEFAULT { has_default.into() } else { allowed.len() };
        expect_devices(trial, &of_type(trial, get.clone(), ty.value), &allowed, least)
            .trying(format!("the type was {}", ty.name))
    })
}

fn all_fit(trial: &Trial, get: Call) -> Result {
    let names = ["NumEntries", "phDevices", "pNumDevices"];
    keeps_to_its_room(trial, of_type(trial, get, DEVICE_TYPE_ALL), names, None)
}

/// A call that splits the device into several parts, less its list.
fn splitting(trial: &Trial) -> Result<Call> {
    let (way, value) = match trial.fixtures.with_sub_devices()?[1..] {
        [first, _, ..] => match trial.session.numbers(trial.device(), SUPPORTED_PARTITIONS)? {
            ways if ways.contains(&DEVICE_PARTITION_EQUALLY.into()) => {
                (DEVICE_PARTITION_EQUALLY, trial.nested(first).flags(MAX_COMPUTE_UNITS)?)
            }
            _ => (
                DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE,
            ),
        },
        _ => return unsupported("the device has only one sub-device"),
    };
    Ok(split_call(trial.device(), way, value))
}

/// Has `get` list one handle, and then all. It takes the room, the list and the count by these
/// names, and `release` gives back each handle that it lists.
fn keeps_to_its_room(
    trial: &Trial,
    get: Call,
    [room, list, count]: [&'static str; 3],
    release: Option<&'static str>,
) -> Result {
    let call = |values: [Argument; 3]| {
        let members = [room, list, count].map(Into::into).into_iter().zip(values).collect();
        // SAFETY: the objects are live, and a list has room for every handle.
        unsafe { trial.call(get.clone().with(Struct { ty: None, members })) }
    };
    let total = call([0.into(), 0.into(), OUT])?.number(0);
    trial.expect_output(&get.function, total, 1..=1 << 16)?;
    let cases = [1, total as usize].map(|room| [(room, false), (room, true)]);
    let attempt = |room: usize, is_counted: bool| {
        let size = (total as usize + 1) * HANDLE;
        let list = trial.host(size);
        let counted = call([room.into(), list.into(), is_counted.then_some(OUT).into()])?;
        let has_count = match is_counted {
            true => trial.expect_output(&get.function, counted.number(0), total..=total),
            false => Ok(()),
        };
        let place = |at: usize| Handle(list.0 + at * HANDLE);
        let is_kept = trial
            .expect_memory(&get.function, place(room), &Data::filled(0, size - room * HANDLE))
            .changing(|mismatch| (mismatch.got, mismatch.tried) = (Got::OVERRUN, None));
        let is_filled = trial.expect_number(&get.function, place(room - 1), HANDLE, 1..=u64::MAX);
        let listed = (0..total as usize).map(|at| trial.number_at(place(at), HANDLE) as usize);
        for (release, handle) in release.into_iter().cycle().zip(listed.filter(|it| *it != 0)) {
            // SAFETY: the reference is new.
            unsafe { trial.call(Call::on(release, Handle(handle))) }?;
        }
        has_count.and(is_kept).and(is_filled)
    };
    trial.each(cases.into_iter().flatten(), |(room, is_counted)| {
        attempt(room, is_counted).citing(ROOM).trying(format!("the room was {room} of {total}"))
    })
}

fn is_not_counted(trial: &Trial) -> Result {
    let (device, before) = (trial.device(), trial.require(REFERENCE_COUNT)?);
    // SAFETY: the device is live, and the reference is given back at the end.
    unsafe {
        trial.call(call!(urDeviceRetain { hDevice: device }))?;
        trial.own(device, "ur_device_handle_t");
    }
    trial
        .expect_answer("urDeviceRetain", device, REFERENCE_COUNT, before as u32)
        .citing("UR: urDeviceRetain leaves the reference count of a root device unchanged")
}
