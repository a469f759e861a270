//! Ending a child's whole process group with this process, even where SIGKILL ends that.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::process::Child;

/// Linux's `fcntl` command that chooses the signal which `O_ASYNC` sends.
const F_SETSIG: libc::c_int = 10;

/// While it lives, so may a process group.
///
/// A parent-death signal reaches only the child itself. This is a pair of sockets, each of which
/// has the kernel kill the group once the other is closed, as the end of this process closes both.
pub struct Tether([UnixStream; 2]);

impl Tether {
    /// One that holds no group yet.
    pub fn new() -> io::Result<Self> {
        UnixStream::pair().map(|pair| Self(pair.into()))
    }

    /// Ties the group that `leader` leads.
    pub fn tie(&self, leader: &Child) -> io::Result<()> {
        let group = -(leader.id() as libc::c_int);
        let settings =
            [(libc::F_SETOWN, group), (F_SETSIG, libc::SIGKILL), (libc::F_SETFL, libc::O_ASYNC)];
        for socket in &self.0 {
            for (command, value) in settings {
                // SAFETY: the descriptor is open, and each command takes an integer.
                if unsafe { libc::fcntl(socket.as_raw_fd(), command, value) } != 0 {
                    return Err(io::Error::last_os_error());
                }
            }
        }
        Ok(())
    }
}
