//! The faulty library is what the other tests take it for.

use crate::support::Suite;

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
fn a_mistyped_fault_is_not_ignored() {
    Suite::faulty("ATOMIC_46 set=4").run(&[]).exits(1).says("ATOMIC_46 is no function");
    Suite::faulty("ATOMIC_64 sett=4").run(&[]).exits(1).says("cannot understand `sett=4`");
}
