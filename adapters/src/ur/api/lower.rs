//! Lays a call's arguments out as C has them, by the types in the library's own table.
//!
//! Nothing is dropped on the way. An argument that fits no release is a bug of the suite, and
//! panics. One that only this release or a vendor's header has no place for gives `None`.

use super::fenced::Fenced;
use crate::log::{Argument, Call, KEPT, Name, Struct};
use crate::{FailedCall, Handle};
use std::sync::atomic::{AtomicU32, Ordering};
use ur_conform_expectations::{Function, Got, Kind, Release, Table, Type};

/// The most words that a call passes.
pub(super) const WORDS: usize = 26;
const WORD: usize = size_of::<usize>();
/// Room beyond an untyped output, so that an overrun is left for the query's own test to find.
const SLACK: usize = 4096;

/// What a call that succeeded wrote.
#[derive(Clone, Debug)]
pub struct Outputs {
    /// The function that was called.
    pub function: Name,
    /// The bytes of each output, in the order of the parameters.
    pub values: Vec<Vec<u8>>,
}

/// The unsigned number in the first eight of `bytes`, or in as many as there are.
pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rfold(0, |number, byte| number << 8 | u64::from(*byte))
}

impl Outputs {
    /// The first element of the output at `index`, if it is a number.
    pub fn number(&self, index: usize) -> u64 {
        number(&self.values[index])
    }

    /// The handle or address in the output at `index`, which must not be null.
    pub fn handle(&self, index: usize) -> Result<Handle, FailedCall> {
        match self.number(index) {
            0 => Err(FailedCall::new(self.function.clone(), Got::NULL_HANDLE)),
            address => Ok(Handle(address as usize)),
        }
    }

    /// The handles or addresses in the output at `index`.
    pub fn handles(&self, index: usize) -> Vec<Handle> {
        let words = self.values[index].as_chunks().0.iter();
        words.map(|word| Handle(usize::from_ne_bytes(*word))).collect()
    }
}

/// The memory that a call's arguments point to.
#[derive(Debug, Default)]
pub struct Storage {
    blocks: Vec<Vec<u64>>,
    /// The block and the size of each output.
    outputs: Vec<(usize, usize)>,
    /// Each object and address among the arguments, at any depth, with its declared type.
    pub(in crate::ur) handles: Vec<(Handle, Type)>,
    /// The inputs of a strict call, each with whether it is among the [`KEPT`].
    fenced: Vec<(Fenced, bool)>,
    is_strict: bool,
}

impl Storage {
    /// Does to the inputs of a strict call what their owner may, now that it has returned.
    pub(super) fn reuse(&self) {
        self.fenced.iter().filter(|(_, is_kept)| !is_kept).for_each(|(input, _)| input.reuse());
    }

    /// What has been written to each output.
    pub(super) fn outputs(&self) -> Vec<Vec<u8>> {
        let read = |&(block, size): &(usize, usize)| {
            self.blocks[block].iter().flat_map(|word| word.to_ne_bytes()).take(size).collect()
        };
        self.outputs.iter().map(read).collect()
    }

    /// The words that pass the arguments of `call` to `function`, as if it took words alone.
    /// UR has no floating-point parameter, and passes only structs of over 16 bytes by value.
    pub(super) fn words(
        &mut self,
        table: &Table,
        function: &Function,
        call: &Call,
    ) -> Option<[usize; WORDS]> {
        let word = |bytes: &[u8]| number(bytes) as usize;
        let (mut registers, mut stack) = (Vec::new(), Vec::new());
        self.is_strict = call.is_strict;
        for (position, (name, ty)) in function.parameters.iter().zip(&function.types).enumerate() {
            // The enums of queries are the only types that a table lacks.
            let ty = table.ty(ty).or_else(|| table.ty("uint32_t"))?;
            let bytes = self.named(table, name, call.argument(position, name), &ty)?;
            match bytes.len() {
                ..=WORD if registers.len() < 6 => registers.push(word(&bytes)),
                ..=WORD => stack.push(word(&bytes)),
                9..=16 => return misfit(table, format_args!("{name} is a small struct")),
                // x86-64 copies such a struct to the stack, even while registers are free.
                _ if cfg!(target_arch = "x86_64") => stack.extend(bytes.chunks(WORD).map(word)),
                _ => {
                    let copy = self.pointer(table, &Argument::Bytes(bytes), None)?;
                    if registers.len() < 6 { &mut registers } else { &mut stack }.push(copy);
                }
            }
        }
        registers.resize(6, 0);
        let words = [registers, stack].concat();
        if words.len() > WORDS {
            return misfit(table, format_args!("{} takes {} words", call.function, words.len()));
        }
        Some(std::array::from_fn(|index| words.get(index).copied().unwrap_or(0)))
    }

    /// The bytes of the parameter or member `name`.
    fn named(&mut self, table: &Table, name: &str, value: &Argument, ty: &Type) -> Option<Vec<u8>> {
        let before = self.fenced.len();
        let bytes = self.lower(table, value, ty);
        self.fenced[before..].iter_mut().for_each(|(_, is_kept)| *is_kept |= KEPT.contains(&name));
        bytes
    }

    /// The bytes of `value` as a `ty`.
    fn lower(&mut self, table: &Table, value: &Argument, ty: &Type) -> Option<Vec<u8>> {
        let size = ty.size()?;
        let mut bytes = match (value, &*ty.kind) {
            _ if value.is_null() => Vec::new(),
            (Argument::Number(_), Kind::Handle | Kind::Pointer) => {
                return misfit(table, format_args!("{value:?} is no {}", ty.name));
            }
            (Argument::Number(number), _) => {
                number.to_le_bytes()[..=number.ilog2() as usize / 8].into()
            }
            (Argument::Handle(handle), _) => {
                self.handles.push((*handle, ty.clone()));
                handle.0.to_le_bytes().into()
            }
            (Argument::Struct(value), Kind::Record { .. }) => self.members(table, value, ty)?,
            (Argument::List(items), Kind::Array { element, .. }) => {
                self.list(table, items, Some(element))?
            }
            (_, Kind::Pointer) => {
                let pointee = ty.pointee().and_then(|name| table.ty(name));
                self.pointer(table, value, pointee.as_ref())?.to_le_bytes().into()
            }
            _ => return misfit(table, format_args!("{value:?} is no {}", ty.name)),
        };
        if bytes.len() > size {
            return misfit(table, format_args!("{value:?} is too large for a {}", ty.name));
        }
        bytes.resize(size, 0);
        Some(bytes)
    }

    fn pointer(&mut self, table: &Table, value: &Argument, to: Option<&Type>) -> Option<usize> {
        let bytes = match value {
            Argument::Counter(1) => return Some(count as *const () as usize),
            Argument::Counter(2) => return Some(count_second as *const () as usize),
            Argument::Counter(3) => return Some(count_third as *const () as usize),
            Argument::Counter(other) => panic!("there is no callback of {other} parameters"),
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
        if self.is_strict && !matches!(value, Argument::Output(..)) {
            self.fenced.push((Fenced::new(&bytes), false));
            return self.fenced.last().map(|(input, _)| input.start());
        }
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

    fn members(&mut self, table: &Table, value: &Struct, ty: &Type) -> Option<Vec<u8>> {
        let Kind::Record { fields, size, .. } = &*ty.kind else { return None };
        let mut bytes = vec![0; *size];
        let stype = table.structure_type(ty).map(|stype| ("stype".into(), stype.value.into()));
        for (name, value) in stype.iter().chain(&value.members) {
            let Some(field) = fields.iter().find(|field| field.name == *name) else {
                assert!(ever_has(ty, name), "{} has no {name} in any release", ty.name);
                value.is_null().then_some(())?;
                continue;
            };
            let member = self.named(table, name, value, &field.ty)?;
            bytes[field.offset..][..member.len()].copy_from_slice(&member);
        }
        Some(bytes)
    }
}

/// Gives up on a call that a vendor's header has no place for. With a release's own table, the
/// fault is the suite's.
fn misfit<T>(table: &Table, why: std::fmt::Arguments<'_>) -> Option<T> {
    assert!(table.header.is_some(), "{why}");
    None
}

/// Whether the struct `ty` has `member` in some release. One that only a vendor has may.
fn ever_has(ty: &Type, member: &str) -> bool {
    let forms = Release::ALL.iter().filter_map(|release| Table::builtin(*release).ty(&ty.name));
    let has = |form: Type| match &*form.kind {
        Kind::Record { fields, .. } => fields.iter().any(|field| field.name == member),
        _ => false,
    };
    forms.map(has).reduce(|one, other| one || other).unwrap_or(true)
}

unsafe extern "C" fn count(counter: *mut u32) {
    // SAFETY: whoever passes `Argument::Counter` passes a counter that is never freed.
    if let Some(counter) = unsafe { counter.cast::<AtomicU32>().as_ref() } {
        counter.fetch_add(1, Ordering::SeqCst);
    }
}

unsafe extern "C" fn count_second(_: usize, counter: *mut u32) {
    // SAFETY: the counter is never freed.
    unsafe { count(counter) }
}

unsafe extern "C" fn count_third(_: usize, _: u32, counter: *mut u32) {
    // SAFETY: the counter is never freed.
    unsafe { count(counter) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{call, fields};
    use rstest::rstest;

    fn lowered(release: Release, call: &Call) -> Option<Storage> {
        let (table, mut storage) = (Table::builtin(release), Storage::default());
        storage.words(&table, table.function(&call.function).unwrap(), call).map(|_| storage)
    }

    #[rstest]
    #[should_panic(expected = "too large for a uint32_t")]
    #[case::high_bits(call!(urEventWait { numEvents: 1_u64 << 32 }))]
    #[should_panic(expected = "too large for a uint32_t[3]")]
    #[case::long_array(call!(urEnqueueKernelLaunchWithArgsExp {
        launchPropList: fields!(
            pNext = fields!(ur_kernel_launch_cluster_property_t { clusterDim: [1; 4] })
        )
    }))]
    #[should_panic(expected = "is no void *")]
    #[case::raw_address(call!(urUSMFree { pMem: 4096 }))]
    #[should_panic(expected = "has no width in any release")]
    #[case::foreign_member(call!(urQueueCreate { pProperties: fields!(width = 0) }))]
    fn a_slip_of_the_suite_panics(#[case] call: Call) {
        lowered(Release::LATEST, &call);
    }

    #[test]
    #[should_panic(expected = "takes 27 words")]
    fn a_word_too_many_panics() {
        let (parameters, types) = (vec!["size".into(); 27], vec!["size_t".into(); 27]);
        let function = Function { parameters, types, results: Vec::new(), clauses: Vec::new() };
        Storage::default().words(
            &Table::builtin(Release::LATEST),
            &function,
            &call!(urEventWait {}),
        );
    }

    #[test]
    fn every_function_of_every_release_can_be_laid_out() {
        for &release in Release::ALL {
            for function in Table::builtin(release).functions() {
                let call = Call { function: function.to_owned().into(), ..call!(urEventWait {}) };
                assert!(lowered(release, &call).is_some(), "{function}");
            }
        }
    }

    #[test]
    fn a_strict_launch_has_one_size_for_each_dimension_and_code_is_kept() {
        let launch = call!(urEnqueueKernelLaunch { workDim: 2, pGlobalWorkSize: [4, 2, 1] });
        assert_eq!(*launch.strict().argument(9, "pGlobalWorkSize"), [4, 2].into());
        let create = call!(urProgramCreateWithBinary { pLengths: [1], ppBinaries: [&[7][..]] });
        let inputs = lowered(Release::LATEST, &create.strict()).unwrap().fenced;
        assert_eq!(Vec::from_iter(inputs.iter().map(|input| input.1)), [false, true, true]);
    }

    #[test]
    fn handles_are_found_in_lists_and_structs() {
        let value = fields!(memObjTuple = fields!(hMem = Handle(3)));
        let launch = call!(urEnqueueKernelLaunchWithArgsExp {
            hQueue: Handle(1),
            pArgs: [fields!(value)],
            phEventWaitList: [Handle(2)]
        });
        let found = lowered(Release::LATEST, &launch).unwrap().handles;
        assert_eq!(
            Vec::from_iter(found.iter().map(|(handle, ty)| (handle.0, &*ty.name))),
            [(1, "ur_queue_handle_t"), (3, "ur_mem_handle_t"), (2, "ur_event_handle_t")]
        );
    }
}
