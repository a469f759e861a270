//! What a compiler's runtime asks before it builds: the version of the API, which binary to take,
//! and the backend's word for an option.

use crate::device_tests::toolkit::*;
use ur_conform_expectations::Kind;

const IL: &str = "spir64";
/// The values of `UR_DEVICE_BINARY_TARGET_*`.
const TARGETS: [&str; 9] = [
    "<unknown>",
    "spir",
    IL,
    "spir64_x86_64",
    "spir64_gen",
    "spir64_fpga",
    "nvptx64",
    "amdgcn",
    "native_cpu",
];
const NO_TARGET: &str = "no_such_target";
/// The options that SYCL asks a platform to translate.
const OPTIONS: [&str; 8] = [
    "",
    "-O0",
    "-O1",
    "-O2",
    "-O3",
    "-foffload-fp32-prec-div",
    "-foffload-fp32-prec-sqrt",
    "-ftarget-compile-fast",
];

pub(super) fn tests() -> Vec<DeviceTest> {
    vec![
        test("api_version_is_known", "a platform's version of the API is one of the header's")
            .run(api_version),
        test(
            "suitable_binary_is_selected",
            "a device selects a binary that it can run wherever that stands in the list, and no \
             other",
        )
        .reads(&[ADDRESS_BITS])
        .run(selects_a_binary),
        test(
            "backend_options_build",
            "a program builds and runs with the backend's option for each of a frontend's",
        )
        .reads(&[SINGLE_FP_CONFIG])
        .uses_kernels()
        .checks_data()
        .run(options_build),
        test("unknown_frontend_option_is_refused", "a backend has no option for a made-up one")
            .run(|trial| {
                let (option, when) = ("-fno-such-option", "the frontend option is not valid");
                let asked = trial.backend_option(option);
                trial.expect_refusal(asked, &[ResultCode::INVALID_VALUE], when)
            }),
    ]
}

fn api_version(trial: &Trial) -> Result {
    let ty = trial.session.table.ty("ur_api_version_t");
    let Some(Kind::Enum(known)) = ty.as_ref().map(|ty| &*ty.kind) else {
        return unsupported("the header has no versions");
    };
    let known = || known.iter().map(|version| u64::from(version.value));
    let [oldest, newest] = [known().min(), known().max()].map(Option::unwrap_or_default);
    let platform = trial.fixtures.root.listed.platform;
    let get = call!(urPlatformGetApiVersion { hPlatform: platform, pVersion: OUT });
    // SAFETY: the platform is live.
    let version = unsafe { trial.call(get.clone()) }?.number(0);
    trial.expect_output(&get.function, version, oldest..=newest)?;
    trial
        .expect_output(&get.function, version, newest..=newest)
        .doubtful()
        .trying("the platform's version is older than its loader's")
}

fn selects_a_binary(trial: &Trial) -> Result {
    const FUNCTION: &str = "urDeviceSelectBinary";
    let select = |targets: &[&str]| {
        let list = Vec::from_iter(targets.iter().map(|it| fields!(pDeviceTargetSpec = *it)));
        let select = call!(urDeviceSelectBinary {
            hDevice: trial.device(),
            NumBinaries: list.len(),
            pBinaries: list,
            pSelectedBinary: Argument::Output(1, 0xff)
        });
        // SAFETY: the list is of that length.
        unsafe { trial.call(select) }.map(|outputs| outputs.number(0))
    };
    let expect = |targets: &[&str], at: usize| {
        (select(targets).map_err(Stop::from))
            .and_then(|chosen| trial.expect_output(FUNCTION, chosen, at as u64..=at as u64))
            .trying(format!("the targets were {}", targets.join(", ")))
    };
    let none = [ResultCode::INVALID_BINARY];
    trial.expect_refusal(select(&[NO_TARGET]), &none, "no binary is suitable")?;
    let (mut suitable, mut others) = (Vec::new(), vec![NO_TARGET]);
    let own = target_of_kernels(trial)?;
    for target in TARGETS {
        match select(&[target]) {
            Ok(_) => suitable.push(target),
            Err(failure) if own == Some(target) => {
                return Err(failure).trying(format!("the device runs {target}"));
            }
            refused => {
                trial.expect_refusal(refused, &none, "no binary is suitable")?;
                others.push(target);
            }
        }
    }
    trial.expect_refusal(select(&others), &none, "no binary is suitable")?;
    if suitable.is_empty() {
        return untried("the device selects none of the header's targets");
    }
    trial.each(&suitable, |target| {
        [0, others.len() / 2, others.len()]
            .into_iter()
            .try_for_each(|at| expect(&[&others[..at], &[target], &others[at..]].concat(), at))
    })?;
    // Code that was built for the device is more appropriate than IL, which is still to be built.
    let built = suitable.iter().filter(|it| suitable.contains(&IL) && it.starts_with("spir64_"));
    trial.each(built, |built| {
        expect(&[IL, built], 1).and_then(|()| expect(&[built, IL], 0)).doubtful()
    })
}

/// The target of the suite's own kernels on the device.
fn target_of_kernels(trial: &Trial) -> Result<Option<&'static str>> {
    let code = trial.fixtures.code(SMALLEST).ok().filter(|code| code.kernels().is_some());
    Ok(match code.map(|code| code.format()) {
        Some(Format::Il) => (trial.says(ADDRESS_BITS)? == Some(64)).then_some(IL),
        Some(Format::Binary) => Some("nvptx64"),
        Some(Format::HostFunctions) => Some("native_cpu"),
        None => None,
    })
}

/// UR names no frontend option, so a platform may know none of these.
fn options_build(trial: &Trial) -> Result {
    let mut tried = Vec::new();
    // A platform translates an option for all its devices, and OpenCL has one that lacks this refuse it.
    let rounds = trial.flags(SINGLE_FP_CONFIG)?
        & DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT
        != 0;
    let options = OPTIONS.into_iter().filter(|it| rounds || !it.contains("fp32-prec"));
    trial.each(options, |frontend| {
        let option = match trial.backend_option(frontend) {
            Err(failure) if failure.returned(&[ResultCode::INVALID_VALUE]) => return Ok(()),
            option => option?,
        };
        if tried.contains(&option) {
            return Ok(());
        }
        tried.push(option.clone());
        let runs = || {
            let program = trial.fixtures.program_with(SMALLEST, &option)?;
            trial.expect_to_run("urPlatformGetBackendOption", trial.kernel(program, SMALLEST)?)
        };
        runs().trying(format!("'{frontend}' became '{option}'"))
    })?;
    if tried.is_empty() { unsupported("the platform knows none of SYCL's options") } else { Ok(()) }
}
