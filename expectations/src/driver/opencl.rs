//! What `clGetDeviceInfo` must do.
//!
//! A finding's `got` is the parameter and the wrong answer, such as `CL_DEVICE_TYPE:4`, so that
//! exempting one parameter's fault hides no other's.

use super::{Anomaly, Buffer, Contract, MemberKind, Output, number};
use crate::{Check, Severity, Violation};
use std::fmt::Display;

const SUCCESS: &str = "CL_SUCCESS";
const INVALID_VALUE: &str = "CL_INVALID_VALUE";

/// The major and minor version in a `CL_DEVICE_VERSION`: `OpenCL 3.0 NEO` gives 3 and 0.
pub fn version(text: &str) -> Option<(u32, u32)> {
    let (major, minor) =
        text.strip_prefix("OpenCL ")?.split([' ', '\0']).next()?.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

pub(super) fn judge(
    contract: Contract,
    output: &Output,
    anomaly: Anomaly<'_>,
) -> Option<Violation> {
    let Output { name, stride, limit, .. } = output;
    let warning = |check, expected: &dyn Display, got: &dyn Display| {
        Violation::error(check, &output.call, expected, format!("{name}:{got}"))
            .at(Severity::Warning)
    };
    let error = |check, expected: &dyn Display, got: &dyn Display| {
        let clause = format!("OpenCL, clGetDeviceInfo: {}", clause(check, output));
        warning(check, expected, got).at(Severity::Error).citing(clause)
    };
    let shown = |size: Option<usize>| size.map_or("unwritten".into(), |size| size.to_string());
    Some(match anomaly {
        Anomaly::Returned(_, status, _) if contract == Contract::ClArguments => {
            let (expected, _) = misuse(name);
            (status != expected).then(|| error(Check::Arguments, &expected, &status))?
        }
        Anomaly::Returned(Buffer::Short(room), status, size) => {
            let expected = format!("{INVALID_VALUE} for {room} of {size} bytes");
            let is_wrong = room < size && status != INVALID_VALUE;
            is_wrong.then(|| error(Check::ShortBuffer, &expected, &status))?
        }
        Anomaly::Returned(_, SUCCESS, _) => return None,
        Anomaly::Returned(_, status, _) if contract == Contract::ClHandles => {
            error(Check::Handle, &SUCCESS, &status)
        }
        Anomaly::Returned(Buffer::None, INVALID_VALUE, _) if output.may_refuse => {
            warning(Check::Supported, &SUCCESS, &INVALID_VALUE)
        }
        Anomaly::Returned(Buffer::None, status, _) => error(Check::Supported, &SUCCESS, &status),
        Anomaly::Returned(_, status, _) => error(Check::Read, &SUCCESS, &status),
        Anomaly::Size(size) => {
            let expected = match size {
                None => "a size".into(),
                Some(size) if size > *limit => format!("at most {limit} bytes"),
                Some(0) if output.is_array => "room for a NUL".into(),
                _ if output.is_array => format!("a multiple of {stride} bytes"),
                _ => format!("{stride} bytes"),
            };
            error(Check::Size, &expected, &shown(size))
        }
        Anomaly::Told(Buffer::Exact | Buffer::Larger, told, size) if told != Some(size) => {
            error(Check::Read, &format!("a size of {size}"), &shown(told))
        }
        Anomaly::Overrun(before, after) => {
            error(Check::Bounds, &"no write outside the buffer", &"overrun")
                .because(format!("{before} bytes before the buffer and {after} after it"))
        }
        // One finding for all parameters, since it is a driver's habit and harms no caller.
        Anomaly::Spare(_) => {
            let expected = "a larger buffer's spare bytes unchanged";
            let violation =
                Violation::error(Check::Bounds, "clGetDeviceInfo", expected, "spare_bytes");
            violation.at(Severity::Warning).because(name)
        }
        Anomaly::Unwritten(member, count, written) => match member.kind {
            MemberKind::Name => error(Check::String, &"a NUL in each name", &"unterminated"),
            // No caller reads past the NUL.
            MemberKind::Text if written.contains(&0) => {
                warning(Check::Written, &"no unwritten byte", &count)
            }
            _ => error(Check::Written, &"no unwritten byte", &count),
        },
        Anomaly::Value(member, bytes) => match (&member.kind, number(bytes)) {
            (MemberKind::Text | MemberKind::Name, _) if bytes.last() > Some(&0) => {
                error(Check::String, &"a NUL at the end", &"unterminated")
            }
            // Without it nobody knows which parameters the device must answer.
            _ if name == "CL_DEVICE_VERSION"
                && version(&String::from_utf8_lossy(bytes)).is_none() =>
            {
                error(Check::String, &"`OpenCL MAJOR.MINOR` at the start", &"malformed")
            }
            (MemberKind::Bool, flag @ 2..) if bytes.len() == *stride => {
                error(Check::Domain, &"0 or 1", &flag)
            }
            (&MemberKind::Handle(right), got) if got != right => {
                let expected = if right == 0 { "null" } else { "the object that it came from" };
                error(Check::Handle, &expected, &if got == 0 { "null" } else { "other" })
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// The status that the bad call named `case` gives, and why.
fn misuse(case: &str) -> (&'static str, &'static str) {
    match case {
        "null_device" => ("CL_INVALID_DEVICE", "it refuses a device that is not valid"),
        "unknown_parameter" | "platform_parameter" => {
            (INVALID_VALUE, "it refuses a parameter that it does not have")
        }
        _ => (SUCCESS, "a null param_value or param_value_size_ret is ignored"),
    }
}

/// What the specification says, for each check.
fn clause(check: Check, Output { name, obligation, .. }: &Output) -> String {
    match check {
        Check::Supported => format!("a device {obligation} answers {name}"),
        Check::Arguments => misuse(name).1.into(),
        Check::ShortBuffer => {
            "it returns CL_INVALID_VALUE when param_value_size is less than the answer".into()
        }
        Check::Bounds => "param_value has only param_value_size bytes".into(),
        Check::Read | Check::Written => {
            "it writes the answer to param_value, and its size to param_value_size_ret".into()
        }
        Check::Handle => format!("{name} is the object that the device came from"),
        _ => format!("{name} has the type and form that the table of device queries gives it"),
    }
}
