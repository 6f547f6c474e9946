//! Each primitive of each node becomes a skinned mesh.

use super::data::Data;
use super::json::{Primitive, item};
use super::material::{Materials, Surface};
use crate::import::error::{Fault, fault};
use crate::import::nodes::{Node, Nodes};
use crate::{SkinJoint, SkinnedMesh, Vertex};
use glam::{Vec2, Vec3};

pub fn read_all(
    data: &Data,
    scene: &[Node],
    nodes: &Nodes,
    skins: &[Vec<SkinJoint>],
    warnings: &mut Vec<String>,
) -> Result<Vec<SkinnedMesh>, Fault> {
    let (root, mut materials, mut meshes) = (data.root, Materials::new(data), Vec::new());
    let shown = root.scenes.get(root.scene.unwrap_or(0)).filter(|_| root.scenes.len() > 1);
    let shown = shown.map(|shown| shown.nodes.iter().copied().collect::<std::collections::BTreeSet<_>>());
    for (i, node) in root.nodes.iter().enumerate() {
        let top = || std::iter::successors(Some(i), |&i| scene[i].parent).last().unwrap_or(i);
        let Some(index) = node.mesh.filter(|_| shown.as_ref().is_none_or(|shown| shown.contains(&top()))) else {
            continue;
        };
        let in_node = |fault: Fault| fault.within(format_args!("node {i}"));
        let mesh = item(&root.meshes, "mesh", index).map_err(in_node)?;
        let skin = node.skin.map(|skin| item(skins, "skin", skin)).transpose().map_err(in_node)?;
        let name = node.name.as_ref().or(mesh.name.as_ref()).map_or("", String::as_str);
        for (p, primitive) in mesh.primitives.iter().enumerate() {
            let mut read = || {
                data.spend(256 + name.len())?;
                if let Some(why) = unreadable(data, primitive) {
                    warnings.push(format!("mesh `{}` is left out: {why}", mesh.name.as_deref().unwrap_or(name)));
                    return Ok(None);
                }
                if !primitive.targets.is_empty() {
                    warnings.push(format!("the morph targets of mesh `{name}` are left out"));
                }
                let surface = materials.get(primitive.material, warnings)?;
                let mut vertices = vertices(data, primitive, &surface)?;
                let mut triangles = triangles(data, primitive, vertices.len())?;
                let skin = match (skin, nodes.anchors[i]) {
                    (Some(skin), _) => {
                        if weigh(data, primitive, &mut vertices)? {
                            warnings
                                .push(format!("the vertices of mesh `{name}` keep only their four strongest joints"));
                        }
                        data.spend(skin.len() * 16).map(|()| skin.clone())?
                    }
                    (None, Some((joint, inverse_bind))) => {
                        if (nodes.skeleton.rest_model().matrix(joint) * inverse_bind).determinant() < 0.0 {
                            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
                        }
                        vec![SkinJoint { joint, inverse_bind }]
                    }
                    (None, None) => return Ok(None),
                };
                Ok(Some(SkinnedMesh::new(&nodes.skeleton, name, vertices, triangles, skin, surface.0)?))
            };
            meshes.extend(read().map_err(|fault: Fault| fault.within(format_args!("mesh {index}, primitive {p}")))?);
        }
    }
    Ok(meshes)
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

/// Gives each vertex its four strongest joints, and says whether any had more.
fn weigh(data: &Data, primitive: &Primitive, vertices: &mut [Vertex]) -> Result<bool, Fault> {
    let mut dropped = false;
    for set in (0..).take_while(|set| primitive.attributes.contains_key(&format!("JOINTS_{set}"))) {
        let joints = attribute(primitive, &format!("JOINTS_{set}"), vertices.len(), |a| data.integers::<4>(a))?;
        let weights = attribute(primitive, &format!("WEIGHTS_{set}"), vertices.len(), |a| data.floats::<4>(a))?;
        for ((vertex, joints), weights) in vertices.iter_mut().zip(joints).zip(weights) {
            let joints = joints.map(|joint| u16::try_from(joint).unwrap_or(u16::MAX));
            if set == 0 {
                (vertex.joints, vertex.weights) = (joints, weights);
            } else {
                joints.into_iter().zip(weights).for_each(|(joint, weight)| dropped |= vertex.influence(joint, weight));
            }
        }
    }
    Ok(dropped)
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
