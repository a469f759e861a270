//! The `driver` family: what a native API's own getters must do with the buffers they are given.
//!
//! What a call did to a buffer is found in one way for every API, and is told here as an
//! [`Anomaly`]. Each API's module says whether that is a fault there, and how bad.

pub mod level_zero;
pub mod opencl;

use crate::{Check, Violation};
use serde::{Deserialize, Serialize};

/// What one test of the family holds a getter to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`statement` describes each")]
pub enum Contract {
    ClSizes,
    ClReads,
    ClShortBuffers,
    ClArguments,
    ClHandles,
    ZeStructure,
    ZeExtension,
    ZeList,
    ZeChain,
}

impl Contract {
    /// What must hold, for people.
    pub fn statement(self) -> &'static str {
        match self {
            Self::ClSizes => "Each parameter that the device must answer has the size of its type",
            Self::ClReads => {
                "A read gives the size that was told, fills that many bytes, and changes no other"
            }
            Self::ClShortBuffers => "Too small a buffer gives CL_INVALID_VALUE, and is not overrun",
            Self::ClArguments => {
                "A null device and an unknown parameter are refused, and null outputs are ignored"
            }
            Self::ClHandles => {
                "The device names the platform that listed it, and the device that it was split from"
            }
            Self::ZeStructure | Self::ZeExtension => {
                "The call fills its structure and nothing else, leaves stype and pNext alone, ends \
                 its names with a NUL, and sets only defined values"
            }
            Self::ZeList => {
                "The call tells the true count when given 0 or too many, writes no more elements \
                 than it is given, and fills each with defined values, leaving stype and pNext alone"
            }
            Self::ZeChain => {
                "The call returns from a chain of two structures. It fills the second, unless it \
                 refuses the first, whose type it does not know"
            }
        }
    }

    /// The checks that its test may make.
    fn checks(self) -> &'static [Check] {
        use Check::*;
        match self {
            Self::ClSizes => &[Supported, Size],
            Self::ClReads => &[Read, Bounds, Written, String, Domain],
            Self::ClShortBuffers => &[ShortBuffer, Bounds],
            Self::ClArguments => &[Arguments],
            Self::ClHandles => &[Handle],
            Self::ZeStructure | Self::ZeExtension | Self::ZeChain => {
                &[Supported, Size, Bounds, Written, String, Domain, Stable]
            }
            Self::ZeList => {
                &[Supported, Size, Read, Bounds, Written, String, Domain, ShortBuffer, Stable]
            }
        }
    }

    /// The checks that could have failed on the way to `anomaly`.
    pub fn checked(self, output: &Output, anomaly: Anomaly<'_>) -> impl Iterator<Item = Check> {
        use Check::*;
        let has_size = output.is_array || self == Self::ClSizes;
        let reached: &[Check] = match anomaly {
            Anomaly::Returned(Buffer::None, ..) => &[Supported, Arguments],
            Anomaly::Told(Buffer::None, ..) if has_size => &[Size],
            Anomaly::Returned(Buffer::Exact | Buffer::Short(0), ..) => &[Bounds],
            Anomaly::Returned(Buffer::Larger, ..) => &[Read],
            Anomaly::Returned(Buffer::Short(_), ..) => &[ShortBuffer],
            Anomaly::Value(member, _) => match member.kind {
                MemberKind::Text | MemberKind::Name => &[Written, Stable, String],
                MemberKind::Bool | MemberKind::Enum(_) | MemberKind::Flags(_) => {
                    &[Written, Stable, Domain]
                }
                MemberKind::Handle(_) => &[Handle],
                _ if member.path == "numSubGroupSizes" => &[Written, Stable, Size],
                _ => &[Written, Stable],
            },
            _ => &[],
        };
        reached.iter().copied().filter(move |check| self.checks().contains(check))
    }

    /// The finding, if any, for what the getter of `output` did.
    pub fn judge(self, output: &Output, anomaly: Anomaly<'_>) -> Option<Violation> {
        let violation = match self {
            Self::ZeStructure | Self::ZeExtension | Self::ZeList | Self::ZeChain => {
                level_zero::judge(self, output, anomaly)
            }
            _ => opencl::judge(self, output, anomaly),
        };
        violation.filter(|violation| self.checks().contains(&violation.check))
    }
}

/// What a native getter writes on one device.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    /// A finding's `call`: `zeDeviceGet`, `clGetDeviceInfo(CL_DEVICE_TYPE)`.
    pub call: String,
    /// The parameter, or the type of the elements.
    pub name: String,
    /// The size of the value, or of each of its elements.
    pub stride: usize,
    /// There may be any number of elements.
    pub is_array: bool,
    /// The most bytes that are believed. A greater size is a fault, and no reason to allocate.
    pub limit: usize,
    /// The members of each element.
    pub members: Vec<Member>,
    /// Why the device must answer, in the words of the specification's condition.
    pub obligation: String,
    /// The device may have a reason to refuse, though it should answer.
    pub may_refuse: bool,
    /// The driver is newer than our bindings, and may have values that they lack.
    pub is_newer: bool,
}

impl Output {
    /// Whether the answer can have `size` bytes.
    pub fn allows(&self, size: usize) -> bool {
        let is_text = self.members.iter().any(|member| member.kind == MemberKind::Text);
        match self.is_array {
            true => {
                size <= self.limit && size.is_multiple_of(self.stride) && !(is_text && size == 0)
            }
            false => size == self.stride,
        }
    }
}

/// An element of `size` bytes as a caller may hand it over: each `stype` set, its own `pNext` at
/// `next`, that of any structure inside it null, and all else `fill`.
pub fn blank(members: &[Member], size: usize, fill: u8, next: usize) -> Vec<u8> {
    let mut bytes = vec![fill; size];
    for Member { path, offset, kind, .. } in members {
        let input = match kind {
            MemberKind::Tag(tag) => tag.to_ne_bytes().to_vec(),
            MemberKind::Next => if path == "pNext" { next } else { 0 }.to_ne_bytes().to_vec(),
            _ => continue,
        };
        bytes[*offset..][..input.len()].copy_from_slice(&input);
    }
    bytes
}

/// A part of an element that has no parts of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// As C would reach it from the element: `uuid.id`.
    pub path: String,
    /// Bytes from the element's start.
    pub offset: usize,
    /// Its size, or none if it is the whole answer, however long.
    pub size: Option<usize>,
    /// What it holds.
    pub kind: MemberKind,
}

/// What a [`Member`] holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MemberKind {
    /// Any bytes.
    Plain,
    /// 0 or 1.
    Bool,
    /// Text that ends with the answer.
    Text,
    /// Text in an array, in which what follows the NUL means nothing.
    Name,
    /// One of these values.
    Enum(Vec<u32>),
    /// Any of these bits.
    Flags(u32),
    /// This handle.
    Handle(u64),
    /// An `stype`, which the caller sets to this.
    Tag(u32),
    /// A `pNext`, which the caller sets.
    Next,
}

/// The buffer that a call was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    /// None: only the size was asked for.
    None,
    /// One of the answer's size.
    Exact,
    /// One with room to spare.
    Larger,
    /// One of so many bytes, which is less than the answer or nothing at all.
    Short(usize),
}

/// Something that a getter did, which its API may forbid.
#[derive(Clone, Copy, Debug)]
pub enum Anomaly<'a> {
    /// A call with this buffer returned the status of this name, for an answer of this size.
    Returned(Buffer, &'a str, usize),
    /// The answer's size, or none if that was left unwritten, is no size of its type.
    Size(Option<usize>),
    /// A call with this buffer succeeded and told this size, or none, for an answer of this size.
    Told(Buffer, Option<usize>, usize),
    /// It wrote so far before the buffer, and so far after it.
    Overrun(usize, usize),
    /// It changed so many bytes beyond the answer, inside the buffer.
    Spare(usize),
    /// It changed a member that is the caller's to set.
    Changed(&'a Member),
    /// It left so many bytes of a member unwritten, and wrote these before the first of them.
    Unwritten(&'a Member, usize, &'a [u8]),
    /// It gave a member two values.
    Unstable(&'a Member),
    /// It gave a member these bytes.
    Value(&'a Member, &'a [u8]),
}

/// The unsigned number in the first eight of `bytes`.
pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}
