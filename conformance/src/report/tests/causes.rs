use super::{query, run};
use crate::model::Test;
use crate::report::{Matrix, causes, terminal};
use rstest::rstest;

#[rstest]
fn the_least_bad_causes_are_cut_to_fit(#[values(10, 80, 150)] count: usize) {
    let tests = (0..count).flat_map(|n| {
        ["A", "B"].map(|name| query("cpu::0", &format!("{name}{n}"), &format!("size={n}")))
    });
    let report = run(tests.chain([query("cpu::0", "WORST", "crash=SIGSEGV")]));
    let [short, full] =
        [false, true].map(|verbose| terminal::causes(&Matrix::of(&report), verbose));
    assert!(short.lines().count() <= 182 && short.lines().next().unwrap().contains("crash"));
    assert_eq!(short.matches("FAIL").count(), count + 1);
    assert_eq!(short.contains("::WORST\n  reading WORST\n"), count < 100, "{short}");
    assert_eq!(short.matches("rerun: ").count(), (count + 1).min(180 - (count + 1)));
    assert_eq!(short == full, count == 10);
    assert_eq!(full.matches("also: ").count(), count);
}

#[rstest]
#[case::one_slip("size=8", 1)]
#[case::two_wrong_values("native=8", 2)]
fn findings_of_two_queries_are_grouped_by_their_kind(#[case] found: &str, #[case] count: usize) {
    let report = run([("cpu::0", "A"), ("cpu::0.0", "A"), ("cpu::1", "B")]
        .map(|(id, name)| query(id, name, found)));
    assert_eq!(causes::failing(&Matrix::of(&report)).len(), count);
}

#[test]
fn crashes_are_told_apart_by_their_stacks() {
    let crash = |(name, frame): (&str, &str)| -> Test {
        let mut test = query("cpu::0", name, "crash=SIGSEGV");
        test.findings[0].backtrace = vec![frame.into()];
        test
    };
    let report = run([("A", "x.so+0x1"), ("B", "x.so+0x2"), ("C", "x.so+0x1")].map(crash));
    let matrix = Matrix::of(&report);
    assert_eq!(
        Vec::from_iter(causes::failing(&matrix).iter().map(|cause| cause.names().concat())),
        ["AC", "B"]
    );
    assert!(terminal::causes(&matrix, false).contains("#0 x.so+0x2"));
}

#[rstest]
#[case("TYPE", "native=3", "got GPU (3) for TYPE")]
#[case("AVAILABLE", "rule=0", "got false for AVAILABLE")]
#[case("TYPE", "size=3", "got 3 as the size of an answer")]
#[case("NAME", &format!("rule={}", "9".repeat(5000)), "999… for NAME")]
fn a_title_names_enumerators_and_cuts_long_values(
    #[case] name: &str,
    #[case] found: &str,
    #[case] end: &str,
) {
    let title = causes::failing(&Matrix::of(&run([query("cpu::0", name, found)])))[0].title();
    assert!(title.ends_with(end) && title.len() < 200, "{title}");
}

#[rstest]
#[case::a_result("claim=INVALID_VALUE", Some("unsaid"), "got INVALID_VALUE from urMemRelease")]
#[case::a_token(
    "claim=MEMORY",
    Some("it gained 9 MiB\nunsaid"),
    "from urMemRelease (it gained 9 MiB)"
)]
#[case::a_member(
    "written=id",
    Some("id of uuid_t"),
    "id of uuid_t is left unwritten in urMemRelease"
)]
#[case::a_count("size=2", None, "got 2 from urMemRelease (a count falls)")]
#[case::a_number("claim=2", None, "got 2 from urMemRelease (a count falls)")]
fn the_title_of_a_test_that_uses_a_device_says_what_its_values_are_of(
    #[case] found: &str,
    #[case] detail: Option<&str>,
    #[case] end: &str,
) {
    let mut test = Test { query: None, ..query("cpu::0", "a_test", found) };
    let finding = &mut test.findings[0];
    (finding.call, finding.detail) = ("urMemRelease".into(), detail.map(Into::into));
    finding.clause = Some("UR: a count falls".into());
    let title = causes::failing(&Matrix::of(&run([test])))[0].title();
    assert!(title.ends_with(end), "{title}");
}
