//! Meshes, their nodes and their skins.

use super::document::{Document, INDICES, VERTICES};
use super::materials::Materials;
use crate::{JointId, Model, Skeleton, SkinJoint, SkinnedMesh, Transform, Vertex};
use glam::{Affine3A, Mat4};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// The largest skin that some engines draw. In a larger skeleton, a skin gets only the joints above its own added.
const MOST_JOINTS: usize = 256;

pub fn write(model: &Model, document: &mut Document) {
    let skeleton = &model.skeleton;
    let (mut materials, mut skins) = (Materials::default(), Vec::new());
    let drawn: Vec<&SkinnedMesh> = model.meshes.iter().filter(|mesh| !mesh.triangles().is_empty()).collect();
    for parts in drawn.chunk_by(|a, b| a.name() == b.name() && a.skin() == b.skin()) {
        let (name, skin) = (parts[0].name(), parts[0].skin());
        let rigid = rigid(skin);
        // glTF turns the triangles of a mirrored node round again.
        let mirrored =
            rigid.is_some() && (skeleton.rest_model().matrix(skin[0].joint) * skin[0].inverse_bind).determinant() < 0.0;
        let primitives: Vec<Value> =
            parts.iter().map(|mesh| primitive(mesh, rigid.is_none(), mirrored, &mut materials, document)).collect();
        let mesh = document.push("meshes", json!({ "name": name, "primitives": primitives }));
        let node = match rigid {
            Some((joint, local)) if is_own_node(skeleton, joint, name, local, document) => joint.index(),
            Some((joint, local)) => {
                document.node(super::node(&unlike_joints(skeleton, name), local), Some(joint.index()))
            }
            None => {
                let index = skins.iter().position(|&written| written == skin).unwrap_or_else(|| {
                    skins.push(skin);
                    self::skin(skeleton, skin, document)
                });
                document.node(json!({ "name": unlike_joints(skeleton, name), "skin": index }), None)
            }
        };
        document.item("nodes", node)["mesh"] = mesh.into();
    }
    // A skin is what tells other programs that the nodes are bones.
    if skins.is_empty() {
        skin(skeleton, &[], document);
    }
}

fn unlike_joints(skeleton: &Skeleton, name: &str) -> String {
    if skeleton.find(name).is_some() { format!("{name}_mesh") } else { name.into() }
}

fn is_own_node(skeleton: &Skeleton, joint: JointId, name: &str, local: Transform, document: &mut Document) -> bool {
    skeleton.name(joint) == name
        && local == Transform::IDENTITY
        && document.item("nodes", joint.index()).get("mesh").is_none()
}

/// The joint and place of a mesh that can be a plain child of that joint.
fn rigid(skin: &[SkinJoint]) -> Option<(JointId, Transform)> {
    let [only] = skin else { return None };
    let local = Transform::from_affine(Affine3A::from_mat4(only.inverse_bind));
    local
        .to_mat4()
        .abs_diff_eq(only.inverse_bind, 1e-4 * local.scale.abs().max_element())
        .then_some((only.joint, local))
}

/// The skin's own joints, then the rest of the skeleton, so that the root and the sockets are bones too.
fn skin(skeleton: &Skeleton, skin: &[SkinJoint], document: &mut Document) -> usize {
    let rest = |joint| skeleton.rest_model().matrix(joint);
    let (mut joints, mut to_model) = (Vec::new(), vec![None; skeleton.len()]);
    for entry in skin {
        // A joint can be listed only once; a child in the same place stands in the second time.
        let again = to_model[entry.joint.index()].replace(rest(entry.joint) * entry.inverse_bind).is_some();
        let node = if again { document.node(json!({}), Some(entry.joint.index())) } else { entry.joint.index() };
        joints.push((node, entry.inverse_bind));
    }
    let top = to_model.iter().flatten().next().copied().unwrap_or(Mat4::IDENTITY);
    let room = skeleton.len() <= MOST_JOINTS || skin.is_empty();
    let above: BTreeSet<JointId> = skin.iter().flat_map(|entry| skeleton.ancestors(entry.joint)).collect();
    for joint in skeleton.joints().filter(|joint| room || above.contains(joint)) {
        if to_model[joint.index()].is_none() {
            let inherited = skeleton.parent(joint).and_then(|parent| to_model[parent.index()]).unwrap_or(top);
            to_model[joint.index()] = Some(inherited);
            joints.push((
                joint.index(),
                Some(rest(joint).inverse() * inherited).filter(Mat4::is_finite).unwrap_or(Mat4::IDENTITY),
            ));
        }
    }
    let matrices: Vec<_> =
        joints.iter().map(|joint| Mat4::from(Affine3A::from_mat4(joint.1)).to_cols_array()).collect();
    let (matrices, joints) =
        (document.accessor(&matrices, None), joints.iter().map(|joint| joint.0).collect::<Vec<_>>());
    document.push("skins", json!({ "joints": joints, "inverseBindMatrices": matrices }))
}

fn primitive(
    mesh: &SkinnedMesh,
    skinned: bool,
    mirrored: bool,
    materials: &mut Materials,
    document: &mut Document,
) -> Value {
    fn each<T>(mesh: &SkinnedMesh, part: impl Fn(&Vertex) -> T) -> Vec<T> {
        mesh.vertices().iter().map(part).collect()
    }
    let mut attributes = json!({
        "POSITION": document.bounded(&each(mesh, |v| v.position.to_array()), VERTICES),
        "NORMAL": document.accessor(&each(mesh, |v| v.normal.normalize_or(glam::Vec3::Y).to_array()), VERTICES),
        "TEXCOORD_0": document.accessor(&each(mesh, |v| v.uv.to_array()), VERTICES),
    });
    if mesh.vertices().iter().any(|vertex| vertex.color != [1.0; 4]) {
        attributes["COLOR_0"] =
            document.accessor(&each(mesh, |v| v.color.map(|part| part.clamp(0.0, 1.0))), VERTICES).into();
    }
    if skinned {
        let (joints, weights): (Vec<_>, Vec<_>) = mesh.vertices().iter().map(influences).unzip();
        attributes["JOINTS_0"] = document.accessor(&joints, VERTICES).into();
        attributes["WEIGHTS_0"] = document.accessor(&weights, VERTICES).into();
    }
    let corners = mesh.triangles().iter().flat_map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
    let indices = document.accessor(&corners.map(|corner| [corner]).collect::<Vec<_>>(), INDICES);
    json!({ "attributes": attributes, "indices": indices, "material": materials.index(mesh.material(), document) })
}

/// Each joint once, with weights that sum to 1 to the last bit or so.
fn influences(vertex: &Vertex) -> ([u16; 4], [f32; 4]) {
    let (mut joints, mut weights) = (vertex.joints, vertex.weights);
    for i in 1..4 {
        if let Some(first) = (0..i).find(|&first| joints[first] == joints[i] && weights[first] > 0.0) {
            (weights[first], weights[i], joints[i]) = (weights[first] + weights[i], 0.0, 0);
        }
    }
    let strongest = (0..4).max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0);
    weights[strongest] = 0.0;
    weights[strongest] = 1.0 - weights.iter().sum::<f32>();
    (joints, weights)
}
