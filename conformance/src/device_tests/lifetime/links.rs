//! Programs that are made of several modules, for several devices, or with metadata.

use super::programs::binary_of_smallest;
use crate::device_tests::toolkit::*;

/// A kernel that adds 1 to a word, by calling a function that its module lacks.
const IMPORTER: &str = "unresolved";
/// A kernel that does the same, in the module that has that function.
const EXPORTER: &str = "resolving";

pub(super) fn tests() -> Vec<DeviceTest> {
    let test = |name, statement| test(name, statement).uses_kernels().checks_data();
    vec![
        test(
            "programs_link_together",
            "a link of several programs has the kernels of each, which call each other's functions",
        )
        .requires(LINKER_AVAILABLE)
        .depends_on("linked_program_runs")
        .run(statically),
        test(
            "programs_link_dynamically",
            "on a device with DYNAMIC_LINK_SUPPORT_EXP, a built program calls another's function",
        )
        .requires(DYNAMIC_LINK_SUPPORT_EXP)
        .run(dynamically),
        test(
            "program_builds_for_listed_devices",
            "with MULTI_DEVICE_COMPILE_SUPPORT_EXP, a program runs on each device that it was \
             built, or compiled and linked for",
        )
        .requires(MULTI_DEVICE_COMPILE_SUPPORT_EXP)
        .reads(&[LINKER_AVAILABLE])
        .uses_peer()
        .run(for_listed_devices),
        test(
            "program_takes_unknown_metadata",
            "a program runs whatever metadata of each type it has that its adapter does not know",
        )
        .run(with_metadata),
    ]
}

/// A program that has `kernel`, and is not built yet.
fn module(trial: &Trial, kernel: &str) -> Result<Handle> {
    match trial.fixtures.code(kernel)? {
        code if code.kernels().is_none() => untried("the file of --kernels is one module"),
        code => Ok(trial.program(trial.shared_context()?, &code)?),
    }
}

fn statically(trial: &Trial) -> Result {
    let context = trial.shared_context()?;
    let names = match trial.fixtures.code(SMALLEST)?.format() {
        Format::HostFunctions => return unsupported("the adapter builds nothing"),
        Format::Il => &[IMPORTER, SMALLEST, EXPORTER][..],
        // CUDA's adapter loads each module as it compiles it, so none may have an import.
        Format::Binary => &[SMALLEST, EXPORTER],
    };
    let objects = names.iter().map(|name| module(trial, name)).collect::<Result<Vec<_>>>()?;
    for object in &objects[1..] {
        trial.compile(context, *object)?;
    }
    let link = trial.compile(context, objects[0])?;
    // SAFETY: the list is of so many programs, which are compiled.
    let program =
        unsafe { trial.make(link.with(fields!(count = objects.len(), phPrograms = objects))) }?;
    trial.each(names, |name| {
        (trial.kernel(program, name).map_err(Stop::from))
            .and_then(|kernel| trial.expect_to_run("urProgramLink", kernel))
            .trying(format!("the kernel was {name}, of the linked {}", names.join(", ")))
    })
}

fn dynamically(trial: &Trial) -> Result {
    let programs = [module(trial, IMPORTER)?, module(trial, EXPORTER)?];
    // Intel's compiler keeps a function that is no kernel only if it is told to.
    let is_intel = trial.fixtures.root.listed.backend.starts_with("ur_level_zero");
    let build = call!(urProgramBuildExp {
        pOptions: is_intel.then_some("-library-compilation"),
        numDevices: 1,
        phDevices: [trial.device()],
        flags: EXP_PROGRAM_FLAG_ALLOW_UNRESOLVED_SYMBOLS
    });
    let link = call!(urProgramDynamicLinkExp {
        hContext: trial.shared_context()?,
        count: programs.len(),
        phPrograms: programs
    });
    // SAFETY: the programs are of the device's context, and each list is of its stated length.
    let function = unsafe {
        for program in programs {
            trial.call(build.clone().with(fields!(hProgram = program)))?;
        }
        trial.call(link)?.function
    };
    trial.expect_to_run(&function, trial.kernel(programs[0], IMPORTER)?)
}

fn for_listed_devices(trial: &Trial) -> Result {
    let code = trial.fixtures.code(SMALLEST)?;
    // Any other code is made into a program for one device.
    let peers = trial.with_peer().ok().filter(|_| code.format() == Format::Il);
    let all_have = |devices: &[Handle], claim: QueryName| {
        devices.iter().all(|device| trial.nested(*device).require(claim).is_ok())
    };
    let peers = peers.filter(|peers| all_have(peers, MULTI_DEVICE_COMPILE_SUPPORT_EXP));
    let devices = peers.unwrap_or(vec![trial.device()]);
    let ways = [false].into_iter().chain(all_have(&devices, LINKER_AVAILABLE).then_some(true));
    let context = trial.context(&devices)?;
    let listed = fields!(numDevices = devices.len(), phDevices = devices.clone());
    trial.each(ways, |is_linked| {
        let mut program = trial.program(context, &code)?;
        let first = match is_linked {
            true => call!(urProgramCompileExp { hProgram: program }),
            false => call!(urProgramBuildExp { hProgram: program }),
        };
        let link = call!(urProgramLinkExp {
            hContext: context,
            count: 1,
            phPrograms: [program],
            phProgram: OUT
        });
        // SAFETY: the devices are of the program's context, and each list is of its stated length.
        unsafe {
            trial.call(first.with(listed.clone()))?;
            if is_linked {
                program = trial.make(link.with(listed.clone()))?;
            }
        }
        let (function, kernel) = (trial.latest_function(), trial.kernel(program, SMALLEST)?);
        trial.each(&devices, |device| {
            trial.scoped_on(*device, |there| there.expect_to_run_in(context, &function, kernel))
        })
    })
}

fn with_metadata(trial: &Trial) -> Result {
    let (context, code) = (trial.shared_context()?, trial.fixtures.code(SMALLEST)?);
    let entry = |ty: u32, size: usize, value: Struct| {
        fields!(pName = &*format!("{SMALLEST}@unknown_{ty}"), r#type = ty, size, value)
    };
    let entries = [
        entry(PROGRAM_METADATA_TYPE_UINT32, 0, fields!(data32 = 7)),
        entry(PROGRAM_METADATA_TYPE_UINT64, 0, fields!(data64 = 7_u64 << 32)),
        entry(PROGRAM_METADATA_TYPE_BYTE_ARRAY, 3, fields!(pData = &[7_u8; 3][..])),
        entry(PROGRAM_METADATA_TYPE_STRING, 5, fields!(pString = "text")),
    ];
    let properties = fields!(pProperties = fields!(count = entries.len(), pMetadatas = entries));
    let runs = |format, bytes, size| {
        let create = trial.program_call(context, format, bytes, size).with(properties.clone());
        // SAFETY: the code is of this size, and the list is of its stated length. UR does not
        // say what becomes of a name that the adapter does not know.
        let program = unsafe { trial.make(create.clone()) }.doubtful()?;
        // SAFETY: the options may be left out.
        unsafe { trial.call(call!(urProgramBuild { hContext: context, hProgram: program })) }?;
        trial.expect_to_run(&create.function, trial.kernel(program, SMALLEST)?)
    };
    if code.format() == Format::HostFunctions {
        unreproducible("its kernels are functions of the suite");
    }
    runs(code.format(), code.bytes().into(), code.bytes().len())?;
    if code.format() != Format::Il {
        return Ok(());
    }
    let (binary, size) = binary_of_smallest(trial)?;
    runs(Format::Binary, binary.into(), size)
}
