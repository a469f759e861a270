//! The faults of the claims about floating point and atomic operations, drawn from their names.

use super::{Driver, FAMILIES, Round, Trip};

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

/// PoCL runs on the host, and so can bear out any claim about USM.
const ALL_USM: &str =
    "USM_HOST_SUPPORT set=15; USM_SINGLE_SHARED_SUPPORT set=15; USM_SYSTEM_SHARED_SUPPORT set=15";

/// PoCL cannot build halves, so a copy from the input stands in for a kernel that computes nonsense.
const WRONG_HALVES: &str = "HALF_FP_CONFIG set=0x7f; urProgramBuild then code=SUCCESS
    urKernelCreate if=pKernelName~fp16 made then $half[phKernel[0]]:=1
    urKernelRelease if=$half[hKernel] code=SUCCESS
    LAUNCH if=$half[hKernel] instead=urEnqueueMemBufferCopy(hBufferSrc:=pArgs[1].value.memObjTuple.hMem,hBufferDst:=pArgs[0].value.memObjTuple.hMem,size:=10)";

pub(super) fn rounds() -> Vec<Round> {
    let claims = || FAMILIES.iter().filter(|(_, family)| *family == "claims").map(|(name, _)| name);
    let floats = claims().filter_map(|name| float(name));
    let atomics = claims().filter(|name| name.contains("_atomics_")).map(|name| atomic(name));
    let kinds = [
        on_usm("shared_usm_atomics_32", "SHARED", ATOMIC_XOR, "XOR"),
        on_usm("host_usm_atomics_32", "HOST", ATOMIC_EXCHANGE, "EXCHANGE"),
    ];
    let rounds = [Round::new(Driver::Pocl, floats.chain(atomics)), Round::new(Driver::Pocl, kinds)];
    rounds.map(|round| round.with(ALL_USM)).into()
}

/// The findings that name `operations`. Each has `severity` before it.
fn wrong<'a>(severity: &str, operations: impl IntoIterator<Item = &'a str>) -> String {
    let findings = operations.into_iter().map(|name| format!("{severity}claim WRONG_{name}"));
    Vec::from_iter(findings).join(", ")
}

/// A compiler that takes the bits of each operand, and each signed integer, for an unsigned one.
fn float(test: &str) -> Option<Trip> {
    let (bits, property) = test.strip_prefix("fp")?.split_once('_')?;
    let operations = match property {
        "computes" | "has_inf_and_nan" => "ADD SUBTRACT MULTIPLY DIVIDE SQRT",
        "keeps_subnormals" => "ADD SUBTRACT MULTIPLY",
        "rounds_to_nearest" => "ADD SUBTRACT MULTIPLY CONVERT_RTE",
        "rounds_to_zero" => "CONVERT_RTZ",
        "rounds_to_inf" => "CONVERT_RTP CONVERT_RTN",
        "fma_is_fused" => "FMA",
        "rounds_divide_and_sqrt" => "DIVIDE SQRT",
        "functions_are_accurate" => "EXP EXP2 LOG LOG2 SIN COS TAN ATAN TANH CBRT POW HYPOT",
        _ => return None,
    };
    let is_doubtful = property.ends_with("accurate") || bits == "16" && property.ends_with("sqrt");
    let severity = if is_doubtful { "warning " } else { "" };
    if bits == "16" {
        return Some(Trip::new(test, WRONG_HALVES, wrong(severity, ["*"])));
    }
    let fault = format!(
        "urProgramCreateWithIL patch={CONVERT_S_TO_F},{CONVERT_U_TO_F} patch={BITCAST},{CONVERT_U_TO_F}"
    );
    Some(Trip::new(test, fault, wrong(severity, operations.split(' '))))
}

/// The action that has the atomic operation `opcode` only load.
fn stores_nothing(opcode: u32) -> String {
    format!("patch={opcode},{ATOMIC_LOAD},6")
}

/// A compiler whose atomic operations store nothing.
fn atomic(test: &str) -> Trip {
    let patches = ATOMICS.map(|(_, opcode)| stores_nothing(opcode)).join(" ");
    let operations = ATOMICS.iter().map(|(name, _)| *name).chain(["LOAD_OR_STORE"]);
    let fault = format!("urProgramCreateWithIL patch={ATOMIC_STORE} {patches}");
    Trip::new(test, fault, wrong("", operations))
}

/// One operation stores nothing on one `kind` of USM, and its test finds no other.
fn on_usm(test: &str, kind: &str, opcode: u32, operation: &str) -> Trip {
    let is_kind = format!("if=pArgs[i].type==POINTER if=usm(pArgs[i].value.pointer)=={kind}");
    let fault = format!("LAUNCH each=numArgs {is_kind} {}", stores_nothing(opcode));
    Trip::new(test, fault, wrong("", [operation]))
}
