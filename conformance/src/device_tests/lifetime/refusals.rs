//! The errors that only an adapter can give: the header's clauses, in prose, on an object's state
//! and on sizes. What the validation layers answer needs no test.
//!
//! Each misuse is harmless to an adapter that lets it through.

use super::kernels::{find_variable, function_pointer};
use super::{SIZE, program_of_text};
use crate::device_tests::toolkit::*;
use ur_conform_adapters::ur::kernels::SPECIALIZATION_ID;
use ur_conform_expectations::ResultCode as Code;

const UNKNOWN: &str = "no_such_name";

pub(super) fn tests() -> Vec<DeviceTest> {
    let of_program = |name, statement| test(name, statement).uses_kernels();
    let built = |trial: &Trial| trial.fixtures.program_with("empty", "");
    vec![
        test("sub_buffer_beyond_its_parent_is_refused", "a sub-buffer lies within its parent")
            .uses(WITH_BUFFER)
            .run(beyond_its_parent),
        test("partial_page_is_refused", "physical memory is a whole number of pages")
            .requires(VIRTUAL_MEMORY_SUPPORT)
            .uses(&["physical_memory"])
            .run(partial_page),
        test("unprofiled_event_has_no_times", "an event has times only if its queue is profiled")
            .uses(WITH_BUFFER)
            .run(unprofiled),
        of_program("unknown_kernel_is_refused", "a program has no kernel of another name").run(
            move |trial| {
                let kernel = trial.kernel(built(trial)?, UNKNOWN);
                trial.expect_refusal(
                    kernel,
                    &[Code::INVALID_KERNEL_NAME],
                    "the program has no such kernel",
                )
            },
        ),
        of_program("unknown_function_is_refused", "a program has no function of another name").run(
            move |trial| {
                let address = function_pointer(trial, built(trial)?, UNKNOWN);
                trial.expect_refusal(
                    address,
                    &[Code::INVALID_KERNEL_NAME],
                    "the program has no such function",
                )
            },
        ),
        of_program(
            "unbuilt_program_has_no_functions",
            "a function has an address only once its program is built",
        )
        .run(|trial| {
            let address = function_pointer(trial, trial.unbuilt_program()?, SMALLEST);
            trial.expect_refusal(
                address,
                &[Code::INVALID_PROGRAM_EXECUTABLE],
                "the program is not built",
            )
        }),
        of_program(
            "unknown_global_variable_is_refused",
            "a program has no variable of another name",
        )
        .requires(GLOBAL_VARIABLE_SUPPORT)
        .run(move |trial| {
            let found = find_variable(trial, built(trial)?, UNKNOWN);
            trial.expect_refusal(found, &[Code::INVALID_VALUE], "the program has no such variable")
        }),
        of_program(
            "unknown_constant_is_refused",
            "a program has no specialization constant of another id",
        )
        .requires(PROGRAM_SET_SPECIALIZATION_CONSTANTS)
        .run(|trial| {
            let when = "the id is not of a specialization constant";
            constant(trial, SPECIALIZATION_ID + 1, 4, Code::INVALID_SPEC_ID, when)
        }),
        of_program(
            "constant_of_another_size_is_refused",
            "a specialization constant has the size that its module gives it",
        )
        .requires(PROGRAM_SET_SPECIALIZATION_CONSTANTS)
        .run(|trial| {
            constant(
                trial,
                SPECIALIZATION_ID,
                8,
                Code::INVALID_VALUE,
                "the size is not the constant's",
            )
        }),
        of_program("invalid_il_is_refused", "text is no IL")
            .run(|trial| invalid_code(trial, Format::Il, Code::INVALID_BINARY)),
        of_program("invalid_binary_is_refused", "text is no binary")
            .run(|trial| invalid_code(trial, Format::Binary, Code::INVALID_NATIVE_BINARY)),
        of_program(
            "missing_argument_is_refused",
            "a kernel is launched only with all its arguments",
        )
        .checks_data()
        .run(missing_argument),
        test("command_buffer_finalizes_once", "a command buffer is finalized only once")
            .requires(COMMAND_BUFFER_SUPPORT_EXP)
            .uses(&["command_buffer"])
            .run(finalized_twice),
        of_program(
            "unfinalized_command_buffer_is_not_updated",
            "a command buffer is updated only once it is finalized",
        )
        .requires(COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP)
        .run(unfinalized_update),
    ]
}

fn beyond_its_parent(trial: &Trial) -> Result {
    // The host's memory goes on past the buffer, so the region stays within a real allocation.
    let (flags, host) = (MEM_FLAG_READ_WRITE | MEM_FLAG_USE_HOST_POINTER, trial.host(2 * SIZE));
    trial.keep_host_memory();
    // SAFETY: the host's memory outlives the buffer.
    let parent = unsafe { trial.buffer_from(trial.shared_context()?, flags, SIZE, host) }?;
    trial.each([0, SIZE / 2], |origin| {
        let part = trial.sub_buffer(parent, origin, SIZE + 1 - origin);
        trial
            .expect_refusal(part, &[Code::INVALID_BUFFER_SIZE], "the region ends beyond the buffer")
            .trying(format!("its origin is {origin}"))
    })
}

fn partial_page(trial: &Trial) -> Result {
    let context = trial.shared_context()?;
    let page = trial.page(context)?;
    if page == 1 {
        return unsupported("every size is a multiple of the device's granularity");
    }
    let (memory, when) = (
        trial.physical_memory(context, page + page / 2),
        "the size is no multiple of the least granularity",
    );
    trial.expect_refusal(memory, &[Code::INVALID_SIZE], when)
}

fn unprofiled(trial: &Trial) -> Result {
    let get = call!(urEventGetProfilingInfo {
        hEvent: trial.finished_event(trial.new_queue(0)?)?,
        propName: trial.query(PROFILING_INFO_COMMAND_END)?.number,
        propSize: 8,
        pPropValue: Argument::Output(8, 0)
    });
    let when = "the event's queue lacks PROFILING_ENABLE";
    // SAFETY: the answer has its room.
    match unsafe { trial.call(get) } {
        Err(failure) if failure.returned(&[Code::UNSUPPORTED_ENUMERATION]) => {
            unsupported(failure.to_string())
        }
        time => trial.expect_refusal(time, &[Code::PROFILING_INFO_NOT_AVAILABLE], when),
    }
}

fn constant(trial: &Trial, id: u32, size: usize, code: Code, when: &str) -> Result {
    if trial.fixtures.code(SMALLEST)?.format() != Format::Il {
        return unsupported("only a program of IL has specialization constants");
    }
    let set = call!(urProgramSetSpecializationConstants {
        hProgram: trial.unbuilt_program()?,
        count: 1,
        pSpecConstants: fields!(id, size, pValue = trial.host(size))
    });
    // SAFETY: the list is of one constant, whose value has the size that is stated.
    trial.expect_refusal(unsafe { trial.call(set) }, &[code], when)
}

/// An adapter need not look at the code until it is built.
fn invalid_code(trial: &Trial, format: Format, code: Code) -> Result {
    match trial.fixtures.code(SMALLEST)?.format() {
        Format::HostFunctions => unsupported("the adapter cannot check a table of functions"),
        Format::Binary if format == Format::Il => unsupported("the device is given no IL"),
        _ => match program_of_text(trial, format) {
            Ok(program) => {
                let built = trial.build(trial.shared_context()?, program, "");
                trial.expect_refusal(
                    built,
                    &[Code::PROGRAM_BUILD_FAILURE],
                    "the program cannot be built",
                )
            }
            refused => {
                trial.expect_refusal(refused, &[code], "it finds that the code is not valid")
            }
        },
    }
}

/// A launch that writes nothing, whatever it takes for its last argument, which is not given.
pub(super) fn lacking_an_argument(trial: &Trial) -> Result<Call> {
    let kernel = trial.kernel_named("count_up")?;
    let args = writing_to(trial.new_buffer(SIZE)?, &counting_args(0)[..2]);
    Ok(trial.launch_call(kernel, Range::items(1), &args)?)
}

fn missing_argument(trial: &Trial) -> Result {
    if trial.fixtures.code("count_up")?.format() == Format::HostFunctions {
        return unsupported("a table of functions does not tell their arguments");
    }
    let queue = trial.new_queue(0)?;
    let launch = lacking_an_argument(trial)?.with(fields!(hQueue = queue));
    // SAFETY: the kernel writes nothing.
    let launched = unsafe { trial.call(launch) };
    trial.go_on(trial.expect_refusal(
        launched,
        &[Code::INVALID_KERNEL_ARGS],
        "an argument has not been given",
    ))?;
    Ok(trial.finish(queue)?)
}

fn finalized_twice(trial: &Trial) -> Result {
    let (buffer, code) = (trial.new_command_buffer(false)?, Code::INVALID_OPERATION);
    trial.finalize(buffer)?;
    if !trial.is_listed(&trial.latest_function(), code) {
        return unsupported("the release does not say what a second call does");
    }
    trial.expect_refusal(trial.finalize(buffer), &[code], "the command buffer is finalized already")
}

fn unfinalized_update(trial: &Trial) -> Result {
    let (buffer, kernel) = (trial.new_command_buffer(true)?, trial.kernel_named("empty")?);
    let append = trial.append_call(kernel, Range::one_group([1; 3]), &[])?;
    // SAFETY: the kernel touches nothing, and the update changes nothing.
    let updated = unsafe {
        let command = trial.append_updatable(buffer, append)?.handle(1)?;
        trial.update_launches(buffer, vec![(command, fields!(newWorkDim = 3))])
    };
    trial.expect_refusal(updated, &[Code::INVALID_OPERATION], "the command buffer is not finalized")
}
