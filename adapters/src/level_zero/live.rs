//! Level Zero's three shapes of call, made safe: one structure, a list, and a list of handles.

use level_zero_sys::{CType, Constant, Field, Kind, Properties, ze_result_t};
use std::ptr::null_mut;
use ur_conform_expectations::driver::{Member, MemberKind, blank};

/// A call that fills one structure.
pub type Get<H, T> = unsafe extern "C" fn(H, *mut T) -> ze_result_t;
/// A call that counts, or fills an array.
pub type List<H, T> = unsafe extern "C" fn(H, *mut u32, *mut T) -> ze_result_t;

/// The longest list that is believed. A greater count is a fault, and no reason to allocate.
pub const LONGEST: u32 = 4096;

/// Spare bytes after whatever a driver fills. An overrun is the `driver` family's to report,
/// and must not take the queries down with it.
const SPARE: usize = 1024;

/// A handle that the driver gave out. Those that the shim uses are never destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Live<H> {
    raw: H,
    /// What the members of a structure hold before the driver fills it.
    fill: u8,
}

impl<H: Copy> Live<H> {
    /// # Safety
    ///
    /// The driver gave `handle` out, and it stays valid.
    pub unsafe fn new(handle: H) -> Self {
        Self { raw: handle, fill: 0 }
    }

    /// The same handle, for calls into structures that start out with every bit set.
    pub fn filled_with_ones(self) -> Self {
        Self { fill: u8::MAX, ..self }
    }

    /// Another handle, whose structures start out as this one's do.
    pub fn alike<O>(self, other: Live<O>) -> Live<O> {
        Live { fill: self.fill, ..other }
    }

    /// What `call` makes of a `T` that starts out as this handle's structures do.
    pub fn filled<T: CType>(
        self,
        call: impl FnOnce(*mut T) -> ze_result_t,
    ) -> Result<T, ze_result_t> {
        let mut out = roomy(1, self.fill);
        call(out.as_mut_ptr()).ok().map(|()| out[0])
    }

    pub fn raw(self) -> H {
        self.raw
    }

    pub fn get<T: CType>(self, call: Get<H, T>) -> Result<T, ze_result_t> {
        // SAFETY: the handle is live, and `out` is a `T`.
        self.filled(|out| unsafe { call(self.raw, out) })
    }

    /// The structure `E`, as `call` fills it when it is chained to the call's own.
    pub fn extension<T: Properties, E: Properties>(
        self,
        call: Get<H, T>,
    ) -> Result<E, ze_result_t> {
        // SAFETY: the handle is live, and both structures outlive the call.
        self.filled(|next| behind(next, |out| unsafe { call(self.raw, out) }))
    }

    pub fn list<T: CType>(self, call: List<H, T>) -> Result<Vec<T>, ze_result_t> {
        // SAFETY: the handle is live, and `out` is null or holds `count` elements.
        listed(self.fill, |count, out| unsafe { call(self.raw, count, out) }, |_| ())
    }

    /// As [`list`](Self::list), with an `E` chained to each element.
    pub fn list_extended<T: Properties, E: Properties>(
        self,
        call: List<H, T>,
    ) -> Result<Vec<(T, E)>, ze_result_t> {
        let mut next = Vec::new();
        let chain = |all: &mut [T]| {
            next = roomy::<E>(all.len(), self.fill);
            all.iter_mut().zip(&mut next).for_each(|(each, next)| each.chain(next));
        };
        // SAFETY: as in `list`, and `next` stays in place during the call.
        let all = listed(self.fill, |count, out| unsafe { call(self.raw, count, out) }, chain)?;
        Ok(all.into_iter().zip(next).collect())
    }

    /// The handles that `call` lists.
    pub fn children<C: CType>(self, call: List<H, C>) -> Result<Vec<Live<C>>, ze_result_t> {
        Ok(self.list(call)?.into_iter().map(|raw| Live { raw, fill: self.fill }).collect())
    }
}

/// The handles that `zeDriverGet` or `zesDriverGet` lists.
pub fn drivers<H: CType>(
    call: unsafe extern "C" fn(*mut u32, *mut H) -> ze_result_t,
) -> Result<Vec<Live<H>>, ze_result_t> {
    // SAFETY: `out` is null or holds `count` elements.
    let all = listed(0, |count, out| unsafe { call(count, out) }, |_| ())?;
    Ok(all.into_iter().map(|raw| Live { raw, fill: 0 }).collect())
}

/// Gives `call` an empty `T` to which `next` is chained.
pub fn behind<T: Properties, E: Properties>(
    next: *mut E,
    call: impl FnOnce(*mut T) -> ze_result_t,
) -> ze_result_t {
    let mut out = roomy::<T>(1, 0);
    out[0].chain(next);
    call(out.as_mut_ptr())
}

fn listed<T: CType>(
    fill: u8,
    call: impl Fn(*mut u32, *mut T) -> ze_result_t,
    prepare: impl FnOnce(&mut [T]),
) -> Result<Vec<T>, ze_result_t> {
    let mut total = 0;
    call(&mut total, null_mut()).ok()?;
    if total > LONGEST {
        return Err(ze_result_t::ERROR_UNSUPPORTED_SIZE);
    }
    let mut all = roomy(total as usize, fill);
    let mut count = total;
    if total > 0 {
        prepare(&mut all[..total as usize]);
        call(&mut count, all.as_mut_ptr()).ok()?;
    }
    all.truncate(count.min(total) as usize);
    Ok(all)
}

fn roomy<T: CType>(count: usize, fill: u8) -> Vec<T> {
    let element = if fill == 0 {
        T::empty()
    } else {
        let bytes = blank(&members::<T>(), size_of::<T>(), fill, 0);
        // SAFETY: `blank` gives the bytes of one `T`, and any bytes make a valid one.
        unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
    };
    vec![element; count + SPARE.div_ceil(size_of::<T>())]
}

/// The members of a `T` that have none of their own.
pub fn members<T: CType>() -> Vec<Member> {
    fn flatten(path: String, offset: usize, size: usize, kind: Kind, tag: u32) -> Vec<Member> {
        let values = |all: &'static [Constant]| all.iter().map(|constant| constant.value);
        let kind = match kind {
            Kind::Record(fields) => {
                let inner = |field: &Field| {
                    let path = format!("{path}.{}", field.name).trim_start_matches('.').into();
                    flatten(path, offset + field.offset, field.size, field.kind, tag)
                };
                return fields.iter().flat_map(inner).collect();
            }
            Kind::Input if path.ends_with("pNext") => MemberKind::Next,
            Kind::Input => MemberKind::Tag(if offset == 0 { tag } else { 0 }),
            Kind::Plain => MemberKind::Plain,
            Kind::Bool => MemberKind::Bool,
            Kind::Text => MemberKind::Name,
            Kind::Enum(all) => MemberKind::Enum(values(all).collect()),
            Kind::Flags(all) => MemberKind::Flags(values(all).fold(0, |all, bit| all | bit)),
        };
        vec![Member { path, offset, size: Some(size), kind }]
    }
    let path = if let Kind::Record(_) = T::KIND { String::new() } else { T::spelling() };
    flatten(path, 0, size_of::<T>(), T::KIND, T::STYPE)
}
