use super::*;
use crate::family::WORKLOADS;
use Operation::*;
use rstest::rstest;

/// The first sequence of a test in which `change` finds a command to change, once it has.
fn changed(name: &str, change: fn(&mut Sequence) -> Option<()>) -> Sequence {
    test(name).sequences(0).find_map(|mut it| change(&mut it).map(|()| it)).unwrap()
}

fn position(sequence: &Sequence, operation: Operation) -> Option<usize> {
    sequence.commands.iter().position(|command| command.operation == operation)
}

/// Repeats the first command of kind `operation` at the end.
fn repeat(sequence: &mut Sequence, operation: Operation) -> Option<()> {
    let command = sequence.commands[position(sequence, operation)?].clone();
    sequence.commands.extend([Command::new(DeviceWait), Command { waits: Vec::new(), ..command }]);
    Some(())
}

#[rstest]
#[case::second_free("freed_usm", |it: &mut Sequence| repeat(it, Release), "the memory does not exist")]
#[case::second_release("released_queues", |it: &mut Sequence| repeat(it, ReleaseQueue), "the queue is gone")]
#[case::unfilled("freed_usm", |it: &mut Sequence| {
    let fill = position(it, Allocate)? + 1;
    it.commands[fill].region[0] = 4;
    Some(())
}, "the memory holds nothing yet")]
#[case::no_sync_points("recorded_graphs", |it: &mut Sequence| {
    it.commands.iter_mut().filter(|it| it.is_node()).for_each(|node| node.waits.clear());
    (!it.graphs[0].in_order).then_some(())
}, "two commands of a graph race")]
#[case::device_usm_on_a_peer("across_devices", |it: &mut Sequence| {
    let usm = it.memories.iter_mut().find(|it| matches!(it.storage, Storage::Usm(_)))?;
    usm.storage = Storage::Usm(Usm::Device);
    Some(())
}, "only one device can reach it")]
fn misuse_is_refused(
    #[case] name: &str,
    #[case] change: fn(&mut Sequence) -> Option<()>,
    #[case] why: &str,
) {
    assert_eq!(schedule(&changed(name, change)).err(), Some(why));
}

/// Otherwise it could pass with its theme untried.
#[test]
fn each_sequence_has_the_theme_of_its_test() {
    for test in tests().iter().filter(|test| test.family == WORKLOADS) {
        let mut themed = test.sequences(0).map(|it| test.theme.as_ref().is_none_or(|has| has(&it)));
        assert!(themed.all(|is_themed| is_themed), "{}", test.name);
    }
}

#[test]
fn each_kind_of_enqueued_allocation_has_its_own_type_of_event() {
    let all = test("enqueued_allocations").sequences(0);
    let types = all.map(|it| it.command_type(position(&it, EnqueuedAllocate).unwrap()));
    assert_eq!(std::collections::HashSet::<_>::from_iter(types).len(), 3);
}

#[test]
fn a_fault_that_needs_no_theme_belongs_to_the_plain_test() {
    let (barriers, has_fill) =
        (test("mixed_barriers"), |it: &Sequence| position(it, Fill).is_some());
    let sequence = barriers.sequences(0).find(has_fill).unwrap();
    assert_eq!(barriers.owner_of(&sequence), None);
    let shrunk = shrink(sequence, |simpler| Some(has_fill(simpler)));
    assert_eq!(barriers.owner_of(&shrunk).unwrap().name, "mixed_commands");
}

#[test]
fn a_theme_that_a_fault_does_without_goes_in_a_few_runs() {
    let (reused, mut runs) = (test("reused_sources"), 0);
    let shrunk = shrink(reused.sequences(0).next().unwrap(), |simpler| {
        runs += 1;
        (runs < 8).then(|| position(simpler, Map).is_some())
    });
    assert_eq!(reused.owner_of(&shrunk).unwrap().name, "mixed_maps");
}

#[test]
fn hundreds_of_commands_shrink_to_the_two_that_fail() {
    let fails = |it: &Sequence| {
        let last_fill = it.commands.iter().rposition(|it| it.operation.fills());
        last_fill > it.commands.iter().position(|it| it.from.is_some()).or(Some(usize::MAX))
    };
    let (sequence, mut runs) = (test("long_runs").sequences(0).next().unwrap(), 0);
    assert!(sequence.commands.len() > 300);
    let shrunk = shrink(sequence, |simpler| {
        runs += 1;
        Some(fails(simpler))
    });
    assert_eq!(shrunk.commands.len(), 2, "{shrunk}");
    assert!(runs < 100, "{runs}");
}

#[test]
fn every_byte_of_every_argument_changes_what_a_kernel_writes() {
    let input = [7; 4];
    for signature in 0..launch::SIGNATURES.len() {
        let launch = Launch { signature, ..Launch::default() };
        let bytes = launch.arguments(1, &[1, 2, 3, 4]).concat();
        for at in 0..bytes.len() {
            let mut other = bytes.clone();
            other[at] ^= 0x80;
            assert_ne!(launch::fold(other), launch::fold(bytes.clone()));
        }
        assert_ne!(launch.compute(&input, &[1, 2, 3, 4]), launch.compute(&input, &[5, 6, 7, 8]));
    }
}
