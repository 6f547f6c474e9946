//! Closest points between a segment and the core of a shape, in the shape's space.

use glam::Vec3A;

use crate::shape::{Core, Solid};

/// Cores nearer than this, in metres, are taken to cross: rounding would decide the direction between them.
const CROSSING: f32 = 1e-5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Closest {
    pub on_core: Vec3A,
    pub on_segment: Vec3A,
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

    /// The unit direction out of the core toward the segment `p q`, and the distance along it, which is negative
    /// where they cross. There, `hint` chooses between ways out that are equally short.
    pub fn separation(&self, closest: Closest, p: Vec3A, q: Vec3A, hint: Vec3A) -> (Vec3A, f32) {
        let between = closest.on_segment - closest.on_core;
        let distance = between.length();
        if distance > CROSSING {
            return (between / distance, distance);
        }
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
            Self::Disc(_) => &[Vec3A::Z, closest.on_core, along.cross(Vec3A::Z.cross(closest.on_core))],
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
        best
    }
}

impl Solid {
    /// The point of the surface over `on_core`, given the answer of [`Core::separation`].
    #[inline]
    pub fn surface(&self, on_core: Vec3A, normal: Vec3A, distance: f32) -> Vec3A {
        let buried = if distance < 0.0 { self.core.support(normal) - normal.dot(on_core) } else { 0.0 };
        on_core + normal * (buried + self.skin)
    }
}

/// Clamps one parameter, then the other, then the first again, as in Ericson's *Real-Time Collision Detection*.
/// The first comes from cross products, which keep their accuracy when the segments are almost parallel.
#[inline(always)]
fn between_segments(a: Vec3A, b: Vec3A, p: Vec3A, q: Vec3A) -> Closest {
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

/// The squared distance to a convex set is convex along a segment, so its slope has one zero, found by halving.
fn by_projection(p: Vec3A, q: Vec3A, project: impl Fn(Vec3A) -> Vec3A) -> Closest {
    let along = q - p;
    let slope = |x: Vec3A| (x - project(x)).dot(along);
    let on_segment = if slope(p) >= 0.0 {
        p
    } else if slope(q) <= 0.0 {
        q
    } else {
        let (mut low, mut high) = (p, q);
        for _ in 0..22 {
            let middle = 0.5 * (low + high);
            if slope(middle) < 0.0 { low = middle } else { high = middle }
        }
        high
    };
    Closest { on_core: project(on_segment), on_segment }
}
