use super::constraint::Constraint;
use super::*;
use crate::Severity::{Error, Warning};
use crate::{Kind, Release, Table, Type, notation};
use rstest::rstest;
use std::collections::{HashMap, HashSet};

type Answers = HashMap<String, Value>;

fn rule(name: &str) -> &'static Rule {
    all().find(|rule| rule.name == name).unwrap_or_else(|| panic!("no rule {name}"))
}

fn with(mut answers: Answers, settings: &str) -> Answers {
    for (key, text) in settings.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
        answers.insert(key.to_owned(), notation::value(key.trim_start_matches('^'), text));
    }
    answers
}

fn apply(rule: &Rule, answers: &Answers) -> Outcome {
    rule.evaluate(&|input| match input {
        Input::Own(name) => answers.get(name),
        Input::Parent(name) => answers.get(&format!("^{name}")),
    })
}

fn outcome(name: &str, settings: &str) -> Outcome {
    apply(rule(name), &with(Answers::new(), settings))
}

#[test]
fn every_rule_has_values_that_keep_it_and_values_that_break_it() {
    let mut untried: HashSet<_> = all().map(|rule| rule.name).collect();
    let mut standing = Answers::new();
    for line in include_str!("cases.txt").lines() {
        if let Some(settings) = line.strip_prefix('*') {
            standing = with(standing, settings);
        } else if !line.is_empty() && !line.starts_with('#') {
            let columns: Vec<_> = line.split(" | ").collect();
            let rule = rule(columns[0]);
            let answers = with(standing.clone(), columns.get(3).unwrap_or(&""));
            let given =
                |text| apply(rule, &with(answers.clone(), &format!("{}={text}", rule.main())));
            for text in columns[1].split(' ') {
                assert_eq!(given(text), Outcome::Holds, "{} of {text}", rule.name);
            }
            for text in columns[2].split(' ') {
                assert!(matches!(given(text), Outcome::Broken(_)), "{} of {text}", rule.name);
            }
            untried.remove(rule.name);
        }
    }
    assert!(untried.is_empty(), "cases.txt lacks {untried:?}");
}

#[test]
fn rows_are_named_once_and_explained() {
    let mut names = HashSet::new();
    for rule in all() {
        assert!(names.insert(rule.name), "{} is there twice", rule.name);
        assert_eq!(rule.name, crate::names::fold(rule.name));
        assert!(!rule.statement.is_empty(), "{} says nothing", rule.name);
    }
}

#[test]
fn an_error_cites_a_clause_or_holds_two_answers_against_each_other() {
    for rule in all().filter(|rule| rule.severity == Severity::Error) {
        // The type only says whom a rule is for, unless the rule has no such excuse.
        let counts = |input: &&Input| **input != Input::Own("TYPE") || rule.certain.is_none();
        let sound = match rule.source.split_once(", ") {
            Some((document, clause)) => {
                ["UR", "SYCL 2020", "OpenCL 3.0"].contains(&document) && !clause.contains(' ')
            }
            None => {
                rule.source == "Contradiction" && rule.inputs().iter().filter(counts).count() > 1
            }
        };
        assert!(sound, "{} rests on {}", rule.name, rule.source);
    }
}

#[test]
fn no_rule_is_named_as_a_query_is() {
    let table = Table::builtin(Release::LATEST);
    for rule in all() {
        assert!(table.find(&rule.name.to_uppercase()).is_none(), "{}", rule.name);
    }
}

#[test]
fn rows_agree_with_the_table() {
    let table = Table::builtin(Release::LATEST);
    for rule in all() {
        for input in rule.inputs() {
            let (Input::Own(name) | Input::Parent(name)) = input;
            assert!(table.find(name).is_some(), "{} reads {name}", rule.name);
            assert!(input == Input::Own(name) || rule.scope() == Scope::Sub, "{}", rule.name);
        }
        assert!(rule.live || !table.find(rule.main()).unwrap().live, "{} is live", rule.name);
    }
}

/// The constants that a constraint names.
fn named(constraint: &Constraint) -> Vec<&'static str> {
    match *constraint {
        Constraint::Is(constant) => vec![constant],
        Constraint::Has(constants) => constants.to_vec(),
        Constraint::Implies(pairs) => {
            pairs.iter().flat_map(|(one, other)| [*one, *other]).collect()
        }
        Constraint::Not(inner) => named(inner),
        Constraint::All(inner) | Constraint::Any(inner) => inner.iter().flat_map(named).collect(),
        _ => Vec::new(),
    }
}

fn defines(ty: &Type, name: &str) -> bool {
    match &*ty.kind {
        Kind::Enum(constants) | Kind::Flags(constants) => constants.iter().any(|c| c.name == name),
        Kind::Array { element, .. } => defines(element, name),
        Kind::Record { fields, .. } => defines(&fields[0].ty, name),
        _ => false,
    }
}

#[test]
fn every_constant_has_its_name_in_every_release() {
    for &release in Release::ALL {
        let table = Table::builtin(release);
        for rule in all() {
            for (query, constraint) in rule.parts() {
                let Some(query) = table.find(query) else { continue };
                for name in named(&constraint) {
                    assert!(defines(&query.ty, name), "{}: {release} has no {name}", rule.name);
                }
            }
        }
    }
}

#[test]
fn a_finding_shows_every_value() {
    let settings = "MAX_MEM_ALLOC_SIZE=9 GLOBAL_MEM_SIZE=8 TYPE=GPU";
    let Outcome::Broken(violation) = outcome("alloc_fits_global_mem", settings) else { panic!() };
    assert_eq!((violation.check, violation.severity), (Check::Rule, Severity::Error));
    assert_eq!(violation.expected, "MAX_MEM_ALLOC_SIZE at most GLOBAL_MEM_SIZE");
    assert_eq!(violation.got, "9");
    assert_eq!(
        violation.detail.unwrap(),
        "MAX_MEM_ALLOC_SIZE = 9, GLOBAL_MEM_SIZE = 8, TYPE = GPU"
    );
    assert!(violation.clause.unwrap().starts_with("Contradiction: No allocation is larger"));
}

#[test]
fn a_long_value_is_cut_short_in_the_detail() {
    let settings = format!("TYPE=CPU SUB_GROUP_SIZES_INTEL=[{}]", "0,".repeat(4096));
    let Outcome::Broken(violation) = outcome("sub_group_sizes_not_zero", &settings) else {
        panic!()
    };
    assert!(violation.detail.unwrap().len() < 250);
}

#[rstest]
#[case("fp64_extension_has_flags", r#"DOUBLE_FP_CONFIG=<> EXTENSIONS="a,~cl_khr_fp64,~b""#, Error)]
#[case("work_group_size_not_zero", "MAX_WORK_GROUP_SIZE=0 TYPE=CPU", Error)]
#[case("work_group_size_not_zero", "MAX_WORK_GROUP_SIZE=0 TYPE=FPGA", Warning)]
#[case("alloc_fits_global_mem", "MAX_MEM_ALLOC_SIZE=9 GLOBAL_MEM_SIZE=0 TYPE=FPGA", Warning)]
#[case("host_usm_access_is_whole", "USM_HOST_SUPPORT=<ATOMIC_ACCESS>", Error)]
#[case(
    "host_usm_access_is_whole",
    "USM_HOST_SUPPORT=<ACCESS+CONCURRENT_ACCESS+ATOMIC_CONCURRENT_ACCESS>",
    Warning
)]
#[case(
    "sub_devices_need_a_partition",
    "SUPPORTED_PARTITIONS=[] PARTITION_MAX_SUB_DEVICES=16",
    Warning
)]
#[case(
    "sub_groups_fit_work_group",
    "MAX_NUM_SUB_GROUPS=0xffffffff MAX_WORK_GROUP_SIZE=1024",
    Warning
)]
#[case(
    "started_after_submitted",
    "PROFILING_INFO_COMMAND_START=4 PROFILING_INFO_COMMAND_SUBMIT=5",
    Warning
)]
#[case("ended_after_started", "PROFILING_INFO_COMMAND_END=4 PROFILING_INFO_COMMAND_START=5", Error)]
fn only_what_is_certain_is_an_error(
    #[case] name: &str,
    #[case] settings: &str,
    #[case] severity: Severity,
) {
    let Outcome::Broken(violation) = outcome(name, settings) else {
        panic!("{name} is not broken")
    };
    assert_eq!(violation.severity, severity);
}

/// Such a device has no work-groups, memory or arithmetic of the kind that the queries ask about.
#[rstest]
fn a_device_with_fixed_functions_may_answer_zero(#[values("VPU", "MCA", "CUSTOM")] kind: &str) {
    let table = Table::builtin(Release::LATEST);
    let zero = |query: &crate::Query| {
        let value = query.ty.decode(&vec![0; query.ty.size()?])?;
        (query.getter == crate::Getter::Device && !query.optional)
            .then(|| (query.name.clone(), value))
    };
    let own = format!(
        "TYPE={kind} AVAILABLE=true ENDIAN_LITTLE=little REFERENCE_COUNT=1 MAX_COMPUTE_QUEUE_INDICES=1"
    );
    let answers = with(table.queries.iter().filter_map(zero).collect(), &own);
    let broken = all().filter(|rule| {
        rule.scope() != Scope::Sub && matches!(apply(rule, &answers), Outcome::Broken(_))
    });
    assert_eq!(Vec::from_iter(broken.map(|rule| rule.name)), [""; 0]);
}

#[rstest]
#[case("free_fits_global_mem", "GLOBAL_MEM_FREE=9 GLOBAL_MEM_SIZE=8", "nonzero")]
#[case("some_memory_is_free", "GLOBAL_MEM_FREE=0 GLOBAL_MEM_SIZE=8 TYPE=GPU", "0")]
#[case("name_is_readable", "NAME=\"\"", "empty")]
#[case("work_groups_3d_not_zero", "MAX_WORK_GROUPS_3D=[4,0,4] TYPE=GPU", "4,0,4")]
fn got_is_a_stable_token(#[case] name: &str, #[case] settings: &str, #[case] got: &str) {
    let Outcome::Broken(violation) = outcome(name, settings) else { panic!() };
    assert_eq!(violation.got, got);
}

#[rstest]
#[case(
    "parameter_size_floor",
    "MAX_PARAMETER_SIZE=0 TYPE=CUSTOM",
    "TYPE GPU or CPU or FPGA or DEFAULT"
)]
#[case(
    "local_mem_floor",
    r#"LOCAL_MEM_SIZE=16384 VERSION="OpenCL~1.0""#,
    "VERSION without `opencl 1.0` in it"
)]
#[case("samplers_floor", "IMAGE_SUPPORT=false", "IMAGE_SUPPORT true")]
#[case(
    "fp64_extension_has_flags",
    r#"EXTENSIONS="cl_khr_fp64_x""#,
    "EXTENSIONS with `cl_khr_fp64` in it"
)]
#[case(
    "preferred_int_fits_native",
    "PREFERRED_VECTOR_WIDTH_INT=4 NATIVE_VECTOR_WIDTH_INT=1 TYPE=GPU",
    "TYPE CPU"
)]
fn a_rule_that_does_not_apply_says_why(
    #[case] name: &str,
    #[case] settings: &str,
    #[case] needed: &str,
) {
    assert_eq!(
        outcome(name, settings),
        Outcome::Unanswered(format!("it applies only to {needed}"))
    );
}

#[rstest]
#[case("free_fits_global_mem", "GLOBAL_MEM_SIZE=8", "GLOBAL_MEM_FREE")]
#[case("power_limits_in_order", "MIN_POWER_LIMIT=8", "MAX_POWER_LIMIT")]
#[case("node_mask_has_one_bit", "NODE_MASK=0", "LUID")]
#[case("sub_device_eus_fit_parent", "GPU_EU_COUNT=8", "the parent's GPU_EU_COUNT")]
fn a_missing_input_is_named(#[case] name: &str, #[case] settings: &str, #[case] input: &str) {
    assert_eq!(outcome(name, settings), Outcome::Unanswered(format!("{input} is unsupported")));
}

/// A vendor's header may give a query any type, and a driver any value.
#[test]
fn no_value_makes_a_rule_panic() {
    let huge = Value::Int(u64::MAX.into());
    let odd = [
        Value::Int(0),
        Value::Int(i64::MIN.into()),
        Value::Float(f64::NAN),
        Value::Text("é:".into()),
        Value::List(Vec::new()),
        Value::List(vec![huge.clone(); 9]),
        Value::List(vec![Value::Record(Vec::new())]),
        huge,
    ];
    for rule in all() {
        for (main, other) in odd.iter().flat_map(|a| odd.iter().map(move |b| (a, b))) {
            let value = |input| Some(if input == Input::Own(rule.main()) { main } else { other });
            if let Outcome::Broken(violation) = rule.evaluate(&value) {
                assert!(!violation.got.is_empty());
            }
        }
    }
}
