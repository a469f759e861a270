//! The faults of `claims`: calls that succeed and do the wrong thing, and a "no" that works.

use super::{ACCEPTED, Driver, NOTHING, NULL, Round, Row, WRONG};

/// The features that Intel's CPU driver lacks, rightly made of those that it has.
pub const FEATURES: &str = "
    QUEUE_INFO_EMPTY set=1
    urQueueCreate then $queue:=phQueue[0] $context:=hContext $device:=hDevice
    CONTEXT_INFO_USM_FILL2D_SUPPORT set=1
    CONTEXT_INFO_USM_MEMCPY2D_SUPPORT set=1
    USM_CONTEXT_MEMCPY_SUPPORT_EXP set=1
    urUSMContextMemcpyExp instead=urEnqueueUSMMemcpy(hQueue:=$queue,blocking:=1)
    USM_POOL_SUPPORT set=1; urUSMPoolCreate made; urUSMPoolRelease code=SUCCESS
    urUSM*Alloc if=pool pool:=0
    ASYNC_USM_ALLOCATIONS_SUPPORT_EXP set=1; urUSMPoolCreateExp made; urUSMPoolDestroyExp code=SUCCESS
    urEnqueueUSMDeviceAllocExp instead=urUSMDeviceAlloc(hContext:=$context,hDevice:=$device)
    urEnqueueUSMFreeExp skip
    USM_HOST_ALLOC_REGISTER_SUPPORT_EXP set=1; urUSMHostAlloc*egisterExp code=SUCCESS
    MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP set=1
    urMemoryExportAllocExportableMemoryExp instead=urUSMDeviceAlloc
    urMemoryExportFreeExportableMemoryExp instead=urUSMFree
    BINDLESS_IMAGES_SUPPORT_EXP set=1
    urBindlessImagesImageAllocateExp instead=urUSMDeviceAlloc(size:=4096,ppMem:=phImageMem)
    urBindlessImagesImageFreeExp instead=urUSMFree(pMem:=hImageMem)
    urBindlessImagesImageCopyExp instead=urEnqueueUSMMemcpy(size:=pCopyRegion.copyExtent.width*pCopyRegion.copyExtent.height)
    DEVICE_WAIT_SUPPORT_EXP set=1; urEnqueueUSMFill then call=urQueueFinish
    urQueueFlush $flushed:=hQueue; urQueueRelease if=hQueue==$flushed $flushed:=0
    urDeviceWaitExp if=$flushed call=urQueueFinish(hQueue:=$flushed); urDeviceWaitExp code=SUCCESS
    TIMESTAMP_RECORDING_SUPPORT_EXP set=1; urEnqueueTimestampRecordingExp instead=urEnqueueEventsWait
    urQueueCreate pProperties.flags:=pProperties.flags|PROFILING_ENABLE
    KERNEL_LAUNCH_CAPABILITIES set=15
    urEnqueueKernelLaunchWithArgsExp if=launchPropList launchPropList:=0
    GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP set=1; urGraphCreateExp made; urGraphInstantiateGraphExp made
    urGraph*DestroyExp code=SUCCESS
    urQueueBeginCaptureIntoGraphExp $capturing:=1 code=SUCCESS
    urQueueEndGraphCaptureExp $capturing:=0 code=SUCCESS
    urEnqueueKernelLaunchWithArgsExp if=$capturing $kernel:=hKernel $args:=pArgs $items:=pGlobalWorkSize skip
    urEnqueueGraphExp instead=urEnqueueKernelLaunchWithArgsExp(hKernel:=$kernel,workDim:=1,pGlobalWorkSize:=$items,numArgs:=5,pArgs:=$args)
    urEnqueueUSMFill2D each=height call=urEnqueueUSMFill(pMem:=pMem+(i*pitch),size:=width) skip
    urEnqueueUSMMemcpy2D each=height call=urEnqueueUSMMemcpy(pDst:=pDst+(i*dstPitch),pSrc:=pSrc+(i*srcPitch),size:=width) skip
";

/// The refusal that UR's OpenCL adapter leaves out.
const NO_COMMAND_EVENTS: &str =
    "urCommandBufferAppend* if=numEventsInWaitList|phEvent code=UNSUPPORTED_FEATURE";

pub(super) fn rounds() -> Vec<Round> {
    let on_cpu = ON_CPU.iter().map(|rows| Round::of(Driver::IntelCpu, rows).with(FEATURES));
    let on_pocl = Round::of(Driver::Pocl, ON_POCL).with(NO_COMMAND_EVENTS);
    let on_gpus = [Round::of(Driver::Virtual, ON_VIRTUAL), Round::of(Driver::Simulator, HOLLOW)];
    on_cpu.chain([on_pocl]).chain(on_gpus).collect()
}

/// The claims that a device can make with [`FEATURES`], and not the refusals.
pub fn with_features() -> impl Iterator<Item = &'static str> {
    ON_CPU[..2].iter().copied().flatten().flat_map(|row| row.1).map(|(test, _)| *test)
}

#[rustfmt::skip]
const ON_CPU: &[&[Row]] = &[
    &[
        ("urEnqueueUSMMemcpy if=size>=12288 size:=size-1", &[
            ("host_usm_allocates", WRONG), ("device_usm_allocates", WRONG), ("shared_usm_allocates", WRONG),
            ("host_memory_registers", WRONG), ("exportable_memory_allocates", WRONG),
        ]),
        ("LAUNCH each=numArgs if=pArgs[i].type==POINTER skip; USM_SYSTEM_SHARED_SUPPORT set=1", &[
            ("kernels_use_host_usm", WRONG), ("kernels_use_device_usm", WRONG),
            ("kernels_use_shared_usm", WRONG), ("kernels_use_system_usm", WRONG),
        ]),
        ("urEnqueueUSMFill2D call=urEnqueueUSMFill(size:=height-1*pitch+width)", &[("usm_fills_in_2d", WRONG)]),
        ("urEnqueueUSMMemcpy2D if=usm(pDst)==HOST if=usm(pSrc)==DEVICE code=INVALID_VALUE", &[("usm_copies_in_2d", "claim INVALID_VALUE")]),
        ("urEnqueueMemImageWrite skip", &[
            ("images_are_made", WRONG), ("images_take_each_access", WRONG),
            ("images_reach_their_limits", WRONG), ("srgb_images_are_made", WRONG),
        ]),
        ("urBindlessImagesImageCopyExp pCopyRegion.copyExtent.height:=1", &[("bindless_images_allocate", WRONG)]),
        ("urEnqueueMemBufferWrite if=size==1024 size:=size/2", &[("queue_flags_are_accepted", WRONG), ("unlisted_queue_flags", WRONG)]),
        ("urEnqueueMemBufferRead if=blockingRead if=size==512 size:=size/2", &[("queues_take_blocking_calls", WRONG)]),
        ("urDeviceWaitExp code=SUCCESS", &[("device_waits", WRONG)]),
        ("PROFILING_INFO_COMMAND_START answer:=answer/1000", &[("profiling_keeps_time", "claim TOO_SLOW"), ("timestamps_keep_time", "claim TOO_SLOW")]),
        ("urDeviceGetGlobalTimestamps code=SUCCESS", &[("global_timestamps_keep_time", "claim STOPPED")]),
        ("urCommandBufferUpdateKernelLaunchExp if=pUpdateKernelLaunch.numNewValueArgs code=SUCCESS", &[("command_buffer_updates", WRONG)]),
        ("urProgramSetSpecializationConstants code=SUCCESS", &[("program_specializes", WRONG)]),
        ("KERNEL_SET_SPECIALIZATION_CONSTANTS set=1; urKernelSetSpecializationConstants code=SUCCESS", &[("kernel_specializes", WRONG)]),
        ("LAUNCH if=KERNEL~print skip", &[("kernels_print", NOTHING)]),
        ("KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE set=2,4,8", &[("required_work_group_runs", "claim INVALID_WORK_GROUP_SIZE")]),
        ("LAUNCH if=launchPropList.pNext skip", &[("listed_launch_properties_work", WRONG)]),
        ("SUB_GROUP_SIZES_INTEL set=3", &[("sub_group_size_is_listed", "claim *")]),
        ("KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE set=1", &[("sub_groups_are_as_the_kernel_says", "claim 1")]),
        ("QUEUE_INFO_EMPTY set=0", &[("idle_queue_is_empty", "warning claim 0")]),
    ],
    &[
        ("urUSMHostAlloc if=pool if=$pooled then ppMem[0]:=$pooled+64; urUSMHostAlloc if=pool size:=size+64 then $pooled:=$pooled>?ppMem[0]
          urUSMFree code=SUCCESS", &[("usm_pool_allocates", WRONG)]),
        ("urEnqueueUSMDeviceAllocExp if=$async then ppMem[0]:=$async; urEnqueueUSMDeviceAllocExp then $async:=ppMem[0]", &[("async_usm_allocates", WRONG)]),
        ("urUSMContextMemcpyExp if=usm(pSrc)==SHARED size:=size+3", &[("context_copies_usm", WRONG)]),
        ("urEnqueueUSMMemcpy2D srcPitch:=dstPitch", &[("usm_copies_in_2d", "claim WRONG_DATA*")]),
        ("urSamplerCreate if=pDesc.addressingMode==REPEAT pDesc.addressingMode:=MIRRORED_REPEAT", &[("samplers_sample", WRONG)]),
        ("urMemImageCreate pImageFormat.channelOrder:=RGBA", &[("srgb_images_are_decoded", "claim 16")]),
        ("QUEUE_PROPERTIES set=2; QUEUE_ON_HOST_PROPERTIES set=2", &[("unlisted_queue_flags", "warning claim SUCCESS")]),
        ("PROFILING_INFO_COMMAND_END answer:=answer*1000", &[("profiling_keeps_time", "claim TOO_FAST")]),
        ("urEnqueueCommandBufferExp after=1 skip", &[("command_buffer_launches", WRONG)]),
        ("COMMAND_BUFFER_EVENT_SUPPORT_EXP set=1; urEventWait $event:=phEventWaitList[0]
          urCommandBufferAppendKernelLaunchWithArgsExp if=phEvent instead=urEnqueueEventsWait(hQueue:=ask($event,EVENT_INFO_COMMAND_QUEUE))",
         &[("command_buffer_signals", WRONG)]),
        ("urEnqueueGraphExp after=1 code=SUCCESS", &[("graph_replays", WRONG)]),
        ("LAUNCH if=KERNEL~print patch=12", &[("kernels_print", "warning claim NOT_PRINTED")]),
        ("urProgramCreateWithIL patch=16", &[("listed_sub_group_sizes_run", "claim *")]),
        ("LAUNCH if=KERNEL~shaped skip", &[("required_work_group_runs", NOTHING)]),
        ("KERNEL_GROUP_INFO_WORK_GROUP_SIZE set=256", &[("largest_work_group_launches", "warning claim 256")]),
    ],
    &[
        ("urSamplerCreate pDesc.filterMode:=NEAREST", &[("samplers_sample", "claim *")]),
        ("USM_HOST_SUPPORT set=0", &[("absent_host_usm_is_refused", ACCEPTED)]),
        ("USM_SINGLE_SHARED_SUPPORT set=0; USM_CROSS_SHARED_SUPPORT set=0", &[("absent_shared_usm_is_refused", ACCEPTED)]),
        ("USM_POOL_SUPPORT set=0", &[("absent_pools_are_refused", ACCEPTED)]),
        ("PROGRAM_SET_SPECIALIZATION_CONSTANTS set=0", &[("absent_program_constants_are_refused", ACCEPTED)]),
        ("urKernelSetSpecializationConstants code=SUCCESS", &[("absent_kernel_constants_are_refused", ACCEPTED)]),
        ("KERNEL_LAUNCH_CAPABILITIES set=0; LAUNCH if=launchPropList then code=UNSUPPORTED_FEATURE", &[("absent_launch_properties_are_refused", WRONG)]),
        ("urEventCreateExp made then $fake:=phEvent[0]; urEventRelease if=hEvent==$fake code=SUCCESS", &[("absent_event_profiling_is_refused", ACCEPTED)]),
        ("IPC_EVENT_SUPPORT_EXP set=0; urIPCGetEventHandleExp code=SUCCESS", &[("absent_event_sharing_is_refused", ACCEPTED)]),
    ],
    &[
        ("IMAGE_SUPPORT set=0", &[("absent_images_are_refused", ACCEPTED)]),
        ("COMPILER_AVAILABLE set=0", &[("absent_il_is_refused", ACCEPTED)]),
        ("PROFILING_INFO_COMMAND_END size=4", &[("commands_are_profiled", "claim *")]),
        ("urEventCreateExp code=UNKNOWN", &[("absent_event_profiling_is_refused", "claim UNKNOWN")]),
    ],
];

#[rustfmt::skip]
const ON_POCL: &[Row] = &[
    ("urCommandBufferCreateExp pCommandBufferDesc.isUpdatable:=0", &[("absent_updates_are_refused", ACCEPTED)]),
    ("urCommandBufferAppend* if=phEvent if=numEventsInWaitList==0 code=SUCCESS", &[("absent_command_events_are_refused", "claim SUCCESS*")]),
];

#[rustfmt::skip]
const ON_VIRTUAL: &[Row] = &[
    ("urUsmP2PEnablePeerAccessExp $near:=commandDevice; urUsmP2PDisablePeerAccessExp $near:=0
      urEnqueueUSMMemcpy if=usm(pDst)==DEVICE if=ask(hQueue,QUEUE_INFO_DEVICE)==$near skip", &[("peer_access_enables", WRONG)]),
    ("urVirtualMemUnmap $moved:=1; urVirtualMemMap if=$moved code=SUCCESS", &[("virtual_memory_maps", "warning claim WRONG_DATA")]),
];

/// Each of these calls succeeds, and gives or does nothing.
#[rustfmt::skip]
const HOLLOW: &[Row] = &[
    ("GLOBAL_MEM_FREE set=0x40000000", &[("free_memory_falls", "warning claim NO_FALL")]),
    ("IPC_MEMORY_SUPPORT_EXP set=1; urIPCGetMemHandleExp code=SUCCESS", &[("memory_has_ipc_handle", NULL)]),
    ("QUEUE_ON_DEVICE_PROPERTIES set=3; urQueueCreate if=pProperties.flags&ON_DEVICE code=SUCCESS", &[("device_queue_is_made", NULL)]),
    ("TIMESTAMP_RECORDING_SUPPORT_EXP set=1; urEnqueueTimestampRecordingExp code=SUCCESS", &[("timestamps_are_recorded", NULL)]),
    ("REUSABLE_EVENTS_SUPPORT_EXP set=1; PER_EVENT_PROFILING_SUPPORT_EXP set=1; urEventCreateExp code=SUCCESS",
     &[("reusable_event_is_made", NULL), ("profiled_event_is_made", NULL)]),
    ("ENQUEUE_HOST_TASK_SUPPORT_EXP set=1; urEnqueueHostTaskExp skip", &[("host_task_runs", "claim NOT_CALLED")]),
    ("ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP set=1; urEnqueueNativeCommandExp skip", &[("native_command_runs", "claim NOT_CALLED")]),
    ("COMMAND_BUFFER_SUPPORT_EXP set=1; urCommandBufferCreateExp code=SUCCESS", &[("command_buffer_finalizes", NULL)]),
    ("GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP set=1; urGraphCreateExp code=SUCCESS", &[("graph_is_made", NULL)]),
    ("SUPPORTED_PARTITIONS set=0x1086; urDevicePartition code=SUCCESS", &[("listed_partitions_split", "claim 0")]),
];
