//! The worker process: it loads one library and runs the tasks that it is sent.

use super::linux::{self, Link};
use super::protocol::Message;
use super::{Listing, Reply, Start, Task};
use crate::library::Library;
use crate::probe::{Call, Journal, Observation, Prober};
use std::process::ExitCode;
use ur_conform_adapters::libraries::Preloaded;
use ur_conform_adapters::{CallError, Listed, LoadError, Loaded, Options};
use ur_conform_expectations::{Getter, Release, Table};

/// The most root devices that a library may list.
const MOST_DEVICES: usize = 4096;

/// The worker's `main`.
pub(crate) fn serve(libraries: &[Library]) -> ExitCode {
    let Ok(mut link) = Link::open() else {
        eprintln!("error: {} is for the harness's own use", super::FLAG);
        return crate::exit::Exit::BadInput.into();
    };
    // The harness is still reading its files, and most libraries are of this release.
    Table::builtin(Release::LATEST).position("NAME");
    let mut tasks = link.receive().into_iter();
    let Some(Task::Start(start)) = tasks.next() else { return ExitCode::FAILURE };
    let preloaded = Preloaded::now();
    let started = load(libraries, *start);
    // A driver that is short of either may leave out a device, and say nothing.
    linux::exit_if_exhausted();
    let (mut loaded, roots) = match started {
        Ok(started) => started,
        Err(error) => {
            link.finish(Reply::Started(Box::new(Err(error))));
            link.receive();
            return ExitCode::SUCCESS;
        }
    };
    link.finish(Reply::Started(Box::new(Ok(listing(&loaded, &roots, &preloaded)))));

    let mut prober = Prober::new(&loaded, roots);
    loop {
        linux::guard();
        match tasks.next() {
            None => tasks = link.receive().into_iter(),
            Some(Task::Shutdown) => break,
            Some(task) => {
                let reply = prober.perform(task, &mut link);
                link.finish(reply);
            }
        }
    }
    drop(prober);
    let failed = loaded.adapter.shut_down();
    drop(loaded);
    link.finish(Reply::Released(failed));
    // The harness learns of the exit when the socket closes, which is left to the kernel.
    std::mem::forget(link);
    ExitCode::SUCCESS
}

fn load(libraries: &[Library], start: Start) -> Result<(Loaded, Vec<Listed>), LoadError> {
    let library = libraries.iter().find(|library| library.name() == start.library);
    let library = library
        .ok_or_else(|| LoadError::Absent(format!("the worker has no backend {}", start.library)))?;
    let table = start.spec.map(|spec| spec.table()).transpose();
    let table = table.map_err(|error| LoadError::UnknownRelease(error.to_string()))?;
    let loaded =
        library.load(&Options { ur_library: start.ur_library, table, parts: start.parts })?;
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
    let backends: std::collections::BTreeSet<&String> = devices.iter().collect();
    let names = |backend: &String| {
        loaded
            .adapter
            .experiments(backend)
            .iter()
            .map(|experiment| experiment.name.into())
            .collect()
    };
    // A vendor's adapter gives us its platforms and devices, and makes no other object.
    let makes_objects =
        roots.first().is_none_or(|root| loaded.adapter.workshop(root, root.device).is_some());
    let (getters, unasked): (Vec<Getter>, Vec<Getter>) = (loaded.adapter.getters().iter())
        .partition(|getter| makes_objects || matches!(getter, Getter::Platform | Getter::Device));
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
        experiments: backends
            .into_iter()
            .map(|backend| (backend.clone(), names(backend)))
            .collect(),
        notes,
        libraries: preloaded.and_loaded_since(),
        failures: loaded.adapter.start_failures(),
        devices,
    }
}

impl Journal for Link {
    fn calling(&mut self, call: Call) {
        self.mailbox.announce(Some(call));
    }

    fn saw(&mut self, observation: Observation) {
        self.send(&Message::Saw(observation));
    }

    fn pulse(&self) -> &std::sync::atomic::AtomicUsize {
        self.mailbox.pulse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::worker::Place;
    use std::ffi::c_void;
    use std::sync::atomic::AtomicUsize;
    use ur_conform_adapters::{Adapter, Handle, Target};
    use ur_conform_expectations::ResultCode;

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

    impl Journal for (Vec<ResultCode>, AtomicUsize) {
        fn calling(&mut self, _: Call) {}

        fn saw(&mut self, observation: Observation) {
            self.0.push(observation.result);
        }

        fn pulse(&self) -> &AtomicUsize {
            &self.1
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

        let mut seen = (Vec::new(), AtomicUsize::new(0));
        Prober::new(&loaded, roots)
            .perform(Task::Probe(Place { root: 0, sub: None }, query), &mut seen);
        assert_eq!(seen.0.first(), Some(&ResultCode(7)));
    }
}
