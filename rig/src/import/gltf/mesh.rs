//! Each primitive of each node becomes a skinned mesh.

use super::data::Data;
use super::json::{Primitive, Root, item};
use super::material::{Materials, Surface};
use crate::import::error::{Fault, fault};
use crate::import::nodes::{Node, Nodes};
use crate::{Influence, JointId, MorphTarget, SkinJoint, SkinnedMesh, Vertex};
use glam::{Vec2, Vec3};
use std::collections::BTreeSet;

/// The most sets of texture coordinates that are kept.
const MAX_UV_SETS: usize = 8;

/// For each node, whether it is in the default scene. In a file whose scene lists nothing, all are.
fn in_default_scene(root: &Root, scene: &[Node]) -> Vec<bool> {
    let tops =
        root.scenes.get(root.scene.unwrap_or(0)).map(|scene| scene.nodes.iter().copied().collect::<BTreeSet<_>>());
    let tops = tops.filter(|tops| !tops.is_empty());
    let is_in = |node: usize| tops.as_ref().is_none_or(|tops| upward(scene, node).any(|i| tops.contains(&i)));
    (0..scene.len()).map(is_in).collect()
}

/// The node, then its ancestors.
fn upward(scene: &[Node], node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&i| scene[i].parent)
}

/// For each node, whether it has a mesh, is in the default scene, and `KHR_node_visibility` hides nothing above it.
pub fn shown(root: &Root, scene: &[Node]) -> Vec<bool> {
    let in_scene = in_default_scene(root, scene);
    let is_visible =
        |node: usize| upward(scene, node).all(|i| root.nodes[i].extensions["KHR_node_visibility"]["visible"] != false);
    (0..scene.len()).map(|node| root.nodes[node].mesh.is_some() && in_scene[node] && is_visible(node)).collect()
}

/// The meshes that are shown, and those that are not.
pub fn read_all(
    data: &Data,
    scene: &[Node],
    nodes: &Nodes,
    skins: &[Vec<SkinJoint>],
    morphs: &[Vec<MorphTarget>],
    warnings: &mut Vec<String>,
) -> Result<[Vec<SkinnedMesh>; 2], Fault> {
    let mut reader = Reader { data, scene, nodes, skins, morphs, materials: Materials::new(data), warnings };
    let (shown, mut meshes) = (shown(data.root, scene), [Vec::new(), Vec::new()]);
    for node in (0..scene.len()).filter(|&node| shown[node]) {
        meshes[0].extend(reader.node(node)?);
    }
    for node in (0..scene.len()).filter(|&node| !shown[node]) {
        match reader.node(node) {
            Ok(hidden) => meshes[1].extend(hidden),
            Err(Fault { why, .. }) => reader.warnings.push(format!("a hidden mesh is left out: {why}")),
        }
    }
    let joints = nodes.joints.iter().zip(in_default_scene(data.root, scene));
    let present: BTreeSet<JointId> = joints.filter_map(|(joint, in_scene)| joint.filter(|_| in_scene)).collect();
    for mesh in &mut meshes[1] {
        mesh.in_other_scene = !mesh.skin().iter().any(|entry| present.contains(&entry.joint));
    }
    Ok(meshes)
}

struct Reader<'a> {
    data: &'a Data<'a>,
    scene: &'a [Node],
    nodes: &'a Nodes,
    skins: &'a [Vec<SkinJoint>],
    morphs: &'a [Vec<MorphTarget>],
    materials: Materials<'a>,
    warnings: &'a mut Vec<String>,
}

impl Reader<'_> {
    fn node(&mut self, i: usize) -> Result<Vec<SkinnedMesh>, Fault> {
        let (data, node, mut meshes) = (self.data, &self.data.root.nodes[i], Vec::new());
        let Some(index) = node.mesh else { return Ok(meshes) };
        let in_node = |fault: Fault| fault.within(format_args!("node {i}"));
        let mesh = item(&data.root.meshes, "mesh", index).map_err(in_node)?;
        let skin = node.skin.map(|skin| item(self.skins, "skin", skin)).transpose().map_err(in_node)?;
        let name = node.name.as_ref().or(mesh.name.as_ref()).map_or("", String::as_str);
        for (p, primitive) in mesh.primitives.iter().enumerate() {
            let in_primitive = |fault: Fault| fault.within(format_args!("mesh {index}, primitive {p}"));
            data.spend(256 + name.len()).map_err(in_primitive)?;
            match unreadable(data, primitive) {
                Some(why) => {
                    self.warnings.push(format!("mesh `{}` is left out: {why}", mesh.name.as_deref().unwrap_or(name)))
                }
                None => meshes.extend(self.primitive(i, name, primitive, skin).map_err(in_primitive)?),
            }
        }
        Ok(meshes)
    }

    fn primitive(
        &mut self,
        node: usize,
        name: &str,
        primitive: &Primitive,
        skin: Option<&Vec<SkinJoint>>,
    ) -> Result<Option<SkinnedMesh>, Fault> {
        let data = self.data;
        let surface = self.materials.get(primitive.material, self.warnings)?;
        let mut vertices = vertices(data, primitive, &surface)?;
        let triangles = triangles(data, primitive, vertices.len())?;
        let (skin, influences) = match (skin, self.nodes.anchors[node]) {
            (Some(skin), _) => {
                (data.spend(skin.len() * 16).map(|()| skin.clone())?, weigh(data, primitive, &mut vertices)?)
            }
            (None, Some((joint, inverse_bind))) => (vec![SkinJoint { joint, inverse_bind }], Vec::new()),
            (None, None) => return Ok(None),
        };
        let influences = influences.into_iter().filter(|extra| usize::from(extra.joint) < skin.len()).collect();
        let mesh = SkinnedMesh::new(&self.nodes.skeleton, name, vertices, triangles, skin, surface.0)?;
        let mut mesh = mesh.with_extra_influences(influences)?;
        mesh.layers.uvs = uv_sets(data, primitive, mesh.vertices().len());
        mesh.rigid = self.scene[node].rigid_mesh;
        if upward(self.scene, node).map(|i| self.scene[i].local.scale.element_product().signum()).product::<f32>() < 0.0
        {
            mesh.reverse_triangles();
        }
        if !primitive.targets.is_empty() {
            let targets = super::morph::targets(data, primitive, &self.morphs[node]);
            match targets.and_then(|targets| Ok(mesh.clone().with_morph_targets(targets)?)) {
                Ok(morphing) => mesh = morphing,
                Err(Fault { why, .. }) => {
                    self.warnings.push(format!("the morph targets of mesh `{name}` are left out: {why}"))
                }
            }
        }
        Ok(Some(mesh))
    }
}

/// The sets of texture coordinates, as far as they are whole.
fn uv_sets(data: &Data, primitive: &Primitive, count: usize) -> Vec<Vec<[f32; 2]>> {
    let set = |set: usize| {
        let mut uvs = data.spare_floats::<2>(*primitive.attributes.get(&format!("TEXCOORD_{set}"))?).ok()?;
        uvs.truncate(count);
        (uvs.len() == count && uvs.as_flattened().iter().all(|number| number.is_finite())).then_some(uvs)
    };
    (0..MAX_UV_SETS).map_while(set).collect()
}

fn unreadable(data: &Data, primitive: &Primitive) -> Option<&'static str> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Some("it has no positions") };
    let plain = data.root.accessors.get(positions).is_some_and(|accessor| accessor.buffer_view.is_some());
    if primitive.extensions.get("KHR_draco_mesh_compression").is_some() && !plain {
        return Some("it is compressed with Draco");
    }
    primitive.mode.is_some_and(|mode| !(4..=6).contains(&mode)).then_some("it is points or lines")
}

/// The values of an attribute, one for each of `count` vertices; none if the primitive lacks it.
fn attribute<T>(
    primitive: &Primitive,
    name: &str,
    count: usize,
    read: impl Fn(usize) -> Result<Vec<T>, Fault>,
) -> Result<Vec<T>, Fault> {
    let Some(&accessor) = primitive.attributes.get(name) else { return Ok(Vec::new()) };
    let values = read(accessor).map_err(|fault| fault.within(name))?;
    if values.len() < count {
        Err(fault!("{name} has {} values for {count} vertices", values.len()))
    } else {
        Ok(values)
    }
}

fn vertices(data: &Data, primitive: &Primitive, (_, set, transform): &Surface) -> Result<Vec<Vertex>, Fault> {
    let positions = attribute(primitive, "POSITION", 0, |a| data.floats(a))?;
    let count = positions.len();
    data.spend(count * 8)?;
    let mut vertices: Vec<Vertex> = positions.into_iter().map(|p| Vertex::new(p.into(), Vec3::ZERO)).collect();
    for (vertex, normal) in vertices.iter_mut().zip(attribute(primitive, "NORMAL", count, |a| data.floats(a))?) {
        vertex.normal = normal.into();
    }
    for (vertex, uv) in
        vertices.iter_mut().zip(attribute(primitive, &format!("TEXCOORD_{set}"), count, |a| data.floats(a))?)
    {
        vertex.uv = Some(transform.transform_point2(uv.into())).filter(|uv| uv.is_finite()).unwrap_or(Vec2::ZERO);
    }
    let colors = |accessor: usize| match data.width(accessor)? {
        3 => Ok(data.floats(accessor)?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect()),
        _ => data.floats(accessor),
    };
    for (vertex, color) in vertices.iter_mut().zip(attribute(primitive, "COLOR_0", count, colors)?) {
        vertex.color = color;
    }
    Ok(vertices)
}

/// Gives each vertex its four strongest joints, and returns the others.
fn weigh(data: &Data, primitive: &Primitive, vertices: &mut [Vertex]) -> Result<Vec<Influence>, Fault> {
    let mut sets = Vec::new();
    for set in (0..).take_while(|set| primitive.attributes.contains_key(&format!("JOINTS_{set}"))) {
        let joints = attribute(primitive, &format!("JOINTS_{set}"), vertices.len(), |a| data.integers::<4>(a))?;
        let weights = attribute(primitive, &format!("WEIGHTS_{set}"), vertices.len(), |a| data.floats::<4>(a))?;
        sets.extend((!weights.is_empty()).then_some((joints, weights)));
    }
    let (mut extra, mut own) = (Vec::new(), Vec::new());
    for (i, vertex) in vertices.iter_mut().enumerate() {
        let pairs = sets.iter().flat_map(|(joints, weights)| joints[i].into_iter().zip(weights[i]));
        own.splice(.., pairs.map(|(joint, weight)| (u16::try_from(joint).unwrap_or(u16::MAX), weight)));
        vertex.weigh(i, &mut own, &mut extra);
    }
    Ok(extra)
}

fn triangles(data: &Data, primitive: &Primitive, vertices: usize) -> Result<Vec<[u32; 3]>, Fault> {
    let corners = match primitive.indices {
        Some(accessor) => data.integers::<1>(accessor).map_err(|fault| fault.within("indices"))?.into_flattened(),
        None => (0..vertices as u32).collect(),
    };
    let strips = corners.windows(3);
    Ok(match primitive.mode {
        Some(5) => strips.enumerate().map(|(i, c)| [c[0], c[1 + i % 2], c[2 - i % 2]]).collect(),
        Some(6) => strips.map(|c| [c[1], c[2], corners[0]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    })
}
