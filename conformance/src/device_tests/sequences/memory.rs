//! A sequence's memory: making it, giving it its bytes, and comparing it with the model.

use super::*;
use ur_conform_adapters::log::{self, Expectation, Step};
use ur_conform_expectations::commands::{Making, Storage};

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
    /// The queue and the event of the latest command on it, where devices share it.
    pub latest: Option<(usize, Handle)>,
}

impl Allocation {
    fn of(whole: Handle) -> Self {
        Self { handle: whole, whole, host: Handle::NULL, latest: None }
    }
}

/// The bytes that a memory starts with.
pub(super) fn initial(salt: u32, memory: usize, size: usize) -> Data {
    let noise = |size| Data::noise(salt.wrapping_add(memory as u32), size);
    // Repeating is far quicker, and with a prime period a misplaced byte still shows.
    if size <= 512 { noise(size) } else { Data::Repeated { pattern: noise(59).bytes(), size } }
}

impl Run<'_> {
    /// Makes each memory that no command does, and gives it its bytes.
    pub(super) fn allocate(&mut self) -> Result {
        let (sequence, context) = (self.sequence, self.sites[0].context);
        if let Some(pooled) = sequence.memories.iter().position(|it| it.making == Making::Pooled) {
            self.pool = match sequence.has_device_pool(pooled) {
                true => self.trial.async_pool(context)?,
                false => self.trial.pool(context)?,
            };
        }
        for memory in 0..sequence.memories.len() {
            let made = sequence
                .maker(memory)
                .map_or_else(|| self.make(memory), |_| Ok(Allocation::of(Handle::NULL)));
            self.memories.push(made?);
        }
        if sequence.mode == Mode::Events { Ok(()) } else { self.initialise(false) }
    }

    pub(super) fn pool_of(&self, memory: usize) -> Handle {
        if self.sequence.memories[memory].making == Making::Pooled {
            self.pool
        } else {
            Handle::NULL
        }
    }

    /// Takes the memory at `start`, whose allocation the command at `index` has enqueued.
    pub(super) fn allocated(&mut self, index: usize, start: Handle) {
        let memory = self.sequence.commands[index].to.unwrap_or_default().memory;
        let held = if self.is_addressable(memory) { Held::HostMemory } else { Held::DeviceMemory };
        // SAFETY: the model lets it be used only between that command and the one that frees it.
        self.memories[memory] =
            Allocation::of(unsafe { self.trial.hold(start, held(self.sizes[memory]), None) });
    }

    /// Gives each memory other bytes, so that a second submission has something to do.
    pub(super) fn renew(&mut self) -> Result {
        let salt = !self.salt;
        self.backlog.clear();
        self.contents =
            Contents::new(self.sequence, |memory, size| initial(salt, memory, size).bytes());
        self.initialise(true)
    }

    pub(super) fn make(&self, memory: usize) -> Result<Allocation> {
        let (trial, size) = (self.trial, self.sizes[memory]);
        let (context, commands::Memory { storage, making, .. }) =
            (self.sites[self.sequence.home(memory)].context, self.sequence.memories[memory]);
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
            Storage::Usm(kind) => trial.usm_from(context, kind, size, self.pool_of(memory), 0)?,
            Storage::Image { dimensions, pixel, .. } => {
                let [width, height, depth] = self.sequence.extent(memory);
                let (format, desc) =
                    bindless::described(dimensions, [width / pixel, height, depth], pixel);
                if making == Making::Bindless {
                    return Ok(Allocation::of(trial.bindless_image(context, (format, desc))?));
                }
                let create = call!(urMemImageCreate {
                    hContext: context,
                    flags,
                    pImageFormat: format,
                    pImageDesc: desc,
                    pHost: host,
                    phMem: OUT
                });
                // SAFETY: any host memory has the image's size, and outlives it.
                unsafe { trial.make(create) }?
            }
            // SAFETY: the same goes for a buffer.
            _ => unsafe { trial.buffer_from(context, flags, size, host) }?,
        };
        let handle = match storage {
            Storage::SubBuffer(origin) => {
                let access = if let Making::Access(flags) = making { flags } else { flags };
                trial.sub_buffer_with(whole, access, origin, self.sequence.extent(memory)[0])?
            }
            _ => whole,
        };
        if self.is_reused(memory) {
            trial.store(host, &Data::filled(UNTOUCHED, size));
        }
        Ok(Allocation { handle, host, ..Allocation::of(whole) })
    }

    /// Whether the host has taken back the memory that `memory` is a copy of.
    fn is_reused(&self, memory: usize) -> bool {
        let is_copy = |flags| flags & MEM_FLAG_ALLOC_COPY_HOST_POINTER != 0;
        self.has(Habit::ReusesSources)
            && matches!(self.sequence.memories[memory].storage, Storage::Buffer(flags) if is_copy(flags))
    }

    fn initialise(&mut self, again: bool) -> Result {
        let salt = if again { !self.salt } else { self.salt };
        for memory in
            (0..self.memories.len()).filter(|memory| self.sequence.maker(*memory).is_none())
        {
            let (Allocation { whole, host, .. }, data) =
                (self.memories[memory], initial(salt, memory, self.sizes[memory]));
            if self.sequence.mode == Mode::Huge {
                self.fill_blocks(memory)?;
            } else if self.is_addressable(memory) {
                self.trial.store(whole, &data);
            } else if again || host == Handle::NULL {
                self.copy_whole(memory, self.trial.host_with(&data), true)?;
            }
        }
        self.finish_copies()
    }

    /// Compares each memory with the model, once every queue is idle.
    pub(super) fn read_back(&mut self) -> Result {
        let mut copies = Vec::new();
        for memory in (0..self.memories.len()).filter(|memory| self.sequence.keeps(*memory)) {
            if self.sequence.mode == Mode::Huge {
                self.compare_blocks(memory)?;
            } else if self.is_addressable(memory) {
                copies.push((memory, self.memories[memory].whole));
            } else {
                let copy = self.trial.host(self.sizes[memory]);
                self.copy_whole(memory, copy, false)?;
                copies.push((memory, copy));
            }
        }
        self.finish_copies()?;
        for (memory, copy) in copies {
            let size = self.sizes[memory];
            self.compare(memory, 0, copy, size, None)?;
            if self.is_reused(memory) {
                let kept = self.trial.expect_memory(
                    "urMemBufferCreate",
                    self.memories[memory].host,
                    &Data::filled(UNTOUCHED, size),
                );
                self.trial.go_on(
                    kept.changing(|mismatch| mismatch.got = Got::SOURCE_CHANGED)
                        .trying(format!("the source of m{memory}")),
                )?;
            }
        }
        Ok(())
    }

    /// Has the home queue of `memory` copy all of it from `host` (`inward`) or to it.
    fn copy_whole(&mut self, memory: usize, host: Handle, inward: bool) -> Result {
        let (whole, size, position) =
            (self.whole(memory), self.sizes[memory], self.home_queue(memory));
        let mut copy = if inward {
            whole.write_call(host, size, true)
        } else {
            whole.read_call(host, size, true)
        };
        if self.sequence.memories[memory].making == Making::Bindless {
            let extent @ [row, rows, _] = self.sequence.extent(memory);
            let (image, host) =
                ((whole, [0; 3], None), (Location::Address(host), [0; 3], Some([row, row * rows])));
            copy = if inward {
                self.bindless_copy(host, image, extent)
            } else {
                self.bindless_copy(image, host, extent)
            };
        }
        let queue = self.queues[position];
        if !self.sequence.devices.share_a_context() {
            return Ok(self.call(copy.with(fields!(hQueue = queue))).map(drop)?);
        }
        let waits = Vec::from_iter(self.memories[memory].latest.map(|(_, event)| event));
        // SAFETY: see `Run`.
        self.memories[memory].latest =
            Some((position, unsafe { self.trial.enqueue(queue, copy.after(&waits)) }?));
        Ok(())
    }

    fn finish_copies(&self) -> Result {
        let homes = (0..self.memories.len()).map(|memory| self.home_queue(memory)).chain([0]);
        let mut homes = std::collections::BTreeSet::from_iter(homes).into_iter();
        Ok(homes.try_for_each(|queue| self.trial.finish(self.queues[queue]))?)
    }

    fn is_addressable(&self, memory: usize) -> bool {
        match self.sequence.memories[memory].storage {
            Storage::Host | Storage::Usm(Usm::Host) => true,
            // Without `CONCURRENT_ACCESS` the host may not touch it while another thread's kernel runs.
            Storage::Usm(Usm::Shared) => {
                !matches!(self.sequence.mode, Mode::Threads(_) | Mode::SharedQueues(_))
            }
            _ => false,
        }
    }

    /// All of a memory, or of a sub-buffer's parent.
    pub(super) fn whole(&self, memory: usize) -> Location {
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
        self.compare(memory, 0, self.memories[memory].whole, self.sizes[memory], None)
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
        let reads = command.flags & MAP_FLAG_READ != 0 || self.has(Habit::ReadsWriteMaps);
        if reads {
            self.compare(to.memory, start, pointer, size, Some(Got::WRONG_BYTES))?;
            if let Storage::HostPointer(_) = storage {
                let own = Handle(self.memories[to.memory].host.0 + start);
                self.compare(to.memory, start, own, size, Some(Got::STALE_HOST_MEMORY))?;
            }
        }
        if command.flags != MAP_FLAG_READ {
            // If it holds the buffer's bytes, the half that the host leaves must survive.
            let mut written = command.clone();
            if reads {
                written.region[0] = size.div_ceil(2);
            }
            let data = self.data(map, written.region[0]);
            self.trial.store(pointer, &data);
            self.catch_up();
            self.contents.apply(&written, &data.bytes());
        }
        Ok(())
    }

    /// Holds the `size` bytes at `seen` to those of a memory from `start` on. A mapping has its
    /// own token for a difference.
    pub(super) fn compare(
        &mut self,
        memory: usize,
        start: usize,
        seen: Handle,
        size: usize,
        mapping: Option<Got>,
    ) -> Result {
        let bytes = self.trial.load(seen, size);
        self.catch_up();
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
