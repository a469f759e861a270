//! The claim that a device can be split.

use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::has_one_domain;

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "listed_partitions_split",
            "a device splits in each way that SUPPORTED_PARTITIONS lists",
        )
        .reads(SPLITTING)
        .without_context()
        .on_sub_devices()
        .run(listed_partitions_split),
        test(
            "unlisted_partitions_do_not_split",
            "a device gives no sub-device in a way that SUPPORTED_PARTITIONS does not list",
        )
        .reads(SPLITTING)
        .run(unlisted_partitions),
    ]
}

fn listed_partitions_split(trial: &Trial) -> Result {
    let ways = trial.session.numbers(trial.device(), SUPPORTED_PARTITIONS)?;
    if ways.is_empty() {
        return unsupported("the device lists no SUPPORTED_PARTITIONS");
    }
    let half = trial.flags(MAX_COMPUTE_UNITS)? / 2;
    if half == 0 {
        return unsupported("the device has too few compute units to split");
    }
    // A vendor's own kind is left out, since the suite cannot know its value.
    let mut listed = cases(trial, half)?;
    listed.retain(|(way, ..)| ways.contains(&(*way).into()));
    if listed.is_empty() {
        return untried("the suite knows none of the listed ways");
    }
    trial.each(listed, |(way, name, value)| {
        match trial.split(way, value) {
            Err(failure) if has_one_domain(way, &failure) => Err(failure).doubtful(),
            Ok(parts) if parts.is_empty() => {
                Stop::mismatch("urDevicePartition", "a sub-device or more", 0)
            }
            split => split.map(drop).map_err(Stop::from),
        }
        .trying(format!("SUPPORTED_PARTITIONS lists {name}, which was tried with {value}"))
    })
}

/// Each way to split, with its name and a value: `half` of the compute units, or each listed domain.
fn cases(trial: &Trial, half: u32) -> Result<Vec<(u32, &'static str, u32)>> {
    let listed = match trial.flags(PARTITION_AFFINITY_DOMAIN)? {
        0 => DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE,
        listed => listed,
    };
    let domains = (0..u32::BITS).map(|bit| 1 << bit).filter(|domain| listed & domain != 0);
    let others = [
        (DEVICE_PARTITION_EQUALLY, "EQUALLY", half),
        (DEVICE_PARTITION_BY_COUNTS, "BY_COUNTS", half),
        (DEVICE_PARTITION_BY_CSLICE, "BY_CSLICE", 0),
    ];
    let by_domain = |domain| (DEVICE_PARTITION_BY_AFFINITY_DOMAIN, "BY_AFFINITY_DOMAIN", domain);
    Ok(domains.map(by_domain).chain(others).collect())
}

fn unlisted_partitions(trial: &Trial) -> Result {
    let ways = trial.session.numbers(trial.device(), SUPPORTED_PARTITIONS)?;
    let cases = cases(trial, (trial.flags(MAX_COMPUTE_UNITS)? / 2).max(1))?;
    trial.each(cases.into_iter().filter(|case| !ways.contains(&case.0.into())), |case| {
        let (way, name, value) = case;
        let count = split_call(trial.device(), way, value).with(fields!(pNumDevicesRet = OUT));
        // SAFETY: the device is live, and there is no list.
        match unsafe { trial.call(count) }.map_err(Stop::from) {
            Err(stop) if stop.refusal().is_some() => Ok(()),
            counted => trial.expect_output("urDevicePartition", counted?.number(0), 0..=0),
        }
        .trying(format!("SUPPORTED_PARTITIONS lacks {name}, which was tried with {value}"))
    })
}
