//! A device, as a report shows it.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use ur_conform_virtual_gpu::PROFILES;

/// A device. What it would not tell is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Device {
    /// Where it came in this run: `ur_level_zero::0`, or `ur_level_zero::0.1` for a sub-device.
    pub id: String,
    /// The start of the id.
    pub backend: String,
    /// Its platform's name.
    pub platform: Option<String>,
    /// Its name.
    pub name: Option<String>,
    /// In the 8-4-4-4-12 form, in lower case. One of all zeros counts as none.
    pub uuid: Option<String>,
    /// Its `VENDOR_ID`.
    pub vendor_id: Option<u32>,
    /// Its `DEVICE_ID`.
    pub device_id: Option<u32>,
    /// Its `DRIVER_VERSION`.
    pub driver_version: Option<String>,
    /// The release that it was judged by; under a vendor's header, the nearest one.
    pub spec: String,
    /// Its answers to the queries that exemptions name in `answers`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub answers: BTreeMap<String, u64>,
    /// The id of the device that it is a part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// In a merged report, the identical devices that this one stands for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
    /// In a merged report, the tests in which it is unlike most devices of its model and driver.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differs: Vec<String>,
}

/// A device of one of the runs that were merged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Member {
    /// The machine that it is in.
    pub host: String,
    /// Its id in its own run.
    pub id: String,
    /// Its UUID.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uuid: Option<String>,
    /// How its run was started, as a position in `invocations`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invocation: Option<usize>,
}

impl Device {
    /// The profile of the virtual GPU that it is a device of, if it is one.
    pub fn virtual_profile(&self) -> Option<&'static str> {
        let name = self.name.as_deref()?;
        PROFILES.iter().find(|profile| profile.device_name() == name).map(|profile| profile.name)
    }

    /// Whether it is a part of another device.
    pub fn is_sub_device(&self) -> bool {
        self.parent.is_some() || self.id.contains('.')
    }
}
