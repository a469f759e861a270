//! The loader's log, which is the only place where it tells why an adapter did not load.

use std::path::Path;

const VARIABLE: &str = "UR_LOG_LOADER";
/// The most complaints that are passed on.
const MOST: usize = 8;

/// The log of a loader that was started by [`Log::during`].
pub(in crate::ur) struct Log {
    path: Option<String>,
}

impl Log {
    /// Runs `start` with the log sent to memory, unless the user has sent it elsewhere.
    pub fn during<T>(start: impl FnOnce() -> T) -> (Self, T) {
        let path = std::env::var_os(VARIABLE).is_none().then(memory_file).flatten();
        let path = path.filter(|path| {
            crate::set_variable(
                VARIABLE,
                Some(&format!("level:info;flush:info;output:file,{path}")),
            )
        });
        let started = start();
        if path.is_some() {
            crate::set_variable(VARIABLE, None::<&str>);
        }
        (Self { path }, started)
    }

    /// Each adapter that is there and did not load, and the loader's warnings and errors so far.
    pub fn complaints(&self) -> Vec<String> {
        let log = self.path.as_ref().and_then(|path| std::fs::read(path).ok());
        let mut complaints = Vec::new();
        for complaint in
            String::from_utf8_lossy(&log.unwrap_or_default()).lines().filter_map(complaint)
        {
            if complaints.len() < MOST && !complaints.contains(&complaint) {
                complaints.push(complaint);
            }
        }
        complaints
    }
}

/// The path of a new file in memory. It stays open, so that the path never names another file.
fn memory_file() -> Option<String> {
    // SAFETY: the name is a C string.
    let file = unsafe { libc::memfd_create(c"ur-loader-log".as_ptr(), libc::MFD_CLOEXEC) };
    (file >= 0).then(|| format!("/proc/self/fd/{file}"))
}

fn complaint(line: &str) -> Option<String> {
    let (level, message) = line.split_once("]: ")?;
    let Some(failure) = message.strip_prefix("failed to load adapter '") else {
        let grave = level.ends_with("[WARNING") || level.ends_with("[ERROR");
        return grave.then(|| format!("the loader says: {message}"));
    };
    // The loader tries every adapter in every folder, and most are simply not there.
    let (tried, reason) = failure.split_once("' with error: ")?;
    let absent = reason
        .strip_prefix(tried)
        .is_some_and(|rest| rest.ends_with(": No such file or directory"));
    let tried = Path::new(tried);
    (!absent || tried.is_symlink()).then(|| {
        format!("{} did not load: {reason}", tried.file_name().unwrap_or_default().display())
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    const ABSENT: &str = "cannot open shared object file: No such file or directory";

    #[rstest]
    #[case::absent(&format!("/lib/a.so: {ABSENT}"), false)]
    #[case::damaged("/lib/a.so: file too short", true)]
    #[case::lacks_its_driver(&format!("libcuda.so.1: {ABSENT}"), true)]
    fn only_an_adapter_that_is_there_is_complained_of(#[case] reason: &str, #[case] shown: bool) {
        let line =
            format!("<LOADER>[INFO]: failed to load adapter '/lib/a.so' with error: {reason}");
        assert_eq!(super::complaint(&line), shown.then(|| format!("a.so did not load: {reason}")));
    }
}
