//! The memory of an input of a strict call.

use crate::log::{PAGE, REUSED};
use rustix::mm::{MapFlags, MprotectFlags, ProtFlags, mmap_anonymous, mprotect, munmap};
use std::ffi::c_void;
use std::ptr::{null_mut, with_exposed_provenance_mut};

/// Bytes that end where a guard page begins.
#[derive(Debug)]
pub(super) struct Fenced {
    mapping: usize,
    /// The bytes of the mapping ahead of the guard.
    room: usize,
    size: usize,
}

impl Fenced {
    pub fn new(bytes: &[u8]) -> Self {
        let (size, room) = (bytes.len(), bytes.len().max(1).next_multiple_of(PAGE));
        // SAFETY: a new mapping disturbs nothing, and its first `room` bytes are opened before the
        // last `size` of them are written.
        unsafe {
            let mapping =
                mmap_anonymous(null_mut(), room + PAGE, ProtFlags::empty(), MapFlags::PRIVATE)
                    .unwrap_or_else(|error| panic!("cannot map {size} bytes: {error}"));
            mprotect(mapping, room, MprotectFlags::READ | MprotectFlags::WRITE)
                .unwrap_or_else(|error| panic!("cannot open {size} bytes: {error}"));
            mapping.cast::<u8>().add(room - size).copy_from_nonoverlapping(bytes.as_ptr(), size);
            Self { mapping: mapping.expose_provenance(), room, size }
        }
    }

    /// The address of the bytes.
    pub fn start(&self) -> usize {
        self.mapping + self.room - self.size
    }

    /// Overwrites the bytes, for a device that has pinned them, and closes them to the processor.
    /// It is done at most once.
    pub fn reuse(&self) {
        let flags = MapFlags::PRIVATE | MapFlags::FIXED;
        // SAFETY: the mapping is this value's own. Unlike a protected one, a new one merges with
        // its neighbours, and a process may have only so many.
        unsafe {
            with_exposed_provenance_mut::<u8>(self.start()).write_bytes(REUSED, self.size);
            let _ = mmap_anonymous(self.pointer(), self.room, ProtFlags::empty(), flags);
        }
    }

    fn pointer(&self) -> *mut c_void {
        with_exposed_provenance_mut(self.mapping)
    }
}

impl Drop for Fenced {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own.
        let _ = unsafe { munmap(self.pointer(), self.room + PAGE) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    /// The system fails a write from memory that the process itself could not read.
    fn is_readable(address: usize) -> bool {
        let (_reader, mut writer) = std::io::pipe().unwrap();
        // SAFETY: only the system reads the byte.
        writer.write(unsafe { std::slice::from_raw_parts(address as *const u8, 1) }).is_ok()
    }

    #[test]
    fn only_the_bytes_can_be_read_and_only_until_they_are_reused() {
        let fenced = Fenced::new(&[1, 2, 3]);
        assert_eq!([2, 3].map(|at| is_readable(fenced.start() + at)), [true, false]);
        fenced.reuse();
        assert!(!is_readable(fenced.start()));
    }
}
