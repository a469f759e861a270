//! The worker's end of its link to the harness. Any thread may send on it.

use super::capture::Capture;
use super::limits::Resource;
use super::mailbox::Mailbox;
use crate::model::{Call, Observation, Reply, Request};
use crate::probe::CallLog;
use crate::worker::protocol::{self, Message, PREFIX};
use rustix::process::{Signal, set_parent_process_death_signal};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

static OUTBOX: Mutex<Option<Outbox>> = Mutex::new(None);
/// Set in a copy of the worker that the driver forked.
static FORKED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    #[link_name = "stdout"]
    static C_STDOUT: *mut libc::FILE;
}

struct Outbox {
    socket: File,
    mailbox: Mailbox,
    capture: Capture,
}

/// Requests come in through it.
pub(in crate::worker) struct Link(File);

impl Link {
    /// Takes the socket, the mailbox and the capture file from the three standard streams, and
    /// leaves the driver streams on which it can do no harm.
    pub fn open() -> io::Result<Self> {
        let socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let mailbox = Mailbox::open(&io::stdout().as_fd().try_clone_to_owned()?.into())?;
        let capture = Capture(io::stderr().as_fd().try_clone_to_owned()?.into());
        rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
        rustix::stdio::dup2_stdout(io::stderr())?;
        set_parent_process_death_signal(Some(Signal::KILL))?;
        extern "C" fn forked() {
            FORKED.store(true, Relaxed);
        }
        // SAFETY: nothing has been written to the stream, and the handler only stores to an atomic.
        unsafe {
            // What is buffered would be lost in a crash, or be shown with the wrong test.
            libc::setvbuf(C_STDOUT, std::ptr::null_mut(), libc::_IONBF, 0);
            libc::pthread_atfork(None, None, Some(forked));
        }
        super::faults::reset();
        let link = Self(socket.try_clone()?);
        *OUTBOX.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(Outbox { socket, mailbox, capture });
        Ok(link)
    }

    /// Sends what is pending, and waits for more work.
    pub fn receive(&self) -> Vec<Request> {
        with_outbox(|outbox| outbox.mailbox.flush(&mut outbox.socket));
        let receive = || -> io::Result<Vec<Request>> {
            let mut prefix = [0; PREFIX];
            (&self.0).read_exact(&mut prefix)?;
            let mut body = vec![0; u32::from_le_bytes(prefix) as usize];
            (&self.0).read_exact(&mut body)?;
            postcard::from_bytes(&body).map_err(io::Error::other)
        };
        receive().unwrap_or_else(|error| abandon(&error))
    }

    /// Ends a request.
    pub fn finish(&self, reply: Reply) {
        with_outbox(|outbox| {
            // This also notices a driver that has closed our descriptors, while it is still to blame.
            if let Some(output) = outbox.capture.take()? {
                outbox.post(&Message::Printed(output))?;
            }
            outbox.post(&Message::Done(reply))?;
            outbox.mailbox.advance();
            Ok(())
        });
    }
}

impl CallLog for Link {
    fn calling(&self, call: Call) {
        with_outbox(|outbox| {
            outbox.mailbox.announce(Some(call));
            Ok(())
        });
    }

    fn saw(&self, observation: Observation) {
        send(&Message::Saw(observation));
    }

    fn heartbeat(&self) {
        with_outbox(|outbox| {
            outbox.mailbox.beat();
            Ok(())
        });
    }

    fn no_thread(&self, error: &io::Error) -> ! {
        Resource::of_error(error).unwrap_or(Resource::Processes).exit()
    }
}

impl Outbox {
    fn post(&mut self, message: &Message) -> io::Result<()> {
        self.mailbox.post(&protocol::encode(message)?, &mut self.socket)
    }
}

/// Posts `message` to the harness.
pub(in crate::worker) fn send(message: &Message) {
    with_outbox(|outbox| outbox.post(message));
}

fn with_outbox(act: impl FnOnce(&mut Outbox) -> io::Result<()>) {
    // A forked copy that returns from the driver would answer every task a second time.
    if FORKED.load(Relaxed) {
        // SAFETY: `_exit` may be called at any time.
        unsafe { libc::_exit(0) }
    }
    let mut outbox = OUTBOX.lock().unwrap_or_else(PoisonError::into_inner);
    outbox.as_mut().map_or(Ok(()), act).unwrap_or_else(|error| abandon(&error));
}

/// The harness is gone, or the driver has broken the link to it.
fn abandon(error: &io::Error) -> ! {
    let _ = writeln!(io::stderr(), "the worker lost its link to the harness: {error}");
    // SAFETY: `_exit` may be called at any time.
    unsafe { libc::_exit(70) }
}
