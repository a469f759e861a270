//! Reads what a module of SPIR-V declares, and makes the few changes that running it needs.

use std::collections::BTreeMap;
use std::ffi::CString;

const MAGIC: u32 = 0x0723_0203;
/// The words before the first instruction. The second is the version, and the fourth the next id.
const HEADER: usize = 5;

const MEMORY_MODEL: u32 = 14;
const ENTRY_POINT: u32 = 15;
const EXECUTION_MODE: u32 = 16;
const CAPABILITY: u32 = 17;
const TYPE_VOID: u32 = 19;
const TYPE_BOOL: u32 = 20;
const TYPE_INT: u32 = 21;
const TYPE_FLOAT: u32 = 22;
const TYPE_VECTOR: u32 = 23;
const TYPE_IMAGE: u32 = 25;
const TYPE_SAMPLER: u32 = 26;
const TYPE_ARRAY: u32 = 28;
const TYPE_STRUCT: u32 = 30;
const TYPE_POINTER: u32 = 32;
const TYPE_FUNCTION: u32 = 33;
const CONSTANT: u32 = 43;
const SPEC_CONSTANT_TRUE: u32 = 48;
const SPEC_CONSTANT_FALSE: u32 = 49;
const SPEC_CONSTANT: u32 = 50;
const FUNCTION: u32 = 54;
const FUNCTION_PARAMETER: u32 = 55;
const FUNCTION_END: u32 = 56;
const VARIABLE: u32 = 59;
const STORE: u32 = 62;
const DECORATE: u32 = 71;
const LABEL: u32 = 248;
const RETURN: u32 = 253;

const CAPABILITY_SUBGROUP_DISPATCH: u32 = 58;
const MODEL_KERNEL: u32 = 6;
const MODE_LOCAL_SIZE: u32 = 17;
const MODE_LOCAL_SIZE_HINT: u32 = 18;
const MODE_SUBGROUP_SIZE: u32 = 35;
const STORAGE_WORKGROUP: u32 = 4;
const STORAGE_CROSS_WORKGROUP: u32 = 5;
const STORAGE_FUNCTION: u32 = 7;
const DECORATION_SPEC_ID: u32 = 1;
const DECORATION_PACKED: u32 = 10;
const DECORATION_BUILT_IN: u32 = 11;
const DECORATION_LINKAGE: u32 = 41;
/// The built-in variables that tell of sub-groups.
const SUB_GROUP_BUILT_INS: std::ops::RangeInclusive<u32> = 36..=41;
const LINKAGE_IMPORT: u32 = 1;

/// What a kernel takes as one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// So many bytes.
    Value(usize),
    Pointer,
    Local,
    Image,
    Sampler,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: CString,
    pub parameters: Vec<Parameter>,
    pub group_size: Option<[u32; 3]>,
    pub group_size_hint: Option<[u32; 3]>,
    pub sub_group_size: Option<u32>,
}

/// A variable at program scope that the module exports.
pub struct Global {
    pub name: CString,
    pub size: usize,
    id: u32,
    pointer_type: u32,
}

impl Global {
    /// The name of the kernel that writes the variable's address through its one argument.
    pub fn locator(&self) -> CString {
        CString::new([b"address_of_", self.name.as_bytes()].concat()).expect("a name has no NUL")
    }
}

#[derive(Clone, Copy)]
struct Type {
    size: usize,
    alignment: usize,
    as_parameter: Parameter,
    pointee_size: usize,
}

impl Type {
    fn value(size: usize, alignment: usize) -> Self {
        Self {
            size,
            alignment: alignment.max(1),
            as_parameter: Parameter::Value(size),
            pointee_size: 0,
        }
    }

    fn handle(as_parameter: Parameter, pointee_size: usize) -> Self {
        Self { size: 8, alignment: 8, as_parameter, pointee_size }
    }
}

/// What a module declares.
#[derive(Default)]
pub struct Interface {
    pub entries: Vec<Entry>,
    pub globals: Vec<Global>,
    /// The functions and variables that another module must define.
    pub imports: Vec<CString>,
    pub exports: Vec<CString>,
}

/// A module, as its header and its instructions. Each of those is an opcode and its operands.
#[derive(Clone, PartialEq, Eq)]
pub struct Spirv {
    header: [u32; HEADER],
    instructions: Vec<(u32, Vec<u32>)>,
}

fn string(words: &[u32]) -> CString {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|byte| *byte != 0);
    CString::new(Vec::from_iter(bytes)).expect("it stops at the first NUL")
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.chunks(4).map(|word| word.iter().rev().fold(0, |all, byte| all << 8 | u32::from(*byte)))
}

impl Spirv {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let all = Vec::from_iter(words(bytes));
        let (header, mut rest) =
            all.split_first_chunk().filter(|(header, _)| header[0] == MAGIC)?;
        let mut instructions = Vec::new();
        while let Some(first) = rest.first() {
            let (instruction, after) = rest.split_at_checked((first >> 16) as usize)?;
            instructions.push((first & 0xffff, instruction.get(1..)?.to_vec()));
            rest = after;
        }
        let spirv = Self { header: *header, instructions };
        spirv.position(MEMORY_MODEL).map(|_| spirv)
    }

    pub fn words(&self) -> Vec<u32> {
        let mut words = self.header.to_vec();
        for (opcode, operands) in &self.instructions {
            words.push((operands.len() as u32 + 1) << 16 | opcode);
            words.extend(operands);
        }
        words
    }

    fn position(&self, opcode: u32) -> Option<usize> {
        self.instructions.iter().position(|(found, _)| *found == opcode)
    }

    fn operands(&self, opcode: u32) -> impl Iterator<Item = &[u32]> {
        let found = self.instructions.iter().filter(move |(found, _)| *found == opcode);
        found.map(|(_, operands)| &operands[..])
    }

    /// The operands of one kind of decoration, by the id that has it.
    fn decorations(&self, kind: u32) -> BTreeMap<u32, &[u32]> {
        let found = self.operands(DECORATE).filter(|operands| operands.get(1) == Some(&kind));
        found.map(|operands| (operands[0], &operands[2..])).collect()
    }

    /// The types, laid out as OpenCL C lays them out.
    fn types(&self) -> BTreeMap<u32, Type> {
        let (mut types, mut constants) = (BTreeMap::<u32, Type>::new(), BTreeMap::new());
        let packed = self.decorations(DECORATION_PACKED);
        for (opcode, operands) in &self.instructions {
            // Only a pointer can be used before it is declared.
            let of = |id| types.get(id).copied().unwrap_or(Type::handle(Parameter::Pointer, 0));
            let declared = match (*opcode, &operands[..]) {
                (CONSTANT | SPEC_CONSTANT, [_, id, value, ..]) => {
                    constants.insert(*id, *value as usize);
                    continue;
                }
                (TYPE_BOOL, [_]) => Type::value(1, 1),
                (TYPE_INT | TYPE_FLOAT, [_, bits, ..]) => {
                    Type::value(*bits as usize / 8, *bits as usize / 8)
                }
                (TYPE_VECTOR, [_, element, count]) => {
                    let size =
                        of(element).size.saturating_mul((*count as usize).next_power_of_two());
                    Type::value(size, size)
                }
                (TYPE_ARRAY, [_, element, length]) => {
                    let length = constants.get(length).copied().unwrap_or(0);
                    Type::value(of(element).size.saturating_mul(length), of(element).alignment)
                }
                (TYPE_STRUCT, [id, members @ ..]) => {
                    let align = |it: Type| if packed.contains_key(id) { 1 } else { it.alignment };
                    let pad = |size: usize, to| size.checked_next_multiple_of(to).unwrap_or(size);
                    let members = members.iter().map(of);
                    let alignment = members.clone().map(align).max().unwrap_or(1);
                    let end = members.fold(0, |at, it| pad(at, align(it)).saturating_add(it.size));
                    Type::value(pad(end, alignment), alignment)
                }
                (TYPE_POINTER, [_, storage, pointee]) => {
                    let size = of(pointee).size;
                    let as_parameter = match *storage {
                        STORAGE_WORKGROUP => Parameter::Local,
                        // This is how a structure is passed by value.
                        STORAGE_FUNCTION => Parameter::Value(size),
                        _ => Parameter::Pointer,
                    };
                    Type::handle(as_parameter, size)
                }
                (TYPE_IMAGE, [_, ..]) => Type::handle(Parameter::Image, 0),
                (TYPE_SAMPLER, [_]) => Type::handle(Parameter::Sampler, 0),
                _ => continue,
            };
            types.insert(operands[0], declared);
        }
        types
    }

    fn entry(&self, operands: &[u32], types: &BTreeMap<u32, Type>) -> Option<Entry> {
        let [MODEL_KERNEL, id, name @ ..] = operands else { return None };
        let function = self.operands(FUNCTION).find(|function| function.get(1) == Some(id))?;
        let signature = self.operands(TYPE_FUNCTION).find(|it| it.first() == function.get(3))?;
        let parameters = signature.iter().skip(2).map(|id| Some(types.get(id)?.as_parameter));
        let mode =
            |mode| self.operands(EXECUTION_MODE).find_map(|it| it.strip_prefix(&[*id, mode]));
        Some(Entry {
            name: string(name),
            parameters: parameters.collect::<Option<_>>()?,
            group_size: mode(MODE_LOCAL_SIZE).and_then(|size| size.try_into().ok()),
            group_size_hint: mode(MODE_LOCAL_SIZE_HINT).and_then(|size| size.try_into().ok()),
            sub_group_size: mode(MODE_SUBGROUP_SIZE).and_then(|size| size.first().copied()),
        })
    }

    pub fn interface(&self) -> Interface {
        let types = self.types();
        let entries = self.operands(ENTRY_POINT).filter_map(|entry| self.entry(entry, &types));
        let mut interface = Interface { entries: entries.collect(), ..Interface::default() };
        for (id, linkage) in self.decorations(DECORATION_LINKAGE) {
            let name = string(linkage);
            if linkage.last() == Some(&LINKAGE_IMPORT) {
                // The compiler itself defines the built-in functions and variables.
                let text = name.to_string_lossy();
                let is_built_in = text.contains("__spirv_") || text.starts_with("llvm.");
                interface.imports.extend((!is_built_in).then_some(name));
                continue;
            }
            let variable = self.operands(VARIABLE).find(|variable| variable.get(1) == Some(&id));
            if let Some(&[pointer_type, _, STORAGE_CROSS_WORKGROUP, ..]) = variable {
                let size = types.get(&pointer_type).map_or(0, |pointer| pointer.pointee_size);
                interface.globals.push(Global { name: name.clone(), size, id, pointer_type });
            }
            interface.exports.push(name);
        }
        interface
    }

    /// Whether a kernel can leave something behind in the module.
    pub fn has_state(&self) -> bool {
        self.operands(VARIABLE).any(|variable| variable.get(2) == Some(&STORAGE_CROSS_WORKGROUP))
    }

    /// Sets a specialization constant. `read` gives its value, in as many bytes as it is asked for.
    /// An id that the module lacks is passed over.
    pub fn specialize(&mut self, spec_id: u32, read: impl Fn(usize) -> Vec<u8>) {
        let (types, decorated) = (self.types(), self.decorations(DECORATION_SPEC_ID));
        let ids = Vec::from_iter(decorated.iter().filter(|it| *it.1 == [spec_id]).map(|it| *it.0));
        for (opcode, operands) in &mut self.instructions {
            match (*opcode, &operands[..]) {
                (SPEC_CONSTANT_TRUE | SPEC_CONSTANT_FALSE, [_, id]) if ids.contains(id) => {
                    *opcode = if read(1) == [0] { SPEC_CONSTANT_FALSE } else { SPEC_CONSTANT_TRUE };
                }
                (SPEC_CONSTANT, [of, id, ..]) if ids.contains(id) => {
                    let value = read(types.get(of).map_or(0, |it| it.size.min(8)));
                    operands.truncate(2);
                    operands.extend(words(&value));
                }
                _ => {}
            }
        }
    }

    /// Has each kernel require sub-groups of `size`, unless it requires another or cannot tell.
    /// Left to itself, OpenCL may pick a size that the device does not list.
    pub fn require_sub_groups(&mut self, size: u32) {
        let is_of_sub_groups = |built_in| SUB_GROUP_BUILT_INS.contains(built_in);
        if !self.decorations(DECORATION_BUILT_IN).into_values().flatten().any(is_of_sub_groups) {
            return;
        }
        let has_size =
            |id| self.operands(EXECUTION_MODE).any(|it| it.starts_with(&[id, MODE_SUBGROUP_SIZE]));
        let ids = self.operands(ENTRY_POINT).filter_map(|entry| entry.get(1).copied());
        let mode = |id| (EXECUTION_MODE, vec![id, MODE_SUBGROUP_SIZE, size]);
        let modes = Vec::from_iter(ids.filter(|id| !has_size(*id)).map(mode));
        if let Some(last) = self.instructions.iter().rposition(|it| it.0 == ENTRY_POINT) {
            self.instructions.splice(last + 1..last + 1, modes);
            self.instructions.insert(0, (CAPABILITY, vec![CAPABILITY_SUBGROUP_DISPATCH]));
        }
    }

    fn new_id(&mut self) -> u32 {
        let id = self.header[3];
        self.header[3] = id.saturating_add(1);
        id
    }

    /// Adds the [locator](Global::locator) of each global. OpenCL has no other way to find one.
    pub fn add_locators(&mut self) {
        for global in self.interface().globals {
            let mut types = Vec::new();
            let known = self.operands(TYPE_VOID).find_map(|operands| operands.first().copied());
            let void = known.unwrap_or_else(|| self.new_id());
            types.extend(known.is_none().then(|| (TYPE_VOID, vec![void])));
            let [out_type, signature, function, out, label] = [(); 5].map(|()| self.new_id());
            types
                .push((TYPE_POINTER, vec![out_type, STORAGE_CROSS_WORKGROUP, global.pointer_type]));
            types.push((TYPE_FUNCTION, vec![signature, void, out_type]));
            let functions = self.position(FUNCTION).unwrap_or(self.instructions.len());
            self.instructions.splice(functions..functions, types);

            let mut entry = vec![MODEL_KERNEL, function];
            entry.extend(words(global.locator().as_bytes_with_nul()));
            // From SPIR-V 1.4, an entry point lists every global that it uses.
            entry.extend((self.header[1] >= 0x1_0400).then_some(global.id));
            let model = self.position(MEMORY_MODEL).expect("`parse` found it");
            self.instructions.insert(model + 1, (ENTRY_POINT, entry));
            self.instructions.extend([
                (FUNCTION, vec![void, function, 0, signature]),
                (FUNCTION_PARAMETER, vec![out_type, out]),
                (LABEL, vec![label]),
                (STORE, vec![out, global.id]),
                (RETURN, Vec::new()),
                (FUNCTION_END, Vec::new()),
            ]);
        }
    }
}
