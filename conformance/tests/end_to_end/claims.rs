//! A false "yes" to each claim is found.

use crate::support::Suite;
use rstest::rstest;

/// A claim, the query and value by which a device makes it, and the function that then fails.
type Lie = (&'static str, &'static str, &'static str);

/// Lies that can be told in one run, since none breaks an object that another needs.
#[rustfmt::skip]
const ROUNDS: &[&[Lie]] = &[
    &[
        ("usm_pool_allocates", "USM_POOL_SUPPORT set=1", "urUSMPoolCreate"),
        ("async_usm_allocates", "ASYNC_USM_ALLOCATIONS_SUPPORT_EXP set=1", "urEnqueueUSMDeviceAllocExp"),
        ("usm_fills_in_2d", "CONTEXT_INFO_USM_FILL2D_SUPPORT set=1", "urEnqueueUSMFill2D"),
        ("usm_copies_in_2d", "CONTEXT_INFO_USM_MEMCPY2D_SUPPORT set=1", "urEnqueueUSMMemcpy2D"),
        ("context_copies_usm", "USM_CONTEXT_MEMCPY_SUPPORT_EXP set=1", "urUSMContextMemcpyExp"),
        ("virtual_memory_maps", "VIRTUAL_MEMORY_SUPPORT set=1", "urPhysicalMemCreate"),
        ("host_memory_registers", "USM_HOST_ALLOC_REGISTER_SUPPORT_EXP set=1", "urUSMHostAllocRegisterExp"),
        ("memory_has_ipc_handle", "IPC_MEMORY_SUPPORT_EXP set=1", "urIPCGetMemHandleExp"),
        ("exportable_memory_allocates", "MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP set=1", "urMemoryExportAllocExportableMemoryExp"),
        ("peer_access_enables", "EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT set=1", "urUsmP2PEnablePeerAccessExp"),
        ("bindless_images_allocate", "BINDLESS_IMAGES_SUPPORT_EXP set=1", "urBindlessImagesImageAllocateExp"),
        ("commands_are_profiled", "QUEUE_PROPERTIES set=3", "urEventGetProfilingInfo"),
        ("timestamps_are_recorded", "TIMESTAMP_RECORDING_SUPPORT_EXP set=1", "urEnqueueTimestampRecordingExp"),
        ("reusable_event_is_made", "REUSABLE_EVENTS_SUPPORT_EXP set=1", "urEventCreateExp"),
        ("profiled_event_is_made", "PER_EVENT_PROFILING_SUPPORT_EXP set=1", "urEventCreateExp"),
        ("device_waits", "DEVICE_WAIT_SUPPORT_EXP set=1", "urDeviceWaitExp"),
        ("host_task_runs", "ENQUEUE_HOST_TASK_SUPPORT_EXP set=1", "urEnqueueHostTaskExp"),
        ("native_command_runs", "ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP set=1", "urEnqueueNativeCommandExp"),
        ("graph_is_made", "GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP set=1", "urGraphCreateExp"),
        ("program_specializes", "PROGRAM_SET_SPECIALIZATION_CONSTANTS set=1", "urProgramSetSpecializationConstants"),
        ("kernel_specializes", "KERNEL_SET_SPECIALIZATION_CONSTANTS set=1", "urKernelSetSpecializationConstants"),
        ("command_buffer_signals", "COMMAND_BUFFER_EVENT_SUPPORT_EXP set=1", "urCommandBufferAppendKernelLaunchWithArgsExp"),
    ],
    &[
        ("host_usm_allocates", "USM_HOST_SUPPORT set=1", "urUSMHostAlloc"),
        ("device_usm_allocates", "USM_DEVICE_SUPPORT set=1", "urUSMDeviceAlloc"),
        ("shared_usm_allocates", "USM_SINGLE_SHARED_SUPPORT set=1", "urUSMSharedAlloc"),
        ("images_are_made", "IMAGE_SUPPORT set=1", "urMemImageCreate"),
        ("queue_flags_are_accepted", "QUEUE_PROPERTIES set=3; QUEUE_ON_HOST_PROPERTIES set=3", "urQueueCreate if=pProperties.flags==1"),
        ("command_buffer_finalizes", "COMMAND_BUFFER_SUPPORT_EXP set=1", "urCommandBufferCreateExp"),
        ("listed_partitions_split", "SUPPORTED_PARTITIONS set=0x1086", "urDevicePartition"),
    ],
    // These spare the plain object of each kind, which the queries use.
    &[
        ("srgb_images_are_made", "IMAGE_SRGB set=1", "urMemImageCreate if=pImageFormat.channelOrder==SRGBA"),
        ("images_take_each_access", "IMAGE_SUPPORT set=1", "urMemImageCreate if=flags!=READ_WRITE"),
        ("device_queue_is_made", "QUEUE_ON_DEVICE_PROPERTIES set=3", "urQueueCreate if=pProperties.flags&ON_DEVICE"),
        ("command_buffer_updates", "COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP set=1", "urCommandBufferCreateExp if=pCommandBufferDesc.isUpdatable"),
    ],
];

/// Claims that the real driver refutes once its answer is changed.
const BOASTS: &[(&str, &str)] = &[
    (
        "largest_work_group_launches",
        "MAX_WORK_GROUP_SIZE double; MAX_WORK_ITEM_SIZES double; KERNEL_GROUP_INFO_WORK_GROUP_SIZE double",
    ),
    ("images_reach_their_limits", "IMAGE2D_MAX_HEIGHT double"),
    ("idle_queue_is_empty", "QUEUE_INFO_EMPTY set=0"),
    ("free_memory_falls", "GLOBAL_MEM_FREE set=0x40000000"),
];

/// Runs the claims of `lies` on the first of two GPUs, with each query's fault changed by `say`.
fn run(lies: &[Lie], say: fn(&str) -> String) -> crate::support::Outcome {
    let faults = lies
        .iter()
        .map(|(_, yes, function)| format!("{}; {function} code=OUT_OF_RESOURCES;", say(yes)));
    let suite = Suite::wrapping(&faults.collect::<String>());
    let mut arguments = vec!["--device", "ur_level_zero::0", "--family", "claims"];
    arguments.extend(lies.iter().map(|lie| lie.0));
    suite.drivers(&["--tiles"]).run(&arguments)
}

#[rstest]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_false_yes_fails_and_an_honest_no_is_unsupported(#[values(0, 1, 2)] round: usize) {
    let lying = run(ROUNDS[round], str::to_owned);
    let honest = run(ROUNDS[round], |yes| {
        let none = if yes.starts_with("SUPPORTED_PARTITIONS") { "size=0" } else { "zero" };
        let no = yes.split("; ").map(|fault| format!("{fault} {none}"));
        no.collect::<Vec<_>>().join(";")
    });
    for (claim, _, function) in ROUNDS[round] {
        let test = lying.exits(1).test_on("ur_level_zero::0", claim);
        // A test goes on to the cases that UR does not require, which only warn.
        let errors = test.found().into_iter().filter(|it| !it.starts_with("warning "));
        assert_eq!(Vec::from_iter(errors), ["claim OUT_OF_RESOURCES"], "{test:?}");
        assert_eq!(test["findings"][0]["call"].as_str(), function.split(' ').next());
        let test = honest.test_on("ur_level_zero::0", claim);
        assert_eq!(test.verdict(), "unsupported", "{test:?}");
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_false_quantity_fails() {
    let faults: Vec<&str> = BOASTS.iter().map(|boast| boast.1).collect();
    let mut arguments = vec!["--backend", "ur_opencl", "--device", "*Graphics*"];
    arguments.extend(BOASTS.iter().map(|boast| boast.0));
    let run = Suite::wrapping(&faults.join(";")).run(&arguments);
    for (claim, _) in BOASTS {
        assert_eq!(run.exits(1).test(claim).checks(), ["claim"], "{run}");
    }
    assert_eq!(run.test("free_memory_falls").found(), ["warning claim NO_FALL"]);
}

/// Each is how a correct driver behaves on other hardware.
#[rstest]
#[case::a_kernel_has_its_own_limit(
    "KERNEL_GROUP_INFO_WORK_GROUP_SIZE set=256;
     urEnqueueKernelLaunchWithArgsExp if=pLocalWorkSize[0]>256 code=INVALID_WORK_GROUP_SIZE",
    "largest_work_group_launches", &["warning claim 256"]
)]
#[case::free_memory_is_a_constant(
    "GLOBAL_MEM_FREE set=0x40000000", "free_memory_falls", &["warning claim NO_FALL"]
)]
#[case::there_is_one_numa_node(
    "SUPPORTED_PARTITIONS set=0x1088; PARTITION_AFFINITY_DOMAIN set=0x21;
     urDevicePartition code=DEVICE_PARTITION_FAILED",
    "listed_partitions_split", &["warning claim DEVICE_PARTITION_FAILED"]
)]
#[case::only_the_default_queue_fits_on_the_device(
    "QUEUE_ON_DEVICE_PROPERTIES set=3; urQueueRelease code=SUCCESS;
     urQueueCreate if=pProperties.flags&0xc==4 code=OUT_OF_RESOURCES; urQueueCreate made", "device_queue_is_made", &[]
)]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_correct_driver_has_no_error(
    #[case] habits: &str,
    #[case] claim: &str,
    #[case] found: &[&str],
) {
    let suite = Suite::on_pocl(habits);
    let run = suite.run(&["--known-failures", "builtin", claim]);
    let test = run.exits(0).test_on("ur_opencl::0", claim);
    assert_eq!(
        (test.verdict(), test.found()),
        ("pass", found.iter().map(|f| f.to_string()).collect())
    );
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_adapter_need_have_no_pool_but_the_native_one() {
    let habit = "urUSMPoolCreateExp if=pPoolDesc.flags&USE_NATIVE_MEMORY_POOL_EXP==0 code=UNSUPPORTED_FEATURE";
    let tests = ["async_usm_allocates", "USM_POOL_INFO_USED_CURRENT_EXP"];
    let run = Suite::wrapping(habit).run(
        &[&["--backend", "ur_level_zero", "--known-failures", "builtin"], &tests[..]].concat(),
    );
    // The simulator takes every call of the claim, and then has no data to give back.
    assert_eq!(tests.map(|test| run.exits(0).test(test).verdict()), ["blocked", "pass"]);
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_update_names_no_kernel_unless_that_is_offered() {
    let habit = "COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP set=0xf
        urCommandBufferUpdateKernelLaunchExp if=pUpdateKernelLaunch.hNewKernel code=UNSUPPORTED_FEATURE";
    let suite = Suite::wrapping(habit).drivers(&["--intel-cpu", "--gpu", "none"]);
    let run = suite.run(&["ur_opencl::0::claims::command_buffer_updates"]);
    assert_eq!(run.exits(0).test("command_buffer_updates").verdict(), "pass");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_root_device_has_its_own_worker_for_claims() {
    let run = Suite::wrapping("").run(&["--known-failures", "builtin", "idle_queue_is_empty"]);
    // The first worker asks the queries.
    assert_eq!(run.exits(0).events("start").len(), 1 + 3, "{}", run.journal);
}
