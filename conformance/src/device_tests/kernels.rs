//! Running the suite's kernels and reading their results, and the test that shows that this works.

use super::{DeviceTest, Stop, Trial};
use crate::model::Mismatch;
use ur_conform_adapters::log::Data;
use ur_conform_adapters::ur::{Arg, Range, UrError, kernels, objects};
use ur_conform_adapters::{Handle, Target, call};
use ur_conform_expectations::{ResultCode, family};

/// The control of every test that rests on what a kernel computes.
pub(super) const KERNELS_RUN: &str = "kernel_result_comes_back";
/// The objects that such a test needs.
pub(super) const WITH_KERNELS: &[&str] =
    &["context", "command_queue", "buffer", "event", "program", "kernel"];
/// What a finding calls the kernel that gave a wrong result. The launch's own name varies.
pub(super) const KERNEL: &str = "kernel";
/// What an output holds before a kernel runs.
pub(super) const UNTOUCHED: u8 = 0xcd;
/// So many more bytes follow an output, and must stay as they are.
const GUARD: usize = 64;

pub(super) const TESTS: &[DeviceTest] = &[DeviceTest::new(
    family::LIMITS,
    KERNELS_RUN,
    "a kernel that is launched runs, and what it writes to a buffer can be read back",
    &[],
    WITH_KERNELS,
    |trial| trial.expect_counting(Range::items(16)),
)];

/// A work-group of `most` items, or as near to it as the longest `sides` allow.
pub(super) fn fit(most: usize, sides: [usize; 3]) -> [usize; 3] {
    let mut left = most;
    sides.map(|longest| {
        let side = left.min(longest).max(1);
        left /= side;
        side
    })
}

impl Trial<'_> {
    /// A new object for the kernel `name`, whose module is built once for the device.
    pub fn kernel_named(&self, name: &str) -> Result<Handle, Stop> {
        let made = self.kernel(self.fixtures.program_with(name, "")?, name);
        let may_lack = self.session.has_vendor_kernels() && !kernels::is_basic(name);
        made.map_err(|fault| match fault {
            UrError::Returned(_, ResultCode::INVALID_KERNEL_NAME) if may_lack => {
                Stop::unsupported(format!("the file of --kernels has no {name}"))
            }
            fault => fault.into(),
        })
    }

    /// What `kernel` says of itself on this device.
    pub fn kernel_says(&self, kernel: Handle, query: &str) -> Result<Option<u64>, Stop> {
        Ok(self.session.number(Target([kernel.0, self.device().0, 0]), query)?)
    }

    /// The in-order queue that the device's tests share. It is empty between calls of `complete`.
    pub fn shared_queue(&self) -> Result<Handle, Stop> {
        Ok(self.fixtures.get(&objects::QUEUE)?)
    }

    /// A buffer in the shared context that holds `data`.
    pub fn buffer_with(&self, data: &Data) -> Result<Handle, Stop> {
        let buffer = self.buffer(self.shared_context()?, data.size())?;
        self.write(self.shared_queue()?, buffer, data)?;
        Ok(buffer)
    }

    /// Host memory that holds the `size` bytes at `offset` in such a buffer.
    pub fn read_back(&self, buffer: Handle, offset: usize, size: usize) -> Result<Handle, Stop> {
        let copy = self.host_with(&Data::filled(UNTOUCHED, size));
        let read = call!(urEnqueueMemBufferRead { hBuffer: buffer, offset, size, pDst: copy });
        // SAFETY: the copy is of this size, and UR refuses a range that the buffer lacks.
        unsafe { self.complete(self.shared_queue()?, read) }?;
        Ok(copy)
    }

    /// A buffer for a kernel to write `size` bytes to.
    pub fn new_output(&self, size: usize) -> Result<Handle, Stop> {
        self.buffer_with(&Data::filled(UNTOUCHED, size + GUARD))
    }

    /// Host memory that holds what was written to such an output.
    pub fn read_output(&self, output: Handle, size: usize) -> Result<Handle, Stop> {
        let copy = self.read_back(output, 0, size + GUARD)?;
        self.expect_memory(KERNEL, Handle(copy.0 + size), &Data::filled(UNTOUCHED, GUARD))
            .map_err(|stop| stop.trying("just past the output".into()))?;
        Ok(copy)
    }

    /// Holds such an output to `expected`.
    pub fn expect_output_buffer(&self, output: Handle, expected: &Data) -> Result<(), Stop> {
        let copy = self.read_output(output, expected.size())?;
        self.expect_memory(KERNEL, copy, expected).or_else(|wrong| {
            self.expect_written(copy, expected.size())?;
            Err(wrong)
        })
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
    ) -> Result<Handle, Stop> {
        // SAFETY: the caller's promise.
        let copy =
            self.read_output(unsafe { self.launch_on_output(kernel, range, args, size) }?, size)?;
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
    ) -> Result<(), Stop> {
        // SAFETY: the caller's promise.
        self.expect_output_buffer(
            unsafe { self.launch_on_output(kernel, range, args, expected.size()) }?,
            expected,
        )
    }

    /// # Safety
    ///
    /// As for [`run_kernel`](Self::run_kernel).
    unsafe fn launch_on_output(
        &self,
        kernel: Handle,
        range: Range,
        args: &[Arg],
        size: usize,
    ) -> Result<Handle, Stop> {
        let output = self.new_output(size)?;
        // SAFETY: the caller's promise.
        unsafe {
            self.launch(
                self.shared_queue()?,
                kernel,
                range,
                &[&[Arg::Buffer(output)], args].concat(),
            )
        }?;
        Ok(output)
    }

    /// Fails if the `size` bytes of `copy` are all as they were before the kernel ran.
    fn expect_written(&self, copy: Handle, size: usize) -> Result<(), Stop> {
        match size > 0 && self.load(copy, size) == vec![UNTOUCHED; size] {
            true => Err(Stop::mismatch(KERNEL, "the right data", Mismatch::NOTHING_WRITTEN)),
            false => Ok(()),
        }
    }

    /// Has each item of `range`, which has no offset, write a number of its own.
    pub(super) fn expect_counting(&self, range: Range) -> Result<(), Stop> {
        let (count, [first, step]) = (range.global.iter().product::<usize>(), [0x1000_0001, 3]);
        let args = [count as u32, first, step].map(Arg::from);
        let expected = Data::Counting { first, step, size: 4 * count };
        // SAFETY: it writes at most `count` words.
        unsafe { self.expect_kernel(self.kernel_named("count_up")?, range, &args, &expected) }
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
