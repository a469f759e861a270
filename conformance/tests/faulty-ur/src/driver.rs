//! Where every call arrives: the faults that match it, and then the library beneath.

use crate::arguments::Arguments;
use crate::call::{Ask, Words, load, store};
use crate::distort::{self, Question};
use crate::fault::{Action, Device, Fault, Occasion};
use crate::host::Host;
use crate::info::{arity, fetch, print, printed_by};
use crate::real::Real;
use crate::{exports, journal, lock, mischief, parse, random, variable};
use std::cell::LazyCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex};
use ur_conform_expectations::{Getter, Release, ResultCode, Table};

pub static DRIVER: LazyLock<Driver> = LazyLock::new(Driver::from_environment);

/// The handle of an object that was never made.
const NOTHING: usize = 0x7000_0000;

pub struct Driver {
    beneath: Beneath,
    table: Arc<Table>,
    faults: Vec<Fault>,
    /// The root devices, in the order in which they were listed.
    roots: Mutex<Vec<usize>>,
    /// The query that was asked last, and its turn.
    last: Mutex<(u32, usize)>,
}

enum Beneath {
    Host(Host),
    Real(Real),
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
            (script, devices) = random::scenario(count(&seed) as u64, &table, chosen);
            journal::note(format!("scenario FAULTY_UR='{script}' FAULTY_UR_DEVICES={devices}"));
        }

        let mut faults = parse::faults(&script);
        for Fault { target, .. } in &faults {
            let known = exports::FUNCTIONS.contains(&&**target) || table.find(target).is_some();
            assert!(known, "FAULTY_UR: {target} is no function, and no query of {}", table.release);
        }
        faults.retain(|fault| fault.start.is_none_or(|only| only == start));
        let devices = devices.split(',').take(start + 1).last().map_or(1, count);
        let sub_devices = variable("FAULTY_UR_SUB_DEVICES").map_or(0, |text| count(&text));
        let beneath = match real {
            Some(real) => Beneath::Real(real),
            None => Beneath::Host(Host::new(table.clone(), devices, sub_devices)),
        };
        Self { beneath, table, faults, roots: Mutex::default(), last: Mutex::default() }
    }

    pub fn call(&self, function: &str, words: &Words) -> ResultCode {
        let getter = Getter::ALL.iter().find(|getter| getter.function() == function);
        if let Some((getter, arity)) = getter.zip(arity(&self.table, function)) {
            return self.get(*getter, words, arity - 4);
        }
        journal::note(format!("call {function}"));
        let matching = |fault: &&Fault| {
            fault.target == function
                && self.holds(fault, function, words)
                && self.is_due(fault, &words[..3])
        };
        let faults: Vec<&Fault> = self.faults.iter().filter(matching).collect();
        if let Some(code) = interfere(faults.iter().copied()) {
            return code;
        }
        if faults
            .iter()
            .flat_map(|fault| &fault.actions)
            .any(|action| matches!(action, Action::Made))
        {
            let last = arity(&self.table, function).expect("FAULTY_UR: the release lacks it") - 1;
            store(words[last], NOTHING);
            return ResultCode::SUCCESS;
        }
        if let Some(name) = self.renamed(function, words[0] as u32) {
            return print(name, words);
        }
        let code = self.pass(function, words);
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
        let truth = LazyCell::new(|| {
            fetch(|size, value, size_ret| {
                let mut words = *words;
                words[at + 1..at + 4].copy_from_slice(&[size, value as usize, size_ret as usize]);
                self.pass(function, &words)
            })
        });
        // A query's fault is its adapter's, which a call that fails validation does not reach.
        let query = query.filter(|_| words[0] != 0 && ask.refusal().is_none());
        let true_size = || query.and_then(|_| truth.as_ref().ok()).map(Vec::len);
        let faults: Vec<&Fault> = (self.faults.iter())
            .filter(|f| f.target == function || query.is_some_and(|query| query.name == f.target))
            .filter(|fault| fault.on.is_none_or(|on| arises(on, words[0], &ask, true_size)))
            .filter(|fault| self.holds(fault, function, words))
            .filter(|fault| self.is_due(fault, &words[..at]))
            .collect();
        if let Some(code) = interfere(faults.iter().copied()) {
            return code;
        }
        let Some(query) = query else { return self.pass(function, words) };

        let question = Question { ty: &query.ty, handle: words[0], turn };
        let (mut reply, mut delivery) = (None, None);
        for (fault, action) in faults.iter().flat_map(|f| f.actions.iter().map(move |a| (f, a))) {
            match action {
                Action::Change(change) => {
                    let before = || reply.unwrap_or_else(|| truth.clone());
                    reply = Some(distort::change(before, change, fault, &question));
                }
                Action::Delivery(way) => delivery = Some(*way),
                _ => {}
            }
        }
        if reply.is_none() && delivery.is_none() {
            return self.pass(function, words);
        }
        match (reply.unwrap_or_else(|| truth.clone()), delivery) {
            (Ok(bytes), Some(way)) => distort::deliver(&bytes, way, &ask),
            (Ok(bytes), None) => ask.deliver(&bytes),
            (Err(code), _) => code,
        }
    }

    fn pass(&self, function: &str, words: &Words) -> ResultCode {
        match &self.beneath {
            Beneath::Host(host) => host.call(function, words),
            Beneath::Real(real) => real.call(function, words),
        }
    }

    /// Whether the arguments meet the fault's conditions.
    fn holds(&self, fault: &Fault, function: &str, words: &Words) -> bool {
        fault.conditions.iter().all(|condition| {
            Arguments::of(&self.table, function, words)
                .is_some_and(|all| condition.value(&all) != 0)
        })
    }

    /// Counts a call with these `handles`, if it is on the fault's device, and says whether the
    /// fault strikes.
    fn is_due(&self, fault: &Fault, handles: &[usize]) -> bool {
        let on_device = fault.device.is_none_or(|device| match (device, lock(&self.roots)) {
            (Device::Root(index), roots) => roots.get(index).is_some_and(|r| handles.contains(r)),
            (Device::Sub, roots) => !handles.iter().any(|handle| roots.contains(handle)),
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

/// Does the mischief of `faults`, up to the first that gives a code to return.
fn interfere<'a>(faults: impl Iterator<Item = &'a Fault>) -> Option<ResultCode> {
    for action in faults.flat_map(|fault| &fault.actions) {
        match action {
            Action::Mischief(mischief) => mischief::commit(mischief),
            Action::Code(code) => return Some(*code),
            _ => {}
        }
    }
    None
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
