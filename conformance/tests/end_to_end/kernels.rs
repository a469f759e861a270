//! The control test for kernels, launching in each release, and a vendor's own build.

use crate::support::{Suite, repository};
use rstest::rstest;
use std::process::Command;

const POCL: [&str; 3] = ["--pocl", "--gpu", "none"];
const CONTROL: &str = "kernel_result_comes_back";
const ROOT: &str = "ur_opencl::0";

/// These pass a buffer, a value, local memory, an image and a sampler.
#[rstest]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn arguments_arrive_in_each_release(
    #[values("2025.0", "2025.1", "2025.2", "2025.3", "2026.0", "2026.1", "2026.2")] release: &str,
) {
    let tests =
        ["global_offsets_move_the_ids", "local_arguments_do_not_overlap", "most_samplers_work"];
    let suite = Suite::real(&[&POCL[..], &["--ur", release]].concat());
    let run = suite
        .run(&[&["--backend", "ur_opencl", "--known-failures", "builtin"], &tests[..]].concat());
    for name in tests {
        assert_eq!(run.exits(0).test_on(ROOT, name).verdict(), "pass", "{run}");
    }
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn where_no_result_comes_back_that_is_one_finding_and_a_refusal_is_still_seen() {
    let faults = "urEnqueueKernelLaunchWithArgsExp skip; urMemImageCreate if=pImageDesc.depth>1024 code=OUT_OF_RESOURCES";
    let tests = ["::0::limits::all_local_memory_works", "::0::limits::longest_3d_images_work"];
    let run = Suite::wrapping(faults)
        .drivers(&POCL)
        .run(&[&["--known-failures", "builtin"], &tests[..]].concat());
    assert_eq!(run.exits(1).test_on(ROOT, CONTROL).found(), ["claim NOTHING_WRITTEN"]);
    assert_eq!(run.test_on(ROOT, "all_local_memory_works").verdict(), "blocked");
    assert_eq!(run.test_on(ROOT, "longest_3d_images_work").found(), ["claim OUT_OF_RESOURCES"]);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn a_launch_that_always_fails_blocks_the_rest() {
    let suite = Suite::wrapping("urEnqueueKernelLaunchWithArgsExp code=UNKNOWN").drivers(&POCL);
    let run = suite.run(&["--known-failures", "builtin", "::0::limits::all_local_memory_works"]);
    assert_eq!(run.exits(1).with_verdict("fail"), [CONTROL]);
}

#[test]
#[ignore = "needs PoCL 7.1, clang-15 and llvm-spirv-15: see .ci/run"]
fn a_vendors_build_serves_a_device_that_takes_no_shipped_format() {
    let suite = Suite::wrapping("IL_VERSION text=").drivers(&POCL);
    let tests =
        ["::0::limits::largest_arguments_arrive", "::0::limits::too_large_arguments_are_refused"];
    let flags = [&["--known-failures", "builtin"], &tests[..]].concat();
    assert_eq!(suite.run(&flags).test("largest_arguments_arrive").verdict(), "unsupported");

    // As docs/device-tests.md has it.
    let script = "clang-15 -cl-std=CL2.0 -target spir64 -O0 -c -emit-llvm -Xclang -no-opaque-pointers \
                  -Xclang -cl-ext=-cl_khr_fp16 \"$0\" -o kernels.bc && llvm-spirv-15 kernels.bc -o kernels.spv";
    let source = repository().join("adapters/kernels/all.cl");
    let built =
        Command::new("sh").args(["-c", script]).arg(source).current_dir(suite.path("")).status();
    assert!(built.unwrap().success());
    let run = suite.env("UR_CONFORM_KERNELS", "kernels.spv").run(&flags);
    assert_eq!(run.exits(0).test("largest_arguments_arrive").verdict(), "pass");
    let lacking = &run.test("too_large_arguments_are_refused")["reason"];
    assert_eq!(lacking, "the file of --kernels has no argument_bytes_2048");
}

#[test]
#[ignore = "needs PoCL 7.1, clang-15 and ROCm's device libraries: see .ci/run"]
fn the_manuals_build_for_amd_is_whole_and_is_told_from_one_that_is_not() {
    let suite = Suite::real(&POCL).env("UR_CONFORM_KERNELS", "kernels.hsaco");
    let script = "clang-15 -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx90a -O2 \
        --rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode \"$0\" -o kernels.hsaco";
    let run_with = |source: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).arg(repository().join("adapters/kernels").join(source));
        shell.env_remove("LD_LIBRARY_PATH").current_dir(suite.path(""));
        assert!(shell.status().unwrap().success());
        suite.run(&["--backend", "ur_opencl", CONTROL])
    };
    run_with("basic.cl").exits(2).says("it lacks specialized");
    run_with("all.cl").exits(2).says("it is code for AMD's devices, and ur_opencl::0 is selected");
    let whole = std::fs::read(suite.path("kernels.hsaco")).unwrap();
    suite.write("kernels.hsaco", &whole[..whole.len() - 1]).run(&[]).exits(2).says("cut short");
}

#[rstest]
fn a_file_of_kernels_that_cannot_be_read_is_exit_2(#[values("absent", "empty", ".")] name: &str) {
    let suite = Suite::faulty("");
    suite
        .write("empty", "")
        .run(&["--kernels", name])
        .exits(2)
        .says(&format!("--kernels {name}: "));
}

fn shipped(name: &str) -> Vec<u8> {
    std::fs::read(repository().join("adapters/kernels").join(name)).unwrap()
}

fn basic() -> Vec<u8> {
    shipped("generated/basic/basic.64.spv")
}

/// The PTX of every kernel, though not as one module.
fn all_ptx() -> Vec<u8> {
    let list =
        |folder| std::fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    let files = list(repository().join("adapters/kernels/generated")).flat_map(list);
    let ptx = files.filter(|file| file.extension().is_some_and(|it| it == "ptx"));
    ptx.flat_map(|file| std::fs::read(file).unwrap()).collect()
}

#[rstest]
#[case::cut_short(basic()[..2000].into(), "it is cut short")]
#[case::cut_in_a_word(basic()[..2001].into(), "it is cut short")]
#[case::zeros_at_the_end([basic(), vec![0; 8]].concat(), "it is damaged")]
#[case::two_modules(basic().repeat(2), "it has one SPIR-V module after another")]
#[case::one_module(basic(), "it lacks specialized, shaped_1, ")]
#[case::one_module_of_ptx(shipped("generated/basic/basic.ptx"), "it lacks specialized, ")]
#[case::ptx_cut_short(shipped("generated/basic/basic.ptx")[..2000].into(), "it is cut short")]
#[case::swapped(basic().chunks(4).flat_map(|word| word.iter().rev()).copied().collect(), "it is SPIR-V in another")]
#[case::gzip(b"\x1f\x8b\x08\0".into(), "it is compressed with gzip")]
#[case::lfs(b"version https://git-lfs.github.com/spec/v1\n".into(), "it is a Git LFS pointer")]
#[case::source(shipped("all.cl"), "it is text")]
fn a_bad_file_of_kernels_is_exit_2(#[case] bytes: Vec<u8>, #[case] why: &str) {
    let run = Suite::faulty("").write("mine", bytes).run(&["--kernels", "mine"]);
    run.exits(2).says(&format!("--kernels mine: {why}"));
}

#[rstest]
#[case::ptx(all_ptx(), "it is code for NVIDIA's devices, and ur_opencl::0 is selected")]
#[case::bitcode(b"BC\xc0\xde\0".into(), "it is LLVM bitcode")]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn kernels_for_another_device_are_exit_2(#[case] bytes: Vec<u8>, #[case] why: &str) {
    let suite = Suite::real(&POCL).env("UR_CONFORM_KERNELS", "mine");
    suite.write("mine", bytes).run(&["--backend", "ur_opencl", CONTROL]).exits(2).says(why);
    suite.run(&["--backend", "cpu", "::NAME"]).exits(0);
}

#[test]
#[ignore = "needs PoCL 7.1: run under scripts/with-drivers"]
fn where_only_the_driver_can_judge_a_file_the_finding_says_whose_it_was() {
    let suite = Suite::real(&POCL).env("UR_CONFORM_BACKEND", "ur_opencl");
    let tests = ["::0::limits::kernel_result_comes_back", "::0::program::create_program"];
    let run = suite.write("mine", [1; 64]).run(&[&["--kernels", "mine"], &tests[..]].concat());
    run.exits(1).says("the kernels are your own build, --kernels mine");
    assert!(!run.stdout.contains("Contradiction"), "{run}");
}
