use super::{GPU, VOCABULARY, entry, judged, read};
use crate::known_failures::read::{BLAMES, KEYS};
use crate::known_failures::{KnownFailures, Source};
use crate::model::{Report, Verdict};
use crate::report::tests::schema::Schema;
use crate::report::tests::{fixture, query, run};
use rstest::rstest;
use serde_json::json;
use ur_conform_expectations::Check;

#[rstest]
#[case(
    "\u{feff}format = 1\r\n[[ur_opencl]]\r\nquery = 'ATOMIC_64'\r\ncheck = 'short_buffer'\r\nreason = ''"
)]
#[case(
    "Format = '1'\n[[ UR-OpenCL ]]\n\tQuery = ' atomic-64 '\nCHECK = 'Short-Buffer'\nreason = 1"
)]
#[case("ur_opencl = [{ query = 'ATOMIC_64', check = 'short_buffer', reason = '' }]")]
#[case(&entry("query = 'ATOMIC_64'; check = 'short_buffer'; got = 4; spec = 2026.2; driver = 1.3"))]
#[case(&entry("query = ['*']; check = 'short_buffer'; got = ' 4 '; device-id = '0xFF20'; blame = 'Driver'"))]
#[case(&entry("query = 'ATOMIC_64'; check = 'short_buffer'; sub_device = 'False'; expires = '2001-01-01'"))]
fn files_as_people_type_them_work(#[case] text: &str) {
    let report = judged(text, run([query(GPU, "ATOMIC_64", "short_buffer=4")]));
    assert_eq!(report.tests[0].verdict, Verdict::KnownFailure);
}

#[test]
fn each_mistake_gets_its_line_and_a_hint() {
    let with = |keys: &str| entry(&format!("query = 'NAME'; check = 'size'; {keys}"));
    let files = [
        "format = 2\n[[what]]".to_owned(),
        "fromat = 1".to_owned(),
        "query = 'NAME'".to_owned(),
        "<<<<<<< HEAD".to_owned(),
        "format = 1\r[[cpu]]\r".to_owned(),
        with("got = “4”"),
        with("got\u{a0}= 4"),
        with("query = 'TYPE'"),
        with("Query = 'TYPE'"),
        with("devise = 'x'"),
        with("format = 1"),
        with("blame = 'me'"),
        with("flaky = 'yes'"),
        with("blame = 'driver\u{200b}'"),
        with("severity = 'note'"),
        with("uuid = ''"),
        with("answers = { NAME = 1 }"),
        with("answers = { TYPE = 'GPU' }"),
        with("env = 'A=1'"),
        with("env = { A = '' }"),
        with("env = { 'A ' = 1, 'B\u{2060}' = 1 }"),
        with("device_id = -1"),
        with("device = ['a', 'b']"),
        with("expires = '30/06/2027'"),
        with("driver = '>=1.3 <1.4'"),
        with("driver = '^1.3'"),
        with("spec = '2025.0, 2025.1'"),
        with("").replace("ur_opencl", "ur_opnecl"),
        with("").replace("[[ur_opencl]]", "[ur_opencl]"),
        with("").replace("reason = 'why'", ""),
        entry("query = 'NAME'"),
        entry("query = []; check = 'size'"),
        entry("query = 'NAME, TYPE'; check = 'size'"),
        entry("query = 'IMAGE_*'; check = 'size'"),
        entry("query = 'cpu::0::atomic::ATOMIC_64'; check = 'size'"),
        entry("query = '*'; check = 'size'"),
        entry("query = '*'; got = '4'; skip = true"),
        entry("query = \"\\u001b[2J\"; check = 'size'"),
        entry("query = [; 'NAME',; 'ATOMIC64',; ]; check = 'size'")
            + &entry("query = 'NAME'; check = 'sise'"),
    ];
    let messages = files.map(|text| read(&text).unwrap_err().to_string());
    insta::assert_snapshot!(messages.join("\n\n"));
}

#[test]
fn a_huge_or_deep_mistake_gets_a_short_message() {
    let many = entry("query = 'NAEM'; check = 'size'").repeat(1000);
    let long = entry(&format!("query = '{}'; check = 'size'", "A".repeat(100_000)));
    for text in [many, long, format!("cpu = {}", "[".repeat(100_000))] {
        assert!(read(&text).unwrap_err().to_string().len() < 3000);
    }
}

#[test]
fn a_large_file_is_read_in_pieces_that_keep_their_lines() {
    let plain = entry("query = 'NAME'; check = 'size'").repeat(2000);
    let long = format!("reason = '''\n{}'''\n", "[[not a header]]\n".repeat(5000));
    let text = format!("{plain}[[cpu]]\nquery = 'TYPE'\ncheck = 'size'\n{long}{plain}");
    let document = read(&text).unwrap();
    assert_eq!((document.count(), document.entries[4000].citation.line), (4001, 21_002));
    let error = read(&(text + "[[cpu]]\nqeury = 1")).unwrap_err().to_string();
    assert!(error.starts_with("known.toml:21007: unknown key"), "{error}");
    assert!(read(&format!("# {}\n", "a".repeat(3 << 20))).is_ok());
    let error = read(&format!("cpu = [{}]", "1,".repeat(2 << 20))).unwrap_err().to_string();
    assert!(error.starts_with("known.toml:1: an entry is larger than 2 MiB"), "{error}");
}

#[test]
fn format_1_keeps_its_meaning() {
    let source = Source::File { path: fixture("known_failures.toml"), shown: "old.toml".into() };
    let mut report = Report::open(&fixture("full.json")).unwrap();
    let known = KnownFailures::load(&[source], &VOCABULARY).unwrap();
    known.apply(&mut report);
    let verdicts: Vec<_> = report.tests.iter().map(|test| test.verdict).take(4).collect();
    use Verdict::*;
    assert_eq!(verdicts, [KnownFailure, KnownFailure, Blocked, UnexpectedPass]);
    assert!(known.skip(&report.devices[1], "SUPPORTED_PARTITIONS").is_some());
}

#[test]
fn the_schema_is_current_and_accepts_real_files() {
    let schema = Schema::open("known-failures");
    let definitions = &schema.0["definitions"];
    assert_eq!(schema.properties("/definitions/entry"), KEYS.iter().copied().collect());
    assert_eq!(definitions["check"]["enum"], json!(Check::ALL));
    assert_eq!(definitions["entry"]["properties"]["blame"]["enum"], json!(BLAMES));
    let backends = VOCABULARY.backends.iter().map(String::as_str);
    assert_eq!(schema.properties(""), backends.chain(["format"]).collect());

    let accepts = |text: &str| schema.accepts(&json!(text.parse::<toml::Table>().unwrap()));
    assert!(accepts(&Source::Builtin.read(&VOCABULARY).unwrap().text));
    assert!(accepts(&std::fs::read_to_string(fixture("known_failures.toml")).unwrap()));
    assert!(!accepts(&entry("query = 'NAME'; check = 'size'; devise = 'x'")));
    assert!(!accepts(&entry("query = 'NAME'")));
}
