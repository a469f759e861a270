//! Atomics, fences, and the ways in which unified shared memory can be reached.

use super::*;

const ORDERS: &str = "ATOMIC_MEMORY_ORDER_CAPABILITIES";
const SCOPES: &str = "ATOMIC_MEMORY_SCOPE_CAPABILITIES";
const FENCE_ORDERS: &str = "ATOMIC_FENCE_ORDER_CAPABILITIES";
const FENCE_SCOPES: &str = "ATOMIC_FENCE_SCOPE_CAPABILITIES";

const WEAKER_ORDERS: Constraint = Implies(&[
    ("SEQ_CST", "ACQ_REL"),
    ("ACQ_REL", "ACQUIRE"),
    ("ACQUIRE", "RELEASE"),
    ("RELEASE", "ACQ_REL"),
]);
const NARROWER_SCOPES: Constraint = Implies(&[("SYSTEM", "DEVICE"), ("DEVICE", "WORK_GROUP")]);

const fn access(name: &'static str, query: &'static str) -> Rule {
    const NEEDS: Constraint = Implies(&[
        ("ATOMIC_ACCESS", "ACCESS"),
        ("CONCURRENT_ACCESS", "ACCESS"),
        ("ATOMIC_CONCURRENT_ACCESS", "ATOMIC_ACCESS"),
        ("ATOMIC_CONCURRENT_ACCESS", "CONCURRENT_ACCESS"),
    ]);
    // Intel's driver may give concurrent atomics on the host's memory, and no plain ones.
    error(name, query, NEEDS)
        .certain_for((query, Not(&Is("ACCESS"))))
        .says("Each kind of access includes the simpler kinds")
        .citing("UR, ur_device_usm_access_capability_flag_t")
}

pub(super) const ROWS: &[Rule] = &[
    warning("atomic_orders_floor", ORDERS, Has(&["RELAXED"]))
        .when(&[PROGRAMMABLE])
        .says("Atomics can be relaxed")
        .citing("SYCL 2020, info::device::atomic_memory_order_capabilities"),
    warning("atomic_orders_include_weaker", ORDERS, WEAKER_ORDERS)
        .says("An order comes with those that are as strong or weaker")
        .citing("SYCL 2020, info::device::atomic_memory_order_capabilities"),
    warning("atomic_scopes_floor", SCOPES, Has(&["SUB_GROUP", "WORK_GROUP"]))
        .when(&[PROGRAMMABLE])
        .says("Atomics reach across a sub-group and a work-group")
        .citing("SYCL 2020, info::device::atomic_memory_scope_capabilities"),
    warning("atomic_scopes_include_narrower", SCOPES, NARROWER_SCOPES)
        .says("A scope comes with those that are narrower")
        .citing("SYCL 2020, info::device::atomic_memory_scope_capabilities"),
    warning("fence_orders_floor", FENCE_ORDERS, Has(&["RELAXED", "ACQUIRE", "RELEASE", "ACQ_REL"]))
        .when(&[PROGRAMMABLE])
        .says("Fences have every order short of sequential consistency")
        .citing("SYCL 2020, info::device::atomic_fence_order_capabilities"),
    warning("fence_orders_cover_atomics", ORDERS, Among(Own(FENCE_ORDERS)))
        .says("An order that atomics have, fences have too"),
    warning("fence_scopes_floor", FENCE_SCOPES, Has(&["WORK_ITEM", "SUB_GROUP", "WORK_GROUP"]))
        .when(&[PROGRAMMABLE])
        .says("Fences have every scope up to a work-group")
        .citing("SYCL 2020, info::device::atomic_fence_scope_capabilities"),
    warning("fence_scopes_include_narrower", FENCE_SCOPES, NARROWER_SCOPES)
        .says("A scope comes with those that are narrower")
        .citing("SYCL 2020, info::device::atomic_fence_scope_capabilities"),
    warning("int64_extensions_have_atomic_64", "ATOMIC_64", Set)
        .when(&[(
            "EXTENSIONS",
            All(&[Lists("cl_khr_int64_base_atomics"), Lists("cl_khr_int64_extended_atomics")]),
        )])
        .says("A device that lists both extensions for 64-bit atomics has them"),
    access("host_usm_access_is_whole", "USM_HOST_SUPPORT"),
    access("device_usm_access_is_whole", "USM_DEVICE_SUPPORT"),
    access("shared_usm_access_is_whole", "USM_SINGLE_SHARED_SUPPORT"),
    access("cross_usm_access_is_whole", "USM_CROSS_SHARED_SUPPORT"),
    access("system_usm_access_is_whole", "USM_SYSTEM_SHARED_SUPPORT"),
    warning("cross_usm_needs_shared_usm", "USM_SINGLE_SHARED_SUPPORT", Set)
        .when(&[("USM_CROSS_SHARED_SUPPORT", Set)])
        .says("Memory that several devices can share, one device can share with the host"),
    warning("shared_usm_needs_device_usm", "USM_DEVICE_SUPPORT", Set)
        .when(&[("USM_SINGLE_SHARED_SUPPORT", Set)])
        .says("A device with shared allocations has allocations of its own"),
];
