//! The worker's end of its link to the harness.

use super::capture::Capture;
use super::checked;
use super::mailbox::Mailbox;
use crate::worker::protocol::{self, Message, PREFIX, Reply, Task};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Set in a copy of the worker that the driver forked.
static FORKED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    #[link_name = "stdout"]
    static C_STDOUT: *mut libc::FILE;
}

/// Tasks come in through it, and messages go out.
pub(in crate::worker) struct Link {
    socket: File,
    pub mailbox: Mailbox,
    capture: Capture,
    frame: Vec<u8>,
}

impl Link {
    /// Takes the socket, the mailbox and the capture file from the three standard streams, and
    /// leaves the driver streams on which it can do no harm.
    pub fn open() -> io::Result<Self> {
        let socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let mailbox = Mailbox::open(&io::stdout().as_fd().try_clone_to_owned()?.into())?;
        let capture = Capture(io::stderr().as_fd().try_clone_to_owned()?.into());
        let null = File::open("/dev/null")?;
        extern "C" fn forked() {
            FORKED.store(true, Relaxed);
        }
        // SAFETY: the process has one thread, and each call gets what its manual page asks for.
        unsafe {
            checked(libc::dup2(null.as_raw_fd(), libc::STDIN_FILENO))?;
            checked(libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO))?;
            // What is buffered would be lost in a crash, or be shown with the wrong test.
            libc::setvbuf(C_STDOUT, std::ptr::null_mut(), libc::_IONBF, 0);
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            libc::pthread_atfork(None, None, Some(forked));
        }
        super::faults::reset();
        Ok(Self { socket, mailbox, capture, frame: Vec::new() })
    }

    /// Sends what is pending, and waits for more work.
    pub fn receive(&mut self) -> Vec<Task> {
        let mut receive = || -> io::Result<Vec<Task>> {
            self.mailbox.flush(&mut self.socket)?;
            let mut prefix = [0; PREFIX];
            self.socket.read_exact(&mut prefix)?;
            self.frame.resize(u32::from_le_bytes(prefix) as usize, 0);
            self.socket.read_exact(&mut self.frame)?;
            postcard::from_bytes(&self.frame).map_err(io::Error::other)
        };
        receive().unwrap_or_else(|error| abandon(&error))
    }

    pub fn send(&mut self, message: &Message) {
        leave_if_forked();
        protocol::encode(message, &mut self.frame)
            .map_err(io::Error::other)
            .and_then(|()| self.mailbox.post(&self.frame, &mut self.socket))
            .unwrap_or_else(|error| abandon(&error));
    }

    /// Ends a task.
    pub fn finish(&mut self, reply: Reply) {
        leave_if_forked();
        // This also notices a driver that has closed our descriptors, while it is still to blame.
        if let Some(output) = self.capture.take().unwrap_or_else(|error| abandon(&error)) {
            self.send(&Message::Printed(output));
        }
        self.send(&Message::Done(reply));
        self.mailbox.advance();
    }
}

/// A forked copy that returns from the driver would answer every task a second time.
fn leave_if_forked() {
    if FORKED.load(Relaxed) {
        // SAFETY: `_exit` may be called at any time.
        unsafe { libc::_exit(0) }
    }
}

/// The harness is gone, or the driver has broken the link to it.
fn abandon(error: &io::Error) -> ! {
    use io::Write;
    let _ = writeln!(io::stderr(), "the worker lost its link to the harness: {error}");
    // SAFETY: `_exit` may be called at any time.
    unsafe { libc::_exit(70) }
}
