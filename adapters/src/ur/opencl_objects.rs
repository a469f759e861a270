//! Objects that OpenCL itself makes, for UR to adopt.
//!
//! UR must not be given the ownership of a handle that it gave out, so ownership can only be tried
//! with these. OpenCL is the one native API that tells whether an object has been released.

use crate::{CallError, Handle};
use std::ptr::null_mut;
use std::sync::OnceLock;
use ur_conform_bindings::functions;

functions! {
    Makers in "libOpenCL.so.1" => usize;

    clCreateContext(usize, u32, *const usize, usize, usize, *mut i32);
    clCreateCommandQueue(usize, usize, u64, *mut i32);
    clCreateBuffer(usize, u64, usize, usize, *mut i32);
}

functions! {
    Counters in "libOpenCL.so.1" => i32;

    clRetainContext(usize);
    clReleaseContext(usize);
    clGetContextInfo(usize, u32, usize, *mut u32, *mut usize);
    clRetainCommandQueue(usize);
    clReleaseCommandQueue(usize);
    clGetCommandQueueInfo(usize, u32, usize, *mut u32, *mut usize);
    clRetainMemObject(usize);
    clReleaseMemObject(usize);
    clGetMemObjectInfo(usize, u32, usize, *mut u32, *mut usize);
}

const CL_CONTEXT_REFERENCE_COUNT: u32 = 0x1080;
const CL_QUEUE_REFERENCE_COUNT: u32 = 0x1092;
const CL_MEM_REFERENCE_COUNT: u32 = 0x1105;

/// A kind of OpenCL object.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "they are OpenCL's kinds")]
pub enum OpenClKind {
    Context,
    Queue,
    Buffer,
}

/// An object with two references: one that may be given away, and one that keeps it alive so that
/// its count can still be read. What is left of the two is released when it is dropped.
pub struct OpenClObject {
    /// What OpenCL calls it.
    pub handle: Handle,
    release: unsafe extern "C" fn(usize) -> i32,
    get_info: unsafe extern "C" fn(usize, u32, usize, *mut u32, *mut usize) -> i32,
    count_query: u32,
}

impl OpenClObject {
    /// Makes one. There is none if the system has no OpenCL loader.
    ///
    /// # Safety
    ///
    /// `context` is a live `cl_context` of the `cl_device_id` `device`.
    pub unsafe fn new(
        kind: OpenClKind,
        Handle(context): Handle,
        Handle(device): Handle,
    ) -> Option<Result<Self, CallError>> {
        static API: OnceLock<Option<(Makers, Counters)>> = OnceLock::new();
        let (makers, cl) = (*API.get_or_init(|| Makers::load().ok().zip(Counters::load().ok())))?;
        let mut status = 0;
        // SAFETY: the caller's promise, and all else is optional.
        let (function, handle) = unsafe {
            match kind {
                OpenClKind::Context => {
                    ("clCreateContext", (makers.clCreateContext)(0, 1, &device, 0, 0, &mut status))
                }
                OpenClKind::Queue => (
                    "clCreateCommandQueue",
                    (makers.clCreateCommandQueue)(context, device, 0, &mut status),
                ),
                OpenClKind::Buffer => {
                    ("clCreateBuffer", (makers.clCreateBuffer)(context, 0, 4096, 0, &mut status))
                }
            }
        };
        if handle == 0 {
            return Some(Err(CallError::new(function, status)));
        }
        #[rustfmt::skip]
        let (retain, release, get_info, count_query) = match kind {
            OpenClKind::Context => (cl.clRetainContext, cl.clReleaseContext, cl.clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT),
            OpenClKind::Queue => (cl.clRetainCommandQueue, cl.clReleaseCommandQueue, cl.clGetCommandQueueInfo, CL_QUEUE_REFERENCE_COUNT),
            OpenClKind::Buffer => (cl.clRetainMemObject, cl.clReleaseMemObject, cl.clGetMemObjectInfo, CL_MEM_REFERENCE_COUNT),
        };
        // SAFETY: the object is live, and of that kind. A failure shows in its count.
        unsafe { retain(handle) };
        Some(Ok(Self { handle: Handle(handle), release, get_info, count_query }))
    }

    /// Its reference count, or 0 if OpenCL does not give it.
    pub fn references(&self) -> u32 {
        let mut count = 0;
        // SAFETY: the object is live, and the answer is a `cl_uint`.
        unsafe { (self.get_info)(self.handle.0, self.count_query, 4, &mut count, null_mut()) };
        count
    }
}

impl Drop for OpenClObject {
    fn drop(&mut self) {
        for _ in 0..self.references().min(2) {
            // SAFETY: the object has that many references, and UR no longer has a use for it.
            unsafe { (self.release)(self.handle.0) };
        }
    }
}
