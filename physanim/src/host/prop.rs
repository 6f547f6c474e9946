//! What passes between the solver and a loose prop of the host's.

use crate::glam::Vec3;

/// What a prop receives from ragdolls in the host's next step, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Push {
    /// On its centre of mass, N·s.
    pub impulse: Vec3,
    /// About its centre of mass, N·m·s.
    pub angular_impulse: Vec3,
    /// The part of `impulse` that bears the prop's weight. An engine with substeps should spread this part over them as
    /// it spreads gravity; given at once, it makes a crate creep uphill on a body.
    pub lift: Vec3,
}

/// A point where something other than a ragdoll holds a prop, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Support {
    /// Where, m.
    pub point: Vec3,
    /// The unit direction in which it can push the prop. `None` for a joint, which holds in every direction.
    pub normal: Option<Vec3>,
    /// How far apart the surfaces still are, m.
    pub gap: f32,
    /// How fast the other side moves there, m/s.
    pub velocity: Vec3,
    /// The coefficient of friction between the two.
    pub friction: f32,
    /// Whether the other side is level geometry, which takes any load without moving.
    pub is_level: bool,
}

impl Support {
    /// A contact with level geometry at rest.
    pub const fn contact(point: Vec3, normal: Vec3, gap: f32, friction: f32) -> Self {
        Self { point, normal: Some(normal), gap, velocity: Vec3::ZERO, friction, is_level: true }
    }

    /// The anchor of a joint that keeps this point of the prop in place.
    pub const fn joint(point: Vec3) -> Self {
        Self { point, normal: None, gap: 0.0, velocity: Vec3::ZERO, friction: 0.0, is_level: false }
    }

    /// Says how the other side moves, and whether it is level geometry.
    #[must_use]
    pub const fn against(self, velocity: Vec3, is_level: bool) -> Self {
        Self { velocity, is_level: is_level && self.normal.is_some(), ..self }
    }
}
