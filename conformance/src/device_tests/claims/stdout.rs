//! Reading what a kernel prints.

use rustix::stdio::{dup2_stdout, stdout};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ptr::null_mut;

/// Runs `work`, and says whether `line` was written to the standard output meanwhile. That line
/// is the suite's own, so it is held back. All else is the driver's, and is passed on.
pub(super) fn prints<T>(line: &str, work: impl FnOnce() -> T) -> io::Result<(T, bool)> {
    let mut caught =
        File::from(rustix::fs::memfd_create("ur-conform-printf", rustix::fs::MemfdFlags::CLOEXEC)?);
    let mut usual = File::from(stdout().try_clone_to_owned()?);
    let send_to = |file: &File| {
        // SAFETY: null stands for all of C's streams, in which a driver's text may be waiting.
        unsafe { libc::fflush(null_mut()) };
        dup2_stdout(file)
    };
    send_to(&caught)?;
    let result = work();
    send_to(&usual)?;
    let mut bytes = Vec::new();
    caught.rewind()?;
    caught.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    usual.write_all(text.replace(line, "").as_bytes())?;
    Ok((result, text.contains(line)))
}
