//! A compiler that gets one instruction wrong.

use crate::call::load;
use crate::lock;
use crate::scope::Scope;
use std::collections::BTreeMap;
use std::sync::Mutex;
use ur_conform_expectations::ResultCode;

const HEADER_WORDS: usize = 5;

/// Each instruction with the opcode `old` gets `new`, and at most `words` words. With none, it goes.
pub struct Patch {
    pub old: u32,
    pub new: u32,
    pub words: usize,
}

impl Patch {
    fn patched(&self, module: &[u32]) -> Vec<u32> {
        let (header, mut rest) = module.split_at(HEADER_WORDS.min(module.len()));
        let mut patched = header.to_vec();
        while let Some(first) = rest.first() {
            let instruction;
            (instruction, rest) = rest.split_at((*first as usize >> 16).clamp(1, rest.len()));
            if first & 0xffff != self.old {
                patched.extend(instruction);
            } else if let [_, operands @ ..] = &instruction[..self.words.min(instruction.len())] {
                patched.push((operands.len() as u32 + 1) << 16 | self.new);
                patched.extend(operands);
            }
        }
        patched
    }
}

/// Patches the module that a program is made from, or has a launch run a patched twin of its kernel.
pub fn apply(patch: &Patch, scope: Scope) {
    let arguments = scope.arguments;
    if let Some((il, length)) = arguments.find("pIL").zip(arguments.find("length")) {
        let word = |index| load(il.get() as usize + 4 * index);
        let module = patch.patched(&(0..length.get() as usize / 4).map(word).collect::<Vec<_>>());
        length.set(size_of_val(&*module) as u64);
        il.set(module.leak().as_ptr() as u64);
    } else {
        // A twin has none of the arguments that were set on the kernel.
        let kernel = arguments.find("hKernel").filter(|_| arguments.find("pArgs").is_some());
        let kernel = kernel.expect("FAULTY_UR: patch needs pIL, or hKernel and pArgs");
        kernel.set(twin(kernel.get() as usize, patch, scope) as u64);
    }
}

fn twin(kernel: usize, patch: &Patch, Scope { beneath, .. }: Scope) -> usize {
    /// By context and module. Each context is retained, so that no later one has its handle.
    static PROGRAMS: Mutex<BTreeMap<(usize, Vec<u32>), usize>> = Mutex::new(BTreeMap::new());
    static KERNELS: Mutex<BTreeMap<(usize, Vec<u8>), usize>> = Mutex::new(BTreeMap::new());
    let [context, program] = ["KERNEL_INFO_CONTEXT", "KERNEL_INFO_PROGRAM"]
        .map(|query| beneath.number(&[kernel], query));
    let il = beneath.ask(&[program], "PROGRAM_INFO_IL").unwrap_or_default();
    let module: Vec<u32> = il.as_chunks().0.iter().map(|word| u32::from_ne_bytes(*word)).collect();
    let patched = patch.patched(&module);
    if patched == module {
        return kernel;
    }
    let program = *lock(&PROGRAMS).entry((context, patched)).or_insert_with_key(|(_, module)| {
        beneath.call("urContextRetain", &[context]);
        let il = [context, module.as_ptr() as usize, size_of_val(&**module), 0];
        let program = beneath.make("urProgramCreateWithIL", &il);
        let code = beneath.call("urProgramBuild", &[context, program]);
        assert!(code == ResultCode::SUCCESS, "FAULTY_UR: the patched module gives {code}");
        program
    });
    let name = beneath.ask(&[kernel], "KERNEL_INFO_FUNCTION_NAME").expect("a kernel has a name");
    *lock(&KERNELS).entry((program, name)).or_insert_with_key(|(_, name)| {
        beneath.make("urKernelCreate", &[program, name.as_ptr() as usize])
    })
}
