//! How the device runs kernels: its topology, work-groups, arithmetic and queues.

use super::{ELSEWHERE, EXTENSIONS, ZeDevice, flags, identity::INTEL, said_if};
use crate::shim::ur_values::{exec, fp, launch, order, queue, scope};
use crate::shim::{Reply, UNSUPPORTED, derived, fixed, said};
use level_zero_sys::{
    extension, ze_api_version_t, ze_command_queue_group_property_flags_t as Group,
    ze_device_fp_flags_t as Fp, ze_device_module_flags_t as Module, ze_device_type_t,
    ze_device_vector_width_properties_ext_t as Widths,
};
use ur_conform_expectations::ResultCode;

const MODULE_FLAGS: &str = "zeDeviceGetModuleProperties.flags";
const SPIRV: &str = "zeDeviceGetModuleProperties.spirvVersionSupported";
const WIDTHS: &str = "zeDeviceGetVectorWidthPropertiesExt";
/// The width of a type that is there, where the driver tells none.
pub const SCALAR: u32 = 1;

pub fn answer(device: &ZeDevice, query: &str) -> Reply {
    let (properties, compute, module) =
        (|| device.properties(), || device.compute(), || device.module());
    let subslices = || properties().map(|it| it.numSlices.saturating_mul(it.numSubslicesPerSlice));
    let most_eus =
        || Ok::<_, ResultCode>(subslices()?.saturating_mul(properties()?.numEUsPerSubslice));
    let group_counts =
        || compute().map(|it| [it.maxGroupCountX, it.maxGroupCountY, it.maxGroupCountZ].map(size));
    let sub_group_sizes =
        || compute().map(|it| it.subGroupSizes.into_iter().take(size(it.numSubGroupSizes)));
    let spirv = || module().map(|it| it.spirvVersionSupported);
    let groups = |kind| {
        device.queue_groups().map(|all| all.into_iter().filter(move |it| it.flags.contains(kind)))
    };
    let topology = "zeDeviceGetProperties.numSlices * numSubslicesPerSlice * numEUsPerSubslice";
    macro_rules! xe {
        ($field:ident) => {
            said_if(
                device.xe()?.map(|xe| xe.$field),
                concat!("ze_intel_xe_device_exp_properties_t.", stringify!($field)),
            )
        };
    }
    match query {
        "MAX_COMPUTE_UNITS" => said(most_eus()?, topology),
        "NUM_COMPUTE_UNITS" => {
            said(subslices()?, "zeDeviceGetProperties.numSlices * numSubslicesPerSlice")
        }
        // The topology's numbers are maxima, so on a partly fused part their product is too high.
        "GPU_EU_COUNT" => match device.eu_count()?.filter(|it| it.numTotalEUs != 0) {
            Some(count) => said(count.numTotalEUs, "ze_eu_count_ext_t.numTotalEUs"),
            None => said(most_eus()?, topology),
        },
        "GPU_EU_SLICES" => said(properties()?.numSlices, "zeDeviceGetProperties.numSlices"),
        "GPU_SUBSLICES_PER_SLICE" => {
            said(properties()?.numSubslicesPerSlice, "zeDeviceGetProperties.numSubslicesPerSlice")
        }
        "GPU_EU_COUNT_PER_SUBSLICE" => {
            said(properties()?.numEUsPerSubslice, "zeDeviceGetProperties.numEUsPerSubslice")
        }
        "GPU_HW_THREADS_PER_EU" => {
            said(properties()?.numThreadsPerEU, "zeDeviceGetProperties.numThreadsPerEU")
        }
        "GPU_EU_SIMD_WIDTH" => {
            said(properties()?.physicalEUSimdWidth, "zeDeviceGetProperties.physicalEUSimdWidth")
        }
        "XE_STACK_COUNT" => xe!(numXeStacks),
        "XE_REGIONS_PER_STACK" => xe!(numXeRegionsPerStack),
        "XE_CLUSTERS_PER_REGION" => xe!(numXeClustersPerRegion),
        "XE_CORES_PER_CLUSTER" => xe!(numXeCorePerCluster),
        "EUS_PER_XE_CORE" => xe!(numExecutionEnginesPerXeCore),
        "MAX_LANES_PER_HW_THREAD" => xe!(maxNumLanesPerHwThread),
        "MAX_CLOCK_FREQUENCY" => {
            said(properties()?.coreClockRate, "zeDeviceGetProperties.coreClockRate")
        }
        "PROFILING_TIMER_RESOLUTION" => {
            said(properties()?.timerResolution as usize, "zeDeviceGetProperties.timerResolution")
        }

        "MAX_WORK_ITEM_DIMENSIONS" => fixed(3_u32),
        "MAX_WORK_ITEM_SIZES" => said(
            compute().map(|it| [it.maxGroupSizeX, it.maxGroupSizeY, it.maxGroupSizeZ].map(size))?,
            "zeDeviceGetComputeProperties.maxGroupSizeX, Y, Z",
        ),
        "MAX_WORK_GROUP_SIZE" => said(
            size(compute()?.maxTotalGroupSize),
            "zeDeviceGetComputeProperties.maxTotalGroupSize",
        ),
        "MAX_WORK_GROUPS_3D" => {
            said(group_counts()?, "zeDeviceGetComputeProperties.maxGroupCountX, Y, Z")
        }
        "MAX_WORK_GROUPS" => said(
            group_counts()?.into_iter().fold(1, usize::saturating_mul),
            "zeDeviceGetComputeProperties.maxGroupCountX * Y * Z",
        ),
        "SUB_GROUP_SIZES_INTEL" => {
            said(Vec::from_iter(sub_group_sizes()?), "zeDeviceGetComputeProperties.subGroupSizes")
        }
        "MAX_NUM_SUB_GROUPS" => said(
            compute()?
                .maxTotalGroupSize
                .checked_div(sub_group_sizes()?.min().unwrap_or(0))
                .unwrap_or(0),
            "zeDeviceGetComputeProperties.maxTotalGroupSize / subGroupSizes",
        ),
        "SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS" => fixed(false),
        "MAX_REGISTERS_PER_WORK_GROUP" => UNSUPPORTED,

        "SINGLE_FP_CONFIG" => {
            said(fp_config(module()?.fp32flags), "zeDeviceGetModuleProperties.fp32flags")
        }
        // Whether a type is there is told by the module's flags alone.
        "HALF_FP_CONFIG" | "PREFERRED_VECTOR_WIDTH_HALF" | "NATIVE_VECTOR_WIDTH_HALF"
            if !device.compiles(Module::FP16)? =>
        {
            said(0_u32, MODULE_FLAGS)
        }
        "DOUBLE_FP_CONFIG" | "PREFERRED_VECTOR_WIDTH_DOUBLE" | "NATIVE_VECTOR_WIDTH_DOUBLE"
            if !device.compiles(Module::FP64)? =>
        {
            said(0_u32, MODULE_FLAGS)
        }
        "HALF_FP_CONFIG" => {
            said(fp_config(module()?.fp16flags), "zeDeviceGetModuleProperties.fp16flags")
        }
        "DOUBLE_FP_CONFIG" => {
            said(fp_config(module()?.fp64flags), "zeDeviceGetModuleProperties.fp64flags")
        }
        "BFLOAT16" | "BFLOAT16_CONVERSIONS_NATIVE" => {
            derived(device.driver.has(extension::BFLOAT16)?, EXTENSIONS)
        }

        "ATOMIC_64" => said(device.compiles(Module::INT64_ATOMICS)?, MODULE_FLAGS),
        // Level Zero's SPIR-V environment takes every scope, and sets no limit on the order.
        "ATOMIC_MEMORY_ORDER_CAPABILITIES" | "ATOMIC_FENCE_ORDER_CAPABILITIES" => fixed(
            order::RELAXED | order::ACQUIRE | order::RELEASE | order::ACQ_REL | order::SEQ_CST,
        ),
        "ATOMIC_MEMORY_SCOPE_CAPABILITIES" | "ATOMIC_FENCE_SCOPE_CAPABILITIES" => fixed(
            scope::WORK_ITEM | scope::SUB_GROUP | scope::WORK_GROUP | scope::DEVICE | scope::SYSTEM,
        ),

        "IL_VERSION" => match spirv()? {
            0 => said("", SPIRV),
            version => said(format!("SPIR-V_{}", ze_api_version_t(version)), SPIRV),
        },
        // That environment must take linkage too.
        "COMPILER_AVAILABLE" | "LINKER_AVAILABLE" => derived(spirv()? != 0, SPIRV),
        "PROGRAM_SET_SPECIALIZATION_CONSTANTS" => fixed(spirv()? != 0),
        "KERNEL_SET_SPECIALIZATION_CONSTANTS" => fixed(false),
        "EXECUTION_CAPABILITIES" => fixed(exec::KERNEL),
        "BUILT_IN_KERNELS" => fixed(""),
        "ESIMD_SUPPORT" => fixed(
            properties().map(|it| (it.vendorId, it.r#type))? == (INTEL, ze_device_type_t::GPU),
        ),
        "MAX_PARAMETER_SIZE" => {
            said(size(module()?.maxArgumentsSize), "zeDeviceGetModuleProperties.maxArgumentsSize")
        }
        "PRINTF_BUFFER_SIZE" => {
            said(size(module()?.printfBufferSize), "zeDeviceGetModuleProperties.printfBufferSize")
        }

        // The commands of a list may run in any order, and events can carry timestamps.
        "QUEUE_PROPERTIES" | "QUEUE_ON_HOST_PROPERTIES" => {
            fixed(queue::OUT_OF_ORDER_EXEC_MODE_ENABLE | queue::PROFILING_ENABLE)
        }
        "QUEUE_ON_DEVICE_PROPERTIES" => fixed(0_u32),
        "MAX_COMPUTE_QUEUE_INDICES" => said(
            groups(Group::COMPUTE)?.map(|it| it.numQueues).fold(1, u32::max),
            "zeDeviceGetCommandQueueGroupProperties.numQueues",
        ),
        "KERNEL_LAUNCH_CAPABILITIES" => said(
            groups(Group::COOPERATIVE_KERNELS)?.next().map_or(0, |_| launch::COOPERATIVE),
            "zeDeviceGetCommandQueueGroupProperties.flags",
        ),
        "COOPERATIVE_KERNEL_SUPPORT_EXP" => said(
            groups(Group::COOPERATIVE_KERNELS)?.next().is_some(),
            "zeDeviceGetCommandQueueGroupProperties.flags",
        ),
        _ => vector_width(device, query),
    }
}

fn size(number: u32) -> usize {
    number as usize
}

fn fp_config(theirs: Fp) -> u32 {
    let pairs = [
        (Fp::DENORM.0, fp::DENORM),
        (Fp::INF_NAN.0, fp::INF_NAN),
        (Fp::ROUND_TO_NEAREST.0, fp::ROUND_TO_NEAREST),
        (Fp::ROUND_TO_ZERO.0, fp::ROUND_TO_ZERO),
        (Fp::ROUND_TO_INF.0, fp::ROUND_TO_INF),
        (Fp::FMA.0, fp::FMA),
        (Fp::ROUNDED_DIVIDE_SQRT.0, fp::CORRECTLY_ROUNDED_DIVIDE_SQRT),
        (Fp::SOFT_FLOAT.0, fp::SOFT_FLOAT),
    ];
    flags(theirs.0, &pairs)
}

fn vector_width(device: &ZeDevice, query: &str) -> Reply {
    let Some((which, element)) = query.split_once("_VECTOR_WIDTH_") else { return ELSEWHERE };
    let both: fn(&Widths) -> [u32; 2] = match element {
        "CHAR" => |it| [it.preferred_vector_width_char, it.native_vector_width_char],
        "SHORT" => |it| [it.preferred_vector_width_short, it.native_vector_width_short],
        "INT" => |it| [it.preferred_vector_width_int, it.native_vector_width_int],
        "LONG" | "LONG_LONG" => |it| [it.preferred_vector_width_long, it.native_vector_width_long],
        "HALF" => |it| [it.preferred_vector_width_half, it.native_vector_width_half],
        "FLOAT" => |it| [it.preferred_vector_width_float, it.native_vector_width_float],
        "DOUBLE" => |it| [it.preferred_vector_width_double, it.native_vector_width_double],
        _ => return ELSEWHERE,
    };
    let Some(which) = ["PREFERRED", "NATIVE"].iter().position(|it| *it == which) else {
        return ELSEWHERE;
    };
    // Each SIMD mode has an entry, and the first is for the widest. An adapter may pick any.
    let mut widths = device.vector_widths()?.into_iter().flatten().map(|it| both(&it)[which]);
    match widths.next() {
        Some(width) => Ok(said(width, WIDTHS)?.or(widths, WIDTHS)),
        None => fixed(SCALAR),
    }
}
