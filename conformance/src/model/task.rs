//! What the harness asks of a worker.

use super::{GetterCall, Spec};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use ur_conform_expectations::commands::Sequence;

/// The unit of work, of blame and of the timeout.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Load the driver and list its devices.
    Start(Box<Start>),
    Perform(DeviceIndex, Task),
    /// Shut the driver down and exit.
    Shutdown,
}

/// Which library to load, and how.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Start {
    pub library: String,
    pub ur_library: Option<PathBuf>,
    pub spec: Option<Spec>,
    pub parts: Vec<String>,
    pub kernels: Option<PathBuf>,
    pub virtual_gpu: Option<VirtualGpu>,
    pub exclusive: bool,
    /// How many bytes of what the driver prints during one request are wanted, from the end.
    pub most_output: u64,
}

/// The virtual GPU that takes the place of the machine's Level Zero drivers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct VirtualGpu {
    pub library: PathBuf,
    pub profile: String,
    pub seed: u32,
}

/// A device, by its position in the worker's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct DeviceIndex {
    pub root: usize,
    pub sub: Option<usize>,
}

/// Something to do on one device. A query is named by its position in the table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Split a root device of so many compute units. Every later worker does so too.
    Partition(u32),
    /// Read a query again. Every later worker does so too, to show that it has the same device.
    Recognise(Ask),
    /// Make every call of one query.
    Probe(usize),
    /// Read a query again.
    Again(Ask),
    /// Read queries from several threads at once.
    Threads(Vec<Ask>),
    /// Ask a query with one kind of bad argument.
    Misuse(Ask, GetterCall),
    /// Put queries to the native API.
    QueryNative(Vec<usize>),
    /// Make the calls of one part of the test of this name in the `driver` family.
    Driver(String, usize),
    /// Make the object of a family.
    Make(String),
    /// Run the device test of this name, or one of its sequences of commands.
    DeviceTest(String, Option<Box<Sequence>>),
    /// Spare this function strict calls, on a root device and its parts. Every later worker does too.
    Lenient(String),
    /// Release every object that was made.
    Release,
}

/// One more read of the query at this position in the table, into a buffer of this size.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Ask {
    pub query: usize,
    pub size: usize,
}
