//! How a device can be split, and what its parts have in common with it.

use super::*;

const WAYS: &str = "SUPPORTED_PARTITIONS";
const MOST: &str = "PARTITION_MAX_SUB_DEVICES";
const DOMAINS: &str = "PARTITION_AFFINITY_DOMAIN";

const fn inherited(name: &'static str, query: &'static str) -> Rule {
    error(name, query, SameAs(Parent(query)))
        .on(Scope::Sub)
        .says("A sub-device is a part of its parent, and so of the same kind and make")
}

const fn alike(name: &'static str, query: &'static str) -> Rule {
    warning(name, query, SameAs(Parent(query)))
        .on(Scope::Sub)
        .says("A sub-device is like its parent in all but size")
}

const fn within(name: &'static str, query: &'static str) -> Rule {
    error(name, query, AtMost(OfParent(query)))
        .on(Scope::Sub)
        .says("A part has no more than the whole")
}

pub(super) const ROWS: &[Rule] = &[
    warning("sub_devices_fit_compute_units", MOST, AtMost(Of("MAX_COMPUTE_UNITS")))
        .says("Each sub-device has a compute unit")
        .citing("SYCL 2020, info::device::partition_max_sub_devices"),
    warning("partitions_give_two_parts", MOST, AtLeast(N(2)))
        .when(&[(WAYS, Set)])
        .says("A way to partition is listed only if it gives two sub-devices")
        .citing("SYCL 2020, info::device::partition_properties"),
    // OpenCL allows a count of sub-devices with no kind of partition.
    warning("sub_devices_need_a_partition", WAYS, Set)
        .when(&[(MOST, AtLeast(N(2)))])
        .says("A device that can have sub-devices has a way to make them"),
    warning("partitions_are_a_set", WAYS, Distinct).says("Each way to partition is listed once"),
    error("affinity_partition_has_domains", DOMAINS, Set)
        .when(&[(WAYS, Is("BY_AFFINITY_DOMAIN"))])
        .says("A device that can be split by affinity domain has a domain")
        .certain_for(GPU_OR_CPU),
    warning("affinity_domains_need_sub_devices", DOMAINS, Clear)
        .when(&[(MOST, AtMost(N(1)))])
        .says("An affinity domain is listed only if it gives two sub-devices")
        .citing("SYCL 2020, info::device::partition_affinity_domains"),
    warning("affinity_domains_need_their_partition", WAYS, Is("BY_AFFINITY_DOMAIN"))
        .when(&[(DOMAINS, Set), (MOST, AtLeast(N(2)))])
        .says("A device with affinity domains can be split by them")
        .citing("OpenCL 3.0, CL_DEVICE_PARTITION_AFFINITY_DOMAIN"),
    error("root_has_no_partition_type", "PARTITION_TYPE", Length(N(0)))
        .on(Scope::Root)
        .says("A root device was made by no call of urDevicePartition")
        .citing("UR, UR_DEVICE_INFO_PARTITION_TYPE"),
    error("sub_device_has_a_partition_type", "PARTITION_TYPE", Set)
        .on(Scope::Sub)
        .says("A sub-device gives the properties that it was made with")
        .citing("UR, UR_DEVICE_INFO_PARTITION_TYPE"),
    error("partition_type_is_the_parents", "PARTITION_TYPE", Among(Parent(WAYS)))
        .on(Scope::Sub)
        .says("A sub-device was made in a way that its parent supports"),
    error("equal_part_has_its_units", "MAX_COMPUTE_UNITS", Equal(Share("PARTITION_TYPE")))
        .when(&[("PARTITION_TYPE", Is("EQUALLY"))])
        .on(Scope::Sub)
        .says("An equal part has the compute units that were asked for")
        .citing("UR, ur_device_partition_value_t"),
    warning(
        "sub_device_is_smaller",
        "MAX_COMPUTE_UNITS",
        Not(&Equal(OfParent("MAX_COMPUTE_UNITS"))),
    )
    .on(Scope::Sub)
    .says("Sub-devices share out their parent's compute units"),
    warning("tile_has_its_own_uuid", "UUID", Not(&SameAs(Parent("UUID"))))
        .when(&[GPU])
        .on(Scope::Sub)
        .says("A tile's UUID tells it from the whole GPU"),
    within("sub_device_units_fit_parent", "MAX_COMPUTE_UNITS"),
    within("sub_device_memory_fits_parent", "GLOBAL_MEM_SIZE"),
    within("sub_device_eus_fit_parent", "GPU_EU_COUNT"),
    inherited("sub_device_keeps_type", "TYPE"),
    inherited("sub_device_keeps_vendor_id", "VENDOR_ID"),
    alike("sub_device_keeps_driver", "DRIVER_VERSION"),
    alike("sub_device_keeps_address_bits", "ADDRESS_BITS"),
    alike("sub_device_keeps_device_id", "DEVICE_ID"),
    alike("sub_device_keeps_pci_address", "PCI_ADDRESS"),
    alike("sub_device_keeps_work_group_size", "MAX_WORK_GROUP_SIZE"),
    alike("sub_device_keeps_sub_group_sizes", "SUB_GROUP_SIZES_INTEL"),
    alike("sub_device_keeps_local_mem", "LOCAL_MEM_SIZE"),
    alike("sub_device_keeps_fp64", "DOUBLE_FP_CONFIG"),
    alike("sub_device_keeps_images", "IMAGE_SUPPORT"),
    alike("sub_device_keeps_usm", "USM_DEVICE_SUPPORT"),
    warning(
        "components_are_several",
        "COMPONENT_DEVICES",
        All(&[Not(&Length(N(1))), Distinct, AtLeast(N(1))]),
    )
    .says("A composite device has two components or more, none null and none twice"),
    warning("composite_is_no_component", "COMPOSITE_DEVICE", Clear)
        .when(&[("COMPONENT_DEVICES", Set)])
        .says("A device with components is not itself one"),
];
