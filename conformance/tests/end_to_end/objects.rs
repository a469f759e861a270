//! The objects are of our own making, so a wrong answer about one is found.

use crate::support::{Outcome, Suite};

/// Each fault, a test that passes the check without it, and that check.
const WRONG: &[(&str, &str, &str)] = &[
    // Bugs that runtimes have shipped.
    ("ADAPTER_INFO_BACKEND set=3", "ADAPTER_INFO_BACKEND", "rule"),
    // A `std::string`: its pointer, its length, and its room for short text.
    (
        "KERNEL_INFO_FUNCTION_NAME hex=90e1b4a3fd7f0000030000000000000061626300000000000000000000000000",
        "KERNEL_INFO_FUNCTION_NAME",
        "rule",
    ),
    ("PROGRAM_BUILD_INFO_LOG say-size=0x7ffd12345678", "PROGRAM_BUILD_INFO_LOG", "size"),
    (
        "KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL zero",
        "KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL",
        "rule",
    ),
    // Others of their kinds.
    ("CONTEXT_INFO_DEVICES own-handle", "CONTEXT_INFO_DEVICES", "handle"),
    ("QUEUE_INFO_CONTEXT zero", "QUEUE_INFO_CONTEXT", "handle"),
    ("QUEUE_INFO_FLAGS flip=2", "QUEUE_INFO_FLAGS", "rule"),
    ("MEM_INFO_SIZE halve", "MEM_INFO_SIZE", "rule"),
    ("KERNEL_INFO_NUM_ARGS double", "KERNEL_INFO_NUM_ARGS", "rule"),
    ("PROGRAM_INFO_KERNEL_NAMES no-nul", "PROGRAM_INFO_KERNEL_NAMES", "string"),
    ("USM_ALLOC_INFO_TYPE set=99", "USM_ALLOC_INFO_TYPE", "domain"),
    ("CONTEXT_INFO_REFERENCE_COUNT frozen", "CONTEXT_INFO_REFERENCE_COUNT", "rule"),
    ("EVENT_INFO_COMMAND_TYPE overrun=4", "EVENT_INFO_COMMAND_TYPE", "bounds"),
    ("urQueueGetInfo code=SUCCESS on=null-handle", "command_queue_arguments", "arguments"),
];

fn run(faults: &str, arguments: &[&str]) -> Outcome {
    Suite::wrapping(faults).run(&[&["--backend", "ur_level_zero"], arguments].concat())
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_wrong_answer_is_found() {
    let names: Vec<&str> = WRONG.iter().map(|row| row.1).collect();
    let faults: Vec<&str> = WRONG.iter().map(|row| row.0).collect();
    let (clean, faulty) = (run("", &names), run(&faults.join(";"), &names));
    for (fault, name, check) in WRONG {
        let finds = |run: &Outcome| {
            run.test(name).found().iter().any(|found| found.starts_with(&format!("{check} ")))
        };
        assert!(!finds(&clean), "{:?}", clean.test(name));
        assert!(finds(faulty.exits(1)), "{fault}: {:?}", faulty.test(name));
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_answer_that_ur_leaves_open_is_a_warning_and_an_error_has_its_clause() {
    let faults =
        "MEM_INFO_SIZE double; KERNEL_GROUP_INFO_LOCAL_MEM_SIZE zero; QUEUE_INFO_FLAGS flip=0x80";
    let names = ["::MEM_INFO_SIZE", "KERNEL_GROUP_INFO_LOCAL_MEM_SIZE", "QUEUE_INFO_FLAGS"];
    let open = run(faults, &names);
    assert_eq!(open.exits(0).test("MEM_INFO_SIZE").found(), ["warning rule 24576"]);
    assert_eq!(open.test(names[1]).found(), ["warning rule 0"]);
    run("MEM_INFO_SIZE halve", &names[..1]).exits(1).says("UR, ur_mem_info_t: ");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_build_log_of_a_likely_length_that_is_not_written_is_found() {
    let run = run("PROGRAM_BUILD_INFO_LOG say-size=213", &["PROGRAM_BUILD_INFO_LOG"]);
    assert_eq!(run.exits(1).test("PROGRAM_BUILD_INFO_LOG").checks()[0], "written");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_object_that_cannot_be_made_is_one_failure_and_blocks_its_tests() {
    for fault in ["urProgramCreateWithIL code=OUT_OF_RESOURCES", "urProgramCreateWithIL segfault"] {
        let run = run(fault, &["--family", "program,kernel"]);
        assert_eq!(run.exits(1).with_verdict("fail"), ["create_program"], "{run}");
        for test in run.tests().filter(|test| test.name() != "create_program") {
            assert_eq!(test.verdict(), "blocked", "{test:?}");
        }
        assert_eq!(run.test("KERNEL_INFO_NUM_ARGS")["reason"], "create_program failed");
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_object_that_the_device_says_it_lacks_is_unsupported() {
    let faults = "IMAGE_SUPPORT zero; urMemImageCreate abort";
    let run = run(faults, &["--family", "image_object"]);
    assert!(run.exits(0).tests().all(|test| test.verdict() == "unsupported"), "{run}");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_object_is_made_only_for_a_selected_test_and_is_released() {
    let made = |family| {
        let run = Suite::wrapping("").run(&["--family", family]);
        let mut calls: Vec<String> = run.events("call").into_iter().map(Into::into).collect();
        calls.retain(|call| {
            !["urLoader", "urAdapter", "urDevice"].iter().any(|s| call.starts_with(s))
        });
        calls.retain(|call| ["Create", "Alloc", "Release"].iter().any(|word| call.contains(word)));
        calls.retain(|call| !call.contains("Info"));
        calls
    };
    assert_eq!(made("device"), [""; 0]);
    let buffer = ["urContextCreate", "urMemBufferCreate", "urMemRelease", "urContextRelease"];
    assert_eq!(made("buffer"), buffer);
}

/// The same with no driver: the faulty library standing alone makes no context.
#[test]
fn a_missing_context_is_one_failure() {
    let run = Suite::faulty("").run(&["--family", "context,command_queue,kernel,claims"]);
    assert_eq!(run.exits(1).with_verdict("fail"), ["create_context"], "{run}");
    assert_eq!(run.test("QUEUE_INFO_FLAGS").verdict(), "blocked");
}
