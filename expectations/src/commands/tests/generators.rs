use super::*;
use std::collections::HashSet;
use std::hash::Hash;

#[test]
fn every_sequence_is_valid_and_small() {
    for test in tests() {
        for sequence in (0..12).flat_map(|seed| test.sequences(seed)) {
            assert_eq!(schedule(&sequence).err(), None, "{}: {sequence}", test.name);
            let bytes: usize =
                (0..sequence.memories.len()).map(|memory| sequence.size(memory)).sum();
            let most = if test.family == crate::family::WORKLOADS { 200 << 20 } else { 4 << 20 };
            assert!(bytes < most, "{}: {sequence}", test.name);
        }
    }
}

#[test]
fn a_seed_changes_only_what_follows_the_edge_cases() {
    let [one, again, other] =
        [1, 1, 2].map(|seed| Vec::from_iter(test("buffer_copy").sequences(seed)));
    assert_eq!(one, again);
    assert_eq!(one[..16], other[..16]);
    assert!(one[16..].iter().zip(&other[16..]).all(|(one, other)| one.commands != other.commands));
}

/// How many values `aspect` takes over the first commands of a test's edge cases.
fn variety<T: Eq + Hash>(name: &str, aspect: impl Fn(&Sequence, &Command) -> T) -> usize {
    let fixed =
        test(name).sequences(1).zip(test(name).sequences(2)).filter(|(one, other)| one == other);
    fixed
        .map(|(sequence, _)| aspect(&sequence, &sequence.commands[0]))
        .collect::<HashSet<_>>()
        .len()
}

#[test]
fn the_edge_cases_have_each_pattern_alignment_pitch_flag_and_pair_of_ends() {
    for name in tests().iter().map(|test| &test.name).filter(|name| !name.starts_with("command_")) {
        if name.ends_with("_fill") {
            assert_eq!(variety(name, |_, fill| fill.pattern), 8, "{name}");
            let is_ragged =
                |fill: &Command| fill.region[0] > 4 && fill.to.unwrap().origin[0] % 2 == 1;
            assert_eq!(variety(name, |_, fill| is_ragged(fill)), 2, "{name}");
        } else if name.ends_with("_rect") {
            for end in [0, 1] {
                let place = |rect: &Command| [rect.from, rect.to][end].unwrap();
                assert_eq!(
                    variety(name, |_, rect| (place(rect).pitch == 0, place(rect).rows == 0)),
                    4,
                    "{name}"
                );
                assert_eq!(
                    variety(name, |_, rect| place(rect).pitch == 0 && rect.region[1] > 1),
                    2,
                    "{name}"
                );
                assert_eq!(
                    variety(name, |_, rect| place(rect).rows == 0 && rect.region[2] > 1),
                    2,
                    "{name}"
                );
            }
        } else if name.ends_with("_map") {
            assert_eq!(variety(name, |sequence, _| sequence.commands[1].flags), 4, "{name}");
        } else if name.contains("usm_copy")
            && !name.ends_with("_waits")
            && !name.ends_with("_event")
        {
            let ends = |sequence: &Sequence, copy: &Command| {
                Vec::from_iter(copy.places().map(|end| sequence.storage(end)))
            };
            assert_eq!(variety(name, ends), 7, "{name}");
        }
    }
}

/// A test of order can only fail if its sequences would race without what it is about.
#[test]
fn each_sequence_of_a_link_needs_its_link() {
    let has_kernel = |sequence: &Sequence| {
        sequence.commands.iter().any(|command| command.operation == Operation::Kernel)
    };
    for test in tests().iter().filter(|test| test.family == crate::family::ORDERING) {
        for mut sequence in test.sequences(0).filter(|sequence| sequence.mode == Mode::Direct) {
            assert!(has_kernel(&sequence), "{}: {sequence}", test.name);
            sequence.queues.fill(crate::constants::QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
            sequence.commands.retain(|command| command.to.is_some());
            sequence.commands.iter_mut().for_each(|command| command.waits.clear());
            assert_eq!(
                schedule(&sequence).err(),
                Some("two commands race"),
                "{}: {sequence}",
                test.name
            );
        }
    }
}
