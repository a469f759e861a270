//! What a driver prints. It goes to a file of fixed size, so that a flood neither blocks the
//! driver nor fills the memory, and the file's position tells what belongs to which task.

use super::mailbox::sealed_file;
use rustix::process::{Resource, getrlimit};
use std::fs::File;
use std::io::{self, Seek};
use std::os::unix::fs::FileExt;

/// What one task may print. Beyond it, the driver's writes fail.
const CAPACITY: u64 = 64 << 20;
/// How much of the end is read, unless all is wanted. A sanitizer's longest report fits.
pub(crate) const END: u64 = 256 << 10;

/// The file behind a worker's standard output and error.
pub(super) struct Capture(pub File);

impl Capture {
    pub fn new() -> io::Result<Self> {
        // `ulimit -f` binds a file in memory too, and going over it is a fatal signal.
        let size = getrlimit(Resource::Fsize).current.map_or(CAPACITY, |most| most.min(CAPACITY));
        sealed_file("ur-conform-output", size).map(Self)
    }

    /// The last `most` bytes of what was printed since the last call.
    pub fn take(&mut self, most: u64) -> io::Result<Vec<u8>> {
        let end = self.0.stream_position()?.min(CAPACITY);
        let mut tail = vec![0; end.min(most) as usize];
        if end > 0 {
            self.0.read_exact_at(&mut tail, end.saturating_sub(most))?;
            self.0.rewind()?;
        }
        Ok(tail)
    }
}
