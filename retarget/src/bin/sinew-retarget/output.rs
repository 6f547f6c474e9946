//! Writes the result whole or not at all, and warnings beside it.

use std::io::Write;
use std::path::Path;
use tempfile::NamedTempFile;

/// Refuses an output that is an input or cannot be written, before any work is done.
pub fn check<'a>(path: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result<(), String> {
    let refuse = |why: &str| Err(format!("{}: {why}", path.display()));
    let real = path.canonicalize().ok();
    if real.is_some() && inputs.any(|input| input.canonicalize().ok() == real) {
        return refuse("it is one of the inputs; choose another output");
    }
    // This also protects the buffers and textures that an input refers to.
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb")) {
        return refuse("the output is a GLB file, so its name must end in .glb");
    }
    if path.exists() && !path.is_file() {
        return refuse("it is not a file");
    }
    beside(path).map(drop).map_err(|error| unwritable(path, &error))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let write = || {
        let mut file = beside(path)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &std::io::Error) -> String {
    format!("{}: cannot write it: {}", path.display(), error.kind())
}

/// A temporary file in the same folder, with the permissions of any new file.
fn beside(path: &Path) -> std::io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))
}

pub fn warn<'a>(path: &Path, warnings: impl IntoIterator<Item = &'a String>) {
    for warning in warnings {
        _ = writeln!(std::io::stderr(), "warning: {}: {warning}", path.display());
    }
}
