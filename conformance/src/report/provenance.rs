//! What a run really tested: its libraries, its header, and the variables that steered them.

use super::{Matrix, rerun};
use crate::model::Report;
use std::collections::BTreeMap;
use ur_conform_adapters::libraries::{LoadedLibrary, Role};

/// The starts of the names of variables that steer UR, a driver, or the search for either.
#[rustfmt::skip]
const STEERING: &[&str] = &[
    "UR_", "SYCL_", "ONEAPI_", "UMF_", "LD_LIBRARY_PATH", "LD_PRELOAD", // UR and the system
    "ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS", "MALLOC_PERTURB_", // sanitizers
    "ZE_", "ZES_", "ZET_", "NEO", // Level Zero and Intel's driver
    "OCL_ICD_", "OPENCL_", "CL_CONFIG_", "POCL_", "RUSTICL_", // OpenCL
    "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_", "CUDA_MPS_", "CUDA_LAUNCH_BLOCKING", // NVIDIA
    "HIP_VISIBLE_DEVICES", "ROCR_", "HSA_", "GPU_DEVICE_ORDINAL", // AMD
    // The debug keys by which Intel's driver simulates a device. They have no common start.
    "SetCommandStreamReceiver", "ProductFamilyOverride", "HardwareInfoOverride", "CreateMultiple",
];
/// Reports are published, and a CI job's own variables may start in the same way.
const SECRET: [&str; 4] = ["TOKEN", "SECRET", "PASSWORD", "_KEY"];

/// The variables of this process that steer UR or a driver.
pub(crate) fn variables() -> BTreeMap<String, String> {
    let steers = |name: &str| {
        STEERING.iter().any(|start| name.starts_with(start))
            && !name.starts_with("UR_CONFORM_")
            && !SECRET.iter().any(|word| name.contains(word))
    };
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    let all = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
    all.filter(|(name, _)| steers(name)).collect()
}

/// A label and a value for each loader, adapter and driver, the header, and each variable.
pub(crate) fn rows(report: &Report) -> Vec<(&'static str, String)> {
    rows_with(report, |library| match &library.build_id {
        Some(id) => format!("{} (build id {id})", library.path),
        None => library.path.clone(),
    })
}

/// The rows for a terminal: one for each label, without build ids, and without the variables that
/// the list of causes has given already.
pub(crate) fn brief_rows(report: &Report) -> Vec<(&'static str, String)> {
    let mut rows = rows_with(report, |library| library.path.clone());
    let exported = rerun::shared_variables(&Matrix::of(report));
    let name = |setting: &str| setting.split('=').next().map(String::from);
    rows.retain(|(label, row)| {
        *label != "variable" || !exported.iter().any(|it| name(it) == name(row))
    });
    let join = |rows: &[(&'static str, String)]| {
        let values: Vec<&str> = rows.iter().map(|(_, value)| value.as_str()).collect();
        (rows[0].0, values.join("  "))
    };
    rows.chunk_by(|one, next| one.0 == next.0).map(join).collect()
}

fn rows_with(report: &Report, show: fn(&LoadedLibrary) -> String) -> Vec<(&'static str, String)> {
    let labels = [(Role::Loader, "loader"), (Role::Adapter, "adapter"), (Role::Driver, "driver")];
    let libraries = labels.into_iter().flat_map(|(role, label)| {
        let libraries = report.libraries.iter().filter(move |library| library.role == role);
        libraries.map(move |library| (label, show(library)))
    });
    let header = report.header.iter().map(|header| ("header", header.clone()));
    let variables = report.variables.iter();
    let variables = variables.map(|(name, value)| ("variable", format!("{name}={value}")));
    libraries.chain(header).chain(variables).collect()
}

/// Adds what `run` tested to `merged`. Where runs differ, each of their values is shown.
pub(crate) fn merge(merged: &mut Report, run: &Report) {
    const OR: &str = " | ";
    let join = |all: &mut String, value: &str| {
        if !all.split(OR).any(|known| known == value) {
            all.extend([OR, value]);
        }
    };
    merged.libraries.extend(run.libraries.iter().cloned());
    if let Some(header) = &run.header {
        join(merged.header.get_or_insert_with(|| header.clone()), header);
    }
    for (name, value) in &run.variables {
        join(merged.variables.entry(name.clone()).or_insert_with(|| value.clone()), value);
    }
}
