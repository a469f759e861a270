//! Making UR's objects on one device, for fixtures and claims alike.
//!
//! Every handle that a method here takes is a live one from a [`Maker`] of the same device that
//! outlives the one which is called. The `unsafe` blocks rest on that.

mod commands;
mod memory;
mod programs;

pub(super) use commands::Range;
pub(super) use memory::{Usm, image_desc};

use super::api::{Fault, Library};
use super::session::Session;
use crate::{CallError, Handle, Missing};
use std::cell::RefCell;
use std::ptr::null;

/// The size of a buffer or allocation of which only the existence matters.
pub(super) const SMALL: usize = 12 << 10;

type Undo = Box<dyn FnOnce(&Library) -> Result<(), Fault>>;

/// Makes objects. Dropping it releases those that are left.
pub(super) struct Maker<'a> {
    pub session: &'a Session,
    pub library: &'a Library,
    pub device: Handle,
    undo: RefCell<Vec<Undo>>,
}

impl<'a> Maker<'a> {
    pub fn new(session: &'a Session, device: Handle) -> Self {
        Self { session, library: &session.library, device, undo: RefCell::default() }
    }

    /// The device's answer to the query named `name`, unless it is unsupported as it may be.
    pub fn says(&self, name: &str) -> Result<Option<u64>, Missing> {
        self.session.number(self.device, name)
    }

    /// The flags that the device answers the query named `name` with.
    pub fn flags(&self, name: &str) -> Result<u32, Missing> {
        Ok(self.says(name)?.unwrap_or(0) as u32)
    }

    /// Releases all that was made, the last one first, and gives the calls that failed.
    pub fn release(&self) -> Vec<CallError> {
        self.session.failed(self.undo.take().into_iter().rev().map(|undo| undo(self.library)))
    }

    /// Has `undo` run at the release, before all that was deferred earlier.
    pub fn defer(&self, undo: impl FnOnce(&Library) -> Result<(), Fault> + 'static) {
        self.undo.borrow_mut().push(Box::new(undo));
    }

    /// Has `function`, which takes a handle alone, called on `handle` at the release.
    pub fn finally(&self, function: &'static str, handle: Handle) -> Handle {
        // SAFETY: the object is live until this call, or a later one, releases it.
        self.defer(move |library| unsafe { library.apply(function, handle) });
        handle
    }

    pub fn context(&self) -> Result<Handle, Fault> {
        // SAFETY: the list is of one live device.
        let context = output("urContextCreate", |out| unsafe {
            self.library.urContextCreate(1, &self.device, null(), out)
        })?;
        Ok(self.finally("urContextRelease", context))
    }
}

/// The handle that `call` of `function` writes, which must not be null.
pub(super) fn output(
    function: &'static str,
    call: impl FnOnce(&mut Handle) -> Result<(), Fault>,
) -> Result<Handle, Fault> {
    let mut handle = Handle::NULL;
    call(&mut handle)?;
    (handle != Handle::NULL).then_some(handle).ok_or(Fault::Gave(function, "NULL_HANDLE"))
}

impl Drop for Maker<'_> {
    fn drop(&mut self) {
        self.release();
    }
}
