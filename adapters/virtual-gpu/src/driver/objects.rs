//! The objects that exist, and their handles.

use super::{Code, Context, Refusal, Result};
use super::{describe, events, images, kernels, lists, memory, modules, reservations};
use crate::Rule;
use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

/// What a handle can stand for.
pub trait Object: Any {
    const KIND: Kind;
}

macro_rules! kinds {
    ($($kind:ident: $type:ty, $name:literal, $end:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($kind,)*
        }

        /// The name of each kind, and the function that ends an object of it.
        pub const KINDS: &[(&str, &str)] = &[$(($name, $end)),*];

        $(impl Object for $type {
            const KIND: Kind = Kind::$kind;
        })*
    };
}

kinds! {
    Driver: describe::Driver, "driver", "";
    Device: describe::Device, "device", "";
    Context: Context, "context", "zeContextDestroy";
    Queue: lists::Queue, "queue", "zeCommandQueueDestroy";
    List: lists::List, "list", "zeCommandListDestroy";
    Fence: events::Fence, "fence", "zeFenceDestroy";
    Pool: events::Pool, "event pool", "zeEventPoolDestroy";
    Event: events::Event, "event", "zeEventDestroy";
    Allocation: memory::Allocation, "allocation", "zeMemFree";
    Physical: reservations::Physical, "physical memory object", "zePhysicalMemDestroy";
    Image: images::Image, "image", "zeImageDestroy";
    Sampler: images::Sampler, "sampler", "zeSamplerDestroy";
    Module: modules::Module, "module", "zeModuleDestroy";
    Log: modules::Log, "build log", "zeModuleBuildLogDestroy";
    Kernel: kernels::Kernel, "kernel", "zeKernelDestroy";
}

/// A kind and a serial number. No handle is given twice, so a stale one is always noticed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(pub usize);

impl Handle {
    pub const NULL: Self = Self(0);
    /// The top byte of every handle.
    const MARK: usize = 0x5a;

    pub const fn new(kind: Kind, serial: usize) -> Self {
        Self(Self::MARK << 56 | (kind as usize + 1) << 48 | serial << 4)
    }

    pub fn serial(self) -> usize {
        self.0 << 16 >> 20
    }

    pub fn non_null(self) -> Option<Self> {
        (self != Self::NULL).then_some(self)
    }

    fn kind_name(self) -> Option<&'static str> {
        Some(KINDS.get((self.0 >> 48).checked_sub(Self::MARK << 8 | 1)?)?.0)
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind_name() {
            Some(kind) => write!(f, "{kind} {}", self.serial()),
            None => f.write_str("a handle that the driver never gave"),
        }
    }
}

struct Entry {
    object: Rc<dyn Any>,
    /// What it was made from, and must not outlive.
    parent: Handle,
    children: usize,
}

/// A number for each kind.
pub type Counts = [usize; KINDS.len()];

#[derive(Default)]
pub struct Objects {
    entries: BTreeMap<Handle, Entry>,
    serials: Counts,
    live: Counts,
}

impl Objects {
    pub fn add<T: Object>(&mut self, parent: Handle, object: T) -> Handle {
        self.serials[T::KIND as usize] += 1;
        self.live[T::KIND as usize] += 1;
        let handle = Handle::new(T::KIND, self.serials[T::KIND as usize]);
        self.entries.entry(parent).and_modify(|parent| parent.children += 1);
        self.entries.insert(handle, Entry { object: Rc::new(object), parent, children: 0 });
        handle
    }

    pub fn get<T: Object>(&self, handle: Handle) -> Result<Rc<T>> {
        handle.non_null().ok_or(Code::ERROR_INVALID_NULL_HANDLE)?;
        let (wanted, _) = KINDS[T::KIND as usize];
        let found = self.entries.get(&handle).map(|entry| entry.object.clone().downcast());
        let detail = match found {
            Some(Ok(object)) => return Ok(object),
            None if handle.kind_name() == Some(wanted) => format!("{handle} has been destroyed"),
            _ => format!("{handle} is no {wanted}"),
        };
        Err(Refusal::Broke(Rule::AFTER_END, detail))
    }

    pub fn exists(&self, handle: Handle) -> bool {
        self.entries.contains_key(&handle)
    }

    pub fn parent(&self, handle: Handle) -> Handle {
        self.entries.get(&handle).map_or(Handle::NULL, |entry| entry.parent)
    }

    /// Every object of one kind, oldest first.
    pub fn all<T: Object>(&self) -> impl Iterator<Item = (Handle, Rc<T>)> {
        let entries = self.entries.range(Handle::new(T::KIND, 0)..);
        entries.map_while(|(handle, entry)| Some((*handle, entry.object.clone().downcast().ok()?)))
    }

    pub fn counts(&self) -> Counts {
        self.live
    }

    /// Removes an object, and says in words which of its children are left, if any is.
    pub fn remove<T: Object>(&mut self, handle: Handle) -> Option<String> {
        let entry = self.entries.remove(&handle)?;
        self.live[T::KIND as usize] -= 1;
        self.entries.entry(entry.parent).and_modify(|parent| parent.children -= 1);
        if entry.children == 0 {
            return None;
        }
        let mut left = BTreeMap::new();
        for (child, _) in self.entries.iter().filter(|(_, entry)| entry.parent == handle) {
            *left.entry(child.kind_name()?).or_insert(0) += 1;
        }
        let phrase = |(kind, count)| format!("{count} {kind}{}", if count == 1 { "" } else { "s" });
        Some(Vec::from_iter(left.into_iter().map(phrase)).join(", "))
    }
}
