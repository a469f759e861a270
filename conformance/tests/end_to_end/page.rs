//! The HTML page in a browser. The tests need `chromium` on PATH, or its path in CHROMIUM.

use crate::support::Suite;
use insta::assert_snapshot;
use std::process::Command;

/// Opens `page.html` at `address`, takes `steps` with the helpers of `page.js`, and gives what they said.
fn visit(suite: &Suite, address: &str, steps: &str) -> String {
    let script = format!("{{{}\nuse(async () => {{{steps}}});}}", include_str!("page.js"));
    suite.write("used.html", format!("{}<script>{script}</script>", suite.read("page.html")));
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    browser.args(["--window-size=1400,900", "--virtual-time-budget=20000"]);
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
        say("causes", texts("#causes a"));
        say("headings", texts("#matrix .failures"));
        press("n");
        say("first failure", `${chosen()} ${inView()}`);
        tick("fail");
        say("failing", `${names()} on ${columns()}`);
        say("ticks", visible("#matrix td.pass").length);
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
        await after(() => history.forward());
        say("forward", view());
    "##;
    assert_snapshot!(visit(&suite, "", steps), @r"
    address: #q=atomic show=fail cell=ur_native_cpu::11::atomic::ATOMIC_64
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
        " ::ATOMIC_64\n",
        &format!("rule: {} | ", rule.unwrap().statement),
        " ::name_is_readable",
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
        say("releases", find("#matrix thead").innerText.match(/UR [\d.]*\d/g));
        const [, devices, tests] = find("header p").textContent.match(/(\d+) devices · (\d+) tests/);
        say("counts", `${devices} devices, all their tests: ${tests == devices * names().length}`);
        say("backends", find(".folds dd").textContent);
    "##;
    assert_snapshot!(visit(&suite, "", steps), @r"
    releases: UR 2026.2,UR 2025.3
    counts: 4 devices, all their tests: true
    backends: all
    ");
}
