//! All that a device test is written with. Each file of tests has `use toolkit::*`.
//!
//! | To | Use |
//! |---|---|
//! | define a test | [`test()`] |
//! | make an object | a method of the [`Trial`], which releases it at the end |
//! | fill memory, and read it back | `write`, and [`Trial::expect_contents`] |
//! | keep a queue busy | [`Trial::delay`], inside [`Trial::race`] |
//! | look for a leak | [`Trial::expect_no_leak`] |
//! | expect a refusal | [`Trial::expect_refusal`] |
//! | find misuse of a call's inputs | [`Definition::strict`] |
//! | allow `UNSUPPORTED_FEATURE` | [`Trial::optional`] |
//! | go on after a mismatch | [`Trial::go_on`], or [`Trial::each`] for a list of cases |
//! | say what a finding rests on | the methods of [`Explain`] |

mod clock;
mod definition;
mod delay;
mod expect;
mod kernels;
mod leaks;
mod objects;
mod stop;
mod trial;
mod usage;

pub(crate) use definition::DeviceTest;
pub(super) use {
    clock::{eventually, pause},
    definition::{Definition, WITH_BUFFER, in_family, test},
    delay::LateFill,
    kernels::*,
    leaks::{FEW, HANDFUL, MANY},
    objects::{SPLITTING, USM_KINDS},
    stop::{Explain, Result, Stop, unreproducible, unsupported, untried},
    trial::Trial,
    ur_conform_adapters::log::{Argument, Call, Data, OUT, Struct},
    ur_conform_adapters::ur::kernels::Format,
    ur_conform_adapters::ur::split_call,
    ur_conform_adapters::ur::{Arg, BindlessEnd, Held, Location, Range, UNTOUCHED, Usm},
    ur_conform_adapters::{FailedCall, Handle, Missing, Target, call, fields},
    ur_conform_expectations::objects::SMALL,
    ur_conform_expectations::{Got, QueryName, Release, ResultCode, constants::*, queries::*},
};
