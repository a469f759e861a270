//! A panic of the suite's own code in a worker, which must not pass for a crash of the driver.

use super::linux;
use crate::device_tests::vendor::running::{self, Slip};
use crate::exit::Exit;
use crate::model::Death;

const BUG: &str = "ur-conform has a bug, and the driver is not to blame: ";
const SLIP: &str = "a mistake in the test ";

/// From now on a panic of ours ends the process with exit 2 and a message.
///
/// A driver that is a library has a runtime of its own, so every panic is ours, unless the worker
/// `has_vendor_code`: an `Adapter` is a part of this program, and its panic stays a crash.
/// A vendor's test catches its own panics, but for those that tell of a slip.
pub(super) fn report_ours(has_vendor_code: bool) {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if let Some(Slip(mistake)) = panic.payload().downcast_ref() {
            linux::end(&format!("error: {SLIP}{}\n", mistake.replace('\n', " ")), Exit::BadInput);
        }
        let source = file!().trim_end_matches("worker/panic.rs");
        let is_in_our_source = panic.location().is_some_and(|at| at.file().starts_with(source));
        if running::is_running() || has_vendor_code && !is_in_our_source {
            return usual(panic);
        }
        linux::exit_if_exhausted();
        linux::end(
            &format!("error: {BUG}{}\n", panic.to_string().replace('\n', " ")),
            Exit::BadInput,
        );
    }));
}

/// The message of a worker that came to its `death` in that way, from what it `printed` last.
pub(super) fn reported(death: &Death, printed: &[u8]) -> Option<String> {
    let printed = String::from_utf8_lossy(printed);
    let message = printed[printed.rfind(BUG).or(printed.rfind(SLIP))?..].lines().next()?;
    (*death == Death::Exit(Exit::BadInput.code().into())).then(|| message.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    /// Each case runs itself again in a process of its own, which panics.
    #[rstest]
    #[case::built_in_backend(false)]
    #[case::beside_a_vendors_adapter(true)]
    fn our_panic_is_reported_as_ours(#[case] has_vendor_code: bool) {
        if std::env::var_os("PANIC_NOW").is_some() {
            report_ours(has_vendor_code);
            panic!("a handle is not held");
        }
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.args(["--exact", std::thread::current().name().unwrap()]).env("PANIC_NOW", "1");
        let output = again.output().unwrap();
        let message =
            reported(&Death::Exit(output.status.code().unwrap()), &output.stderr).unwrap();
        assert!(message.starts_with(BUG) && message.ends_with("a handle is not held"), "{message}");
    }

    #[test]
    fn a_drivers_own_exit_is_not() {
        assert_eq!(reported(&Death::Exit(2), b"fatal error\n"), None);
    }
}
