//! Bodies that sleep on something that moves, and what wakes them.

use super::{Capsule, ColliderId, ColliderState, Filter, Host};
use crate::Placement;
use crate::glam::Vec3;

/// A loose prop is ridden if it weighs this many times as much as the rider.
const CARRIER_MASS: f32 = 4.0;
/// Round limbs roll before they slide, so a rider trusts only this fraction of its friction.
const TRUSTED_FRICTION: f32 = 0.5;
/// It also trusts the slope on which it fell asleep, and this much more, as a tangent.
const TRUSTED_SLOPE: f32 = 0.03;
/// It wakes once it would have slipped or lifted off at this speed, m/s.
const SLIP: f32 = 0.1;
/// A carrier that is this far from where its velocity was taking it has been put elsewhere, m.
const JUMP: f32 = 0.25;
/// What it lies on has shifted on the carrier once it has gone this far, m.
const SHIFT: f32 = 0.02;
/// Scenery that passes is looked for this far away, beyond its travel in a step, m.
const CLEARANCE: f32 = 0.005;

/// Where sleeping bodies lie on a carrier. Shared with `sinew-ragdoll`, and no part of the API.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ride {
    /// `None` while they do not ride.
    pub carrier: Option<ColliderId>,
    /// In the carrier's frame: each body, each collider that they lie on, and the mean normal of their contacts.
    places: Vec<Placement>,
    bed: Vec<(ColliderId, Vec3)>,
    normal: Vec3,
    /// The load along the surface that they bear, over that into it.
    friction: f32,
    /// Where the last step took the first body, and at what velocity and spin, in world space.
    expected: Vec3,
    velocity: Vec3,
    spin: Vec3,
    /// The velocity that they would have over the carrier by now if they were awake, in its frame, m/s.
    slip: Vec3,
}

impl Ride {
    /// A prop that is slower than this over the carrier lies still on it, m/s.
    pub const STILL: f32 = 0.05;

    /// Whether something moves, and would take no notice of a rider of `mass` kg.
    pub fn can_carry(state: &ColliderState, mass: f32) -> bool {
        let is_heavy = |own: f32| own >= CARRIER_MASS * mass && state.linear_velocity.length() > Self::STILL;
        state.is_valid() && state.is_moving() && state.mass.is_none_or(is_heavy)
    }

    /// Starts a ride from where the bodies are now. `touches` are their contacts: the host's collider if it is one, and
    /// the impulse along the normal. `friction` is the bodies' own.
    pub fn start(
        &mut self,
        host: &dyn Host,
        (carrier, state): (ColliderId, &ColliderState),
        bodies: impl Iterator<Item = Placement>,
        touches: impl Iterator<Item = (Option<ColliderId>, Vec3)>,
        friction: f32,
    ) {
        let (into_carrier, mut support) = (state.placement.inverse(), Vec3::ZERO);
        let local = |point: Vec3| state.placement.inverse_transform_point(point);
        self.places.clear();
        self.places.extend(bodies.map(|at| Placement::new(local(at.position), into_carrier.rotation * at.rotation)));
        self.bed.clear();
        for (id, impulse) in touches {
            support += impulse;
            let id = id.filter(|id| *id != carrier && self.bed.iter().all(|(known, _)| known != id));
            self.bed.extend(id.and_then(|id| Some((id, local(host.collider(id)?.placement.position)))));
        }
        let up = -host.gravity().normalize_or(Vec3::NEG_Y);
        let normal = support.normalize_or(up);
        let slope = up.cross(normal).length() / up.dot(normal).max(f32::EPSILON);
        self.friction = (TRUSTED_FRICTION * friction.min(state.friction)).max(slope + TRUSTED_SLOPE);
        (self.carrier, self.normal, self.slip) = (Some(carrier), into_carrier.rotation * normal, Vec3::ZERO);
        self.expected = state.placement * self.places[0].position;
        self.velocity = state.velocity_at(self.expected);
    }

    /// Takes in the carrier's coming step, and gives its state. Ends the ride if it has gone, or would shake the bodies.
    pub fn advance(&mut self, host: &dyn Host) -> Option<ColliderState> {
        let state = host.collider(self.carrier?).filter(|state| state.is_valid() && self.holds(host, state));
        self.carrier = self.carrier.filter(|_| state.is_some());
        state
    }

    /// Follows a block with Coulomb friction that lies where the first body does.
    fn holds(&mut self, host: &dyn Host, state: &ColliderState) -> bool {
        let (dt, point) = (host.time_step(), state.placement * self.places[0].position);
        let velocity = state.velocity_at(point);
        self.spin = state.angular_velocity;
        let change = host.gravity() * dt - (velocity - std::mem::replace(&mut self.velocity, velocity));
        let free = self.slip + state.placement.rotation.conjugate() * change;
        let (lifting, sliding) = (free.dot(self.normal), free.reject_from_normalized(self.normal));
        let braking = sliding.clamp_length_max(self.friction * (-lifting).max(0.0));
        self.slip = self.normal * lifting.max(0.0) + sliding - braking;
        let expected = std::mem::replace(&mut self.expected, state.placement_after(dt) * self.places[0].position);
        let is_in_place = |(id, place): &(ColliderId, Vec3)| {
            host.collider(*id).is_some_and(|own| own.placement.position.distance(state.placement * *place) < SHIFT)
        };
        self.slip.length() < SLIP && expected.distance(point) < JUMP && self.bed.iter().all(is_in_place)
    }

    /// The velocity of the carrier at a point near the bodies in the step that was last taken in, in world space, m/s.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.expected)
    }

    /// Each body's placement in the carrier's frame.
    pub fn places(&self) -> &[Placement] {
        &self.places
    }

    /// Whether any part of the level that does not go with the carrier may touch one of `capsules` in the coming step.
    /// `bounds` are the lowest and the highest corner of a box around them.
    pub fn is_brushed(
        &self,
        host: &dyn Host,
        carrier: &ColliderState,
        groups: u32,
        [min, max]: [Vec3; 2],
        capsules: impl Iterator<Item = Capsule> + Clone,
    ) -> bool {
        let (dt, center, mut is_brushed) = (host.time_step(), min.midpoint(max), false);
        let speed_over = |other: &ColliderState| {
            let turning = other.angular_velocity.distance(carrier.angular_velocity) * center.distance(max);
            other.velocity_at(center).distance(carrier.velocity_at(center)) + turning
        };
        let reach = CLEARANCE + speed_over(&ColliderState::fixed(Placement::IDENTITY)) * dt;
        host.shapes(min - reach, max + reach, Filter::LEVEL.with_groups(groups), &mut |piece| {
            if is_brushed || Some(piece.collider) == self.carrier {
                return;
            }
            let Some(other) = host.collider(piece.collider) else { return };
            let speed = speed_over(&other);
            is_brushed = (other.body.is_none() || other.body != carrier.body)
                && speed > 0.0
                && capsules.clone().any(|capsule| piece.contact(capsule, CLEARANCE + speed * dt).is_some());
        });
        is_brushed
    }

    /// Has a loose carrier that is under way bear the weight of `mass` kg in the coming step.
    pub fn weigh_down(&self, host: &mut dyn Host, carrier: &ColliderState, mass: f32) {
        if let Some(id) = self.carrier.filter(|_| carrier.mass.is_some() && Self::can_carry(carrier, mass)) {
            let weight = host.gravity() * mass * host.time_step();
            host.apply_impulse(id, carrier.placement * self.places[0].position, weight);
        }
    }
}
