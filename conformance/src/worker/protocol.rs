//! What a worker writes, and the frames that carry it and the harness's requests.

use crate::model::{Observation, Reply};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ur_conform_adapters::log::Step;

/// The first argument of a worker's command line.
pub(crate) const FLAG: &str = "--ur-conform-worker";

/// What a worker writes.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Message {
    Saw(Observation),
    /// A step, and the thread that took it.
    Step(i32, Step),
    /// What the virtual GPU has found.
    Beneath(ur_conform_expectations::Violation),
    Printed(serde_bytes::ByteBuf),
    Done(Reply),
}

/// The bytes that give a frame's length.
pub(super) const PREFIX: usize = 4;
/// Many times the largest answer that is read.
const LONGEST_MESSAGE: usize = 256 << 20;

/// `message`, after its length.
pub(super) fn encode(message: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let body = postcard::to_stdvec(message).map_err(std::io::Error::other)?;
    Ok([&(body.len() as u32).to_le_bytes(), &body[..]].concat())
}

/// The first frame of `bytes` and the number of bytes that it takes, once it is whole.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<(postcard::Result<T>, usize)> {
    let (prefix, rest) = bytes.split_first_chunk::<PREFIX>()?;
    let length = u32::from_le_bytes(*prefix) as usize;
    // Noise from a driver would otherwise be waited for, and be kept for as long as it comes.
    if length > LONGEST_MESSAGE {
        return Some((Err(postcard::Error::DeserializeBadEncoding), bytes.len()));
    }
    let body = rest.get(..length)?;
    Some((postcard::from_bytes(body), PREFIX + body.len()))
}
