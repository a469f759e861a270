//! Links a static loader into a shared object, which is kept in the user's cache.

use super::folder;
use crate::libraries::{self, Role};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What the loader and its static adapters use, and UR builds or else takes from the system.
const DEPENDENCIES: [&str; 6] =
    ["libumf", "libze_loader", "liblevel_zero_utils", "libhwloc", "libxpti", "libbacktrace"];
/// How many lines of the linker's complaint are shown.
const SHOWN: usize = 3;

/// The shared object that is made of `loader` and the archives that were built with it.
pub(super) fn link(loader: &Path) -> Result<PathBuf, String> {
    let loader = loader.canonicalize().map_err(|error| error.to_string())?;
    let folder = loader.parent().unwrap_or(Path::new("/"));
    if folder.to_string_lossy().contains([':', '$']) {
        return Err("the linker cannot record a folder with `:` or `$` in its name".into());
    }
    let others = other_archives(&loader, folder);
    let slot = cache()?.join(digest(&loader));
    let stamp = |file: &PathBuf| {
        let status = file.metadata().ok()?;
        Some((file.clone(), status.len(), status.ctime(), status.ctime_nsec()))
    };
    let stamps: Vec<_> = [&loader].into_iter().chain(&others).map(stamp).collect();
    let object = slot.join(digest((stamps, variable("CXX"), variable("LDFLAGS"))) + ".so");

    let unwritable = |error| format!("{}: {error} (XDG_CACHE_HOME moves it)", slot.display());
    if !object.exists() {
        fs::create_dir_all(&slot).map_err(unwritable)?;
        // Several runs may link at once, and none must load half a file.
        let unfinished = tempfile::NamedTempFile::new_in(&slot).map_err(unwritable)?;
        let unfinished = unfinished.into_temp_path();
        run_linker(&loader, &others, folder, &unfinished)?;
        unfinished.persist(&object).map_err(|error| unwritable(error.error))?;
        let outdated = |file: &PathBuf| *file != object && file.extension() == object.extension();
        for file in entries(&slot).filter(outdated) {
            // One that stays costs only space.
            let _ = fs::remove_file(file);
        }
    }
    let role = |file: &Path| match name(file).starts_with("libur_adapter_") {
        true => Role::Adapter,
        false => Role::Dependency,
    };
    let others = others.into_iter().map(|file| (role(&file), file));
    libraries::stands_for(object.clone(), others.chain([(Role::Loader, loader)]).collect());
    Ok(object)
}

fn run_linker(loader: &Path, others: &[PathBuf], folder: &Path, out: &Path) -> Result<(), String> {
    let mut command = compiler();
    command.args(["-shared", "-o"]).arg(out);
    command.args(["-Wl,--build-id,--no-undefined,-Bsymbolic", "-Wl,--whole-archive"]).arg(loader);
    command.arg("-Wl,--no-whole-archive,--start-group").args(others);
    command.arg("-Wl,--end-group,--as-needed");
    let configured = folder.parent().map(folder::cmake_values).unwrap_or_default();
    for library in DEPENDENCIES {
        let file = format!("{library}.so");
        let found = configured.iter().map(|(_, value)| PathBuf::from(value));
        let mut known = [folder.join(&file)].into_iter().chain(found.filter(|f| name(f) == file));
        command.args(known.find(|file| file.exists()).or_else(|| system_library(&file)));
    }
    // The old kind of search path comes before LD_LIBRARY_PATH, so the build's own adapters do.
    command.args(["-Wl,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker"]).arg(folder);
    command.args(variable("LDFLAGS")).args(["-ldl", "-pthread"]);

    let program = command.get_program().display().to_string();
    let output = command.output();
    let output = output.map_err(|error| format!("{program}: {error} (CXX names the compiler)"))?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let said: Vec<_> = said.lines().take(SHOWN).collect();
    Err(format!("{program} ended with {}: {}", output.status, said.join("; ")))
}

fn compiler() -> Command {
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
fn other_archives(loader: &Path, folder: &Path) -> Vec<PathBuf> {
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

fn cache() -> Result<PathBuf, String> {
    let named = std::env::var_os("XDG_CACHE_HOME").filter(|path| Path::new(path).is_absolute());
    let root = named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")));
    Ok(root.ok_or("there is no cache folder: set XDG_CACHE_HOME")?.join("ur-conform/loaders"))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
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
