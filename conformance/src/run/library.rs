//! One library, from its start to its shutdown.

use super::progress::Progress;
use super::runner::Runner;
use super::{Setup, trace};
use crate::judge::{self, DeviceResult, DeviceRun};
use crate::model::{Device, DeviceIndex, Listing, Record, Reply, Request, Start, Test};
use crate::plan::{Depth, Plan};
use crate::vocabulary::{SHUTDOWN, STARTUP};
use crate::worker::{END_OF_OUTPUT, Library, Notice, Process, Workers, interruption};
use std::collections::HashMap;
use std::time::Duration;
use ur_conform_adapters::LoadError;
use ur_conform_expectations::Table;

/// The root devices whose records are held at one time.
const GROUP: usize = 16;

/// What became of one library.
#[derive(Default)]
pub(super) struct LibraryRun {
    /// What it offers, or why it gave no device. Nothing if it died while starting.
    pub start: Option<Result<Listing, LoadError>>,
    pub devices: Vec<DeviceResult>,
    /// Its `startup` and `shutdown`.
    pub tests: Vec<(Test, Vec<Record>)>,
    /// What its jobs have to say.
    pub notes: Vec<String>,
    /// How many of its tests are not selected.
    pub left_out: usize,
    pub complete: bool,
}

impl LibraryRun {
    fn add(&mut self, mut test: Test, records: Vec<Record>, table: &Table) {
        trace::test(&mut test, &Vec::from_iter(&records), table);
        self.tests.push((test, records));
    }
}

/// Takes `library` through every stage. It is `accompanied` if the run has other libraries,
/// which may show the same devices.
pub(super) fn run(
    library: &Library,
    setup: &Setup<'_>,
    depth: Depth,
    accompanied: bool,
    progress: &Progress,
    worker: Option<Process>,
) -> Result<LibraryRun, Box<dyn std::error::Error + Send + Sync>> {
    let (name, layered) = (library.name(), library.is_layered());
    let (spec, given_table) = match (&setup.spec, library.spec(setup.root)?) {
        (Some((spec, table)), _) => (Some(spec.clone()), Some(table.clone())),
        (None, own) => (own.clone(), own.map(|own| own.table()).transpose()?),
    };
    if let Some(path) = setup.ur_library.as_deref().filter(|_| name == "ur") {
        // Linking a static loader must not count against the timeout. The worker finds the
        // result, or meets the same error and reports it.
        let _ = ur_conform_adapters::shared_loader(path, || interruption().is_some());
    }
    let parts = library.parts_among(&setup.selection.backends);
    let most_output = if setup.driver_log.is_some() { u64::MAX } else { END_OF_OUTPUT };
    let start = Start {
        library: name.into(),
        ur_library: setup.ur_library.clone(),
        virtual_gpu: setup.virtual_gpu.clone(),
        kernels: setup.kernels.as_ref().map(|file| file.path.clone()),
        exclusive: setup.recorded.exclusive,
        spec,
        parts,
        most_output,
    };

    let tell = |notice: Notice<'_>, test: &dyn Fn() -> String| match notice {
        Notice::Busy if setup.in_process => {}
        Notice::Busy => progress.show(test),
        Notice::Printed(bytes) => setup.driver_log.iter().for_each(|log| log.add(&test(), bytes)),
    };
    let starting = |_: &Request, notice: Notice<'_>| tell(notice, &|| format!("{name}::{STARTUP}"));
    let timeout = if setup.in_process { Duration::MAX } else { setup.timeout };
    let starting = Workers::start(start, worker, timeout, &starting)?;
    let known = setup.prepare()?;
    let (mut workers, started) = starting.wait()?;
    let mut run = LibraryRun { complete: workers.complete, ..LibraryRun::default() };
    if let Some(Reply::Started(start)) = started.reply() {
        run.start = Some((**start).clone());
    }
    let Some(listing) = started.listing() else {
        let table = given_table.unwrap_or_else(|| trace::likely_table(&started));
        let startup = judge::task(&started, STARTUP).into_library_test(name, STARTUP);
        run.add(startup, vec![started], &table);
        return Ok(run);
    };

    let table = given_table.unwrap_or_else(|| Table::builtin(listing.release));
    let plan = Plan::new(table, listing, &setup.selection, known, depth);
    let roots = roots(listing);
    let working = |request: &Request, notice: Notice<'_>| {
        tell(notice, &|| test_id(request, name, &roots, &plan))
    };
    workers.watcher = &working;
    if setup.keeps_records {
        workers.keep_transcript();
    }
    let mut judge = |mut devices: Vec<DeviceRun<'_>>| {
        let mut results = judge::devices(&plan, &mut devices, layered);
        trace::devices(&plan, &devices, &mut results, setup.keeps_records);
        run.devices.extend(results);
    };
    let (mut gathered, mut shutdowns) = (Vec::new(), Vec::new());
    for (group, roots) in roots.chunks(GROUP).enumerate() {
        judge(gathered);
        let new = |(device, root): (&Device, usize)| {
            DeviceRun::new(DeviceIndex { root, sub: None }, device.clone(), None)
        };
        let devices = roots.iter().zip(group * GROUP..).map(new).collect();
        let mut runner =
            Runner { workers: &mut workers, plan: &plan, seed: setup.seed, devices, peers: None };
        runner.discover();
        for device in &mut runner.devices {
            let (tests, others) = plan.tests(&device.device, device.selected);
            device.tests = tests;
            if let Some(file) = setup.kernels.as_ref().filter(|_| name == "ur" && device.selected) {
                file.check_for(&device.device)?;
            }
            if setup.selection.has_backend(&device.device.backend) {
                run.left_out += others;
            }
        }
        if depth != Depth::List {
            let ends = runner.gather(layered || accompanied, setup.jobs)?;
            shutdowns.extend(ends.shutdowns);
            run.notes.extend(ends.notes);
        }
        gathered = runner.devices;
    }

    shutdowns.extend(workers.shut_down(|| judge(gathered))?);
    let startup =
        workers.mismatch.as_ref().map_or_else(|| judge::task(&started, STARTUP), judge::restart);
    let record = workers.mismatch.as_ref().unwrap_or(&started).clone();
    run.add(startup.into_library_test(name, STARTUP), vec![record], &plan.table);
    if let Some(shutdown) = judge::repeated(&shutdowns, SHUTDOWN) {
        run.add(shutdown.into_library_test(name, SHUTDOWN), shutdowns, &plan.table);
    }
    run.complete = workers.complete;
    Ok(run)
}

/// The root devices, numbered within each backend and as yet without a name.
fn roots(listing: &Listing) -> Vec<Device> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let device = |backend| {
        let count = counts.entry(backend).or_default();
        *count += 1;
        Device {
            id: format!("{backend}::{}", *count - 1),
            backend: backend.into(),
            spec: listing.release.to_string(),
            ..Device::default()
        }
    };
    listing.devices.iter().map(String::as_str).map(device).collect()
}

/// The id of the test that `request` is a part of.
fn test_id(request: &Request, library: &str, roots: &[Device], plan: &Plan<'_>) -> String {
    match request {
        Request::Start(_) => format!("{library}::{STARTUP}"),
        Request::Perform(DeviceIndex { root, sub }, task) => {
            let sub = sub.map(|sub| format!(".{sub}")).unwrap_or_default();
            let (family, name) = plan.test_of(task);
            format!("{}{sub}::{family}::{name}", roots[*root].id)
        }
        Request::Shutdown => format!("{library}::{SHUTDOWN}"),
    }
}
