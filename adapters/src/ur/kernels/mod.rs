//! The suite's kernels, in the form that a device takes. Their source is in `adapters/kernels`.

mod host;

use super::scope::ObjectScope;
use crate::Missing;
use ur_conform_expectations::queries::*;

/// The id of the specialization constant that the kernel `specialized` writes, which is a `uint`.
pub const SPECIALIZATION_ID: u32 = 7;

const MODULES: &[Module] = include!("../../../kernels/generated/modules.rs");
const SPIRV_MAGIC: u32 = 0x0723_0203;

/// Kernels that are built together.
struct Module {
    name: &'static str,
    kernels: &'static [&'static str],
    /// For addresses of 32 and of 64 bits.
    spirv: [&'static [u8]; 2],
    ptx: Option<&'static str>,
}

/// How a program is given to an adapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// SPIR-V, for `urProgramCreateWithIL`.
    Il,
    /// The device's own code, for `urProgramCreateWithBinary`.
    Binary,
    /// A table of functions in this process, for the same call.
    HostFunctions,
}

/// What a program is made from.
#[derive(Clone, Debug)]
pub struct Code {
    format: Format,
    bytes: Vec<u8>,
    /// The name of the module and its kernels, unless it is the vendor's own build of them all.
    module: Option<(&'static str, Vec<&'static str>)>,
}

impl Code {
    /// The code that has `kernel`, for the device of `scope`, whose adapter is `backend`.
    pub(super) fn with(
        kernel: &str,
        scope: &ObjectScope<'_>,
        backend: &str,
    ) -> Result<Self, Missing> {
        let module = module_of(kernel).unwrap_or_else(|| panic!("there is no kernel {kernel}"));
        let (format, bytes, has): (_, _, &dyn Fn(&str) -> bool) =
            match (backend, &scope.session.vendor_kernels) {
                ("ur_native_cpu", _) => {
                    (Format::HostFunctions, host::table(module.kernels), &host::has)
                }
                (_, Some(bytes)) => {
                    let is_il = bytes.starts_with(&SPIRV_MAGIC.to_ne_bytes());
                    let format = if is_il { Format::Il } else { Format::Binary };
                    // CUDA's driver reads PTX as a C string, whatever its size is said to be.
                    let end: &[u8] = if backend == "ur_cuda" && !is_il { &[0] } else { &[] };
                    return Ok(Self { format, bytes: [bytes, end].concat(), module: None });
                }
                ("ur_cuda", _) => {
                    let ptx = module.ptx.unwrap_or_default();
                    // The driver reads it as a C string.
                    (Format::Binary, [ptx.as_bytes(), &[0]].concat(), &move |name| {
                        ptx.contains(&format!(".entry {name}("))
                    })
                }
                _ => (Format::Il, spirv(module, scope)?.into(), &|_| true),
            };
        if !has(kernel) {
            return Err(Missing::Untried(format!("the suite has no {kernel} for {backend}")));
        }
        let kernels = module.kernels.iter().copied().filter(|name| has(name)).collect();
        Ok(Self { format, bytes, module: Some((module.name, kernels)) })
    }

    /// Its form.
    pub fn format(&self) -> Format {
        self.format
    }

    /// What the adapter is given.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The names of its kernels, unless it is the vendor's build.
    pub fn kernels(&self) -> Option<&[&'static str]> {
        self.module.as_ref().map(|(_, kernels)| kernels.as_slice())
    }

    /// Tells it from other code of the same device.
    pub(super) fn name(&self) -> Option<&'static str> {
        self.module.as_ref().map(|(name, _)| *name)
    }
}

/// The numbers that end the names of the kernels `STEM_NUMBER`, in rising order.
pub fn variants(stem: &str) -> Vec<u64> {
    let number = |module: &Module| module.name.strip_prefix(stem)?.strip_prefix('_')?.parse().ok();
    let mut numbers: Vec<u64> = MODULES.iter().filter_map(number).collect();
    numbers.sort_unstable();
    numbers
}

/// The kernels that every device can build, and so a vendor's build must have.
pub fn required() -> impl Iterator<Item = &'static str> {
    const OTHERS: &str = "specialized shaped_1 shaped_64 store_through count_runs fp32_operations \
        group_atomics_32 device_atomics_32 arguments_4 arguments_32 argument_bytes_32 \
        argument_bytes_256 constant_arguments_3";
    let basic = module_of("empty").expect("it is generated").kernels;
    basic.iter().copied().chain(OTHERS.split(' '))
}

/// Whether `kernel` is one of those that are [`required`].
pub fn is_basic(kernel: &str) -> bool {
    required().any(|name| name == kernel)
}

/// A valid SPIR-V module, whatever a device takes.
pub fn smallest_spirv() -> &'static [u8] {
    module_of("specialized").expect("it is generated").spirv[1]
}

/// The module of the fewest kernels that has `kernel`.
fn module_of(kernel: &str) -> Option<&'static Module> {
    let having = MODULES.iter().filter(|module| module.kernels.contains(&kernel));
    having.min_by_key(|module| module.kernels.len())
}

fn spirv(module: &Module, scope: &ObjectScope<'_>) -> Result<&'static [u8], Missing> {
    let listed = scope.session.text(scope.device(), IL_VERSION)?.unwrap_or_default();
    // UR's Level Zero adapters spell the driver's "none" as a version.
    if !listed.contains("SPIR-V") || listed.trim() == "SPIR-V_0.0" {
        let why =
            "the device's IL_VERSION names no SPIR-V; --kernels takes a build that it can run";
        return Err(Missing::Untried(why.into()));
    }
    scope.require(COMPILER_AVAILABLE)?;
    let bytes = module.spirv[usize::from(scope.says(ADDRESS_BITS)? != Some(32))];
    // The second word holds the version, which is 1.0 or 1.1.
    let is_recent = listed.split("SPIR-V_").skip(1).any(|rest| !rest.starts_with("1.0"));
    if bytes[5] > 0 && !is_recent {
        return Err(Missing::Untried(format!("{} needs SPIR-V 1.1", module.name)));
    }
    Ok(bytes)
}

/// The kernel whose properties are known, with what it requires of a launch.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "they are its name and its two requirements")]
pub struct Shaped {
    pub name: String,
    pub work_group: [u32; 3],
    pub sub_group: Option<u32>,
}

impl Shaped {
    /// The number of its arguments.
    pub const ARGUMENTS: u32 = 3;
    /// The local memory that it declares.
    pub const LOCAL_BYTES: u32 = 1024;
    const WORK_GROUP: [u32; 3] = [8, 4, 2];

    /// The variant that requires the most, of those that the device has `code` for.
    pub(super) fn choose(
        scope: &ObjectScope<'_>,
        code: impl Fn(&str) -> Result<Code, Missing>,
    ) -> Result<Self, Missing> {
        let sides = scope.session.numbers(scope.device(), MAX_WORK_ITEM_SIZES)?;
        let roomy = scope.says(MAX_WORK_GROUP_SIZE)? >= Some(64)
            && sides.iter().zip(Self::WORK_GROUP).all(|(most, side)| *most >= side.into());
        if !roomy {
            return Ok(Self { name: "shaped_1".into(), work_group: [1; 3], sub_group: None });
        }
        // Compilers prefer wide sub-groups, so the narrowest shows whether the request was heard.
        let listed = scope.session.numbers(scope.device(), SUB_GROUP_SIZES_INTEL)?;
        let narrowest = variants("shaped_sub_group").into_iter().find(|size| listed.contains(size));
        let name = |size| format!("shaped_sub_group_{size}");
        let size =
            narrowest.filter(|size| code(&name(*size)).is_ok_and(|code| code.name().is_some()));
        let name = size.map_or("shaped_64".into(), name);
        Ok(Self { name, work_group: Self::WORK_GROUP, sub_group: size.map(|size| size as u32) })
    }

    /// The work-group that each variant in `code` requires. A binary has no place for that.
    pub(super) fn requirements(code: &Code) -> impl Iterator<Item = (&'static str, [u32; 3])> {
        let all = [("shaped_1", [1; 3]), ("shaped_64", Self::WORK_GROUP)].into_iter();
        all.filter(|(name, _)| code.kernels().is_none_or(|kernels| kernels.contains(name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_is_taken_from_its_smallest_module() {
        let name = |kernel| module_of(kernel).map(|module| module.name);
        assert_eq!([name("specialized"), name("shaped_64")], [Some("shaped"), Some("shaped_64")]);
        assert_eq!(variants("arguments"), [4, 32, 128, 255]);
    }

    #[test]
    fn each_required_kernel_is_there_for_every_target() {
        for kernel in required() {
            let ptx = module_of(kernel).and_then(|module| module.ptx).unwrap_or_default();
            assert!(ptx.contains(&format!(".entry {kernel}(")), "{kernel}");
        }
    }

    #[test]
    fn each_host_function_stands_for_a_kernel() {
        for (name, _) in host::KERNELS {
            assert!(module_of(name.to_str().unwrap()).is_some(), "{name:?}");
        }
    }
}
