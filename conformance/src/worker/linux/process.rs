//! The harness's end of its link to one worker process.

use super::capture::Capture;
use super::limits::{self, Resource};
use super::mailbox::Mailbox;
use super::stopwatch::Stopwatch;
use super::{faults, signals};
use crate::model::{Death, GetterCall, Request};
use crate::worker::protocol::{self, FLAG, Message};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use ur_conform_adapters::Tether;

/// How often a silent worker is looked at.
const TICK: Duration = Duration::from_millis(20);
const MOMENT: Duration = Duration::from_micros(200);
/// How long a killed worker is waited for. One that is stuck in the kernel may never go.
const GRACE: Duration = Duration::from_secs(5);

/// How long a hung worker gets to leave its stack.
const FOR_TRACE: Duration = Duration::from_secs(3);

/// What a worker needs to reach the harness.
pub(in crate::worker) struct WorkerEnds {
    pub(super) socket: OwnedFd,
    pub(super) mailbox: File,
    pub(super) capture: File,
}

/// What waiting for a worker brings.
pub(in crate::worker) enum Event {
    Message(Message),
    /// Nothing, for a short while.
    Silence,
    /// It is gone, and all that it wrote has been read.
    Death(Death),
}

/// A worker. Dropping it kills the worker and its process group.
pub(crate) struct Process {
    /// None where the driver runs in this process.
    child: Option<Child>,
    /// It ends what the driver has forked, should this process be killed.
    tether: Option<Tether>,
    hung_up: bool,
    socket: UnixStream,
    mailbox: Mailbox,
    capture: Capture,
    /// Bytes of the stream, of which those before `read` have been decoded.
    inbox: Vec<u8>,
    read: usize,
    /// What the socket is read into.
    scratch: Vec<u8>,
    received: usize,
    /// How far the worker has got, and how long it has stood there.
    progress: (usize, Stopwatch),
    death: Option<Death>,
    first_resident: Option<u64>,
    memory_kills: Option<u64>,
}

impl Process {
    /// Starts a worker, which lives no longer than the calling thread.
    pub fn spawn(variables: &[(&str, OsString)]) -> io::Result<Self> {
        let (mut process, ends) = Self::unstarted()?;
        // A build may have replaced the file, and its successor need not speak our protocol.
        let named = std::env::current_exe()?;
        let tether = Tether::new()?;
        let child = Command::new(if named.exists() { &named } else { Path::new("/proc/self/exe") })
            .arg(FLAG)
            .envs(variables.iter().cloned())
            .stdin(ends.socket)
            .stdout(ends.mailbox)
            .stderr(ends.capture)
            .process_group(0)
            .spawn()?;
        // Where the system refuses, the worker itself still ends with its parent.
        process.tether = tether.tie(&child).ok().map(|()| tether);
        process.child = Some(child);
        Ok(process)
    }

    /// A link whose other ends no one has taken yet.
    pub(in crate::worker) fn unstarted() -> io::Result<(Self, WorkerEnds)> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(TICK))?;
        let ((mailbox, mailbox_file), capture) = (Mailbox::create()?, Capture::new()?);
        let ends = WorkerEnds {
            socket: theirs.into(),
            mailbox: mailbox_file,
            capture: capture.0.try_clone()?,
        };
        let process = Self {
            child: None,
            tether: None,
            hung_up: false,
            socket,
            mailbox,
            capture,
            inbox: Vec::new(),
            read: 0,
            scratch: vec![0; 16 << 10],
            received: 0,
            progress: (0, Stopwatch::start()),
            death: None,
            first_resident: None,
            memory_kills: limits::memory_kills(),
        };
        Ok((process, ends))
    }

    /// Hands `requests` over. A worker that cannot take them shows as dead or hung afterwards.
    pub fn send(&mut self, requests: &[Request], timeout: Duration) {
        let _ = self.socket.set_write_timeout(Some(timeout));
        let mut frame = Vec::new();
        let _ =
            protocol::encode(&requests, &mut frame).and_then(|()| self.socket.write_all(&frame));
        self.progress = (self.mailbox.progress(), Stopwatch::start());
    }

    /// Waits a short while for the next event. A task that outlasts `timeout` is a death.
    pub(in crate::worker) fn next(&mut self, timeout: Duration) -> Event {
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
            if self.fill() {
                if self.received > self.mailbox.posted() {
                    self.stop(Some(Death::Garbled));
                }
                continue;
            }
            let progress = self.mailbox.progress();
            if progress != self.progress.0 {
                self.progress = (progress, Stopwatch::start());
            }
            if self.has_exited() {
                self.stop(None);
            } else if self.progress.1.read(self.child.as_ref()) > timeout {
                self.ask_for_trace();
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
    pub fn in_flight(&self) -> Option<GetterCall> {
        self.mailbox.announced()
    }

    /// How many bytes its resident memory has grown by since this was first asked.
    pub fn growth(&mut self) -> u64 {
        let resident = self.child.as_ref().and_then(|child| {
            let pages = std::fs::read_to_string(format!("/proc/{}/statm", child.id())).ok()?;
            Some(pages.split(' ').nth(1)?.parse::<u64>().ok()? * rustix::param::page_size() as u64)
        });
        resident.map_or(0, |now| now.saturating_sub(*self.first_resident.get_or_insert(now)))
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
    pub fn last_output(&mut self, most: u64) -> Vec<u8> {
        self.capture.take(most).unwrap_or_default()
    }

    /// The stack of a worker that a signal or the timeout has ended.
    pub fn trace(&self) -> String {
        let signalled = matches!(self.death, Some(Death::Signal(_) | Death::Timeout(_)));
        if signalled { self.mailbox.trace() } else { String::new() }
    }

    fn ask_for_trace(&self) {
        if let Some(child) = &self.child {
            // SAFETY: the child is unreaped, so its number is no other process's.
            unsafe { libc::kill(child.id() as libc::pid_t, faults::hang_signal()) };
            self.await_exit(FOR_TRACE);
        }
    }

    fn await_exit(&self, limit: Duration) {
        let start = Instant::now();
        while !self.has_exited() && start.elapsed() < limit {
            std::thread::sleep(MOMENT);
        }
    }

    /// Waits a tick at most for the socket to hold something, and tells whether it did.
    fn fill(&mut self) -> bool {
        let count = match self.socket.read(&mut self.scratch) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return false,
            Ok(count) if count > 0 => count,
            // The socket closes a moment before the worker has ended, or the driver has closed it.
            ended => {
                self.hung_up |= ended.is_ok();
                std::thread::sleep(MOMENT);
                return false;
            }
        };
        self.inbox.drain(..std::mem::take(&mut self.read));
        self.inbox.extend(&self.scratch[..count]);
        self.received += count;
        true
    }

    /// The worker is left unreaped, so that its number still stands for its group.
    fn has_exited(&self) -> bool {
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let exited = |child| !matches!(waitid(WaitId::Pid(Pid::from_child(child)), peek), Ok(None));
        self.child.as_ref().map_or(self.hung_up, exited)
    }

    /// Ends the worker and all that it forked, and collects the rest of its stream.
    fn stop(&mut self, cause: Option<Death>) {
        if self.death.is_some() {
            return;
        }
        if let Some(child) = &mut self.child {
            let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
            let _ = child.kill();
            self.await_exit(GRACE);
        }
        let status = self
            .child
            .as_mut()
            .map_or(Some(ExitStatus::default()), |child| child.try_wait().ok().flatten());
        let own = match status.and_then(|status| status.code()) {
            Some(code) => Death::Exit(code),
            None => Death::Signal(signals::name(
                status.and_then(|status| status.signal()).unwrap_or(libc::SIGKILL),
            )),
        };
        self.death = Some(cause.unwrap_or(own));
        // A process that the driver started may still hold the other end.
        let _ = self.socket.set_nonblocking(true);
        while self.fill() {}
        self.inbox.extend(self.mailbox.remainder(self.received));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop(None);
    }
}
