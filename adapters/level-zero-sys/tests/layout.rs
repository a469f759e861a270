//! Holds every binding against the installed headers, with the C compiler as the judge.
//!
//! Older headers lack some bindings, and those are passed over. With the headers of API 1.17 and
//! Intel's `ze_intel_gpu.h` on `CPATH`, none is.

use level_zero_sys::{Api, Constant, Item, Kind, items};
use std::collections::HashSet;
use std::process::{Command, Output};

const PRELUDE: &str = r#"
#include <stddef.h>
#include <level_zero/zes_api.h>
#ifdef __cplusplus
#include <level_zero/ze_intel_gpu.h>
#include <level_zero/driver_experimental/zex_graph.h>
#include <type_traits>
#define SAME(a, ...) (std::is_same<a, __VA_ARGS__>::value)
#else
#include <assert.h>
#include <stdalign.h>
#define SAME(a, ...) __builtin_types_compatible_p(a, __VA_ARGS__)
#endif
"#;

/// Parts of the names that came after API 1.4, the oldest whose headers the test takes.
const NEWER: &str = "bfloat16 bindless cache_line cacheline fabric_accessible intel ip_version \
    mutable pitched record_replay usablemem vector external_memory_mapping external_semaphores \
    zesinit zesdriverget zesdeviceget zes_uuid domain_media flag_voltage flag_thermal flag_power \
    hbm2 hbm3 hbm4 zes_mem_type_ddr2 lpddr5x lpddr6 counter_based init_driver in_order \
    ze_group_size max_group_size";

/// Each thing that must hold of an item, after the name that the headers must have for it.
fn claims(item: &Item) -> Vec<(String, String)> {
    let constant = |Constant { name, value }: &Constant| {
        (name.to_string(), format!("(uint32_t)({name}) == {value}u"))
    };
    match item {
        Item::Constant(one) => vec![constant(one)],
        Item::Extension { name, text } => {
            vec![(name.to_string(), format!("__builtin_strcmp({name}, \"{text}\") == 0"))]
        }
        Item::Type { name, size, align, kind } => {
            let layout = format!("sizeof({name}) == {size} && alignof({name}) == {align}");
            let mut claims = vec![(name.clone(), layout)];
            match kind {
                Kind::Enum(all) | Kind::Flags(all) => claims.extend(all.iter().map(constant)),
                Kind::Record(fields) => claims.extend(fields.iter().map(|field| {
                    let member = format!("(({name} *)0)->{}", field.name);
                    let place = format!("offsetof({name}, {}) == {}", field.name, field.offset);
                    // `stype` and `pNext` are spelt in several ways.
                    let shape = match field.kind {
                        Kind::Input => format!("sizeof({member}) == {}", field.size),
                        _ => format!("SAME(__typeof__({member}), {})", (field.spelling)()),
                    };
                    (name.clone(), format!("{place} && {shape}"))
                })),
                _ => {}
            }
            claims
        }
    }
}

/// The same for a function, from the Rust types of its parameters.
fn signature((name, parameters): &(&str, &[&str])) -> (String, String) {
    fn in_c(rust: &str) -> String {
        match (rust.strip_prefix("*mut"), rust.strip_prefix("*const"), rust) {
            (Some(inner), ..) => format!("{}*", in_c(inner.trim())),
            (_, Some(inner), _) => format!("const {}*", in_c(inner.trim())),
            (.., "u32") => "uint32_t".into(),
            (.., "i32") => "int32_t".into(),
            (.., "usize") => "size_t".into(),
            _ => rust.trim_start_matches("c_").into(),
        }
    }
    let parameters = Vec::from_iter(parameters.iter().copied().map(in_c)).join(", ");
    (name.to_string(), format!("SAME(__typeof__({name}), ze_result_t({parameters}))"))
}

fn cc(language: &str, flags: &[&str], source: &str) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{PRELUDE}{source}")).unwrap();
    let output = Command::new("cc").args(flags).args(["-x", language]).arg(file.path()).output();
    output.expect("the C compiler runs")
}

/// The compiler's complaints about `items` and `functions`, if it has any.
fn complaints(items: &[Item], functions: &[(&str, &[&str])]) -> Option<String> {
    // Intel's header is C++, and may not be installed.
    let complete = cc("c++", &["-E"], "").status.success();
    let language = if complete { "c++" } else { "c" };
    let headers = cc(language, &["-E", "-dD"], "");
    assert!(headers.status.success(), "{}", String::from_utf8_lossy(&headers.stderr));
    let headers = String::from_utf8_lossy(&headers.stdout);
    let declared: HashSet<_> = headers.split(|c: char| !c.is_alphanumeric() && c != '_').collect();

    let mut source = String::new();
    for (name, claim) in items.iter().flat_map(claims).chain(functions.iter().map(signature)) {
        let newer = NEWER.split(' ').any(|part| name.to_lowercase().contains(part));
        if declared.contains(name.as_str()) || !newer {
            source += &format!("static_assert({claim}, \"{name}\");\n");
        } else {
            println!("not in these headers: {name}");
        }
    }
    let output = cc(language, &["-fsyntax-only"], &source);
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into())
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn every_binding_agrees_with_the_headers() {
    if let Some(complaints) = complaints(&items(), Api::SIGNATURES) {
        panic!("{complaints}");
    }
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn a_wrong_binding_is_noticed() {
    let wrong = [
        Item::Constant(Constant { name: "ZE_DEVICE_TYPE_GPU", value: 2 }),
        Item::Constant(Constant { name: "ZE_DEVICE_TYPE_MISSPELT", value: 1 }),
        Item::Extension { name: "ZE_SRGB_EXT_NAME", text: "ZE_extension_sRGB" },
        Item::Type { name: "ze_device_uuid_t".into(), size: 8, align: 1, kind: Kind::Plain },
    ];
    let complaints = complaints(&wrong, &[("zeInit", &["usize"])]).expect("the compiler objects");
    for name in ["TYPE_GPU", "MISSPELT", "ZE_SRGB_EXT_NAME", "zeInit", "ze_device_uuid_t"] {
        assert!(complaints.contains(name), "{name} passed:\n{complaints}");
    }
}
