//! Wrong answers, and wrong ways to hand them over.

use crate::call::{Ask, Reply, store};
use crate::fault::{Change, Delivery, Fault, First};
use std::sync::atomic::Ordering::Relaxed;
use ur_conform_expectations::{Kind, ResultCode, Type};

/// What is written where nothing should be. The bytes differ, so that no fill hides them all.
const JUNK: [u8; 4] = [0x13, 0x37, 0xc0, 0xde];

/// What a change may depend on.
pub struct Question<'a> {
    pub ty: &'a Type,
    /// The object that is asked.
    pub handle: usize,
    /// Counts up whenever the query differs from the one that was asked before it.
    pub turn: usize,
}

/// What `change`, which is a part of `fault`, makes of `reply`. An answer that is replaced is
/// not asked for, since a real driver may crash on it.
pub fn change(
    reply: impl FnOnce() -> Reply,
    change: &Change,
    fault: &Fault,
    question: &Question,
) -> Reply {
    let width = width(question.ty);
    let mut bytes = match change {
        Change::Set(numbers) => numbers.iter().flat_map(|n| encode(*n, width)).collect(),
        Change::Bytes(bytes) => bytes.clone(),
        Change::OwnHandle => question.handle.to_ne_bytes().to_vec(),
        _ => reply()?,
    };
    let thread = std::thread::current().id();
    let first =
        fault.first.get_or_init(|| First { bytes: bytes.clone(), thread, turn: question.turn });
    // The NUL of a text is no part of its value.
    let numbers = bytes.len().saturating_sub(usize::from(*question.ty.kind == Kind::Text));
    let mut each = |map: &dyn Fn(u64) -> u64| {
        for element in bytes[..numbers].chunks_exact_mut(width) {
            let mut wide = [0; 8];
            wide[..width].copy_from_slice(element);
            element.copy_from_slice(&encode(map(u64::from_le_bytes(wide)), width));
        }
    };
    match change {
        Change::Zero => each(&|_| 0),
        Change::Double => each(&|number| number << 1),
        Change::Halve => each(&|number| number >> 1),
        Change::Flip(mask) => each(&|number| number ^ mask),
        Change::Unstable => each(&|number| number.wrapping_add(fault.calls.load(Relaxed) as u64)),
        Change::ByOrder if question.turn != first.turn => each(&|number| number ^ 1),
        Change::ByThread if thread != first.thread => each(&|number| number ^ 1),
        Change::Size(size) => bytes.resize(*size, 0),
        Change::NoNul if numbers == 0 => bytes = b"x".to_vec(),
        Change::NoNul => bytes.truncate(numbers),
        Change::Frozen => bytes.clone_from(&first.bytes),
        _ => {}
    }
    Ok(bytes)
}

/// Hands `bytes` over with the fault `delivery`.
pub fn deliver(bytes: &[u8], delivery: Delivery, ask: &Ask) -> ResultCode {
    let junk = |count| JUNK.into_iter().cycle().take(count).collect::<Vec<_>>();
    let fitting = &bytes[..bytes.len().min(ask.size)];
    let mut size = bytes.len();
    match delivery {
        Delivery::IgnoreSize => ask.write(0, bytes),
        Delivery::Truncate => ask.write(0, fitting),
        Delivery::Scribble => {
            ask.write(0, fitting);
            return ask.deliver(bytes);
        }
        _ if ask.is_short(size) => return ResultCode::INVALID_SIZE,
        Delivery::SaySize(said) => {
            ask.write(0, bytes);
            size = said;
        }
        Delivery::Overrun(count) => ask.write(0, &[bytes, &junk(count)].concat()),
        Delivery::Underrun(count) => ask.write(-(count as isize), &[&junk(count), bytes].concat()),
        Delivery::Partial(count) => ask.write(0, &bytes[..count.min(size)]),
        Delivery::Spill => ask.write(0, &[bytes, &vec![0; ask.size.saturating_sub(size)]].concat()),
    }
    store(ask.size_ret as usize, size);
    ResultCode::SUCCESS
}

/// The bytes in each of the numbers that an answer of this type consists of.
pub fn width(ty: &Type) -> usize {
    match &*ty.kind {
        Kind::Array { element, .. } => width(element),
        Kind::Record { align, .. } => *align,
        _ => ty.stride(),
    }
}

pub fn encode(number: u64, width: usize) -> Vec<u8> {
    number.to_le_bytes()[..width].to_vec()
}
