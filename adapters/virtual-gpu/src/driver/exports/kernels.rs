//! The functions of modules and kernels, and those that append a launch.

use super::commands::linear;
use super::*;
use crate::driver::describe::most_group_size;
use crate::driver::kernels::{Groups, Kernel};
use crate::driver::modules::{Built, Log, Module, unpack};
use crate::driver::spirv::{Parameter, Spirv};

/// One part of a module, with its specialization constants set.
///
/// # Safety
///
/// The code has that size, and the constants are null or as `ze_module_constants_t` describes.
unsafe fn part(code: Address, size: usize, constants: Address) -> Result<Option<Spirv>> {
    // SAFETY: the caller promises it. A constant's value has the size that the module gives it.
    unsafe {
        let Some(mut spirv) = Spirv::parse(slice(pointer(code.0), size)?) else { return Ok(None) };
        if let Some(all) = pointer::<ze_module_constants_t>(constants.0).as_ref() {
            let count = all.numConstants as usize;
            let values = slice::<*const u8>(pointer(all.pConstantValues.0), count)?;
            for (id, value) in slice(pointer(all.pConstantIds.0), count)?.iter().zip(values) {
                spirv.specialize(*id, |size| slice(*value, size).unwrap_or_default().to_vec());
            }
        }
        Ok(Some(spirv))
    }
}

/// The code that `desc` gives.
///
/// # Safety
///
/// The descriptor and its chain are valid.
unsafe fn parts(desc: &ze_module_desc_t) -> Result<Built<Vec<Spirv>>> {
    // SAFETY: the caller promises it.
    let parts = unsafe {
        if let Some(program) = chained::<ze_module_program_exp_desc_t>(desc.pNext) {
            let count = program.count as usize;
            let codes = slice::<Address>(pointer(program.pInputModules.0), count)?;
            let sizes = slice::<usize>(pointer(program.inputSizes.0), count)?;
            let constants = slice::<Address>(pointer(program.pConstants.0), count).ok();
            let constants = |at| constants.map_or(Address(0), |all: &[_]| all[at]);
            (0..count).map(|at| part(codes[at], sizes[at], constants(at))).collect::<Result<_>>()?
        } else if desc.format == ze_module_format_t::NATIVE {
            let parts = unpack(slice(pointer(desc.pInputModule.0), desc.inputSize)?);
            let log = "the virtual GPU did not write this binary";
            return Ok(parts.ok_or((Code::ERROR_INVALID_NATIVE_BINARY, log.into())));
        } else {
            require(desc.inputSize > 0, Code::ERROR_INVALID_SIZE)?;
            part(desc.pInputModule, desc.inputSize, desc.pConstants)?.map(|part| vec![part])
        }
    };
    Ok(parts.ok_or((Code::ERROR_MODULE_BUILD_FAILURE, "the code is not SPIR-V".into())))
}

functions! { gpu;
    fn zeModuleCreate(
        context: Handle, device: Handle, desc: In<ze_module_desc_t>, out: Out<Handle>, log: Out<Handle>,
    ) {
        let out = given(out)?;
        // SAFETY: the caller's descriptor is valid.
        let built = match unsafe { parts(given(desc)?) }? {
            Ok(parts) => gpu.create_module(context, device, parts)?,
            Err(failure) => Err(failure),
        };
        *out = gpu.log(built, log)?;
    }

    fn zeModuleDestroy(module: Handle) {
        gpu.destroy::<Module>(module)?;
    }

    fn zeModuleDynamicLink(count: u32, modules: *const Handle, log: Out<Handle>) {
        // SAFETY: the caller gives so many modules.
        let linked = gpu.link(unsafe { slice(modules, count as usize) }?)?;
        gpu.log(linked, log)?;
    }

    fn zeModuleGetNativeBinary(module: Handle, size: Out<usize>, out: *mut u8) {
        let binary = gpu.objects.get::<Module>(module)?.native_binary();
        // The size is an output alone.
        *given(size)? = binary.len();
        // SAFETY: the caller has room for the binary, or asks for its size.
        unsafe { bytes(Some(&mut binary.len()), out, &binary) }?;
    }

    fn zeModuleGetGlobalPointer(module: Handle, name: *const c_char, size: Out<usize>, at: Out<usize>) {
        // SAFETY: the name is a C string.
        let found = gpu.objects.get::<Module>(module)?.global(unsafe { string(name) }?)?;
        size.into_iter().for_each(|size| *size = found.0);
        at.into_iter().for_each(|at| *at = found.1);
    }

    fn zeModuleGetKernelNames(module: Handle, count: Out<u32>, out: *mut *const c_char) {
        let module = gpu.objects.get::<Module>(module)?;
        let names = Vec::from_iter(module.interface.entries.iter().map(|it| it.name.as_ptr()));
        // SAFETY: the caller has room for its count.
        unsafe { list(count, out, &names, assign) }?;
    }

    fn zeModuleGetProperties(module: Handle, out: Out<ze_module_properties_t>) {
        let has_imports = !gpu.objects.get::<Module>(module)?.interface.imports.is_empty();
        given(out)?.flags.0 = if has_imports { ze_module_property_flags_t::IMPORTS.0 } else { 0 };
    }

    fn zeModuleBuildLogDestroy(log: Handle) {
        gpu.destroy::<Log>(log)?;
    }

    fn zeModuleBuildLogGetString(log: Handle, size: Out<usize>, out: *mut u8) {
        // SAFETY: the caller has room for its size.
        unsafe { bytes(size, out, gpu.objects.get::<Log>(log)?.0.as_bytes_with_nul()) }?;
    }

    fn zeKernelCreate(module: Handle, desc: In<ze_kernel_desc_t>, out: Out<Handle>) {
        // SAFETY: the name is a C string.
        let name = unsafe { string(pointer(given(desc)?.pKernelName.0)) }?;
        give(out, || gpu.create_kernel(module, name))?;
    }

    fn zeKernelDestroy(kernel: Handle) {
        gpu.destroy::<Kernel>(kernel)?;
    }

    fn zeKernelSetCacheConfig(kernel: Handle, flags: u32) {
        gpu.objects.get::<Kernel>(kernel)?;
        require(flags <= 3, Code::ERROR_INVALID_ENUMERATION)?;
    }

    fn zeKernelSetGroupSize(kernel: Handle, x: u32, y: u32, z: u32) {
        gpu.objects.get::<Kernel>(kernel)?.set_group_size([x, y, z])?;
    }

    fn zeKernelSuggestGroupSize(
        kernel: Handle, x: u32, y: u32, z: u32, out_x: Out<u32>, out_y: Out<u32>, out_z: Out<u32>,
    ) {
        let size = gpu.objects.get::<Kernel>(kernel)?.suggest_group_size([x, y, z])?;
        [*given(out_x)?, *given(out_y)?, *given(out_z)?] = size;
    }

    // OpenCL does not promise to run two groups at once.
    fn zeKernelSuggestMaxCooperativeGroupCount(kernel: Handle, out: Out<u32>) {
        gpu.objects.get::<Kernel>(kernel)?;
        *given(out)? = 1;
    }

    fn zeKernelSetArgumentValue(kernel: Handle, index: u32, size: usize, value: *const u8) {
        // SAFETY: the value is null, or has that size.
        let value = unsafe { slice(value, size) }.ok().filter(|_| !value.is_null());
        gpu.objects.get::<Kernel>(kernel)?.set_argument(index as usize, size, value)?;
    }

    fn zeKernelSetIndirectAccess(kernel: Handle, flags: u32) {
        gpu.objects.get::<Kernel>(kernel)?.indirect_access.set(flags);
    }

    fn zeKernelGetIndirectAccess(kernel: Handle, out: Out<u32>) {
        *given(out)? = gpu.objects.get::<Kernel>(kernel)?.indirect_access.get();
    }

    fn zeKernelGetSourceAttributes(kernel: Handle, size: Out<u32>, out: In<*mut u8>) {
        let (text, size) = (gpu.objects.get::<Kernel>(kernel)?.entry.attributes(), given(size)?);
        let (mut wide, out) = (*size as usize, out.copied().unwrap_or(std::ptr::null_mut()));
        // SAFETY: the caller has room for its size.
        unsafe { bytes(Some(&mut wide), out, text.as_bytes_with_nul()) }?;
        *size = wide as u32;
    }

    fn zeKernelGetProperties(kernel: Handle, out: Out<ze_kernel_properties_t>) {
        type Preferred = ze_kernel_preferred_group_size_properties_t;
        let (kernel, out) = (gpu.objects.get::<Kernel>(kernel)?, given(out)?);
        answer(out, kernel.properties());
        // SAFETY: the caller's chain is valid.
        if let Some(preferred) = unsafe { chained::<Preferred>(out.pNext) } {
            preferred.preferredMultiple = kernel.sub_group_size();
        }
        // SAFETY: the caller's chain is valid.
        if let Some(most) = unsafe { chained::<ze_kernel_max_group_size_properties_ext_t>(out.pNext) } {
            most.maxGroupSize = most_group_size();
        }
    }

    fn zeKernelGetName(kernel: Handle, size: Out<usize>, out: *mut u8) {
        let kernel = gpu.objects.get::<Kernel>(kernel)?;
        // SAFETY: the caller has room for its size.
        unsafe { bytes(size, out, kernel.entry.name.as_bytes_with_nul()) }?;
    }

    fn zeKernelSetGlobalOffsetExp(kernel: Handle, x: u32, y: u32, z: u32) {
        gpu.objects.get::<Kernel>(kernel)?.offset.set([x, y, z]);
    }
}

/// `ze_group_count_t` or `ze_group_size_t`.
#[repr(C)]
pub struct Dimensions([u32; 3]);

impl Shown for Dimensions {}

appends! { gpu, events;
    fn zeCommandListAppendLaunchKernel(list: Handle, kernel: Handle, groups: In<Dimensions>) {
        gpu.launch(list, kernel, Groups::Given(given(groups)?.0), events)
    }

    fn zeCommandListAppendLaunchCooperativeKernel(list: Handle, kernel: Handle, groups: In<Dimensions>) {
        let groups = given(groups)?.0;
        require(groups.iter().all(|count| *count <= 1), Code::ERROR_INVALID_ARGUMENT)?;
        gpu.launch(list, kernel, Groups::Given(groups), events)
    }

    fn zeCommandListAppendLaunchKernelIndirect(list: Handle, kernel: Handle, groups: usize) {
        // SAFETY: the caller keeps the memory until the command has run.
        let groups = unsafe { linear(gpu, groups, size_of::<Dimensions>()) }?;
        gpu.launch(list, kernel, Groups::At(groups), events)
    }

    fn zeCommandListAppendLaunchKernelWithParameters(
        list: Handle, kernel: Handle, groups: In<Dimensions>, _next: usize,
    ) {
        gpu.launch(list, kernel, Groups::Given(given(groups)?.0), events)
    }

    fn zeCommandListAppendLaunchKernelWithArguments(
        list: Handle, handle: Handle, groups: Dimensions, size: Dimensions,
        values: *const *const u8, _next: usize,
    ) {
        let kernel = gpu.objects.get::<Kernel>(handle)?;
        kernel.set_group_size(size.0)?;
        let parameters = &kernel.entry.parameters;
        // SAFETY: the caller gives a pointer for each parameter.
        for (index, value) in unsafe { slice(values, parameters.len()) }?.iter().enumerate() {
            // SAFETY: each is null, or points to a whole value. That of local memory is its size.
            let value = unsafe { slice(*value, parameters[index].size()) }.ok();
            let local = value.filter(|_| parameters[index] == Parameter::Local);
            let size = local.and_then(|size| size.try_into().ok()).map_or(0, usize::from_ne_bytes);
            kernel.set_argument(index, size, value)?;
        }
        gpu.launch(list, handle, Groups::Given(groups.0), events)
    }
}
