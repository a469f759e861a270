//! The `cpu` backend: the host itself, with no driver, and the model of a conforming adapter.

mod answers;
mod host;
mod processor;

use crate::{Backend, LoadError, Loaded, Options, shim};

pub(crate) const BACKEND: Backend = Backend { name: "cpu", parts: &[], load, driver_tests: &[] };

fn load(options: &Options) -> Result<Loaded, LoadError> {
    shim::load(&BACKEND, options, |_| Ok(vec![vec![host()]]))
}

pub(crate) fn host() -> Box<dyn shim::ShimDevice> {
    Box::new(host::Host::read())
}

/// The bytes of the host's memory that this process could still take.
pub fn free_host_memory() -> u64 {
    host::HostMemory::now().free
}
