use super::{VOCABULARY, entry, read};
use crate::known_failures::Source;
use crate::known_failures::lint::{MOST_COMPARED, Policy, lint};
use rstest::rstest;
use toml::value::Date;

const POLICY: Policy =
    Policy { today: Date { year: 2027, month: 6, day: 30 }, require_ticket: false };

fn problems(text: &str, policy: Policy) -> Vec<String> {
    let problems = lint(&[read(text).unwrap()], policy).0;
    problems
        .iter()
        .map(|problem| problem.lines().next().unwrap().replacen("known.toml:", "", 1))
        .collect()
}

#[rstest]
#[case("query = 'NAME'; expires = 2027-06-30", &[])]
#[case("query = 'NAME'; expires = 2027-06-29", &["1: expired on 2027-06-29"])]
#[case("query = ['NAME',; 'name']", &["1: duplicate item: NAME is in the list twice"])]
#[case("query = 'NAME'; device = ''", &["3: `device` is empty"])]
#[case("query = 'NAME'; platform = ' '", &["3: `platform` is empty"])]
#[case("query = 'NAME'; device = 'A\u{a0}B'", &["3: `device` has the invisible character U+00A0"])]
#[case("query = 'NAME'; device = \"A\\tB\"", &["3: `device` has the invisible character U+0009"])]
#[case("query = 'NAME'; got = '4\u{200b}'", &["3: `got` has the invisible character U+200B"])]
#[case("query = 'NAME'; ticket = 'A\u{ad}1'", &["3: `ticket` has the invisible character U+00AD"])]
#[case("query = 'NAME'; device = 'Cafe\u{301} 显卡®'; got = ''", &[])]
#[case("query = 'NAME'; got = \"4\\u200b\"", &[])]
fn faults_of_one_entry(#[case] keys: &str, #[case] expected: &[&str]) {
    assert_eq!(problems(&entry(&format!("{keys}; check = 'size'")), POLICY), expected);
}

#[test]
fn today_comes_from_the_clock() {
    let text = ["2001-01-01", "9999-01-01"].map(|day| {
        entry(&format!("query = 'NAME'; check = 'size'; got = '{day}'; expires = {day}"))
    });
    assert_eq!(problems(&text.concat(), Policy::now(false)), ["1: expired on 2001-01-01"]);
}

#[test]
fn a_blank_reason_or_ticket_is_none() {
    let text = entry("query = 'NAME'; check = 'size'; ticket = ' '").replace("why", " ");
    assert_eq!(problems(&text, POLICY), ["4: `ticket` is empty", "1: the reason is empty"]);
    assert_eq!(
        problems(&text, Policy { require_ticket: true, ..POLICY })[2],
        "1: the entry has no ticket"
    );
}

#[rstest]
fn a_star_may_not_hide_crashes(#[values("'crash'", "['size', 'timeout']")] check: &str) {
    let text = entry(&format!("query = '*'; check = {check}; got = 'SIGSEGV'"));
    assert_eq!(problems(&text, POLICY), ["1: \"*\" hides a crash or a timeout in any test"]);
}

#[rstest]
#[case(|n| format!("got = {n}"), true)]
#[case(|n| format!("device_id = {n}"), true)]
#[case(|n| format!("device = 'Card {n}'"), true)]
#[case(|n| format!("uuid = '{n:032}'"), true)]
#[case(|n| format!("driver = '1.3.{n}'"), true)]
#[case(|n| format!("device = '*Card {n}'"), false)]
fn an_entry_is_compared_with_few_others(#[case] keys: fn(usize) -> String, #[case] thorough: bool) {
    let one = |n| entry(&format!("query = 'NAME'; check = 'size'; {}", keys(n)));
    let text: String = (0..3 * MOST_COMPARED).chain([0]).map(one).collect();
    let (problems, all_compared) = lint(&[read(&text).unwrap()], POLICY);
    assert_eq!((problems.len(), all_compared), (1, thorough));
}

#[rstest]
#[case("", "", Some("duplicate of the entry at known.toml:1"))]
#[case("", "got = '4'", Some("overlaps the entry at known.toml:1: both list NAME"))]
#[case("got = '5'", "got = '4'", None)]
#[case("spec = '<=2025.2'", "spec = '>=2025.2'", Some("overlaps"))]
#[case("spec = '<2025.2'", "spec = '>=2025.2'", None)]
#[case("driver = '1.3'", "driver = '>1.3.5'", Some("overlaps"))]
#[case("device = '*Graphics*'", "device = 'Acme graphics ?'", Some("overlaps"))]
#[case("device = '*Graphics*'", "device = '*Xeon*'", None)]
#[case("device_id = 1", "", Some("overlaps"))]
#[case("device_id = 1", "device_id = 2", None)]
#[case("env.A = 1", "env.A = 2", None)]
#[case("env.A = true", "env.A = false", None)]
#[case("env.A = 1", "env.B = 1", Some("overlaps"))]
#[case("answers.TYPE = '<3'", "answers.TYPE = 3", None)]
#[case("severity = 'error'", "severity = 'warning'", None)]
#[case("sub_device = true", "sub_device = false", None)]
#[case("", "skip = true; device_id = 1", None)]
fn two_entries_for_one_finding(
    #[case] first: &str,
    #[case] second: &str,
    #[case] cause: Option<&str>,
) {
    let text =
        [first, second].map(|keys| entry(&format!("query = 'NAME'; check = 'size'; {keys}")));
    let problems = problems(&text.concat(), POLICY);
    assert_eq!(problems.len(), usize::from(cause.is_some()), "{problems:?}");
    assert!(problems.iter().all(|problem| problem.starts_with(&format!("6: {}", cause.unwrap()))));
}

#[test]
fn a_star_and_ur_overlap_what_they_cover() {
    let named = entry("query = 'NAME'; check = 'size'; got = '8'");
    for wider in [named.replace("NAME", "*"), named.replace("ur_opencl", "ur")] {
        assert_eq!(problems(&format!("{named}{wider}"), POLICY).len(), 1);
        assert_eq!(problems(&format!("{wider}{named}"), POLICY).len(), 1);
    }
    assert!(problems(&(named.replace("ur_opencl", "opencl") + &named), POLICY).is_empty());
}

#[test]
fn the_shipped_file_is_clean() {
    // An old checkout must still pass, so no entry has expired here.
    let policy = Policy { today: Date { year: 1970, month: 1, day: 1 }, ..POLICY };
    let problems = lint(&[Source::Builtin.read(&VOCABULARY).unwrap()], policy).0;
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
