//! UR's queries in Level Zero's terms: one arm for each.
//!
//! An answer is `said` where the driver told it, `derived` where we infer it from what the driver
//! told, and `fixed` where it follows from the Level Zero specification or is our choice.
//! A `_SUPPORT` query says what the driver offers an adapter.

mod compute;
mod features;
mod identity;
mod image;
mod memory;
mod power;

use super::device::ZeDevice;
use crate::shim::{Encode, LIVE, Reply, UNSUPPORTED, fixed, lacking, said};
use ur_conform_expectations::ResultCode;

/// A file's reply to a query that is another file's.
const ELSEWHERE: Reply = Err(ResultCode::INVALID_ENUMERATION);

/// The source of an answer that follows from the driver's list of extensions.
const EXTENSIONS: &str = "zeDriverGetExtensionProperties.name";

/// A member that the driver never wrote is not its word. Such a member shows where the answer
/// depends on what the structures held before the driver was called.
pub fn answer(device: &ZeDevice, query: &str) -> Reply {
    let answer = translate(device, query)?;
    let is_written =
        || translate(&device.filled_with_ones(), query).is_ok_and(|it| it.bytes == answer.bytes);
    // Two reads of a live value may differ anyway. The page size is in no structure.
    let is_exempt = LIVE.contains(&query) || query == "VIRTUAL_MEMORY_SUPPORT";
    if answer.source.is_none() || is_exempt || is_written() {
        Ok(answer)
    } else if query.contains("_VECTOR_WIDTH_") {
        fixed(compute::SCALAR)
    } else if device.driver.numbers.is_optional(query) {
        UNSUPPORTED
    } else {
        fixed(answer.bytes)
    }
}

fn translate(device: &ZeDevice, query: &str) -> Reply {
    let files = [
        identity::answer,
        compute::answer,
        memory::answer,
        image::answer,
        features::answer,
        power::answer,
    ];
    let mut replies = files.iter().map(|answer| answer(device, query));
    replies.find(|reply| *reply != ELSEWHERE).unwrap_or_else(|| lacking(query))
}

/// An optional query's value, if the driver told it.
fn said_if(value: Option<impl Encode>, source: &'static str) -> Reply {
    value.map_or(UNSUPPORTED, |value| said(value, source))
}

/// UR's flags for Level Zero's. Each pair holds bits of Level Zero's, and the flag that they earn.
fn flags(theirs: u32, pairs: &[(u32, u32)]) -> u32 {
    let earned = pairs.iter().filter(|(needed, _)| theirs & needed == *needed);
    earned.fold(0, |all, (_, ours)| all | ours)
}
