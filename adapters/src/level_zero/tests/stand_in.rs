//! A Level Zero driver that serves whatever the current thread's test has put into it.
//!
//! Answers are kept by the handle and the type that they are asked for with, so one generic
//! function stands for every call of its shape.

#[path = "model.rs"]
pub mod model;

pub use level_zero_sys as sys;

use super::sysman::Start;
use crate::shim::{QueryNumbers, ShimDevice};
use level_zero_sys::*;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use ur_conform_expectations::{Release, Table};

/// The handle under which an answer holds for every handle that has none of its own.
pub const ANY: usize = 0;
/// Where the call that maps a UUID finds its answer: the card, and the tile plus one.
pub type Mapped = [usize; 2];

/// How the calls that give one type misbehave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Fails(ze_result_t),
    /// Writes four bytes after each structure.
    Overruns,
    /// Leaves this member as it was.
    Skips(&'static str),
    /// Sets this member's bits, and clears none.
    OrsInto(&'static str),
    /// Gives this 32-bit member this value.
    Sets(&'static str, u32),
    /// Gives this member a new value on each call.
    Drifts(&'static str),
    /// Copies a name without its NUL.
    DropsNul,
    ClearsNext,
    /// Writes every element, however few it is given.
    IgnoresCount,
    /// Never lowers a count that is too great.
    KeepsCount,
    /// Sets the count to the total, even when given too few.
    RaisesCount,
    /// Counts only when it is given no array.
    CountsWithoutArray,
    RefusesTooFew,
    RefusesTooMany,
    /// Writes to elements beyond the total.
    TouchesSpare,
    /// Gives this count, whatever it is asked.
    Counts(u32),
    /// Gives one element fewer than it counted.
    Shrinks,
}

#[derive(Clone)]
struct Served {
    kind: Kind,
    elements: Vec<Vec<u8>>,
}

#[derive(Default)]
struct State {
    served: HashMap<(usize, String), Served>,
    faults: HashMap<String, Fault>,
    /// The name of each type that was asked for, and of each other call.
    calls: Vec<String>,
}

thread_local!(static STATE: RefCell<State> = RefCell::default());

pub fn numbers(release: Release) -> QueryNumbers {
    QueryNumbers::of(&Table::builtin(release))
}

/// The first root of whatever the stand-in serves now.
pub(super) fn root_under(release: Release, sysman: Start) -> Box<dyn ShimDevice> {
    super::open(&API, sysman, &numbers(release)).unwrap().remove(0).remove(0)
}

/// The first root of a fresh model. Nothing is read yet, so a test can still change the model.
pub fn root() -> Box<dyn ShimDevice> {
    model::install();
    root_under(Release::LATEST, Start::Call)
}

pub fn reset() {
    STATE.take();
}

pub fn put<T: CType>(handle: usize, elements: &[T]) {
    let bytes = |element: &T| {
        let mut bytes = vec![0; size_of::<T>()];
        for (_, offset, size, _) in leaves(T::KIND, size_of::<T>()) {
            let member = std::ptr::from_ref(element).cast::<u8>().wrapping_add(offset);
            // SAFETY: a member lies inside its structure, and has no padding.
            bytes[offset..][..size]
                .copy_from_slice(unsafe { std::slice::from_raw_parts(member, size) });
        }
        bytes
    };
    let served = Served { kind: T::KIND, elements: elements.iter().map(bytes).collect() };
    STATE.with_borrow_mut(|state| state.served.insert((handle, T::spelling()), served));
}

/// Makes every call misbehave that gives the type `name`, or has that name.
pub fn spoil(name: &str, fault: Fault) {
    STATE.with_borrow_mut(|state| state.faults.insert(name.into(), fault));
}

pub fn calls(name: &str) -> usize {
    STATE.with_borrow(|state| state.calls.iter().filter(|call| *call == name).count())
}

/// Notes a call, and gives its fault.
fn enter(name: &str) -> Result<Option<Fault>, ze_result_t> {
    STATE.with_borrow_mut(|state| {
        state.calls.push(name.into());
        match state.faults.get(name) {
            Some(Fault::Fails(code)) => Err(*code),
            fault => Ok(fault.copied()),
        }
    })
}

fn find(handle: usize, name: &str) -> Result<Served, ze_result_t> {
    let found = |state: &State| {
        [handle, ANY].iter().find_map(|key| state.served.get(&(*key, name.into())).cloned())
    };
    STATE.with_borrow(found).ok_or(ze_result_t::ERROR_UNSUPPORTED_FEATURE)
}

/// The name, offset, size and kind of each member that has none of its own.
fn leaves(kind: Kind, size: usize) -> Vec<(&'static str, usize, usize, Kind)> {
    let Kind::Record(fields) = kind else { return vec![("", 0, size, kind)] };
    let inner = |field: &'static Field| {
        leaves(field.kind, field.size).into_iter().map(|(name, offset, size, kind)| {
            (if name.is_empty() { field.name } else { name }, field.offset + offset, size, kind)
        })
    };
    fields.iter().flat_map(inner).collect()
}

/// Writes no more than a driver must: no padding, and nothing after a NUL. Then fills the chain.
///
/// # Safety
///
/// `out` is a structure of the type `name`, with a valid chain, and has four spare bytes after it.
unsafe fn write(handle: usize, name: &str, index: usize, out: *mut u8) -> Result<(), ze_result_t> {
    let served = find(handle, name)?;
    let fault = STATE.with_borrow(|state| state.faults.get(name).copied());
    let from = &served.elements[index];
    // SAFETY: the caller lends these bytes.
    let to = unsafe {
        std::slice::from_raw_parts_mut(
            out,
            from.len() + 4 * usize::from(fault == Some(Fault::Overruns)),
        )
    };
    to[from.len()..].fill(0);
    let mut next = 0;
    for (member, offset, size, kind) in leaves(served.kind, from.len()) {
        let (from, to) = (&from[offset..][..size], &mut to[offset..][..size]);
        match (kind, fault) {
            (_, Some(Fault::ClearsNext)) if member == "pNext" => to.fill(0),
            (_, Some(Fault::Sets(it, value))) if it == member => {
                to.copy_from_slice(&value.to_le_bytes()[..size])
            }
            (Kind::Input, _) if offset == 8 => next = usize::from_ne_bytes(to.try_into().unwrap()),
            (Kind::Input, _) => {}
            (_, Some(Fault::Skips(it))) if it == member => {}
            (_, Some(Fault::OrsInto(it))) if it == member => {
                to.iter_mut().zip(from).for_each(|(to, from)| *to |= from)
            }
            (_, Some(Fault::Drifts(it))) if it == member => to.fill(calls(name) as u8),
            (Kind::Text, _) => {
                let end = from.iter().position(|byte| *byte == 0).unwrap();
                let end = end + usize::from(fault != Some(Fault::DropsNul));
                to[..end].copy_from_slice(&from[..end]);
            }
            _ => to.copy_from_slice(from),
        }
    }
    // SAFETY: the caller promises a valid chain.
    unsafe { write_chain(handle, index, next) }
}

/// Fills each structure that it knows, from the one at `next` on.
///
/// # Safety
///
/// `next` is 0, or the address of a structure with a valid chain.
unsafe fn write_chain(handle: usize, index: usize, next: usize) -> Result<(), ze_result_t> {
    if next == 0 {
        return Ok(());
    }
    let next = std::ptr::with_exposed_provenance_mut::<u8>(next);
    // SAFETY: every structure of a chain starts with its `stype`.
    let stype = unsafe { next.cast::<[u8; 4]>().read() };
    let chained = STATE.with_borrow(|state| {
        let is_it = |served: &Served| {
            matches!(served.kind, Kind::Record(_))
                && served.elements.first().is_some_and(|it| it.starts_with(&stype))
        };
        state.served.iter().find(|(_, served)| is_it(served)).map(|((_, name), _)| name.clone())
    });
    let Some(chained) = chained else {
        // SAFETY: `pNext` is the second word of every structure.
        return unsafe { write_chain(handle, index, next.cast::<usize>().add(1).read()) };
    };
    enter(&chained)?;
    // SAFETY: the `stype` says that this is the structure.
    unsafe { write(handle, &chained, index, next) }
}

fn code(call: impl FnOnce() -> Result<(), ze_result_t>) -> ze_result_t {
    call().err().unwrap_or(ze_result_t::SUCCESS)
}

fn number<H: CType>(handle: H) -> usize {
    // SAFETY: every handle is a `usize`.
    unsafe { std::mem::transmute_copy(&handle) }
}

unsafe extern "C" fn get<H: CType, T: CType>(handle: H, out: *mut T) -> ze_result_t {
    code(|| {
        enter(&T::spelling())?;
        // SAFETY: the shim lends a `T`, and spare bytes after it.
        unsafe { write(number(handle), &T::spelling(), 0, out.cast()) }
    })
}

unsafe extern "C" fn list<H: CType, T: CType>(
    handle: H,
    count: *mut u32,
    out: *mut T,
) -> ze_result_t {
    // SAFETY: the shim lends the count.
    let count = unsafe { &mut *count };
    code(|| {
        let (name, handle, given) = (T::spelling(), number(handle), *count);
        let fault = enter(&name)?;
        let total = find(handle, &name)?.elements.len() as u32;
        let usual = if given == 0 { total } else { given.min(total) };
        *count = match fault {
            Some(Fault::RefusesTooFew) if usual < total => {
                return Err(ze_result_t::ERROR_INVALID_SIZE);
            }
            Some(Fault::RefusesTooMany) if given > total => {
                return Err(ze_result_t::ERROR_INVALID_SIZE);
            }
            Some(Fault::KeepsCount) if given > 0 => given,
            Some(Fault::CountsWithoutArray) if !out.is_null() => given.min(total),
            Some(Fault::RaisesCount) => total,
            Some(Fault::Shrinks) if given > 0 => total - 1,
            Some(Fault::Counts(count)) => count,
            _ => usual,
        };
        let out = |index: u32| out.wrapping_add(index as usize).cast::<u8>();
        let written =
            if fault == Some(Fault::IgnoresCount) && given > 0 { total } else { given.min(total) };
        if fault == Some(Fault::TouchesSpare) && given > total {
            // SAFETY: the last byte of an element that was given.
            unsafe { out(given).sub(1).write(0) };
        }
        // SAFETY: the shim lends `given` elements, and room for the tests' overruns.
        (0..written)
            .try_for_each(|index| unsafe { write(handle, &name, index as usize, out(index)) })
    })
}

unsafe extern "C" fn drivers<T: CType>(count: *mut u32, out: *mut T) -> ze_result_t {
    // SAFETY: the pointers are passed on as they came.
    unsafe { list(ANY, count, out) }
}

/// A call with one more argument, which makes no difference.
unsafe extern "C" fn get_with<H: CType, A, T: CType>(handle: H, _: A, out: *mut T) -> ze_result_t {
    // SAFETY: the pointer is passed on as it came.
    unsafe { get(handle, out) }
}

unsafe extern "C" fn page_size(
    _: ze_context_handle_t,
    device: ze_device_handle_t,
    _: usize,
    out: *mut usize,
) -> ze_result_t {
    // SAFETY: the pointer is passed on as it came.
    unsafe { get(device, out) }
}

unsafe extern "C" fn by_uuid(
    _: zes_driver_handle_t,
    uuid: zes_uuid_t,
    card: *mut zes_device_handle_t,
    on_tile: *mut ze_bool_t,
    tile: *mut u32,
) -> ze_result_t {
    let mut mapped = Mapped::empty();
    // SAFETY: the shim lends all three. A UUID's first byte is its device's handle.
    unsafe {
        let result = get(usize::from(uuid.id[0]), &mut mapped);
        (*card, *on_tile) = (zes_device_handle_t(mapped[0]), ze_bool_t((mapped[1] > 0).into()));
        *tile = mapped[1].saturating_sub(1) as u32;
        result
    }
}

unsafe extern "C" fn version_text(
    _: ze_driver_handle_t,
    out: *mut c_char,
    size: *mut usize,
) -> ze_result_t {
    let text = c"1.6.33276+16";
    // SAFETY: the shim lends the size, and that many bytes unless it is 0.
    unsafe {
        match *size {
            0 => *size = text.count_bytes(),
            size => out.copy_from(text.as_ptr(), size),
        }
    }
    ze_result_t::SUCCESS
}

unsafe extern "C" fn address(
    _: ze_driver_handle_t,
    _: *const c_char,
    out: *mut *mut c_void,
) -> ze_result_t {
    // SAFETY: the shim lends the pointer.
    unsafe { *out = version_text as zeIntelGetDriverVersionString as *mut c_void };
    ze_result_t::SUCCESS
}

macro_rules! noted {
    ($name:ident) => {{
        extern "C" fn call<A>(_: A) -> ze_result_t {
            code(|| enter(stringify!($name)).map(drop))
        }
        call
    }};
}

pub static API: Api = Api {
    zeInit: noted!(zeInit),
    zeDriverGet: drivers,
    zeDriverGetApiVersion: get,
    zeDriverGetProperties: get,
    zeDriverGetIpcProperties: get,
    zeDriverGetExtensionProperties: list,
    zeDriverGetExtensionFunctionAddress: address,
    zeDeviceGet: list,
    zeDeviceGetSubDevices: list,
    zeDeviceGetStatus: noted!(zeDeviceGetStatus),
    zeDeviceGetProperties: get,
    zeDeviceGetComputeProperties: get,
    zeDeviceGetModuleProperties: get,
    zeDeviceGetCommandQueueGroupProperties: list,
    zeDeviceGetMemoryProperties: list,
    zeDeviceGetMemoryAccessProperties: get,
    zeDeviceGetCacheProperties: list,
    zeDeviceGetImageProperties: get,
    zeDeviceGetExternalMemoryProperties: get,
    zeDeviceGetP2PProperties: get_with,
    zeDevicePciGetPropertiesExt: get,
    zeDeviceGetVectorWidthPropertiesExt: list,
    zeContextCreate: get_with,
    zeContextDestroy: noted!(zeContextDestroy),
    zeVirtualMemQueryPageSize: page_size,
    zesInit: noted!(zesInit),
    zesDriverGet: drivers,
    zesDriverGetDeviceByUuidExp: by_uuid,
    zesDeviceGet: list,
    zesDeviceGetProperties: get,
    zesDevicePciGetProperties: get,
    zesDeviceEnumMemoryModules: list,
    zesMemoryGetProperties: get,
    zesMemoryGetState: get,
    zesDeviceEnumFrequencyDomains: list,
    zesFrequencyGetProperties: get,
    zesFrequencyGetState: get,
    zesDeviceEnumFans: list,
    zesFanGetProperties: get,
    zesFanGetState: get_with,
    zesDeviceEnumPowerDomains: list,
    zesPowerGetProperties: get,
};
