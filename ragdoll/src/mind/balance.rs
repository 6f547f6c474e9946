//! Keeping the feet under the body.
//!
//! The character is taken as an inverted pendulum of constant height. Its *capture point*, `position + velocity / ω`
//! with `ω² = g / height`, is where it would have to stand to come to rest (Pratt and others, 2006). While that point is
//! over the feet they can stop it; once it leaves them, a foot goes there. The pendulum moves the drive's targets, so
//! the result is as steady as any animation.

use std::f32::consts::PI;

use sinew_rig::{Side, math};

use super::{Figure, approach, ease, flat};
use crate::def::Limb;
use crate::glam::Vec3;

/// Lengths are in units of the height of the centre of mass, and times in units of its square root.
const FOOT_RADIUS: f32 = 0.09;
const STEP_TIME: f32 = 0.26;
const STEP_HEIGHT: f32 = 0.09;
/// How far from its place in the animation a foot may be put down, and how far it may be left before it is moved.
const LONGEST_STEP: f32 = 0.42;
const TIDY: f32 = 0.07;
/// What hips and arms take off the velocity, 1/s.
const BRAKING: f32 = 1.0;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Swing {
    leg: usize,
    from: Vec3,
    /// 0 to 1.
    phase: f32,
}

pub(crate) enum Outcome {
    Busy,
    Stepped(Side),
    /// At rest over its feet.
    Steady,
    /// Out of steps, or there is nothing to step on.
    Lost,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Balance {
    /// How far the character has gone from the root that it is given, and how much of that was handed over last tick.
    offset: Vec3,
    taken: Vec3,
    pub velocity: Vec3,
    /// Whether the pendulum is running.
    recovering: bool,
    pub steps: u32,
    /// Where the ankles are, in world space; `None` while the animation has them.
    feet: Option<[Vec3; 2]>,
    swing: Option<Swing>,
    last_leg: Option<usize>,
    /// How much of all this is applied, 0 to 1.
    weight: f32,
    crouch: f32,
    lean: Vec3,
}

impl Balance {
    pub fn push(&mut self, velocity: Vec3) {
        self.velocity = (self.velocity + flat(velocity)).clamp_length_max(20.0);
        (self.recovering, self.steps) = (true, 0);
    }

    /// Lets the pendulum give way to something that has moved the body by `offset` from its target.
    pub fn yield_to(&mut self, offset: Vec3, dt: f32) {
        self.velocity = (self.velocity + flat(offset) * (60.0 * dt)).clamp_length_max(20.0);
        self.recovering = true;
    }

    pub fn take_offset(&mut self) -> Vec3 {
        self.taken += self.offset;
        std::mem::take(&mut self.offset)
    }

    pub fn is_active(&self) -> bool {
        self.feet.is_some()
    }

    /// Moves the figure, which comes in as animated. With `wanted` false it fades back to that animation.
    /// `moved` is how far the root went this tick, and `ground` gives the height under a point.
    pub fn step(
        &mut self,
        figure: &mut Figure<'_>,
        wanted: bool,
        (floor, moved): (f32, Vec3),
        ground: impl Fn(Vec3) -> Option<f32>,
        dt: f32,
    ) -> Outcome {
        let Some(legs) = figure.def.anatomy.legs else { return self.slide(figure, dt) };
        let size = figure.def.anatomy.size;
        approach(&mut self.weight, f32::from(u8::from(wanted)), dt / if wanted { 0.08 } else { 0.3 });
        if self.weight == 0.0 {
            *self = Self::default();
            return Outcome::Steady;
        }
        // A foot that the animation has in the air comes down.
        let ankle = legs.map(|leg| figure.at(leg.end).y - floor).into_iter().fold(f32::MAX, f32::min).min(0.15 * size);
        let mut feet = self.feet.unwrap_or(legs.map(|leg| (figure.at(leg.end) - moved).with_y(floor + ankle)));

        // Displacement that the caller does not take is walked back.
        let homing =
            if self.recovering { Vec3::ZERO } else { (self.offset * -4.0).clamp_length_max(0.8 * size.sqrt()) };
        let walk = flat(moved - std::mem::take(&mut self.taken)) / dt + homing;
        self.offset += (self.velocity + homing) * dt;
        figure.shift(self.offset * if wanted { 1.0 } else { ease(self.weight) });
        let homes = legs.map(|leg| figure.at(leg.end));

        let omega = (9.81 / size).sqrt();
        let center = flat(homes[0].midpoint(homes[1]));
        let capture = center + self.velocity / omega;
        let unsupported = capture.distance(support(feet, capture, FOOT_RADIUS * size)) > 1e-3;
        if self.recovering {
            // Pressing beyond the capture point, on the side away from the middle of the feet, brings it back there.
            let press = capture + (capture - flat(feet[0].midpoint(feet[1]))) * 0.3;
            let pressure = support(feet, press, FOOT_RADIUS * size);
            self.velocity += ((center - pressure) * omega * omega - self.velocity * BRAKING) * dt;
            self.recovering = unsupported || self.velocity.length() > 0.25 * size.sqrt();
        } else {
            self.velocity *= (1.0 - 8.0 * dt).max(0.0);
        }

        let errors = [0, 1].map(|i| flat(homes[i] - feet[i]));
        let mut outcome = Outcome::Busy;
        if self.swing.is_none() && wanted {
            let leg = self.choose(homes, errors, walk);
            let needed = (self.recovering && unsupported) || (!self.recovering && errors[leg].length() > TIDY * size);
            if needed || errors[leg].length() > LONGEST_STEP * size {
                self.swing = Some(Swing { leg, from: feet[leg], phase: 0.0 });
                self.steps += u32::from(self.recovering);
            } else if !self.recovering && self.offset.length() < 0.02 * size {
                (outcome, self.last_leg) = (Outcome::Steady, None);
            }
        }
        if let Some(mut swing) = self.swing.take() {
            let speed = (walk + self.velocity).length().max(1e-3);
            let seconds =
                (1.3 * LONGEST_STEP * size / speed).clamp(0.5 * STEP_TIME * size.sqrt(), STEP_TIME * size.sqrt());
            swing.phase = (swing.phase + dt / seconds).min(1.0);
            let ahead = (self.velocity / omega * 0.8 + walk * 0.5 * seconds).clamp_length_max(LONGEST_STEP * size);
            let goal = homes[swing.leg] + ahead + (walk + self.velocity) * seconds * (1.0 - swing.phase);
            let goal = uncrossed(goal, feet[1 - swing.leg], homes[swing.leg] - homes[1 - swing.leg], figure, size);
            let height = ground(goal.with_y(floor));
            let foot = swing.from.lerp(goal.with_y(height.unwrap_or(floor) + ankle), ease(swing.phase));
            let lift = STEP_HEIGHT * (0.3 * size + 1.5 * flat(goal - swing.from).length()).min(size);
            feet[swing.leg] = foot + Vec3::Y * lift * math::sin(PI * swing.phase);
            if swing.phase < 1.0 {
                self.swing = Some(swing);
            } else {
                self.last_leg = Some(swing.leg);
                outcome = if height.is_none() && self.recovering {
                    Outcome::Lost
                } else {
                    Outcome::Stepped(legs[swing.leg].side)
                };
            }
        }
        self.feet = Some(feet);
        self.pose(figure, legs, [0, 1].map(|i| homes[i].lerp(feet[i], ease(self.weight))), dt);
        outcome
    }

    /// Legs take turns. The first step is by the leg that is left furthest behind, or, sideways, by the leading one.
    fn choose(&self, homes: [Vec3; 2], errors: [Vec3; 2], walk: Vec3) -> usize {
        let farthest = usize::from(errors[1].length() > errors[0].length());
        if !self.recovering && walk.length() < 0.05 {
            return farthest;
        }
        let heading = (self.velocity + walk).normalize_or_zero();
        let across = flat(homes[0] - homes[1]).normalize_or_zero().dot(heading);
        match self.last_leg {
            Some(last) => 1 - last,
            None if across.abs() > 0.7 => usize::from(across < 0.0),
            None => usize::from((errors[1] - homes[1] + homes[0] - errors[0]).dot(heading) > 0.0),
        }
    }

    /// Leans the trunk with the push, lowers the hips as far as the legs need, and puts the feet down.
    fn pose(&mut self, figure: &mut Figure<'_>, legs: [Limb; 2], feet: [Vec3; 2], dt: f32) {
        let (size, weight) = (figure.def.anatomy.size, ease(self.weight));
        self.lean = self.lean.lerp((self.velocity * 0.12 / size.sqrt()).clamp_length_max(0.25), (8.0 * dt).min(1.0));
        let tilt = Vec3::Y.cross(self.lean) * weight;
        figure.turn(0, tilt);
        for leg in legs {
            figure.turn(leg.upper, -tilt);
        }
        let needed = legs.iter().zip(feet).map(|(leg, foot)| {
            let span = figure.at(leg.upper) - foot;
            let length = figure.at(leg.upper).distance(figure.at(leg.end)).max(0.98 * leg.length);
            span.y - (length * length - flat(span).length_squared()).max(0.25 * length * length).sqrt()
        });
        let needed = needed.fold(0.25 * self.lean.length() * size, f32::max).min(0.4 * size);
        self.crouch += (needed - self.crouch) * (if needed > self.crouch { 40.0 } else { 6.0 } * dt).min(1.0);
        figure.shift(Vec3::NEG_Y * self.crouch * weight);
        for (leg, foot) in legs.into_iter().zip(feet) {
            figure.plant(leg, foot);
        }
    }

    /// A creature without two legs slides to a stop.
    fn slide(&mut self, figure: &mut Figure<'_>, dt: f32) -> Outcome {
        self.velocity *= (1.0 - 5.0 * dt).max(0.0);
        self.recovering &= self.velocity.length() > 0.1;
        self.offset += (self.velocity - if self.recovering { Vec3::ZERO } else { self.offset * 4.0 }) * dt;
        self.feet = Some([Vec3::ZERO; 2]);
        figure.shift(self.offset);
        if self.recovering || self.offset.length() > 1e-3 * figure.def.anatomy.size {
            return Outcome::Busy;
        }
        *self = Self::default();
        Outcome::Steady
    }

    /// How far a centre of mass at `actual` is beyond the feet of a figure, over what its own pose has.
    pub fn overhang(figure: &Figure<'_>, actual: Vec3) -> f32 {
        let (own, size) = (flat(figure.center_of_mass()), figure.def.anatomy.size);
        let feet = figure.def.anatomy.legs.map_or([own; 2], |legs| legs.map(|leg| figure.center(leg.end)));
        let beyond = |point: Vec3| point.distance(support(feet, point, FOOT_RADIUS * size));
        beyond(flat(actual)) - beyond(own)
    }
}

/// The point nearest to `point` on which two feet of this radius can press. All level.
fn support(feet: [Vec3; 2], point: Vec3, radius: f32) -> Vec3 {
    let [a, b] = feet.map(flat);
    let nearest = a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-9)).clamp(0.0, 1.0));
    nearest + (point - nearest).clamp_length_max(radius)
}

/// Keeps a step on its own side of the other foot. `apart` goes from the other foot to this one in the animation.
fn uncrossed(goal: Vec3, other: Vec3, apart: Vec3, figure: &Figure<'_>, size: f32) -> Vec3 {
    let left = flat(figure.axes(0) * Vec3::X).normalize_or_zero();
    let outward = left * apart.dot(left).signum();
    goal + outward * ((0.1 * size).min(apart.dot(outward)) - (goal - other).dot(outward)).max(0.0)
}
