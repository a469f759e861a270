//! What an expression means in one call.

use crate::arguments::{Arguments, Place};
use crate::beneath::Beneath;
use crate::call::load;
use crate::expression::{Assignment, Expression};
use crate::lock;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::sync::Mutex;
use ur_conform_expectations::{Kind, Type};

/// They last as long as the process, so that one call can tell of another.
static VARIABLES: Mutex<BTreeMap<(String, u64), u64>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub beneath: &'a Beneath,
    pub arguments: &'a Arguments<'a>,
    /// A getter's true answer.
    pub answer: Option<&'a Place>,
    /// What `i` stands for.
    pub index: u64,
}

impl Scope<'_> {
    /// The value of `expression`. What lies behind a null pointer is 0.
    pub fn value(&self, expression: &Expression) -> u64 {
        let word = |part| self.value(part) as usize;
        match expression {
            Expression::Number(number) => *number,
            Expression::Name(name) if name == "i" => self.index,
            // SAFETY: it has no preconditions.
            Expression::Name(name) if name == "thread" => unsafe { libc::gettid() as u64 },
            Expression::Variable(name, key) => {
                let key = (name.clone(), self.value(key));
                lock(&VARIABLES).get(&key).copied().unwrap_or(0)
            }
            Expression::Binary(left, operator, right) => {
                operator(self.value(left), self.value_as(right, || self.ty(left)))
            }
            Expression::Contains(text, part) => {
                // SAFETY: the fault's author names a C string.
                let read = |text| unsafe { CStr::from_ptr(text as *const _) }.to_string_lossy();
                Some(word(text)).is_some_and(|at| at != 0 && read(at).contains(part)).into()
            }
            Expression::Ask(handles, query) => {
                let handles: Vec<usize> = handles.iter().map(word).collect();
                (match *self.beneath.query(query).ty.kind {
                    Kind::Text => self.beneath.ask(&handles, query).map_or(0, kept),
                    _ => self.beneath.number(&handles, query),
                }) as u64
            }
            Expression::Usm(pointer) => {
                self.beneath.number(&[self.context(), word(pointer)], "USM_ALLOC_INFO_TYPE") as u64
            }
            Expression::Copy(parts) => {
                let (from, size) = (word(&parts[0]), word(&parts[1]));
                let bytes: Vec<u8> = (from..from + size).map(load).collect();
                bytes.leak().as_mut_ptr() as u64
            }
            Expression::Run(parts) => {
                // SAFETY: the fault's author names a function of at most two words.
                let function: extern "C" fn(usize, usize) =
                    unsafe { std::mem::transmute(word(&parts[0])) };
                function(word(&parts[1]), word(&parts[2]));
                0
            }
            Expression::Spare(queue) => self.spare(word(queue)) as u64,
            _ => self.place(expression).map_or(0, |place| place.get()),
        }
    }

    /// Makes `assignment`, whose place is one of `target`'s. Gives that place and what it held.
    pub fn assign(&self, assignment: &Assignment, target: &Scope) -> Option<(Place, u64)> {
        if let Expression::Variable(name, key) = &assignment.place {
            let (key, value) = ((name.clone(), self.value(key)), self.value(&assignment.value));
            lock(&VARIABLES).insert(key, value);
            return None;
        }
        let place = target.place(&assignment.place)?;
        let old = place.get();
        place.set(self.value_as(&assignment.value, || Some(place.ty.clone())));
        Some((place, old))
    }

    /// The value of `expression`, which may name a constant of `ty`.
    fn value_as(&self, expression: &Expression, ty: impl FnOnce() -> Option<Type>) -> u64 {
        let name = match expression {
            Expression::Name(name) if is_constant(name) => name,
            _ => return self.value(expression),
        };
        // Behind a null pointer there is no type, and a comparison has to fail.
        let Some(ty) = ty() else { return u64::MAX };
        let constants = match &*ty.kind {
            Kind::Enum(constants) | Kind::Flags(constants) => &constants[..],
            _ => &[],
        };
        let found = constants.iter().find(|constant| constant.name == *name);
        found.unwrap_or_else(|| panic!("FAULTY_UR: {} has no {name}", ty.name)).value.into()
    }

    fn ty(&self, expression: &Expression) -> Option<Type> {
        match expression {
            Expression::Binary(left, ..) => self.ty(left),
            Expression::Ask(_, query) => Some(self.beneath.query(query).ty.clone()),
            Expression::Usm(_) => Some(self.beneath.query("USM_ALLOC_INFO_TYPE").ty.clone()),
            _ => Some(self.place(expression)?.ty),
        }
    }

    /// What `expression` names. None behind a null pointer.
    fn place(&self, expression: &Expression) -> Option<Place> {
        let arguments = self.arguments;
        match expression {
            Expression::Name(name) if name == "answer" => self.answer.cloned(),
            Expression::Name(name) => Some(arguments.find(name).unwrap_or_else(|| {
                let names = arguments.declared.parameters.join(", ");
                panic!("FAULTY_UR: there is no {name}; the parameters are {names}")
            })),
            Expression::Member(of, name) => arguments.member(&self.place(of)?, name),
            Expression::Element(of, index) => {
                arguments.element(&self.place(of)?, self.value(index) as usize)
            }
            _ => panic!("FAULTY_UR: only an argument has a type, members or a place"),
        }
    }

    fn context(&self) -> usize {
        self.arguments.get("hContext").unwrap_or_else(|| {
            let queue = self.arguments.get("hQueue").expect("FAULTY_UR: usm() needs a context");
            self.beneath.number(&[queue], "QUEUE_INFO_CONTEXT")
        })
    }

    /// The context is retained, so that no later one has its handle and gets its queue.
    fn spare(&self, queue: usize) -> usize {
        static QUEUES: Mutex<BTreeMap<[usize; 2], usize>> = Mutex::new(BTreeMap::new());
        let [context, device] = ["QUEUE_INFO_CONTEXT", "QUEUE_INFO_DEVICE"]
            .map(|query| self.beneath.number(&[queue], query));
        *lock(&QUEUES).entry([context, device]).or_insert_with(|| {
            self.beneath.call("urContextRetain", &[context]);
            self.beneath.make("urQueueCreate", &[context, device, 0])
        })
    }
}

/// Whether `name` is written as a constant is. No parameter of UR's is.
pub fn is_constant(name: &str) -> bool {
    !name.contains(char::is_lowercase)
}

/// The lasting address of `text`.
fn kept(text: Vec<u8>) -> usize {
    static TEXTS: Mutex<BTreeSet<Vec<u8>>> = Mutex::new(BTreeSet::new());
    let (mut texts, text) = (lock(&TEXTS), [text, vec![0]].concat());
    texts.insert(text.clone());
    texts.get(&text).map_or(0, |text| text.as_ptr() as usize)
}
