//! What a call is made on, and each shape of call in the one form of a [`NativeGetter`].

use crate::level_zero::device::ZeDevice;
use crate::level_zero::driver::REFUSALS;
use crate::level_zero::live::{Get, LONGEST, List, Live, behind, members};
use crate::{CallError, Missing, NativeGetter};
use level_zero_sys::*;
use ur_conform_expectations::driver::{Output, level_zero::unknown_structure};

type DeviceHandle = Live<ze_device_handle_t>;
type Subjects<H> = Result<Vec<Live<H>>, Missing>;

/// A driver may refuse a structure that it does not know in any of these ways.
const UNKNOWN_STRUCTURE: &[u32] = &[
    ze_result_t::ERROR_INVALID_ARGUMENT.0,
    ze_result_t::ERROR_INVALID_ENUMERATION.0,
    ze_result_t::ERROR_UNSUPPORTED_ENUMERATION.0,
    ze_result_t::ERROR_UNSUPPORTED_FEATURE.0,
    ze_result_t::ERROR_UNSUPPORTED_VERSION.0,
];

/// Makes the getters of one call on one device.
pub struct Getters<'a> {
    device: &'a ZeDevice,
    call: &'static str,
    is_extension: bool,
}

fn some<T>(all: impl IntoIterator<Item = T>, otherwise: &str) -> Result<Vec<T>, Missing> {
    let all = Some(Vec::from_iter(all)).filter(|all| !all.is_empty());
    all.ok_or_else(|| Missing::Unsupported(otherwise.into()))
}

/// The subjects. A call that lists them and fails has a test of its own.
impl<'a> Getters<'a> {
    pub fn new(
        device: &'a ZeDevice,
        call: &'static str,
        extension: Option<&str>,
    ) -> Result<Self, Missing> {
        let failed =
            |code| Missing::Failed(CallError::new("zeDriverGetExtensionProperties", code).into());
        if let Some(extension) = extension
            && !device.driver.has(extension).map_err(failed)?
        {
            return Err(Missing::Unsupported(format!("the driver does not list {extension}")));
        }
        Ok(Self { device, call, is_extension: extension.is_some() })
    }

    pub fn loader(&self) -> Result<[(); 1], Missing> {
        Ok([()])
    }

    pub fn driver(&self) -> Subjects<ze_driver_handle_t> {
        Ok(vec![self.device.driver.handle])
    }

    pub fn device(&self) -> Subjects<ze_device_handle_t> {
        Ok(vec![self.device.handle])
    }

    /// The device, if `list` gives it an element to extend.
    pub fn having<T: CType>(
        &self,
        list: List<ze_device_handle_t, T>,
    ) -> Subjects<ze_device_handle_t> {
        let has_any = self.device.handle.list(list).is_ok_and(|all| !all.is_empty());
        some(has_any.then_some(self.device.handle), "the call gives no element to extend")
    }

    /// Another root of the same driver. One is enough, and keeps a run linear in the devices.
    pub fn peer(&self) -> Subjects<ze_device_handle_t> {
        let driver = &self.device.driver;
        let roots = driver.handle.children(driver.api.zeDeviceGet).unwrap_or_default();
        let other = roots.into_iter().find(|root| *root != self.device.root);
        some(other, "the driver has no second device")
    }

    pub fn card(&self) -> Subjects<zes_device_handle_t> {
        some(self.device.sysman().map(|sysman| sysman.card), "the driver has no Sysman")
    }

    pub fn each<H: CType>(&self, list: List<zes_device_handle_t, H>) -> Subjects<H> {
        some(self.card()?[0].children(list).unwrap_or_default(), "Sysman lists no such component")
    }
}

/// The shapes. In each, the handles are live, and whoever calls the getter lends `out`.
impl Getters<'_> {
    pub fn one<H: CType, T: CType>(&self, on: Live<H>, call: Get<H, T>) -> NativeGetter {
        // SAFETY: as above.
        self.structure(move |out| unsafe { call(on.raw(), out) })
    }

    pub fn list<H: CType, T: CType>(&self, on: Live<H>, call: List<H, T>) -> NativeGetter {
        // SAFETY: as above.
        self.getter(true, move |count, out| unsafe { call(on.raw(), count, out) })
    }

    pub fn drivers<T: CType>(&self, (): (), call: Get<*mut u32, T>) -> NativeGetter {
        // SAFETY: as above.
        self.getter(true, move |count, out| unsafe { call(count, out) })
    }

    pub fn towards<T: CType>(
        &self,
        peer: DeviceHandle,
        call: unsafe extern "C" fn(ze_device_handle_t, ze_device_handle_t, *mut T) -> ze_result_t,
    ) -> NativeGetter {
        let device = self.device.handle;
        // SAFETY: as above.
        self.structure(move |out| unsafe { call(device.raw(), peer.raw(), out) })
    }

    pub fn chained<T: Properties, E: Properties>(
        &self,
        on: DeviceHandle,
        call: Get<ze_device_handle_t, T>,
    ) -> NativeGetter {
        // SAFETY: as above, and `out` is a `T` that leads to the `E`.
        self.structure(move |next: *mut E| behind(next, |out| unsafe { call(on.raw(), out) }))
    }

    pub fn chained_to_first<T: Properties, E: Properties>(
        &self,
        on: DeviceHandle,
        call: List<ze_device_handle_t, T>,
    ) -> NativeGetter {
        self.structure(move |next: *mut E| {
            // SAFETY: as in `chained`, and the count is that one `T`.
            behind(next, |out| unsafe { call(on.raw(), &mut 1, out) })
        })
    }

    /// A structure has no count to ask for.
    fn structure<T: CType>(&self, call: impl Fn(*mut T) -> ze_result_t + 'static) -> NativeGetter {
        self.getter(false, move |count, out: *mut T| {
            *count = 1;
            if out.is_null() { ze_result_t::SUCCESS } else { call(out) }
        })
    }

    fn getter<T: CType>(
        &self,
        is_array: bool,
        call: impl Fn(&mut u32, *mut T) -> ze_result_t + 'static,
    ) -> NativeGetter {
        let (Self { device, .. }, stride) = (self, size_of::<T>());
        let output = Output {
            call: self.call.into(),
            name: T::spelling(),
            stride,
            is_array,
            limit: LONGEST as usize * stride,
            members: members::<T>(),
            may_refuse: self.is_extension,
            is_newer: !device.driver.api_version().is_ok_and(|it| it < ze_api_version_t::BOUND),
            ..Output::default()
        };
        // Sysman may lack any call, or keep it from this user, and an NPU may lack a core call.
        let is_optional =
            self.call.starts_with("zes") || device.lacks(ze_result_t::ERROR_UNSUPPORTED_FEATURE);
        let function = Box::new(move |size, value: *mut u8, size_ret: *mut usize| {
            let mut count = (size / stride) as u32;
            let result = call(&mut count, value.cast());
            // SAFETY: whoever calls the getter lends the pointer, unless it is null.
            if let Some(size) = unsafe { size_ret.as_mut() } {
                *size = count as usize * stride;
            }
            result.0
        });
        NativeGetter { output, refusals: if is_optional { REFUSALS } else { &[] }, function }
    }
}

/// The same getter of a chained structure, with one of an unknown type before that.
pub fn behind_unknown(NativeGetter { output, function, .. }: NativeGetter) -> NativeGetter {
    let function = Box::new(move |size, value: *mut u8, size_ret| {
        let mut first = unknown_structure(value.expose_provenance());
        function(size, if value.is_null() { value } else { first.as_mut_ptr().cast() }, size_ret)
    });
    NativeGetter { output, refusals: UNKNOWN_STRUCTURE, function }
}
