//! Programs and kernels, from the suite's SPIR-V.

use super::ObjectScope;
use crate::log::OUT;
use crate::ur::api::Fault;
use crate::ur::spirv::Shape;
use crate::{Handle, Missing, call};

/// A different size in each dimension, so that a swap shows.
const WORK_GROUP: [u32; 3] = [8, 4, 2];

impl ObjectScope<'_> {
    /// What the kernel can require of this device.
    pub(in crate::ur) fn shape(&self) -> Result<Shape, Missing> {
        let sides = self.session.numbers(self.device, "MAX_WORK_ITEM_SIZES")?;
        let roomy = self.says("MAX_WORK_GROUP_SIZE")?
            >= Some(WORK_GROUP.iter().product::<u32>().into())
            && sides.iter().zip(WORK_GROUP).all(|(most, side)| *most >= side.into());
        let sizes = self.session.numbers(self.device, "SUB_GROUP_SIZES_INTEL")?;
        // Compilers prefer wide sub-groups, so the narrowest shows whether the request was heard.
        let usable =
            sizes.into_iter().filter(|size| size.is_power_of_two() && (2..=64).contains(size));
        // A required sub-group size came with SPIR-V 1.1.
        let versions = self.session.text(self.device, "IL_VERSION")?.unwrap_or_default();
        let is_recent = versions.split("SPIR-V_").skip(1).any(|rest| !rest.starts_with("1.0"));
        Ok(Shape {
            work_group: if roomy { WORK_GROUP } else { [1; 3] },
            sub_group: usable.min().filter(|_| roomy && is_recent).map(|size| size as u32),
            address_bits: self.says("ADDRESS_BITS")?.unwrap_or(64) as u32,
        })
    }

    /// A program of the SPIR-V `module` that is not built yet.
    pub fn program(&self, context: Handle, module: &[u8]) -> Result<Handle, Fault> {
        let call = call!(urProgramCreateWithIL {
            hContext: context,
            pIL: module,
            length: module.len(),
            phProgram: OUT
        });
        self.create(call, "urProgramRelease")
    }

    /// Builds `program`.
    pub fn build(&self, context: Handle, program: Handle, options: &str) -> Result<(), Fault> {
        self.checked(call!(urProgramBuild {
            hContext: context,
            hProgram: program,
            pOptions: options
        }))
        .map(drop)
    }

    /// The kernel `name` of a built `program`.
    pub fn kernel(&self, program: Handle, name: &str) -> Result<Handle, Fault> {
        self.create(
            call!(urKernelCreate { hProgram: program, pKernelName: name, phKernel: OUT }),
            "urKernelRelease",
        )
    }
}
