//! Writing a file so that a failure leaves the earlier one as it was.

use atomic_write_file::AtomicWriteFile;
use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// What a file's content is written to. Its type is known, so a small write is no dynamic call.
pub(crate) type Buffer<'a> = BufWriter<&'a mut dyn Write>;

/// What a path leads to.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// This process's standard output, by one of its names.
    Stdout,
    /// A pipe, a device or an open descriptor, which can only be written in place.
    Stream(PathBuf),
    /// An ordinary file, which need not exist yet, in a folder that does.
    File(PathBuf),
}

impl Target {
    /// Follows links one at a time: `/dev/stdout` may end at an ordinary file, which the shell
    /// holds open and would not see replaced.
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let name = path.file_name().filter(|_| !path.to_string_lossy().ends_with('/'));
            let name = name.ok_or(ErrorKind::IsADirectory)?;
            let folder = real_folder(&path)?;
            path = folder.join(name);
            if folder.starts_with("/proc") && folder.ends_with("fd") {
                let stdout = Path::new(&format!("/proc/{}/fd/1", std::process::id())) == path;
                return Ok(if stdout { Self::Stdout } else { Self::Stream(path) });
            }
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
                Ok(found) if !found.is_file() => return Ok(Self::Stream(path)),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    /// Writes what `content` does. A reader that has gone away, as `head` does, is no error.
    pub fn write(&self, content: impl FnOnce(&mut Buffer) -> io::Result<()>) -> io::Result<()> {
        let written = match self {
            Self::Stdout => buffered(io::stdout().lock(), content),
            Self::Stream(path) => buffered(OpenOptions::new().append(true).open(path)?, content),
            Self::File(path) => swap_in(path, content),
        };
        written.or_else(|error| match error.kind() {
            ErrorKind::BrokenPipe => Ok(()),
            _ => Err(error),
        })
    }
}

/// Replaces the file that `path` leads to with `bytes`.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Target::of(path)?.write(|out| out.write_all(bytes))
}

fn real_folder(path: &Path) -> io::Result<PathBuf> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    folder.canonicalize().map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            io::Error::new(error.kind(), format!("the folder {} does not exist", folder.display()))
        }
        _ => error,
    })
}

fn buffered(
    mut out: impl Write,
    content: impl FnOnce(&mut Buffer) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = Buffer::with_capacity(1 << 16, &mut out);
    content(&mut out)?;
    out.flush()
}

fn swap_in(path: &Path, content: impl FnOnce(&mut Buffer) -> io::Result<()>) -> io::Result<()> {
    // Renaming asks only for the folder's permission, so the file's own is asked for here.
    if path.exists() {
        OpenOptions::new().write(true).open(path)?;
    }
    let mut file = AtomicWriteFile::open(path)?;
    buffered(&mut file, content)?;
    file.commit()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    #[test]
    fn a_failed_write_keeps_the_earlier_file_and_leaves_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report");
        fs::write(&path, "earlier").unwrap();
        let written = Target::of(&path).unwrap().write(|out| {
            out.write_all(&[0; 100_000])?;
            Err(ErrorKind::StorageFull.into())
        });
        assert_eq!(written.unwrap_err().kind(), ErrorKind::StorageFull);
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn links_and_permissions_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (link, file) = (folder.path().join("link"), folder.path().join("file"));
        symlink("file", &link).unwrap();
        replace(&link, b"first").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        replace(&link, b"second").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "second");
        assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o640);
    }

    #[test]
    fn devices_and_descriptors_are_written_in_place() {
        assert_eq!(Target::of(Path::new("/dev/stdout")).unwrap(), Target::Stdout);
        assert_eq!(Target::of(Path::new("/dev/null")).unwrap(), Target::Stream("/dev/null".into()));

        let (reader, writer) = io::pipe().unwrap();
        replace(Path::new(&format!("/dev/fd/{}", writer.as_raw_fd())), b"piped").unwrap();
        drop(writer);
        assert_eq!(io::read_to_string(reader).unwrap(), "piped");
    }

    #[test]
    fn a_folder_a_missing_folder_and_a_loop_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        symlink("loop", folder.path().join("loop")).unwrap();
        let refusal = |name| Target::of(&folder.path().join(name)).unwrap_err().to_string();
        assert_eq!(refusal("."), "is a directory");
        assert_eq!(refusal("new/"), "is a directory");
        assert!(refusal("absent/report").ends_with("absent does not exist"));
        assert_eq!(refusal("loop"), "too many levels of symbolic links");
    }
}
