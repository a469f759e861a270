//! Running the suite's kernels, and reading their results.

use super::*;
use std::ffi::CStr;
use std::ptr::with_exposed_provenance;
use ur_conform_adapters::member;
use ur_conform_adapters::ur::kernels;

/// The control of every test that rests on what a kernel computes.
pub const KERNELS_RUN: &str = "kernel_result_comes_back";
/// What a finding calls the kernel that gave a wrong result. The launch's own name varies.
pub const KERNEL: &str = "kernel";
/// The kernel of the smallest module, for a test that needs a program of its own. It writes one
/// word, which is 1 unless its specialization constant is set.
pub const SMALLEST: &str = "specialized";
/// What the kernels count up from.
pub const FIRST: u32 = 0x2000_0001;
/// The bytes that follow an output, and must stay as they are.
const GUARD: usize = 64;

/// `count` words that count up from [`FIRST`].
pub fn counting(count: usize) -> Data {
    Data::Counting { first: FIRST, step: 1, size: 4 * count }
}

/// The arguments after its output with which `count_up` writes [`counting`] words.
pub fn counting_args(count: usize) -> [Arg; 3] {
    [count as u32, FIRST, 1].map(Arg::from)
}

/// The arguments of a kernel: the buffer `output`, and then `args`.
pub fn writing_to(output: Handle, args: &[Arg]) -> Vec<Arg> {
    [&[Arg::Buffer(output)], args].concat()
}

/// A work-group of `most` items, or as near to it as the longest `sides` allow.
pub fn fit(most: usize, sides: [usize; 3]) -> [usize; 3] {
    let mut left = most;
    sides.map(|longest| {
        let side = left.min(longest).max(1);
        left /= side;
        side
    })
}

/// What the kernel `ids` writes over `range`: 21 words for each of the first `count` items.
pub fn ids(range: Range, count: usize) -> Data {
    let (Range { offset, global, .. }, local) = (range, range.local.unwrap_or([1; 3]));
    let groups = [0, 1, 2].map(|axis| global[axis] / local[axis]);
    let all = |[x, y, z]: [usize; 3]| (0..x * y * z).map(move |i| [i % x, i / x % y, i / x / y]);
    let items = all(groups).flat_map(|group| all(local).map(move |item| (group, item)));
    let words = items.take(count).flat_map(|(group, item)| {
        let id = [0, 1, 2].map(|axis| offset[axis] + group[axis] * local[axis] + item[axis]);
        [0, 1, 2].map(|axis| [id, global, offset, item, local, group, groups].map(|of| of[axis]))
    });
    Data::words(words.flatten().map(|word| word as u32))
}

impl Trial<'_> {
    /// A new object for the kernel `name`, whose module is built once for the device.
    pub fn kernel_named(&self, name: &str) -> Result<Handle> {
        let may_lack = self.session.has_vendor_kernels() && !kernels::is_basic(name);
        match self.kernel(self.fixtures.program_with(name, "")?, name) {
            Err(failure) if may_lack && failure.returned(&[ResultCode::INVALID_KERNEL_NAME]) => {
                untried(format!("the file of --kernels has no {name}"))
            }
            made => Ok(made?),
        }
    }

    /// The same, unless the suite has no such kernel for the device.
    pub fn kernel_if_any(&self, name: &str) -> Result<Option<Handle>> {
        match self.kernel_named(name) {
            Err(Stop::Missing(Missing::Unsupported(_) | Missing::Untried(_))) => Ok(None),
            kernel => kernel.map(Some),
        }
    }

    /// A program that has [`SMALLEST`], and is not built yet.
    pub fn unbuilt_program(&self) -> Result<Handle> {
        Ok(self.program(self.shared_context()?, &self.fixtures.code(SMALLEST)?)?)
    }

    /// The platform's own build option for that of a `frontend`, such as `-O2`.
    pub fn backend_option(&self, frontend: &str) -> Result<String, FailedCall> {
        let ask = call!(urPlatformGetBackendOption {
            hPlatform: self.fixtures.root.listed.platform,
            pFrontendOption: frontend,
            ppPlatformOption: OUT
        });
        // SAFETY: the platform is live, and gives a C string that the adapter keeps.
        let text = unsafe { CStr::from_ptr(with_exposed_provenance(self.output(ask)?.0)) };
        Ok(text.to_string_lossy().into())
    }

    /// What `kernel` says of itself on this device.
    pub fn kernel_says(&self, kernel: Handle, query: QueryName) -> Result<Option<u64>> {
        Ok(self.session.number(self.on_device(kernel), query)?)
    }

    /// The most items, and the longest sides, that a work-group of `kernel` may have.
    pub fn group_limits(&self, kernel: Handle) -> Result<(usize, [usize; 3])> {
        let most = self.require(MAX_WORK_GROUP_SIZE)?;
        let own = self.kernel_says(kernel, KERNEL_GROUP_INFO_WORK_GROUP_SIZE)?.unwrap_or(most);
        Ok((most.min(own).max(1) as usize, self.per_dimension(MAX_WORK_ITEM_SIZES)?))
    }

    /// The first three numbers of the device's answer to `query`. None is less than 1.
    pub fn per_dimension(&self, query: QueryName) -> Result<[usize; 3]> {
        let numbers = self.session.numbers(self.device(), query)?;
        Ok([0, 1, 2].map(|axis| numbers.get(axis).map_or(1, |number| (*number).max(1) as usize)))
    }

    /// Host memory with the work-group that the driver suggests for `launch` on `queue`. It is
    /// told the launch's arguments, unless it is to rest on those that the kernel `has_already`.
    pub fn suggested_group(
        &self,
        queue: Handle,
        launch: &Call,
        has_already: bool,
    ) -> Result<Handle> {
        let of = |name| launch.argument(usize::MAX, name).clone();
        let suggest = match has_already {
            true => call!(urKernelGetSuggestedLocalWorkSize {}),
            false => call!(urKernelGetSuggestedLocalWorkSizeWithArgs {
                numArgs: of(member!(Member::numArgs)),
                pArgs: of(member!(Member::pArgs))
            }),
        };
        let (sizes, global) =
            (self.host(size_of::<[usize; 3]>()), of(member!(Member::pGlobalWorkSize)));
        let dimensions = of(member!(Member::workDim));
        let suggest = suggest.with(fields!(
            hKernel = of(member!(Member::hKernel)),
            hQueue = queue,
            numWorkDim = dimensions.clone(),
            pGlobalWorkOffset = [0; 3],
            pGlobalWorkSize = global.clone(),
            pSuggestedLocalWorkSize = sizes
        ));
        // SAFETY: the arguments are those of a launch, and each array has three sizes.
        let function = self.optional(unsafe { self.call(suggest) })?.function;
        let (Argument::List(sides), Argument::Number(dimensions)) = (global, dimensions) else {
            panic!("{launch:?} is no launch")
        };
        for (axis, side) in sides.iter().take(dimensions as usize).enumerate() {
            let (&Argument::Number(side), word) = (side, size_of::<usize>()) else { continue };
            self.expect_number(&function, Handle(sizes.0 + axis * word), word, 1..=side)?;
        }
        Ok(sizes)
    }

    /// A buffer for a kernel to write `size` bytes to.
    pub fn new_output(&self, size: usize) -> Result<Handle> {
        self.buffer_with(&Data::filled(UNTOUCHED, size + GUARD))
    }

    /// Host memory that holds what a kernel wrote to such an output.
    fn read_output(&self, output: Handle, size: usize) -> Result<Handle> {
        let copy = self.read(self.default_queue()?, output, size + GUARD)?;
        self.expect_memory(KERNEL, Handle(copy.0 + size), &Data::filled(UNTOUCHED, GUARD))
            .trying("just past the output")?;
        Ok(copy)
    }

    /// Fails if the `size` bytes of `copy` are all as they were before the kernel ran.
    fn expect_written(&self, copy: Handle, size: usize) -> Result {
        match size > 0 && self.load(copy, size) == vec![UNTOUCHED; size] {
            true => Stop::mismatch(KERNEL, "the right data", Got::NOTHING_WRITTEN),
            false => Ok(()),
        }
    }

    /// Holds such an output to `expected`.
    pub fn expect_kernel_output(&self, output: Handle, expected: &Data) -> Result {
        let copy = self.read_output(output, expected.size())?;
        let compared = self.expect_memory(KERNEL, copy, expected);
        compared.or_else(|wrong| self.expect_written(copy, expected.size()).and(Err(wrong)))
    }

    /// Runs `kernel` on a new output of `size` bytes and then `args`. Gives host memory that holds
    /// what it wrote there.
    ///
    /// # Safety
    ///
    /// Those are the kernel's arguments, and it touches no memory beyond theirs.
    pub unsafe fn run_kernel(
        &self,
        kernel: Handle,
        range: Range,
        args: &[Arg],
        size: usize,
    ) -> Result<Handle> {
        let output = self.new_output(size)?;
        // SAFETY: the caller's promise.
        unsafe { self.launch(self.default_queue()?, kernel, range, &writing_to(output, args)) }?;
        let copy = self.read_output(output, size)?;
        self.expect_written(copy, size).map(|()| copy)
    }

    /// The same, where the kernel must write `expected`.
    ///
    /// # Safety
    ///
    /// As for [`run_kernel`](Self::run_kernel).
    pub unsafe fn expect_kernel(
        &self,
        kernel: Handle,
        range: Range,
        args: &[Arg],
        expected: &Data,
    ) -> Result {
        let output = self.new_output(expected.size())?;
        // SAFETY: the caller's promise.
        unsafe { self.launch(self.default_queue()?, kernel, range, &writing_to(output, args)) }?;
        self.expect_kernel_output(output, expected)
    }

    /// Has each item of `range`, which has no offset, write a number of its own.
    pub fn expect_counting(&self, range: Range) -> Result {
        let (kernel, count) = (self.kernel_named("count_up")?, range.global.iter().product());
        // SAFETY: it writes at most `count` words.
        unsafe { self.expect_kernel(kernel, range, &counting_args(count), &counting(count)) }
    }

    /// Runs `kernel`, which is a [`SMALLEST`], and blames `function` unless it does its work.
    pub fn expect_to_run(&self, function: &str, kernel: Handle) -> Result {
        self.expect_to_run_in(self.shared_context()?, function, kernel)
    }

    /// The same, for a kernel of `context`.
    pub fn expect_to_run_in(&self, context: Handle, function: &str, kernel: Handle) -> Result {
        let (queue, out) = (self.queue(context, self.device(), 0)?, self.buffer(context, 4)?);
        self.write(queue, out, &Data::words([0]))?;
        // SAFETY: the kernel writes one word.
        unsafe { self.launch(queue, kernel, Range::items(1), &[Arg::Buffer(out)]) }?;
        self.expect_contents(function, queue, out, &Data::words([1]))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case(512, [512, 512, 512], [512, 1, 1])]
    #[case(1024, [256, 2, 64], [256, 2, 2])]
    #[case(256, [usize::MAX; 3], [256, 1, 1])]
    #[case(256, [0, 16, 4], [1, 16, 4])]
    #[case(4, [3, 2, 2], [3, 1, 1])]
    fn a_work_group_spills_into_further_dimensions(
        #[case] most: usize,
        #[case] sides: [usize; 3],
        #[case] expected: [usize; 3],
    ) {
        assert_eq!(super::fit(most, sides), expected);
    }
}
