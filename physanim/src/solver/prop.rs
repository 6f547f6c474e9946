//! The host's loose props. For the length of a step, each that a tree may touch is a tree of one link.
//!
//! The host still moves it, and is only handed what the trees did to it. The prop keeps the contacts and joints that held
//! it in the host's last step, so that a crate on the floor bears a body and a door turns on its hinges.

use super::collide::Horizon;
use super::contact::{Meeting, mix};
use super::link::Link;
use super::tree::Tree;
use crate::glam::{Mat3, Vec3};
use crate::host::{BodyId, ColliderState, Host, Push, Support};
use crate::{Body, Placement};

/// A prop that cannot turn about an axis has the inertia of its mass at this radius, m.
const LOCKED_RADIUS: f32 = 30.0;
/// A prop may have to bear this many times its own mass.
const BURDEN: f32 = 50.0;
/// A support is underneath a prop if its normal has more than this along the way up.
const UNDERNEATH: f32 = 0.9;
/// A support with a smaller gap than this is touching, m. Engines keep that much between bodies, or let them sink by it.
const TOUCHING: f32 = 2e-3;
/// A push that changes a prop's velocity by less than this is left out, so that it can sleep, m/s.
const LEAST_PUSH: f32 = 1e-4;
/// A supported prop that is still is not woken for less than this, m/s.
const WAKING_PUSH: f32 = 0.02;

/// Flesh is not round under a load. A prop that has this share of its weight on trees, and turns slower than this (rad/s),
/// has its spin damped by this (1/s), or it would rock on them for ever.
const BORNE: f32 = 0.3;
const ROCKING_SPIN: f32 = 1.0;
const ROCKING_DAMPING: f32 = 30.0;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Prop {
    /// The velocity that it was left with for the host's step, if it was pushed in the last one.
    left_with: Option<Vec3>,
    /// Whether it needed a push in the last step.
    pub is_pushed: bool,
    /// Whether a tree is near it in this step.
    pub is_used: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    supports: Vec<Support>,
    /// Its centre of mass, from its tree's origin, and its velocity, at the start of the step.
    center: Vec3,
    start: Vec3,
    /// The sums of the impulses from trees, and from the level, each with its moment about the centre of mass.
    from_trees: [Vec3; 2],
    from_level: [Vec3; 2],
}

impl Prop {
    /// Makes `tree` stand in for a prop in a step of `dt` seconds.
    pub fn begin(&mut self, tree: &mut Tree, host: &dyn Host, (id, state): (BodyId, &ColliderState), dt: f32) {
        let (mass, gravity) = (state.mass.unwrap_or(1.0).clamp(1e-4, 1e8), host.gravity());
        let stiff = (state.inverse_inertia * mass + Mat3::IDENTITY / (LOCKED_RADIUS * LOCKED_RADIUS)).inverse() * mass;
        let inertia = if stiff.is_finite() { stiff } else { Mat3::IDENTITY * mass };
        let velocity = state.velocity_at(state.center);
        let body = Body::new(Placement::at(state.center), mass, Vec3::ZERO, inertia)
            .with_velocity(velocity, state.angular_velocity);
        let memory = std::mem::take(&mut tree.memory);
        tree.rebuild(&[Link::new(None, body)]);
        (tree.memory, tree.whole.size, tree.burden) = (memory, 1.0, BURDEN * mass);
        tree.refresh();
        self.center = tree.links[0].motion.position;

        self.supports.clear();
        let up = -gravity.normalize_or_zero();
        host.supports(id, &mut |support| {
            let numbers =
                support.point + support.velocity + support.normal.unwrap_or_default() + support.gap + support.friction;
            // Another prop is taken to stand on something if it is underneath, and to give way if it is anywhere else.
            let is_level = support.is_level || support.normal.is_some_and(|normal| normal.dot(up) > UNDERNEATH);
            if numbers.is_finite() && (is_level || support.normal.is_none()) {
                let gap = if support.gap < TOUCHING { 0.0 } else { support.gap };
                self.supports.push(Support { point: support.point - state.center, gap, is_level, ..support });
            }
        });
        // What floats or flies has less than the whole of gravity. The host's last step shows how much.
        let observed =
            self.left_with.filter(|_| self.supports.is_empty()).map(|before| (velocity - before).dot(gravity));
        let share =
            observed.map_or(1.0, |gained| (gained / (gravity.length_squared() * dt).max(1e-12)).clamp(0.0, 1.0));
        tree.whole.gravity = gravity * share;
        (self.start, self.is_used, self.from_trees, self.from_level) =
            (velocity, true, [Vec3::ZERO; 2], [Vec3::ZERO; 2]);
    }

    /// Makes it ready to stand for another prop.
    pub fn forget(&mut self, tree: &mut Tree) {
        (self.left_with, self.is_pushed) = (None, false);
        tree.memory.clear();
    }

    /// Adds its supports as the first contacts of a substep.
    pub fn add_supports(&self, tree: &mut Tree, horizon: Horizon) {
        let motion = tree.links[0].motion;
        for (i, support) in self.supports.iter().enumerate() {
            let arm = motion.rotation * support.point;
            let moved = (motion.position - self.center) + arm - support.point - support.velocity * horizon.time;
            let (normal, friction) =
                support.normal.map_or((Vec3::Y, -1.0), |normal| (normal, support.friction.max(0.0)));
            let gap = if support.normal.is_some() { support.gap + moved.dot(normal) } else { 0.0 };
            let meeting = Meeting {
                link: 0,
                key: mix(7, i as u32),
                other: None,
                point: motion.position + arm,
                normal,
                gap,
                friction,
            };
            tree.add_contact(&meeting, support.velocity, horizon.dt);
        }
    }

    /// Sums up a substep's impulses.
    pub fn count_impulses(&mut self, tree: &Tree) {
        for (i, contact) in tree.contacts.iter().enumerate() {
            let sum = match self.supports.get(i) {
                None => &mut self.from_trees,
                Some(support) if support.is_level => &mut self.from_level,
                Some(_) => continue,
            };
            *sum = [sum[0] + contact.impulse, sum[1] + contact.constraint.arm.cross(contact.impulse)];
        }
    }

    /// What the host is to be given for the step, if anything.
    ///
    /// The host bears the prop's own weight. What the level bore beyond that is left out: the host would only have to
    /// take it off again, and a light crate would shake under a heavy body.
    pub fn end(&mut self, tree: &Tree, dt: f32) -> Option<Push> {
        let weight = tree.whole.gravity * (tree.mass * dt);
        let borne = self.from_level[0].length();
        let share = ((borne - weight.length()) / borne.max(1e-20)).clamp(0.0, 1.0);
        let touched = self.from_trees != [Vec3::ZERO; 2] && !tree.is_lost;
        let [impulse, angular_impulse] = [0, 1].map(|i| self.from_trees[i] + self.from_level[i] * share);
        let after = tree.links[0].motion;
        let is_borne = self.from_trees[0].dot(weight) < -BORNE * weight.length_squared();
        let damping =
            if is_borne && after.angular.length() < ROCKING_SPIN { (ROCKING_DAMPING * dt).min(1.0) } else { 0.0 };
        let angular_impulse = angular_impulse - tree.links[0].inertia * after.angular * damping;
        let stays = self.start == Vec3::ZERO
            && borne > 0.0
            && after.linear.length().max(after.angular.length() * 0.3) < WAKING_PUSH;
        self.is_pushed = touched && !stays && (impulse.length() + angular_impulse.length()) / tree.mass > LEAST_PUSH;
        let impulse = if self.is_pushed { impulse } else { Vec3::ZERO };
        self.left_with = (self.is_pushed || self.start != Vec3::ZERO).then(|| self.start + impulse / tree.mass);
        let lifted =
            if borne > 0.0 { 0.0 } else { (-impulse.dot(weight) / weight.length_squared().max(1e-20)).clamp(0.0, 1.0) };
        self.is_pushed.then(|| Push { impulse, angular_impulse, lift: -weight * lifted })
    }
}
