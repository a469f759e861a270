//! Calling one query on one object, into guarded buffers.

use super::CallLog;
use super::buffer::observe;
use crate::model::{GetterCall, Observation};
use ur_conform_adapters::guard::{CAPACITY, Guarded};
use ur_conform_adapters::log::{self, QueryStep, Step};
use ur_conform_adapters::ur::QueryTarget;
use ur_conform_adapters::{Adapter, Handle};
use ur_conform_expectations::Query;

/// A query, and the object that it is put to.
pub(super) struct QueryCaller<'a> {
    pub adapter: &'a dyn Adapter,
    pub log: &'a dyn CallLog,
    pub query: &'a Query,
    pub object: QueryTarget,
}

/// Tells which object a handle stands for.
pub(super) type Namer<'a> = &'a dyn Fn(Handle) -> &'static str;

impl QueryCaller<'_> {
    /// Logs what is about to be asked, with a buffer of `size` if the harness chose one.
    pub fn announce(
        &self,
        size: Option<usize>,
        objects: impl FnOnce() -> Vec<(&'static str, Handle)>,
    ) {
        let QueryTarget { target, input, sizeless } = &self.object;
        let input = input
            .as_ref()
            .and_then(|bytes| Some(Handle(usize::from_ne_bytes(*bytes.first_chunk()?))));
        let mut step =
            QueryStep { input, sizeless: *sizeless, size, ..QueryStep::new(self.query, *target) };
        let (ty, stride) = (&self.query.ty, self.query.ty.stride());
        if stride <= CAPACITY && !ty.pointers(stride).is_empty() {
            step.objects =
                objects().into_iter().map(|(name, handle)| (name.into(), handle)).collect();
        }
        log::record(|| Step::Query(step.into()));
    }

    /// Asks for the size, and then reads with every kind of buffer.
    pub fn probe(&self, buffer: &mut Guarded, name: Namer<'_>) {
        let mut ask = |call, size| self.ask(call, size, buffer, name);
        let given = ask(GetterCall::Size, 0).filter(|size| *size <= CAPACITY - GetterCall::SPARE);
        let stride = self.query.ty.stride();
        let guess = || {
            self.query
                .ty
                .size()
                .unwrap_or(stride * GetterCall::SPARE)
                .min(CAPACITY - GetterCall::SPARE)
        };
        let short =
            GetterCall::SHORT.into_iter().filter(|_| given.is_some() && !self.object.sizeless);
        for call in GetterCall::READS.into_iter().chain(short) {
            if let Some(room) = call.room(given.unwrap_or_else(guess), stride) {
                ask(call, room);
            }
        }
    }

    /// Makes one call for the log, and gives the size that it reported on success.
    pub fn ask(
        &self,
        call: GetterCall,
        size: usize,
        buffer: &mut Guarded,
        name: Namer<'_>,
    ) -> Option<usize> {
        self.log.calling(call);
        let mut observation = self.call(call, size, buffer);
        self.name_handles(&mut observation, name);
        let reported = observation.size.filter(|_| observation.succeeded());
        self.log.saw(observation);
        reported
    }

    /// Makes one call with a buffer of `size` bytes.
    pub fn call(&self, call: GetterCall, size: usize, buffer: &mut Guarded) -> Observation {
        let size =
            if matches!(call, GetterCall::ZeroSize | GetterCall::NoOutput) { 0 } else { size };
        let mut target = self.object.target;
        if call == GetterCall::NullHandle {
            target.0[0] = 0;
        }
        let number =
            if call == GetterCall::UnknownQuery { GetterCall::NO_QUERY } else { self.query.number };
        let input = self.object.input.as_deref().unwrap_or_default();
        // SAFETY: the handles are the adapter's own or null, and `observe` lends the pointers.
        observe(call, size, input, buffer, |size, value, size_ret| unsafe {
            self.adapter.get_info(self.query.getter, target, number, size, value.cast(), size_ret)
        })
    }

    /// Addresses mean nothing outside this process, so the objects behind them are named here.
    pub fn name_handles(&self, observation: &mut Observation, name: Namer<'_>) {
        let Some(size) =
            observation.size.filter(|size| observation.succeeded() && *size <= observation.lent)
        else {
            return;
        };
        for offset in self.query.ty.pointers(size) {
            let address =
                usize::from_ne_bytes(std::array::from_fn(|index| observation.byte(offset + index)));
            observation.handles.push(name(Handle(address)).into());
        }
    }
}
