//! Functions and source lines for the frames of a backtrace, from the system's `addr2line`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::process::{Command, Stdio};

/// The frames of a worker's stack, less the suite's own beneath its call of the driver.
pub(super) fn frames(trace: &str) -> Vec<String> {
    let mut frames: Vec<&str> = trace.lines().collect();
    // The outermost frame is the program's start, or a thread's in the C library.
    let program = std::env::current_exe().unwrap_or_default();
    let is_ours = |frame: &&str| {
        place(frame).is_some_and(|(file, _)| {
            program.as_os_str() == file || file == "/proc/self/exe" || file.contains("/libc.so")
        })
    };
    if let Some(last) = frames.iter().rposition(|frame| !is_ours(frame)) {
        frames.truncate(last + 1);
    }
    frames.into_iter().map(Into::into).collect()
}

/// Adds to each frame what its library's symbols and debug information tell of it.
pub(crate) fn symbolize(mut frames: Vec<&mut String>) {
    let mut offsets = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (file, offset) in frames.iter().filter_map(|frame| place(frame)) {
        offsets.entry(file).or_default().insert(offset);
    }
    let mut known = BTreeMap::new();
    for (file, offsets) in offsets {
        let mut command = Command::new("addr2line");
        command.args(["--functions", "--demangle", "--exe", file]).args(&offsets);
        // It would otherwise go to the network for debug information.
        let Ok(output) = command.env_remove("DEBUGINFOD_URLS").stdin(Stdio::null()).output() else {
            return;
        };
        let output = String::from_utf8_lossy(&output.stdout);
        let (lines, has_symbols) =
            (Vec::from_iter(output.lines()), has_symbol_table(file) == Some(true));
        for (offset, pair) in offsets.iter().zip(lines.chunks_exact(2)) {
            let source = pair[1]
                .split(" (discriminator")
                .next()
                .filter(|source| !source.ends_with([':', '?']) && !source.ends_with(":0"));
            let at = source.map(|source| format!(" at {source}")).unwrap_or_default();
            let sure = has_symbols || source.is_some();
            let entry =
                (pair[0] != "??").then(|| (format!("{file}+{offset} in {}{at}", pair[0]), sure));
            known.extend(entry.map(|entry| (format!("{file}+{offset}"), entry)));
        }
    }
    for frame in &mut frames {
        let Some(address) = place(frame).map(|(file, offset)| format!("{file}+{offset}")) else {
            continue;
        };
        // In a stripped library it names the nearest export, which is right only if the worker did too.
        if let Some((named, _)) =
            known.get(&address).filter(|(_, sure)| *sure || address != **frame)
        {
            frame.clone_from(named);
        }
    }
}

/// The file and the offset of `/lib/libfoo.so+0x1a2b in foo`.
fn place(frame: &str) -> Option<(&str, &str)> {
    let (file, rest) = frame.split_at(frame.rfind("+0x")?);
    Some((file, rest[1..].split(' ').next()?))
}

/// Whether a 64-bit ELF file has a section of the type `SHT_SYMTAB`.
fn has_symbol_table(path: &str) -> Option<bool> {
    let file = File::open(path).ok()?;
    let read = |offset: u64| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes, offset).ok().map(|()| u64::from_le_bytes(bytes))
    };
    let (sections, count) = (read(0x28)?, read(0x3c)? as u16);
    let kind = |index: u16| Some(read(sections.checked_add(u64::from(index) * 64 + 4)?)? as u32);
    Some((0..count).any(|index| kind(index) == Some(2)))
}
