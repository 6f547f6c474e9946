//! parry's shapes, taken apart into convex pieces.

use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::query::{Ray, RayIntersection};
use parry3d::shape::{ConvexPolyhedron, Triangle, TypedShape};

use super::{Capsule, CastHit, ColliderId, Piece, Shape};
use crate::Placement;
use crate::glam::Vec3;

/// A hull that is wider than this is reported face by face, because GJK would be off by over 0.1 mm, m.
const LARGE_HULL: f32 = 8.0;

/// Reports the pieces of a shape at `pose` that may reach into `bounds`, which are in world space.
pub(super) fn pieces(
    collider: ColliderId,
    shape: &dyn parry3d::shape::Shape,
    pose: &Pose,
    bounds: &Aabb,
    report: &mut dyn FnMut(Piece<'_>),
) {
    let placement = Placement::from(*pose);
    let near = || bounds.transform_by(&pose.inverse());
    let piece = |shape| Piece::new(collider, placement, shape);
    let face = |triangle: &Triangle| piece(Shape::Triangle([triangle.a, triangle.b, triangle.c]));
    let mut rounded = |inner: &dyn parry3d::shape::Shape, rounding: f32| {
        let bounds = Aabb::new(bounds.mins - rounding, bounds.maxs + rounding);
        pieces(collider, inner, pose, &bounds, &mut |piece| report(piece.with_rounding(rounding)));
    };
    match shape.as_typed_shape() {
        TypedShape::RoundCuboid(round) => rounded(&round.inner_shape, round.border_radius),
        TypedShape::RoundTriangle(round) => rounded(&round.inner_shape, round.border_radius),
        TypedShape::RoundCylinder(round) => rounded(&round.inner_shape, round.border_radius),
        TypedShape::RoundCone(round) => rounded(&round.inner_shape, round.border_radius),
        TypedShape::RoundConvexPolyhedron(round) => rounded(&round.inner_shape, round.border_radius),
        TypedShape::Cuboid(cuboid) => report(piece(Shape::Box(cuboid.half_extents))),
        TypedShape::Ball(ball) => report(piece(Shape::Capsule(Capsule::new(Vec3::ZERO, Vec3::ZERO, ball.radius)))),
        TypedShape::Capsule(rod) => {
            report(piece(Shape::Capsule(Capsule::new(rod.segment.a, rod.segment.b, rod.radius))));
        }
        TypedShape::Segment(line) => report(piece(Shape::Capsule(Capsule::new(line.a, line.b, 0.0)))),
        TypedShape::HalfSpace(ground) => report(piece(Shape::HalfSpace(ground.normal))),
        TypedShape::Cylinder(it) => report(piece(Shape::Cylinder { half_height: it.half_height, radius: it.radius })),
        TypedShape::Cone(it) => report(piece(Shape::Cone { half_height: it.half_height, radius: it.radius })),
        TypedShape::Triangle(triangle) => report(face(triangle)),
        TypedShape::TriMesh(mesh) => {
            mesh.bvh().intersect_aabb(&near()).for_each(|index| report(face(&mesh.triangle(index))));
        }
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(&near(), &mut |_, triangle| report(face(triangle)));
        }
        TypedShape::Polyline(lines) => {
            for index in lines.bvh().intersect_aabb(&near()) {
                pieces(collider, &lines.segment(index), pose, bounds, report);
            }
        }
        TypedShape::Compound(compound) => {
            for index in compound.bvh().intersect_aabb(&near()) {
                let (within, part) = &compound.shapes()[index as usize];
                pieces(collider, part.as_ref(), &(*pose * *within), bounds, report);
            }
        }
        TypedShape::Voxels(voxels) => {
            for voxel in voxels.voxels_intersecting_local_aabb(&near()).filter(|voxel| !voxel.state.is_empty()) {
                let placement = Placement::new(placement * voxel.center, placement.rotation);
                report(Piece::new(collider, placement, Shape::Box(0.5 * voxels.voxel_size())));
            }
        }
        TypedShape::ConvexPolyhedron(hull) if hull.local_aabb().extents().max_element() > LARGE_HULL => {
            large_hull(collider, hull, placement, &near(), report);
        }
        TypedShape::ConvexPolyhedron(hull) => report(piece(Shape::Hull(hull.points()))),
        TypedShape::Custom(custom) => {
            let bounds = custom.compute_local_aabb();
            let placement = Placement::new(placement * bounds.center(), placement.rotation);
            report(Piece::new(collider, placement, Shape::Box(bounds.half_extents())));
        }
    }
}

/// From inside, the hull is all that lies behind its nearest face. From outside, it is its faces.
fn large_hull(
    collider: ColliderId,
    hull: &ConvexPolyhedron,
    placement: Placement,
    near: &Aabb,
    report: &mut dyn FnMut(Piece<'_>),
) {
    let corner = |index: u32| hull.points()[hull.vertices_adj_to_face()[index as usize] as usize];
    let heights = hull
        .faces()
        .iter()
        .map(|face| ((near.center() - corner(face.first_vertex_or_edge)).dot(face.normal), face.normal));
    if let Some((height, normal)) = heights.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(height, _)| *height < 0.0) {
        let on_face = Placement::new(placement * (near.center() - normal * height), placement.rotation);
        return report(Piece::new(collider, on_face, Shape::HalfSpace(normal)));
    }
    for face in hull.faces() {
        let first = face.first_vertex_or_edge;
        if (near.center() - corner(first)).dot(face.normal).abs() <= near.half_extents().dot(face.normal.abs()) {
            for last in first + 2..first + face.num_vertices_or_edges {
                report(Piece::new(collider, placement, Shape::Triangle([first, last - 1, last].map(corner))));
            }
        }
    }
}

/// parry's answer to a ray, with the normal facing the ray.
pub(super) fn ray_hit(ray: &Ray, hit: RayIntersection, collider: ColliderId) -> CastHit {
    let normal = hit.normal.try_normalize().filter(|_| hit.time_of_impact > 0.0).unwrap_or(-ray.dir);
    let normal = if normal.dot(ray.dir) > 0.0 { -normal } else { normal };
    CastHit::new(hit.time_of_impact, ray.point_at(hit.time_of_impact), normal, collider)
}
