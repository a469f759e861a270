//! The functions that the loader calls. Each takes the one lock, turns C's pointers into Rust's
//! types, and calls the [`Gpu`].
//!
//! Every `unsafe` block in these modules rests on one promise: the caller passes pointers that are
//! null or valid for what the specification says the function does with them.

#![allow(non_snake_case, reason = "each function is named as in C")]

/// Defines functions of Level Zero. The first name stands for the [`Gpu`] in their bodies.
macro_rules! functions {
    ($gpu:ident; $(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        pub unsafe extern "C" fn $name($($argument: $type),*) -> Code {
            let traced = is_traced().then(|| [$(Shown::show(&$argument)),*].join(", "));
            serve(stringify!($name), traced, |$gpu| {
                $body;
                Ok(())
            })
        }
    )*};
}

/// Defines functions that end with an event to signal and a list of events to wait for. The second
/// name stands for those in their bodies.
macro_rules! appends {
    ($gpu:ident, $events:ident; $(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        pub unsafe extern "C" fn $name(
            $($argument: $type,)*
            signal: Handle,
            count: u32,
            waits: *const Handle,
        ) -> Code {
            // SAFETY: the caller's list has so many events.
            let waits = unsafe { slice(waits, count as usize) };
            let traced = is_traced().then(|| {
                let waits = waits.iter().flat_map(|waits| waits.iter().map(Shown::show));
                let waits = format!("[{}]", Vec::from_iter(waits).join(", "));
                [$(Shown::show(&$argument),)* signal.show(), waits].join(", ")
            });
            serve(stringify!($name), traced, |$gpu| {
                let $events = Events { signal, waits: waits? };
                $body
            })
        }
    )*};
}

mod commands;
mod control;
mod devices;
mod kernels;
mod objects;
mod serve;
mod tables;

use super::host::Span;
use super::lists::Events;
use super::memory::Place;
use super::region::Region;
use super::{Code, Gpu, Handle, Result, require};
use level_zero_sys::*;
use serve::{Shown, is_traced, serve};
use std::ffi::{CStr, c_char};
use std::ptr::with_exposed_provenance_mut as pointer;

/// An argument that the function reads.
type In<'a, T> = Option<&'a T>;
/// An argument that the function writes.
type Out<'a, T> = Option<&'a mut T>;

fn given<T>(argument: Option<T>) -> Result<T> {
    Ok(argument.ok_or(Code::ERROR_INVALID_NULL_POINTER)?)
}

/// Writes what `make` gives, unless there is nowhere to write it.
fn give<T>(out: Out<T>, make: impl FnOnce() -> Result<T>) -> Result {
    let out = given(out)?;
    *out = make()?;
    Ok(())
}

/// # Safety
///
/// `first` is null, or points to `count` values that outlast the call.
unsafe fn slice<'a, T>(first: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    require(!first.is_null(), Code::ERROR_INVALID_NULL_POINTER)?;
    // SAFETY: the caller promises it.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// # Safety
///
/// `text` is null, or a C string that outlasts the call.
unsafe fn string<'a>(text: *const c_char) -> Result<&'a CStr> {
    require(!text.is_null(), Code::ERROR_INVALID_NULL_POINTER)?;
    // SAFETY: the caller promises it.
    Ok(unsafe { CStr::from_ptr(text) })
}

/// What every structure with an `stype` starts with.
#[derive(Clone, Copy)]
#[repr(C)]
struct Header(StructureType, Next);

/// Writes `value` but for the `stype`, the `pNext` and the padding, which are the caller's.
fn answer<T: Properties>(out: &mut T, value: T) {
    let Kind::Record(fields) = T::KIND else { unreachable!("properties are a structure") };
    let (to, from) = ((&raw mut *out).cast::<u8>(), (&raw const value).cast::<u8>());
    for Field { offset, size, .. } in fields.iter().filter(|it| it.offset >= size_of::<Header>()) {
        // SAFETY: `KIND` tells where each member of the type is.
        unsafe { to.add(*offset).copy_from(from.add(*offset), *size) };
    }
}

/// The structure of type `T` in the chain that starts at `next`.
///
/// # Safety
///
/// Each link of the chain is a structure of the type that it says, and outlasts the call.
unsafe fn chained<'a, T: Properties>(mut next: Next) -> Option<&'a mut T> {
    // SAFETY: the caller promises it.
    unsafe {
        while let Some(Header(stype, after)) = pointer::<Header>(next.0).as_ref().copied() {
            if stype.0 == T::STYPE {
                return pointer::<T>(next.0).as_mut();
            }
            next = after;
        }
    }
    None
}

/// Answers a call that gives a list: its length if there is no room, and else as much as fits.
///
/// # Safety
///
/// `out` is null, or has room for `count` values.
unsafe fn list<T: Copy>(count: Out<u32>, out: *mut T, all: &[T], write: fn(&mut T, T)) -> Result {
    let count = given(count)?;
    let room = if out.is_null() { 0 } else { all.len().min(*count as usize) };
    *count = if *count == 0 { all.len() as u32 } else { (*count).min(all.len() as u32) };
    for (index, value) in all[..room].iter().enumerate() {
        // SAFETY: the index is within the caller's count.
        write(unsafe { &mut *out.add(index) }, *value);
    }
    Ok(())
}

fn assign<T>(out: &mut T, value: T) {
    *out = value;
}

/// Answers a call that gives bytes: their number if there is no room, and else as many as fit.
///
/// # Safety
///
/// `out` is null, or has room for `size` bytes.
unsafe fn bytes(size: Out<usize>, out: *mut u8, all: &[u8]) -> Result {
    let size = given(size)?;
    if out.is_null() || *size == 0 {
        *size = all.len();
    } else {
        *size = all.len().min(*size);
        // SAFETY: the caller has room for so many.
        unsafe { out.copy_from(all.as_ptr(), *size) };
    }
    Ok(())
}

/// The place of a region that the caller reached from `base`. Like Intel's driver, this one takes
/// any memory of the host for a copy.
///
/// # Safety
///
/// Unless the driver allocated it, the region is valid until the command has run.
unsafe fn place(gpu: &Gpu, base: usize, region: Region) -> Result<Place> {
    // SAFETY: the caller promises it.
    let foreign = || Place { span: unsafe { Span::foreign(region) }, within: None };
    Ok(gpu.place(base, region)?.unwrap_or_else(foreign))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_leaves_the_chain_and_the_padding_alone() {
        type Answer = ze_driver_ipc_properties_t;
        let mut words = [u64::MAX; size_of::<Answer>() / 8];
        // SAFETY: the words have its size and its alignment, and any bytes are valid.
        answer(unsafe { &mut *words.as_mut_ptr().cast::<Answer>() }, CType::empty());
        assert_eq!(words, [u64::MAX, u64::MAX, u64::MAX << 32]);
    }
}
