//! The host world: all that Sinew asks of your physics engine.
//!
//! Movers, feet, blades, reflexes and get-ups see the level only through [`Host`]. With feature `rapier` it is
//! implemented for rapier's `PhysicsWorld`. For another engine, four methods are enough:
//!
//! ```
//! use sinew_physanim::host::{Capsule, ColliderId, ColliderState, Contact, Filter, Host};
//! use sinew_physanim::{Placement, glam::Vec3};
//!
//! struct Floor;
//!
//! impl Host for Floor {
//!     fn gravity(&self) -> Vec3 {
//!         Vec3::NEG_Y * 9.81
//!     }
//!
//!     fn time_step(&self) -> f32 {
//!         1.0 / 60.0
//!     }
//!
//!     fn contacts(&self, capsule: Capsule, margin: f32, _: Filter, report: &mut dyn FnMut(Contact)) {
//!         let lowest = if capsule.a.y < capsule.b.y { capsule.a } else { capsule.b };
//!         if capsule.bottom() <= margin {
//!             report(Contact::new(-capsule.bottom(), lowest.with_y(0.0), Vec3::Y, ColliderId(0)));
//!         }
//!     }
//!
//!     fn collider(&self, _: ColliderId) -> Option<ColliderState> {
//!         Some(ColliderState::fixed(Placement::IDENTITY))
//!     }
//! }
//!
//! let hit = Floor.cast_ray(Vec3::Y * 2.0, Vec3::NEG_Y, 5.0, Filter::LEVEL).unwrap();
//! assert!((hit.distance - 2.0).abs() < 1e-3);
//! ```

mod cast;
#[cfg(feature = "rapier")]
mod distance;
#[cfg(feature = "rapier")]
pub mod rapier;

pub use sinew_rig::Capsule;

use crate::Placement;
use crate::glam::{Quat, Vec3};

/// The collision groups, as bits, that mark ragdoll parts and character controllers. A collider that is in no other
/// group is part of a character, and no query finds it.
pub const CHARACTER_GROUPS: u32 = 0xf000_0000;

/// The user's physics world, as far as characters need to know it. Everything is in world space, in metres and seconds.
///
/// No query finds a sensor, a part of a ragdoll or a character controller's capsule. A query with a number that is not
/// finite finds nothing.
pub trait Host {
    /// In m/s².
    fn gravity(&self) -> Vec3;

    /// The length of the world's next step, in seconds.
    fn time_step(&self) -> f32;

    /// Reports every surface that overlaps `capsule` or is within `margin` metres of it, in any order: one contact for
    /// each convex shape, and one for each triangle of a mesh. The radius may be zero.
    fn contacts(&self, capsule: Capsule, margin: f32, filter: Filter, report: &mut dyn FnMut(Contact));

    /// Where a collider is now and how it moves, or `None` once it has been removed.
    fn collider(&self, id: ColliderId) -> Option<ColliderState>;

    /// The first surface along the unit vector `direction`, within `range` metres. A ray that starts inside a solid
    /// shape hits it at distance 0. Triangles are hit from both sides, and the normal faces the ray.
    fn cast_ray(&self, origin: Vec3, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        cast::ray(self, origin, direction, range, filter)
    }

    /// The first surface that `capsule` meets when it moves up to `range` metres along the unit vector `direction`.
    ///
    /// A surface that it touches or overlaps at the start is hit at distance 0 if it moves into it, and is ignored if
    /// it moves along it or out of it. Keep a mover a millimetre or more off the ground, or it finds a mesh's seams.
    fn cast_capsule(&self, capsule: Capsule, direction: Vec3, range: f32, filter: Filter) -> Option<CastHit> {
        cast::capsule(self, capsule, direction, range, filter)
    }

    /// Strikes a loose prop at `point` with `impulse`, in N·s. Anything else ignores it, as does a host with no props.
    fn apply_impulse(&mut self, _id: ColliderId, _point: Vec3, _impulse: Vec3) {}
}

/// Names a collider of a [`Host`]. What the number means is up to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ColliderId(pub u64);

/// What a query may find.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Filter {
    /// A loose (dynamic) prop counts, beside the fixed and kinematic level, if it has this mass or more, in kg.
    pub least_mass: f32,
    /// A collider counts if it is in one of these collision groups or layers, as bits. Default all.
    pub groups: u32,
}

impl Filter {
    /// Fixed and kinematic geometry: floors, walls, lifts and decks.
    pub const LEVEL: Self = Self::heavier_than(f32::MAX);
    /// The level, and loose props too.
    pub const LEVEL_AND_PROPS: Self = Self::heavier_than(0.0);

    /// The level, and props of `mass` kg or more: a character stands on a boat, and walks through a bucket.
    pub const fn heavier_than(mass: f32) -> Self {
        Self { least_mass: mass, groups: u32::MAX }
    }

    /// Sets [`groups`](Self::groups).
    #[must_use]
    pub const fn with_groups(self, groups: u32) -> Self {
        Self { groups, ..self }
    }
}

/// Where a ray or a moving capsule met a surface, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CastHit {
    /// How far it travelled, in metres.
    pub distance: f32,
    /// On the surface.
    pub point: Vec3,
    /// Unit direction out of the surface. At an edge it points at the capsule's axis.
    pub normal: Vec3,
    /// What was struck.
    pub collider: ColliderId,
}

impl CastHit {
    /// A hit from its parts.
    pub const fn new(distance: f32, point: Vec3, normal: Vec3, collider: ColliderId) -> Self {
        Self { distance, point, normal, collider }
    }
}

/// A surface at or near a capsule, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Contact {
    /// How far the capsule must move along the normal to be clear, in metres. Negative where there is a gap.
    pub depth: f32,
    /// On the surface.
    pub point: Vec3,
    /// Unit direction out of the surface.
    pub normal: Vec3,
    /// Whose surface it is.
    pub collider: ColliderId,
}

impl Contact {
    /// A contact from its parts.
    pub const fn new(depth: f32, point: Vec3, normal: Vec3, collider: ColliderId) -> Self {
        Self { depth, point, normal, collider }
    }
}

/// Where a collider is and how it moves, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ColliderState {
    /// Its placement now.
    pub placement: Placement,
    /// The velocity of that placement's origin, in m/s.
    pub linear_velocity: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
    /// The point that keeps a straight course while it turns: its body's centre of mass.
    pub center: Vec3,
    /// The mass of a loose prop, in kg. `None` for level geometry, which nothing can push.
    pub mass: Option<f32>,
}

impl ColliderState {
    /// Level geometry at rest.
    pub const fn fixed(placement: Placement) -> Self {
        let center = placement.position;
        Self { placement, linear_velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO, center, mass: None }
    }

    /// Has the point `center` move at `linear` m/s, while the collider turns about it at `angular` rad/s.
    #[must_use]
    pub fn with_velocity(self, center: Vec3, linear: Vec3, angular: Vec3) -> Self {
        let linear_velocity = linear + angular.cross(self.placement.position - center);
        Self { linear_velocity, angular_velocity: angular, center, ..self }
    }

    /// Makes it a loose prop of `mass` kg.
    #[must_use]
    pub const fn with_mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// The velocity of the point of it that is at `point`, in m/s.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.linear_velocity + self.angular_velocity.cross(point - self.placement.position)
    }

    /// Where it will be after `seconds`, if it keeps its velocities.
    pub fn placement_after(&self, seconds: f32) -> Placement {
        let rotation = Quat::from_scaled_axis(self.angular_velocity * seconds);
        let arm = self.placement.position - self.center;
        let travel = self.velocity_at(self.center) * seconds + (rotation * arm - arm);
        Placement::new(self.placement.position + travel, rotation * self.placement.rotation)
    }
}
