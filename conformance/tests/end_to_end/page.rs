//! The HTML page in a browser. The tests need `chromium` on PATH, or its path in CHROMIUM.

use crate::support::Suite;
use insta::assert_snapshot;
use serde_json::json;
use std::process::Command;

/// Opens `page.html` at `address`, takes `steps` with the helpers of `page.js`, and gives what they said.
fn visit(suite: &Suite, address: &str, steps: &str) -> String {
    let script = format!("{{{}\nuse(async () => {{{steps}}});}}", include_str!("page.js"));
    suite.write("used.html", format!("{}<script>{script}</script>", suite.read("page.html")));
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    browser.args(["--window-size=1280,800", "--virtual-time-budget=20000"]);
    browser.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    // SAFETY: the call takes nothing and cannot fail.
    if unsafe { libc::geteuid() } == 0 {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", suite.path("profile").display()));
    browser.arg("--dump-dom").arg(format!("file://{}{address}", suite.path("used.html").display()));
    // The drivers' libraries bring a C++ runtime of their own.
    let output = browser.env_remove("LD_LIBRARY_PATH").output().expect("Chromium is installed");
    let page = String::from_utf8_lossy(&output.stdout);
    let seen = page.split_once("<body>").and_then(|(_, body)| body.split_once("</body>"));
    let (seen, _) = seen.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    seen.to_owned()
}

/// Twelve devices, whose failures are far to the right.
fn wide() -> Suite {
    let faults = "ATOMIC_64 set=4 device=9; ATOMIC_64 set=4 device=11; MAX_SAMPLERS segfault device=10; \
                  MAX_PARAMETER_SIZE double device=2; VENDOR text=<img%20src=x%20onerror=alert(1)>";
    let suite = Suite::faulty(faults).env("FAULTY_UR_DEVICES", "12");
    let tests = ["::ATOMIC_64", "::MAX_SAMPLERS", "::MAX_PARAMETER_SIZE", "::VENDOR", "::vector::"];
    suite.run(&[&tests[..], &["--html", "page.html"]].concat()).exits(1);
    suite
}

#[test]
#[ignore = "needs Chromium"]
fn filters_apply_to_cells_and_a_key_goes_to_the_next() {
    let steps = r##"
        say("causes", texts("#causes .title"));
        say("headings", texts("#matrix .failures"));
        press("n");
        say("first failure", `${chosen()} ${inView()}`);
        tick("fail");
        say("failing", `${names()} on ${columns()}`);
        say("ticks", visible("#matrix td.pass .mark").length);
        for (const key of ["n", "n", "n", "p", "ArrowLeft"]) { press(key); say(key, `${chosen()} ${inView()}`); }
        tick("fail");
        type("crash");
        say("crash", `${names()} on ${columns()} ${inView()}`);
        type("no such thing");
        say("nothing", `${chosen()} ${isVisible(find("#nothing"))}`);
        type("");
        await after(() => find("#causes tr:nth-child(2) a").click());
        say("second cause", `${names()} on ${columns()}`);
    "##;
    assert_snapshot!(visit(&wide(), "", steps), @r"
    causes: crash: SIGSEGV in urDeviceGetInfo,domain: expected 0 or 1, got 4
    headings: ✗1 failing,✗1 failing,✗1 failing,✗1 failing,✗2 failing
    first failure: ur_native_cpu::10::image::MAX_SAMPLERS true
    failing: MAX_SAMPLERS,ATOMIC_64 on ur_native_cpu::9,ur_native_cpu::10,ur_native_cpu::11
    ticks: 0
    n: ur_native_cpu::9::atomic::ATOMIC_64 true
    n: ur_native_cpu::11::atomic::ATOMIC_64 true
    n: ur_native_cpu::10::image::MAX_SAMPLERS true
    p: ur_native_cpu::11::atomic::ATOMIC_64 true
    ArrowLeft: ur_native_cpu::9::atomic::ATOMIC_64 true
    crash: MAX_SAMPLERS on ur_native_cpu::10 true
    nothing: nothing true
    second cause: ATOMIC_64 on ur_native_cpu::9,ur_native_cpu::11
    ");
}

#[test]
#[ignore = "needs Chromium"]
fn ids_checks_and_differences_are_found() {
    let steps = r##"
        press("/");
        say("focus", document.activeElement.id);
        type("ur_native_cpu::11::atomic::ATOMIC_64");
        say("test id", `${names()} on ${columns()}`);
        type("ur-native-cpu::7");
        say("device id", columns());
        type("ur-device-info-max_samplers");
        say("enumerator", names());
        type("onerror");
        say("value", `${names()[0]}, images ${document.images.length}`);
        type("");
        say("checks", [...find("#check").options].map((option) => option.text));
        fill(find("#check"), "domain");
        say("domain", `${names()} on ${columns()}`);
        fill(find("#check"), "");
        find("#varying").click();
        say("differ", names());
        type("ur_native_cpu::1");
        say("differ among some", names());
    "##;
    assert_snapshot!(visit(&wide(), "", steps), @r"
    focus: search
    test id: ATOMIC_64 on ur_native_cpu::11
    device id: ur_native_cpu::7
    enumerator: MAX_SAMPLERS
    value: VENDOR, images 0
    checks: Any check,domain (2),crash (1)
    domain: ATOMIC_64 on ur_native_cpu::9,ur_native_cpu::11
    differ: MAX_PARAMETER_SIZE,MAX_SAMPLERS,ATOMIC_64
    differ among some: MAX_SAMPLERS,ATOMIC_64
    ");
}

#[test]
#[ignore = "needs Chromium"]
fn the_address_holds_the_view_and_back_restores_it() {
    let suite = wide();
    let steps = r##"
        const view = () => `${find("input[value=fail]").checked} ${columns().length} ${chosen()}`;
        tick("fail");
        type("atomic");
        find("#filters").requestSubmit();
        press("ArrowRight");
        say("address", location.hash.replaceAll("&", " "));
        await after(() => history.back());
        say("back", view());
        await after(() => history.back());
        say("back", view());
        await after(() => history.go(2));
        say("forward", view());
    "##;
    assert_snapshot!(visit(&suite, "", steps), @r"
    address: #q=atomic show=fail cell=ur_native_cpu::11::atomic::ATOMIC_64
    back: true 3 ur_native_cpu::10::image::MAX_SAMPLERS
    back: false 12 nothing
    forward: true 2 ur_native_cpu::11::atomic::ATOMIC_64
    ");
    let link = "#q=atomic&show=fail&cell=ur_native_cpu::11::atomic::ATOMIC_64";
    let steps =
        r##"say("linked", `${find("#search").value} ${columns()} ${chosen()} ${inView()}`)"##;
    assert_snapshot!(visit(&suite, link, steps), @r"
    linked: atomic ur_native_cpu::9,ur_native_cpu::11 ur_native_cpu::11::atomic::ATOMIC_64 true
    ");
}

#[test]
#[ignore = "needs Chromium"]
fn a_cell_has_all_that_it_takes_to_act() {
    let suite = Suite::faulty("ATOMIC_64 set=4");
    suite.write(
        "known_failures.toml",
        "[[ur]]\nquery = 'ATOMIC_64'\ncheck = 'domain'\nblame = 'adapter'\nreason = 'Raw bit'\n",
    );
    suite.run(&["--html", "page.html", "--timeout", "7"]).exits(0);
    let steps = r##"
        tick("known_failure");
        say("known", panel());
        tick("known_failure");
        type("::name_is_readable");
        say("rule", `${texts("#detail .about")} | ${texts("#detail .rerun")}`);
    "##;
    let seen = visit(&suite, "", steps);
    let rule = ur_conform_expectations::rules::all().find(|rule| rule.name == "name_is_readable");
    for part in [
        "known: ur_native_cpu::0::atomic::ATOMIC_64",
        "Blame: adapter",
        "urDeviceGetInfo(",
        "--timeout 7",
        " --exact ur_native_cpu::0::atomic::ATOMIC_64\n",
        &format!("rule: {} | ", rule.unwrap().statement),
        " --exact ur_native_cpu::0::identity::name_is_readable",
    ] {
        assert!(seen.contains(part), "no {part:?} in {seen}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_fleets_page_counts_every_device_and_names_each_release() {
    let suite = Suite::faulty("").env("FAULTY_UR_DEVICES", "3");
    suite.run_into("a", &["::VENDOR_ID"]).exits(0);
    let suite = suite.env("FAULTY_UR_RELEASE", "2025.3").env("UR_CONFORM_BACKEND", "");
    suite.run_into("b", &["::VENDOR_ID", "--device", "ur_native_cpu::0"]).exits(0);
    suite.command(&["report", "a", "b", "--html", "page.html"]).exits(0);
    let steps = r##"
        say("releases", find("#matrix thead").textContent.match(/UR [\d.]*\d/g));
        const [, devices, tests] = find("header p").textContent.match(/(\d+) devices · (\d+) tests/);
        say("counts", `${devices} devices, all their tests: ${tests == devices * names().length}`);
        say("backends", find("#run dd").textContent);
    "##;
    assert_snapshot!(visit(&suite, "", steps), @r"
    releases: UR 2026.2,UR 2025.3
    counts: 4 devices, all their tests: true
    backends: all
    ");
}

/// A driver with a query that fails on its second device, and so blocks the rules that read it.
fn blocking() -> Suite {
    Suite::faulty("MAX_WORK_GROUP_SIZE code=OUT_OF_RESOURCES device=1")
        .env("FAULTY_UR_DEVICES", "2")
}

#[test]
#[ignore = "needs Chromium"]
fn blocked_tests_are_summed_up_and_lead_to_their_cause() {
    let suite = blocking();
    let run = suite.run(&["--html", "page.html"]);
    let blocked = run.exits(1).tests().filter(|test| test["verdict"] == "blocked").count();
    assert!(blocked > 1, "{run}");
    let steps = r##"
        say("headline", find(".headline").textContent.split(",")[0].replace(".", ""));
        say("cause", texts("#causes .blocks"));
        await follow("#causes .blocks");
        say("its victims", `${cells().filter((cell) => cell.matches(".blocked")).length} of ${cells().length}`);
        await follow("#detail .why a");
        say("blocker", chosen());
        tab("untested");
        say("first", `${texts("#untested tbody code")[0]} ${texts("#untested .reason")[0]}`);
        await follow("#untested .reason");
        say("its tests", `${cells().length} on ${columns()}`);
    "##;
    let expected = [
        format!("headline: Not tested: {blocked} blocked"),
        format!("cause: blocks {blocked} tests"),
        format!("its victims: {blocked} of {blocked}"),
        "blocker: ur_native_cpu::1::compute::MAX_WORK_GROUP_SIZE".into(),
        format!("first: ur_native_cpu::1 {blocked} MAX_WORK_GROUP_SIZE gave no sound value"),
        format!("its tests: {blocked} on ur_native_cpu::1"),
    ];
    assert_eq!(visit(&suite, "", steps), expected.join("\n"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_green_page_lists_what_was_excused() {
    let suite = blocking();
    suite.run(&[]).exits(1);
    let add = ["known-failures", "add", "--from", "report.json", "--reason", "Out of firmware"];
    suite.command(&add).exits(0);
    suite.run(&["--html", "page.html"]).exits(0);
    let steps = r##"
        say("open", `${find("h1 .outcome").textContent} ${visible(".folds section")[0].id}`);
        tab("excused");
        say("entry", find("#excused").innerText.replace(/\s+/g, " "));
        await follow("#excused .title");
        say("chosen", chosen());
    "##;
    let seen = visit(&suite, "", steps);
    for part in [
        "open: ✓Passed untested",
        "MAX_WORK_GROUP_SIZE blocks ",
        "Out of firmware Listed at known_failures.toml:",
        "chosen: ur_native_cpu::1::compute::MAX_WORK_GROUP_SIZE",
    ] {
        assert!(seen.contains(part), "no {part:?} in {seen}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_rerun_line_is_copied_by_key_and_back_stays_in_the_report() {
    let steps = r##"
        const view = () => `${find("#search").value || "no search"}, ${chosen()}`;
        const back = async () => { await after(() => history.back()); say("back", view()); };
        for (const text of ["v", "ve", "vendor"]) type(text);
        await back();
        cells()[0].click();
        cells()[1].click();
        await back();
        await back();
        press("n");
        let copied;
        navigator.clipboard.writeText = async (text) => (copied = text);
        press("c");
        await new Promise((done) => setTimeout(done));
        const line = find("#detail .rerun").textContent;
        say("copied", `${copied === line} ${String(getSelection()) === line} ${find("#copy").textContent}`);
        say("by Tab", find("#copy").tabIndex);
        press("Escape");
        say("closed", `${isVisible(find("#panel"))} ${document.activeElement.tagName}`);
    "##;
    assert_snapshot!(visit(&wide(), "", steps), @r"
    back: no search, nothing
    back: no search, ur_native_cpu::0::identity::VENDOR_ID
    back: no search, nothing
    copied: true true Copied
    by Tab: 0
    closed: false TD
    ");
}

#[test]
#[ignore = "needs Chromium"]
fn every_device_fits_and_can_be_picked_and_no_filter_hides_a_search_in_silence() {
    let steps = r##"
        say("fit", fitting());
        press("n");
        say("fit beside the panel", fitting());
        find("#matrix thead [data-id='ur_native_cpu::1'] button").click();
        say("heading", columns());
        find("#picker summary").click();
        find("#picker [value='ur_native_cpu::9']").click();
        say("picker", `${columns()} ${location.hash.includes("device=")}`);
        find("#clear").click();
        await follow("#causes .title");
        type("MAX_PARAMETER_SIZE");
        say("after a cause", `${names()} on ${columns().length}`);
        tick("fail");
        say("under a filter", `${cells().length}; ${texts("#reveal")}`);
        find("#reveal").click();
        say("revealed", cells().length);
    "##;
    assert_snapshot!(visit(&wide(), "", steps), @r"
    fit: 12
    fit beside the panel: 12
    heading: ur_native_cpu::1
    picker: ur_native_cpu::1,ur_native_cpu::9 true
    after a cause: MAX_PARAMETER_SIZE on 12
    under a filter: 0; Show 12 more that the filters hide
    revealed: 12
    ");
}

#[test]
#[ignore = "needs Chromium"]
fn search_finds_verdicts_releases_and_exact_names_and_warnings_count_as_in_the_terminal() {
    let suite = Suite::faulty("ATOMIC_64 set=4; MAX_SAMPLERS code=OUT_OF_RESOURCES");
    let mut report = suite.run(&[]).report;
    // Of these three warnings the terminal counts one: the others are excused, or in a failed test.
    let warning = |exemption| {
        json!({
            "check": "native", "severity": "warning", "call": "read",
            "expected": "1", "got": "2", "exemption": exemption,
        })
    };
    for test in report["tests"].as_array_mut().unwrap() {
        let finding = match test["query"].as_str() {
            Some("UR_DEVICE_INFO_NAME") => warning(json!({"file": "a.toml", "line": 1})),
            Some("UR_DEVICE_INFO_TYPE" | "UR_DEVICE_INFO_ATOMIC_64") => warning(json!(null)),
            _ => continue,
        };
        test["findings"].as_array_mut().unwrap().push(finding);
    }
    suite.write("warned.json", report.to_string());
    suite.command(&["report", "warned.json", "--html", "page.html"]).exits(1);
    let steps = r##"
        type("fail");
        say("fail", names());
        type("warning");
        say("warning", `${names()}, ${find("#filters .warned b").textContent}`);
        type("unsupported");
        say("unsupported", cells().length == find("#filters .unsupported b").textContent);
        type("UR 2026.2 atomic_64 fail");
        say("release", names());
        type("2025.1 atomic_64");
        say("other release", names().length);
        type("vendor");
        say("exact", `${names()[0]} first, ${chosen()} open`);
    "##;
    assert_snapshot!(visit(&suite, "", steps), @r"
    fail: MAX_SAMPLERS,ATOMIC_64
    warning: TYPE, 1
    unsupported: true
    release: ATOMIC_64
    other release: 0
    exact: VENDOR_ID first, ur_native_cpu::0::identity::VENDOR open
    ");
}

#[test]
#[ignore = "needs Chromium"]
fn calls_stand_apart_with_the_offending_one_marked_in_a_panel_that_grows() {
    let suite = Suite::faulty("ATOMIC_64 set=4");
    let mut report = suite.run(&["::ATOMIC_64"]).report;
    let arguments = "argument, ".repeat(30);
    let calls = (1..=8).map(|number| format!("urCall{number}({arguments}0) returned R{number}"));
    let mut tests = report["tests"].as_array_mut().unwrap().iter_mut();
    tests.find(|test| test["verdict"] == "fail").unwrap()["findings"][0]["calls"] = calls.collect();
    suite.write("long.json", report.to_string());
    suite.command(&["report", "long.json", "--html", "page.html"]).exits(1);
    let steps = r##"
        press("n");
        say("sign", texts("#detail .cut"));
        say("calls", texts("#detail .calls .result").join("").replaceAll("returned", ""));
        say("marked", texts("#detail li:has(mark) b"));
        const share = () => Math.round(10 * find("#panel").offsetWidth / find("main").offsetWidth);
        const whole = () => visible("#detail .call").every((call) => call.scrollHeight <= call.offsetHeight);
        say("tenths of the width", `${share()} ${whole()}`);
        press("w");
        say("widened", `${share()} ${whole()}`);
    "##;
    assert_snapshot!(visit(&suite, "", steps), @r"
    sign: Only the last 8 calls are shown. ur-conform repro writes them all.
    calls:  R1 R2 R3 R4 R5 R6 R7 R8
    marked: urCall8
    tenths of the width: 4 false
    widened: 10 true
    ");
}

#[test]
#[ignore = "needs Chromium"]
fn a_fleets_column_names_its_own_variables_and_reruns_with_them() {
    let suite = Suite::faulty("ATOMIC_64 set=4").env("ZE_COMMON", "1").env("ZE_MODE", "a");
    suite.run_into("a", &["::ATOMIC_64"]).exits(1);
    let suite = suite.faults("ATOMIC_64 set=8").env("ZE_MODE", "b").env("ZE_EXTRA", "1");
    suite.run_into("b", &["::ATOMIC_64", "--timeout", "7"]).exits(1);
    suite.command(&["report", "a", "b", "--json", "both"]).says("with ZE_MODE=a\n");
    // A merged report keeps them when it is merged again.
    suite.command(&["report", "both", "--html", "page.html"]).exits(1);
    let steps = r##"
        say("headings", texts("#matrix thead .settings"));
        for (const key of ["n", "n"]) {
          press(key);
          say("rerun", find("#detail .rerun").textContent.match(/ZE_\S+|--timeout \d/g));
        }
    "##;
    assert_snapshot!(visit(&suite, "", steps), @r"
    headings: with ZE_MODE=a,with ZE_EXTRA=1 ZE_MODE=b --timeout 7
    rerun: ZE_COMMON=1,ZE_MODE=a
    rerun: ZE_COMMON=1,ZE_EXTRA=1,ZE_MODE=b,--timeout 7
    ");
}
