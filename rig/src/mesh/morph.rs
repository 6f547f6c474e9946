//! Morph targets, also called blend shapes.

use super::{SkinnedMesh, Vertex};
use crate::{Clip, Error};
use glam::Vec3;

/// How one vertex moves under a [`MorphTarget`] at weight 1, in the mesh's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MorphOffset {
    /// An index into [`SkinnedMesh::vertices`].
    pub vertex: u32,
    /// Added to its position.
    pub position: Vec3,
    /// Added to its normal.
    pub normal: Vec3,
}

/// A shape that a mesh can take before it is skinned, such as a smile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// As the file has it, or else its index.
    pub name: String,
    /// The name of the [`Curve`](crate::Curve) that animates its weight: `morph/MESH/NAME`.
    pub curve: String,
    /// The weight where no clip sets one; usually from 0 to 1.
    pub weight: f32,
    /// The vertices that move.
    pub offsets: Vec<MorphOffset>,
}

impl MorphTarget {
    /// A target of the mesh called `mesh`, with weight 0.
    pub fn new(mesh: &str, name: impl Into<String>, offsets: Vec<MorphOffset>) -> Self {
        let name = name.into();
        Self { curve: format!("morph/{mesh}/{name}"), name, weight: 0.0, offsets }
    }

    /// The weight at `time` seconds of a clip. This looks the curve up by name; for many ticks, keep [`Clip::curve`]'s.
    pub fn weight_at(&self, clip: &Clip, time: f32) -> f32 {
        clip.curve(&self.curve).map_or(self.weight, |curve| curve.sample(time))
    }
}

impl SkinnedMesh {
    /// The same mesh with these morph targets, or an error that names one which does not fit it.
    pub fn with_morph_targets(self, mut targets: Vec<MorphTarget>) -> Result<Self, Error> {
        for target in &mut targets {
            let fits = |offset: &MorphOffset| {
                (offset.vertex as usize) < self.vertices.len()
                    && offset.position.is_finite()
                    && offset.normal.is_finite()
            };
            if !(target.weight.is_finite() && target.offsets.iter().all(fits)) {
                let what = format!("mesh `{}`, morph target `{}`", self.name, target.name);
                return Err(Error::invalid(what, "it is not finite, or moves a vertex that the mesh lacks"));
            }
            target.offsets.sort_by_key(|offset| offset.vertex);
            target.offsets.dedup_by_key(|offset| offset.vertex);
        }
        Ok(Self { morph_targets: targets, ..self })
    }

    /// Every morph target, in the file's order.
    pub fn morph_targets(&self) -> &[MorphTarget] {
        &self.morph_targets
    }

    /// The vertices with each morph target at the weight that `weight` gives it. `|target| target.weight` gives the mesh
    /// as its file shows it. A weight that is not finite counts as 0. It allocates.
    pub fn morphed_vertices(&self, mut weight: impl FnMut(&MorphTarget) -> f32) -> Vec<Vertex> {
        let (mut vertices, mut changed) = (self.vertices.clone(), false);
        for target in &self.morph_targets {
            let weight = weight(target);
            for offset in target.offsets.iter().take_while(|_| weight != 0.0 && weight.is_finite()) {
                vertices[offset.vertex as usize].position += offset.position * weight;
                vertices[offset.vertex as usize].normal += offset.normal * weight;
                changed = true;
            }
        }
        if changed {
            vertices.iter_mut().for_each(|vertex| vertex.normal = vertex.normal.normalize_or(Vec3::Y));
        }
        vertices
    }
}
