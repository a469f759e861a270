//! A started UR loader.

mod answers;

use super::api::{Library, Prepared};
use super::getters::Function;
use super::ledger::{Held, Ledger};
use super::scope::Pages;
use crate::log::{Call, OUT};
use crate::{FailedCall, Handle, LoadError, Missing, call};
use std::sync::{Arc, Mutex, PoisonError};
use ur_conform_expectations::{Getter, Got, QueryName, ResultCode, Table};

/// Without these no device can be listed or asked. All else is looked up when it is needed.
pub(super) const ESSENTIAL: [&str; 5] =
    ["urLoaderInit", "urAdapterGet", "urPlatformGet", "urDeviceGet", "urDeviceGetInfo"];

/// A library that exports none of these is for device queries alone, and may lack any function.
const OF_OBJECTS: [&str; 3] = ["urContextCreate", "urContextRelease", "urQueueCreate"];

/// The parts of UR's validation layer that check a call's arguments. Its leak checker stays off:
/// the suite never reads it, and its growing records would look like a leak of the driver's.
const LAYERS: [&str; 2] = ["UR_LAYER_PARAMETER_VALIDATION", "UR_LAYER_BOUNDS_CHECKING"];

/// The loader between `urLoaderInit` and `urLoaderTearDown`.
pub struct Session {
    /// Its functions.
    pub library: Library,
    /// The table that describes the library.
    pub table: Arc<Table>,
    /// The table that it is held to, which `--spec` may make another.
    pub tested: Arc<Table>,
    pub(super) config: Result<Handle, FailedCall>,
    /// Whether the validation layer is on.
    pub validates: bool,
    /// Whether the library is more than one for device queries.
    pub makes_objects: bool,
    /// Whether a test may take most of a device's memory, or seconds of its time.
    pub exclusive: bool,
    pub(super) vendor_kernels: Option<Vec<u8>>,
    /// The calls that failed at the start, and did not stop it.
    pub(super) failures: Vec<FailedCall>,
    pub(super) ledger: Ledger,
    /// Host memory that the driver may still use.
    retired: Mutex<Vec<Pages>>,
    /// In strict mode, the functions that are spared it.
    lenient: Mutex<Option<Vec<String>>>,
    getters: Vec<(Getter, Function)>,
    is_running: bool,
}

impl Session {
    /// Starts the loader with validation, or adds to `notes` why it is off.
    pub(super) fn start(
        library: Library,
        table: Arc<Table>,
        notes: &mut Vec<String>,
    ) -> Result<Self, LoadError> {
        let resolve = |&getter: &Getter| Some((getter, Function::of(&library, getter)?));
        let getters: Vec<_> = Getter::ALL.iter().filter_map(resolve).collect();
        if !getters.iter().any(|(getter, _)| *getter == Getter::Device) {
            return Err(FailedCall::new(Getter::Device.function(), Got::UNKNOWN_SIGNATURE).into());
        }
        // SAFETY: it takes only an output.
        let created = unsafe { library.call(&call!(urLoaderConfigCreate { phLoaderConfig: OUT })) };
        let config = created.and_then(|outputs| outputs.handle(0));
        let validation = config.clone().and_then(|config| {
            LAYERS.into_iter().try_for_each(|layer| {
                let enable =
                    call!(urLoaderConfigEnableLayer { hLoaderConfig: config, pLayerName: layer });
                // SAFETY: the configuration is live.
                unsafe { library.call(&enable) }.map(drop)
            })
        });
        // SAFETY: the configuration is live or null, and either is allowed.
        unsafe { library.call(&call!(urLoaderInit { hLoaderConfig: config.clone().ok() })) }?;
        let mut session = Self {
            makes_objects: OF_OBJECTS.iter().any(|function| library.exports(function)),
            validates: validation.is_ok(),
            failures: Vec::new(),
            ledger: Ledger::default(),
            retired: Mutex::default(),
            lenient: Mutex::default(),
            exclusive: false,
            vendor_kernels: None,
            is_running: true,
            library,
            tested: table.clone(),
            table,
            config,
            getters,
        };
        session.adopt(session.config.clone(), "ur_loader_config_handle_t");
        if !session.makes_objects {
            notes.push("the library exports no urContextCreate, so no claim is tried".into());
        }
        if let Err(why) = validation {
            notes.push(format!("validation is off, so argument errors may be missing: {why}"));
            if !why.returned(&[ResultCode::LAYER_NOT_PRESENT]) {
                session.failures.extend(session.blame(why));
            }
        }
        // The queries of a getter that cannot be called are no tests, so nothing else would tell.
        for &getter in Getter::ALL {
            let has_queries = || session.table.queries.iter().any(|query| query.getter == getter);
            if session.function(getter).is_none() && has_queries() {
                let fault = session.uncallable(getter.function());
                if fault.got == Got::UNKNOWN_SIGNATURE {
                    notes.push(format!("{fault}, so its queries are not tested"));
                }
                session.failures.extend(session.blame(fault));
            }
        }
        Ok(session)
    }

    /// Tears the loader down, and gives the calls that failed. Nothing made through it is left.
    pub(super) fn end(&mut self) -> Vec<FailedCall> {
        if !std::mem::take(&mut self.is_running) {
            return Vec::new();
        }
        let release = self.config.clone().map(|config| Call::on("urLoaderConfigRelease", config));
        let calls = release.into_iter().chain([call!(urLoaderTearDown {})]);
        // SAFETY: this session holds one reference, and the loader is torn down once.
        self.failed(calls.map(|call| unsafe { self.library.call(&call) }.map(drop)))
    }

    /// Enters `objects`, which are of the C type `ty` and live as long as the session.
    pub(super) fn adopt(&self, objects: impl IntoIterator<Item = Handle>, ty: &'static str) {
        objects.into_iter().for_each(|object| self.ledger.add(object, Held::Object(ty)));
    }

    /// Whether the kernels are the vendor's own build.
    pub fn has_vendor_kernels(&self) -> bool {
        self.vendor_kernels.is_some()
    }

    /// Lays `call` out, and panics unless each object and address in it is held, at any depth.
    pub(super) fn prepare_checked<'a>(&self, call: &'a Call) -> Result<Prepared<'a>, FailedCall> {
        let prepared = self.library.prepare(call)?;
        for (handle, ty) in &prepared.storage.handles {
            let (function, name) = (&call.function, &ty.name);
            assert!(self.ledger.admits(*handle, ty), "{function}: a {name} is not held");
        }
        Ok(prepared)
    }

    /// Does `body` in strict mode, where a test's calls are [strict](Call::strict), but for those
    /// of the `lenient` functions.
    pub fn strictly<T>(&self, lenient: &[String], body: impl FnOnce() -> T) -> T {
        let set = |to| *self.lenient.lock().unwrap_or_else(PoisonError::into_inner) = to;
        set(Some(lenient.into()));
        let result = body();
        set(None);
        result
    }

    /// Whether a test's calls of `function` are strict at present.
    pub(super) fn is_strict_with(&self, function: &str) -> bool {
        let lenient = self.lenient.lock().unwrap_or_else(PoisonError::into_inner);
        lenient.as_ref().is_some_and(|all| all.iter().all(|other| other != function))
    }

    /// Keeps `blocks` until the driver has shut down.
    pub(super) fn retire(&self, blocks: Vec<Pages>) {
        self.retired.lock().unwrap_or_else(PoisonError::into_inner).extend(blocks);
    }

    /// Whether the library's release has `query`.
    pub fn knows(&self, query: QueryName) -> bool {
        self.table.find(&query).is_some()
    }

    /// Whether the library's release has `function`, and so the library has to.
    pub fn owes(&self, function: &str) -> bool {
        self.table.parameters(function).is_some()
            && (self.makes_objects || self.library.exports(function))
    }

    /// `fault`, unless it only means that this release has no such call for the suite to make.
    pub fn blame(&self, fault: FailedCall) -> Option<FailedCall> {
        match self.missing(fault.into()) {
            Missing::Failed(error) => Some(error),
            _ => None,
        }
    }

    /// The errors among `results` that the library is to blame for.
    pub fn failed(
        &self,
        results: impl IntoIterator<Item = Result<(), FailedCall>>,
    ) -> Vec<FailedCall> {
        results.into_iter().filter_map(|result| self.blame(result.err()?)).collect()
    }

    /// `missing`, where a function that the library need not export is no failure.
    pub fn missing(&self, missing: Missing) -> Missing {
        match missing {
            Missing::Failed(error)
                if error.got == Got::NOT_EXPORTED && !self.owes(&error.function) =>
            {
                Missing::Unsupported(error.to_string())
            }
            other => other,
        }
    }

    /// Why the getter `function` cannot be called.
    fn uncallable(&self, function: &'static str) -> FailedCall {
        let is_there = self.library.exports(function);
        FailedCall::new(function, if is_there { Got::UNKNOWN_SIGNATURE } else { Got::NOT_EXPORTED })
    }

    /// The getters that can be called.
    pub(super) fn getters(&self) -> impl Iterator<Item = Getter> {
        self.getters.iter().map(|(getter, _)| *getter)
    }

    /// The function of `getter`, if it can be called.
    pub(super) fn function(&self, getter: Getter) -> Option<Function> {
        self.getters.iter().find(|(each, _)| *each == getter).map(|(_, function)| *function)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.end();
        }
    }
}
