//! Lays a call's arguments out as C has them, by the types in the library's own table.

use super::library::UrError;
use crate::Handle;
use crate::log::{self, Argument, Struct};
use std::sync::atomic::{AtomicU32, Ordering};
use ur_conform_expectations::{Kind, Table, Type};

const WORD: usize = size_of::<usize>();
/// Room beyond an untyped output, so that an overrun is left for the query's own test to find.
const SLACK: usize = 4096;

/// What a call wrote to each of its outputs, in the order of its parameters.
#[derive(Clone, Debug, Default)]
pub struct Outputs(pub Vec<Vec<u8>>);

impl Outputs {
    /// The first element of the output at `index`, if it is a number.
    pub fn number(&self, index: usize) -> u64 {
        self.0[index].iter().take(8).rfold(0, |number, byte| number << 8 | u64::from(*byte))
    }

    /// The handle or address that `function` wrote to the output at `index`, unless it is null.
    pub fn handle(&self, index: usize, function: impl Into<log::Name>) -> Result<Handle, UrError> {
        match self.number(index) {
            0 => Err(UrError::Gave(function.into(), "NULL_HANDLE")),
            address => Ok(Handle(address as usize)),
        }
    }

    /// The handles or addresses in the output at `index`.
    pub fn handles(&self, index: usize) -> Vec<Handle> {
        self.0[index].as_chunks().0.iter().map(|word| Handle(usize::from_ne_bytes(*word))).collect()
    }
}

/// The memory that a call's arguments point to.
#[derive(Debug, Default)]
pub struct Storage {
    blocks: Vec<Vec<u64>>,
    /// The block and the size of each output.
    outputs: Vec<(usize, usize)>,
}

impl Storage {
    /// What has been written to each output.
    pub(super) fn outputs(&self) -> Vec<Vec<u8>> {
        let read = |&(block, size): &(usize, usize)| {
            self.blocks[block].iter().flat_map(|word| word.to_ne_bytes()).take(size).collect()
        };
        self.outputs.iter().map(read).collect()
    }

    /// The bytes of `value` as a `ty`. None if it does not fit this release's declarations.
    pub(super) fn lower(&mut self, table: &Table, value: &Argument, ty: &Type) -> Option<Vec<u8>> {
        let size = ty.size()?;
        let mut bytes = match (value, &*ty.kind) {
            (Argument::Number(number), _) => number.to_le_bytes().into(),
            (Argument::Handle(handle), _) => handle.0.to_le_bytes().into(),
            (Argument::Struct(record), Kind::Record { .. }) => self.record(table, record, ty)?,
            (Argument::List(items), Kind::Array { element, .. }) => {
                self.list(table, items, Some(element))?
            }
            (_, Kind::Pointer) => {
                let pointee = ty.pointee().and_then(|name| table.ty(name));
                self.pointer(table, value, pointee.as_ref())?.to_le_bytes().into()
            }
            _ => return None,
        };
        bytes.resize(size, 0);
        Some(bytes)
    }

    fn pointer(&mut self, table: &Table, value: &Argument, to: Option<&Type>) -> Option<usize> {
        let bytes = match value {
            _ if value.is_null() => return Some(0),
            Argument::Counter(1) => return Some(count as *const () as usize),
            Argument::Counter(2) => return Some(count_second as *const () as usize),
            Argument::Counter(_) => return Some(count_third as *const () as usize),
            Argument::Text(text) => [text.as_bytes(), &[0]].concat(),
            Argument::Bytes(bytes) => bytes.clone(),
            Argument::List(items) => self.list(table, items, to)?,
            Argument::Output(count, fill) => {
                let size = count * to.map_or(Some(1), Type::size)?;
                self.outputs.push((self.blocks.len(), size));
                vec![*fill; size + if to.is_none() { SLACK } else { 0 }]
            }
            one => self.list(table, std::slice::from_ref(one), to)?,
        };
        let mut block = vec![0_u64; bytes.len().div_ceil(8).max(1)];
        let start: *mut u8 = block.as_mut_ptr().cast();
        // SAFETY: the block has room for the bytes.
        unsafe { start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.blocks.push(block);
        Some(start.expose_provenance())
    }

    fn list(&mut self, table: &Table, items: &[Argument], of: Option<&Type>) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        for item in items {
            let ty = match (item, of) {
                (Argument::Struct(Struct { ty: Some(name), .. }), _) => table.ty(name)?,
                (_, Some(ty)) => ty.clone(),
                (_, None) => table.ty("void *")?,
            };
            bytes.extend(self.lower(table, item, &ty)?);
        }
        Some(bytes)
    }

    fn record(&mut self, table: &Table, record: &Struct, ty: &Type) -> Option<Vec<u8>> {
        let Kind::Record { fields, size, .. } = &*ty.kind else { return None };
        let mut bytes = vec![0; *size];
        let stype = table.structure_type(ty).map(|stype| ("stype".into(), stype.value.into()));
        for (name, value) in stype.iter().chain(&record.members).filter(|(_, v)| !v.is_null()) {
            let field = fields.iter().find(|field| field.name == *name)?;
            let member = self.lower(table, value, &field.ty)?;
            bytes[field.offset..][..member.len()].copy_from_slice(&member);
        }
        Some(bytes)
    }

    /// The words that pass `arguments`, each given by its bytes, to a function of words alone.
    /// UR has no floating-point parameter, and passes only structs of over 16 bytes by value.
    pub(super) fn words(&mut self, table: &Table, arguments: Vec<Vec<u8>>) -> Option<Vec<usize>> {
        let word =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |word, byte| word << 8 | *byte as usize);
        let (mut registers, mut stack) = (Vec::new(), Vec::new());
        for bytes in arguments {
            match bytes.len() {
                ..=WORD if registers.len() < 6 => registers.push(word(&bytes)),
                ..=WORD => stack.push(word(&bytes)),
                9..=16 => return None,
                // x86-64 copies such a struct to the stack, even while registers are free.
                _ if cfg!(target_arch = "x86_64") => stack.extend(bytes.chunks(WORD).map(word)),
                _ => {
                    let copy = self.pointer(table, &Argument::Bytes(bytes), None)?;
                    if registers.len() < 6 { &mut registers } else { &mut stack }.push(copy);
                }
            }
        }
        registers.resize(6, 0);
        Some([registers, stack].concat())
    }
}

unsafe extern "C" fn count(counter: *mut u32) {
    // SAFETY: whoever passes `Argument::Counter` passes a counter that is never freed.
    if let Some(counter) = unsafe { counter.cast::<AtomicU32>().as_ref() } {
        counter.fetch_add(1, Ordering::SeqCst);
    }
}

unsafe extern "C" fn count_second(_: usize, counter: *mut u32) {
    // SAFETY: as there.
    unsafe { count(counter) }
}

unsafe extern "C" fn count_third(_: usize, _: u32, counter: *mut u32) {
    // SAFETY: as there.
    unsafe { count(counter) }
}
