//! Families: the groups in which tests are selected and counted.

/// Tests that belong to no query.
pub const CONTRACT: &str = "contract";
/// Tests of the native API's own calls, beneath a shim.
pub const DRIVER: &str = "driver";
/// Tests that use a feature to see whether it is there.
pub const CLAIMS: &str = "claims";
/// Tests that use a limit to the full, and go one past it.
pub const LIMITS: &str = "limits";
/// Tests that commands move exactly the bytes that they name.
pub const TRANSFERS: &str = "transfers";
/// Tests that commands keep their order, and that events describe them.
pub const ORDERING: &str = "ordering";
/// Long generated programs, which mix all that the model of commands knows.
pub const WORKLOADS: &str = "workloads";
/// Tests of how long objects live, and of what their state allows.
pub const LIFETIME: &str = "lifetime";
/// Tests that each function refuses the bad arguments which its description lists.
pub const ERRORS: &str = "errors";
/// The tests that a vendor has added to a program of their own.
pub const VENDOR: &str = "vendor";
/// The suite's own families that use a device.
pub const USES: [&str; 7] = [CLAIMS, LIMITS, TRANSFERS, ORDERING, WORKLOADS, LIFETIME, ERRORS];

/// The families that `--family device` stands for.
pub const DEVICE: &[&str] = &[
    "identity",
    "compute",
    "vector",
    "float",
    "memory",
    "image",
    "usm",
    "atomic",
    "queue",
    "partition",
    "topology",
    "power",
    "bindless",
    "compiler",
    "graph",
    "interop",
    CONTRACT,
];

/// A kind of object other than the device. Its queries are one family.
#[derive(Debug)]
pub struct Object {
    /// The family, which also names the object.
    pub family: &'static str,
    /// Whether the suite has to make one, which is a test of its own: `create_kernel`.
    pub made: bool,
    /// The objects that it is made from, all of which stand before it in [`OBJECTS`].
    pub needs: &'static [&'static str],
}

const fn found(family: &'static str) -> Object {
    Object { family, made: false, needs: &[] }
}

const fn made(family: &'static str, needs: &'static [&'static str]) -> Object {
    Object { family, made: true, needs }
}

/// Every kind of object, each after those that it needs.
pub const OBJECTS: &[Object] = &[
    found("loader"),
    found("adapter"),
    found("platform"),
    found("peer"),
    made("context", &[]),
    made("command_queue", &["context"]),
    made("buffer", &["context"]),
    made("event", &["context", "command_queue", "buffer"]),
    made("profiling", &["context", "command_queue", "buffer", "event"]),
    made("image_object", &["context"]),
    made("sampler", &["context"]),
    made("usm_alloc", &["context"]),
    made("usm_pool", &["context"]),
    made("physical_memory", &["context"]),
    made("virtual_memory", &["context", "physical_memory"]),
    made("program", &["context"]),
    made("kernel", &["context", "program"]),
    made("command_buffer", &["context"]),
];

impl Object {
    /// The kind of object whose queries are `family`.
    pub fn of(family: &str) -> Option<&'static Self> {
        OBJECTS.iter().find(|object| object.family == family)
    }
}

/// Every family, in the order in which reports show them.
pub fn all() -> impl Iterator<Item = &'static str> {
    let objects = OBJECTS.iter().map(|object| object.family);
    DEVICE.iter().copied().chain([DRIVER]).chain(objects).chain(USES).chain([VENDOR])
}

/// Whether the tests of `family` use a device, and do not only ask it.
pub fn uses_device(family: &str) -> bool {
    USES.contains(&family) || family == VENDOR
}

/// The words that put a device query into a family. The first row with a word of its name wins.
#[rustfmt::skip]
const WORDS: &[(&str, &[&str])] = &[
    ("vector", &["VECTOR"]),
    ("atomic", &["ATOMIC", "ATOMICS", "FENCE"]),
    ("float", &["FP", "FP8", "FP16", "FP64", "BFLOAT16", "FLOAT", "HALF", "DOUBLE", "TF32"]),
    ("graph", &["COMMAND_BUFFER", "GRAPH"]),
    ("interop", &["EXTERNAL", "IPC", "EXPORT", "IMPORT", "INTEROP", "NATIVE_COMMAND", "LUID", "NODE_MASK"]),
    ("bindless", &["BINDLESS", "MIPMAP", "CUBEMAP", "IMAGE_LINEAR", "IMAGE_PITCH", "IMAGE_ARRAY_SUPPORT"]),
    ("image", &["IMAGE", "IMAGES", "IMAGE1D", "IMAGE2D", "IMAGE3D", "SAMPLER", "SAMPLERS", "TEXTURE"]),
    ("usm", &["USM"]),
    ("partition", &["PARTITION", "PARTITIONS", "PARENT", "COMPONENT", "COMPOSITE", "SUB_DEVICES", "TILE", "TILES"]),
    ("compiler", &["COMPILER", "COMPILE", "LINKER", "LINK", "BUILD", "IL", "SPIRV", "SPECIALIZATION", "BUILT_IN", "PROGRAM", "ASSERT", "GLOBAL_VARIABLE", "ESIMD"]),
    ("queue", &["QUEUE", "QUEUES", "EVENT", "EVENTS", "PROFILING", "TIMESTAMP", "ENQUEUE", "WAIT"]),
    ("power", &["POWER", "FAN", "THROTTLE", "TEMPERATURE", "THERMAL", "ENERGY", "VOLTAGE"]),
    ("memory", &["MEM", "MEMORY", "CACHE", "CACHELINE", "BUFFER", "CONSTANT", "ADDRESS_BITS", "ERROR_CORRECTION", "ECC", "ENDIAN", "PIPE", "ALLOC", "BANDWIDTH"]),
    ("topology", &["EU", "EUS", "XE", "SLICE", "SLICES", "SUBSLICES", "HW_THREAD", "CORES", "NUMA"]),
    ("identity", &["TYPE", "ID", "UUID", "NAME", "VENDOR", "VERSION", "PROFILE", "EXTENSIONS", "PLATFORM", "PCI", "AVAILABLE", "REFERENCE_COUNT", "INTEGRATED", "SERIAL", "REVISION", "ARCHITECTURE"]),
];

/// The family of the device query `name`, told by its words so that a new query has one too.
/// What has none of the words is about running kernels: `compute`.
pub fn of_device_query(name: &str) -> &'static str {
    let parts: Vec<&str> = name.split('_').collect();
    let has = |words: &&str| {
        parts.iter().enumerate().any(|(at, part)| {
            words.starts_with(part)
                && words.split('_').enumerate().all(|(n, word)| parts.get(at + n) == Some(&word))
        })
    };
    WORDS.iter().find(|(_, words)| words.iter().any(has)).map_or("compute", |(family, _)| family)
}
