//! What the driver needs of the machine: pages of memory, and a CPU that runs kernels.

mod opencl;
mod pages;

pub use opencl::{Argument, Compiled, Cpu, Function, Launch, Pixels, Sampling};
pub use pages::{Pages, Span};
