//! Asking the native API about a device, through our shim.

use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use ur_conform_adapters::shim::Dialect;
use ur_conform_adapters::{Adapter, Handle, LoadError, Missing, adopt};
use ur_conform_expectations::Table;
use ur_conform_expectations::native::Api;

/// What a native API says of one device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Opinion {
    pub api: Api,
    /// By rising position in the table.
    pub statements: Vec<Statement>,
}

/// One value that the driver gave. A constant of the shim's is none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub query: usize,
    pub bytes: Vec<u8>,
    /// The native call and field.
    pub source: String,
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
    let shim = unsafe { adopt(api, native, dialect) }.map_err(|error| match error {
        LoadError::Failed(error) => Missing::Failed(error),
        absent => Missing::Unsupported(absent.to_string()),
    })?;
    let statement = |&query: &usize| {
        pulse.fetch_add(1, Relaxed);
        let answer = shim.answer(&table.queries[query].name).ok()?;
        Some(Statement { query, source: answer.source?.into(), bytes: answer.bytes })
    };
    Ok(Opinion { api, statements: queries.iter().filter_map(statement).collect() })
}
