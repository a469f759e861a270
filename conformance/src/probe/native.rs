//! Asking the native API about a device, through our shim.

use super::CallLog;
use crate::model::NativeAnswers;
use ur_conform_adapters::shim::{QueryNumbers, UNSUPPORTED};
use ur_conform_adapters::{Adapter, FailedCall, Handle, LoadError, Missing, adopt};
use ur_conform_expectations::Table;

/// Puts `queries` to the API beneath `device`, or says why it cannot.
pub(super) fn query_native(
    adapter: &dyn Adapter,
    device: Handle,
    table: &Table,
    numbers: &QueryNumbers,
    queries: &[usize],
    log: &dyn CallLog,
) -> Result<NativeAnswers, Missing> {
    let none = || Missing::Unsupported("it has no native handle that a shim takes".into());
    let (api, native) = adapter.native(device).map_err(FailedCall::from)?.ok_or_else(none)?;
    // SAFETY: the adapter gave the handle for this API, and outlives the shim.
    let shim = match unsafe { adopt(api, native, numbers) } {
        Ok(shim) => shim,
        Err(LoadError::Failed(error)) => return Err(Missing::Failed(error.into())),
        Err(absent) => {
            return Ok(NativeAnswers {
                api,
                replies: [].into(),
                obstacle: Some(absent.to_string()),
            });
        }
    };
    let reply = |&query: &usize| {
        log.heartbeat();
        let reply = shim.answer(&table.queries[query].name);
        let is_constant = reply.as_ref().is_ok_and(|answer| answer.source.is_none());
        (reply != UNSUPPORTED && !is_constant).then_some((query, reply))
    };
    Ok(NativeAnswers { api, replies: queries.iter().filter_map(reply).collect(), obstacle: None })
}
