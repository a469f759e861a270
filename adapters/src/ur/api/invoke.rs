//! The one way in which the suite calls a function of UR for its own ends: by the declaration in
//! the library's table, announced before and logged after.

use super::library::Library;
use super::lower::{Outputs, Storage, WORDS};
use crate::FailedCall;
use crate::log::{self, Argument, Call, Step};
use std::mem::transmute;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use ur_conform_expectations::{Function, Got, Release, ResultCode, Table};

/// Calls `$address` with more words than any function takes. C has the caller remove them, so
/// the spare ones do no harm.
macro_rules! spread {
    ($address:ident, $words:ident) => {
        spread!($address, $words, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25)
    };
    ($address:ident, $words:ident, $($index:literal)*) => {{
        let [$(spread!(@ignore $index)),*] = $words;
        transmute::<Untyped, unsafe extern "C" fn($(spread!($index)),*) -> ResultCode>($address)(
            $($words[$index]),*
        )
    }};
    (@ignore $index:literal) => { _ };
    ($index:literal) => { usize };
}

type Untyped = unsafe extern "C" fn();

static CLEARS_STACK: AtomicBool = AtomicBool::new(false);

/// Has each later call start on a stack of zeros. An adapter that reads a variable which it never
/// set then does the same in each run, whatever the suite's own functions have left there.
pub fn clear_stack_before_calls() {
    CLEARS_STACK.store(true, Relaxed);
}

#[inline(never)]
fn clear_stack() {
    std::hint::black_box(&mut [0_u8; 4096]);
}

/// A call that is laid out as C has it, and not made yet.
pub(in crate::ur) struct Prepared<'a> {
    pub call: &'a Call,
    address: Untyped,
    words: [usize; WORDS],
    /// What its arguments point to.
    pub storage: Storage,
}

impl Library {
    /// Lays `call` out.
    ///
    /// # Panics
    ///
    /// If the call fits no release's declaration, or a value does not fit its type.
    pub(in crate::ur) fn prepare<'a>(&self, call: &'a Call) -> Result<Prepared<'a>, FailedCall> {
        let declared = self.declaration(&call.function);
        self.prepare_as(call, declared.filter(|(table, function)| fits(call, table, function)))
    }

    /// Lays `call` out as it is `declared`, if that is known.
    pub(in crate::ur) fn prepare_as<'a>(
        &self,
        call: &'a Call,
        declared: Option<(&Table, &Function)>,
    ) -> Result<Prepared<'a>, FailedCall> {
        let unmade = |why| FailedCall::new(call.function.clone(), why);
        // SAFETY: it is called only with the parameters that it is declared to take.
        let address = unsafe { self.export(&call.function) };
        let address = address.ok_or_else(|| unmade(Got::NOT_EXPORTED))?;
        let mut storage = Storage::default();
        let words = declared
            .and_then(|(table, function)| storage.words(table, function, call))
            .ok_or_else(|| unmade(Got::UNKNOWN_SIGNATURE))?;
        Ok(Prepared { call, address, words, storage })
    }

    /// Makes `call`, whose arguments the driver has no cause to keep.
    ///
    /// # Safety
    ///
    /// The arguments are valid, as UR's specification has it.
    pub unsafe fn call(&self, call: &Call) -> Result<Outputs, FailedCall> {
        // SAFETY: the caller's promise.
        unsafe { self.prepare(call)?.invoke() }
    }

    /// Whether the function of `call` has each parameter that the call names. It tells which of
    /// two forms of a call is this release's.
    pub fn takes(&self, call: &Call) -> bool {
        self.declaration(&call.function).is_some_and(|(_, function)| {
            call.arguments.iter().all(|(name, _)| function.parameters.iter().any(|own| own == name))
        })
    }

    /// `usual` if this release [takes](Self::takes) it, and otherwise `other`.
    pub fn either(&self, usual: Call, other: Call) -> Call {
        if self.takes(&usual) { usual } else { other }
    }
}

impl Prepared<'_> {
    /// Makes the call.
    ///
    /// # Safety
    ///
    /// The arguments are valid, as UR's specification has it, and it has not been made before.
    pub unsafe fn invoke(&self) -> Result<Outputs, FailedCall> {
        let Self { call, address, words, .. } = *self;
        log::record(|| Step::Call(call.clone()));
        if CLEARS_STACK.load(Relaxed) {
            clear_stack();
        }
        // SAFETY: the caller vouches for the values.
        let result = unsafe { spread!(address, words) };
        self.storage.reuse();
        let (function, values) = (call.function.clone(), self.storage.outputs());
        log::record(|| Step::Return(function.clone(), result, values.clone()));
        match result {
            ResultCode::SUCCESS => Ok(Outputs { function, values }),
            error => Err(FailedCall::new(function, error)),
        }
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
