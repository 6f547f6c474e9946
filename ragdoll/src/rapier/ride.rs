//! Sleeping on a ship, lift or train, where rapier lets nothing sleep.
//!
//! The bodies stay dynamic, so that the game's rays and impulses reach them. But their joints are off, they touch neither
//! the carrier nor each other, and each step they are put where they lie on the carrier. They could bear no weight so, and
//! a pile therefore starts and ends its ride as one.

use rapier3d::prelude::{
    ColliderHandle, Group, ImpulseJointHandle, InteractionGroups, PhysicsWorld, RigidBody, RigidBodyHandle,
};
use sinew_physanim::host::{ColliderId, ColliderState, Host, Ride};
use smallvec::SmallVec;

use super::Bodies;
use super::collision::disable_pair;
use crate::glam::Vec3;
use crate::groups::{FALLEN, both_agree};
use crate::world::{BodyContact, BodyKind, BodyStep, NearbyBody};

/// The time until sleep by which a body shows the rest of its pile that it has rested, s.
pub(super) const READY_TO_RIDE: f32 = 1e9;
/// Riders exert no force on each other.
const RIDERS: InteractionGroups = both_agree(FALLEN, Group::ALL.difference(FALLEN));
/// A body whose velocity differs this much from the carrier's has been struck, m/s.
const STRUCK: f32 = 0.3;
/// In the first step others of its pile may still lean on it. Then the mean of its bodies' has to differ by this, m/s.
const THROWN: f32 = 0.6;
/// What is faster than this over the carrier wakes a rider when it comes near, m/s.
const STIRRING: f32 = 0.1;
/// Movers are looked for as far as they would come in a step at this speed, m/s; and this much further, m.
const FASTEST_MOVER: f32 = 60.0;
const NEAR: f32 = 0.02;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Rider {
    ride: Ride,
    /// The joints that keep the bodies from touching the carrier.
    excuses: Vec<ImpulseJointHandle>,
    /// The velocity that each body was given for the last step, m/s.
    velocities: Vec<Vec3>,
    /// How many steps it has ridden.
    steps: u8,
}

impl Rider {
    pub fn is_riding(&self) -> bool {
        !self.velocities.is_empty()
    }
}

/// What the character is on, if that moves and can be ridden.
pub(super) fn carrier(world: &PhysicsWorld, step: &BodyStep<'_>) -> Option<(ColliderId, ColliderState)> {
    let id = step.ground?;
    Some((id, world.collider(id).filter(|state| Ride::can_carry(state, step.def.0.mass))?))
}

fn is_fallen(world: &PhysicsWorld, body: RigidBodyHandle) -> bool {
    let collider = world.bodies.get(body).and_then(|body| world.colliders.get(*body.colliders().first()?));
    collider.is_some_and(|collider| collider.collision_groups().memberships == FALLEN)
}

/// Whether the ragdoll that a fallen body is part of has rested.
fn has_rested(body: &RigidBody) -> bool {
    [0.0, READY_TO_RIDE].contains(&body.activation().time_until_sleep) || body.is_sleeping()
}

impl Bodies {
    /// Starts, goes on with or ends a ride. Returns whether the bodies ride through the coming step.
    pub(super) fn ride(&mut self, world: &mut PhysicsWorld, step: &BodyStep<'_>) -> bool {
        let may_ride = step.at_rest && step.settings.can_sleep && !step.disturbed && !step.drive.is_reacting();
        if may_ride && !self.rider.is_riding() && self.has_rested() {
            self.start_ride(world, step);
        }
        if !self.rider.is_riding() {
            return false;
        }
        let carrier = self.rider.ride.advance(world).filter(|_| may_ride);
        let carrier = carrier.filter(|carrier| !self.is_struck(world, step) && !self.is_crowded(world, step, carrier));
        match carrier {
            Some(carrier) => self.carry(world, step, &carrier),
            None => self.end_ride(world),
        }
        carrier.is_some()
    }

    fn start_ride(&mut self, world: &mut PhysicsWorld, step: &BodyStep<'_>) {
        let Some((id, carrier)) = carrier(world, step) else { return };
        if !self.has_pile_rested(world) {
            return;
        }
        let mut contacts: SmallVec<[BodyContact; 64]> = SmallVec::new();
        self.contacts(world, &mut |contact| contacts.push(contact));
        let runs = contacts.iter().any(|contact| contact.surface_velocity != Vec3::ZERO);
        let Some(hull) = carrier.body.filter(|_| !runs && self.any_grip(world).is_none()) else { return };
        let placements = step.bodies.iter().map(|body| body.placement);
        let touches = contacts.iter().map(|contact| (Some(contact.collider), contact.impulse));
        self.rider.ride.start(world, (id, &carrier), placements, touches, step.settings.friction);
        if self.is_crowded(world, step, &carrier) {
            return self.resting = 0.0;
        }
        self.set_riding(world, true);
        self.rider.steps = 0;
        for i in 0..self.handles().len() {
            let handle = self.handles()[i];
            self.rider.excuses.push(disable_pair(world, [handle, hull.into()]));
            self.rider.velocities.push(step.bodies[i].linear_velocity);
        }
    }

    /// Makes them ordinary bodies again, if they ride.
    pub(super) fn end_ride(&mut self, world: &mut PhysicsWorld) {
        if self.rider.is_riding() {
            self.rider.excuses.drain(..).for_each(|joint| _ = world.impulse_joints.remove(joint, false));
            self.rider.velocities.clear();
            (self.rider.ride.carrier, self.resting) = (None, 0.0);
            self.set_riding(world, false);
        }
    }

    fn set_riding(&self, world: &mut PhysicsWorld, riding: bool) {
        for handle in self.handles() {
            let Some(body) = world.bodies.get_mut(*handle) else { continue };
            body.set_gravity_scale(if riding { 0.0 } else { 1.0 }, true);
            body.reset_forces(false);
            body.reset_torques(false);
        }
        let items = self.items.iter().map(|item| item.collider);
        for handle in self.colliders.iter().copied().chain(items).collect::<SmallVec<[ColliderHandle; 32]>>() {
            let Some(collider) = world.colliders.get_mut(handle) else { continue };
            collider.set_solver_groups(if riding { RIDERS } else { InteractionGroups::all() });
        }
        for joint in &self.joints {
            world.impulse_joints.get_mut(joint.handle, false).into_iter().for_each(|it| it.data.set_enabled(!riding));
        }
    }

    fn is_struck(&self, world: &PhysicsWorld, step: &BodyStep<'_>) -> bool {
        let bodies = self.handles().iter().map(|handle| world.bodies.get(*handle)).zip(&self.rider.velocities);
        let mut changes = bodies.map(|(body, given)| body.map_or(f32::MAX, |body| body.linvel().distance(*given)));
        if self.rider.steps > 1 {
            return changes.any(|change| change > STRUCK);
        }
        changes.zip(&step.def.0.bodies).map(|(change, body)| change * body.mass).sum::<f32>() > THROWN * step.def.0.mass
    }

    /// Whether every fallen body that it touches has rested, and every one that those touch.
    fn has_pile_rested(&self, world: &PhysicsWorld) -> bool {
        let (mut pile, mut next) = (SmallVec::<[RigidBodyHandle; 256]>::from_slice(self.handles()), 0);
        while let Some(handle) = pile.get(next).copied() {
            let Some(body) = world.bodies.get(handle).filter(|body| has_rested(body)) else { return false };
            let pairs = body.colliders().iter().flat_map(|own| world.narrow_phase.contact_pairs_with(*own));
            let touched =
                pairs.filter(|pair| pair.has_any_active_contact()).flat_map(|pair| [pair.collider1, pair.collider2]);
            let touched = touched.filter_map(|collider| world.colliders.get(collider)?.parent());
            let joined = world.impulse_joints.attached_joints(handle).flat_map(|(first, second, ..)| [first, second]);
            for other in touched.chain(joined) {
                if is_fallen(world, other) && !pile.contains(&other) {
                    pile.push(other);
                }
            }
            next += 1;
        }
        true
    }

    /// Whether anything that does not go with the carrier may touch them in the coming step.
    fn is_crowded(&self, world: &PhysicsWorld, step: &BodyStep<'_>, carrier: &ColliderState) -> bool {
        let (dt, groups) = (world.integration_parameters.dt, step.settings.collides_with);
        let places = step.def.0.bodies.iter().zip(self.rider.ride.places());
        let capsules = places.map(|(body, place)| body.shape.placed(carrier.placement * *place));
        let (min, max) = capsules.clone().fold((Vec3::MAX, Vec3::MIN), |(min, max), own| {
            (min.min(own.a.min(own.b) - own.radius), max.max(own.a.max(own.b) + own.radius))
        });
        let mut is_crowded = self.rider.ride.is_brushed(world, carrier, groups, [min, max], capsules);
        let far = FASTEST_MOVER * dt;
        self.nearby(world, min - far, max + far, groups, &mut |other: NearbyBody| {
            let point = min.midpoint(max).clamp(other.min, other.max);
            let speed = other.velocity_at(point).distance(carrier.velocity_at(point));
            let gap = (other.min - max).max(min - other.max).max(Vec3::ZERO).length();
            let stirs = match other.kind {
                BodyKind::Fallen => world.bodies.get(other.id.into()).is_some_and(|body| !has_rested(body)),
                _ => speed > STIRRING,
            };
            is_crowded |= stirs && gap < NEAR + 2.0 * speed * dt;
        });
        is_crowded
    }

    /// Puts the bodies where they lie on the carrier, moving as it does in the coming step.
    fn carry(&mut self, world: &mut PhysicsWorld, step: &BodyStep<'_>, carrier: &ColliderState) {
        let dt = world.integration_parameters.dt;
        let after = carrier.placement_after(dt);
        for i in 0..self.handles().len() {
            let (place, Some(body)) = (self.rider.ride.places()[i], world.bodies.get_mut(self.handles()[i])) else {
                continue;
            };
            let (now, center) = (carrier.placement * place, place * body.local_center_of_mass());
            let turning = (after.rotation * center - carrier.placement.rotation * center) / dt;
            let arm = carrier.placement.position - carrier.center;
            let swing = (after.rotation * (carrier.placement.rotation.conjugate() * arm) - arm) / dt;
            self.rider.velocities[i] = carrier.velocity_at(carrier.center) + swing + turning;
            body.set_position(now.into(), false);
            body.set_linvel(self.rider.velocities[i], true);
            body.set_angvel(carrier.angular_velocity, false);
        }
        self.rider.steps = self.rider.steps.saturating_add(1);
        self.rider.ride.weigh_down(world, carrier, step.def.0.mass);
    }
}
