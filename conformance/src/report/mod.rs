//! The result of a run, and the forms in which it is shown and stored.

pub(crate) mod github;
pub(crate) mod provenance;
pub(crate) mod terminal;

mod describe;
mod destination;
mod diff;
mod html;
mod identity;
mod json;
mod junit;
mod matrix;
mod merge;
mod outliers;
mod outputs;
mod overview;
mod read;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use crate::model::*;
pub(crate) use destination::{Destination, OutputError};
pub(crate) use diff::Diff;
pub(crate) use matrix::Matrix;
pub(crate) use merge::Fleet;
pub(crate) use outputs::Outputs;
pub(crate) use overview::Overview;
