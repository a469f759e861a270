//! Calling one query on one object, into guarded buffers.

use super::CallLog;
use crate::model::{Call, Observation, UNWRITTEN};
use std::ptr::null_mut;
use ur_conform_adapters::guard::{CAPACITY, Guarded};
use ur_conform_adapters::{Adapter, Handle, Subject};
use ur_conform_expectations::Query;

/// What a larger buffer has to spare.
const SPARE: usize = 64;
/// UR reserves this number in every enum.
const NO_QUERY: u32 = 0x7fff_ffff;

/// A query, and the object that it is put to.
pub(super) struct QueryCaller<'a> {
    pub adapter: &'a dyn Adapter,
    pub log: &'a dyn CallLog,
    pub query: &'a Query,
    pub subject: Subject,
}

/// Tells which object a handle stands for.
pub(super) type Namer<'a> = &'a dyn Fn(Handle) -> &'static str;

impl QueryCaller<'_> {
    /// Asks for the size, and then reads with every kind of buffer.
    pub fn probe(&self, buffer: &mut Guarded, name: Namer<'_>) {
        let mut ask = |call, size| self.ask(call, size, buffer, name);
        let given = ask(Call::Size, 0).filter(|size| *size <= CAPACITY - SPARE);
        let stride = self.query.ty.stride();
        let exact = match given {
            // One byte is the buffer that an answer which is not really empty overruns soonest.
            Some(size) => size.max(1),
            None => self.query.ty.size().unwrap_or(stride * SPARE).min(CAPACITY - SPARE),
        };
        for (call, spare) in Call::READS.into_iter().zip([0, SPARE, 0, SPARE]) {
            ask(call, exact + spare);
        }
        if let Some(size) = given.filter(|size| *size > 0 && !self.subject.sizeless) {
            ask(Call::Short, size - 1);
            if size > 1 {
                ask(Call::ShortNoSize, if size > stride { stride } else { size / 2 });
            }
        }
    }

    /// Makes one call for the log, and gives the size that it reported on success.
    pub fn ask(
        &self,
        call: Call,
        size: usize,
        buffer: &mut Guarded,
        name: Namer<'_>,
    ) -> Option<usize> {
        self.log.calling(call);
        let mut observation = self.call(call, size, buffer);
        self.name_handles(&mut observation, name);
        let reported = observation.size.filter(|_| observation.succeeded());
        self.log.saw(observation);
        reported
    }

    /// Makes one call with a buffer of `size` bytes.
    pub fn call(&self, call: Call, size: usize, buffer: &mut Guarded) -> Observation {
        let size = if matches!(call, Call::ZeroSize | Call::NoOutput) { 0 } else { size };
        let input = self.subject.input.as_deref().filter(|_| call.has_buffer()).unwrap_or_default();
        // A driver that ignores a short size would follow half a pointer, so the input stays whole.
        let room = size.max(input.len());
        let value = if call.has_buffer() { buffer.lend(room, call.fill()) } else { null_mut() };
        if !input.is_empty() {
            // SAFETY: `room` bytes were just lent at `value`, and the input is no longer.
            unsafe { value.copy_from_nonoverlapping(input.as_ptr(), input.len()) };
        }
        let mut target = self.subject.target;
        if call == Call::NullHandle {
            target.0[0] = 0;
        }
        let number = if call == Call::UnknownQuery { NO_QUERY } else { self.query.number };
        let mut reported = UNWRITTEN;
        let size_ret = if call.has_size_pointer() { &raw mut reported } else { null_mut() };
        // SAFETY: the handles are the adapter's own or null, and each pointer is null or good
        // for what the call is told.
        let result = unsafe {
            self.adapter.get_info(self.query.getter, target, number, size, value.cast(), size_ret)
        };

        let bytes = if call.has_buffer() { buffer.bytes() } else { &[] };
        let mut end =
            bytes.iter().rposition(|byte| *byte != call.fill()).map_or(0, |last| last + 1);
        if Call::SHORT.contains(&call) && bytes[..end] == *input {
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

    /// Addresses mean nothing outside this process, so the objects behind them are named here.
    pub fn name_handles(&self, observation: &mut Observation, name: Namer<'_>) {
        let Some(size) =
            observation.size.filter(|size| observation.succeeded() && *size <= observation.lent)
        else {
            return;
        };
        for offset in self.query.ty.pointers(size) {
            let address =
                usize::from_ne_bytes(std::array::from_fn(|index| observation.byte(offset + index)));
            observation.handles.push(name(Handle(address)).into());
        }
    }
}
