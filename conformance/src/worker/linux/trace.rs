//! The stack of a worker that has crashed or hung, taken inside a signal handler. Nothing here
//! allocates, since the heap may be what is broken.

use std::ffi::{CStr, c_char, c_void};
use std::io::Write;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

/// The bytes that the text of a stack may take.
pub(super) const SIZE: usize = 8 << 10;
const MOST_FRAMES: usize = 64;

/// Where the harness looks for the stack. Without it, the stack goes to standard error.
static AREA: AtomicPtr<u8> = AtomicPtr::new(std::ptr::null_mut());
/// What a handler runs on when the thread's own stack has overflowed.
static mut SPARE_STACK: [u8; SPARE] = [0; SPARE];
const SPARE: usize = 256 << 10;

/// Has a later stack written to `area`.
///
/// # Safety
///
/// `area` is good for writes of [`SIZE`] bytes until the process ends. This is called once.
pub(super) unsafe fn prepare(area: *mut u8) {
    AREA.store(area, SeqCst);
    let spare = &raw mut SPARE_STACK;
    let stack = libc::stack_t { ss_sp: spare.cast(), ss_flags: 0, ss_size: SPARE };
    // SAFETY: only this thread is given the spare stack, and the array has room for one frame.
    unsafe {
        libc::sigaltstack(&raw const stack, std::ptr::null_mut());
        // The first call loads the unwinder, which a handler must not do.
        libc::backtrace([std::ptr::null_mut()].as_mut_ptr(), 1);
    }
}

/// Whether this process is a worker, and so not the harness itself.
pub(super) fn is_prepared() -> bool {
    !AREA.load(SeqCst).is_null()
}

/// Writes the stack that a signal interrupted, one frame a line. Only one thread may call it.
pub(super) fn write(context: Option<&libc::ucontext_t>) {
    let mut written = 0;
    let mut emit = |address: usize| {
        let mut line = [0; 1025];
        let mut rest = &mut line[..1023];
        let _ = describe(address, &mut rest);
        let length = 1023 - rest.len();
        line[length] = b'\n';
        let area = AREA.load(SeqCst);
        if area.is_null() {
            let _ = rustix::io::write(rustix::stdio::stderr(), &line[..=length]);
        } else if written + length + 2 <= SIZE {
            // SAFETY: the line, and the NUL that follows it, end within the area.
            unsafe { area.add(written).copy_from_nonoverlapping(line.as_ptr(), length + 2) };
            written += length + 1;
        }
    };
    // This comes first, since a wrecked stack may crash the unwinder.
    let interrupted = context.and_then(program_counter);
    interrupted.into_iter().for_each(&mut emit);
    let mut frames = [std::ptr::null_mut::<c_void>(); MOST_FRAMES];
    // SAFETY: the array has as many elements as the call is told of.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), MOST_FRAMES as _) };
    let frames = &frames[..count as usize];
    let own = frames.iter().position(|frame| Some(frame.addr()) == interrupted);
    // A frame holds where its call returns to, and the call itself is just before that.
    let callers = frames.iter().skip(own.map_or(0, |own| own + 1));
    callers.filter_map(|frame| frame.addr().checked_sub(1)).for_each(emit);
}

/// `/lib/libfoo.so+0x1a2b in foo`, where the symbol is an exported one.
fn describe(address: usize, out: &mut impl Write) -> std::io::Result<()> {
    // SAFETY: the structure is plain data, which the call fills.
    let mut info: libc::Dl_info = unsafe { std::mem::zeroed() };
    // SAFETY: any address may be asked about.
    if unsafe { libc::dladdr(address as *const c_void, &raw mut info) } == 0 {
        return write!(out, "{address:#x}");
    }
    // SAFETY: each name is null, or a string that lives as long as its library.
    let text =
        |name: *const c_char| (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_bytes());
    out.write_all(text(info.dli_fname).unwrap_or_default())?;
    write!(out, "+{:#x}", address - info.dli_fbase.addr())?;
    text(info.dli_sname).map_or(Ok(()), |symbol| out.write_all(b" in ").and(out.write_all(symbol)))
}

fn program_counter(context: &libc::ucontext_t) -> Option<usize> {
    #[cfg(target_arch = "x86_64")]
    return Some(context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize);
    #[cfg(target_arch = "aarch64")]
    return Some(context.uc_mcontext.pc as usize);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    None
}
