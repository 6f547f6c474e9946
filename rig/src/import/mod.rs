//! Reads models and motion from files.

#[cfg(any(feature = "gltf", feature = "fbx"))]
mod bind;
#[cfg(feature = "bvh")]
mod bvh;
mod clips;
#[cfg(feature = "gltf")]
mod document;
mod error;
#[cfg(feature = "fbx")]
mod fbx;
#[cfg(any(feature = "gltf", feature = "fbx"))]
mod folder;
#[cfg(feature = "gltf")]
pub(crate) mod gltf;
#[cfg(any(feature = "gltf", feature = "fbx"))]
mod images;
mod limits;
#[cfg(any(feature = "gltf", feature = "fbx"))]
mod nodes;

#[cfg(feature = "gltf")]
pub use document::Document;
pub use error::ImportError;

use crate::files::{decode_text, read_bytes};
use crate::{Humanoid, JointId, Model};
use error::{Fault, fault};
use std::path::Path;

#[cfg(feature = "gltf")]
use gltf::Original;
#[cfg(not(feature = "gltf"))]
type Original = ();

/// The axis that points up in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UpAxis {
    /// As in Sinew and glTF.
    Y,
    /// As in Blender and 3ds Max. A point (x, y, z) arrives as (x, z, -y).
    Z,
}

/// What the position channels of a BVH file do to a joint's OFFSET.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Positions {
    /// They are the whole translation.
    Replace,
    /// They are added to it.
    Add,
}

/// How to read a file, where [`Model::load`] is not enough.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use = "settings do nothing until `load` or `read`"]
pub struct Import {
    unit: Option<f32>,
    up: Option<UpAxis>,
    positions: Option<Positions>,
    outside_folder: bool,
}

impl Model {
    /// Reads a glTF, GLB, VRM, VRMA, FBX or BVH file, as far as the crate's features allow, into metres with +Y up.
    ///
    /// The content tells the format, not the extension. What was assumed or left out is in [`Model::warnings`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        Import::new().load(path)
    }
}

impl Import {
    /// The settings of [`Model::load`].
    pub fn new() -> Self {
        Self::default()
    }

    /// The length of a BVH file's unit in metres, instead of a guess. Other formats state their own, and refuse this.
    pub fn with_unit(self, metres: f32) -> Self {
        Self { unit: Some(metres), ..self }
    }

    /// The up axis of a BVH file, instead of a guess. Other formats state their own, and refuse this.
    pub fn with_up(self, axis: UpAxis) -> Self {
        Self { up: Some(axis), ..self }
    }

    /// What a BVH file's position channels mean, instead of a guess. Other formats refuse this.
    pub fn with_positions(self, positions: Positions) -> Self {
        Self { positions: Some(positions), ..self }
    }

    /// Whether a model may refer to buffers and textures outside its own folder; off by default. Nothing is ever
    /// fetched over a network.
    pub fn with_outside_folder(self, allowed: bool) -> Self {
        Self { outside_folder: allowed, ..self }
    }

    /// Reads the file at `path`, and those that it refers to.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model, ImportError> {
        let path = path.as_ref();
        let model = read_file(path).and_then(|bytes| self.model(&bytes, Some(path), None));
        model.map_err(|fault| ImportError::new(Some(path), fault))
    }

    /// Reads a file that is in memory. It cannot refer to other files.
    pub fn read(&self, bytes: &[u8]) -> Result<Model, ImportError> {
        self.model(bytes, None, None).map_err(|fault| ImportError::new(None, fault))
    }

    /// A glTF file is kept whole in `original`, if that is given.
    fn model(
        &self,
        bytes: &[u8],
        path: Option<&Path>,
        original: Option<&mut Option<Original>>,
    ) -> Result<Model, Fault> {
        limits::check("bytes", bytes.len(), limits::FILE_BYTES)?;
        let binary = [&b"glTF"[..], b"Kaydara FBX", b"PK\x03\x04"].iter().any(|magic| bytes.starts_with(magic));
        let text = if binary { None } else { Some(decode_text(bytes)?) };
        let bytes = text.as_ref().map_or(bytes, |text| text.content.as_bytes());
        let format = Format::of(bytes)?;
        if format != Format::Bvh && (self.unit.is_some() || self.up.is_some() || self.positions.is_some()) {
            return Err(fault!("it states its own unit, up axis and positions; those settings are for BVH"));
        }
        #[cfg(not(feature = "gltf"))]
        let _ = original;
        let mut model = match format {
            #[cfg(feature = "gltf")]
            Format::Gltf => gltf::read(bytes, &folder::Folder::of(path, self.outside_folder), original),
            #[cfg(feature = "fbx")]
            Format::Fbx => fbx::read(bytes, &folder::Folder::of(path, self.outside_folder)),
            #[cfg(feature = "bvh")]
            Format::Bvh => {
                let text = text.as_ref().map_or("", |text| &text.content);
                bvh::read(text, &path.and_then(Path::file_stem).unwrap_or_default().to_string_lossy(), self)
            }
            #[allow(unreachable_patterns, reason = "with every feature on")]
            _ => Err(fault!("reading it needs the `{}` feature of sinew-rig", format!("{format:?}").to_lowercase())),
        }
        .map_err(|fault| fault.noting(text.as_ref().and_then(|text| text.warning.as_ref())))?;
        if model.humanoid.is_none() {
            model.humanoid = Humanoid::detect_in::<JointId>(&model, []).ok();
        }
        if model.humanoid.is_none() {
            model = model.completed().unwrap_or(model);
        }
        model.warnings.extend(text.and_then(|text| text.warning));
        let mut seen = std::collections::BTreeSet::new();
        model.warnings.retain(|warning| seen.insert(warning.clone()));
        Ok(model)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Gltf,
    Fbx,
    Bvh,
}

impl Format {
    fn of(bytes: &[u8]) -> Result<Self, Fault> {
        let text = bytes.trim_ascii_start();
        let head = String::from_utf8_lossy(&text[..text.len().min(4096)]).to_lowercase();
        let starts_line = |word: &str| head.split(['\n', '\r']).any(|line| line.trim_start().starts_with(word));
        match () {
            () if text.is_empty() => Err(fault!("it is empty")),
            () if bytes.starts_with(b"glTF") || text.starts_with(b"{") => Ok(Self::Gltf),
            () if head.starts_with("kaydara fbx") || starts_line("; fbx") || starts_line("fbxheader") => Ok(Self::Fbx),
            () if starts_line("hierarchy") => Ok(Self::Bvh),
            () if head.starts_with("version https://git-lfs") => {
                Err(fault!("it is a Git LFS pointer; fetch the file itself with `git lfs pull`"))
            }
            () if bytes.starts_with(b"PK\x03\x04") => Err(fault!("it is a ZIP archive; unpack it first")),
            () => Err(fault!("it does not begin as a glTF, GLB, VRM, FBX or BVH file does")),
        }
    }
}

/// The bytes of a plain file within the size limit.
fn read_file(path: &Path) -> Result<Vec<u8>, Fault> {
    Ok(read_bytes(path, limits::FILE_BYTES)?)
}

/// The name, with `#place` added if it is taken.
#[cfg(any(feature = "gltf", feature = "fbx"))]
fn unique(name: String, place: std::fmt::Arguments, taken: &mut std::collections::BTreeSet<String>) -> String {
    if taken.insert(name.clone()) { name } else { format!("{name}#{place}") }
}
