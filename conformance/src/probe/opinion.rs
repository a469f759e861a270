//! Asking the native API about a device, through our shim.

use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use ur_conform_adapters::shim::{Dialect, Reply, UNSUPPORTED};
use ur_conform_adapters::{Adapter, Handle, LoadError, Missing, adopt};
use ur_conform_expectations::Table;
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

/// Puts `queries` to the API beneath `device`, or says why it cannot.
pub(super) fn consult(
    adapter: &dyn Adapter,
    device: Handle,
    table: &Table,
    dialect: &Dialect,
    queries: &[usize],
    pulse: &AtomicUsize,
) -> Result<Opinion, Missing> {
    let none = || Missing::Unsupported("it has no native handle that a shim takes".into());
    let (api, native) = adapter.native(device).map_err(Missing::Failed)?.ok_or_else(none)?;
    // SAFETY: the adapter gave the handle for this API, and outlives the shim.
    let shim = match unsafe { adopt(api, native, dialect) } {
        Ok(shim) => shim,
        Err(LoadError::Failed(error)) => return Err(Missing::Failed(error)),
        Err(absent) => {
            return Ok(Opinion { api, statements: Vec::new(), obstacle: Some(absent.to_string()) });
        }
    };
    let statement = |&query: &usize| {
        pulse.fetch_add(1, Relaxed);
        let reply = shim.answer(&table.queries[query].name);
        let is_constant = reply.as_ref().is_ok_and(|answer| answer.source.is_none());
        (reply != UNSUPPORTED && !is_constant).then_some(Statement { query, reply })
    };
    Ok(Opinion { api, statements: queries.iter().filter_map(statement).collect(), obstacle: None })
}
