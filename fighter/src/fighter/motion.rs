//! Where a fighter's root is, and how it moves: steering, keeping clear of others, and riding what it stands on.

use super::Fighter;
use crate::math::{easing, heading, level, placement, yaw};
use crate::{MoveRequest, Mover, Pace};
use sinew_combat::{MoveKind, Phase};
use sinew_ragdoll::host::{ColliderId, Filter, Host};
use sinew_rig::glam::{FloatExt, Quat, Vec3};
use sinew_rig::{Placement, Transform};

/// In m/s², at any size. It brakes this many times as hard once it is not free.
const ACCELERATION: f32 = 9.0;
const BRAKING: f32 = 3.0;
/// A man's fastest turn on the spot and on the move, in radians a second, and how quickly he closes the angle, per second.
const TURN_SPEEDS: [f32; 2] = [4.5, 8.0];
const TURN_RATE: f32 = 14.0;
/// The fraction of that which is left while it winds up with nothing to aim at.
const WIND_UP_AGILITY: f32 = 0.5;
/// A runner keeps at least this fraction of its speed in a sharp turn.
const TURNING_SPEED: f32 = 0.35;
/// How fast two men who overlap are eased apart, in m/s.
const SEPARATION: f32 = 2.0;
/// A move that gets less than this fraction of its way is blocked.
const BLOCKED: f32 = 0.3;

/// One who is in the air moves with what is below it, down to this many of its heights.
const RIDING_HEIGHT: f32 = 2.0;

/// Another fighter who is near enough to be in the way, in world space.
#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    pub position: Vec3,
    /// How far apart the two roots keep, in metres.
    pub distance: f32,
    /// The fraction of an overlap that is ours to undo: the lighter gives way.
    pub share: f32,
}

/// What a fighter stands on.
#[derive(Clone, Copy, Debug)]
struct Support {
    collider: ColliderId,
    /// Where it was expected to be after the last step.
    expected: Placement,
}

#[derive(Clone, Debug)]
pub struct Motion {
    /// On the ground between the feet, at the end of the tick and at its start.
    pub root: Transform,
    pub root_before: Transform,
    /// What walking adds, in world space.
    pub velocity: Vec3,
    /// In the air: the velocity that it left its support with, and has gained by falling.
    drift: Vec3,
    /// In the air: the velocity of what is below it. `None` until it has first moved, when it is at rest on that.
    below: Option<Vec3>,
    support: Option<Support>,
    pub is_blocked: bool,
    /// The part of its way that it has yet to go, in world space.
    deferred: Vec3,
}

impl Motion {
    /// At rest.
    pub fn at(root: Transform) -> Self {
        let zero: Vec3 = Vec3::ZERO;
        Self {
            root,
            root_before: root,
            velocity: zero,
            drift: zero,
            below: None,
            support: None,
            is_blocked: false,
            deferred: zero,
        }
    }

    /// The root after this fraction of the tick.
    pub fn root_at(&self, fraction: f32) -> Transform {
        self.root_before.lerp(self.root, fraction)
    }

    /// The turn about +Y from the way that it faces to `direction`, in radians from -π to π.
    pub fn angle_to(&self, direction: Vec3) -> f32 {
        heading(self.root.rotation.conjugate() * direction)
    }

    /// Whether it stands on something that is still.
    pub fn is_on_still_ground(&self) -> bool {
        self.support.is_some() && self.drift == Vec3::ZERO
    }

    /// Turns by `turn` radians, and leaves `shift` for the next move.
    pub fn defer(&mut self, shift: Vec3, turn: f32) {
        self.root.rotation = (Quat::from_rotation_y(turn) * self.root.rotation).normalize();
        self.deferred += shift;
    }

    /// The rigid motion that takes the root along with a support that goes from `from` to `to`. It stays upright.
    fn ride(&self, from: Placement, to: Placement) -> Option<Transform> {
        if from == to {
            return None;
        }
        let turn: Quat = Quat::from_rotation_y(yaw(to.rotation * from.rotation.conjugate()));
        let position: Vec3 = to * (from.inverse() * self.root.translation);
        Some(Transform::new(position - turn * self.root.translation, turn))
    }
}

impl Fighter {
    /// Eases the walking velocity toward the intent, and returns this tick's turn in radians.
    pub(super) fn steer(&mut self, dt: f32) -> f32 {
        let (phase, pace) = (self.rules.phase(), self.body().pace);
        let travel: Vec3 = level(self.intent.travel).clamp_length_max(1.0);
        let gait: Pace = if phase == Phase::Idle { self.intent.pace } else { Pace::Walk };
        let strafing: bool = gait == Pace::Walk || travel == Vec3::ZERO;
        let facing: Option<Vec3> = self.senses.facing.filter(|_| strafing).map(|point| point - self.position());
        let angle: f32 = self.motion.angle_to(facing.unwrap_or(travel));
        let agility: f32 = match (phase, self.rules.current_move().map(|own| own.kind())) {
            (Phase::Idle | Phase::Guard, _) | (Phase::WindUp, Some(MoveKind::Release)) => 1.0,
            (Phase::WindUp, Some(MoveKind::Strike)) if !self.aim.is_aiming() => WIND_UP_AGILITY,
            _ => 0.0,
        };
        // A runner slows for a sharp turn, since it runs only forward.
        let slowing: f32 = if strafing { 1.0 } else { sinew_rig::math::cos(angle).max(TURNING_SPEED) };
        let speeds: [f32; 3] = self.kind.0.speeds;
        let wanted: Vec3 = travel * speeds[gait as usize] * self.rules.movement() * slowing;
        let acceleration: f32 = ACCELERATION * if phase.is_free() { 1.0 } else { BRAKING };
        self.motion.velocity = self.motion.velocity.move_towards(wanted, acceleration * dt);
        let fastest: f32 =
            TURN_SPEEDS[0].lerp(TURN_SPEEDS[1], (self.motion.velocity.length() / speeds[1]).min(1.0)) * dt / pace;
        (angle * easing(TURN_RATE / pace, dt)).clamp(-fastest, fastest) * agility
    }

    /// Adds to its walking velocity, in world space.
    pub(crate) fn push(&mut self, velocity: Vec3) {
        self.motion.velocity += level(velocity);
    }

    /// Goes as much of its deferred way and of `shift` as the level and the others allow, in the world before its step.
    pub(super) fn walk(&mut self, host: &dyn Host, mover: &dyn Mover, neighbours: &[Neighbour], shift: Vec3, dt: f32) {
        let wanted: Vec3 = std::mem::take(&mut self.motion.deferred) + shift;
        let (position, grounded) = (self.position(), self.motion.support.is_some());
        let below: Vec3 = if grounded { self.motion.drift } else { self.velocity_below(host) };
        if self.motion.below.replace(below).is_none() {
            self.motion.drift = below;
        }
        let falling: Vec3 = (self.motion.drift - below + Vec3::Y * host.gravity().y * dt) * dt;
        let free: Vec3 = self.avoid_neighbours(neighbours, wanted, dt);
        let request = MoveRequest {
            position,
            shift: free + falling,
            grounded,
            radius: self.body().radius,
            height: self.body().height,
            mass: self.body().mass,
            dt,
        };
        let moved = mover.step(host, &request);
        if !crate::math::is_sound(moved.position) {
            return;
        }
        let (motion, gone) = (&mut self.motion, level(moved.position - position));
        motion.is_blocked = grounded && gone.dot(free) < BLOCKED * free.length_squared() - 1e-10;
        // The gait follows the way that it really goes, so that the feet do not march on against a wall.
        let stopped: Vec3 = if grounded { (wanted - gone) / dt } else { Vec3::ZERO };
        let into: f32 = stopped.normalize_or_zero().dot(motion.velocity).clamp(0.0, stopped.length());
        motion.velocity -= stopped.normalize_or_zero() * into;
        motion.root.translation = moved.position;
        motion.drift.y += host.gravity().y * dt;
        motion.support =
            moved.ground.and_then(|collider| Some(Support { collider, expected: host.collider(collider)?.placement }));
    }

    /// The mover sees the world at rest, so a fall is taken relative to what it will land on.
    fn velocity_below(&self, host: &dyn Host) -> Vec3 {
        let (body, position) = (self.body(), self.position());
        let from: Vec3 = position + Vec3::Y * body.radius;
        let hit = host.cast_ray(from, Vec3::NEG_Y, RIDING_HEIGHT * body.height, Filter::heavier_than(body.mass));
        hit.and_then(|hit| host.collider(hit.collider)).map_or(Vec3::ZERO, |state| state.velocity_at(position))
    }

    /// `shift`, without any part that goes deeper into a neighbour, and with a push out of any overlap.
    fn avoid_neighbours(&self, neighbours: &[Neighbour], mut shift: Vec3, dt: f32) -> Vec3 {
        for neighbour in neighbours {
            let apart: Vec3 = level(self.position() - neighbour.position);
            // Two who stand in one place part to their own backs and sides.
            let away: Vec3 = apart.normalize_or(crate::math::direction(self.id.index as f32));
            let gap: f32 = apart.length() - neighbour.distance;
            let least: f32 =
                if gap < 0.0 { (-gap).min(SEPARATION * self.body().pace * dt) * neighbour.share } else { -gap };
            shift += away * (least - shift.dot(away)).max(0.0);
        }
        shift
    }

    /// Follows a support that the last step left somewhere else than was expected.
    pub(crate) fn catch_up_with_support(&mut self, host: &dyn Host) {
        let Some(Support { collider, expected }) = self.motion.support else { return };
        if let Some(motion) = host.collider(collider).and_then(|now| self.motion.ride(expected, now.placement)) {
            self.carry(motion);
        }
    }

    /// Goes where its support will take it in the coming step.
    pub(super) fn ride_support(&mut self, host: &dyn Host, dt: f32) {
        let Some(support) = &mut self.motion.support else {
            return self.carry(Transform::from_translation(self.motion.below.unwrap_or_default() * dt));
        };
        let Some(state) = host.collider(support.collider) else { return };
        let is_moving: bool = state.linear_velocity != Vec3::ZERO || state.angular_velocity != Vec3::ZERO;
        support.expected = if is_moving { state.placement_after(dt) } else { state.placement };
        let expected: Placement = support.expected;
        self.motion.drift = state.velocity_at(self.position());
        if let Some(motion) = self.motion.ride(state.placement, expected) {
            self.carry(motion);
        }
    }

    /// Moves all that it remembers in world space.
    fn carry(&mut self, motion: Transform) {
        self.motion.root = motion * self.motion.root;
        self.motion.root.rotation = self.motion.root.rotation.normalize();
        self.motion.velocity = motion.rotation * self.motion.velocity;
        self.dodge_way = motion.rotation * self.dodge_way;
        self.footwork.carry(motion);
        self.aim.carry(placement(motion));
    }
}
