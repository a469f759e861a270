//! `urDeviceGetSelected`, under each form of `ONEAPI_DEVICE_SELECTOR`.

use super::listing::{count, expect_devices, of_type, siblings, with_selector};
use crate::device_tests::toolkit::*;

const SELECTION: &str = "UR: urDeviceGetSelected lists and counts the devices that \
    ONEAPI_DEVICE_SELECTOR selects";
/// The backends that a selector can name.
const BACKENDS: [&str; 6] = ["opencl", "level_zero", "cuda", "hip", "native_cpu", "offload"];
const TYPES: [(&str, u32); 3] =
    [("cpu", DEVICE_TYPE_CPU), ("gpu", DEVICE_TYPE_GPU), ("fpga", DEVICE_TYPE_FPGA)];
/// No machine has a device or a sub-device of this number.
const BEYOND: u32 = 1 << 20;
const MALFORMED: [(&str, &str); 9] = [
    ("*", "has no colon"),
    (":*", "has no backend"),
    ("no_such_backend:*", "names an unknown backend"),
    ("*:", "has no device"),
    ("*:0,,1", "has an empty device"),
    ("*:0:0", "has two colons"),
    ("*:0.0.0.0", "has four levels"),
    ("*:*.", "ends in a dot"),
    ("*:*.0", "has a number below a wildcard"),
];

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "selectors_select_devices",
            "a selector accepts and discards devices by their backend, type and number",
        )
        .reads(&[TYPE])
        .run(selects),
        test(
            "malformed_selectors_are_refused",
            "a selector that cannot be understood is an invalid value",
        )
        .run(malformed),
    ]
}

fn get(trial: &Trial) -> Call {
    of_type(trial, call!(urDeviceGetSelected {}), DEVICE_TYPE_ALL)
}

/// Stops unless the library heeds a selector that is set while it runs. UR does not say when the
/// variable is read.
fn expect_to_heed(trial: &Trial) -> Result {
    let get = get(trial);
    let left = with_selector(Some("!*:*"), || count(trial, &get))?;
    if left != siblings(trial)?.len() as u64 {
        return Ok(());
    }
    let heeds = trial.expect_output(&get.function, left, 0..=0).doubtful();
    trial.go_on(heeds.trying("the selector '!*:*' was set after the start"))?;
    untried("the library ignores a selector that is set while it runs")
}

fn selects(trial: &Trial) -> Result {
    expect_to_heed(trial)?;
    let (get, siblings, root) = (get(trial), siblings(trial)?, trial.fixtures.root);
    let those = |is_in: &dyn Fn(&(Handle, u32)) -> bool| {
        Vec::from_iter(siblings.iter().filter(|it| is_in(it)).map(|(device, _)| *device))
    };
    let (all, none) = (those(&|_| true), Vec::new());
    let mut rows = vec![
        ("*:*".to_string(), all.clone()),
        ("!*:*".into(), none.clone()),
        ("*:*;!*:*".into(), none.clone()),
        (format!("*:{BEYOND}"), none.clone()),
        ("*:cpu,gpu,fpga".into(), those(&|it| TYPES.iter().any(|ty| ty.1 == it.1))),
    ];
    for (word, ty) in TYPES {
        rows.push((format!("*:{word}"), those(&|it| it.1 == ty)));
        rows.push((format!("*:*;!*:{word}"), those(&|it| it.1 != ty)));
        rows.push((format!("!*:{word}"), those(&|it| it.1 != ty)));
    }
    // Releases differ on whether an adapter's second platform starts to count again.
    let mut of_adapter = trial.fixtures.roots.iter().filter(|other| other.adapter == root.adapter);
    let is_first = of_adapter.next().is_some_and(|it| it.listed.platform == root.listed.platform);
    let number = all.iter().position(|device| *device == trial.device()).filter(|_| is_first);
    if let Some(number) = number {
        rows.push((format!("*:{number}"), vec![trial.device()]));
        rows.push((format!("*:{number},*"), all.clone()));
        rows.push((format!("*:*;!*:{number}"), those(&|it| it.0 != trial.device())));
        rows.push((format!("*:{number}.{BEYOND}"), none.clone()));
    }
    let own = root.listed.backend.trim_start_matches("ur_").trim_end_matches("_v2");
    if BACKENDS.contains(&own) {
        let other = BACKENDS[usize::from(own == BACKENDS[0])];
        rows.push((format!("{own}:*"), all.clone()));
        rows.push((format!("{other}:*;{own}:*"), all.clone()));
        rows.push((format!("*:*;!{own}:*"), none.clone()));
        rows.push((format!("*:*;!{other}:*"), all.clone()));
        rows.push((format!("{other}:*"), none));
        rows.push((format!("!{other}:*"), all));
    }
    let under = |selector: &str, expect: &dyn Fn() -> Result| {
        with_selector(Some(selector), expect)
            .citing(SELECTION)
            .trying(format!("the selector was '{selector}'"))
    };
    if let Some((number, tiles)) = number.zip(tiles(trial)?) {
        trial.each([("*", tiles), ("0", tiles.min(1))], |(which, expected)| {
            under(&format!("*:{number}.{which}"), &|| {
                trial.expect_output(&get.function, count(trial, &get)?, expected..=expected)
            })
        })?;
    }
    trial.each(rows, |(selector, expected)| {
        under(&selector, &|| expect_devices(trial, &get, &expected, expected.len()))
    })
}

/// The number of the sub-devices that a selector can name, if the device says that it has such.
fn tiles(trial: &Trial) -> Result<Option<u64>> {
    let next = DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE;
    if trial.flags(PARTITION_AFFINITY_DOMAIN)? & next == 0 {
        return Ok(None);
    }
    let split = split_call(trial.device(), DEVICE_PARTITION_BY_AFFINITY_DOMAIN, next);
    // SAFETY: the device is live, and there is no list.
    match unsafe { trial.call(split.with(fields!(pNumDevicesRet = OUT))) }.map_err(Stop::from) {
        // That is for `listed_partitions_split` to judge.
        Err(stop) if stop.refusal().is_some() => Ok(None),
        counted => Ok(Some(counted?.number(0))),
    }
}

/// The header has one result for a bad value. It does not say that a selector has to be checked.
fn malformed(trial: &Trial) -> Result {
    expect_to_heed(trial)?;
    let get = get(trial).with(fields!(pNumDevices = OUT));
    trial.each(MALFORMED, |(selector, fault)| {
        let when = format!("the selector {fault}, as '{selector}' does");
        with_selector(Some(selector), || {
            // SAFETY: the platform is live, and there is no list.
            let counted = unsafe { trial.call(get.clone()) };
            let codes: &[_] = if counted.is_ok() { &[] } else { &[ResultCode::INVALID_VALUE] };
            trial.expect_refusal(counted, codes, &when)
        })
    })
}
