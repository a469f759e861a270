//! Kernels, their arguments and their launches.

use super::describe::{SUB_GROUP_SIZE, most_group_size, most_local_memory};
use super::host::{Argument, Cpu, Function, Launch, Pages};
use super::images::{Image, Sampler};
use super::lists::{Events, List};
use super::memory::{Allocation, Place};
use super::modules::Module;
use super::spirv::{Entry, Parameter};
use super::timeline::{Command, Order};
use super::{Code, Gpu, Handle, Refusal, Result, require};
use crate::Rule;
use level_zero_sys::*;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString};
use std::rc::{Rc, Weak};

pub struct Kernel {
    pub entry: Entry,
    function: Rc<Function>,
    /// The bytes of each value, pointer or handle, and for local memory those of its size.
    arguments: RefCell<Vec<Vec<u8>>>,
    group_size: Cell<[u32; 3]>,
    pub offset: Cell<[u32; 3]>,
    pub indirect_access: Cell<u32>,
}

/// How many groups a launch has.
pub enum Groups {
    Given([u32; 3]),
    /// The device reads the three numbers when the launch runs.
    At(Place),
}

impl Parameter {
    /// The bytes that its argument takes.
    pub fn size(self) -> usize {
        if let Self::Value(size) = self { size } else { size_of::<usize>() }
    }

    /// The bytes of its argument. No value stands for zeros, or for local memory of that size. Like
    /// Intel's driver, this one cuts or pads a value of another size, though not a pointer.
    pub fn argument(self, size: usize, value: Option<&[u8]>) -> Result<Vec<u8>> {
        let mut bytes = match (self, value) {
            (Self::Local, _) => size.to_ne_bytes().to_vec(),
            (_, None) => vec![0; self.size()],
            (_, Some(value)) => value.to_vec(),
        };
        if matches!(self, Self::Value(_)) && !bytes.is_empty() {
            bytes.resize(self.size(), 0);
        }
        require(bytes.len() == self.size(), Code::ERROR_INVALID_KERNEL_ARGUMENT_SIZE)?;
        Ok(bytes)
    }
}

impl Entry {
    /// Its attributes, as OpenCL C spells them.
    pub fn attributes(&self) -> CString {
        let all = [
            self.group_size.map(|[x, y, z]| format!("reqd_work_group_size({x},{y},{z})")),
            self.group_size_hint.map(|[x, y, z]| format!("work_group_size_hint({x},{y},{z})")),
            self.sub_group_size.map(|size| format!("intel_reqd_sub_group_size({size})")),
        ];
        CString::new(Vec::from_iter(all.into_iter().flatten()).join(" ")).unwrap_or_default()
    }
}

impl Kernel {
    pub fn sub_group_size(&self) -> u32 {
        self.entry.sub_group_size.unwrap_or(SUB_GROUP_SIZE)
    }

    pub fn properties(&self) -> ze_kernel_properties_t {
        let [x, y, z] = self.entry.group_size.unwrap_or_default();
        ze_kernel_properties_t {
            numKernelArgs: self.entry.parameters.len() as u32,
            requiredGroupSizeX: x,
            requiredGroupSizeY: y,
            requiredGroupSizeZ: z,
            requiredSubgroupSize: self.entry.sub_group_size.unwrap_or(0),
            maxSubgroupSize: self.sub_group_size(),
            maxNumSubgroups: most_group_size() / self.sub_group_size().max(1),
            localMemSize: self.function.local_memory as u32,
            ..CType::empty()
        }
    }

    pub fn set_argument(&self, index: usize, size: usize, value: Option<&[u8]>) -> Result {
        let parameter = self.entry.parameters.get(index);
        let parameter = *parameter.ok_or(Code::ERROR_INVALID_KERNEL_ARGUMENT_INDEX)?;
        self.arguments.borrow_mut()[index] = parameter.argument(size, value)?;
        Ok(())
    }

    pub fn set_group_size(&self, size: [u32; 3]) -> Result {
        let items = size.iter().fold(1, |items: u32, side| items.saturating_mul(*side));
        let fits = (1..=most_group_size()).contains(&items)
            && self.entry.group_size.is_none_or(|required| required == size);
        require(fits, Code::ERROR_INVALID_GROUP_SIZE_DIMENSION)?;
        self.group_size.set(size);
        Ok(())
    }

    /// A size of group that divides `global`.
    pub fn suggest_group_size(&self, global: [u32; 3]) -> Result<[u32; 3]> {
        require(!global.contains(&0), Code::ERROR_INVALID_GLOBAL_WIDTH_DIMENSION)?;
        let mut room = most_group_size().min(64);
        Ok(self.entry.group_size.unwrap_or(global.map(|items| {
            let side = (1..=room).rev().find(|side| items % side == 0).unwrap_or(1);
            room /= side;
            side
        })))
    }
}

impl Gpu {
    pub fn create_kernel(&mut self, handle: Handle, name: &CStr) -> Result<Handle> {
        let module = self.objects.get::<Module>(handle)?;
        let compiled = module.compiled()?;
        let entry = module.interface.entries.iter().find(|entry| *entry.name == *name);
        let entry = entry.ok_or(Code::ERROR_INVALID_KERNEL_NAME)?.clone();
        let function = compiled.function(&entry.name).ok_or(Code::ERROR_INVALID_KERNEL_NAME)?;
        let zeros = entry.parameters.iter().map(|parameter| vec![0; parameter.size()]);
        let kernel = Kernel {
            function: Rc::new(function),
            arguments: RefCell::new(zeros.collect()),
            group_size: Cell::new(entry.group_size.unwrap_or([1; 3])),
            offset: Cell::default(),
            indirect_access: Cell::default(),
            entry,
        };
        Ok(self.objects.add(handle, kernel))
    }

    /// A kernel's present arguments. The objects that they name are added to `uses`.
    fn arguments(&self, kernel: &Kernel, uses: &mut Vec<Handle>) -> Result<Vec<Argument>> {
        let cpu = Cpu::get().expect("it built the kernel");
        let convert = |(parameter, bytes): (&Parameter, &Vec<u8>)| {
            let word = bytes[..].try_into().map_or(0, usize::from_ne_bytes);
            Ok(match parameter {
                Parameter::Value(_) => Argument::Value(bytes.clone()),
                Parameter::Local => Argument::Local(word.max(1)),
                Parameter::Pointer => {
                    uses.extend(self.allocation_at(word).map(|(handle, _)| handle));
                    Argument::Pointer(word)
                }
                Parameter::Image => {
                    uses.push(Handle(word));
                    Argument::Image(self.objects.get::<Image>(Handle(word))?.view(cpu)?.into())
                }
                Parameter::Sampler => {
                    uses.push(Handle(word));
                    Argument::Sampler(self.objects.get::<Sampler>(Handle(word))?.view(cpu)?.into())
                }
            })
        };
        kernel.entry.parameters.iter().zip(kernel.arguments.borrow().iter()).map(convert).collect()
    }

    pub fn launch(
        &mut self,
        list: Handle,
        handle: Handle,
        groups: Groups,
        events: Events<'_>,
    ) -> Result {
        let kernel = self.objects.get::<Kernel>(handle)?;
        if self.objects.get::<List>(list)?.ordinal != 0 {
            return Err(Refusal::Broke(Rule::WRONG_QUEUE, format!("{list} is for a copy engine")));
        }
        let mut uses = vec![handle, self.objects.parent(handle)];
        let launch = Launch {
            function: kernel.function.clone(),
            arguments: self.arguments(&kernel, &mut uses)?,
            offset: kernel.offset.get(),
            group_size: kernel.group_size.get(),
        };
        let local =
            launch.arguments.iter().fold(kernel.function.local_memory, |sum, it| match it {
                Argument::Local(size) => sum.saturating_add(*size as u64),
                _ => sum,
            });
        require(local <= most_local_memory().into(), Code::ERROR_OUT_OF_DEVICE_MEMORY)?;

        // The memory of its arguments stays mapped, even if the caller frees it too soon.
        let named = uses.iter().filter_map(|used| self.objects.get::<Allocation>(*used).ok());
        let named = Vec::from_iter(named.map(|allocation| allocation.pages.clone()));
        let indirect = (kernel.indirect_access.get() != 0).then(|| self.memory.protected.clone());
        let name = kernel.entry.name.clone();
        let work = move || {
            let groups = match &groups {
                Groups::Given(groups) => *groups,
                Groups::At(place) => {
                    let bytes = place.span.read();
                    std::array::from_fn(|axis| u32::from_ne_bytes(bytes.as_chunks().0[axis]))
                }
            };
            let mut reachable = named.clone();
            if let Some(all) = &indirect {
                reachable.extend(all.borrow().iter().filter_map(Weak::upgrade));
            }
            let _open = Vec::from_iter(reachable.iter().map(|pages| Pages::open(pages)));
            if let Err(status) = launch.run(groups) {
                eprintln!("virtual GPU: OpenCL could not run {name:?}, and gave error {status}");
            }
        };
        let command = Command { work: Some(Rc::new(work)), uses, ..Command::default() };
        self.append(list, command, Order::Free, events)
    }
}
