use super::*;

/// Each sequence of a test that `fails`, shrunk, in words.
fn shrunk(name: &str, fails: impl Fn(&Sequence) -> bool) -> Vec<String> {
    let failing = (0..4).flat_map(|seed| test(name).sequences(seed)).filter(&fails);
    let checked = |sequence: &Sequence| {
        assert_eq!(schedule(sequence).err(), None, "{sequence}");
        Some(fails(sequence))
    };
    let mut all: Vec<_> = failing.map(|sequence| shrink(sequence, checked).to_string()).collect();
    all.sort();
    all.dedup();
    all
}

#[test]
fn a_fault_of_alignment_ends_in_one_least_command() {
    let is_ragged = |fill: &Command| fill.region[0] > 4 && fill.to.unwrap().origin[0] % 2 == 1;
    assert_eq!(
        shrunk("sub_buffer_fill", |sequence| sequence.commands.iter().any(is_ragged)),
        ["m0 is a buffer of 70 bytes\n1. urEnqueueMemBufferFill: q0, 5 bytes at m0[1], 1-byte \
            pattern"]
    );
}

#[test]
fn a_threshold_is_found() {
    let fails = |sequence: &Sequence| sequence.commands.iter().any(|write| write.region[0] > 4096);
    for text in shrunk("buffer_write", fails) {
        assert!(
            text.ends_with("\n1. urEnqueueMemBufferWrite: q0, 4097 bytes from m0[0] to m1[0]"),
            "{text}"
        );
    }
}

#[test]
fn a_barrier_that_keeps_one_event_is_shown_in_four_commands() {
    let fails = |sequence: &Sequence| {
        let mut faulty = sequence.clone();
        let barriers =
            faulty.commands.iter_mut().filter(|command| command.operation == Operation::Barrier);
        barriers.for_each(|barrier| barrier.waits.truncate(1));
        schedule(&faulty).is_err()
    };
    let all = shrunk("barrier_with_list", fails);
    assert!(!all.is_empty() && all.iter().all(|text| text.lines().count() == 1 + 4), "{all:#?}");
}

#[test]
fn the_search_stops_when_it_is_told_to() {
    let sequence = test("queues_in_threads").sequences(0).next().unwrap();
    let mut asked = 0;
    let kept = shrink(sequence.clone(), |_| {
        asked += 1;
        None
    });
    assert_eq!((kept, asked), (sequence, 1));
}
