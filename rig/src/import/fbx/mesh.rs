//! The faces of each material of each node become a skinned mesh.

use super::material::{Materials, Surface};
use super::morph::Morphs;
use super::{index, matrix, vector};
use crate::import::error::Fault;
use crate::import::limits::Budget;
use crate::import::nodes::Nodes;
use crate::mesh::Layers;
use crate::{Influence, JointId, Model, SkinJoint, SkinnedMesh, Vertex};
use glam::{Affine2, Mat4, Vec2, Vec3, Vec4};
use std::collections::HashMap;

/// The most sets of UVs, and of colours, that are read.
pub const MAX_SETS: usize = 8;

/// One entry for each cluster.
pub fn skin(skin: &ufbx::SkinDeformer, nodes: &Nodes) -> Vec<SkinJoint> {
    let entry = |cluster: &ufbx::Ref<ufbx::SkinCluster>| SkinJoint {
        joint: cluster.bone_node.as_ref().and_then(|bone| nodes.joints[index(bone)]).unwrap_or(JointId::new(0)),
        inverse_bind: matrix(&cluster.geometry_to_bone),
    };
    skin.clusters.iter().map(entry).collect()
}

pub fn read_all(
    scene: &ufbx::Scene,
    nodes: &Nodes,
    morphs: &Morphs,
    materials: &mut Materials,
    file_bytes: usize,
    model: &mut Model,
) -> Result<(), Fault> {
    let mut budget = Budget::new("corners of triangles", 1 << 20, 8, file_bytes);
    let mut offsets = Budget::new("offsets of blend shapes", 1 << 22, 8, file_bytes);
    let (hidden, names) = (hidden(scene), materials.names);
    for node in &scene.nodes {
        let Some(mesh) = &node.mesh else { continue };
        let (name, deformer) = (names.of(&node.element), mesh.skin_deformers.first().map(|skin| &**skin));
        let (mut joints, placed) =
            (deformer.map_or(vec![], |deformer| skin(deformer, nodes)), matrix(&node.geometry_to_world));
        // Vertices without weights stay with the mesh's own node or, if that is no joint, with the top joint.
        let weighted = joints.len();
        if deformer.is_none_or(|skin| skin.vertices.iter().any(|vertex| vertex.num_weights == 0)) {
            let own =
                nodes.anchors[index(node)].map(|(joint, to_joint)| (joint, to_joint * matrix(&node.geometry_to_node)));
            let top = (JointId::new(0), nodes.skeleton.rest_model().matrix(JointId::new(0)).inverse() * placed);
            let (joint, inverse_bind): (JointId, Mat4) = own.unwrap_or(top);
            joints.push(SkinJoint { joint, inverse_bind });
        }
        let uv_sets: Vec<String> = mesh.uv_sets.iter().take(MAX_SETS).map(|set| set.name.to_string()).collect();
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let in_mesh = |fault: Fault| fault.within(format_args!("mesh `{name}`"));
            budget.spend(part.num_triangles * 3 + joints.len() + 64).map_err(in_mesh)?;
            let surface = node.materials.get(part.index as usize).map(|material| materials.get(material, &uv_sets));
            let surface = surface.unwrap_or((Default::default(), 0, Affine2::IDENTITY));
            let mut faces = Faces::of(mesh, part, &surface);
            let influences = faces.weigh(deformer, weighted as u16);
            let targets = match offsets.spend(morphs.offsets(index(node))) {
                Ok(()) => morphs.targets(index(node), &faces.points),
                Err(Fault { why, .. }) => {
                    materials.warnings.push(format!("the morph targets of mesh `{name}` are left out: {why}"));
                    Vec::new()
                }
            };
            let built =
                SkinnedMesh::new(&nodes.skeleton, name, faces.vertices, faces.triangles, joints.clone(), surface.0)?;
            let mut built = built.with_extra_influences(influences)?.with_morph_targets(targets)?;
            (built.layers, built.rigid) = (faces.layers, deformer.is_none());
            if placed.determinant() < 0.0 {
                built.reverse_triangles();
            }
            if hidden[index(node)] { &mut model.hidden_meshes } else { &mut model.meshes }.push(built);
        }
    }
    Ok(())
}

/// For each node, whether it is switched off, in a hidden group or layer, or a lower level of detail.
fn hidden(scene: &ufbx::Scene) -> Vec<bool> {
    let mut hidden = vec![false; scene.nodes.len()];
    for node in scene.display_layers.iter().filter(|layer| !layer.visible).flat_map(|layer| &layer.nodes) {
        hidden[index(node)] = true;
    }
    // ufbx lists parents first.
    for node in &scene.nodes {
        hidden[index(node)] |= !node.visible;
        for (level, child) in node.children.iter().enumerate() {
            // Bones are often hidden only so that they are not drawn themselves.
            let inherits = child.element.props.find_prop("Visibility Inheritance").is_none_or(|p| p.value_int != 0);
            let is_lower_level = node.attrib_type == ufbx::ElementType::LodGroup && level > 0;
            hidden[index(child)] |= is_lower_level || (hidden[index(node)] && inherits && node.bone.is_none());
        }
    }
    hidden
}

#[derive(Default)]
struct Faces {
    vertices: Vec<Vertex>,
    /// The control point of each vertex.
    points: Vec<usize>,
    triangles: Vec<[u32; 3]>,
    layers: Layers,
}

impl Faces {
    /// Corners that agree in everything share a vertex.
    fn of(mesh: &ufbx::Mesh, part: &ufbx::MeshPart, (_, set, transform): &Surface) -> Self {
        let (mut faces, mut corners, mut known) = (Self::default(), Vec::new(), HashMap::new());
        let mut face_corners = vec![0; mesh.max_face_triangles * 3];
        let (mut uvs, mut colors, mut key): (Vec<Vec2>, Vec<Vec4>, Vec<u32>) = Default::default();
        faces.layers.uvs.resize(mesh.uv_sets.len().min(MAX_SETS), Vec::new());
        faces.layers.colors.resize(mesh.color_sets.len().min(MAX_SETS).saturating_sub(1), Vec::new());
        for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]).filter(|f| f.num_indices >= 3) {
            let count = mesh.triangulate_face(&mut face_corners, face) as usize * 3;
            for corner in face_corners[..count].iter().map(|&corner| corner as usize) {
                let point = mesh.vertex_indices[corner];
                let [position, normal] = [&mesh.vertex_position, &mesh.vertex_normal]
                    .map(|list| at(&list.indices, &list.values, corner).map_or(Vec3::ZERO, vector));
                let uv = |set: &ufbx::UvSet| {
                    let uv = at(&set.vertex_uv.indices, &set.vertex_uv.values, corner)?;
                    Some(Vec2::new(uv.x as f32, 1.0 - uv.y as f32)).filter(|uv| uv.is_finite())
                };
                let color = |set: &ufbx::ColorSet| {
                    let color = at(&set.vertex_color.indices, &set.vertex_color.values, corner)?;
                    Some(Vec4::from([color.x, color.y, color.z, color.w].map(|c| c as f32))).filter(|c| c.is_finite())
                };
                uvs.splice(.., mesh.uv_sets.iter().take(MAX_SETS).map(|set| uv(set).unwrap_or_default()));
                colors.splice(.., mesh.color_sets.iter().take(MAX_SETS).map(|set| color(set).unwrap_or(Vec4::ONE)));
                let numbers = [normal.as_ref(), bytemuck::cast_slice(&uvs), bytemuck::cast_slice::<_, f32>(&colors)];
                key.splice(.., numbers.into_iter().flatten().map(|number| number.to_bits()).chain([point]));
                if let Some(&vertex) = known.get(&key) {
                    corners.push(vertex);
                    continue;
                }
                known.insert(key.clone(), faces.vertices.len() as u32);
                corners.push(faces.vertices.len() as u32);
                let mut vertex = Vertex::new(position, normal);
                let mapped = uvs.get(*set).map(|&uv| transform.transform_point2(uv));
                vertex.uv = mapped.filter(|uv| uv.is_finite()).unwrap_or_default();
                vertex.color = colors.first().map_or(vertex.color, Vec4::to_array);
                faces.layers.uvs.iter_mut().zip(&uvs).for_each(|(layer, uv)| layer.push(uv.to_array()));
                faces.layers.colors.iter_mut().zip(colors.iter().skip(1)).for_each(|(l, c)| l.push(c.to_array()));
                faces.vertices.push(vertex);
                faces.points.push(point as usize);
            }
        }
        Self { triangles: corners.as_chunks().0.to_vec(), ..faces }
    }

    /// Gives each vertex its joints, and returns those beyond four. One without any follows the joint `unweighted`.
    fn weigh(&mut self, skin: Option<&ufbx::SkinDeformer>, unweighted: u16) -> Vec<Influence> {
        let (mut extra, mut own) = (Vec::new(), Vec::new());
        for (i, (vertex, &point)) in self.vertices.iter_mut().zip(&self.points).enumerate() {
            vertex.joints[0] = unweighted;
            let Some((skin, entry)) = skin.and_then(|skin| Some((skin, skin.vertices.get(point)?))) else { continue };
            // ufbx lists a point's weights from the strongest down.
            let count = (entry.num_weights as usize).min(crate::import::limits::INFLUENCES);
            let weights = skin.weights.as_ref().iter().skip(entry.weight_begin as usize).take(count);
            own.splice(.., weights.map(|weight| (weight.cluster_index as u16, weight.weight as f32)));
            vertex.weigh(i, &mut own, &mut extra);
        }
        extra
    }
}

fn at<T: Copy>(indices: &[u32], values: &[T], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}
