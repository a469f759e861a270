//! The libraries that are really in this process, as the dynamic linker has them.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// A file whose code was loaded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LoadedLibrary {
    /// What it is.
    pub role: Role,
    /// Absolute, with every link followed.
    pub path: String,
    /// Its GNU build id in hex, if it has one. An archive has that of what it was linked into.
    pub build_id: Option<String>,
}

/// What a library is, going by the functions that it defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// UR's loader, or that of a native API.
    Loader,
    /// An adapter of UR.
    Adapter,
    /// The driver of a native API.
    Driver,
    /// Anything else that came in with them, such as a driver's compiler.
    #[serde(other)]
    Dependency,
}

/// The first that a library defines gives its role. Loaders and drivers share many exports.
const MARKS: [(&CStr, Role); 12] = [
    (c"urLoaderInit", Role::Loader),
    (c"urGetDeviceProcAddrTable", Role::Adapter),
    (c"zelLoaderGetVersions", Role::Loader),
    (c"zelLoaderGetVersion", Role::Dependency),
    (c"zeGetDeviceProcAddrTable", Role::Driver),
    (c"clGetPlatformIDs", Role::Driver),
    (c"clGetExtensionFunctionAddress", Role::Driver),
    (c"cuInit", Role::Driver),
    (c"nvmlInit_v2", Role::Driver),
    (c"hipInit", Role::Driver),
    (c"hsa_init", Role::Driver),
    (c"olInit", Role::Driver),
];

/// The archives in each shared object that the suite has linked.
static ARCHIVES: Mutex<BTreeMap<PathBuf, Vec<(Role, PathBuf)>>> = Mutex::new(BTreeMap::new());

/// Has `archives` listed in the place of `object`, which the user has never heard of.
pub(crate) fn stands_for(object: PathBuf, archives: Vec<(Role, PathBuf)>) {
    ARCHIVES.lock().unwrap_or_else(PoisonError::into_inner).insert(object, archives);
}

/// The libraries that the process had before a backend was loaded.
pub struct Preloaded(Vec<SharedObject>);

impl Preloaded {
    /// Those that it has now.
    pub fn now() -> Self {
        Self(shared_objects())
    }

    /// Every loader, adapter and driver in the process, and what else has been loaded since.
    pub fn and_loaded_since(&self) -> Vec<LoadedLibrary> {
        let archives = ARCHIVES.lock().unwrap_or_else(PoisonError::into_inner);
        let mut libraries = Vec::new();
        for object in shared_objects() {
            let name = object.path();
            let files = archives.get(name).cloned();
            for (role, file) in files.unwrap_or_else(|| vec![(object.role(), name.into())]) {
                if role != Role::Dependency || !self.0.contains(&object) {
                    let path = file.canonicalize().unwrap_or(file).display().to_string();
                    libraries.push(LoadedLibrary { role, path, build_id: object.build_id.clone() });
                }
            }
        }
        libraries.sort();
        libraries
    }
}

#[derive(PartialEq)]
struct SharedObject {
    name: CString,
    build_id: Option<String>,
}

impl SharedObject {
    fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(self.name.as_bytes()))
    }

    fn role(&self) -> Role {
        // An OpenCL driver may export all that the loader does.
        if self.path().file_name().is_some_and(|name| name.as_bytes().starts_with(b"libOpenCL.so"))
        {
            return Role::Loader;
        }
        // SAFETY: with this flag nothing is loaded, and so no initialiser runs.
        let handle =
            unsafe { libc::dlopen(self.name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        if handle.is_null() {
            return Role::Dependency;
        }
        // `dlsym` searches an object's dependencies too, so the address is traced to its file.
        // SAFETY: the handle is open, and `dladdr` fills `found` with a C string if it succeeds.
        let defines = |symbol: &CStr| unsafe {
            let (address, mut found) = (libc::dlsym(handle, symbol.as_ptr()), std::mem::zeroed());
            !address.is_null()
                && libc::dladdr(address, &mut found) != 0
                && CStr::from_ptr(found.dli_fname) == self.name.as_c_str()
        };
        let mark = MARKS.iter().find(|(symbol, _)| defines(symbol));
        // SAFETY: this gives back the reference from above, and leaves no error for a driver to find.
        unsafe {
            libc::dlclose(handle);
            libc::dlerror();
        }
        mark.map_or(Role::Dependency, |(_, role)| *role)
    }
}

/// Those that came from a file, which leaves out the executable and the kernel's own.
fn shared_objects() -> Vec<SharedObject> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, list: *mut c_void) -> c_int {
        // SAFETY: the C library describes a loaded object, and `list` is the vector below.
        let (info, list) = unsafe { (&*info, &mut *list.cast::<Vec<SharedObject>>()) };
        // SAFETY: the name and the program headers last for as long as this call.
        let (name, headers) = unsafe {
            let headers = std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
            (CStr::from_ptr(info.dlpi_name), headers)
        };
        let mut notes = headers.iter().filter(|header| header.p_type == libc::PT_NOTE);
        let build_id = notes.find_map(|header| {
            let start = info.dlpi_addr.wrapping_add(header.p_vaddr) as *const u8;
            // SAFETY: a segment of notes lies within one that is mapped.
            let notes = unsafe { std::slice::from_raw_parts(start, header.p_memsz as usize) };
            build_id(notes, header.p_align.max(4) as usize)
        });
        if name.to_bytes().contains(&b'/') {
            list.push(SharedObject { name: name.into(), build_id });
        }
        0
    }
    let mut list = Vec::<SharedObject>::new();
    // SAFETY: `add` takes the pointer for what it is.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut list).cast()) };
    list
}

/// The build id among ELF `notes`, each of which is three words, an owner and its content.
fn build_id(mut notes: &[u8], alignment: usize) -> Option<String> {
    const NT_GNU_BUILD_ID: usize = 3;
    loop {
        let word = |at| Some(u32::from_ne_bytes(*notes.get(at..)?.first_chunk()?) as usize);
        let (owner_end, size, kind) = (12 + word(0)?, word(4)?, word(8)?);
        let start = owner_end.next_multiple_of(alignment);
        if kind == NT_GNU_BUILD_ID && notes.get(12..owner_end)? == b"GNU\0" {
            return Some(
                notes.get(start..start + size)?.iter().map(|b| format!("{b:02x}")).collect(),
            );
        }
        notes = notes.get((start + size).next_multiple_of(alignment)..)?;
    }
}
