//! A sequence's memory: making it, giving it its bytes, and comparing it with the model.

use super::Run;
use super::calls::region;
use crate::device_tests::{Stop, Trial};
use crate::model::OVERRUN;
use ur_conform_adapters::log::{self, Call, Data, Expectation, OUT, Step};
use ur_conform_adapters::ur::Held;
use ur_conform_adapters::{Handle, call, fields};
use ur_conform_expectations::commands::{Contents, Mode, Sequence, Storage, Usm};
use ur_conform_expectations::constants::*;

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
pub(super) fn require(trial: &Trial<'_>, sequence: &Sequence) -> Result<(), Stop> {
    let lacks = |what: String| Err(Stop::unsupported(format!("the device has no {what}")));
    if let Mode::Recorded(_) = sequence.mode {
        trial.require("COMMAND_BUFFER_SUPPORT_EXP")?;
    }
    for (index, memory) in sequence.memories.iter().enumerate() {
        match memory.storage {
            Storage::Usm(kind) if !trial.has_usm(kind)? => {
                return lacks(format!("access in {}", kind.query()));
            }
            Storage::SubBuffer(origin) => {
                let bits = trial.says("MEM_BASE_ADDR_ALIGN")?.unwrap_or(0).max(8);
                if !(origin as u64 * 8).is_multiple_of(bits) {
                    return lacks(format!("sub-buffer at an offset of {origin}"));
                }
            }
            Storage::Image { dimensions, pixel, .. } => {
                trial.require("IMAGE_SUPPORT")?;
                let [width, height, depth] = sequence.extent(index);
                let sides = [("WIDTH", width / pixel), ("HEIGHT", height), ("DEPTH", depth)];
                for (side, pixels) in &sides[..dimensions] {
                    if trial.require(&format!("IMAGE{}D_MAX_{side}", dimensions.max(2)))?
                        < *pixels as u64
                    {
                        return lacks(format!("image with a {side} of {pixels}"));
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
    pub(super) fn allocate(&mut self) -> Result<(), Stop> {
        for memory in 0..self.sequence.memories.len() {
            self.memories.push(self.make(memory)?);
        }
        if self.sequence.mode == Mode::Events { Ok(()) } else { self.initialise(false) }
    }

    /// Gives each memory other bytes, so that a second submission has something to do.
    pub(super) fn renew(&mut self) -> Result<(), Stop> {
        let salt = !self.salt;
        self.contents =
            Contents::new(self.sequence, |memory, size| initial(salt, memory, size).bytes());
        self.initialise(true)
    }

    fn make(&self, memory: usize) -> Result<Allocation, Stop> {
        let (trial, context, size) = (self.trial, self.context, self.sequence.size(memory));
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
        // SAFETY: any host memory has the object's size, and outlives it.
        let make = |call: Call| unsafe { trial.make(call, "urMemRelease") };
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
                let format =
                    fields! { channelOrder: IMAGE_CHANNEL_ORDER_RGBA, channelType: channel };
                let desc = fields! { r#type: ty, width: width / pixel, height, depth };
                make(call!(urMemImageCreate {
                    hContext: context,
                    flags,
                    pImageFormat: format,
                    pImageDesc: desc,
                    pHost: host,
                    phMem: OUT
                }))?
            }
            _ => {
                let properties = (host != Handle::NULL).then(|| fields! { pHost: host });
                make(call!(urMemBufferCreate {
                    hContext: context,
                    flags,
                    size,
                    pProperties: properties,
                    phBuffer: OUT
                }))?
            }
        };
        let Storage::SubBuffer(origin) = storage else {
            return Ok(Allocation { handle: whole, whole, host });
        };
        let handle = trial.sub_buffer(whole, origin, self.sequence.extent(memory)[0])?;
        Ok(Allocation { handle, whole, host })
    }

    fn initialise(&self, again: bool) -> Result<(), Stop> {
        let salt = if again { !self.salt } else { self.salt };
        for (memory, Allocation { whole, host, .. }) in self.memories.iter().copied().enumerate() {
            let data = initial(salt, memory, self.sequence.size(memory));
            if self.is_addressable(memory) {
                self.trial.store(whole, &data);
            } else if again || host == Handle::NULL {
                self.call(self.whole_copy(memory, self.trial.host_with(&data), true))?;
            }
        }
        Ok(self.trial.finish(self.queues[0])?)
    }

    /// Compares each memory with the model, once every queue is idle.
    pub(super) fn read_back(&mut self) -> Result<(), Stop> {
        let mut copies = Vec::new();
        for memory in 0..self.memories.len() {
            let mut copy = self.memories[memory].whole;
            if !self.is_addressable(memory) {
                copy = self.trial.host(self.sequence.size(memory));
                self.call(self.whole_copy(memory, copy, false))?;
            }
            copies.push(copy);
        }
        self.trial.finish(self.queues[0])?;
        for (memory, copy) in copies.into_iter().enumerate() {
            self.compare(memory, 0, copy, self.sequence.size(memory), None);
        }
        Ok(())
    }

    fn is_addressable(&self, memory: usize) -> bool {
        matches!(
            self.sequence.memories[memory].storage,
            Storage::Host | Storage::Usm(Usm::Host | Usm::Shared)
        )
    }

    /// The call that copies all of a memory from `host` (`inward`) or to it.
    #[rustfmt::skip]
    fn whole_copy(&self, memory: usize, host: Handle, inward: bool) -> Call {
        let (whole, size) = (self.memories[memory].whole, self.sequence.size(memory));
        let storage = self.sequence.memories[memory].storage;
        let region = region(self.sequence.extent(memory), storage.pixel());
        let call = match (storage, inward) {
            (Storage::Usm(_), true) => call!(urEnqueueUSMMemcpy { blocking: true, pDst: whole, pSrc: host, size }),
            (Storage::Usm(_), false) => call!(urEnqueueUSMMemcpy { blocking: true, pDst: host, pSrc: whole, size }),
            (Storage::Image { .. }, true) => call!(urEnqueueMemImageWrite { hImage: whole, blockingWrite: true, region, pSrc: host }),
            (Storage::Image { .. }, false) => call!(urEnqueueMemImageRead { hImage: whole, blockingRead: true, region, pDst: host }),
            (_, true) => call!(urEnqueueMemBufferWrite { hBuffer: whole, blockingWrite: true, size, pSrc: host }),
            (_, false) => call!(urEnqueueMemBufferRead { hBuffer: whole, blockingRead: true, size, pDst: host }),
        };
        call.with("hQueue", self.queues[0])
    }

    pub(super) fn compare_in_place(&mut self, memory: usize) {
        self.compare(memory, 0, self.memories[memory].whole, self.sequence.size(memory), None);
    }

    pub(super) fn mapped(&mut self, map: usize, pointer: Handle) {
        let size = self.sequence.commands[map].region[0];
        // SAFETY: the host uses it only once the map is complete, and `unmapped` gives it up.
        self.mappings
            .insert(map, unsafe { self.trial.hold(pointer, Held::HostMemory(size), None) });
    }

    pub(super) fn unmapped(&mut self, unmap: usize) -> Result<(), Stop> {
        let pointer = self.sequence.map_of(unmap).and_then(|map| self.mappings.remove(&map));
        // SAFETY: it is held with nothing to call.
        Ok(pointer.map_or(Ok(()), |pointer| unsafe { self.trial.release_early(pointer) })?)
    }

    /// Reads and writes a complete mapping, as far as its flags allow.
    pub(super) fn use_mapping(&mut self, map: usize) {
        let (command, pointer) = (&self.sequence.commands[map], self.mappings[&map]);
        let (to, size) = (command.to.unwrap_or_default(), command.region[0]);
        let storage = self.sequence.memories[to.memory].storage;
        let start = storage.margins()[0] + to.origin[0];
        // UR does not say what a mapping for writing alone holds.
        if command.flags & MAP_FLAG_READ != 0 {
            self.compare(to.memory, start, pointer, size, Some("WRONG_BYTES"));
            if let Storage::HostPointer(_) = storage {
                let own = Handle(self.memories[to.memory].host.0 + start);
                self.compare(to.memory, start, own, size, Some("STALE_HOST_MEMORY"));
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
    }

    /// Holds the `size` bytes at `seen` to those of a memory from `start` on. A mapping has its
    /// own token for a difference.
    fn compare(
        &mut self,
        memory: usize,
        start: usize,
        seen: Handle,
        size: usize,
        mapping: Option<&str>,
    ) {
        let bytes = self.trial.load(seen, size);
        let difference =
            self.contents.compare(memory, start, &bytes).filter(|_| !self.has_differed);
        let Some(difference) = difference else { return };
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
        let token = mapping.unwrap_or(if is_overrun { OVERRUN } else { "WRONG_BYTES" });
        let read = self.whole_copy(memory, seen, false).function;
        let function =
            if mapping.is_some() { "urEnqueueMemBufferMap" } else { last.unwrap_or(&read) };
        let at = (start + difference.at) as isize
            - self.sequence.memories[memory].storage.margins()[0] as isize;
        let (count, found) = (difference.count, hex::encode(&bytes[shown]));
        let stop = Stop::mismatch(function, "the model's bytes", token).trying(format!(
            "m{memory} has {count} wrong byte{}; from byte {at} it holds {found} instead of {}",
            if count == 1 { "" } else { "s" },
            hex::encode(expected)
        ));
        // If the fault is a missed wait, a command may yet write to the host.
        self.trial.keep_host_memory();
        self.trial.note(stop);
    }
}
