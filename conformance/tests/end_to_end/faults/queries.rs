//! The faults of each query, of each getter's bad arguments, and of the making of each object.

use super::{Driver, Round, Trip};
use ur_conform_expectations::{Getter, Query, Release, Table};

/// The function that makes each kind of object.
const MAKERS: &[(&str, &str)] = &[
    ("context", "urContextCreate"),
    ("command_queue", "urQueueCreate"),
    ("buffer", "urMemBufferCreate"),
    ("event", "urEnqueueMemBufferWrite"),
    ("image_object", "urMemImageCreate"),
    ("sampler", "urSamplerCreate"),
    ("usm_alloc", "urUSM*Alloc"),
    ("usm_pool", "urUSMPoolCreate"),
    ("physical_memory", "urPhysicalMemCreate"),
    ("virtual_memory", "urVirtualMemReserve"),
    ("program", "urProgramCreateWithIL"),
    ("kernel", "urKernelCreate"),
    ("command_buffer", "urCommandBufferCreateExp"),
];

/// Answers that the Level Zero adapter lacks.
const HABITS: &str = "QUEUE_ON_DEVICE_PROPERTIES set=3
    IMAGE_INFO_ELEMENT_SIZE set=4; SAMPLER_INFO_NORMALIZED_COORDS set=1";

pub(super) fn rounds() -> Vec<Round> {
    let table = Table::builtin(Release::LATEST);
    let (of_device, of_others): (Vec<_>, Vec<_>) =
        table.queries.iter().partition(|query| query.getter == Getter::Device);
    let (found, made): (Vec<_>, Vec<_>) = Getter::ALL.iter().partition(|getter| {
        matches!(getter, Getter::LoaderConfig | Getter::Adapter | Getter::Platform | Getter::Device)
    });
    let hollow = MAKERS.iter().map(|(kind, maker)| {
        Trip::new(format!("create_{kind}"), format!("{maker} code=SUCCESS"), "*")
    });
    vec![
        Round::new(Driver::Imaginary, of_device.into_iter().map(unwritten)),
        Round::new(Driver::Imaginary, found.into_iter().map(takes_no_handle)),
        Round::new(Driver::Virtual, of_others.into_iter().map(unwritten)).with(HABITS),
        Round::new(Driver::Virtual, made.into_iter().map(takes_no_handle)).with(HABITS),
        Round::new(Driver::Virtual, hollow).with(HABITS),
    ]
}

/// The query succeeds, even where the driver has no answer, and writes nothing.
fn unwritten(query: &Query) -> Trip {
    let (name, size) = (&query.name, query.ty.size().unwrap_or(query.ty.stride()));
    let (fault, found) = match name.as_str() {
        // A run has no backend without these answers, so only a short buffer meets the fault.
        _ if name.ends_with("_INFO_BACKEND") => {
            (format!("{name} truncate"), "short_buffer SUCCESS")
        }
        // The caller's buffer holds addresses, which the driver does not write.
        "PROGRAM_INFO_BINARIES" => (format!("{name} underrun=4"), "bounds *"),
        // These have a function of their own, which is not of a getter's form.
        _ if name.starts_with("USM_POOL_INFO_") && name.ends_with("_EXP") => {
            ("urUSMPoolGetInfoExp code=SUCCESS".into(), "*")
        }
        _ => (format!("{name} set=1 size={size} partial=0"), "written *"),
    };
    Trip::new(query.label(), fault, found)
}

/// The getter succeeds when it is given a null handle.
fn takes_no_handle(getter: &Getter) -> Trip {
    let test = getter.family().map_or("arguments".into(), |family| format!("{family}_arguments"));
    let fault = format!("{} on=null-handle code=SUCCESS", getter.function());
    Trip::new(test, fault, "arguments SUCCESS*")
}
