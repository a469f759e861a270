//! Which object each query is put to, and the answer that the making of it settles.

use super::Shop;
use super::fixtures::{self, *};
use crate::ur::api::Fault;
use crate::ur::api::constants::*;
use crate::ur::getters::POOL_EXP;
use crate::ur::make::{SMALL, Usm};
use crate::ur::spirv;
use crate::{Known, Missing, Subject, Target};
use std::ffi::CStr;
use ur_conform_expectations::{Getter, ResultCode};

pub(super) fn subject(shop: &Shop<'_>, getter: Getter, query: &str) -> Result<Subject, Missing> {
    let (session, device) = (shop.maker.session, shop.maker.device);
    let Some(usual) = fixtures::of(getter) else {
        return Ok(Subject { target: device.into(), ..Subject::default() });
    };
    let sizeless = getter == Getter::UsmPool && query.ends_with("_EXP");
    if sizeless && !shop.maker.library.exports(POOL_EXP) {
        return Err(session.missing(Fault::NotExported(POOL_EXP).into()));
    }
    let object = shop.get(match query {
        "USM_ALLOC_INFO_POOL" if shop.optional(&USM_POOL)?.is_some() => &POOLED_ALLOC,
        "QUEUE_INFO_DEVICE_DEFAULT" => &DEVICE_QUEUE,
        "QUEUE_INFO_SIZE" if shop.optional(&DEVICE_QUEUE)?.is_some() => &DEVICE_QUEUE,
        "PROGRAM_BUILD_INFO_LOG" => &UNBUILT_PROGRAM,
        _ if sizeless => &ASYNC_POOL,
        // No mapping can be made without the answer.
        _ if getter == Getter::VirtualMemGranularity => {
            shop.require("VIRTUAL_MEMORY_SUPPORT").map(|_| &CONTEXT)?
        }
        _ => usual,
    })?;
    let target = match getter {
        Getter::Peer => Target([device.0, object.0, 0]),
        Getter::UsmAlloc => Target([shop.get(&CONTEXT)?.0, object.0, 0]),
        Getter::VirtualMem => Target([shop.get(&CONTEXT)?.0, object.0, shop.page()?]),
        Getter::VirtualMemGranularity => shop.maker.granularity_target(shop.get(&CONTEXT)?),
        Getter::ProgramBuild | Getter::KernelGroup | Getter::KernelSubGroup => {
            Target([object.0, device.0, 0])
        }
        _ => object.into(),
    };
    let input = match query {
        "PROGRAM_INFO_BINARIES" => Some(shop.get(&BINARY)?.0.to_ne_bytes().to_vec()),
        _ => None,
    };
    let counted = usual
        .counted_by
        .is_some_and(|functions| functions.iter().all(|function| session.owes(function)));
    let known = match query.ends_with(super::COUNT) {
        true if counted => Some(Known::Counted),
        true => Some(Known::AtLeast(1)),
        false => known(shop, query)?,
    };
    Ok(Subject { target, known, input, sizeless })
}

fn known(shop: &Shop<'_>, query: &str) -> Result<Option<Known>, Missing> {
    let is = |number: u32| Known::Numbers(vec![number.into()]);
    let size = |bytes: usize| Known::Numbers(vec![bytes as u64]);
    let object = |name: &str| Known::Handles(vec![name.into()]);
    let text = |text: &CStr| text.to_string_lossy().into_owned();
    let fields = |fields: &[(&str, u32)]| {
        Known::Fields(fields.iter().map(|&(name, value)| (name.into(), value.into())).collect())
    };
    let (session, shape) = (shop.maker.session, || shop.module().map(|module| module.0));
    let [width, height] = IMAGE_SIZE;
    Ok(Some(match query {
        "LOADER_CONFIG_INFO_AVAILABLE_LAYERS" if session.validates => {
            Known::Contains("UR_LAYER_FULL_VALIDATION".into())
        }
        "ADAPTER_INFO_BACKEND" => {
            match session.number(shop.root.listed.platform, "PLATFORM_INFO_BACKEND")? {
                Some(backend) => Known::Numbers(vec![backend]),
                None => return Ok(None),
            }
        }
        "ADAPTER_INFO_VERSION" => Known::AtLeast(1),
        "PLATFORM_INFO_ADAPTER" => object("adapter"),

        "QUEUE_INFO_CONTEXT"
        | "EVENT_INFO_CONTEXT"
        | "MEM_INFO_CONTEXT"
        | "SAMPLER_INFO_CONTEXT"
        | "USM_POOL_INFO_CONTEXT"
        | "PHYSICAL_MEM_INFO_CONTEXT"
        | "PROGRAM_INFO_CONTEXT"
        | "KERNEL_INFO_CONTEXT" => object("context"),
        "CONTEXT_INFO_DEVICES"
        | "QUEUE_INFO_DEVICE"
        | "PHYSICAL_MEM_INFO_DEVICE"
        | "PROGRAM_INFO_DEVICES" => object("device"),
        "CONTEXT_INFO_NUM_DEVICES" | "PROGRAM_INFO_NUM_DEVICES" => is(1),

        // An adapter may show the way of submission that it chose, which is only a hint.
        "QUEUE_INFO_FLAGS" => {
            let flags = queue_flags(shop)?;
            let hints = [0, QUEUE_FLAG_SUBMISSION_BATCHED, QUEUE_FLAG_SUBMISSION_IMMEDIATE];
            Known::OneOf(hints.map(|hint| (flags | hint).into()).into())
        }
        "QUEUE_INFO_DEVICE_DEFAULT" => object(DEVICE_QUEUE.name),
        "QUEUE_INFO_SIZE" if shop.optional(&DEVICE_QUEUE)?.is_some() => Known::AtLeast(1),
        "QUEUE_INFO_SIZE" => Known::Refused(ResultCode::INVALID_QUEUE),
        "EVENT_INFO_COMMAND_QUEUE" => object(QUEUE.name),
        "EVENT_INFO_COMMAND_TYPE" => is(COMMAND_MEM_BUFFER_WRITE),
        "EVENT_INFO_COMMAND_EXECUTION_STATUS" => is(EVENT_STATUS_COMPLETE),

        "MEM_INFO_SIZE" => size(SMALL),
        "IMAGE_INFO_FORMAT" => fields(&[
            ("channelOrder", IMAGE_CHANNEL_ORDER_RGBA),
            ("channelType", IMAGE_CHANNEL_TYPE_UNORM_INT8),
        ]),
        "IMAGE_INFO_ELEMENT_SIZE" => is(4),
        "IMAGE_INFO_ROW_PITCH" => Known::AtLeast(4 * width as u64),
        "IMAGE_INFO_WIDTH" => size(width),
        "IMAGE_INFO_HEIGHT" => size(height),
        // UR does not say how a dimension that an image lacks is counted.
        "IMAGE_INFO_DEPTH"
        | "IMAGE_INFO_ARRAY_SIZE"
        | "IMAGE_INFO_NUM_MIP_LEVELS"
        | "IMAGE_INFO_NUM_SAMPLES" => Known::OneOf(vec![0, 1]),
        "SAMPLER_INFO_NORMALIZED_COORDS" => is(1),
        "SAMPLER_INFO_ADDRESSING_MODE" => is(SAMPLER_ADDRESSING_MODE_REPEAT),
        "SAMPLER_INFO_FILTER_MODE" => is(SAMPLER_FILTER_MODE_LINEAR),

        "USM_ALLOC_INFO_TYPE" => is(usm_kind(shop)? as u32),
        "USM_ALLOC_INFO_BASE_PTR" => object("usm_alloc"),
        "USM_ALLOC_INFO_SIZE" => Known::AtLeast(SMALL as u64),
        "USM_ALLOC_INFO_DEVICE" if usm_kind(shop)? != Usm::Host => object("device"),
        "USM_ALLOC_INFO_POOL" if shop.optional(&USM_POOL)?.is_some() => object(USM_POOL.name),
        "USM_POOL_INFO_USED_CURRENT_EXP" | "USM_POOL_INFO_USED_HIGH_EXP" => is(0),
        "VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM" | "VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED" => {
            Known::AtLeast(1)
        }
        "VIRTUAL_MEM_INFO_ACCESS_MODE" => is(VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE),
        "PHYSICAL_MEM_INFO_SIZE" => Known::AtLeast(shop.page()? as u64),
        "PHYSICAL_MEM_INFO_PROPERTIES" => fields(&[("flags", 0)]),

        "PROGRAM_INFO_IL"
            if session.table.find(query).is_some_and(|own| own.symbol.ends_with("_IL")) =>
        {
            Known::Bytes(shop.module()?.1.iter().flat_map(|word| word.to_ne_bytes()).collect())
        }
        "PROGRAM_INFO_BINARY_SIZES" => Known::AtLeast(1),
        "PROGRAM_INFO_NUM_KERNELS" => is(2),
        "PROGRAM_INFO_KERNEL_NAMES" => Known::Contains(text(spirv::SHAPED)),
        "PROGRAM_BUILD_INFO_STATUS" => is(PROGRAM_BUILD_STATUS_SUCCESS),
        "PROGRAM_BUILD_INFO_OPTIONS" => Known::Contains(text(build_options(shop))),
        "PROGRAM_BUILD_INFO_LOG" => Known::Text(String::new()),
        "PROGRAM_BUILD_INFO_BINARY_TYPE" => is(PROGRAM_BINARY_TYPE_EXECUTABLE),

        "KERNEL_INFO_FUNCTION_NAME" => Known::Text(text(spirv::SHAPED)),
        "KERNEL_INFO_NUM_ARGS" => is(spirv::ARGUMENTS),
        "KERNEL_INFO_PROGRAM" => object(PROGRAM.name),
        "KERNEL_GROUP_INFO_WORK_GROUP_SIZE" => {
            Known::AtLeast(shape()?.work_group.iter().product::<u32>().into())
        }
        "KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE" => {
            Known::Numbers(shape()?.work_group.map(u64::from).into())
        }
        "KERNEL_GROUP_INFO_LOCAL_MEM_SIZE" => Known::AtLeast(spirv::LOCAL_BYTES.into()),
        "KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE" => Known::AtLeast(1),
        "KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE"
        | "KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL" => {
            return Ok(shape()?.sub_group.map(is));
        }
        "KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS" if shape()?.sub_group.is_some() => {
            Known::AtLeast(1)
        }
        "KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS" => is(0),

        // An adapter may ignore a property that was asked for, but none was.
        "EXP_COMMAND_BUFFER_INFO_DESCRIPTOR" => fields(&[
            ("stype", STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC),
            ("isUpdatable", 0),
            ("enableProfiling", 0),
        ]),
        _ => return Ok(None),
    }))
}
