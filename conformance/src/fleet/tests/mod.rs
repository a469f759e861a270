mod diff;
mod merge;
