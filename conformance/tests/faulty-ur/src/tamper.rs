//! A call that faults have struck: what is done before it, in its place, and after it.

use crate::arguments::{Arguments, Place};
use crate::call::{Words, store};
use crate::expression::Invocation;
use crate::fault::{Action, Fault, Replacement};
use crate::scope::Scope;
use crate::{beneath::Beneath, lock, mischief, spirv};
use std::collections::BTreeMap;
use std::sync::Mutex;
use ur_conform_expectations::{Kind, ResultCode};

/// The handle of an object that was never made.
const NOTHING: usize = 0x7000_0000;

/// The calls that `late` has put off, each with the marker that stands for it, or 0.
static LATE: Mutex<Vec<(String, Words, usize)>> = Mutex::new(Vec::new());
/// The command that the event of a replacement passes for.
static DISGUISES: Mutex<BTreeMap<usize, u32>> = Mutex::new(BTreeMap::new());

/// A fault that strikes, with the values of `i` for which it does.
pub struct Strike<'a> {
    pub fault: &'a Fault,
    pub indices: Vec<u64>,
}

/// What the actions have decided so far.
#[derive(Default)]
pub struct Course<'a> {
    pub code: Option<ResultCode>,
    replacement: Option<&'a Replacement>,
    /// The places that were changed, with what they held.
    changed: Vec<(Place, u64)>,
}

impl<'a> Course<'a> {
    /// Does `actions`, up to the first that gives a code to return.
    pub fn act(&mut self, actions: &'a [Action], indices: &[u64], scope: Scope) {
        let scopes = || indices.iter().map(|&index| Scope { index, ..scope });
        for action in actions {
            match action {
                _ if self.code.is_some() => return,
                Action::Mischief(mischief) => mischief::commit(mischief),
                Action::Code(code) => self.code = Some(*code),
                Action::Replace(replacement) => self.replacement = Some(replacement),
                Action::Assign(assignment) => {
                    self.changed.extend(scopes().filter_map(|each| each.assign(assignment, &each)))
                }
                Action::Call(invocation) => {
                    scopes().for_each(|each| _ = invoke(invocation, each, false))
                }
                Action::Patch(patch) => spirv::apply(patch, scope),
                Action::Rename(_) | Action::Change(_) | Action::Delivery(_) => {}
            }
        }
    }
}

/// Makes the call of `function`, which is no getter, as `strikes` would have it.
pub fn call(function: &str, strikes: &[Strike], scope: Scope) -> ResultCode {
    let mut before = Course::default();
    strikes.iter().for_each(|strike| before.act(&strike.fault.actions, &strike.indices, scope));
    let code = before.code.unwrap_or_else(|| match before.replacement {
        Some(replacement) => replace(function, replacement, scope),
        None => pass(function, &scope.arguments.words(), scope.beneath),
    });
    // The caller finds its own memory as it left it, and `then` sees the arguments as they came.
    before.changed.iter().rev().for_each(|(place, old)| place.set(*old));

    let mut after = Course::default();
    for Strike { fault, indices } in strikes {
        // A call that failed gave nothing to change. Its result can still be hidden.
        let hiding = fault.then.iter().position(|action| matches!(action, Action::Code(_)));
        let first = if code == ResultCode::SUCCESS { Some(0) } else { hiding };
        after.act(&fault.then[first.unwrap_or(fault.then.len())..], indices, scope);
    }
    after.code.unwrap_or(code)
}

/// Passes a call on. Its event may have the handle of an earlier one, and not its disguise.
pub fn pass(function: &str, words: &Words, beneath: &Beneath) -> ResultCode {
    let code = beneath.call(function, words);
    let mut disguises = lock(&DISGUISES);
    if !disguises.is_empty()
        && let Some(event) = Arguments::of(&beneath.table, function, words).and_then(|a| a.event())
    {
        disguises.remove(&event);
    }
    code
}

/// The command that `event` passes for, if it is a replacement's.
pub fn disguise(event: usize) -> Option<u32> {
    lock(&DISGUISES).get(&event).copied()
}

/// Makes the calls that were put off, now that their callers have gone on.
pub fn catch_up(beneath: &Beneath) {
    // The lock is held throughout, so that no other thread overtakes them.
    let mut late = lock(&LATE);
    for (function, words, marker) in late.drain(..) {
        if marker != 0 {
            beneath.call("urEventWait", &[1, &raw const marker as usize]);
            beneath.call("urEventRelease", &[marker]);
        }
        beneath.call(&function, &words);
        if marker != 0 {
            beneath.call("urQueueFinish", &words[..1]);
        }
    }
}

fn replace(function: &str, replacement: &Replacement, scope: Scope) -> ResultCode {
    let Scope { beneath, arguments, .. } = scope;
    let queue = arguments.get("hQueue").filter(|_| arguments.find("phEvent").is_some());
    let marker = Invocation { function: "urEnqueueEventsWait".into(), changes: Vec::new() };
    let code = match replacement {
        Replacement::Made => {
            let last = arguments.declared.parameters.last().and_then(|name| arguments.get(name));
            store(last.unwrap_or(0), NOTHING);
            return ResultCode::SUCCESS;
        }
        Replacement::Instead(invocation) => invoke(invocation, scope, true),
        Replacement::Skip | Replacement::Late if queue.is_some() => invoke(&marker, scope, true),
        Replacement::Skip | Replacement::Late => ResultCode::SUCCESS,
    };
    if code != ResultCode::SUCCESS {
        return code;
    }
    if let Some((event, command)) = arguments.event().zip(command(function, beneath)) {
        lock(&DISGUISES).insert(event, command);
    }
    if matches!(replacement, Replacement::Late) {
        put_off(function, queue, scope);
    }
    let blocking = arguments.declared.parameters.iter().find(|name| name.starts_with("blocking"));
    match queue.filter(|_| blocking.and_then(|name| arguments.get(name)) > Some(0)) {
        Some(queue) => {
            catch_up(beneath);
            beneath.call("urQueueFinish", &[queue])
        }
        None => code,
    }
}

/// Only the call's inputs are read late: a marker takes over its wait list and its event.
fn put_off(function: &str, queue: Option<usize>, Scope { beneath, arguments, .. }: Scope) {
    let copy = Arguments::of(&beneath.table, function, &arguments.words()).expect("it was called");
    let marker = queue.map_or(0, |queue| {
        let [count, list, _] = ["numEventsInWaitList", "phEventWaitList", "phEvent"].map(|name| {
            copy.find(name).inspect(|place| place.set(0));
            arguments.get(name).unwrap_or(0)
        });
        beneath.make("urEnqueueEventsWait", &[queue, count, list])
    });
    lock(&LATE).push((function.into(), copy.words(), marker));
}

/// Calls another function. A parameter that is not changed has the value of its namesake, or 0.
fn invoke(invocation: &Invocation, scope: Scope, gives_event: bool) -> ResultCode {
    let Invocation { function, changes } = invocation;
    let arguments = Arguments::of(&scope.beneath.table, function, &Words::default())
        .unwrap_or_else(|| panic!("FAULTY_UR: the release has no {function}"));
    for name in
        arguments.declared.parameters.iter().filter(|name| gives_event || *name != "phEvent")
    {
        if let Some(namesake) = scope.arguments.find(name) {
            arguments.adopt(name, &namesake);
        }
    }
    for change in changes {
        scope.assign(change, &Scope { arguments: &arguments, ..scope });
    }
    pass(function, &arguments.words(), scope.beneath)
}

/// The `ur_command_t` of `function`: `USM_FILL_2D` for `urEnqueueUSMFill2D`.
fn command(function: &str, beneath: &Beneath) -> Option<u32> {
    let Kind::Enum(commands) = &*beneath.query("EVENT_INFO_COMMAND_TYPE").ty.kind else {
        return None;
    };
    let function = function.strip_prefix("urEnqueue")?.to_ascii_uppercase();
    let named = commands.iter().filter(|each| function.starts_with(&each.name.replace('_', "")));
    named.max_by_key(|each| each.name.len()).map(|each| each.value)
}
