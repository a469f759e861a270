//! A compiler that gets floating point or atomic operations wrong is found, and a right one passes.

use crate::support::{Outcome, Suite};

const TESTS: &[&str] = &["::fp16_", "::fp32_", "::fp64_", "_atomics_"];

// Opcodes of SPIR-V.
const CONVERT_S_TO_F: u32 = 111;
const CONVERT_U_TO_F: u32 = 112;
const BITCAST: u32 = 124;
const ATOMIC_LOAD: u32 = 227;
const ATOMIC_STORE: u32 = 228;
const ATOMIC_EXCHANGE: u32 = 229;
const ATOMIC_XOR: u32 = 242;

/// The operations that others do not rest on, with their opcodes.
const ATOMICS: [(&str, u32); 11] = [
    ("SUBTRACT", 235),
    ("INCREMENT", 232),
    ("DECREMENT", 233),
    ("AND", 240),
    ("OR", 241),
    ("XOR", ATOMIC_XOR),
    ("UNSIGNED_MIN", 237),
    ("UNSIGNED_MAX", 239),
    ("SIGNED_MIN", 236),
    ("SIGNED_MAX", 238),
    ("COMPARE_EXCHANGE", 230),
];

/// Whether the claim `name` is one of those that are tested here.
pub fn covers(name: &str) -> bool {
    TESTS.iter().any(|part| format!("::{name}").contains(part))
}

fn run(faults: &str, tests: &[&str]) -> Outcome {
    let suite = Suite::wrapping(faults).drivers(&["--pocl", "--gpu", "none"]);
    suite.run(&[&["--family", "claims", "--known-failures", "builtin"], tests].concat())
}

fn wrong<'a>(operations: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    operations.into_iter().map(|name| format!("claim WRONG_{name}")).collect()
}

/// PoCL runs on the host, and so can bear out any claim about USM.
#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn each_test_names_the_operations_that_are_miscompiled() {
    let mut patches = vec![
        format!("{CONVERT_S_TO_F},{CONVERT_U_TO_F}"),
        // Operands come as bits, so each one is then another number.
        format!("{BITCAST},{CONVERT_U_TO_F}"),
        format!("{ATOMIC_STORE}"),
    ];
    patches.extend(ATOMICS.map(|(_, opcode)| format!("{opcode},{ATOMIC_LOAD},6")));
    let faults = format!(
        "USM_HOST_SUPPORT set=15; USM_SINGLE_SHARED_SUPPORT set=15; USM_SYSTEM_SHARED_SUPPORT set=15;
         urProgramCreateWithIL patch={}",
        patches.join(" patch=")
    );
    let run = run(&faults, &TESTS[1..]);
    let tests = Vec::from_iter(run.exits(1).tests().filter(|test| covers(test.name())));
    assert_eq!(tests.len(), 2 * 9 + 2 * 9);
    for test in tests {
        let expected = match &test.name()["fp32_".len()..] {
            "computes" | "has_inf_and_nan" => {
                wrong(["ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "SQRT"])
            }
            "keeps_subnormals" => wrong(["ADD", "SUBTRACT", "MULTIPLY"]),
            "rounds_to_nearest" => wrong(["ADD", "SUBTRACT", "MULTIPLY", "CONVERT_RTE"]),
            "rounds_to_zero" => wrong(["CONVERT_RTZ"]),
            "rounds_to_inf" => wrong(["CONVERT_RTP", "CONVERT_RTN"]),
            "fma_is_fused" => wrong(["FMA"]),
            "rounds_divide_and_sqrt" => wrong(["DIVIDE", "SQRT"]),
            "functions_are_accurate" => {
                wrong("EXP EXP2 LOG LOG2 SIN COS TAN ATAN TANH CBRT POW HYPOT".split(' '))
            }
            _ => wrong(ATOMICS.iter().map(|(name, _)| *name).chain(["LOAD_OR_STORE"])),
        };
        let prefix = if test.name().ends_with("accurate") { "warning " } else { "" };
        let expected = Vec::from_iter(expected.iter().map(|found| format!("{prefix}{found}")));
        assert_eq!(test.found(), expected, "{test:?}");
    }
}

/// PoCL cannot build halves, so a copy from the input stands in for a kernel that computes nonsense.
#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn wrong_halves_are_found() {
    let faults = "HALF_FP_CONFIG set=0x7f; urProgramBuild then code=SUCCESS;
        urKernelCreate if=pKernelName~fp16 made then $half[phKernel[0]]:=1;
        urKernelRelease if=$half[hKernel] code=SUCCESS;
        urEnqueueKernelLaunchWithArgsExp if=$half[hKernel] instead=urEnqueueMemBufferCopy(hBufferSrc:=pArgs[1].value.memObjTuple.hMem,hBufferDst:=pArgs[0].value.memObjTuple.hMem,size:=10)";
    let run = run(faults, &TESTS[..1]);
    let tests = Vec::from_iter(run.exits(1).tests().filter(|test| covers(test.name())));
    assert_eq!(tests.len(), 9);
    for test in tests {
        let is_doubtful = test.name().ends_with("accurate") || test.name().ends_with("sqrt");
        let start = if is_doubtful { "warning claim WRONG_" } else { "claim WRONG_" };
        assert!(test.found().first().is_some_and(|found| found.starts_with(start)), "{test:?}");
    }
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_fault_on_one_kind_of_memory_fails_that_kind_alone() {
    let stores_nothing = |opcode, kind| {
        format!(
            "urEnqueueKernelLaunchWithArgsExp each=numArgs if=pArgs[i].type==POINTER \
             if=usm(pArgs[i].value.pointer)=={kind} patch={opcode},{ATOMIC_LOAD},6;"
        )
    };
    let faults = stores_nothing(ATOMIC_XOR, "SHARED") + &stores_nothing(ATOMIC_EXCHANGE, "HOST");
    let run = run(&faults, &["_atomics_32"]);
    assert_eq!(run.exits(1).test("shared_usm_atomics_32").found(), wrong(["XOR"]));
    assert_eq!(run.test("host_usm_atomics_32").found(), wrong(["EXCHANGE"]));
    for name in ["buffer_atomics_32", "local_atomics_32", "device_usm_atomics_32"] {
        assert_eq!(run.test(name).verdict(), "pass", "{run}");
    }
}

/// The narrow scope is what UR's HIP adapter answers.
#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn only_what_is_claimed_is_built_and_tried() {
    let modest = "SINGLE_FP_CONFIG set=0x12; DOUBLE_FP_CONFIG zero;
        ATOMIC_64 zero; ATOMIC_MEMORY_SCOPE_CAPABILITIES set=7; USM_HOST_SUPPORT set=1;
        urKernelCreate if=pKernelName~fp16 abort; urKernelCreate if=pKernelName~fp64 abort;
        urKernelCreate if=pKernelName~atomics if=pKernelName~group_atomics_32==0 abort";
    let run = run(modest, TESTS);
    let mut passed = run.exits(0).with_verdict("pass");
    passed.retain(|name| covers(name));
    let expected = "fp32_computes fp32_functions_are_accurate fp32_has_inf_and_nan \
        fp32_rounds_to_nearest buffer_atomics_32 local_atomics_32 device_usm_atomics_32 \
        shared_usm_atomics_32";
    assert_eq!(passed.join(" "), expected);
}

/// The simulator runs nothing, so each test ends where it comes to a result. Its `skl` has all
/// three precisions.
#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn intels_gpu_compiler_builds_each_kernel() {
    let faults = "USM_SINGLE_SHARED_SUPPORT set=15; urProgramBuild then print=BUILT";
    let suite = Suite::wrapping(faults).drivers(&["--gpu", "skl"]);
    let tests = ["_computes", "fp32_rounds_divide", "buffer_atomics", "shared_usm_concurrent"];
    let device = ["--backend", "ur_opencl", "--device", "*Graphics*"];
    let files = ["--known-failures", "builtin", "--driver-log", "log"];
    let run = suite.run(&[&device[..], &files, &tests].concat());
    // Nothing was judged, and nothing failed.
    let mut blocked = run.exits(3).with_verdict("blocked");
    blocked.retain(|name| covers(name));
    assert_eq!(blocked.len(), 8, "{run}");
    let log = suite.read("log");
    for name in blocked {
        assert!(log.contains(&format!("::{name}\nBUILT")), "{name} built nothing: {log}");
    }
}
