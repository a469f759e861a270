//! Splits a device into a few sub-devices.

use super::device::{ClDevice, Origin, list};
use super::params::*;
use super::sys::*;
use crate::CallError;
use std::ptr::null_mut;

/// A CPU may have a NUMA node for every few cores. With more than this, halves test it as well.
const MAX_TILES: u32 = 8;

/// The device's tiles, else two equal halves, else nothing.
pub(super) fn split(device: &ClDevice, compute_units: u32) -> Result<Vec<ClDevice>, CallError> {
    let (ways, domains, most) = (
        CL_DEVICE_PARTITION_PROPERTIES,
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN,
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES,
    );
    let failed = |param: Param| move |code| CallError::new(param.source, code);
    // A driver from before OpenCL 1.2 may answer the parameters, and still lack the function.
    if !device.offers(ways).map_err(failed(CL_DEVICE_VERSION))? {
        return Ok(Vec::new());
    }
    let schemes = device.sizes(ways).map_err(failed(ways))?;
    if schemes.contains(&CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN) {
        let domains = device.ulong(domains).map_err(failed(domains))?;
        for domain in [CL_DEVICE_AFFINITY_DOMAIN_NUMA, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE]
        {
            let tiles = [CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain as usize, 0];
            if domains & domain != 0 && (2..=MAX_TILES).contains(&count(device, &tiles)?) {
                return create(device, &tiles);
            }
        }
    }
    let half = compute_units as usize / 2;
    if half == 0 || device.uint(most).map_err(failed(most))? < 2 {
        Ok(Vec::new())
    } else if schemes.contains(&CL_DEVICE_PARTITION_EQUALLY) {
        let mut halves = create(device, &[CL_DEVICE_PARTITION_EQUALLY, half, 0])?;
        // Three units split into three.
        halves.truncate(2);
        Ok(halves)
    } else if schemes.contains(&CL_DEVICE_PARTITION_BY_COUNTS) {
        create(device, &[CL_DEVICE_PARTITION_BY_COUNTS, half, half, 0, 0])
    } else {
        Ok(Vec::new())
    }
}

/// How many sub-devices `properties` would give.
fn count(device: &ClDevice, properties: &[usize]) -> Result<u32, CallError> {
    let mut count = 0;
    // SAFETY: the device is live, the properties end in 0, and no handle is asked for.
    let status = unsafe {
        (device.api.clCreateSubDevices)(device.id, properties.as_ptr(), 0, null_mut(), &mut count)
    };
    match status {
        CL_SUCCESS => Ok(count),
        // The specification's word for a scheme that is supported, and splits this device no further.
        CL_DEVICE_PARTITION_FAILED => Ok(0),
        _ => Err(CallError::new("clCreateSubDevices", status)),
    }
}

fn create(device: &ClDevice, properties: &[usize]) -> Result<Vec<ClDevice>, CallError> {
    // SAFETY: the device is live, the properties end in 0, and `list` lends room for `count`.
    let ids = list("clCreateSubDevices", CL_DEVICE_PARTITION_FAILED, |count, ids, total| unsafe {
        (device.api.clCreateSubDevices)(device.id, properties.as_ptr(), count, ids, total)
    })?;
    let part = |id| ClDevice::new(device.api, id, Origin::Split(device.id), device.release);
    Ok(ids.into_iter().map(part).collect())
}
