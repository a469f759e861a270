//! Programs and kernels.

use super::ObjectScope;
use crate::FailedCall;
use crate::log::{self, Argument, Call, Expectation, OUT, Step};
use crate::ur::kernels::{Code, Format, Shaped};
use crate::{Handle, Missing, call, fields};
use ur_conform_expectations::constants::PROGRAM_METADATA_TYPE_BYTE_ARRAY;
use ur_conform_expectations::queries::{PROGRAM_INFO_BINARIES, PROGRAM_INFO_BINARY_SIZES};

/// The room for a program's binary, whatever smaller size it is said to have.
pub(in crate::ur) const BINARY_ROOM: u64 = 16 << 20;
/// No binary of the suite's kernels is larger.
pub(in crate::ur) const LARGEST_BINARY: u64 = 1 << 30;

impl ObjectScope<'_> {
    /// A program of `code` that is not built yet.
    pub fn program(&self, context: Handle, code: &Code) -> Result<Handle, FailedCall> {
        self.program_for([context, self.device], code)
    }

    /// The same, for any device of the context.
    pub(in crate::ur) fn program_for(
        &self,
        site: [Handle; 2],
        code: &Code,
    ) -> Result<Handle, FailedCall> {
        let call =
            self.program_call_for(site, code.format(), code.bytes().into(), code.bytes().len());
        if code.format() == Format::HostFunctions {
            log::record(|| Step::Unreproducible("its kernels are functions of the suite".into()));
        }
        let properties = (code.format() != Format::Il).then(|| metadata(code));
        self.create(call.with(fields!(pProperties = properties)))
    }

    /// The call that makes a program for the device of the `size` bytes at `code`.
    pub fn program_call(
        &self,
        context: Handle,
        format: Format,
        code: Argument,
        size: usize,
    ) -> Call {
        self.program_call_for([context, self.device], format, code, size)
    }

    fn program_call_for(
        &self,
        [context, device]: [Handle; 2],
        format: Format,
        code: Argument,
        size: usize,
    ) -> Call {
        let call = match format {
            Format::Il => call!(urProgramCreateWithIL { pIL: code, length: size }),
            _ => self.session.library.either(
                call!(urProgramCreateWithBinary { hDevice: device, size, pBinary: code.clone() }),
                call!(urProgramCreateWithBinary {
                    numDevices: 1,
                    phDevices: [device],
                    pLengths: [size],
                    ppBinaries: [code]
                }),
            ),
        };
        call.with(fields!(hContext = context, phProgram = OUT))
    }

    /// Builds `program`.
    pub fn build(&self, context: Handle, program: Handle, options: &str) -> Result<(), FailedCall> {
        self.checked(call!(urProgramBuild {
            hContext: context,
            hProgram: program,
            pOptions: options
        }))
        .map(drop)
    }

    /// Compiles `object`, and gives the call that links it.
    pub fn compile(&self, context: Handle, object: Handle) -> Result<Call, FailedCall> {
        self.checked(call!(urProgramCompile { hContext: context, hProgram: object }))?;
        Ok(call!(urProgramLink {
            hContext: context,
            count: 1,
            phPrograms: [object],
            phProgram: OUT
        }))
    }

    /// Host memory that holds the binary of `original`, and its size.
    ///
    /// # Safety
    ///
    /// `original` is built for one device.
    pub unsafe fn binary_of(&self, original: Handle) -> Result<(Handle, usize), Missing> {
        let size = self.session.number(original, PROGRAM_INFO_BINARY_SIZES)?.unwrap_or(0);
        let is_sound = (1..=LARGEST_BINARY).contains(&size);
        log::record(|| Step::Expect(Expectation::Output([1, LARGEST_BINARY]), is_sound));
        if !is_sound {
            return Err(FailedCall::new("urProgramGetInfo", size).into());
        }
        let binary = self.host(size.max(BINARY_ROOM) as usize);
        let query = self.session.table.find(&PROGRAM_INFO_BINARIES).map(|query| query.number);
        self.checked(call!(urProgramGetInfo {
            hProgram: original,
            propName: query,
            propSize: size_of::<usize>(),
            pPropValue: [binary]
        }))?;
        Ok((binary, size as usize))
    }

    /// The kernel `name` of a built `program`.
    pub fn kernel(&self, program: Handle, name: &str) -> Result<Handle, FailedCall> {
        self.create(call!(urKernelCreate { hProgram: program, pKernelName: name, phKernel: OUT }))
    }
}

/// Tells an adapter what a binary has no place for, in the way that SYCL does: the work-group that
/// a kernel requires, and the symbol of a variable.
fn metadata(code: &Code) -> Argument {
    let entry = |name: &str, bytes: &[u8]| {
        let data = [&(8 * bytes.len() as u64).to_ne_bytes(), bytes].concat();
        fields!(
            pName = name,
            r#type = PROGRAM_METADATA_TYPE_BYTE_ARRAY,
            size = data.len(),
            value = fields!(pData = &data[..])
        )
    };
    let required = |(kernel, sides): (&str, [u32; 3])| {
        entry(&format!("{kernel}@reqd_work_group_size"), sides.map(u32::to_ne_bytes).as_flattened())
    };
    let mut entries = Vec::from_iter(Shaped::requirements(code).map(required));
    if code.kernels().is_none_or(|kernels| kernels.contains(&"increment_counters")) {
        entries.push(entry("counters@global_id_mapping", b"counters"));
    }
    (!entries.is_empty()).then(|| fields!(count = entries.len(), pMetadatas = entries)).into()
}
