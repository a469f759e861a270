//! The tests of `workloads`. Each mixes one theme into plain commands.

use super::catalogue::{List, Test};
use super::generate::{Draw, Focus, Tie, graphs, workloads::*};
use super::*;
use crate::constants::*;
use Operation::*;

const BUFFER: Storage = Storage::BUFFER;
const DEVICE: Storage = Storage::Usm(Usm::Device);
const HOST: Storage = Storage::Usm(Usm::Host);
const SHARED: Storage = Storage::Usm(Usm::Shared);
const VALUES: &[usize] = &[1, 2, 3];
const ANY_KERNEL: &[usize] = &[0, 1, 2, 3, 4, 5];

impl Sequence {
    fn has(&self, operations: &[Operation]) -> bool {
        self.commands.iter().any(|command| operations.contains(&command.operation))
    }

    fn has_launch(&self, is_it: fn(&Launch) -> bool) -> bool {
        self.commands.iter().any(|command| is_it(&command.launch))
    }

    fn has_buffer(&self, flag: u32) -> bool {
        self.memories
            .iter()
            .any(|it| matches!(it.storage, Storage::Buffer(flags) if flags & flag != 0))
    }

    fn has_memory(&self, is_it: fn(&Memory) -> bool) -> bool {
        self.memories.iter().any(is_it)
    }
}

impl Test {
    /// Its theme is in a sequence of which this `is_true`.
    fn about(&mut self, is_true: impl Fn(&Sequence) -> bool + Send + Sync + 'static) -> &mut Self {
        self.theme = Some(Box::new(is_true));
        self
    }

    /// It is blocked by these tests too, which try its theme by itself.
    fn after(&mut self, controls: &[&str]) -> &mut Self {
        self.controls.extend(controls.iter().map(ToString::to_string));
        self
    }
}

impl List {
    pub(super) fn workloads(&mut self) {
        // It owns each fault that needs no theme. The others are long, and some look for leaks by
        // themselves, so it alone takes a census.
        self.add(
            "mixed_commands",
            "commands give the same bytes however they are mixed",
            8,
            plain,
        )
        .takes_census = true;
        self.queues_and_events();
        self.memories();
        self.kernels();
        self.graphs();
        self.experimental();
        self.sizes();
        self.leaks();
        self.devices_and_threads();
    }

    fn queues_and_events(&mut self) {
        self.add(
            "mixed_queue_flags",
            "a queue with several flags runs its commands as any other does",
            8,
            flagged,
        )
        .about(|it| it.queues.iter().any(|flags| *flags > 1));
        self.add(
            "long_runs",
            "a queue takes any number of commands before it is finished",
            4,
            long_run,
        )
        .about(|it| it.commands.len() > 8);
        self.add("mixed_barriers", "barriers order a program, however many there are", 4, |draw| {
            tied(draw, &[Tie::Between(Barrier), Tie::Between(Barrier), Tie::WaitList])
        })
        .about(|it| it.has(&[Barrier]))
        .after(&["barrier", "barrier_with_list"]);
        self.add("mixed_markers", "markers order a program, however many there are", 4, |draw| {
            tied(draw, &[Tie::Between(Marker), Tie::Between(Marker), Tie::WaitList])
        })
        .about(|it| it.has(&[Marker]))
        .after(&["events_wait", "events_wait_with_list"]);
        self.add(
            "released_events",
            "an event may be released while commands still wait for it",
            4,
            |draw| with_habit(draw, Habit::ReleasesEvents),
        )
        .about(|it| it.habits.contains(&Habit::ReleasesEvents));
        self.add(
            "released_queues",
            "a queue that is released still runs its commands, and their events stay",
            4,
            released_queues,
        )
        .about(|it| it.has(&[ReleaseQueue]));
        self.add("mixed_event_types", "each event tells of its own command", 3, |draw| {
            with_habit(draw, Habit::ChecksTypes)
        })
        .about(|it| it.habits.contains(&Habit::ChecksTypes));
        self.add(
            "mixed_event_states",
            "each event is complete once its queue is finished",
            4,
            |draw| with_habit(draw, Habit::ChecksStatus),
        )
        .about(|it| it.habits.contains(&Habit::ChecksStatus));
        let statement = "each event of a profiled queue has its times, whatever the other flags";
        self.add("mixed_event_times", statement, 4, |draw| profiled(draw, false))
            .about(|it| it.habits.contains(&Habit::ChecksTimes));
    }

    fn memories(&mut self) {
        self.add(
            "mixed_buffer_sizes",
            "commands of any size, offset and pattern share buffers",
            3,
            |draw| varied(draw, &[Fill, Copy, Write, Read], &[BUFFER]),
        )
        .after(&["buffer_fill", "buffer_copy"]);
        self.add(
            "mixed_usm_sizes",
            "commands of any size, offset and pattern share USM",
            3,
            |draw| varied(draw, &[UsmFill, UsmCopy, UsmFill], &[DEVICE, HOST, SHARED]),
        )
        .after(&["device_usm_fill", "device_usm_copy"]);
        self.add(
            "mixed_rectangles",
            "commands on rectangles share buffers with others",
            3,
            |draw| varied(draw, &[WriteRect, CopyRect, ReadRect], &[BUFFER]),
        )
        .about(|it| it.has(&[WriteRect, CopyRect, ReadRect]))
        .after(&["buffer_read_rect", "buffer_write_rect", "buffer_copy_rect"]);
        self.add("mixed_usm_rows", "copies of rows share USM with other commands", 3, |draw| {
            varied(draw, &[UsmCopy2d], &[DEVICE, HOST])
        })
        .about(|it| it.has(&[UsmCopy2d]))
        .after(&["device_usm_copy_2d"]);
        self.add("mixed_prefetches", "a prefetch keeps the order of other commands", 3, |draw| {
            varied(draw, &[Prefetch], &[SHARED])
        })
        .about(|it| it.has(&[Prefetch]))
        .after(&["usm_prefetch"]);
        self.add(
            "mixed_images",
            "commands on images keep their order and their pixels among others",
            4,
            |draw| images(draw, Making::Plain),
        )
        .about(|it| it.has(&[ImageRead, ImageWrite, ImageCopy]))
        .after(&["image_2d_copy"]);
        let statement = "a mapping shows what earlier commands wrote, and later ones see what \
            the host wrote";
        self.add("mixed_maps", statement, 3, |draw| mappings(draw, Focus::Any))
            .about(|it| it.has(&[Map]))
            .after(&["buffer_map"]);
        self.add("mixed_host_pointer_maps", statement, 3, |draw| {
            mappings(draw, Focus::HostPointer)
        })
        .about(|it| it.has_memory(|it| matches!(it.storage, Storage::HostPointer(_))))
        .after(&["host_pointer_buffer_map"]);
        self.add("mixed_host_allocated_maps", statement, 3, |draw| {
            mappings(draw, Focus::HostAllocated)
        })
        .about(|it| it.has_buffer(MEM_FLAG_ALLOC_HOST_POINTER))
        .after(&["host_allocated_buffer_map"]);
        self.add(
            "reused_sources",
            "a buffer that was made as a copy has nothing more to do with its source",
            3,
            |draw| mappings(draw, Focus::Copied),
        )
        .about(|it| it.has_buffer(MEM_FLAG_ALLOC_COPY_HOST_POINTER));
        self.add(
            "mixed_sub_buffers",
            "commands and kernels use sub-buffers of each access",
            4,
            sub_buffers,
        )
        .about(|it| it.has_memory(|it| matches!(it.storage, Storage::SubBuffer(_))))
        .after(&["sub_buffer_copy"]);
        self.add(
            "released_buffers",
            "buffers are made and released while other commands run",
            2,
            |draw| allocations(draw, &[BUFFER], Making::Plain, [Allocate, Release], false),
        )
        .about(|it| it.has(&[Allocate, Release]) && it.has_memory(|it| it.storage == BUFFER));
        self.add(
            "freed_usm",
            "USM is allocated and freed while commands use it and other memory",
            3,
            |draw| {
                let in_flight = draw.flip();
                allocations(
                    draw,
                    &[DEVICE, HOST, SHARED],
                    Making::Plain,
                    [Allocate, Release],
                    in_flight,
                )
            },
        )
        .about(|it| {
            it.has(&[Allocate, Release])
                && it.has_memory(|it| matches!(it.storage, Storage::Usm(_)))
        });
        self.add(
            "pooled_usm",
            "a pool gives out memory again only once commands are done with it",
            3,
            |draw| {
                let in_flight = draw.flip();
                allocations(
                    draw,
                    &[DEVICE, HOST, SHARED],
                    Making::Pooled,
                    [Allocate, Release],
                    in_flight,
                )
            },
        )
        .about(|it| it.has_memory(|it| it.making == Making::Pooled));
    }

    fn kernels(&mut self) {
        self.add(
            "value_arguments",
            "a kernel gets each scalar, vector and struct that it is given",
            3,
            |draw| launches(draw, VALUES, |_, _| ()),
        )
        .about(|it| it.has_launch(|it| it.signature > 0));
        self.add(
            "local_arguments",
            "each local argument has memory of its own, aligned for its type",
            3,
            |draw| launches(draw, &[4, 5], |_, _| ()),
        )
        .about(|it| it.has_launch(Launch::has_locals));
        self.add(
            "arguments_in_any_order",
            "a kernel's arguments may be given in any order",
            3,
            |draw| launches(draw, ANY_KERNEL, |draw, launch| launch.order = 1 + draw.below(6)),
        )
        .about(|it| it.has_launch(|it| it.order > 0));
        let statement =
            "a kernel of any signature runs in the work-groups that are suggested for it";
        self.add("suggested_groups", statement, 3, |draw| {
            let sequence = launches(draw, ANY_KERNEL, |_, launch| launch.shape = 1);
            Sequence { habits: vec![Habit::AsksForGroups], ..sequence }
        })
        .about(|it| it.habits.contains(&Habit::AsksForGroups));
        self.add(
            "linked_kernels",
            "the kernels of a linked program are those of its source",
            2,
            |draw| launches(draw, ANY_KERNEL, |_, launch| launch.program = Program::Linked),
        )
        .about(|it| it.has_launch(|it| it.program == Program::Linked));
        self.add(
            "reloaded_kernels",
            "the kernels of a program that is made from a binary are those of the original",
            2,
            |draw| launches(draw, ANY_KERNEL, |_, launch| launch.program = Program::Reloaded),
        )
        .about(|it| it.has_launch(|it| it.program == Program::Reloaded));
    }

    fn graphs(&mut self) {
        const RECORDS: &[&str] = &["command_buffer_finalizes"];
        let statement = "a command buffer runs each command after its sync points, and among \
            those of its queue";
        self.add("recorded_graphs", statement, 6, graphs::shapes)
            .about(|it| !it.graphs.is_empty())
            .after(RECORDS);
        let statement = "each submission of a command buffer runs after the earlier ones, on \
            whichever queue";
        self.add("resubmitted_graphs", statement, 4, graphs::resubmitted)
            .about(Sequence::is_resubmitted)
            .after(RECORDS);
        let statement = "a command buffer need not have the order of its queue";
        self.add("unlike_graphs", statement, 4, graphs::unlike)
            .about(|it| it.graphs.iter().any(|graph| graph.in_order != it.is_in_order(0)))
            .after(RECORDS);
        let statement =
            "a profiled command buffer runs on a profiled queue, and its event has times";
        self.add("profiled_graphs", statement, 2, |draw| profiled(draw, true))
            .about(|it| !it.graphs.is_empty() && it.is_profiled(0))
            .after(RECORDS);
        let statement = "an update changes the launches that it names, from the next submission on";
        self.add("updated_graphs", statement, 4, |draw| graphs::updated(draw, false))
            .about(|it| it.has(&[Update]))
            .after(&["command_buffer_updates"]);
        let statement = "an update leaves alone the arguments that it does not name";
        self.add("partly_updated_graphs", statement, 4, |draw| graphs::updated(draw, true))
            .about(|it| it.commands.iter().any(|it| it.operation == Update && it.flags != 0))
            .after(&["command_buffer_updates"]);
        let statement = "each kind of command in a command buffer waits for its own events, and \
            signals its own";
        self.add("graph_events", statement, 12, |draw| graphs::tied_by_events(draw, 1))
            .about(|it| it.habits.contains(&Habit::TiesNodes))
            .after(RECORDS);
        let statement = "a command's events are those of its latest update";
        self.add("updated_graph_events", statement, 12, |draw| graphs::tied_by_events(draw, 2))
            .about(|it| it.habits.contains(&Habit::TiesNodes) && it.is_resubmitted())
            .after(&["graph_events"]);
    }

    fn experimental(&mut self) {
        for (name, operation, control) in [
            ("mixed_timestamps", Timestamp, "timestamps_are_recorded"),
            ("mixed_host_tasks", HostTask, "host_task_runs"),
            ("mixed_native_commands", NativeCommand, "native_command_runs"),
        ] {
            let statement =
                format!("{} keeps the order of its queue and its events", operation.function());
            self.add(name, statement, 3, move |draw| relayed(draw, operation))
                .about(move |it| it.has(&[operation]))
                .after(&[control]);
        }
        self.add(
            "mixed_device_waits",
            "urDeviceWaitExp returns once the commands of every queue are complete",
            3,
            device_waits,
        )
        .about(|it| it.has(&[DeviceWait]))
        .after(&["device_waits"]);
        self.add(
            "enqueued_allocations",
            "memory whose allocation and free are enqueued is its own between them",
            6,
            enqueued_allocations,
        )
        .about(|it| it.has(&[EnqueuedAllocate]))
        .after(&["async_usm_allocates"]);
        self.add(
            "bindless_copies",
            "a bindless copy moves its region, whose width is in bytes, and its event completes",
            4,
            |draw| images(draw, Making::Bindless),
        )
        .about(|it| it.has_memory(|it| it.making == Making::Bindless))
        .after(&["bindless_images_allocate"]);
        self.add(
            "experimental_event_types",
            "the event of an experimental command has its type",
            5,
            |draw| {
                let themes: [fn(&mut Draw) -> Sequence; 5] = [
                    graphs::shapes,
                    enqueued_allocations,
                    |draw| relayed(draw, Timestamp),
                    |draw| relayed(draw, HostTask),
                    |draw| relayed(draw, NativeCommand),
                ];
                let mut sequence = draw.pick(&themes)(draw);
                for it in &mut sequence.commands {
                    it.event =
                        it.is_enqueued() && !it.operation.is_basic() && it.operation != Compute;
                }
                Sequence { habits: vec![Habit::ChecksTypes], ..sequence }
            },
        )
        .about(|it| it.habits.contains(&Habit::ChecksTypes));
    }

    /// Drivers change their way of copying at a few MiB, and have kept sizes in 32 bits.
    fn sizes(&mut self) {
        const OF_BUFFERS: &[(Operation, Storage)] =
            &[(Write, BUFFER), (Copy, BUFFER), (Read, Storage::Host)];
        const OF_USM: &[(Operation, Storage)] =
            &[(UsmCopy, HOST), (UsmCopy, DEVICE), (UsmCopy, DEVICE), (UsmCopy, Storage::Host)];
        const FILLS: [&[(Operation, Storage)]; 2] =
            [&[(Fill, BUFFER), (Copy, BUFFER)], &[(UsmFill, DEVICE), (UsmCopy, DEVICE)]];
        self.add(
            "large_transfers",
            "a command of many MiB moves every byte before it is complete",
            4,
            |draw| {
                let (steps, size) = (
                    draw.pick(&[OF_BUFFERS, OF_USM, FILLS[0], FILLS[1]]),
                    (16 << 20) + 4 * draw.number(&[3, 1025]),
                );
                chain(draw, steps, size, Mode::Direct)
            },
        )
        .about(|it| it.commands.iter().any(|command| command.region[0] > 1 << 20));
        self.add(
            "context_copies",
            "urUSMContextMemcpyExp returns once its copy is complete",
            2,
            |draw| {
                let (size, to) = if draw.case == 0 {
                    (64 << 20, DEVICE)
                } else {
                    (draw.number(&[4100, 1 << 20]), HOST)
                };
                context_copies(draw, size, to)
            },
        )
        .after(&["context_copies_usm"]);
        self.add(
            "huge_transfers",
            "a command of more than 2^31 or 2^32 bytes moves them all",
            6,
            |draw| {
                let steps = draw.pick(&[
                    FILLS[0],
                    FILLS[1],
                    &[(Fill, BUFFER), (Read, HOST), (Write, BUFFER)],
                ]);
                let blocks = draw.pick(&[9, 17]);
                chain(draw, steps, blocks, Mode::Huge)
            },
        );
    }

    fn leaks(&mut self) {
        let statement = "a program that releases all that it makes leaks nothing";
        self.add("repeated_commands", statement, 2, |draw| repeated(draw, false, false));
        self.add("repeated_events", statement, 2, |draw| repeated(draw, true, false));
        self.add("repeated_maps", statement, 1, |draw| repeated(draw, true, true))
            .after(&["buffer_map"]);
        self.add("repeated_graphs", statement, 3, graphs::repeated)
            .after(&["command_buffer_finalizes"]);
    }

    fn devices_and_threads(&mut self) {
        let has_two = |it: &Sequence| it.devices != Devices::One;
        let statement = "a buffer follows transfers from one device of its context to another";
        self.add(
            "kernels_across_devices",
            "a buffer follows kernels from one device of its context to another",
            2,
            |draw| {
                let devices = draw.pick(&[Devices::Peers, Devices::SubDevices]);
                on_devices(draw, devices, true)
            },
        )
        .about(has_two);
        for (name, devices) in
            [("across_devices", Devices::Peers), ("across_sub_devices", Devices::SubDevices)]
        {
            self.add(name, statement, 3, move |draw| on_devices(draw, devices, false)).about(
                move |it| has_two(it) && it.has(&[Fill, Copy, Write, Read, UsmFill, UsmCopy]),
            );
        }
        self.add(
            "across_contexts",
            "two contexts work side by side, and urEventWait takes events of both",
            2,
            in_contexts,
        )
        .about(|it| it.devices == Devices::Contexts);
        self.add(
            "calls_from_new_threads",
            "any call may be the first that a thread makes",
            8,
            |draw| {
                let themes: [fn(&mut Draw) -> Sequence; 4] = [
                    mixed,
                    |draw| launches(draw, &[0, 4], |_, _| ()),
                    |draw| mappings(draw, Focus::Any),
                    |draw| with_habit(draw, Habit::ChecksStatus),
                ];
                let mut sequence = draw.pick(&themes)(draw);
                sequence.habits.push(Habit::NewThreads);
                sequence
            },
        )
        .about(|it| it.habits.contains(&Habit::NewThreads));
        let is_threaded =
            |it: &Sequence| matches!(it.mode, Mode::Threads(_) | Mode::SharedQueues(_));
        self.add(
            "programs_in_threads",
            "threads may run programs at once, each with its own objects",
            3,
            |draw| threaded(draw, Mode::Threads(4)),
        )
        .about(is_threaded);
        // Each of these has a worker of its own, and the tests after them a new one.
        self.add(
            "shared_queues",
            "threads may share a queue. UR does not promise this, but SYCL needs it",
            6,
            |draw| threaded(draw, Mode::SharedQueues(4)),
        )
        .about(is_threaded)
        .is_promised = false;
        let statement = "a mapping for writing holds the buffer's bytes, and keeps those that the \
            host leaves. UR does not promise this, but OpenCL does";
        self.add("partly_written_maps", statement, 2, write_map)
            .about(|it| it.habits.contains(&Habit::ReadsWriteMaps))
            .after(&["buffer_map"])
            .is_promised = false;
        self.add(
            "released_in_flight",
            "a command keeps its buffers and its kernel alive. UR does not promise this, but \
             OpenCL does",
            3,
            |draw| {
                let sequence =
                    allocations(draw, &[BUFFER], Making::Plain, [Allocate, Release], true);
                Sequence { habits: vec![Habit::ReleasesKernels], ..sequence }
            },
        )
        .about(|it| it.has(&[Release]) || it.habits.contains(&Habit::ReleasesKernels))
        .is_promised = false;
    }
}
