//! The host's cores, clock, cache and memory. Any file of `/sys` may be missing in a container.

use super::answers;
use super::processor::Processor;
use crate::shim::{Reply, ShimDevice};
use std::fs::read_to_string;
use std::path::Path;
use sysinfo::System;

const FIRST_CPU: &str = "/sys/devices/system/cpu/cpu0";

/// What does not change during a run.
#[derive(Debug)]
pub(super) struct Host {
    pub processor: Processor,
    /// The cores that this process may run on, within its quota.
    pub cores: u32,
    /// 0 where the host does not tell, as in most AArch64 virtual machines.
    pub megahertz: u32,
    pub cache: Option<Cache>,
    pub total_memory: u64,
}

/// One instance of the last level of cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cache {
    pub bytes: u64,
    pub line: u32,
}

/// The bytes that this process may use, and those that it could allocate now without swapping.
pub(super) struct HostMemory {
    pub total: u64,
    pub free: u64,
}

impl Host {
    pub fn read() -> Self {
        let cpuinfo = read_to_string("/proc/cpuinfo").unwrap_or_default();
        Self {
            processor: Processor::read(),
            cores: std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
            megahertz: megahertz(Path::new(FIRST_CPU), &cpuinfo).unwrap_or(0),
            cache: last_cache(Path::new(FIRST_CPU)),
            total_memory: HostMemory::now().total,
        }
    }
}

impl ShimDevice for Host {
    fn answer(&self, query: &str) -> Reply {
        answers::answer(self, query)
    }
}

impl HostMemory {
    pub fn now() -> Self {
        let mut system = System::new();
        system.refresh_memory();
        let (total, free) = (system.total_memory(), system.available_memory());
        // `cgroup_limits` panics where `/proc/meminfo` could not be read.
        match (total != 0).then(|| system.cgroup_limits()).flatten() {
            // The group's own figure for what is free leaves out the page cache, which the kernel
            // gives back on demand.
            Some(group) => Self {
                total: group.total_memory,
                free: free.min(group.total_memory.saturating_sub(group.rss)),
            },
            None => Self { total, free },
        }
    }
}

/// The number that is all of a file.
pub(super) fn number(path: impl AsRef<Path>) -> Option<u32> {
    read_to_string(path).ok()?.trim().parse().ok()
}

/// The highest clock rate that the kernel states. `sysinfo` gives the present rate, and BogoMIPS
/// where there is none.
fn megahertz(cpu: &Path, cpuinfo: &str) -> Option<u32> {
    let stated = cpuinfo.lines().find_map(|line| line.strip_prefix("cpu MHz")?.split_once(':'));
    let rates = [
        number(cpu.join("cpufreq/cpuinfo_max_freq")).map(|kilohertz| kilohertz / 1000),
        stated.and_then(|(_, rate)| rate.trim().split('.').next()?.parse().ok()),
        number(cpu.join("acpi_cppc/nominal_freq")),
    ];
    rates.into_iter().flatten().find(|rate| *rate != 0)
}

fn last_cache(cpu: &Path) -> Option<Cache> {
    // The kernel numbers caches from the core outwards.
    let caches = (0..).map(|index| cpu.join(format!("cache/index{index}")));
    let described = caches.take_while(|cache| cache.exists()).filter_map(|cache| {
        let text = |name| read_to_string(cache.join(name)).ok();
        text("type").filter(|kind| kind.trim() != "Instruction")?;
        let kib: u64 = text("size")?.trim().strip_suffix('K')?.parse().ok()?;
        let line = number(cache.join("coherency_line_size"))?;
        (kib != 0 && line != 0).then_some(Cache { bytes: kib << 10, line })
    });
    described.last()
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (path, content) in files {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, format!("{content}\n")).unwrap();
        }
        root
    }

    #[rstest]
    #[case(&[("cpufreq/cpuinfo_max_freq", "3700000")], "cpu MHz\t: 800.0", Some(3700))]
    #[case(&[("cpufreq/cpuinfo_max_freq", "0")], "cpu MHz\t\t: 2445.414", Some(2445))]
    #[case(&[("acpi_cppc/nominal_freq", "3000")], "BogoMIPS\t: 50.00", Some(3000))]
    #[case(&[], "BogoMIPS\t: 50.00", None)]
    fn the_clock_rate_is_the_best_that_is_stated(
        #[case] files: &[(&str, &str)],
        #[case] cpuinfo: &str,
        #[case] expected: Option<u32>,
    ) {
        assert_eq!(megahertz(folder(files).path(), cpuinfo), expected);
    }

    #[test]
    fn the_cache_is_the_last_data_cache_with_a_size() {
        let cpu = folder(&[
            ("cache/index0/type", "Data"),
            ("cache/index0/size", "48K"),
            ("cache/index0/coherency_line_size", "128"),
            ("cache/index1/type", "Instruction"),
            ("cache/index1/size", "32K"),
            ("cache/index1/coherency_line_size", "64"),
            ("cache/index2/type", "Unified"),
        ]);
        assert_eq!(last_cache(cpu.path()), Some(Cache { bytes: 48 << 10, line: 128 }));
    }
}
