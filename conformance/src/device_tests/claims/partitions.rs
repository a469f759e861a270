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
    let domain = match (
        trial.flags(PARTITION_AFFINITY_DOMAIN)?,
        DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE,
    ) {
        (listed, next) if listed & next != 0 || listed == 0 => next,
        (listed, _) => 1 << listed.trailing_zeros(),
    };
    trial.each(ways.into_iter().map(|way| way as u32), |way| {
        let (name, value) = match way {
            DEVICE_PARTITION_EQUALLY => ("EQUALLY", half),
            DEVICE_PARTITION_BY_COUNTS => ("BY_COUNTS", half),
            DEVICE_PARTITION_BY_AFFINITY_DOMAIN => ("BY_AFFINITY_DOMAIN", domain),
            DEVICE_PARTITION_BY_CSLICE => ("BY_CSLICE", 0),
            // A vendor's own kind, whose value the suite cannot know.
            _ => return Ok(()),
        };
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
