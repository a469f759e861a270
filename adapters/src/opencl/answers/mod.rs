//! UR's queries, answered from an OpenCL device. Each module has the arms of some families, and
//! hands every other query to the next.

mod compute;
mod features;
mod identity;
mod memory;

use super::device::ClDevice;
use super::params::{CL_DEVICE_EXTENSIONS, CL_DEVICE_VERSION, Needs, Param, Shape};
use crate::shim::bindings::{flags, text};
use crate::shim::{Encode, Reply, UNSUPPORTED, derived, fixed, said};
use ur_conform_expectations::ResultCode;

pub(super) use identity::answer;

/// The ways in which an OpenCL parameter becomes a UR answer.
impl ClDevice {
    /// The parameter as it is, or unsupported where the device need not have it. Only a
    /// `cl_bool` changes, to UR's one byte.
    fn relay(&self, param: Param) -> Reply {
        if !self.offers(param)? {
            return UNSUPPORTED;
        }
        let bytes = match self.bytes(param) {
            Err(ResultCode::INVALID_VALUE) if self.may_refuse(param) => return UNSUPPORTED,
            bytes => bytes?,
        };
        match param.shape {
            Shape::Bool => said(bytes.iter().any(|byte| *byte != 0), param.source),
            Shape::Text => said(text(&bytes), param.source),
            _ => said(bytes, param.source),
        }
    }

    /// The parameter, or `otherwise` on a device from before it was brought in. Only for a "none"
    /// that is true of every such device: a limit that OpenCL does not tell is unsupported.
    fn relay_or(&self, param: Param, otherwise: impl Encode) -> Reply {
        if self.offers(param)? { self.relay(param) } else { fixed(otherwise) }
    }

    /// A bit-field with each OpenCL bit turned into UR's. A device that need not have the
    /// parameter lacks the feature.
    fn translate(&self, param: Param, bits: &[(u64, u32)]) -> Reply {
        match (self.offers(param)?, param.needs) {
            (true, _) => said(translated(self.ulong(param)?, bits), param.source),
            (false, Needs::Version(..)) => derived(0_u32, CL_DEVICE_VERSION.source),
            (false, _) => derived(0_u32, CL_DEVICE_EXTENSIONS.source),
        }
    }

    /// Whether the device lists an extension.
    fn lists(&self, extension: &str) -> Reply {
        said(self.has(extension)?, CL_DEVICE_EXTENSIONS.source)
    }
}

fn translated(value: u64, bits: &[(u64, u32)]) -> u32 {
    flags(bits.iter().map(|(native, ours)| (value & native != 0, *ours)))
}

/// A `size_t` where UR has 32 bits.
fn narrow(size: usize) -> u32 {
    u32::try_from(size).unwrap_or(u32::MAX)
}
