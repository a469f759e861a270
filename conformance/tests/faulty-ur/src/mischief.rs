//! What a driver can do to the process that it runs in.

use crate::fault::Mischief;
use crate::journal;
use std::ops::Range;
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// The descriptors that a worker may have opened for itself.
const DESCRIPTORS: Range<i32> = 3..64;
const FLOOD_BYTES: usize = 4 << 20;
/// A process forks this often at most, and each child ends by itself.
const FORKS: usize = 3;
const CHILD_SECONDS: u32 = 10;

pub fn commit(mischief: &Mischief) {
    match mischief {
        Mischief::Segfault => fatal("segfault", segfault),
        Mischief::SegfaultElsewhere => fatal("segfault", || {
            let _ = std::thread::spawn(segfault).join();
        }),
        Mischief::Abort => fatal("abort", || std::process::abort()),
        // SAFETY: raising a signal touches no memory.
        Mischief::Raise(signal) => fatal("raise", || _ = unsafe { libc::raise(*signal) }),
        Mischief::CatchSignals => catch_signals(),
        Mischief::TouchPage => touch_page(),
        Mischief::Exit(code) => fatal("exit", || std::process::exit(*code)),
        Mischief::Hang => fatal("hang", hang),
        Mischief::DeafHang => fatal("hang", || {
            for signal in 1..32 {
                // SAFETY: ignoring a signal installs no code.
                unsafe { libc::signal(signal, libc::SIG_IGN) };
            }
            hang();
        }),
        Mischief::CorruptHeap => risky("corrupt-heap", corrupt_heap),
        Mischief::FloodDescriptors => risky("flood-descriptors", || {
            DESCRIPTORS.filter(|fd| is_channel(*fd)).for_each(|fd| write(fd, &noise(4096)));
        }),
        Mischief::CloseDescriptors => risky("close-descriptors", || DESCRIPTORS.for_each(close)),
        Mischief::CloseOutput => close_output(),
        Mischief::Sleep(milliseconds) => std::thread::sleep(Duration::from_millis(*milliseconds)),
        Mischief::Print(text) => (1..3).for_each(|fd| write(fd, &[text, &b"\n"[..]].concat())),
        Mischief::Flood => {
            let noise = noise(4096);
            (0..FLOOD_BYTES / noise.len()).for_each(|round| write(1 + round as i32 % 2, &noise));
        }
        Mischief::Fork => fork(),
        Mischief::LeakDescriptor => std::mem::forget(std::fs::File::open("/dev/null")),
        Mischief::LeakMapping => leak_mapping(),
        // The bytes are written, so that they take memory and not only addresses.
        Mischief::LeakMemory(bytes) => _ = std::hint::black_box(vec![1_u8; *bytes].leak()),
    }
}

/// Does what no run may pass with.
fn fatal(name: &str, act: impl FnOnce()) {
    journal::note(format!("fatal {name}"));
    act();
}

/// Does what a run may or may not survive.
fn risky(name: &str, act: impl FnOnce()) {
    journal::note(format!("risky {name}"));
    act();
}

/// Once only: afterwards those numbers go to the files that the library itself opens.
fn close_output() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| (1..3).for_each(close));
}

fn segfault() {
    // SAFETY: nothing is mapped in the first page, so this ends the process, as it is meant to.
    unsafe { std::ptr::without_provenance_mut::<u8>(16).write_volatile(0) };
}

/// Installs handlers as drivers do: they open a protected page, and swallow all else.
fn catch_signals() {
    extern "C" fn handle(_: i32, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
        // SAFETY: `info` is the kernel's, and an address that starts no page is refused.
        unsafe { libc::mprotect((*info).si_addr(), 1, libc::PROT_READ | libc::PROT_WRITE) };
    }
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGABRT] {
        // SAFETY: the structure is plain data, and the handler fits its flags.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = handle as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO;
            libc::sigaction(signal, &raw const action, std::ptr::null_mut());
        }
    }
}

/// Writes to a protected page, as the host does to shared memory that is on the device.
fn touch_page() {
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the page is new. The write ends the process unless a handler opens the page.
    unsafe {
        let page = libc::mmap(std::ptr::null_mut(), 1, libc::PROT_NONE, kind, -1, 0);
        page.cast::<u8>().write_volatile(0);
        libc::munmap(page, 1);
    }
}

fn hang() {
    loop {
        std::thread::sleep(Duration::from_secs(3600));
    }
}

fn corrupt_heap() {
    for size in [24, 100, 1000] {
        // SAFETY: it is not sound, on purpose: the write runs over the next blocks of the heap.
        unsafe {
            std::hint::black_box(libc::malloc(size)).cast::<u8>().write_bytes(0x41, size + 64)
        };
    }
}

/// Leaves a child that holds every descriptor open, as a driver's helper process would.
fn fork() {
    static DONE: AtomicUsize = AtomicUsize::new(0);
    if DONE.fetch_add(1, Relaxed) >= FORKS {
        return;
    }
    // SAFETY: the child calls only functions that are safe after a fork.
    let child = unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::sleep(CHILD_SECONDS);
            libc::_exit(0);
        }
        child
    };
    if child > 0 {
        journal::note(format!("fork {child}"));
    }
}

/// A shared mapping, since the kernel would merge a private one with its neighbours.
fn leak_mapping() {
    let kind = libc::MAP_SHARED | libc::MAP_ANONYMOUS;
    // SAFETY: the page is new, and is never used.
    unsafe { libc::mmap(std::ptr::null_mut(), 1, libc::PROT_READ, kind, -1, 0) };
}

fn noise(bytes: usize) -> Vec<u8> {
    (0..bytes).map(|index| (index * 167 + 13) as u8).collect()
}

/// Whether `fd` is a pipe or a socket. Files are left alone.
fn is_channel(fd: i32) -> bool {
    use std::os::unix::fs::FileTypeExt;
    std::fs::metadata(format!("/proc/self/fd/{fd}"))
        .is_ok_and(|found| found.file_type().is_fifo() || found.file_type().is_socket())
}

fn write(fd: i32, bytes: &[u8]) {
    // SAFETY: `bytes` is valid for reads of its length.
    unsafe { libc::write(fd, bytes.as_ptr().cast(), bytes.len()) };
}

fn close(fd: i32) {
    // SAFETY: it is not ours to close, which is the fault that was asked for.
    unsafe { libc::close(fd) };
}
