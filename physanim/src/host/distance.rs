//! From a segment to a box, a capsule or a triangle, in closed form.
//!
//! Boxes and triangles make up most of a level and are often large. GJK loses centimetres on a face that is a kilometre wide, and
//! its normals wander on any large one.

use super::Capsule;
use crate::glam::{DVec3, Vec3};

/// A segment nearer to a shape than this has no direction from it, and counts as crossing it, m.
const CROSSING: f32 = 1e-6;

/// Where a shape is nearest to a segment, in the shape's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// In metres. Where they cross, minus the shortest way out.
    pub distance: f32,
    /// On the shape.
    pub point: Vec3,
    /// Unit direction out of the shape.
    pub normal: Vec3,
}

/// For a box about the origin with the half extents `half`.
pub(super) fn from_box(half: Vec3, a: Vec3, b: Vec3) -> Separation {
    let along = b - a;
    let outside = |t: f32| (a + along * t) - (a + along * t).clamp(-half, half);
    // The squared distance is convex along the segment, and its slope is linear between the planes of the faces.
    let slope = |t: f32| outside(t).dot(along);
    let (mut low, mut high) = (0.0, 1.0);
    for t in [-half, half].into_iter().flat_map(|planes| ((planes - a) / along).to_array()) {
        if low < t && t < high {
            *(if slope(t) < 0.0 { &mut low } else { &mut high }) = t;
        }
    }
    let t = match (slope(low), slope(high)) {
        (falling, _) if falling >= 0.0 => low,
        (_, rising) if rising <= 0.0 => high,
        (falling, rising) => low + (high - low) * falling / (falling - rising),
    };
    let (point, distance) = ((a + along * t).clamp(-half, half), outside(t).length());
    if distance > CROSSING {
        Separation { distance, point, normal: outside(t) / distance }
    } else {
        out_of_box(half, a, b)
    }
}

/// The shortest way out for a segment that crosses a box, by separating axes.
fn out_of_box(half: Vec3, a: Vec3, b: Vec3) -> Separation {
    let across = Vec3::AXES.into_iter().filter_map(|axis| axis.cross(b - a).try_normalize());
    let separation = |normal: Vec3| {
        let deepest = if a.dot(normal) < b.dot(normal) { a } else { b };
        let distance = deepest.dot(normal) - half.dot(normal.abs());
        Separation { distance, point: (deepest - normal * distance).clamp(-half, half), normal }
    };
    let ways = Vec3::AXES.into_iter().chain(across).flat_map(|axis| [axis, -axis]).map(separation);
    ways.fold(separation(Vec3::Y), |best, way| if way.distance > best.distance + CROSSING { way } else { best })
}

pub(crate) fn from_capsule(capsule: Capsule, a: Vec3, b: Vec3) -> Separation {
    let (on_axis, on_segment) = capsule.closest_points(Capsule::new(a, b, 0.0));
    let distance = on_axis.distance(on_segment);
    let across = || (capsule.b - capsule.a).cross(b - a).normalize_or(Vec3::Y);
    let normal = if distance > CROSSING { (on_segment - on_axis) / distance } else { across() };
    Separation { distance: distance - capsule.radius, point: on_axis + normal * capsule.radius, normal }
}

/// For a two-sided triangle. `None` if it has no area, or if its plane is further than `reach` metres.
pub(super) fn from_triangle(corners: [Vec3; 3], a: Vec3, b: Vec3, reach: f32) -> Option<Separation> {
    let (corners, ends) = (corners.map(DVec3::from), [a, b].map(DVec3::from));
    let face = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize()?;
    let edges = [0, 1, 2].map(|i| [corners[i], corners[(i + 1) % 3]]);
    let is_over = |point: DVec3| edges.iter().all(|[from, to]| (to - from).cross(point - from).dot(face) >= 0.0);
    // The side that the segment's middle is on counts as the outside.
    let normal = face * (ends[0].midpoint(ends[1]) - corners[0]).dot(face).signum();
    let height = |point: DVec3| (point - corners[0]).dot(normal);
    let [low, high] = if height(ends[0]) <= height(ends[1]) { ends } else { [ends[1], ends[0]] };
    if height(low) > f64::from(reach) {
        return None;
    }
    let found = |distance: f64, point: DVec3, normal: DVec3| Separation {
        distance: distance as f32,
        point: point.as_vec3(),
        normal: normal.as_vec3(),
    };
    let crosses = height(low) < 0.0;
    let nearest = if crosses { low.lerp(high, height(low) / (height(low) - height(high))) } else { low };
    if is_over(nearest) {
        return Some(found(height(low), nearest - normal * height(nearest), normal));
    }
    let over_face = ends.into_iter().filter(|end| is_over(*end)).map(|end| (end - normal * height(end), end));
    let pairs = edges.into_iter().map(|edge| closest_points(edge, ends)).chain(over_face);
    let (point, on_segment) = pairs.min_by(|x, y| x.0.distance_squared(x.1).total_cmp(&y.0.distance_squared(y.1)))?;
    let distance = point.distance(on_segment);
    Some(found(distance, point, if distance > f64::from(CROSSING) { (on_segment - point) / distance } else { normal }))
}

/// As `Capsule::closest_points`, in the precision that an edge of several kilometres needs.
fn closest_points([a, b]: [DVec3; 2], [c, d]: [DVec3; 2]) -> (DVec3, DVec3) {
    let (first, second, between) = (b - a, d - c, c - a);
    let fraction = |along: f64, squared: f64| if squared > 0.0 { (along / squared).clamp(0.0, 1.0) } else { 0.0 };
    let across = first.cross(second);
    let s = fraction(between.cross(second).dot(across), across.length_squared());
    let t = fraction((first * s - between).dot(second), second.length_squared());
    let s = fraction((second * t + between).dot(first), first.length_squared());
    (a + first * s, c + second * t)
}
