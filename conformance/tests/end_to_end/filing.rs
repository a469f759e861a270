//! `ur-conform known-failures`, and the file as people save it.

use crate::support::{Outcome, Suite};
use rstest::rstest;

const FILE: &str = "known_failures.toml";
const QUERIES: [&str; 2] = ["ATOMIC_64", "LINKER_AVAILABLE"];

/// Two devices with two failures each, after a run.
fn red() -> Suite {
    let suite =
        Suite::faulty("ATOMIC_64 set=4; LINKER_AVAILABLE set=4").env("FAULTY_UR_DEVICES", "2");
    suite.run(&QUERIES).exits(1);
    suite
}

fn add(suite: &Suite, more: &[&str]) -> Outcome {
    suite.command(
        &[&["known-failures", "add", "--from", "report.json", "--reason", "Raw"], more].concat(),
    )
}

#[test]
fn one_query_is_filed_alone_with_its_ticket() {
    let suite = red();
    let flags =
        ["--ticket", "https://example.com/1", "--blame", "Adapter", "--expires", "2099-01-31"];
    add(&suite, &[&["atomic-64"], &flags[..]].concat()).exits(0);
    insta::assert_snapshot!(suite.read(FILE), @r#"
    # Failures that ur-conform expects. A listed test still runs, and fails the run once it passes.
    format = 1

    [[ur_native_cpu]]
    query = "ATOMIC_64"
    check = "domain"
    got = "4"
    reason = "Raw"
    blame = "adapter"
    ticket = "https://example.com/1"
    expires = 2099-01-31
    "#);
    assert_eq!(suite.run(&QUERIES).exits(1).with_verdict("fail"), ["LINKER_AVAILABLE"; 2]);

    let lint = ["known-failures", "lint", "--require-ticket"];
    suite.command(&lint).exits(0);
    add(&suite, &["--family", "compiler,atomic,identity"]).exits(0);
    suite.command(&lint).exits(1).says("known_failures.toml:13: the entry has no ticket");
}

#[test]
fn a_dry_run_shows_the_change_and_writes_nothing() {
    let suite = red();
    add(&suite, &["--dry-run"]).exits(0).says("\n+got = \"4\"\n");
    assert!(!suite.path(FILE).exists());

    add(&suite, &[]).exits(0);
    let (filed, suite) = (suite.read(FILE), suite.faults(""));
    suite.run(&QUERIES).exits(1);
    let prune = ["known-failures", "prune", "--from", "report.json", "--dry-run"];
    suite.command(&prune).exits(0).says("\n-got = \"4\"\n");
    assert_eq!(suite.read(FILE), filed);
}

#[test]
fn the_file_that_the_run_read_is_the_one_that_is_edited() {
    let suite = red();
    let run =
        [&["--known-failures", "builtin", "--known-failures", "ours.toml"], &QUERIES[..]].concat();
    suite.write("ours.toml", "").run(&run).exits(1);
    add(&suite, &[]).exits(0).says("in ours.toml");
    suite.run(&run).exits(0);
    assert!(!suite.path(FILE).exists());
}

#[test]
fn prune_keeps_what_any_report_needs_and_says_so() {
    let suite = red();
    add(&suite, &[]).exits(0);
    let suite = suite.faults("ATOMIC_64 set=4");
    suite.run_into("one.json", &QUERIES).exits(1);
    let suite = suite.faults("");
    suite.run_into("two.json", &QUERIES).exits(1);

    let filed = suite.read(FILE);
    let prune = ["known-failures", "prune", "--from", "one.json", "two.json"];
    suite.command(&[&prune[..], &["absent.json"]].concat()).exits(2).says("absent.json");
    assert_eq!(suite.read(FILE), filed);
    suite.command(&prune).exits(0).says("but ATOMIC_64 fails elsewhere");
    assert_eq!(suite.read(FILE), filed.replace(", \"LINKER_AVAILABLE\"", ""));
}

#[test]
fn edits_at_the_same_time_lose_nothing() {
    let names = ["ATOMIC_64", "LINKER_AVAILABLE", "COMPILER_AVAILABLE", "ENDIAN_LITTLE"];
    let suite = Suite::faulty(&names.map(|name| format!("{name} set=4")).join("; "));
    suite.run(&names).exits(1);
    let at_once = |commands: [Vec<&str>; 4]| {
        let start = |words: Vec<&str>| suite.prepare(&["known-failures"]).args(words).spawn();
        for child in commands.map(start) {
            suite.finish(child.unwrap()).exits(0);
        }
    };
    at_once(names.map(|name| vec!["add", "--from", "report.json", "--reason", "Raw", name]));
    assert_eq!(suite.read(FILE).matches("[[").count(), 4);

    for name in names {
        let run = ["run", "--json", name, name];
        suite.finish(suite.prepare(&run).env("FAULTY_UR", "").spawn().unwrap()).exits(1);
    }
    at_once(names.map(|name| vec!["prune", "--from", name]));
    assert_eq!(suite.read(FILE).matches("[[").count(), 0);
}

#[test]
fn prune_keeps_what_a_device_that_was_left_out_may_need() {
    let suite = red();
    add(&suite, &[]).exits(0);
    let (filed, suite) = (suite.read(FILE), suite.faults(""));
    suite.run(&["--device", "ur_native_cpu::0"]).exits(1);
    let prune = ["known-failures", "prune", "--from", "report.json", "--trust-narrowed-runs"];
    suite.command(&prune[..4]).exits(0).says("the run was narrowed by --device");
    assert_eq!(suite.read(FILE), filed);
    suite.command(&prune).exits(0);
    assert!(!suite.read(FILE).contains("[["));
}

#[test]
fn a_mistake_leaves_the_file_as_it_was() {
    let suite = red();
    add(&suite, &["NO_SUCH_TEST"]).exits(3).says("no test of the report is selected");
    add(&suite, &["--known-failures", "builtin"]).exits(2).says("cannot be edited");
    add(&suite, &["--known-failures", "absent/ours.toml"]).exits(2).says("absent does not exist");
    suite.command(&["known-failures", "add", "--from", "report.json", "--reason", " "]).exits(2);
    add(&suite, &["--known-failures", "absent.toml", "--known-failures", FILE]).exits(2);
    suite.command(&["known-failures", "lint"]).exits(2).says("known_failures.toml: cannot be read");

    let latin_1 = b"format = 1\n# Caf\xe9\n";
    add(suite.write(FILE, latin_1), &[]).exits(2).says("line 2 is not valid UTF-8");
    assert_eq!(std::fs::read(suite.path(FILE)).unwrap(), latin_1);
    add(suite.write(FILE, &utf_16("format = 1")[2..]), &[]).exits(2).says("no byte order mark");
}

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[rstest]
#[case::notepad(|text: &str| format!("\u{feff}{text}").into_bytes(), "\u{feff}")]
#[case::powershell(utf_16, "")]
fn a_file_from_windows_is_read_and_written_as_utf_8(
    #[case] save: fn(&str) -> Vec<u8>,
    #[case] mark: &str,
) {
    let typed =
        "# Café\n[[UR-Native-CPU]]\n  Query = ' atomic-64'\n  check = 'Domain'\n  reason = 'Raw'\n";
    let added = "\n[[ur_native_cpu]]\nquery = \"LINKER_AVAILABLE\"\ncheck = \"domain\"\ngot = \"4\"\nreason = \"Raw\"\n";
    let suite = red();
    let run = suite.write(FILE, save(&typed.replace('\n', "\r\n"))).run(&QUERIES);
    assert_eq!(run.exits(1).with_verdict("known_failure"), ["ATOMIC_64"; 2]);
    add(&suite, &[]).exits(0);
    assert_eq!(suite.read(FILE), format!("{mark}{typed}{added}").replace('\n', "\r\n"));
}

#[rstest]
#[case::another_function("urPlatformGet segfault", "urDeviceGet segfault", "urPlatformGet")]
#[case::another_read("NAME abort on=no-size-ret", "NAME abort on=size", "read_no_size_pointer")]
#[case::another_refusal(
    "urLoaderTearDown code=UNKNOWN",
    "urAdapterRelease code=UNKNOWN",
    "urLoaderTearDown"
)]
fn a_filed_failure_does_not_hide_the_same_one_in_another_call(
    #[case] filed: &str,
    #[case] other: &str,
    #[case] call: &str,
) {
    let suite = Suite::faulty(filed).env("UR_CONFORM_FILTER", "::NAME");
    let fails = |suite: &Suite| !suite.run(&[]).with_verdict("fail").is_empty();
    assert!(fails(&suite));
    add(&suite, &["NAME", "ur::"]).exits(0);
    let (pin, text) = (format!("call = \"{call}\"\n"), suite.read(FILE));
    assert!(text.contains(&pin) && !fails(&suite), "{text}");

    let suite = suite.faults(other);
    assert!(fails(&suite));
    add(&suite, &["NAME", "ur::"]).exits(0);
    suite.command(&["known-failures", "lint"]).exits(0);
    assert!(
        !fails(suite.write(FILE, text.replace(&pin, ""))),
        "an entry without a call is for any"
    );
}

#[test]
fn add_marks_what_a_repeat_shows_to_be_flaky_and_prune_names_it() {
    let suite = red().faults("ATOMIC_64 set=4; LINKER_AVAILABLE set=4 start=1");
    add(&suite, &[]).exits(0);
    suite.run(&[&QUERIES[..], &["--repeat", "2"]].concat()).exits(0);
    add(&suite, &[]).exits(0).says("1 entry updated").says("now flaky: LINKER_AVAILABLE");
    let filed = suite.read(FILE);
    let flaky = Vec::from_iter(filed.split("[[").filter(|entry| entry.contains("flaky = true")));
    assert!(flaky.len() == 1 && !flaky[0].contains("ATOMIC_64"), "{filed}");
    add(&suite, &[]).exits(0).says("Nothing to add");

    suite.run(&QUERIES).exits(0);
    let prune = suite.command(&["known-failures", "prune", "--from", "report.json"]);
    prune.exits(0).says("the flaky entry for LINKER_AVAILABLE is kept; no report has its failure");
    assert_eq!(suite.read(FILE), filed);
}

#[test]
fn an_unwritten_size_has_a_name_and_its_old_number_still_matches() {
    let suite = Suite::faulty("ATOMIC_64 code=SUCCESS");
    let run = suite.run(&["ATOMIC_64"]);
    assert_eq!(run.exits(1).test("ATOMIC_64").found(), ["size UNWRITTEN"]);
    let old = |text: String| text.replace("UNWRITTEN", "11936128518282651045");
    suite.write("old.json", old(suite.read("report.json")));
    suite.command(&["diff", "old.json", "report.json"]).exits(0);
    add(&suite, &[]).exits(0);
    suite.write(FILE, old(suite.read(FILE))).run(&["ATOMIC_64"]).exits(0);
}
