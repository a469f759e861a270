//! A program's life: compiled, linked, reloaded from its own binary, or failing to build.

use super::program_of_text;
use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::number;

pub(super) fn tests() -> Vec<DeviceTest> {
    let test = |name, statement| test(name, statement).uses_kernels();
    vec![
        test(
            "linked_program_runs",
            "a device with LINKER_AVAILABLE compiles and links a program that runs",
        )
        .requires(LINKER_AVAILABLE)
        .checks_data()
        .run(linked),
        test("program_reloads_from_its_binary", "a program's own binary makes a program that runs")
            .checks_data()
            .run(reloaded),
        test("failed_build_has_a_log", "a program that cannot be built says so, and says why")
            .run(failed_build),
        test("failed_link_is_reported", "a program that cannot be linked says so")
            .requires(LINKER_AVAILABLE)
            .run(failed_link),
    ]
}

fn linked(trial: &Trial) -> Result {
    let expect_type = |program, expected| {
        let (function, target) = (trial.latest_function(), trial.on_device(program));
        let answer =
            trial.expect_answer(&function, target, PROGRAM_BUILD_INFO_BINARY_TYPE, expected);
        answer.citing(
            "UR: urProgramCompile leaves a compiled object, and urProgramLink gives an executable",
        )
    };
    let object = trial.unbuilt_program()?;
    let link = trial.compile(trial.shared_context()?, object)?;
    let compiled = expect_type(object, PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    // SAFETY: the list is of one program, which is compiled.
    let program = unsafe { trial.make(link) }?;
    let linked = expect_type(program, PROGRAM_BINARY_TYPE_EXECUTABLE);
    // SAFETY: UR gives the two programs no order.
    unsafe { trial.release_early(object) }?;
    let ran = trial.expect_to_run("urProgramLink", trial.kernel(program, SMALLEST)?);
    trial.each([ran, compiled, linked], |result| result)
}

/// Host memory that holds the binary of a built program with [`SMALLEST`], and its size.
pub(in crate::device_tests) fn binary_of_smallest(trial: &Trial) -> Result<(Handle, usize)> {
    let original = trial.fixtures.program_with(SMALLEST, "")?;
    // SAFETY: the shared context has one device.
    Ok(unsafe { trial.binary_of(original) }?)
}

fn reloaded(trial: &Trial) -> Result {
    let (context, (binary, size)) = (trial.shared_context()?, binary_of_smallest(trial)?);
    // SAFETY: the binary is of this size.
    let program =
        unsafe { trial.make(trial.program_call(context, Format::Binary, binary.into(), size)) }?;
    trial.build(context, program, "")?;
    trial.expect_to_run("urProgramCreateWithBinary", trial.kernel(program, SMALLEST)?)
}

/// A program that cannot be made executable.
fn unresolved(trial: &Trial) -> Result<Handle> {
    let own = trial.fixtures.code(SMALLEST)?;
    let made = match own.format() {
        Format::HostFunctions => return unsupported("the adapter builds nothing"),
        // This kernel calls a function which nothing defines.
        Format::Il if own.kernels().is_some() => trial
            .program(trial.shared_context()?, &trial.fixtures.code("unresolved")?)
            .map_err(Stop::from),
        format => program_of_text(trial, format),
    };
    match made {
        Err(stop)
            if stop.returned(&[ResultCode::INVALID_BINARY, ResultCode::INVALID_NATIVE_BINARY]) =>
        {
            untried("the adapter finds the fault before any build")
        }
        made => made,
    }
}

fn failed_build(trial: &Trial) -> Result {
    let (program, function) = (unresolved(trial)?, "urProgramGetBuildInfo");
    let built = trial.build(trial.shared_context()?, program, "");
    trial.expect_refusal(built, &[ResultCode::PROGRAM_BUILD_FAILURE], "it gives no executable")?;
    let target = trial.on_device(program);
    if trial.session.text(target, PROGRAM_BUILD_INFO_LOG)?.unwrap_or_default().trim().is_empty() {
        // UR does not say what a log holds.
        trial.go_on(Stop::mismatch(function, "a log", Got::EMPTY_LOG).doubtful())?;
    }
    // The query's own test has only a program that builds, so an undefined value is judged here.
    let Ok(status) = trial.session.read(target, trial.query(PROGRAM_BUILD_INFO_STATUS)?) else {
        return Ok(());
    };
    let error = PROGRAM_BUILD_STATUS_ERROR.into();
    trial
        .expect_output(function, number(&status), error..=error)
        .trying(format!("the answer is to {PROGRAM_BUILD_INFO_STATUS}"))
}

fn failed_link(trial: &Trial) -> Result {
    let link = match trial.compile(trial.shared_context()?, unresolved(trial)?) {
        Err(failure) if failure.returned(&[ResultCode::PROGRAM_BUILD_FAILURE]) => {
            return untried("the adapter links as it compiles");
        }
        link => link?,
    };
    // A link that fails may give a program too, for the sake of its log.
    let output = trial.host(size_of::<usize>());
    // SAFETY: the list is of one program, which is compiled, and the output has room for a handle.
    let linked = unsafe { trial.call(link.with(fields!(phProgram = output))) };
    if let given @ 1.. = trial.number_at(output, size_of::<usize>()) {
        // SAFETY: the program is the caller's.
        unsafe { trial.own(Handle(given as usize), "ur_program_handle_t") };
    }
    trial.expect_refusal(linked, &[ResultCode::PROGRAM_LINK_FAILURE], "it gives no executable")
}
