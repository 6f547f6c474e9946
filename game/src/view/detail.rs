//! Levels of detail for a character's meshes, made at load.

use super::{Mesh, Vertex};
use meshopt::{SimplifyOptions, VertexDataAdapter};
use sinew_rig::glam::{Vec2, Vec3, Vec4};
use std::collections::HashMap;

/// About how many triangles a whole figure has at each level.
pub const BUDGETS: [usize; 4] = [80_000, 24_000, 9_000, 3_000];

/// One part of a figure of `total` triangles, at each level.
///
/// A smooth figure with less than half of the first budget is rounded by subdivision for that level.
pub fn levels(mesh: &Mesh, total: usize, smooth: bool) -> Vec<Mesh> {
    let rounded = (smooth && total < BUDGETS[0] / 2).then(|| subdivided(mesh));
    let level = |(index, budget): (usize, usize)| {
        let source = rounded.as_ref().filter(|_| index == 0).unwrap_or(mesh);
        simplified(source, (mesh.triangles.len() * budget / total.max(1)).max(12))
    };
    BUDGETS.into_iter().enumerate().map(level).collect()
}

/// At most about this many triangles, over only the vertices that they use.
fn simplified(mesh: &Mesh, triangles: usize) -> Mesh {
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&mesh.vertices), size_of::<Vertex>(), 0);
    let Some(positions) = positions.ok().filter(|_| triangles < mesh.triangles.len()) else { return mesh.clone() };
    let simplify =
        |options| meshopt::simplify(mesh.triangles.as_flattened(), &positions, 3 * triangles, 1.0, options, None);
    // Seams are given up only if keeping them leaves too many triangles.
    let mut indices = simplify(SimplifyOptions::Regularize);
    if indices.len() > 4 * triangles {
        indices = simplify(SimplifyOptions::Regularize | SimplifyOptions::Permissive);
    }
    if indices.is_empty() {
        return mesh.clone();
    }
    let (mut vertices, mut places) = (Vec::new(), vec![None; mesh.vertices.len()]);
    let mut keep = |index: u32| {
        *places[index as usize].get_or_insert_with(|| {
            vertices.push(mesh.vertices[index as usize]);
            vertices.len() as u32 - 1
        })
    };
    let triangles = indices.as_chunks().0.iter().map(|triangle| triangle.map(&mut keep)).collect();
    Mesh { vertices, triangles, texture: mesh.texture.clone(), alpha_mode: mesh.alpha_mode }
}

/// Four triangles for each, with the new corners lifted toward the curve that the normals describe: Phong
/// tessellation, after Boubekeur and Alexa.
fn subdivided(mesh: &Mesh) -> Mesh {
    let (mut finer, mut middles) = (Mesh { triangles: Vec::new(), ..mesh.clone() }, HashMap::new());
    for &[a, b, c] in &mesh.triangles {
        let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| {
            *middles.entry((from.min(to), from.max(to))).or_insert_with(|| {
                finer.vertices.push(middle([from, to].map(|end| mesh.vertices[end as usize])));
                finer.vertices.len() as u32 - 1
            })
        });
        finer.triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
    }
    finer
}

fn middle([a, b]: [Vertex; 2]) -> Vertex {
    let flat = Vec3::from(a.position).midpoint(b.position.into());
    let lift = |end: Vertex| Vec3::from(end.normal) * (Vec3::from(end.position) - flat).dot(end.normal.into());
    let weights =
        if a.joints == b.joints { Vec4::from(a.weights).midpoint(b.weights.into()).into() } else { a.weights };
    Vertex {
        position: (flat + 0.25 * (lift(a) + lift(b))).into(),
        normal: (Vec3::from(a.normal) + Vec3::from(b.normal)).normalize_or(a.normal.into()).into(),
        uv: Vec2::from(a.uv).midpoint(b.uv.into()).into(),
        weights,
        ..a
    }
}
