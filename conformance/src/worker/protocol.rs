//! What the harness and a worker say to each other.

use crate::probe::{Call, Observation, Opinion};
use crate::spec::Spec;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use ur_conform_adapters::libraries::LoadedLibrary;
use ur_conform_adapters::{CallError, Known, LoadError, Missing, Outcome};
use ur_conform_expectations::{Getter, Release};

/// A device, by its position in the worker's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Place {
    pub root: usize,
    pub sub: Option<usize>,
}

/// One more read of the query at this position in the table, into a buffer of this size.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Ask {
    pub query: usize,
    pub size: usize,
}

/// Which library to load, and how.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Start {
    pub library: String,
    pub ur_library: Option<PathBuf>,
    pub spec: Option<Spec>,
    pub parts: Vec<String>,
}

/// The unit of work, of blame and of the timeout. A query is named by its position in the table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Load the driver and list its devices.
    Start(Box<Start>),
    /// Split a root device of so many compute units.
    Partition(Place, u32),
    /// Make every call of one query.
    Probe(Place, usize),
    /// Read a query again.
    Again(Place, Ask),
    /// Read queries from several threads at once.
    Threads(Vec<(Place, Ask)>),
    /// Call a query with one kind of bad argument.
    Misuse(Place, Ask, Call),
    /// Put queries to the native API.
    Consult(Place, Vec<usize>),
    /// Make the object of a family.
    Make(Place, String),
    /// Run the experiment of this name.
    Experiment(Place, String),
    /// Release every object that was made.
    Release(Place),
    /// Shut the driver down and exit.
    Shutdown,
}

impl Task {
    /// The device that it works on.
    pub fn place(&self) -> Option<Place> {
        match self {
            Self::Start(_) | Self::Shutdown => None,
            Self::Threads(asks) => asks.first().map(|(place, _)| *place),
            Self::Partition(place, _)
            | Self::Probe(place, _)
            | Self::Again(place, _)
            | Self::Misuse(place, ..)
            | Self::Consult(place, _)
            | Self::Make(place, _)
            | Self::Experiment(place, _)
            | Self::Release(place) => Some(*place),
        }
    }
}

/// What a started library offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub release: Release,
    /// The backend of each root device.
    pub devices: Vec<String>,
    pub getters: Vec<Getter>,
    /// The names of each backend's experiments.
    pub experiments: Vec<(String, Vec<String>)>,
    pub notes: Vec<String>,
    pub libraries: Vec<LoadedLibrary>,
    /// The calls that failed without stopping the start.
    pub failures: Vec<CallError>,
}

/// The end of a task that the worker survived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reply {
    /// The observations say it all.
    Done,
    Started(Box<Result<Listing, LoadError>>),
    SubDevices(Result<usize, CallError>),
    /// The query was probed, on an object whose right answer is known.
    Knowing(Known),
    /// There is no object to ask.
    Missing(Missing),
    /// What a thread saw, by position in the task, where one thread alone saw something else.
    Differences(Vec<(usize, Observation)>),
    Opinion(Opinion),
    /// The objects or the driver were released, and these calls failed.
    Released(Vec<CallError>),
    Experiment(Outcome),
}

/// What a worker writes.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Message {
    Saw(Observation),
    Printed(String),
    Done(Reply),
}

/// The bytes that give a frame's length.
pub(super) const PREFIX: usize = 4;
/// Many times the largest answer that is read.
const LONGEST_MESSAGE: usize = 256 << 20;

/// Replaces the contents of `frame` by `message`, after its length.
pub(super) fn encode(message: &impl Serialize, frame: &mut Vec<u8>) -> postcard::Result<()> {
    frame.clear();
    frame.extend([0; PREFIX]);
    *frame = postcard::to_extend(message, std::mem::take(frame))?;
    let length = (frame.len() - PREFIX) as u32;
    frame[..PREFIX].copy_from_slice(&length.to_le_bytes());
    Ok(())
}

/// The first frame of `bytes` and the number of bytes that it takes, once it is whole.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<(postcard::Result<T>, usize)> {
    let (prefix, rest) = bytes.split_first_chunk::<PREFIX>()?;
    let length = u32::from_le_bytes(*prefix) as usize;
    // Noise from a driver would otherwise be waited for, and be kept for as long as it comes.
    if length > LONGEST_MESSAGE {
        return Some((Err(postcard::Error::DeserializeBadEncoding), bytes.len()));
    }
    let body = rest.get(..length)?;
    Some((postcard::from_bytes(body), PREFIX + body.len()))
}
