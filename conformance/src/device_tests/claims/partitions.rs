//! The claim that a device can be split.

use super::{DeviceTest, Stop, Trial, claim};
use ur_conform_adapters::ur::has_one_domain;
use ur_conform_expectations::constants::*;

pub(super) const TESTS: &[DeviceTest] = &[claim(
    "listed_partitions_split",
    "a device splits in each way that SUPPORTED_PARTITIONS lists",
    // SUPPORTED_PARTITIONS is no input: it is read with a size pointer, as applications read it.
    &["PARTITION_MAX_SUB_DEVICES", "PARTITION_AFFINITY_DOMAIN", "MAX_COMPUTE_UNITS"],
    &[],
    listed_partitions_split,
)];

fn listed_partitions_split(trial: &Trial<'_>) -> Result<(), Stop> {
    let ways = trial.session.numbers(trial.device(), "SUPPORTED_PARTITIONS")?;
    if ways.is_empty() {
        return Err(Stop::unsupported("the device lists no SUPPORTED_PARTITIONS"));
    }
    let half = trial.says("MAX_COMPUTE_UNITS")?.unwrap_or(0) as u32 / 2;
    if half == 0 {
        return Err(Stop::unsupported("the device has too few compute units to split"));
    }
    let domains = trial.flags("PARTITION_AFFINITY_DOMAIN")?;
    let next = DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE;
    let mut outcome = Ok(());
    for way in ways.into_iter().map(|way| way as u32) {
        let (name, value) = match way {
            DEVICE_PARTITION_EQUALLY => ("EQUALLY", half),
            DEVICE_PARTITION_BY_COUNTS => ("BY_COUNTS", half),
            DEVICE_PARTITION_BY_AFFINITY_DOMAIN if domains & next != 0 || domains == 0 => {
                ("BY_AFFINITY_DOMAIN", next)
            }
            DEVICE_PARTITION_BY_AFFINITY_DOMAIN => {
                ("BY_AFFINITY_DOMAIN", 1 << domains.trailing_zeros())
            }
            DEVICE_PARTITION_BY_CSLICE => ("BY_CSLICE", 0),
            // A vendor's own kind, whose value the suite cannot know.
            _ => continue,
        };
        let tried = || format!("SUPPORTED_PARTITIONS lists {name}, which was tried with {value}");
        let parts = match trial.split(way, value) {
            Err(fault) if has_one_domain(way, &fault) => {
                outcome = Err(Stop::from(fault).doubtful().trying(tried()));
                continue;
            }
            split => split.map_err(|fault| Stop::from(fault).trying(tried()))?,
        };
        if parts.is_empty() {
            return Err(
                Stop::mismatch("urDevicePartition", "a sub-device or more", 0).trying(tried())
            );
        }
    }
    outcome
}
