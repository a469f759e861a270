//! Builds and runs kernels on an OpenCL driver for the CPU.
//!
//! Such a driver works on the host's memory in place. So a pointer is handed to it as shared
//! virtual memory, and an image as a view of our own pages.

use super::Pages;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::rc::Rc;
use std::sync::OnceLock;

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

const RTLD_NOW: c_int = 2;
const DEVICE_TYPE_CPU: u64 = 1 << 1;
const DEVICE_MAX_WORK_GROUP_SIZE: u32 = 0x1004;
const DEVICE_MAX_PARAMETER_SIZE: u32 = 0x1017;
const DEVICE_LOCAL_MEM_SIZE: u32 = 0x1023;
const DEVICE_EXTENSIONS: u32 = 0x1030;
const DEVICE_SVM_CAPABILITIES: u32 = 0x1053;
const DEVICE_IL_VERSION: u32 = 0x105b;
const PROGRAM_BUILD_LOG: u32 = 0x1183;
const KERNEL_LOCAL_MEM_SIZE: u32 = 0x11b2;
const MEM_USE_HOST_PTR: u64 = 1 << 3;

/// One of OpenCL's handles, or a pointer that is always null here.
type Id = usize;

macro_rules! functions {
    ($($name:ident($($type:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case, reason = "each is named as in C")]
        struct Api {
            $($name: unsafe extern "C" fn($($type),*) -> $result,)*
        }

        impl Api {
            fn load() -> Option<Self> {
                // SAFETY: the names are C strings, and each function has its header's type.
                unsafe {
                    let library = dlopen(c"libOpenCL.so.1".as_ptr(), RTLD_NOW).as_mut()?;
                    Some(Self {$($name: {
                        type Function = unsafe extern "C" fn($($type),*) -> $result;
                        let name = concat!(stringify!($name), "\0").as_ptr().cast();
                        std::mem::transmute::<*mut c_void, Option<Function>>(dlsym(library, name))?
                    },)*})
                }
            }
        }
    };
}

functions! {
    clGetPlatformIDs(u32, *mut Id, *mut u32) -> i32;
    clGetDeviceIDs(Id, u64, u32, *mut Id, *mut u32) -> i32;
    clGetDeviceInfo(Id, u32, usize, *mut u8, *mut usize) -> i32;
    clCreateContext(Id, u32, *const Id, Id, Id, *mut i32) -> Id;
    clCreateCommandQueue(Id, Id, u64, *mut i32) -> Id;
    clCreateProgramWithIL(Id, *const u32, usize, *mut i32) -> Id;
    clBuildProgram(Id, u32, *const Id, *const c_char, Id, Id) -> i32;
    clCompileProgram(Id, u32, *const Id, *const c_char, u32, Id, Id, Id, Id) -> i32;
    clLinkProgram(Id, u32, *const Id, *const c_char, u32, *const Id, Id, Id, *mut i32) -> Id;
    clGetProgramBuildInfo(Id, Id, u32, usize, *mut u8, *mut usize) -> i32;
    clReleaseProgram(Id) -> i32;
    clCreateKernel(Id, *const c_char, *mut i32) -> Id;
    clGetKernelWorkGroupInfo(Id, Id, u32, usize, *mut u8, *mut usize) -> i32;
    clSetKernelArg(Id, u32, usize, *const u8) -> i32;
    clSetKernelArgSVMPointer(Id, u32, usize) -> i32;
    clReleaseKernel(Id) -> i32;
    clCreateImage(Id, u64, *const [u32; 2], *const [usize; 9], usize, *mut i32) -> Id;
    clReleaseMemObject(Id) -> i32;
    clCreateSampler(Id, u32, u32, u32, *mut i32) -> Id;
    clReleaseSampler(Id) -> i32;
    clEnqueueNDRangeKernel(Id, Id, u32, &[usize; 3], &[usize; 3], &[usize; 3], u32, Id, Id) -> i32;
    clFinish(Id) -> i32;
}

/// An object of OpenCL, and the function that releases it.
struct Owned(Id, unsafe extern "C" fn(Id) -> i32);

impl Owned {
    fn new(id: Id, release: unsafe extern "C" fn(Id) -> i32) -> Option<Self> {
        (id != 0).then(|| Self(id, release))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this is the one reference that we hold.
        unsafe { (self.1)(self.0) };
    }
}

/// The answer of a getter that takes a size, a buffer and a place for the size.
fn answer(getter: impl Fn(usize, *mut u8, *mut usize) -> i32) -> Vec<u8> {
    let mut size = 0;
    getter(0, null_mut(), &raw mut size);
    let mut bytes = vec![0; size];
    getter(size, bytes.as_mut_ptr(), null_mut());
    bytes
}

fn text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into()
}

fn number(bytes: &[u8]) -> u64 {
    bytes.try_into().map_or(0, u64::from_ne_bytes)
}

/// The device that runs kernels, and its limits.
pub struct Cpu {
    api: Api,
    device: Id,
    context: Id,
    queue: Id,
    pub extensions: String,
    pub most_group_size: u64,
    pub most_local_memory: u64,
    pub most_argument_bytes: u64,
}

impl Cpu {
    /// The first CPU device that takes SPIR-V and shared virtual memory.
    pub fn get() -> Option<&'static Self> {
        static CPU: OnceLock<Option<Cpu>> = OnceLock::new();
        CPU.get_or_init(Self::find).as_ref()
    }

    fn find() -> Option<Self> {
        let api = Api::load()?;
        let mut platforms = [0; 16];
        // SAFETY: the array has room for so many.
        unsafe { (api.clGetPlatformIDs)(16, platforms.as_mut_ptr(), null_mut()) };
        let info = |device, name| {
            // SAFETY: `answer` passes a buffer of the size that it gives.
            answer(|size, out, got| unsafe { (api.clGetDeviceInfo)(device, name, size, out, got) })
        };
        let device = platforms.into_iter().filter(|id| *id != 0).find_map(|platform| {
            let mut id = 0;
            // SAFETY: there is room for one device.
            unsafe { (api.clGetDeviceIDs)(platform, DEVICE_TYPE_CPU, 1, &raw mut id, null_mut()) };
            let fits = id != 0
                && text(&info(id, DEVICE_IL_VERSION)).contains("SPIR-V")
                && number(&info(id, DEVICE_SVM_CAPABILITIES)) != 0;
            fits.then_some(id)
        })?;
        // SAFETY: the device is valid. A null context gives a null queue.
        let (context, queue) = unsafe {
            let context = (api.clCreateContext)(0, 1, &raw const device, 0, 0, null_mut());
            (context, (api.clCreateCommandQueue)(context, device, 0, null_mut()))
        };
        (queue != 0).then_some(Self {
            extensions: text(&info(device, DEVICE_EXTENSIONS)),
            most_group_size: number(&info(device, DEVICE_MAX_WORK_GROUP_SIZE)),
            most_local_memory: number(&info(device, DEVICE_LOCAL_MEM_SIZE)),
            most_argument_bytes: number(&info(device, DEVICE_MAX_PARAMETER_SIZE)),
            api,
            device,
            context,
            queue,
        })
    }

    /// Builds modules of SPIR-V into one program, or gives the compiler's log.
    pub fn build(&'static self, modules: &[Vec<u32>]) -> Result<Compiled, String> {
        let Self { api, device, context, .. } = self;
        let own = |id| Owned::new(id, api.clReleaseProgram).ok_or("OpenCL refused the SPIR-V");
        let checked = |program: Owned, status: i32| {
            // SAFETY: `answer` passes a buffer of the size that it gives.
            let log = |size, out, got| unsafe {
                (api.clGetProgramBuildInfo)(program.0, *device, PROGRAM_BUILD_LOG, size, out, got)
            };
            match status {
                0 => Ok(program),
                _ => Err(format!("OpenCL gave error {status}\n{}", text(&answer(log)))),
            }
        };
        let mut parts = Vec::new();
        for words in modules {
            let (start, size, options) = (words.as_ptr(), size_of_val(&words[..]), c"".as_ptr());
            // SAFETY: the module has that size, and the handles are valid.
            parts.push(unsafe {
                let part = own((api.clCreateProgramWithIL)(*context, start, size, null_mut()))?;
                let status = match modules.len() {
                    1 => (api.clBuildProgram)(part.0, 1, device, options, 0, 0),
                    _ => (api.clCompileProgram)(part.0, 1, device, options, 0, 0, 0, 0, 0),
                };
                checked(part, status)?
            });
        }
        if parts.len() == 1 {
            return Ok(Compiled(self, parts.remove(0)));
        }
        let (ids, mut status) = (Vec::from_iter(parts.iter().map(|part| part.0)), 0);
        let (count, first) = (ids.len() as u32, ids.as_ptr());
        // SAFETY: the list has so many programs.
        let linked = unsafe {
            (api.clLinkProgram)(*context, 1, device, null(), count, first, 0, 0, &raw mut status)
        };
        Ok(Compiled(self, checked(own(linked)?, status)?))
    }
}

/// A built program.
pub struct Compiled(&'static Cpu, Owned);

impl Compiled {
    pub fn function(&self, name: &CString) -> Option<Function> {
        let Self(cpu @ Cpu { api, device, .. }, program) = self;
        // SAFETY: the program is built, and the name is a C string.
        let id = unsafe { (api.clCreateKernel)(program.0, name.as_ptr(), null_mut()) };
        let kernel = Owned::new(id, api.clReleaseKernel)?;
        // SAFETY: `answer` passes a buffer of the size that it gives.
        let local_memory = number(&answer(|size, out, got| unsafe {
            (api.clGetKernelWorkGroupInfo)(id, *device, KERNEL_LOCAL_MEM_SIZE, size, out, got)
        }));
        Some(Function { cpu, kernel, local_memory })
    }
}

/// A kernel of a built program.
pub struct Function {
    cpu: &'static Cpu,
    kernel: Owned,
    /// The local memory that it declares, without that of its arguments.
    pub local_memory: u64,
}

/// An image, as a kernel sees it.
pub struct Pixels {
    image: Owned,
    _pages: Rc<Pages>,
}

impl Pixels {
    /// A view of `pages`, with the values of `cl_image_format` and the first five of
    /// `cl_image_desc`. OpenCL touches no pixel until a kernel runs.
    pub fn new(cpu: &Cpu, pages: &Rc<Pages>, format: [u32; 2], shape: [usize; 5]) -> Option<Self> {
        let desc = std::array::from_fn(|index| shape.get(index).copied().unwrap_or(0));
        let (api, start) = (&cpu.api, pages.range().start);
        // SAFETY: on a little-endian host the arrays are laid out as the two structures are. The
        // pages outlive the view.
        let id = unsafe {
            (api.clCreateImage)(cpu.context, MEM_USE_HOST_PTR, &format, &desc, start, null_mut())
        };
        Some(Self { image: Owned::new(id, api.clReleaseMemObject)?, _pages: pages.clone() })
    }
}

/// A sampler, as a kernel sees it.
pub struct Sampling(Owned);

impl Sampling {
    /// Takes OpenCL's values.
    pub fn new(cpu: &Cpu, is_normalized: bool, addressing: u32, filter: u32) -> Option<Self> {
        let Cpu { api, context, .. } = cpu;
        // SAFETY: the context is valid, and the rest are numbers.
        let id = unsafe {
            (api.clCreateSampler)(*context, is_normalized.into(), addressing, filter, null_mut())
        };
        Owned::new(id, api.clReleaseSampler).map(Self)
    }
}

/// The value of one parameter.
#[derive(Clone)]
pub enum Argument {
    Value(Vec<u8>),
    Pointer(usize),
    /// So many bytes of local memory.
    Local(usize),
    Image(Rc<Pixels>),
    Sampler(Rc<Sampling>),
}

/// A kernel with its arguments.
pub struct Launch {
    pub function: Rc<Function>,
    pub arguments: Vec<Argument>,
    pub offset: [u32; 3],
    pub group_size: [u32; 3],
}

impl Launch {
    /// Runs so many groups to their end, or gives OpenCL's error.
    ///
    /// The kernel is the caller's own code. Like any other code in the process, it can do harm
    /// that no check here could prevent.
    pub fn run(&self, groups: [u32; 3]) -> Result<(), i32> {
        let Function { cpu: Cpu { api, queue, .. }, kernel: Owned(kernel, _), .. } = *self.function;
        let checked = |status| if status == 0 { Ok(()) } else { Err(status) };
        if groups.contains(&0) {
            return Ok(());
        }
        for (index, argument) in (0..).zip(&self.arguments) {
            // SAFETY: each value has the size that is passed with it.
            checked(unsafe {
                let set = |size, value| (api.clSetKernelArg)(kernel, index, size, value);
                let object = |Owned(id, _): &Owned| set(size_of::<Id>(), id.to_ne_bytes().as_ptr());
                match argument {
                    Argument::Value(bytes) => set(bytes.len(), bytes.as_ptr()),
                    Argument::Pointer(0) => set(size_of::<Id>(), null()),
                    Argument::Pointer(to) => (api.clSetKernelArgSVMPointer)(kernel, index, *to),
                    Argument::Local(size) => set(*size, null()),
                    Argument::Image(pixels) => object(&pixels.image),
                    Argument::Sampler(sampling) => object(&sampling.0),
                }
            })?;
        }
        let [offset, local] = [self.offset, self.group_size].map(|all| all.map(|n| n as usize));
        let global = std::array::from_fn(|axis| local[axis] * groups[axis] as usize);
        // SAFETY: the handles are valid, and each array has three dimensions.
        unsafe {
            let launch = api.clEnqueueNDRangeKernel;
            checked(launch(*queue, kernel, 3, &offset, &global, &local, 0, 0, 0))?;
            checked((api.clFinish)(*queue))
        }
    }
}
