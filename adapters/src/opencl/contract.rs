//! The `driver` family: `clGetDeviceInfo` held to its own specification, for every parameter that
//! the device's version and extensions oblige it to answer.
//!
//! A finding's `got` is the parameter and the wrong answer, such as `CL_DEVICE_TYPE:4`, so that
//! exempting one parameter's fault hides no other's.

use super::device::{Device, MAX_SIZE, Origin};
use super::params::*;
use super::sys::*;
use super::trial::{Trial, UNWRITTEN};
use crate::guard::Guarded;
use crate::{CallError, Experiment, Outcome};
use std::ptr::null_mut;
use ur_conform_expectations::{Breach, Check, Severity};

/// Two fills, since a write of the fill itself cannot be seen.
const FILLS: [u8; 2] = [0xa5, 0x5a];
/// How much larger than the answer the larger buffer is.
const SPARE: usize = 64;

struct Test {
    experiment: Experiment,
    checks: &'static [Check],
    run: fn(&mut Trial<'_>),
}

const fn driver(name: &'static str, statement: &'static str) -> Experiment {
    Experiment { name, family: "driver", statement, inputs: &[], needs: &[] }
}

static TESTS: [Test; 5] = [
    Test {
        experiment: driver(
            "cl_device_info_sizes",
            "Each parameter that the device must answer has the size of its type",
        ),
        checks: &[Check::Supported, Check::Size],
        run: sizes,
    },
    Test {
        experiment: driver(
            "cl_device_info_reads",
            "A read gives the size that was told, fills that many bytes, and changes no other",
        ),
        checks: &[Check::Read, Check::Bounds, Check::Written, Check::String, Check::Domain],
        run: reads,
    },
    Test {
        experiment: driver(
            "cl_device_info_short_buffers",
            "Too small a buffer gives CL_INVALID_VALUE, and is not overrun",
        ),
        checks: &[Check::ShortBuffer, Check::Bounds],
        run: short_buffers,
    },
    Test {
        experiment: driver(
            "cl_device_info_arguments",
            "A null device and an unknown parameter are refused, and null outputs are ignored",
        ),
        checks: &[Check::Arguments],
        run: arguments,
    },
    Test {
        experiment: driver(
            "cl_device_info_handles",
            "The device names the platform that listed it, and the device that it was split from",
        ),
        checks: &[Check::Handle],
        run: handles,
    },
];

pub(super) fn experiments() -> Vec<&'static Experiment> {
    TESTS.iter().map(|test| &test.experiment).collect()
}

pub(super) fn run(device: &Device, experiment: &Experiment) -> Outcome {
    let Some(test) = TESTS.iter().find(|test| test.experiment.name == experiment.name) else {
        return Outcome::Unsupported(format!("OpenCL has no test {}", experiment.name));
    };
    let mut trial = Trial { device, buffer: Guarded::default(), breaches: Vec::new() };
    (test.run)(&mut trial);
    match unreadable(device) {
        // Some parameters went unasked, so finding nothing proves nothing.
        Some((query, error)) if trial.breaches.is_empty() => {
            Outcome::Blocked { query: query.into(), error }
        }
        _ => Outcome::Ran(test.checks.to_vec(), trial.breaches),
    }
}

/// The query, if any, without which nobody knows what the device must answer.
fn unreadable(device: &Device) -> Option<(&'static str, CallError)> {
    let failed = |query, param: Param, code| (query, CallError::new(param.source, code));
    let version = device.version().err().map(|code| failed("VERSION", CL_DEVICE_VERSION, code));
    version.or_else(|| {
        device.has("").err().map(|code| failed("EXTENSIONS", CL_DEVICE_EXTENSIONS, code))
    })
}

fn sizes(trial: &mut Trial<'_>) {
    for param in trial.params() {
        match trial.ask(param) {
            Err(CL_INVALID_VALUE) if trial.device.may_refuse(param) => {
                trial.warn(Check::Supported, param, CL_SUCCESS, CL_INVALID_VALUE);
            }
            Err(status) => trial.fail(Check::Supported, param, CL_SUCCESS, status),
            Ok(UNWRITTEN) => trial.fail(Check::Size, param, "a size", "unwritten"),
            Ok(size) if size > MAX_SIZE => {
                trial.fail(Check::Size, param, format!("at most {MAX_SIZE} bytes"), size);
            }
            Ok(size) if param.shape.allows(size) => {}
            Ok(size) => {
                let expected = match param.shape {
                    Shape::Text => "room for a NUL".into(),
                    Shape::Sizes | Shape::Named { .. } => {
                        format!("a multiple of {} bytes", param.shape.unit())
                    }
                    shape => format!("{} bytes", shape.unit()),
                };
                trial.fail(Check::Size, param, expected, size);
            }
        }
    }
}

fn reads(trial: &mut Trial<'_>) {
    let mut padded = Vec::new();
    for (param, size) in trial.sized() {
        // The buffer's size, and whether there is a size pointer. No buffer is empty.
        let exact = size.max(1);
        let calls = [(exact, true), (exact, false), (size + SPARE, true), (size + SPARE, false)];
        let mut copies = Vec::new();
        for ((room, pointer), fill) in calls.into_iter().zip(FILLS.into_iter().cycle()) {
            let (status, told) = trial.read(param, room, fill, pointer);
            if status != CL_SUCCESS {
                trial.fail(Check::Read, param, CL_SUCCESS, status);
                continue;
            }
            if pointer && told == UNWRITTEN {
                trial.fail(Check::Read, param, format!("a size of {size}"), "unwritten");
            } else if pointer && told != size {
                trial.fail(Check::Read, param, format!("a size of {size}"), told);
            }
            let (answer, spare) = trial.buffer.bytes().split_at(size);
            copies.push((fill, answer.to_vec()));
            if spare.iter().any(|byte| *byte != fill) && !padded.contains(&param.name) {
                padded.push(param.name);
            }
        }
        let undefined = [CL_DEVICE_LUID_KHR, CL_DEVICE_NODE_MASK_KHR].contains(&param)
            && trial.device.has_luid() != Ok(true);
        if copies.len() == calls.len() && !undefined {
            contents(trial, param, &copies);
        }
    }
    // One finding for all, since it is a driver's habit and harms no caller.
    if !padded.is_empty() {
        let expected = "a larger buffer's spare bytes unchanged";
        let changed = Breach::error(Check::Bounds, "clGetDeviceInfo", expected, "spare_bytes");
        trial.note(changed.at(Severity::Warning).because(padded.join(", ")));
    }
}

/// Judges what the reads left in buffers of different fills.
fn contents(trial: &mut Trial<'_>, param: Param, copies: &[(u8, Vec<u8>)]) {
    let answer = &copies[0].1;
    if let Shape::Named { size, name } = param.shape {
        // What follows a name's NUL is padding, so these are not asked to write every byte.
        if answer.chunks_exact(size).any(|record| !record[name..][..NAME_SIZE].contains(&0)) {
            trial.fail(Check::String, param, "a NUL in each name", "unterminated");
        }
        return;
    }
    let untouched = |at: &usize| copies.iter().all(|(fill, bytes)| bytes[*at] == *fill);
    let unwritten = (0..answer.len()).filter(untouched).count();
    let ends_before_a_gap =
        (0..answer.len()).take_while(|at| !untouched(at)).any(|at| answer[at] == 0);
    let flag = <[u8; 4]>::try_from(&answer[..]).map(u32::from_ne_bytes);
    match (param.shape, flag) {
        // No caller reads past the NUL.
        (Shape::Text, _) if unwritten > 0 && ends_before_a_gap => {
            trial.warn(Check::Written, param, "no unwritten byte", unwritten);
        }
        _ if unwritten > 0 => trial.fail(Check::Written, param, "no unwritten byte", unwritten),
        (Shape::Text, _) if answer.last().is_some_and(|last| *last != 0) => {
            trial.fail(Check::String, param, "a NUL at the end", "unterminated");
        }
        // Without it nobody knows which parameters the device must answer.
        _ if param == CL_DEVICE_VERSION && trial.device.version().is_err() => {
            trial.fail(Check::String, param, "`OpenCL MAJOR.MINOR` at the start", "malformed");
        }
        (Shape::Bool, Ok(flag @ 2..)) => trial.fail(Check::Domain, param, "0 or 1", flag),
        _ => {}
    }
}

fn short_buffers(trial: &mut Trial<'_>) {
    for (param, size) in trial.sized().into_iter().filter(|(_, size)| *size > 0) {
        for (room, fill) in [(size - 1, FILLS[0]), (size / 2, FILLS[1]), (0, FILLS[0])] {
            let (status, _) = trial.read(param, room, fill, true);
            if status != CL_INVALID_VALUE {
                let expected = format!("{CL_INVALID_VALUE} for {room} of {size} bytes");
                trial.fail(Check::ShortBuffer, param, expected, status);
            }
        }
    }
}

fn arguments(trial: &mut Trial<'_>) {
    let (get, id) = (trial.device.api.clGetDeviceInfo, trial.device.id);
    let mut expect = |case, id, number, size, pointer: bool, expected| {
        let mut told = 0;
        let size_ret = if pointer { &raw mut told } else { null_mut() };
        // SAFETY: the device is live or null, and no buffer is lent.
        let status = unsafe { get(id, number, size, null_mut(), size_ret) };
        if status != expected {
            let got = format!("{case}:{status}");
            let statement = match expected {
                CL_INVALID_DEVICE => "it returns CL_INVALID_DEVICE when the device is not valid",
                CL_INVALID_VALUE => {
                    "it returns CL_INVALID_VALUE for a parameter that it does not have"
                }
                _ => "a null param_value or param_value_size_ret is ignored",
            };
            let breach = Breach::error(Check::Arguments, "clGetDeviceInfo", expected, got);
            trial.note(breach.citing(format!("OpenCL, clGetDeviceInfo: {statement}")));
        }
    };
    let known = CL_DEVICE_VENDOR_ID.number;
    expect("null_device", DeviceId(0), known, 0, true, CL_INVALID_DEVICE);
    expect("unknown_parameter", id, 0x7fff_ffff, 0, true, CL_INVALID_VALUE);
    expect("platform_parameter", id, CL_PLATFORM_NAME, 0, true, CL_INVALID_VALUE);
    // Unlike UR, OpenCL ignores a null output, and the size that goes with it.
    expect("size_without_buffer", id, known, 1, true, CL_SUCCESS);
    expect("no_output", id, known, 0, false, CL_SUCCESS);
}

fn handles(trial: &mut Trial<'_>) {
    let device = trial.device;
    let (platform, parent) = match device.origin {
        Origin::Listed(platform) => (Ok(platform.0), DeviceId(0)),
        Origin::Split(parent) => {
            let owner = Device::new(device.api, parent, Origin::Adopted, device.release);
            (owner.size(CL_DEVICE_PLATFORM), parent)
        }
        Origin::Adopted => return,
    };
    let cases = [
        (CL_DEVICE_PLATFORM, platform, "the device's platform"),
        (CL_DEVICE_PARENT_DEVICE, Ok(parent.0), if parent.0 == 0 { "null" } else { "its parent" }),
    ];
    for (param, right, expected) in cases {
        if device.offers(param) != Ok(true) {
            continue;
        }
        match (right, device.size(param)) {
            (Err(code), _) | (_, Err(code)) => trial.fail(Check::Handle, param, expected, code),
            (Ok(right), Ok(got)) if got == right => {}
            (_, Ok(0)) => trial.fail(Check::Handle, param, expected, "null"),
            _ => trial.fail(Check::Handle, param, expected, "other"),
        }
    }
}
