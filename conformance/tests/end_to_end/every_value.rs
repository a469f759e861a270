//! The suite passes each value that the header names, or `values_left.txt` says why not.
//!
//! It counts the whole runs of other tests. With `CONFORM_VALUES_FILE` set, it counts that file
//! instead, to which runs on any driver have added.

use crate::support::{header, repository};
use std::collections::BTreeSet;
use std::fs::read_to_string;
use ur_conform_adapters::log::values;
use ur_conform_expectations::{Getter, Release, Table};
use wildmatch::WildMatch;

/// Each struct that only a `pNext` points to, with the functions that take it.
#[rustfmt::skip]
const EXTENSIONS: &[(&str, &str)] = &[
    ("ur_buffer_channel_properties_t", "urMemBufferCreate"),
    ("ur_buffer_alloc_location_properties_t", "urMemBufferCreate"),
    ("ur_usm_host_desc_t", "urUSMHostAlloc urUSMSharedAlloc"),
    ("ur_usm_device_desc_t", "urUSMDeviceAlloc urUSMSharedAlloc"),
    ("ur_usm_alloc_location_desc_t", "urUSMHostAlloc urUSMDeviceAlloc urUSMSharedAlloc"),
    ("ur_usm_pool_limits_desc_t", "urUSMPoolCreate urUSMPoolCreateExp"),
    ("ur_usm_pool_buffer_desc_t", "urUSMPoolCreate urUSMPoolCreateExp"),
    ("ur_queue_index_properties_t", "urQueueCreate"),
    ("ur_queue_native_desc_t", "urQueueCreateWithNativeHandle"),
    ("ur_kernel_launch_cluster_property_t", "urEnqueueKernelLaunchWithArgsExp"),
    ("ur_kernel_launch_workgroup_property_t", "urEnqueueKernelLaunchWithArgsExp"),
    ("ur_exp_sampler_mip_properties_t", "urSamplerCreate urBindlessImagesSampledImageCreateExp"),
    ("ur_exp_sampler_addr_modes_t", "urSamplerCreate urBindlessImagesSampledImageCreateExp"),
    ("ur_exp_sampler_cubemap_properties_t", "urSamplerCreate urBindlessImagesSampledImageCreateExp"),
    ("ur_exp_file_descriptor_t", "urBindlessImagesImportExternalMemoryExp urBindlessImagesImportExternalSemaphoreExp"),
    ("ur_exp_win32_handle_t", "urBindlessImagesImportExternalMemoryExp urBindlessImagesImportExternalSemaphoreExp"),
    ("ur_exp_win32_name_t", "urBindlessImagesImportExternalMemoryExp urBindlessImagesImportExternalSemaphoreExp"),
    // Their functions are gone.
    ("ur_kernel_arg_local_properties_t", ""),
    ("ur_kernel_arg_sampler_properties_t", ""),
];

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_struct_that_no_declaration_names_is_an_extension() {
    let text = read_to_string(header("2026.2")).unwrap();
    let code = Vec::from_iter(text.lines().filter(|line| !line.trim().starts_with("//")));
    for line in code.windows(2).filter(|it| it[1].contains("ur_structure_type_t stype")) {
        let name = line[0].trim_start_matches("typedef struct ").trim_end_matches(" {");
        let is_named = code.iter().filter(|line| line.contains(name)).count() > 2;
        let is_listed = EXTENSIONS.iter().any(|(listed, _)| *listed == name);
        assert!(is_named || is_listed || name.starts_with("ur_base_"), "{name}");
    }
}

/// Each parameter and member that the header marks as optional, behind its function or struct.
fn optional() -> BTreeSet<String> {
    let (mut all, mut owner, mut is_marked) = (BTreeSet::new(), String::new(), false);
    for line in read_to_string(header("2026.2")).unwrap().lines() {
        if line.trim().starts_with("//") {
            is_marked |= line.contains("[optional]");
            continue;
        }
        let mut words = line.rsplit(|it: char| !it.is_alphanumeric() && it != '_');
        let name = words.find(|word| word.starts_with(char::is_alphabetic)).unwrap_or_default();
        if line.ends_with(['(', '{']) {
            owner = name.into();
        }
        if line.ends_with([',', ';']) && std::mem::take(&mut is_marked) {
            all.insert(format!("{owner} {name}"));
        }
    }
    all
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn each_value_is_passed_or_listed() {
    let text = match std::env::var_os(values::FILE) {
        Some(file) => read_to_string(file).unwrap(),
        None => crate::whole_runs::values(),
    };
    let (passed, table) = (BTreeSet::from_iter(text.lines()), Table::builtin(Release::LATEST));
    let optional = optional();
    let is_getter = |function: &str| Getter::ALL.iter().any(|it| it.function() == function);
    let (working, others): (Vec<_>, Vec<_>) =
        table.functions().into_iter().partition(|function| passed.contains(function));
    let all = Vec::from_iter(working.iter().filter(|it| !is_getter(it)).flat_map(|function| {
        let own = EXTENSIONS.iter().filter(|(_, of)| of.split(' ').any(|it| it == *function));
        let own = Vec::from_iter(own.map(|(name, _)| *name));
        values::declared(&table, function, &own, &|of, name| {
            optional.contains(&format!("{of} {name}"))
        })
    }));
    let left = Vec::from_iter(all.iter().map(String::as_str).filter(|it| !passed.contains(it)));
    let counts = format!("{} of their {} values", all.len() - left.len(), all.len());
    let functions = format!("{} of UR's {} functions", working.len(), working.len() + others.len());
    println!("{functions}; {counts}");

    let lines = include_str!("values_left.txt").lines();
    let listed = lines.filter(|line| line.starts_with("ur")).map(WildMatch::new);
    let (listed, left) = (Vec::from_iter(listed), [left, others].concat());
    let unlisted = left.iter().filter(|value| !listed.iter().any(|it| it.matches(value)));
    let stale = listed.iter().filter(|it| !left.iter().any(|value| it.matches(value)));
    let wrong = unlisted.map(|value| format!("\nnever passed: {value}"));
    let wrong = String::from_iter(wrong.chain(stale.map(|it| format!("\nis passed: {it}"))));
    assert!(wrong.is_empty(), "{wrong}");
    let page = read_to_string(repository().join("docs/coverage.md")).unwrap();
    assert!(page.contains(&functions) && page.contains(&counts), "{functions}; {counts}");
}
