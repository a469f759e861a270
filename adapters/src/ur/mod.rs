//! The `ur` backend: a real `libur_loader`, through its exported functions alone.

pub mod kernels;
pub mod surroundings;

mod api;
mod discovery;
mod fixtures;
mod getters;
mod ledger;
mod loading;
mod opencl_objects;
mod recognise;
mod runtime;
mod scope;
mod selection;
mod session;
mod survey;

pub use api::{Library, Outputs, clear_stack_before_calls, number};
pub use discovery::{Root, has_one_domain, split_call};
pub use fixtures::{Fixtures, QueryTarget, objects};
pub use ledger::Held;
pub use loading::{build_command, loader_in, shared_loader};
pub use opencl_objects::{OpenClKind, OpenClObject};
pub use scope::{Arg, BindlessEnd, Location, ObjectScope, Range, UNTOUCHED, Usm, image_desc};
pub use session::Session;

pub use selection::{set_variable_for, variable_for};

use crate::{Backend, LoadError, Loaded, Options};
use loading::log::Log;
use runtime::Runtime;
use std::path::PathBuf;

pub(crate) const BACKEND: Backend = Backend {
    name: "ur",
    parts: &[
        "ur_level_zero",
        "ur_level_zero_v2",
        "ur_opencl",
        "ur_cuda",
        "ur_hip",
        "ur_native_cpu",
        "ur_offload",
        "ur_unknown",
    ],
    load,
    driver_tests: &[],
};

fn load(options: &Options) -> Result<Loaded, LoadError> {
    let mut notes = Vec::from_iter(selection::note(&options.parts));
    let read = |path: &PathBuf| {
        std::fs::read(path)
            .map_err(|error| LoadError::Absent(format!("{}: {error}", path.display())))
    };
    let vendor_kernels = options.kernels.as_ref().map(read).transpose()?;
    let path = options.ur_library.as_deref();
    let library =
        Library::open(path.map(|path| shared_loader(path, || false)).transpose()?.as_deref())?;
    if let Some(function) = session::ESSENTIAL.iter().find(|name| !library.exports(name)) {
        let name = path.unwrap_or("libur_loader".as_ref()).display();
        return Err(LoadError::Absent(format!(
            "{name} is no UR loader: it does not export {function}"
        )));
    }
    let identity =
        recognise::recognise(&library, options.table.as_ref()).map_err(|error| {
            match (error, path.and_then(loading::folder::header)) {
                (LoadError::UnknownRelease(why), Some(header)) => {
                    LoadError::UnknownRelease(format!("{why}; its header is {}", header.display()))
                }
                (error, _) => error,
            }
        })?;
    notes.extend(identity.notes);
    let library = library.declared_by(identity.authorities);
    let (log, session) = Log::during(|| Session::start(library, identity.own, &mut notes));
    let runtime = session.and_then(|mut session| {
        (session.vendor_kernels, session.exclusive) = (vendor_kernels, options.exclusive);
        session.tested = identity.tested.clone();
        Runtime::discover(session, &identity.tested, &mut notes)
    });
    let complaints = log.complaints();
    let adapter = Box::new(runtime.map_err(|error| match error {
        LoadError::Absent(why) => LoadError::Absent([&[why], &complaints[..]].concat().join("; ")),
        other => other,
    })?);
    notes.extend(complaints);
    notes.extend(path.and_then(loading::foreign_adapters));
    Ok(Loaded { adapter, table: identity.tested, notes })
}
