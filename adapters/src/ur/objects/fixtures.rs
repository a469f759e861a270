//! One small object of each kind.

use super::Shop;
use crate::ur::api::Fault;
use crate::ur::api::constants::*;
use crate::ur::make::{SMALL, Usm};
use crate::ur::spirv;
use crate::{CallError, Handle, Missing};
use std::ffi::CStr;
use ur_conform_expectations::{Getter, ResultCode};

pub(in crate::ur) const IMAGE_SIZE: [usize; 2] = [48, 20];
/// The room for a program's binary, whatever smaller size it is said to have.
const BINARY_ROOM: u64 = 16 << 20;
/// No binary of the suite's two small kernels is larger.
const LARGEST_BINARY: u64 = 1 << 30;

/// How one object is made.
pub(in crate::ur) struct Fixture {
    /// Its family if it stands for one, and its name in answers.
    pub name: &'static str,
    pub make: fn(&Shop<'_>) -> Result<Handle, Missing>,
    /// The functions that retain and release it.
    pub counted_by: Option<[&'static str; 2]>,
}

const fn fixture(name: &'static str, make: fn(&Shop<'_>) -> Result<Handle, Missing>) -> Fixture {
    Fixture { name, make, counted_by: None }
}

impl Fixture {
    const fn counted(self, retain: &'static str, release: &'static str) -> Self {
        Self { counted_by: Some([retain, release]), ..self }
    }
}

/// The fixtures that stand for families.
pub(super) const FAMILIES: &[Fixture] = &[
    LOADER,
    ADAPTER,
    PLATFORM,
    PEER,
    CONTEXT,
    QUEUE,
    BUFFER,
    EVENT,
    PROFILING,
    IMAGE,
    SAMPLER,
    USM_ALLOC,
    USM_POOL,
    PHYSICAL_MEMORY,
    VIRTUAL_MEMORY,
    PROGRAM,
    KERNEL,
    COMMAND_BUFFER,
];

/// The fixture of the family that `getter` belongs to.
pub(super) fn of(getter: Getter) -> Option<&'static Fixture> {
    FAMILIES.iter().find(|fixture| Some(fixture.name) == getter.family())
}

fn lacking(why: &str) -> Missing {
    Missing::Unsupported(why.into())
}

const LOADER: Fixture = fixture("loader", |shop| Ok(shop.maker.session.config.clone()?))
    .counted("urLoaderConfigRetain", "urLoaderConfigRelease");

pub(super) const ADAPTER: Fixture =
    fixture("adapter", |shop| Ok(shop.root.adapter)).counted("urAdapterRetain", "urAdapterRelease");

const PLATFORM: Fixture = fixture("platform", |shop| Ok(shop.root.listed.platform));

pub(in crate::ur) const PEER: Fixture = fixture("peer", |shop| {
    if shop.knows("USM_P2P_SUPPORT_EXP") {
        shop.require("USM_P2P_SUPPORT_EXP")?;
    }
    let own = &shop.root.listed;
    let mut others = shop.runtime.roots.iter().map(|root| &root.listed);
    let peer = others.find(|other| other.platform == own.platform && other.device != own.device);
    peer.map(|peer| peer.device).ok_or_else(|| lacking("the platform has no second device"))
});

pub(in crate::ur) const CONTEXT: Fixture = fixture("context", |shop| Ok(shop.maker.context()?))
    .counted("urContextRetain", "urContextRelease");

/// Profiling where the device has it, so that the queue's flags are not 0.
pub(super) fn queue_flags(shop: &Shop<'_>) -> Result<u32, Missing> {
    Ok(shop.maker.flags("QUEUE_PROPERTIES")? & QUEUE_FLAG_PROFILING_ENABLE)
}

pub(super) const QUEUE: Fixture = fixture("command_queue", |shop| {
    Ok(shop.maker.queue(shop.get(&CONTEXT)?, queue_flags(shop)?)?)
})
.counted("urQueueRetain", "urQueueRelease");

/// A device may have room for one queue alone. Its default one can be asked for again and again.
pub(in crate::ur) const DEVICE_QUEUE_FLAGS: u32 =
    QUEUE_FLAG_ON_DEVICE | QUEUE_FLAG_ON_DEVICE_DEFAULT | QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE;

pub(super) const DEVICE_QUEUE: Fixture = fixture("device_queue", |shop| {
    shop.require("QUEUE_ON_DEVICE_PROPERTIES")?;
    Ok(shop.maker.queue(shop.get(&CONTEXT)?, DEVICE_QUEUE_FLAGS)?)
});

pub(in crate::ur) const BUFFER: Fixture =
    fixture("buffer", |shop| Ok(shop.maker.buffer(shop.get(&CONTEXT)?, SMALL)?))
        .counted("urMemRetain", "urMemRelease");

const EVENT: Fixture =
    fixture("event", |shop| Ok(shop.maker.write(shop.get(&QUEUE)?, shop.get(&BUFFER)?)?))
        .counted("urEventRetain", "urEventRelease");

const PROFILING: Fixture = fixture("profiling", |shop| match queue_flags(shop)? {
    0 => Err(lacking("the device's QUEUE_PROPERTIES lack PROFILING_ENABLE")),
    _ => shop.get(&EVENT),
});

const IMAGE: Fixture = fixture("image_object", |shop| {
    shop.require("IMAGE_SUPPORT")?;
    let context = shop.get(&CONTEXT)?;
    Ok(shop.maker.image(context, MEM_FLAG_READ_WRITE, IMAGE_CHANNEL_ORDER_RGBA, IMAGE_SIZE)?)
});

const SAMPLER: Fixture = fixture("sampler", |shop| {
    shop.require("IMAGE_SUPPORT")?;
    Ok(shop.maker.sampler(shop.get(&CONTEXT)?)?)
})
.counted("urSamplerRetain", "urSamplerRelease");

/// The kind of USM that is allocated where any will do.
pub(in crate::ur) fn usm_kind(shop: &Shop<'_>) -> Result<Usm, Missing> {
    for kind in [Usm::Device, Usm::Shared, Usm::Host] {
        if shop.maker.has_usm(kind)? {
            return Ok(kind);
        }
    }
    Err(lacking("the device says that it has no USM"))
}

const USM_ALLOC: Fixture = fixture("usm_alloc", |shop| {
    let (kind, context) = (usm_kind(shop)?, shop.get(&CONTEXT)?);
    // The first allocation starts where its allocator's slab does, which would hide an adapter
    // that describes the slab instead.
    shop.maker.usm(context, kind, Handle::NULL)?;
    Ok(shop.maker.usm(context, kind, Handle::NULL)?)
});

pub(super) const POOLED_ALLOC: Fixture = fixture("pooled_alloc", |shop| {
    let (kind, pool) = (usm_kind(shop)?, shop.get(&USM_POOL)?);
    Ok(shop.maker.usm(shop.get(&CONTEXT)?, kind, pool)?)
});

pub(super) const USM_POOL: Fixture = fixture("usm_pool", |shop| {
    if shop.knows("USM_POOL_SUPPORT") {
        shop.require("USM_POOL_SUPPORT")?;
        return Ok(shop.maker.pool(shop.get(&CONTEXT)?)?);
    }
    // Before 2025.1 a refusal was the only way to say so. UNINITIALIZED is the loader's, for an
    // adapter without the function.
    usm_kind(shop)?;
    shop.maker.pool(shop.get(&CONTEXT)?).map_err(|fault| match fault {
        Fault::Returned(_, ResultCode::UNSUPPORTED_FEATURE | ResultCode::UNINITIALIZED) => {
            lacking(&fault.to_string())
        }
        _ => fault.into(),
    })
})
.counted("urUSMPoolRetain", "urUSMPoolRelease");

pub(super) const ASYNC_POOL: Fixture = fixture("async_pool", |shop| {
    shop.require("ASYNC_USM_ALLOCATIONS_SUPPORT_EXP")?;
    Ok(shop.maker.async_pool(shop.get(&CONTEXT)?)?)
});

const PHYSICAL_MEMORY: Fixture = fixture("physical_memory", |shop| {
    shop.require("VIRTUAL_MEMORY_SUPPORT")?;
    Ok(shop.maker.physical_memory(shop.get(&CONTEXT)?, shop.page()?)?)
})
.counted("urPhysicalMemRetain", "urPhysicalMemRelease");

const VIRTUAL_MEMORY: Fixture = fixture("virtual_memory", |shop| {
    let physical = shop.get(&PHYSICAL_MEMORY)?;
    Ok(shop.maker.mapping(shop.get(&CONTEXT)?, physical, shop.page()?)?)
});

/// Succeeds if the device says that it builds SPIR-V.
pub(in crate::ur) fn require_spirv(shop: &Shop<'_>) -> Result<(), Missing> {
    let versions = shop.maker.session.text(shop.maker.device, "IL_VERSION")?.unwrap_or_default();
    if !versions.contains("SPIR-V") {
        return Err(lacking("the device's IL_VERSION names no SPIR-V"));
    }
    shop.require("COMPILER_AVAILABLE").map(drop)
}

/// A harmless option of the native API's compiler. UR itself defines none.
pub(super) fn build_options(shop: &Shop<'_>) -> &'static CStr {
    match shop.root.listed.backend.as_str() {
        "ur_opencl" => c"-cl-mad-enable",
        "ur_level_zero" | "ur_level_zero_v2" => c"-ze-opt-level=2",
        _ => c"",
    }
}

pub(super) const UNBUILT_PROGRAM: Fixture = fixture("unbuilt_program", |shop| {
    require_spirv(shop)?;
    Ok(shop.maker.program(shop.get(&CONTEXT)?, &shop.module()?.1)?)
});

pub(in crate::ur) const PROGRAM: Fixture = fixture("program", |shop| {
    require_spirv(shop)?;
    let context = shop.get(&CONTEXT)?;
    let program = shop.maker.program(context, &shop.module()?.1)?;
    shop.maker.build(context, program, build_options(shop))?;
    Ok(program)
})
.counted("urProgramRetain", "urProgramRelease");

/// The memory that `PROGRAM_INFO_BINARIES` is told to write to.
pub(super) const BINARY: Fixture = fixture("binary", |shop| {
    let query = "PROGRAM_INFO_BINARY_SIZES";
    let size = shop.maker.session.number(shop.get(&PROGRAM)?, query)?.unwrap_or(0);
    if size > LARGEST_BINARY {
        let error = CallError::new("urProgramGetInfo", "ABSURD_SIZE");
        return Err(Missing::Blocked { query: query.into(), error });
    }
    // The size may be understated. Untouched, the rest takes no memory.
    let mut room = vec![0_u8; size.max(BINARY_ROOM) as usize];
    let address = Handle(room.as_mut_ptr() as usize);
    shop.maker.defer(move |_| {
        drop(room);
        Ok(())
    });
    Ok(address)
});

const KERNEL: Fixture =
    fixture("kernel", |shop| Ok(shop.maker.kernel(shop.get(&PROGRAM)?, spirv::SHAPED)?))
        .counted("urKernelRetain", "urKernelRelease");

const COMMAND_BUFFER: Fixture = fixture("command_buffer", |shop| {
    shop.require("COMMAND_BUFFER_SUPPORT_EXP")?;
    Ok(shop.maker.command_buffer(shop.get(&CONTEXT)?, false)?)
})
.counted("urCommandBufferRetainExp", "urCommandBufferReleaseExp");

#[cfg(test)]
mod tests {
    use super::*;
    use ur_conform_expectations::family::OBJECTS;

    #[test]
    fn each_family_of_objects_has_a_fixture() {
        let fixtures: Vec<_> = FAMILIES.iter().map(|fixture| fixture.name).collect();
        assert_eq!(fixtures, OBJECTS.iter().map(|object| object.family).collect::<Vec<_>>());
    }
}
