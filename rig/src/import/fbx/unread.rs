//! What a file has that a model has no place for.

use super::index;
use super::mesh::MAX_SETS;
use super::names::Names;
use crate::import::limits;
use crate::import::nodes::Nodes;
use std::collections::BTreeSet;

/// The most names in one list.
const MOST_NAMES: usize = 8;
/// How the user properties begin that Maya, 3ds Max and MotionBuilder add by themselves.
const EXPORTERS_PROPERTIES: [&str; 5] = ["currentUVSet", "filmboxTypeID", "lockInfluenceWeights", "MaxHandle", "mr "];

/// The record that holds tangents, in a binary file as in a text one.
const TANGENTS: &[u8] = b"LayerElementTangent";

/// One phrase for each kind of thing.
pub fn all<T>(
    bytes: &[u8],
    scene: &ufbx::Scene,
    takes: &[(T, ufbx::BakedAnimRoot)],
    nodes: &Nodes,
    names: &Names,
) -> Vec<String> {
    let props = scene.nodes.iter().flat_map(|node| &node.element.props.props);
    let user = props.filter(|prop| prop.flags.has_any(ufbx::PropFlags::USER_DEFINED)).map(|prop| &*prop.name);
    let user = user.filter(|name| !EXPORTERS_PROPERTIES.iter().any(|own| name.starts_with(own)));
    let is_empty = |node: &ufbx::Node| node.attrib.is_none() || node.attrib_type == ufbx::ElementType::Empty;
    let dropped = scene.nodes.iter().filter(|node| nodes.joints[index(node)].is_none() && !node.is_root);
    let empty = dropped.filter(|node| is_empty(node) && node.children.is_empty()).map(|node| names.of(&node.element));
    let lists = [listed("the user properties", user.collect()), listed("the empty nodes", empty.collect())];
    // ufbx drops the tangents that no layer lists, so the file itself is asked.
    let tangents = bytes.windows(TANGENTS.len()).any(|word| word == TANGENTS).then_some("tangents");
    kinds(scene, takes).chain(tangents).map(String::from).chain(lists.into_iter().flatten()).collect()
}

fn listed(kind: &str, names: BTreeSet<&str>) -> Option<String> {
    let first: Vec<String> = names.iter().take(MOST_NAMES).map(|name| format!("`{name}`")).collect();
    let more = if names.len() > MOST_NAMES { format!(" and {} more", names.len() - MOST_NAMES) } else { String::new() };
    (!names.is_empty()).then(|| format!("{kind} {}{more}", first.join(", ")))
}

fn kinds<T>(scene: &ufbx::Scene, takes: &[(T, ufbx::BakedAnimRoot)]) -> impl Iterator<Item = &'static str> {
    let own = |nodes: &ufbx::RefList<ufbx::Node>| nodes.iter().any(|node| !node.element.name.starts_with("Producer "));
    let mut props = takes.iter().flat_map(|take| &take.1.elements).flat_map(|element| &element.props);
    let is_other = |prop: &ufbx::BakedProp| &*prop.name != "DeformPercent" && !prop.name.starts_with("Lcl ");
    let dual = |skin: &ufbx::Ref<ufbx::SkinDeformer>| {
        matches!(skin.skinning_method, ufbx::SkinningMethod::DualQuaternion) || skin.num_dq_weights > 0
    };
    let kinds = [
        ("cameras", scene.cameras.iter().any(|camera| own(&camera.element.instances))),
        ("lights", !scene.lights.is_empty()),
        ("NURBS surfaces", !scene.nurbs_surfaces.is_empty()),
        ("constraints", !scene.constraints.is_empty()),
        ("geometry caches", !scene.cache_deformers.is_empty()),
        ("dual-quaternion skinning", scene.skin_deformers.iter().any(dual)),
        ("in-between blend shapes", scene.blend_channels.iter().any(|channel| channel.keyframes.len() > 1)),
        (
            "a vertex's joints beyond 32",
            scene.skin_deformers.iter().any(|s| s.max_weights_per_vertex > limits::INFLUENCES),
        ),
        (
            "UV and colour sets beyond 8",
            scene.meshes.iter().any(|m| m.uv_sets.len().max(m.color_sets.len()) > MAX_SETS),
        ),
        ("animation of visibility, materials and other properties", props.any(|p| is_other(p) && !p.constant_value)),
    ];
    kinds.into_iter().filter(|kind| kind.1).map(|kind| kind.0)
}
