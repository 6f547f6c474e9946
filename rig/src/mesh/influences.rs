//! Vertices that follow more than four joints.

use super::SkinnedMesh;
use crate::Error;

/// A joint that a vertex follows besides its own four.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// An index into [`SkinnedMesh::vertices`].
    pub vertex: u32,
    /// An index into [`SkinnedMesh::skin`].
    pub joint: u16,
    /// Its fraction of the whole vertex. The vertex's own four weights share what such influences leave.
    pub weight: f32,
}

impl SkinnedMesh {
    /// The same mesh with influences beyond each vertex's four. A renderer that ignores them still gets weights that sum
    /// to 1. Fails on one that names no vertex or joint, or if those of a vertex sum to over 1.
    pub fn with_extra_influences(self, mut influences: Vec<Influence>) -> Result<Self, Error> {
        influences.sort_by_key(|influence| influence.vertex);
        for own in influences.chunk_by(|a, b| a.vertex == b.vertex) {
            let known = own.iter().all(|i| usize::from(i.joint) < self.skin.len() && i.weight > 0.0);
            let vertex = own[0].vertex as usize;
            if !(known && vertex < self.vertices.len() && own.iter().map(|i| i.weight).sum::<f32>() <= 1.0) {
                let why =
                    format!("vertex {vertex} follows a joint that is not in the skin, or by a weight out of range");
                return Err(Error::invalid(format!("mesh `{}`", self.name), why));
            }
        }
        Ok(Self { extra_influences: influences, ..self })
    }

    /// Every joint of the skin that a vertex follows, by index, with weights that sum to 1.
    pub fn influences(&self, vertex: usize) -> impl Iterator<Item = (u16, f32)> + '_ {
        let after = &self.extra_influences[self.extra_influences.partition_point(|i| (i.vertex as usize) < vertex)..];
        let extra = after.iter().take_while(move |i| i.vertex as usize == vertex).map(|i| (i.joint, i.weight));
        let left = 1.0 - extra.clone().map(|(_, weight)| weight).sum::<f32>();
        let own = self.vertices.get(vertex).into_iter().flat_map(|v| v.joints.into_iter().zip(v.weights));
        own.map(move |(joint, weight)| (joint, weight * left)).chain(extra).filter(|&(_, weight)| weight > 0.0)
    }

    /// For each joint of the skin, the sum of its weights over all vertices.
    pub fn skin_weights(&self) -> Vec<f32> {
        let mut sums = vec![0.0; self.skin.len()];
        for (joint, weight) in (0..self.vertices.len()).flat_map(|vertex| self.influences(vertex)) {
            sums[usize::from(joint)] += weight;
        }
        sums
    }
}

#[cfg(any(feature = "gltf", feature = "fbx"))]
impl super::Vertex {
    /// Takes the four strongest of a file's weights for the vertex at `index`, and adds the others to `extra`.
    pub(crate) fn weigh(&mut self, index: usize, weights: &mut [(u16, f32)], extra: &mut Vec<Influence>) {
        if weights.len() > 4 {
            weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
        for (i, &(joint, weight)) in weights.iter().take(4).enumerate() {
            (self.joints[i], self.weights[i]) = (joint, weight);
        }
        let total: f32 = weights.iter().map(|(_, weight)| weight.max(0.0)).sum();
        let others =
            weights.iter().skip(4).map(|&(joint, w)| Influence { vertex: index as u32, joint, weight: w / total });
        extra.extend(others.filter(|influence| influence.weight > 0.0));
    }
}
