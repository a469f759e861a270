//! `ur-conform explain`

use crate::support::Suite;

/// A query's page up to its rules, which have tests of their own and change more often.
fn facts(suite: &Suite, arguments: &[&str]) -> String {
    let page = suite.command(&[&["explain"], arguments].concat()).exits(0).stdout.clone();
    let own = |line: &&str| {
        !["  rules", "  tried by", "  native"].iter().any(|label| line.starts_with(label))
    };
    page.lines().take_while(own).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn a_query_has_its_type_marks_and_history() {
    let pages: [&[&str]; 8] = [
        &["ur_device_info_image_supported"],
        &["max-memory-bandwidth"],
        &["ur_level_zero::0::topology::XE_STACK_COUNT", "--spec", "2026.1"],
        &["PARTITION_TYPE"],
        &["TYPE"],
        &["BFLOAT16"],
        &["CLUSTER_LAUNCH_EXP"],
        &["UR_KERNEL_INFO_REFERENCE_COUNT"],
    ];
    let suite = Suite::new();
    insta::assert_snapshot!(pages.map(|arguments| facts(&suite, arguments)).join("\n"));
}

#[test]
fn a_vendors_header_gives_its_own_queries_and_how_they_differ() {
    let suite = Suite::new();
    suite.write(
        "acme.h",
        "enum ur_device_info_t {\nUR_DEVICE_INFO_VENDOR_ID = 1, ///< [uint64_t]\n\
         UR_DEVICE_INFO_ACME_CACHE_WAYS = 0xA000, ///< [uint16_t[2]][optional-query]\n};",
    );
    let pages =
        ["VENDOR_ID", "acme_cache_ways"].map(|name| facts(&suite, &[name, "--spec", "acme.h"]));
    insta::assert_snapshot!(pages.join("\n"));
}

#[test]
fn a_query_lists_its_rules_and_each_kind_of_test_is_explained() {
    let explain = |name| Suite::new().command(&["explain", name]);
    explain("GLOBAL_MEM_SIZE")
        .exits(0)
        .says("alloc_fits_global_mem (error)")
        .says("  native    Level Zero: ");
    explain("Alloc-Fits-Global-Mem")
        .exits(0)
        .says("severity  error")
        .says("reads     MAX_MEM_ALLOC_SIZE");
    explain("CONTEXT_INFO_USM_FILL2D_SUPPORT").exits(0).says("tried by  usm_fills_in_2d");
    explain("create_kernel").exits(0).says("The object can be made");
    explain("host_usm_allocates").exits(0).says("family    claims");
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    let refusals = ["GLOBL_MEM_SIZE", "num_args", "alloc_fit_global_mem", "fp_config", "\x1b??"]
        .map(|name| Suite::new().command(&["explain", name]).exits(2).stderr.clone());
    insta::assert_snapshot!(refusals.concat());
}
