//! What the API beneath a device says of it.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use ur_conform_adapters::shim::Reply;
use ur_conform_expectations::native::Api;

/// What a native API says of one device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct NativeAnswers {
    pub api: Api,
    /// What the shim had from the driver, or how asking failed, by position in the table.
    pub replies: BTreeMap<usize, Reply>,
    /// Why the shim could not take the device, where that is no fault of the driver's.
    pub obstacle: Option<String>,
}
