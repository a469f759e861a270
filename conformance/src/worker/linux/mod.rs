//! All of the harness that is specific to Linux.

mod capture;
mod child;
mod faults;
mod heap;
mod limits;
mod mailbox;
mod parent;
mod signals;
mod strays;

pub(super) use child::Link;
pub(super) use faults::guard;
pub(crate) use heap::prefer_huge_pages;
pub(super) use limits::exit_if_exhausted;
pub(crate) use limits::{Resource, exhausted};
pub(super) use parent::{Event, Process};
pub(super) use signals::settle_signals;
pub(crate) use signals::{catch_interrupts, interruption};
pub(super) use strays::Strays;

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;

/// This machine's name.
pub(crate) fn host_name() -> String {
    let name = std::fs::read_to_string("/proc/sys/kernel/hostname");
    name.map_or_else(|_| "unknown".into(), |name| name.trim().into())
}

/// A file in memory whose size no one can change.
fn sealed_file(name: &CStr, size: usize) -> io::Result<File> {
    // SAFETY: `name` ends in a NUL.
    let fd = checked(unsafe {
        libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING)
    })?;
    // SAFETY: the descriptor is new, and no one else's.
    let file = unsafe { File::from_raw_fd(fd) };
    file.set_len(size as u64)?;
    // SAFETY: this command takes an integer.
    checked(unsafe {
        libc::fcntl(fd, libc::F_ADD_SEALS, libc::F_SEAL_GROW | libc::F_SEAL_SHRINK)
    })?;
    Ok(file)
}

fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
