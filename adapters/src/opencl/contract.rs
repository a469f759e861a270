//! The `driver` family: `clGetDeviceInfo`, for every parameter that the device's version and
//! extensions oblige it to answer.

use super::device::{ClDevice, MAX_SIZE, Origin};
use super::params::*;
use super::sys::*;
use crate::{CallError, DriverTest, Missing, NativeGetter};
use std::ptr::null_mut;
use ur_conform_expectations::driver::{Contract, Member, MemberKind, Output};

const HANDLES: [Param; 2] = [CL_DEVICE_PLATFORM, CL_DEVICE_PARENT_DEVICE];

/// Calls with no buffer: the name, whether there is a device, the parameter, the size, and
/// whether there is a size pointer.
const MISUSES: [(&str, bool, u32, usize, bool); 5] = [
    ("null_device", false, CL_DEVICE_VENDOR_ID.number, 0, true),
    ("unknown_parameter", true, 0x7fff_ffff, 0, true),
    ("platform_parameter", true, CL_PLATFORM_NAME, 0, true),
    ("size_without_buffer", true, CL_DEVICE_VENDOR_ID.number, 1, true),
    ("no_output", true, CL_DEVICE_VENDOR_ID.number, 0, false),
];

pub(super) const TESTS: &[DriverTest] = &[
    test("cl_device_info_sizes", Contract::ClSizes, || names(PARAMS)),
    test("cl_device_info_reads", Contract::ClReads, || names(PARAMS)),
    test("cl_device_info_short_buffers", Contract::ClShortBuffers, || names(PARAMS)),
    test("cl_device_info_arguments", Contract::ClArguments, || MISUSES.map(|it| it.0).into()),
    test("cl_device_info_handles", Contract::ClHandles, || names(&HANDLES)),
];

const fn test(
    name: &'static str,
    contract: Contract,
    parts: fn() -> Vec<&'static str>,
) -> DriverTest {
    DriverTest { name, contract, parts, status: |code| Status(code.0 as i32).to_string() }
}

fn names(params: &[Param]) -> Vec<&'static str> {
    params.iter().map(|param| param.name).collect()
}

/// The getter of one part of `test`, or none if the device need not answer it.
pub(super) fn getter(
    device: &ClDevice,
    test: &DriverTest,
    part: usize,
) -> Result<Option<NativeGetter>, Missing> {
    let (get, id) = (device.api.clGetDeviceInfo, device.id);
    if test.contract == Contract::ClArguments {
        let (name, has_device, number, size, has_pointer) = MISUSES[part];
        let id = if has_device { id } else { DeviceId(0) };
        // SAFETY: the device is live or null, and no buffer is lent.
        let function = Box::new(move |_, _, size_ret| unsafe {
            get(id, number, size, null_mut(), if has_pointer { size_ret } else { null_mut() }).0
                as u32
        });
        let output =
            Output { call: "clGetDeviceInfo".into(), name: name.into(), ..Output::default() };
        return Ok(Some(NativeGetter { output, refusals: &[], function }));
    }

    let param = if test.contract == Contract::ClHandles { HANDLES[part] } else { PARAMS[part] };
    let blocked = |code| {
        let (query, cause) = match device.version() {
            Err(_) => ("VERSION", CL_DEVICE_VERSION),
            Ok(_) => ("EXTENSIONS", CL_DEVICE_EXTENSIONS),
        };
        Missing::Blocked { query: query.into(), error: CallError::new(cause.source, code).into() }
    };
    if !device.offers(param).map_err(blocked)? {
        return Ok(None);
    }
    let whole = |kind| Some(Member { path: String::new(), offset: 0, size: None, kind });
    let member = match param.shape {
        _ if test.contract == Contract::ClHandles => whole(origin(device, param)?),
        _ if [CL_DEVICE_LUID_KHR, CL_DEVICE_NODE_MASK_KHR].contains(&param) => {
            whole(MemberKind::Plain).filter(|_| device.has_luid() == Ok(true))
        }
        Shape::Named { name: offset, .. } => {
            whole(MemberKind::Name).map(|it| Member { offset, size: Some(NAME_SIZE), ..it })
        }
        Shape::Bool => whole(MemberKind::Bool),
        Shape::Text => whole(MemberKind::Text),
        _ => whole(MemberKind::Plain),
    };
    let output = Output {
        call: param.source.into(),
        name: param.name.into(),
        stride: param.shape.unit(),
        is_array: matches!(param.shape, Shape::Text | Shape::Sizes | Shape::Named { .. }),
        limit: MAX_SIZE,
        members: Vec::from_iter(member),
        obligation: match param.needs {
            Needs::Version(major, minor) => format!("of version {major}.{minor} or later"),
            Needs::Extension(name) => format!("that lists {name}"),
            Needs::Either(major, minor, name) => {
                format!("of version {major}.{minor} or later, or with {name},")
            }
        },
        may_refuse: device.may_refuse(param),
        is_newer: false,
    };
    // SAFETY: the device is live, and the caller of the getter lends the pointers.
    let function = Box::new(move |size, value: *mut u8, size_ret| unsafe {
        get(id, param.number, size, value.cast(), size_ret).0 as u32
    });
    Ok(Some(NativeGetter { output, refusals: &[], function }))
}

/// The platform or the parent that the device came from.
fn origin(device: &ClDevice, param: Param) -> Result<MemberKind, Missing> {
    let handle = match (device.origin, param == CL_DEVICE_PLATFORM) {
        (Origin::Listed(platform), true) => platform.0,
        (Origin::Listed(_), false) => 0,
        (Origin::Split(parent), false) => parent.0,
        (Origin::Split(parent), true) => {
            let parent = ClDevice::new(device.api, parent, Origin::Adopted, device.release);
            parent
                .size(param)
                .map_err(|code| Missing::Failed(CallError::new(param.source, code).into()))?
        }
        (Origin::Adopted, _) => return Ok(MemberKind::Plain),
    };
    Ok(MemberKind::Handle(handle as u64))
}
