//! The suite's own questions, whose answers decide what it makes and tries.
//!
//! Only an answer that keeps the query contract counts. Anything else blocks the test that asked:
//! an error is never a "no", and never stands for a default.

use super::Session;
use crate::log::{Argument, Call};
use crate::{FailedCall, Handle, Missing, Target};
use ur_conform_expectations::queries::PROGRAM_INFO_BINARIES;
use ur_conform_expectations::{Query, QueryName, Value};

impl Session {
    /// The bytes of the answer to `query` about `target`, which has to be held.
    pub fn read(&self, target: Target, query: &Query) -> Result<Vec<u8>, FailedCall> {
        assert!(query.name != *PROGRAM_INFO_BINARIES, "the driver writes through its buffer");
        let function = query.getter.function();
        let arity = self.function(query.getter).and(self.library.arity(function));
        let arity = arity.ok_or_else(|| self.uncallable(function))?;
        let ask = |size: usize, value: Argument| {
            let rest = vec![query.number.into(), size.into(), value, Argument::Output(1, 0xff)];
            let call = Call::of_getter(function, arity, target, rest);
            // SAFETY: the target is held, and the buffer is null or of this size.
            unsafe { self.prepare_checked(&call)?.invoke() }
        };
        let size = ask(0, Argument::Number(0))?.number(0) as usize;
        let read = |fill| {
            let mut outputs = ask(size, Argument::Output(size, fill)).map_err(|error| error.got)?;
            let reported = outputs.number(1) as usize;
            Ok((outputs.values.swap_remove(0), reported))
        };
        query.sound_bytes(size, read).map_err(|got| FailedCall::new(function, got))
    }

    /// The answer to the query `name`. None if the release lacks the query, or the driver says
    /// that it is unsupported and may say so.
    fn answer(&self, target: Target, name: QueryName) -> Result<Option<Value>, Missing> {
        let Some(query) = self.table.find(&name) else { return Ok(None) };
        let failure = match self.read(target, query).map(|bytes| query.sound_value(&bytes)) {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(got)) => FailedCall::new(query.getter.function(), got),
            Err(failure) if query.is_declined(&failure.got) => return Ok(None),
            Err(failure) => failure,
        };
        let blocked = |error| Err(Missing::Blocked { query: name.to_string(), error });
        self.blame(failure).map_or(Ok(None), blocked)
    }

    /// The elements of an answer that is an array, or else that one value.
    fn items(&self, target: Target, name: QueryName) -> Result<Vec<Value>, Missing> {
        Ok(match self.answer(target, name)? {
            Some(Value::List(items)) => items,
            other => Vec::from_iter(other),
        })
    }

    /// An answer that is an array of integers, or one integer. An unsupported one is empty.
    pub fn numbers(&self, target: impl Into<Target>, name: QueryName) -> Result<Vec<u64>, Missing> {
        let items = self.items(target.into(), name)?;
        Ok(items.iter().filter_map(Value::number).map(|number| number as u64).collect())
    }

    /// An answer that is one integer, boolean, enum or flag set.
    pub fn number(
        &self,
        target: impl Into<Target>,
        name: QueryName,
    ) -> Result<Option<u64>, Missing> {
        Ok(self.numbers(target, name)?.first().copied())
    }

    /// An answer that is an array of handles, or one handle.
    pub fn handles(&self, object: Handle, name: QueryName) -> Result<Vec<Handle>, Missing> {
        let items = self.items(object.into(), name)?;
        let handle = |item| match item {
            Value::Pointer(address) => Some(Handle(address as usize)),
            _ => None,
        };
        Ok(items.into_iter().filter_map(handle).collect())
    }

    /// An answer that is text.
    pub fn text(
        &self,
        target: impl Into<Target>,
        name: QueryName,
    ) -> Result<Option<String>, Missing> {
        Ok(match self.answer(target.into(), name)? {
            Some(Value::Text(text)) => Some(text),
            _ => None,
        })
    }
}
