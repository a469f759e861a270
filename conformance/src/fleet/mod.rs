//! Work on several reports: merging them, finding the devices that stand out, and comparing two.

mod diff;
mod identity;
mod merge;
mod outliers;
mod overview;

#[cfg(test)]
mod tests;

pub(crate) use diff::Diff;
pub(crate) use merge::Fleet;
pub(crate) use overview::Overview;
