//! Compiles this crate once more, as the shared library that the crate then embeds.
//!
//! `cargo install` installs no shared library, and stable Cargo cannot depend on one. So rustc is
//! run directly, which works because the driver needs only the types of `level-zero-sys`.

use std::process::Command;

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"))
}

fn rustc(root: &str, name: &str, kind: &str, cfg: &str) -> Command {
    let mut command = Command::new(variable("RUSTC"));
    command
        .args([root, "--crate-name", name, "--crate-type", kind, "--cfg", cfg])
        .args(["--edition=2024", "--cap-lints=allow", "-Cpanic=abort", "-Cstrip=debuginfo"])
        .args(["--target", &variable("TARGET"), "--out-dir", &variable("OUT_DIR")])
        // With less, a long queue takes minutes. More would only slow the build.
        .arg("-Copt-level=1")
        .args(std::env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    command
}

fn run(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| error.to_string())?;
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

fn main() {
    let (out, bindings) = (variable("OUT_DIR"), variable("DEP_LEVEL_ZERO_SYS_SOURCES"));
    println!("cargo::rustc-check-cfg=cfg(shared_library)");
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed={bindings}");

    let mut types = rustc(&format!("{bindings}/lib.rs"), "level_zero_sys", "rlib", "types_only");
    let mut driver = rustc("src/lib.rs", "ze_virtual_gpu", "cdylib", "shared_library");
    driver.args(["--extern", &format!("level_zero_sys={out}/liblevel_zero_sys.rlib")]);
    // The loader closes its drivers at teardown, and this one has a thread.
    driver.arg("-Clink-arg=-Wl,-z,nodelete");
    match run(&mut types).and_then(|()| run(&mut driver)) {
        Ok(()) => {}
        // `cargo check` for another target needs no linker, so there may be none.
        Err(_) if variable("TARGET") != variable("HOST") => {
            println!("cargo::warning=the virtual GPU is left out: it did not link for this target");
            std::fs::write(format!("{out}/libze_virtual_gpu.so"), []).unwrap();
        }
        Err(complaint) => panic!("{complaint}"),
    }
}
