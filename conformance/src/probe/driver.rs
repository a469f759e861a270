//! The calls of the `driver` family.

use super::CallLog;
use super::buffer::observe;
use crate::model::{GetterCall, Reply};
use ur_conform_adapters::guard::Guarded;
use ur_conform_adapters::{DriverTest, Missing, NativeGetter};
use ur_conform_expectations::ResultCode;
use ur_conform_expectations::driver::level_zero::unknown_structure;
use ur_conform_expectations::driver::{Contract, blank};

/// Too many elements are the next multiple of this, so that a count which comes back unchanged
/// is the same finding on a machine with one device and on one with eight.
const ROUND: usize = 16;

/// Makes the calls of `test` with each of `getters`, and gives what each was to write.
pub(crate) fn probe(
    test: &DriverTest,
    getters: Vec<NativeGetter>,
    buffer: &mut Guarded,
    log: &dyn CallLog,
) -> Result<Reply, Missing> {
    let (mut outputs, mut refusal) = (Vec::new(), None);
    for getter in getters {
        match call(test.contract, &getter, buffer, log) {
            Ok(()) => outputs.push(getter.output),
            Err(code) => {
                refusal = Some(format!("{} returned {}", getter.output.call, (test.status)(code)))
            }
        }
    }
    match refusal {
        Some(reason) if outputs.is_empty() => Err(Missing::Unsupported(reason)),
        _ => Ok(Reply::Outputs(outputs)),
    }
}

/// Asks for the size, and then makes the calls that `contract` is about. It logs nothing if the
/// device says that it has no such thing, and gives that status.
fn call(
    contract: Contract,
    getter: &NativeGetter,
    buffer: &mut Guarded,
    log: &dyn CallLog,
) -> Result<(), ResultCode> {
    let (output, stride) = (&getter.output, getter.output.stride);
    let mut unknown = unknown_structure(0);
    let unknown = unknown.as_mut_ptr().expose_provenance();
    let mut ask = |call: GetterCall, size: usize| {
        let next = if call == GetterCall::Chained { unknown } else { 0 };
        let input = blank(&output.members, stride, call.fill(), next).repeat(size / stride.max(1));
        log.calling(call);
        // SAFETY: the adapter outlives the task, and `observe` lends the pointers and the input.
        let mut seen = observe(call, size, &input, buffer, |size, value, size_ret| unsafe {
            getter.call(size, value, size_ret)
        });
        // What is still as we set it was not written by the driver.
        let kept = seen.touched.iter_mut().zip(&input).filter(|(after, before)| *after == *before);
        kept.for_each(|(byte, _)| *byte = call.fill());
        seen
    };
    let mut seen = vec![ask(GetterCall::Size, 0)];
    if let Some(size) = seen[0].size.filter(|size| seen[0].succeeded() && *size <= output.limit) {
        for &call in calls(contract) {
            let room = match (contract, call) {
                (Contract::ZeList, GetterCall::Short) => (size > stride).then(|| size - stride),
                (Contract::ZeList, GetterCall::ReadLarger) => {
                    Some((size + 1).next_multiple_of(ROUND * stride))
                }
                _ => call.room(size, stride),
            };
            // Each short read has a size pointer, so that a fault in doing without one is told once.
            let call = if call == GetterCall::ShortNoSize { GetterCall::Short } else { call };
            seen.extend(room.map(|room| ask(call, room)));
        }
    }
    match seen.iter().take(2).find(|it| getter.refusals.contains(&it.result.0)) {
        Some(refusal) => return Err(refusal.result),
        None => seen.into_iter().for_each(|observation| log.saw(observation)),
    }
    Ok(())
}

fn calls(contract: Contract) -> &'static [GetterCall] {
    use GetterCall::*;
    match contract {
        Contract::ClSizes | Contract::ClArguments => &[],
        Contract::ClReads => &GetterCall::READS,
        Contract::ClShortBuffers => &[Short, ShortNoSize, ZeroSize],
        Contract::ClHandles => &[Read, ReadNoSize],
        Contract::ZeExtension | Contract::ZeChain => &[Read, ReadNoSize],
        Contract::ZeStructure => &[Read, ReadNoSize, Chained],
        Contract::ZeList => &[Read, ReadNoSize, Chained, ZeroSize, ReadLarger, Short],
    }
}
