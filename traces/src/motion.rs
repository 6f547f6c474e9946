//! What is assumed between two placements.

use glam::{Quat, Vec3, Vec3A};

use crate::grid::Bounds;
use crate::piece::Piece;
use crate::placement::Checked;
use crate::{Placement, Status};

/// How something moves over one step when only its two end placements are known.
///
/// It turns at a steady rate about one axis, the shorter way round, so by at most 180°.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Motion {
    pub(crate) from: Placement,
    pub(crate) to: Placement,
    pub(crate) curved: bool,
}

impl Motion {
    /// No movement.
    pub const fn still(placement: Placement) -> Self {
        Self::straight(placement, placement)
    }

    /// The origin moves on a straight line. Right for limbs and for anything that tumbles about its origin.
    pub const fn straight(from: Placement, to: Placement) -> Self {
        Self { from, to, curved: false }
    }

    /// A screw motion: a turn about a line fixed in space, with a slide along it. It finds the pivot of a swing
    /// wherever that is, so it is exact for a blade swung at a steady rate about the shoulder.
    pub const fn arc(from: Placement, to: Placement) -> Self {
        Self { from, to, curved: true }
    }

    /// The motion of a [`Shape::capsule_y`](crate::Shape::capsule_y) that lies between two joints, from their world
    /// positions at the start and at the end of the step.
    pub fn segment(from: [Vec3; 2], to: [Vec3; 2]) -> Self {
        let direction = |[a, b]: [Vec3; 2]| (b - a).normalize_or(Vec3::Y);
        let middle = |[a, b]: [Vec3; 2]| a.midpoint(b);
        let first = turn_between(Vec3::Y, direction(from));
        let last = turn_between(direction(from), direction(to)) * first;
        Self::straight(Placement::new(middle(from), first), Placement::new(middle(to), last))
    }

    /// The placement after `fraction` of the step, from 0 to 1. With a bad placement, it is the one at the start.
    pub fn at(&self, fraction: f32) -> Placement {
        self.piece((0.0, 1.0)).map_or(self.from, |piece| piece.placement(fraction.clamp(0.0, 1.0)))
    }

    /// The same motion with unit rotations, if both placements are usable.
    #[inline(always)]
    pub(crate) fn checked(&self) -> Result<Self, Status> {
        Ok(Self { from: self.from.checked()?, to: self.to.checked()?, curved: self.curved })
    }

    /// The motion in closed form, given that it takes this span of seconds.
    #[inline(always)]
    pub(crate) fn piece(&self, (start, end): (f32, f32)) -> Result<Piece, Status> {
        Ok(Piece::new(self.from.checked()?, self.to.checked()?, start, end, self.curved))
    }

    /// A box around all places that a ball, given in local space, passes through. The placements must be checked.
    #[inline(always)]
    pub(crate) fn bounds(&self, center: Vec3A, radius: f32) -> Bounds {
        let from = Vec3A::from(self.from.position) + self.from.rotation * center;
        let to = Vec3A::from(self.to.position) + self.to.rotation * center;
        // The centre leaves the chord between its ends by no more than this.
        let cos = self.from.rotation.dot(self.to.rotation).abs();
        let bulge = match self.curved {
            true => 0.5 * (from.distance_squared(to) * (1.000_01 - cos) / (1.0 + cos)).sqrt(),
            false => 1.25 * center.length() * (1.000_01 - cos),
        };
        Bounds::ball(from, radius + bulge).union(Bounds::ball(to, radius + bulge))
    }
}

/// The shortest turn between two unit vectors. Unlike glam's, it has no dead zone near 0° and 180°.
fn turn_between(from: Vec3, to: Vec3) -> Quat {
    let sum = from + to;
    if sum.length_squared() < 1e-10 {
        return Quat::from_vec4(from.any_orthonormal_vector().extend(0.0));
    }
    Quat::from_vec4(from.cross(sum).extend(0.5 * sum.length_squared())).normalize()
}
