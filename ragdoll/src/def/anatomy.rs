//! What reflexes and balance need to know of a body: its limbs, its size and which way is its front.

use sinew_physanim::Placement;
use sinew_rig::Side;

use super::{BodyDef, BodyPart, Range};
use crate::glam::{Mat3, Quat, Vec3};

/// Three bodies in a row, with a hinge between the first two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limb {
    pub side: Side,
    pub upper: usize,
    pub lower: usize,
    pub end: usize,
    /// From the first joint to the last, when straight, m.
    pub length: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Anatomy {
    /// The first body stands in where there is no chest.
    pub chest: usize,
    pub head: Option<usize>,
    /// Left, then right.
    pub arms: [Option<Limb>; 2],
    pub legs: Option<[Limb; 2]>,
    /// The character's left, up and front (X, Y and Z) in model space at rest.
    pub axes: Quat,
    /// The height of the centre of mass above the lowest point at rest, m: about 1 for a person.
    pub size: f32,
    /// The square root of that. Bodies of different sizes move alike if their speeds and times go by this (Froude).
    pub pace: f32,
    /// The height of that lowest point.
    pub sole: f32,
    /// From there to the highest point, m.
    pub height: f32,
}

impl Anatomy {
    pub fn new(bodies: &[BodyDef], parents: &[Option<usize>], rest: &[Placement]) -> Self {
        let find = |part: BodyPart| bodies.iter().position(|body| body.part == part);
        let limb = |side: Side, parts: [fn(Side) -> BodyPart; 3]| {
            let [upper, lower, end] = [find(parts[0](side))?, find(parts[1](side))?, find(parts[2](side))?];
            let jointed = upper != 0 && parents[lower] == Some(upper) && parents[end] == Some(lower);
            let bones = [(upper, lower), (lower, end)].map(|(a, b)| rest[a].position.distance(rest[b].position));
            (jointed && bones[0].min(bones[1]) > 1e-4 && matches!(bodies[lower].limit.range, Range::Hinge { .. }))
                .then_some(Limb { side, upper, lower, end, length: bones[0] + bones[1] })
        };
        let arms = Side::BOTH.map(|side| limb(side, [BodyPart::UpperArm, BodyPart::Forearm, BodyPart::Hand]));
        let [left, right] = Side::BOTH.map(|side| limb(side, [BodyPart::Thigh, BodyPart::Shin, BodyPart::Foot]));
        let (legs, head) = (left.zip(right).map(<[Limb; 2]>::from), find(BodyPart::Head));

        let axes = legs.zip(head).map_or(Quat::IDENTITY, |([left, right], head)| {
            let [left, right] = [left, right].map(|leg| rest[leg.upper].position);
            upright_axes(left - right, rest[head].position - left.midpoint(right))
        });
        let up = axes * Vec3::Y;
        let shapes = || bodies.iter().zip(rest).map(|(body, frame)| (body.shape.placed(*frame), body.mass));
        let lowest = shapes().map(|(s, _)| s.a.dot(up).min(s.b.dot(up)) - s.radius).fold(f32::MAX, f32::min);
        let center =
            shapes().map(|(s, mass)| s.center().dot(up) * mass).sum::<f32>() / shapes().map(|s| s.1).sum::<f32>();
        let highest = shapes().map(|(s, _)| s.a.dot(up).max(s.b.dot(up)) + s.radius).fold(f32::MIN, f32::max);
        let size = (center - lowest).max(1e-3);
        Self {
            chest: find(BodyPart::Chest).unwrap_or(0),
            head,
            arms,
            legs,
            axes,
            size,
            pace: size.sqrt(),
            sole: lowest,
            height: highest - lowest,
        }
    }
}

/// The rotation whose Y is along `up`, and whose X is as near to `left` as that allows.
pub(super) fn upright_axes(left: Vec3, up: Vec3) -> Quat {
    let up = up.normalize_or(Vec3::Y);
    let front = left.cross(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(up.cross(front), up, front)).normalize()
}
