//! Guarded calls of `clGetDeviceInfo`, for the `driver` family.

use super::device::{Device, MAX_SIZE};
use super::params::{Needs, PARAMS, Param};
use super::sys::Status;
use crate::guard::Guarded;
use std::fmt::Display;
use std::ptr::null_mut;
use ur_conform_expectations::{Breach, Check, Severity};

/// What the size pointer holds before a call.
pub(super) const UNWRITTEN: usize = usize::MAX - 0x5a;

/// One test's calls on one device, and what they have shown.
pub(super) struct Trial<'a> {
    pub device: &'a Device,
    pub buffer: Guarded,
    pub breaches: Vec<Breach>,
}

impl Trial<'_> {
    /// The parameters that the device must answer.
    pub(super) fn params(&self) -> Vec<Param> {
        PARAMS.iter().copied().filter(|param| self.device.offers(*param) == Ok(true)).collect()
    }

    /// Those that give a size which can be read. The test of sizes reports the rest.
    pub(super) fn sized(&self) -> Vec<(Param, usize)> {
        let sized = |param| Some((param, self.ask(param).ok().filter(|size| *size <= MAX_SIZE)?));
        self.params().into_iter().filter_map(sized).collect()
    }

    pub(super) fn ask(&self, param: Param) -> Result<usize, Status> {
        let Device { api, id, .. } = self.device;
        let mut size = UNWRITTEN;
        // SAFETY: the device is live, and no buffer is lent.
        unsafe { (api.clGetDeviceInfo)(*id, param.number, 0, null_mut(), &mut size) }.ok()?;
        Ok(size)
    }

    /// Reads into `room` guarded bytes, and reports an overrun. Gives the status and the size told.
    pub(super) fn read(
        &mut self,
        param: Param,
        room: usize,
        fill: u8,
        pointer: bool,
    ) -> (Status, usize) {
        let Device { api, id, .. } = self.device;
        let mut told = UNWRITTEN;
        let size_ret = if pointer { &raw mut told } else { null_mut() };
        let value = self.buffer.lend(room, fill).cast();
        // SAFETY: the device is live, and `value` has `room` bytes with guards around them.
        let status = unsafe { (api.clGetDeviceInfo)(*id, param.number, room, value, size_ret) };
        if let Some(overrun) = self.buffer.overrun() {
            let (before, after) = (overrun.before, overrun.after);
            let detail = format!("{before} bytes before and {after} after a buffer of {room}");
            let expected = "no write outside the buffer";
            self.note(breach(Check::Bounds, param, expected, "overrun").because(detail));
        }
        (status, told)
    }

    pub(super) fn fail(
        &mut self,
        check: Check,
        param: Param,
        expected: impl Display,
        got: impl Display,
    ) {
        self.note(breach(check, param, expected, got));
    }

    /// The same for a fault that no clause makes certain.
    pub(super) fn warn(
        &mut self,
        check: Check,
        param: Param,
        expected: impl Display,
        got: impl Display,
    ) {
        self.note(
            Breach { clause: None, ..breach(check, param, expected, got) }.at(Severity::Warning),
        );
    }

    /// Keeps the first breach of each kind, since one fault shows in several calls.
    pub(super) fn note(&mut self, breach: Breach) {
        if !self.breaches.iter().any(|old| (old.check, &old.got) == (breach.check, &breach.got)) {
            self.breaches.push(breach);
        }
    }
}

fn breach(check: Check, param: Param, expected: impl Display, got: impl Display) -> Breach {
    Breach::error(check, param.source, expected, format!("{}:{got}", param.name))
        .citing(clause(check, param))
}

/// What the specification says of `param`, for each check.
fn clause(check: Check, param: Param) -> String {
    let name = param.name;
    let statement = match (check, param.needs) {
        (Check::Supported, Needs::Version(major, minor)) => {
            format!("a device of version {major}.{minor} or later answers {name}")
        }
        (Check::Supported, Needs::Extension(extension)) => {
            format!("a device that lists {extension} answers {name}")
        }
        (Check::Supported, Needs::Either(major, minor, extension)) => {
            format!(
                "a device of version {major}.{minor} or later, or with {extension}, answers {name}"
            )
        }
        (Check::ShortBuffer, _) => {
            "it returns CL_INVALID_VALUE when param_value_size is less than the answer".into()
        }
        (Check::Bounds, _) => "param_value has only param_value_size bytes".into(),
        (Check::Read | Check::Written, _) => {
            "it writes the answer to param_value, and its size to param_value_size_ret".into()
        }
        (Check::Handle, _) => format!("{name} is the object that the device came from"),
        _ => format!("{name} has the type and form that the table of device queries gives it"),
    };
    format!("OpenCL, clGetDeviceInfo: {statement}")
}
