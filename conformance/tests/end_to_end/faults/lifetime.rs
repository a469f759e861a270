//! The faults of `lifetime`.

use super::{ACCEPTED, Driver, Round, Row, WRONG};

pub(super) fn rounds() -> Vec<Round> {
    let on_pocl = ROUNDS.iter().map(|rows| Round::of(Driver::Pocl, rows).with(HABITS).racing());
    on_pocl.chain([Round::of(Driver::Virtual, MAPPINGS)]).collect()
}

const MAPPINGS: &[Row] = &[
    ("urVirtualMemSetAccess code=SUCCESS", &[("mapping_changes_its_access", "claim 2")]),
    ("urPhysicalMemCreate size:=65536", &[("partial_page_is_refused", ACCEPTED)]),
];

/// What every round has: a kernel that is marked as dead does nothing.
const HABITS: &str = "
    urKernelCreate then $program[phKernel[0]]:=hProgram $dead[phKernel[0]]:=0
    urProgramCreateWithIL then $dead[phProgram[0]]:=0
    LAUNCH if=$dead[hKernel]|$dead[$program[hKernel]] skip";

#[rustfmt::skip]
const ROUNDS: &[&[Row]] = &[
    &[
        ("urContextCreate leak-descriptor", &[("contexts_do_not_leak", "claim DESCRIPTORS")]),
        ("urQueueCreate leak-descriptor", &[("queues_do_not_leak", "claim DESCRIPTORS")]),
        ("urEnqueueMemBufferMap leak-mapping", &[("maps_do_not_leak", "claim MAPPINGS")]),
        ("urEnqueueMemBufferWrite if=phEvent leak-memory=4096", &[("events_do_not_leak", "claim MEMORY")]),
        ("urMemRelease code=SUCCESS", &[("buffers_do_not_leak", "claim MEMORY"), ("images_do_not_leak", "*")]),
        ("urMemBufferPartition leak-descriptor", &[("sub_buffers_do_not_leak", "claim DESCRIPTORS")]),
        ("urUSMFree code=SUCCESS", &[("host_usm_does_not_leak", "claim MEMORY"), ("device_usm_does_not_leak", "claim MEMORY"), ("shared_usm_does_not_leak", "claim MEMORY")]),
        ("urSamplerCreate leak-descriptor", &[("samplers_do_not_leak", "claim DESCRIPTORS")]),
        ("urProgramCreateWithIL leak-memory=0x800000", &[("programs_do_not_leak", "claim MEMORY")]),
        ("urKernelCreate leak-memory=64", &[("kernels_do_not_leak", "warning claim SMALL_BLOCKS")]),
        ("LAUNCH leak-mapping", &[("launches_do_not_leak", "claim MAPPINGS")]),
        ("urCommandBufferCreateExp leak-memory=4096", &[("command_buffers_do_not_leak", "claim MEMORY")]),
    ],
    &[
        ("urEnqueue*Fill late", &[("buffer_fill_copies_its_pattern", WRONG), ("usm_fill_copies_its_pattern", WRONG)]),
        ("urEnqueueMemBufferWrite blockingWrite:=0", &[("blocking_write_is_done_with_its_source", WRONG)]),
        ("urMemBufferCreate if=flags&ALLOC_COPY_HOST_POINTER flags:=flags^ALLOC_COPY_HOST_POINTER|USE_HOST_POINTER", &[("new_buffer_copies_its_source", WRONG)]),
        ("LAUNCH if=pGlobalWorkSize[0]==4096 late", &[("launch_copies_its_arguments", WRONG)]),
        ("urEnqueueMemBufferRead numEventsInWaitList:=0 phEventWaitList:=0", &[("command_copies_its_wait_list", WRONG), ("released_event_keeps_its_order", WRONG)]),
        ("urProgramCreateWithIL $kept:=pIL%65536==0; urProgramBuild if=$kept $dead[hProgram]:=1", &[("program_copies_its_code", "warning claim WRONG_DATA")]),
        ("urProgramRelease $dead[hProgram]:=1", &[("kernel_outlives_its_program", WRONG)]),
        ("urMemBufferPartition $parent:=hBuffer; urEnqueueMemBufferWrite $queue:=hQueue $source:=pSrc
          urMemRelease if=hMem==$parent call=urEnqueueMemBufferFill(hQueue:=$queue,hBuffer:=hMem,pPattern:=$source,patternSize:=1,size:=64) $parent:=0",
         &[("sub_buffer_outlives_its_parent", "warning claim WRONG_DATA")]),
        ("urQueueRelease $gone:=1; EVENT_INFO_COMMAND_EXECUTION_STATUS if=$gone set=4", &[("event_outlives_its_queue", "claim 4"), ("event_from_native_handle", "claim 4")]),
        ("ur*CreateWithNativeHandle if=pProperties pProperties.isNativeHandleOwned:=pProperties.isNativeHandleOwned^1",
         &[("owned_native_handle_is_released", "claim NOT_RELEASED"), ("borrowed_native_handle_is_kept", "claim RELEASED")]),
        ("urContextCreate if=DeviceCount>1 if=ask(phDevices[0],PARENT_DEVICE)==0 each=DeviceCount if=ask(phDevices[i],PARENT_DEVICE) code=INVALID_DEVICE",
         &[("context_holds_a_parent_with_its_sub_devices", "claim INVALID_DEVICE")]),
        ("urContextCreate DeviceCount:=1", &[("context_holds_two_devices", "claim 1"), ("context_holds_sub_devices", "claim 1")]),
        ("urContextSetExtendedDeleter code=SUCCESS", &[("context_deleter_runs_once", "claim 0")]),
        ("urLoaderTearDown $down:=1; urDeviceGet if=$down then pNumDevices[0]:=0", &[("startup_and_shutdown_repeat", "claim OTHER_DEVICES")]),
    ],
    &[
        ("urMemBufferPartition then $parts[hBuffer]:=1 $whole[phMem[0]]:=hBuffer; urMemRelease if=$parts[hMem] $parts[hMem]:=0 code=INVALID_MEM_OBJECT
          urMemRelease $parts[$whole[hMem]]:=0", &[("objects_release_in_any_order", "claim INVALID_MEM_OBJECT")]),
        ("LAUNCH $busy:=hQueue; urQueueFinish $busy:=0; urQueueRelease $busy:=0; urEnqueueMemBufferRead if=hQueue==$busy skip", &[("released_queue_finishes_its_commands", WRONG)]),
        ("urPlatformGetNativeHandle after=1 then phNativePlatform[0]:=1", &[("platform_from_native_handle", "claim OTHER_HANDLE")]),
        ("urDeviceCreateWithNativeHandle $twin:=1; urDeviceGetNativeHandle if=$twin then phNativeDevice[0]:=1", &[("device_from_native_handle", "claim OTHER_HANDLE")]),
        ("urContextCreateWithNativeHandle instead=urContextCreate(DeviceCount:=numDevices,pProperties:=0)", &[("context_from_native_handle", "claim OTHER_HANDLE")]),
        ("urQueueCreateWithNativeHandle then $mute:=phQueue[0]; urEnqueueMemBufferRead if=hQueue==$mute $mute:=0 skip", &[("queue_from_native_handle", WRONG)]),
        ("urMemBufferCreateWithNativeHandle instead=urMemBufferCreate(flags:=1,size:=0x1000000,pProperties:=0,phBuffer:=phMem)", &[("buffer_from_native_handle", WRONG)]),
        ("urMemImageCreateWithNativeHandle then $blank:=phMem[0]; urEnqueueMemImageRead if=hImage==$blank skip", &[("image_from_native_handle", WRONG)]),
        ("urSamplerCreateWithNativeHandle then $plain:=phSampler[0]; SAMPLER_INFO_FILTER_MODE if=hSampler==$plain zero", &[("sampler_from_native_handle", "claim 0")]),
        ("urProgramCreateWithNativeHandle then $dead[phProgram[0]]:=1", &[("program_from_native_handle", WRONG)]),
        ("urKernelCreateWithNativeHandle then $dead[phKernel[0]]:=1", &[("kernel_from_native_handle", WRONG)]),
        ("urEnqueueMemBufferWrite $writer:=ask(hQueue,QUEUE_INFO_DEVICE); urEnqueueMemBufferRead if=ask(hQueue,QUEUE_INFO_DEVICE)!=$writer skip",
         &[("two_devices_share_a_buffer", WRONG), ("sub_devices_share_a_buffer", WRONG)]),
        ("urProgramLink then $dead[phProgram[0]]:=1", &[("linked_program_runs", WRONG)]),
        ("urProgramCreateWithBinary then $dead[phProgram[0]]:=1", &[("program_reloads_from_its_binary", WRONG)]),
        ("PROGRAM_BUILD_INFO_LOG text=; PROGRAM_BUILD_INFO_STATUS set=1", &[("failed_build_has_a_log", "warning claim EMPTY_LOG")]),
        ("TIMESTAMP_RECORDING_SUPPORT_EXP set=1; urEnqueueTimestampRecordingExp $stamped:=1 instead=urEnqueueEventsWait; urContextRelease $stamped:=0
          urQueueCreate pProperties.flags:=pProperties.flags|PROFILING_ENABLE; urEnqueueMemBufferWrite if=$stamped skip", &[("timestamp_goes_with_its_queue", WRONG)]),
        ("urKernelSetExecInfo $dead[hKernel]:=1", &[("kernel_reaches_usm_indirectly", WRONG), ("kernel_reaches_listed_usm", WRONG), ("kernel_takes_each_cache_config", WRONG)]),
        ("urUSM*Alloc then $odd[ppMem[0]]:=pUSMDesc.hints&BIAS_UNCACHED|pUSMDesc.pNext; urEnqueueUSMMemcpy if=$odd[pSrc] skip", &[("usm_takes_each_hint", WRONG), ("usm_takes_each_flag", "claim WRONG_DATA*")]),
        ("urMemBufferCreate then $odd[phBuffer[0]]:=pProperties!=0&(pProperties.pHost==0); urEnqueueMemBufferRead if=$odd[hBuffer] skip", &[("buffer_takes_each_property", "claim WRONG_DATA*")]),
        ("urQueueCreate then $odd[phQueue[0]]:=pProperties.pNext; urEnqueueMemBufferRead if=$odd[hQueue] skip", &[("queue_takes_each_index", WRONG)]),
    ],
    &[
        ("urMemBufferPartition then $whole[phMem[0]]:=hBuffer; urMemRelease if=$whole[hMem] $gone:=$whole[hMem] $whole[hMem]:=0
          urEnqueueMemBufferRead if=hBuffer==$gone skip", &[("objects_release_in_any_order", "claim WRONG_DATA*")]),
        ("LAUNCH if=KERNEL~late_fill $busy:=pArgs[0].value.pointer; urUSMFree if=pMem==$busy $freed:=pMem $busy:=0 code=SUCCESS
          urUSMDeviceAlloc if=$freed then ppMem[0]:=$freed $freed:=0", &[("usm_free_waits_for_commands", WRONG)]),
    ],
    // Each of these calls succeeds, and does nothing or nothing right.
    &[
        ("urProgramBuild then code=SUCCESS", &[("failed_build_has_a_log", ACCEPTED)]),
        ("urProgramLink code=SUCCESS", &[("failed_link_is_reported", ACCEPTED)]),
        ("urKernelGetSuggestedLocalWorkSize* code=SUCCESS", &[("suggested_work_group_launches", "claim 0"), ("work_group_suggested_with_arguments_launches", "claim 0")]),
        ("urProgramGetFunctionPointer code=SUCCESS", &[("function_has_an_address", "claim 0"), ("unknown_function_is_refused", ACCEPTED), ("unbuilt_program_has_no_functions", ACCEPTED)]),
        ("KERNEL_LAUNCH_CAPABILITIES set=1; urKernelSuggestMaxCooperativeGroupCount code=SUCCESS", &[("cooperative_group_count_launches", "claim 0")]),
        ("GLOBAL_VARIABLE_SUPPORT set=1; urProgramGetGlobalVariablePointer code=SUCCESS", &[("global_variable_keeps_its_value", "claim 0"), ("unknown_global_variable_is_refused", ACCEPTED)]),
        ("urContextCreate DeviceCount:=1", &[("context_holds_a_parent_with_its_sub_devices", "claim 1")]),
        ("urMemBufferPartition pRegion.size:=64", &[("sub_buffer_beyond_its_parent_is_refused", ACCEPTED)]),
        ("urEventGetProfilingInfo code=SUCCESS", &[("unprofiled_event_has_no_times", ACCEPTED)]),
        ("urKernelCreate if=pKernelName~such made; urKernelRelease code=SUCCESS", &[("unknown_kernel_is_refused", ACCEPTED)]),
        ("urProgramSetSpecializationConstants code=SUCCESS", &[("unknown_constant_is_refused", ACCEPTED), ("constant_of_another_size_is_refused", ACCEPTED)]),
        ("urProgramCreateWithIL if=length==256 $fake:=1 made; urProgramCreateWithBinary made; urProgramBuild if=$fake code=SUCCESS; urProgramRelease code=SUCCESS",
         &[("invalid_il_is_refused", ACCEPTED), ("invalid_binary_is_refused", ACCEPTED)]),
        ("LAUNCH if=numArgs==3 skip", &[("missing_argument_is_refused", ACCEPTED)]),
        ("urCommandBufferFinalizeExp then code=SUCCESS", &[("command_buffer_finalizes_once", ACCEPTED)]),
        ("COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP set=1; urCommandBufferCreateExp pCommandBufferDesc.isUpdatable:=0
          urCommandBufferAppendKernelLaunch* made; urCommandBufferUpdateKernelLaunchExp code=SUCCESS", &[("unfinalized_command_buffer_is_not_updated", ACCEPTED)]),
    ],
];
