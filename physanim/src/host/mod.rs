//! The host world: all that Sinew asks of your physics engine.
//!
//! Ragdolls, movers, feet, blades and reflexes see the level only through [`Host`]. It is implemented for a plain
//! [`ShapeList`] and, with feature `rapier`, for rapier's `PhysicsWorld`. For another engine, four methods are enough:
//!
//! ```
//! use sinew_physanim::host::{ColliderId, ColliderState, Filter, Host, Piece, Shape};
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
//!     fn shapes(&self, min: Vec3, _max: Vec3, _: Filter, report: &mut dyn FnMut(Piece<'_>)) {
//!         if min.y <= 0.0 {
//!             report(Piece::new(ColliderId(0), Placement::IDENTITY, Shape::HalfSpace(Vec3::Y)));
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
//!
//! For loose props, add [`push`](Host::push) and [`supports`](Host::supports). For speed, add the engine's own
//! [`cast_ray`](Host::cast_ray) and [`movers`](Host::movers).

mod cast;
pub(crate) mod distance;
mod forward;
mod list;
mod parry;
mod prop;
#[cfg(feature = "rapier")]
pub mod rapier;
mod ride;
mod shape;

pub use list::{ShapeList, Solid};
pub use prop::{Push, Support};
pub use ride::Ride;
pub use shape::{Piece, Shape};
pub use sinew_rig::Capsule;

use crate::Placement;
use crate::glam::{Mat3, Quat, Vec3};
use crate::vector::in_range;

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

    /// Reports each convex piece that may reach into the box from `min` to `max`: a convex collider whole, a compound
    /// part by part, and a mesh or a height field triangle by triangle. The pieces of one collider come together.
    fn shapes(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(Piece<'_>));

    /// Where a collider is now and how it moves, or `None` once it has been removed or disabled.
    fn collider(&self, id: ColliderId) -> Option<ColliderState>;

    /// The same for a rigid body, with the body's own placement. By default a body has its collider's number.
    fn body(&self, id: BodyId) -> Option<ColliderState> {
        self.collider(ColliderId(id.0))
    }

    /// Reports each collider near the box from `min` to `max` that moves or is loose, with the lowest and the highest
    /// corner of its bounds. It may report others too, or one in several parts.
    fn movers(&self, min: Vec3, max: Vec3, filter: Filter, report: &mut dyn FnMut(ColliderId, Vec3, Vec3)) {
        let mut last: Option<(ColliderId, bool)> = None;
        self.shapes(min, max, filter, &mut |piece| {
            let known = last.filter(|(id, _)| *id == piece.collider).map(|(_, moves)| moves);
            let can_move = |state: ColliderState| state.is_moving() || state.mass.is_some();
            let moves = known.unwrap_or_else(|| self.collider(piece.collider).is_some_and(can_move));
            last = Some((piece.collider, moves));
            if moves {
                let (min, max) = piece.bounds();
                report(piece.collider, min, max);
            }
        });
    }

    /// Reports every surface that overlaps `capsule` or is within `margin` metres of it, in any order: one contact for
    /// each piece. The radius may be zero.
    fn contacts(&self, capsule: Capsule, margin: f32, filter: Filter, report: &mut dyn FnMut(Contact)) {
        let reach = capsule.radius + margin;
        if (capsule.a + capsule.b + reach).is_finite() {
            let (min, max) = (capsule.a.min(capsule.b) - reach, capsule.a.max(capsule.b) + reach);
            self.shapes(min, max, filter, &mut |piece| {
                piece.contact(capsule, margin).into_iter().for_each(&mut *report)
            });
        }
    }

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
    fn apply_impulse(&mut self, id: ColliderId, point: Vec3, impulse: Vec3) {
        if let Some(state) = self.collider(id).filter(|state| state.mass.is_some() && (point + impulse).is_finite()) {
            let push = Push { impulse, angular_impulse: (point - state.center).cross(impulse), lift: Vec3::ZERO };
            self.push(state.body.unwrap_or(BodyId(id.0)), push);
        }
    }

    /// Gives a loose prop what it receives in the next step, and wakes it. A host with no props leaves this out.
    fn push(&mut self, _id: BodyId, _push: Push) {}

    /// Reports the contacts and joints that held a loose prop in the last step. Without them a crate on the floor
    /// counts as floating, and gives way under a body that lies on it.
    fn supports(&self, _id: BodyId, _report: &mut dyn FnMut(Support)) {}
}

/// Names a rigid body of a [`Host`], or a body of a ragdoll. What the number means is up to the host, but for its highest
/// bit, which marks the solver's own. It converts to and from rapier's `RigidBodyHandle`, and compares with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BodyId(pub u64);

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
    /// The inverse of a loose prop's inertia about `center`, along the world's axes, 1/(kg·m²). Zero if it cannot turn.
    pub inverse_inertia: Mat3,
    /// The rigid body that it is part of. Colliders of one body must name the same one. With `None`, a prop is a body
    /// of its own, with the collider's number.
    pub body: Option<BodyId>,
    /// Its coefficient of friction. A contact has the geometric mean of its two sides', up to twice the lesser.
    /// Default 0.5.
    pub friction: f32,
    /// How fast its surface runs over it, as on a conveyor, m/s.
    pub surface_velocity: Vec3,
    /// Whether the shins and feet of a standing character kick this prop, and do not pass through it.
    pub kicked: bool,
}

impl ColliderState {
    /// Level geometry at rest.
    pub const fn fixed(placement: Placement) -> Self {
        Self {
            placement,
            linear_velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            center: placement.position,
            mass: None,
            inverse_inertia: Mat3::ZERO,
            body: None,
            friction: 0.5,
            surface_velocity: Vec3::ZERO,
            kicked: false,
        }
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

    /// Sets [`friction`](Self::friction).
    #[must_use]
    pub const fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Whether it travels or turns.
    pub fn is_moving(&self) -> bool {
        self.linear_velocity != Vec3::ZERO || self.angular_velocity != Vec3::ZERO
    }

    pub(crate) fn is_valid(&self) -> bool {
        let size = self.linear_velocity.abs() + self.angular_velocity.abs() + self.surface_velocity.abs();
        self.placement.is_valid() && in_range(size) && self.center.is_finite() && (0.0..1e6).contains(&self.friction)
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
