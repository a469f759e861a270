//! The processor's maker, name and instruction set.

use std::env::consts::ARCH;
use sysinfo::{Cpu, CpuRefreshKind, System};

/// Each maker's PCI vendor id.
const VENDORS: &[(&str, u32)] = &[
    ("GenuineIntel", 0x8086),
    ("AuthenticAMD", 0x1022),
    ("HygonGenuine", 0x1d94),
    ("CentaurHauls", 0x1106),
    ("Shanghai", 0x1d17),
    ("ARM", 0x13b5),
    ("Broadcom", 0x14e4),
    ("Cavium", 0x177d),
    ("FUJITSU", 0x10cf),
    ("HiSilicon", 0x19e5),
    ("NVIDIA", 0x10de),
    ("Qualcomm", 0x17cb),
    ("Apple", 0x106b),
    ("Ampere", 0x1def),
];

#[derive(Debug)]
pub(super) struct Processor {
    pub vendor: String,
    /// 0 for a maker that is not in the list.
    pub vendor_id: u32,
    pub name: String,
    pub instructions: Instructions,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Instructions {
    /// The bytes in the widest register with arithmetic for integers of 8 and 16 bits, for those
    /// of 32 and 64 bits, and for floats.
    pub vector_bytes: [u32; 3],
    pub fma: bool,
    pub fp16: bool,
    pub bfloat16: bool,
}

impl Processor {
    /// The first processor.
    pub fn read() -> Self {
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        let told =
            |part: fn(&Cpu) -> &str| system.cpus().first().map(part).filter(|it| !it.is_empty());
        let vendor = told(Cpu::vendor_id).unwrap_or("unknown");
        Self {
            vendor: vendor.to_owned(),
            vendor_id: VENDORS.iter().find(|(name, _)| *name == vendor).map_or(0, |(_, id)| *id),
            name: told(Cpu::brand).map_or_else(|| format!("{ARCH} processor"), str::to_owned),
            instructions: instructions(),
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn instructions() -> Instructions {
    use std::arch::is_x86_feature_detected as has;
    let widest = |of_64, of_32| if of_64 { 64 } else { 16 << u32::from(of_32) };
    Instructions {
        vector_bytes: [
            widest(has!("avx512bw"), has!("avx2")),
            widest(has!("avx512f"), has!("avx2")),
            widest(has!("avx512f"), has!("avx")),
        ],
        fma: has!("fma"),
        fp16: has!("avx512fp16"),
        bfloat16: has!("avx512bf16"),
    }
}

#[cfg(target_arch = "aarch64")]
fn instructions() -> Instructions {
    use std::arch::is_aarch64_feature_detected as has;
    let sve = super::host::number("/proc/sys/abi/sve_default_vector_length");
    let bytes = sve.filter(|_| has!("sve")).unwrap_or(16);
    Instructions { vector_bytes: [bytes; 3], fma: true, fp16: has!("fp16"), bfloat16: has!("bf16") }
}

/// Registers that hold the widest number once.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn instructions() -> Instructions {
    Instructions { vector_bytes: [8; 3], fma: false, fp16: false, bfloat16: false }
}
