//! A valid call of any function, made up from the names and types of its parameters.
//!
//! It is as full as it can be on any device: it has a wait list, and each optional description.

use crate::device_tests::lifetime::binary_of_smallest;
use crate::device_tests::toolkit::*;
use ur_conform_adapters::member;
use ur_conform_adapters::ur::kernels::SPECIALIZATION_ID;
use ur_conform_adapters::ur::{image_desc, objects};
use ur_conform_expectations::objects::IMAGE_SIZE;
use ur_conform_expectations::{Function, Kind};

/// The bytes that a command moves.
pub(super) const SIZE: usize = 64;
/// The kernel that is launched where arguments can be given.
const COUNT_UP: &str = "count_up";

/// Makes the arguments of one call.
pub(super) struct Arguments<'a> {
    trial: &'a Trial<'a>,
    function: &'static str,
    pub declared: &'a Function,
    /// Whether the call is to be made as it is. One that is only to be refused is spared what is
    /// costly or has to be undone: a compilation, a mapping, an appended command.
    is_made: bool,
    /// The objects that several arguments have to agree on.
    buffer: Option<Handle>,
    kernel: Option<Handle>,
    command_buffer: Option<Handle>,
    command: Option<Handle>,
    /// Why an argument is null, if the device has no such thing or the suite cannot make one.
    pub lacking: Option<Missing>,
}

impl<'a> Arguments<'a> {
    pub fn new(trial: &'a Trial<'a>, function: &'static str, is_made: bool) -> Result<Self> {
        let declared = match trial.session.library.declaration(function) {
            Some((_, declared)) => declared,
            None if !trial.session.owes(function) => {
                return unsupported(format!("{} has no {function}", trial.session.table.release));
            }
            None => return Err(FailedCall::new(function, Got::UNKNOWN_SIGNATURE).into()),
        };
        let (buffer, kernel, command_buffer, command, lacking) = Default::default();
        Ok(Self {
            trial,
            function,
            declared,
            is_made,
            buffer,
            kernel,
            command_buffer,
            command,
            lacking,
        })
    }

    /// The call.
    pub fn call(&mut self) -> Result<Call> {
        let mut arguments = Vec::new();
        for (name, ty) in self.declared.parameters.iter().zip(&self.declared.types) {
            if !self.leaves_out(name) {
                arguments.push((name.clone().into(), self.value(name, ty)?));
            }
        }
        Ok(Call { function: self.function.into(), arguments, is_strict: false })
    }

    /// A valid value of the parameter or member `name`, or null if it is [lacking](Self::lacking).
    pub fn value(&mut self, name: &str, ty: &str) -> Result<Argument> {
        match self.by_name(name, ty) {
            Err(Stop::Missing(why @ (Missing::Unsupported(_) | Missing::Untried(_)))) => {
                self.lacking.get_or_insert(why);
                Ok(0.into())
            }
            // It is for the test of that other function to judge.
            Err(stop) if !self.is_made && stop.refusal().is_some() => {
                self.lacking.get_or_insert(Missing::Untried(format!("no {name} could be made")));
                Ok(0.into())
            }
            value => value,
        }
    }

    /// Whether the function has `parameter`.
    pub fn takes(&self, parameter: &str) -> bool {
        self.declared.parameters.iter().any(|own| own == parameter)
    }

    /// A launch of the call's kernel, less its queue.
    pub fn launch(&mut self) -> Result<Call> {
        let (kernel, args) = (self.kernel()?, self.kernel_args()?);
        // A launch that carries its arguments would replace the one that the call sets.
        Ok(match self.is("SetArg") {
            true => self.trial.launch_after_setting(kernel, Range::items(1), &args),
            false => self.trial.launch_call(kernel, Range::items(1), &args),
        }?)
    }

    fn is(&self, word: &str) -> bool {
        self.function.contains(word)
    }

    /// Whether the optional parameter `name` asks for something that not every device has.
    fn leaves_out(&self, name: &str) -> bool {
        match name {
            "numEventsInWaitList" | "phEventWaitList" | "phCommand" => self.is("Append"),
            "phEvent" => (self.is("Append") || self.takes("hQueue")) && !self.is("Timestamp"),
            "pPool" => self.takes("hQueue"),
            "launchPropList" => self.takes("numPropsInLaunchPropList") && !self.is("Custom"),
            "numPropsInLaunchPropList" => !self.is("Custom"),
            "numKernelAlternatives" | "phKernelAlternatives" | "hChildCommandBuffer" => true,
            "pool" | "pHost" => true,
            _ => false,
        }
    }

    fn by_name(&mut self, name: &str, ty: &str) -> Result<Argument> {
        let trial = self.trial;
        Ok(match name {
            "size" if self.is("CreateWithBinary") => self.code()?.len().into(),
            "size" if self.is("VirtualMem") || self.is("PhysicalMem") => {
                // Any size will do for a device that has no such memory.
                trial.page(trial.shared_context()?).unwrap_or(SIZE).into()
            }
            "size" => SIZE.into(),
            "length" => self.code()?.len().into(),
            "pLengths" => [self.code()?.len()].into(),
            "pIL" | "pBinary" => self.code()?[..].into(),
            "ppBinaries" => [&self.code()?[..]].into(),
            "count" if self.is("GlobalVariable") => 4.into(),
            "patternSize" | "argSize" | "elementSizeBytes" | "numArgs" => 4.into(),
            "pPattern" => [7_u8; 4][..].into(),
            "pArgValue" if self.takes("argSize") => [7_u8; 4][..].into(),
            "argIndex" if self.takes("argSize") => 2.into(),
            "width" | "widthInBytes" | "pitch" | "srcPitch" | "dstPitch" => 16.into(),
            "height" => 2.into(),
            "TensorRank" => 3.into(),
            "pGlobalWorkSize" | "pLocalWorkSize" => [1; 3].into(),
            "pGlobalWorkOffset" => [0; 3].into(),
            "pSuggestedLocalWorkSize" => Argument::Output(3, 0),
            "pArgs" => self.launch()?.argument(usize::MAX, member!(Member::pArgs)).clone(),
            "propSize" => (if self.is("SetExecInfo") { 1 } else { 8 }).into(),
            "pPropValue" if self.is("SetExecInfo") => [1_u8][..].into(),
            "pKernelName" | "pFunctionName" => COUNT_UP.into(),
            "name" | "pGlobalVariableName" => "counters".into(),
            "pFrontendOption" => "-O2".into(),
            "pLayerName" => "UR_LAYER_PARAMETER_VALIDATION".into(),
            "filePath" => "/dev/null".into(),
            "pfnNotify" | "pfnLoggerCallback" => Argument::Counter(3),
            "pfnNativeEnqueue" => Argument::Counter(2),
            _ if name.starts_with("pfn") => Argument::Counter(1),
            "data" | "pData" | "pUserData" => trial.counter().into(),
            "NumBinaries" => 4.into(),
            "pBinaries" => ["spir64", "nvptx64", "amdgcn", "native_cpu"]
                .map(|target| fields!(pDeviceTargetSpec = target))
                .into(),
            "pSyncPointWaitList" => [if self.is_made { self.sync_point()? } else { 0 }].into(),
            "pMappedPtr" if self.is_made => self.mapping()?.into(),
            "pMem" if self.is_made && self.is("EnqueueUSMFree") => {
                let queue = trial.default_queue()?;
                let allocate =
                    call!(urEnqueueUSMDeviceAllocExp { hQueue: queue, size: SIZE, ppMem: OUT });
                // SAFETY: the queue is live.
                unsafe { trial.output(allocate) }?.into()
            }
            "phDevices" | "phAdapters"
                if self.takes("NumEntries") && !self.takes("NumAdapters") =>
            {
                OUT
            }
            "phDevices"
            | "phAdapters"
            | "phEventWaitList"
            | "phPrograms"
            | "phMemList"
            | "phKernelAlternatives" => [self.object(name, ty.trim_end_matches(" *"))?].into(),
            "count" | "DeviceCount" | "workDim" | "localWorkSize" => 1.into(),
            _ if name.starts_with("num") || name.starts_with("Num") => 1.into(),
            _ => return self.by_type(name, ty),
        })
    }

    fn by_type(&mut self, name: &str, ty: &str) -> Result<Argument> {
        let (trial, image) = (self.trial, image_desc(IMAGE_CHANNEL_ORDER_RGBA, IMAGE_SIZE));
        // A copy of the host's memory, which the caller may reuse as any other input.
        let copies = self.is("MemBufferCreate") && self.takes("size");
        let (target, is_pointer) = ty.strip_suffix('*').map_or((ty, false), |to| (to.trim(), true));
        let kind = trial.session.table.ty(target).map(|known| known.kind);
        Ok(match (target, kind.as_deref()) {
            ("void", _) if self.is("USM") || self.is("Pointer") => {
                let is_hint = self.is("Prefetch") || self.is("Advise");
                let is_shared = is_hint && trial.has_usm(Usm::Shared)?;
                let kind = if is_shared { Usm::Shared } else { trial.any_usm()? };
                trial.new_memory(kind, SMALL)?.handle().into()
            }
            ("void", _) => trial.host(SMALL).into(),
            ("char", _) => "".into(),
            ("ur_rect_region_t", _) => fields!(width = 4, height = 2, depth = 1).into(),
            ("ur_image_format_t", _) => image.0.into(),
            ("ur_image_desc_t", _) => image.1.into(),
            ("ur_buffer_region_t", _) => fields!(size = SIZE).into(),
            ("ur_buffer_properties_t", _) => fields!(pHost = &[7; SIZE][..]).into(),
            ("ur_mem_flags_t", _) if copies => {
                (MEM_FLAG_READ_WRITE | MEM_FLAG_ALLOC_COPY_HOST_POINTER).into()
            }
            ("ur_mem_flags_t", _) => MEM_FLAG_READ_WRITE.into(),
            ("ur_usm_advice_flags_t" | "ur_usm_migration_flags_t", Some(Kind::Flags(all))) => {
                all.first().map_or(0, |first| first.value).into()
            }
            ("ur_map_flags_t", _) => MAP_FLAG_READ.into(),
            ("ur_kernel_arg_mem_obj_properties_t", _) => {
                fields!(memoryAccess = MEM_FLAG_READ_WRITE).into()
            }
            ("ur_device_partition_properties_t", _) => {
                let property = fields!(r#type = DEVICE_PARTITION_EQUALLY, value = 1);
                fields!(pProperties = property, PropCount = 1).into()
            }
            ("ur_specialization_constant_info_t", _) => {
                fields!(id = SPECIALIZATION_ID, size = 4, pValue = &[7; 4][..]).into()
            }
            ("ur_exp_command_buffer_update_kernel_launch_desc_t", _) => self.update()?.into(),
            (_, Some(Kind::Record { .. })) => fields!().into(),
            _ if is_pointer => OUT,
            (_, Some(Kind::Handle)) => self.object(name, ty)?.into(),
            (_, Some(Kind::Enum(all))) => all.first().map_or(0, |first| first.value).into(),
            // Offsets, pitches and flags. A native handle is a number too, and no clause is about it.
            _ => 0.into(),
        })
    }

    fn object(&mut self, name: &str, ty: &str) -> Result<Handle> {
        let (trial, fixtures) = (self.trial, self.trial.fixtures);
        Ok(match ty {
            "ur_loader_config_handle_t" => fixtures.get(&objects::LOADER)?,
            "ur_adapter_handle_t" => fixtures.root.adapter,
            "ur_platform_handle_t" => fixtures.root.listed.platform,
            "ur_device_handle_t" => trial.device(),
            "ur_context_handle_t" => trial.shared_context()?,
            "ur_queue_handle_t" => trial.default_queue()?,
            "ur_event_handle_t" => fixtures.get(&objects::EVENT)?,
            "ur_sampler_handle_t" => fixtures.get(&objects::SAMPLER)?,
            "ur_physical_mem_handle_t" => fixtures.get(&objects::PHYSICAL_MEMORY)?,
            "ur_usm_pool_handle_t" if self.is("Exp") => fixtures.get(&objects::ASYNC_POOL)?,
            "ur_usm_pool_handle_t" => fixtures.get(&objects::USM_POOL)?,
            "ur_mem_handle_t" if name.starts_with("hImage") => {
                trial.require(IMAGE_SUPPORT)?;
                let (flags, order) = (MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA);
                trial.image(trial.shared_context()?, flags, order, IMAGE_SIZE)?.handle()
            }
            "ur_mem_handle_t" => *self.buffer.insert(trial.new_buffer(SMALL)?),
            "ur_program_handle_t" => self.program()?,
            "ur_kernel_handle_t" => self.kernel()?,
            "ur_exp_command_buffer_handle_t" => self.command_buffer()?,
            "ur_exp_command_buffer_command_handle_t" => self.command()?,
            _ => return untried(format!("the suite makes no {ty} for this test")),
        })
    }

    fn code(&self) -> Result<Vec<u8>> {
        let code = self.trial.fixtures.code(SMALLEST)?;
        match (code.format() == Format::Il, self.is("WithIL")) {
            (true, false) if self.is_made => {
                let (binary, size) = binary_of_smallest(self.trial)?;
                Ok(self.trial.load(binary, size))
            }
            (false, true) if self.is_made => unsupported("the device is given no IL"),
            _ => Ok(code.bytes().into()),
        }
    }

    fn program(&self) -> Result<Handle> {
        let trial = self.trial;
        if self.is_made && self.is("GlobalVariable") {
            return Ok(trial.fixtures.program_with("increment_counters", "")?);
        }
        if !self.is_made || self.is("Kernel") || self.is("Function") {
            return Ok(trial.fixtures.program_with(COUNT_UP, "")?);
        }
        let (context, program) = (trial.shared_context()?, trial.unbuilt_program()?);
        if self.is("Link") {
            // SAFETY: the program is of that context.
            unsafe {
                trial.call(call!(urProgramCompile { hContext: context, hProgram: program }))
            }?;
        }
        Ok(program)
    }

    /// A launch that carries no arguments is of a kernel that has none.
    fn has_kernel_args(&self) -> bool {
        self.takes("pArgs") || !self.takes("pGlobalWorkSize")
    }

    fn kernel(&mut self) -> Result<Handle> {
        let name = if self.has_kernel_args() { COUNT_UP } else { "empty" };
        let kernel = self.kernel.map_or_else(|| self.trial.kernel_named(name), Ok)?;
        Ok(*self.kernel.insert(kernel))
    }

    fn kernel_args(&self) -> Result<Vec<Arg>> {
        Ok(match self.has_kernel_args() {
            true => writing_to(self.trial.new_buffer(SMALL)?, &counting_args(1)),
            false => Vec::new(),
        })
    }

    fn mapping(&self) -> Result<Handle> {
        let map = call!(urEnqueueMemBufferMap {
            hQueue: self.trial.default_queue()?,
            hBuffer: self.buffer,
            blockingMap: true,
            mapFlags: MAP_FLAG_READ,
            size: SIZE,
            ppRetMap: OUT
        });
        // SAFETY: the buffer is larger.
        Ok(unsafe { self.trial.output(map) }?)
    }

    /// The call's command buffer, which is open unless it is to be submitted or updated.
    pub fn command_buffer(&mut self) -> Result<Handle> {
        if let Some(buffer) = self.command_buffer {
            return Ok(buffer);
        }
        let trial = self.trial;
        let is_updatable = self.is("Update") || self.takes("hCommand");
        trial.require(COMMAND_BUFFER_SUPPORT_EXP)?;
        if is_updatable
            && !self.updates(DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_ARGUMENTS)?
        {
            return unsupported("the device does not say that it can update a kernel's arguments");
        }
        let buffer = trial.command_buffer(
            trial.shared_context()?,
            fields!(isUpdatable = is_updatable, isInOrder = self.takes("hQueue")),
        )?;
        if is_updatable {
            let append = trial.append_call(
                self.kernel()?,
                Range::one_group([1; 3]),
                &self.kernel_args()?,
            )?;
            let row = fields!(workDim = 1);
            // SAFETY: these are the kernel's arguments, and it writes one word.
            self.command =
                Some(unsafe { trial.append_updatable(buffer, append.with(row)) }?.handle(1)?);
        }
        self.command_buffer = Some(buffer);
        if self.is_made && self.takes("hQueue") {
            self.sync_point()?;
        }
        if is_updatable || self.takes("hQueue") {
            trial.finalize(buffer)?;
        }
        Ok(buffer)
    }

    fn command(&mut self) -> Result<Handle> {
        self.command_buffer()?;
        Ok(self.command.expect("a function that takes a command has an updatable buffer"))
    }

    /// That of a copy which is appended to the command buffer.
    fn sync_point(&mut self) -> Result<u64> {
        let copy = call!(urCommandBufferAppendMemBufferCopyExp {
            hCommandBuffer: self.command_buffer()?,
            hSrcMem: self.trial.new_buffer(SMALL)?,
            hDstMem: self.trial.new_buffer(SMALL)?,
            size: SIZE,
            pSyncPoint: OUT
        });
        // SAFETY: both buffers are larger.
        Ok(self.trial.optional(unsafe { self.trial.call(copy) })?.number(0))
    }

    /// Whether the device can update all that `flags` name.
    fn updates(&self, flags: u32) -> Result<bool> {
        Ok(self.trial.flags(COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP)? & flags == flags)
    }

    /// An update of a value, and of the sizes where the device can do that.
    fn update(&mut self) -> Result<Struct> {
        let command = self.command()?;
        let sizes = DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_SIZE
            | DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_LOCAL_WORK_SIZE;
        let sizes = self.updates(sizes)?.then_some([1; 3]);
        Ok(fields!(
            hCommand = (!self.takes("hCommand")).then_some(command),
            newWorkDim = 1,
            numNewValueArgs = 1,
            pNewValueArgList = fields!(argIndex = 2, argSize = 4, pNewValueArg = &[7; 4][..]),
            pNewGlobalWorkSize = sizes,
            pNewLocalWorkSize = sizes
        ))
    }
}
