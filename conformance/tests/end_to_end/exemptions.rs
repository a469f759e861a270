//! `known_failures.toml` decides verdicts as it stands when a run starts.

use crate::support::Suite;

const FILE: &str = "known_failures.toml";

fn entry(query: &str, check: &str, more: &str) -> String {
    format!(
        "format = 1\n\n[[ur_native_cpu]]\nquery = \"{query}\"\ncheck = \"{check}\"\n\
         reason = \"A fault of the test's own\"\n{more}\n"
    )
}

#[test]
fn an_edit_takes_effect_in_the_next_run() {
    let suite = Suite::faulty("ATOMIC_64 set=4");
    suite.run(&["ATOMIC_64"]).exits(1);

    let run = suite.write(FILE, entry("ATOMIC_64", "domain", "got = \"4\"")).run(&["ATOMIC_64"]);
    let test = run.exits(0).test("ATOMIC_64");
    assert_eq!(test.verdict(), "known_failure");
    assert_eq!(test["findings"][0]["exemption"]["line"], 3);
    suite.run(&["ATOMIC_64", "--known-failures", "none"]).exits(1);

    suite.write(FILE, entry("ATOMIC_64", "domain", "got = \"2\"")).run(&["ATOMIC_64"]).exits(1);
    suite.write(FILE, entry("ATOMIC_64", "size", "")).run(&["ATOMIC_64"]).exits(1);
}

#[test]
fn a_bad_file_is_refused_without_waiting_for_the_driver() {
    let suite = Suite::faulty("urPlatformGet hang").env("UR_CONFORM_TIMEOUT", "999");
    suite.write(FILE, entry("ATOMIC_65", "domain", "")).run(&[]).exits(2).says("ATOMIC_64");
}

#[test]
fn a_listed_failure_that_is_gone_fails_the_run_with_its_line() {
    let suite = Suite::faulty("");
    let run = suite.write(FILE, entry("ATOMIC_64", "domain", "")).run(&["ATOMIC_64"]);
    run.exits(1).says("known_failures.toml:3");
    assert_eq!(run.test("ATOMIC_64").verdict(), "unexpected_pass");
    suite.run(&["--family", "memory"]).exits(0);
    suite.write(FILE, entry("ATOMIC_64", "domain", "flaky = true")).run(&["ATOMIC_64"]).exits(0);
}

#[test]
fn variables_and_answers_scope_an_entry_however_narrow_the_run() {
    let scope = "env = { ACME_MODE = 'sim*' }\nanswers = { ADDRESS_BITS = 64 }";
    let suite = Suite::faulty("ATOMIC_64 set=4");
    suite.write(FILE, entry("ATOMIC_64", "domain", scope)).run(&["ATOMIC_64"]).exits(1);
    let suite = suite.env("ACME_MODE", "simulator");
    let run = suite.run(&["ATOMIC_64"]);
    assert_eq!(run.exits(0).report["variables"]["ACME_MODE"], "simulator");
    assert_eq!(run.report["devices"][0]["answers"]["ADDRESS_BITS"], 64);
    suite.faults("ATOMIC_64 set=4; ADDRESS_BITS set=32").run(&["ATOMIC_64"]).exits(1);
}

#[test]
fn a_run_names_a_pattern_that_cannot_match() {
    let suite = Suite::faulty("ATOMIC_64 set=4");
    let run = suite.write(FILE, entry("ATOMIC_64", "domain", "device = ''")).run(&["ATOMIC_64"]);
    run.exits(1).says("known_failures.toml:3: `device` is empty");
}

#[test]
fn a_skipped_query_is_never_called_even_to_name_the_device() {
    let suite = Suite::faulty("NAME segfault");
    let run = suite.write(FILE, entry("NAME", "crash", "skip = true")).run(&[]);
    assert_eq!(run.exits(0).test("NAME").verdict(), "blocked");
    assert!(!run.events("call").contains(&"urDeviceGetInfo NAME"), "{}", run.journal);
}

#[test]
fn a_bad_file_gets_its_line_and_a_suggestion_before_any_driver_starts() {
    let suite = Suite::faulty("");
    let run = suite.write(FILE, entry("ATOMIC64", "domain", "")).run(&[]);
    run.exits(2).says("known_failures.toml:4").says("ATOMIC_64");
    assert_eq!(run.events("call urDeviceGetInfo"), [""; 0]);
    let misspelt = entry("ATOMIC_64", "domain", "flakey = true");
    suite.write(FILE, misspelt).run(&[]).exits(2).says("known_failures.toml:7").says("`flaky`");
}
