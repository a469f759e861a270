//! Performs the harness's tasks on a loaded driver.

use super::asker::Asker;
use super::{Call, Journal, opinion, threads};
use crate::worker::{Ask, Place, Reply, Task};
use std::cell::OnceCell;
use std::collections::HashMap;
use ur_conform_adapters::guard::Guarded;
use ur_conform_adapters::shim::Dialect;
use ur_conform_adapters::{
    Adapter, Handle, Known, Listed, Loaded, Missing, Outcome, Subject, Workshop,
};
use ur_conform_expectations::{Getter, Table};

/// The most sub-devices of one device that are tested.
const MOST_SUB_DEVICES: usize = 16;

/// A driver's devices, and the objects that have been made on them.
pub(crate) struct Prober<'a> {
    table: &'a Table,
    objects: Objects<'a>,
    dialect: OnceCell<Dialect>,
    buffer: Guarded,
}

struct Objects<'a> {
    adapter: &'a dyn Adapter,
    roots: Vec<Listed>,
    subs: HashMap<usize, Vec<Handle>>,
    workshops: HashMap<Place, Box<dyn Workshop + 'a>>,
}

impl<'a> Prober<'a> {
    pub fn new(loaded: &'a Loaded, roots: Vec<Listed>) -> Self {
        Self {
            table: &loaded.table,
            objects: Objects {
                adapter: &*loaded.adapter,
                roots,
                subs: HashMap::new(),
                workshops: HashMap::new(),
            },
            dialect: OnceCell::new(),
            buffer: Guarded::default(),
        }
    }

    pub fn perform(&mut self, task: Task, journal: &mut dyn Journal) -> Reply {
        self.attempt(task, journal).unwrap_or_else(Reply::Missing)
    }

    fn attempt(&mut self, task: Task, journal: &mut dyn Journal) -> Result<Reply, Missing> {
        let adapter = self.objects.adapter;
        Ok(match task {
            Task::Start(_) | Task::Shutdown => Reply::Done,
            Task::Partition(place, units) => Reply::SubDevices(
                adapter.partition(self.objects.device(place)?, units).map(|mut subs| {
                    subs.truncate(MOST_SUB_DEVICES);
                    self.objects.subs.entry(place.root).insert_entry(subs).get().len()
                }),
            ),
            Task::Probe(place, query) => self.probe(place, query, journal)?,
            Task::Again(place, ask) => self.ask(place, ask, Call::Again, journal)?,
            Task::Misuse(place, ask, call) => self.ask(place, ask, call, journal)?,
            Task::Threads(asks) => self.race(&asks, journal),
            Task::Consult(place, queries) => {
                let dialect = self.dialect.get_or_init(|| Dialect::of(self.table));
                Reply::Opinion(opinion::consult(
                    adapter,
                    self.objects.device(place)?,
                    self.table,
                    dialect,
                    &queries,
                    journal.pulse(),
                )?)
            }
            Task::Make(place, family) => {
                self.objects.workshop(place)?.make(&family).map(|()| Reply::Done)?
            }
            Task::Experiment(place, name) => {
                let experiments = adapter.experiments(&self.objects.roots[place.root].backend);
                let experiment = experiments.iter().find(|experiment| experiment.name == name);
                let experiment = experiment.ok_or_else(|| {
                    Missing::Unsupported(format!("the backend has no test {name}"))
                })?;
                match self.objects.workshop(place)?.run(experiment) {
                    Outcome::Blocked { query, error } => {
                        Reply::Missing(Missing::Blocked { query, error })
                    }
                    outcome => Reply::Experiment(outcome),
                }
            }
            Task::Release(place) => {
                let workshop = self.objects.workshops.remove(&place);
                Reply::Released(workshop.map(|mut workshop| workshop.release()).unwrap_or_default())
            }
        })
    }

    fn asker(&mut self, place: Place, query: usize) -> Result<Asker<'a>, Missing> {
        let query = &self.table.queries[query];
        let subject = match query.getter {
            Getter::Device => {
                Subject { target: self.objects.device(place)?.into(), ..Subject::default() }
            }
            Getter::Platform if self.objects.workshop(place).is_err() => Subject {
                target: self.objects.roots[place.root].platform.into(),
                ..Subject::default()
            },
            getter => self.objects.workshop(place)?.subject(getter, &query.name)?,
        };
        Ok(Asker { adapter: self.objects.adapter, query, subject })
    }

    fn probe(
        &mut self,
        place: Place,
        query: usize,
        journal: &mut dyn Journal,
    ) -> Result<Reply, Missing> {
        let asker = self.asker(place, query)?;
        asker.probe(&mut self.buffer, &|handle| self.objects.name(place, handle), journal);
        if asker.subject.known == Some(Known::Counted) {
            for (call, up) in [(Call::Retained, true), (Call::Released, false)] {
                journal.calling(call);
                self.objects
                    .workshop(place)?
                    .count(asker.query.getter, up)
                    .map_err(Missing::Failed)?;
                asker.ask(
                    call,
                    asker.query.ty.stride(),
                    &mut self.buffer,
                    &|handle| self.objects.name(place, handle),
                    journal,
                );
            }
        }
        Ok(asker.subject.known.map_or(Reply::Done, Reply::Knowing))
    }

    fn ask(
        &mut self,
        place: Place,
        ask: Ask,
        call: Call,
        journal: &mut dyn Journal,
    ) -> Result<Reply, Missing> {
        let asker = self.asker(place, ask.query)?;
        // A getter that takes no size has no errors of size.
        if !(asker.subject.sizeless && matches!(call, Call::ZeroSize | Call::NoBuffer)) {
            asker.ask(
                call,
                ask.size,
                &mut self.buffer,
                &|handle| self.objects.name(place, handle),
                journal,
            );
        }
        Ok(Reply::Done)
    }

    fn race(&mut self, asks: &[(Place, Ask)], journal: &mut dyn Journal) -> Reply {
        let (mut positions, mut askers) = (Vec::new(), Vec::new());
        for (position, (place, ask)) in asks.iter().enumerate() {
            // With an input, all threads would have the driver write through the same pointers.
            if let Some(asker) =
                self.asker(*place, ask.query).ok().filter(|asker| asker.subject.input.is_none())
            {
                positions.push(position);
                askers.push((asker, ask.size));
            }
        }
        journal.calling(Call::Threaded);
        let mut differences = threads::race(&askers, &mut self.buffer, journal.pulse());
        for (index, observation) in &mut differences {
            let (place, _) = asks[positions[*index]];
            askers[*index].0.name_handles(observation, &|handle| self.objects.name(place, handle));
            *index = positions[*index];
        }
        Reply::Differences(differences)
    }
}

impl<'a> Objects<'a> {
    fn device(&self, place: Place) -> Result<Handle, Missing> {
        let handle = match place.sub {
            None => self.roots.get(place.root).map(|root| root.device),
            Some(sub) => self.subs.get(&place.root).and_then(|subs| subs.get(sub)).copied(),
        };
        handle.ok_or_else(|| Missing::Unsupported("the device is gone".into()))
    }

    fn workshop(&mut self, place: Place) -> Result<&mut (dyn Workshop + 'a), Missing> {
        let device = self.device(place)?;
        Ok(match self.workshops.entry(place) {
            std::collections::hash_map::Entry::Occupied(entry) => &mut **entry.into_mut(),
            std::collections::hash_map::Entry::Vacant(entry) => {
                let workshop = self.adapter.workshop(&self.roots[place.root], device);
                &mut **entry.insert(
                    workshop.ok_or_else(|| {
                        Missing::Unsupported("the adapter makes no objects".into())
                    })?,
                )
            }
        })
    }

    /// What `handle` is to the device at `place`.
    fn name(&self, place: Place, handle: Handle) -> &'static str {
        let root = &self.roots[place.root];
        if handle == Handle::NULL {
            "null"
        } else if Ok(handle) == self.device(place) {
            "device"
        } else if handle == root.device {
            "parent"
        } else if handle == root.platform {
            "platform"
        } else if let Some(name) =
            self.workshops.get(&place).and_then(|workshop| workshop.name_of(handle))
        {
            name
        } else {
            "unknown"
        }
    }
}
