//! One library, from its start to its shutdown.

use super::examinee::{Context, Examinee};
use super::progress::Progress;
use super::shutdown::Shutdown;
use super::{Depth, Examined, assess::assess, discover::discover, gather::gather};
use crate::error::Error;
use crate::judge;
use crate::library::Library;
use crate::plan::{self, Kind, Planned};
use crate::report::{Device, Test};
use crate::setup::Setup;
use crate::vocabulary::STARTUP;
use crate::worker::{Crew, Listing, Place, Reply, Session, Start, Task};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};
use ur_conform_adapters::LoadError;
use ur_conform_adapters::libraries::LoadedLibrary;
use ur_conform_expectations::{Release, Table};

/// The root devices whose records are held at one time.
const GROUP: usize = 16;

/// What became of one library.
#[derive(Default)]
pub(super) struct Visit {
    /// The backends of its devices, or why it gave none. Nothing if it died while starting.
    pub start: Option<Result<Vec<String>, LoadError>>,
    pub devices: Vec<Examined>,
    /// Its `startup` and `shutdown`.
    pub tests: Vec<Test>,
    /// Its shutdown, until that has been waited for.
    pub shutdown: Option<Shutdown>,
    pub notes: Vec<String>,
    pub libraries: Vec<LoadedLibrary>,
    /// How many of its tests are not selected.
    pub left_out: usize,
    pub complete: bool,
}

/// Takes `library` through every stage. It is `accompanied` if the run has other libraries.
pub(super) fn visit(
    crew: &Crew,
    library: &Library,
    setup: &Setup<'_>,
    depth: Depth,
    accompanied: bool,
    progress: &Progress,
) -> Result<Visit, Box<dyn std::error::Error + Send + Sync>> {
    let given = match (&setup.spec, library.spec(setup.root)?) {
        (Some(given), _) => Some(given.clone()),
        (None, Some(own)) => Some((own.clone(), own.table()?)),
        (None, None) => None,
    };
    let named = &setup.selection.backends;
    let whole = named.iter().any(|backend| backend == library.name());
    if let Some(path) = setup.ur_library.as_deref().filter(|_| library.name() == "ur") {
        // Linking a static loader must not count against the timeout. The worker finds the
        // result, or meets the same error and reports it.
        let _ = ur_conform_adapters::shared_loader(path);
    }
    let start = Start {
        library: library.name().into(),
        ur_library: setup.ur_library.clone(),
        spec: given.as_ref().map(|(spec, _)| spec.clone()),
        parts: named.iter().filter(|backend| !whole && library.has(backend)).cloned().collect(),
    };
    let known = OnceLock::new();
    let waiting = |task: &Task| progress.show(|| describe(library, known.get(), task));
    let plan = |table: Arc<Table>| (plan::catalogue(&table, library.experiments()), table);
    // The release is not known until the driver has started, and most often it is the latest.
    let likely = || {
        plan(
            given
                .as_ref()
                .map_or_else(|| Table::builtin(Release::LATEST), |(_, table)| table.clone()),
        )
    };
    let (mut session, started, (catalogue, table)) =
        Session::open(crew, start, setup.timeout, &waiting, likely).map_err(Error::starting)?;
    if let Some(error) = session.failure.take() {
        return Err(error.into());
    }
    let mut startup = judge::task(&started, STARTUP);
    let Some(listing) = started.listing() else {
        let start = if let Some(Reply::Started(refused)) = started.reply() {
            refused.clone().err().map(Err)
        } else {
            None
        };
        return Ok(Visit {
            start,
            tests: vec![startup.into_library_test(library.name(), STARTUP)],
            complete: session.complete,
            ..Visit::default()
        });
    };

    let foreseen = given.is_some() || table.release == listing.release;
    let (catalogue, table) =
        if foreseen { (catalogue, table) } else { plan(Table::builtin(listing.release)) };
    let (table, roots) = known.get_or_init(|| (table, roots(listing)));
    let context = Context {
        setup,
        depth,
        table: table.clone(),
        getters: &listing.getters,
        layered: library.is_layered(),
        accompanied,
    };
    let catalogues = offered(&catalogue, listing, &context);
    let (mut devices, mut last, mut left_out) = (Vec::new(), Vec::new(), 0);
    for (group, roots) in roots.chunks(GROUP).enumerate() {
        devices.extend(assess(&context, last));
        let examinee = |(device, root): (&Device, usize)| {
            Examinee::new(Place { root, sub: None }, device.clone(), None)
        };
        last = discover(
            &mut session,
            &context,
            roots.iter().zip(group * GROUP..).map(examinee).collect(),
        );
        for examinee in &mut last {
            let selected = |test: &&Planned| {
                examinee.selected
                    && setup.selection.has_family(test.family)
                    && (setup.selection.has_every_id()
                        || setup.selection.has_id(&test.id(&examinee.device.id)))
            };
            let offered = catalogues[examinee.device.backend.as_str()].iter().copied();
            let (tests, others): (Vec<_>, Vec<_>) =
                offered.filter(|test| test.applies(examinee.parent.is_some())).partition(selected);
            examinee.tests = tests;
            left_out += others.len();
        }
        if depth != Depth::List {
            gather(&mut session, &context, &mut last);
        }
    }

    if let Some(error) = session.failure.take() {
        return Err(error.into());
    }
    if let Some(record) = &session.relapse {
        startup = judge::relapse(record);
    }
    let complete = session.complete;
    let shutdown =
        session.close().map(|closing| Shutdown { library: library.name().into(), closing });
    devices.extend(assess(&context, last));
    Ok(Visit {
        start: Some(Ok(catalogues.keys().map(ToString::to_string).collect())),
        devices,
        tests: vec![startup.into_library_test(library.name(), STARTUP)],
        shutdown,
        libraries: listing.libraries.clone(),
        notes: listing.notes.iter().map(|note| format!("{}: {note}", library.name())).collect(),
        left_out,
        complete,
    })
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

/// The tests that the devices of each backend may have.
fn offered<'a>(
    catalogue: &'a [Planned],
    listing: &'a Listing,
    context: &Context<'_>,
) -> BTreeMap<&'a str, Vec<&'a Planned>> {
    let deep_enough =
        |test: &&Planned| context.depth != Depth::Answers || matches!(test.kind, Kind::Query(_));
    let of_backend = |(backend, experiments): &'a (String, Vec<String>)| {
        let offered =
            |test: &&Planned| test.is_offered(&context.table, &listing.getters, experiments);
        (backend.as_str(), catalogue.iter().filter(deep_enough).filter(offered).collect())
    };
    listing.experiments.iter().map(of_backend).collect()
}

/// `task`, for the progress line.
fn describe(library: &Library, known: Option<&(Arc<Table>, Vec<Device>)>, task: &Task) -> String {
    let Some(((table, roots), place)) = known.zip(task.place()) else {
        return format!("{} to start", library.name());
    };
    let what = match task {
        Task::Probe(_, query) => table.queries[*query].label(),
        Task::Again(_, ask) | Task::Misuse(_, ask, _) => table.queries[ask.query].label(),
        Task::Make(_, name) | Task::Experiment(_, name) => name,
        Task::Partition(..) => "sub-devices",
        Task::Threads(..) => "queries from several threads",
        Task::Consult(..) => "the native API",
        Task::Start(_) | Task::Release(_) | Task::Shutdown => "releasing its objects",
    };
    format!(
        "{}{}: {what}",
        roots[place.root].id,
        place.sub.map(|sub| format!(".{sub}")).unwrap_or_default()
    )
}
