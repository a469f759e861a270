//! Modules: building, linking, native binaries and variables at program scope.

use super::describe::{Device, SUB_GROUP_SIZE};
use super::host::{Argument, Compiled, Cpu, Launch, Pages, Span};
use super::region::Region;
use super::spirv::{Interface, Spirv};
use super::{Code, Context, Gpu, Handle, Result};
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ffi::{CStr, CString};
use std::rc::Rc;

/// How a native binary starts. Each part follows as its length in bytes and its SPIR-V.
const NATIVE: &[u8] = b"virtual GPU 1\0\0\0";
/// So many built programs are kept for the next module of the same code.
const KEPT: usize = 32;

/// A build log.
pub struct Log(pub CString);

/// What a build or a link gives, or else the result and the log of its failure.
pub type Built<T> = std::result::Result<T, (Code, String)>;

pub struct Module {
    parts: Vec<Spirv>,
    pub interface: Interface,
    /// It is empty while the module has imports that are not linked.
    compiled: OnceCell<Rc<Compiled>>,
}

/// The programs that were built last.
#[derive(Default)]
pub struct Programs(VecDeque<(Vec<Spirv>, Rc<Compiled>)>);

impl Programs {
    fn build(&mut self, parts: &[Spirv]) -> std::result::Result<Rc<Compiled>, String> {
        if let Some((_, compiled)) = self.0.iter().find(|(code, _)| code == parts) {
            return Ok(compiled.clone());
        }
        let cpu =
            Cpu::get().ok_or("kernels need an OpenCL driver for the CPU that takes SPIR-V")?;
        let prepare = |mut part: Spirv| {
            part.require_sub_groups(SUB_GROUP_SIZE);
            part.add_locators();
            part.words()
        };
        let compiled = Rc::new(cpu.build(&Vec::from_iter(parts.iter().cloned().map(prepare)))?);
        if !parts.iter().any(Spirv::has_state) {
            self.0.truncate(KEPT - 1);
            self.0.push_front((parts.to_vec(), compiled.clone()));
        }
        Ok(compiled)
    }
}

/// What `parts` declare together.
fn interface(parts: &[Spirv]) -> Interface {
    let mut all = Interface::default();
    for part in parts.iter().map(Spirv::interface) {
        all.entries.extend(part.entries);
        all.globals.extend(part.globals);
        all.imports.extend(part.imports);
        all.exports.extend(part.exports);
    }
    all.imports.retain(|name| !all.exports.contains(name));
    all
}

/// The parts of a native binary.
pub fn unpack(binary: &[u8]) -> Option<Vec<Spirv>> {
    let (mut rest, mut parts) = (binary.strip_prefix(NATIVE)?, Vec::new());
    while let Some((length, after)) = rest.split_first_chunk() {
        let (part, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        parts.push(Spirv::parse(part)?);
        rest = after;
    }
    (!parts.is_empty()).then_some(parts)
}

impl Module {
    pub fn compiled(&self) -> Result<&Compiled> {
        Ok(self.compiled.get().ok_or(Code::ERROR_INVALID_MODULE_UNLINKED)?)
    }

    pub fn native_binary(&self) -> Vec<u8> {
        let mut binary = NATIVE.to_vec();
        for words in self.parts.iter().map(Spirv::words) {
            binary.extend((4 * words.len() as u32).to_le_bytes());
            binary.extend(words.into_iter().flat_map(u32::to_le_bytes));
        }
        binary
    }

    /// The size and the address of a variable at program scope.
    pub fn global(&self, name: &CStr) -> Result<(usize, usize)> {
        let global = self.interface.globals.iter().find(|global| *global.name == *name);
        let global = global.ok_or(Code::ERROR_INVALID_GLOBAL_NAME)?;
        let function = self.compiled()?.function(&global.locator());
        let pages = Pages::new(8, 0, false).ok_or(Code::ERROR_OUT_OF_HOST_MEMORY)?;
        let out = pages.range().start;
        let launch = Launch {
            function: Rc::new(function.ok_or(Code::ERROR_INVALID_GLOBAL_NAME)?),
            arguments: vec![Argument::Pointer(out)],
            offset: [0; 3],
            group_size: [1; 3],
        };
        launch.run([1; 3]).map_err(|_| Code::ERROR_UNKNOWN)?;
        let bytes = Span::of(&pages, Region::linear(out, 8)).expect("it has that size").read();
        Ok((global.size, usize::from_ne_bytes(bytes.try_into().expect("eight were read"))))
    }
}

impl Gpu {
    /// Makes one module of `parts`. One with imports is built when it is linked.
    pub fn create_module(
        &mut self,
        context: Handle,
        device: Handle,
        parts: Vec<Spirv>,
    ) -> Result<Built<Handle>> {
        self.objects.get::<Context>(context)?;
        self.objects.get::<Device>(device)?;
        let module = Module { interface: interface(&parts), parts, compiled: OnceCell::new() };
        if module.interface.imports.is_empty() {
            match self.programs.build(&module.parts) {
                Ok(compiled) => drop(module.compiled.set(compiled)),
                Err(log) => return Ok(Err((Code::ERROR_MODULE_BUILD_FAILURE, log))),
            }
        }
        Ok(Ok(self.objects.add(context, module)))
    }

    pub fn link(&mut self, handles: &[Handle]) -> Result<Built<()>> {
        let modules = handles.iter().map(|handle| self.objects.get::<Module>(*handle));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        if modules.iter().all(|module| module.compiled.get().is_some()) {
            return Ok(Ok(()));
        }
        let parts = Vec::from_iter(modules.iter().flat_map(|module| module.parts.clone()));
        let built = match interface(&parts).imports.first() {
            Some(name) => Err(format!("no module defines {name:?}")),
            None => self.programs.build(&parts),
        };
        Ok(built.map_err(|log| (Code::ERROR_MODULE_LINK_FAILURE, log)).map(|compiled| {
            modules.iter().for_each(|module| drop(module.compiled.set(compiled.clone())));
        }))
    }

    /// Gives the caller the log of a build, if it has a place for one.
    pub fn log<T>(&mut self, built: Built<T>, out: Option<&mut Handle>) -> Result<T> {
        if let Some(out) = out {
            let text = built.as_ref().err().map_or("", |(_, log)| log);
            *out = self.objects.add(Handle::NULL, Log(CString::new(text).unwrap_or_default()));
        }
        built.map_err(|(code, _)| code.into())
    }
}
