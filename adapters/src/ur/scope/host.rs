//! The host's own memory, and its reads and writes, which are steps of the log like any call.

use super::ObjectScope;
use crate::Handle;
use crate::log::{self, Data, Step};
use crate::ur::ledger::Held;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

impl ObjectScope<'_> {
    /// `size` zeroed bytes of the host's memory, aligned to [`log::PAGE`].
    pub fn host(&self, size: usize) -> Handle {
        let mut block = vec![0_u8; size + log::PAGE];
        let start = Handle(block.as_mut_ptr().expose_provenance().next_multiple_of(log::PAGE));
        self.owned().host.push(block);
        self.mark();
        log::record(|| Step::Allocate(start, size));
        // SAFETY: the block lives until the end of the scope.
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

    /// Reads `size` bytes of such memory.
    pub fn load(&self, start: Handle, size: usize) -> Vec<u8> {
        self.check_memory(start, size, true);
        // SAFETY: as for a store.
        unsafe { std::slice::from_raw_parts(with_exposed_provenance(start.0), size) }.to_vec()
    }

    pub(super) fn check_memory(&self, start: Handle, size: usize, on_host: bool) {
        assert!(
            self.session.ledger.has_memory(start, size, on_host),
            "{size} bytes at {start:?} are not held"
        );
    }
}
