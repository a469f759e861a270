//! A program's life: compiled, linked, reloaded from its own binary, or failing to build.

use super::steps::*;
use super::{DeviceTest, Stop, Trial, test};
use crate::device_tests::kernels::WITH_KERNELS;
use ur_conform_adapters::log::{Call, OUT};
use ur_conform_adapters::ur::kernels::Format;
use ur_conform_adapters::ur::{Outputs, UrError};
use ur_conform_adapters::{Handle, Target, call};
use ur_conform_expectations::ResultCode;
use ur_conform_expectations::constants::*;

#[rustfmt::skip]
pub(super) const TESTS: &[DeviceTest] = &[
    test("linked_program_runs", "a device with LINKER_AVAILABLE compiles and links a program that runs", WITH_KERNELS, linked)
        .asking(&["LINKER_AVAILABLE"]).checking_results(),
    test("program_reloads_from_its_binary", "a program's own binary makes a program that runs", WITH_KERNELS, reloaded).checking_results(),
    test("failed_build_has_a_log", "a program that cannot be built says so, and says why", WITH_KERNELS, failed_build),
    test("failed_link_is_reported", "a program that cannot be linked says so", WITH_KERNELS, failed_link).asking(&["LINKER_AVAILABLE"]),
];

/// The kernel that calls a function which nothing defines.
const UNRESOLVED: &str = "unresolved";
/// The least room that is given for a binary, whose size may be understated, and the most.
const BINARY_ROOM: [u64; 2] = [16 << 20, 256 << 20];

fn on_device(trial: &Trial<'_>, program: Handle) -> Target {
    Target([program.0, trial.device().0, 0])
}

fn compile(trial: &Trial<'_>, context: Handle, program: Handle) -> Result<(), UrError> {
    // SAFETY: the callers hold both.
    unsafe { trial.call(call!(urProgramCompile { hContext: context, hProgram: program })) }
        .map(drop)
}

fn link(context: Handle, object: Handle) -> Call {
    call!(urProgramLink { hContext: context, count: 1, phPrograms: [object], phProgram: OUT })
}

fn linked(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, object) = (trial.claimed()?, unbuilt(trial, SMALLEST)?);
    let expect_type = |function, program, expected| {
        expect_answer(
            trial,
            function,
            on_device(trial, program),
            "PROGRAM_BUILD_INFO_BINARY_TYPE",
            expected,
        )
        .map_err(by(
            "UR: urProgramCompile leaves a compiled object, and urProgramLink gives an executable",
        ))
    };
    compile(trial, context, object)?;
    let compiled = expect_type("urProgramCompile", object, PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    // SAFETY: the list is of one program, which is compiled.
    let program = unsafe { trial.make(link(context, object), "urProgramRelease") }?;
    let linked = expect_type("urProgramLink", program, PROGRAM_BINARY_TYPE_EXECUTABLE);
    // SAFETY: UR gives the two programs no order.
    unsafe { trial.release_early(object) }?;
    // A wrong type matters less than a program that does not run.
    expect_to_run(trial, "urProgramLink", trial.kernel(program, SMALLEST)?)
        .and(compiled)
        .and(linked)
}

fn reloaded(trial: &Trial<'_>) -> Result<(), Stop> {
    let (context, original) = (trial.shared_context()?, trial.fixtures.program_with(SMALLEST, "")?);
    let size = trial.session.number(original, "PROGRAM_INFO_BINARY_SIZES")?.unwrap_or(0);
    trial.expect_output("urProgramGetInfo", size, 1..=BINARY_ROOM[1])?;
    let (binary, query) = (
        trial.host(size.max(BINARY_ROOM[0]) as usize),
        trial.session.table.find("PROGRAM_INFO_BINARIES"),
    );
    let query =
        query.ok_or_else(|| Stop::unsupported("the release has no PROGRAM_INFO_BINARIES"))?;
    let get = call!(urProgramGetInfo {
        hProgram: original,
        propName: query.number,
        propSize: size_of::<usize>(),
        pPropValue: [binary]
    });
    // SAFETY: the program has one device, for whose binary there is room.
    let program = unsafe {
        trial.call(get)?;
        trial.make(
            trial.program_call(context, Format::Binary, binary.into(), size as usize),
            "urProgramRelease",
        )
    }?;
    trial.build(context, program, "")?;
    expect_to_run(trial, "urProgramCreateWithBinary", trial.kernel(program, SMALLEST)?)
}

/// A program that cannot be made executable.
fn unresolved(trial: &Trial<'_>, context: Handle) -> Result<Handle, Stop> {
    let own = trial.fixtures.code(SMALLEST)?;
    let made = match own.format() {
        Format::HostFunctions => return Err(Stop::unsupported("the adapter builds nothing")),
        Format::Il if own.kernels().is_some() => {
            trial.program(context, &trial.fixtures.code(UNRESOLVED)?)
        }
        format => program_of_text(trial, context, format),
    };
    made.map_err(|fault| match fault {
        UrError::Returned(_, ResultCode::INVALID_BINARY | ResultCode::INVALID_NATIVE_BINARY) => {
            Stop::unsupported(format!("the adapter finds the fault before any build: {fault}"))
        }
        _ => fault.into(),
    })
}

fn failed_build(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.shared_context()?;
    let program = unresolved(trial, context)?;
    let built = trial.build(context, program, "");
    (trial.expect_refusal("urProgramBuild", built, &[ResultCode::PROGRAM_BUILD_FAILURE]))
        .map_err(by("UR: urProgramBuild gives an executable, or returns PROGRAM_BUILD_FAILURE"))?;
    let target = on_device(trial, program);
    let log = trial.session.text(target, "PROGRAM_BUILD_INFO_LOG")?.unwrap_or_default();
    if log.trim().is_empty() {
        // UR does not say what a log holds.
        trial.note(Stop::mismatch("urProgramGetBuildInfo", "a log", "EMPTY_LOG").doubtful());
    }
    // The query's own test has only a program that builds, so an undefined value is judged here.
    let query = trial.session.table.find("PROGRAM_BUILD_INFO_STATUS");
    let Some(Ok(status)) = query.map(|query| trial.session.read(target, query)) else {
        return Ok(());
    };
    let (status, error) = (Outputs(vec![status]).number(0), PROGRAM_BUILD_STATUS_ERROR.into());
    (trial.expect_output("urProgramGetBuildInfo", status, error..=error))
        .map_err(|stop| stop.trying("the answer is to PROGRAM_BUILD_INFO_STATUS".into()))
}

fn failed_link(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.claimed()?;
    let object = unresolved(trial, context)?;
    compile(trial, context, object).map_err(|fault| match fault {
        UrError::Returned(_, ResultCode::PROGRAM_BUILD_FAILURE) => {
            Stop::unsupported("the adapter links as it compiles")
        }
        _ => fault.into(),
    })?;
    // A link that fails may give a program too, for the sake of its log.
    let output = trial.host(size_of::<usize>());
    // SAFETY: the list is of one program, which is compiled, and the output has room for a handle.
    let linked = unsafe { trial.call(link(context, object).with("phProgram", output)) };
    let refused =
        trial.expect_refusal("urProgramLink", linked, &[ResultCode::PROGRAM_LINK_FAILURE]);
    let given = trial.load(output, size_of::<usize>()).try_into().map_or(0, usize::from_ne_bytes);
    if given != 0 {
        // SAFETY: the program is the caller's.
        unsafe { trial.own(Handle(given), "urProgramRelease") };
    }
    refused.map_err(by("UR: urProgramLink gives an executable, or returns PROGRAM_LINK_FAILURE"))
}
