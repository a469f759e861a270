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
        test("failed_compile_has_a_log", "a program that cannot be compiled says so, and says why")
            .requires(LINKER_AVAILABLE)
            .run(failed_compile),
        test(
            "failed_link_is_reported",
            "a link that fails says so, and gives a program that says why, or null",
        )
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
        // This kernel calls a function which its module lacks.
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
    let program = unresolved(trial)?;
    let built = trial.build(trial.shared_context()?, program, "");
    trial.expect_refusal(built, &[ResultCode::PROGRAM_BUILD_FAILURE], "it gives no executable")?;
    expect_to_have_failed(trial, program)
}

/// IL that is valid compiles, so there the fault is in the options.
fn failed_compile(trial: &Trial) -> Result {
    let program = match trial.fixtures.code(SMALLEST)?.format() {
        Format::Il => trial.unbuilt_program()?,
        _ => unresolved(trial)?,
    };
    let compile = call!(urProgramCompile {
        hContext: trial.shared_context()?,
        hProgram: program,
        pOptions: "-no-such-option"
    });
    // SAFETY: the program is of that context.
    let compiled = unsafe { trial.call(compile) };
    if compiled.is_ok() {
        return untried("the adapter finds no fault until it links");
    }
    let failure = [ResultCode::PROGRAM_BUILD_FAILURE];
    trial.expect_refusal(compiled, &failure, "an error occurs while it compiles")?;
    expect_to_have_failed(trial, program)
}

/// UR does not say what a log holds, so an empty one is only doubtful.
fn expect_a_log(trial: &Trial, program: Handle) -> Result {
    let log = trial.session.text(trial.on_device(program), PROGRAM_BUILD_INFO_LOG)?;
    match log.unwrap_or_default().trim() {
        "" => Stop::mismatch("urProgramGetBuildInfo", "a log", Got::EMPTY_LOG).doubtful(),
        _ => Ok(()),
    }
}

fn expect_to_have_failed(trial: &Trial, program: Handle) -> Result {
    let (target, function) = (trial.on_device(program), "urProgramGetBuildInfo");
    trial.go_on(expect_a_log(trial, program))?;
    // The query's own test has only a program that builds, and judges a driver that fails for that.
    let query = trial.query(PROGRAM_BUILD_INFO_STATUS)?;
    let built = trial.fixtures.program_with(SMALLEST, "")?;
    if trial.session.read(trial.on_device(built), query).is_err() {
        return Ok(());
    }
    let status = trial.session.read(target, query).trying("the program failed to build")?;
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
    let (size, unwritten) = (size_of::<usize>(), usize::MAX as u64);
    let output = trial.host_with(&Data::filled(0xff, size));
    // SAFETY: the list is of one program, which is compiled, and the output has room for a handle.
    let linked = unsafe { trial.call(link.with(fields!(phProgram = output))) };
    let given = Some(trial.number_at(output, size)).filter(|it| ![0, unwritten].contains(it));
    // SAFETY: the program is the caller's.
    let given = given.map(|it| unsafe { trial.own(Handle(it as usize), "ur_program_handle_t") });
    let has_failed = linked.is_err();
    let failure = [ResultCode::PROGRAM_LINK_FAILURE];
    trial.go_on(trial.expect_refusal(linked, &failure, "it gives no executable"))?;
    match given {
        _ if !has_failed => return Ok(()),
        Some(program) => return expect_a_log(trial, program),
        None => {}
    }
    let expect = |range, required: &str, got| {
        let number = trial.expect_number("urProgramLink", output, size, range);
        number.changing(|it| (it.required, it.got) = (required.into(), got))
    };
    expect(0..=0, "a program or null", Got::UNWRITTEN)
        .citing("UR: a link that fails gives a program, for the sake of its log, or else null")?;
    // UR has null for an adapter with no logs, but does not forbid it to the others.
    let other = unresolved(trial)?;
    if trial.build(trial.shared_context()?, other, "").is_ok()
        || expect_a_log(trial, other).is_err()
    {
        return Ok(());
    }
    expect(1..=u64::MAX, "a program with a log", Got::NULL_HANDLE)
        .doubtful()
        .trying("a build that fails in the same way has a log")
}
