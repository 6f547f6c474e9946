//! Triangles that follow joints.

mod influences;
mod material;
mod morph;

pub use influences::Influence;
pub use material::{AlphaMode, Material, Texture};
pub use morph::{MorphOffset, MorphTarget};

use crate::{Error, JointId, ModelPose, Skeleton};
use glam::{Mat4, Vec2, Vec3, Vec4};
use std::fmt;

/// One corner of a [`SkinnedMesh`], in the space in which the mesh was bound.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In the mesh's own units; its skin takes it to metres.
    pub position: Vec3,
    /// A unit vector; zero to have it computed from the triangles.
    pub normal: Vec3,
    /// Into the material's texture, from its top left corner.
    pub uv: Vec2,
    /// Linear RGBA, multiplied with the material's colour.
    pub color: [f32; 4],
    /// Indices into [`SkinnedMesh::skin`], not joint ids.
    pub joints: [u16; 4],
    /// The share of each of `joints`; they sum to 1 in a built mesh. [`SkinnedMesh::influences`] has any beyond four.
    pub weights: [f32; 4],
}

impl Vertex {
    /// A white vertex that follows the first joint of the skin.
    pub const fn new(position: Vec3, normal: Vec3) -> Self {
        Self { position, normal, uv: Vec2::ZERO, color: [1.0; 4], joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] }
    }
}

/// A joint that a mesh follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkinJoint {
    /// The joint in the skeleton.
    pub joint: JointId,
    /// Takes a vertex into that joint's space.
    pub inverse_bind: Mat4,
}

/// A file's further attributes, kept for writing them out again.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Layers {
    /// Every set of texture coordinates, before any transform; none if [`Vertex::uv`] is all there is.
    pub uvs: Vec<Vec<[f32; 2]>>,
    /// The sets of colours after the first.
    pub colors: Vec<Vec<[f32; 4]>>,
}

/// Triangles of one material that follow joints. A rigid part is a skin of one joint.
#[derive(Clone, PartialEq)]
pub struct SkinnedMesh {
    name: String,
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    skin: Vec<SkinJoint>,
    material: Material,
    morph_targets: Vec<MorphTarget>,
    /// In order of their vertices.
    extra_influences: Vec<Influence>,
    pub(crate) layers: Layers,
    pub(crate) rigid: bool,
    /// None of its joints is in the scene that its file shows.
    pub(crate) in_other_scene: bool,
}

impl SkinnedMesh {
    /// Checks a mesh against its skeleton. Triangles are counter-clockwise seen from outside.
    ///
    /// Weights are scaled to sum to 1, and a vertex with none follows the first joint of the skin. Zero normals are computed.
    pub fn new(
        skeleton: &Skeleton,
        name: impl Into<String>,
        mut vertices: Vec<Vertex>,
        triangles: Vec<[u32; 3]>,
        skin: Vec<SkinJoint>,
        material: Material,
    ) -> Result<Self, Error> {
        let name = name.into();
        let refuse = |why: String| Error::invalid(format!("mesh `{name}`"), why);
        if let Some(i) = skin.iter().position(|s| s.joint.index() >= skeleton.len() || !s.inverse_bind.is_finite()) {
            return Err(refuse(format!(
                "skin joint {i} is not in the skeleton, or its inverse bind matrix is not finite"
            )));
        }
        if let Some(i) = triangles.iter().position(|t| t.iter().any(|&corner| corner as usize >= vertices.len())) {
            return Err(refuse(format!("triangle {i} has a corner beyond the {} vertices", vertices.len())));
        }
        for (i, vertex) in vertices.iter_mut().enumerate() {
            settle(vertex, skin.len()).map_err(|why| refuse(format!("vertex {i} {why}")))?;
        }
        fill_normals(&mut vertices, &triangles);
        let (morph_targets, extra_influences, layers) = Default::default();
        let (rigid, in_other_scene) = (skin.len() <= 1, false);
        Ok(Self {
            name,
            vertices,
            triangles,
            skin,
            material,
            morph_targets,
            extra_influences,
            layers,
            rigid,
            in_other_scene,
        })
    }

    /// May be empty, and may repeat within a model.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every vertex, before any morph target.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Three vertex indices each, counter-clockwise seen from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The joints that [`Vertex::joints`] refers to.
    pub fn skin(&self) -> &[SkinJoint] {
        &self.skin
    }

    /// Whether it only hangs from a node, as a prop or scenery does. A mesh that had a skin in its file is not rigid, even
    /// if that skin has one joint.
    pub fn is_rigid(&self) -> bool {
        self.rigid
    }

    /// Turns every triangle round, for a mesh that its skin mirrors.
    #[cfg(any(feature = "gltf", feature = "fbx"))]
    pub(crate) fn reverse_triangles(&mut self) {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }

    /// The same mesh on a skeleton in which its joints have other ids.
    pub(crate) fn with_joints(&self, id: impl Fn(JointId) -> JointId) -> Self {
        let skin = self.skin.iter().map(|entry| SkinJoint { joint: id(entry.joint), ..*entry }).collect();
        Self { skin, ..self.clone() }
    }

    /// The base colour.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// For each joint of the skin, the matrix that takes a vertex to model space: what a vertex shader needs.
    pub fn skin_matrices<'a>(&'a self, pose: &'a ModelPose) -> impl ExactSizeIterator<Item = Mat4> + 'a {
        self.skin.iter().map(|s| pose.matrix(s.joint) * s.inverse_bind)
    }

    /// Every vertex in model space, in metres, with the default morph weights and all its joints. For tools and fitting;
    /// it allocates.
    pub fn posed_positions(&self, pose: &ModelPose) -> Vec<Vec3> {
        let matrices: Vec<Mat4> = self.skin_matrices(pose).collect();
        let posed = |(i, vertex): (usize, Vertex)| {
            let share =
                |(joint, weight): (u16, f32)| matrices[usize::from(joint)] * vertex.position.extend(1.0) * weight;
            self.influences(i).map(share).sum::<Vec4>().truncate()
        };
        self.morphed_vertices(|target| target.weight).into_iter().enumerate().map(posed).collect()
    }
}

impl fmt::Debug for SkinnedMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SkinnedMesh")
            .field("name", &self.name)
            .field("vertices", &self.vertices.len())
            .field("triangles", &self.triangles.len())
            .field("material", &self.material)
            .finish_non_exhaustive()
    }
}

/// Checks a vertex and normalises its weights.
fn settle(vertex: &mut Vertex, skin_len: usize) -> Result<(), &'static str> {
    let weights = Vec4::from(vertex.weights).max(Vec4::ZERO);
    let total = weights.element_sum();
    let numbers = vertex.position.is_finite() && vertex.uv.is_finite() && Vec4::from(vertex.color).is_finite();
    if !(numbers && Vec4::from(vertex.weights).is_finite() && total.is_finite()) {
        return Err("is not finite");
    }
    vertex.normal = vertex.normal.normalize_or_zero();
    if total > 0.0 {
        vertex.weights = (weights / total).to_array();
    } else {
        (vertex.joints, vertex.weights) = ([0; 4], [1.0, 0.0, 0.0, 0.0]);
    }
    for (joint, weight) in vertex.joints.iter_mut().zip(vertex.weights) {
        if weight == 0.0 {
            *joint = 0;
        } else if usize::from(*joint) >= skin_len {
            return Err("follows a joint that is not in the skin");
        }
    }
    Ok(())
}

/// Gives each vertex without a normal the mean of its triangles' normals, weighted by area.
fn fill_normals(vertices: &mut [Vertex], triangles: &[[u32; 3]]) {
    if vertices.iter().all(|vertex| vertex.normal != Vec3::ZERO) {
        return;
    }
    let mut sums = vec![Vec3::ZERO; vertices.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| vertices[corner as usize].position);
        for &corner in triangle {
            sums[corner as usize] += (b - a).cross(c - a);
        }
    }
    for (vertex, sum) in vertices.iter_mut().zip(sums).filter(|(vertex, _)| vertex.normal == Vec3::ZERO) {
        vertex.normal = sum.normalize_or(Vec3::Y);
    }
}
