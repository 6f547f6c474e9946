//! The files that a model refers to.

use super::error::{Fault, fault};
use std::path::{Component, Path, PathBuf};

pub struct Folder {
    /// `None` for a model in memory.
    path: Option<PathBuf>,
    outside: bool,
}

impl Folder {
    pub fn of(model: Option<&Path>, outside: bool) -> Self {
        Self { path: model.and_then(|model| std::path::absolute(model).ok()?.parent()?.canonicalize().ok()), outside }
    }

    /// The file that a reference means. It may be written with either slash and, as on Windows, in another case.
    pub fn find(&self, reference: &str) -> Result<PathBuf, Fault> {
        let folder = self.path.as_ref().ok_or_else(|| fault!("a model in memory cannot refer to other files"))?;
        let reference = reference.replace('\\', "/");
        if reference.contains("://") || reference.starts_with("//") {
            return Err(fault!("it is an address, and nothing is fetched over a network"));
        }
        let refusal = || fault!("it is outside the model's folder; move it there, or allow outside files");
        let mut path = folder.clone();
        for part in Path::new(&reference).components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = path.pop(),
                Component::Normal(name) if !self.outside && !path.starts_with(folder) => path.push(name),
                Component::Normal(name) => path = entry(&path, name),
                Component::RootDir | Component::Prefix(_) => path.push(part),
            }
        }
        // Once before touching the file, and again with links followed.
        let inside = |path: PathBuf| if self.outside || path.starts_with(folder) { Ok(path) } else { Err(refusal()) };
        inside(inside(path)?.canonicalize().map_err(|error| fault!("cannot read it: {error}"))?)
    }
}

fn entry(folder: &Path, name: &std::ffi::OsStr) -> PathBuf {
    let exact = folder.join(name);
    if exact.exists() {
        return exact;
    }
    let lower = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| lower(&entry.file_name()) == lower(name)).map(|entry| entry.path()).min().unwrap_or(exact)
}
