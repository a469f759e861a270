//! Links a static loader into a shared object, which is kept in the user's cache.

use super::folder;
use crate::Tether;
use crate::libraries::{self, Role};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

/// What the loader and its static adapters use, and UR builds or else takes from the system.
const DEPENDENCIES: [&str; 6] =
    ["libumf", "libze_loader", "liblevel_zero_utils", "libhwloc", "libxpti", "libbacktrace"];
/// How many lines of the linker's complaint are shown.
const SHOWN: usize = 3;

/// The shared object that is made of `loader` and the archives that were built with it.
pub(super) fn link(loader: &Path, is_cancelled: fn() -> bool) -> Result<PathBuf, String> {
    let loader = loader.canonicalize().map_err(|error| error.to_string())?;
    if folder_of(&loader).to_string_lossy().contains([':', '$']) {
        return Err("the linker cannot record a folder with `:` or `$` in its name".into());
    }
    let others = other_archives(&loader);
    let slot = crate::cache_folder()?.join("loaders").join(digest(&loader));
    let stamp = |file: &PathBuf| {
        let status = file.metadata().ok()?;
        Some((file.clone(), status.len(), status.ctime(), status.ctime_nsec()))
    };
    let stamps: Vec<_> = [&loader].into_iter().chain(&others).map(stamp).collect();
    let inputs = digest((stamps, variable("CXX"), variable("LDFLAGS")));
    // The name vouches for the file as it was linked, so one that was cut short is not taken.
    let sound_name = |file: &Path| {
        let status = file.metadata().ok()?;
        Some(slot.join(format!("{inputs}-{}.so", digest((status.len(), status.modified().ok()?)))))
    };
    let is_sound = |file: &PathBuf| sound_name(file).as_ref() == Some(file);

    let unwritable = |error| format!("{}: {error} (XDG_CACHE_HOME moves it)", slot.display());
    let link_anew = || -> Result<PathBuf, String> {
        fs::create_dir_all(&slot).map_err(unwritable)?;
        // Several runs may link at once, and none must load half a file.
        let unfinished = tempfile::NamedTempFile::new_in(&slot).map_err(unwritable)?;
        let unfinished = unfinished.into_temp_path();
        run_linker(&loader, &unfinished, is_cancelled)?;
        File::open(&unfinished).and_then(|file| file.sync_all()).map_err(unwritable)?;
        let object = sound_name(&unfinished).ok_or("the linker's output is gone")?;
        unfinished.persist(&object).map_err(|error| unwritable(error.error))?;
        let outdated = |file: &PathBuf| file.extension() == object.extension() && !is_sound(file);
        for file in entries(&slot).filter(outdated) {
            // One that stays costs only space.
            let _ = fs::remove_file(file);
        }
        Ok(object)
    };
    let object = entries(&slot).filter(is_sound).min().map_or_else(link_anew, Ok)?;
    let role = |file: &Path| match name(file).starts_with("libur_adapter_") {
        true => Role::Adapter,
        false => Role::Dependency,
    };
    let others = others.into_iter().map(|file| (role(&file), file));
    libraries::stands_for(object.clone(), others.chain([(Role::Loader, loader)]).collect());
    Ok(object)
}

fn run_linker(loader: &Path, out: &Path, is_cancelled: fn() -> bool) -> Result<(), String> {
    let mut command = compiler();
    command.args(["-shared", "-o"]).arg(out).arg("-Wl,--build-id,--no-undefined,-Bsymbolic");
    add_libraries(&mut command, loader);

    let program = command.get_program().display().to_string();
    let ended = run_tethered(command, folder_of(out), is_cancelled);
    let (status, said) =
        ended.map_err(|error| format!("{program}: {error} (CXX names the compiler)"))?;
    if status.success() {
        return Ok(());
    }
    let said: Vec<_> = said.lines().take(SHOWN).collect();
    Err(format!("{program} ended with {status}: {}", said.join("; ")))
}

/// Runs `command` so that no process of it outlives this one, and gives its complaints, which it
/// writes to a file in `folder`.
fn run_tethered(
    mut command: Command,
    folder: &Path,
    is_cancelled: fn() -> bool,
) -> io::Result<(ExitStatus, String)> {
    let (tether, mut complaints) = (Tether::new()?, tempfile::tempfile_in(folder)?);
    command.stdout(Stdio::null()).stderr(complaints.try_clone()?).process_group(0);
    let mut child = command.spawn()?;
    // Without it the link is as good, and only outlives a run that is killed.
    let _ = tether.tie(&child);
    while child.try_wait()?.is_none() && !is_cancelled() {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill()?;
    let (status, mut said) = (child.wait()?, Vec::new());
    complaints.rewind().and_then(|()| complaints.read_to_end(&mut said))?;
    Ok((status, String::from_utf8_lossy(&said).into()))
}

/// Has `command` link the whole of `loader`, with all that it needs.
pub(super) fn add_libraries(command: &mut Command, loader: &Path) {
    let folder = folder_of(loader);
    command.arg("-Wl,--whole-archive").arg(loader);
    command.arg("-Wl,--no-whole-archive,--start-group").args(other_archives(loader));
    command.arg("-Wl,--end-group,--as-needed");
    let configured = folder.parent().map(folder::cmake_values).unwrap_or_default();
    for library in DEPENDENCIES {
        let file = format!("{library}.so");
        let found = configured.iter().map(|(_, value)| PathBuf::from(value));
        let mut known = [folder.join(&file)].into_iter().chain(found.filter(|f| name(f) == file));
        command.args(known.find(|file| file.exists()).or_else(|| system_library(&file)));
    }
    add_search_path(command, loader);
    command.args(variable("LDFLAGS")).args(["-ldl", "-pthread"]);
}

/// Has what `command` links look for libraries beside `loader`.
pub(super) fn add_search_path(command: &mut Command, loader: &Path) {
    // The old kind of search path comes before LD_LIBRARY_PATH, so the build's own adapters do.
    command
        .args(["-Wl,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker"])
        .arg(folder_of(loader));
}

pub(super) fn compiler() -> Command {
    let words = variable("CXX");
    let mut command = Command::new(words.first().map_or("c++", String::as_str));
    command.args(words.iter().skip(1)).stdin(Stdio::null());
    command
}

fn system_library(file: &str) -> Option<PathBuf> {
    let output = compiler().arg(format!("-print-file-name={file}")).output().ok()?;
    Some(PathBuf::from(String::from_utf8_lossy(&output.stdout).trim())).filter(|f| f.is_absolute())
}

/// UR's own archives beside `loader`, and those of its dependencies, some of which are built
/// in a folder of their own.
fn other_archives(loader: &Path) -> Vec<PathBuf> {
    let folder = folder_of(loader);
    let build = folder.parent().unwrap_or(folder);
    let external = entries(build).filter(|each| name(each).ends_with("-prefix"));
    let fetched = external.chain(entries(&build.join("_deps"))).map(|each| each.join("lib"));
    let wanted = |file: &PathBuf| {
        let name = name(file);
        name.ends_with(".a")
            && !name.starts_with("libur_loader")
            && file != loader
            && DEPENDENCIES.iter().chain(&["libur_"]).any(|start| name.starts_with(start))
    };
    let folders = fetched.chain([folder.into()]);
    let mut archives: Vec<_> = folders.flat_map(|each| entries(&each)).filter(wanted).collect();
    archives.sort();
    archives
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn folder_of(loader: &Path) -> &Path {
    loader.parent().unwrap_or(Path::new("/"))
}

fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into()
}

/// The words of a variable of the build tools.
fn variable(name: &str) -> Vec<String> {
    let value = std::env::var_os(name).unwrap_or_default();
    value.to_string_lossy().split_whitespace().map(Into::into).collect()
}

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
