//! Distances in `f64`, by other means than the crate's: signed distance fields and a golden-section search.

use sinew_traces::glam::{DQuat, DVec2, DVec3};
use sinew_traces::{Placement, Shape};

#[derive(Clone, Copy, Debug)]
pub struct Exact(pub DVec3, pub DQuat);

impl Exact {
    pub fn rounded(self) -> Placement {
        Placement::new(self.0.as_vec3(), self.1.as_quat())
    }

    pub fn to_world(self, local: DVec3) -> DVec3 {
        self.0 + self.1 * local
    }

    pub fn to_local(self, world: DVec3) -> DVec3 {
        self.1.inverse() * (world - self.0)
    }
}

pub fn signed_distance(shape: &Shape, p: DVec3) -> f64 {
    match *shape {
        Shape::Capsule { a, b, radius } => {
            let (p, axis) = (p - a.as_dvec3(), (b - a).as_dvec3());
            p.distance(axis * (p.dot(axis) / axis.length_squared().max(1e-30)).clamp(0.0, 1.0)) - f64::from(radius)
        }
        Shape::Cuboid { half_extents } => {
            let outside = p.abs() - half_extents.as_dvec3();
            outside.max(DVec3::ZERO).length() + outside.max_element().min(0.0)
        }
        Shape::Disc { radius, thickness } => {
            let beyond = p.truncate().length() - f64::from(radius - 0.5 * thickness);
            DVec2::new(beyond.max(0.0), p.z).length() - f64::from(0.5 * thickness)
        }
        _ => unreachable!("a shape that the tests do not know"),
    }
}

/// The gap between a capsule and any shape. Negative where they overlap.
pub fn gap(capsule: &Shape, capsule_at: Exact, shape: &Shape, shape_at: Exact) -> f64 {
    let Shape::Capsule { a, b, radius } = *capsule else { unreachable!("weapons are capsules") };
    let [a, b] = [a, b].map(|end| shape_at.to_local(capsule_at.to_world(end.as_dvec3())));
    let distance = |s: f64| signed_distance(shape, a.lerp(b, s));
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..32 {
        let inset = 0.381_966 * (high - low);
        if distance(low + inset) < distance(high - inset) { high -= inset } else { low += inset }
    }
    distance(low) - f64::from(radius)
}
