//! A worker's write buffer, kept in memory that the harness shares.
//!
//! A system call for each message would cost more than the queries do, and a private buffer
//! would die with the worker, along with the word of which call killed it. So messages gather
//! here and go to the socket in bulk, and after a death the harness collects the rest.

use super::trace;
use crate::model::GetterCall;
use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};
use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Acquire, Ordering::Release};

/// Small, since `ulimit -f` binds a file in memory too.
const CAPACITY: usize = 8 << 10;

#[repr(C)]
struct Counters {
    /// The bytes that have gone to the socket. The buffer starts with the next one.
    sent: AtomicUsize,
    /// The bytes that have been posted.
    posted: AtomicUsize,
    /// The tasks that have been finished.
    finished: AtomicUsize,
    /// Rises within a task that makes the calls of many tests.
    heartbeats: AtomicUsize,
    /// The call that the present task made last, as `announce` writes it.
    call: AtomicUsize,
}

const SIZE: usize = size_of::<Counters>() + CAPACITY + trace::SIZE;

/// One process's view of the shared memory.
pub(in crate::worker) struct Mailbox(NonNull<Counters>);

// SAFETY: the mapping belongs to the process, and not to the thread that made it.
unsafe impl Send for Mailbox {}

impl Mailbox {
    /// A new mailbox, and the file by which a worker opens it.
    pub fn create() -> io::Result<(Self, File)> {
        let mut file = sealed_file("ur-conform-mailbox", SIZE as u64)?;
        // It starts out as the worker's standard output. At the end, stray writes to it fail.
        file.seek(SeekFrom::End(0))?;
        Ok((Self::open(&file)?, file))
    }

    /// Maps the file that [`create`](Self::create) gave.
    pub fn open(file: &File) -> io::Result<Self> {
        if file.metadata()?.len() != SIZE as u64 {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: a new mapping, at an address of the kernel's choice, disturbs nothing.
        let address =
            unsafe { mmap(std::ptr::null_mut(), SIZE, access, MapFlags::SHARED, file, 0) }?;
        NonNull::new(address.cast()).map(Self).ok_or(io::ErrorKind::AddrNotAvailable.into())
    }

    /// Adds `bytes` to the stream.
    pub fn post(&mut self, mut bytes: &[u8], socket: &mut impl Write) -> io::Result<()> {
        while !bytes.is_empty() {
            let held = self.held();
            let (now, later) = bytes.split_at(bytes.len().min(CAPACITY - held));
            // SAFETY: `held + now.len()` is within the buffer, which no one else writes to.
            unsafe { self.buffer().add(held).copy_from_nonoverlapping(now.as_ptr(), now.len()) };
            let posted = &self.counters().posted;
            posted.store(posted.load(Acquire).wrapping_add(now.len()), Release);
            if !later.is_empty() {
                self.flush(socket)?;
            }
            bytes = later;
        }
        Ok(())
    }

    /// Sends what has been posted.
    pub fn flush(&mut self, socket: &mut impl Write) -> io::Result<()> {
        socket.write_all(self.contents())?;
        self.counters().sent.store(self.counters().posted.load(Acquire), Release);
        Ok(())
    }

    /// What a dead worker posted after the `received` bytes that came through the socket.
    pub fn remainder(&self, received: usize) -> &[u8] {
        let skipped = received.wrapping_sub(self.counters().sent.load(Acquire));
        self.contents().get(skipped..).unwrap_or_default()
    }

    /// The bytes that have been posted, and so the most that can have come through the socket.
    pub fn posted(&self) -> usize {
        self.counters().posted.load(Acquire)
    }

    /// Counts a finished task.
    pub fn advance(&self) {
        self.announce(None);
        self.counters().finished.fetch_add(1, Release);
    }

    /// Notes the call that is about to be made, so that a death can be blamed on it.
    pub fn announce(&self, call: Option<GetterCall>) {
        let mut word = [0; size_of::<usize>()];
        if postcard::to_slice(&call, &mut word).is_ok() {
            self.counters().call.store(usize::from_ne_bytes(word), Release);
        }
    }

    /// What was announced last.
    pub fn announced(&self) -> Option<GetterCall> {
        postcard::from_bytes(&self.counters().call.load(Acquire).to_ne_bytes()).ok().flatten()
    }

    /// The number of finished tasks.
    pub fn finished(&self) -> usize {
        self.counters().finished.load(Acquire)
    }

    /// Shows that a long task is getting on.
    pub fn beat(&self) {
        self.counters().heartbeats.fetch_add(1, Release);
    }

    /// A number that changes as long as the worker gets on.
    pub fn progress(&self) -> usize {
        self.finished().wrapping_add(self.counters().heartbeats.load(Acquire))
    }

    /// Where a dying worker leaves its stack.
    pub fn trace_area(&self) -> *mut u8 {
        // SAFETY: the area follows the buffer in the same mapping.
        unsafe { self.buffer().add(CAPACITY) }
    }

    /// The stack that a dead worker left.
    pub fn trace(&self) -> String {
        // SAFETY: the bytes are within the mapping, and their one writer is dead.
        let area = unsafe { std::slice::from_raw_parts(self.trace_area(), trace::SIZE) };
        String::from_utf8_lossy(area.split(|byte| *byte == 0).next().unwrap_or_default()).into()
    }

    /// A wild write of the driver's may have hit the counters, so they are never trusted.
    fn held(&self) -> usize {
        let counters = self.counters();
        counters.posted.load(Acquire).wrapping_sub(counters.sent.load(Acquire)).min(CAPACITY)
    }

    fn contents(&self) -> &[u8] {
        // SAFETY: the bytes are within the buffer. Its one writer is this process, or is dead.
        unsafe { std::slice::from_raw_parts(self.buffer(), self.held()) }
    }

    fn counters(&self) -> &Counters {
        // SAFETY: the mapping is aligned and lives as long as `self`; any bytes are valid atomics.
        unsafe { self.0.as_ref() }
    }

    fn buffer(&self) -> *mut u8 {
        // SAFETY: the buffer follows the counters in the same mapping.
        unsafe { self.0.as_ptr().add(1).cast() }
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        // SAFETY: `open` mapped this range, and no borrow of it outlives `self`.
        let _ = unsafe { munmap(self.0.as_ptr().cast(), SIZE) };
    }
}

/// A file in memory whose size no one can change.
pub(super) fn sealed_file(name: &str, size: u64) -> io::Result<File> {
    let file = File::from(memfd_create(name, MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
    file.set_len(size)?;
    fcntl_add_seals(&file, SealFlags::GROW | SealFlags::SHRINK)?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    fn socket_and_remainder_make_the_whole_stream(
        #[values(0, 1, CAPACITY, CAPACITY + 1, 3 * CAPACITY + 7)] length: usize,
    ) {
        let (harness, file) = Mailbox::create().unwrap();
        let mut worker = Mailbox::open(&file).unwrap();
        let stream: Vec<u8> = (0..length).map(|index| (index % 251) as u8).collect();
        let mut socket = Vec::new();
        for message in stream.chunks(1000) {
            worker.post(message, &mut socket).unwrap();
        }
        socket.extend(harness.remainder(socket.len()));
        assert_eq!(socket, stream);
    }

    #[test]
    fn a_death_in_the_middle_of_a_flush_repeats_nothing() {
        let (harness, file) = Mailbox::create().unwrap();
        let mut worker = Mailbox::open(&file).unwrap();
        worker.post(b"abcdef", &mut Vec::new()).unwrap();
        let mut socket = [0; 4];
        worker.flush(&mut socket.as_mut_slice()).unwrap_err();
        assert_eq!(harness.remainder(socket.len()), b"ef");
    }
}
