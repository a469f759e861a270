//! What tells one device from another.

use crate::model::Device;

/// What a device is known by when it has no UUID.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Model {
    backend: String,
    platform: Option<String>,
    name: Option<String>,
    ids: [Option<u32>; 2],
    sub_device: bool,
}

impl Device {
    pub(super) fn model(&self) -> Model {
        Model {
            backend: self.backend.clone(),
            platform: self.platform.clone(),
            name: self.name.clone(),
            ids: [self.vendor_id, self.device_id],
            sub_device: self.is_sub_device(),
        }
    }

    /// The id of the device that it is a part of.
    pub(super) fn parent_id(&self) -> Option<&str> {
        self.parent.as_deref().or_else(|| Some(self.id.rsplit_once('.')?.0))
    }
}
