//! What the process is like while a device test runs: its heap is dirty, and its calls go through
//! the loader's dispatch, as they do in a program that has been running among several adapters.

use crate::log::{self, Argument, Name, Step};
use std::ffi::{CString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed, Ordering::SeqCst};

/// The variable that has the loader dispatch each call, even to its only adapter.
pub const DISPATCH: (&str, &str) = ("UR_ENABLE_LOADER_INTERCEPT", "1");
/// The variable by which glibc fills each block that is freed with a byte, and each new one with
/// the complement. A worker does so by itself, and takes the user's byte if there is one.
pub const DIRTY_HEAP: (&str, &str) = ("MALLOC_PERTURB_", "165");

/// Filling a block of this size would take long, and make memory resident that a test never uses.
const HUGE: u64 = 64 << 20;

static IS_DIRTY: AtomicBool = AtomicBool::new(false);

/// Does `body` on a dirty heap, until it makes a call about a huge block.
pub fn on_dirty_heap<T>(body: impl FnOnce() -> T) -> T {
    let chosen = std::env::var(DIRTY_HEAP.0).ok().map(|own| own.parse::<u32>().unwrap_or(0) as u8);
    let byte = chosen.or(DIRTY_HEAP.1.parse().ok()).unwrap_or(0);
    log::record(|| Step::Heap(byte));
    perturb(byte);
    let result = body();
    perturb(chosen.unwrap_or(0));
    result
}

/// Does `body` while the variable `name` has `value`, or is not set.
///
/// A driver's threads may read the environment at any time, which `setenv` does not allow for.
/// So the whole list is exchanged in one step, and nothing of either list is ever freed.
pub fn with_variable<T>(name: &'static str, value: Option<&str>, body: impl FnOnce() -> T) -> T {
    unsafe extern "C" {
        static environ: AtomicPtr<*mut c_char>;
    }
    let others = std::env::vars_os().filter(|(other, _)| other != name);
    let entries =
        others.chain(value.map(|value| (name.into(), value.into()))).map(|(name, value)| {
            let entry = CString::new([name.as_bytes(), b"=", value.as_bytes()].concat());
            entry.expect("a variable has no NUL").into_raw()
        });
    let list = Vec::from_iter(entries.chain([std::ptr::null_mut()])).leak();
    log::record(|| Step::Variable(name.into(), value.map(Into::into)));
    // SAFETY: POSIX lets a program point `environ` at a list of its own.
    let lists = unsafe { &environ };
    let before = lists.swap(list.as_mut_ptr(), SeqCst);
    let result = body();
    lists.store(before, SeqCst);
    result
}

/// Leaves the heap alone from here on, if a call with `arguments` may allocate a huge block.
pub(super) fn spare_huge_blocks(arguments: &[(Name, Argument)]) {
    if IS_DIRTY.load(Relaxed) && bulk(arguments) >= HUGE {
        log::record(|| Step::Heap(0));
        perturb(0);
    }
}

/// The most bytes that `values` may speak of. No pixel has over 16.
fn bulk(values: &[(Name, Argument)]) -> u64 {
    let (mut most, mut pixels) = (0, 1_u64);
    for (name, value) in values {
        match (&**name, value) {
            ("size", Argument::Number(size)) => most = most.max(*size),
            (
                "width" | "widthInBytes" | "height" | "depth" | "arraySize",
                Argument::Number(side),
            ) => {
                pixels = pixels.saturating_mul((*side).max(1));
            }
            (_, Argument::Struct(inner)) => most = most.max(bulk(&inner.members)),
            _ => {}
        }
    }
    most.max(pixels.saturating_mul(16))
}

fn perturb(byte: u8) {
    IS_DIRTY.store(byte != 0, Relaxed);
    #[cfg(target_env = "gnu")]
    // SAFETY: it changes only what blocks hold while no one may rely on that.
    unsafe {
        libc::mallopt(libc::M_PERTURB, byte.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::Call;
    use crate::{call, fields};
    use rstest::rstest;

    #[test]
    #[cfg(target_env = "gnu")]
    fn the_heap_is_dirty_until_a_call_is_huge() {
        let is_dirty = || {
            // SAFETY: the block has that byte, which `malloc` has written if the heap is dirty.
            unsafe {
                let block = libc::malloc(64 << 20).cast::<u8>();
                let byte = block.add(1 << 20).read_volatile();
                libc::free(block.cast());
                byte != 0
            }
        };
        let seen = on_dirty_heap(|| {
            let before = is_dirty();
            spare_huge_blocks(&call!(urUSMHostAlloc { size: HUGE }).arguments);
            [before, is_dirty()]
        });
        assert_eq!(seen, [true, false]);
    }

    #[rstest]
    #[case::small(call!(urUSMHostAlloc { size: 1 << 20 }), false)]
    #[case::large(call!(urUSMHostAlloc { size: 1 << 30 }), true)]
    #[case::image(call!(urMemImageCreate { pImageDesc: fields!(width = 8192, height = 8192, depth = 0) }), true)]
    fn a_huge_block_is_told_by_its_sizes(#[case] call: Call, #[case] is_huge: bool) {
        assert_eq!(bulk(&call.arguments) >= HUGE, is_huge);
    }
}
