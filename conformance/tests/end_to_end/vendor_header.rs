//! `--spec` with a header that is faulty, or whose types are huge.

use crate::support::Suite;

#[test]
fn a_faulty_header_is_exit_2_with_every_fault_and_nothing_is_run() {
    let suite = Suite::faulty("");
    suite.write(
        "acme.h",
        "typedef struct ring_t {\n  int none[0];\n  ring_t again;\n} ring_t;\n\
         enum ur_device_info_t {\n  UR_DEVICE_INFO_A, ///< [::ring_t]\n  UR_DEVICE_INFO_B, ///< [lost_t[]]\n};",
    );
    let run = suite.run(&["--spec", "acme.h"]);
    insta::assert_snapshot!(run.exits(2).stderr);
    assert_eq!(run.journal, "");
}

#[test]
fn a_type_of_four_gigabytes_is_a_size_failure_like_any_other() {
    let level = |n: usize| format!("typedef struct {{ r{n} a, b; }} r{};\n", n + 1);
    let records = String::from_iter((0..30).map(level));
    let suite = Suite::new();
    let queries = "enum ur_device_info_t { UR_DEVICE_INFO_VENDOR_ID = 1 /**< [r30] */ };";
    suite.write("acme.h", format!("typedef uint32_t r0;\n{records}{queries}"));
    let run = suite.run(&["--backend", "cpu", "--spec", "acme.h", "::VENDOR_ID"]);
    assert_eq!(run.exits(1).test("VENDOR_ID").found(), ["size 4"]);
    let page = suite.command(&["explain", "VENDOR_ID", "--spec", "acme.h"]);
    page.exits(0).says("size      4294967296 bytes");
}

#[test]
fn a_tagged_union_is_checked_as_the_member_that_is_in_use() {
    let header = "typedef enum kind_t { KIND_NARROW = 1, KIND_WIDE = 2 } kind_t;\n\
         typedef union rate_t { uint32_t narrow; uint64_t wide; } rate_t;\n\
         typedef struct link_t {\n  kind_t kind;\n  /// [tagged_by(kind)]\n  rate_t rate;\n} link_t;\n\
         enum ur_device_info_t { UR_DEVICE_INFO_LINK = 0x7700 /**< [link_t] */ };";
    let run = |fault: &str| {
        let suite = Suite::faulty(fault).env("FAULTY_UR_RELEASE", "acme.h");
        suite.write("acme.h", header).run(&["--spec", "acme.h", "::LINK"])
    };
    assert_eq!(run("LINK set=1,7 partial=12").exits(0).test("LINK").verdict(), "pass");
    assert_eq!(run("LINK set=2,7 partial=12").exits(1).test("LINK").found(), ["written 4"]);
}

#[test]
fn a_function_that_only_the_header_has_is_said_to_be_untested() {
    let header = "enum ur_device_info_t { UR_DEVICE_INFO_VENDOR_ID = 1 /**< [uint32_t] */ };\n\
         UR_APIEXPORT ur_result_t UR_APICALL urEnqueueAcmeExp(uint32_t count);\n";
    let run = Suite::faulty("").write("acme.h", header).run(&["--spec", "acme.h", "::VENDOR_ID"]);
    run.exits(0).says("not tested as the header declares them").says("urEnqueueAcmeExp");
}
