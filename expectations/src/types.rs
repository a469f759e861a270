//! The C types that queries answer with, checked and laid out for this machine.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ffi::{c_char, c_long};
use std::fmt;
use std::sync::Arc;

/// A sound, complete C type. Cloning is cheap, and shared parts stay shared.
#[derive(Clone)]
pub struct Type {
    /// As the header spells it: `size_t[3]`, `ur_device_type_t`.
    pub name: Arc<str>,
    /// What it is made of.
    pub kind: Arc<Kind>,
}

/// The shape of a [`Type`].
#[derive(Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Kind {
    /// `ur_bool_t`: one byte, 0 or 1.
    Bool,
    /// An integer.
    Int { size: usize, signed: bool },
    /// `float` or `double`.
    Float { size: usize },
    /// Four bytes that hold one of the constants.
    Enum(Vec<Constant>),
    /// Four bytes that hold any of the constants' bits.
    Flags(Vec<Constant>),
    /// A handle of one of UR's objects.
    Handle,
    /// Any other pointer.
    Pointer,
    /// `char[]`, ending in a NUL.
    Text,
    /// `element[len]`. Only a query's own type may have no length.
    Array { element: Type, len: Option<usize> },
    /// A struct, or a union if its fields overlap.
    Record { fields: Vec<Field>, size: usize, align: usize, union: bool },
}

/// A named value of an enum or flag type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    /// Without the prefix that its siblings share: `GPU`, `ROUND_TO_NEAREST`.
    pub name: String,
    /// As C has it: `UR_DEVICE_TYPE_GPU`.
    pub symbol: Cow<'static, str>,
    /// Its value, or its bit.
    pub value: u32,
}

/// A member of a record.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// As the header spells it.
    pub name: String,
    /// Bytes from the record's start.
    pub offset: usize,
    /// Its type.
    pub ty: Type,
    /// For a union, the enum beside it that tells which of its members is in use.
    pub tag: Option<String>,
}

impl Kind {
    /// The record of `fields`, each put where the C compiler puts it.
    pub(crate) fn record(mut fields: Vec<Field>, union: bool) -> Self {
        let (mut size, mut align) = (0_usize, 1);
        for field in &mut fields {
            field.offset = if union { 0 } else { size.next_multiple_of(field.ty.align()) };
            size = size.max(field.offset + field.ty.size().unwrap_or(0));
            align = align.max(field.ty.align());
        }
        Self::Record { fields, size: size.next_multiple_of(align), align, union }
    }
}

impl Type {
    /// A type of C's own, or of `<stdint.h>` or `<stddef.h>`, or any that is spelt as a pointer.
    pub fn primitive(name: &str) -> Option<Self> {
        let int = |size, signed| Kind::Int { size, signed };
        let kind = match name {
            "bool" | "_Bool" => Kind::Bool,
            "char" => int(1, c_char::MIN != 0),
            "int8_t" | "signed char" => int(1, true),
            "uint8_t" | "unsigned char" => int(1, false),
            "int16_t" | "short" => int(2, true),
            "uint16_t" | "unsigned short" => int(2, false),
            "int32_t" | "int" => int(4, true),
            "uint32_t" | "unsigned int" => int(4, false),
            "int64_t" | "long long" => int(8, true),
            "uint64_t" | "unsigned long long" => int(8, false),
            "long" => int(size_of::<c_long>(), true),
            "unsigned long" => int(size_of::<c_long>(), false),
            "intptr_t" | "ptrdiff_t" | "ssize_t" => int(size_of::<usize>(), true),
            "uintptr_t" | "size_t" => int(size_of::<usize>(), false),
            "float" => Kind::Float { size: 4 },
            "double" => Kind::Float { size: 8 },
            _ if name.ends_with('*') => Kind::Pointer,
            _ => return None,
        };
        Some(Self { name: name.into(), kind: Arc::new(kind) })
    }

    /// The name of the type that it points to, if it is spelt as a pointer.
    pub fn pointee(&self) -> Option<&str> {
        self.name.strip_suffix('*').map(str::trim_end)
    }

    /// The size in bytes, unless it is text or an array of any length.
    pub fn size(&self) -> Option<usize> {
        match &*self.kind {
            Kind::Bool => Some(1),
            Kind::Int { size, .. } | Kind::Float { size } | Kind::Record { size, .. } => {
                Some(*size)
            }
            Kind::Enum(_) | Kind::Flags(_) => Some(4),
            Kind::Handle | Kind::Pointer => Some(size_of::<usize>()),
            Kind::Text => None,
            Kind::Array { element, len } => Some((*len)? * element.size()?),
        }
    }

    /// What a right size is a multiple of: the element's size, 1 for text, else the whole size.
    pub fn stride(&self) -> usize {
        match &*self.kind {
            Kind::Array { element, .. } => element.size(),
            _ => self.size(),
        }
        .unwrap_or(1)
    }

    /// Whether an answer of this type can have `size` bytes. Text and open arrays can have none.
    pub fn fits(&self, size: usize) -> bool {
        self.size().map_or(size.is_multiple_of(self.stride()), |own| own == size)
    }

    /// The alignment in bytes.
    pub fn align(&self) -> usize {
        match &*self.kind {
            Kind::Array { element, .. } => element.align(),
            Kind::Record { align, .. } => *align,
            _ => self.stride().min(align_of::<u64>()),
        }
    }

    /// `equal` holds the pairs already compared, since shared parts can be reached by 2^n paths.
    fn same(&self, other: &Self, equal: &mut HashSet<(*const Kind, *const Kind)>) -> bool {
        if self.name != other.name {
            return false;
        }
        match (&*self.kind, &*other.kind) {
            _ if Arc::ptr_eq(&self.kind, &other.kind) => true,
            (Kind::Array { element: a, len: m }, Kind::Array { element: b, len: n }) => {
                m == n && a.same(b, equal)
            }
            (
                Kind::Record { fields: a, union: u, .. },
                Kind::Record { fields: b, union: v, .. },
            ) => {
                !equal.insert((Arc::as_ptr(&self.kind), Arc::as_ptr(&other.kind)))
                    || (u, a.len()) == (v, b.len())
                        && a.iter().zip(b).all(|(a, b)| {
                            (&a.name, a.offset, &a.tag) == (&b.name, b.offset, &b.tag)
                                && a.ty.same(&b.ty, equal)
                        })
            }
            (a, b) => a == b,
        }
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.same(other, &mut HashSet::new())
    }
}

/// Leaves the parts out: written in full, shared records can take gigabytes.
impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Type")
            .field("name", &self.name)
            .field("size", &self.size())
            .finish_non_exhaustive()
    }
}
