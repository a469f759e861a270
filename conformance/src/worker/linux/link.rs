//! The worker's end of its link to the harness. Any thread may send on it.

use super::capture::{Capture, END};
use super::limits::Resource;
use super::mailbox::Mailbox;
use super::process::WorkerEnds;
use crate::model::{GetterCall, Observation, Reply, Request};
use crate::probe::CallLog;
use crate::worker::protocol::{self, Message, PREFIX};
use rustix::process::{Signal, set_parent_process_death_signal};
use std::fs::File;
use std::io::ErrorKind::{ConnectionReset, UnexpectedEof};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use ur_conform_adapters::log::Step;

/// The room for messages that stays allocated.
const KEPT_FRAME: usize = 4096;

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
    /// The message that is being posted.
    frame: Vec<u8>,
}

/// Requests come in through it.
pub(in crate::worker) struct Link {
    socket: File,
    /// How many bytes of the driver's output are sent for one request.
    pub most_output: AtomicU64,
}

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
        // SAFETY: the mailbox goes into a static, from which a worker process never takes it.
        unsafe { super::trace::prepare(mailbox.trace_area()) };
        Self::new(socket, mailbox, capture)
    }

    /// A link within the harness's own process. Until [`close`](Self::close) is given the stream
    /// that comes with it, all that is printed goes to standard error.
    pub fn in_process(ends: WorkerEnds) -> io::Result<(Self, OwnedFd)> {
        let stdout = io::stdout().as_fd().try_clone_to_owned()?;
        rustix::stdio::dup2_stdout(io::stderr())?;
        super::faults::guard();
        let link =
            Self::new(ends.socket.into(), Mailbox::open(&ends.mailbox)?, Capture(ends.capture))?;
        Ok((link, stdout))
    }

    /// Ends a link that is [`in_process`](Self::in_process), as an exit would end a worker's.
    pub fn close(self, stdout: OwnedFd) -> io::Result<()> {
        OUTBOX.lock().unwrap_or_else(PoisonError::into_inner).take();
        // SAFETY: it is the C library's own stream.
        unsafe { libc::fflush(C_STDOUT) };
        Ok(rustix::stdio::dup2_stdout(stdout)?)
    }

    fn new(socket: File, mailbox: Mailbox, capture: Capture) -> io::Result<Self> {
        let link = Self { socket: socket.try_clone()?, most_output: END.into() };
        *OUTBOX.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(Outbox { socket, mailbox, capture, frame: Vec::with_capacity(KEPT_FRAME) });
        Ok(link)
    }

    /// Sends what is pending, and waits for more work. There is none once the harness has hung up.
    pub fn receive(&self) -> Option<Vec<Request>> {
        with_outbox(|outbox| outbox.mailbox.flush(&mut outbox.socket));
        let receive = || -> io::Result<Vec<Request>> {
            let mut prefix = [0; PREFIX];
            (&self.socket).read_exact(&mut prefix)?;
            let mut body = vec![0; u32::from_le_bytes(prefix) as usize];
            (&self.socket).read_exact(&mut body)?;
            postcard::from_bytes(&body).map_err(io::Error::other)
        };
        match receive() {
            Err(error) if matches!(error.kind(), UnexpectedEof | ConnectionReset) => None,
            received => Some(received.unwrap_or_else(|error| abandon(&error))),
        }
    }

    /// Ends a request.
    pub fn finish(&self, reply: Reply) {
        with_outbox(|outbox| {
            // This also notices a driver that has closed our descriptors, while it is still to blame.
            let output = outbox.capture.take(self.most_output.load(Relaxed))?;
            if !output.is_empty() {
                outbox.post(&Message::Printed(output.into()))?;
            }
            outbox.post(&Message::Done(reply))?;
            outbox.mailbox.advance();
            Ok(())
        });
    }
}

impl CallLog for Link {
    fn calling(&self, call: GetterCall) {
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
        protocol::encode(message, &mut self.frame)?;
        self.mailbox.post(&self.frame, &mut self.socket)?;
        // What a large message has left would count as the driver's in a test for leaks.
        if self.frame.capacity() > KEPT_FRAME {
            self.frame = Vec::with_capacity(KEPT_FRAME);
        }
        Ok(())
    }
}

/// Posts `message` to the harness.
pub(in crate::worker) fn send(message: &Message) {
    with_outbox(|outbox| {
        // A test of many rounds pauses between them, and is no hang however slow the driver is.
        if matches!(message, Message::Step(_, Step::Pause(_))) {
            outbox.mailbox.beat();
        }
        outbox.post(message)
    });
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
