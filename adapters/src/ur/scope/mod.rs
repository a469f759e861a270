//! Making and using UR's objects on one device, for fixtures and tests alike.
//!
//! The safe methods check each handle and range against what the suite holds, and panic on a
//! stranger, which is a bug in the test. Any other call goes through [`ObjectScope::call`].

mod commands;
mod host;
mod launch;
mod memory;
mod programs;

pub use launch::{Arg, Range};
pub use memory::{Usm, image_desc};

use super::api::{Outputs, Storage, UrError};
use super::discovery;
use super::ledger::Held;
use super::session::Session;
use crate::log::{self, Call, OUT, Step};
use crate::{CallError, Handle, Missing, call};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Makes objects, and releases them in the reverse order when it ends.
pub struct ObjectScope<'a> {
    /// The started loader.
    pub session: &'a Session,
    device: Handle,
    /// Whether what it makes outlives the test that first needs it.
    is_shared: bool,
    owned: Mutex<Owned>,
}

#[derive(Default)]
struct Owned {
    /// Each handle, with the call that gives it back.
    handles: Vec<(Handle, Option<Call>)>,
    /// A driver that wrongly keeps a pointer to an argument then finds it unchanged, as it would
    /// in a C function's frame. A test that looks for that fault passes host memory.
    arguments: Vec<Storage>,
    host: Vec<Vec<u8>>,
}

impl<'a> ObjectScope<'a> {
    pub(super) fn new(session: &'a Session, device: Handle, is_shared: bool) -> Self {
        assert!(session.ledger.has_object(device, "ur_device_handle_t"), "{device:?} is no device");
        Self { session, device, is_shared, owned: Mutex::default() }
    }

    /// An empty scope on `device`, which is this one's or any other that is held.
    pub fn nested(&self, device: Handle) -> ObjectScope<'_> {
        ObjectScope::new(self.session, device, false)
    }

    /// The device that it makes objects on.
    pub fn device(&self) -> Handle {
        self.device
    }

    /// The device's answer to the query named `name`, unless it is unsupported as it may be.
    pub fn says(&self, name: &str) -> Result<Option<u64>, Missing> {
        self.session.number(self.device, name)
    }

    /// The flags that the device answers the query named `name` with.
    pub fn flags(&self, name: &str) -> Result<u32, Missing> {
        Ok(self.says(name)?.unwrap_or(0) as u32)
    }

    /// The device's answer to `query`, if that is true, has a flag, or is above 0.
    pub fn require(&self, query: &str) -> Result<u64, Missing> {
        Err(Missing::Unsupported(match self.says(query)? {
            None if !self.session.knows(query) => {
                format!("{} has no query {query}", self.session.table.release)
            }
            None => format!("the device does not answer {query}"),
            Some(0) => format!("the device says that {query} is 0"),
            Some(value) => return Ok(value),
        }))
    }

    /// Makes `call`.
    ///
    /// # Safety
    ///
    /// The arguments are valid, as UR's specification has it.
    pub unsafe fn call(&self, call: Call) -> Result<Outputs, UrError> {
        let mut storage = Storage::default();
        self.mark();
        // SAFETY: the caller's promise.
        let outputs = unsafe { self.session.library.call_in(&call, &mut storage) };
        self.owned().arguments.push(storage);
        outputs
    }

    /// Makes `call`, and gives the handle or address in its first output, which must not be null.
    ///
    /// # Safety
    ///
    /// As for [`call`](Self::call).
    pub unsafe fn output(&self, call: Call) -> Result<Handle, UrError> {
        let function = call.function.clone();
        // SAFETY: the caller's promise.
        unsafe { self.call(call) }?.handle(0, function)
    }

    /// Makes the object that `call` gives, and has `release` called on it at the end.
    ///
    /// # Safety
    ///
    /// As for [`call`](Self::call), and `release` is the function that gives such an object back.
    pub unsafe fn make(&self, call: Call, release: &'static str) -> Result<Handle, UrError> {
        // SAFETY: the caller's promises.
        unsafe { Ok(self.own(self.output(call)?, release)) }
    }

    /// Takes over one reference to `object`, which `release` gives back.
    ///
    /// # Safety
    ///
    /// The caller holds that reference, and `release` takes such an object alone.
    pub unsafe fn own(&self, object: Handle, release: &'static str) -> Handle {
        let declared = self.session.library.declaration(release);
        let ty = declared.and_then(|(_, function)| function.types.first().cloned());
        // SAFETY: the caller's promise.
        unsafe {
            self.hold(object, Held::Object(ty.unwrap_or_default()), Some(Call::on(release, object)))
        }
    }

    /// Takes `handle` as `held` until the end, when `undo` is called.
    ///
    /// # Safety
    ///
    /// It is what `held` says until then, and `undo` is then a valid call.
    pub unsafe fn hold(&self, handle: Handle, held: Held, undo: Option<Call>) -> Handle {
        self.session.ledger.add(handle, held);
        self.owned().handles.push((handle, undo));
        handle
    }

    /// Gives back `handle` ahead of the end.
    ///
    /// # Safety
    ///
    /// UR allows that now, whatever was made from it or is still using it.
    pub unsafe fn release_early(&self, handle: Handle) -> Result<(), UrError> {
        let at = self.owned().handles.iter().rposition(|(own, _)| *own == handle);
        let entry = self.owned().handles.remove(at.expect("the scope holds the handle"));
        self.give_back(entry)
    }

    /// Releases all that it holds, the last one first, and gives the calls that failed.
    pub fn release(&self) -> Vec<CallError> {
        let Owned { handles, arguments, host } = std::mem::take(&mut *self.owned());
        let failures =
            self.session.failed(handles.into_iter().rev().map(|entry| self.give_back(entry)));
        if !failures.is_empty() {
            self.session.retire(host);
        }
        drop(arguments);
        failures
    }

    /// A context of the device alone.
    pub fn context(&self) -> Result<Handle, UrError> {
        let call =
            call!(urContextCreate { DeviceCount: 1, phDevices: [self.device], phContext: OUT });
        self.create(call, "urContextRelease")
    }

    /// The sub-devices of a split of the kind `way`, which `value` gives the size or domain of.
    pub fn split(&self, way: u32, value: u32) -> Result<Vec<Handle>, UrError> {
        let parts = discovery::split(self.session, self.device, way, value)?;
        // SAFETY: each is new.
        Ok(parts.into_iter().map(|part| unsafe { self.own(part, "urDeviceRelease") }).collect())
    }

    fn give_back(&self, (handle, undo): (Handle, Option<Call>)) -> Result<(), UrError> {
        self.session.ledger.remove(handle);
        // SAFETY: whoever left the call promised that it is valid.
        undo.map_or(Ok(()), |undo| unsafe { self.session.library.call(&undo) }.map(drop))
    }

    /// [`call`](Self::call), for the methods of this module. They pass valid sizes, so only the
    /// objects that they were given are in doubt.
    fn checked(&self, call: Call) -> Result<Outputs, UrError> {
        self.session.check(&call);
        // SAFETY: see above.
        unsafe { self.call(call) }
    }

    /// [`make`](Self::make), likewise.
    fn create(&self, call: Call, release: &'static str) -> Result<Handle, UrError> {
        let function = call.function.clone();
        // SAFETY: the object is new, and each method names the function that releases its kind.
        Ok(unsafe { self.own(self.checked(call)?.handle(0, function)?, release) })
    }

    /// Tells the log if later tests rest on the next step.
    fn mark(&self) {
        if self.is_shared {
            log::record(|| Step::Shared);
        }
    }

    fn owned(&self) -> MutexGuard<'_, Owned> {
        self.owned.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for ObjectScope<'_> {
    fn drop(&mut self) {
        self.release();
    }
}
