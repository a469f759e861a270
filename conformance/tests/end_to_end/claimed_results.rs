//! A claim whose calls succeed and do the wrong thing is found, and so is a "no" that works.

use crate::support::{Outcome, Suite};
use rstest::rstest;

/// The features that Intel's CPU driver lacks, rightly made of those that it has.
const FEATURES: &str = "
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
    VIRTUAL_MEMORY_SUPPORT set=1; VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM set=65536
    urPhysicalMemCreate made; urPhysicalMemRelease code=SUCCESS
    urVirtualMemReserve instead=urUSMDeviceAlloc(hDevice:=$device,ppMem:=ppStart)
    urVirtualMemUnmap $unmapped:=pStart code=SUCCESS; urVirtualMemFree code=SUCCESS
    urVirtualMemMap if=$unmapped call=urEnqueueUSMMemcpy(hQueue:=$queue,blocking:=1,pDst:=pStart,pSrc:=$unmapped)
    urVirtualMemMap code=SUCCESS
    USM_HOST_ALLOC_REGISTER_SUPPORT_EXP set=1; urUSMHostAlloc*egisterExp code=SUCCESS
    MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP set=1
    urMemoryExportAllocExportableMemoryExp instead=urUSMDeviceAlloc
    urMemoryExportFreeExportableMemoryExp instead=urUSMFree
    BINDLESS_IMAGES_SUPPORT_EXP set=1
    urBindlessImagesImageAllocateExp instead=urUSMDeviceAlloc(size:=4096,ppMem:=phImageMem)
    urBindlessImagesImageFreeExp instead=urUSMFree(pMem:=hImageMem)
    urBindlessImagesImageCopyExp instead=urEnqueueUSMMemcpy(size:=pCopyRegion.copyExtent.width*pCopyRegion.copyExtent.height)
    DEVICE_WAIT_SUPPORT_EXP set=1; urDeviceWaitExp code=SUCCESS; urEnqueueUSMFill then call=urQueueFinish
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

/// A claim, the faults that are for it, and how its first finding starts.
type Fault = (&'static str, &'static str, &'static str);

const WRONG: &str = "claim WRONG_DATA";
const ACCEPTED: &str = "claim SUCCESS";

/// Faults that can be in one run, since none breaks a claim that another rests on. An empty one
/// is the fault above it.
#[rustfmt::skip]
const ROUNDS: &[&[Fault]] = &[
    &[
        ("host_usm_allocates", "urEnqueueUSMMemcpy if=size>=12288 size:=size-1", WRONG),
        ("device_usm_allocates", "", WRONG),
        ("shared_usm_allocates", "", WRONG),
        ("virtual_memory_maps", "", WRONG),
        ("host_memory_registers", "", WRONG),
        ("exportable_memory_allocates", "", WRONG),
        ("kernels_use_host_usm", "urEnqueueKernelLaunchWithArgsExp each=numArgs if=pArgs[i].type==POINTER skip", WRONG),
        ("kernels_use_device_usm", "", WRONG),
        ("kernels_use_shared_usm", "", WRONG),
        ("kernels_use_system_usm", "USM_SYSTEM_SHARED_SUPPORT set=1", WRONG),
        ("usm_fills_in_2d", "urEnqueueUSMFill2D call=urEnqueueUSMFill(size:=height-1*pitch+width)", WRONG),
        ("usm_copies_in_2d", "urEnqueueUSMMemcpy2D if=usm(pDst)==HOST if=usm(pSrc)==DEVICE code=INVALID_VALUE", "claim INVALID_VALUE"),
        ("images_are_made", "urEnqueueMemImageWrite skip", WRONG),
        ("images_take_each_access", "", WRONG),
        ("images_reach_their_limits", "", WRONG),
        ("srgb_images_are_made", "", WRONG),
        ("bindless_images_allocate", "urBindlessImagesImageCopyExp pCopyRegion.copyExtent.height:=1", WRONG),
        ("queue_flags_are_accepted", "urEnqueueMemBufferWrite if=size==1024 size:=size/2", WRONG),
        ("unlisted_queue_flags", "", WRONG),
        ("queues_take_blocking_calls", "urEnqueueMemBufferRead if=blockingRead if=size==512 size:=size/2", WRONG),
        ("device_waits", "urEnqueueUSMFill if=size>4096 size:=size/2", WRONG),
        ("profiling_keeps_time", "PROFILING_INFO_COMMAND_START answer:=answer/1000", "claim TOO_SLOW"),
        ("timestamps_keep_time", "", "claim TOO_SLOW"),
        ("global_timestamps_keep_time", "urDeviceGetGlobalTimestamps code=SUCCESS", "claim STOPPED"),
        ("command_buffer_updates", "urCommandBufferUpdateKernelLaunchExp if=pUpdateKernelLaunch.numNewValueArgs code=SUCCESS", WRONG),
        ("program_specializes", "urProgramSetSpecializationConstants code=SUCCESS", WRONG),
        ("kernel_specializes", "KERNEL_SET_SPECIALIZATION_CONSTANTS set=1; urKernelSetSpecializationConstants code=SUCCESS", WRONG),
        ("kernels_print", "urEnqueueKernelLaunchWithArgsExp if=ask(hKernel,KERNEL_INFO_FUNCTION_NAME)~print skip", "claim NOTHING_WRITTEN"),
        ("required_work_group_runs", "KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE set=2,4,8", "claim INVALID_WORK_GROUP_SIZE"),
        ("listed_launch_properties_work", "urEnqueueKernelLaunchWithArgsExp if=launchPropList.pNext skip", WRONG),
        ("sub_group_size_is_listed", "SUB_GROUP_SIZES_INTEL set=3", "claim "),
        ("sub_groups_are_as_the_kernel_says", "KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE set=1", "claim 1"),
    ],
    &[
        ("usm_pool_allocates", "urUSMHostAlloc if=pool if=$pooled then ppMem[0]:=$pooled+64; urUSMHostAlloc if=pool size:=size+64 then $pooled:=$pooled>?ppMem[0]; urUSMFree code=SUCCESS", WRONG),
        ("async_usm_allocates", "urEnqueueUSMDeviceAllocExp if=$async then ppMem[0]:=$async; urEnqueueUSMDeviceAllocExp then $async:=ppMem[0]", WRONG),
        ("context_copies_usm", "urUSMContextMemcpyExp if=usm(pSrc)==SHARED size:=size+3", WRONG),
        ("virtual_memory_maps", "urVirtualMemMap size:=4", "warning claim WRONG_DATA"),
        ("usm_copies_in_2d", "urEnqueueUSMMemcpy2D srcPitch:=dstPitch", WRONG),
        ("samplers_sample", "urSamplerCreate if=pDesc.addressingMode==REPEAT pDesc.addressingMode:=MIRRORED_REPEAT", WRONG),
        ("srgb_images_are_decoded", "urMemImageCreate pImageFormat.channelOrder:=RGBA", "claim 16"),
        ("unlisted_queue_flags", "QUEUE_PROPERTIES set=2; QUEUE_ON_HOST_PROPERTIES set=2", "warning claim SUCCESS"),
        ("profiling_keeps_time", "PROFILING_INFO_COMMAND_END answer:=answer*1000", "claim TOO_FAST"),
        ("command_buffer_launches", "urEnqueueCommandBufferExp after=1 skip", WRONG),
        ("command_buffer_signals", "COMMAND_BUFFER_EVENT_SUPPORT_EXP set=1; urCommandBufferAppendKernelLaunchWithArgsExp if=phEvent instead=urEnqueueEventsWait(hQueue:=ask($event,EVENT_INFO_COMMAND_QUEUE)); urEventWait $event:=phEventWaitList[0]", WRONG),
        ("graph_replays", "urEnqueueGraphExp after=1 code=SUCCESS", WRONG),
        ("kernels_print", "urEnqueueKernelLaunchWithArgsExp if=ask(hKernel,KERNEL_INFO_FUNCTION_NAME)~print patch=12", "warning claim NOT_PRINTED"),
        ("listed_sub_group_sizes_run", "urProgramCreateWithIL patch=16", "claim "),
    ],
    &[
        ("samplers_sample", "urSamplerCreate pDesc.filterMode:=NEAREST", "claim "),
        ("absent_host_usm_is_refused", "USM_HOST_SUPPORT set=0", ACCEPTED),
        ("absent_shared_usm_is_refused", "USM_SINGLE_SHARED_SUPPORT set=0; USM_CROSS_SHARED_SUPPORT set=0", ACCEPTED),
        ("absent_pools_are_refused", "USM_POOL_SUPPORT set=0", ACCEPTED),
        ("absent_program_constants_are_refused", "PROGRAM_SET_SPECIALIZATION_CONSTANTS set=0", ACCEPTED),
        ("absent_kernel_constants_are_refused", "urKernelSetSpecializationConstants abort", "crash SIGABRT"),
        ("absent_launch_properties_are_refused", "KERNEL_LAUNCH_CAPABILITIES set=0; urEnqueueKernelLaunchWithArgsExp if=launchPropList then code=UNSUPPORTED_FEATURE", WRONG),
        ("absent_updates_are_refused", "COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP set=1", ACCEPTED),
        ("absent_command_events_are_refused", "urCommandBufferAppend* code=UNSUPPORTED_FEATURE if=numEventsInWaitList", ACCEPTED),
        ("absent_event_profiling_is_refused", "urEventCreateExp code=UNKNOWN", "claim UNKNOWN"),
        ("absent_event_sharing_is_refused", "IPC_EVENT_SUPPORT_EXP set=0; urIPCGetEventHandleExp code=SUCCESS", ACCEPTED),
    ],
    &[
        ("absent_images_are_refused", "IMAGE_SUPPORT set=0", ACCEPTED),
        ("absent_il_is_refused", "COMPILER_AVAILABLE set=0", ACCEPTED),
        ("absent_updates_are_refused", "COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP set=0", ACCEPTED),
    ],
];

/// Whether a fault here is for `claim`.
pub fn covers(claim: &str) -> bool {
    ROUNDS.iter().copied().flatten().any(|fault| fault.0 == claim)
}

/// Runs `claims` on Intel's CPU driver, which `faults` change.
fn run<'a>(faults: &str, claims: impl Iterator<Item = &'a str>) -> Outcome {
    let ids = Vec::from_iter(claims.map(|claim| format!("ur_opencl::0::claims::{claim}")));
    let suite = Suite::wrapping(faults).drivers(&["--intel-cpu", "--gpu", "none"]);
    suite.run(&Vec::from_iter(ids.iter().map(String::as_str)))
}

#[rstest]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_wrong_thing_is_found(#[values(0, 1, 2, 3)] round: usize) {
    // A feature is made of the arguments as the faults have left them, and an answer is the last.
    let faults = Vec::from_iter(ROUNDS[round].iter().map(|fault| fault.1)).join("\n");
    let is_answer = |fault: &&str| !fault.trim_start().starts_with("ur");
    let (answers, calls): (Vec<_>, Vec<_>) = faults.split([';', '\n']).partition(is_answer);
    let all = [&calls[..], &[FEATURES], &answers[..]].concat().join("\n");
    let run = run(&all, ROUNDS[round].iter().map(|fault| fault.0));
    let missed = ROUNDS[round].iter().filter_map(|(claim, _, expected)| {
        let test = run.exits(1).test(claim);
        let is_found = test.found().first().is_some_and(|found| found.starts_with(expected));
        (!is_found)
            .then(|| format!("{claim}: {} {:?} {}", test.verdict(), test.found(), test["reason"]))
    });
    assert_eq!(Vec::from_iter(missed), [""; 0], "{run}");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn the_right_thing_passes_and_a_kernels_text_is_no_noise() {
    // This driver has nothing to make these of, or need not have.
    let lacking = [
        "kernel_specializes",
        "command_buffer_signals",
        "kernels_use_system_usm",
        "timestamps_keep_time",
    ];
    let all = ROUNDS[..2].iter().copied().flatten().map(|fault| fault.0);
    let claims = Vec::from_iter(all.filter(|claim| !lacking.contains(claim)));
    let suite = Suite::new();
    let log = suite.path("driver.log");
    let faults = format!(
        "{FEATURES}urEnqueueKernelLaunchWithArgsExp if=ask(hKernel,KERNEL_INFO_FUNCTION_NAME)~print print=noise"
    );
    let ids = Vec::from_iter(claims.iter().map(|claim| format!("ur_opencl::0::claims::{claim}")));
    let run = (Suite::wrapping(&faults).drivers(&["--intel-cpu", "--gpu", "none"]))
        .env("UR_CONFORM_DRIVER_LOG", &log)
        .run(&Vec::from_iter(ids.iter().map(String::as_str)));
    for claim in claims {
        assert_eq!(
            (run.test(claim).verdict(), run.test(claim).found()),
            ("pass", vec![]),
            "{claim}: {run}"
        );
    }
    let printed = suite.read("driver.log");
    assert_eq!(
        (printed.matches("noise").count(), printed.contains("a kernel prints")),
        (2, false),
        "{printed}"
    );
}

#[rstest]
#[case::right("", &[])]
#[case::a_write_to_the_peer_is_lost("urEnqueueUSMMemcpy if=usm(pDst)==DEVICE if=ask(hQueue,QUEUE_INFO_DEVICE)==$near skip", &[WRONG])]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_peers_memory_is_read_back(#[case] fault: &str, #[case] found: &[&str]) {
    let peers = "USM_P2P_SUPPORT_EXP set=1; EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT set=1
        urUsmP2P*ablePeerAccessExp $near:=commandDevice code=SUCCESS";
    let suite = Suite::wrapping(&format!("{peers}\n{fault}")).drivers(&["--pocl", "--gpu", "none"]);
    let run =
        suite.env("POCL_DEVICES", "cpu cpu").run(&["ur_opencl::0::claims::peer_access_enables"]);
    let test = run.test("peer_access_enables");
    assert_eq!(test.found(), found, "{run}");
    assert_eq!(test.verdict(), if found.is_empty() { "pass" } else { "fail" });
}
