//! The worker process: it loads one library and runs the tasks that it is sent.

use super::linux::Link;
use super::protocol::Message;
use super::{Listing, Reply, Start, Task};
use crate::library::Library;
use crate::probe::{Call, Journal, Observation, Prober};
use std::process::ExitCode;
use ur_conform_adapters::libraries::Preloaded;
use ur_conform_adapters::{CallError, Listed, LoadError, Loaded, Options};
use ur_conform_expectations::{Release, Table};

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
    let (mut loaded, roots) = match load(libraries, *start) {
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
    Listing {
        release: loaded.table.release,
        getters: loaded.adapter.getters().to_vec(),
        experiments: backends
            .into_iter()
            .map(|backend| (backend.clone(), names(backend)))
            .collect(),
        notes: loaded.notes.clone(),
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
