//! What the tests of the shims share.

/// Has the C compiler confirm that each expression has the value given, after `prelude`.
#[track_caller]
pub(crate) fn assert_in_c(prelude: &str, facts: &[(&str, i64)]) {
    let assertion = |(expression, value): &(&str, i64)| {
        format!("_Static_assert(({expression}) == {value}, \"{expression}\");\n")
    };
    let assertions: String = facts.iter().map(assertion).collect();
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    std::fs::write(&file, format!("#include <stddef.h>\n{prelude}\n{assertions}")).unwrap();
    let mut compiler = std::process::Command::new("cc");
    let output = compiler.arg("-fsyntax-only").arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
