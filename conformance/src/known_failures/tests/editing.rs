use super::{GPU, VOCABULARY, entry, judged, read};
use crate::known_failures::editor::{Remarks, add, prune};
use crate::model::{Report, Test, Verdict};
use crate::report::tests::{query, race, run, unraced};
use rstest::rstest;

pub(super) fn added(text: &str, reports: &[Report]) -> String {
    let remarks = Remarks { reason: "why".into(), ..Remarks::default() };
    add(&read(text).unwrap(), &[], reports, &|_, _| true, &remarks, &VOCABULARY).unwrap().after
}

pub(super) fn pruned(text: &str, reports: &[Report]) -> String {
    let reports: Vec<_> = reports.iter().map(|report| judged(text, report.clone())).collect();
    prune(&read(text).unwrap(), &reports, false, &VOCABULARY).unwrap().after
}

#[test]
fn new_entries_are_grouped_and_stand_with_their_backend() {
    let text = "\
# Ours
format = 1

[[ur_opencl]]  # the first
query = 'VENDOR'
check = 'size'
reason = 'old'
# got = '8'

# The host
[[cpu]]
query = 'VENDOR'
check = 'size'
reason = 'old'";
    let report = run([
        query(GPU, "VENDOR", "size=8"),
        query(GPU, "NAME", "size=8 string~1"),
        query(GPU, "TYPE", "size=8 domain=9"),
        query(GPU, "VERSION", "size=2"),
        query("cuda::0", "NAME", "size=8"),
        query("cpu::0", "NAME", "crash=SIGSEGV"),
    ]);
    let after = added(text, std::slice::from_ref(&report));
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(added(&windows(text), &[report]), windows(&after));
    insta::assert_snapshot!(after);
}

#[rstest]
#[case(|r: &mut Report| r.devices[1].device_id = Some(1), "device_id = 0xff20")]
#[case(|r: &mut Report| r.devices[1].parent = Some(GPU.into()), "sub_device = false")]
#[case(|r: &mut Report| r.devices[0].name = Some("A*".into()), "device = \"A?\"")]
#[case(|r: &mut Report| r.devices[0].name = Some("A\u{a0}B".into()), "device = \"A?B\"")]
#[case(|r: &mut Report| r.devices[0].platform = Some("P".into()), "platform = \"P\"")]
#[case(|r: &mut Report| r.devices[1].spec = "2025.0".into(), "spec = \"=2026.2\"")]
#[case(|r: &mut Report| r.devices[1].driver_version = None, "driver = \"=1.3.24595.35\"")]
#[case(|_: &mut Report| {}, "flaky = true")]
fn an_entry_is_kept_off_the_devices_that_pass(#[case] change: fn(&mut Report), #[case] key: &str) {
    let mut report = run([query(GPU, "NAME", "size=8"), query("ur_opencl::1", "NAME", "")]);
    change(&mut report);
    let text = added("", &[report]);
    assert!(text.ends_with(&format!("got = \"8\"\n{key}\nreason = \"why\"\n")), "{text}");
}

/// A run of eight cards of one model, of which the `bad` ones fail.
fn cards(bad: &[usize]) -> Report {
    let found = |card| if bad.contains(&card) { "size=8" } else { "" };
    let mut report = run((0..8).map(|n| query(&format!("ur_opencl::{n}"), "NAME", found(n))));
    for (card, device) in report.devices.iter_mut().enumerate() {
        device.uuid = Some(format!("{card:032}"));
    }
    report
}

#[test]
fn one_bad_card_of_eight_is_filed_by_its_uuid() {
    let text = added("", &[cards(&[5])]);
    assert!(text.ends_with(&format!("\"8\"\nuuid = \"{:032}\"\nreason = \"why\"\n", 5)), "{text}");
    let verdicts: Vec<_> = judged(&text, cards(&[2])).tests.iter().map(|t| t.verdict).collect();
    assert_eq!([verdicts[2], verdicts[5]], [Verdict::Fail, Verdict::UnexpectedPass]);

    let text = added("", &[cards(&[1, 2, 5]), cards(&[1, 2])]);
    assert!(text.contains(&format!("uuid = [\"{:032}\", \"{:032}\"]\nreason", 1, 2)), "{text}");
    assert!(text.contains(&format!("uuid = \"{:032}\"\nflaky = true", 5)), "{text}");
}

#[rstest]
#[case::whole(|_: &mut Report| {}, false)]
#[case::by_family(|r: &mut Report| r.selection.families.push("memory".into()), false)]
#[case::by_name(|r: &mut Report| r.selection.filters.push("NAME".into()), false)]
#[case::by_device(|r: &mut Report| r.selection.devices.push(GPU.into()), true)]
#[case::by_adapter(|r: &mut Report| r.selection.backends.push("ur_opencl".into()), true)]
#[case::by_id(|r: &mut Report| { r.tests.truncate(1); r.selection.filters.push(GPU.into()) }, true)]
#[case::by_mask(|r: &mut Report| drop(r.variables.insert("ZE_AFFINITY_MASK".into(), "0".into())), true)]
#[case::interrupted(|r: &mut Report| r.complete = false, true)]
#[case::blocked(|r: &mut Report| (r.tests[1].verdict, r.tests[1].checked) = (Verdict::Blocked, vec![]), true)]
fn prune_keeps_what_a_run_could_not_see(#[case] narrow: fn(&mut Report), #[case] kept: bool) {
    let text = entry("query = 'NAME'; check = 'size'").replace("ur_opencl", "ur");
    let mut report = cards(&[]);
    narrow(&mut report);
    assert_eq!(pruned(&text, &[report]), if kept { &text } else { "" });
}

#[test]
fn a_narrowed_run_proves_its_own_card_fixed_and_hinders_no_other_proof() {
    let mut narrowed = cards(&[]);
    narrowed.selection.devices.push(GPU.into());
    let text = |keys| entry(&format!("query = 'NAME'; check = 'size'; {keys}"));
    assert_eq!(pruned(&text(format!("uuid = '{:032}'", 0)), &[narrowed.clone()]), "");
    assert_eq!(pruned(&text(String::new()), &[narrowed, cards(&[])]), "");
}

#[rstest]
fn an_entry_does_not_outlive_its_error(#[values("NAME", "*")] name: &str) {
    let text = entry(&format!("query = '{name}'; check = 'size'; got = 8"));
    let mut warned = run([query(GPU, "NAME", "size~8")]);
    assert!(judged(&text, warned.clone()).notes[0].contains("known.toml:1 is only a warning"));
    assert_eq!(pruned(&text, &[warned.clone()]), "");

    let lenient = warned.clone();
    warned.selection.strict = true;
    for text in [pruned(&text, &[warned.clone()]), added("", &[warned.clone()])] {
        let verdict = |report| judged(&text, report).tests[0].verdict;
        assert_eq!(verdict(warned.clone()), Verdict::KnownFailure);
        assert_eq!(verdict(run([query(GPU, "NAME", "size=8")])), Verdict::Fail);
        assert_eq!(pruned(&text, std::slice::from_ref(&lenient)), text);
    }
}

#[test]
fn a_table_under_its_own_header_goes_with_its_entry() {
    let text = entry("query = 'NAME'; check = 'size'") + "[ur_opencl.env]\nSIMULATE = 1\n";
    assert_eq!(pruned(&text, &[run([query(GPU, "NAME", "")])]), "");
}

#[test]
fn what_another_file_of_the_run_lists_is_not_added() {
    let mut report =
        judged(&entry("query = 'NAME'; check = 'size'"), run([query(GPU, "NAME", "size=8")]));
    assert!(added("", std::slice::from_ref(&report)).contains("NAME"));
    report.tests[0].findings[0].exemption.as_mut().unwrap().file = "builtin".into();
    assert_eq!(added("", &[report]), "");
}

#[rstest]
#[case("['TYPE', 'NAME']", "['NAME']")]
#[case("['NAME', 'TYPE']", "['NAME']")]
#[case("[ 'TYPE','NAME' , 'UUID', 'type' ]  # ]", "[ 'NAME'  ]  # ]")]
#[case(
    "[\n  'TYPE', # fixed\n  # kept\n  'NAME', # too\n  'UUID'\n]",
    "[\n  # kept\n  'NAME', # too\n]"
)]
#[case("[\n  'NAME', 'TYPE', # both\n  'UUID',\n]", "[\n  'NAME', # both\n]")]
#[case("[ 'TYPE' # a, b\n, 'NAME'\n]", "[ # a, b\n 'NAME'\n]")]
fn one_item_goes_and_the_layout_stays(#[case] before: &str, #[case] after: &str) {
    let report =
        run([("NAME", "size=8"), ("TYPE", ""), ("UUID", "")].map(|(n, f)| query(GPU, n, f)));
    let text = |list| entry(&format!("query = {list}; check = 'size'"));
    for newline in ["\n", "\r\n"] {
        let saved = |list| text(list).replace('\n', newline);
        assert_eq!(pruned(&saved(before), std::slice::from_ref(&report)), saved(after));
    }
}

#[test]
fn a_whole_entry_goes_and_the_comments_around_it_stay() {
    let [name, kind, uuid] =
        ["NAME", "TYPE", "UUID"].map(|q| entry(&format!("query = '{q}'; check = 'size'")));
    let report =
        run([("NAME", ""), ("TYPE", "size=8"), ("UUID", "")].map(|(n, f)| query(GPU, n, f)));
    assert_eq!(
        pruned(&format!("# Ours\n{name}\n# Types\n{kind}\n{uuid}\n# End"), &[report]),
        format!("# Ours\n\n# Types\n{kind}\n# End")
    );
}

#[rstest]
#[case::fixed("", &[""], false)]
#[case::needed_elsewhere("", &["", "size=8"], true)]
#[case::another_answer("got = '8'", &["size=2"], true)]
#[case::flaky("flaky = true", &[""], true)]
#[case::skipped("skip = true", &[""], true)]
#[case::another_device("device_id = 1", &[""], true)]
fn only_what_is_proved_fixed_goes(#[case] keys: &str, #[case] runs: &[&str], #[case] kept: bool) {
    let reports: Vec<_> = runs.iter().map(|found| run([query(GPU, "NAME", found)])).collect();
    let text = entry(&format!("query = 'NAME'; check = 'size'; {keys}"));
    assert_eq!(pruned(&text, &reports), if kept { &text } else { "" });
}

#[test]
fn a_check_goes_once_no_query_needs_it() {
    let text = entry("query = ['NAME', 'TYPE']; check = ['size', 'domain']");
    let name = query(GPU, "NAME", "domain=4");
    let blocked = Test { verdict: Verdict::Blocked, checked: vec![], ..query(GPU, "TYPE", "") };
    assert_eq!(pruned(&text, &[run([name.clone(), blocked])]), text);
    let both = run([name, query(GPU, "TYPE", "domain=4")]);
    assert_eq!(pruned(&text, &[both]), text.replace("'size', ", ""));
}

#[test]
fn an_entry_goes_once_the_new_wrong_answer_has_its_own() {
    let [old, new] =
        ["8", "2"].map(|got| entry(&format!("query = 'NAME'; check = 'size'; got = {got}")));
    assert_eq!(pruned(&(old + &new), &[run([query(GPU, "NAME", "size=2")])]), new);
}

#[test]
fn a_star_goes_after_a_whole_run_only() {
    let text = entry("query = '*'; check = ['size', 'read']; got = '8'");
    let mut clean = run([query(GPU, "NAME", "")]);
    let broken = run([query(GPU, "NAME", "size=8")]);
    assert_eq!(pruned(&text, &[clean.clone()]), "");
    assert_eq!(pruned(&text, &[clean.clone(), broken]), text.replace(", 'read'", ""));
    clean.selection.filters.push("NAME".into());
    assert_eq!(pruned(&text, &[clean]), text);
}

#[test]
fn an_inline_entry_is_not_edited() {
    let document = read("ur_opencl = [{ query = 'NAME', check = 'size', reason = '' }]").unwrap();
    let error = prune(&document, &[run([query(GPU, "NAME", "")])], false, &VOCABULARY).unwrap_err();
    assert_eq!(
        error.to_string(),
        "known.toml:1: only entries with a [[backend]] header can be edited"
    );
}

#[rstest]
fn a_race_that_was_not_provoked_proves_no_entry_stale(#[values("kernel_waits", "*")] name: &str) {
    let text = entry(&format!("query = '{name}'; check = 'command'; got = 'WRONG_DATA'"));
    let other = query(GPU, "NAME", "");
    let [missed, raced] = [unraced(GPU), race(GPU, "")].map(|test| run([test, other.clone()]));
    assert!(judged(&text, raced.clone()).fails() && !judged(&text, missed.clone()).fails());
    assert_eq!(pruned(&text, std::slice::from_ref(&raced)), "");
    assert_eq!(pruned(&text, std::slice::from_ref(&missed)), text);
    assert_eq!(pruned(&text, &[raced, missed]), text);
}

#[rstest]
#[case::a_pass(race(GPU, ""), true)]
#[case::no_race(unraced(GPU), false)]
fn a_failure_is_flaky_if_it_is_gone_from_a_run_that_raced(
    #[case] other: Test,
    #[case] flaky: bool,
) {
    let reports = [run([race(GPU, "command=WRONG_BYTES")]), run([other])];
    let filed = added("", &reports[..1]);
    assert!(!filed.contains("flaky") && !filed.contains("call"), "{filed}");
    for text in ["", &filed] {
        assert_eq!(added(text, &reports).contains("flaky = true"), flaky);
    }
}
