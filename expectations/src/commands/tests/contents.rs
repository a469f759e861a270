use super::*;
use rstest::rstest;

/// Memory 0 counts from 0, memory 1 from 100 and memory 2 from 200.
fn after(sequence: &Sequence) -> Contents<'_> {
    assert_eq!(schedule(sequence).err(), None);
    let mut contents = Contents::new(sequence, |memory, size| {
        (0..size).map(|at| (memory * 100 + at) as u8).collect()
    });
    sequence.commands.iter().for_each(|command| contents.apply(command, &[77, 88]));
    contents
}

fn fill() -> Sequence {
    let fill =
        Command { to: at(0, 2), region: [4, 1, 1], pattern: 2, ..Command::new(Operation::Fill) };
    sequence(&[0], vec![fill])
}

#[test]
fn a_fill_repeats_its_pattern_and_leaves_the_rest() {
    assert_eq!(after(&fill()).bytes(0), [0, 1, 77, 88, 77, 88, 6, 7]);
}

#[test]
fn a_sub_buffer_counts_from_its_origin_in_the_parent() {
    let mut sequence = fill();
    sequence.memories[0].storage = Storage::SubBuffer(3);
    assert_eq!(after(&sequence).bytes(0)[..11], [0, 1, 2, 3, 4, 77, 88, 77, 88, 9, 10]);
}

#[test]
fn a_2d_fill_leaves_the_padding() {
    let to = Some(Place { pitch: 4, ..Place::default() });
    let fill = Command { to, region: [2, 2, 1], pattern: 2, ..Command::new(Operation::UsmFill2d) };
    let mut sequence = sequence(&[0], vec![fill]);
    sequence.memories[0].storage = Storage::Usm(Usm::Device);
    assert_eq!(after(&sequence).bytes(0), [77, 88, 2, 3, 77, 88, 6, 7, 8, 9]);
}

#[rstest]
#[case::packed([0, 0, 0], 0, 0, [0, 1, 2, 3, 4, 5, 6, 7])]
#[case::row_pitch([1, 0, 0], 3, 0, [1, 2, 4, 5, 7, 8, 10, 11])]
#[case::slice_pitch([0, 1, 0], 0, 3, [2, 3, 4, 5, 8, 9, 10, 11])]
#[case::both([1, 1, 1], 4, 3, [17, 18, 21, 22, 29, 30, 33, 34])]
fn a_rectangle_follows_its_origin_and_pitches(
    #[case] origin: [usize; 3],
    #[case] pitch: usize,
    #[case] rows: usize,
    #[case] read: [u8; 8],
) {
    let from = Some(Place { memory: 0, origin, pitch, rows });
    let command =
        Command { from, to: at(2, 0), region: [2; 3], ..Command::new(Operation::ReadRect) };
    assert_eq!(after(&sequence(&[0], vec![command])).bytes(2), [&read[..], &[208, 209]].concat());
}

#[test]
fn an_images_rows_are_as_wide_as_the_image() {
    let from = Some(Place { origin: [4, 1, 0], ..Place::default() });
    let read =
        Command { from, to: at(2, 0), region: [4, 2, 1], ..Command::new(Operation::ImageRead) };
    let mut sequence = sequence(&[0], vec![read]);
    sequence.memories[0].storage = Storage::Image { dimensions: 2, pixel: 4, flags: 0 };
    assert_eq!(sequence.extent(0), [16, 5, 1]);
    assert_eq!(after(&sequence).bytes(2)[..8], [20, 21, 22, 23, 36, 37, 38, 39]);
}

#[rstest]
#[case::right([0, 1, 77, 88, 77, 88, 6, 7], None)]
#[case::short([0, 1, 77, 88, 4, 5, 6, 7], Some(Difference { at: 4, count: 2, outside: false }))]
#[case::shifted([0, 1, 2, 88, 77, 88, 77, 7], Some(Difference { at: 6, count: 2, outside: true }))]
fn a_difference_tells_a_wrong_byte_from_an_overrun(
    #[case] seen: [u8; 8],
    #[case] difference: Option<Difference>,
) {
    assert_eq!(after(&fill()).compare(0, 0, &seen), difference);
}
