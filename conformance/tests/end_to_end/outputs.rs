//! No report harms an input, outlives its run, or gives orders to a CI log.

use crate::support::{Suite, faulty_library};
use rstest::rstest;

const FILES: [&str; 6] = ["--json", "out.json", "--junit", "out.xml", "--html", "out.html"];

#[rstest]
#[case(&["--json", "known_failures.toml"])]
#[case(&["--known-failures", "none,own.toml", "--html", "./own.toml"])]
#[case(&["--baseline", "before.json", "--json", "before.json"])]
#[case(&["--baseline=link.json", "--junit", "before.json"])]
#[case(&["--ur-library", "./loader.so", "--json", "loader.so"])]
#[case(&["info", "--json", "known_failures.toml"])]
#[case(&["--json", "same", "--html", "./same"])]
#[case(&["--json", "/proc/version"])]
#[case(&["--junit", "/sys/out.xml"])]
#[case(&["--html", "/dev/fd/99"])]
fn a_bad_output_is_found_before_the_run(#[case] arguments: &[&str]) {
    let suite = Suite::faulty("");
    suite.write("known_failures.toml", "format = 1\n").write("own.toml", "format = 1\n");
    suite.run_into("before.json", &["::TYPE"]).exits(0);
    std::os::unix::fs::symlink("before.json", suite.path("link.json")).unwrap();
    suite.write("loader.so", std::fs::read(faulty_library()).unwrap());
    let inputs = ["known_failures.toml", "own.toml", "before.json", "loader.so"];
    let contents = || inputs.map(|name| std::fs::read(suite.path(name)).unwrap());
    let before = contents();
    assert_eq!(suite.command(arguments).exits(2).journal, "");
    assert!(contents() == before);
}

#[test]
fn a_job_summary_that_cannot_be_written_is_found_before_the_run() {
    let suite =
        Suite::faulty("").env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "no/summary.md");
    assert_eq!(suite.command(&[]).exits(2).says("no/summary.md").journal, "");
}

#[rstest]
#[case::a_bad_flag(&["--frobnicate"])]
#[case::a_bad_name(&["--family", "memroy"])]
#[case::a_bad_file(&["--known-failures", "absent.toml"])]
fn exit_2_leaves_no_earlier_green_report(#[case] bad: &[&str]) {
    let suite = Suite::faulty("");
    suite.command(&[&["::TYPE"], &FILES[..]].concat()).exits(0);
    suite.command(&[&FILES[..], &["--help"]].concat()).exits(0);
    suite.command(&["report", "out.json"]).exits(0);

    suite.command(&[bad, &FILES].concat()).exits(2);
    suite.command(&["report", "out.json"]).exits(3).says("the run is incomplete");
    assert!(suite.read("out.xml").contains("<error "));
    assert!(suite.read("out.html").contains("<title>ur-conform: Failed"));
}

#[test]
fn only_a_run_withdraws_the_report_that_a_variable_names() {
    let suite = Suite::faulty("").env("UR_CONFORM_JSON", "out.json");
    suite.command(&["::TYPE"]).exits(0);
    suite.command(&["list", "--frobnicate"]).exits(2);
    suite.command(&["diff", "out.json", "out.json"]).exits(0);
    let suite = suite.env("UR_CONFORM_TIMEOUT", "never");
    suite.command(&[]).exits(2);
    assert!(suite.read("out.json").contains("\"complete\": false"));
}

#[test]
fn commands_of_ci_services_stay_text() {
    let text = "##[error]a%20##vso[task.complete]%20##teamcity[b]";
    let long = format!("{}::error::c", "::error::c%20".repeat(30));
    let faults = format!("NAME text={text}; VENDOR text={long}; ATOMIC_64 set=4 print={text}");
    let suite = Suite::faulty(&faults).env("GITHUB_ACTIONS", "true");
    suite.run(&[]).exits(1);
    for arguments in [
        &["--verbose"][..],
        &["--json", "-"],
        &["--junit", "-"],
        &["--html", "-"],
        &["info"],
        &["info", "--json"],
        &["report", "report.json"],
        &["diff", "report.json", "report.json"],
    ] {
        let outcome = suite.command(arguments);
        let printed = format!("{}{}", outcome.says("teamcity").stdout, outcome.stderr);
        assert!(
            !["##[", "##vso[", "##teamcity["].iter().any(|raw| printed.contains(raw)),
            "{printed}"
        );
        assert!(!printed.lines().any(|line| line.trim().starts_with("::error::")), "{printed}");
    }
}
