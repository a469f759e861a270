//! Where every call arrives: the faults that match it, and then the library beneath.

use crate::arguments::{Arguments, Place};
use crate::beneath::{Beneath, Library};
use crate::call::{Ask, Words, load};
use crate::distort::{self, Question};
use crate::fault::{Action, DeviceChoice, Fault, Occasion};
use crate::host::Host;
use crate::info::{arity, fetch, print, printed_by};
use crate::real::Real;
use crate::scope::{Scope, is_constant};
use crate::tamper::{self, Course, Strike};
use crate::{exports, journal, lock, parse, random, variable};
use std::cell::LazyCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex};
use ur_conform_expectations::{Getter, Release, ResultCode, Table};

pub static DRIVER: LazyLock<Driver> = LazyLock::new(Driver::from_environment);

pub struct Driver {
    beneath: Beneath,
    table: Arc<Table>,
    faults: Vec<Fault>,
    /// The root devices, in the order in which they were listed.
    roots: Mutex<Vec<usize>>,
    /// The query that was asked last, and its turn.
    last: Mutex<(u32, usize)>,
}

impl Driver {
    fn from_environment() -> Self {
        // A panic cannot unwind into C, and Rust's own report of that would bury its cause.
        std::panic::set_hook(Box::new(|panic| {
            eprintln!("{panic}");
            std::process::abort();
        }));
        let start = journal::start();
        let mut script = variable("FAULTY_UR").unwrap_or_default();
        let chosen = variable("FAULTY_UR_DEVICES");
        let mut devices = chosen.clone().unwrap_or_else(|| "1".into());
        let count = |text: &str| parse::count(text).expect("FAULTY_UR_*: not a number");
        let real = variable("FAULTY_UR_WRAP").map(|path| Real::open(&path));
        let table = real.as_ref().map_or_else(chosen_table, Real::table);
        if let Some(seed) = variable("FAULTY_UR_SEED") {
            let seed = count(&seed) as u64;
            match real {
                Some(_) => script = random::faults_in_use(seed),
                None => (script, devices) = random::scenario(seed, &table, chosen),
            }
            journal::note(format!("scenario FAULTY_UR='{script}' FAULTY_UR_DEVICES={devices}"));
        }

        let mut faults = parse::faults(&script);
        for fault @ Fault { target, .. } in &faults {
            let is_function = exports::FUNCTIONS.iter().any(|function| fault.aims_at(function));
            let known = is_function || table.find(target).is_some();
            assert!(known, "FAULTY_UR: {target} is no function, and no query of {}", table.release);
        }
        faults.retain(|fault| fault.start.is_none_or(|only| only == start));
        let devices = devices.split(',').take(start + 1).last().map_or(1, count);
        let sub_devices = variable("FAULTY_UR_SUB_DEVICES").map_or(0, |text| count(&text));
        let library = match real {
            Some(real) => Library::Real(real),
            None => Library::Host(Host::new(table.clone(), devices, sub_devices)),
        };
        let beneath = Beneath { table: table.clone(), library };
        Self { beneath, table, faults, roots: Mutex::default(), last: Mutex::default() }
    }

    pub fn call(&self, function: &str, words: &Words) -> ResultCode {
        let result = self.perform(function, words);
        if result == ResultCode::SUCCESS && journal::is_kept() {
            journal::note(format!("done {function}"));
        }
        result
    }

    fn perform(&self, function: &str, words: &Words) -> ResultCode {
        tamper::catch_up(&self.beneath);
        let getter = Getter::ALL.iter().find(|getter| getter.function() == function);
        if let Some((getter, arity)) = getter.zip(arity(&self.table, function)) {
            return self.get(*getter, words, arity - 4);
        }
        journal::note(format!("call {function}"));
        let aimed = self.faults.iter().filter(|fault| fault.aims_at(function));
        let arguments = LazyCell::new(|| self.arguments(function, words));
        let strikes = self.strikes(aimed, &words[..3], || self.scope(&arguments, None));
        let code = if !strikes.is_empty() {
            tamper::call(function, &strikes, self.scope(&arguments, None))
        } else if let Some(name) = self.renamed(function, words[0] as u32) {
            print(name, words)
        } else {
            tamper::pass(function, words, &self.beneath)
        };
        if function == "urDeviceGet" && code == ResultCode::SUCCESS && words[3] != 0 {
            let listed =
                (0..words[2] as u32 as usize).map(|index| load::<usize>(words[3] + index * 8));
            lock(&self.roots).extend(listed);
        }
        code
    }

    /// A call of `getter`, whose query is `words[at]`.
    fn get(&self, getter: Getter, words: &Words, at: usize) -> ResultCode {
        let (function, ask) = (getter.function(), Ask::at(words, at));
        let query = self.table.numbered(getter, ask.query);
        if journal::is_kept() {
            let name = query.map_or_else(|| ask.query.to_string(), |query| query.name.clone());
            journal::note(format!("call {function} {name}"));
        }
        let turn = {
            let mut last = lock(&self.last);
            *last = (ask.query, last.1 + usize::from(last.0 != ask.query));
            last.1
        };
        let is_type = query.is_some_and(|query| query.name == "EVENT_INFO_COMMAND_TYPE");
        let disguise = is_type.then(|| tamper::disguise(words[0])).flatten();
        let truth = LazyCell::new(|| {
            if let Some(command) = disguise {
                return Ok(command.to_ne_bytes().to_vec());
            }
            fetch(|size, value, size_ret| {
                let mut words = *words;
                words[at + 1..at + 4].copy_from_slice(&[size, value as usize, size_ret as usize]);
                self.pass(function, &words)
            })
        });
        // A query's fault is its adapter's, which a call that fails validation does not reach.
        let query = query.filter(|_| words[0] != 0 && ask.refusal().is_none());
        let true_size = || query.and_then(|_| truth.as_ref().ok()).map(Vec::len);
        let aimed: Vec<&Fault> = (self.faults.iter())
            .filter(|f| f.aims_at(function) || query.is_some_and(|query| query.name == f.target))
            .filter(|fault| fault.on.is_none_or(|on| arises(on, words[0], &ask, true_size)))
            .collect();
        // The answer is fetched only for a fault that names it, since a real driver may crash.
        let is_named = aimed.iter().any(|fault| fault.names().contains(&"answer"));
        let mut answer = query.filter(|_| is_named).and_then(|_| truth.clone().ok());
        let place =
            (answer.as_mut().filter(|bytes| !bytes.is_empty()).zip(query)).map(|(bytes, query)| {
                Place { address: bytes.as_mut_ptr() as usize, ty: query.ty.clone() }
            });
        let arguments = LazyCell::new(|| self.arguments(function, words));
        let scope = || self.scope(&arguments, place.as_ref());
        let strikes = self.strikes(aimed.into_iter(), &words[..at], scope);
        let mut course = Course::default();
        for Strike { fault, indices } in &strikes {
            assert!(fault.then.is_empty(), "FAULTY_UR: a getter has `answer`, and no `then`");
            course.act(&fault.actions, indices, scope());
        }
        if let Some(code) = course.code {
            return code;
        }
        let Some(query) = query else { return self.pass(function, words) };

        let question = Question { ty: &query.ty, handle: words[0], turn };
        let (mut reply, mut delivery) = (answer.filter(|_| !strikes.is_empty()).map(Ok), None);
        let faults = strikes.iter().map(|strike| strike.fault);
        for (fault, action) in faults.flat_map(|f| f.actions.iter().map(move |a| (f, a))) {
            match action {
                Action::Change(change) => {
                    let before = || reply.unwrap_or_else(|| truth.clone());
                    reply = Some(distort::change(before, change, fault, &question));
                }
                Action::Delivery(way) => delivery = Some(*way),
                _ => {}
            }
        }
        if reply.is_none() && delivery.is_none() && disguise.is_none() {
            return self.pass(function, words);
        }
        match (reply.unwrap_or_else(|| truth.clone()), delivery) {
            (Ok(bytes), Some(way)) => distort::deliver(&bytes, way, &ask),
            (Ok(bytes), None) => ask.deliver(&bytes),
            (Err(code), _) => code,
        }
    }

    fn pass(&self, function: &str, words: &Words) -> ResultCode {
        self.beneath.call(function, words)
    }

    fn arguments(&self, function: &str, words: &Words) -> Arguments<'_> {
        Arguments::of(&self.table, function, words)
            .unwrap_or_else(|| Arguments::none(&self.table, words))
    }

    fn scope<'a>(&'a self, arguments: &'a Arguments, answer: Option<&'a Place>) -> Scope<'a> {
        Scope { beneath: &self.beneath, arguments, answer, index: 0 }
    }

    /// Those of `faults` whose conditions this call with these `handles` meets.
    fn strikes<'a, 's>(
        &self,
        faults: impl Iterator<Item = &'a Fault>,
        handles: &[usize],
        scope: impl Fn() -> Scope<'s>,
    ) -> Vec<Strike<'a>> {
        let strike = |fault: &'a Fault| {
            // A pattern stands for those of its functions that have the parameters.
            let is_there = |name: &&str| {
                matches!(*name, "i" | "answer" | "thread")
                    || is_constant(name)
                    || scope().arguments.find(name).is_some()
            };
            if fault.target.contains('*') && !fault.names().iter().all(is_there) {
                return None;
            }
            let holds = |&index: &u64| {
                fault.conditions.iter().all(|each| Scope { index, ..scope() }.value(each) != 0)
            };
            let count = fault.each.as_ref().map_or(1, |count| scope().value(count));
            let indices: Vec<u64> = (0..count).filter(holds).collect();
            (!indices.is_empty() && self.is_due(fault, handles))
                .then_some(Strike { fault, indices })
        };
        faults.filter_map(strike).collect()
    }

    /// Counts a call with these `handles`, if it is on the fault's device, and says whether the
    /// fault strikes.
    fn is_due(&self, fault: &Fault, handles: &[usize]) -> bool {
        let on_device = fault.device.is_none_or(|device| match (device, lock(&self.roots)) {
            (DeviceChoice::Root(index), roots) => {
                roots.get(index).is_some_and(|r| handles.contains(r))
            }
            (DeviceChoice::Sub, roots) => !handles.iter().any(|handle| roots.contains(handle)),
        });
        on_device && fault.calls.fetch_add(1, Relaxed) >= fault.after
    }

    /// The false name that `function` prints for the query `number`.
    fn renamed(&self, function: &str, number: u32) -> Option<&str> {
        let query = self.table.numbered(printed_by(function)?, number)?;
        let faults = self.faults.iter().filter(|fault| fault.target == query.name);
        faults.flat_map(|fault| &fault.actions).find_map(|action| match action {
            Action::Rename(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

/// The table that `FAULTY_UR_RELEASE` names: a release or a header.
fn chosen_table() -> Arc<Table> {
    let Some(name) = variable("FAULTY_UR_RELEASE") else { return Table::builtin(Release::LATEST) };
    Release::parse(&name).map(Table::builtin).unwrap_or_else(|| {
        Table::from_header(name.as_ref()).unwrap_or_else(|e| panic!("FAULTY_UR_RELEASE: {e}"))
    })
}

fn arises(on: Occasion, handle: usize, ask: &Ask, true_size: impl Fn() -> Option<usize>) -> bool {
    let (buffer, size_ret) = (!ask.value.is_null(), !ask.size_ret.is_null());
    match on {
        Occasion::Size => !buffer,
        Occasion::Read => buffer,
        Occasion::NoSizeRet => buffer && !size_ret,
        Occasion::Short => true_size().is_some_and(|size| ask.is_short(size)),
        Occasion::Larger => true_size().is_some_and(|size| ask.size > size),
        Occasion::NullHandle => handle == 0,
        Occasion::BadQuery => ask.query == 0x7fff_ffff,
        Occasion::ZeroSize => buffer && ask.size == 0,
        Occasion::NoBuffer => !buffer && ask.size != 0,
        Occasion::NoOutput => !buffer && ask.size == 0 && !size_ret,
    }
}
