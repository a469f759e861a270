//! What the reader makes of a header, and of files that are no sound header.

use crate::synthetic::header;
use crate::{SAMPLE, parse, refusal};
use rstest::rstest;
use std::path::Path;
use ur_conform_expectations::Table;

#[test]
fn the_sample_gives_its_queries_and_functions() {
    let table = parse(SAMPLE).unwrap();
    let rows = table.queries.iter().map(|q| {
        let marks =
            [(q.optional, " optional"), (q.deprecated, " deprecated"), (q.experimental, " exp")];
        let marks = String::from_iter(marks.iter().filter(|mark| mark.0).map(|mark| mark.1));
        format!("{:#x} {} {} {:?} {}{marks}", q.number, q.name, q.ty.name, q.ty.size(), q.family)
    });
    let expected = [
        "0x1 VENDOR_ID uint32_t Some(4) identity",
        "0x1d IMAGE_SUPPORT ur_bool_t Some(1) image",
        "0x42 NAME char[] None identity",
        "0x68 BFLOAT16 ur_bool_t Some(1) float deprecated",
        "0xa000 ACME_FAN_KINDS ur_cooling_flags_t Some(4) power optional",
        "0xa001 ACME_LINKS ur_link_t[] None compute",
        "0xa005 ACME_CACHE_WAYS_EXP int16_t[4] Some(8) memory exp",
        "0xa010 ACME_MIXED ur_mixed_t Some(56) compute",
    ];
    assert_eq!(Vec::from_iter(rows), expected);
    assert_eq!(table.functions(), ["urAcmeReset", "urAcmeWatch", "urDeviceGetInfo"]);
    assert_eq!(table.parameters("urAcmeWatch").unwrap(), ["pfnNotify", "sizes"]);
    assert_eq!(table.parameters("urAcmeReset"), Some(&[][..]));
}

const NUL: &str =
    "ur_api.h: holds a NUL byte: it is binary, or UTF-16 with no byte order mark; save it as UTF-8";

fn utf16(unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{SAMPLE}").replace('\n', "\r\n").encode_utf16().flat_map(unit).collect()
}

#[rstest]
#[case::bom(format!("\u{feff}{SAMPLE}").into())]
#[case::crlf(SAMPLE.replace('\n', "\r\n").into())]
#[case::cr(SAMPLE.replace('\n', "\r").into())]
#[case::tabs(SAMPLE.replace("  ", "\t").into())]
#[case::trailing_spaces(SAMPLE.replace('\n', " \t\n").into())]
#[case::no_break_spaces(SAMPLE.replace("  ", "\u{a0} ").into())]
#[case::no_last_line_end(SAMPLE.trim_end().into())]
#[case::dos_end_of_file(format!("{SAMPLE}\x1a").into())]
#[case::latin_1([b"// \xa9 Acme\n", SAMPLE.as_bytes()].concat())]
#[case::utf16_le(utf16(u16::to_le_bytes))]
#[case::utf16_be(utf16(u16::to_be_bytes))]
fn a_header_reads_the_same_however_it_was_saved(#[case] saved: Vec<u8>) {
    assert_eq!(parse(saved).unwrap().queries, parse(SAMPLE).unwrap().queries);
}

#[test]
fn a_header_that_is_cut_short_anywhere_is_refused() {
    for len in 0..SAMPLE.trim_end().len() {
        assert!(parse(&SAMPLE[..len]).is_err(), "{len} bytes gave a table");
    }
    let message = refusal(&SAMPLE[..SAMPLE.find("UR_DEVICE_INFO_NAME").unwrap()]);
    assert_eq!(message, "ur_api.h:2: this `#if` is never closed; is the file cut short?");
}

#[rstest]
#[case::empty(
    "",
    "ur_api.h: has no `enum ur_device_info_t` with queries in it, so it is not a ur_api.h"
)]
#[case::binary("\x7fELF\x02\x01\0\0", NUL)]
#[case::utf16_without_bom("e\0n\0u\0m\0", NUL)]
#[case::comment("\n/* open", "ur_api.h:2: a comment is never closed; is the file cut short?")]
#[case::unguarded(
    "enum a {\nA = 1,",
    "ur_api.h:2: the file ends where an enumerator or `}` should be; is it cut short?"
)]
#[case::comma("enum a {\nA = 1\nB = 2 };", "ur_api.h:3: expected the end of the value, found `B`")]
#[case::escape("enum a { \x1b };", "ur_api.h:1: expected an enumerator or `}`, found `\\u{1b}`")]
#[case::long(&"n".repeat(256), "ur_api.h:1: a name of more than 255 characters")]
#[case::twice("enum a { A };\r\nenum b { A };", "ur_api.h:2: `A` is defined twice")]
#[case::division(
    "enum a { A = 1 / 0 };",
    "ur_api.h:1: the expression overflows, or divides by zero"
)]
#[case::unknown(
    "enum a { A = B };",
    "ur_api.h:1: `B` is no integer constant that the header defines"
)]
#[case::merge(
    "enum a {\n<<<<<<< HEAD\nA };",
    "ur_api.h:2: expected an enumerator or `}`, found `<<`"
)]
fn a_refusal_names_the_file_the_line_and_the_cause(#[case] text: &str, #[case] message: &str) {
    assert_eq!(refusal(text), message);
}

#[test]
fn faulty_enumerators_are_reported_together() {
    let text = "enum ur_device_info_t {\n\
        UR_DEVICE_INFO_A = 1, ///< [int]\n\
        UR_DEVICE_INFO_B = 1, ///< [int]\n\
        UR_DEVICE_INFO_C = 2, // [int]\n\
        UR_DEVICE_INFO_D = -1, ///< [int]\n\
        UR_DEVICE_INFO_E = 3, ///< [optional-query][int] is sound\n\
        };";
    let expected = "ur_api.h:3: UR_DEVICE_INFO_B: it has the number or the name of UR_DEVICE_INFO_A\n\
        ur_api.h:4: UR_DEVICE_INFO_C: its comment does not start with its type, as in `/// [uint32_t] ...`\n\
        ur_api.h:5: UR_DEVICE_INFO_D: its number, -1, is not between 0 and 0x7ffffffe";
    assert_eq!(refusal(text), expected);
}

#[rstest]
#[case::parentheses(format!("enum a {{ A = {}1{} }};", "(".repeat(50_000), ")".repeat(50_000)))]
#[case::signs(format!("enum a {{ A = {}1 }};", "- ".repeat(50_000)))]
#[case::choices(format!("enum a {{ A = {}1 }};", "1 ? 1 : ".repeat(50_000)))]
#[case::records("struct { ".repeat(50_000))]
#[case::enums("enum : ".repeat(50_000))]
#[case::declarators(format!("typedef int {}a;", "(".repeat(50_000)))]
#[case::pointers(format!("typedef int {}a;", "*".repeat(50_000)))]
#[case::dimensions(format!("typedef int a{};", "[1]".repeat(50_000)))]
#[case::conditions(format!("#if {}1\n#endif", "!".repeat(50_000)))]
#[case::calls(format!("#define F(x) x\n{}{}", "F(".repeat(1000), ")".repeat(1000)))]
#[case::macros(String::from_iter((0..1000).map(|n| format!("#define M{n} M{}\n", n + 1))) + "M0")]
fn deep_nesting_is_refused_without_running_out_of_stack(#[case] text: String) {
    assert!(refusal(&text).ends_with("nested more than 128 deep"), "{}", refusal(&text));
}

#[test]
fn macros_that_double_for_ever_are_refused() {
    let macros = String::from_iter((0..60).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)));
    let text = format!("{macros}#define M60 {}\nM0", "; ".repeat(1000));
    assert_eq!(refusal(text), "ur_api.h: has more than 4000000 tokens, with its macros expanded");
}

#[test]
fn what_is_no_file_or_too_large_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let huge = folder.path().join("huge.h");
    std::fs::File::create(&huge).unwrap().set_len(1 << 32).unwrap();
    let message = |path: &Path| Table::from_header(path).map(drop).unwrap_err().to_string();
    assert!(message(&huge).ends_with("huge.h: is larger than 32 MiB, which no ur_api.h is"));
    assert!(message(folder.path()).contains("cannot be read"));
    assert!(message(Path::new("missing.h")).starts_with("missing.h: cannot be read: "));
}

#[test]
fn a_header_with_no_marks_takes_those_of_the_first_release_that_has_any() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let unmarked = header("", ["uint8_t[]", "int"]).replace("Q0", "UUID");
    let optional = |text: &str| {
        std::fs::write(&file, text).unwrap();
        Vec::from_iter(
            Table::from_header(file.path()).unwrap().queries.iter().map(|query| query.optional),
        )
    };
    assert_eq!(optional(&unmarked), [true, false]);
    assert_eq!(optional(&unmarked.replace("[int]", "[int][optional-query]")), [false, true]);
}
