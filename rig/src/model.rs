//! A skeleton with all that belongs to it.

use crate::{Clip, Humanoid, Pose, Skeleton, SkinnedMesh};

/// A skeleton with its meshes and clips, as a file or the [mannequin](crate::mannequin) gives them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// What the meshes follow and the clips move.
    pub skeleton: Skeleton,
    /// Empty in a file of motion alone.
    pub meshes: Vec<SkinnedMesh>,
    /// In the file's order, empty ones too.
    pub clips: Vec<Clip>,
    /// The roles of the joints, if the figure is a humanoid.
    pub humanoid: Option<Humanoid>,
    /// The pose in which the skin was bound, where a file gives one. The figure as a whole may be turned or moved in it.
    pub bind_pose: Option<Pose>,
    /// The names of a glTF file's top-level extensions, such as `VRMC_vrm`. Their data is not kept, humanoid roles
    /// apart, so writing a GLB warns of each.
    pub extensions: Vec<String>,
    /// What an import assumed or left out, one sentence each.
    pub warnings: Vec<String>,
}

impl Model {
    /// A bare skeleton.
    pub fn new(skeleton: Skeleton) -> Self {
        Self {
            skeleton,
            meshes: Vec::new(),
            clips: Vec::new(),
            humanoid: None,
            bind_pose: None,
            extensions: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The first clip with this name.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.iter().find(|clip| clip.name() == name)
    }
}
