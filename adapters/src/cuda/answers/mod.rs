//! UR's queries, answered from a CUDA device. Each module has the arms of some families, and
//! hands every other query to the next.

mod compute;
mod features;
mod identity;
mod images;
mod memory;

use super::attributes::{Attribute, COMPUTE_CAPABILITY_MAJOR};
use super::device::CudaDevice;
use crate::shim::{Reply, derived, said};

pub(super) use identity::answer;

/// The source of what follows from the compute capability.
const CAPABILITY: &str = COMPUTE_CAPABILITY_MAJOR.source;

/// An attribute as each of UR's types.
impl CudaDevice {
    fn as_bool(&self, attribute: Attribute) -> Reply {
        said(self.has(attribute)?, attribute.source)
    }

    fn as_u32(&self, attribute: Attribute) -> Reply {
        said(self.get(attribute)?, attribute.source)
    }

    fn as_u64(&self, attribute: Attribute) -> Reply {
        said(u64::from(self.get(attribute)?), attribute.source)
    }

    fn as_size(&self, attribute: Attribute) -> Reply {
        said(self.size(attribute)?, attribute.source)
    }

    fn as_megahertz(&self, kilohertz: Attribute) -> Reply {
        said(self.get(kilohertz)? / 1000, kilohertz.source)
    }

    /// A feature that has no attribute, and is taken to be there where this one is not 0.
    fn implied_by(&self, attribute: Attribute) -> Reply {
        derived(self.has(attribute)?, attribute.source)
    }

    /// A feature that came with this compute capability.
    fn since(&self, major: u32, minor: u32) -> Reply {
        derived(self.capability()? >= (major, minor), CAPABILITY)
    }
}
