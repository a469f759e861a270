//! The getters that a library exports, each behind the one signature of [`Adapter::get_info`].
//! The probe announces and logs these calls itself.
//!
//! [`Adapter::get_info`]: crate::Adapter::get_info

use super::api::Library;
use crate::Target;
use std::ffi::c_void;
use std::mem::transmute;
use ur_conform_expectations::{Getter, ResultCode};

/// Answers the `_EXP` queries of a USM pool. It takes no buffer size.
pub(super) const POOL_EXP: &str = "urUSMPoolGetInfoExp";

type Untyped = unsafe extern "C" fn();
type OfOne = unsafe extern "C" fn(usize, u32, usize, *mut c_void, *mut usize) -> ResultCode;
type OfTwo = unsafe extern "C" fn(usize, usize, u32, usize, *mut c_void, *mut usize) -> ResultCode;
type OfThree =
    unsafe extern "C" fn(usize, usize, usize, u32, usize, *mut c_void, *mut usize) -> ResultCode;
type Sizeless = unsafe extern "C" fn(usize, u32, *mut c_void, *mut usize) -> ResultCode;

/// A getter, by the arguments that it takes before the query. Each is as wide as a pointer.
#[derive(Clone, Copy)]
pub(super) enum Function {
    OfOne(OfOne),
    OfTwo(OfTwo),
    OfThree(OfThree),
    Sizeless(Sizeless),
}

/// How many arguments the suite can put before the query.
fn leading(getter: Getter) -> &'static [usize] {
    match getter {
        Getter::VirtualMem => &[3],
        // 2025.3 added the size of the allocation.
        Getter::VirtualMemGranularity => &[2, 3],
        Getter::UsmAlloc
        | Getter::ProgramBuild
        | Getter::KernelGroup
        | Getter::KernelSubGroup
        | Getter::Peer => &[2],
        _ => &[1],
    }
}

impl Function {
    /// The function of `getter`, if the library exports it in a form that the suite knows.
    pub fn of(library: &Library, getter: Getter) -> Option<Self> {
        let name = getter.function();
        let takes = |count: &&usize| library.arity(name) == Some(**count + 4);
        // SAFETY: it is called only as the type that its parameters show it to have.
        unsafe {
            let function: Untyped = library.export(name)?;
            Some(match leading(getter).iter().find(takes)? {
                1 => Self::OfOne(transmute::<Untyped, OfOne>(function)),
                2 => Self::OfTwo(transmute::<Untyped, OfTwo>(function)),
                _ => Self::OfThree(transmute::<Untyped, OfThree>(function)),
            })
        }
    }

    /// [`POOL_EXP`], if the library exports it in the form that the suite knows.
    pub fn of_pool_exp(library: &Library) -> Option<Self> {
        let known = library.arity(POOL_EXP) == Some(4);
        // SAFETY: with four parameters, this is its type.
        known.then(|| unsafe { library.export(POOL_EXP) })?.map(Self::Sizeless)
    }

    /// # Safety
    ///
    /// As for [`Adapter::get_info`](crate::Adapter::get_info).
    pub unsafe fn call(
        self,
        Target([a, b, c]): Target,
        query: u32,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> ResultCode {
        // SAFETY: the caller vouches for the arguments.
        unsafe {
            match self {
                Self::OfOne(function) => function(a, query, size, value, size_ret),
                Self::OfTwo(function) => function(a, b, query, size, value, size_ret),
                Self::OfThree(function) => function(a, b, c, query, size, value, size_ret),
                Self::Sizeless(function) => function(a, query, value, size_ret),
            }
        }
    }
}
