//! The language of `FAULTY_UR`: `TARGET WORD[=ARGUMENT]…`, with `;` between faults.

use crate::expression::{Assignment, Expression, Invocation};
use crate::fault::{
    Action, Change, Delivery, DeviceChoice, Fault, Mischief, Occasion, Replacement,
};
use crate::spirv::Patch;
use ur_conform_expectations::{ResultCode, names};

pub fn faults(text: &str) -> Vec<Fault> {
    text.split([';', '\n']).filter_map(fault).collect()
}

fn fault(clause: &str) -> Option<Fault> {
    let mut words = clause.split_whitespace();
    let target = words.next()?;
    let target = match crate::exports::FUNCTIONS.contains(&target) || target.contains('*') {
        true => target.to_owned(),
        false => names::canonical(target),
    };
    let mut fault = Fault { target, ..Fault::default() };
    // Where the actions that follow the call start.
    let mut then = None;
    for word in words {
        if word == "then" {
            then = Some(fault.actions.len());
        } else if apply(&mut fault, word).is_none() {
            panic!("FAULTY_UR: cannot understand `{word}` in `{clause}`");
        }
    }
    assert!(!fault.actions.is_empty(), "FAULTY_UR: `{clause}` does nothing");
    fault.then = fault.actions.split_off(then.unwrap_or(fault.actions.len()));
    Some(fault)
}

fn apply(fault: &mut Fault, word: &str) -> Option<()> {
    let (name, argument) = word.split_once('=').unwrap_or((word, ""));
    match name {
        "on" => fault.on = Some(occasion(argument)?),
        "device" if argument == "sub" => fault.device = Some(DeviceChoice::Sub),
        "device" => fault.device = Some(DeviceChoice::Root(count(argument)?)),
        "if" => fault.conditions.push(Expression::parse(argument)?),
        "each" => fault.each = Some(Expression::parse(argument)?),
        "start" => fault.start = Some(count(argument)?),
        "after" => fault.after = count(argument)?,
        _ if name.ends_with(':') => fault.actions.push(Action::Assign(Assignment::parse(word)?)),
        _ => fault.actions.push(action(name, argument)?),
    }
    Some(())
}

fn action(name: &str, argument: &str) -> Option<Action> {
    Some(match name {
        "code" => Action::Code(code(argument)?),
        "rename" => Action::Rename(argument.to_owned()),
        "call" => Action::Call(Invocation::parse(argument)?),
        "instead" => Action::Replace(Replacement::Instead(Invocation::parse(argument)?)),
        "made" => Action::Replace(Replacement::Made),
        "skip" => Action::Replace(Replacement::Skip),
        "late" => Action::Replace(Replacement::Late),
        "patch" => Action::Patch(patch(argument)?),
        _ => (change(name, argument).map(Action::Change))
            .or_else(|| delivery(name, argument).map(Action::Delivery))
            .or_else(|| mischief(name, argument).map(Action::Mischief))?,
    })
}

fn patch(argument: &str) -> Option<Patch> {
    let (old, new, words) = match argument.split(',').map(count).collect::<Option<Vec<_>>>()?[..] {
        [old] => (old, 0, 0),
        [old, new] => (old, new, usize::MAX),
        [old, new, words] => (old, new, words),
        _ => return None,
    };
    Some(Patch { old: old as u32, new: new as u32, words })
}

fn occasion(name: &str) -> Option<Occasion> {
    Some(match name {
        "size" => Occasion::Size,
        "read" => Occasion::Read,
        "no-size-ret" => Occasion::NoSizeRet,
        "short" => Occasion::Short,
        "larger" => Occasion::Larger,
        "null-handle" => Occasion::NullHandle,
        "bad-query" => Occasion::BadQuery,
        "zero-size" => Occasion::ZeroSize,
        "no-buffer" => Occasion::NoBuffer,
        "no-output" => Occasion::NoOutput,
        _ => return None,
    })
}

fn change(name: &str, argument: &str) -> Option<Change> {
    Some(match name {
        "set" => Change::Set(argument.split(',').map(number).collect::<Option<_>>()?),
        "text" => Change::Bytes([unescaped(argument)?, vec![0]].concat()),
        "hex" => Change::Bytes(argument.as_bytes().chunks(2).map(byte).collect::<Option<_>>()?),
        "own-handle" => Change::OwnHandle,
        "zero" => Change::Zero,
        "double" => Change::Double,
        "halve" => Change::Halve,
        "flip" if argument.is_empty() => Change::Flip(1),
        "flip" => Change::Flip(number(argument)?),
        "size" => Change::Size(count(argument)?),
        "no-nul" => Change::NoNul,
        "frozen" => Change::Frozen,
        "unstable" => Change::Unstable,
        "by-order" => Change::ByOrder,
        "by-thread" => Change::ByThread,
        _ => return None,
    })
}

fn delivery(name: &str, argument: &str) -> Option<Delivery> {
    Some(match name {
        "say-size" => Delivery::SaySize(count(argument)?),
        "overrun" => Delivery::Overrun(count(argument)?),
        "underrun" => Delivery::Underrun(count(argument)?),
        "partial" => Delivery::Partial(count(argument)?),
        "spill" => Delivery::Spill,
        "ignore-size" => Delivery::IgnoreSize,
        "truncate" => Delivery::Truncate,
        "scribble" => Delivery::Scribble,
        _ => return None,
    })
}

fn mischief(name: &str, argument: &str) -> Option<Mischief> {
    Some(match name {
        "segfault" => Mischief::Segfault,
        "segfault-elsewhere" => Mischief::SegfaultElsewhere,
        "abort" => Mischief::Abort,
        "raise" => Mischief::Raise(argument.parse().ok()?),
        "catch-signals" => Mischief::CatchSignals,
        "touch-page" => Mischief::TouchPage,
        "exit" => Mischief::Exit(argument.parse().ok()?),
        "hang" => Mischief::Hang,
        "deaf-hang" => Mischief::DeafHang,
        "sleep" => Mischief::Sleep(number(argument)?),
        "print" => Mischief::Print(unescaped(argument)?),
        "corrupt-heap" => Mischief::CorruptHeap,
        "flood" => Mischief::Flood,
        "flood-descriptors" => Mischief::FloodDescriptors,
        "close-output" => Mischief::CloseOutput,
        "close-descriptors" => Mischief::CloseDescriptors,
        "leak-descriptor" => Mischief::LeakDescriptor,
        "leak-mapping" => Mischief::LeakMapping,
        "leak-memory" => Mischief::LeakMemory(count(argument)?),
        "fork" => Mischief::Fork,
        _ => return None,
    })
}

fn code(text: &str) -> Option<ResultCode> {
    match number(text) {
        Some(number) => number.try_into().ok().map(ResultCode),
        None => ((0..0x1100).map(ResultCode).chain([ResultCode::UNKNOWN]))
            .find(|code| code.name() == Some(text)),
    }
}

/// Decimal or `0x` hexadecimal. A negative number wraps, so that -1 is all ones.
pub fn number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse::<i128>().ok().map(|number| number as u64),
    }
}

pub fn count(text: &str) -> Option<usize> {
    number(text)?.try_into().ok()
}

fn byte(digits: &[u8]) -> Option<u8> {
    u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

/// `text` with each `%XX` replaced by that byte.
fn unescaped(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.as_bytes().split(|each| *each == b'%');
    let mut bytes = pieces.next()?.to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(byte(digits)?);
        bytes.extend(rest);
    }
    Some(bytes)
}
