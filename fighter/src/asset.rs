//! A model with the file that it came from.

use sinew_retarget::motion_span;
use sinew_rig::Model;
use std::path::{Path, PathBuf};

/// A character or a pack of clips. Its file is named in messages and fighter files.
///
/// A [`Model`] converts into one with no file.
#[derive(Clone, Debug)]
pub struct Asset {
    pub(crate) model: Model,
    pub(crate) file: Option<PathBuf>,
    /// What its only clip was called before it was named after the file.
    pub(crate) former_name: Option<String>,
}

impl Asset {
    /// Reads a file in any format whose feature is on.
    ///
    /// # Errors
    /// Names the file and the cause.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, crate::Error> {
        let path: &Path = path.as_ref();
        #[cfg(any(feature = "gltf", feature = "fbx", feature = "bvh"))]
        return Ok(Self::new(Model::load(path).map_err(crate::Error::new)?, path));
        #[cfg(not(any(feature = "gltf", feature = "fbx", feature = "bvh")))]
        Err(crate::Error::new("reading it needs the feature `gltf`, `fbx` or `bvh`").in_file(Some(path)))
    }

    /// A model that was read from `file`. If it has only one clip that moves, that clip is named after the file.
    pub fn new(mut model: Model, file: impl Into<PathBuf>) -> Self {
        let file: PathBuf = file.into();
        let mut moving = (0..model.clips.len()).filter(|&index| motion_span(&model, &model.clips[index]).is_some());
        let (only, mut former_name) = (moving.next().filter(|_| moving.next().is_none()), None);
        if let (Some(only), Some(stem)) = (only.map(|index| &mut model.clips[index]), file.file_stem()) {
            former_name = Some(only.name().to_owned());
            *only = only.clone().with_name(stem.to_string_lossy());
        }
        Self { model, file: Some(file), former_name }
    }

    /// What the file holds.
    pub fn model(&self) -> &Model {
        &self.model
    }
}

impl From<Model> for Asset {
    fn from(model: Model) -> Self {
        Self { model, file: None, former_name: None }
    }
}
