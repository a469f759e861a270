//! A sequence's kernels, and their launches.

use super::*;
use ur_conform_adapters::member;
use ur_conform_expectations::commands::launch::{Parameter, SHAPES};
use ur_conform_expectations::commands::{Making, Place, Program, Storage};

impl Run<'_> {
    /// Gives each launch its kernel. Launches share one object wherever they can.
    pub(super) fn make_kernels(&mut self) -> Result {
        let (mut made, commands) = (BTreeMap::new(), self.sequence.commands.iter().enumerate());
        for (index, command) in commands.filter(|(_, it)| it.operation == Operation::Compute) {
            let own = self.has(Habit::ReleasesKernels).then_some(index);
            let key = (
                command.launch.signature,
                command.launch.program,
                self.sequence.site(command.queue),
                own,
            );
            let kernel =
                made.get(&key).map_or_else(|| self.make_kernel(index), |kernel| Ok(*kernel))?;
            made.insert(key, kernel);
            self.kernels.insert(index, kernel);
        }
        Ok(())
    }

    fn make_kernel(&self, index: usize) -> Result<Handle> {
        let (trial, command) = (self.trial, &self.sequence.commands[index]);
        let (name, site) = (command.launch.kernel(), self.site(command.queue));
        let built = trial.kernel_named(name)?;
        if command.launch.program == Program::Built && site.context == trial.shared_context()? {
            return Ok(built);
        }
        let program =
            trial.fixtures.program_at([site.context, site.device], name, command.launch.program)?;
        let kernel = trial.kernel(program, name)?;
        if let Some(count) = trial.session.number(built, KERNEL_INFO_NUM_ARGS)? {
            let counted =
                trial.expect_answer("urKernelGetInfo", kernel, KERNEL_INFO_NUM_ARGS, count as u32);
            counted
                .or_else(|_| {
                    Stop::mismatch(
                        "urKernelGetInfo",
                        format!("{count} arguments"),
                        Got::OTHER_COUNT,
                    )
                })
                .trying(format!(
                    "KERNEL_INFO_NUM_ARGS of {name}, against that of the program which was built"
                ))?;
        }
        Ok(kernel)
    }

    /// Releases the kernel that the command at `index` has just launched, if that is the habit.
    pub(super) fn release_kernel(&self, index: usize) -> Result {
        let kernel = self.kernels.get(&index).filter(|_| self.has(Habit::ReleasesKernels));
        kernel.map_or(Ok(()), |kernel| self.release(*kernel))
    }

    /// What the slow or quick kernel at `index` does.
    pub(super) fn late_fill(&self, index: usize) -> LateFill {
        let command = &self.sequence.commands[index];
        let word =
            ur_conform_adapters::ur::number(&self.data(index, command.pattern).bytes()) as u32;
        LateFill {
            target: self.location(command.to.unwrap_or_default()),
            size: command.region[0],
            word,
        }
    }

    /// The call that launches or appends the kernel at `index`, less its queue or command buffer.
    pub(super) fn launch(&self, index: usize) -> Result<Call> {
        let (trial, command) = (self.trial, &self.sequence.commands[index]);
        let (kernel, range, args) = match command.operation {
            Operation::Kernel => {
                let races = self.sequence.slow_command() == Some(index);
                let length = if races { trial.delay_length() } else { command.is_slow().into() };
                let args = trial.late_fill_args(self.late_fill(index), length)?;
                (
                    trial.kernel_named("late_fill")?,
                    Range::one_group([1; 3]),
                    args.into_iter().enumerate().collect(),
                )
            }
            _ => {
                let args = self.args(index);
                let ordered =
                    command.launch.positions().into_iter().map(|at| (at, args[at].clone()));
                (self.kernels[&index], range(command.launch.shape), Vec::from_iter(ordered))
            }
        };
        let mut call = trial.launch_or_append(command.is_node(), kernel, range, &args)?;
        if range.local.is_none() && self.has(Habit::AsksForGroups) {
            let sizes = trial.suggested_group(self.queues[command.queue], &call, false)?;
            call = call.with(fields!(pLocalWorkSize = sizes));
        }
        // Where a release allows it, a launch with no work-group has no offset either.
        let declared = trial.session.table.function(&call.function);
        let offset = member!(Member::pGlobalWorkOffset);
        if range.local.is_none() && declared.is_some_and(|it| !it.refuses_null(offset)) {
            call = call.with(fields!(pGlobalWorkOffset = 0));
        }
        Ok(call)
    }

    /// The arguments of the launch or the update at `index`.
    pub(super) fn args(&self, index: usize) -> Vec<Arg> {
        let command = &self.sequence.commands[index];
        let [from, to] = [command.from, command.to].map(Option::unwrap_or_default);
        let is_write_only = |place: Place| {
            self.sequence.memories[place.memory].storage == Storage::Buffer(MEM_FLAG_WRITE_ONLY)
        };
        let memory = |place: Place, usual| match (
            self.location(place),
            self.sequence.memories[place.memory].making,
        ) {
            (Location::Buffer(buffer, _), Making::Access(flags)) => Arg::Object(buffer, flags),
            (Location::Buffer(buffer, _), _) if is_write_only(place) => {
                Arg::Object(buffer, MEM_FLAG_WRITE_ONLY)
            }
            (Location::Buffer(buffer, _), _) => Arg::Object(buffer, usual),
            (other, _) => other.arg(),
        };
        let values = command
            .launch
            .arguments(command.region[0] / 4, &self.data(index, command.pattern).bytes());
        let arg = |(parameter, bytes): (&Parameter, Vec<u8>)| match parameter {
            Parameter::Input if from.memory != to.memory => memory(from, MEM_FLAG_READ_ONLY),
            Parameter::Input | Parameter::Output => memory(to, MEM_FLAG_READ_WRITE),
            Parameter::Local(_) => Arg::Local(bytes.len()),
            _ => Arg::Value(bytes),
        };
        command.launch.parameters().iter().zip(values).map(arg).collect()
    }
}

/// The work-items of a launch of `shape`.
pub(super) fn range(shape: usize) -> Range {
    let (sides, local) = SHAPES[shape];
    let global = [0, 1, 2].map(|axis| sides.get(axis).copied().unwrap_or(1));
    Range { dimensions: sides.len(), offset: [0; 3], global, local }
}
