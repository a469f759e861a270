//! The worker process: it loads one library and runs the tasks that it is sent.

use super::Library;
use super::linux::{self, Error, Process, callers, link::Link};
use super::protocol::{FLAG, Message};
use crate::model::{Listing, Reply, Request, Start, Task};
use crate::probe::Prober;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use ur_conform_adapters::libraries::Preloaded;
use ur_conform_adapters::{CallError, Listed, LoadError, Loaded, Options, log};
use ur_conform_expectations::Getter;

/// The most root devices that a library may list.
const MOST_DEVICES: usize = 4096;

/// The worker's `main`.
pub(crate) fn serve(libraries: &[Library]) -> ExitCode {
    let Ok(link) = Link::open() else {
        eprintln!("error: {FLAG} is for the harness's own use");
        return crate::exit::Exit::BadInput.into();
    };
    answer(libraries, &link);
    ExitCode::SUCCESS
}

/// Serves `harness`, which runs on another thread, on this one. A debugger then finds the driver
/// in the process that it started.
pub(crate) fn in_process<T: Send>(
    libraries: &[Library],
    harness: impl FnOnce(Process) -> T + Send,
) -> Result<T, Error> {
    let (process, ends) = Process::unstarted()?;
    let (link, stdout) = Link::in_process(ends)?;
    std::thread::scope(|scope| {
        let harness = std::thread::Builder::new().spawn_scoped(scope, || harness(process))?;
        answer(libraries, &link);
        link.close(stdout)?;
        Ok(harness.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Answers the requests on `link`, from the start to the shutdown.
fn answer(libraries: &[Library], link: &Link) {
    log::listen(|step| {
        // The last call may have loaded a driver, which installs its handlers as it starts.
        if matches!(step, log::Step::Call(_)) {
            linux::guard();
        }
        match step {
            log::Step::Call(_) | log::Step::NativeCall(..) => callers::set_calling(true),
            log::Step::Return(..) => callers::set_calling(false),
            _ => {}
        }
        linux::link::send(&Message::Step(callers::this_thread(), step));
    });
    let mut requests = std::iter::from_fn(|| link.receive()).flatten();
    let Some(Request::Start(start)) = requests.next() else { return };
    link.most_output.store(start.most_output, Relaxed);
    let is_vendors = |library: &Library| matches!(library, Library::Vendor { name, .. } if *name == start.library);
    super::panic::report_ours(libraries.iter().any(is_vendors));
    let preloaded = Preloaded::now();
    let started = load(libraries, *start);
    // A driver that is short of either may leave out a device, and say nothing.
    linux::exit_if_exhausted();
    let (mut loaded, roots) = match started {
        Ok(started) => started,
        Err(error) => {
            link.finish(Reply::Started(Box::new(Err(error))));
            // A new worker has been given the tasks that it was to repeat, too.
            requests.next();
            return;
        }
    };
    link.finish(Reply::Started(Box::new(Ok(listing(&loaded, &roots, &preloaded)))));

    let mut prober = Prober::new(&loaded, roots, link);
    let mut was_repeat = false;
    while let Some(Request::Perform(device, task)) = requests.next() {
        // A query that is asked again loads nothing new, and the guard costs more than it does.
        let is_repeat = matches!(task, Task::Again(_));
        if !(is_repeat && was_repeat) {
            linux::guard();
        }
        was_repeat = is_repeat;
        link.finish(prober.perform(device, task).unwrap_or_else(Reply::Missing));
    }
    linux::guard();
    drop(prober);
    let failed = loaded.adapter.shut_down();
    drop(loaded);
    link.finish(Reply::Released(failed));
}

fn load(libraries: &[Library], start: Start) -> Result<(Loaded, Vec<Listed>), LoadError> {
    let library = libraries.iter().find(|library| library.name() == start.library);
    let library = library
        .ok_or_else(|| LoadError::Absent(format!("the worker has no backend {}", start.library)))?;
    if let Some(gpu) = &start.virtual_gpu {
        crate::virtual_gpu::attach(gpu, |found| linux::link::send(&Message::Beneath(found)))?;
    }
    let table = start.spec.map(|spec| spec.table()).transpose();
    let table = table.map_err(|error| LoadError::UnknownRelease(error.to_string()))?;
    let loaded = library.load(&Options {
        ur_library: start.ur_library,
        table,
        parts: start.parts,
        kernels: start.kernels,
        exclusive: start.exclusive,
    })?;
    let mut roots = loaded.adapter.devices()?;
    if roots.len() > MOST_DEVICES {
        let call = format!("listing at most {MOST_DEVICES} devices");
        return Err(CallError::new(call, roots.len()).into());
    }
    if library.parts().is_empty() {
        roots.iter_mut().for_each(|root| root.backend = library.name().into());
    }
    Ok((loaded, roots))
}

fn listing(loaded: &Loaded, roots: &[Listed], preloaded: &Preloaded) -> Listing {
    let devices: Vec<String> = roots.iter().map(|root| root.backend.clone()).collect();
    // A shim or a vendor's adapter gives us its platforms and devices, and makes no other object.
    let fixtures = roots.first().map(|root| loaded.adapter.fixtures(root.device));
    let is_ur = !matches!(fixtures, Some(None));
    let (getters, unasked): (Vec<Getter>, Vec<Getter>) = (loaded.adapter.getters().iter())
        .partition(|getter| is_ur || matches!(getter, Getter::Platform | Getter::Device));
    let mut notes = loaded.notes.clone();
    notes.extend(unasked.iter().map(|getter| {
        format!(
            "{} is not tested, since the suite can make such objects only through a UR library",
            getter.function()
        )
    }));
    Listing {
        release: loaded.table.release,
        getters,
        makes_objects: fixtures.flatten().is_some_and(|all| all.scope.session.makes_objects),
        notes,
        libraries: preloaded.and_loaded_since(),
        failures: loaded.adapter.start_failures(),
        devices,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{DeviceIndex, GetterCall, Observation};
    use crate::probe::CallLog;
    use std::ffi::c_void;
    use std::sync::Mutex;
    use ur_conform_adapters::{Adapter, Handle, Target};
    use ur_conform_expectations::{Release, ResultCode, Table};

    /// It gives the handle that it was asked about as its result.
    struct Vendor;

    impl Adapter for Vendor {
        fn devices(&self) -> Result<Vec<Listed>, CallError> {
            Ok(vec![Listed::new("acme", Handle(7), Handle(8))])
        }

        unsafe fn get_info(
            &self,
            _: Getter,
            target: Target,
            _: u32,
            _: usize,
            _: *mut c_void,
            _: *mut usize,
        ) -> ResultCode {
            ResultCode(target.0[0] as u32)
        }

        fn getters(&self) -> &[Getter] {
            &[Getter::Platform, Getter::Device, Getter::Context]
        }
    }

    impl CallLog for Mutex<Vec<ResultCode>> {
        fn calling(&self, _: GetterCall) {}

        fn saw(&self, observation: Observation) {
            self.lock().unwrap().push(observation.result);
        }

        fn heartbeat(&self) {}

        fn no_thread(&self, error: &std::io::Error) -> ! {
            panic!("{error}")
        }
    }

    #[test]
    fn a_vendors_platform_is_asked_and_its_other_getters_get_a_note() {
        let table = Table::builtin(Release::LATEST);
        let query = table.position("PLATFORM_INFO_NAME").unwrap();
        let loaded = Loaded { adapter: Box::new(Vendor), table, notes: Vec::new() };
        let roots = loaded.adapter.devices().unwrap();
        let listing = listing(&loaded, &roots, &Preloaded::now());
        assert_eq!(listing.getters, [Getter::Platform, Getter::Device]);
        assert!(listing.notes[0].starts_with("urContextGetInfo is not tested"));

        let (seen, device) = (Mutex::new(Vec::new()), DeviceIndex { root: 0, sub: None });
        Prober::new(&loaded, roots, &seen).perform(device, Task::Probe(query)).unwrap();
        assert_eq!(seen.lock().unwrap().first(), Some(&ResultCode(7)));
    }
}
