//! Calling a getter into a guarded buffer. UR's getters and the native APIs' are all called so.

use crate::model::{GetterCall, Observation, UNWRITTEN};
use std::ptr::null_mut;
use ur_conform_adapters::guard::Guarded;
use ur_conform_expectations::ResultCode;

/// Has `getter` make `call` with a buffer of `size` bytes that starts with `input`. It is given
/// the size, the buffer and the size pointer, each of which is null or good for a write.
pub(super) fn observe(
    call: GetterCall,
    size: usize,
    input: &[u8],
    buffer: &mut Guarded,
    getter: impl FnOnce(usize, *mut u8, *mut usize) -> ResultCode,
) -> Observation {
    let input = if call.has_buffer() { input } else { &[] };
    // A driver that ignores a short size would follow half a pointer, so the input stays whole.
    let room = size.max(input.len());
    let value = if call.has_buffer() { buffer.lend(room, call.fill()) } else { null_mut() };
    if !input.is_empty() {
        // SAFETY: `room` bytes were just lent at `value`, and the input is no longer.
        unsafe { value.copy_from_nonoverlapping(input.as_ptr(), input.len()) };
    }
    let mut reported = UNWRITTEN;
    let size_ret = if call.has_size_pointer() { &raw mut reported } else { null_mut() };
    let result = getter(size, value, size_ret);

    let bytes = if call.has_buffer() { buffer.bytes() } else { &[] };
    let mut end = touched(bytes, call.fill());
    if GetterCall::SHORT.contains(&call) && bytes[..end] == *input {
        end = 0;
    }
    Observation {
        call,
        result,
        size: call.has_size_pointer().then_some(reported),
        lent: bytes.len().min(size),
        touched: bytes[..end].to_vec(),
        overrun: call.has_buffer().then(|| buffer.overrun()).flatten(),
        handles: Vec::new(),
    }
}

/// The length of `bytes` without those at the end that still hold `fill`.
fn touched(mut bytes: &[u8], fill: u8) -> usize {
    while let Some((rest, _)) = bytes.split_last_chunk().filter(|(_, last)| **last == [fill; 16]) {
        bytes = rest;
    }
    bytes.iter().rposition(|byte| *byte != fill).map_or(0, |last| last + 1)
}
