//! The suite's own questions, whose answers decide what it makes and tries.
//!
//! Only a well-formed answer, or a refusal that the query's marks allow, counts. Anything else
//! blocks the test that asked: an error is never a "no", and never stands for a default.

use super::Session;
use crate::log::{Argument, Call};
use crate::ur::api::UrError;
use crate::{CallError, Handle, Missing, Target};
use ur_conform_expectations::{Kind, Query, ResultCode, Value};

/// The longest answer that the suite reads for its own use.
const LONGEST: usize = 1 << 20;
/// What a buffer holds before a read. A byte that keeps both was not written.
const FILLS: [u8; 2] = [0xa5, 0x5a];

impl Session {
    /// The bytes of the answer to `query` about `target`, which has to be held.
    pub fn read(&self, target: Target, query: &Query) -> Result<Vec<u8>, UrError> {
        let call = query.getter.function();
        let arity = self
            .function(query.getter)
            .and(self.library.arity(call))
            .ok_or_else(|| self.uncallable(call))?;
        let ask = |size: usize, value: Argument| {
            let rest = vec![query.number.into(), size.into(), value, Argument::Output(1, 0xff)];
            let call = Call::of_getter(call, arity, target, rest);
            self.check(&call);
            // SAFETY: the target is held, and the buffer is null or of this size.
            unsafe { self.library.call(&call) }
        };
        let gave = |what| UrError::Gave(call.into(), what);
        let size = ask(0, Argument::Number(0))?.number(0) as usize;
        if size > LONGEST || !query.ty.fits(size) {
            return Err(gave("WRONG_SIZE"));
        }
        if size == 0 {
            return Ok(Vec::new());
        }
        let read = |fill| {
            match ask(size, Argument::Output(size, fill)) {
                Ok(mut outputs) if outputs.number(1) == size as u64 => Ok(outputs.0.swap_remove(0)),
                Ok(_) => Err(gave("WRONG_SIZE")),
                // A query that has a size is supported, whatever the read then says.
                Err(UrError::Returned(_, code)) if is_declined(query, code) => {
                    Err(gave("REFUSED_READ"))
                }
                Err(fault) => Err(fault),
            }
        };
        let bytes: Vec<u8> = read(FILLS[0])?;
        if bytes.contains(&FILLS[0]) {
            let mut kept = bytes.iter().zip(read(FILLS[1])?).map(|(a, b)| [*a, b] == FILLS);
            // One byte of a changing value may hit both fills by chance.
            if if query.live { kept.all(|kept| kept) } else { kept.any(|kept| kept) } {
                return Err(gave("UNWRITTEN"));
            }
        }
        Ok(bytes)
    }

    /// The answer to the query with the canonical name `name`. None if the release lacks the
    /// query, or the driver says that it is unsupported and may say so.
    pub fn answer(&self, target: impl Into<Target>, name: &str) -> Result<Option<Value>, Missing> {
        let Some(query) = self.table.find(name) else { return Ok(None) };
        let blocked = |error| Missing::Blocked { query: name.into(), error };
        let malformed = |what| blocked(CallError::new(query.getter.function(), what));
        let bytes = match self.read(target.into(), query) {
            Ok(bytes) => bytes,
            Err(UrError::Returned(_, code)) if is_declined(query, code) => return Ok(None),
            Err(fault) => return self.blame(fault).map_or(Ok(None), |error| Err(blocked(error))),
        };
        if *query.ty.kind == Kind::Text && bytes.last() != Some(&0) {
            return Err(malformed("NO_NUL"));
        }
        if query.ty.undefined(&bytes).is_some() {
            return Err(malformed("UNDEFINED_VALUE"));
        }
        Ok(query.ty.decode(&bytes))
    }

    /// An answer that is an array of integers, or one integer. An unsupported one is empty.
    pub fn numbers(&self, target: impl Into<Target>, name: &str) -> Result<Vec<u64>, Missing> {
        let items = match self.answer(target, name)? {
            Some(Value::List(items)) => items,
            other => Vec::from_iter(other),
        };
        Ok(items.iter().filter_map(Value::number).map(|number| number as u64).collect())
    }

    /// An answer that is one integer, boolean, enum or flag set.
    pub fn number(&self, target: impl Into<Target>, name: &str) -> Result<Option<u64>, Missing> {
        Ok(self.numbers(target, name)?.first().copied())
    }

    /// An answer that is an array of handles.
    pub fn handles(&self, target: impl Into<Target>, name: &str) -> Result<Vec<Handle>, Missing> {
        let Some(Value::List(items)) = self.answer(target, name)? else { return Ok(Vec::new()) };
        let handle = |item| match item {
            Value::Pointer(address) => Some(Handle(address as usize)),
            _ => None,
        };
        Ok(items.into_iter().filter_map(handle).collect())
    }

    /// An answer that is text.
    pub fn text(&self, target: impl Into<Target>, name: &str) -> Result<Option<String>, Missing> {
        Ok(match self.answer(target, name)? {
            Some(Value::Text(text)) => Some(text),
            _ => None,
        })
    }
}

/// Whether `code` is a way to say that `query` is unsupported, and no error of its own test.
fn is_declined(query: &Query, code: ResultCode) -> bool {
    match code {
        ResultCode::UNSUPPORTED_ENUMERATION => {
            query.optional || query.deprecated || query.experimental
        }
        ResultCode::INVALID_ENUMERATION => query.deprecated,
        _ => false,
    }
}
