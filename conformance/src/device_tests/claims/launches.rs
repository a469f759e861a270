//! The properties that a launch can be given, as each release takes them.

use super::{DeviceTest, Stop, Trial, kernel_claim};
use crate::device_tests::kernels::{KERNEL, UNTOUCHED};
use ur_conform_adapters::log::{Call, Data, Struct};
use ur_conform_adapters::ur::{Arg, Range};
use ur_conform_adapters::{Handle, fields};
use ur_conform_expectations::constants::*;

pub(super) const CAPABILITIES: &str = "KERNEL_LAUNCH_CAPABILITIES";
/// The bytes that a launch's output has room for: a word for each group of a cluster.
pub(super) const OUTPUT: usize = 32;
const CLUSTER: [usize; 3] = [2; 3];

pub(super) const TESTS: &[DeviceTest] = &[kernel_claim(
    "listed_launch_properties_work",
    "a launch with each property in KERNEL_LAUNCH_CAPABILITIES gives the right result",
    &[CAPABILITIES],
    |trial| {
        let listed = trial.require(CAPABILITIES)? as u32;
        PROPERTIES.iter().filter(|property| listed & property.flag != 0).try_for_each(|property| {
            property
                .works(trial)
                .map_err(|stop| stop.trying(format!("the property was {}", property.name)))
        })
    },
)];

pub(super) struct Property {
    pub name: &'static str,
    pub flag: u32,
    /// A driver may ignore a hint, whatever it lists.
    pub is_hint: bool,
    /// The work-groups of its launch. Even the least device runs one at a time.
    groups: [usize; 3],
    /// As UR 2025.3 takes it, and as later releases do.
    forms: fn() -> [Struct; 2],
}

pub(super) const PROPERTIES: [Property; 4] = [
    Property {
        name: "COOPERATIVE",
        flag: KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE,
        is_hint: false,
        groups: [1; 3],
        forms: || {
            [
                fields! { id: KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE, value: fields! { cooperative: 1 } },
                fields! { flags: KERNEL_LAUNCH_FLAG_COOPERATIVE },
            ]
        },
    },
    Property {
        name: "CLUSTER_DIMENSION",
        flag: KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION,
        is_hint: false,
        groups: CLUSTER,
        forms: || {
            [
                fields! { id: KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION, value: fields! { clusterDim: CLUSTER } },
                fields! { pNext: fields!(ur_kernel_launch_cluster_property_t { clusterDim: CLUSTER }) },
            ]
        },
    },
    Property {
        name: "WORK_GROUP_MEMORY",
        flag: KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY,
        is_hint: false,
        groups: [1; 3],
        forms: || {
            [
                fields! { id: KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY, value: fields! { workgroup_mem_size: 256 } },
                fields! { pNext: fields!(ur_kernel_launch_workgroup_property_t { workgroup_mem_size: 256 }) },
            ]
        },
    },
    Property {
        name: "OPPORTUNISTIC_QUEUE_SERIALIZE",
        flag: KERNEL_LAUNCH_PROPERTIES_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE,
        is_hint: true,
        groups: [1; 3],
        forms: || {
            let id = KERNEL_LAUNCH_PROPERTY_ID_OPPORTUNISTIC_QUEUE_SERIALIZE;
            [
                fields! { id, value: fields! { opportunistic_queue_serialize: 1 } },
                fields! { flags: KERNEL_LAUNCH_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE },
            ]
        },
    },
];

impl Property {
    /// A launch with it that lacks only its queue, and the buffer in which its items count from 1.
    pub fn launch(&self, trial: &Trial<'_>) -> Result<(Call, Handle), Stop> {
        let (kernel, out) =
            (trial.kernel_named("count_up")?, trial.buffer_with(&Data::filled(UNTOUCHED, OUTPUT))?);
        let args = [Arg::Buffer(out), (OUTPUT as u32 / 4).into(), 1_u32.into(), 1_u32.into()];
        let launch = trial.launch_call(kernel, Range::groups(self.groups, [1; 3]), &args)?;
        let ([old, new], count) = ((self.forms)(), "numPropsInLaunchPropList");
        Ok(match trial.session.library.has_parameter(&launch.function, count) {
            true => (launch.with(count, 1).with("launchPropList", old), out),
            false => (launch.with("launchPropList", new), out),
        })
    }

    fn works(&self, trial: &Trial<'_>) -> Result<(), Stop> {
        let ((launch, out), size) =
            (self.launch(trial)?, 4 * self.groups.iter().product::<usize>());
        // SAFETY: the kernel is told the size of its output.
        unsafe { trial.complete(trial.shared_queue()?, launch) }?;
        trial.expect_memory(
            KERNEL,
            trial.read_back(out, 0, size)?,
            &Data::Counting { first: 1, step: 1, size },
        )
    }
}
