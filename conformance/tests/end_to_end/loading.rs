//! Which UR is loaded, from what its developers have, and how a run says so.

use crate::support::{
    Outcome, Suite, assert_all_ended, faulty_library, header, repository, wait_until,
};
use rstest::rstest;
use std::fs;
use std::path::Path;
use std::process::Command;

const ONE_TEST: &str = "::identity::TYPE";

/// A loader that is a real archive and hands every call to the faulty library. Like UR's, it
/// needs `libur_common.a`, and it finds what it loads by a bare name.
const LOADER: &str = r#"
#include <stddef.h>
void *common_find(const char *name);
#define FORWARD(name) \
    int name(size_t a, size_t b, size_t c, size_t d, size_t e) { \
        return ((int (*)(size_t, size_t, size_t, size_t, size_t))common_find(#name))(a, b, c, d, e); \
    }
FORWARD(urLoaderConfigCreate) FORWARD(urLoaderConfigEnableLayer) FORWARD(urLoaderConfigRelease)
FORWARD(urLoaderInit) FORWARD(urLoaderTearDown) FORWARD(urAdapterGet) FORWARD(urAdapterRelease)
FORWARD(urPlatformGet) FORWARD(urPlatformGetInfo) FORWARD(urDeviceGet) FORWARD(urDeviceRelease)
FORWARD(urDeviceGetInfo) FORWARD(urPrintDeviceInfo)
"#;
const COMMON: &str = r#"
#include <dlfcn.h>
void *common_find(const char *name) { return dlsym(dlopen("libinner.so", RTLD_LAZY), name); }
"#;

/// Makes `build/lib/NAME.a` of `source`.
fn archive(suite: &Suite, name: &str, source: &str) {
    suite.write("source.c", source);
    let script = format!("cc -fPIC -c source.c && ar rcs build/lib/{name}.a source.o");
    let made = Command::new("sh").args(["-c", &script]).current_dir(suite.path("")).status();
    assert!(made.unwrap().success());
}

/// A working folder with a static build in `build`.
fn static_build() -> Suite {
    let suite = Suite::faulty("");
    fs::create_dir_all(suite.path("build/lib")).unwrap();
    std::os::unix::fs::symlink(faulty_library(), suite.path("build/lib/libinner.so")).unwrap();
    archive(&suite, "libur_loader", LOADER);
    archive(&suite, "libur_common", COMMON);
    let cache = suite.path("cache");
    // Rust's own linker is there wherever the tests run, and a C++ compiler may not be.
    suite.env("XDG_CACHE_HOME", cache).env("CXX", "cc")
}

fn resolved(path: impl AsRef<Path>) -> String {
    path.as_ref().canonicalize().unwrap().display().to_string()
}

/// The path and the build id of each library of `role`.
fn libraries(run: &Outcome, role: &str) -> Vec<(String, String)> {
    let all = run.report["libraries"].as_array().unwrap().iter();
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    all.filter(|each| each["role"] == role)
        .map(|l| (text(&l["path"]), text(&l["build_id"])))
        .collect()
}

fn build_id(run: &Outcome, path: &str) -> String {
    let found = libraries(run, "loader").into_iter().find(|(each, _)| each == path);
    found.unwrap_or_else(|| panic!("{path} is not listed\n{run}")).1
}

#[rstest]
fn a_static_build_is_linked_and_named(
    #[values("build", "build/lib", "build/lib/libur_loader.a")] named: &str,
) {
    let suite = static_build();
    let run = suite.run(&["--ur-library", named, ONE_TEST]);
    assert_eq!(run.exits(0).test("TYPE").verdict(), "pass");
    let archive = resolved(suite.path("build/lib/libur_loader.a"));
    assert_eq!(build_id(&run, &archive).len(), 40);
    assert!(run.stdout.contains(&archive), "{run}");
    assert_eq!(fs::read_dir(suite.path("build/lib")).unwrap().count(), 3);
}

#[test]
fn a_static_build_is_linked_again_when_any_archive_changes() {
    let suite = static_build();
    let loader = resolved(suite.path("build/lib/libur_loader.a"));
    let id = || build_id(suite.run(&["--ur-library", "build", ONE_TEST]).exits(0), &loader);
    let first = id();
    assert_eq!(id(), first);
    archive(&suite, "libur_common", &format!("{COMMON} int changed = 1;"));
    assert_ne!(id(), first);
    let slot = fs::read_dir(suite.path("cache/ur-conform/loaders")).unwrap().next().unwrap();
    assert_eq!(fs::read_dir(slot.unwrap().path()).unwrap().count(), 1);
}

#[rstest]
#[case::cut_short(|bytes: &mut Vec<u8>| bytes.truncate(5000))]
#[case::overwritten(|bytes: &mut Vec<u8>| bytes.fill(0))]
fn a_linked_loader_that_was_damaged_is_linked_again(#[case] damage: fn(&mut Vec<u8>)) {
    let suite = static_build();
    suite.run(&["--ur-library", "build", ONE_TEST]).exits(0);
    let first = |folder: &Path| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let object = first(&first(&suite.path("cache/ur-conform/loaders")));
    let mut bytes = fs::read(&object).unwrap();
    damage(&mut bytes);
    fs::write(&object, bytes).unwrap();
    suite.run(&["--ur-library", "build", ONE_TEST]).exits(0);
    assert!(!object.exists());
}

#[rstest]
fn the_linker_does_not_outlive_the_run(#[values(libc::SIGKILL, libc::SIGINT)] signal: i32) {
    let suite = static_build().env("CXX", "sh linker.sh");
    let script = "[ \"$1\" = -shared ] || exit\nsleep 60 &\n\
        printf 'start %s\\nfork %s\\n' $$ $! >> \"$FAULTY_UR_JOURNAL\"\nwait\n";
    let child =
        suite.write("linker.sh", script).prepare(&["--ur-library", "build"]).spawn().unwrap();
    assert!(wait_until(60, || suite.journal().contains("fork")));
    // SAFETY: the process is our own child, and has not been waited for.
    unsafe { libc::kill(child.id() as i32, signal) };
    let run = suite.finish(child);
    assert_eq!(run.events("fork").len(), 1, "{run}");
    assert_all_ended(&run);
}

#[rstest]
#[case::static_loader("build")]
#[case::shared_loader("build/lib/libinner.so")]
#[ignore = "needs a C compiler and UR's headers: run under scripts/with-drivers --all"]
fn a_reproducer_has_the_line_that_builds_it_with_the_tested_library(#[case] library: &str) {
    let suite = static_build().faults("ATOMIC_64 set=4");
    let header = header("2026.2").display().to_string();
    let written =
        suite.command(&["repro", "--ur-library", library, "--spec", &header, "::ATOMIC_64"]);
    let line = written.exits(0).stdout.lines().find_map(|line| line.strip_prefix("// Build: "));
    let mut shell = suite.write("repro.c", &written.stdout).prepare_program("sh");
    shell.args(["-c", &format!("{} && ./repro", line.unwrap())]);
    suite.finish(shell.spawn().unwrap()).exits(1).says("FAIL: expected 0 or 1");
}

#[test]
fn a_start_that_fails_is_not_called_a_lack_of_devices() {
    let run = Suite::faulty("urAdapterGet code=UNKNOWN").run(&["--backend", "ur_native_cpu"]);
    run.exits(3).says("ur did not start, since urAdapterGet gave UNKNOWN");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_adapter_that_fails_is_named_and_the_others_are_tested() {
    let fault = "urPlatformGet if=ask(hAdapter,ADAPTER_INFO_BACKEND)==LEVEL_ZERO code=UNKNOWN";
    let run = Suite::wrapping(fault).run(&["--backend", "ur_opencl", ONE_TEST]);
    run.exits(1).says("the adapter for LEVEL_ZERO lists no device, since urPlatformGet returned");
    assert_eq!(run.with_verdict("fail"), ["startup"]);
    assert_eq!(run.test_on("ur_opencl::0", "TYPE").verdict(), "pass");
}

#[rstest]
#[case::no_compiler("no-such-compiler", "no-such-compiler")]
#[case::an_archive_is_missing("cc", "common_find")]
fn a_failed_link_gives_its_reason_and_the_build_option(#[case] compiler: &str, #[case] why: &str) {
    let suite = static_build().env("CXX", compiler);
    fs::remove_file(suite.path("build/lib/libur_common.a")).unwrap();
    let run = suite.run(&["--ur-library", "build"]);
    assert!(run.exits(3).stderr.contains(why), "{run}");
    assert!(run.stderr.contains("-DUR_STATIC_LOADER=OFF"), "{run}");
}

#[test]
fn a_dependency_is_found_in_the_folder_that_cmake_built_it_in() {
    let suite = static_build();
    let apart = suite.path("build/hwloc_targ-prefix/lib");
    fs::create_dir_all(&apart).unwrap();
    fs::rename(suite.path("build/lib/libur_common.a"), apart.join("libhwloc.a")).unwrap();
    suite.run(&["--ur-library", "build", ONE_TEST]).exits(0);
}

#[test]
fn a_build_of_no_known_release_is_told_where_its_header_is() {
    let suite = static_build();
    archive(&suite, "libur_loader", &LOADER.replace("FORWARD(urPrintDeviceInfo)", ""));
    fs::create_dir_all(suite.path("source/include")).unwrap();
    let cache = format!("unified-runtime_SOURCE_DIR:STATIC={}\n", suite.path("source").display());
    suite.write("source/include/ur_api.h", "").write("build/CMakeCache.txt", cache);
    suite.run(&["--ur-library", "build"]).exits(3).says("--spec").says("source/include/ur_api.h");
}

#[test]
fn a_folder_gives_its_newest_loader_or_says_that_it_has_none() {
    let suite = static_build();
    fs::copy(faulty_library(), suite.path("build/lib/libur_loader.so.0")).unwrap();
    let old = fs::File::open(suite.path("build/lib/libur_loader.a")).unwrap();
    old.set_modified(std::time::UNIX_EPOCH).unwrap();
    let run = suite.run(&["--ur-library", "build", ONE_TEST]);
    let loaders: Vec<_> = libraries(run.exits(0), "loader").into_iter().map(|l| l.0).collect();
    assert_eq!(loaders, [resolved(suite.path("build/lib/libur_loader.so.0"))]);

    let run = suite.run(&["--ur-library", "."]);
    assert!(run.exits(3).stderr.contains("holds no libur_loader.so"), "{run}");
}

#[test]
fn every_report_names_the_library_the_header_and_the_variables() {
    let suite =
        Suite::faulty("").env("ONEAPI_DEVICE_SELECTOR", "steered").env("UR_CI_TOKEN", "hush");
    let suite = suite.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "run.md");
    std::os::unix::fs::symlink(faulty_library(), suite.path("link.so")).unwrap();
    let header = repository().join("expectations/tests/tables/sample.h");
    let (header, library) = (resolved(header), resolved(faulty_library()));
    let outputs = ["--junit", "run.xml", "--html", "run.html"];
    let run = suite.run(&[&["--ur-library", "link.so", "--spec", &header][..], &outputs].concat());
    suite.command(&["report", "report.json", "--json", "merged.json"]);
    let files = ["report.json", "run.xml", "run.html", "run.md", "merged.json"];
    for text in files.map(|file| suite.read(file)).iter().chain([&run.stdout]) {
        for named in [library.as_str(), &header, "ONEAPI_DEVICE_SELECTOR", "steered"] {
            assert!(text.contains(named), "no {named} in\n{text}");
        }
        assert!(!text.contains("hush"), "{text}");
    }
}

#[rstest]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_adapter_that_does_not_load_gets_the_loaders_reason(#[values("2025.0", "2026.2")] ur: &str) {
    let suite = Suite::real(&["--ur", ur]).env("UR_ADAPTERS_SEARCH_PATH", ".");
    suite.write("libur_adapter_cuda.so.0", "cut short");
    let reason = "libur_adapter_cuda.so.0 did not load: ./libur_adapter_cuda.so.0: file too short";
    let run = suite.run(&["--backend", "ur_cuda", ONE_TEST]);
    assert!(run.exits(3).stdout.contains(reason), "{run}");
    assert_eq!(run.stdout.matches("did not load").count(), 1, "{run}");

    let suite = suite.env("UR_ADAPTERS_FORCE_LOAD", "./libur_adapter_cuda.so.0");
    let run = suite.run(&["--backend", "ur", ONE_TEST]);
    assert!(run.exits(3).stderr.contains(reason), "{run}");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn real_loaders_adapters_and_drivers_are_told_apart() {
    let run = Suite::real(&[]).run(&["--backend", "ur", "--known-failures", "builtin", ONE_TEST]);
    for (role, names) in [
        ("loader", &["libur_loader", "libze_loader", "libOpenCL"][..]),
        ("adapter", &["libur_adapter_level_zero."]),
        ("driver", &["libze_intel_gpu", "libigdrcl", "libpocl.so"]),
    ] {
        let listed = libraries(&run, role);
        for name in names {
            assert!(listed.iter().any(|(path, _)| path.contains(name)), "{name}: {listed:?}");
        }
    }
}

#[rstest]
#[case::theirs(&[], true)]
#[case::a_release_is_named(&["--ur", "2026.2"], false)]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn with_drivers_says_whose_ur_comes_first(#[case] options: &[&str], #[case] theirs: bool) {
    let suite = Suite::real(options);
    fs::copy(faulty_library(), suite.path("libur_loader.so.0")).unwrap();
    let folder = resolved(suite.path(""));
    let run = suite.env("LD_LIBRARY_PATH", &folder).run(&["--backend", "ur", ONE_TEST]);
    let loaders = libraries(&run, "loader");
    assert_eq!(loaders.iter().any(|(path, _)| path.starts_with(&folder)), theirs, "{run}");
    assert!(run.stderr.contains("ahead of"), "{run}");
}

#[test]
#[ignore = "needs the real drivers: run under scripts/with-drivers"]
fn an_adapter_that_is_no_part_of_the_named_build_is_pointed_out() {
    let suite = Suite::real(&[]);
    let loaders = libraries(&suite.run(&["--backend", "ur", ONE_TEST]), "loader");
    let (loader, _) = loaders.iter().find(|(path, _)| path.contains("libur_loader")).unwrap();
    let installed = Path::new(loader).parent().unwrap().to_str().unwrap();
    let run = suite.run(&["--backend", "ur", "--ur-library", installed, ONE_TEST]);
    assert!(!run.stdout.contains("from outside"), "{run}");

    fs::copy(loader, suite.path("libur_loader.so.0")).unwrap();
    let run = suite.run(&["--backend", "ur", "--ur-library", ".", ONE_TEST]);
    run.says(&format!("were loaded: {installed}/libur_adapter_level_zero"));
}
