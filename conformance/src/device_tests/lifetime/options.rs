//! Memory and queues that are made with each option of their descriptions work as any other.

use super::SIZE;
use crate::device_tests::toolkit::*;
use ur_conform_expectations::Constant;

/// UR does not say which of these a device has.
const PLACED: &str = "it is asked to lie in the first partition or channel";

pub(super) fn tests() -> Vec<DeviceTest> {
    let test = |name, statement| test(name, statement).uses(WITH_BUFFER).checks_data();
    vec![
        test("usm_takes_each_hint", "USM that is allocated with any advice keeps its data")
            .reads(USM_KINDS)
            .run(hints),
        test("usm_takes_each_flag", "USM with any flag of the host or the device keeps its data")
            .reads(USM_KINDS)
            .run(flags),
        test("buffer_takes_each_property", "a buffer with any property keeps its data")
            .run(buffers),
        test(
            "queue_takes_each_index",
            "a queue with no properties runs commands, as does one with any index below \
             MAX_COMPUTE_QUEUE_INDICES",
        )
        .reads(&[MAX_COMPUTE_QUEUE_INDICES])
        .run(queues),
    ]
}

/// Holds USM of `kind` with `desc` to keeping what the host stores in it, and what a copy does if
/// it `is_writable`. A copy may be device code.
fn keeps(trial: &Trial, kind: Usm, desc: Struct, is_writable: bool) -> Result {
    trial.scoped(|trial| {
        let (context, queue) = (trial.shared_context()?, trial.default_queue()?);
        let start = trial.usm_with(context, kind, SIZE, Handle::NULL, Some(desc))?;
        let (memory, data) = (Location::Address(start), Data::noise(1, SIZE));
        if kind != Usm::Device {
            trial.store(start, &data);
            trial.expect_contents(kind.function(), queue, memory, &data)?;
        }
        if is_writable { trial.expect_to_keep(queue, memory, SIZE) } else { Ok(()) }
    })
}

fn hints(trial: &Trial) -> Result {
    trial.any_usm()?;
    trial.each(trial.usm_kinds()?, |kind| {
        trial.each(trial.constants("ur_usm_advice_flags_t"), |hint| {
            keeps(trial, kind, fields!(hints = hint.value), true).trying(hint.name)
        })
    })
}

fn flags(trial: &Trial) -> Result {
    trial.any_usm()?;
    trial.each(trial.usm_kinds()?, |kind| {
        let of = |ty, other| if kind == other { Vec::new() } else { trial.constants(ty) };
        let keeps = |flag: Constant, next: Struct| {
            let is_writable = flag.name != "DEVICE_READ_ONLY";
            let kept = keeps(trial, kind, fields!(pNext = next), is_writable);
            match flag.name == "INITIAL_PLACEMENT" && kind != Usm::Shared {
                true => may_be_refused(kept, "it has a flag that is meant for shared USM"),
                false => kept.trying(flag.symbol),
            }
        };
        trial.each(of("ur_usm_host_mem_flags_t", Usm::Device), |flag| {
            let next = fields!(ur_usm_host_desc_t { flags: flag.value });
            keeps(flag, next)
        })?;
        trial.each(of("ur_usm_device_mem_flags_t", Usm::Host), |flag| {
            let next = fields!(ur_usm_device_desc_t { flags: flag.value });
            // Shared USM has a chain of two, whose flag is in the second.
            let chain = fields!(ur_usm_host_desc_t { pNext: next.clone() });
            keeps(flag, if kind == Usm::Shared { chain } else { next })
        })?;
        let located = fields!(pNext = fields!(ur_usm_alloc_location_desc_t { location: 0 }));
        may_be_refused(self::keeps(trial, kind, located, true), PLACED)
    })
}

fn buffers(trial: &Trial) -> Result {
    let keeps = |next: Option<Struct>| {
        let create = call!(urMemBufferCreate {
            hContext: trial.shared_context()?,
            flags: MEM_FLAG_READ_WRITE,
            size: SIZE,
            pProperties: fields!(pNext = next),
            phBuffer: OUT
        });
        // SAFETY: it has no host memory.
        trial.expect_to_keep(trial.default_queue()?, unsafe { trial.make(create) }?, SIZE)
    };
    trial.go_on(keeps(None))?;
    let places = [
        fields!(ur_buffer_channel_properties_t { channel: 1 }),
        fields!(ur_buffer_alloc_location_properties_t { location: 0 }),
    ];
    trial.each(places, |next| may_be_refused(keeps(Some(next)), PLACED))
}

/// `result`, where a refusal is only doubtful for the reason `why`.
fn may_be_refused(result: Result, why: &str) -> Result {
    match result {
        Err(stop) if stop.refusal().is_some() => Err(stop).doubtful().trying(why),
        other => other.trying(why),
    }
}

fn queues(trial: &Trial) -> Result {
    // The query's type is signed, and no device has so many engines.
    let count = trial.flags(MAX_COMPUTE_QUEUE_INDICES)?.min(16);
    trial.each([None].into_iter().chain((0..count).map(Some)), |index| {
        let indexed = |index| fields!(ur_queue_index_properties_t { computeIndex: index });
        let create = call!(urQueueCreate {
            hContext: trial.shared_context()?,
            hDevice: trial.device(),
            pProperties: index.map(|index| fields!(pNext = indexed(index))),
            phQueue: OUT
        });
        let works = trial.scoped(|trial| {
            // SAFETY: the context is of the device.
            trial.expect_to_keep(unsafe { trial.make(create) }?, trial.new_buffer(SIZE)?, SIZE)
        });
        works.trying(index.map_or("it has no properties".into(), |it| format!("index {it}")))
    })
}
