//! Closest points between a segment and the core of a shape, in the shape's space.

use glam::Vec3A;

use crate::shape::Core;

/// Cores nearer than this, in metres, are taken to cross: rounding would decide the direction between them.
pub(crate) const CROSSING: f32 = 1e-5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Closest {
    pub on_core: Vec3A,
    pub on_segment: Vec3A,
}

impl Closest {
    #[inline(always)]
    pub fn between(&self) -> Vec3A {
        self.on_segment - self.on_core
    }
}

impl Core {
    /// The farthest that the core reaches along `direction`.
    #[inline]
    pub fn support(&self, direction: Vec3A) -> f32 {
        match *self {
            Self::Segment(a, b) => direction.dot(a).max(direction.dot(b)),
            Self::Cuboid(half) => direction.abs().dot(half),
            Self::Disc(radius) => radius * direction.truncate().length(),
        }
    }

    #[inline(always)]
    pub fn closest(&self, p: Vec3A, q: Vec3A) -> Closest {
        match *self {
            Self::Segment(a, b) => between_segments(a, b, p, q),
            Self::Cuboid(half) => by_projection(p, q, |x| x.clamp(-half, half)),
            Self::Disc(radius) => by_projection(p, q, |x| x.truncate().clamp_length_max(radius).extend(0.0).into()),
        }
    }

    /// For a segment `p q` that crosses the core at `inside`: the point of the core's surface over that, the unit
    /// direction of the shortest way out, and the gap along it, which is not positive. `hint` breaks ties.
    #[cold]
    pub fn way_out(&self, inside: Vec3A, p: Vec3A, q: Vec3A, hint: Vec3A) -> (Vec3A, Vec3A, f32) {
        let along = q - p;
        let ways: &[Vec3A] = match *self {
            Self::Segment(a, b) => {
                let axis = (b - a).try_normalize().or(along.try_normalize());
                let sideways = axis.map_or(hint, |axis| hint.reject_from_normalized(axis));
                &[sideways, (b - a).cross(along), axis.map_or(Vec3A::Y, |axis| axis.any_orthonormal_vector())]
            }
            Self::Cuboid(_) => {
                &[Vec3A::Y, Vec3A::X, Vec3A::Z, along.cross(Vec3A::X), along.cross(Vec3A::Y), along.cross(Vec3A::Z)]
            }
            Self::Disc(_) => &[Vec3A::Z, inside, along.cross(Vec3A::Z.cross(inside))],
        };
        let mut best = (Vec3A::Y, f32::NEG_INFINITY);
        for way in ways.iter().filter_map(|way| way.try_normalize()) {
            let way = if way.dot(hint) < 0.0 { -way } else { way };
            for normal in [way, -way] {
                let gap = normal.dot(p).min(normal.dot(q)) - self.support(normal);
                if gap > best.1 + CROSSING {
                    best = (normal, gap);
                }
            }
        }
        let (normal, gap) = best;
        (inside + normal * (self.support(normal) - normal.dot(inside)), normal, gap)
    }
}

/// Clamps one parameter, then the other, then the first again, as in Ericson's *Real-Time Collision Detection*.
/// The first comes from cross products, which keep their accuracy when the segments are almost parallel.
#[inline(always)]
pub(crate) fn between_segments(a: Vec3A, b: Vec3A, p: Vec3A, q: Vec3A) -> Closest {
    const TINY: f32 = 1e-30;
    let (u, v, w) = (b - a, q - p, p - a);
    let across = u.cross(v);
    let (uv, uw, vw) = (u.dot(v), u.dot(w), v.dot(w));
    let (per_uu, per_vv) = (1.0 / (u.dot(u) + TINY), 1.0 / (v.dot(v) + TINY));
    let s = (w.cross(v).dot(across) / (across.dot(across) + TINY)).clamp(0.0, 1.0);
    let t = ((s * uv - vw) * per_vv).clamp(0.0, 1.0);
    let s = ((t * uv + uw) * per_uu).clamp(0.0, 1.0);
    Closest { on_core: a + u * s, on_segment: p + v * t }
}

/// The squared distance to a convex set is convex along a segment, so its slope has one zero. The slope is linear
/// over a face, an edge or a corner, which suits false position (the Illinois form, which cannot stall).
fn by_projection(p: Vec3A, q: Vec3A, project: impl Fn(Vec3A) -> Vec3A) -> Closest {
    let along = q - p;
    let at = |on_segment: Vec3A| {
        let closest = Closest { on_core: project(on_segment), on_segment };
        (closest, closest.between().dot(along))
    };
    let (first, last) = (at(p), at(q));
    if first.1 >= 0.0 {
        return first.0;
    }
    if last.1 <= 0.0 {
        return last.0;
    }
    // The search ends when the way between the points is square to the segment within 1e-5 rad.
    let square = 1e-10 * along.length_squared();
    let (mut old, mut new, mut best) = ((0.0, first.1), (1.0, last.1), last.0);
    for _ in 0..48 {
        let fraction = new.0 + (old.0 - new.0) * (new.1 / (new.1 - old.1));
        let (closest, slope) = at(p + along * fraction);
        let distance_squared = closest.between().length_squared();
        best = closest;
        if slope * slope <= square * distance_squared || distance_squared < 1e-12 || (old.0 - new.0).abs() < 2e-7 {
            break;
        }
        old = if (slope < 0.0) == (new.1 < 0.0) { (old.0, 0.5 * old.1) } else { new };
        new = (fraction, slope);
    }
    best
}
