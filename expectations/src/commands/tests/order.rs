use super::*;
use crate::constants::QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE as ANY_ORDER;
use Operation::*;
use rstest::rstest;

/// A command on `queue` that waits for `waits`. A fill and a map are of buffer 0, and a read and
/// a copy are from it.
fn on(queue: usize, operation: Operation, waits: &[usize]) -> Command {
    let (from, to) = match operation {
        Fill | Map | Unmap => (None, at(0, 0)),
        Copy => (at(0, 0), at(1, 0)),
        Read => (at(0, 0), at(2, 0)),
        Write => (at(2, 0), at(0, 0)),
        _ => (None, None),
    };
    Command { queue, from, to, waits: waits.into(), ..Command::new(operation) }
}

fn blocking(command: Command) -> Command {
    Command { blocking: true, ..command }
}

/// Queue 0 is out of order, and queues 1 and 2 are in order.
fn scheduled(commands: &[Command]) -> Result<Vec<Settled>, &'static str> {
    schedule(&sequence(&[ANY_ORDER, 0, 0], commands.into()))
}

#[rstest]
#[case::in_order(&[on(1, Fill, &[]), on(1, Copy, &[])])]
#[case::wait_list(&[on(0, Fill, &[]), on(1, Copy, &[0])])]
#[case::two_readers(&[on(0, Read, &[]), on(0, Copy, &[])])]
#[case::barrier(&[on(0, Fill, &[]), on(0, Barrier, &[]), on(0, Copy, &[])])]
#[case::listed_barrier(&[on(1, Fill, &[]), on(0, Barrier, &[0]), on(0, Copy, &[])])]
#[case::marker(&[on(0, Fill, &[]), on(0, Marker, &[]), on(1, Copy, &[1])])]
#[case::finish(&[on(0, Fill, &[]), on(0, Finish, &[]), on(1, Copy, &[])])]
#[case::wait(&[on(1, Fill, &[]), on(1, Marker, &[]), on(0, Wait, &[1]), on(2, Copy, &[])])]
#[case::blocking_read(&[blocking(on(0, Read, &[])), on(1, Fill, &[])])]
#[case::mapping(&[blocking(on(0, Map, &[])), on(0, Unmap, &[]), on(0, Copy, &[1])])]
fn what_the_specification_orders_is_accepted(#[case] commands: &[Command]) {
    assert_eq!(scheduled(commands).err(), None);
}

#[rstest]
#[case::out_of_order(&[on(0, Fill, &[]), on(0, Copy, &[])])]
#[case::write_after_read(&[on(0, Copy, &[]), on(0, Fill, &[])])]
#[case::two_queues(&[on(1, Fill, &[]), on(2, Copy, &[])])]
#[case::a_marker_holds_nothing_up(&[on(0, Fill, &[]), on(0, Marker, &[]), on(0, Copy, &[])])]
#[case::a_list_replaces_the_queue(&[on(0, Fill, &[]), on(1, Marker, &[]), on(0, Barrier, &[1]), on(0, Copy, &[])])]
#[case::barrier_elsewhere(&[on(0, Fill, &[]), on(1, Barrier, &[]), on(1, Copy, &[])])]
#[case::finish_elsewhere(&[on(0, Fill, &[]), on(1, Finish, &[]), on(1, Copy, &[])])]
#[case::a_wait_is_on_no_queue(&[on(1, Fill, &[]), on(2, Marker, &[]), on(1, Wait, &[1]), on(2, Copy, &[])])]
#[case::blocking_write(&[blocking(on(1, Write, &[])), on(2, Copy, &[])])]
#[case::through_the_hosts_memory(&[on(1, Read, &[]), on(1, Write, &[])])]
fn an_open_result_is_refused(#[case] commands: &[Command]) {
    assert_eq!(scheduled(commands).err(), Some("two commands race"));
}

#[rstest]
#[case(&[on(1, Map, &[]), on(1, Unmap, &[])], "the host has not seen the mapping")]
#[case(&[blocking(on(1, Map, &[]))], "a buffer is left mapped")]
#[case(&[blocking(on(1, Map, &[])), on(1, Copy, &[])], "the buffer is mapped")]
#[case(&[on(1, Unmap, &[])], "nothing is mapped")]
#[case(&[on(1, Fill, &[0])], "it waits for a later command")]
#[case(&[Command { pattern: 2, region: [3, 1, 1], ..on(1, Fill, &[]) }], "the pattern does not fit")]
#[case(&[Command { pattern: 2, region: [2, 1, 1], to: at(0, 1), ..on(1, Fill, &[]) }], "a buffer's fill is unaligned")]
#[case(&[Command { region: [2, 1, 1], to: at(0, 1), ..on(1, Copy, &[]) }], "the source may overlap the destination")]
#[case(&[Command { to: at(2, 0), ..on(1, Copy, &[]) }], "wrong kind of memory")]
fn misuse_is_refused(#[case] commands: &[Command], #[case] why: &str) {
    assert_eq!(scheduled(commands).err(), Some(why));
}

#[test]
fn the_host_looks_as_soon_as_it_may_and_no_sooner() {
    let commands = [on(0, Read, &[]), on(1, Marker, &[]), on(0, Wait, &[1]), on(0, Wait, &[0, 1])];
    let settled = scheduled(&commands).unwrap();
    assert_eq!(settled[..3], vec![Settled::default(); 3]);
    assert_eq!(settled[3], Settled { maps: vec![], memories: vec![2], events: vec![0, 1] });
}
