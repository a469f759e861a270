//! What the API beneath a device says of it.

use serde::{Deserialize, Serialize};
use ur_conform_adapters::shim::Reply;
use ur_conform_expectations::native::Api;

/// What a native API says of one device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Opinion {
    pub api: Api,
    /// By rising position in the table.
    pub statements: Vec<Statement>,
    /// Why the shim could not take the device, where that is no fault of the driver's.
    pub obstacle: Option<String>,
}

/// What the shim had from the driver for one query, or how asking for it failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub query: usize,
    pub reply: Reply,
}
