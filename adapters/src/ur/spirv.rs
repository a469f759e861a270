//! The suite's SPIR-V module, and the few lines that assemble it. In OpenCL C it would read:
//!
//! ```c
//! __attribute__((reqd_work_group_size(8, 4, 2), intel_reqd_sub_group_size(N)))
//! kernel void conform_shaped(global uint *out, uint put, uint get) {
//!   local uint tile[256];
//!   tile[put] = SPECIALIZATION_CONSTANT;
//!   barrier(CLK_LOCAL_MEM_FENCE);
//!   *out = tile[get];
//! }
//! kernel void conform_empty() {}
//! ```

/// The kernel whose properties are known. It is never launched.
pub const SHAPED: &str = "conform_shaped";
/// The kernel that asks nothing of the device, and so can be launched at any size.
pub const EMPTY: &str = "conform_empty";
pub(super) const ARGUMENTS: u32 = 3;
pub(super) const LOCAL_BYTES: u32 = 1024;
/// The id of the one specialization constant, which is a `uint`.
pub const SPEC_ID: u32 = 7;

/// What [`SHAPED`] requires, within what the device offers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub work_group: [u32; 3],
    pub sub_group: Option<u32>,
    pub address_bits: u32,
}

/// Opcodes and operands, as the SPIR-V specification numbers them.
mod op {
    pub const SOURCE: u32 = 3;
    pub const EXT_INST_IMPORT: u32 = 11;
    pub const MEMORY_MODEL: u32 = 14;
    pub const ENTRY_POINT: u32 = 15;
    pub const EXECUTION_MODE: u32 = 16;
    pub const CAPABILITY: u32 = 17;
    pub const TYPE_VOID: u32 = 19;
    pub const TYPE_INT: u32 = 21;
    pub const TYPE_ARRAY: u32 = 28;
    pub const TYPE_POINTER: u32 = 32;
    pub const TYPE_FUNCTION: u32 = 33;
    pub const CONSTANT: u32 = 43;
    pub const SPEC_CONSTANT: u32 = 50;
    pub const FUNCTION: u32 = 54;
    pub const FUNCTION_PARAMETER: u32 = 55;
    pub const FUNCTION_END: u32 = 56;
    pub const VARIABLE: u32 = 59;
    pub const LOAD: u32 = 61;
    pub const STORE: u32 = 62;
    pub const IN_BOUNDS_PTR_ACCESS_CHAIN: u32 = 70;
    pub const DECORATE: u32 = 71;
    pub const CONTROL_BARRIER: u32 = 224;
    pub const LABEL: u32 = 248;
    pub const RETURN: u32 = 253;

    pub const MAGIC: u32 = 0x0723_0203;
    pub const CAPABILITY_ADDRESSES: u32 = 4;
    pub const CAPABILITY_KERNEL: u32 = 6;
    pub const CAPABILITY_SUBGROUP_DISPATCH: u32 = 58;
    pub const ADDRESSING_PHYSICAL32: u32 = 1;
    pub const ADDRESSING_PHYSICAL64: u32 = 2;
    pub const MEMORY_MODEL_OPENCL: u32 = 2;
    pub const EXECUTION_MODEL_KERNEL: u32 = 6;
    pub const MODE_LOCAL_SIZE: u32 = 17;
    pub const MODE_SUBGROUP_SIZE: u32 = 35;
    pub const LANGUAGE_OPENCL_C: u32 = 3;
    pub const DECORATION_SPEC_ID: u32 = 1;
    pub const STORAGE_WORKGROUP: u32 = 4;
    pub const STORAGE_CROSS_WORKGROUP: u32 = 5;
    pub const SCOPE_WORKGROUP: u32 = 2;
    pub const SEQUENTIAL_ON_WORKGROUP_MEMORY: u32 = 0x110;
}

#[derive(Default)]
struct Assembler {
    words: Vec<u32>,
    last_id: u32,
}

impl Assembler {
    fn ids<const N: usize>(&mut self) -> [u32; N] {
        std::array::from_fn(|_| {
            self.last_id += 1;
            self.last_id
        })
    }

    fn emit(&mut self, opcode: u32, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | opcode);
        self.words.extend(operands);
    }

    /// An instruction whose last operand is `text`.
    fn named(&mut self, opcode: u32, operands: &[u32], text: &str) {
        let pack = |bytes: &[u8]| bytes.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte));
        let bytes = [text.as_bytes(), &[0]].concat();
        let text = bytes.chunks(4).map(pack);
        self.emit(opcode, &operands.iter().copied().chain(text).collect::<Vec<_>>());
    }
}

/// The module's words.
pub(super) fn module(shape: Shape) -> Vec<u32> {
    use op::*;
    let mut m = Assembler::default();
    let [opencl, shaped, empty, void, uint, array, shaped_type, empty_type] = m.ids();
    let [global_uint, local_uint, local_array, tile] = m.ids();
    let [zero, length, scope, semantics, special] = m.ids();
    let [out, put, get, shaped_body, put_at, get_at, got, empty_body] = m.ids();

    m.emit(CAPABILITY, &[CAPABILITY_ADDRESSES]);
    m.emit(CAPABILITY, &[CAPABILITY_KERNEL]);
    if shape.sub_group.is_some() {
        m.emit(CAPABILITY, &[CAPABILITY_SUBGROUP_DISPATCH]);
    }
    m.named(EXT_INST_IMPORT, &[opencl], "OpenCL.std");
    let addressing =
        if shape.address_bits == 32 { ADDRESSING_PHYSICAL32 } else { ADDRESSING_PHYSICAL64 };
    m.emit(MEMORY_MODEL, &[addressing, MEMORY_MODEL_OPENCL]);
    m.named(ENTRY_POINT, &[EXECUTION_MODEL_KERNEL, shaped], SHAPED);
    m.named(ENTRY_POINT, &[EXECUTION_MODEL_KERNEL, empty], EMPTY);
    let [x, y, z] = shape.work_group;
    m.emit(EXECUTION_MODE, &[shaped, MODE_LOCAL_SIZE, x, y, z]);
    if let Some(size) = shape.sub_group {
        m.emit(EXECUTION_MODE, &[shaped, MODE_SUBGROUP_SIZE, size]);
    }
    m.emit(SOURCE, &[LANGUAGE_OPENCL_C, 102_000]);
    m.emit(DECORATE, &[special, DECORATION_SPEC_ID, SPEC_ID]);

    m.emit(TYPE_VOID, &[void]);
    m.emit(TYPE_INT, &[uint, 32, 0]);
    m.emit(CONSTANT, &[uint, zero, 0]);
    m.emit(CONSTANT, &[uint, length, LOCAL_BYTES / 4]);
    m.emit(CONSTANT, &[uint, scope, SCOPE_WORKGROUP]);
    m.emit(CONSTANT, &[uint, semantics, SEQUENTIAL_ON_WORKGROUP_MEMORY]);
    m.emit(SPEC_CONSTANT, &[uint, special, 1]);
    m.emit(TYPE_ARRAY, &[array, uint, length]);
    m.emit(TYPE_POINTER, &[global_uint, STORAGE_CROSS_WORKGROUP, uint]);
    m.emit(TYPE_POINTER, &[local_uint, STORAGE_WORKGROUP, uint]);
    m.emit(TYPE_POINTER, &[local_array, STORAGE_WORKGROUP, array]);
    m.emit(TYPE_FUNCTION, &[shaped_type, void, global_uint, uint, uint]);
    m.emit(TYPE_FUNCTION, &[empty_type, void]);
    m.emit(VARIABLE, &[local_array, tile, STORAGE_WORKGROUP]);

    m.emit(FUNCTION, &[void, shaped, 0, shaped_type]);
    m.emit(FUNCTION_PARAMETER, &[global_uint, out]);
    m.emit(FUNCTION_PARAMETER, &[uint, put]);
    m.emit(FUNCTION_PARAMETER, &[uint, get]);
    m.emit(LABEL, &[shaped_body]);
    m.emit(IN_BOUNDS_PTR_ACCESS_CHAIN, &[local_uint, put_at, tile, zero, put]);
    m.emit(STORE, &[put_at, special]);
    m.emit(CONTROL_BARRIER, &[scope, scope, semantics]);
    m.emit(IN_BOUNDS_PTR_ACCESS_CHAIN, &[local_uint, get_at, tile, zero, get]);
    m.emit(LOAD, &[uint, got, get_at]);
    m.emit(STORE, &[out, got]);
    m.emit(RETURN, &[]);
    m.emit(FUNCTION_END, &[]);

    m.emit(FUNCTION, &[void, empty, 0, empty_type]);
    m.emit(LABEL, &[empty_body]);
    m.emit(RETURN, &[]);
    m.emit(FUNCTION_END, &[]);

    // A required sub-group size came with SPIR-V 1.1.
    let version = if shape.sub_group.is_some() { 0x1_0100 } else { 0x1_0000 };
    [MAGIC, version, 0, m.last_id + 1, 0].into_iter().chain(m.words).collect()
}
