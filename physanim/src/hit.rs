//! What a blow does: the impulse, the weakness around it, and the swell of physics in the shown pose.

use std::f32::consts::FRAC_PI_2;

use sinew_rig::math;
use smallvec::SmallVec;

use crate::body::{Body, Correction};
use crate::drive::Parents;
use crate::glam::Vec3;

/// How a character reacts to [`Drive::hit`](crate::Drive::hit).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct HitResponse {
    /// The share of its strength that the struck body loses, 0 to 1. Default 0.95.
    pub weakness: f32,
    /// What is left of the weakness after each joint that it crosses, 0 to 1. Default 0.93.
    pub spread: f32,
    /// How long the lightest blow is felt, in seconds. Default 0.34.
    pub duration: f32,
    /// Seconds added for each N·s of the blow. Default 0.0008.
    pub duration_per_impulse: f32,
    /// The longest reaction, in seconds. Default 1.2.
    pub max_duration: f32,
    /// When the shown weight peaks, as a share of the duration. 0.5 gives half a sine wave; the default of 0.15 rises
    /// sooner, so that the impact itself is seen.
    pub peak: f32,
    /// The most speed that a blow adds to one body, in m/s. The rest of its momentum passes to the parent, so a blow
    /// meant for a torso does not tear off a hand. Default 7.
    pub max_speed: f32,
    /// The most spin that a blow adds to one body, in rad/s. Default 15.
    pub max_spin: f32,
}

impl Default for HitResponse {
    fn default() -> Self {
        Self {
            weakness: 0.95,
            spread: 0.93,
            duration: 0.34,
            duration_per_impulse: 0.0008,
            max_duration: 1.2,
            peak: 0.15,
            max_speed: 7.0,
            max_spin: 15.0,
        }
    }
}

impl HitResponse {
    pub(crate) fn is_valid(&self) -> bool {
        let sizes = [self.duration, self.duration_per_impulse, self.max_duration, self.max_speed, self.max_spin];
        [self.weakness, self.spread, self.peak].iter().all(|share| (0.0..=1.0).contains(share))
            && sizes.iter().all(|size| (0.0..1e6).contains(size))
    }

    pub(crate) fn seconds(&self, impulse: f32) -> f32 {
        (self.duration + self.duration_per_impulse * impulse).min(self.max_duration)
    }
}

/// The course of a character's reaction to all its blows. Overlapping blows merge, so there is no list to overflow.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Reaction {
    /// The length of the weakness and what is left of it, in seconds.
    length: f32,
    left: f32,
    /// Where the shown weight is on its sine: 0 to 1 rising, 1 to 2 falling, 0 at rest.
    phase: f32,
    /// The height of that sine.
    pub weight: f32,
    pub is_active: bool,
}

impl Reaction {
    pub fn start(&mut self, seconds: f32) {
        self.length = seconds.max(self.left);
        self.left = self.length;
        // A falling weight turns round at its present height.
        self.phase = self.phase.min(2.0 - self.phase);
        self.is_active = true;
    }

    pub fn advance(&mut self, peak: f32, dt: f32) {
        if !self.is_active {
            return;
        }
        let share = if self.phase < 1.0 { peak } else { 1.0 - peak };
        let next = self.phase + dt / (share * self.length).max(1e-6);
        self.phase = if self.phase < 1.0 { next.min(1.0) } else { next };
        self.left = (self.left - dt).max(0.0);
        self.weight = math::sin(self.phase * FRAC_PI_2).max(0.0);
        if self.phase >= 2.0 {
            *self = Self::default();
        }
    }

    /// The share of each body's first weakness that is left. It stays near 1 while the body is thrown, then fades faster
    /// and faster.
    #[inline]
    pub fn weakness(&self) -> f32 {
        if self.left <= 0.0 {
            return 0.0;
        }
        let gone = 1.0 - self.left / self.length;
        1.0 - gone * gone * gone
    }
}

/// The blows that wait for the next step, in the order of their bodies. Those on up to three need no allocation.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Blows(SmallVec<[Blow; 3]>);

impl Blows {
    pub fn add(&mut self, body: usize, point: Vec3, impulse: Vec3) {
        match self.0.binary_search_by_key(&body, |blow| blow.body) {
            Ok(place) => {
                let blow: &mut Blow = &mut self.0[place];
                blow.impulse += impulse;
                blow.moment += (point - blow.point).cross(impulse);
            }
            Err(place) => self.0.insert(place, Blow { body, point, impulse, moment: Vec3::ZERO }),
        }
    }

    #[cfg(feature = "solver")]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Blow> {
        self.0.drain(..)
    }
}

/// The blows on one body, summed about the first one's point.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Blow {
    body: usize,
    point: Vec3,
    impulse: Vec3,
    moment: Vec3,
}

impl Blow {
    /// Turns it into velocities. Each body on the way to the root takes what it can, and the whole character shares the
    /// rest, so that linear momentum is kept. Returns false if it had to be cut down.
    pub fn apply(&self, parents: &Parents, bodies: &[Body], response: &HitResponse, out: &mut [Correction]) -> bool {
        /// No blow sends a whole character faster than this, m/s.
        const MAX_LAUNCH: f32 = 50.0;

        let (mut impulse, mut point, mut moment) = (self.impulse, self.point, self.moment);
        let mut next = Some(self.body);
        while let Some(i) = next {
            let body = &bodies[i];
            if body.mass == 0.0 {
                return true;
            }
            let taken = impulse.clamp_length_max(body.mass * response.max_speed);
            out[i].add_linear_velocity += taken / body.mass;
            let inverse_inertia = body.world_inertia().inverse();
            let spin = inverse_inertia * (moment + (point - body.world_center()).cross(taken));
            if spin.length_squared().is_finite() {
                out[i].add_angular_velocity += spin.clamp_length_max(response.max_spin);
            }
            impulse -= taken;
            if impulse == Vec3::ZERO {
                return true;
            }
            (point, moment, next) = (body.placement.position, Vec3::ZERO, parents.of(i));
        }
        let velocity = impulse / bodies.iter().map(|body| body.mass).sum::<f32>();
        for (correction, _) in out.iter_mut().zip(bodies).filter(|(_, body)| body.mass > 0.0) {
            correction.add_linear_velocity += velocity.clamp_length_max(MAX_LAUNCH);
        }
        velocity.length() <= MAX_LAUNCH
    }
}
