//! A vendor's week: red, `add`, green; a new driver, `diff`, `prune`, green.

use crate::support::Suite;

/// The old driver has two wrong booleans; the new one fixes one of them and breaks a third query.
const OLD: &str = "ERROR_CORRECTION_SUPPORT set=7; LINKER_AVAILABLE set=7";
const NEW: &str = "LINKER_AVAILABLE set=7; COMPILER_AVAILABLE set=9";

fn week(suite: Suite) {
    let red = suite.run_into("monday.json", &[]);
    red.exits(1).says("ur-conform known-failures add --from monday.json --reason");

    let add = ["known-failures", "add", "--from", "monday.json", "--reason", "Bring-up"];
    suite.command(&add).exits(0);
    let filed = format!("# Reviewed on Monday\n{}", suite.read("known_failures.toml"));
    assert!(
        filed.contains("query = [\"ERROR_CORRECTION_SUPPORT\", \"LINKER_AVAILABLE\"]"),
        "{filed}"
    );
    suite.write("known_failures.toml", &filed).command(&add).exits(0).says("Nothing to add");
    assert_eq!(suite.read("known_failures.toml"), filed);
    suite.command(&["known-failures", "lint"]).exits(0);

    let green = suite.run_into("tuesday.json", &[]);
    assert_eq!(green.exits(0).with_verdict("known_failure"), red.with_verdict("fail"));
    suite.command(&["diff", "monday.json", "tuesday.json"]).exits(0).says("No differences");

    let suite = suite.faults(NEW);
    let bumped = suite.run_into("thursday.json", &[]);
    let only = |verdict| {
        let mut names = bumped.with_verdict(verdict);
        names.dedup();
        names
    };
    bumped.exits(1).says("ur-conform known-failures prune --from thursday.json");
    assert_eq!(only("fail"), ["COMPILER_AVAILABLE"]);
    assert_eq!(only("unexpected_pass"), ["ERROR_CORRECTION_SUPPORT"]);

    let diff = suite.command(&["diff", "tuesday.json", "thursday.json"]);
    for (title, line) in [
        ("Broke:", "::COMPILER_AVAILABLE  domain: expected 0 or 1, got 9"),
        ("Fixed:", "::ERROR_CORRECTION_SUPPORT  domain: got 7 before"),
    ] {
        let section = diff.exits(1).stdout.split("\n\n").find(|part| part.starts_with(title));
        let lines: Vec<_> = section.expect(title).lines().skip(1).collect();
        assert_eq!(lines.len(), bumped.devices().len(), "{diff}");
        assert!(lines.iter().all(|shown| shown.ends_with(line)), "{diff}");
    }

    suite.command(&["known-failures", "prune", "--from", "thursday.json"]).exits(0);
    assert_eq!(
        suite.read("known_failures.toml"),
        filed.replace("\"ERROR_CORRECTION_SUPPORT\", ", "")
    );
    let add = ["known-failures", "add", "--from", "thursday.json", "--reason", "A regression"];
    suite.command(&add).exits(0).says("COMPILER_AVAILABLE");
    suite.run(&[]).exits(0);
}

#[test]
fn on_the_faulty_library() {
    week(Suite::faulty(OLD));
}

/// With the faults that UR's device queries really have, on the simulated GPU and PoCL. The tests
/// that use the device stay out: some of their faults are races, and so differ from day to day.
#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn on_real_ur() {
    week(Suite::wrapping(OLD).env("UR_CONFORM_FAMILY", "device"));
}
