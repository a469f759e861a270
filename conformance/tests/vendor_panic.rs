//! A panic in a vendor's `Adapter` is its driver's crash, and no bug of the suite's.
//!
//! An adapter is a part of its program, so this one is both the test and the suite that it runs.

use libtest_mimic::{Arguments, Trial};
use std::process::{Command, ExitCode};
use ur_conform::adapter::{Adapter, CallError, Getter, Handle, Listed, ResultCode, Target};

struct Panicking;

impl Adapter for Panicking {
    fn devices(&self) -> Result<Vec<Listed>, CallError> {
        Ok(vec![Listed::new("acme", Handle(1), Handle(2))])
    }

    unsafe fn get_info(
        &self,
        _: Getter,
        _: Target,
        query: u32,
        _: usize,
        _: *mut std::ffi::c_void,
        _: *mut usize,
    ) -> ResultCode {
        const ATOMIC_64: u32 = 99;
        assert_ne!(query, ATOMIC_64, "the vendor's own slip");
        ResultCode::UNSUPPORTED_ENUMERATION
    }
}

fn main() -> ExitCode {
    if std::env::var_os("AS_THE_SUITE").is_some() {
        return ur_conform::Suite::new().adapter("acme", "2026.2", || Ok(Panicking)).command();
    }
    let test = Trial::test("a_vendors_panic_is_a_crash", || {
        let mut suite = Command::new(std::env::current_exe()?);
        suite.env_clear().env("AS_THE_SUITE", "1");
        let output = suite.args(["--known-failures", "none", "::ATOMIC_64"]).output()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert!(printed.contains("FAIL  crash: ") && printed.contains("own slip"), "{printed}");
        Ok(())
    });
    libtest_mimic::run(&Arguments::from_args(), vec![test]).exit_code()
}
