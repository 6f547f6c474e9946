//! glTF 2.0, GLB, VRM and VRMA.
//!
//! The JSON is read with serde and not through the `gltf` crate, which refuses valid files that this must read.

mod animation;
mod data;
mod json;
mod material;
mod mesh;
mod meshopt;
mod morph;
mod original;
mod vrm;
mod write;

pub(crate) use material::Finish;
#[cfg(feature = "fbx")]
pub(super) use material::SLOTS;
pub(super) use original::Original;
pub use write::Glb;

use super::error::{Fault, fault};
use super::folder::Folder;
use super::nodes::{self, Node, Nodes};
use crate::{Model, SkinJoint, Transform};
use data::Data;
use glam::{Affine3A, Mat4, Quat, Vec3};
use json::{Root, item};
use std::collections::BTreeSet;

/// The required extensions that are read, or that change nothing which is.
const KNOWN: [&str; 11] = [
    "KHR_animation_pointer",
    "KHR_node_visibility",
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_materials_",
    "KHR_lights_",
    "VRM",
];

pub(super) fn read(bytes: &[u8], folder: &Folder, original: Option<&mut Option<Original>>) -> Result<Model, Fault> {
    let mut warnings = Vec::new();
    let (root, parts) = json::parse(bytes, &mut warnings).map_err(|fault| fault.noting(warnings.first()))?;
    let data = Data::new(&root, parts.binary, bytes.len(), folder)?;
    let unknown = root.extensions_required.iter().filter(|name| !KNOWN.iter().any(|known| name.starts_with(known)));
    warnings.extend(unknown.map(|name| format!("it requires the extension {name}, which is not read")));

    let roles = vrm::roles(&root)?;
    let mut scene = scene(&root)?;
    roles.iter().for_each(|&(_, node)| scene[node].joint = true);
    let nodes = nodes::build(&scene)?;
    let skin = |i: usize| skin(&data, &nodes, i).map_err(|fault| fault.within(format_args!("skin {i}")));
    let skins = (0..root.skins.len()).map(skin).collect::<Result<Vec<_>, _>>()?;
    let morphs = morph::names(&data);
    let [meshes, hidden_meshes] = mesh::read_all(&data, &scene, &nodes, &skins, &morphs, &mut warnings)?;
    let clips = animation::read_all(&data, &nodes, &morphs, &mut warnings)?;
    if let Some(original) = original {
        *original = Some(Original::new(&parts, &data, &nodes.joints, morphs)?);
    }
    // The bind pose is that of the figure which is shown.
    let shown = mesh::shown(&root, &scene);
    let worn: BTreeSet<usize> =
        root.nodes.iter().zip(shown).filter_map(|(node, shown)| node.skin.filter(|_| shown)).collect();
    let bound = |&i: &usize| root.skins[i].inverse_bind_matrices.is_some() && (worn.is_empty() || worn.contains(&i));
    Ok(Model {
        meshes,
        hidden_meshes,
        clips,
        humanoid: vrm::humanoid(&nodes, &roles, &mut warnings),
        bind_pose: super::bind::pose(&nodes.skeleton, (0..skins.len()).filter(bound).map(|i| &skins[i][..])),
        extensions: root.extensions.as_object().into_iter().flat_map(|map| map.keys().cloned()).collect(),
        warnings,
        skeleton: nodes.skeleton,
    })
}

fn scene(root: &Root) -> Result<Vec<Node>, Fault> {
    let node = |node: &json::Node| Node {
        name: node.name.clone().unwrap_or_default(),
        local: match &node.matrix {
            Some(matrix) => Transform::from_affine(Affine3A::from_mat4(Mat4::from_cols_array(matrix))),
            None => Transform {
                translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
                rotation: node.rotation.map_or(Quat::IDENTITY, Quat::from_array),
                scale: node.scale.map_or(Vec3::ONE, Vec3::from),
            },
        },
        rigid_mesh: node.mesh.is_some() && node.skin.is_none(),
        skinned_mesh: node.mesh.is_some() && node.skin.is_some(),
        socket: node.extras["sinew"]["socket"] == true,
        ..Node::default()
    };
    let mut nodes: Vec<Node> = root.nodes.iter().map(node).collect();
    let check = |node: usize, what: &str, i: usize| {
        item(&root.nodes, "node", node).map(|_| node).map_err(|f| f.within(format_args!("{what} {i}")))
    };
    for (i, node) in root.nodes.iter().enumerate() {
        for &child in &node.children {
            if let Some(other) = nodes[check(child, "node", i)?].parent.replace(i).filter(|&other| other != i) {
                return Err(fault!("node {child}: it is a child of both node {other} and node {i}"));
            }
        }
    }
    for (i, skin) in root.skins.iter().enumerate() {
        for &joint in &skin.joints {
            nodes[check(joint, "skin", i)?].joint = true;
        }
    }
    for (i, animation) in root.animations.iter().enumerate() {
        for target in animation.channels.iter().map(|channel| &channel.target) {
            if let Some(node) = target.node {
                nodes[check(node, "animation", i)?].animated |= target.path != "weights";
            }
        }
    }
    Ok(nodes)
}

fn skin(data: &Data, nodes: &Nodes, index: usize) -> Result<Vec<SkinJoint>, Fault> {
    let skin = &data.root.skins[index];
    let matrices = skin.inverse_bind_matrices.map(|accessor| data.floats::<16>(accessor)).transpose()?;
    let matrices = matrices.unwrap_or_else(|| vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()]);
    if matrices.len() < skin.joints.len() {
        return Err(fault!("it has {} joints but {} inverse bind matrices", skin.joints.len(), matrices.len()));
    }
    let joints = skin.joints.iter().filter_map(|&node| nodes.joints[node]);
    Ok(joints.zip(&matrices).map(|(joint, m)| SkinJoint { joint, inverse_bind: Mat4::from_cols_array(m) }).collect())
}
