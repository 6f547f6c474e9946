//! Writes the result whole or not at all, and warnings beside it.

use sinew_rig::files::{self, printable};
use std::io::Write;
use std::path::Path;

/// Refuses an output that is an input or cannot be written, before any work is done.
pub fn check<'a>(path: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result<(), String> {
    let refuse = |why: &str| Err(format!("{}: {why}", path.display()));
    let real = path.canonicalize().ok();
    if real.is_some() && inputs.any(|input| input.canonicalize().ok() == real) {
        return refuse("it is one of the inputs; choose another output");
    }
    // This also protects the buffers and textures that an input refers to.
    if !has_extension(path, "glb") && !has_extension(path, "vrm") {
        return refuse("the output is a GLB file, so its name must end in .glb, or in .vrm for a VRM target");
    }
    files::check_writable(path).map_err(|error| format!("{}: {error}", path.display()))
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    files::write(path, bytes).map_err(|error| format!("{}: {error}", path.display()))
}

pub fn warn<'a>(path: &Path, warnings: impl IntoIterator<Item = &'a String>) {
    for warning in warnings {
        let flag = if warning.ends_with("state which is meant") { " with --positions add|replace" } else { "" };
        _ = writeln!(std::io::stderr(), "warning: {}: {}{flag}", printable(path.display()), printable(warning));
    }
}
