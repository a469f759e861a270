//! Programs and kernels.

use super::ObjectScope;
use crate::log::{self, Argument, Call, OUT, Step};
use crate::ur::api::Fault;
use crate::ur::kernels::{Code, Format, Shaped};
use crate::{Handle, call, record};
use ur_conform_expectations::constants::PROGRAM_METADATA_TYPE_BYTE_ARRAY;

impl ObjectScope<'_> {
    /// A program of `code` that is not built yet.
    pub fn program(&self, context: Handle, code: &Code) -> Result<Handle, Fault> {
        let call = match code.format() {
            Format::Il => {
                call!(urProgramCreateWithIL { pIL: code.bytes(), length: code.bytes().len() })
            }
            Format::Binary | Format::HostFunctions => {
                self.binary_call(code.bytes()).with("pProperties", metadata(code))
            }
        };
        if code.format() == Format::HostFunctions {
            log::record(|| Step::Unreproducible("its kernels are functions of the suite".into()));
        }
        self.create(call.with("hContext", context).with("phProgram", OUT), "urProgramRelease")
    }

    /// The call that makes a program of `binary` for the device, less the context and the output.
    pub fn binary_call(&self, binary: &[u8]) -> Call {
        match self.session.library.has_parameter("urProgramCreateWithBinary", "hDevice") {
            true => call!(urProgramCreateWithBinary {
                hDevice: self.device,
                size: binary.len(),
                pBinary: binary
            }),
            false => call!(urProgramCreateWithBinary {
                numDevices: 1,
                phDevices: [self.device],
                pLengths: [binary.len()],
                ppBinaries: [binary]
            }),
        }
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

/// Tells an adapter which work-group a kernel of a binary requires, in the way that SYCL does.
fn metadata(code: &Code) -> Argument {
    let entry = |(kernel, sides): (&str, [u32; 3])| {
        let bits = 8 * size_of_val(&sides) as u64;
        let data = [&bits.to_ne_bytes(), sides.map(u32::to_ne_bytes).as_flattened()].concat();
        record! {
            pName: format!("{kernel}@reqd_work_group_size").as_str(),
            r#type: PROGRAM_METADATA_TYPE_BYTE_ARRAY,
            size: data.len(),
            value: record! { pData: &data[..] }
        }
    };
    let entries = Vec::from_iter(Shaped::requirements(code).map(entry));
    (!entries.is_empty()).then(|| record! { count: entries.len(), pMetadatas: entries }).into()
}
