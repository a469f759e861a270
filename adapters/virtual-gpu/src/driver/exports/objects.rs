//! The functions of contexts, memory, images, samplers, events and fences.

use super::*;
use crate::driver::Context;
use crate::driver::describe::{Device, Driver, IMAGE_SIDES, PITCH_ALIGNMENT};
use crate::driver::events::{Event, Fence, Pool, timestamps};
use crate::driver::host::Pages;
use crate::driver::images::{Extensions, Image, Sampler, pixel_format};
use crate::driver::memory::Request;
use crate::driver::reservations::Physical;

/// The flag for physical memory of a device. That of the host is not served.
const PHYSICAL_ON_DEVICE: u32 = 1;

/// Allocates by the descriptor whose chain starts at `next`.
///
/// # Safety
///
/// The chain is valid.
unsafe fn allocate(
    gpu: &mut Gpu,
    (context, device): (Handle, Handle),
    (kind, next): (ze_memory_type_t, Next),
    [size, alignment]: [usize; 2],
    out: Out<usize>,
) -> Result {
    // SAFETY: the caller promises it.
    let is_relaxed = unsafe { chained::<ze_relaxed_allocation_limits_exp_desc_t>(next) }.is_some();
    give(out, || gpu.allocate(context, Request { kind, device, size, alignment, is_relaxed }))
}

/// What the chain of an image's description asks for.
///
/// # Safety
///
/// The chain is valid.
unsafe fn extensions(desc: &ze_image_desc_t) -> Extensions {
    // SAFETY: the caller promises it.
    unsafe {
        Extensions {
            bindless: chained::<ze_image_bindless_exp_desc_t>(desc.pNext).map(|it| it.flags),
            sampler: chained::<ze_sampler_desc_t>(desc.pNext).copied(),
            memory: chained::<ze_image_pitched_exp_desc_t>(desc.pNext).map(|it| it.ptr.0),
            original: None,
        }
    }
}

fn check_handles(gpu: &Gpu, context: Handle, device: Handle) -> Result {
    gpu.objects.get::<Context>(context)?;
    gpu.objects.get::<Device>(device).map(drop)
}

functions! { gpu;
    fn zeContextCreate(driver: Handle, desc: In<ze_context_desc_t>, out: Out<Handle>) {
        gpu.objects.get::<Driver>(driver)?;
        given(desc)?;
        give(out, || Ok(gpu.objects.add(Handle::NULL, Context)))?;
    }

    fn zeContextCreateEx(
        driver: Handle, desc: In<ze_context_desc_t>, _count: u32, _devices: *const Handle,
        out: Out<Handle>,
    ) {
        gpu.objects.get::<Driver>(driver)?;
        given(desc)?;
        give(out, || Ok(gpu.objects.add(Handle::NULL, Context)))?;
    }

    fn zeContextDestroy(context: Handle) {
        gpu.destroy::<Context>(context)?;
    }

    fn zeContextGetStatus(context: Handle) {
        gpu.objects.get::<Context>(context)?;
    }

    // All memory is always coherent.
    fn zeContextSystemBarrier(context: Handle, device: Handle) {
        check_handles(gpu, context, device)?;
    }

    // All memory is always resident.
    fn zeContextMakeMemoryResident(context: Handle, device: Handle, at: usize, _size: usize) {
        check_handles(gpu, context, device)?;
        require(at != 0, Code::ERROR_INVALID_NULL_POINTER)?;
    }

    fn zeContextEvictMemory(context: Handle, device: Handle, at: usize, _size: usize) {
        check_handles(gpu, context, device)?;
        require(at != 0, Code::ERROR_INVALID_NULL_POINTER)?;
    }

    fn zeContextMakeImageResident(context: Handle, device: Handle, image: Handle) {
        check_handles(gpu, context, device)?;
        gpu.objects.get::<Image>(image)?;
    }

    fn zeContextEvictImage(context: Handle, device: Handle, image: Handle) {
        check_handles(gpu, context, device)?;
        gpu.objects.get::<Image>(image)?;
    }

    fn zeMemAllocShared(
        context: Handle, desc: In<ze_device_mem_alloc_desc_t>, host: In<ze_host_mem_alloc_desc_t>,
        size: usize, alignment: usize, device: Handle, out: Out<usize>,
    ) {
        given(host)?;
        let desc = (ze_memory_type_t::SHARED, given(desc)?.pNext);
        // SAFETY: the caller's chain is valid.
        unsafe { allocate(gpu, (context, device), desc, [size, alignment], out) }?;
    }

    fn zeMemAllocDevice(
        context: Handle, desc: In<ze_device_mem_alloc_desc_t>, size: usize, alignment: usize,
        device: Handle, out: Out<usize>,
    ) {
        let desc = (ze_memory_type_t::DEVICE, given(desc)?.pNext);
        // SAFETY: the caller's chain is valid.
        unsafe { allocate(gpu, (context, device), desc, [size, alignment], out) }?;
    }

    fn zeMemAllocHost(
        context: Handle, desc: In<ze_host_mem_alloc_desc_t>, size: usize, alignment: usize,
        out: Out<usize>,
    ) {
        let desc = (ze_memory_type_t::HOST, given(desc)?.pNext);
        // SAFETY: the caller's chain is valid.
        unsafe { allocate(gpu, (context, Handle::NULL), desc, [size, alignment], out) }?;
    }

    fn zeMemFree(context: Handle, at: usize) {
        gpu.objects.get::<Context>(context)?;
        gpu.free(at)?;
    }

    fn zeMemFreeExt(context: Handle, desc: In<ze_memory_free_ext_desc_t>, at: usize) {
        gpu.objects.get::<Context>(context)?;
        if given(desc)?.freePolicy.0 == 0 { gpu.free(at) } else { gpu.free_when_idle(at) }?;
    }

    fn zeMemGetAllocProperties(
        context: Handle, at: usize, out: Out<ze_memory_allocation_properties_t>, device: Out<Handle>,
    ) {
        gpu.objects.get::<Context>(context)?;
        let (out, mut owner) = (given(out)?, gpu.mapping(at).device);
        answer(out, CType::empty());
        if let Some((handle, allocation)) = gpu.allocation_at(at) {
            (out.id, out.pageSize) = (handle.serial() as u64, Pages::SIZE as u64);
            (out.r#type, owner) = match owner.non_null() {
                Some(mapped) => (ze_memory_type_t::DEVICE, mapped),
                None => (allocation.kind, allocation.device),
            };
        }
        device.into_iter().for_each(|device| *device = owner);
    }

    fn zeMemGetAddressRange(context: Handle, at: usize, base: Out<usize>, size: Out<usize>) {
        gpu.objects.get::<Context>(context)?;
        let range = gpu.allocation_at(at).ok_or(Code::ERROR_INVALID_ARGUMENT)?.1.pages.range();
        base.into_iter().for_each(|base| *base = range.start);
        size.into_iter().for_each(|size| *size = range.len());
    }

    fn zeVirtualMemQueryPageSize(context: Handle, device: Handle, size: usize, out: Out<usize>) {
        check_handles(gpu, context, device)?;
        require(size > 0, Code::ERROR_UNSUPPORTED_SIZE)?;
        *given(out)? = Pages::SIZE;
    }

    // The specification lets a driver choose another address than the one that is asked for.
    fn zeVirtualMemReserve(context: Handle, _at: usize, size: usize, out: Out<usize>) {
        give(out, || gpu.reserve(context, size))?;
    }

    fn zeVirtualMemFree(context: Handle, at: usize, size: usize) {
        gpu.objects.get::<Context>(context)?;
        gpu.free_reservation(at, size)?;
    }

    fn zeVirtualMemMap(
        context: Handle, at: usize, size: usize, physical: Handle, offset: usize, access: u32,
    ) {
        gpu.objects.get::<Context>(context)?;
        gpu.map(at, size, physical, offset, access)?;
    }

    fn zeVirtualMemUnmap(context: Handle, at: usize, size: usize) {
        gpu.objects.get::<Context>(context)?;
        gpu.unmap(at, size)?;
    }

    fn zeVirtualMemSetAccessAttribute(context: Handle, at: usize, size: usize, access: u32) {
        gpu.objects.get::<Context>(context)?;
        gpu.set_access(at, size, access)?;
    }

    fn zeVirtualMemGetAccessAttribute(
        context: Handle, at: usize, size: usize, access: Out<u32>, alike: Out<usize>,
    ) {
        gpu.objects.get::<Context>(context)?;
        (*given(access)?, *given(alike)?) = gpu.access(at, size)?;
    }

    fn zePhysicalMemCreate(
        context: Handle, device: Handle, desc: In<ze_physical_mem_desc_t>, out: Out<Handle>,
    ) {
        let desc = given(desc)?;
        require(desc.flags <= PHYSICAL_ON_DEVICE, Code::ERROR_UNSUPPORTED_ENUMERATION)?;
        give(out, || gpu.create_physical(context, device, desc.size))?;
    }

    fn zePhysicalMemDestroy(context: Handle, physical: Handle) {
        gpu.objects.get::<Context>(context)?;
        gpu.destroy::<Physical>(physical)?;
    }

    fn zeImageGetProperties(device: Handle, desc: In<ze_image_desc_t>, out: Out<ze_image_properties_t>) {
        type Filters = ze_image_sampler_filter_flags_t;
        gpu.objects.get::<Device>(device)?;
        let is_known = gpu.profile.has_images && pixel_format(&given(desc)?.format).is_ok();
        given(out)?.samplerFilterFlags.0 = if is_known { Filters::POINT.0 | Filters::LINEAR.0 } else { 0 };
    }

    fn zeImageCreate(context: Handle, device: Handle, desc: In<ze_image_desc_t>, out: Out<Handle>) {
        let desc = given(desc)?;
        // SAFETY: the caller's chain is valid.
        give(out, || gpu.create_image(context, device, desc, unsafe { extensions(desc) }))?;
    }

    fn zeImageViewCreateExt(
        context: Handle, device: Handle, desc: In<ze_image_desc_t>, image: Handle, out: Out<Handle>,
    ) {
        let desc = given(desc)?;
        // SAFETY: the caller's chain is valid.
        let extensions = Extensions { original: Some(image), ..unsafe { extensions(desc) } };
        give(out, || gpu.create_image(context, device, desc, extensions))?;
    }

    fn zeImageGetDeviceOffsetExp(image: Handle, out: Out<u64>) {
        give(out, || gpu.device_offset(image))?;
    }

    fn zeMemGetPitchFor2dImage(
        context: Handle, device: Handle, width: usize, _height: usize, pixel: u32, out: Out<usize>,
    ) {
        check_handles(gpu, context, device)?;
        require(pixel.is_power_of_two() && pixel <= 16, Code::ERROR_INVALID_ARGUMENT)?;
        require((1..=IMAGE_SIDES[0] as usize).contains(&width), Code::ERROR_INVALID_SIZE)?;
        *given(out)? = (width * pixel as usize).next_multiple_of(PITCH_ALIGNMENT);
    }

    fn zeImageDestroy(image: Handle) {
        gpu.destroy::<Image>(image)?;
    }

    fn zeSamplerCreate(context: Handle, device: Handle, desc: In<ze_sampler_desc_t>, out: Out<Handle>) {
        give(out, || gpu.create_sampler(context, device, *given(desc)?))?;
    }

    fn zeSamplerDestroy(sampler: Handle) {
        gpu.destroy::<Sampler>(sampler)?;
    }

    fn zeEventPoolCreate(
        context: Handle, desc: In<ze_event_pool_desc_t>, _count: u32, _devices: *const Handle,
        out: Out<Handle>,
    ) {
        let desc = *given(desc)?;
        // SAFETY: the caller's chain is valid.
        let counter = unsafe { chained::<ze_event_pool_counter_based_exp_desc_t>(desc.pNext) };
        give(out, || gpu.create_pool(context, desc, counter.is_some()))?;
    }

    fn zeEventPoolDestroy(pool: Handle) {
        gpu.destroy::<Pool>(pool)?;
    }

    fn zeEventPoolGetContextHandle(pool: Handle, out: Out<Handle>) {
        gpu.objects.get::<Pool>(pool)?;
        *given(out)? = gpu.objects.parent(pool);
    }

    fn zeEventPoolGetFlags(pool: Handle, out: Out<ze_event_pool_flags_t>) {
        *given(out)? = gpu.objects.get::<Pool>(pool)?.desc.flags;
    }

    fn zeEventCreate(pool: Handle, desc: In<ze_event_desc_t>, out: Out<Handle>) {
        give(out, || gpu.create_event(pool, given(desc)?))?;
    }

    fn zeEventCounterBasedCreate(
        context: Handle, device: Handle, desc: In<ze_event_counter_based_desc_t>, out: Out<Handle>,
    ) {
        check_handles(gpu, context, device)?;
        let desc = given(desc)?;
        let is_shared = desc.flags.contains(ze_event_counter_based_flags_t::IPC);
        require(!is_shared, Code::ERROR_UNSUPPORTED_FEATURE)?;
        let event = Event::new(context, true, [desc.signal, desc.wait]);
        give(out, || Ok(gpu.objects.add(context, event)))?;
    }

    fn zeEventDestroy(event: Handle) {
        gpu.destroy::<Event>(event)?;
    }

    fn zeEventHostSignal(event: Handle) {
        gpu.signal_event(event)?;
    }

    fn zeEventHostSynchronize(event: Handle, timeout: u64) {
        gpu.await_event(event, timeout)?;
    }

    fn zeEventQueryStatus(event: Handle) {
        gpu.await_event(event, 0)?;
    }

    fn zeEventHostReset(event: Handle) {
        gpu.reset_event(event)?;
    }

    fn zeEventQueryKernelTimestamp(event: Handle, out: Out<ze_kernel_timestamp_result_t>) {
        gpu.await_event(event, 0)?;
        *given(out)? = timestamps(&gpu.objects.get::<Event>(event)?.signal());
    }

    fn zeEventGetEventPool(event: Handle, out: Out<Handle>) {
        let (context, parent) = (gpu.objects.get::<Event>(event)?.context, gpu.objects.parent(event));
        *given(out)? = if parent == context { Handle::NULL } else { parent };
    }

    fn zeEventGetSignalScope(event: Handle, out: Out<u32>) {
        *given(out)? = gpu.objects.get::<Event>(event)?.scopes[0];
    }

    fn zeEventGetWaitScope(event: Handle, out: Out<u32>) {
        *given(out)? = gpu.objects.get::<Event>(event)?.scopes[1];
    }

    fn zeFenceCreate(queue: Handle, desc: In<ze_fence_desc_t>, out: Out<Handle>) {
        let is_signalled = given(desc)?.flags.contains(ze_fence_flags_t::SIGNALED);
        give(out, || gpu.create_fence(queue, is_signalled))?;
    }

    fn zeFenceDestroy(fence: Handle) {
        gpu.destroy::<Fence>(fence)?;
    }

    fn zeFenceHostSynchronize(fence: Handle, timeout: u64) {
        gpu.await_fence(fence, timeout)?;
    }

    fn zeFenceQueryStatus(fence: Handle) {
        gpu.await_fence(fence, 0)?;
    }

    fn zeFenceReset(fence: Handle) {
        gpu.reset_fence(fence)?;
    }
}
