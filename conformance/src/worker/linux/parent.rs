//! The harness's end of its link to one worker process.

use super::capture::Capture;
use super::limits::{self, Resource};
use super::mailbox::Mailbox;
use super::signals;
use crate::probe::Call;
use crate::worker::protocol::{self, Message, Task};
use crate::worker::{Death, FLAG};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

/// How often a silent worker is looked at.
const TICK: Duration = Duration::from_millis(20);
/// How long a killed worker is waited for. One that is stuck in the kernel may never go.
const GRACE: Duration = Duration::from_secs(5);

/// What waiting for a worker brings.
pub(in crate::worker) enum Event {
    Message(Message),
    /// Nothing, for a short while.
    Silence,
    /// It is gone, and all that it wrote has been read.
    Death(Death),
}

/// A worker. Dropping it kills the worker and its process group.
pub(in crate::worker) struct Process {
    child: Child,
    socket: UnixStream,
    mailbox: Mailbox,
    capture: Capture,
    /// Bytes of the stream, of which those before `read` have been decoded.
    inbox: Vec<u8>,
    read: usize,
    received: usize,
    /// How far the worker has got, and since when it has stood there.
    progress: (usize, Instant),
    /// How long to sleep next, once the socket is closed and so cannot be waited on.
    nap: Option<Duration>,
    death: Option<Death>,
    memory_kills: Option<u64>,
}

impl Process {
    /// Starts a worker, which lives no longer than the calling thread.
    pub fn spawn() -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let (mailbox, mailbox_file) = Mailbox::create()?;
        let capture = Capture::new()?;
        // A build may have replaced the file, and its successor need not speak our protocol.
        let named = std::env::current_exe()?;
        let child = Command::new(if named.exists() { &named } else { Path::new("/proc/self/exe") })
            .arg(FLAG)
            .stdin(OwnedFd::from(theirs))
            .stdout(mailbox_file)
            .stderr(capture.0.try_clone()?)
            .process_group(0)
            .spawn()?;
        let progress = (0, Instant::now());
        Ok(Self {
            child,
            socket,
            mailbox,
            capture,
            inbox: Vec::new(),
            read: 0,
            received: 0,
            progress,
            nap: None,
            death: None,
            memory_kills: limits::memory_kills(),
        })
    }

    /// Hands `tasks` over. A worker that cannot take them shows as dead or hung afterwards.
    pub fn send(&mut self, tasks: &[Task], timeout: Duration) {
        let mut frame = Vec::new();
        if protocol::encode(&tasks, &mut frame).is_ok() {
            let _ = self.socket.set_nonblocking(false);
            let _ = self.socket.set_write_timeout(Some(timeout));
            let _ = self.socket.write_all(&frame);
        }
        let _ = self.socket.set_nonblocking(true);
        self.progress = (self.mailbox.progress(), Instant::now());
    }

    /// Waits a short while for the next event. A task that outlasts `timeout` is a death.
    pub fn next(&mut self, timeout: Duration) -> Event {
        loop {
            match protocol::decode(&self.inbox[self.read..]) {
                Some((Ok(message), length)) => {
                    self.read += length;
                    return Event::Message(message);
                }
                Some((Err(_), _)) => {
                    self.stop(Some(Death::Garbled));
                    return Event::Death(Death::Garbled);
                }
                None => {}
            }
            if let Some(death) = &self.death {
                return Event::Death(death.clone());
            }
            self.wait();
            if self.drain() {
                if self.received > self.mailbox.posted() {
                    self.stop(Some(Death::Garbled));
                }
                continue;
            }
            let progress = self.mailbox.progress();
            if progress != self.progress.0 {
                self.progress = (progress, Instant::now());
            }
            if self.has_exited() {
                self.stop(None);
            } else if self.progress.1.elapsed() > timeout {
                self.stop(Some(Death::Timeout(timeout)));
            } else {
                return Event::Silence;
            }
        }
    }

    /// The number of tasks that it has finished, whether or not it has said so yet.
    pub fn finished(&self) -> usize {
        self.mailbox.finished()
    }

    /// The call that a dead worker was in, or had made last in its last task.
    pub fn in_flight(&self) -> Option<Call> {
        self.mailbox.announced()
    }

    /// What a dead worker died for want of.
    pub fn lacked(&self) -> Option<Resource> {
        match self.death.as_ref()? {
            Death::Exit(status) => Resource::of_status(*status),
            Death::Signal(name) if name == "SIGXCPU" => Some(Resource::ProcessorTime),
            Death::Signal(name) if name == "SIGKILL" => {
                (limits::memory_kills() > self.memory_kills).then_some(Resource::Memory)
            }
            _ => None,
        }
    }

    /// Ends it. What it has written is still to be read, and then comes its death.
    pub fn kill(&mut self) {
        self.stop(None);
    }

    /// What a dead worker printed in its last task.
    pub fn last_output(&mut self) -> Option<String> {
        self.capture.take().ok().flatten()
    }

    fn wait(&mut self) {
        if let Some(nap) = &mut self.nap {
            std::thread::sleep(*nap);
            *nap = TICK.min(*nap * 2);
            return;
        }
        let mut socket =
            libc::pollfd { fd: self.socket.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: the array has the one element that the call is told of.
        unsafe { libc::poll(&raw mut socket, 1, TICK.as_millis() as libc::c_int) };
    }

    /// Reads what the socket holds, and tells whether that was anything.
    fn drain(&mut self) -> bool {
        self.inbox.drain(..std::mem::take(&mut self.read));
        let before = self.inbox.len();
        let ended = self.socket.read_to_end(&mut self.inbox);
        if !ended.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
            self.nap.get_or_insert(Duration::from_micros(20));
        }
        self.received += self.inbox.len() - before;
        self.inbox.len() > before
    }

    /// The worker is left unreaped, so that its number still stands for its group.
    fn has_exited(&self) -> bool {
        // SAFETY: `siginfo_t` is plain data, which the call fills.
        unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
            libc::waitid(libc::P_PID, self.child.id(), &raw mut info, flags) != 0
                || info.si_pid() != 0
        }
    }

    /// Ends the worker and all that it forked, and collects the rest of its stream.
    fn stop(&mut self, cause: Option<Death>) {
        if self.death.is_some() {
            return;
        }
        // SAFETY: the group is the unreaped worker's own.
        unsafe { libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL) };
        let _ = self.child.kill();
        let killed = Instant::now();
        while !self.has_exited() && killed.elapsed() < GRACE {
            std::thread::sleep(Duration::from_micros(200));
        }
        let status = self.child.try_wait().ok().flatten();
        let own = match status.and_then(|status| status.code()) {
            Some(code) => Death::Exit(code),
            None => Death::Signal(signals::name(
                status.and_then(|status| status.signal()).unwrap_or(libc::SIGKILL),
            )),
        };
        self.death = Some(cause.unwrap_or(own));
        self.drain();
        self.inbox.extend(self.mailbox.remainder(self.received));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop(None);
    }
}
