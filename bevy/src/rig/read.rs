//! Reads a hierarchy of entities as a Sinew model, keeping the nodes that our own importer keeps.

use crate::ToSinew;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{PrimitiveTopology, VertexAttributeValues};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use sinew_rig::glam::{self, Affine3A};
use sinew_rig::{JointId, Material, Model, Skeleton, SkinJoint, Vertex};

/// An entity of a scene. Parents come before their children.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub entity: Entity,
    pub parent: Option<usize>,
    pub name: String,
    /// How many of its siblings before it have the same name.
    pub namesakes: usize,
}

/// The entities from `tops` down, depth first. Scenes that hang in it, such as a sword, are no part of it.
pub(super) fn nodes(world: &World, tops: &[Entity]) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut counts: HashMap<(Option<usize>, String), usize> = HashMap::new();
    let mut stack: Vec<(Entity, Option<usize>)> = tops.iter().rev().map(|&top| (top, None)).collect();
    while let Some((entity, parent)) = stack.pop() {
        if world.get::<Transform>(entity).is_none() || world.get::<WorldAssetRoot>(entity).is_some() {
            continue;
        }
        let name: String = world.get::<Name>(entity).map(Name::to_string).unwrap_or_default();
        let count: &mut usize = counts.entry((parent, name.clone())).or_default();
        stack.extend(children(world, entity).iter().rev().map(|&child| (child, Some(nodes.len()))));
        nodes.push(Node { entity, parent, name, namesakes: *count });
        *count += 1;
    }
    nodes
}

pub(super) fn children(world: &World, entity: Entity) -> &[Entity] {
    world.get::<Children>(entity).map_or(&[], |children| children)
}

/// A scene as a model, and which of its nodes became what.
#[derive(Debug)]
pub(crate) struct Source {
    /// In the space of the scene's entity, in metres.
    pub model: Model,
    /// Takes the transform of a top joint's entity to model space.
    pub base: Affine3A,
    pub(super) nodes: Vec<Node>,
    /// The node of each joint, and of each mesh.
    pub(super) joint_nodes: Vec<usize>,
    pub(super) mesh_nodes: Vec<usize>,
}

impl Source {
    /// Whether two readings of a scene at one scale found the same figure.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let same_node = |(a, b): (&Node, &Node)| (a.parent, &a.name) == (b.parent, &b.name);
        let same_mesh = |(a, b): (&sinew_rig::SkinnedMesh, &sinew_rig::SkinnedMesh)| {
            a.vertices() == b.vertices() && a.triangles() == b.triangles() && a.skin() == b.skin()
        };
        let same_rest = |(a, b): (sinew_rig::Transform, sinew_rig::Transform)| a.abs_diff_eq(b, 1e-5);
        let [own, others] = [self, other].map(|source| source.model.skeleton.rest_pose().iter());
        (self.nodes.len(), &self.joint_nodes, &self.mesh_nodes)
            == (other.nodes.len(), &other.joint_nodes, &other.mesh_nodes)
            && self.nodes.iter().zip(&other.nodes).all(same_node)
            && own.zip(others).all(same_rest)
            && self.model.meshes.iter().zip(&other.model.meshes).all(same_mesh)
    }
}

/// `world` holds the `nodes`, and `app` the meshes. `scale` is that of the scene's entity in the world.
pub(super) fn source(world: &World, nodes: Vec<Node>, scale: f32, app: &World) -> Result<Source, String> {
    let local = |node: &Node| world.get::<Transform>(node.entity).copied().unwrap_or_default().to_sinew();
    let mut is_joint: Vec<bool> = joints(world, &nodes);
    // Bevy's loader puts a file's nodes under one entity of its own.
    let is_wrapper: bool = nodes.iter().filter(|node| node.parent.is_none()).count() == 1
        && nodes.len() > 1
        && !skin_joints(world, &nodes).contains(&nodes[0].entity);
    let mut base: Affine3A = Affine3A::from_scale(glam::Vec3::splat(scale));
    if is_wrapper {
        (is_joint[0], base) = (false, base * local(&nodes[0]).to_affine());
    }

    let mut builder = Skeleton::builder();
    // For each node, the nearest joint at or above it, and the node in that joint's space.
    let mut anchors: Vec<Option<SkinJoint>> = Vec::new();
    let mut by_entity: HashMap<Entity, JointId> = HashMap::new();
    for (node, &is_joint) in nodes.iter().zip(&is_joint) {
        let above: Option<SkinJoint> = node.parent.and_then(|parent| anchors[parent]);
        anchors.push(if is_joint {
            let top = || sinew_rig::Transform::from_affine(base * local(node).to_affine());
            let rest: sinew_rig::Transform = above.map_or_else(top, |_| local(node));
            let joint: JointId = builder.joint(&node.name, above.map(|above| above.joint), rest);
            by_entity.insert(node.entity, joint);
            Some(SkinJoint { joint, inverse_bind: glam::Mat4::IDENTITY })
        } else {
            above.map(|above| SkinJoint { inverse_bind: above.inverse_bind * local(node).to_mat4(), ..above })
        });
    }
    let mut model: Model = Model::new(builder.build().map_err(|error| error.to_string())?);

    let mut mesh_nodes: Vec<usize> = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let skin: Option<Vec<SkinJoint>> = match world.get::<SkinnedMesh>(node.entity) {
            Some(skin) => skin_of(skin, &by_entity, app),
            None => anchors[index].map(|anchor| vec![anchor]),
        };
        let mesh: Option<&Mesh> =
            world.get::<Mesh3d>(node.entity).and_then(|mesh| app.get_resource::<Assets<Mesh>>()?.get(mesh));
        // Each primitive is an entity under the node that the file names.
        let name: &str = &nodes[node.parent.unwrap_or(index)].name;
        if let Some(mesh) = mesh.zip(skin).and_then(|(mesh, skin)| mesh_of(mesh, name, skin, &model.skeleton)) {
            model.meshes.push(mesh);
            mesh_nodes.push(index);
        }
    }
    model.recover_bind_pose();
    let joint_nodes: Vec<usize> = (0..nodes.len()).filter(|&index| is_joint[index]).collect();
    Ok(Source { model, base, nodes, joint_nodes, mesh_nodes })
}

fn skin_joints(world: &World, nodes: &[Node]) -> HashSet<Entity> {
    let skins = nodes.iter().filter_map(|node| world.get::<SkinnedMesh>(node.entity));
    skins.flat_map(|skin| skin.joints.iter().copied()).collect()
}

/// Which nodes are joints: those of skins, the empty nodes below them and all above them. With no skin, all but meshes.
fn joints(world: &World, nodes: &[Node]) -> Vec<bool> {
    let in_skins: HashSet<Entity> = skin_joints(world, nodes);
    let is_mesh = |entity: &Entity| world.get::<Mesh3d>(*entity).is_some();
    let (mut keep, mut carried) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    for (index, node) in nodes.iter().enumerate() {
        let is_held: bool = node.parent.is_some_and(|parent| carried[parent]);
        let is_marker: bool = is_held && !children(world, node.entity).iter().any(is_mesh);
        keep[index] = in_skins.contains(&node.entity) || ((in_skins.is_empty() || is_marker) && !is_mesh(&node.entity));
        carried[index] = keep[index] || is_held;
    }
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            keep[parent] |= keep[index];
        }
    }
    keep
}

fn skin_of(skin: &SkinnedMesh, joints: &HashMap<Entity, JointId>, app: &World) -> Option<Vec<SkinJoint>> {
    let matrices = app.get_resource::<Assets<SkinnedMeshInverseBindposes>>()?.get(&skin.inverse_bindposes)?;
    let entry = |(entity, matrix): (&Entity, &Mat4)| {
        let inverse_bind: glam::Mat4 = glam::Mat4::from_cols_array(&matrix.to_cols_array());
        Some(SkinJoint { joint: *joints.get(entity)?, inverse_bind })
    };
    skin.joints.iter().zip(matrices.iter()).map(entry).collect()
}

/// `None` for one that is no list of triangles, or whose vertices are only on the GPU.
fn mesh_of(mesh: &Mesh, name: &str, skin: Vec<SkinJoint>, skeleton: &Skeleton) -> Option<sinew_rig::SkinnedMesh> {
    (mesh.primitive_topology() == PrimitiveTopology::TriangleList).then_some(())?;
    let positions: &[[f32; 3]] = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?;
    let mut vertices: Vec<Vertex> = positions.iter().map(|&at| Vertex::new(at.into(), glam::Vec3::Y)).collect();
    if let (Ok(VertexAttributeValues::Uint16x4(joints)), Ok(VertexAttributeValues::Float32x4(weights)), true) = (
        mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_INDEX),
        mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT),
        skin.len() > 1,
    ) {
        for ((vertex, joints), weights) in vertices.iter_mut().zip(joints).zip(weights) {
            // Exporters leave any index beside a weight of zero.
            vertex.joints = std::array::from_fn(|slot| if weights[slot] > 0.0 { joints[slot] } else { 0 });
            vertex.weights = *weights;
        }
    }
    let corners: Vec<u32> = match mesh.try_indices() {
        Ok(indices) => indices.iter().map(|index| index as u32).collect(),
        Err(_) => (0..vertices.len() as u32).collect(),
    };
    let triangles: Vec<[u32; 3]> = corners.as_chunks().0.to_vec();
    sinew_rig::SkinnedMesh::new(skeleton, name, vertices, triangles, skin, Material::default()).ok()
}
