//! A sequence's memory: making it, giving it its bytes, and comparing it with the model.

use super::Run;
use crate::device_tests::toolkit::*;
use ur_conform_adapters::log::{self, Expectation, Step};
use ur_conform_expectations::commands::{Contents, Mode, Sequence, Storage};

/// The bytes of a difference that are shown, and that a reproducer checks.
const SHOWN: usize = 16;

/// One memory of a sequence.
#[derive(Clone, Copy)]
pub(super) struct Allocation {
    /// What commands name.
    pub handle: Handle,
    /// What is given its bytes and read back: the same, or a sub-buffer's parent.
    whole: Handle,
    /// The host's memory that it is, uses or was copied from, if any.
    host: Handle,
}

/// The bytes that a memory starts with.
pub(super) fn initial(salt: u32, memory: usize, size: usize) -> Data {
    let noise = |size| Data::noise(salt.wrapping_add(memory as u32), size);
    // Repeating is far quicker, and with a prime period a misplaced byte still shows.
    if size <= 512 { noise(size) } else { Data::Repeated { pattern: noise(59).bytes(), size } }
}

/// Stops unless the device says that it has all that `sequence` uses.
pub(super) fn require(trial: &Trial, sequence: &Sequence) -> Result {
    let lacks = |what: String| unsupported(format!("the device has no {what}"));
    if let Mode::Recorded(_) = sequence.mode {
        trial.require(COMMAND_BUFFER_SUPPORT_EXP)?;
    }
    for (index, memory) in sequence.memories.iter().enumerate() {
        match memory.storage {
            Storage::Usm(kind) if !trial.has_usm(kind)? => {
                return lacks(format!("access in {}", kind.query()));
            }
            Storage::SubBuffer(origin) => {
                let bits = trial.says(MEM_BASE_ADDR_ALIGN)?.unwrap_or(0).max(8);
                if !(origin as u64 * 8).is_multiple_of(bits) {
                    return lacks(format!("sub-buffer at an offset of {origin}"));
                }
            }
            Storage::Image { dimensions, pixel, .. } => {
                trial.require(IMAGE_SUPPORT)?;
                let [width, height, depth] = sequence.extent(index);
                let limits: &[QueryName] = match dimensions {
                    3 => &[IMAGE3D_MAX_WIDTH, IMAGE3D_MAX_HEIGHT, IMAGE3D_MAX_DEPTH],
                    _ => &[IMAGE2D_MAX_WIDTH, IMAGE2D_MAX_HEIGHT][..dimensions],
                };
                for (limit, pixels) in limits.iter().zip([width / pixel, height, depth]) {
                    if trial.require(*limit)? < pixels as u64 {
                        return lacks(format!("{limit} of {pixels}"));
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

impl Run<'_> {
    /// Makes each memory, and gives it its bytes.
    pub(super) fn allocate(&mut self) -> Result {
        for memory in 0..self.sequence.memories.len() {
            self.memories.push(self.make(memory)?);
        }
        if self.sequence.mode == Mode::Events { Ok(()) } else { self.initialise(false) }
    }

    /// Gives each memory other bytes, so that a second submission has something to do.
    pub(super) fn renew(&mut self) -> Result {
        let salt = !self.salt;
        self.contents =
            Contents::new(self.sequence, |memory, size| initial(salt, memory, size).bytes());
        self.initialise(true)
    }

    fn make(&self, memory: usize) -> Result<Allocation> {
        let (trial, context, size) =
            (self.trial, self.trial.shared_context()?, self.sequence.size(memory));
        let storage = self.sequence.memories[memory].storage;
        let (flags, skew) = match storage {
            Storage::Buffer(flags) | Storage::Image { flags, .. } => (flags, 0),
            Storage::HostPointer(skew) => (MEM_FLAG_READ_WRITE | MEM_FLAG_USE_HOST_POINTER, skew),
            _ => (MEM_FLAG_READ_WRITE, 0),
        };
        let mut host = Handle::NULL;
        if flags & (MEM_FLAG_USE_HOST_POINTER | MEM_FLAG_ALLOC_COPY_HOST_POINTER) != 0 {
            host = Handle(trial.host(skew + size).0 + skew);
            trial.store(host, &initial(self.salt, memory, size));
        }
        let whole = match storage {
            Storage::Host => trial.host(size),
            Storage::Usm(kind) => trial.usm(context, kind, size)?,
            Storage::Image { dimensions, pixel, .. } => {
                let [width, height, depth] = self.sequence.extent(memory);
                let ty = [MEM_TYPE_IMAGE1D, MEM_TYPE_IMAGE2D, MEM_TYPE_IMAGE3D][dimensions - 1];
                // Every adapter must have these formats, and in each of them any bits are a value.
                let channel = match pixel {
                    4 => IMAGE_CHANNEL_TYPE_UNSIGNED_INT8,
                    8 => IMAGE_CHANNEL_TYPE_UNORM_INT16,
                    _ => IMAGE_CHANNEL_TYPE_SIGNED_INT32,
                };
                let create = call!(urMemImageCreate {
                    hContext: context,
                    flags,
                    pImageFormat: fields!(
                        channelOrder = IMAGE_CHANNEL_ORDER_RGBA,
                        channelType = channel
                    ),
                    pImageDesc: fields!(r#type = ty, width = width / pixel, height, depth),
                    pHost: host,
                    phMem: OUT
                });
                // SAFETY: any host memory has the image's size, and outlives it.
                unsafe { trial.make(create) }?
            }
            // SAFETY: the same goes for a buffer.
            _ => unsafe { trial.buffer_from(context, flags, size, host) }?,
        };
        let Storage::SubBuffer(origin) = storage else {
            return Ok(Allocation { handle: whole, whole, host });
        };
        let handle = trial.sub_buffer(whole, origin, self.sequence.extent(memory)[0])?;
        Ok(Allocation { handle, whole, host })
    }

    fn initialise(&self, again: bool) -> Result {
        let salt = if again { !self.salt } else { self.salt };
        for (memory, Allocation { whole, host, .. }) in self.memories.iter().copied().enumerate() {
            let data = initial(salt, memory, self.sequence.size(memory));
            if self.is_addressable(memory) {
                self.trial.store(whole, &data);
            } else if again || host == Handle::NULL {
                let write =
                    self.whole(memory).write_call(self.trial.host_with(&data), data.size(), true);
                self.call(write.with(fields!(hQueue = self.queues[0])))?;
            }
        }
        Ok(self.trial.finish(self.queues[0])?)
    }

    /// Compares each memory with the model, once every queue is idle.
    pub(super) fn read_back(&mut self) -> Result {
        let mut copies = Vec::new();
        for memory in 0..self.memories.len() {
            let mut copy = self.memories[memory].whole;
            if !self.is_addressable(memory) {
                copy = self.trial.host(self.sequence.size(memory));
                let read = self.whole(memory).read_call(copy, self.sequence.size(memory), true);
                self.call(read.with(fields!(hQueue = self.queues[0])))?;
            }
            copies.push(copy);
        }
        self.trial.finish(self.queues[0])?;
        for (memory, copy) in copies.into_iter().enumerate() {
            self.compare(memory, 0, copy, self.sequence.size(memory), None)?;
        }
        Ok(())
    }

    fn is_addressable(&self, memory: usize) -> bool {
        matches!(
            self.sequence.memories[memory].storage,
            Storage::Host | Storage::Usm(Usm::Host | Usm::Shared)
        )
    }

    /// All of a memory, or of a sub-buffer's parent.
    fn whole(&self, memory: usize) -> Location {
        let (whole, [width, height, depth]) =
            (self.memories[memory].whole, self.sequence.extent(memory));
        match self.sequence.memories[memory].storage {
            Storage::Usm(_) => Location::Address(whole),
            Storage::Image { pixel, .. } => {
                Location::Image(whole, [width / pixel, height, depth], pixel)
            }
            _ => whole.into(),
        }
    }

    pub(super) fn compare_in_place(&mut self, memory: usize) -> Result {
        self.compare(memory, 0, self.memories[memory].whole, self.sequence.size(memory), None)
    }

    pub(super) fn mapped(&mut self, map: usize, pointer: Handle) {
        let size = self.sequence.commands[map].region[0];
        // SAFETY: the host uses it only once the map is complete, and `unmapped` gives it up.
        self.mappings
            .insert(map, unsafe { self.trial.hold(pointer, Held::HostMemory(size), None) });
    }

    pub(super) fn unmapped(&mut self, unmap: usize) -> Result {
        let pointer = self.sequence.map_of(unmap).and_then(|map| self.mappings.remove(&map));
        // SAFETY: it is held with nothing to call.
        Ok(pointer.map_or(Ok(()), |pointer| unsafe { self.trial.release_early(pointer) })?)
    }

    /// Reads and writes a complete mapping, as far as its flags allow.
    pub(super) fn use_mapping(&mut self, map: usize) -> Result {
        let (command, pointer) = (&self.sequence.commands[map], self.mappings[&map]);
        let (to, size) = (command.to.unwrap_or_default(), command.region[0]);
        let storage = self.sequence.memories[to.memory].storage;
        let start = storage.margins()[0] + to.origin[0];
        // UR does not say what a mapping for writing alone holds.
        if command.flags & MAP_FLAG_READ != 0 {
            self.compare(to.memory, start, pointer, size, Some(Got::WRONG_BYTES))?;
            if let Storage::HostPointer(_) = storage {
                let own = Handle(self.memories[to.memory].host.0 + start);
                self.compare(to.memory, start, own, size, Some(Got::STALE_HOST_MEMORY))?;
            }
        }
        if command.flags != MAP_FLAG_READ {
            // If it holds the buffer's bytes, the half that the host leaves must survive.
            let mut written = command.clone();
            if command.flags & MAP_FLAG_READ != 0 {
                written.region[0] = size.div_ceil(2);
            }
            let data = self.data(map, written.region[0]);
            self.trial.store(pointer, &data);
            self.contents.apply(&written, &data.bytes());
        }
        Ok(())
    }

    /// Holds the `size` bytes at `seen` to those of a memory from `start` on. A mapping has its
    /// own token for a difference.
    fn compare(
        &mut self,
        memory: usize,
        start: usize,
        seen: Handle,
        size: usize,
        mapping: Option<Got>,
    ) -> Result {
        let bytes = self.trial.load(seen, size);
        let difference =
            self.contents.compare(memory, start, &bytes).filter(|_| !self.has_differed);
        let Some(difference) = difference else { return Ok(()) };
        self.has_differed = true;
        let shown = difference.at..size.min(difference.at + SHOWN);
        let expected = &self.contents.bytes(memory)[start..][shown.clone()];
        let address = Handle(seen.0 + difference.at);
        log::record(|| {
            Step::Expect(Expectation::Memory(address, Data::Bytes(expected.into())), false)
        });
        let commands = &self.sequence.commands[..];
        let writer =
            commands.iter().rposition(|command| command.to.is_some_and(|to| to.memory == memory));
        let last =
            writer.or(commands.len().checked_sub(1)).map(|index| self.sequence.function(index));
        let is_overrun = difference.outside && last.is_some();
        let read = self.whole(memory).reader();
        let (function, got) = match mapping {
            Some(got) => ("urEnqueueMemBufferMap", got),
            None => {
                (last.unwrap_or(&read), if is_overrun { Got::OVERRUN } else { Got::WRONG_BYTES })
            }
        };
        let at = (start + difference.at) as isize
            - self.sequence.memories[memory].storage.margins()[0] as isize;
        let (count, found) = (difference.count, hex::encode(&bytes[shown]));
        let wrong = Stop::mismatch(function, "the model's bytes", got).trying(format!(
            "m{memory} has {count} wrong byte{}; from byte {at} it holds {found} instead of {}",
            if count == 1 { "" } else { "s" },
            hex::encode(expected)
        ));
        // If the fault is a missed wait, a command may yet write to the host.
        self.trial.keep_host_memory();
        self.trial.go_on(wrong).map(drop)
    }
}
