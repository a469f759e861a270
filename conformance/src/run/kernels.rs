//! The file of `--kernels`. What is wrong with it is its user's trouble, and never the driver's.

use crate::model::{Device, Test};
use crate::text::some_of;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use ur_conform_adapters::ur::kernels;

const LARGEST: u64 = 64 << 20;
const CUT_SHORT: &str = "it is cut short";
const SPIRV_MAGIC: u32 = 0x0723_0203;

/// How some files start that no driver takes.
const MISTAKES: &[(&[u8], &str)] = &[
    (b"\x1f\x8b", "it is compressed with gzip; unpack it"),
    (b"\xfd7zXZ", "it is compressed with xz; unpack it"),
    (b"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it"),
    (b"BZh", "it is compressed with bzip2; unpack it"),
    (b"PK\x03\x04", "it is a zip archive; unpack it"),
    (b"version https://git-lfs", "it is a Git LFS pointer; run `git lfs pull`"),
    (b"\xff\xfe", "it is text in UTF-16, as PowerShell's `>` writes; use the compiler's `-o`"),
    (&SPIRV_MAGIC.swap_bytes().to_ne_bytes(), "it is SPIR-V in another machine's byte order"),
];

/// A user's build of the suite's kernels, in which no flaw could be seen.
#[derive(Debug)]
pub(crate) struct KernelFile {
    pub path: PathBuf,
    typed: String,
    form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Spirv,
    /// PTX or a cubin.
    Nvidia,
    /// A code object.
    Amd,
    Bitcode,
    /// What only the driver can judge.
    Unknown,
}

impl KernelFile {
    pub fn open(typed: &Path, root: &Path) -> Result<Self, String> {
        let (path, typed) = (root.join(typed), typed.display().to_string());
        let bytes = path.metadata().and_then(|status| match status.len() {
            1..=LARGEST if status.is_file() => std::fs::read(&path),
            _ => Err(std::io::Error::other("expected a file of 1 byte to 64 MiB")),
        });
        let form = bytes.map_err(|error| error.to_string()).and_then(|bytes| inspect(&bytes));
        let form = form.map_err(|why| format!("--kernels {typed}: {why}"))?;
        Ok(Self { path, typed, form })
    }

    /// An error if `device` would be given the file, and is not of the kind that it was built for.
    pub fn check_for(&self, device: &Device) -> Result<(), String> {
        let is_of = |vendor, backend| {
            device.backend == backend || device.vendor_id.is_none_or(|id| id == vendor)
        };
        let what = match self.form {
            _ if device.backend == "ur_native_cpu" => return Ok(()),
            Form::Nvidia if !is_of(0x10de, "ur_cuda") => "code for NVIDIA's devices",
            Form::Amd if !is_of(0x1002, "ur_hip") => "code for AMD's devices",
            Form::Bitcode if !matches!(&*device.backend, "ur_offload" | "ur_unknown") => {
                "LLVM bitcode that is not yet translated"
            }
            _ => return Ok(()),
        };
        let (typed, id) = (&self.typed, &device.id);
        Err(format!("--kernels {typed}: it is {what}, and {id} is selected, which cannot run it"))
    }

    /// Names the file in each finding of `test` that a bad build would give on a right driver.
    pub fn share_blame(&self, test: &mut Test) {
        const USERS: [&str; 5] = [
            "urProgramCreateWithIL",
            "urProgramCreateWithBinary",
            "urProgramBuild",
            "urProgramCompile",
            "urKernelCreate",
        ];
        if !test.id.starts_with("ur_") || test.id.starts_with("ur_native_cpu::") {
            return;
        }
        let is_control = test.name() == "kernel_result_comes_back";
        for finding in &mut test.findings {
            let mut calls = [&finding.call].into_iter().chain(finding.calls.last());
            let uses_it = calls.any(|call| USERS.contains(&call.split('(').next().unwrap_or("")));
            if is_control || uses_it && finding.got != "SUCCESS" {
                let doubt = format!("the kernels are your own build, --kernels {}", self.typed);
                let details = [doubt].into_iter().chain(finding.detail.take());
                finding.detail = Some(Vec::from_iter(details).join("\n"));
                finding.clause = Some("Either that file or the driver is at fault".into());
            }
        }
    }
}

/// The form of `bytes`, or what is wrong with them.
fn inspect(bytes: &[u8]) -> Result<Form, String> {
    if let Some((_, mistake)) = MISTAKES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err((*mistake).into());
    }
    let text = String::from_utf8_lossy(bytes);
    if bytes.starts_with(&SPIRV_MAGIC.to_ne_bytes()) {
        let names = entry_points(bytes)?;
        has_required(Form::Spirv, |kernel| names.contains(kernel))
    } else if bytes.starts_with(b"\x7fELF\x02\x01") {
        match elf_form(bytes).ok_or(CUT_SHORT)? {
            Form::Unknown => Ok(Form::Unknown),
            form => has_required(form, |kernel| text.contains(&format!("{kernel}\0"))),
        }
    } else if bytes.starts_with(b"BC\xc0\xde") {
        Ok(Form::Bitcode)
    } else if text.lines().any(|line| line.trim_start().starts_with(".target")) {
        let code = String::from_iter(text.lines().filter_map(|line| line.split("//").next()));
        if code.matches('{').count() > code.matches('}').count() {
            return Err(CUT_SHORT.into());
        }
        has_required(Form::Nvidia, |kernel| text.contains(&format!(".entry {kernel}(")))
    } else if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        Err("it is text, such as source, and neither SPIR-V, PTX nor a binary; build it".into())
    } else {
        Ok(Form::Unknown)
    }
}

fn has_required(form: Form, has: impl Fn(&str) -> bool) -> Result<Form, String> {
    let lacking = Vec::from_iter(kernels::required().filter(|kernel| !has(kernel)));
    match lacking[..] {
        [] => Ok(form),
        _ => Err(format!("it lacks {}; build the whole of all.cl", some_of(&lacking, 4))),
    }
}

/// The names of the kernels of a SPIR-V module that is whole.
fn entry_points(bytes: &[u8]) -> Result<HashSet<String>, &'static str> {
    const ENTRY_POINT: u32 = 15;
    const FUNCTION: u32 = 54;
    const FUNCTION_END: u32 = 56;
    const FUNCTION_CALL: u32 = 57;
    let (words, []) = bytes.as_chunks() else {
        return Err("it is cut short, or was saved as text");
    };
    let words = Vec::from_iter(words.iter().map(|word| u32::from_ne_bytes(*word)));
    let (mut names, mut used, mut defined) = (HashSet::new(), HashSet::new(), HashSet::new());
    let (mut rest, mut last) = (words.get(5..).ok_or(CUT_SHORT)?, 0);
    while let [first, ..] = *rest {
        if first == SPIRV_MAGIC {
            return Err("it has one SPIR-V module after another; build all.cl as one");
        }
        let (instruction, after) = rest.split_at_checked(first as usize >> 16).ok_or(CUT_SHORT)?;
        (rest, last) = (after, first & 0xffff);
        match (last, instruction) {
            (_, []) => return Err("it is damaged: an instruction has no length"),
            (ENTRY_POINT, [_, _, function, name @ ..]) => {
                let name = name.iter().flat_map(|word| word.to_le_bytes());
                names.insert(name.take_while(|byte| *byte != 0).map(char::from).collect());
                used.insert(*function)
            }
            (FUNCTION_CALL, [_, _, _, function, ..]) => used.insert(*function),
            (FUNCTION, [_, _, function, ..]) => defined.insert(*function),
            _ => continue,
        };
    }
    if last == FUNCTION_END && used.is_subset(&defined) { Ok(names) } else { Err(CUT_SHORT) }
}

/// Whose code a 64-bit, little-endian ELF file is. Nothing if it ends before its section headers do.
fn elf_form(bytes: &[u8]) -> Option<Form> {
    let half = |at: usize| bytes.get(at..)?.first_chunk().map(|it| u16::from_le_bytes(*it));
    let headers = u64::from_le_bytes(*bytes.get(40..)?.first_chunk()?);
    let end = headers.checked_add(u64::from(half(58)?) * u64::from(half(60)?))?;
    let form = match half(18)? {
        190 => Form::Nvidia,
        224 => Form::Amd,
        _ => Form::Unknown,
    };
    (end <= bytes.len() as u64).then_some(form)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    const BASIC: &[u8] = include_bytes!("../../../adapters/kernels/generated/basic/basic.64.spv");

    #[test]
    fn spirv_that_is_cut_anywhere_is_seen_to_be() {
        assert!(entry_points(BASIC).unwrap().contains("count_up"));
        for length in (0..BASIC.len()).step_by(4).chain([BASIC.len() - 1]) {
            assert!(entry_points(&BASIC[..length]).is_err(), "{length} bytes");
        }
    }

    #[rstest]
    #[case::amd(224, 64, true, Ok(Form::Amd))]
    #[case::nvidia(190, 64, true, Ok(Form::Nvidia))]
    #[case::another_machine(205, 64, false, Ok(Form::Unknown))]
    #[case::cut_short(205, u64::MAX, true, Err(CUT_SHORT))]
    #[case::no_kernels(224, 64, false, Err("it lacks "))]
    fn an_elf_file_is_told_by_its_header(
        #[case] machine: u8,
        #[case] headers: u64,
        #[case] has_kernels: bool,
        #[case] expected: Result<Form, &str>,
    ) {
        let mut file = b"\x7fELF\x02\x01".to_vec();
        file.resize(128, 0);
        (file[18], file[58], file[60]) = (machine, 64, 1);
        file[40..48].copy_from_slice(&headers.to_le_bytes());
        let names = kernels::required().filter(|_| has_kernels);
        file.extend(names.flat_map(|name| name.bytes().chain([0])));
        match expected {
            Ok(form) => assert_eq!(inspect(&file), Ok(form)),
            Err(start) => assert!(inspect(&file).unwrap_err().starts_with(start)),
        }
    }
}
