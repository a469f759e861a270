//! The forms in which a run is shown and stored.

pub(crate) mod c;
pub(crate) mod causes;
pub(crate) mod describe;
pub(crate) mod github;
pub(crate) mod json;
pub(crate) mod provenance;
pub(crate) mod rerun;
pub(crate) mod terminal;
pub(crate) mod untested;

mod comparable;
mod destination;
mod finding;
mod html;
mod junit;
mod matrix;
mod outputs;
mod read;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use destination::{Destination, OutputError};
pub(crate) use matrix::{Column, Matrix};
pub(crate) use outputs::Outputs;
