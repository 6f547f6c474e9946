//! The shapes of parry, taken apart into convex pieces. Each engine has a version of its own, so this is a macro.

use crate::ToSinew;
use bevy::prelude::Vec3;
use sinew_physanim::host::{CastHit, ColliderId, Piece, Shape};
use sinew_rig::{Placement, glam};

/// A hull that is wider than this many metres is reported as triangles, which are more exact.
pub(super) const LARGE_HULL: f32 = 8.0;

/// Defines `pieces` for the parry that is in scope.
macro_rules! define_pieces {
    () => {
        fn to_placement(pose: &parry::math::Pose) -> Placement {
            Placement::new(pose.translation.to_sinew(), pose.rotation.to_sinew())
        }

        /// Reports the pieces of a shape at `pose` that may reach into `bounds`, which are in world space.
        fn pieces(
            id: ColliderId,
            shape: &dyn parry::shape::Shape,
            pose: &parry::math::Pose,
            bounds: &parry::bounding_volume::Aabb,
            report: &mut dyn FnMut(Piece<'_>),
        ) {
            use parry::shape::{Triangle, TypedShape};
            use sinew_physanim::host::{Capsule, Shape};

            let (placement, near) = (to_placement(pose), || bounds.transform_by(&pose.inverse()));
            let piece = |shape| Piece::new(id, placement, shape);
            let rod =
                |a: Vec3, b: Vec3, radius| piece(Shape::Capsule(Capsule::new(a.to_sinew(), b.to_sinew(), radius)));
            let face = |own: &Triangle| piece(Shape::Triangle([own.a, own.b, own.c].map(ToSinew::to_sinew)));
            let cuboid = |center: Vec3, half: Vec3| {
                Piece::new(id, placement * Placement::at(center.to_sinew()), Shape::Box(half.to_sinew()))
            };
            let mut rounded = |inner: &dyn parry::shape::Shape, radius: f32| {
                let wider = parry::bounding_volume::Aabb::new(bounds.mins - radius, bounds.maxs + radius);
                pieces(id, inner, pose, &wider, &mut |piece| report(piece.with_rounding(radius)));
            };
            match shape.as_typed_shape() {
                TypedShape::RoundCuboid(own) => rounded(&own.inner_shape, own.border_radius),
                TypedShape::RoundTriangle(own) => rounded(&own.inner_shape, own.border_radius),
                TypedShape::RoundCylinder(own) => rounded(&own.inner_shape, own.border_radius),
                TypedShape::RoundCone(own) => rounded(&own.inner_shape, own.border_radius),
                TypedShape::RoundConvexPolyhedron(own) => rounded(&own.inner_shape, own.border_radius),
                TypedShape::Cuboid(own) => report(cuboid(Vec3::ZERO, own.half_extents)),
                TypedShape::Ball(own) => report(rod(Vec3::ZERO, Vec3::ZERO, own.radius)),
                TypedShape::Capsule(own) => report(rod(own.segment.a, own.segment.b, own.radius)),
                TypedShape::Segment(own) => report(rod(own.a, own.b, 0.0)),
                TypedShape::HalfSpace(own) => report(piece(Shape::HalfSpace(own.normal.normalize().to_sinew()))),
                TypedShape::Cylinder(own) => {
                    report(piece(Shape::Cylinder { half_height: own.half_height, radius: own.radius }));
                }
                TypedShape::Cone(own) => {
                    report(piece(Shape::Cone { half_height: own.half_height, radius: own.radius }))
                }
                TypedShape::Triangle(own) => report(face(own)),
                TypedShape::TriMesh(own) => {
                    own.bvh().intersect_aabb(&near()).for_each(|index| report(face(&own.triangle(index))));
                }
                TypedShape::HeightField(own) => {
                    own.map_elements_in_local_aabb(&near(), &mut |_, one| report(face(one)))
                }
                TypedShape::Polyline(own) => {
                    for line in own.bvh().intersect_aabb(&near()).map(|index| own.segment(index)) {
                        report(rod(line.a, line.b, 0.0));
                    }
                }
                TypedShape::Compound(own) => {
                    for (within, part) in own.bvh().intersect_aabb(&near()).map(|index| &own.shapes()[index as usize]) {
                        pieces(id, part.as_ref(), &(*pose * *within), bounds, report);
                    }
                }
                TypedShape::Voxels(own) => {
                    for voxel in own.voxels_intersecting_local_aabb(&near()).filter(|voxel| !voxel.state.is_empty()) {
                        report(cuboid(voxel.center, 0.5 * own.voxel_size()));
                    }
                }
                TypedShape::ConvexPolyhedron(own) => {
                    let points: Vec<glam::Vec3> = own.points().iter().map(|point| point.to_sinew()).collect();
                    if own.local_aabb().extents().max_element() <= super::pieces::LARGE_HULL {
                        return report(Piece::new(id, placement, Shape::Hull(&points)));
                    }
                    let faces = own.faces().iter().map(|face| {
                        let corners = &own.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
                        (face.normal.to_sinew(), &corners[..face.num_vertices_or_edges as usize])
                    });
                    let near = [near().center(), near().half_extents()].map(ToSinew::to_sinew);
                    super::pieces::large_hull(id, placement, &points, faces, near, report);
                }
                TypedShape::Custom(own) => {
                    let bounds = own.compute_local_aabb();
                    report(cuboid(bounds.center(), bounds.half_extents()));
                }
            }
        }
    };
}

pub(super) use define_pieces;

/// Reports a hull to a box with this centre and these half extents in its space: from inside as all that lies behind its
/// nearest face, and from outside as the triangles of its faces. A face is a normal, and indices into `points`.
pub(super) fn large_hull<'a>(
    id: ColliderId,
    placement: Placement,
    points: &[glam::Vec3],
    faces: impl Iterator<Item = (glam::Vec3, &'a [u32])> + Clone,
    [center, half]: [glam::Vec3; 2],
    report: &mut dyn FnMut(Piece<'_>),
) {
    let faces = faces.map(|(normal, corners)| ((center - points[corners[0] as usize]).dot(normal), normal, corners));
    if let Some((height, normal, _)) = faces.clone().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|face| face.0 < 0.0) {
        return report(Piece::new(id, placement * Placement::at(center - normal * height), Shape::HalfSpace(normal)));
    }
    for (_, _, corners) in faces.filter(|(height, normal, _)| height.abs() <= half.dot(normal.abs())) {
        for edge in corners[1..].windows(2) {
            let triangle: [glam::Vec3; 3] = [corners[0], edge[0], edge[1]].map(|index| points[index as usize]);
            report(Piece::new(id, placement, Shape::Triangle(triangle)));
        }
    }
}

/// Whether an engine may be asked to cast this ray.
pub(super) fn is_ray(origin: glam::Vec3, direction: glam::Vec3, range: f32) -> bool {
    origin.is_finite() && (direction.length_squared() - 1.0).abs() < 0.01 && range >= 0.0
}

/// An engine's answer to a ray, with the normal facing the ray.
pub(super) fn ray_hit(
    origin: glam::Vec3,
    direction: glam::Vec3,
    distance: f32,
    normal: Vec3,
    id: ColliderId,
) -> CastHit {
    let normal: glam::Vec3 = normal.to_sinew().try_normalize().filter(|_| distance > 0.0).unwrap_or(-direction);
    CastHit::new(distance, origin + direction * distance, normal * -normal.dot(direction).signum(), id)
}
