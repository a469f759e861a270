//! The faulty library is what the other tests take it for.

use crate::support::Suite;
use rstest::rstest;

#[test]
fn with_no_fault_it_conforms_and_so_do_its_sub_devices() {
    let suite = Suite::faulty("").env("FAULTY_UR_DEVICES", "2").env("FAULTY_UR_SUB_DEVICES", "2");
    let run = suite.run(&["--strict"]);
    let ids = ["0", "0.0", "0.1", "1", "1.0", "1.1"].map(|index| format!("ur_native_cpu::{index}"));
    assert_eq!(run.exits(0).devices(), ids);
    assert_eq!(run.events("start").len(), 1, "one worker serves all the devices");
}

#[test]
fn its_device_is_not_the_host() {
    let run = Suite::faulty("").run(&[]);
    assert_eq!(run.exits(0).report["devices"][0]["name"], "Imaginary CPU");
    let answers = ["MAX_COMPUTE_UNITS", "GLOBAL_MEM_SIZE", "BFLOAT16", "NATIVE_VECTOR_WIDTH_INT"];
    assert_eq!(answers.map(|query| run.test(query).number()), [4, 16 << 30, 0, 4]);
}

#[test]
fn each_example_in_its_readme_is_understood() {
    let blocks = include_str!("../faulty-ur/README.md").split("```text").skip(1);
    let lines = blocks.flat_map(|block| block.split("```").next().unwrap().lines());
    let faults: Vec<&str> =
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert!(faults.len() > 40, "{faults:?}");
    let run = Suite::faulty(&faults.join(";")).run(&["::LOCAL_MEM_SIZE"]);
    assert_eq!(run.exits(0).test("LOCAL_MEM_SIZE").number(), 65536);
}

#[rstest]
#[case::left_to_right("MAX_COMPUTE_UNITS answer:=answer+1*2<?100", 10)]
#[case::constants("MAX_COMPUTE_UNITS if=ask(hDevice,TYPE)==CPU answer:=5", 5)]
#[case::a_condition_fails("MAX_COMPUTE_UNITS if=ask(hDevice,TYPE)==GPU answer:=5", 4)]
#[case::text("MAX_COMPUTE_UNITS if=ask(hDevice,NAME)~Imaginary answer:=6", 6)]
#[case::each("MAX_COMPUTE_UNITS each=4 if=i%2 answer:=answer+i", 8)]
#[case::one_call_tells_of_another(
    "ur*Get if=phDevices then $type[phDevices[0]]:=DeviceType; MAX_COMPUTE_UNITS answer:=$type[hDevice]",
    2
)]
#[case::a_further_call(
    "urPlatformGet if=phPlatforms call=urAdapterRetain then $count:=ask(hAdapter,ADAPTER_INFO_REFERENCE_COUNT);
     MAX_COMPUTE_UNITS answer:=$count",
    2
)]
fn a_fault_computes_with_a_calls_arguments(#[case] faults: &str, #[case] units: u64) {
    let run = Suite::faulty(faults).run(&["::MAX_COMPUTE_UNITS"]);
    assert_eq!(run.exits(0).test("MAX_COMPUTE_UNITS").number(), units);
}

#[test]
fn a_fault_changes_arguments_and_results() {
    let suite = |faults| Suite::faulty(faults).env("FAULTY_UR_DEVICES", "3").run(&["::VENDOR_ID"]);
    assert_eq!(suite("urDeviceGet then pNumDevices[0]:=2").exits(0).devices().len(), 2);
    suite("urDeviceGet NumEntries:=NumEntries<?2").says("NULL_HANDLE");
    suite("urLoaderTearDown code=UNKNOWN; urLoaderTearDown then code=SUCCESS").exits(0);
}

#[test]
fn a_mistyped_fault_is_not_ignored() {
    Suite::faulty("ATOMIC_46 set=4").run(&[]).exits(1).says("ATOMIC_46 is no function");
    Suite::faulty("ATOMIC_64 sett=4").run(&[]).exits(1).says("cannot understand `sett=4`");
}
