//! Report files, `diff` and `report`.

use crate::support::{Suite, repository};

const FILES: [&str; 4] = ["--junit", "out.xml", "--html", "out.html"];

#[test]
fn a_fleet_folds_and_the_odd_machine_stands_out() {
    let mut suite = Suite::faulty("").env("FAULTY_UR_DEVICES", "2");
    for (name, faults) in [("a", ""), ("b", "MAX_SAMPLERS set=17 device=1"), ("c", "")] {
        suite = suite.faults(faults);
        let mut run = suite.run(&[]);
        run.report["host"] = format!("node-{name}").into();
        suite.write(name, run.report.to_string());
    }
    let merge = suite.command(&[&["report", "a", "b", "c", "--json", "all"], &FILES[..]].concat());
    merge.says("3 machines: 6 devices, folded into 2 columns");
    merge
        .says("node-b (ur_native_cpu::1) differs")
        .says("MAX_SAMPLERS: 17, against 0 on 5 devices");
    assert!(suite.read("out.html").contains("Devices: some stand out"));
    assert!(suite.read("out.xml").contains(r#"<property name="hosts" value="node-b"/>"#));
    suite.command(&["report", "all", "a"]).says("3 machines: 8 devices, folded into 2 columns");
    suite.command(&["diff", "a", "b"]).says("::MAX_SAMPLERS  0 -> 17");
}

#[test]
fn an_incomplete_damaged_or_newer_report_is_named_in_every_output() {
    let suite = Suite::new();
    suite.run_into("good.json", &["--backend", "cpu", "NAME"]).exits(0);
    let good = suite.read("good.json");
    suite.write("short.json", good.replace("\"complete\": true", "\"complete\": false"));
    suite.write("cut.json", &good[..good.len() / 2]);
    suite.write("newer.json", good.replace("\"format\": 1", "\"format\": 2"));

    suite.command(&["report", "good.json"]).exits(0);
    for (name, exit, why) in [
        ("short.json", 1, "the run is incomplete"),
        ("cut.json", 2, "is cut short"),
        ("newer.json", 2, "upgrade ur-conform"),
        ("absent.json", 2, "cannot be read"),
    ] {
        let merge =
            suite.command(&[&["report", name, "good.json", "--json", "-"], &FILES[..]].concat());
        let merged: serde_json::Value = serde_json::from_str(&merge.exits(exit).stdout).unwrap();
        assert_eq!(
            (&merged["complete"], &merged["devices"][0]["id"]),
            (&false.into(), &"cpu::0".into())
        );
        for output in [merge.stdout, merge.stderr, suite.read("out.xml"), suite.read("out.html")] {
            assert!(output.contains(name) && output.contains(why), "{output}");
        }
        assert!(suite.command(&["diff", "good.json", name]).stderr.contains(name));
    }
    suite.command(&["report", "good.json", "--html", "./good.json"]).exits(2);
    assert_eq!(suite.read("good.json"), good);
}

#[test]
fn every_command_opens_format_1() {
    let suite = Suite::new();
    for name in ["minimal.json", "full.json", "known_failures.toml"] {
        let path = repository().join("conformance/tests/fixtures/format-1").join(name);
        suite.write(name, std::fs::read(path).unwrap());
    }
    suite.command(&[&["report", "minimal.json"], &FILES[..]].concat()).exits(1).says("ATOMIC_64");
    suite.command(&["diff", "minimal.json", "full.json"]).exits(1).says("ur::shutdown");
    let add = ["known-failures", "add", "--from", "minimal.json", "--reason", "Raw"];
    suite.command(&add).exits(0).says("Nothing to add");
    suite.command(&[&add[..], &["--file", "new.toml"]].concat()).exits(0).says("1 new entry");
    suite.command(&["known-failures", "prune", "--from", "full.json"]).exits(0);

    suite
        .write("stale.toml", "[[ur]]\nquery = 'GLOBAL_MEM_SIZE'\ncheck = 'size'\nreason = 'Old'\n");
    suite.command(&["known-failures", "prune", "--from", "minimal.json", "--file", "stale.toml"]);
    assert_eq!(suite.read("stale.toml"), "");
}

#[test]
fn every_report_says_what_was_not_tested_and_why() {
    let suite = Suite::faulty("MAX_WORK_GROUP_SIZE code=OUT_OF_RESOURCES")
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "summary.md");
    let run = suite.run(&FILES);
    let blocked = run.tests().filter(|test| test["verdict"] == "blocked").count();
    let reason = "MAX_WORK_GROUP_SIZE gave no sound value";
    let said = format!("{reason} ({blocked})");
    run.says(&said).says(&format!("\nNot tested: {blocked} blocked"));
    assert!(suite.read("summary.md").contains(&said) && suite.read("out.xml").contains(&said));
    let first = serde_json::json!({
        "device": "ur_native_cpu::0", "kind": "blocked", "count": blocked, "reason": reason,
    });
    assert_eq!(run.report["untested"][0], first);

    let merged = suite.command(&["report", "report.json", "report.json", "--json", "both.json"]);
    merged.says(&said).says(&format!("\nNot tested: {} blocked", 2 * blocked));
    assert_eq!(merged.with_report(&suite.path("both.json")).report["untested"][0], first);
}

#[test]
fn standard_output_holds_the_report_alone() {
    let suite = Suite::faulty("ATOMIC_64 set=4").env("GITHUB_ACTIONS", "true");
    for (flag, name, start, end) in [
        ("--json", "/dev/stdout", "{", "}\n"),
        ("--junit", "-", "<?xml", "</testsuites>\n"),
        ("--html", "-", "<!DOCTYPE html>", "</html>\n"),
    ] {
        let run = suite.command(&["ATOMIC_64", flag, name]);
        assert!(run.exits(1).stdout.starts_with(start) && run.stdout.ends_with(end), "{run}");
        assert!(run.stderr.contains("\n::error title=ur_native_cpu%3A%3A0"), "{run}");
    }
}

#[test]
fn markup_and_control_characters_stay_text_in_every_output() {
    // Markup, quotes, an escape sequence, a line break before a workflow command, CSI, a change of
    // writing direction, and bytes that are not UTF-8.
    let name = "<script>alert(1)</script>\"'&]]>|*b*%1b[2J%0a::warning::%c2%9b%e2%80%ae%ff%01";
    let reason = "</template><img src=x>\"\"\"'''\\ [a](b) \u{1b}[2J\r\n::warning::\u{7f}\u{202e}";
    let faults =
        format!("NAME text={name} device=0; ATOMIC_64 set=4 device=0; LINKER_AVAILABLE set=4");
    let suite = (Suite::faulty(&faults).env("FAULTY_UR_DEVICES", "2"))
        .env("CLICOLOR_FORCE", "1")
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", "summary.md");
    let tests = ["::NAME", "ATOMIC_64", "LINKER_AVAILABLE"];
    let red = suite.run_into("red.json", &tests);
    let add = ["known-failures", "add", "--from", "red.json", "--reason", reason, "ATOMIC_64"];
    let mut printed =
        vec![suite.command(&[&add[..], &["--dry-run"]].concat()), suite.command(&add)];
    let run = suite.run(&[&["--verbose"], &tests[..], &FILES].concat());
    let listed = run.test_on("ur_native_cpu::0", "ATOMIC_64");
    assert_eq!(
        listed.findings().next().unwrap()["exemption"]["reason"],
        reason.replace("\r\n", "\n")
    );
    assert!(run.report["devices"][0]["name"].as_str().unwrap().ends_with("\u{202e}\u{fffd}\u{1}"));

    printed.push(suite.command(&["diff", "red.json", "report.json"]));
    printed.push(suite.command(&["report", "report.json"]));
    printed.push(suite.command(&["known-failures", "lint", "--require-ticket"]));
    printed.extend([red, run]);
    let marked_up = ["out.xml", "out.html", "summary.md"].map(|name| suite.read(name));
    let plain = ["report.json", "known_failures.toml"].map(|name| suite.read(name));
    let printed = printed.iter().flat_map(|outcome| [&outcome.stdout, &outcome.stderr]);
    for output in printed.chain(&marked_up).chain(&plain) {
        let steers = |c: char| c.is_control() && !"\n\u{1b}".contains(c) || c == '\u{202e}';
        assert!(!output.contains(steers) && !output.contains("\u{1b}[2J"), "{output:?}");
        assert!(!output.lines().any(|line| line.trim().starts_with("::warning")), "{output}");
    }
    for output in &marked_up {
        assert!(output.contains("alert(1)") && output.contains("img src=x"), "{output}");
        assert!(
            !["<script>alert", "<img", "]]>"].iter().any(|raw| output.contains(raw)),
            "{output}"
        );
    }
    assert!(!["|*", "*b*", "[a]("].iter().any(|raw| marked_up[2].contains(raw)));
}
