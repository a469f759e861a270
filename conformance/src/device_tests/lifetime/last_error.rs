//! The message that goes with `ADAPTER_SPECIFIC`.
//!
//! UR names no call that has to give that result. So the test makes those that some adapter answers
//! with it, each on that adapter alone, since another might crash.

use super::kernels::find_variable;
use super::native_handles::borrowed_event;
use super::refusals::lacking_an_argument;
use crate::device_tests::toolkit::*;

const STORAGE: &str = "UR: an adapter stores a message for the calling thread before it returns \
    ADAPTER_SPECIFIC, and urAdapterGetLastError gives it";

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test("last_error_has_a_message", "a call that gives ADAPTER_SPECIFIC leaves a message")
            .uses_kernels()
            .checks_data()
            .run(|trial| {
                // A new thread has no message of an earlier test.
                std::thread::scope(|scope| scope.spawn(|| has_a_message(trial)).join())
                    .expect("a panic ends the worker")
            }),
    ]
}

fn has_a_message(trial: &Trial) -> Result {
    let get = call!(urAdapterGetLastError {
        hAdapter: trial.fixtures.root.adapter,
        ppMessage: OUT,
        pError: OUT
    });
    for provoke in [ask_for_an_unknown_queue, read_past_a_variable, lack_an_argument] {
        let is_checked = trial.scoped(|trial| {
            match provoke(trial) {
                Err(stop) if stop.returned(&[ResultCode::ADAPTER_SPECIFIC]) => {}
                Err(stop @ Stop::Mismatch(_)) if stop.refusal().is_none() => return Err(stop),
                _ => return Ok(false),
            }
            let culprit = trial.latest_function();
            // SAFETY: the adapter is live, and keeps the message, which has a NUL at least.
            let message =
                unsafe { trial.hold(trial.output(get.clone())?, Held::HostMemory(1), None) };
            trial
                .expect_number(&get.function, message, 1, 1..=0xff)
                .changing(|mismatch| mismatch.required = "a message".into())
                .citing(STORAGE)
                .trying(format!("the message is empty after {culprit} gave ADAPTER_SPECIFIC"))
                .map(|()| true)
        })?;
        if is_checked {
            return Ok(());
        }
    }
    untried("no call that the suite can make gives ADAPTER_SPECIFIC")
}

/// CUDA's adapter does not know the queue of an event that came from a native handle.
fn ask_for_an_unknown_queue(trial: &Trial) -> Result {
    if trial.fixtures.root.listed.backend != "ur_cuda" {
        return Ok(());
    }
    let get = call!(urEventGetInfo {
        hEvent: borrowed_event(trial, trial.finished_event(trial.new_queue(0)?)?)?,
        propName: trial.query(EVENT_INFO_COMMAND_QUEUE)?.number,
        propSize: size_of::<usize>(),
        pPropValue: Argument::Output(size_of::<usize>(), 0)
    });
    // SAFETY: the answer has its room.
    Ok(unsafe { trial.call(get) }.map(drop)?)
}

fn read_past_a_variable(trial: &Trial) -> Result {
    if !trial.fixtures.root.listed.backend.starts_with("ur_level_zero") {
        return Ok(());
    }
    trial.require(GLOBAL_VARIABLE_SUPPORT)?;
    let program = trial.fixtures.program_with("increment_counters", "")?;
    let size = find_variable(trial, program, "counters")?.number(0);
    let read = call!(urEnqueueDeviceGlobalVariableRead {
        hQueue: trial.new_queue(0)?,
        hProgram: program,
        name: "counters",
        blockingRead: true,
        count: 4,
        offset: size,
        pDst: trial.host(4)
    });
    // SAFETY: at worst it reads the word after the variable.
    Ok(unsafe { trial.call(read) }.map(drop)?)
}

fn lack_an_argument(trial: &Trial) -> Result {
    // Other adapters would launch the kernel, which `missing_argument_is_refused` reports.
    if trial.fixtures.root.listed.backend != "ur_opencl" {
        return Ok(());
    }
    // SAFETY: the kernel writes nothing.
    Ok(unsafe { trial.complete(trial.new_queue(0)?, lacking_an_argument(trial)?) }.map(drop)?)
}
