//! A skeleton with all that belongs to it.

use crate::{Clip, Humanoid, Skeleton, SkinnedMesh};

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
    /// What an import assumed or left out, one sentence each.
    pub warnings: Vec<String>,
}

impl Model {
    /// A bare skeleton.
    pub fn new(skeleton: Skeleton) -> Self {
        Self { skeleton, meshes: Vec::new(), clips: Vec::new(), humanoid: None, warnings: Vec::new() }
    }

    /// The first clip with this name.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.iter().find(|clip| clip.name() == name)
    }
}
