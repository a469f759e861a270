//! The host's own memory, and its reads and writes, which are steps of the log like any call.

use super::ObjectScope;
use crate::Handle;
use crate::log::{self, Data, Step};
use crate::ur::ledger::Held;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};
use std::ptr::{null_mut, with_exposed_provenance, with_exposed_provenance_mut};

/// A mapping of its own. A driver may pin, protect or migrate the pages that it is given, which
/// would disturb the heap's other blocks on them.
pub(in crate::ur) struct Pages {
    start: usize,
    size: usize,
}

impl Pages {
    fn new(size: usize) -> Self {
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: a new mapping disturbs nothing.
        let start = unsafe { mmap_anonymous(null_mut(), size, access, MapFlags::PRIVATE) };
        let start = start.unwrap_or_else(|error| panic!("cannot map {size} bytes: {error}"));
        Self { start: start.expose_provenance(), size }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own.
        let _ = unsafe { munmap(with_exposed_provenance_mut(self.start), self.size) };
    }
}

impl ObjectScope<'_> {
    /// `size` zeroed bytes of the host's memory, aligned to [`log::PAGE`].
    pub fn host(&self, size: usize) -> Handle {
        // The second spare page takes a driver's overrun, which a test then finds by its data.
        let pages = Pages::new(size + 2 * log::PAGE);
        let start = Handle(pages.start.next_multiple_of(log::PAGE));
        self.owned().host.push(pages);
        self.mark();
        log::record(|| Step::Allocate(start, size));
        // SAFETY: the pages live until the end of the scope.
        unsafe { self.hold(start, Held::HostMemory(size), None) }
    }

    /// Host memory that holds `data`.
    pub fn host_with(&self, data: &Data) -> Handle {
        let start = self.host(data.size());
        self.store(start, data);
        start
    }

    /// Has the host memory that was made so far outlive the scope, since a command may still be
    /// running, or a callback be yet to come.
    pub fn keep_host_memory(&self) {
        self.session.retire(std::mem::take(&mut self.owned().host));
    }

    /// Writes `data` to host memory, or to USM that the host can use.
    pub fn store(&self, start: Handle, data: &Data) {
        let bytes = data.bytes();
        self.check_memory(start, bytes.len(), true);
        self.mark();
        log::record(|| Step::Store(start, data.clone()));
        // SAFETY: the range is held. If the driver's word on it is false, the crash is the finding.
        unsafe {
            with_exposed_provenance_mut::<u8>(start.0)
                .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
        };
    }

    /// Reads `size` bytes of host memory, or of USM that the host can use.
    pub fn load(&self, start: Handle, size: usize) -> Vec<u8> {
        self.check_memory(start, size, true);
        // SAFETY: the range is held. If the driver's word on it is false, the crash is the finding.
        unsafe { std::slice::from_raw_parts(with_exposed_provenance(start.0), size) }.to_vec()
    }

    pub(super) fn check_memory(&self, start: Handle, size: usize, on_host: bool) {
        assert!(
            self.session.ledger.has_memory(start, size, on_host),
            "{size} bytes at {start:?} are not held"
        );
    }
}
