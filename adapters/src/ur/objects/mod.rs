//! The objects whose queries are tested: a fixture for each, and the answers that it settles.

pub(super) mod fixtures;

mod subjects;

use super::claims;
use super::discovery::Root;
use super::make::Maker;
use super::runtime::Runtime;
use super::spirv::{self, Shape};
use crate::{CallError, Experiment, Handle, Missing, Outcome, Subject, Workshop};
use fixtures::Fixture;
use std::cell::{OnceCell, RefCell};
use ur_conform_expectations::{Getter, Query};

/// How the name of each object's reference count ends.
const COUNT: &str = "_REFERENCE_COUNT";

/// The fixtures of one device, each made when it is first needed.
pub(super) struct Shop<'a> {
    pub maker: Maker<'a>,
    runtime: &'a Runtime,
    root: &'a Root,
    /// A failure is kept too, so that it is met once.
    made: RefCell<Vec<(&'static str, Result<Handle, Missing>)>>,
    module: OnceCell<Result<(Shape, Vec<u32>), Missing>>,
    page: OnceCell<Result<usize, Missing>>,
}

impl<'a> Shop<'a> {
    /// An empty shop for `device`, which is `root` or one of its sub-devices.
    pub fn new(runtime: &'a Runtime, root: &'a Root, device: Handle) -> Self {
        Self {
            maker: Maker::new(&runtime.session, device),
            runtime,
            root,
            made: RefCell::default(),
            module: OnceCell::new(),
            page: OnceCell::new(),
        }
    }

    /// The object of `fixture`.
    pub fn get(&self, fixture: &Fixture) -> Result<Handle, Missing> {
        if let Some((_, made)) = self.made.borrow().iter().find(|(name, _)| *name == fixture.name) {
            return made.clone();
        }
        let made = (fixture.make)(self).map_err(|missing| self.maker.session.missing(missing));
        self.made.borrow_mut().push((fixture.name, made.clone()));
        made
    }

    /// The object of `fixture`, unless the device says that it has none.
    pub fn optional(&self, fixture: &Fixture) -> Result<Option<Handle>, Missing> {
        match self.get(fixture) {
            Err(Missing::Unsupported(_)) => Ok(None),
            made => made.map(Some),
        }
    }

    /// The SPIR-V module for this device, and what its kernel requires.
    pub fn module(&self) -> Result<&(Shape, Vec<u32>), Missing> {
        let make = || self.maker.shape().map(|shape| (shape, spirv::module(shape)));
        self.module.get_or_init(make).as_ref().map_err(Missing::clone)
    }

    /// The size of the physical memory, and of the range that is mapped to it.
    fn page(&self) -> Result<usize, Missing> {
        let context = self.get(&fixtures::CONTEXT)?;
        self.page.get_or_init(|| self.maker.page(context)).clone()
    }

    /// Succeeds if the device's answer to `query` is true, or has a flag.
    pub fn require(&self, query: &str) -> Result<u64, Missing> {
        let table = &self.maker.session.table;
        let why = match (table.find(query), self.maker.says(query)?) {
            (None, _) => format!("{} has no query {query}", table.release),
            (Some(_), None) => format!("the device does not answer {query}"),
            (Some(_), Some(0)) => format!("the device says that {query} is 0"),
            (Some(_), Some(value)) => return Ok(value),
        };
        Err(Missing::Unsupported(why))
    }

    /// Whether the library's release has `query`.
    pub fn knows(&self, query: &str) -> bool {
        self.maker.session.table.find(query).is_some()
    }
}

impl Workshop for Shop<'_> {
    fn make(&mut self, family: &str) -> Result<(), Missing> {
        let fixture = fixtures::FAMILIES.iter().find(|fixture| fixture.name == family);
        let none = || Missing::Unsupported(format!("the suite makes no {family}"));
        self.get(fixture.ok_or_else(none)?).map(drop)
    }

    fn subject(&mut self, getter: Getter, query: &str) -> Result<Subject, Missing> {
        subjects::subject(self, getter, query)
    }

    fn count(&mut self, getter: Getter, up: bool) -> Result<(), CallError> {
        let uncounted = || CallError::new(getter.function(), "NOT_COUNTED");
        let fixture = fixtures::of(getter).ok_or_else(uncounted)?;
        let [retain, release] = fixture.counted_by.ok_or_else(uncounted)?;
        let handle = self.get(fixture).map_err(|_| uncounted())?;
        let session = self.maker.session;
        let is_count = |query: &&Query| query.getter == getter && query.name.ends_with(COUNT);
        // A count that cannot be read is a finding of the query's own test, which is running.
        let count =
            || session.number(handle, &session.table.queries.iter().find(is_count)?.name).ok()?;
        if !up && count().is_some_and(|count| count <= 1) {
            // The count is wrong, as its test will say. A release could destroy the fixture.
            return Ok(());
        }
        // SAFETY: the object is live, and the harness releases only what it has retained.
        Ok(unsafe { self.maker.library.apply(if up { retain } else { release }, handle) }?)
    }

    fn name_of(&self, handle: Handle) -> Option<&'static str> {
        if handle == self.root.adapter {
            return Some(fixtures::ADAPTER.name);
        }
        let made = self.made.borrow();
        made.iter().find(|(_, made)| made.as_ref() == Ok(&handle)).map(|(name, _)| *name)
    }

    fn run(&mut self, experiment: &Experiment) -> Outcome {
        claims::run(self, experiment)
    }

    fn release(&mut self) -> Vec<CallError> {
        self.made.take();
        self.maker.release()
    }
}
