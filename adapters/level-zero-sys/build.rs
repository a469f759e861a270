//! Says where the sources are. The virtual GPU compiles them into its shared library, with
//! `--cfg types_only`, which leaves out the functions and so every dependency.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(types_only)");
    println!("cargo::metadata=sources={}/src", std::env::var("CARGO_MANIFEST_DIR").unwrap());
}
