//! The kinds of object that answer queries: one for each of UR's `ur*GetInfo` functions.
//!
//! Each says which arguments [`Driver::object`](crate::Driver::object) takes for it.

use super::ask::Connection;
use super::{Error, Info};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use ur_conform_adapters::Target;
use ur_conform_expectations::Getter;

/// A kind of object. Those in this module are all that there are.
pub trait Kind: sealed::Sealed {
    #[doc(hidden)]
    const GETTER: Getter;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! kinds {
    ($($kind:ident = $getter:ident, $doc:literal;)*) => {$(
        #[doc = $doc]
        #[derive(Debug)]
        pub enum $kind {}

        impl sealed::Sealed for $kind {}

        impl Kind for $kind {
            const GETTER: Getter = Getter::$getter;
        }
    )*};
}

include!("generated/kinds.rs");

/// One of a driver's objects, which answers the queries of its kind `K`.
pub struct Object<K> {
    connection: Arc<Connection>,
    target: Target,
    kind: PhantomData<K>,
}

impl<K: Kind> Object<K> {
    /// # Safety
    ///
    /// `target` is what the getter of `K` takes, and is live for as long as the result.
    pub(super) unsafe fn new(connection: Arc<Connection>, target: Target) -> Self {
        Self { connection, target, kind: PhantomData }
    }

    /// Asks the driver, in this process, for the value of `Q`.
    ///
    /// ```
    /// # use ur_conform::{Driver, info, values::Backend};
    /// let device = Driver::load("cpu")?.device(0)?;
    /// let backend: Backend = device.platform().get::<info::platform::Backend>()?;
    /// # Ok::<(), ur_conform::Error>(())
    /// ```
    ///
    /// A device's query does not compile:
    ///
    /// ```compile_fail,E0271
    /// # use ur_conform::{Driver, info};
    /// let device = Driver::load("cpu")?.device(0)?;
    /// device.platform().get::<info::MaxWorkGroupSize>()?;
    /// # Ok::<(), ur_conform::Error>(())
    /// ```
    pub fn get<Q: Info<Of = K>>(&self) -> Result<Q::Value, Error> {
        // SAFETY: `new` was promised a live target for this getter.
        unsafe { self.connection.get::<Q>(self.target) }
    }
}

impl<K> Clone for Object<K> {
    fn clone(&self) -> Self {
        Self { connection: self.connection.clone(), target: self.target, kind: PhantomData }
    }
}

impl<K: Kind> fmt::Debug for Object<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}{:x?}", K::GETTER, self.target.0)
    }
}
