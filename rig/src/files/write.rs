//! Atomic writes: a temporary file beside the real one, renamed over it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// As many symbolic links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes a file whole or not at all.
///
/// A file that exists keeps its permissions, a symbolic link is written through, and a read-only file is refused. An
/// error reads `cannot write it: …` and does not repeat the path.
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> io::Result<()> {
    let write = || {
        let (mut temporary, real) = prepare(path.as_ref())?;
        temporary.as_file_mut().write_all(content.as_ref())?;
        temporary.as_file().sync_all()?;
        temporary.persist(real).map(drop).map_err(|error| error.error)
    };
    write().map_err(unwritable)
}

/// Gives the error that [`write`](fn@write) would for this path, and changes nothing.
pub fn check_writable(path: impl AsRef<Path>) -> io::Result<()> {
    prepare(path.as_ref()).map(drop).map_err(unwritable)
}

fn unwritable(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write it: {error}"))
}

/// An empty temporary file with the right permissions, and the path that it is to replace.
fn prepare(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let real = follow_links(path)?;
    let existing = real.metadata().ok();
    if let Some(metadata) = &existing {
        if !metadata.is_file() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a file"));
        }
        if metadata.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        // A rename needs only the folder's permission, so the file's own is asked for here.
        File::options().write(true).open(&real)?;
    }
    let folder = real.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let temporary = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Some(metadata) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Not every user may give a file away, and the content matters more than its owner.
            _ = fchown(temporary.as_file(), None, Some(metadata.gid()));
            _ = fchown(temporary.as_file(), Some(metadata.uid()), None);
        }
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    Ok((temporary, real))
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(Path::new("")).join(next);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
