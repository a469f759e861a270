//! What Level Zero's getters must do with a structure, or with an array and its count.

use super::{Anomaly, Buffer, Contract, Member, MemberKind, Output, number};
use crate::{Check, Severity, Violation};
use std::fmt::Display;

/// The specification hands out bits and enumerators from the lowest up. What a driver sets below
/// this may be new, or a vendor's; what it sets above is garbage.
const UNTAKEN: u64 = 1 << 24;
/// Every enum ends with this enumerator, which some drivers give for "unknown".
const FORCE_UINT32: u64 = 0x7fff_ffff;
const SUB_GROUP_SIZES: u64 = 8;
const SUBDEVICE_FLAG: u64 = 1 << 1;

/// A structure whose `stype` no specification gives out, and whose `pNext` is `next`.
pub fn unknown_structure(next: usize) -> [usize; 64] {
    let mut words = [0; 64];
    words[..2].copy_from_slice(&[0x7fff_fffe, next]);
    words
}

/// How many of a member's `size` bytes mean something, given the values of its `sibling`s.
pub fn significant(name: &str, size: usize, sibling: impl Fn(&str) -> Option<u64>) -> usize {
    let is_tile = || sibling("onSubdevice").or(sibling("flags").map(|it| it & SUBDEVICE_FLAG));
    match name {
        "subdeviceId" if is_tile() == Some(0) => 0,
        "subGroupSizes" => size.min(4 * sibling("numSubGroupSizes").unwrap_or(0) as usize),
        _ => size,
    }
}

pub(super) fn judge(
    contract: Contract,
    output: &Output,
    anomaly: Anomaly<'_>,
) -> Option<Violation> {
    let Output { call, name, stride, .. } = output;
    // No clause says what a driver does on meeting a structure that it does not know.
    let is_binding = contract != Contract::ZeChain || matches!(anomaly, Anomaly::Overrun(..));
    let finding = |is_error: bool, check, expected: &dyn Display, got: &dyn Display| {
        let violation = Violation::error(check, call, expected, got);
        match is_error && is_binding {
            true => violation.citing(format!("Level Zero, {call}: {}", clause(check))),
            false => violation.at(Severity::Warning),
        }
    };
    let of = |Member { path, .. }: &Member| format!("{path} of {name}");
    let given = |buffer| match buffer {
        Buffer::Short(0) => "0",
        Buffer::Short(_) => "too few",
        Buffer::Larger => "too many",
        Buffer::None | Buffer::Exact => "that many",
    };
    Some(match anomaly {
        Anomaly::Returned(_, "SUCCESS", _) => return None,
        // A driver lists an extension for all its devices at once.
        Anomaly::Returned(Buffer::None | Buffer::Exact, status, _) => {
            let is_excused = output.may_refuse && status == "UNSUPPORTED_FEATURE";
            finding(!is_excused, Check::Supported, &"SUCCESS", &status)
        }
        Anomaly::Returned(buffer, status, _) => {
            let check =
                if let Buffer::Short(1..) = buffer { Check::ShortBuffer } else { Check::Read };
            finding(true, check, &format!("SUCCESS when given {}", given(buffer)), &status)
        }
        Anomaly::Size(size) => {
            let expected = format!("a count of at most {}", output.limit / stride);
            finding(true, Check::Size, &expected, &(size? / stride))
        }
        // The specification limits the elements and is silent on the count, but a caller that
        // loops to a greater count reads past its array.
        Anomaly::Told(Buffer::Short(room @ 1..), told, _) => {
            let expected = format!("the count {} when given that many", room / stride);
            let told = told.filter(|told| *told != room)?;
            finding(false, Check::ShortBuffer, &expected, &(told / stride))
        }
        Anomaly::Told(buffer, told, size) => {
            let expected = format!("the count {} when given {}", size / stride, given(buffer));
            finding(true, Check::Size, &expected, &(told.filter(|told| *told != size)? / stride))
        }
        Anomaly::Overrun(before, after) => {
            finding(true, Check::Bounds, &"no write outside what is given", &before.max(after))
                .because(format!(
                    "it wrote up to {before} bytes before the {name} and {after} after"
                ))
        }
        Anomaly::Spare(bytes) => {
            finding(false, Check::Bounds, &"no change to the spare elements", &bytes)
        }
        // No clause forbids it, though a caller that uses the chain again is misled. The inputs of
        // a structure inside another are of no use to a caller.
        Anomaly::Changed(Member { path, .. }) => (!path.contains('.'))
            .then(|| finding(false, Check::Bounds, &"no change to stype or pNext", path))?,
        // Text that is begun and never ended lacks its NUL, whatever else it lacks.
        Anomaly::Unwritten(member @ Member { kind: MemberKind::Name, .. }, _, [.., 1..=255])
        | Anomaly::Value(member @ Member { kind: MemberKind::Name, .. }, [.., 1..=255]) => {
            finding(true, Check::String, &"a NUL at the end", &member.path).because(of(member))
        }
        // Sysman's copy of the core properties is deprecated.
        Anomaly::Unwritten(member @ Member { path, .. }, ..) => {
            finding(!path.starts_with("core."), Check::Written, &"every member written", path)
                .because(of(member))
        }
        // No clause says that a property stays as it is.
        Anomaly::Unstable(member) => {
            finding(false, Check::Stable, &"the same value each time", &member.path)
                .because(of(member))
        }
        Anomaly::Value(member, bytes) => {
            let value = number(bytes);
            let (is_error, check, expected) = undefined(member, value, output.is_newer)?;
            finding(is_error, check, &expected, &value).because(of(member))
        }
    })
}

/// If `member` may not hold `value`: whether that is an error, the check, and what is right.
fn undefined(member: &Member, value: u64, is_newer: bool) -> Option<(bool, Check, &'static str)> {
    let is_garbage = value >= UNTAKEN;
    match &member.kind {
        _ if member.path == "numSubGroupSizes" && value > SUB_GROUP_SIZES => {
            Some((true, Check::Size, "at most 8"))
        }
        // C takes any number but 0 for true.
        MemberKind::Bool if value > 1 => Some((false, Check::Domain, "0 or 1")),
        _ if is_newer && !is_garbage => None,
        MemberKind::Enum(all) if !all.contains(&(value as u32)) => {
            let is_in_a_gap = all.iter().any(|defined| u64::from(*defined) > value);
            let is_error = is_in_a_gap || is_garbage && value != FORCE_UINT32;
            Some((is_error, Check::Domain, "a defined value"))
        }
        MemberKind::Flags(all) if value & !u64::from(*all) != 0 => {
            Some((is_garbage, Check::Domain, "defined flags only"))
        }
        _ => None,
    }
}

/// What the specification of each of these calls requires, in our words.
fn clause(check: Check) -> &'static str {
    match check {
        Check::Supported => "valid arguments meet none of the conditions of its errors",
        Check::Size | Check::Read => {
            "a count tells how many there are, and the driver corrects one that is 0 or too great"
        }
        Check::ShortBuffer => "given too small a count, the driver retrieves that many",
        Check::Bounds => "the driver fills the structure, or at most `count` of them",
        Check::Written => "the member is an output",
        Check::String => "a name is a C string",
        _ => "the member holds one of its type's values, or a combination of its flags",
    }
}
