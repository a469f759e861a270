//! The faults of `workloads`. Each needs its test's theme, and spares the shorter tests before it.

use super::{Driver, Round, Row};

const ANY: &str = "*";
const WRONG_BYTES: &str = "command WRONG_BYTES";
const LEAK: &str = "command MEMORY*";

/// `$n` counts the commands since the last finish, and `$nodes` those of the latest command buffer.
/// Once a fault sets `$lost`, each later fill and
/// launch of that sequence does nothing.
const COUNTERS: &str = "urQueueCreate $lost:=0 $n:=0 $ties:=0
    urQueueCreate then $queue:=phQueue[0] $context:=hContext $device:=hDevice $flags[phQueue[0]]:=pProperties.flags
    urCommandBufferCreateExp $nodes:=0; urCommandBufferAppend* $nodes:=$nodes+1
    urEnqueue* $n:=$n+1; urQueueFinish $n:=0 $ties:=0
    urEnqueue*Fill if=$lost skip; LAUNCH if=$lost skip";

/// Features that PoCL lacks, done rightly by what it has. `$px` is the size of a pixel.
const FEATURES: &str = "
    USM_POOL_SUPPORT set=1; urUSMPoolCreate made; urUSMPoolRelease code=SUCCESS
    urUSM*Alloc if=pool pool:=0
    USM_CONTEXT_MEMCPY_SUPPORT_EXP set=1
    urUSMContextMemcpyExp instead=urEnqueueUSMMemcpy(hQueue:=$queue,blocking:=1)
    ASYNC_USM_ALLOCATIONS_SUPPORT_EXP set=1; urUSMPoolCreateExp made; urUSMPoolDestroyExp code=SUCCESS
    urEnqueueUSMDeviceAllocExp call=urUSMDeviceAlloc(hContext:=$context,hDevice:=$device) skip
    urEnqueueUSMFreeExp skip
    TIMESTAMP_RECORDING_SUPPORT_EXP set=1; urEnqueueTimestampRecordingExp instead=urEnqueueEventsWait
    urQueueCreate pProperties.flags:=pProperties.flags|PROFILING_ENABLE
    ENQUEUE_HOST_TASK_SUPPORT_EXP set=1; ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP set=1
    urEnqueueHostTaskExp call=urQueueFinish $ran:=run(pfnHostTask,data,0) skip
    urEnqueueNativeCommandExp $ran:=run(pfnNativeEnqueue,hQueue,data) skip
    DEVICE_WAIT_SUPPORT_EXP set=1; urQueueFlush call=urQueueFinish; urDeviceWaitExp code=SUCCESS
    BINDLESS_IMAGES_SUPPORT_EXP set=1
    urBindlessImagesImageAllocateExp instead=urMemImageCreate(flags:=1,phMem:=phImageMem)
    urBindlessImagesImageAllocateExp $px:=pImageFormat.channelOrder==RGBA*3+1+(pImageFormat.channelType==UNORM_INT16*4)+(pImageFormat.channelType==SIGNED_INT32*12)
    urBindlessImagesImageFreeExp instead=urMemRelease(hMem:=hImageMem)
    urBindlessImagesImageCopyExp if=imageCopyFlags==HOST_TO_DEVICE instead=urEnqueueMemImageWrite(hImage:=pDst,origin.x:=pCopyRegion.dstOffset.x/$px,origin.y:=pCopyRegion.dstOffset.y,origin.z:=pCopyRegion.dstOffset.z,rowPitch:=pSrcImageDesc.rowPitch,slicePitch:=pSrcImageDesc.slicePitch,region.width:=pCopyRegion.copyExtent.width/$px,region.height:=pCopyRegion.copyExtent.height,region.depth:=pCopyRegion.copyExtent.depth)
    urBindlessImagesImageCopyExp if=imageCopyFlags==DEVICE_TO_HOST instead=urEnqueueMemImageRead(hImage:=pSrc,origin.x:=pCopyRegion.srcOffset.x/$px,origin.y:=pCopyRegion.srcOffset.y,origin.z:=pCopyRegion.srcOffset.z,rowPitch:=pDstImageDesc.rowPitch,slicePitch:=pDstImageDesc.slicePitch,region.width:=pCopyRegion.copyExtent.width/$px,region.height:=pCopyRegion.copyExtent.height,region.depth:=pCopyRegion.copyExtent.depth)
    urBindlessImagesImageCopyExp if=imageCopyFlags==DEVICE_TO_DEVICE instead=urEnqueueMemImageCopy(hImageSrc:=pSrc,hImageDst:=pDst,srcOrigin.x:=pCopyRegion.srcOffset.x/$px,srcOrigin.y:=pCopyRegion.srcOffset.y,srcOrigin.z:=pCopyRegion.srcOffset.z,dstOrigin.x:=pCopyRegion.dstOffset.x/$px,dstOrigin.y:=pCopyRegion.dstOffset.y,dstOrigin.z:=pCopyRegion.dstOffset.z,region.width:=pCopyRegion.copyExtent.width/$px,region.height:=pCopyRegion.copyExtent.height,region.depth:=pCopyRegion.copyExtent.depth)";

pub(super) fn rounds() -> Vec<Round> {
    let on_pocl = ON_POCL.iter().map(|rows| Round::of(Driver::Pocl, rows).with(COUNTERS));
    let others = [
        Round::of(Driver::Pocl, EXPERIMENTAL).with(&[COUNTERS, FEATURES].concat()),
        Round::of(Driver::Pocl, TYPES).with(RIGHT_TYPE),
        Round::of(Driver::Pocl, GRAPH_EVENTS).with(NODE_EVENTS).racing(),
        Round::of(Driver::Virtual, ON_VIRTUAL_GPU),
        Round::of(Driver::PoclAlone, EXCLUSIVE),
        Round::of(Driver::IntelCpu, BARRIERS).with(COUNTERS),
        Round::of(Driver::IntelCpu, UPDATES).with(NO_BUFFERS),
    ];
    on_pocl.chain(others).collect()
}

#[rustfmt::skip]
const ON_POCL: &[&[Row]] = &[
    &[
        ("LAUNCH if=KERNEL~blend if=$n>2 skip", &[("mixed_commands", WRONG_BYTES)]),
    ],
    &[
        ("urEnqueue* if=$n>100 if=$flags[hQueue]==0 $lost:=1", &[("long_runs", ANY)]),
        ("urEnqueueEventsWait $ties:=$ties+1; urEnqueueEventsWait if=$ties>3 $lost:=1", &[("mixed_markers", ANY)]),
        ("urQueueCreate if=pProperties.flags&PRIORITY_HIGH if=pProperties.flags&PROFILING_ENABLE then $lost:=1", &[("mixed_queue_flags", ANY)]),
        ("urQueueRelease $lost:=1", &[("released_queues", ANY)]),
        ("EVENT_INFO_COMMAND_TYPE if=$n>6 answer:=READ_HOST_PIPE", &[("mixed_event_types", "command READ_HOST_PIPE")]),
        ("urEnqueueMemBuffer*Rect if=$n>4 skip", &[("mixed_rectangles", ANY)]),
        ("urEnqueueUSMMemcpy2D if=$n>4 skip", &[("mixed_usm_rows", ANY)]),
        ("urEnqueueUSMPrefetch if=$n>2 $lost:=1", &[("mixed_prefetches", ANY)]),
        ("PROFILING_INFO_COMMAND_END answer:=0; PROFILING_INFO_COMMAND_START answer:=0", &[("mixed_event_times", "command STOPPED")]),
        ("urEnqueueMemImageCopy if=$n>4 skip", &[("mixed_images", ANY)]),
        ("urEnqueueMemBufferMap if=$n>8 if=offset offset:=offset-1", &[("mixed_maps", ANY)]),
        ("urMemBufferPartition if=flags!=READ_WRITE pRegion.origin:=0", &[("mixed_sub_buffers", ANY)]),
        ("LAUNCH each=numArgs if=pArgs[i].type==VALUE if=pArgs[i].size==64 pArgs[i].value.value:=pArgs", &[("value_arguments", WRONG_BYTES)]),
        ("urProgramCreateWithBinary then $reloaded:=phProgram[0]
          KERNEL_INFO_NUM_ARGS if=ask(hKernel,KERNEL_INFO_PROGRAM)==$reloaded answer:=4", &[("reloaded_kernels", "command OTHER_COUNT")]),
        ("urEnqueue* if=size>0x1000000 if=size<0x1100000 if=size%8 size:=0x1000000", &[("large_transfers", ANY)]),
        ("urEnqueueCommandBufferExp if=$submitted[hCommandBuffer] if=$nodes>1 skip
          urEnqueueCommandBufferExp $submitted[hCommandBuffer]:=1; urCommandBufferFinalizeExp $submitted[hCommandBuffer]:=0", &[("resubmitted_graphs", ANY)]),
    ],
    &[
        ("urEnqueue* if=phEvent then $unseen[phEvent[0]]:=1; urEventWait each=numEvents $unseen[phEventWaitList[i]]:=0
          urEventRelease if=$unseen[hEvent] $lost:=1", &[("released_events", ANY)]),
        ("EVENT_INFO_COMMAND_EXECUTION_STATUS answer:=SUBMITTED", &[("mixed_event_states", "command SUBMITTED")]),
        ("urEnqueueMemBufferCopy if=$n>4 if=size%4 if=size>1 size:=size-1", &[("mixed_buffer_sizes", ANY)]),
        ("urEnqueueUSMMemcpy if=$n>4 if=blocking==0 if=size%4 if=size>1 size:=size-1", &[("mixed_usm_sizes", ANY)]),
        ("urMemBufferCreate then $source[phBuffer[0]]:=flags&ALLOC_COPY_HOST_POINTER!=0*pProperties.pHost
          urEnqueueMemUnmap if=$source[hMem] then call=urEnqueueMemBufferRead(hBuffer:=hMem,blockingRead:=1,size:=4,pDst:=$source[hMem])",
         &[("reused_sources", "command SOURCE_CHANGED")]),
        ("urMemRelease $lost:=1", &[("released_buffers", ANY)]),
        ("urUSMFree $lost:=1", &[("freed_usm", ANY)]),
        ("LAUNCH each=numArgs if=pArgs[i].type==LOCAL if=pArgs[i].size>16 skip", &[("local_arguments", WRONG_BYTES)]),
        ("urProgramLink* then $linked:=phProgram[0]; LAUNCH if=ask(hKernel,KERNEL_INFO_PROGRAM)==$linked skip", &[("linked_kernels", WRONG_BYTES)]),
        ("urEnqueueCommandBufferExp if=$nodes>4 skip", &[("recorded_graphs", ANY)]),
        ("urEnqueueMemBufferCopy if=ask(hQueue,QUEUE_INFO_DEVICE)!=$device skip",
         &[("across_devices", ANY), ("across_sub_devices", ANY)]),
        ("urEventWait if=numEvents==2 if=ask(phEventWaitList[0],EVENT_INFO_CONTEXT)!=ask(phEventWaitList[1],EVENT_INFO_CONTEXT) $lost:=1",
         &[("across_contexts", ANY)]),
    ],
    &[
        ("LAUNCH each=numArgs if=pArgs[i].index!=i skip", &[("arguments_in_any_order", WRONG_BYTES)]),
        ("urCommandBufferCreateExp then $ordered[phCommandBuffer[0]]:=pCommandBufferDesc.isInOrder
          urEnqueueCommandBufferExp if=$nodes>1 if=$flags[hQueue]&1==$ordered[hCommandBuffer] skip", &[("unlike_graphs", ANY)]),
        ("urEnqueueEventsWaitWithBarrier if=phEvent==0 leak-memory=4096", &[("repeated_commands", LEAK)]),
        ("urEnqueueEventsWaitWithBarrier if=phEvent leak-memory=4096", &[("repeated_events", LEAK)]),
        ("urEnqueueMemUnmap leak-memory=4096", &[("repeated_maps", LEAK)]),
        ("urCommandBufferAppendMemBufferCopyExp leak-memory=4096", &[("repeated_graphs", LEAK)]),
        ("LAUNCH if=KERNEL~blend if=ask(hQueue,QUEUE_INFO_DEVICE)!=$device skip", &[("kernels_across_devices", ANY)]),
        ("urMemBufferCreate then $made[phBuffer[0]]:=flags; urEnqueueMemBufferMap if=$made[hBuffer]>1 if=$n>8 if=offset offset:=offset-1",
         &[("mixed_host_pointer_maps", ANY), ("mixed_host_allocated_maps", ANY)]),
        ("urEnqueueMemBufferMap if=mapFlags==WRITE if=$n<3 if=size==64 if=offset==0 offset:=1", &[("partly_written_maps", "warning command *")]),
        ("urKernelRelease $lost:=1", &[("released_in_flight", "warning command WRONG_BYTES")]),
    ],
    &[
        ("urQueueCreate $main:=thread; LAUNCH if=thread!=$main if=pLocalWorkSize==0 skip",
         &[("calls_from_new_threads", ANY), ("programs_in_threads", ANY), ("shared_queues", "warning command WRONG_BYTES")]),
    ],
];

#[rustfmt::skip]
const EXPERIMENTAL: &[Row] = &[
    ("urUSM*Alloc if=pool if=$n $lost:=1", &[("pooled_usm", ANY)]),
    ("urUSMContextMemcpyExp size:=size<?0x1000000", &[("context_copies", WRONG_BYTES)]),
    ("urEnqueueUSMFreeExp if=$n>4 $lost:=1", &[("enqueued_allocations", ANY)]),
    ("urEnqueueTimestampRecordingExp if=numEventsInWaitList $lost:=1", &[("mixed_timestamps", ANY)]),
    ("urEnqueueHostTaskExp if=numEventsInWaitList $lost:=1", &[("mixed_host_tasks", ANY)]),
    ("urEnqueueNativeCommandExp if=numEventsInWaitList $lost:=1", &[("mixed_native_commands", ANY)]),
    ("urDeviceWaitExp if=$n>4 $lost:=1", &[("mixed_device_waits", ANY)]),
    ("urBindlessImagesImageCopyExp if=$n>2 pCopyRegion.copyExtent.height:=1", &[("bindless_copies", ANY)]),
];

/// PoCL by itself gives a command buffer's event the wrong type.
const RIGHT_TYPE: &str =
    "EVENT_INFO_COMMAND_TYPE if=answer==EVENTS_WAIT answer:=ENQUEUE_COMMAND_BUFFER_EXP";

#[rustfmt::skip]
const TYPES: &[Row] = &[
    ("EVENT_INFO_COMMAND_TYPE answer:=READ_HOST_PIPE", &[("experimental_event_types", "command OTHER_TYPE")]),
];

/// PoCL has no such events. Here a submission waits for its commands' event, and ends at once.
const NODE_EVENTS: &str = "COMMAND_BUFFER_EVENT_SUPPORT_EXP set=1; COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP set=32
    urCommandBufferCreateExp pCommandBufferDesc.isUpdatable:=0
    urCommandBufferAppend* if=numEventsInWaitList $gate:=phEventWaitList[0] $list:=copy(phEventWaitList,8)
    urCommandBufferAppend* numEventsInWaitList:=0 phEventWaitList:=0 phEvent:=0 phCommand:=0
    urCommandBufferAppend* if=phEvent then call=urEventRetain(hEvent:=$gate) phEvent[0]:=$gate
    urCommandBufferAppend* if=phCommand then phCommand[0]:=8
    urCommandBufferUpdateWaitEventsExp $gate:=phEventWaitList[0] $list:=copy(phEventWaitList,8) code=SUCCESS
    urCommandBufferUpdateSignalEventExp instead=urEnqueueEventsWait(hQueue:=ask($gate,EVENT_INFO_COMMAND_QUEUE),phEvent:=phSignalEvent)
    urEnqueueCommandBufferExp if=$deaf==0 call=urEventWait(numEvents:=1,phEventWaitList:=$list)
    urEnqueueCommandBufferExp then call=urQueueFinish";

#[rustfmt::skip]
const GRAPH_EVENTS: &[Row] = &[
    ("urCommandBufferAppend* $deaf:=1", &[("graph_events", ANY)]),
    ("urCommandBufferCreateExp $deaf:=0; urCommandBufferUpdateWaitEventsExp $deaf:=1", &[("updated_graph_events", ANY)]),
];

#[rustfmt::skip]
const ON_VIRTUAL_GPU: &[Row] = &[
    ("urKernelGetSuggestedLocalWorkSizeWithArgs if=numWorkDim==1 then pSuggestedLocalWorkSize[0]:=0", &[("suggested_groups", "command 0")]),
    ("urCommandBufferAppend* if=$timed code=SUCCESS; urCommandBufferCreateExp $timed:=pCommandBufferDesc.enableProfiling", &[("profiled_graphs", "command *")]),
];

#[rustfmt::skip]
const EXCLUSIVE: &[Row] = &[
    ("urEnqueue*Fill size:=size%0x80000000", &[("huge_transfers", ANY)]),
];

/// PoCL by itself loses a barrier now and then.
#[rustfmt::skip]
const BARRIERS: &[Row] = &[
    ("urEnqueueEventsWaitWithBarrier $ties:=$ties+1; urEnqueueEventsWaitWithBarrier if=$ties>3 $lost:=1", &[("mixed_barriers", ANY)]),
];

/// UR's OpenCL adapter by itself gets an update of two buffers wrong.
const NO_BUFFERS: &str = "urCommandBufferAppend* if=numArgs each=numArgs if=pArgs[i].type==MEM_OBJ if=KERNEL~blend code=OUT_OF_RESOURCES";

#[rustfmt::skip]
const UPDATES: &[Row] = &[
    ("urCommandBufferUpdateKernelLaunchExp if=pUpdateKernelLaunch.numNewPointerArgs==2 numKernelUpdates:=1", &[("updated_graphs", ANY)]),
    ("urCommandBufferUpdateKernelLaunchExp if=pUpdateKernelLaunch.numNewPointerArgs<2 numKernelUpdates:=1", &[("partly_updated_graphs", ANY)]),
];
