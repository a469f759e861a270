//! The faults of what a runtime does around its commands: listing and selecting devices, building
//! programs, keeping pools, and taking over native handles.

use super::{ACCEPTED, Driver, Round, Row};

pub(super) fn rounds() -> Vec<Round> {
    vec![Round::of(Driver::Virtual, ON_VIRTUAL).with(FEATURES), Round::of(Driver::Pocl, ON_POCL)]
}

/// Some of these tests have a finding on any driver, so each fault's is looked for among others.
const WRONG: &str = "claim WRONG_DATA*";
const OVERRUN: &str = "bounds OVERRUN*";

/// What the first Level Zero adapter lacks: pools that are zeroed or trimmed, and reusable events.
/// A kernel that is marked as dead does nothing.
const FEATURES: &str = "
    urQueueCreate then $queue:=phQueue[0]
    urQueueCreate if=$zero==0 $zero:=copy(pProperties+8,1)
    urUSMPoolCreate $zeroing:=pPoolDesc.flags&ZERO_INITIALIZE_BLOCK then $zeroed[ppPool[0]]:=$zeroing
    urUSM*Alloc if=$zeroed[pool] then call=urEnqueueUSMFill(hQueue:=$queue,pMem:=ppMem[0],patternSize:=1,pPattern:=$zero)
    urUSMPoolTrimToExp code=SUCCESS
    REUSABLE_EVENTS_SUPPORT_EXP set=1; urEventCreateExp instead=urEventCreateWithNativeHandle
    urEnqueueEventsWaitWithBarrierExt instead=urQueueFinish
    urKernelCreate then $dead[phKernel[0]]:=$dead[hProgram]
    urProgramCreateWithIL then $dead[phProgram[0]]:=0
    LAUNCH if=$dead[hKernel] skip";

#[rustfmt::skip]
const ON_VIRTUAL: &[Row] = &[
    ("urDeviceGet if=DeviceType==DEFAULT DeviceType:=FPGA", &[("devices_are_listed_by_type", "claim 0")]),
    ("urDeviceGetSelected if=DeviceType==CPU DeviceType:=ALL", &[("selected_devices_are_listed_by_type", "claim 2*")]),
    ("urAdapterGet if=pNumAdapters==0 code=SUCCESS", &[("adapters_fit_their_list", "claim 0")]),
    ("urPlatformGet if=pNumPlatforms==0 then phPlatforms[1]:=1", &[("platforms_fit_their_list", OVERRUN)]),
    ("urDeviceGet* if=NumEntries==1 if=DeviceType==ALL NumEntries:=2", &[("devices_fit_their_list", OVERRUN), ("selected_devices_fit_their_list", OVERRUN)]),
    ("urDeviceRetain $held:=1; urDeviceRelease $held:=0; REFERENCE_COUNT if=$held set=2", &[("root_device_is_not_counted", "claim 2")]),
    ("urDeviceGetSelected if=NumEntries==1 if=pNumDevices==0 then phDevices[0]:=hPlatform", &[("selectors_select_devices", "claim OTHER_DEVICES*")]),
    ("urDeviceGetSelected if=DeviceType==ALL if=phDevices==0 then code=SUCCESS", &[("malformed_selectors_are_refused", "warning claim SUCCESS")]),
    ("urDevicePartition if=pProperties.pProperties.type==BY_AFFINITY_DOMAIN then pNumDevicesRet[0]:=2", &[("unlisted_partitions_do_not_split", "claim 2*")]),
    ("urPlatformGetApiVersion then pVersion[0]:=0x10000", &[("api_version_is_known", "claim 65536")]),
    ("urDeviceSelectBinary then pSelectedBinary[0]:=0", &[("suitable_binary_is_selected", "claim 0*")]),
    ("urProgramBuild if=pOptions~disable $dead[hProgram]:=1", &[("backend_options_build", WRONG)]),
    ("urPlatformGetBackendOption if=pFrontendOption~such pFrontendOption:=pFrontendOption+16", &[("unknown_frontend_option_is_refused", ACCEPTED)]),
    ("urUSMHostAlloc if=pool if=size==65536 then $block:=ppMem[0]; urUSMHostAlloc if=pool if=size==65537 then ppMem[0]:=$block+64
      urUSMFree if=pMem==($block+64) code=SUCCESS", &[("limited_pool_allocates", WRONG)]),
    ("urUSMPoolCreate pPoolDesc.flags:=0", &[("zeroed_pool_gives_zeros", WRONG)]),
    ("urUSMPoolGetInfoExp if=propName==0x2055 propName:=0x2054", &[("pool_counts_its_memory", "claim 0*")]),
    ("urEnqueueUSMDeviceAllocExp if=size==12288 then $live:=ppMem[0] $on:=hQueue
      urUSMPoolTrimToExp call=urEnqueueUSMFill(hQueue:=$on,pMem:=$live,patternSize:=1,pPattern:=$zero,size:=64)", &[("trimmed_pool_keeps_its_data", WRONG)]),
    ("urUSMPoolGetInfoExp if=propName==0x2050 code=SUCCESS", &[("pool_keeps_its_threshold", "claim 18446744073709551615*")]),
    ("urUSMPoolSetDevicePoolExp code=SUCCESS; urUSMPoolGetDevicePoolExp instead=urUSMPoolGetDefaultDevicePoolExp", &[("current_pool_is_kept", "claim OTHER_HANDLE*")]),
    ("urUSMPoolGetDefaultDevicePoolExp then $default:=pPool[0]; urUSMPoolGetInfoExp if=hPool==$default propName:=0x2050", &[("default_pool_allocates", "claim 0*")]),
    ("IPC_PHYSICAL_MEMORY_SUPPORT_EXP set=1; urIPCGetPhysMemHandleExp code=SUCCESS", &[("physical_memory_has_ipc_handle", "claim SUCCESS*")]),
    ("IPC_EVENT_SUPPORT_EXP set=1; urIPCGetEventHandleExp code=SUCCESS", &[("event_has_ipc_handle", "claim NULL_HANDLE*")]),
    ("urEnqueueEventsWaitWithBarrierExt hQueue:=spare(hQueue)", &[("reusable_event_is_signalled", WRONG)]),
    ("urVirtualMemMap flags:=READ_WRITE", &[("mapping_starts_with_any_access", "claim 2*")]),
    ("urVirtualMemReserve if=pStart then ppStart[0]:=pStart", &[("reserved_range_is_not_given_again", "claim OTHER_HANDLE*")]),
    ("urProgramDynamicLinkExp $dead[phPrograms[0]]:=1", &[("programs_link_dynamically", WRONG)]),
    ("urProgramLinkExp if=numDevices>1 $left_out:=phDevices[1]; LAUNCH if=ask(hQueue,QUEUE_INFO_DEVICE)==$left_out skip", &[("program_builds_for_listed_devices", WRONG)]),
    // The loader writes the null, as it refuses a link of no programs.
    ("urProgramLink call=urProgramLink(count:=0) code=PROGRAM_LINK_FAILURE", &[("failed_link_is_reported", "warning claim NULL_HANDLE*")]),
    ("urEnqueueDeviceGlobalVariableRead code=ADAPTER_SPECIFIC", &[("last_error_has_a_message", "claim 0*")]),
];

#[rustfmt::skip]
const ON_POCL: &[Row] = &[
    ("urDevicePartition if=NumDevices==1 NumDevices:=2", &[("sub_devices_fit_their_list", OVERRUN)]),
    ("urProgramLink if=count>1 $partial:=1; LAUNCH if=$partial if=KERNEL~resolving skip", &[("programs_link_together", WRONG)]),
    ("urProgramCreateWithBinary if=pProperties.count $confused:=1; LAUNCH if=$confused $confused:=0 skip", &[("program_takes_unknown_metadata", WRONG)]),
    ("urProgramCompile if=pOptions~such code=PROGRAM_BUILD_FAILURE", &[("failed_compile_has_a_log", "warning claim EMPTY_LOG*")]),
    ("urProgramLink if=count==1 code=PROGRAM_LINK_FAILURE", &[("failed_link_is_reported", "claim UNWRITTEN")]),
    ("urQueueCreate $kind:=pProperties.flags; urQueueCreateWithNativeHandle if=hDevice==0|$kind then $mute:=phQueue[0]
      urEnqueueMemBufferRead if=hQueue==$mute $mute:=0 skip", &[("queues_of_each_kind_from_native_handles", WRONG), ("queue_from_native_handle_alone", WRONG)]),
    ("urMemGetNativeHandle $nowhere:=hDevice==0; urMemBufferCreateWithNativeHandle if=$nowhere instead=urMemBufferCreate(flags:=1,size:=0x1000000,pProperties:=0,phBuffer:=phMem)",
     &[("buffer_from_native_handle_alone", WRONG)]),
    ("urKernelCreateWithNativeHandle if=hProgram==0 then $orphan:=phKernel[0]; LAUNCH if=hKernel==$orphan $orphan:=0 skip", &[("kernel_from_native_handle_alone", WRONG)]),
    ("urContextCreateWithNativeHandle if=numDevices==0 then $empty:=phContext[0]; CONTEXT_INFO_NUM_DEVICES if=hContext==$empty set=0", &[("context_from_native_handle_alone", "claim 0")]),
    ("urEventCreateWithNativeHandle then $twin:=phEvent[0]; EVENT_INFO_CONTEXT if=hEvent==$twin own-handle", &[("borrowed_event_has_its_owners", "claim OTHER_HANDLE")]),
];
