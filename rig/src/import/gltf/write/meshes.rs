//! Meshes, their nodes and their skins.

use super::builder::{Builder, INDICES, VERTICES};
use super::materials::Materials;
use crate::{JointId, Model, MorphTarget, Skeleton, SkinJoint, SkinnedMesh, Transform, Vertex};
use glam::{Affine3A, Mat4};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// The largest skin that some engines draw. In a larger skeleton, a skin gets only the joints above its own added.
const MOST_JOINTS: usize = 256;

/// Gives the nodes that have morph targets.
pub fn write(model: &Model, builder: &mut Builder) -> Vec<(usize, Vec<MorphTarget>)> {
    let skeleton = &model.skeleton;
    let (mut materials, mut skins, mut morphs) = (Materials::default(), Vec::new(), Vec::new());
    let [shown, hidden] = [&model.meshes, &model.hidden_meshes]
        .map(|meshes| meshes.iter().filter(|mesh| !mesh.triangles().is_empty()).collect::<Vec<_>>());
    fn one_node(a: &&SkinnedMesh, b: &&SkinnedMesh) -> bool {
        let [first, second] =
            [a, b].map(|mesh| mesh.morph_targets().iter().map(|target| (&target.curve, target.weight)));
        a.name() == b.name() && a.skin() == b.skin() && first.eq(second)
    }
    let groups = shown.chunk_by(one_node).map(|parts| (parts, true));
    for (parts, is_shown) in groups.chain(hidden.chunk_by(one_node).map(|parts| (parts, false))) {
        let (name, skin, targets) = (parts[0].name(), parts[0].skin(), parts[0].morph_targets());
        let rigid = rigid(skin).filter(|_| is_shown && parts[0].is_rigid());
        // glTF turns the triangles of a mirrored node round again.
        let mirrored =
            rigid.is_some() && (skeleton.rest_model().matrix(skin[0].joint) * skin[0].inverse_bind).determinant() < 0.0;
        let primitives: Vec<Value> =
            parts.iter().map(|mesh| primitive(mesh, rigid.is_none(), mirrored, &mut materials, builder)).collect();
        let mut mesh = json!({ "name": name, "primitives": primitives });
        if !targets.is_empty() {
            mesh["weights"] = targets.iter().map(|target| target.weight).collect();
            mesh["extras"]["targetNames"] = targets.iter().map(|target| &*target.name).collect();
        }
        let mesh = builder.push("meshes", mesh);
        let node = match rigid {
            Some((joint, local)) if is_own_node(skeleton, joint, name, local, builder) => joint.index(),
            Some((joint, local)) => {
                builder.node(super::node(&unlike_joints(skeleton, name), local), Some(joint.index()))
            }
            None => {
                let index = skins.iter().position(|&written| written == skin).unwrap_or_else(|| {
                    skins.push(skin);
                    self::skin(skeleton, skin, builder)
                });
                let mut node = json!({ "name": unlike_joints(skeleton, name), "skin": index });
                if is_shown {
                    builder.node(node, None)
                } else {
                    // It is in no scene either, so that a viewer without the extension does not draw it.
                    builder.declare("extensionsUsed", "KHR_node_visibility");
                    node["extensions"]["KHR_node_visibility"]["visible"] = false.into();
                    builder.push("nodes", node)
                }
            }
        };
        builder.item("nodes", node)["mesh"] = mesh.into();
        let named = |target: &MorphTarget| MorphTarget { offsets: Vec::new(), ..target.clone() };
        morphs.extend((!targets.is_empty()).then(|| (node, targets.iter().map(named).collect())));
    }
    // A skin is what tells other programs that the nodes are bones.
    if skins.is_empty() {
        skin(skeleton, &[], builder);
    }
    morphs
}

fn unlike_joints(skeleton: &Skeleton, name: &str) -> String {
    if skeleton.find(name).is_some() { format!("{name}_mesh") } else { name.into() }
}

fn is_own_node(skeleton: &Skeleton, joint: JointId, name: &str, local: Transform, builder: &mut Builder) -> bool {
    skeleton.name(joint) == name
        && local == Transform::IDENTITY
        && builder.item("nodes", joint.index()).get("mesh").is_none()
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
fn skin(skeleton: &Skeleton, skin: &[SkinJoint], builder: &mut Builder) -> usize {
    let rest = |joint| skeleton.rest_model().matrix(joint);
    let (mut joints, mut to_model) = (Vec::new(), vec![None; skeleton.len()]);
    for entry in skin {
        // A joint can be listed only once; a child in the same place stands in the second time.
        let again = to_model[entry.joint.index()].replace(rest(entry.joint) * entry.inverse_bind).is_some();
        let node = if again { builder.node(json!({}), Some(entry.joint.index())) } else { entry.joint.index() };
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
        (builder.accessor(&matrices, None), joints.iter().map(|joint| joint.0).collect::<Vec<_>>());
    builder.push("skins", json!({ "joints": joints, "inverseBindMatrices": matrices }))
}

fn primitive(
    mesh: &SkinnedMesh,
    skinned: bool,
    mirrored: bool,
    materials: &mut Materials,
    builder: &mut Builder,
) -> Value {
    fn each<T>(mesh: &SkinnedMesh, part: impl Fn(&Vertex) -> T) -> Vec<T> {
        mesh.vertices().iter().map(part).collect()
    }
    let mut attributes = json!({
        "POSITION": builder.bounded(&each(mesh, |v| v.position.to_array()), VERTICES),
        "NORMAL": builder.accessor(&each(mesh, |v| v.normal.normalize_or(glam::Vec3::Y).to_array()), VERTICES),
    });
    let own = [each(mesh, |v| v.uv.to_array())];
    for (set, uvs) in if mesh.layers.uvs.is_empty() { &own[..] } else { &mesh.layers.uvs }.iter().enumerate() {
        attributes[format!("TEXCOORD_{set}")] = builder.accessor(uvs, VERTICES).into();
    }
    if mesh.vertices().iter().any(|vertex| vertex.color != [1.0; 4]) || !mesh.layers.colors.is_empty() {
        for (set, colors) in [&each(mesh, |v| v.color)].into_iter().chain(&mesh.layers.colors).enumerate() {
            let colors: Vec<[f32; 4]> = colors.iter().map(|color| color.map(|part| part.clamp(0.0, 1.0))).collect();
            attributes[format!("COLOR_{set}")] = builder.accessor(&colors, VERTICES).into();
        }
    }
    if skinned {
        let all: Vec<Vec<(u16, f32)>> = (0..mesh.vertices().len()).map(|vertex| influences(mesh, vertex)).collect();
        for set in 0..all.iter().map(Vec::len).max().unwrap_or(0).div_ceil(4) {
            let four = |own: &Vec<(u16, f32)>| [0, 1, 2, 3].map(|i| own.get(4 * set + i).copied().unwrap_or((0, 0.0)));
            let (joints, weights): (Vec<_>, Vec<_>) =
                all.iter().map(four).map(|f| (f.map(|i| i.0), f.map(|i| i.1))).unzip();
            attributes[format!("JOINTS_{set}")] = builder.accessor(&joints, VERTICES).into();
            attributes[format!("WEIGHTS_{set}")] = builder.accessor(&weights, VERTICES).into();
        }
    }
    let corners = mesh.triangles().iter().flat_map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
    let indices = builder.accessor(&corners.map(|corner| [corner]).collect::<Vec<_>>(), INDICES);
    let material = materials.index(mesh.material(), mesh.layers.uvs.len(), builder);
    let mut primitive = json!({ "attributes": attributes, "indices": indices, "material": material });
    if !mesh.morph_targets().is_empty() {
        primitive["targets"] = super::morphs::targets(mesh, builder);
    }
    primitive
}

/// Each joint once, the strongest first, with weights that sum to 1 to the last bit or so.
fn influences(mesh: &SkinnedMesh, vertex: usize) -> Vec<(u16, f32)> {
    let mut merged: Vec<(u16, f32)> = mesh.influences(vertex).collect();
    merged.sort_by_key(|influence| influence.0);
    merged.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
    merged.sort_by(|a, b| b.1.total_cmp(&a.1));
    merged[0].1 = 1.0 - merged[1..].iter().map(|influence| influence.1).sum::<f32>();
    merged
}
