//! What the shims share. A backend supplies [`ShimDevice`]s, and [`load`] puts UR's C contract
//! around them: the handles, the argument errors and the copying.

mod answer;
pub(crate) mod bindings;
mod contract;
mod lacking;
mod memo;
mod query_numbers;
#[cfg(test)]
pub(crate) mod tests;
pub mod ur_values;

pub use answer::{Answer, Encode, Reply, Signed, UNSUPPORTED, derived, fixed, said};
pub use contract::load;
pub(crate) use lacking::lacking;
pub(crate) use memo::{LIVE, Memo};
pub use query_numbers::QueryNumbers;

use crate::{CallError, DriverTest, Missing, NativeGetter};

/// One device of a native API, answering in UR's terms.
pub trait ShimDevice: Send + Sync {
    /// Answers the device or platform query with the canonical name `query`. `PLATFORM`,
    /// `PARENT_DEVICE`, `REFERENCE_COUNT` and `PLATFORM_INFO_ADAPTER` are answered for it.
    fn answer(&self, query: &str) -> Reply;

    /// See [`Adapter::partition`](crate::Adapter::partition).
    fn partition(&self, _compute_units: u32) -> Result<Vec<Box<dyn ShimDevice>>, CallError> {
        Ok(Vec::new())
    }

    /// The API that it speaks, and the device's handle there.
    fn native(&self) -> Option<(ur_conform_expectations::native::Api, crate::Handle)> {
        None
    }

    /// The native getters that one part of `test` calls. The test is one of its backend's.
    fn getters(&self, _test: &DriverTest, _part: usize) -> Result<Vec<NativeGetter>, Missing> {
        Ok(Vec::new())
    }
}

/// The devices of one native platform or driver.
pub type Platform = Vec<Box<dyn ShimDevice>>;
