use super::{fixture, query, run};
use crate::model::Report;
use crate::report::{Matrix, github, html, json, junit};
use rstest::rstest;
use std::io::{self, Write};

fn written(report: &Report, writer: fn(&Matrix, &mut dyn Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    writer(&Matrix::of(report), &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn full() -> Report {
    Report::open(&fixture("full.json")).unwrap()
}

#[test]
fn json_loses_nothing_and_has_a_test_a_line() {
    let text = written(&full(), |matrix, mut out| json::write(matrix, &mut out));
    let mut saved: serde_json::Value =
        serde_json::from_slice(&std::fs::read(fixture("full.json")).unwrap()).unwrap();
    // The tests of a whole library are written after those of its devices.
    saved["tests"].as_array_mut().unwrap().rotate_left(1);
    let mut written: serde_json::Value = serde_json::from_str(&text).unwrap();
    let causes = written.as_object_mut().unwrap().remove("causes").unwrap();
    assert_eq!(causes[0]["tests"], serde_json::json!(["ur::shutdown"]));
    written.as_object_mut().unwrap().remove("untested").unwrap();
    assert_eq!(written, saved);
    assert_eq!(text.lines().filter(|line| line.contains("\"verdict\"")).count(), 6);
}

#[test]
fn junit() {
    insta::assert_snapshot!(written(&full(), junit::write));
}

#[test]
fn github() {
    let report = full();
    let summary = github::summary(&Matrix::of(&report));
    insta::assert_snapshot!(written(&report, github::annotate) + "\n" + &summary);
}

#[test]
fn github_is_given_no_more_than_it_shows() {
    let report = run((0..500).map(|n| query("cpu::0", &format!("Q{n}"), &format!("size={n}"))));
    let annotations = written(&report, github::annotate);
    assert_eq!(annotations.lines().count(), 10);
    assert!(annotations.ends_with("and 491 more causes; see the job summary\n"));
    assert!(github::summary(&Matrix::of(&report)).contains("And 400 more."));
}

#[rstest]
#[case("https://example.com/1?a=\"b\"", true)]
#[case("javascript:alert(1)", false)]
#[case("GPU-123", false)]
fn only_a_web_address_becomes_a_link(#[case] ticket: &str, #[case] linked: bool) {
    let mut report = full();
    report.tests[1].findings[0].exemption.as_mut().unwrap().ticket = Some(ticket.into());
    let page = written(&report, html::write);
    assert!(page.contains(&ticket.replace('"', "&quot;")));
    assert_eq!(page.contains("rel=\"noreferrer\""), linked);
}

#[test]
fn a_wide_page_keeps_the_columns_that_fail() {
    let findings = |n| if n == 149 { "size=8" } else { "" };
    let report = run((0..150).map(|n| query(&format!("cpu::{n}"), "NAME", findings(n))));
    let page = written(&report, html::write);
    assert_eq!(page.matches("data-cell=").count(), 100);
    assert!(page.contains("size: 8") && page.contains("50 more columns are left out"));
}

#[rstest]
#[case("", "is empty")]
#[case("{\"format\": 1,\n\"tests\": [", "is cut short at line 2")]
#[case("{\"format\": 2, \"results\": 1}", "has format 2, which is newer than format 1")]
#[case("{\"format\": 1}", "line 1, column 13: missing field `version`")]
#[case("<testsuites/>", "is not a report of ur-conform: line 1, column 1")]
#[case(&"[".repeat(100_000), "is not a report of ur-conform")]
fn a_bad_report_is_named_with_its_cause(#[case] content: &str, #[case] cause: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let message = Report::open(file.path()).unwrap_err().to_string();
    assert!(message.starts_with(file.path().to_str().unwrap()), "{message}");
    assert!(message.contains(cause), "{message}");
}

#[rstest]
#[case("\"format\": 1", "\"format\": 2", Some("newer"))]
#[case("[{ \"id\": \"ur_level_zero::0\"", "[{ \"id\": \"cpu::0\"", Some("no such device"))]
#[case("\"format\": 1", "\"later\": [{}], \"format\": 1", None)]
#[case("{ \"format\"", "\u{feff}{\r\n\"format\"", None)]
fn a_report_is_checked_as_a_whole(
    #[case] from: &str,
    #[case] to: &str,
    #[case] cause: Option<&str>,
) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = std::fs::read_to_string(fixture("minimal.json")).unwrap();
    std::fs::write(&file, text.replace(from, to)).unwrap();
    match (Report::open(file.path()), cause) {
        (Err(error), Some(cause)) => assert!(error.to_string().contains(cause), "{error}"),
        (opened, _) => assert_eq!((opened.unwrap().tests.len(), cause), (3, None)),
    }
}
