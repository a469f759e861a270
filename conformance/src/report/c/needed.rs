//! Which of the steps that made a device's shared objects one test rests on.

use std::ops::Range;
use ur_conform_adapters::Handle;
use ur_conform_adapters::log::{Argument, Call, Expectation, Step};

/// The parameters for the objects that nearly every call has, and that it does not change.
const SURROUNDINGS: [&str; 4] = ["hContext", "hQueue", "hDevice", "phDevices"];

/// One call with its return, or one act of the host.
struct Unit<'a> {
    steps: &'a [Step],
    /// The objects and the memory that it makes.
    made: Vec<Range<usize>>,
    /// Those that it is given.
    used: Vec<usize>,
    /// Those among them that it may change.
    changed: Vec<usize>,
    /// Whether it allocates USM.
    allocates: bool,
}

/// Those of the `shared` steps that make or change something that the steps of a test use.
pub(super) fn needed<'a>(shared: &[Step], own: impl IntoIterator<Item = &'a Step>) -> Vec<Step> {
    let is_joined = |one: &Step, next: &Step| {
        matches!(one, Step::Unreproducible(_)) || matches!(next, Step::Return(..))
    };
    let units = Vec::from_iter(shared.chunk_by(is_joined).map(Unit::of));
    let maker = |address: &usize| {
        let exact = units.iter().rposition(|it| it.made.iter().any(|made| made.start == *address));
        exact.or_else(|| {
            units.iter().rposition(|it| it.made.iter().any(|made| made.contains(address)))
        })
    };
    let mut is_kept = vec![false; units.len()];
    let mut wanted = Vec::from_iter(own.into_iter().flat_map(addresses));
    while let Some(address) = wanted.pop() {
        let Some(made_by) = maker(&address) else { continue };
        for (position, unit) in units.iter().enumerate() {
            let changes_it = unit.changed.iter().any(|changed| maker(changed) == Some(made_by));
            // Where an allocation lies depends on those before it, which may share its slab.
            let is_neighbour = position < made_by && unit.allocates && units[made_by].allocates;
            if (position == made_by || changes_it || is_neighbour)
                && !std::mem::replace(&mut is_kept[position], true)
            {
                wanted.extend(&unit.used);
            }
        }
    }
    let kept = units.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
    kept.flat_map(|(unit, _)| unit.steps).cloned().collect()
}

impl<'a> Unit<'a> {
    fn of(steps: &'a [Step]) -> Self {
        let used = Vec::from_iter(steps.iter().flat_map(addresses));
        let (made, changed) = match steps {
            [.., Step::Call(call), Step::Return(_, _, outputs)] => {
                let made = made_by(call, outputs);
                // A call that makes an object leaves the others as they are, unless it is a command.
                let changes = made.is_empty() || call.function.starts_with("urEnqueue");
                (made, if changes { operands(call) } else { Vec::new() })
            }
            [.., Step::Allocate(Handle(start), size)] => {
                (Vec::from_iter(Some(*start..start + size)), Vec::new())
            }
            _ => (Vec::new(), used.clone()),
        };
        let allocates =
            matches!(steps, [.., Step::Call(call), _] if call.function.ends_with("Alloc"));
        Self { steps, made, used, changed, allocates }
    }
}

fn made_by(call: &Call, outputs: &[Vec<u8>]) -> Vec<Range<usize>> {
    let size = match call.argument(usize::MAX, "size") {
        Argument::Number(size) => *size as usize,
        _ => 0,
    };
    let words = outputs.iter().flat_map(|bytes| bytes.as_chunks().0);
    let starts = words.map(|word| usize::from_ne_bytes(*word)).filter(|start| *start != 0);
    starts.map(|start| start..start.saturating_add(size)).collect()
}

/// What `call` acts on: its surroundings, only if it is given nothing else.
fn operands(call: &Call) -> Vec<usize> {
    let of = |surroundings: bool| {
        let arguments = call.arguments.iter();
        let chosen = arguments.filter(|(name, _)| SURROUNDINGS.contains(&&**name) == surroundings);
        Vec::from_iter(chosen.flat_map(|(_, value)| within(value)))
    };
    Some(of(false)).filter(|all| !all.is_empty()).unwrap_or_else(|| of(true))
}

/// Each object and each place in memory that `step` names.
fn addresses(step: &Step) -> Vec<usize> {
    match step {
        Step::Call(call) => call.arguments.iter().flat_map(|(_, value)| within(value)).collect(),
        Step::Query(query) => {
            let others = query.objects.iter().map(|(_, object)| *object).chain(query.input);
            query.target.0.into_iter().chain(others.map(|handle| handle.0)).collect()
        }
        Step::Store(start, _)
        | Step::Expect(Expectation::Memory(start, _) | Expectation::Number(start, ..), _) => {
            vec![start.0]
        }
        _ => Vec::new(),
    }
}

fn within(value: &Argument) -> Vec<usize> {
    match value {
        Argument::Handle(Handle(address @ 1..)) => vec![*address],
        Argument::List(items) => items.iter().flat_map(within).collect(),
        Argument::Struct(it) => it.members.iter().flat_map(|(_, value)| within(value)).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;
    use ur_conform_adapters::call;
    use ur_conform_expectations::ResultCode;

    const CONTEXT: Handle = Handle(0x100);
    const PROGRAM: Handle = Handle(0x200);
    const KERNEL: Handle = Handle(0x300);
    const MEMORY: Handle = Handle(0x400);
    const LATER: Handle = Handle(0x500);

    fn made(call: Call, object: Option<Handle>) -> Vec<Step> {
        let outputs = Vec::from_iter(object.map(|object| object.0.to_ne_bytes().into()));
        let ending = Step::Return(call.function.clone(), ResultCode::SUCCESS, outputs);
        vec![Step::Call(call), ending]
    }

    #[rstest]
    #[case::context(CONTEXT, "urContextCreate")]
    #[case::inside_memory(Handle(MEMORY.0 + 8), "urContextCreate urUSMHostAlloc")]
    #[case::later_memory(LATER, "urContextCreate urUSMHostAlloc urUSMDeviceAlloc")]
    #[case::program(PROGRAM, "urContextCreate declined urProgramCreateWithBinary urProgramBuild")]
    #[case::kernel(
        KERNEL,
        "urContextCreate declined urProgramCreateWithBinary urProgramBuild urKernelCreate"
    )]
    fn only_what_an_object_rests_on_is_kept(#[case] used: Handle, #[case] expected: &str) {
        let shared = [
            made(call!(urContextCreate {}), Some(CONTEXT)),
            vec![Step::Unreproducible("declined".into())],
            made(call!(urProgramCreateWithBinary { hContext: CONTEXT }), Some(PROGRAM)),
            made(call!(urProgramBuild { hContext: CONTEXT, hProgram: PROGRAM }), None),
            made(call!(urKernelCreate { hProgram: PROGRAM }), Some(KERNEL)),
            made(call!(urUSMHostAlloc { hContext: CONTEXT, size: 64 }), Some(MEMORY)),
            made(call!(urUSMDeviceAlloc { hContext: CONTEXT, size: 64 }), Some(LATER)),
        ];
        let kept = needed(&shared.concat(), [&Step::Call(Call::on("urUse", used))]);
        let names = kept.iter().filter_map(|step| match step {
            Step::Call(Call { function: name, .. }) | Step::Unreproducible(name) => Some(&**name),
            _ => None,
        });
        assert_eq!(Vec::from_iter(names).join(" "), expected);
    }
}
