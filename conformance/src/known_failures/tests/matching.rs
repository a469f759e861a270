use super::{GPU, VOCABULARY, entry, judged, known};
use crate::known_failures::{KnownFailures, Source};
use crate::model::Verdict::{self, *};
use crate::model::{Device, Report, Test};
use crate::report::tests::{device, query, run};
use rstest::rstest;
use ur_conform_expectations::Check;

fn verdicts(text: &str, report: Report) -> Vec<Verdict> {
    judged(text, report).tests.iter().map(|test| test.verdict).collect()
}

#[rstest]
#[case::listed("check = 'domain'", "domain=4", KnownFailure)]
#[case::pinned("check = 'domain'; got = '4'", "domain=4", KnownFailure)]
#[case::another_answer("check = 'domain'; got = '4'", "domain=5", Fail)]
#[case::another_check_too("check = 'domain'", "domain=4 size=8", Fail)]
#[case::gone("check = 'domain'", "", UnexpectedPass)]
#[case::gone_and_broken("check = 'domain'", "size=8", Fail)]
#[case::one_of_a_list("check = ['size', 'domain']", "domain=4", KnownFailure)]
#[case::none_of_a_list("check = ['size', 'domain']", "", UnexpectedPass)]
#[case::flaky_and_gone("check = 'domain'; flaky = true", "", Pass)]
#[case::flaky_and_there("check = 'domain'; flaky = true", "domain=4", KnownFailure)]
#[case::a_warning_is_something("check = 'bounds'; got = '4'", "bounds~9", Pass)]
#[case::a_code_in_full(
    "check = 'read'; got = 'ur_result_error_unknown'",
    "read=UNKNOWN",
    KnownFailure
)]
#[case::a_number_in_hex("check = 'domain'; got = '0x10'", "domain=16", KnownFailure)]
fn findings_and_entries_must_agree(
    #[case] keys: &str,
    #[case] found: &str,
    #[case] verdict: Verdict,
) {
    let text = entry(&format!("query = 'NAME'; {keys}"));
    assert_eq!(verdicts(&text, run([query(GPU, "NAME", found)])), [verdict]);
}

#[rstest]
#[case("device = '*graphics'", true)]
#[case("device = 'Graphics'", false)]
#[case("device_id = 0xff20", true)]
#[case("device_id = 1", false)]
#[case("sub_device = false", true)]
#[case("sub_device = true", false)]
#[case("driver = '>=1.3, <1.4'", true)]
#[case("driver = '>=1.10'", false)]
#[case("spec = '>=2026.2.1'", true)]
#[case("spec = '<2026.2'", false)]
#[case("platform = 'acme *'", true)]
#[case("platform = 'Other'", false)]
#[case("uuid = 'GPU-0000000A-0000-0000-0000-000000000000'", true)]
#[case("uuid = ['0000000b000000000000000000000000']", false)]
#[case("answers = { max-compute-units = '<2', IMAGE_SUPPORTED = true }", true)]
#[case("answers = { MAX_COMPUTE_UNITS = 1, IMAGE_SUPPORT = false }", false)]
#[case("answers = { DOUBLE_FP_CONFIG = 0 }", false)]
#[case("env = { SIMULATE = 1, OTHER = false }", true)]
#[case("env.SIMULATE = true", true)]
#[case("env = { SIMULATE = 2 }", false)]
#[case("env = { SIMULATE = false }", false)]
#[case("env = { OTHER = '*' }", false)]
fn an_entry_neither_exempts_nor_expects_outside_its_scope(
    #[case] scope: &str,
    #[case] inside: bool,
) {
    let text = entry(&format!("query = ['NAME', 'TYPE']; check = 'size'; {scope}"));
    let tests = [query(GPU, "NAME", "size=8"), query(GPU, "TYPE", ""), query("cpu::0", "TYPE", "")];
    let expected = if inside { [KnownFailure, UnexpectedPass, Pass] } else { [Fail, Pass, Pass] };
    let mut report = run(tests);
    let gpu = &mut report.devices[0];
    gpu.platform = Some("Acme OpenCL".into());
    gpu.uuid = Some("0000000a-0000-0000-0000-000000000000".into());
    gpu.answers = ["MAX_COMPUTE_UNITS", "IMAGE_SUPPORT"].map(|query| (query.into(), 1)).into();
    assert_eq!(verdicts(&text, report), expected);
}

#[rstest]
#[case::not_run("'domain'", &[Check::Size], "", Pass)]
#[case::hidden_by_a_warning("['size', 'domain']", &[Check::Size], "supported~1", Pass)]
#[case::does_not_apply("['size', 'rule']", &[Check::Size], "", UnexpectedPass)]
#[case::no_native_api("['size', 'native']", &[Check::Size], "", Pass)]
fn a_check_that_did_not_run_proves_nothing(
    #[case] check: &str,
    #[case] checked: &[Check],
    #[case] found: &str,
    #[case] verdict: Verdict,
) {
    let test = Test { checked: checked.to_vec(), ..query(GPU, "NAME", found) };
    assert_eq!(
        verdicts(&entry(&format!("query = 'NAME'; check = {check}")), run([test])),
        [verdict]
    );
}

#[rstest]
#[case(false, [Pass, Pass])]
#[case(true, [KnownFailure, Fail])]
fn warnings_count_under_strict_alone(#[case] strict: bool, #[case] expected: [Verdict; 2]) {
    let mut report = run([query(GPU, "NAME", "string~1"), query(GPU, "VENDOR", "string~1")]);
    report.selection.strict = strict;
    let report = judged(&entry("query = 'NAME'; check = 'string'"), report);
    assert_eq!([report.tests[0].verdict, report.tests[1].verdict], expected);
    assert_eq!(report.tests[0].findings[0].exemption.as_ref().unwrap().line, 1);
}

#[test]
fn a_renamed_query_is_one_query() {
    let tests = ["IMAGE_SUPPORT", "IMAGE_SUPPORTED"].map(|name| query(GPU, name, "size=8"));
    let text = entry("query = 'ur_device_info_image_supported'; check = 'size'");
    assert_eq!(verdicts(&text, run(tests)), [KnownFailure; 2]);
}

const STAR: &str = "query = '*'; check = 'size'; got = '8'";

#[test]
fn a_star_lists_its_answer_everywhere_and_is_not_stale_while_any_matches() {
    let tests = [(GPU, "NAME", "size=8"), (GPU, "TYPE", "size=2"), ("ur_opencl::1", "NAME", "")];
    let report = run(tests.map(|(device, name, found)| query(device, name, found)));
    assert_eq!(verdicts(&entry(STAR), report.clone()), [KnownFailure, Fail, Pass]);

    let both =
        judged(&(entry(STAR) + &entry("query = 'NAME'; check = 'size'; flaky = true")), report);
    assert_eq!(both.tests[0].findings[0].exemption.as_ref().unwrap().line, 6);
    assert!(both.tests.iter().all(|test| test.stale.is_empty()));
}

#[rstest]
#[case::everything_ran(|_: &mut Report| {}, 1)]
#[case::one_backend(|r: &mut Report| r.selection.backends.push("ur_opencl".into()), 1)]
#[case::a_filter(|r: &mut Report| r.selection.filters.push("NAME".into()), 0)]
#[case::a_family(|r: &mut Report| r.selection.families.push("memory".into()), 0)]
#[case::a_device(|r: &mut Report| r.selection.devices.push(GPU.into()), 0)]
#[case::interrupted(|r: &mut Report| r.complete = false, 0)]
#[case::a_blocked_query(|r: &mut Report| r.tests[1].verdict = Blocked, 0)]
#[case::another_backend(|r: &mut Report| *r = run([query("cpu::0", "NAME", "")]), 0)]
fn a_star_is_stale_only_when_every_query_ran(
    #[case] change: fn(&mut Report),
    #[case] stale: usize,
) {
    let mut report = run([query(GPU, "NAME", ""), query(GPU, "TYPE", "")]);
    change(&mut report);
    let verdicts = verdicts(&entry(STAR), report);
    assert_eq!(verdicts.iter().filter(|&&verdict| verdict == UnexpectedPass).count(), stale);
}

#[rstest]
#[case("query = 'shutdown'", [KnownFailure, Fail])]
#[case("query = 'shutdown'; spec = '2026.2'", [KnownFailure, Fail])]
#[case("query = 'shutdown'; spec = '2025.0'", [Fail, Fail])]
#[case("query = '*'; got = 'SIGSEGV'", [Fail, KnownFailure])]
fn ur_stands_for_the_library_and_all_its_adapters(
    #[case] keys: &str,
    #[case] expected: [Verdict; 2],
) {
    let crash = query(GPU, "NAME", "crash=SIGSEGV");
    let shutdown = Test { id: "ur::shutdown".into(), device: None, query: None, ..crash.clone() };
    let text = entry(&format!("{keys}; check = 'crash'")).replace("ur_opencl", "ur");
    assert_eq!(verdicts(&text, run([shutdown, crash])), expected);
}

#[test]
fn variables_scope_a_skip_and_a_library_without_devices() {
    for (value, applies) in [(1, true), (2, false)] {
        let keys = format!("check = 'crash'; env.SIMULATE = {value}");
        let skips = known(&entry(&format!("query = 'NAME'; skip = true; {keys}")));
        assert_eq!(skips.skip(&device(GPU), "NAME").is_some(), applies);
        let crash = query(GPU, "NAME", "crash=SIGSEGV");
        let startup = Test { id: "ur_opencl::startup".into(), device: None, ..crash };
        let verdicts = verdicts(&entry(&format!("query = 'startup'; {keys}")), run([startup]));
        assert_eq!(verdicts, [if applies { KnownFailure } else { Fail }]);
    }
}

/// The verdict of the shipped file on one finding of an Intel GPU.
fn shipped(test: Test, driver: &str, variables: &[&str]) -> Report {
    let mut report = run([test]);
    let gpu = &mut report.devices[0];
    (gpu.name, gpu.driver_version) = (Some("Intel(R) Arc(TM) B580".into()), Some(driver.into()));
    gpu.platform = Some("Intel(R) OpenCL Graphics".into());
    gpu.answers = [("TYPE".into(), 3), ("IP_VERSION".into(), 20 << 22 | 1 << 14)].into();
    report.variables = variables.iter().map(|&name| (name.into(), "1".into())).collect();
    let entries = Source::Builtin.read(&VOCABULARY).unwrap().entries;
    KnownFailures::of(entries, |_| None).apply(&mut report);
    report
}

#[test]
fn the_simulators_crash_is_not_excused_on_a_real_gpu() {
    let crash = query("ur_level_zero::0", "peer_access_enables", "crash=SIGSEGV");
    let simulator = ["NEOReadDebugKeys", "SetCommandStreamReceiver", "CreateMultipleRootDevices"];
    assert_eq!(shipped(crash.clone(), "1.3.24595", &simulator).tests[0].verdict, KnownFailure);
    assert_eq!(shipped(crash, "1.3.24595", &[]).tests[0].verdict, Fail);
}

#[rstest]
#[case("level_zero", "ze_driver_get_properties", "written=uuid.id")]
#[case("level_zero", "ze_device_get_module_properties", "written=nativeKernelSupported.id")]
#[case("level_zero", "ze_driver_get_extension_properties", "size=0")]
#[case("level_zero", "ze_device_get_p2p_properties", "written=flags")]
#[case(
    "opencl",
    "cl_device_info_sizes",
    "supported=CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR:CL_INVALID_VALUE"
)]
fn what_intels_driver_still_has_is_listed_for_later_versions(
    #[case] backend: &str,
    #[case] name: &str,
    #[case] found: &str,
) {
    let version = if backend == "opencl" { "26.40.39000" } else { "1.15.39000" };
    let report = shipped(query(&format!("{backend}::0"), name, found), version, &[]);
    assert!(report.tests[0].findings[0].exemption.is_some());
}

#[test]
fn a_fault_that_is_gone_from_builtin_is_a_note() {
    let report = shipped(query("ur_level_zero::0", "LUID", ""), "1.15", &[]);
    assert_eq!((report.tests[0].verdict, report.tests[0].stale.len()), (Pass, 0));
    assert!(report.notes[0].contains("is gone from ur_level_zero::0::memory::LUID"));
}

#[test]
fn skip_holds_for_its_own_devices_and_queries() {
    let known = known(
        &(entry("query = 'NAME'; skip = true; device_id = 0xff20")
            + &entry("query = 'TYPE'; check = 'size'")),
    );
    assert!(known.may_skip("ur_opencl", "NAME"));
    assert!(!known.may_skip("ur_opencl", "TYPE") && !known.may_skip("opencl", "NAME"));
    assert_eq!(known.skip(&device(GPU), "NAME").unwrap().line, 1);
    assert_eq!(known.skip(&Device { device_id: None, ..device(GPU) }, "NAME"), None);
}
