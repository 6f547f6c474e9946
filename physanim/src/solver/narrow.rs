//! Where a capsule is near one convex piece: enough points for it to lie still on.

use super::scenery::{Form, Triangle};
use crate::Placement;
use crate::glam::{Vec3, Vec3A};
use crate::host::Shape;

/// Two axes that are nearer than this have no direction between them, m.
const CROSSING: f32 = 1e-6;
/// Capsules whose axes make a smaller sine than this lie along each other.
const PARALLEL: f32 = 0.3;
/// The slope by which a segment is tipped each way, to find both ends of a flat that it lies along.
const TIP: f32 = 0.03;

/// A point of a capsule's axis, and the way from a surface to it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Near {
    pub on_axis: Vec3A,
    /// Out of the surface.
    pub normal: Vec3A,
    pub distance: f32,
    /// Tells a piece's points apart. 0 and 1 are the capsule's ends.
    pub feature: u32,
}

impl Form {
    /// Reports the points of the segment from `a` to `b` that are within `reach`. `points` are those of the hulls.
    #[inline]
    pub fn near(&self, points: &[Vec3], [a, b]: [Vec3A; 2], reach: f32, report: &mut impl FnMut(Near)) {
        let report = &mut |near: Near| {
            if near.distance <= reach {
                report(near);
            }
        };
        match *self {
            Self::Plane { normal, offset } => {
                report(Near { on_axis: a, normal, distance: a.dot(normal) - offset, feature: 0 });
                if a != b {
                    report(Near { on_axis: b, normal, distance: b.dot(normal) - offset, feature: 1 });
                }
            }
            Self::Triangle(ref own) => triangle(own, [a, b], reach, report),
            Self::Capsule(other) => {
                segments([a, b], [other.a.into(), other.b.into()], reach + other.radius, &mut |near| {
                    report(Near { distance: near.distance - other.radius, ..near });
                })
            }
            Self::Solid(placement, shape) => solid(placement, &shape, [a, b], reach, report),
            Self::Hull(placement, first, end) => {
                solid(placement, &Shape::Hull(&points[first..end]), [a, b], reach, report)
            }
        }
    }
}

/// The shares along two segments at which they are nearest.
#[inline]
pub(super) fn nearest_shares([a, b]: [Vec3A; 2], [c, d]: [Vec3A; 2]) -> (f32, f32) {
    let (first, second, between) = (b - a, d - c, c - a);
    let across = first.cross(second);
    let s = share(between.cross(second).dot(across), across.length_squared());
    let t = share((first * s - between).dot(second), second.length_squared());
    (share((second * t + between).dot(first), first.length_squared()), t)
}

#[inline]
fn share(along: f32, squared: f32) -> f32 {
    if squared > 0.0 { (along / squared).clamp(0.0, 1.0) } else { 0.0 }
}

/// Reports where the first segment is nearest to the second, if that is within `reach`. Where they lie along each other
/// it reports both ends of the stretch too, or they would rock.
#[inline]
pub(super) fn segments([a, b]: [Vec3A; 2], [c, d]: [Vec3A; 2], reach: f32, report: &mut impl FnMut(Near)) {
    let (first, second) = (b - a, d - c);
    let (s, t) = nearest_shares([a, b], [c, d]);
    let between = (a + first * s) - (c + second * t);
    if between.length_squared() > reach * reach {
        return;
    }
    let (distance, across) = (between.length(), first.cross(second));
    let normal = if distance > CROSSING { between / distance } else { across.normalize_or(Vec3A::Y) };
    let lengths = first.length_squared() * second.length_squared();
    if across.length_squared() < PARALLEL * PARALLEL * lengths {
        let [from, to] = [c, d].map(|end| share((end - a).dot(first), first.length_squared()));
        let (from, to) = (from.min(to), from.max(to));
        if to - from > 0.2 {
            for (feature, end) in [(3, from), (4, to)] {
                let on_axis = a + first * end;
                let between = on_axis - (c + second * share((on_axis - c).dot(second), second.length_squared()));
                let distance = between.length();
                if distance <= reach {
                    report(Near { on_axis, normal: between.normalize_or(normal), distance, feature });
                }
            }
            if (s - from).min(to - s) < 0.1 * (to - from) {
                return;
            }
        }
    }
    report(Near { on_axis: a + first * s, normal, distance, feature: 2 });
}

/// The side that the segment's middle is on counts as the outside.
fn triangle(triangle: &Triangle, ends: [Vec3A; 2], reach: f32, report: &mut impl FnMut(Near)) {
    let (face, heights) = (triangle.normal, [ends[0].dot(triangle.normal), ends[1].dot(triangle.normal)]);
    let side = if heights[0] + heights[1] < 2.0 * triangle.offset { -1.0 } else { 1.0 };
    let (normal, heights) =
        (face * side, [(heights[0] - triangle.offset) * side, (heights[1] - triangle.offset) * side]);
    let lower = usize::from(heights[1] < heights[0]);
    if heights[lower] > reach {
        return;
    }
    // How far inside each of the three edges each end is, and how far outside one could be and still be within reach.
    let inside = [triangle.inward * ends[0] - triangle.edges, triangle.inward * ends[1] - triangle.edges];
    let aside = (reach * reach - heights[lower].max(0.0) * heights[lower]).sqrt();
    if inside[0].max(inside[1]).cmplt(Vec3A::splat(-aside)).any() {
        return;
    }
    let is_over = |inside: Vec3A| inside.cmpge(Vec3A::ZERO).all();
    if heights[lower] < 0.0 && is_over(inside[0].lerp(inside[1], heights[0] / (heights[0] - heights[1]))) {
        return report(Near { on_axis: ends[lower], normal, distance: heights[lower], feature: lower as u32 });
    }
    for end in (0..2).filter(|end| heights[*end] >= 0.0 && is_over(inside[*end])) {
        report(Near { on_axis: ends[end], normal, distance: heights[end], feature: end as u32 });
    }
    // An edge counts only for a part of the segment that lies beyond it.
    let beyond = inside[0].min(inside[1]).cmplt(Vec3A::ZERO).bitmask();
    for i in (0..3).filter(|i| beyond >> i & 1 != 0) {
        let edge = [triangle.corners[i], triangle.corners[(i + 1) % 3]];
        let (along, nearest) = (edge[1] - edge[0], nearest_shares(ends, edge).0);
        // An end may come down on the edge next, though another point is nearer now.
        let shares = [(0.0, inside[0][i] < 0.0), (1.0, inside[1][i] < 0.0), (nearest, nearest > 0.0 && nearest < 1.0)];
        for (feature, (s, _)) in (2 + 3 * i as u32..).zip(shares).filter(|(_, (_, counts))| *counts) {
            let on_axis = if s == 1.0 { ends[1] } else { ends[0] + (ends[1] - ends[0]) * s };
            let between = on_axis - (edge[0] + along * share((on_axis - edge[0]).dot(along), along.length_squared()));
            if between.length_squared() <= reach * reach {
                let distance = between.length();
                if (triangle.inward * between)[i] <= 1e-3 * distance {
                    let normal = if distance > CROSSING { between / distance } else { normal };
                    report(Near { on_axis, normal, distance, feature });
                }
            }
        }
    }
}

/// The two ends, and the points between them that touch first if the segment tips a little either way.
fn solid(placement: Placement, shape: &Shape<'_>, ends: [Vec3A; 2], reach: f32, report: &mut impl FnMut(Near)) {
    let [a, b] = ends.map(|end| placement.inverse_transform_point(end.into()));
    let Some(nearest) = shape.separation(a, b, reach).filter(|nearest| nearest.distance <= reach) else { return };
    let (along, mut found) = (b - a, |share: f32, distance: f32, normal: Vec3, feature: u32| {
        let normal = (placement.rotation * normal).into();
        report(Near { on_axis: ends[0].lerp(ends[1], share), normal, distance, feature });
    });
    let share_of = |point: Vec3| share((point - a).dot(along), along.length_squared());
    if nearest.distance <= 0.0 || a == b {
        return found(share_of(nearest.point + nearest.normal * nearest.distance), nearest.distance, nearest.normal, 2);
    }
    let tip = nearest.normal * (0.5 * TIP * along.length()).min(0.5 * nearest.distance);
    let middle = share_of(nearest.point);
    let tipped =
        [tip, -tip].map(|tip| shape.separation(a - tip, b + tip, 2.0 * reach).map_or(middle, |it| share_of(it.point)));
    let is_flat = tipped[1] - tipped[0] > 0.1;
    let shares = [(0, 0.0), (1, 1.0), (3, tipped[0]), (4, tipped[1])];
    for (feature, share) in
        shares.into_iter().filter(|(feature, share)| *feature < 2 || (is_flat && (0.02..0.98).contains(share)))
    {
        let point = a + along * share;
        if let Some(separation) = shape.separation(point, point, reach) {
            found(share, separation.distance, separation.normal, feature);
        }
    }
    if !is_flat && (0.02..0.98).contains(&middle) {
        found(middle, nearest.distance, nearest.normal, 2);
    }
}
