//! The one way in which the suite calls a function of UR for its own ends: by the declaration in
//! the library's table, announced before and logged after.

use super::library::{Library, UrError};
use super::lower::{Outputs, Storage};
use crate::log::{self, Argument, Call, Step};
use std::mem::transmute;
use ur_conform_expectations::{Function, Release, ResultCode, Table};

/// Calls `$address` with more words than any function takes. C has the caller remove them, so
/// the spare ones do no harm.
macro_rules! spread {
    ($address:ident, $words:ident) => {
        spread!($address, $words, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25)
    };
    ($address:ident, $words:ident, $($index:literal)*) => {
        transmute::<Untyped, unsafe extern "C" fn($(spread!($index)),*) -> ResultCode>($address)(
            $($words.get($index).copied().unwrap_or(0)),*
        )
    };
    ($index:literal) => { usize };
}

type Untyped = unsafe extern "C" fn();

impl Library {
    /// Makes `call`. What its arguments point to is put in `storage`.
    ///
    /// # Safety
    ///
    /// The arguments are valid, as UR's specification has it.
    pub unsafe fn call_in(&self, call: &Call, storage: &mut Storage) -> Result<Outputs, UrError> {
        let name = || call.function.clone();
        // SAFETY: it is called only below, with the parameters that it is declared to take.
        let address: Untyped =
            unsafe { self.export(&call.function) }.ok_or_else(|| UrError::NotExported(name()))?;
        let mut lower = || {
            let (table, function) = self
                .declaration(&call.function)
                .filter(|(table, function)| fits(call, table, function))?;
            let arguments = function.parameters.iter().zip(&function.types).enumerate().map(
                |(position, (name, ty))| {
                    // The enums of queries are the only types that a table lacks.
                    let ty = table.ty(ty).or_else(|| table.ty("uint32_t"))?;
                    storage.lower(table, call.argument(position, name), &ty)
                },
            );
            let arguments = arguments.collect::<Option<_>>()?;
            storage.words(table, arguments)
        };
        let words = lower().ok_or_else(|| UrError::UnknownSignature(name()))?;
        log::record(|| Step::Call(call.clone()));
        // SAFETY: the caller vouches for the values.
        let result = unsafe { spread!(address, words) };
        let outputs = storage.outputs();
        log::record(|| Step::Return(name(), result, outputs.clone()));
        if result == ResultCode::SUCCESS {
            Ok(Outputs(outputs))
        } else {
            Err(UrError::Returned(name(), result))
        }
    }

    /// The same, for a call whose arguments the driver has no cause to keep.
    ///
    /// # Safety
    ///
    /// As for [`call_in`](Self::call_in).
    pub unsafe fn call(&self, call: &Call) -> Result<Outputs, UrError> {
        // SAFETY: the caller's promise.
        unsafe { self.call_in(call, &mut Storage::default()) }
    }
}

/// Whether `function` has a place for each argument of `call`, and no parameter that is new to
/// the suite, for which 0 would be a guess.
fn fits(call: &Call, table: &Table, function: &Function) -> bool {
    if call.arguments.first().is_some_and(|(name, _)| name.is_empty()) {
        return call.arguments.len() == function.parameters.len();
    }
    let forms = || {
        Release::ALL.iter().rev().filter_map(|release| {
            Some(Table::builtin(*release).function(&call.function)?.parameters.clone())
        })
    };
    let has_place = |(name, value): &(log::Name, Argument)| {
        let is_own = function.parameters.iter().any(|own| own == name);
        assert!(
            is_own || forms().flatten().any(|other| other == *name),
            "{} has no {name} in any release",
            call.function
        );
        is_own || value.is_null()
    };
    call.arguments.iter().all(has_place)
        && (table.header.is_none() || forms().any(|form| form == function.parameters))
}
