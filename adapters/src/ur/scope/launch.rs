//! A kernel's range and arguments, as each release takes them.

use super::ObjectScope;
use crate::FailedCall;
use crate::log::{Argument, Call, OUT};
use crate::{Handle, call, fields};
use ur_conform_expectations::constants::*;

/// The work-items of a launch. The sizes beyond its dimensions are 1.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "they are named as in UR")]
pub struct Range {
    pub dimensions: usize,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    /// None leaves the size of a work-group to the driver.
    pub local: Option<[usize; 3]>,
}

impl Range {
    /// `count` items in a row.
    pub fn items(count: usize) -> Self {
        Self { dimensions: 1, offset: [0; 3], global: [count, 1, 1], local: None }
    }

    /// One work-group of `size`.
    pub fn one_group(size: [usize; 3]) -> Self {
        Self::groups([1; 3], size)
    }

    /// `count` work-groups of `size` in each dimension.
    pub fn groups(count: [usize; 3], size: [usize; 3]) -> Self {
        let global = [0, 1, 2].map(|axis| count[axis] * size[axis]);
        Self { dimensions: 3, offset: [0; 3], global, local: Some(size) }
    }

    fn of(self, launch: Call) -> Call {
        // UR 2026.0 looks at three sizes, however many dimensions there are. Only a strict
        // call shows that.
        launch.with(fields!(
            workDim = self.dimensions,
            pGlobalWorkOffset = self.offset,
            pGlobalWorkSize = self.global,
            pLocalWorkSize = self.local
        ))
    }
}

/// An argument of a kernel.
#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    /// A number or struct, by its bytes.
    Value(Vec<u8>),
    /// A number or struct that is so many bytes of the host's memory.
    ValueAt(Handle, usize),
    /// USM, or the host's own memory.
    Pointer(Handle),
    /// A buffer that the kernel may read and write.
    Buffer(Handle),
    /// A buffer or an image, with the `MEM_FLAG` of the kernel's access.
    Object(Handle, u32),
    /// So many bytes of local memory.
    Local(usize),
    /// A sampler.
    Sampler(Handle),
}

macro_rules! values {
    ($($ty:ty)*) => {$(
        impl From<$ty> for Arg {
            fn from(value: $ty) -> Self {
                Self::Value(value.to_ne_bytes().into())
            }
        }
    )*};
}
values!(u32 u64 f32 f64);

impl Arg {
    /// Its `ur_exp_kernel_arg_properties_t`, as a launch takes it since 2026.0.
    fn properties(&self, index: usize) -> Argument {
        let word = size_of::<usize>();
        let memory = |handle, flags| {
            (
                EXP_KERNEL_ARG_TYPE_MEM_OBJ,
                word,
                fields!(memObjTuple = fields!(hMem = handle, flags)),
            )
        };
        let (r#type, size, value) = match *self {
            Self::Value(ref bytes) => {
                (EXP_KERNEL_ARG_TYPE_VALUE, bytes.len(), fields!(value = &bytes[..]))
            }
            Self::ValueAt(value, size) => (EXP_KERNEL_ARG_TYPE_VALUE, size, fields!(value)),
            Self::Pointer(pointer) => (EXP_KERNEL_ARG_TYPE_POINTER, word, fields!(pointer)),
            Self::Buffer(buffer) => memory(buffer, MEM_FLAG_READ_WRITE),
            Self::Object(object, flags) => memory(object, flags),
            Self::Local(size) => (EXP_KERNEL_ARG_TYPE_LOCAL, size, fields!()),
            Self::Sampler(sampler) => (EXP_KERNEL_ARG_TYPE_SAMPLER, word, fields!(sampler)),
        };
        fields!(r#type, index, size, value).into()
    }

    /// The call that sets it up to 2026.1, less the kernel and the index.
    fn setter(&self) -> Call {
        let memory = |handle, flags| {
            call!(urKernelSetArgMemObj {
                pProperties: fields!(memoryAccess = flags),
                hArgValue: handle
            })
        };
        match *self {
            Self::Value(ref bytes) => {
                call!(urKernelSetArgValue { argSize: bytes.len(), pArgValue: &bytes[..] })
            }
            Self::ValueAt(value, size) => {
                call!(urKernelSetArgValue { argSize: size, pArgValue: value })
            }
            Self::Pointer(pointer) => call!(urKernelSetArgPointer { pArgValue: pointer }),
            Self::Buffer(buffer) => memory(buffer, MEM_FLAG_READ_WRITE),
            Self::Object(object, flags) => memory(object, flags),
            Self::Local(size) => call!(urKernelSetArgLocal { argSize: size }),
            Self::Sampler(sampler) => call!(urKernelSetArgSampler { hArgValue: sampler }),
        }
    }
}

impl ObjectScope<'_> {
    /// The call that launches `kernel`, less its queue and events. In an older release this sets
    /// the arguments, so the call is to be made before another is prepared for the same kernel.
    pub fn launch_call(
        &self,
        kernel: Handle,
        range: Range,
        args: &[Arg],
    ) -> Result<Call, FailedCall> {
        self.launch_or_append(
            false,
            kernel,
            range,
            &Vec::from_iter(args.iter().cloned().enumerate()),
        )
    }

    /// The call that appends a launch to a command buffer, less that buffer and the outputs.
    pub fn append_call(
        &self,
        kernel: Handle,
        range: Range,
        args: &[Arg],
    ) -> Result<Call, FailedCall> {
        self.launch_or_append(
            true,
            kernel,
            range,
            &Vec::from_iter(args.iter().cloned().enumerate()),
        )
    }

    /// The event of a finished launch of `kernel`.
    ///
    /// # Safety
    ///
    /// `args` are those that the kernel declares, and it touches no memory beyond theirs. On a CPU
    /// that memory is this process's.
    pub unsafe fn launch(
        &self,
        queue: Handle,
        kernel: Handle,
        range: Range,
        args: &[Arg],
    ) -> Result<Handle, FailedCall> {
        // SAFETY: the caller's promise.
        unsafe { self.complete(queue, self.launch_call(kernel, range, args)?) }
    }

    /// How many work-groups of one item the driver suggests for a cooperative launch of `kernel`.
    pub fn cooperative_groups(&self, kernel: Handle) -> Result<u64, FailedCall> {
        let suggest = call!(urKernelSuggestMaxCooperativeGroupCount {
            hKernel: kernel,
            hDevice: self.device,
            workDim: 3,
            pLocalWorkSize: [1; 3],
            pGroupCountRet: OUT
        });
        Ok(self.checked(suggest)?.number(0))
    }

    /// Either of those calls, with `args` in this order, each of which comes with its index.
    pub fn launch_or_append(
        &self,
        appends: bool,
        kernel: Handle,
        range: Range,
        args: &[(usize, Arg)],
    ) -> Result<Call, FailedCall> {
        let [new, old] = match appends {
            true => [
                call!(urCommandBufferAppendKernelLaunchWithArgsExp {}),
                call!(urCommandBufferAppendKernelLaunchExp {}),
            ],
            false => [call!(urEnqueueKernelLaunchWithArgsExp {}), call!(urEnqueueKernelLaunch {})],
        };
        for (_, arg) in args {
            if let Arg::ValueAt(value, size) = arg {
                self.check_memory(*value, *size, true);
            }
        }
        let args = args.iter().map(|(index, arg)| (*index, arg));
        let list = Vec::from_iter(args.clone().map(|(index, arg)| arg.properties(index)));
        let new = new.with(fields!(numArgs = list.len(), pArgs = list));
        let call = if self.session.library.takes(&new) {
            new
        } else {
            self.set_arguments(kernel, args).map(|()| old)?
        };
        Ok(range.of(call.with(fields!(hKernel = kernel))))
    }

    /// A launch in the older way, which 2026.0 and 2026.1 have beside the newer.
    pub fn launch_after_setting(
        &self,
        kernel: Handle,
        range: Range,
        args: &[Arg],
    ) -> Result<Call, FailedCall> {
        self.set_arguments(kernel, args.iter().enumerate())?;
        Ok(range.of(call!(urEnqueueKernelLaunch { hKernel: kernel })))
    }

    fn set_arguments<'a>(
        &self,
        kernel: Handle,
        mut args: impl Iterator<Item = (usize, &'a Arg)>,
    ) -> Result<(), FailedCall> {
        args.try_for_each(|(index, arg)| {
            self.checked(arg.setter().with(fields!(hKernel = kernel, argIndex = index))).map(drop)
        })
    }
}
