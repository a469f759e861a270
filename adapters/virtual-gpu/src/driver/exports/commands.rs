//! The functions of queues and lists, and those that append anything but a launch.

use super::*;
use crate::driver::lists::{List, Queue};

type ImageRegion<'a> = In<'a, ze_image_region_t>;

/// # Safety
///
/// As for [`place`].
pub unsafe fn linear(gpu: &Gpu, start: usize, size: usize) -> Result<Place> {
    // SAFETY: the caller promises it.
    unsafe { place(gpu, start, Region::linear(start, size)) }
}

/// A depth of 0 stands for a copy in two dimensions, which ignores the slices.
fn boxed(base: usize, part: &ze_copy_region_t, pitches: [u32; 2]) -> Region {
    let origin = [part.originX, part.originY, if part.depth == 0 { 0 } else { part.originZ }];
    let extent = [part.width, part.height, part.depth.max(1)];
    let wide = |number| number as usize;
    Region::within(base, origin.map(wide), extent.map(wide), pitches.map(wide))
}

/// The memory at `start` that holds as many pixels as `pixels`. A pitch of 0 leaves no gaps.
///
/// # Safety
///
/// As for [`place`].
unsafe fn beside(gpu: &Gpu, pixels: &Place, start: usize, [row, slice]: [u32; 2]) -> Result<Place> {
    let extent = pixels.span.region().extent;
    let row = if row == 0 { extent[0] } else { row as usize };
    let slice = if slice == 0 { row * extent[1] } else { slice as usize };
    // SAFETY: the caller promises it.
    unsafe { place(gpu, start, Region { start, extent, pitches: [row, slice] }) }
}

functions! { gpu;
    fn zeCommandQueueCreate(
        context: Handle, device: Handle, desc: In<ze_command_queue_desc_t>, out: Out<Handle>,
    ) {
        give(out, || gpu.create_queue(context, device, *given(desc)?))?;
    }

    fn zeCommandQueueDestroy(queue: Handle) {
        gpu.destroy::<Queue>(queue)?;
    }

    fn zeCommandQueueExecuteCommandLists(queue: Handle, count: u32, lists: *const Handle, fence: Handle) {
        // SAFETY: the caller gives so many lists.
        gpu.execute(queue, unsafe { slice(lists, count as usize) }?, fence)?;
    }

    fn zeCommandQueueSynchronize(queue: Handle, timeout: u64) {
        gpu.await_queue(queue, timeout)?;
    }

    fn zeCommandQueueGetOrdinal(queue: Handle, out: Out<u32>) {
        *given(out)? = gpu.objects.get::<Queue>(queue)?.desc.ordinal;
    }

    fn zeCommandQueueGetIndex(queue: Handle, out: Out<u32>) {
        *given(out)? = gpu.objects.get::<Queue>(queue)?.desc.index;
    }

    fn zeCommandListCreate(
        context: Handle, device: Handle, desc: In<ze_command_list_desc_t>, out: Out<Handle>,
    ) {
        let (desc, mut engines) = (given(desc)?, ze_command_queue_desc_t::empty());
        engines.ordinal = desc.commandQueueGroupOrdinal;
        if desc.flags.contains(ze_command_list_flags_t::IN_ORDER) {
            engines.flags = ze_command_queue_flags_t::IN_ORDER;
        }
        give(out, || gpu.create_list(context, device, engines, false))?;
    }

    fn zeCommandListCreateImmediate(
        context: Handle, device: Handle, desc: In<ze_command_queue_desc_t>, out: Out<Handle>,
    ) {
        give(out, || gpu.create_list(context, device, *given(desc)?, true))?;
    }

    fn zeCommandListDestroy(list: Handle) {
        gpu.destroy_list(list)?;
    }

    fn zeCommandListClose(list: Handle) {
        gpu.close_list(list)?;
    }

    fn zeCommandListReset(list: Handle) {
        gpu.reset_list(list)?;
    }

    fn zeCommandListHostSynchronize(list: Handle, timeout: u64) {
        gpu.await_list(list, timeout)?;
    }

    fn zeCommandListGetDeviceHandle(list: Handle, out: Out<Handle>) {
        *given(out)? = gpu.objects.get::<List>(list)?.device;
    }

    fn zeCommandListGetContextHandle(list: Handle, out: Out<Handle>) {
        *given(out)? = gpu.objects.get::<List>(list)?.context;
    }

    fn zeCommandListGetOrdinal(list: Handle, out: Out<u32>) {
        *given(out)? = gpu.objects.get::<List>(list)?.ordinal;
    }

    fn zeCommandListImmediateGetIndex(list: Handle, out: Out<u32>) {
        let list = gpu.objects.get::<List>(list)?;
        *given(out)? = list.queue.as_ref().ok_or(Code::ERROR_INVALID_ARGUMENT)?.desc.index;
    }

    fn zeCommandListIsImmediate(list: Handle, out: Out<ze_bool_t>) {
        *given(out)? = ze_bool_t(gpu.objects.get::<List>(list)?.queue.is_some().into());
    }

    fn zeCommandListAppendMemoryPrefetch(list: Handle, at: usize, _size: usize) {
        gpu.hint(list, at, 0)?;
    }

    fn zeCommandListAppendMemAdvise(list: Handle, _device: Handle, at: usize, _size: usize, advice: u32) {
        gpu.hint(list, at, advice)?;
    }

    fn zeCommandListAppendSignalEvent(list: Handle, event: Handle) {
        gpu.append_signal(list, event)?;
    }

    fn zeCommandListAppendWaitOnEvents(list: Handle, count: u32, events: *const Handle) {
        // SAFETY: the caller gives so many events.
        gpu.append_waits(list, unsafe { slice(events, count as usize) }?)?;
    }

    fn zeCommandListAppendEventReset(list: Handle, event: Handle) {
        gpu.append_reset(list, event)?;
    }
}

appends! { gpu, events;
    fn zeCommandListImmediateAppendCommandListsExp(list: Handle, count: u32, lists: *const Handle) {
        // SAFETY: the caller gives so many lists.
        gpu.append_lists(list, unsafe { slice(lists, count as usize) }?, events)
    }

    fn zeCommandListAppendBarrier(list: Handle) {
        gpu.barrier(list, events)
    }

    fn zeCommandListAppendMemoryRangesBarrier(
        list: Handle, _count: u32, _sizes: *const usize, _ranges: *const usize,
    ) {
        gpu.barrier(list, events)
    }

    fn zeCommandListAppendWriteGlobalTimestamp(list: Handle, to: usize) {
        // SAFETY: the caller keeps the memory until the command has run.
        gpu.write_timestamp(list, unsafe { linear(gpu, to, size_of::<u64>()) }?, events)
    }

    fn zeCommandListAppendQueryKernelTimestamps(
        list: Handle, count: u32, queried: *const Handle, to: usize, offsets: *const usize,
    ) {
        let (count, size) = (count as usize, size_of::<ze_kernel_timestamp_result_t>());
        // SAFETY: the caller gives so many events, and so many offsets or none.
        let (queried, offsets) = unsafe { (slice(queried, count)?, slice(offsets, count).ok()) };
        let query = |(index, event): (usize, &Handle)| {
            let offset = offsets.map_or(index * size, |offsets| offsets[index]);
            // SAFETY: the caller keeps the memory until the command has run.
            Ok((*event, unsafe { linear(gpu, to.saturating_add(offset), size) }?))
        };
        let queries = queried.iter().enumerate().map(query).collect::<Result<_>>()?;
        gpu.query_timestamps(list, queries, events)
    }

    fn zeCommandListAppendMemoryCopy(list: Handle, to: usize, from: usize, size: usize) {
        // SAFETY: the caller keeps the memory until the command has run.
        let (to, from) = unsafe { (linear(gpu, to, size)?, linear(gpu, from, size)?) };
        gpu.copy(list, to, from, events)
    }

    fn zeCommandListAppendMemoryCopyFromContext(
        list: Handle, to: usize, _context: Handle, from: usize, size: usize,
    ) {
        // SAFETY: the caller keeps the memory until the command has run.
        let (to, from) = unsafe { (linear(gpu, to, size)?, linear(gpu, from, size)?) };
        gpu.copy(list, to, from, events)
    }

    fn zeCommandListAppendMemoryFill(
        list: Handle, to: usize, pattern: *const u8, pattern_size: usize, size: usize,
    ) {
        // SAFETY: the pattern has that size, and the caller keeps the memory until the fill has run.
        let (to, pattern) = unsafe { (linear(gpu, to, size)?, slice(pattern, pattern_size)?) };
        gpu.fill(list, to, pattern, events)
    }

    fn zeCommandListAppendMemoryCopyRegion(
        list: Handle,
        to: usize, to_part: In<ze_copy_region_t>, to_row: u32, to_slice: u32,
        from: usize, from_part: In<ze_copy_region_t>, from_row: u32, from_slice: u32,
    ) {
        let target = boxed(to, given(to_part)?, [to_row, to_slice]);
        let source = boxed(from, given(from_part)?, [from_row, from_slice]);
        // SAFETY: the caller keeps the memory until the command has run.
        let (to, from) = unsafe { (place(gpu, to, target)?, place(gpu, from, source)?) };
        require(target.overlap(&source).is_none(), Code::ERROR_OVERLAPPING_REGIONS)?;
        gpu.copy(list, to, from, events)
    }

    fn zeCommandListAppendImageCopy(list: Handle, to: Handle, from: Handle) {
        gpu.copy(list, gpu.pixels(to, None)?, gpu.pixels(from, None)?, events)
    }

    fn zeCommandListAppendImageCopyRegion(
        list: Handle, to: Handle, from: Handle, to_part: ImageRegion, from_part: ImageRegion,
    ) {
        let (to, from) = (gpu.pixels(to, to_part)?, gpu.pixels(from, from_part)?);
        let overlap = to.span.region().overlap(&from.span.region());
        require(overlap.is_none(), Code::ERROR_OVERLAPPING_REGIONS)?;
        gpu.copy(list, to, from, events)
    }

    fn zeCommandListAppendImageCopyToMemory(list: Handle, to: usize, from: Handle, part: ImageRegion) {
        let from = gpu.pixels(from, part)?;
        // SAFETY: the caller keeps the memory until the command has run.
        gpu.copy(list, unsafe { beside(gpu, &from, to, [0; 2]) }?, from, events)
    }

    fn zeCommandListAppendImageCopyToMemoryExt(
        list: Handle, to: usize, from: Handle, part: ImageRegion, row: u32, slice: u32,
    ) {
        let from = gpu.pixels(from, part)?;
        // SAFETY: the caller keeps the memory until the command has run.
        gpu.copy(list, unsafe { beside(gpu, &from, to, [row, slice]) }?, from, events)
    }

    fn zeCommandListAppendImageCopyFromMemory(list: Handle, to: Handle, from: usize, part: ImageRegion) {
        let to = gpu.pixels(to, part)?;
        // SAFETY: the caller keeps the memory until the command has run.
        let from = unsafe { beside(gpu, &to, from, [0; 2]) }?;
        gpu.copy(list, to, from, events)
    }

    fn zeCommandListAppendImageCopyFromMemoryExt(
        list: Handle, to: Handle, from: usize, part: ImageRegion, row: u32, slice: u32,
    ) {
        let to = gpu.pixels(to, part)?;
        // SAFETY: the caller keeps the memory until the command has run.
        let from = unsafe { beside(gpu, &to, from, [row, slice]) }?;
        gpu.copy(list, to, from, events)
    }
}
