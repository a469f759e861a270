//! Performs the harness's tasks on a loaded driver.

use super::caller::QueryCaller;
use super::{CallLog, native, threads};
use crate::device_tests::DeviceTest;
use crate::model::{Ask, DeviceIndex, GetterCall, Reply, Task};
use crate::virtual_gpu::on_each_schedule;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use ur_conform_adapters::guard::Guarded;
use ur_conform_adapters::shim::QueryNumbers;
use ur_conform_adapters::ur::surroundings::on_dirty_heap;
use ur_conform_adapters::ur::{Fixtures, QueryTarget};
use ur_conform_adapters::{Adapter, Handle, Listed, Loaded, Missing, driver_tests};
use ur_conform_expectations::family::Object;
use ur_conform_expectations::objects::{Expected, expected};
use ur_conform_expectations::{Getter, Table};

/// The most sub-devices of one device that are tested.
const MOST_SUB_DEVICES: usize = 16;

/// A driver's devices, and the objects that have been made on them.
pub(crate) struct Prober<'a> {
    table: &'a Table,
    log: &'a dyn CallLog,
    objects: Objects<'a>,
    numbers: OnceCell<QueryNumbers>,
    buffer: Guarded,
    helpers: Option<threads::Buffers>,
    /// For each root device, the functions that are spared strict calls.
    lenient: HashMap<usize, Vec<String>>,
}

struct Objects<'a> {
    adapter: &'a dyn Adapter,
    roots: Vec<Listed>,
    subs: HashMap<usize, Vec<Handle>>,
    fixtures: HashMap<DeviceIndex, Fixtures<'a>>,
}

impl<'a> Prober<'a> {
    pub fn new(loaded: &'a Loaded, roots: Vec<Listed>, log: &'a dyn CallLog) -> Self {
        let (subs, fixtures, numbers, buffer, lenient) = Default::default();
        let objects = Objects { adapter: &*loaded.adapter, roots, subs, fixtures };
        Self { table: &loaded.table, log, objects, numbers, buffer, helpers: None, lenient }
    }

    pub fn perform(&mut self, index: DeviceIndex, task: Task) -> Result<Reply, Missing> {
        let (adapter, device) = (self.objects.adapter, self.objects.device(index)?);
        Ok(match task {
            Task::Partition(units) => {
                Reply::SubDevices(adapter.partition(device, units).map(|mut subs| {
                    subs.truncate(MOST_SUB_DEVICES);
                    self.objects.subs.entry(index.root).insert_entry(subs).get().len()
                }))
            }
            // Any probe of an object may have to make it, as in a new worker.
            Task::Probe(query) if is_of_made_object(self.table.queries[query].getter) => {
                on_dirty_heap(|| self.probe(index, query))?
            }
            Task::Probe(query) => self.probe(index, query)?,
            Task::Recognise(ask) | Task::Again(ask) => self.ask(index, ask, GetterCall::Again)?,
            Task::Misuse(ask, call) => self.ask(index, ask, call)?,
            Task::Threads(asks) => self.race(index, &asks),
            Task::QueryNative(queries) => {
                let numbers = self.numbers.get_or_init(|| QueryNumbers::of(self.table));
                Reply::NativeAnswers(native::query_native(
                    adapter, device, self.table, numbers, &queries, self.log,
                )?)
            }
            Task::Driver(name, part) => {
                let (_, test) = driver_tests()
                    .find(|(_, test)| test.name == name)
                    .expect("the plan took it from there");
                super::driver(
                    test,
                    adapter.native_getters(device, test, part)?,
                    &mut self.buffer,
                    self.log,
                )?
            }
            Task::Make(family) => {
                let fixtures = self.objects.fixtures(index)?;
                on_dirty_heap(|| fixtures.make(&family)).map(|()| Reply::Done)?
            }
            Task::DeviceTest(name, sequence) => {
                let test = DeviceTest::named(&name).expect("the plan took it from there");
                let fixtures = self.objects.fixtures(index)?;
                let lenient = self.lenient.entry(index.root).or_default();
                let most = test.most_rounds(sequence.as_deref());
                on_each_schedule(most, || Ok(test.run(fixtures, sequence.as_deref(), lenient)))?
            }
            Task::Lenient(function) => {
                self.lenient.entry(index.root).or_default().push(function);
                Reply::Done
            }
            Task::Release => {
                let fixtures = self.objects.fixtures.remove(&index);
                Reply::Released(
                    fixtures.iter().flat_map(|all| all.scope.release()).map(Into::into).collect(),
                )
            }
        })
    }

    fn caller(&mut self, index: DeviceIndex, query: usize) -> Result<QueryCaller<'a>, Missing> {
        let query = &self.table.queries[query];
        let plain =
            |handle: Handle| QueryTarget { target: handle.into(), ..QueryTarget::default() };
        let object = match query.getter {
            Getter::Device => plain(self.objects.device(index)?),
            // A shim or a vendor's adapter makes no objects, and lists its platforms all the same.
            Getter::Platform if self.objects.fixtures(index).is_err() => {
                plain(self.objects.roots[index.root].platform)
            }
            _ => self.objects.fixtures(index)?.target(query)?,
        };
        Ok(QueryCaller { adapter: self.objects.adapter, log: self.log, query, object })
    }

    fn probe(&mut self, index: DeviceIndex, query: usize) -> Result<Reply, Missing> {
        let caller = self.caller(index, query)?;
        let making = self.objects.fixtures(index).ok().map(|all| all.making(caller.query));
        let known = making.transpose()?.and_then(|made| expected(&caller.query.name, &made));
        caller.announce(None, || self.objects.named(index));
        caller.probe(&mut self.buffer, &|handle| self.objects.name(index, handle));
        if known == Some(Expected::Counted) {
            for (call, up) in [(GetterCall::Retained, true), (GetterCall::Released, false)] {
                self.log.calling(call);
                self.objects.fixtures(index)?.count(caller.query, up)?;
                let size = caller.query.ty.stride();
                caller
                    .ask(call, size, &mut self.buffer, &|handle| self.objects.name(index, handle));
            }
        }
        Ok(known.map_or(Reply::Done, Reply::Expecting))
    }

    fn ask(&mut self, index: DeviceIndex, ask: Ask, call: GetterCall) -> Result<Reply, Missing> {
        let caller = self.caller(index, ask.query)?;
        caller.announce(Some(ask.size), Vec::new);
        // A getter that takes no size has no errors of size.
        if !(caller.object.sizeless && matches!(call, GetterCall::ZeroSize | GetterCall::NoBuffer))
        {
            caller
                .ask(call, ask.size, &mut self.buffer, &|handle| self.objects.name(index, handle));
        }
        Ok(Reply::Done)
    }

    fn race(&mut self, index: DeviceIndex, asks: &[Ask]) -> Reply {
        // An object that cannot be made again has failed the reads before this.
        let caller = |ask: &Ask| Some((self.caller(index, ask.query).ok()?, *ask));
        let callers: Vec<_> = asks.iter().filter_map(caller).collect();
        self.log.calling(GetterCall::Threaded);
        let helpers = self.helpers.get_or_insert_default();
        let differences = threads::race(&callers, &mut self.buffer, helpers, self.log).into_iter();
        let named = differences.map(|(position, mut observation)| {
            let (caller, ask) = &callers[position];
            caller.name_handles(&mut observation, &|handle| self.objects.name(index, handle));
            (ask.query, observation)
        });
        Reply::Differences(named.collect())
    }
}

fn is_of_made_object(getter: Getter) -> bool {
    getter.family().and_then(Object::of).is_some_and(|object| object.made)
}

impl<'a> Objects<'a> {
    fn device(&self, index: DeviceIndex) -> Result<Handle, Missing> {
        let handle = match index.sub {
            None => self.roots.get(index.root).map(|root| root.device),
            Some(sub) => self.subs.get(&index.root).and_then(|subs| subs.get(sub)).copied(),
        };
        handle.ok_or_else(|| Missing::Unsupported("the device is gone".into()))
    }

    fn fixtures(&mut self, index: DeviceIndex) -> Result<&Fixtures<'a>, Missing> {
        let device = self.device(index)?;
        let none = || Missing::Unsupported("the adapter makes no objects".into());
        Ok(match self.fixtures.entry(index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.adapter.fixtures(device).ok_or_else(none)?),
        })
    }

    /// What `handle` is to the device at `index`.
    fn name(&self, index: DeviceIndex, handle: Handle) -> &'static str {
        self.named(index).iter().find(|(_, own)| *own == handle).map_or("unknown", |(name, _)| name)
    }

    /// The objects that an answer about the device at `index` may give.
    fn named(&self, index: DeviceIndex) -> Vec<(&'static str, Handle)> {
        let root = &self.roots[index.root];
        let mut named = vec![("null", Handle::NULL)];
        named.extend(self.device(index).map(|device| ("device", device)));
        named.extend([("parent", root.device), ("platform", root.platform)]);
        named.extend(self.adapter.handle().map(|adapter| ("adapter", adapter)));
        named.extend(self.fixtures.get(&index).into_iter().flat_map(Fixtures::named));
        named
    }
}
