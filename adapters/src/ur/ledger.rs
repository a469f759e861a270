//! What the suite holds at present, so that a safe function can check the handle that it is given.

use crate::Handle;
use std::sync::{Mutex, MutexGuard, PoisonError};
use ur_conform_expectations::{Kind, Type};

/// What a handle or an address stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Held {
    /// An object of this C type.
    Object(&'static str),
    /// So many bytes that the host may read and write.
    HostMemory(usize),
    /// So many bytes that only commands and kernels may.
    DeviceMemory(usize),
}

/// One entry for each reference that is held.
#[derive(Default)]
pub(super) struct Ledger(Mutex<Vec<(Handle, Held)>>);

impl Ledger {
    pub fn add(&self, handle: Handle, held: Held) {
        self.entries().push((handle, held));
    }

    pub fn remove(&self, handle: Handle) {
        let mut entries = self.entries();
        entries.iter().rposition(|(own, _)| *own == handle).map(|at| entries.remove(at));
    }

    /// Whether `handle` is a live object of the C type `ty`.
    pub fn has_object(&self, handle: Handle, ty: &str) -> bool {
        let is_it = |(own, held): &(Handle, Held)| {
            *own == handle && matches!(held, Held::Object(of) if *of == ty)
        };
        self.entries().iter().rev().any(is_it)
    }

    /// Whether the `size` bytes at `start` lie in one allocation, of the host's if `on_host`.
    pub fn has_memory(&self, Handle(start): Handle, size: usize, on_host: bool) -> bool {
        self.entries().iter().rev().any(|(Handle(base), held)| {
            let length = match held {
                Held::HostMemory(length) => length,
                Held::DeviceMemory(length) if !on_host => length,
                _ => return false,
            };
            start >= *base && start.saturating_add(size) <= base + length
        })
    }

    /// Whether `handle` may be passed as a `ty`: it is a live object of that type, or an address
    /// in memory that is held.
    pub fn admits(&self, handle: Handle, ty: &Type) -> bool {
        match *ty.kind {
            Kind::Handle => self.has_object(handle, &ty.name),
            // A copy of bindless images takes their memory in the place of an address.
            _ => {
                self.has_memory(handle, 0, false)
                    || self.has_object(handle, "ur_exp_image_mem_native_handle_t")
            }
        }
    }

    fn entries(&self) -> MutexGuard<'_, Vec<(Handle, Held)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;
    use ur_conform_expectations::{Release, Table};

    #[rstest]
    #[case::live(8, "ur_event_handle_t", true)]
    #[case::other_type(8, "ur_queue_handle_t", false)]
    #[case::released(16, "ur_event_handle_t", false)]
    #[case::inside(4100, "void *", true)]
    #[case::outside(5000, "void *", false)]
    #[case::object_as_address(8, "void *", false)]
    #[case::image_memory(24, "void *", true)]
    fn only_what_is_held_is_admitted(#[case] handle: usize, #[case] ty: &str, #[case] is: bool) {
        let ledger = Ledger::default();
        ledger.add(Handle(8), Held::Object("ur_event_handle_t"));
        ledger.add(Handle(16), Held::Object("ur_event_handle_t"));
        ledger.add(Handle(24), Held::Object("ur_exp_image_mem_native_handle_t"));
        ledger.add(Handle(4096), Held::DeviceMemory(64));
        ledger.remove(Handle(16));
        let ty = Table::builtin(Release::LATEST).ty(ty).unwrap();
        assert_eq!(ledger.admits(Handle(handle), &ty), is);
    }
}
