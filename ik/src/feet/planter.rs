//! All the feet and the pelvis, on plain values.

use std::f32::consts::PI;

use glam::{Affine3A, Mat3A, Quat, Vec3};
use smallvec::SmallVec;

use super::foot::{Foot, FootState, Tick};
use crate::error::{Error, within};
use crate::ground::{Probe, Ray, Surface};
use crate::{Status, math};

/// A planted foot lets go when holding it would lower the pelvis by this many leg lengths.
const MAX_DRAG: f32 = 0.03;

/// How feet are placed. Lengths are shares of the leg's length, so that the defaults fit any size of character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FeetSettings {
    /// Ground is looked for this far above and below the root, and the pelvis moves at most this far. Default 0.7.
    pub max_step: f32,
    /// A sole tilts by at most this many radians. Default 0.8 (46°).
    pub max_slope: f32,
    /// An animated foot that is lower than this, and slow, is on the ground. Default 0.025.
    pub contact_height: f32,
    /// A planted foot takes a step when the animation has moved this far from it. Default 0.25.
    pub max_drift: f32,
    /// A planted foot takes a step when the animation has turned this many radians from it. Default 0.7.
    pub max_twist: f32,
    /// The seconds in which a released foot returns to the animation, and a new weight takes effect. Default 0.2.
    pub release_time: f32,
    /// How quickly the pelvis follows the ground, per second. Default 25.
    pub pelvis_rate: f32,
}

impl Default for FeetSettings {
    fn default() -> Self {
        Self {
            max_step: 0.7,
            max_slope: 0.8,
            contact_height: 0.025,
            max_drift: 0.25,
            max_twist: 0.7,
            release_time: 0.2,
            pelvis_rate: 25.0,
        }
    }
}

/// What one character's feet remember between ticks. Start from the default, also after a teleport.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FeetState {
    feet: SmallVec<[FootState; 2]>,
    contacts: SmallVec<[Option<bool>; 8]>,
    root: Vec3,
    pelvis: f32,
    pelvis_speed: f32,
    /// One minus the weight, so that the default is fully on: as asked for, and as eased.
    off: [f32; 2],
}

impl FeetState {
    /// Fades the placement to `weight` (0 to 1, at first 1). Give 0 in the air, in a roll or as a ragdoll.
    pub fn set_weight(&mut self, weight: f32) -> Status {
        if weight.is_nan() {
            return Status::BadNumber;
        }
        self.off[0] = 1.0 - weight.clamp(0.0, 1.0);
        Status::Ok
    }

    /// Says whether the animation has `foot` (0 to 255) on the ground, from a curve or events. With `None`, as at
    /// first, that is judged from the foot's height and speed.
    pub fn set_contact(&mut self, foot: usize, contact: Option<bool>) -> Status {
        if foot > 255 {
            return Status::Mismatch;
        }
        if self.contacts.len() <= foot {
            self.contacts.resize(foot + 1, None);
        }
        self.contacts[foot] = contact;
        Status::Ok
    }

    /// Whether `foot` is locked to the ground. For a humanoid, 0 is the left and 1 the right.
    pub fn is_planted(&self, foot: usize) -> bool {
        self.off[1] == 0.0 && self.feet.get(foot).is_some_and(FootState::is_planted)
    }

    pub(super) fn is_off(&self) -> bool {
        self.off[1] == 1.0
    }

    /// How far the pelvis is raised, in metres; usually negative.
    pub fn pelvis_offset(&self) -> f32 {
        self.pelvis * (1.0 - self.off[1])
    }

    /// Moves the remembered footholds by a rigid world-space `motion`: that of a platform on which the character
    /// stands, or a shift of the world's origin. A motion that scales by more than 1% is refused.
    pub fn carry(&mut self, motion: impl Into<Affine3A>) -> Status {
        let motion = motion.into();
        let is_rigid = (motion.matrix3.transpose() * motion.matrix3).abs_diff_eq(Mat3A::IDENTITY, 0.02);
        if !(is_rigid && math::sane(motion.translation.into())) {
            return Status::BadNumber;
        }
        self.root = motion.transform_point3(self.root);
        self.feet.iter_mut().for_each(|foot| foot.carry(&motion));
        Status::Ok
    }
}

/// Places feet on plain values. [`Feet`](crate::Feet) does the same on a pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FootPlanter {
    settings: FeetSettings,
}

impl FootPlanter {
    /// A planter with these settings.
    pub fn new(settings: FeetSettings) -> Result<Self, Error> {
        within("max_step", settings.max_step, 0.01..=10.0)?;
        within("max_slope", settings.max_slope, 0.0..=1.4)?;
        within("contact_height", settings.contact_height, 0.0..=1.0)?;
        within("max_drift", settings.max_drift, 0.0..=1.0)?;
        within("max_twist", settings.max_twist, 0.0..=PI)?;
        within("release_time", settings.release_time, 1e-3..=f32::MAX)?;
        within("pelvis_rate", settings.pelvis_rate, 0.0..=1e4)?;
        Ok(Self { settings })
    }

    /// The settings in use.
    pub fn settings(&self) -> FeetSettings {
        self.settings
    }

    /// Moves each foot's ankle and turn onto the ground. `root` is the world point on whose level the animation walks.
    ///
    /// Then raise the pelvis along `up` by [`FeetState::pelvis_offset`], and bend each leg to its ankle with a
    /// [`Limb`](crate::Limb). An empty list of feet gives [`Status::BadNumber`].
    pub fn update(
        &self,
        state: &mut FeetState,
        feet: &mut [Foot],
        root: Vec3,
        up: Vec3,
        dt: f32,
        mut ground: impl FnMut(Ray) -> Option<Surface>,
    ) -> Status {
        let up = up.try_normalize().filter(|_| math::sane(root) && feet.iter().all(Foot::is_sound));
        let (Some(up), Some(length)) = (up, feet.iter().map(|foot| foot.length).reduce(f32::max)) else {
            return Status::BadNumber;
        };
        let settings = &self.settings;
        let (moved, status, dt) = (root - state.root, Status::of_step(dt), math::step(dt));
        let fresh = state.feet.len() != feet.len() || moved.length() > 3.0 * length;
        let never_run = state.feet.is_empty() && state.off[1] == 0.0;
        let fade = if never_run { 1.0 } else { dt / settings.release_time };
        state.off[1] = math::toward(state.off[1], state.off[0], fade);
        let weight = 1.0 - state.off[1];
        feet.iter_mut().for_each(|foot| foot.turn = Quat::IDENTITY);
        if weight == 0.0 {
            state.feet.clear();
            return status;
        }

        let range = settings.max_step * length;
        let mut probe = Probe { root, up, range, max_slope: settings.max_slope, cast: &mut ground };
        if fresh {
            state.feet.clear();
            state.feet.extend(feet.iter().map(|foot| FootState::new(foot, &mut probe)));
        }
        let moved = if fresh { Vec3::ZERO } else { moved };
        let root_speed = if dt > 0.0 { probe.level(moved).length() / dt } else { 0.0 };
        let mut tick = Tick { probe: &mut probe, settings, root_speed, dt };

        let (mut lowest, mut highest, mut normal) = (range, range, Vec3::ZERO);
        for (index, (foot, memory)) in feet.iter_mut().zip(&mut state.feet).enumerate() {
            let (animated, was_planted) = (foot.ankle, memory.is_planted());
            memory.update(foot, state.contacts.get(index).copied().flatten(), &mut tick);
            normal += memory.support.surface.normal;
            let limit_at = |ankle: Vec3| ceiling(foot, animated, ankle, up);
            let (limit, offset) = (limit_at(foot.ankle), (foot.ankle - animated).dot(up));
            // A lock must not drag the body down.
            let unlocked = limit_at(foot.ankle - memory.shift()).min(offset);
            if limit < (unlocked - MAX_DRAG * foot.length).max(-range) {
                memory.tear_loose();
            }
            if fresh || (was_planted && memory.is_planted()) {
                highest = highest.min(limit);
            }
            // A foot high in its swing has less say, so that a runner is not pulled down by the step behind.
            let spared = (-0.5 * offset).clamp(0.0, memory.lifted());
            let wanted = if memory.is_held() { offset.min(limit) } else { unlocked };
            lowest = lowest.min(wanted + memory.descent() + spared);
        }

        // The root's climb along a slope carries the pelvis. The rest, such as a hop up a step, is smoothed away by a
        // critically damped spring.
        let hop = moved.dot(normal) / up.dot(normal).max(0.1);
        let (gap, speed) = if fresh { (0.0, 0.0) } else { (state.pelvis - hop - lowest, state.pelvis_speed) };
        let (rate, decay) = (settings.pelvis_rate, math::exp(-settings.pelvis_rate * dt));
        let pull = (speed + rate * gap) * dt;
        let free = lowest + (gap + pull) * decay;
        state.pelvis = free.min(highest).clamp(-range, range);
        state.pelvis_speed = (speed - rate * pull) * decay + (state.pelvis - free) * rate;

        for (foot, memory) in feet.iter_mut().zip(&mut state.feet) {
            // A foot on its way down waits for the pelvis.
            let animated = foot.animated;
            let short = state.pelvis - ceiling(foot, animated, foot.ankle, up);
            if short > 1e-4 * length {
                foot.ankle += up * short;
                memory.fall_short();
            }
            if weight < 1.0 {
                (foot.ankle, foot.turn) = (animated.lerp(foot.ankle, weight), math::part(foot.turn, weight));
            }
        }
        state.root = root;
        status
    }
}

/// The most that the hip can rise with the leg still reaching `ankle`, and no straighter than nearly straight or
/// than it is with the `animated` ankle.
fn ceiling(foot: &Foot, animated: Vec3, ankle: Vec3, up: Vec3) -> f32 {
    let (reach, leg) = (animated.distance(foot.hip).max(0.99 * foot.length), foot.hip - ankle);
    (reach * reach - leg.reject_from_normalized(up).length_squared()).max(0.0).sqrt() - leg.dot(up)
}
