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

/// Makes `frame` hold `message`, after its length.
pub(super) fn encode(message: &impl Serialize, frame: &mut Vec<u8>) -> std::io::Result<()> {
    frame.clear();
    frame.extend([0; PREFIX]);
    postcard::serialize_with_flavor(message, Appending(frame)).map_err(std::io::Error::other)?;
    let length = (frame.len() - PREFIX) as u32;
    frame[..PREFIX].copy_from_slice(&length.to_le_bytes());
    Ok(())
}

/// Has postcard write to a vector that is used again. A query's calls cost less than allocations do.
struct Appending<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Appending<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            // Nearly every number is one byte, which is not worth a call of `memcpy`.
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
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
