//! The properties that a launch can be given, as each release takes them.

use crate::device_tests::toolkit::*;

/// The words that a launch's output has room for: one for each group of a cluster.
pub(super) const OUTPUT: usize = 8;
const CLUSTER: [usize; 3] = [2; 3];

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test(
            "listed_launch_properties_work",
            "a launch with each property in KERNEL_LAUNCH_CAPABILITIES gives the right result",
        )
        .requires(KERNEL_LAUNCH_CAPABILITIES)
        .needs_kernel_results()
        .run(|trial| {
            let listed = trial.flags(KERNEL_LAUNCH_CAPABILITIES)?;
            trial.each(
                PROPERTIES.iter().filter(|property| listed & property.flag != 0),
                |property| {
                    property.works(trial).trying(format!("the property was {}", property.name))
                },
            )
        }),
    ]
}

pub struct Property {
    pub name: &'static str,
    pub flag: u32,
    /// The work-groups of its launch. Even the least device runs one at a time.
    groups: [usize; 3],
    /// Its id and value in UR 2025.3.
    old: (u32, fn() -> Struct),
    /// The properties of a launch that has it in later releases.
    new: fn() -> Struct,
}

pub const COOPERATIVE: Property = Property {
    name: "COOPERATIVE",
    flag: KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE,
    groups: [1; 3],
    old: (KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE, || fields!(cooperative = 1)),
    new: || fields!(flags = KERNEL_LAUNCH_FLAG_COOPERATIVE),
};

/// The last is a hint, which a driver may ignore whatever it lists.
pub(super) const PROPERTIES: [Property; 4] = [
    COOPERATIVE,
    Property {
        name: "CLUSTER_DIMENSION",
        flag: KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION,
        groups: CLUSTER,
        old: (KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION, || fields!(clusterDim = CLUSTER)),
        new: || {
            fields!(pNext = fields!(ur_kernel_launch_cluster_property_t { clusterDim: CLUSTER }))
        },
    },
    Property {
        name: "WORK_GROUP_MEMORY",
        flag: KERNEL_LAUNCH_PROPERTIES_FLAG_WORK_GROUP_MEMORY,
        groups: [1; 3],
        old: (KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY, || fields!(workgroup_mem_size = 256)),
        new: || {
            fields!(
                pNext = fields!(ur_kernel_launch_workgroup_property_t { workgroup_mem_size: 256 })
            )
        },
    },
    Property {
        name: "OPPORTUNISTIC_QUEUE_SERIALIZE",
        flag: KERNEL_LAUNCH_PROPERTIES_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE,
        groups: [1; 3],
        old: (KERNEL_LAUNCH_PROPERTY_ID_OPPORTUNISTIC_QUEUE_SERIALIZE, || {
            fields!(opportunistic_queue_serialize = 1)
        }),
        new: || fields!(flags = KERNEL_LAUNCH_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE),
    },
];

impl Property {
    /// `launch`, with this property.
    pub fn of(&self, trial: &Trial, launch: Call) -> Call {
        let old = fields!(id = self.old.0, value = self.old.1());
        let old = launch.clone().with(fields!(numPropsInLaunchPropList = 1, launchPropList = old));
        trial.session.library.either(old, launch.with(fields!(launchPropList = (self.new)())))
    }

    /// A launch with it that lacks only its queue, and the buffer in which its items count.
    pub(super) fn launch(&self, trial: &Trial) -> Result<(Call, Handle)> {
        let (kernel, out) = (trial.kernel_named("count_up")?, trial.new_output(4 * OUTPUT)?);
        let args = writing_to(out, &counting_args(OUTPUT));
        Ok((
            self.of(trial, trial.launch_call(kernel, Range::groups(self.groups, [1; 3]), &args)?),
            out,
        ))
    }

    fn works(&self, trial: &Trial) -> Result {
        let ((launch, out), queue) = (self.launch(trial)?, trial.default_queue()?);
        // SAFETY: the kernel is told the size of its output.
        unsafe { trial.complete(queue, launch) }?;
        trial.expect_contents(KERNEL, queue, out, &counting(self.groups.iter().product()))
    }
}
