//! What carries a character, and how that moves. Balance, rest, falls, impacts and get-ups are judged relative to it.

use sinew_physanim::host::{Capsule, CastHit, ColliderId, Filter, Host};

use crate::def::Checked;
use crate::glam::{Quat, Vec3};

/// How far below the pelvis the ground is looked for, in sizes.
const REACH: f32 = 2.0;
/// A character whose pelvis overhangs the edge of a platform still rides it within this distance, in sizes.
const OVERHANG: f32 = 0.35;
/// A pelvis that is slower than this (m/s) over still ground is taken to be over the same for this long (s).
const STAYING_SPEED: f32 = 0.05;
const TRUST: f32 = 0.1;
/// The acceleration that is felt changes by at most this, m/s³. A jerk is over before it counts.
const FELT_JERK: f32 = 15.0;
/// A surface whose normal has less Y than this is a wall.
pub(super) const WALKABLE: f32 = 0.6;

/// The first ground straight below `origin`: the level, or a prop that outweighs the character, such as a boat.
pub(super) fn cast_down(host: &dyn Host, def: &Checked, groups: u32, origin: Vec3, range: f32) -> Option<CastHit> {
    host.cast_ray(origin, Vec3::NEG_Y, range, Filter::heavier_than(def.mass).with_groups(groups))
}

fn can_carry(host: &dyn Host, def: &Checked, id: ColliderId) -> bool {
    host.collider(id).is_some_and(|state| state.mass.is_none_or(|mass| mass >= def.mass))
}

/// In the air there is no collider, and the last ground's velocity is kept: a jump on a train is judged from the train.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ground {
    pub collider: Option<ColliderId>,
    /// What bore most of a fallen body's weight in the last step, and how fast its surface runs.
    touched: Option<(ColliderId, Vec3)>,
    /// A point in the character, and the ground's velocity there over the coming step.
    pivot: Vec3,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// How much that velocity has changed since the last step, m/s.
    pub change: Vec3,
    /// The lasting part of its acceleration there, as when a train brakes, m/s².
    pub acceleration: Vec3,
    /// How far the coming step takes the pivot, and how it turns the ground.
    travel: Vec3,
    pub rotation: Quat,
    /// For how much longer it goes without looking for still ground under a still pelvis, s.
    trusted: f32,
    is_all_still: bool,
}

impl Ground {
    /// Notes what a fallen body lies on, which may not be what is under its pelvis.
    pub fn touch(&mut self, host: &dyn Host, def: &Checked, collider: ColliderId, surface_velocity: Vec3) {
        self.touched = can_carry(host, def, collider).then_some((collider, surface_velocity));
    }

    /// Has the next update take the same ground, and not look for it.
    pub fn keep(&mut self) {
        self.touched = self.collider.map(|collider| (collider, Vec3::ZERO));
    }

    /// Has the next update look for other ground only if it has not for a while, however the pelvis moves. That is safe
    /// where nothing near it can move.
    pub fn trust(&mut self) {
        self.is_all_still = true;
    }

    /// Finds the ground under `pelvis`, and how it will move in a step of `dt` seconds.
    pub fn update(&mut self, host: &dyn Host, def: &Checked, groups: u32, pelvis: Vec3, dt: f32) {
        let (touched, before) = (self.touched.take(), self.velocity);
        let is_slow: bool = pelvis.distance(self.pivot) < STAYING_SPEED * def.anatomy.pace * dt;
        let has_stayed: bool = (std::mem::take(&mut self.is_all_still) || is_slow) && self.is_still();
        self.trusted = if has_stayed && self.trusted > 0.0 { self.trusted - dt } else { TRUST };
        let kept = self.collider.filter(|_| self.trusted < TRUST);
        let known = touched.map(|(collider, _)| collider).or(kept).and_then(|id| Some((id, host.collider(id)?)));
        self.collider = known.map(|(id, _)| id).or_else(|| self.find(host, def, groups, pelvis));
        (self.pivot, self.angular_velocity, self.rotation) = (pelvis, Vec3::ZERO, Quat::IDENTITY);
        let state = known.map(|(_, state)| state).or_else(|| host.collider(self.collider?));
        if let Some(state) = state.filter(|state| state.velocity_at(pelvis).length() < 1e6) {
            (self.angular_velocity, self.rotation) =
                (state.angular_velocity, Quat::from_scaled_axis(state.angular_velocity * dt));
            let arm = pelvis - state.center;
            let running = touched.map_or(Vec3::ZERO, |(_, velocity)| velocity);
            self.velocity = state.velocity_at(state.center) + (self.rotation * arm - arm) / dt + running;
        }
        self.travel = self.velocity * dt;
        self.change = self.velocity - before;
        if (self.change, self.acceleration) != (Vec3::ZERO, Vec3::ZERO) {
            self.acceleration = self.acceleration.move_towards(self.change / dt, FELT_JERK * dt);
        }
    }

    fn find(&self, host: &dyn Host, def: &Checked, groups: u32, pelvis: Vec3) -> Option<ColliderId> {
        let size = def.anatomy.size;
        let below = cast_down(host, def, groups, pelvis, REACH * size);
        if below.map(|hit| hit.collider) == self.collider || self.velocity == Vec3::ZERO {
            return below.map(|hit| hit.collider);
        }
        // At a platform's edge the ray goes past it, to what lies lower.
        let (mut still_on, floor) = (false, below.map_or(f32::MIN, |hit| hit.point.y));
        let legs = Capsule::new(pelvis, pelvis + Vec3::NEG_Y * size, 0.0);
        host.contacts(legs, OVERHANG * size, Filter::LEVEL_AND_PROPS.with_groups(groups), &mut |contact| {
            still_on |= Some(contact.collider) == self.collider && contact.point.y > floor + 0.1 * size;
        });
        if still_on { self.collider } else { below.map(|hit| hit.collider) }
    }

    pub fn is_still(&self) -> bool {
        (self.velocity, self.angular_velocity) == (Vec3::ZERO, Vec3::ZERO)
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(point - self.pivot)
    }

    /// Where the coming step takes a point that rides on the ground.
    pub fn carry(&self, point: Vec3) -> Vec3 {
        let arm = point - self.pivot;
        point + (self.travel + (self.rotation * arm - arm))
    }
}
