//! A started UR loader.

mod answers;

use super::api::{Library, UrError};
use super::getters::Function;
use super::ledger::{Held, Ledger};
use crate::log::{Argument, Call, OUT};
use crate::{CallError, Handle, LoadError, Missing, call};
use std::sync::{Arc, Mutex, PoisonError};
use ur_conform_expectations::{Getter, ResultCode, Table};

/// Without these no device can be listed or asked. All else is looked up when it is needed.
pub(super) const ESSENTIAL: [&str; 5] =
    ["urLoaderInit", "urAdapterGet", "urPlatformGet", "urDeviceGet", "urDeviceGetInfo"];

/// A library that exports none of these is for device queries alone, and may lack any function.
const OF_OBJECTS: [&str; 3] = ["urContextCreate", "urContextRelease", "urQueueCreate"];

/// The loader between `urLoaderInit` and `urLoaderTearDown`.
pub struct Session {
    /// Its functions.
    pub library: Library,
    /// The table that describes the library.
    pub table: Arc<Table>,
    pub(super) config: Result<Handle, UrError>,
    /// Whether the validation layer is on.
    pub validates: bool,
    /// Whether the library is more than one for device queries.
    pub makes_objects: bool,
    /// Whether a test may take most of a device's memory, or seconds of its time.
    pub exclusive: bool,
    pub(super) vendor_kernels: Option<Vec<u8>>,
    /// The calls that failed at the start, and did not stop it.
    pub(super) failures: Vec<CallError>,
    pub(super) ledger: Ledger,
    /// Host memory that the driver may still use.
    retired: Mutex<Vec<Vec<u8>>>,
    getters: Vec<(Getter, Function)>,
    is_running: bool,
}

impl Session {
    /// Starts the loader with full validation, or adds to `notes` why it is off.
    pub(super) fn start(
        library: Library,
        table: Arc<Table>,
        notes: &mut Vec<String>,
    ) -> Result<Self, LoadError> {
        let resolve = |&getter: &Getter| Some((getter, Function::of(&library, getter)?));
        let getters: Vec<_> = Getter::ALL.iter().filter_map(resolve).collect();
        if !getters.iter().any(|(getter, _)| *getter == Getter::Device) {
            return Err(UrError::UnknownSignature(Getter::Device.function().into()).into());
        }
        // SAFETY: it takes only an output.
        let created = unsafe { library.call(&call!(urLoaderConfigCreate { phLoaderConfig: OUT })) };
        let config = created.and_then(|outputs| outputs.handle(0, "urLoaderConfigCreate"));
        let validation = config.clone().and_then(|config| {
            let enable = call!(urLoaderConfigEnableLayer {
                hLoaderConfig: config,
                pLayerName: "UR_LAYER_FULL_VALIDATION"
            });
            // SAFETY: the configuration is live.
            unsafe { library.call(&enable) }
        });
        // SAFETY: the configuration is live or null, and either is allowed.
        unsafe { library.call(&call!(urLoaderInit { hLoaderConfig: config.clone().ok() })) }?;
        let mut session = Self {
            makes_objects: OF_OBJECTS.iter().any(|function| library.exports(function)),
            validates: validation.is_ok(),
            failures: Vec::new(),
            ledger: Ledger::default(),
            retired: Mutex::default(),
            exclusive: false,
            vendor_kernels: None,
            is_running: true,
            library,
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
            if !matches!(why, UrError::Returned(_, ResultCode::LAYER_NOT_PRESENT)) {
                session.failures.extend(session.blame(why));
            }
        }
        // The queries of a getter that cannot be called are no tests, so nothing else would tell.
        for &getter in Getter::ALL {
            let has_queries = || session.table.queries.iter().any(|query| query.getter == getter);
            if session.function(getter).is_none() && has_queries() {
                let fault = session.uncallable(getter.function());
                if matches!(fault, UrError::UnknownSignature(_)) {
                    notes.push(format!("{fault}, so its queries are not tested"));
                }
                session.failures.extend(session.blame(fault));
            }
        }
        Ok(session)
    }

    /// Tears the loader down, and gives the calls that failed. Nothing made through it is left.
    pub(super) fn end(&mut self) -> Vec<CallError> {
        if !std::mem::take(&mut self.is_running) {
            return Vec::new();
        }
        let release = self.config.clone().map(|config| Call::on("urLoaderConfigRelease", config));
        let calls = release.into_iter().chain([call!(urLoaderTearDown {})]);
        // SAFETY: this session holds one reference, and the loader is torn down once.
        self.failed(calls.map(|call| unsafe { self.library.call(&call) }.map(drop)))
    }

    /// Enters `objects`, which are of the C type `ty` and live as long as the session.
    pub(super) fn adopt(&self, objects: impl IntoIterator<Item = Handle>, ty: &str) {
        objects.into_iter().for_each(|object| self.ledger.add(object, Held::Object(ty.into())));
    }

    /// Whether the kernels are the vendor's own build.
    pub fn has_vendor_kernels(&self) -> bool {
        self.vendor_kernels.is_some()
    }

    /// Panics unless each object that is a parameter of `call` is held, and of the declared type.
    pub(super) fn check(&self, call: &Call) {
        let Some((_, function)) = self.library.declaration(&call.function) else { return };
        for (position, (name, ty)) in function.parameters.iter().zip(&function.types).enumerate() {
            if let Argument::Handle(handle @ Handle(1..)) = call.argument(position, name)
                && ty.ends_with("_handle_t")
            {
                assert!(
                    self.ledger.has_object(*handle, ty),
                    "{}: {name} is not held",
                    call.function
                );
            }
        }
    }

    /// Keeps `blocks` until the driver has shut down.
    pub(super) fn retire(&self, blocks: Vec<Vec<u8>>) {
        self.retired.lock().unwrap_or_else(PoisonError::into_inner).extend(blocks);
    }

    /// Whether the library's release has `query`.
    pub fn knows(&self, query: &str) -> bool {
        self.table.find(query).is_some()
    }

    /// Whether the library's release has `function`, and so the library has to.
    pub fn owes(&self, function: &str) -> bool {
        self.table.parameters(function).is_some()
            && (self.makes_objects || self.library.exports(function))
    }

    /// `fault`, unless it only means that this release has no such call for the suite to make.
    pub fn blame(&self, fault: UrError) -> Option<CallError> {
        match self.missing(fault.into()) {
            Missing::Failed(error) => Some(error),
            _ => None,
        }
    }

    /// The errors among `results` that the library is to blame for.
    pub fn failed(&self, results: impl IntoIterator<Item = Result<(), UrError>>) -> Vec<CallError> {
        results.into_iter().filter_map(|result| self.blame(result.err()?)).collect()
    }

    /// `missing`, where a function that the library need not export is no failure.
    pub fn missing(&self, missing: Missing) -> Missing {
        match missing {
            Missing::Failed(error) if error.got == "NOT_EXPORTED" && !self.owes(&error.call) => {
                Missing::Unsupported(format!("the library does not export {}", error.call))
            }
            other => other,
        }
    }

    /// Why the getter `function` cannot be called.
    fn uncallable(&self, function: &'static str) -> UrError {
        match self.library.exports(function) {
            true => UrError::UnknownSignature(function.into()),
            false => UrError::NotExported(function.into()),
        }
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
        self.end();
    }
}
