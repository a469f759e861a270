//! Objects in the context that a device's tests share.

use super::*;
use ur_conform_adapters::ur::objects::{CONTEXT, QUEUE};

/// The queries that tell which kinds of USM a device has.
pub const USM_KINDS: &[QueryName] = &[Usm::Device.query(), Usm::Shared.query(), Usm::Host.query()];
/// The queries that tell how a device can be split. `SUPPORTED_PARTITIONS` is not among them, so
/// that a fault which shows only in a read with no size pointer blocks no test.
pub const SPLITTING: &[QueryName] =
    &[PARTITION_MAX_SUB_DEVICES, PARTITION_AFFINITY_DOMAIN, MAX_COMPUTE_UNITS];

impl Trial<'_> {
    pub fn shared_context(&self) -> Result<Handle> {
        Ok(self.fixtures.get(&CONTEXT)?)
    }

    /// The in-order queue on which the toolkit fills memory, reads it back and runs kernels. The
    /// device's tests share it, and leave it empty.
    pub fn default_queue(&self) -> Result<Handle> {
        self.own_queue.get().map_or_else(|| Ok(self.fixtures.get(&QUEUE)?), |own| Ok(*own))
    }

    /// Makes a new queue the default one. A command that is refused may leave its queue unusable.
    pub fn use_own_queue(&self) -> Result<Handle> {
        let queue = self.new_queue(0)?;
        self.own_queue.set(queue).expect("a trial takes one queue as its own");
        Ok(queue)
    }

    pub fn new_queue(&self, flags: u32) -> Result<Handle> {
        Ok(self.queue(self.shared_context()?, self.device(), flags)?)
    }

    pub fn new_buffer(&self, size: usize) -> Result<Handle> {
        Ok(self.buffer(self.shared_context()?, size)?)
    }

    /// A new buffer that holds `data`.
    pub fn buffer_with(&self, data: &Data) -> Result<Handle> {
        let buffer = self.new_buffer(data.size())?;
        self.write(self.default_queue()?, buffer, data)?;
        Ok(buffer)
    }

    /// A new allocation of `kind`, or of the host's own memory.
    pub fn new_memory(&self, kind: impl Into<Option<Usm>>, size: usize) -> Result<Location> {
        Ok(Location::Address(match kind.into() {
            Some(kind) => self.usm(self.shared_context()?, kind, size)?,
            None => self.host(size),
        }))
    }

    pub fn new_command_buffer(&self, is_updatable: bool) -> Result<Handle> {
        Ok(self.command_buffer(self.shared_context()?, fields!(isUpdatable = is_updatable))?)
    }

    /// The device, and another of its platform. See [`Definition::uses_peer`].
    pub fn with_peer(&self) -> Result<Vec<Handle>> {
        let own = &self.fixtures.root.listed;
        let mut others = self.fixtures.roots.iter().map(|root| &root.listed);
        match others.find(|other| other.platform == own.platform && other.device != own.device) {
            Some(peer) => Ok(vec![own.device, peer.device]),
            None => unsupported("the platform has no second device"),
        }
    }

    /// The kinds of USM that the device has.
    pub fn usm_kinds(&self) -> Result<Vec<Usm>> {
        let mut kinds = Vec::new();
        for kind in [Usm::Host, Usm::Device, Usm::Shared] {
            kinds.extend(self.has_usm(kind)?.then_some(kind));
        }
        Ok(kinds)
    }

    /// The event of a small write on `queue`, once that is complete.
    pub fn finished_event(&self, queue: Handle) -> Result<Handle> {
        Ok(self.write(queue, self.new_buffer(SMALL)?, &Data::noise(1, 256))?)
    }

    /// A `uint32_t` for a callback to count in. It is kept for good, since a faulty driver may
    /// call back at any later time.
    pub fn counter(&self) -> Handle {
        let counter = self.host(size_of::<u32>());
        self.keep_host_memory();
        counter
    }
}
