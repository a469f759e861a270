//! The errors that only an adapter can give: the header's clauses, in prose, on an object's state
//! and on sizes. What the validation layers answer needs no test.
//!
//! Each misuse is harmless to an adapter that lets it through.

use super::steps::*;
use super::{DeviceTest, Stop, Trial, test};
use crate::device_tests::kernels::WITH_KERNELS;
use ur_conform_adapters::log::{Argument, Call, Data, OUT};
use ur_conform_adapters::ur::kernels::{Format, SPECIALIZATION_ID};
use ur_conform_adapters::ur::{Arg, Range, UrError};
use ur_conform_adapters::{Handle, call, fields};
use ur_conform_expectations::constants::*;
use ur_conform_expectations::{Release, ResultCode as Code, Table};

#[rustfmt::skip]
pub(super) const TESTS: &[DeviceTest] = &[
    test("sub_buffer_beyond_its_parent_is_refused", "a sub-buffer lies within its parent", WITH_BUFFER, beyond_its_parent),
    test("partial_page_is_refused", "physical memory is a whole number of pages", &["context", "physical_memory"], partial_page)
        .asking(&["VIRTUAL_MEMORY_SUPPORT"]),
    test("unprofiled_event_has_no_times", "an event has times only if its queue is profiled", WITH_BUFFER, unprofiled),
    test("unknown_kernel_is_refused", "a program has no kernel of another name", WITH_KERNELS, unknown_kernel),
    test("unknown_function_is_refused", "a program has no function of another name", WITH_KERNELS, unknown_function),
    test("unbuilt_program_has_no_functions", "a function has an address only once its program is built", WITH_KERNELS, unbuilt_function),
    test("unknown_global_variable_is_refused", "a program has no variable of another name", WITH_KERNELS, unknown_variable)
        .asking(&["GLOBAL_VARIABLE_SUPPORT"]),
    test("unknown_constant_is_refused", "a program has no specialization constant of another id", WITH_KERNELS, |trial| {
        constant(trial, SPECIALIZATION_ID + 1, 4, Code::INVALID_SPEC_ID, "the id is not of a specialization constant")
    }).asking(&["PROGRAM_SET_SPECIALIZATION_CONSTANTS"]),
    test("constant_of_another_size_is_refused", "a specialization constant has the size that its module gives it", WITH_KERNELS, |trial| {
        constant(trial, SPECIALIZATION_ID, 8, Code::INVALID_VALUE, "the size is not the constant's")
    }).asking(&["PROGRAM_SET_SPECIALIZATION_CONSTANTS"]),
    test("invalid_il_is_refused", "text is no IL", WITH_KERNELS, |trial| invalid_code(trial, Format::Il, Code::INVALID_BINARY)),
    test("invalid_binary_is_refused", "text is no binary", WITH_KERNELS, |trial| invalid_code(trial, Format::Binary, Code::INVALID_NATIVE_BINARY)),
    test("missing_argument_is_refused", "a kernel is launched only with all its arguments", WITH_KERNELS, missing_argument).checking_results(),
    test("command_buffer_finalizes_once", "a command buffer is finalized only once", &["context", "command_buffer"], finalized_twice)
        .asking(&["COMMAND_BUFFER_SUPPORT_EXP"]),
    test("unfinalized_command_buffer_is_not_updated", "a command buffer is updated only once it is finalized", WITH_KERNELS, unfinalized_update)
        .asking(&["COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP"]),
];

/// Holds the `result` of `function` to `code`, which UR has it return `when` something is so.
fn expect<T>(
    trial: &Trial<'_>,
    function: &str,
    result: Result<T, UrError>,
    code: Code,
    when: &str,
) -> Result<(), Stop> {
    let clause = crate::model::Basis::Clause(format!("UR: {function} returns {code} when {when}"));
    trial.expect_refusal(function, result, &[code]).map_err(|stop| stop.resting_on(clause))
}

/// Makes `call`, which makes no object, and holds it to `code`.
///
/// # Safety
///
/// The arguments are valid, but for what is to be refused.
unsafe fn refuses(trial: &Trial<'_>, call: Call, code: Code, when: &str) -> Result<(), Stop> {
    let function = call.function.clone();
    let latest = Table::builtin(Release::LATEST);
    let documented = latest.function(&function).map(|function| &function.results);
    // SAFETY: the caller's promise.
    match unsafe { trial.call(call) } {
        Err(fault @ UrError::Returned(_, code @ Code::UNSUPPORTED_FEATURE))
            if documented.is_some_and(|all| all.contains(&code)) =>
        {
            Err(optional(fault))
        }
        result => expect(trial, &function, result, code, when),
    }
}

fn beyond_its_parent(trial: &Trial<'_>) -> Result<(), Stop> {
    // The host's memory goes on past the buffer, so the region stays within a real allocation.
    let create = call!(urMemBufferCreate {
        hContext: trial.shared_context()?,
        flags: MEM_FLAG_READ_WRITE | MEM_FLAG_USE_HOST_POINTER,
        size: SIZE,
        pProperties: fields! { pHost: trial.host(2 * SIZE) },
        phBuffer: OUT
    });
    trial.keep_host_memory();
    // SAFETY: the host's memory outlives the buffer.
    let part = trial.sub_buffer(unsafe { trial.make(create, "urMemRelease") }?, 0, SIZE + 1);
    expect(
        trial,
        "urMemBufferPartition",
        part,
        Code::INVALID_BUFFER_SIZE,
        "the region ends beyond the buffer",
    )
}

fn partial_page(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.claimed()?;
    let page = trial.page(context)?;
    if page == 1 {
        return Err(Stop::unsupported("every size is a multiple of the device's granularity"));
    }
    let memory = trial.physical_memory(context, page + page / 2);
    expect(
        trial,
        "urPhysicalMemCreate",
        memory,
        Code::INVALID_SIZE,
        "the size is no multiple of the least granularity",
    )
}

fn unprofiled(trial: &Trial<'_>) -> Result<(), Stop> {
    let context = trial.shared_context()?;
    let event =
        trial.write(trial.queue(context, 0)?, trial.buffer(context, SIZE)?, &Data::noise(1, 64))?;
    let query = trial.session.table.find("PROFILING_INFO_COMMAND_END");
    let query =
        query.ok_or_else(|| Stop::unsupported("the release has no PROFILING_INFO_COMMAND_END"))?;
    let get = call!(urEventGetProfilingInfo {
        hEvent: event,
        propName: query.number,
        propSize: 8,
        pPropValue: Argument::Output(8, 0)
    });
    // SAFETY: the answer has its room.
    match unsafe { trial.call(get) } {
        Err(fault @ UrError::Returned(_, Code::UNSUPPORTED_ENUMERATION)) => {
            Err(Stop::unsupported(fault.to_string()))
        }
        time => expect(
            trial,
            "urEventGetProfilingInfo",
            time,
            Code::PROFILING_INFO_NOT_AVAILABLE,
            "the event's queue lacks PROFILING_ENABLE",
        ),
    }
}

const UNKNOWN: &str = "no_such_name";

fn unknown_kernel(trial: &Trial<'_>) -> Result<(), Stop> {
    let kernel = trial.kernel(trial.fixtures.program_with("empty", "")?, UNKNOWN);
    expect(
        trial,
        "urKernelCreate",
        kernel,
        Code::INVALID_KERNEL_NAME,
        "the program has no such kernel",
    )
}

fn function(trial: &Trial<'_>, program: Handle, name: &str) -> Call {
    call!(urProgramGetFunctionPointer {
        hDevice: trial.device(),
        hProgram: program,
        pFunctionName: name,
        ppFunctionPointer: OUT
    })
}

fn unknown_function(trial: &Trial<'_>) -> Result<(), Stop> {
    let get = function(trial, trial.fixtures.program_with("empty", "")?, UNKNOWN);
    // SAFETY: the program is built for the device.
    unsafe { refuses(trial, get, Code::INVALID_KERNEL_NAME, "the program has no such function") }
}

fn unbuilt_function(trial: &Trial<'_>) -> Result<(), Stop> {
    let get = function(trial, unbuilt(trial, SMALLEST)?, SMALLEST);
    // SAFETY: the program is of the device.
    unsafe { refuses(trial, get, Code::INVALID_PROGRAM_EXECUTABLE, "the program is not built") }
}

fn unknown_variable(trial: &Trial<'_>) -> Result<(), Stop> {
    trial.claimed()?;
    let get = call!(urProgramGetGlobalVariablePointer {
        hDevice: trial.device(),
        hProgram: trial.fixtures.program_with("empty", "")?,
        pGlobalVariableName: UNKNOWN,
        pGlobalVariableSizeRet: OUT,
        ppGlobalVariablePointerRet: OUT
    });
    // SAFETY: the program is built for the device.
    unsafe { refuses(trial, get, Code::INVALID_VALUE, "the program has no such variable") }
}

fn constant(trial: &Trial<'_>, id: u32, size: usize, code: Code, when: &str) -> Result<(), Stop> {
    trial.claimed()?;
    if trial.fixtures.code(SMALLEST)?.format() != Format::Il {
        return Err(Stop::unsupported("only a program of IL has specialization constants"));
    }
    let constant = fields! { id, size, pValue: trial.host(size) };
    let set = call!(urProgramSetSpecializationConstants {
        hProgram: unbuilt(trial, SMALLEST)?,
        count: 1,
        pSpecConstants: constant
    });
    // SAFETY: the list is of one constant, whose value has the size that is stated.
    let result = unsafe { trial.call(set) };
    expect(trial, "urProgramSetSpecializationConstants", result, code, when)
}

/// An adapter need not look at the code until it is built.
fn invalid_code(trial: &Trial<'_>, format: Format, code: Code) -> Result<(), Stop> {
    let context = trial.shared_context()?;
    match trial.fixtures.code(SMALLEST)?.format() {
        Format::HostFunctions => {
            return Err(Stop::unsupported("the adapter cannot check a table of functions"));
        }
        Format::Binary if format == Format::Il => {
            return Err(Stop::unsupported("the device is given no IL"));
        }
        _ => {}
    }
    let function =
        if format == Format::Il { "urProgramCreateWithIL" } else { "urProgramCreateWithBinary" };
    match program_of_text(trial, context, format) {
        Ok(program) => expect(
            trial,
            "urProgramBuild",
            trial.build(context, program, ""),
            Code::PROGRAM_BUILD_FAILURE,
            "the program cannot be built",
        ),
        refused => expect(trial, function, refused, code, "it finds that the code is not valid"),
    }
}

fn missing_argument(trial: &Trial<'_>) -> Result<(), Stop> {
    if trial.fixtures.code("count_up")?.format() == Format::HostFunctions {
        return Err(Stop::unsupported("a table of functions does not tell their arguments"));
    }
    let context = trial.shared_context()?;
    let (queue, kernel) = (
        trial.queue(context, 0)?,
        trial.kernel(trial.fixtures.program_with("count_up", "")?, "count_up")?,
    );
    let args = [Arg::Buffer(trial.buffer(context, SIZE)?), 0_u32.into(), 0_u32.into()];
    let launch = trial.launch_call(kernel, Range::items(1), &args)?.with("hQueue", queue);
    // SAFETY: the count is 0, so the kernel writes nothing, whatever it takes for its last argument.
    let refused = unsafe {
        refuses(trial, launch, Code::INVALID_KERNEL_ARGS, "an argument has not been given")
    };
    refused.and(trial.finish(queue).map_err(Stop::from))
}

fn finalized_twice(trial: &Trial<'_>) -> Result<(), Stop> {
    let buffer = trial.command_buffer(trial.claimed()?, false)?;
    trial.finalize(buffer)?;
    let function = "urCommandBufferFinalizeExp";
    if !trial
        .session
        .table
        .function(function)
        .is_some_and(|own| own.results.contains(&Code::INVALID_OPERATION))
    {
        return Err(Stop::unsupported("the release does not say what a second call does"));
    }
    expect(
        trial,
        function,
        trial.finalize(buffer),
        Code::INVALID_OPERATION,
        "the command buffer is finalized already",
    )
}

fn unfinalized_update(trial: &Trial<'_>) -> Result<(), Stop> {
    let (buffer, kernel) =
        (trial.command_buffer(trial.claimed()?, true)?, trial.kernel_named("empty")?);
    let command = trial.append_updatable(buffer, kernel, Range::one_group([1; 3]))?;
    // SAFETY: the update changes nothing.
    let updated = unsafe { trial.update_launch(buffer, command, fields! { newWorkDim: 3 }) };
    expect(
        trial,
        "urCommandBufferUpdateKernelLaunchExp",
        updated,
        Code::INVALID_OPERATION,
        "the command buffer is not finalized",
    )
}
