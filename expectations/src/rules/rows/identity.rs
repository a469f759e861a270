//! Who the device is: ids, names, versions, and the languages that it compiles.

use super::*;

const SPEAKS_OPENCL: Condition = ("VERSION", Mentions("opencl"));
/// Before OpenCL 3.0 a vendor's id is any number that is unique.
const HAS_REGISTERED_ID: Condition =
    ("VERSION", All(&[Not(&Mentions("opencl 1.")), Not(&Mentions("opencl 2."))]));

pub(super) const ROWS: &[Rule] = &[
    error("type_is_not_all", "TYPE", Not(&Is("ALL")))
        .says("ALL selects devices, and is no device's type")
        .citing("UR, UR_DEVICE_TYPE_ALL"),
    warning("type_is_not_default", "TYPE", Not(&Is("DEFAULT")))
        .says("DEFAULT selects a device, and does not say what it is")
        .citing("SYCL 2020, info::device::device_type"),
    error("integrated_gpu_is_a_gpu", "IS_INTEGRATED_GPU", Clear)
        .when(&[("TYPE", Not(&Is("GPU")))])
        .says("Only a GPU is an integrated GPU"),
    warning("device_is_available", "AVAILABLE", Set).says("A device that is listed can be used"),
    warning(
        "byte_order_is_the_hosts",
        "ENDIAN_LITTLE",
        Equal(N(cfg!(target_endian = "little") as _)),
    )
    .says("The host and the device have one byte order")
    .citing("SYCL 2020, info::device::is_endian_little"),
    error("device_is_referenced", "REFERENCE_COUNT", AtLeast(N(1)))
        .live()
        .says("A device whose handle is in use has a reference")
        .citing("UR, UR_DEVICE_INFO_REFERENCE_COUNT"),
    warning(
        "vendor_id_in_range",
        "VENDOR_ID",
        Any(&[Between(1, 0xfffe), Between(0x10000, 0x1ffff)]),
    )
    .when(&[GPU, HAS_REGISTERED_ID])
    .says("A GPU's vendor id is a PCI one, or one that Khronos gave out"),
    warning("intel_has_its_vendor_id", "VENDOR_ID", Equal(N(0x8086)))
        .when(&[GPU, HAS_REGISTERED_ID, ("VENDOR", Mentions("intel"))])
        .says("Intel's GPUs have the PCI vendor id 0x8086"),
    warning("nvidia_has_its_vendor_id", "VENDOR_ID", Equal(N(0x10de)))
        .when(&[GPU, HAS_REGISTERED_ID, ("VENDOR", Mentions("nvidia"))])
        .says("NVIDIA's GPUs have the PCI vendor id 0x10de"),
    warning("amd_has_its_vendor_id", "VENDOR_ID", Equal(N(0x1002)))
        .when(&[
            GPU,
            HAS_REGISTERED_ID,
            ("VENDOR", Any(&[Mentions("amd"), Mentions("advanced micro")])),
        ])
        .says("AMD's GPUs have the PCI vendor id 0x1002"),
    warning("intel_id_has_its_name", "VENDOR", Mentions("intel"))
        .when(&[GPU, ("VENDOR_ID", Equal(N(0x8086)))])
        .says("The vendor of a GPU with the PCI vendor id 0x8086 is Intel"),
    warning("device_id_is_a_pci_product", "DEVICE_ID", Between(0x20, 0xfffe))
        .when(&[GPU, ("VENDOR_ID", Between(1, 0xfffe))])
        .says(
            "A PCI product id has 16 bits, and a number under 32 is more likely a slot or an index",
        ),
    warning("device_id_is_not_the_address", "DEVICE_ID", Not(&FieldOf("PCI_ADDRESS")))
        .says("The device id says what the device is, not where it is plugged in")
        .citing("sycl_ext_intel_device_info, Device ID"),
    warning("device_id_is_not_the_vendors", "DEVICE_ID", Not(&Equal(Of("VENDOR_ID"))))
        .when(&[GPU])
        .says("A product's id is not its vendor's"),
    warning("pci_address_format", "PCI_ADDRESS", Shaped(Format::PciAddress))
        .says("A PCI address is four hexadecimal fields, each within its range")
        .citing("sycl_ext_intel_device_info, PCI Address"),
    warning("uuid_has_16_bytes", "UUID", Length(N(16))).says("A UUID has 16 bytes"),
    warning("uuid_is_not_blank", "UUID", All(&[Not(&Equal(N(0))), Not(&Equal(N(0xff)))]))
        .says("A UUID of all zeros or all ones identifies nothing"),
    warning("luid_has_8_bytes", "LUID", Length(N(8))).says("A LUID has 8 bytes"),
    warning("node_mask_has_one_bit", "NODE_MASK", PowerOfTwo)
        .when(&[("LUID", Not(&Equal(N(0))))])
        .says("A device with a LUID is one node of that adapter"),
    warning("name_is_readable", "NAME", Shaped(Format::Name)).says("A device has a name"),
    warning("vendor_is_readable", "VENDOR", Shaped(Format::Name)).says("A device has a vendor"),
    warning("name_is_not_the_vendor", "NAME", Not(&SameAs(Own("VENDOR"))))
        .when(&[GPU])
        .says("A GPU's name says more than who made it"),
    warning("driver_version_is_a_version", "DRIVER_VERSION", Shaped(Format::Version))
        .says("A driver's version holds a number"),
    warning("version_is_a_version", "VERSION", Shaped(Format::Version))
        .says("A device's version holds a number"),
    warning("runtime_version_is_a_version", "BACKEND_RUNTIME_VERSION", Shaped(Format::Version))
        .says("A runtime's version holds a number"),
    warning("opencl_version_format", "VERSION", Shaped(Format::OpenClVersion))
        .when(&[SPEAKS_OPENCL])
        .says("An OpenCL device's version starts with the version of OpenCL")
        .citing("OpenCL 3.0, CL_DEVICE_VERSION"),
    warning("opencl_versions_agree", "VERSION", Quotes("BACKEND_RUNTIME_VERSION"))
        .when(&[SPEAKS_OPENCL, ("BACKEND_RUNTIME_VERSION", Not(&Mentions("opencl")))])
        .says("An OpenCL device's backend version is the version of OpenCL that it has"),
    warning("profile_is_readable", "PROFILE", Shaped(Format::Name)).says("A device has a profile"),
    warning("opencl_profile_is_defined", "PROFILE", Shaped(Format::Profile))
        .when(&[SPEAKS_OPENCL])
        .says("OpenCL has two profiles")
        .citing("OpenCL 3.0, CL_DEVICE_PROFILE"),
    warning("compiler_has_a_linker", "LINKER_AVAILABLE", Set)
        .when(&[("COMPILER_AVAILABLE", Set)])
        .says("A device with a compiler has a linker")
        .citing("OpenCL 3.0, CL_DEVICE_LINKER_AVAILABLE"),
    warning("il_has_a_compiler", "COMPILER_AVAILABLE", Set)
        .when(&[("IL_VERSION", Set)])
        .says("A device that takes an intermediate language has a compiler for it"),
    warning("il_version_format", "IL_VERSION", Shaped(Format::Languages))
        .when(&[("IL_VERSION", Mentions("spir"))])
        .says("Each intermediate language is a prefix and a version, with spaces between them")
        .citing("OpenCL 3.0, CL_DEVICE_IL_VERSION"),
    warning("il_extension_has_spirv", "IL_VERSION", Mentions("spir-v"))
        .when(&[("EXTENSIONS", Lists("cl_khr_il_program"))])
        .says("A device that lists cl_khr_il_program takes SPIR-V")
        .citing("OpenCL 3.0, CL_DEVICE_IL_VERSION"),
    // UR does not say what a name may hold, so a comma or a space proves no wrong separator.
    warning("built_in_kernels_format", "BUILT_IN_KERNELS", Shaped(Format::Names))
        .says("Built-in kernels are separated by semicolons")
        .citing("UR, UR_DEVICE_INFO_BUILT_IN_KERNELS"),
    // UR leaves the form to the adapter, but its callers split the text at spaces.
    warning("extension_names_format", "EXTENSIONS", Shaped(Format::Extensions))
        .says("Extensions are separated by spaces alone, so a comma becomes a part of a name")
        .citing("OpenCL 3.0, CL_DEVICE_EXTENSIONS"),
];
