//! The faces of each material of each node become a skinned mesh.

use super::material::Materials;
use super::{index, matrix, vector};
use crate::import::error::Fault;
use crate::import::folder::Folder;
use crate::import::limits::Budget;
use crate::import::nodes::Nodes;
use crate::{JointId, SkinJoint, SkinnedMesh, Vertex};
use glam::{Mat4, Vec2, Vec3};
use std::collections::HashMap;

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
    folder: &Folder,
    file_bytes: usize,
    warnings: &mut Vec<String>,
) -> Result<Vec<SkinnedMesh>, Fault> {
    let (mut materials, mut meshes) = (Materials::new(folder), Vec::new());
    let mut budget = Budget::new("corners of triangles", 1 << 20, 8, file_bytes);
    for node in &scene.nodes {
        let Some(mesh) = &node.mesh else { continue };
        let (name, deformer) = (&*node.element.name, mesh.skin_deformers.first().map(|skin| &**skin));
        if !mesh.blend_deformers.is_empty() {
            warnings.push(format!("the morph targets of mesh `{name}` are left out"));
        }
        if deformer.is_some_and(|skin| skin.max_weights_per_vertex > 4) {
            warnings.push(format!("the vertices of mesh `{name}` keep only their four strongest joints"));
        }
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
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let in_mesh = |fault: Fault| fault.within(format_args!("mesh `{name}`"));
            budget.spend(part.num_triangles * 3 + joints.len() + 64).map_err(in_mesh)?;
            let (vertices, mut triangles) = triangulate(mesh, part, deformer, weighted as u16);
            if placed.determinant() < 0.0 {
                triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
            let material = node.materials.get(part.index as usize).map(|material| materials.get(material, warnings));
            meshes.push(SkinnedMesh::new(
                &nodes.skeleton,
                name,
                vertices,
                triangles,
                joints.clone(),
                material.unwrap_or_default(),
            )?);
        }
    }
    Ok(meshes)
}

/// Corners that agree in everything share a vertex.
fn triangulate(
    mesh: &ufbx::Mesh,
    part: &ufbx::MeshPart,
    skin: Option<&ufbx::SkinDeformer>,
    unweighted: u16,
) -> (Vec<Vertex>, Vec<[u32; 3]>) {
    let (mut vertices, mut corners, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    let mut face_corners = vec![0; mesh.max_face_triangles * 3];
    for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices >= 3) {
        let count = mesh.triangulate_face(&mut face_corners, face) as usize * 3;
        for corner in face_corners[..count].iter().map(|&corner| corner as usize) {
            let point = mesh.vertex_indices[corner] as usize;
            let position =
                at(&mesh.vertex_position.indices, &mesh.vertex_position.values, corner).map_or(Vec3::ZERO, vector);
            let normal = at(&mesh.vertex_normal.indices, &mesh.vertex_normal.values, corner).map_or(Vec3::ZERO, vector);
            let mut vertex = Vertex::new(position, normal);
            if let Some(uv) = at(&mesh.vertex_uv.indices, &mesh.vertex_uv.values, corner) {
                vertex.uv =
                    Some(Vec2::new(uv.x as f32, 1.0 - uv.y as f32)).filter(|uv| uv.is_finite()).unwrap_or_default();
            }
            let key = (point, normal.to_array().map(f32::to_bits), vertex.uv.to_array().map(f32::to_bits));
            corners.push(*known.entry(key).or_insert_with(|| {
                weigh(&mut vertex, skin, point, unweighted);
                vertices.push(vertex);
                vertices.len() as u32 - 1
            }));
        }
    }
    (vertices, corners.as_chunks().0.to_vec())
}

fn at<T: Copy>(indices: &[u32], values: &[T], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

/// ufbx lists a point's weights from the strongest down.
fn weigh(vertex: &mut Vertex, skin: Option<&ufbx::SkinDeformer>, point: usize, unweighted: u16) {
    vertex.joints[0] = unweighted;
    let Some((skin, entry)) = skin.and_then(|skin| Some((skin, skin.vertices.get(point)?))) else { return };
    let weights =
        skin.weights.as_ref().iter().skip(entry.weight_begin as usize).take(entry.num_weights.min(4) as usize);
    for (i, weight) in weights.enumerate() {
        (vertex.joints[i], vertex.weights[i]) = (weight.cluster_index as u16, weight.weight as f32);
    }
}
