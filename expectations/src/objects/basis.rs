//! What the known answers about objects rest on, and so how bad another answer is.

use crate::Severity::{self, Error, Warning};

/// Why an object that the suite made has to give a certain answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Basis {
    /// The clause, in our own words and with its source first.
    pub clause: &'static str,
    /// Of a wrong answer.
    pub severity: Severity,
    /// Of a number that is larger than the known one, which a driver may have rounded up.
    pub if_larger: Severity,
}

const fn required(clause: &'static str) -> Basis {
    Basis { clause, severity: Error, if_larger: Error }
}

const fn at_least(clause: &'static str) -> Basis {
    Basis { clause, severity: Error, if_larger: Warning }
}

/// A correct driver could answer otherwise.
const fn likely(clause: &'static str) -> Basis {
    Basis { clause, severity: Warning, if_larger: Warning }
}

/// The basis of the known answer to the query with the canonical name `query`.
#[rustfmt::skip]
pub fn basis(query: &str) -> Basis {
    match query {
        _ if query.ends_with("_REFERENCE_COUNT") => required("UR: a live object has a reference, a retain adds one, and a release takes one away"),
        _ if query.ends_with("_CONTEXT") => required("UR: this query gives the context that the object was made in"),
        "LOADER_CONFIG_INFO_AVAILABLE_LAYERS" => required("Contradiction: urLoaderConfigEnableLayer found a layer that is not listed as available"),
        "ADAPTER_INFO_BACKEND" => required("Contradiction: the adapter and its platform name different backends"),
        "ADAPTER_INFO_VERSION" => required("UR, ur_adapter_info_t: an adapter's version starts at 1"),
        "PLATFORM_INFO_ADAPTER" => required("UR, ur_platform_info_t: this is the adapter that the platform belongs to"),
        "CONTEXT_INFO_DEVICES" | "CONTEXT_INFO_NUM_DEVICES" => required("UR, ur_context_info_t: these are the devices that the context was made with"),

        "QUEUE_INFO_DEVICE" | "PHYSICAL_MEM_INFO_DEVICE" | "USM_ALLOC_INFO_DEVICE" => required("UR: this query gives the device that the object was made for"),
        "QUEUE_INFO_FLAGS" => required("UR, ur_queue_info_t: these are the flags of the properties that the queue was made with"),
        "QUEUE_INFO_DEVICE_DEFAULT" => required("UR, ur_queue_info_t: this is the device's default queue, which ON_DEVICE_DEFAULT makes"),
        "QUEUE_INFO_SIZE" => required("UR, ur_queue_info_t: a queue on the device has a size, and any other queue returns INVALID_QUEUE"),
        "EVENT_INFO_COMMAND_QUEUE" | "EVENT_INFO_COMMAND_TYPE" => required("UR, ur_event_info_t: an event tells the queue and the type of the command that gave it"),
        "EVENT_INFO_COMMAND_EXECUTION_STATUS" => required("UR, urEventWait: the command is complete once a wait for its event has returned"),

        "MEM_INFO_SIZE" => at_least("UR, ur_mem_info_t: this is the actual size of the memory object"),
        "IMAGE_INFO_FORMAT" | "IMAGE_INFO_WIDTH" | "IMAGE_INFO_HEIGHT" | "IMAGE_INFO_DEPTH" | "IMAGE_INFO_ARRAY_SIZE"
        | "IMAGE_INFO_NUM_MIP_LEVELS" | "IMAGE_INFO_NUM_SAMPLES" => required("UR, ur_image_info_t: these are the format and dimensions that the image was made with"),
        "IMAGE_INFO_ELEMENT_SIZE" => likely("OpenCL, clGetImageInfo: an element is a whole pixel. UR does not say what it is"),
        "IMAGE_INFO_ROW_PITCH" => likely("OpenCL, clGetImageInfo: the pitch holds a whole row. UR does not say so of a tiled image"),
        "SAMPLER_INFO_NORMALIZED_COORDS" | "SAMPLER_INFO_ADDRESSING_MODE" | "SAMPLER_INFO_FILTER_MODE" => required("UR, ur_sampler_info_t: these are the settings that the sampler was made with"),

        "USM_ALLOC_INFO_TYPE" | "USM_ALLOC_INFO_BASE_PTR" | "USM_ALLOC_INFO_SIZE" | "USM_ALLOC_INFO_POOL" => required("UR, ur_usm_alloc_info_t: these are the kind, start, size and pool of the allocation itself"),
        "USM_POOL_INFO_USED_CURRENT_EXP" | "USM_POOL_INFO_USED_HIGH_EXP" => required("UR, ur_usm_pool_info_t: this counts the pool's memory that is or was in use, and none was allocated"),
        "VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM" | "VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED" => required("UR, urPhysicalMemCreate: a size is a multiple of the granularity, so that is not 0"),
        "VIRTUAL_MEM_INFO_ACCESS_MODE" => required("UR, ur_virtual_mem_info_t: these are the access flags that the range was mapped with"),
        "PHYSICAL_MEM_INFO_SIZE" | "PHYSICAL_MEM_INFO_PROPERTIES" => required("UR, ur_physical_mem_info_t: these are the actual size, and the properties that the memory was made with"),

        "PROGRAM_INFO_DEVICES" | "PROGRAM_INFO_NUM_DEVICES" => required("UR, ur_program_info_t: a program made from IL has its context's devices"),
        "PROGRAM_INFO_IL" => required("UR, ur_program_info_t: this is the IL that urProgramCreateWithIL was given"),
        "PROGRAM_INFO_BINARY_SIZES" | "PROGRAM_BUILD_INFO_BINARY_TYPE" => required("UR, urProgramBuild: after a successful build the program holds an executable binary for each device"),
        "PROGRAM_INFO_NUM_KERNELS" | "PROGRAM_INFO_KERNEL_NAMES" => at_least("UR, ur_program_info_t: these count and name the kernels in the program"),
        "PROGRAM_BUILD_INFO_STATUS" => required("Contradiction: urProgramBuild succeeded"),
        "PROGRAM_BUILD_INFO_OPTIONS" => required("UR, ur_program_build_info_t: these are the options of the program's last build"),
        "PROGRAM_BUILD_INFO_LOG" => likely("OpenCL, clGetProgramBuildInfo: a program that was never built has an empty log. UR does not say"),

        "KERNEL_INFO_FUNCTION_NAME" | "KERNEL_INFO_NUM_ARGS" | "KERNEL_INFO_PROGRAM" => required("UR, ur_kernel_info_t: these are the kernel's name, its number of arguments and its program"),
        "KERNEL_GROUP_INFO_WORK_GROUP_SIZE" => likely("The kernel cannot be launched if its limit is below the work-group that it requires"),
        "KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE" => required("UR, ur_kernel_group_info_t: this is the work-group size that the source requires"),
        "KERNEL_GROUP_INFO_LOCAL_MEM_SIZE" => likely("UR, ur_kernel_group_info_t: this is the local memory that the kernel needs, though a compiler may need less than the source"),
        "KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE" => required("UR, ur_kernel_group_info_t: a work-group's size is best a multiple of this, so it is not 0"),
        "KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE" | "KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS" => at_least("Contradiction: the kernel was built for sub-groups of the size that it requires"),
        "KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS" => required("UR, ur_kernel_sub_group_info_t: this is 0 unless the source requires a number of sub-groups"),
        "KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL" => required("UR, ur_kernel_sub_group_info_t: this is the sub-group size that the kernel requires"),

        "EXP_COMMAND_BUFFER_INFO_DESCRIPTOR" => likely("UR, ur_exp_command_buffer_info_t: this is the description that was given, but for properties that the adapter ignored"),
        _ => likely("It is known from how the object was made"),
    }
}
