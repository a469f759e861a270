//! The `cpu` backend conforms, and agrees with the system's own tools.

use crate::support::Suite;
use rstest::rstest;
use std::process::Command;

fn output_of(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).env("LC_ALL", "C").output().unwrap();
    assert!(output.status.success(), "{program}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn field<'a>(text: &'a str, key: &str) -> &'a str {
    let value = text.lines().find_map(|line| line.trim().strip_prefix(key)?.strip_prefix(':'));
    value.unwrap_or_else(|| panic!("no {key} in {text}")).trim()
}

#[test]
fn with_no_driver_the_cpu_runs_and_each_other_backend_says_why_not() {
    let run = Suite::new().run(&[]);
    assert!(run.exits(0).devices().contains(&"cpu::0"));
    for backend in ["opencl", "ur"] {
        let notes = run.report["notes"].as_array().unwrap();
        assert!(notes.iter().any(|note| note.as_str().unwrap().starts_with(backend)), "{run}");
    }
}

#[rstest]
fn it_passes_a_strict_run_under_every_table(
    #[values("2025.0", "2025.1", "2025.2", "2025.3", "2026.0", "2026.1", "2026.2")] release: &str,
) {
    let run = Suite::new().run(&["--backend", "cpu", "--strict", "--spec", release]);
    assert!(run.exits(0).tests().all(|test| test.found().is_empty()), "{run}");
    assert_eq!(run.with_verdict("blocked"), [""; 0]);
}

/// The faulty library's device has the `cpu` backend's constants, so it can stand for another host.
#[rstest]
#[case::unknown_maker("VENDOR_ID zero; VENDOR text=unknown; NAME text=aarch64%20processor")]
#[case::no_sys(
    "GLOBAL_MEM_CACHE_TYPE zero; GLOBAL_MEM_CACHE_SIZE zero; GLOBAL_MEM_CACHELINE_SIZE zero;
     GLOBAL_MEM_FREE code=UNSUPPORTED_ENUMERATION"
)]
#[case::no_clock_rate("MAX_CLOCK_FREQUENCY zero")]
#[case::less_memory_than_cache(
    "GLOBAL_MEM_SIZE set=0x4000000; MAX_MEM_ALLOC_SIZE set=0x4000000;
     GLOBAL_MEM_FREE set=0x2000000; GLOBAL_MEM_CACHE_SIZE set=0x10000000"
)]
#[case::large_and_slow(
    "MAX_COMPUTE_UNITS set=1920; NUM_COMPUTE_UNITS set=1920; GLOBAL_MEM_CACHELINE_SIZE set=256;
     PROFILING_TIMER_RESOLUTION set=10000000; MAX_CLOCK_FREQUENCY set=400"
)]
#[case::widest_vectors(
    "NATIVE_VECTOR_WIDTH_CHAR set=64; NATIVE_VECTOR_WIDTH_SHORT set=32;
     NATIVE_VECTOR_WIDTH_INT set=16; NATIVE_VECTOR_WIDTH_LONG set=8;
     NATIVE_VECTOR_WIDTH_LONG_LONG set=8; NATIVE_VECTOR_WIDTH_FLOAT set=16;
     NATIVE_VECTOR_WIDTH_DOUBLE set=8; NATIVE_VECTOR_WIDTH_HALF set=32;
     PREFERRED_VECTOR_WIDTH_HALF set=16; HALF_FP_CONFIG set=0x7e"
)]
fn the_values_of_other_hosts_pass_a_strict_run(#[case] host: &str) {
    Suite::faulty(host).run(&["--strict"]).exits(0);
}

#[test]
fn its_cores_follow_the_affinity_mask() {
    use std::os::unix::process::CommandExt;
    let suite = Suite::new();
    let mut command = suite.prepare(&["--backend", "cpu", "--strict", "--json", "one.json"]);
    // SAFETY: the closure makes system calls only, with a mask of the size that it states.
    unsafe {
        command.pre_exec(|| {
            let mut mask = std::mem::zeroed();
            libc::CPU_SET(libc::sched_getcpu() as usize, &mut mask);
            libc::sched_setaffinity(0, size_of_val(&mask), &mask);
            Ok(())
        })
    };
    let run = suite.finish(command.spawn().unwrap()).with_report(&suite.path("one.json"));
    assert_eq!(run.exits(0).test("MAX_COMPUTE_UNITS").number(), 1);
}

#[test]
#[ignore = "needs lscpu and getconf of x86-64 Debian: run under scripts/with-drivers"]
fn its_values_agree_with_lscpu_getconf_and_meminfo() {
    let run = Suite::new().run(&["--backend", "cpu"]);
    let number = |query| run.exits(0).test(query).number();
    let getconf = |name| output_of("getconf", &[name]).parse::<u64>().unwrap();
    let lscpu = output_of("lscpu", &[]);

    assert_eq!(run.report["devices"][0]["name"], field(&lscpu, "Model name"));
    let vendor = run.test("VENDOR")["answer"]["text"].to_string();
    assert!(vendor.contains(field(&lscpu, "Vendor ID")), "{vendor}");
    let has = |flag| field(&lscpu, "Flags").split(' ').any(|each| each == flag);
    let floats = [("avx512f", 16), ("avx", 8), ("sse2", 4)].into_iter().find(|row| has(row.0));
    assert_eq!(number("NATIVE_VECTOR_WIDTH_FLOAT"), floats.unwrap().1);
    let caches = output_of("lscpu", &["--caches=ONE-SIZE", "--bytes"]);
    assert_eq!(number("GLOBAL_MEM_CACHE_SIZE").to_string(), caches.lines().last().unwrap().trim());
    assert_eq!(number("GLOBAL_MEM_CACHELINE_SIZE"), getconf("LEVEL1_DCACHE_LINESIZE"));
    assert_eq!(number("ADDRESS_BITS"), getconf("LONG_BIT"));

    let usable = std::thread::available_parallelism().unwrap().get() as u64;
    assert_eq!(number("MAX_COMPUTE_UNITS"), usable);

    let meminfo = std::fs::read_to_string("/proc/meminfo").unwrap();
    let physical =
        field(&meminfo, "MemTotal").trim_end_matches(" kB").parse::<u64>().unwrap() << 10;
    let total = number("GLOBAL_MEM_SIZE");
    let limits =
        "cat $(find /sys/fs/cgroup -name memory.max -o -name memory.limit_in_bytes) /dev/null; :";
    let is_a_limit = || output_of("sh", &["-c", limits]).lines().any(|l| l == total.to_string());
    assert!(total == physical || (total < physical && is_a_limit()), "{total} of {physical}");
    assert!((1..total).contains(&number("GLOBAL_MEM_FREE")));
}
