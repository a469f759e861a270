//! Making and using UR's objects on one device, for fixtures and tests alike.
//!
//! The safe methods check each handle and range against what the suite holds, and panic on a
//! stranger, which is a bug in the test. Any other call goes through [`ObjectScope::call`].

mod bindless;
mod commands;
mod host;
mod launch;
mod location;
mod memory;
mod programs;

pub use bindless::BindlessEnd;
pub(super) use host::Pages;
pub use launch::{Arg, Range};
pub use location::{Location, UNTOUCHED};
pub use memory::{Usm, image_desc};
pub(super) use programs::{BINARY_ROOM, LARGEST_BINARY};

use super::api::{Outputs, Prepared, Storage};
use super::discovery;
use super::ledger::Held;
use super::session::Session;
use crate::log::{self, Argument, Call, Name, OUT, Step};
use crate::{FailedCall, Handle, Missing, Target, call};
use std::sync::{Mutex, MutexGuard, PoisonError};
use ur_conform_expectations::{QueryName, Table};

/// Each type of object that a call can make, and the function that gives one back.
const RELEASES: &[(&str, &str)] = &[
    ("ur_context_handle_t", "urContextRelease"),
    ("ur_device_handle_t", "urDeviceRelease"),
    ("ur_event_handle_t", "urEventRelease"),
    ("ur_exp_command_buffer_handle_t", "urCommandBufferReleaseExp"),
    ("ur_exp_executable_graph_handle_t", "urGraphExecutableGraphDestroyExp"),
    ("ur_exp_graph_handle_t", "urGraphDestroyExp"),
    ("ur_kernel_handle_t", "urKernelRelease"),
    ("ur_mem_handle_t", "urMemRelease"),
    ("ur_physical_mem_handle_t", "urPhysicalMemRelease"),
    ("ur_program_handle_t", "urProgramRelease"),
    ("ur_queue_handle_t", "urQueueRelease"),
    ("ur_sampler_handle_t", "urSamplerRelease"),
    ("ur_usm_pool_handle_t", "urUSMPoolRelease"),
];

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
    /// in a C function's frame. A test that looks for that fault makes a strict call.
    arguments: Vec<Storage>,
    host: Vec<Pages>,
    latest_function: Name,
    uses_new_threads: bool,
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

    /// The target of a query about `object` on this device, such as a kernel's work-group size.
    pub fn on_device(&self, object: Handle) -> Target {
        Target([object.0, self.device.0, 0])
    }

    /// The device's answer to `query`, unless it is unsupported as it may be.
    pub fn says(&self, query: QueryName) -> Result<Option<u64>, Missing> {
        self.session.number(self.device, query)
    }

    /// The flags that the device answers `query` with.
    pub fn flags(&self, query: QueryName) -> Result<u32, Missing> {
        Ok(self.says(query)?.unwrap_or(0) as u32)
    }

    /// The device's answer to `query`, if that is true, has a flag, or is above 0.
    pub fn require(&self, query: QueryName) -> Result<u64, Missing> {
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
    pub unsafe fn call(&self, call: Call) -> Result<Outputs, FailedCall> {
        // SAFETY: the caller's promise.
        unsafe { self.invoke(self.session.library.prepare(&self.in_mode(call))?) }
    }

    /// Makes `call` as `table` declares its function, though no release may do so.
    ///
    /// # Safety
    ///
    /// As for [`call`](Self::call), and the library was built with that declaration.
    pub unsafe fn call_as(&self, table: &Table, call: &Call) -> Result<Outputs, FailedCall> {
        let declared = table.function(&call.function).map(|function| (table, function));
        // SAFETY: the caller's promise.
        unsafe { self.invoke(self.session.library.prepare_as(call, declared)?) }
    }

    /// The handle or address that `call` writes to its first output. Nothing releases it.
    ///
    /// # Safety
    ///
    /// As for [`call`](Self::call).
    pub unsafe fn output(&self, call: Call) -> Result<Handle, FailedCall> {
        // SAFETY: the caller's promise.
        unsafe { self.call(call) }?.handle(0)
    }

    /// Makes the object that `call` writes to its first output, and releases it at the end.
    ///
    /// # Safety
    ///
    /// As for [`call`](Self::call).
    pub unsafe fn make(&self, call: Call) -> Result<Handle, FailedCall> {
        // SAFETY: the caller's promise, and the object is new.
        unsafe { Ok(self.own(self.output(call.clone())?, self.made_by(&call))) }
    }

    /// Takes over one reference to `object`, whose C type is `ty`.
    ///
    /// # Safety
    ///
    /// The caller holds that reference.
    pub unsafe fn own(&self, object: Handle, ty: &str) -> Handle {
        let (ty, release) = RELEASES
            .iter()
            .find(|(own, _)| *own == ty)
            .expect("the suite can release no such object");
        // SAFETY: the caller's promise.
        unsafe { self.hold(object, Held::Object(ty), Some(Call::on(release, object))) }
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
    pub unsafe fn release_early(&self, handle: Handle) -> Result<(), FailedCall> {
        // Threads share a scope, so one lock covers both steps.
        let mut owned = self.owned();
        let at = owned.handles.iter().rposition(|(own, _)| *own == handle);
        let entry = owned.handles.remove(at.expect("the scope holds the handle"));
        drop(owned);
        self.give_back(entry)
    }

    /// Releases all that it holds, the last one first, and gives the calls that failed.
    pub fn release(&self) -> Vec<FailedCall> {
        let Owned { handles, arguments, host, uses_new_threads, .. } =
            std::mem::take(&mut *self.owned());
        self.owned().uses_new_threads = uses_new_threads;
        let failures =
            self.session.failed(handles.into_iter().rev().map(|entry| self.give_back(entry)));
        if !failures.is_empty() {
            self.session.retire(host);
        }
        drop(arguments);
        failures
    }

    /// The function of the latest call that was made through it.
    pub fn latest_function(&self) -> Name {
        self.owned().latest_function.clone()
    }

    /// A context of `devices`, which are of one platform.
    pub fn context(&self, devices: &[Handle]) -> Result<Handle, FailedCall> {
        self.create(call!(urContextCreate {
            DeviceCount: devices.len(),
            phDevices: devices.to_vec(),
            phContext: OUT
        }))
    }

    /// The sub-devices of a split of the kind `way`, which `value` gives the size or domain of.
    pub fn split(&self, way: u32, value: u32) -> Result<Vec<Handle>, FailedCall> {
        let parts = discovery::split(self.session, self.device, way, value)?;
        // SAFETY: each is new.
        Ok(parts.into_iter().map(|part| unsafe { self.own(part, "ur_device_handle_t") }).collect())
    }

    fn give_back(&self, (handle, undo): (Handle, Option<Call>)) -> Result<(), FailedCall> {
        self.session.ledger.remove(handle);
        undo.iter().for_each(|undo| self.owned().latest_function = undo.function.clone());
        undo.map_or(Ok(()), |undo| {
            // SAFETY: whoever left the call promised that it is valid.
            self.on_a_thread(|| unsafe { self.session.library.call(&undo) }).map(drop)
        })
    }

    /// Has each later call be the only one of a new thread, which this one waits for.
    pub fn call_from_new_threads(&self) {
        self.owned().uses_new_threads = true;
    }

    /// Makes `call` on this thread, or on a new one if [that is wanted](Self::call_from_new_threads).
    pub fn on_a_thread<T: Send>(&self, call: impl FnOnce() -> T + Send) -> T {
        if !self.owned().uses_new_threads {
            return call();
        }
        std::thread::scope(|scope| scope.spawn(call).join().expect("a panic ends the worker"))
    }

    /// # Safety
    ///
    /// The arguments are valid, as UR's specification has it.
    unsafe fn invoke(&self, call: Prepared<'_>) -> Result<Outputs, FailedCall> {
        super::surroundings::spare_huge_blocks(&call.call.arguments);
        self.mark();
        // SAFETY: the caller's promise.
        let result = self.on_a_thread(|| unsafe { call.invoke() });
        let mut owned = self.owned();
        owned.arguments.push(call.storage);
        let (Ok(Outputs { function, .. }) | Err(FailedCall { function, .. })) = &result;
        owned.latest_function = function.clone();
        result
    }

    /// `call`, which is strict in strict mode. What the tests share is always made leniently.
    fn in_mode(&self, call: Call) -> Call {
        let is_strict = !self.is_shared && self.session.is_strict_with(&call.function);
        if is_strict { call.strict() } else { call }
    }

    /// Makes a call for one of this module's safe methods.
    fn checked(&self, call: Call) -> Result<Outputs, FailedCall> {
        // SAFETY: these methods pass valid sizes, and every object and address is checked.
        unsafe { self.invoke(self.session.prepare_checked(&self.in_mode(call))?) }
    }

    /// Makes an object for one of this module's safe methods.
    fn create(&self, call: Call) -> Result<Handle, FailedCall> {
        let object = self.checked(call.clone())?.handle(0)?;
        // SAFETY: the object is new.
        Ok(unsafe { self.own(object, self.made_by(&call)) })
    }

    /// The C type of the first output of `call`, which has been made.
    fn made_by(&self, call: &Call) -> &str {
        let (_, function) = self.session.library.declaration(&call.function).expect("it was made");
        let is_output =
            |(at, name): (usize, &String)| matches!(call.argument(at, name), Argument::Output(..));
        let output = function.parameters.iter().enumerate().position(is_output);
        function.types[output.expect("the call has an output")].trim_end_matches([' ', '*'])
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
        // After a panic the driver is left alone, so that no crash of its own hides ours.
        if std::thread::panicking() {
            self.keep_host_memory();
        } else {
            self.release();
        }
    }
}

#[cfg(test)]
mod tests {
    use ur_conform_expectations::{Release, Table};

    #[test]
    fn each_release_function_takes_its_type() {
        let table = Table::builtin(Release::LATEST);
        for (ty, release) in super::RELEASES {
            assert_eq!(table.function(release).unwrap().types, [*ty]);
        }
    }
}
