//! A device, and its typed queries.

use super::ask::Connection;
use super::object::{self, Object};
use super::{Capabilities, Error, Info, Platform};
use std::fmt;
use std::sync::{Arc, OnceLock};
use ur_conform_adapters::{Handle, Listed};

/// A root device of a [`Driver`](crate::Driver). Clones are the same device, and may be used from
/// any thread.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    id: String,
    handle: Handle,
    object: Object<object::Device>,
    platform: Platform,
    capabilities: OnceLock<Capabilities>,
}

impl Device {
    /// `listed` is what the connection's own adapter listed.
    pub(super) fn new(connection: &Arc<Connection>, id: String, listed: &Listed) -> Self {
        // SAFETY: an adapter's devices and platforms live as long as it does.
        let (object, platform) = unsafe {
            (
                Object::new(connection.clone(), listed.device.into()),
                Object::new(connection.clone(), listed.platform.into()),
            )
        };
        Self(Arc::new(Shared {
            id,
            handle: listed.device,
            object,
            platform,
            capabilities: OnceLock::new(),
        }))
    }

    /// Asks the driver, in this process, for the value of `Q`. Nothing is cached.
    ///
    /// ```
    /// # use ur_conform::{Driver, info};
    /// # let device = Driver::load("cpu")?.device(0)?;
    /// let name: String = device.get::<info::Name>()?;
    /// let platform: String = device.platform().get::<info::platform::Name>()?;
    /// # Ok::<(), ur_conform::Error>(())
    /// ```
    ///
    /// Another object's query does not compile:
    ///
    /// ```compile_fail,E0271
    /// # use ur_conform::{Driver, info};
    /// # let device = Driver::load("cpu")?.device(0)?;
    /// let platform: String = device.get::<info::platform::Name>()?;
    /// # Ok::<(), ur_conform::Error>(())
    /// ```
    ///
    /// Nor does the wrong type:
    ///
    /// ```compile_fail,E0308
    /// # use ur_conform::{Driver, info};
    /// # let device = Driver::load("cpu")?.device(0)?;
    /// let name: u32 = device.get::<info::Name>()?;
    /// # Ok::<(), ur_conform::Error>(())
    /// ```
    pub fn get<Q: Info<Of = object::Device>>(&self) -> Result<Q::Value, Error> {
        self.0.object.get::<Q>()
    }

    /// Which floating-point types it has. The first call that succeeds asks the driver; later
    /// ones, from any thread or clone, take no lock and allocate nothing. An error is not kept.
    #[inline]
    pub fn capabilities(&self) -> Result<Capabilities, Error> {
        match self.0.capabilities.get() {
            Some(known) => Ok(*known),
            None => self.learn_capabilities(),
        }
    }

    #[cold]
    fn learn_capabilities(&self) -> Result<Capabilities, Error> {
        let asked = Capabilities::ask(self)?;
        Ok(*self.0.capabilities.get_or_init(|| asked))
    }

    /// The platform that listed it.
    pub fn platform(&self) -> &Platform {
        &self.0.platform
    }

    /// As the suite's test ids have it: `ur_level_zero::0`.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// Its handle. On the `ur` backend that is the library's own `ur_device_handle_t`.
    pub fn handle(&self) -> Handle {
        self.0.handle
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.id()).finish()
    }
}
